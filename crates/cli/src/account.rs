//! The flags that name a server, and the token to call it with.

use anyhow::{Context, Result, bail};
use cyclelab_client::Client;
use cyclelab_formats::api::{self, Identity};

use crate::output;
use crate::tokens::{Tokens, is_same_name};

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct Account {
    /// The server's address
    #[arg(long, value_name = "URL", env = "CYCLELAB_SERVER")]
    server: String,
    /// A token from another browser or machine, or the operator's [default: the one kept here]
    #[arg(long, value_name = "TOKEN", env = "CYCLELAB_TOKEN", hide_env_values = true)]
    token: Option<String>,
    #[arg(skip)]
    invitation: Option<String>,
}

impl Account {
    /// The account for the server that an invitation link is on, whose new names are claimed under it.
    pub fn invited(server: &str, code: &str, token: Option<String>) -> Self {
        Self { server: server.to_owned(), token, invitation: Some(code.to_owned()) }
    }

    pub fn anonymous(&self) -> Result<Client> {
        let client = Client::new(&self.server)?;
        Ok(self.invitation.as_deref().map_or(client.clone(), |code| client.with_invitation(code)))
    }

    /// The token that the flag or the environment gives. An empty variable counts as none.
    fn given(&self) -> Option<&str> {
        self.token.as_deref().filter(|token| !token.trim().is_empty())
    }

    /// The first of these tokens that the server knows.
    fn first_known(&self, tokens: Vec<String>) -> Result<Option<String>> {
        let client = self.anonymous()?;
        for token in tokens {
            match client.with_token(&token)?.own_entries() {
                Err(error) if error.code() == Some("unknown-token") => {}
                listed => return Ok(Some(listed.map(|_| token)?)),
            }
        }
        Ok(None)
    }

    /// The token that is kept here for `name`, or else for any name. If there are several, or a claim has had
    /// no answer, the server is asked which it knows.
    pub fn kept(&self, name: Option<&str>) -> Result<String> {
        let address = self.anonymous()?.address().to_owned();
        let (mut kept, claims) =
            Tokens::open().map(|tokens| (tokens.find(&address, name), tokens.find_claims(&address, name)))?;
        let token = if kept.len() > 1 || !claims.is_empty() {
            self.first_known([kept, claims].concat())?
        } else {
            kept.pop()
        };
        token.with_context(|| format!("no such token is kept here for {address}"))
    }

    pub fn client(&self, name: Option<&str>) -> Result<Client> {
        let token = match self.given() {
            Some(token) => token.to_owned(),
            None => self.kept(name).context("give a token with --token")?,
        };
        Ok(self.anonymous()?.with_token(&token)?)
    }

    /// A client for `name`, which is claimed if it has no token yet. A token that is given is kept for next time.
    pub fn sign_in(&self, name: &str) -> Result<Client> {
        let client = self.anonymous()?;
        if let Some(token) = self.given() {
            let own = client.with_token(token)?;
            let identity = Identity {
                name: own.own_entries()?.name,
                token: api::token(token).unwrap_or_default().to_owned(),
            };
            if is_same_name(name, &identity.name) {
                // It can be given again, so a folder that cannot keep it stops nothing.
                _ = Tokens::open().and_then(|mut tokens| tokens.keep(client.address(), identity));
            }
            return Ok(own);
        }
        let kept = Tokens::open()?.find(client.address(), Some(name));
        let token = self.first_known(kept)?.map_or_else(|| claim(&client, name), Ok)?;
        Ok(client.with_token(&token)?)
    }
}

/// Gives the name's token. It is on disk before the claim is sent, so a reply that is lost loses nothing.
fn claim(client: &Client, name: &str) -> Result<String> {
    let server = client.address();
    let proposed = Tokens::open()?.begin_claim(server, name)?;
    let identity = match client.claim_with(name, &proposed) {
        Ok(identity) => identity,
        Err(error) if matches!(error.code(), Some("name-taken" | "invalid")) => {
            let mut tokens = Tokens::open()?;
            tokens.end_claim(server, &proposed, None)?;
            if let Some(other) = tokens.elsewhere(server, name).filter(|_| error.code() == Some("name-taken"))
            {
                bail!("{error}. One is kept here for it under {other}, if that is the same server");
            }
            return Err(error.into());
        }
        Err(error) if error.code().is_some() => return Err(error.into()),
        Err(error) => {
            return Err(error).context("the claim of the name had no answer, and is safe to repeat");
        }
    };
    let token = identity.token.clone();
    let keep = |mut tokens: Tokens| tokens.end_claim(server, &proposed, Some(identity)).map(|()| tokens.path);
    let path =
        Tokens::open().and_then(keep).with_context(|| format!("note the new name's token, {token}"))?;
    output::tell(&format!(
        "The name is now yours. Its token is in {}, and `cyclelab token` prints it.",
        path.display()
    ));
    Ok(token)
}
