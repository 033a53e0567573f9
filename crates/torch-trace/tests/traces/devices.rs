//! Runs on a GPU: rooflines, the split of its time, the causes, and the ties between launches and kernels.

use std::rc::Rc;

use cyclelab_torch_trace::{Bound, Cause, Subject, Timeline, find_chip};
use cyclelab_trace::Inspector;
use serde_json::json;

use crate::gpu_run::GpuRun;
use crate::{causes, microseconds, operator};

const BF16: &str = "c10::BFloat16";
const SQUARE: &[u64] = &[4096, 4096];
const POINTWISE: &str = "void at::native::vectorized_elementwise_kernel<4, Add>(int, Add)";

fn matmul(run: &mut GpuRun) -> &mut GpuRun {
    run.call("aten::mm", BF16, &[SQUARE, SQUARE], "ampere_bf16_s16816gemm", 550.0)
}

#[test]
fn operators_are_set_against_the_chip_that_the_trace_names() {
    let mut run = GpuRun::on_a100();
    matmul(&mut run).call("aten::add", BF16, &[SQUARE, &[4096]], POINTWISE, 400.0);
    let report = run.report();
    assert_eq!(report.findings, []);
    let [product, sum] = report.slowest() else { panic!("{:?}", report.workloads) };

    let roofline = product.roofline.unwrap();
    assert_eq!((microseconds(product.time), roofline.bound), (550.0, Bound::Compute));
    assert_eq!(roofline.modelled_time, 2.0 * 4096f64.powi(3) / 312e12);
    let verdict = &product.verdict;
    assert!(verdict.starts_with("Its time makes sense, at 80% of the bf16 peak"), "{verdict}");
    assert_eq!(sum.roofline.unwrap().modelled_time, (2.0 * 4096.0 * 4096.0 + 4096.0) * 2.0 / 1555e9);
    assert!(sum.verdict.starts_with("It reaches only 11% of the memory’s bandwidth"), "{}", sum.verdict);
    // The host's own time is apart from the device's: 10 µs, less 4 for the launch.
    assert_eq!(microseconds(operator(&report, "aten::mm").self_time), 6.0);

    let elsewhere = run.profile().report(Some(&find_chip("h100").unwrap()));
    assert_eq!(elsewhere.workloads[0].roofline.unwrap().modelled_time, 2.0 * 4096f64.powi(3) / 989e12);
}

#[test]
fn devices_are_known_by_their_names_and_memories() {
    let cases = [
        ("NVIDIA A100-PG509-200", 39.4, Some("A100 40")),
        ("NVIDIA A100-SXM4-80GB", 79.2, Some("A100 80")),
        ("NVIDIA A100 80GB PCIe", 79.2, Some("A100 80 PCIe")),
        ("NVIDIA H100 80GB HBM3", 79.1, Some("H100")),
        ("NVIDIA H100 PCIe", 79.1, Some("H100 PCIe")),
        ("NVIDIA L4", 22.0, Some("L4")),
        ("NVIDIA L40S", 44.5, Some("L40S")),
        ("Tesla V100-SXM2-32GB", 31.7, Some("V100")),
        ("NVIDIA GeForce RTX 4090", 23.6, Some("RTX 4090")),
        ("NVIDIA GeForce RTX 3060", 12.0, None),
    ];
    for (device, memory, chip) in cases {
        let report = matmul(&mut GpuRun::on(device, memory)).report();
        assert_eq!(report.roofs.unwrap().chip.as_deref(), chip, "{device}");
        assert_eq!(report.notes.iter().any(|note| note.contains(device)), chip.is_none(), "{device}");
    }
    assert!(matmul(&mut GpuRun::on("NVIDIA H100 NVL", 93.0)).report().notes[0].contains("H100 NVL"));
}

#[test]
fn a_devices_time_divides_into_four_parts_with_overlaps_counted_once() {
    let mut run = GpuRun::on_a100();
    run.device_event("gemm", 7, 0.0, 100.0, json!({}));
    run.device_event("other", 8, 50.0, 70.0, json!({}));
    run.device_event("ncclDevKernel_AllReduce", 9, 100.0, 100.0, json!({}));
    run.device_event("Memcpy DtoD (Device -> Device)", 7, 190.0, 40.0, json!({}));
    run.device_event("gemm", 7, 290.0, 10.0, json!({}));
    let report = run.report();
    assert_eq!(report.splits[0].parts().map(|(_, time)| microseconds(time)), [130.0, 30.0, 80.0, 60.0]);
    assert_eq!(microseconds(report.splits[0].hidden_communication), 20.0);
    assert_eq!(causes(&report), [(Cause::ExposedCommunication, 80.0)]);
    assert!(report.notes.iter().any(|note| note.starts_with("No cause explains 60 µs")));
    assert!(report.notes.iter().any(|note| note.contains("no launch for 5 device operations")));
}

#[test]
fn short_kernels_are_launch_bound_only_while_nothing_is_queued() {
    let tiny =
        |run: &mut GpuRun| (0..20).for_each(|_| _ = run.call("aten::sum", BF16, &[&[64]], "reduce", 2.0));
    let mut starved = GpuRun::on_a100();
    tiny(&mut starved);
    let report = starved.report();
    assert_eq!(causes(&report), [(Cause::LaunchBound, 19.0 * 8.0)]);
    assert_eq!(report.workloads[0].causes, [Cause::LaunchBound]);

    let mut queued = GpuRun::on_a100();
    tiny(matmul(&mut queued));
    assert_eq!(causes(&queued.report()), []);
}

