//! Traces that PyTorch recorded, and small ones of a GPU whose answers can be worked out by hand.

mod comparing;
mod devices;
mod files;
mod gpu_run;
mod pytorch;

use std::path::{Path, PathBuf};

use cyclelab_torch_trace::{Cause, Operator, Profile, Report};

fn samples() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("samples")
}

fn report_in(folder: &Path, name: &str) -> Report {
    Profile::open(name, std::fs::read(folder.join(format!("{name}.json.gz"))).unwrap()).unwrap().report(None)
}

fn operator<'a>(report: &'a Report, name: &str) -> &'a Operator {
    report.operators.iter().find(|operator| operator.name == name).unwrap_or_else(|| panic!("no {name}"))
}

/// Seconds as microseconds, to the nanosecond.
fn microseconds(seconds: f64) -> f64 {
    (seconds * 1e9).round() / 1e3
}

/// Each cause that was found, with its microseconds.
fn causes(report: &Report) -> Vec<(Cause, f64)> {
    report.findings.iter().map(|finding| (finding.cause, microseconds(finding.seconds))).collect()
}
