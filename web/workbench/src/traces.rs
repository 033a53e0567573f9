//! Loads the Traces page, which is a program of its own, and hands it the files that are meant for it.

use cyclelab_formats::FileKind;
use cyclelab_platform::route::{self, Route};
use cyclelab_platform::theme::Theme;
use gloo::events::{EventListener, EventListenerOptions, EventListenerPhase};
use js_sys::Promise;
use wasm_bindgen::{JsCast, JsValue};
use yew::prelude::*;

use crate::loader::call;
use crate::state::Bench;

/// Shows the page while it is the route, and keeps it in the site's theme.
#[hook]
pub fn use_traces(bench: &Bench, route: &Route, theme: Theme) {
    let bench = bench.clone();
    use_effect_with((*route == Route::Traces, theme), move |&(is_shown, theme)| {
        if is_shown {
            call(&bench, ["traces", "show"], theme.is_dark.into(), &JsValue::NULL, true);
        }
    });
}

/// Whether a file is named as a trace may be, so that its contents should decide where it opens.
pub fn may_be(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    name.ends_with(".json") || name.ends_with(".gz")
}

/// Calls `on_drop` with a drop that looks like a trace's, before a part of the page that takes other JSON, such
/// as the calculator, can claim it.
#[hook]
pub fn use_first_claim(on_drop: Callback<DragEvent>) {
    /// A model's config of more bytes than this is rare, and is named as one.
    const LARGE: f64 = 100e3;
    let latest = use_mut_ref(Callback::noop);
    latest.replace(on_drop);
    use_memo((), move |()| {
        let options = EventListenerOptions { phase: EventListenerPhase::Capture, passive: false };
        EventListener::new_with_options(&gloo::utils::window(), "drop", options, move |event| {
            let event: &DragEvent = event.unchecked_ref();
            let Some(file) = event.data_transfer().and_then(|transfer| transfer.files()?.get(0)) else {
                return;
            };
            let name = file.name().to_ascii_lowercase();
            let is_likely = name.ends_with(".gz") || name.contains("trace") || file.size() > LARGE;
            if may_be(&name) && is_likely && !name.contains("config") {
                event.stop_propagation();
                let on_drop = latest.borrow().clone();
                on_drop.emit(event.clone());
            }
        })
    });
}

/// Opens `files` on the page if they are for it, and says whether they were: PyTorch's traces anywhere, and any
/// trace while it shows. `kind` is that of the first.
pub fn take(bench: &Bench, kind: FileKind, files: &Promise) -> bool {
    let is_taken =
        kind == FileKind::TorchTrace || (kind == FileKind::Trace && Route::current() == Route::Traces);
    if is_taken {
        route::go_to("/traces");
        call(bench, ["traces", "bring"], files.into(), &JsValue::NULL, true);
    }
    is_taken
}