#[test]
fn syncs_copies_and_long_waits_are_told_apart() {
    let mut run = GpuRun::on_a100();
    run.call("aten::copy_", BF16, &[SQUARE, SQUARE], "Memcpy HtoD (Pageable -> Device)", 100.0);
    matmul(matmul(&mut run).item()).item();
    run.host_event("user_annotation", "load_batch", run.host, 5000.0, json!({}));
    run.host += 5000.0;
    matmul(&mut run);
    let report = run.report();
    assert_eq!(
        causes(&report),
        [(Cause::HostBound, 5011.0), (Cause::HostCopies, 100.0), (Cause::Syncs, 11.0)]
    );
    let observations = Vec::from_iter(report.findings.iter().map(|finding| &finding.observation));
    assert!(observations[0].contains("mostly in `load_batch`"), "{observations:?}");
    assert!(observations[1].contains("1 MB at 10 GB/s. 1 used pageable memory"), "{observations:?}");
    assert!(
        observations[2].contains("2 times, for 1.19 ms in all, mostly in `aten::item`"),
        "{observations:?}"
    );
    let copies = &report.workloads[1];
    assert_eq!((&*copies.name, copies.roofline), ("aten::copy_, to or from the host", None));
}

#[test]
fn float32_is_held_to_the_peak_of_the_kernel_that_ran() {
    for (kernel, peak) in
        [("ampere_sgemm_128x64_nn", 19.5e12), ("cutlass_80_tensorop_s1688gemm_128x128", 156e12)]
    {
        let report = GpuRun::on_a100().call("aten::mm", "float", &[SQUARE, SQUARE], kernel, 8000.0).report();
        assert_eq!(report.workloads[0].roofline.unwrap().modelled_time, 2.0 * 4096f64.powi(3) / peak);
        assert_eq!(causes(&report), [(Cause::Float32Matmuls, 8000.0)]);
    }
    let unshaped = GpuRun::on_a100().call("aten::mm", "", &[], "volta_sgemm_32x32", 50.0).report();
    assert_eq!(causes(&unshaped), [(Cause::Float32Matmuls, 50.0)]);
    assert!(unshaped.notes[0].contains("`record_shapes=True`"));
}

#[test]
fn a_softmax_between_matmuls_is_attention_only_if_the_shapes_fit() {
    let scores: &[u64] = &[8, 1024, 1024];
    let attend = |softmax: &[u64]| {
        let mut run = GpuRun::on_a100();
        run.call("aten::bmm", BF16, &[&[8, 1024, 64], &[8, 64, 1024]], "gemm", 100.0)
            .call("aten::div", BF16, &[scores, &[]], POINTWISE, 20.0)
            .call("aten::_softmax", BF16, &[softmax], "softmax_warp_forward", 30.0)
            .call("aten::bmm", BF16, &[scores, &[8, 1024, 64]], "gemm", 100.0);
        causes(&run.report())
    };
    assert_eq!(attend(scores), [(Cause::MaterialisedAttention, 250.0)]);
    assert_eq!(attend(&[1024, 8]), []);
}

#[test]
fn a_chain_is_three_elementwise_operators_of_one_size() {
    let chain = |last: &[u64]| {
        let mut run = GpuRun::on_a100();
        run.call("aten::mul", BF16, &[SQUARE, SQUARE], POINTWISE, 70.0)
            .call("aten::add_", BF16, &[SQUARE, &[4096]], POINTWISE, 50.0)
            .call("aten::relu", BF16, &[last], POINTWISE, 40.0);
        causes(&run.report())
    };
    assert_eq!(chain(SQUARE), [(Cause::UnfusedElementwise, 160.0)]);
    assert_eq!(chain(&[4096]), []);
}

#[test]
fn an_operator_under_autocast_is_costed_once_in_its_narrow_type() {
    let mut run = GpuRun::on_a100();
    let inputs = json!({ "Input Dims": [SQUARE, SQUARE], "Input type": ["float", "float"] });
    run.host_event("cpu_op", "aten::mm", 0.0, 21.0, inputs);
    matmul(run.call("aten::copy_", BF16, &[SQUARE, SQUARE], POINTWISE, 60.0));
    let report = run.report();
    assert_eq!(operator(&report, "aten::mm").flops, Some(2.0 * 4096f64.powi(3)));
    assert_eq!((report.workloads.len(), causes(&report)), (2, vec![]));
}

#[test]
fn the_timeline_nests_calls_and_ties_each_kernel_to_its_launch() {
    let mut run = GpuRun::on_a100();
    run.step(1, |run| _ = matmul(run).call("aten::relu", BF16, &[SQUARE], POINTWISE, 40.0));
    let profile = Rc::new(run.profile());
    let mut timeline = Timeline::new(profile.clone());
    assert_eq!(timeline.trace().groups, ["GPU 0", "Thread 9"]);
    let tracks = Vec::from_iter(timeline.trace().tracks.iter().map(|track| &*track.name));
    assert_eq!(tracks, ["stream 7", "depth 1", "depth 2", "depth 3"]);

    let labels = |links: Vec<(u32, String)>| Vec::from_iter(links.into_iter().map(|(_, label)| label));
    let [kernel] = timeline.search("elementwise")[..] else { panic!("there is one") };
    let launchers = timeline.detail(kernel).producers;
    assert_eq!(timeline.trace().span(launchers[0].0).start, 14_000);
    assert_eq!(profile.spans_of(&Subject::Workload("aten::relu".to_owned())), [launchers[1].0, kernel]);
    assert_eq!(labels(launchers), ["cudaLaunchKernel", "relu (bf16 4096×4096)"]);
    let step = timeline.search("ProfilerStep#1")[0];
    let launched = labels(timeline.detail(step).consumers);
    assert_eq!(launched, ["ampere_bf16_s16816gemm", "vectorized_elementwise_kernel<4, Add>"]);
}
