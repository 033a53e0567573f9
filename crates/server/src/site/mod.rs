//! The site's files, with the headers that say how they may be cached and what they may do.

mod embedded;

use std::io;
use std::path::PathBuf;

use axum::Router;
use axum::extract::{Request, State};
use axum::http::header::{CACHE_CONTROL, CONTENT_SECURITY_POLICY, REFERRER_POLICY, VARY};
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::{self, Next};
use axum::response::Response;
use axum::routing::get;
pub use embedded::Files;
use tower_http::services::ServeDir;

/// The site's build writes this: the hash of each script that is written inline.
const HASHES: &str = "script-hashes.txt";

/// The only page that another site may frame.
const EMBEDDED_PAGE: &str = "/embed.html";

pub enum Site {
    Folder(PathBuf),
    Embedded(Files),
}

pub(crate) fn router(site: &Site) -> io::Result<Router> {
    let (hashes, router) = match site {
        Site::Folder(folder) => (
            std::fs::read(folder.join(HASHES)).unwrap_or_default(),
            Router::new().fallback_service(ServeDir::new(folder).precompressed_br()),
        ),
        Site::Embedded(files) => (
            embedded::find(files, HASHES).unwrap_or_default().to_vec(),
            Router::new().fallback_service(get(embedded::serve).with_state(*files)),
        ),
    };
    let hashes: String =
        String::from_utf8_lossy(&hashes).split_whitespace().map(|hash| format!(" '{hash}'")).collect();
    // Python's sandbox inherits this policy, and loads its code from `data:` and `blob:`. The page may
    // be pointed at another server. The editor sets styles of its own.
    let policy = format!(
        "default-src 'self'; script-src 'self' 'wasm-unsafe-eval' blob:{hashes}; worker-src 'self' blob: data:; \
         style-src 'self' 'unsafe-inline'; img-src 'self' data:; \
         connect-src 'self' https: http://localhost:* http://127.0.0.1:*; \
         object-src 'none'; base-uri 'none'; form-action 'none'"
    );
    let header = |policy: String| HeaderValue::try_from(policy).map_err(io::Error::other);
    let policies =
        Policies { usual: header(format!("{policy}; frame-ancestors 'none'"))?, embedded: header(policy)? };
    Ok(router.layer(middleware::from_fn_with_state(policies, add_headers)))
}

/// The content security policies of the site's pages.
#[derive(Clone)]
struct Policies {
    usual: HeaderValue,
    /// That of [`EMBEDDED_PAGE`]. It has no `frame-ancestors`, since even `*` would shut out a page that is a local file.
    embedded: HeaderValue,
}

async fn add_headers(State(policies): State<Policies>, request: Request, next: Next) -> Response {
    let path = request.uri().path();
    let is_part = [".js", ".wasm", ".css"].iter().any(|extension| path.ends_with(extension));
    // Only a page or a worker is under a policy of its own. On every file, it would add 1% to a first visit.
    let has_policy = !is_part || path.ends_with("/worker-entry.js");
    let never_changes = is_of_a_version(path);
    let policy = if path == EMBEDDED_PAGE { policies.embedded } else { policies.usual };
    let mut response = next.run(request).await;
    // A browser keeps the other files too, but asks whether its copy is still good.
    let is_the_file = response.status().is_success() || response.status() == StatusCode::NOT_MODIFIED;
    let is_for_ever = never_changes && is_the_file;
    let caching = if is_for_ever { "public, max-age=31536000, immutable" } else { "no-cache" };
    let headers = response.headers_mut();
    headers.insert(CACHE_CONTROL, HeaderValue::from_static(caching));
    headers.insert(VARY, HeaderValue::from_static("accept-encoding"));
    if has_policy {
        headers.insert(CONTENT_SECURITY_POLICY, policy);
        headers.insert(REFERRER_POLICY, HeaderValue::from_static("no-referrer"));
    }
    response
}

/// As the build names a version's folder: `/v0123456789ab/app.js`.
fn is_of_a_version(path: &str) -> bool {
    let hash = path.strip_prefix("/v").and_then(|rest| rest.split_once('/')).map_or("", |(hash, _)| hash);
    hash.len() == 12 && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
}
