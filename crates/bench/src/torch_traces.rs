//! How long a `torch.profiler` trace takes to open: natively, and from its drop to the screen in Chromium.

use std::fmt::Write as _;
use std::io::Write as _;
use std::path::Path;
use std::time::Instant;

use anyhow::Result;
use cyclelab_torch_trace::Profile;
use flate2::Compression;
use flate2::write::GzEncoder;
use walkdir::WalkDir;

use crate::table::{Target, row};

const TRACE_BYTES: usize = 100 << 20;
const TARGET: Target = Target::Under(5.0);

/// Times a made-up trace of 100 MB, plain and gzipped, and then each trace below `folder`.
pub fn measure(folder: Option<&Path>, uses_browser: bool) -> Result<()> {
    let scratch = tempfile::tempdir()?;
    let text = training_trace(TRACE_BYTES);
    let mut packed = GzEncoder::new(Vec::new(), Compression::default());
    packed.write_all(text.as_bytes())?;
    let mut paths = Vec::new();
    for (name, bytes) in [("100 MB.json", text.into_bytes()), ("100 MB.json.gz", packed.finish()?)] {
        paths.push(scratch.path().join(name));
        std::fs::write(scratch.path().join(name), bytes)?;
    }
    for entry in folder.into_iter().flat_map(|folder| WalkDir::new(folder).sort_by_file_name()) {
        let entry = entry?;
        paths.extend(entry.file_type().is_file().then(|| entry.into_path()));
    }

    let title = |path: &Path| {
        let inside =
            folder.into_iter().chain([scratch.path()]).find_map(|folder| path.strip_prefix(folder).ok());
        format!("PyTorch trace, {}", inside.unwrap_or(path).display())
    };
    let mut opened = Vec::new();
    for path in paths {
        let started = Instant::now();
        match Profile::open(&path.to_string_lossy(), std::fs::read(&path)?) {
            Ok(profile) => {
                std::hint::black_box(profile.report(None));
                let seconds = started.elapsed().as_secs_f64();
                row(&format!("{}: read and reported", title(&path)), seconds, " s", TARGET);
                opened.push(path);
            }
            Err(error) => eprintln!("{error}, so it is left out"),
        }
    }
    if uses_browser {
        for (path, seconds) in opened.iter().zip(crate::node::run::<Vec<f64>>("traces.js", &opened)?) {
            row(&format!("{}: on screen in Chromium", title(path)), seconds, " s", TARGET);
        }
    }
    Ok(())
}

/// A trace of at least `bytes`, laid out as the profiler writes one of a GPU with shapes: each operator is
/// nested in another, launches a kernel, and has a flow to it. There are a few thousand distinct shapes.
fn training_trace(bytes: usize) -> String {
    const OPERATORS: [(&str, &str, &str); 6] = [
        ("linear", "mm", "ampere_bf16_s16816gemm_bf16_128x128_ldg8_f2f_stages_32x5_tn"),
        ("softmax", "_softmax", "void softmax_warp_forward<c10::BFloat16, float, 10>(float*, int)"),
        ("matmul", "mm", "ampere_bf16_s16816gemm_bf16_256x128_ldg8_f2f_stages_64x3_nn"),
        ("multiply", "mul", "void at::native::vectorized_elementwise_kernel<4, MulFunctor<float> >(int)"),
        ("subtract", "sub", "void at::native::vectorized_elementwise_kernel<4, AddFunctor<float> >(int)"),
        ("divide", "div", "void at::native::vectorized_elementwise_kernel<4, DivFunctor<float> >(int)"),
    ];
    let mut text = r#"{"schemaVersion": 1, "deviceProperties": [{"id": 0, "name": "NVIDIA A100-SXM4-80GB"}], "traceEvents": ["#.to_owned();
    let mut id = 0_usize;
    while text.len() < bytes {
        let (outer, inner, kernel) = OPERATORS[id % OPERATORS.len()];
        let size = 64 + id / OPERATORS.len() % 2048;
        let start = 4_203_669_604_595.407 + 40.0 * id as f64;
        id += 1;
        let shapes = format!(
            r#""External id": {id}, "Sequence number": {id}, "Concrete Inputs": ["", ""], "Input type": ["c10::BFloat16", "c10::BFloat16"], "Input Strides": [[{size}, 1], [{size}, 1]], "Input Dims": [[{size}, {size}], [{size}, {size}]]"#
        );
        let launch = format!(r#""External id": {id}, "cbid": 211, "correlation": {id}"#);
        let grid = format!(
            r#"{launch}, "device": 0, "stream": 7, "registers per thread": 32, "grid": [{size}, 1, 1], "block": [128, 1, 1]"#
        );
        let events = [
            ("cpu_op", &*format!("aten::{outer}"), 4100, 0.0, 30.0, &shapes),
            ("cpu_op", &*format!("aten::{inner}"), 4100, 3.0, 24.0, &shapes),
            ("cuda_runtime", "cudaLaunchKernel", 4100, 12.0, 8.0, &launch),
            ("kernel", kernel, 0, 25.0, 5.0 + size as f64 / 64.0, &grid),
        ];
        for (category, name, process, delay, duration, args) in events {
            let place = format!(r#""pid": {process}, "tid": 7, "ts": {:.3}"#, start + delay);
            _ = write!(
                text,
                "\n  {{\n    \"ph\": \"X\", \"cat\": \"{category}\", \"name\": \"{name}\", {place}, \"dur\": {duration:.3},\n    \"args\": {{\n      {args}\n    }}\n  }},"
            );
            if category != "cpu_op" {
                let phase = if category == "kernel" { "f" } else { "s" };
                _ = write!(
                    text,
                    "\n  {{\n    \"ph\": \"{phase}\", \"id\": {id}, {place}, \"cat\": \"ac2g\", \"name\": \"ac2g\"\n  }},"
                );
            }
        }
    }
    text.pop();
    text + "\n]}\n"
}
