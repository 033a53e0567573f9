//! `GET /api/watch/{seen}`: the watched project as `VERSION\nJSON`, or 204 if its version is still `seen`.

use std::sync::{Arc, Mutex};

use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::response::{IntoResponse, Response};

/// The latest version of what is being watched. Clones share it.
#[derive(Clone, Default)]
pub struct Watched(Arc<Mutex<(u64, String)>>);

impl Watched {
    pub fn publish(&self, json: String) {
        // A version is a time, so that a page left open follows a restarted server too.
        let now = std::time::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_millis() as u64);
        if let Ok(mut latest) = self.0.lock() {
            *latest = (now.max(latest.0 + 1), json);
        }
    }
}

pub(crate) async fn latest(State(watched): State<Watched>, Path(seen): Path<u64>) -> Response {
    match watched.0.lock().as_deref() {
        Ok((version, json)) if *version != seen => format!("{version}\n{json}").into_response(),
        _ => StatusCode::NO_CONTENT.into_response(),
    }
}
