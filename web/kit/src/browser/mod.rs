//! The browser's services, each behind a small Rust interface.

pub mod files;
pub mod journal;
pub mod preferences;
pub mod python;
pub mod storage;
pub mod theme;
pub mod worker;

use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::Response;

#[wasm_bindgen(raw_module = "./files.js")]
extern "C" {
    /// The address of one of the files of this version of the site.
    #[wasm_bindgen(js_name = siteUrl)]
    pub fn site_url(path: &str) -> String;
}

/// Milliseconds since 1970.
pub fn now() -> u64 {
    js_sys::Date::now() as u64
}

/// An id that no other tab will pick.
pub fn new_id() -> String {
    format!("{:x}-{:x}", now(), (js_sys::Math::random() * 1e15) as u64)
}

/// From the site that the page came from.
pub async fn fetch_text(path: &str) -> Option<String> {
    let response: Response =
        JsFuture::from(gloo::utils::window().fetch_with_str(path)).await.ok()?.unchecked_into();
    JsFuture::from(response.text().ok().filter(|_| response.ok())?).await.ok()?.as_string()
}
