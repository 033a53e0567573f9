//! Calls a leaderboard server's API, and waits for each answer.

use std::sync::Arc;
use std::time::Duration;

use cyclelab_formats::api::{
    self, AnswerError, BoardPage, Claim, Entry, EntryList, Failure, Identity, LongLink, ShortLink, Submission,
};
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::Agent;
use ureq::http::{Request, Uri};
use ureq::tls::{RootCerts, TlsConfig};

const PATIENCE: Duration = Duration::from_secs(180);

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0}")]
    Misused(String),
    #[error("cannot reach {0}: {1}")]
    Unreachable(String, String),
    #[error("the server at {0} {1}")]
    Proxy(String, &'static str),
    #[error("{0} does not answer as a cyclelab server does (status {1}). Is that its exact address?")]
    Foreign(String, u16),
    #[error("{}", AnswerError::Refused { status: *status, failure: failure.clone(), retry_after: *retry_after })]
    Refused { status: u16, failure: Failure, retry_after: Option<u64> },
}

pub type Result<T> = std::result::Result<T, Error>;

/// The TLS settings for any request that the command line makes. They name ring, which the database's
/// driver uses too, so that only one cryptography library is compiled.
#[expect(deprecated, reason = "ring has no post-quantum key exchange, but aws-lc takes minutes to compile")]
pub fn tls_config(roots: RootCerts) -> TlsConfig {
    let ring = Arc::new(rustls::crypto::ring::default_provider());
    TlsConfig::builder().unversioned_rustls_crypto_provider(ring).root_certs(roots).build()
}

#[derive(Clone)]
pub struct Client {
    agent: Agent,
    address: String,
    token: Option<String>,
    /// The code of the invitation that names are claimed under.
    invitation: Option<String>,
}

impl Client {
    pub fn new(address: &str) -> Result<Self> {
        let address = api::server_address(address).map_err(Error::Misused)?;
        let host =
            address.parse::<Uri>().ok().and_then(|uri| uri.host().map(str::to_owned)).unwrap_or_default();
        let is_local = host.starts_with("127.") || ["localhost", "[::1]"].contains(&host.as_str());
        let config = Agent::config_builder()
            .tls_config(tls_config(RootCerts::WebPki))
            .http_status_as_error(false)
            // A token goes only to the server that issued it.
            .max_redirects(0)
            .proxy(ureq::Proxy::try_from_env().filter(|_| !is_local))
            .timeout_connect(Some(Duration::from_secs(15)))
            .timeout_global(Some(PATIENCE));
        Ok(Self { agent: config.build().into(), address, token: None, invitation: None })
    }

    /// A client whose claims of names are for a group, and so do not count against its address's usual limit.
    pub fn with_invitation(&self, code: &str) -> Self {
        Self { invitation: Some(code.to_owned()), ..self.clone() }
    }

    pub fn with_token(&self, token: &str) -> Result<Self> {
        Ok(Self { token: Some(api::token(token).map_err(Error::Misused)?.to_owned()), ..self.clone() })
    }

    /// It ends in a slash.
    pub fn address(&self) -> &str {
        &self.address
    }

    pub fn claim(&self, name: &str) -> Result<Identity> {
        self.send_claim(name, None)
    }

    /// Claims a name with a token of the caller's own making, which is safe to repeat. An older server
    /// cannot take one, and gives another.
    pub fn claim_with(&self, name: &str, token: &str) -> Result<Identity> {
        match self.send_claim(name, Some(token.to_owned())) {
            Err(error) if error.code() == Some("malformed") => self.claim(name),
            answer => answer,
        }
    }

    fn send_claim(&self, name: &str, token: Option<String>) -> Result<Identity> {
        self.send(
            "POST",
            &api::claims_path(self.invitation.as_deref()),
            &Claim { name: name.to_owned(), token },
        )
    }

    pub fn submit(&self, submission: &Submission) -> Result<Entry> {
        self.submit_to("entries", submission)
    }

    /// Submits to the route at `path`, such as that of a group's task.
    pub fn submit_to(&self, path: &str, submission: &Submission) -> Result<Entry> {
        let body = submission.compressed().map_err(Error::Misused)?;
        self.call("POST", path, &[("content-encoding", "deflate")], &body)
    }

    pub fn entry(&self, id: u64) -> Result<Entry> {
        self.get(&format!("entries/{id}"))
    }

    pub fn own_entries(&self) -> Result<EntryList> {
        self.get("entries")
    }

    /// `query` is such as `offset=25&limit=25`.
    pub fn board(&self, id: &str, query: &str) -> Result<BoardPage> {
        self.get(&format!("boards/{id}?{query}"))
    }

    /// Gives the id of a short link for a long one.
    pub fn shorten(&self, link: String) -> Result<String> {
        self.send("POST", "links", &LongLink { link }).map(|short: ShortLink| short.id)
    }

    pub fn lengthen(&self, id: &str) -> Result<String> {
        self.get(&format!("links/{id}")).map(|long: LongLink| long.link)
    }

    pub fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T> {
        self.call("GET", path, &[], &[])
    }

    pub fn delete(&self, path: &str) -> Result<()> {
        self.call("DELETE", path, &[], &[])
    }

    pub fn send<T: DeserializeOwned>(&self, method: &str, path: &str, message: &impl Serialize) -> Result<T> {
        self.call(method, path, &[], &serde_json::to_vec(message).expect("a message is plain data"))
    }

    pub fn call<T: DeserializeOwned>(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
    ) -> Result<T> {
        self.exchange(method, path, headers, body, api::read_answer)
    }

    /// Gets an answer that is a file, and no JSON.
    pub fn download(&self, path: &str) -> Result<Vec<u8>> {
        self.exchange("GET", path, &[], &[], api::read_file)
    }

    fn exchange<T>(
        &self,
        method: &str,
        path: &str,
        headers: &[(&str, &str)],
        body: &[u8],
        read: api::ReadAnswer<T>,
    ) -> Result<T> {
        let uri = format!("{}{}/{path}", self.address, api::ROOT);
        let mut request =
            Request::builder().method(method).uri(uri).header("content-type", "application/json");
        if let Some(token) = &self.token {
            request = request.header("authorization", format!("Bearer {token}"));
        }
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        let request = request.body(body).map_err(|error| Error::Misused(error.to_string()))?;

        let unreachable =
            |error: ureq::Error| Error::Unreachable(self.address.clone(), error.into_io().to_string());
        let mut response = self.agent.run(request).map_err(unreachable)?;
        let reader = response.body_mut().with_config().limit(2 * api::MAX_SUBMISSION_BYTES as u64);
        let body = reader.read_to_vec().map_err(unreachable)?;
        let retry_after = response.headers().get("retry-after").and_then(|wait| wait.to_str().ok());
        read(response.status().as_u16(), retry_after, &body).map_err(|error| match error {
            AnswerError::Refused { status, failure, retry_after } => {
                Error::Refused { status, failure, retry_after }
            }
            AnswerError::Proxy(meaning) => Error::Proxy(self.address.clone(), meaning),
            AnswerError::Foreign(status) => Error::Foreign(self.address.clone(), status),
        })
    }
}

impl Error {
    /// The server's name for why it refused.
    pub fn code(&self) -> Option<&str> {
        if let Self::Refused { failure, .. } = self { Some(&failure.code) } else { None }
    }
}
