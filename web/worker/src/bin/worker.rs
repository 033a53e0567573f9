//! The worker that every visit loads. It leaves out the extra calls, to keep that visit small.

fn main() -> Result<(), wasm_bindgen::JsValue> {
    cyclelab_worker::listen(cyclelab_worker::Session::answer::<false>)
}
