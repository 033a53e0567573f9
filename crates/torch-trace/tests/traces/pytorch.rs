//! Holds the report to what PyTorch said of the same runs.

use std::path::Path;
use std::process::Command;

use cyclelab_torch_trace::{Bound, Cause};
use serde_json::Value;

use crate::{microseconds, operator, report_in, samples};

fn check_against_pytorch(folder: &Path) {
    for name in ["eager", "compiled", "training", "fused", "stacks"] {
        let report = report_in(folder, name);
        let expected = std::fs::read(folder.join(format!("{name}.expected.json"))).unwrap();
        let expected: Value = serde_json::from_slice(&expected).unwrap();
        let mut rows = expected["calls_self_total"].as_object().unwrap().clone();
        // Allocations outside any operator have a row there, with no time.
        rows.remove("[memory]");
        assert_eq!(report.operators.len(), rows.len(), "{name}");
        for (key, row) in rows {
            let found = operator(&report, &key);
            assert_eq!(found.calls, row[0], "{name}: {key}");
            for (time, expected) in [(found.self_time, &row[1]), (found.total_time, &row[2])] {
                let error = microseconds(time) - expected.as_f64().unwrap();
                assert!(error.abs() < 0.0015, "{name}: {key} is {time} s, and not {expected} µs");
            }
        }
        assert_eq!(report.steps.as_ref().unwrap().count, expected["steps"], "{name}");

        let multiplying =
            report.operators.iter().filter(|it| it.name.ends_with("mm") || it.name.contains("conv"));
        let flops: f64 = multiplying.filter_map(|operator| operator.flops).sum();
        let expected_flops = expected["flops"].as_f64().unwrap() * expected["steps"].as_f64().unwrap();
        assert_eq!(flops, if name == "stacks" { 0.0 } else { expected_flops }, "{name}");
    }
}

#[test]
fn the_samples_agree_with_key_averages_and_the_flop_counter() {
    check_against_pytorch(&samples());
}

/// It runs only if `CYCLELAB_TORCH` names a Python that has PyTorch.
#[test]
fn fresh_traces_agree_with_the_installed_pytorch() {
    let Some(python) = std::env::var_os("CYCLELAB_TORCH") else { return };
    let folder = tempfile::tempdir().unwrap();
    let script = samples().join("../scripts/record.py");
    let recorded = Command::new(python).arg(script).arg(folder.path()).output().unwrap();
    assert!(recorded.status.success(), "{}", String::from_utf8_lossy(&recorded.stderr));
    check_against_pytorch(folder.path());
}

#[test]
fn a_block_as_a_beginner_writes_it_has_its_three_faults_named() {
    let report = report_in(&samples(), "eager");
    let observed = |cause| &report.findings.iter().find(|it| it.cause == cause).unwrap().observation;
    assert!(observed(Cause::MaterialisedAttention).contains("3 times. The largest is 2×4×256×256"));
    assert!(observed(Cause::UnfusedElementwise).contains("`mul → exp → add → div`"));
    assert!(observed(Cause::Float32Matmuls).starts_with("15 calls"));
    assert_eq!(operator(&report, "aten::mm").bound, Some(Bound::Compute));
    assert_eq!(operator(&report, "aten::exp").bound, Some(Bound::Memory));
    // Each of three calls reads and writes 2×256×4096 floats.
    assert_eq!(operator(&report, "aten::exp").bytes, Some(f64::from(3 * 2 * (2 * 256 * 4096) * 4)));
    assert_eq!(operator(&report, "aten::matmul").flops, None);
}

#[test]
fn fused_attention_is_costed_as_one_kernel_and_has_no_fault() {
    let report = report_in(&samples(), "fused");
    let attention = operator(&report, "aten::_scaled_dot_product_flash_attention_for_cpu");
    assert_eq!(attention.flops, Some(f64::from(3 * 4 * (4 * 128 * 128 * 32))));
    assert_eq!(attention.bytes, Some(f64::from(3 * 4 * (4 * 128 * 32) * 2)));
    assert_eq!(report.findings, []);
}

#[test]
fn compiling_is_timed_apart_from_the_model() {
    let report = report_in(&samples(), "compiled");
    assert_eq!(report.compile_time, operator(&report, "dynamo").total_time);
    assert!(report.is_compiled && report.duration < report.compile_time / 10.0);
    assert!(report.work_time() <= report.duration);
}
