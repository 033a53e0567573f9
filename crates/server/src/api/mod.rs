//! The routes of version 1 of the API, which `docs/api.md` describes.

mod admission;
mod boards;
mod caller;
mod client_address;
mod entries;
mod error;
mod extract;
mod groups;
mod links;
mod names;
mod submit;
mod upload;

use std::sync::Arc;
use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Extension, Json, Router, middleware};
use cyclelab_formats::api::Health;
use cyclelab_run::CHECKER_VERSION;
pub(crate) use error::Error;

use crate::service::Service;
use crate::store::queue;

type Shared = State<Arc<Service>>;
type Incoming = Extension<Arc<upload::Upload>>;
type Result<T> = std::result::Result<T, Error>;

pub(crate) fn router(service: Arc<Service>) -> Router {
    Router::new()
        .route("/health", get(health))
        .route("/names", post(names::claim).delete(names::remove))
        .route("/entries", post(submit::submit).get(entries::list))
        .route("/entries/{id}", get(entries::show).patch(entries::publish).delete(entries::remove))
        .route("/entries/{id}/source", get(entries::source))
        .route("/boards", get(boards::list))
        .route("/boards/{id}", get(boards::page))
        .route("/boards/{id}/published", get(entries::published))
        .route("/links", post(links::shorten))
        .route("/links/{id}", get(links::show).delete(links::remove))
        .merge(groups::routes())
        .fallback(async || Error::not_found("there is no such route"))
        .method_not_allowed_fallback(async || {
            Error::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", "this route does not take that method")
        })
        .layer(middleware::from_fn_with_state(service.clone(), admission::admit))
        .with_state(service)
}

/// It succeeds only if the database answers, and takes writes.
async fn health(State(service): Shared) -> Result<Json<Health>> {
    let queued = queue::length(&mut *service.database.read_once().await?).await?;
    if !service.health.takes_writes(&service.database).await {
        let message = "the server's database takes no writes; is its disk full?";
        return Err(Error::new(StatusCode::SERVICE_UNAVAILABLE, "cannot-write", message)
            .retry_after(Duration::from_secs(5)));
    }
    Ok(Json(Health { checker: CHECKER_VERSION, queued }))
}
