//! The routes of version 1 of the API, which `docs/api.md` describes.

mod admission;
mod boards;
mod caller;
mod entries;
mod error;
mod extract;
mod links;
mod names;
mod submit;

use std::sync::Arc;

pub(crate) use admission::Limiters;
use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{get, post};
use axum::{Json, Router, middleware};
use cyclelab_formats::api::Health;
use cyclelab_tasks::CHECKER_VERSION;
pub(crate) use error::Error;

use crate::service::Service;
use crate::store::queue;

type Shared = State<Arc<Service>>;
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
        .route("/links", post(links::shorten))
        .route("/links/{id}", get(links::show).delete(links::remove))
        .fallback(async || Error::not_found("there is no such route"))
        .method_not_allowed_fallback(async || {
            Error::new(StatusCode::METHOD_NOT_ALLOWED, "wrong-method", "this route does not take that method")
        })
        .layer(middleware::from_fn_with_state(service.clone(), admission::admit))
        .with_state(service)
}

/// It succeeds only if the database answers.
async fn health(State(service): Shared) -> Result<Json<Health>> {
    let queued = queue::length(&mut *service.database.glance().await?).await?;
    Ok(Json(Health { checker: CHECKER_VERSION, queued }))
}
