//! What each request passes first: its sender's rate, and its size. None of its body is read here.

use std::net::SocketAddr;
use std::sync::Arc;

use axum::body::{Body, HttpBody};
use axum::extract::{ConnectInfo, Request, State};
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::Response;
use cyclelab_formats::api::MAX_SENT_BYTES;
use governor::clock::Clock;

use super::error::Fault;
use super::upload::Upload;
use super::{Error, Result, Shared, client_address};
use crate::budgets::{Limiter, Sender};

/// For the requests that carry no program.
pub(super) const SMALL_BYTES: usize = 1 << 20;

impl Limiter {
    pub fn admit(&self, sender: Sender) -> Result<()> {
        self.senders.check_key(&sender).map_err(|refusal| {
            let message = format!("that is too many: the limit is {}", self.allowance);
            let wait = refusal.wait_time_from(self.senders.clock().now());
            Error::new(StatusCode::TOO_MANY_REQUESTS, "rate-limit", message).retry_after(wait)
        })
    }
}

pub(super) async fn admit(
    State(service): Shared,
    ConnectInfo(peer): ConnectInfo<SocketAddr>,
    request: Request,
    next: Next,
) -> Result<Response> {
    let (mut parts, body) = request.into_parts();
    let address = client_address::network(peer.ip(), &parts.headers, service.settings.proxies);
    let limiters = &service.limiters;
    let (limiter, max_bytes) = match (&parts.method, parts.uri.path()) {
        (&Method::POST, "/entries") => (&limiters.submissions, MAX_SENT_BYTES),
        (&Method::POST, "/links") => (&limiters.links, MAX_SENT_BYTES),
        // The route refuses such a claim unless its invitation holds.
        (&Method::POST, "/names")
            if parts.uri.query().is_some_and(|query| query.starts_with("invitation=")) =>
        {
            (&limiters.invited_names, SMALL_BYTES)
        }
        (&Method::POST, "/names") => (&limiters.names, SMALL_BYTES),
        (&Method::POST, path) if path.starts_with("/groups/") && path.contains("/tasks") => {
            (&limiters.group_submissions, MAX_SENT_BYTES)
        }
        _ => (&limiters.others, SMALL_BYTES),
    };
    let announced_bytes = body.size_hint().lower();
    let upload = Upload::new(body, &parts.headers, address, max_bytes, service.uploads.clone());
    limiter.admit(Sender::Address(address))?;
    if announced_bytes > max_bytes as u64 {
        return Err(Error::too_large("the request", max_bytes));
    }
    parts.extensions.insert(Arc::new(upload));

    // On a task of its own, a transaction runs to its end even if the client hangs up.
    let answering = tokio::spawn(next.run(Request::from_parts(parts, Body::empty())));
    let response = answering.await.map_err(Error::internal)?;
    if response.extensions().get::<Fault>().is_some() {
        service.health.note_fault();
    }
    Ok(response)
}
