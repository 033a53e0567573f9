//! The worker that takes every call. It loads when one of the extra calls is first made.

fn main() -> Result<(), wasm_bindgen::JsValue> {
    cyclelab_worker::listen(cyclelab_worker::Session::answer::<true>)
}
