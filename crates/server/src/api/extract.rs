//! The parts of a request. They stand in for axum's own, whose failures are not JSON.

use std::time::Duration;

use axum::extract::{self, FromRequestParts};
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;
use tokio::sync::{Semaphore, SemaphorePermit};

use super::{Error, Result};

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

/// The query of a request that removes a name, or a member.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Named {
    pub name: String,
}

/// Waits a few seconds for leave to work on a large body, which only so many requests may do at once.
pub(super) async fn take_turn(turns: &Semaphore) -> Result<SemaphorePermit<'_>> {
    let turn = tokio::time::timeout(PATIENCE, turns.acquire()).await;
    turn.map_err(|_| Error::busy("the server is busy; try again"))?.map_err(Error::internal)
}

/// Works on a large body, off the threads that answer requests.
pub(super) async fn run_blocking<T: Send + 'static>(
    _turn: SemaphorePermit<'_>,
    work: impl FnOnce() -> Result<T> + Send + 'static,
) -> Result<T> {
    tokio::task::spawn_blocking(work).await.map_err(Error::internal)?
}
