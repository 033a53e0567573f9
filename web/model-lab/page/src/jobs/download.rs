//! Fetches models, from the site or from Hugging Face.

use cyclelab_graph::check_size;
use cyclelab_lab::hub::{ERROR_HEADER, Refusal};
use cyclelab_lab::library::Bundled;
use cyclelab_platform::site_url;
use cyclelab_roofline::Unit;
use cyclelab_run::RunError;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;
use web_sys::{Blob, Response};
use yew::Callback;

use super::Done;

#[wasm_bindgen(raw_module = "./download.js")]
extern "C" {
    #[wasm_bindgen(js_name = downloadBlob)]
    fn download_blob(url: &str, on_progress: JsValue) -> Promise;
    #[wasm_bindgen(js_name = stopDownload)]
    pub fn stop();
}

/// Gives the file, or the host's refusal.
pub async fn fetch(url: &str, name: &str, on_status: Callback<String>) -> Done<Result<Blob, Refusal>> {
    let too_large = std::rc::Rc::new(std::cell::Cell::new(None));
    let (refusal, file) = (too_large.clone(), name.to_owned());
    let on_progress = Closure::<dyn Fn(f64, f64)>::new(move |done: f64, total: f64| {
        let whole = if total >= done { format!(" of {}", Unit::Bytes.text(total)) } else { String::new() };
        on_status.emit(format!("Downloading {file}: {:.1} MB{whole}", done / 1e6));
        if let Err(cause) = check_size(&file, total.max(done) as u64) {
            refusal.set(Some(cause));
            stop();
        }
    });
    let failure = |cause: JsValue| {
        let broken = cause.as_string().map(|cause| format!("{name} could not be downloaded ({cause}). Check the connection, or download it yourself and drop it here"));
        too_large.take().or(broken).map_or(RunError::Stopped, RunError::Failed)
    };
    let answer = JsFuture::from(download_blob(url, on_progress.into_js_value())).await.map_err(failure)?;
    Ok(answer.dyn_into().map_err(|answer| {
        let response: Response = answer.unchecked_into();
        let code = response.headers().get(ERROR_HEADER).ok().flatten();
        Refusal { status: response.status(), code: code.unwrap_or_default() }
    }))
}

pub async fn bundled(model: Bundled) -> Done<Blob> {
    let name = model.file_name;
    let answer = fetch(&site_url(&format!("models/{name}")), name, Callback::noop()).await?;
    answer.map_err(|Refusal { status, .. }| {
        RunError::Failed(format!("the site did not give {name} (status {status}). Reload the page"))
    })
}
