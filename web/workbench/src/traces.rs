//! Hands the Traces page, which is a program of its own, the files that are meant for it.

use cyclelab_formats::FileKind;
use cyclelab_platform::route::{self, Route};
use gloo::events::EventListenerPhase;
use js_sys::Promise;
use yew::prelude::*;

use crate::loader::bring;
use crate::state::Bench;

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
    let claim = move |event: DragEvent| {
        let Some(file) = event.data_transfer().and_then(|transfer| transfer.files()?.get(0)) else {
            return;
        };
        let name = file.name().to_ascii_lowercase();
        let is_likely = name.ends_with(".gz") || name.contains("trace") || file.size() > LARGE;
        if may_be(&name) && is_likely && !name.contains("config") {
            event.stop_propagation();
            on_drop.emit(event);
        }
    };
    cyclelab_ui::use_listener_in(EventListenerPhase::Capture, "drop", claim.into());
}

/// Opens `files` on the page if they are for it, and says whether they were: PyTorch's traces anywhere, and any
/// trace while it shows. `kind` is that of the first.
pub fn take(bench: &Bench, kind: FileKind, files: &Promise) -> bool {
    let is_taken =
        kind == FileKind::TorchTrace || (kind == FileKind::Trace && Route::current() == Route::Traces);
    if is_taken {
        route::go_to("/traces");
        bring(bench, "traces", files);
    }
    is_taken
}
