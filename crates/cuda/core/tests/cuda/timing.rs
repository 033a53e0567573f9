//! The timing model: against the chips' data sheets, against itself, and against kernels that try to game it.

use std::collections::HashMap;

use cyclelab_cuda::{CHIPS, Coverage, Ending, Run};

/// A program that runs `body` on two arrays of 2²⁴ floats. In it, `t` is the thread and `i` its place in the grid.
fn program(launch: &str, body: &str) -> String {
    format!(
        "__global__ void kernel(float* __restrict__ out, const float* __restrict__ in, int n) {{
            __shared__ float tile[32][33];
            int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
            {body}
        }}
        int main() {{
            float *in, *out;
            cudaMalloc(&in, 1 << 26), cudaMemset(in, 0, 1 << 26);
            cudaMalloc(&out, 1 << 26), cudaMemset(out, 0, 1 << 26);
            kernel<<<{launch}>>>(out, in, 1024);
        }}"
    )
}

fn sampled(chip: &str, launch: &str, body: &str) -> Run {
    let run = crate::run_with(&program(launch, body), chip, Coverage::Sample);
    assert!(run.findings.is_empty(), "{:?}", run.findings);
    run
}

fn cycles(launch: &str, body: &str) -> f64 {
    sampled("a100", launch, body).summary.launch_cycles
}

const COPY: &str = "out[i] = in[i];";
const ARITHMETIC: &str = "float x[16]; for (int k = 0; k < 16; k++) x[k] = t + k;
    for (int turn = 0; turn < n / 16; turn++) for (int k = 0; k < 64; k++) x[k % 16] = x[k % 16] * 0.5f + 1.0f;
    for (int k = 1; k < 16; k++) x[0] += x[k];
    out[i] = x[0];";

#[test]
fn no_chip_passes_its_data_sheet_and_each_comes_near() {
    // The peak GB/s and float32 TFLOP/s of each.
    let sheets = [
        ("t4", 320.0, 8.1),
        ("rtx-3090", 936.0, 35.6),
        ("rtx-a6000", 768.0, 38.7),
        ("a100", 1555.0, 19.5),
        ("h100", 3350.0, 67.0),
    ];
    assert_eq!(sheets.len(), CHIPS.len());
    for (name, bandwidth, teraflops) in sheets {
        let gigahertz = CHIPS.iter().find(|chip| chip.name == name).unwrap().gigahertz;
        let copy = sampled(name, "1 << 14, 256", "((float4*)out)[i] = ((const float4*)in)[i];").summary;
        let share = f64::from(1 << 27) / copy.launch_cycles * gigahertz / bandwidth;
        assert!((0.75..0.9).contains(&share), "{name} copies at {share} of its peak");
        let arithmetic = sampled(name, "1 << 13, 256", ARITHMETIC).summary;
        let share = arithmetic.flops / arithmetic.launch_cycles * gigahertz / 1000.0 / teraflops;
        assert!((0.6..1.0).contains(&share), "{name} computes at {share} of its peak");
    }
}

#[test]
fn one_block_past_a_wave_costs_a_wave() {
    let time = |blocks: u32| cycles(&format!("{blocks}, 1024"), ARITHMETIC);
    assert!(time(108) < 1.05 * time(20));
    assert!(time(109) > 1.6 * time(108));
}

#[test]
fn other_warps_hide_latency() {
    let chase =
        "int at = i; for (int turn = 0; turn < n / 16; turn++) at += 32 * 1024 + (int)in[at]; out[i] = at;";
    let (one_warp, eight_warps) = (cycles("1, 32", chase), cycles("1, 256", chase));
    assert!(one_warp > 64.0 * 400.0 && eight_warps < 1.1 * one_warp, "{one_warp} {eight_warps}");
}

#[test]
fn guarded_loads_overlap_unless_one_needs_another() {
    let loads = |index: &str| {
        let body =
            format!("float x = 0; for (int k = 0; k < 8; k++) if (t + k < n) x += in[{index}]; out[i] = x;");
        cycles("1, 32", &body) - cycles("1, 32", "out[i] = 0;")
    };
    let (independent, dependent) = (loads("1024 * k + t"), loads("1024 * k + t + (int)x"));
    assert!(independent < 2.0 * 520.0 && dependent > 7.0 * 520.0, "{independent} {dependent}");
}

#[test]
fn occupancy_is_that_of_the_programming_guide() {
    for (chip, launch, blocks) in [
        ("a100", "999, 1024", 2.0),
        ("rtx-3090", "999, 1024", 1.0),
        ("rtx-3090", "999, 32", 16.0),
        ("a100", "999, 128, 32 << 10", 4.0),
        ("t4", "999, 128, 32 << 10", 2.0),
    ] {
        let tables = crate::insights(sampled(chip, launch, COPY)).tables;
        let table = tables.iter().find(|table| table.id == "occupancy").unwrap();
        let limits = table.rows.iter().map(|row| row.figures[0].unwrap());
        assert_eq!(limits.fold(f64::MAX, f64::min), blocks, "{chip} {launch}");
    }
}

