//! The flags that name a server, and the token to call it with.

use anyhow::{Context, Result};
use cyclelab_client::Client;
use cyclelab_formats::api::{self, Identity};

use crate::output;
use crate::tokens::Tokens;

#[derive(clap::Args)]
#[command(next_help_heading = "Server")]
pub struct Account {
    /// The server's address
    #[arg(long, value_name = "URL", env = "CYCLELAB_SERVER")]
    server: String,
    /// A token from another browser or machine, or the operator's [default: the one kept here]
    #[arg(long, value_name = "TOKEN", env = "CYCLELAB_TOKEN", hide_env_values = true)]
    token: Option<String>,
}

impl Account {
    pub fn anonymous(&self) -> Result<Client> {
        Ok(Client::new(&self.server)?)
    }

    /// The one given, or else the one that is kept for `name`.
    pub fn token(&self, name: Option<&str>) -> Result<String> {
        let client = self.anonymous()?;
        match &self.token {
            Some(token) => Ok(token.clone()),
            None => Tokens::open()?.find(client.address(), name).map(str::to_owned).with_context(|| {
                format!("no such token is kept here for {}; give one with --token", client.address())
            }),
        }
    }

    pub fn client(&self, name: Option<&str>) -> Result<Client> {
        Ok(self.anonymous()?.with_token(&self.token(name)?)?)
    }

    /// A client for `name`, which is claimed if it has no token yet. A token that is given is kept for next time.
    pub fn sign_in(&self, name: &str) -> Result<Client> {
        let client = self.anonymous()?;
        if let Some(token) = &self.token {
            let own = client.with_token(token)?;
            let identity = Identity {
                name: own.own_entries()?.name,
                token: api::token(token).unwrap_or_default().to_owned(),
            };
            // It can be given again, so a folder that cannot keep it stops nothing.
            _ = Tokens::open().and_then(|mut tokens| tokens.keep(client.address(), identity));
            return Ok(own);
        }
        let mut tokens = Tokens::open()?;
        if let Some(token) = tokens.find(client.address(), Some(name)) {
            let own = client.with_token(token)?;
            match own.own_entries() {
                // The name has been removed, or the server has a new database.
                Err(error) if error.code() == Some("unknown-token") => {}
                listed => return Ok(listed.map(|_| own)?),
            }
        }
        let identity = client.claim(name)?;
        let (own, rescue) =
            (client.with_token(&identity.token)?, format!("note the new name's token, {}", identity.token));
        tokens.keep(client.address(), identity).context(rescue)?;
        output::tell(&format!(
            "The name is now yours. Its token is in {}, and `cyclelab token` prints it.",
            tokens.path.display()
        ));
        Ok(own)
    }
}
