//! The Traces page's worker, which reads and analyses a trace from `torch.profiler`.

fn main() -> Result<(), wasm_bindgen::JsValue> {
    cyclelab_trace_worker::serve()
}
