//! Calls into the site's other modules, the pages and the model lab, loading each on its first call.

use cyclelab_platform::theme::Theme;
use cyclelab_platform::{explain_failure, route};
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use yew::prelude::*;

use crate::state::{Action, Bench};

#[wasm_bindgen(raw_module = "./loader.js")]
extern "C" {
    #[wasm_bindgen(js_name = callProgram)]
    fn call_program(program: &str, function: &str, first: JsValue, second: &JsValue) -> Promise;
}

/// Draws a page that is a program of its own while `is_shown`, and keeps it in the site's theme.
#[hook]
pub fn use_program(bench: &Bench, program: &'static str, is_shown: bool, theme: Theme) {
    let bench = bench.clone();
    use_effect_with((is_shown, theme), move |_| {
        if is_shown {
            call(&bench, [program, "show"], theme.is_dark.into(), &JsValue::NULL, true);
        }
    });
}

/// Hands such a page some files, as a promise from [`cyclelab_platform::files`].
pub fn bring(bench: &Bench, program: &str, files: &Promise) {
    call(bench, [program, "bring"], files.into(), &JsValue::NULL, true);
}

/// If the program cannot be loaded, and the person asked for it, it says so.
pub fn call(
    bench: &Bench,
    [program, function]: [&str; 2],
    first: JsValue,
    second: &JsValue,
    is_asked_for: bool,
) {
    let (called, bench) = (call_program(program, function, first, second), bench.dispatcher());
    spawn_local(async move {
        if JsFuture::from(called).await != Ok(JsValue::TRUE) && is_asked_for {
            let cause =
                explain_failure("that could not be loaded. Check the connection, and reload".to_owned())
                    .await;
            route::go_to_workbench();
            bench.dispatch(Action::ShowOverlay(None));
            bench.dispatch(Action::Tell(Some(cause)));
        }
    });
}
