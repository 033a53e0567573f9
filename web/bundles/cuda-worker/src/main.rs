//! The worker with the CUDA machine's compiler and simulator. It loads when a CUDA program is first run.

use cyclelab_cuda_machine::CudaSimulator;
use cyclelab_machine::Simulators;
use cyclelab_worker::calls::{RUNS, TOOLS};

fn main() -> Result<(), wasm_bindgen::JsValue> {
    cyclelab_worker::serve::<{ RUNS | TOOLS }>(Simulators(&[&CudaSimulator]))
}
