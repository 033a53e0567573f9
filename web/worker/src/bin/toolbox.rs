//! The worker for links, files, Python, packing and finding faults. It loads when one of their calls is first made.

use cyclelab_worker::calls::Program;

fn main() -> Result<(), wasm_bindgen::JsValue> {
    cyclelab_worker::listen(cyclelab_worker::Session::answer::<{ Program::Toolbox as u8 }>)
}
