//! Serves a site that is inside the program.

use axum::extract::State;
use axum::http::header::{ACCEPT_ENCODING, CONTENT_ENCODING, CONTENT_TYPE};
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{AppendHeaders, IntoResponse, Response};

/// Each one's path in the site, and its bytes.
pub type Files = &'static [(&'static str, &'static [u8])];

pub(super) fn find(files: Files, path: &str) -> Option<&'static [u8]> {
    files.iter().find(|file| file.0 == path).map(|file| file.1)
}

pub(super) async fn serve(State(files): State<Files>, uri: Uri, headers: HeaderMap) -> Response {
    let path =
        Some(uri.path().trim_start_matches('/')).filter(|path| !path.is_empty()).unwrap_or("index.html");
    let Some(plain) = find(files, path) else { return StatusCode::NOT_FOUND.into_response() };
    let accepted = headers.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok()).unwrap_or_default();
    let packed = find(files, &format!("{path}.br"))
        .filter(|_| accepted.split(',').any(|coding| coding.trim() == "br"));
    let kind = mime_guess::from_path(path).first_raw().unwrap_or("application/octet-stream");
    ([(CONTENT_TYPE, kind)], AppendHeaders(packed.map(|_| (CONTENT_ENCODING, "br"))), packed.unwrap_or(plain))
        .into_response()
}
