//! Writes the trace of an imagined run on a GPU, in the form that `torch.profiler` gives one.

use cyclelab_torch_trace::{Profile, Report};
use serde_json::{Value, json};

/// A run that is being written. Times are in microseconds.
pub struct GpuRun {
    events: Vec<Value>,
    device: Value,
    /// When the host is next free.
    pub host: f64,
    /// When the stream is next free.
    stream: f64,
}

impl GpuRun {
    pub fn on(device: &str, gibibytes: f64) -> Self {
        let device = json!({ "id": 0, "name": device, "totalGlobalMem": gibibytes * 2f64.powi(30) });
        Self { events: Vec::new(), device, host: 0.0, stream: 0.0 }
    }

    pub fn on_a100() -> Self {
        Self::on("NVIDIA A100-SXM4-40GB", 39.4)
    }

    pub fn host_event(&mut self, category: &str, name: &str, start: f64, duration: f64, args: Value) {
        let event = json!({ "ph": "X", "cat": category, "name": name, "pid": 9, "tid": 9, "ts": start, "dur": duration, "args": args });
        self.events.push(event);
    }

    pub fn device_event(&mut self, name: &str, stream: u32, start: f64, duration: f64, args: Value) {
        let category = if name.starts_with("Memcpy") { "gpu_memcpy" } else { "kernel" };
        let event = json!({ "ph": "X", "cat": category, "name": name, "pid": 0, "tid": stream, "ts": start, "dur": duration, "args": args });
        self.events.push(event);
    }

    /// An operator that takes 10 µs on the host. Its launch is from 4 to 8, and its kernel can start at 10.
    pub fn call(
        &mut self,
        name: &str,
        dtype: &str,
        shapes: &[&[u64]],
        kernel: &str,
        duration: f64,
    ) -> &mut Self {
        let ids = json!({ "correlation": self.events.len() + 1, "bytes": 1_000_000 });
        let inputs = json!({ "Input Dims": shapes, "Input type": vec![dtype; shapes.len()] });
        self.host_event("cpu_op", name, self.host, 10.0, if shapes.is_empty() { json!({}) } else { inputs });
        self.host_event("cuda_runtime", "cudaLaunchKernel", self.host + 4.0, 4.0, ids.clone());
        self.host += 10.0;
        let start = self.stream.max(self.host);
        self.device_event(kernel, 7, start, duration, ids);
        self.stream = start + duration;
        self
    }

    /// `.item()`, which waits for the stream.
    pub fn item(&mut self) -> &mut Self {
        let waited = (self.stream - self.host).max(1.0);
        self.host_event("cpu_op", "aten::item", self.host, waited + 1.0, json!({}));
        self.host_event("cuda_runtime", "cudaStreamSynchronize", self.host, waited, json!({}));
        self.host += waited + 1.0;
        self
    }

    /// Marks what `body` does as one step of the profiler's schedule.
    pub fn step(&mut self, number: u32, body: impl FnOnce(&mut Self)) {
        let start = self.host;
        body(self);
        self.label_since(start, &format!("ProfilerStep#{number}"));
    }

    /// Puts a label on the host's time from `start` until now.
    pub fn label_since(&mut self, start: f64, name: &str) {
        self.host_event("user_annotation", name, start, self.host - start, json!({}));
    }

    pub fn text(&self) -> String {
        format!("{:#}", json!({ "deviceProperties": [self.device], "traceEvents": self.events }))
    }

    pub fn profile(&self) -> Profile {
        Profile::open("run.json", self.text().into_bytes()).unwrap()
    }

    pub fn report(&self) -> Report {
        self.profile().report(None)
    }
}
