//! Every failure is JSON, with a code for programs and a message for people.

use std::time::Duration;

use axum::http::StatusCode;
use axum::http::header::{RETRY_AFTER, WWW_AUTHENTICATE};
use axum::response::{AppendHeaders, IntoResponse, Response};
use axum::{Extension, Json};
use cyclelab_formats::api::Failure;
use cyclelab_source::words::megabytes;

/// Marks a response to a request that failed through no fault of its own.
#[derive(Clone, Copy)]
pub(super) struct Fault;

pub(crate) struct Error {
    status: StatusCode,
    failure: Failure,
    retry_after: Option<Duration>,
    fault: Option<Fault>,
}

impl Error {
    pub fn new(status: StatusCode, code: &str, message: impl Into<String>) -> Self {
        let failure = Failure { code: code.to_owned(), error: message.into() };
        Self { status, failure, retry_after: None, fault: None }
    }

    pub fn retry_after(self, wait: Duration) -> Self {
        Self { retry_after: Some(wait), ..self }
    }

    pub fn malformed(mut message: String) -> Self {
        // A parser's message may quote all that it was given.
        message.truncate(message.floor_char_boundary(400));
        Self::new(StatusCode::BAD_REQUEST, "malformed", message)
    }

    pub fn invalid(message: impl Into<String>) -> Self {
        Self::new(StatusCode::UNPROCESSABLE_ENTITY, "invalid", message)
    }

    pub fn not_found(message: impl Into<String>) -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", message)
    }

    pub fn forbidden(code: &str, message: impl Into<String>) -> Self {
        Self::new(StatusCode::FORBIDDEN, code, message)
    }

    /// Its `Retry-After` is for a smaller request.
    pub fn too_large(what: &str, max_bytes: usize) -> Self {
        let message = format!("{what} is over the limit of {}", megabytes(max_bytes as u64));
        Self::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", message).retry_after(Duration::from_secs(1))
    }

    /// For what the server cannot do now, but may in a few seconds.
    pub fn busy(message: &str) -> Self {
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message).retry_after(Duration::from_secs(5))
    }

    /// The cause goes to the log, since it may tell of the server's insides.
    pub fn internal(cause: impl std::fmt::Display) -> Self {
        tracing::error!(%cause, "a request failed");
        Self { fault: Some(Fault), ..Self::busy("the server cannot do that just now; try again") }
    }
}

impl From<sqlx::Error> for Error {
    fn from(error: sqlx::Error) -> Self {
        Self::internal(error)
    }
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let wait =
            self.retry_after.map(|wait| (RETRY_AFTER, wait.as_millis().div_ceil(1000).max(1).to_string()));
        let challenge =
            (self.status == StatusCode::UNAUTHORIZED).then(|| (WWW_AUTHENTICATE, "Bearer".to_owned()));
        let headers = AppendHeaders(wait.into_iter().chain(challenge));
        (self.status, headers, self.fault.map(Extension), Json(self.failure)).into_response()
    }
}