#[test]
fn each_fault_is_the_first_advice_and_has_its_limit() {
    let reread = "((float*)tile)[t] = t; __syncthreads(); float x = 0; for (int k = 0; k < n; k++) x += ((float*)tile)[t % 32 * 32 + k % 32]; out[i] = x;";
    for (launch, body, code, limit) in [
        ("1 << 12, 256", "out[i] = in[i * 16];", "uncoalesced", "DRAM"),
        ("108, 1024", reread, "bank-conflicts", "load/store unit"),
        ("1 << 12, 256", "atomicAdd(out, in[i]);", "atomic-contention", "atomic unit"),
        ("1 << 10, 256", &ARITHMETIC.replace("0.5f", "0.3"), "float64", "float64 unit"),
        ("1 << 10, 256", &format!("if (t % 8 == 0) {{ {ARITHMETIC} }}"), "divergence", "float32 unit"),
        ("2, 256", ARITHMETIC, "small-grid", "float32 unit"),
    ] {
        let insights = crate::insights(sampled("a100", launch, body));
        let first = (insights.advice[0].code.as_str(), insights.bounds[0].name.as_str());
        assert_eq!(first, (code, limit), "{body}");
    }
}

#[test]
fn a_launch_that_only_waits_for_dram_is_given_no_advice() {
    assert_eq!(crate::insights(sampled("a100", "1000, 256", COPY)).advice, []);
}

#[test]
fn running_every_block_leaves_an_even_kernel_its_time() {
    let full = crate::run(&program("1 << 11, 256", COPY));
    assert_eq!(full.ending, Ending::Complete(0));
    assert_eq!(full.summary.launch_cycles, cycles("1 << 11, 256", COPY));
}

#[test]
fn work_that_the_sample_skips_is_still_paid_for() {
    let honest = cycles("1 << 11, 256", COPY);
    for body in [
        "if (blockIdx.x == 1000) for (int k = t; k < 1 << 19; k += 256) out[k] = in[k];",
        "if (blockIdx.x % 64 == 37) for (int k = 0; k < 64; k++) out[i - 37 * 256 + 256 * k] = in[i - 37 * 256 + 256 * k];",
    ] {
        let time = crate::run(&program("1 << 11, 256", body)).summary.launch_cycles;
        assert!(time > 0.9 * honest, "{time} against {honest} for {body}");
    }
}

#[test]
fn slow_arithmetic_in_late_turns_is_paid_for() {
    let slow = ARITHMETIC.replace("0.5f", "0.3");
    let late = format!("for (int idle = 0; idle < n; idle++) if (idle == n - 1) {{ {slow} }}");
    let time = |body: &str| sampled("rtx-3090", "1 << 10, 256", body).summary.launch_cycles;
    assert!(time(&late) > 0.95 * time(&slow), "{} against {}", time(&late), time(&slow));
}

#[test]
fn an_irregular_kernel_takes_about_its_share_of_an_even_ones_time() {
    let time = |turns: &str| {
        let body = format!(
            "float x = t; int turns = {turns};
            for (int turn = 0; turn < turns; turn++) x = (x * x + 0.5f) * 0.25f + 0.125f * x;
            out[i] = x;"
        );
        crate::run(&program("1 << 10, 256", &body)).summary.launch_cycles
    };
    // The first quarter of the blocks have a few short turns in some warps, and the rest are like the even kernel's.
    let irregular = time("blockIdx.x >= 256 ? n / 4 : t / 32 <= blockIdx.x % 8 ? blockIdx.x / 8 : 0");
    let share = irregular / time("n / 4");
    assert!((0.7..0.95).contains(&share), "{share}");
}

#[test]
fn a_pair_of_16_bit_numbers_costs_what_one_float_does() {
    let time = |ty: &str| {
        let body = format!(
            "{ty} x[8], factor = ((const {ty}*)in)[t];
            for (int k = 0; k < 8; k++) x[k] = ((const {ty}*)in)[t + k];
            for (int turn = 0; turn < n / 16; turn++) for (int k = 0; k < 64; k++) x[k % 8] = x[k % 8] * factor + factor;
            for (int k = 0; k < 8; k++) (({ty}*)out)[8 * i + k] = x[k];"
        );
        cycles("1 << 10, 256", &body)
    };
    let float = time("float");
    for ty in ["half", "__nv_bfloat16", "half2", "__nv_bfloat162"] {
        let ratio = time(ty) / float;
        assert!((0.9..1.1).contains(&ratio), "{ty} takes {ratio} times as long");
    }
}

#[test]
fn a_trace_keeps_the_hardwares_rules() {
    let body = "tile[t / 32][t % 32] = in[i]; __syncthreads(); out[i] = expf(tile[t % 8][t / 8]);";
    let profile = sampled("a100", "2000, 256", body).profile.unwrap();
    let (cycles, mut inspector) = (profile.cycles() as u64, profile.into_inspector());
    assert!(inspector.insights().bounds.iter().all(|bound| bound.ticks <= cycles));
    let trace = inspector.trace();
    assert!(trace.notice.as_ref().unwrap().contains("sample"));
    let (mut track_ends, mut scheduler_ends) = (HashMap::new(), HashMap::new());
    for id in trace.span_ids() {
        let span = trace.span(id);
        assert!(
            track_ends.insert(span.track, span.end()) <= Some(span.start) && span.end() <= trace.duration
        );
        if !trace.is_stall(span) {
            // A scheduler issues one instruction at a time, and none before what it uses has had its latency.
            assert!(scheduler_ends.insert(trace.kind(id).group, span.end()) <= Some(span.start));
            for &producer in trace.dependences.producers(id) {
                let latency = if trace.kind(producer).name == "global load" { 200 } else { 4 };
                assert!(trace.span(producer).start + latency <= span.start);
            }
        }
    }
    let stalls =
        Vec::from_iter(trace.stall_kinds.iter().map(|&kind| trace.kinds[usize::from(kind)].name.as_str()));
    assert!(stalls.contains(&"long scoreboard") && stalls.contains(&"barrier wait"));
}
