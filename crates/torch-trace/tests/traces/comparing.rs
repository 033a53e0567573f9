//! Two runs side by side, and the calls that repay compiling.

use cyclelab_torch_trace::{Assumptions, Comparison, Report};
use serde_json::json;

use crate::gpu_run::GpuRun;
use crate::microseconds;

/// Four steps of three kernels of 100 µs. The host runs ahead, and spends only 30 µs on each step.
fn eager() -> Report {
    let mut run = GpuRun::on_a100();
    for number in 0..4 {
        run.step(number, |run| {
            for name in ["aten::mul", "aten::mul", "aten::tanh"] {
                run.call(name, "float", &[&[1024]], "elementwise", 100.0);
            }
        });
    }
    run.report()
}

/// Three steps of one kernel of 120 µs, of which the first also compiles for 2 s.
fn compiled() -> Report {
    let mut run = GpuRun::on_a100();
    for number in 0..3 {
        run.step(number, |run| {
            if number == 0 {
                run.host_event("cpu_op", "dynamo", 0.0, 2e6, json!({}));
                run.call("aten::mul", "float", &[&[1024]], "tried while tuning", 500.0);
                run.host = 2e6;
            }
            run.call("triton_poi_fused_0", "float", &[&[1024], &[1024]], "triton_poi_fused_0", 120.0);
        });
    }
    run.report()
}

#[test]
fn compiling_is_repaid_by_what_each_call_saves() {
    let comparison = Comparison::new(&eager(), &compiled(), Assumptions::default());
    assert_eq!(comparison.call_times.map(microseconds), [300.0, 120.0]);
    // 2 s over 180 µs is 11,111.1.
    assert_eq!((comparison.compile_time, comparison.calls_to_repay), (Some(2.0), Some(11_112)));
    let changes =
        Vec::from_iter(comparison.changes.iter().map(|it| (&*it.name, it.calls, it.times.map(microseconds))));
    assert_eq!(
        changes,
        [
            ("aten::mul", [2.0, 0.0], [200.0, 0.0]),
            ("triton_poi_fused_0", [0.0, 1.0], [0.0, 120.0]),
            ("aten::tanh", [1.0, 0.0], [100.0, 0.0]),
        ]
    );
    let swapped = Comparison::new(&compiled(), &eager(), Assumptions::default());
    assert_eq!(swapped, Comparison { is_swapped: true, ..comparison });
}

#[test]
fn a_run_that_is_no_faster_never_repays() {
    let given = Assumptions { compile_time: Some(30.0), calls: None };
    let comparison = Comparison::new(&eager(), &eager(), given);
    assert_eq!(comparison.calls_to_repay, None);
    assert!(comparison.conclusion().ends_with("30 s of compiling is never repaid."));
}

#[test]
fn steps_come_from_a_label_that_repeats_or_else_from_the_person() {
    let run = |label: Option<&str>, kernel_time: f64| {
        let mut run = GpuRun::on_a100();
        for _ in 0..5 {
            let start = run.host;
            run.call("aten::relu", "float", &[&[1024]], "elementwise", kernel_time).item();
            label.inspect(|label| run.label_since(start, label));
        }
        run.report()
    };
    let labelled =
        Comparison::new(&run(Some("infer"), 189.0), &run(Some("infer"), 89.0), Assumptions::default());
    assert_eq!((labelled.call_times.map(microseconds), labelled.notes.len()), ([200.0, 100.0], 0));

    let unmarked = |calls| {
        Comparison::new(&run(None, 189.0), &run(None, 89.0), Assumptions { calls, compile_time: None })
    };
    assert_eq!(unmarked(Some(5)).call_times.map(microseconds), [200.0, 100.0]);
    assert!(unmarked(None).notes[0].contains("marks no steps"));
}
