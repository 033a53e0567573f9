//! The worker that every visit loads. It leaves out the extra calls, to keep that visit small.

use cyclelab_worker::calls::Program;

fn main() -> Result<(), wasm_bindgen::JsValue> {
    cyclelab_worker::listen(cyclelab_worker::Session::answer::<{ Program::Core as u8 }>)
}
