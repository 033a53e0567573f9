//! Serves the built site and, given a database, the shared leaderboard and short links.
//!
//! `api` has the routes, `store` all the SQL, and `worker` hands the queue's entries to `checker`. A server
//! keeps nothing of its own, so any number can share a database, and any can be killed at any time.

mod api;
mod audience;
mod body;
mod budgets;
pub mod checker;
mod health;
mod naming;
mod random;
mod service;
mod signals;
mod site;
pub mod store;
mod watch;
mod worker;

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::sync::Arc;
use std::time::{Duration, Instant};

pub use audience::Audience;
use axum::Router;
use axum::extract::Request;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
use axum::serve::ListenerExt;
pub use random::{secret_seed, token as new_token};
pub use service::Settings;
pub use site::{Files, Site};
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;
use tower_http::compression::{CompressionLayer, CompressionLevel};
pub use watch::Watched;

use self::service::Service;
use self::store::{Database, OpenError};

/// How long the requests under way may take to finish, once the server is told to stop.
const GRACE: Duration = Duration::from_secs(10);

pub struct Server {
    runtime: Runtime,
    listener: TcpListener,
    audience: Arc<Audience>,
    site: Site,
    router: Router,
    service: Option<Arc<Service>>,
    stop: CancellationToken,
}

impl Server {
    /// Listens at the audience's address. Port 0 takes any free one.
    pub fn bind(audience: Audience, port: u16, site: Site) -> io::Result<Self> {
        let (listener, runtime) = (TcpListener::bind((audience.address, port))?, Runtime::new()?);
        let stop = CancellationToken::new();
        // From now on, so that a signal which comes as soon as the address is known is not missed.
        signals::cancel_on_signal(&runtime, stop.clone())?;
        let router = site::router(&site)?;
        Ok(Self { runtime, listener, audience: audience.into(), router, site, service: None, stop })
    }

    /// Also serves the latest version of a project, for a page to follow.
    pub fn watching(self, watched: &Watched) -> Self {
        let latest = get(watch::latest).with_state(watched.clone());
        Self { router: self.router.route("/api/watch/{seen}", latest), ..self }
    }

    /// Also serves the leaderboard, from the database at a URL or a path.
    pub fn open_boards(&mut self, database: &str, settings: Settings) -> Result<(), OpenError> {
        let folder = |path: &str| std::path::absolute(path).ok()?.parent()?.canonicalize().ok();
        let site = if let Site::Folder(folder) = &self.site { folder.canonicalize().ok() } else { None };
        let home = store::sqlite_path(database)?.and_then(folder);
        if home.zip(site).is_some_and(|(home, site)| home.starts_with(site)) {
            return Err(OpenError::InSite);
        }
        self.service = Some(Service::new(settings, self.runtime.block_on(Database::open(database))?));
        Ok(())
    }

    pub fn url(&self) -> io::Result<String> {
        Ok(format!("http://{}/", self.listener.local_addr()?))
    }

    /// Serves until the process is interrupted or told to end.
    pub fn run(self) -> io::Result<()> {
        let Self { runtime, listener, audience, mut router, service, stop, .. } = self;
        if let Some(service) = &service {
            let api = api::router(service.clone())
                .layer(middleware::from_fn_with_state(audience.clone(), audience::refuse_other_origins))
                .layer(audience.clone().cross_origin());
            router = router.nest(&format!("/{}", cyclelab_formats::api::ROOT), api);
        }
        let router = router
            .layer(CompressionLayer::new().quality(CompressionLevel::Precise(4)))
            .layer(middleware::from_fn_with_state(audience, audience::refuse_other_hosts))
            .layer(middleware::from_fn(finish_and_log));
        listener.set_nonblocking(true)?;
        runtime.block_on(async {
            let listener =
                tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| _ = stream.set_nodelay(true));
            let working = service.clone().map(|service| tokio::spawn(worker::work(service, stop.clone())));
            let serving = axum::serve(listener, router.into_make_service_with_connect_info::<SocketAddr>())
                .with_graceful_shutdown(stop.clone().cancelled_owned());
            let finishing = async {
                serving.await?;
                if let Some((working, service)) = working.zip(service) {
                    working.await??;
                    service.database.close().await;
                }
                Ok(())
            };
            let out_of_grace = async {
                stop.cancelled().await;
                tracing::info!("stopping");
                tokio::time::sleep(GRACE).await;
            };
            tokio::select! { finished = finishing => finished, () = out_of_grace => Ok(()) }
        })
    }
}

/// The log has no queries, headers, invitations or ids of short links, since any of them may be a secret.
async fn finish_and_log(request: Request, next: Next) -> Response {
    let (method, mut path, started) =
        (request.method().clone(), request.uri().path().to_owned(), Instant::now());
    for before_secret in ["/links/", "/invitations/"] {
        path.truncate(path.find(before_secret).map_or(usize::MAX, |at| at + before_secret.len()));
    }
    let mut response = next.run(request).await;
    let (status, ms) = (response.status().as_u16(), started.elapsed().as_millis());
    if method.is_safe() && status < 500 {
        tracing::debug!(%method, path, status, ms);
    } else {
        tracing::info!(%method, path, status, ms);
    }
    for (name, value) in [(CACHE_CONTROL, "no-store"), (X_CONTENT_TYPE_OPTIONS, "nosniff")] {
        response.headers_mut().entry(name).or_insert(HeaderValue::from_static(value));
    }
    response
}
