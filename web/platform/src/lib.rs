//! The browser's services, each behind a small Rust interface.

pub mod files;
mod host;
pub mod journal;
pub mod preferences;
pub mod python;
pub mod route;
pub mod storage;
pub mod theme;
pub mod worker;

pub use host::WorkerHost;
use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./files.js")]
extern "C" {
    /// The address of one of the files of this version of the site.
    #[wasm_bindgen(js_name = siteUrl)]
    pub fn site_url(path: &str) -> String;
}

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_namespace = crypto, js_name = getRandomValues)]
    fn fill_randomly(bytes: &mut [u8]);
}

/// Bytes that nobody can guess.
pub fn secret_bytes<const COUNT: usize>() -> [u8; COUNT] {
    let mut bytes = [0; COUNT];
    fill_randomly(&mut bytes);
    bytes
}

/// Whether this is `embed.html`, the view that other sites may frame. It has no storage of any kind.
pub fn is_embedded() -> bool {
    gloo::utils::document_element().has_attribute("data-embedded")
}

/// Milliseconds since 1970.
pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

/// An id that no other tab will pick.
pub fn new_id() -> String {
    format!("{:x}-{:x}", now(), (js_sys::Math::random() * 1e15) as u64)
}

/// Says why a part of the site has failed: that a newer version has replaced this page's, or else `usual`.
pub async fn explain_failure(usual: String) -> String {
    let own_folder = site_url("./");
    let own_version = own_folder.trim_end_matches('/').rsplit('/').next().unwrap_or_default();
    match fetch_text(&format!("./?{}", now())).await {
        Some(page) if page.contains("cyclelab-server") && !page.contains(own_version) => {
            "the site has been upgraded since this page was loaded. Reload it: your work is saved".to_owned()
        }
        _ => usual,
    }
}

/// From the site that the page came from.
pub async fn fetch_text(path: &str) -> Option<String> {
    let response = gloo_net::http::Request::get(path).send().await.ok().filter(|response| response.ok())?;
    response.text().await.ok()
}
