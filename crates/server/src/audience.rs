//! Whom a server answers: under which names, and from which other sites' pages.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use axum::extract::{Request, State};
use axum::http::header::{AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE, HOST, ORIGIN, RETRY_AFTER};
use axum::http::uri::Authority;
use axum::http::{HeaderValue, Method, Uri};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use cyclelab_formats::api::ROOT;
use tower_http::cors::{AllowOrigin, CorsLayer};

use crate::api::Error;

const LOCAL_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

#[derive(Clone)]
pub struct Audience {
    pub address: IpAddr,
    /// Its public names, as a proxy passes them on.
    pub hosts: Vec<String>,
    /// Other sites whose pages may use a server that is not public.
    pub origins: Vec<String>,
}

impl Default for Audience {
    /// This machine alone.
    fn default() -> Self {
        Self { address: std::net::Ipv4Addr::LOCALHOST.into(), hosts: Vec::new(), origins: Vec::new() }
    }
}

/// The address that a host is, if it is one and not a name.
fn literal_address(host: &str) -> Option<IpAddr> {
    host.trim_matches(['[', ']']).parse().ok()
}

impl Audience {
    /// Whether `host` names this machine, or the address that the server listens at.
    fn is_here(&self, host: &str) -> bool {
        LOCAL_NAMES.iter().any(|name| name.eq_ignore_ascii_case(host))
            || literal_address(host) == Some(self.address)
    }

    fn answers_to(&self, host: &str) -> bool {
        let is_open = !self.address.is_loopback() && self.hosts.is_empty();
        is_open || self.is_here(host) || self.hosts.iter().any(|own| own.eq_ignore_ascii_case(host))
    }

    /// A public server has no cookies, so another site's page can do no more there than anyone can.
    fn admits(&self, origin: &HeaderValue) -> bool {
        let is_public = !self.address.is_loopback() || !self.hosts.is_empty();
        let is_named =
            |own: &String| own.trim_end_matches('/').as_bytes().eq_ignore_ascii_case(origin.as_bytes());
        let uri = Uri::try_from(origin.as_bytes()).unwrap_or_default();
        is_public || uri.host().is_some_and(|host| self.is_here(host)) || self.origins.iter().any(is_named)
    }

    pub(crate) fn cross_origin(self: Arc<Self>) -> CorsLayer {
        CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(move |origin, _| self.admits(origin)))
            .allow_methods([Method::GET, Method::POST, Method::PUT, Method::PATCH, Method::DELETE])
            .allow_headers([AUTHORIZATION, CONTENT_ENCODING, CONTENT_TYPE])
            .expose_headers([RETRY_AFTER])
            .max_age(Duration::from_secs(3600))
    }
}

/// Binding loopback is not enough: any web page can point a name of its own at 127.0.0.1.
pub(crate) async fn refuse_other_hosts(
    State(audience): State<Arc<Audience>>,
    request: Request,
    next: Next,
) -> Response {
    let authority = request.headers().get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = authority.as_ref().map(Authority::host);
    // A load balancer names the server by whatever address it reaches it at, or not at all.
    let is_health_check = request.uri().path() == format!("/{ROOT}/health")
        && host.is_none_or(|host| literal_address(host).is_some());
    if is_health_check || host.is_some_and(|host| audience.answers_to(host)) {
        return next.run(request).await;
    }
    let message = "this server does not answer to that name; its operator can add it, with --host";
    Error::forbidden("wrong-host", message).into_response()
}

/// A browser hides the answer from a page that may not have it, but sends some requests all the same.
pub(crate) async fn refuse_other_origins(
    State(audience): State<Arc<Audience>>,
    request: Request,
    next: Next,
) -> Response {
    if request.headers().get(ORIGIN).is_none_or(|origin| audience.admits(origin)) {
        return next.run(request).await;
    }
    Error::forbidden("wrong-origin", "this server takes no requests from that site; see --allow-origin")
        .into_response()
}
