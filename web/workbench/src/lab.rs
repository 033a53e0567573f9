//! Hands the model lab, which is a program of its own, the files that are meant for it.

use cyclelab_platform::files::dropped_files;
use cyclelab_platform::route::{self, Route};
use web_sys::DataTransfer;

use crate::loader::bring;
use crate::state::Bench;

/// Says whether the drop was the lab's: a model anywhere, or anything on its own page.
pub fn take_drop(bench: &Bench, transfer: &DataTransfer) -> bool {
    // The lab opens the first two kinds, and says how to export a model from the others.
    const MODELS: [&str; 6] = [".onnx", ".pt2", ".pt", ".pth", ".ckpt", ".safetensors"];
    let is_model =
        |file: web_sys::File| MODELS.iter().any(|kind| file.name().to_ascii_lowercase().ends_with(kind));
    let has_model = transfer
        .files()
        .is_some_and(|files| (0..files.length()).filter_map(|at| files.get(at)).any(is_model));
    let is_shown = Route::current().is_lab();
    if has_model && !is_shown {
        route::go_to("/lab");
    }
    (has_model || is_shown).then(|| bring(bench, "lab", &dropped_files(transfer))).is_some()
}
