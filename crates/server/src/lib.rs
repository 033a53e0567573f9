//! Serves the built site to this machine alone.

mod watch;

use std::io;
use std::net::{Ipv4Addr, TcpListener};
use std::path::Path;

use axum::Router;
use axum::extract::Request;
use axum::http::header::{CACHE_CONTROL, HOST};
use axum::http::{HeaderValue, StatusCode, uri::Authority};
use axum::middleware::{self, Next};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use tower_http::compression::{CompressionLayer, CompressionLevel};
use tower_http::services::ServeDir;
use tower_http::set_header::SetResponseHeaderLayer;
pub use watch::Watched;

pub struct Server {
    listener: TcpListener,
    router: Router,
}

impl Server {
    /// Port 0 takes any free one.
    pub fn bind(port: u16, site: &Path) -> io::Result<Self> {
        Ok(Self {
            listener: TcpListener::bind((Ipv4Addr::LOCALHOST, port))?,
            router: Router::new().fallback_service(ServeDir::new(site).precompressed_br()),
        })
    }

    /// Also serves the latest version of a project, for a page to follow.
    pub fn watching(self, watched: &Watched) -> Self {
        Self {
            router: self.router.route("/api/watch/{seen}", get(watch::latest).with_state(watched.clone())),
            ..self
        }
    }

    pub fn url(&self) -> io::Result<String> {
        Ok(format!("http://{}/", self.listener.local_addr()?))
    }

    /// Serves until the process ends.
    pub fn run(self) -> io::Result<()> {
        let router = (self.router.layer(CompressionLayer::new().quality(CompressionLevel::Default)))
            // File names carry no hash, so a browser must ask whether its copy is still good.
            .layer(SetResponseHeaderLayer::overriding(CACHE_CONTROL, HeaderValue::from_static("no-cache")))
            .layer(middleware::from_fn(refuse_other_hosts));
        self.listener.set_nonblocking(true)?;
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        runtime
            .block_on(async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await })
    }
}

/// Binding loopback is not enough: any web page can point a name of its own at 127.0.0.1.
async fn refuse_other_hosts(request: Request, next: Next) -> Response {
    let authority = request.headers().get(HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    if authority.is_some_and(|authority| {
        ["127.0.0.1", "localhost", "[::1]"].contains(&&*authority.host().to_ascii_lowercase())
    }) {
        return next.run(request).await;
    }
    (StatusCode::FORBIDDEN, "This server answers only to localhost and 127.0.0.1.\n").into_response()
}
