//! Calls a leaderboard server.

use cyclelab_formats::api::{AnswerError, ROOT, ReadAnswer, read_answer, read_file};
use gloo_net::http::{Method, RequestBuilder, Response};
use js_sys::Uint8Array;
use serde::Serialize;
use serde::de::DeserializeOwned;
use web_sys::{AbortSignal, RequestCredentials, RequestRedirect};

const READING_MS: u32 = 20_000;
const SENDING_MS: u32 = 180_000;

#[derive(Clone, PartialEq)]
pub struct Api {
    /// It ends in a slash.
    pub address: String,
    pub token: Option<String>,
}

#[derive(Clone, PartialEq)]
pub struct Error {
    pub message: String,
    /// The server's name for why it refused, if it did.
    pub code: Option<String>,
    /// Whether the server itself said no, in a way that trying again will not change.
    pub is_final: bool,
    /// Whether something answered that is no cyclelab server, such as a static host.
    pub is_foreign: bool,
}

impl Error {
    pub fn is(&self, code: &str) -> bool {
        self.code.as_deref() == Some(code)
    }
}

impl From<Error> for String {
    fn from(error: Error) -> Self {
        error.message
    }
}

impl Api {
    pub fn anonymous(address: &str) -> Self {
        Self { address: address.to_owned(), token: None }
    }

    pub async fn get<T: DeserializeOwned>(&self, path: &str) -> Result<T, Error> {
        self.call(Method::GET, path, None).await
    }

    /// Gets an answer that is a file, and not JSON.
    pub async fn download(&self, path: &str) -> Result<Vec<u8>, Error> {
        self.exchange(Method::GET, path, None, read_file).await
    }

    pub async fn delete(&self, path: &str) -> Result<(), Error> {
        self.call(Method::DELETE, path, None).await
    }

    pub async fn send<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        message: &impl Serialize,
    ) -> Result<T, Error> {
        let json = serde_json::to_vec(message).expect("a message is plain data");
        self.call(method, path, Some((&json, "identity"))).await
    }

    /// A body comes with its encoding.
    pub async fn call<T: DeserializeOwned>(
        &self,
        method: Method,
        path: &str,
        body: Option<(&[u8], &str)>,
    ) -> Result<T, Error> {
        self.exchange(method, path, body, read_answer).await
    }

    async fn exchange<T>(
        &self,
        method: Method,
        path: &str,
        body: Option<(&[u8], &str)>,
        read: ReadAnswer<T>,
    ) -> Result<T, Error> {
        let failed = |what: &str, is_foreign| Error {
            message: format!("the server at `{}` {what}", self.address),
            code: None,
            is_final: false,
            is_foreign,
        };
        let unreachable = |_| failed("cannot be reached, or does not allow this site", false);
        let response = self.fetch(method, path, body).await.map_err(unreachable)?;
        let answer = response.binary().await.map_err(unreachable)?;
        let retry_after = response.headers().get("retry-after");
        read(response.status(), retry_after.as_deref(), &answer).map_err(|error| match &error {
            AnswerError::Refused { failure, retry_after, .. } => Error {
                message: error.to_string(),
                code: Some(failure.code.clone()),
                is_final: retry_after.is_none(),
                is_foreign: false,
            },
            AnswerError::Proxy(meaning) => failed(meaning, false),
            AnswerError::Foreign(_) => failed(&error.to_string(), true),
        })
    }

    async fn fetch(
        &self,
        method: Method,
        path: &str,
        body: Option<(&[u8], &str)>,
    ) -> Result<Response, gloo_net::Error> {
        let timeout = AbortSignal::timeout_with_u32(if body.is_some() { SENDING_MS } else { READING_MS });
        let mut request = RequestBuilder::new(&format!("{}{ROOT}/{path}", self.address))
            .method(method)
            .credentials(RequestCredentials::SameOrigin)
            // A token goes only to the server that issued it.
            .redirect(RequestRedirect::Error)
            .abort_signal(Some(&timeout));
        if let Some(token) = &self.token {
            request = request.header("authorization", &format!("Bearer {token}"));
        }
        match body {
            Some((bytes, encoding)) => {
                let request =
                    request.header("content-type", "application/json").header("content-encoding", encoding);
                request.body(Uint8Array::from(bytes))?.send().await
            }
            None => request.send().await,
        }
    }
}
