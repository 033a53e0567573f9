//! The parts of a request. They stand in for axum's own, whose failures are not JSON.

use std::sync::Arc;
use std::time::Duration;

use axum::body::Bytes;
use axum::extract::{self, FromRequest, FromRequestParts, Request};
use axum::http::StatusCode;
use axum::http::header::CONTENT_ENCODING;
use axum::http::request::Parts;
use serde::de::DeserializeOwned;
use tokio::sync::Semaphore;

use super::{Error, Result};
use crate::body::{self, Unpackable};
use crate::service::Service;

/// How long a request waits for its turn at unpacking.
const PATIENCE: Duration = Duration::from_secs(5);

pub(super) struct Path<T>(pub T);

impl<T: DeserializeOwned + Send, S: Sync + Send> FromRequestParts<S> for Path<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, state: &S) -> Result<Self> {
        let path = extract::Path::from_request_parts(parts, state).await;
        path.map(|path| Self(path.0)).map_err(|_| Error::not_found("there is nothing with that id"))
    }
}

pub(super) struct Query<T>(pub T);

impl<T: DeserializeOwned, S: Sync> FromRequestParts<S> for Query<T> {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, _: &S) -> Result<Self> {
        let query = extract::Query::try_from_uri(&parts.uri);
        query.map(|query| Self(query.0)).map_err(|error| Error::malformed(error.body_text()))
    }
}

/// A body as it was sent.
pub(super) struct Sent {
    bytes: Bytes,
    is_packed: bool,
}

impl FromRequest<Arc<Service>> for Sent {
    type Rejection = Error;

    async fn from_request(request: Request, _: &Arc<Service>) -> Result<Self> {
        let encoding =
            request.headers().get(CONTENT_ENCODING).map(|value| value.as_bytes().to_ascii_lowercase());
        let is_packed = match encoding.as_deref() {
            None | Some(b"identity") => false,
            Some(b"gzip" | b"deflate") => true,
            Some(_) => {
                let message = "a body may be compressed once, with gzip or deflate";
                return Err(Error::new(StatusCode::UNSUPPORTED_MEDIA_TYPE, "wrong-encoding", message));
            }
        };
        // Admission has limited it, and read it.
        let bytes = axum::body::to_bytes(request.into_body(), usize::MAX).await.map_err(Error::internal)?;
        Ok(Self { bytes, is_packed })
    }
}

impl Sent {
    /// Gives `parse` the body, unpacked to at most `most` bytes.
    pub fn read<T>(&self, most: usize, parse: impl FnOnce(&[u8]) -> Result<T>) -> Result<T> {
        if !self.is_packed {
            return parse(&self.bytes);
        }
        parse(&body::unpack(&self.bytes, most).map_err(|cause| match cause {
            Unpackable::TooLarge => Error::too_large("the request, unpacked,", most),
            Unpackable::Damaged => {
                Error::malformed("the body is not what `Content-Encoding` says, or is cut off".to_owned())
            }
        })?)
    }

    pub fn json<T: DeserializeOwned>(&self, most: usize) -> Result<T> {
        self.read(most, |json| {
            let json = json.strip_prefix("\u{FEFF}".as_bytes()).unwrap_or(json);
            serde_json::from_slice(json)
                .map_err(|error| Error::malformed(format!("the body cannot be read: {error}")))
        })
    }

    pub fn into_packed(self) -> Vec<u8> {
        if self.is_packed { self.bytes.into() } else { body::pack(&self.bytes) }
    }
}

/// For work on a large body: off the threads that answer requests, and only so many at once.
pub(super) async fn apart<T: Send + 'static>(
    turns: &Semaphore,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    let busy = |_| {
        Error::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", "the server is busy; try again")
            .retry_after(PATIENCE)
    };
    let _turn =
        tokio::time::timeout(PATIENCE, turns.acquire()).await.map_err(busy)?.map_err(Error::internal)?;
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
