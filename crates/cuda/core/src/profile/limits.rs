//! What limits a launch: how long each part of the GPU needs, the roofline, and Nsight Compute's figures.

use cyclelab_source::words::{byte_size, grouped, rounded};
use cyclelab_trace::{Bound, Metric, Roofline};

use super::Timed;
use crate::Chip;
use crate::costs::Unit;
use crate::launch::WARP_SIZE;
use crate::timing::ATOMIC_CYCLES;

/// The cycles for which one part of the GPU is busy in a launch, and how that is worked out.
pub(super) struct Limit {
    pub name: &'static str,
    pub cycles: f64,
    pub working: String,
    /// Whether it is one that nearly every kernel uses.
    pub is_always_shown: bool,
}

pub(super) fn limits(timed: &Timed) -> Vec<Limit> {
    let (chip, busy) = (timed.model.launch.chip, timed.timing.busy);
    let unit = |unit: Unit| busy.units[unit as usize];
    let on_busiest = |what: &str| format!("the {what} of the busiest multiprocessor");
    let dram = format!(
        "an estimated {} at {}% of {} GB/s",
        byte_size(timed.model.traffic.bytes as u64),
        rounded(100.0 * Chip::DRAM_EFFICIENCY, 0),
        rounded(chip.dram_bandwidth, 0)
    );
    let atomics = format!(
        "{} updates of one address, at {ATOMIC_CYCLES} cycles each",
        grouped(timed.model.execution.contended_updates as u64)
    );
    [
        ("instruction issue", busy.issue, on_busiest("instructions") + ", four at a time", true),
        (
            "float32 unit",
            unit(Unit::Float),
            format!("{}, on {} lanes", on_busiest("float32 instructions"), chip.fp32_lanes),
            true,
        ),
        (
            "load/store unit",
            unit(Unit::LoadStore),
            on_busiest("wavefronts through L1 and shared memory"),
            true,
        ),
        ("L2 cache", busy.l2, on_busiest("writes, and reads that miss L1,"), true),
        ("DRAM", busy.dram, dram, true),
        ("integer unit", unit(Unit::Integer), on_busiest("integer instructions and comparisons"), false),
        (
            "float64 unit",
            unit(Unit::Double),
            format!("{}, on {} lanes", on_busiest("float64 instructions"), chip.fp64_lanes),
            false,
        ),
        (
            "special function unit",
            unit(Unit::Special),
            on_busiest("functions, divisions and conversions"),
            false,
        ),
        ("atomic unit", timed.timing.atomic_cycles, atomics, false),
        ("launch", chip.launch_cycles(), "what any launch takes, however little it does".to_owned(), false),
    ]
    .map(|(name, cycles, working, is_always_shown)| Limit { name, cycles, working, is_always_shown })
    .into()
}

pub(super) fn bounds(timed: &Timed) -> Vec<Bound> {
    let bound = |limit: Limit| Bound {
        name: limit.name.to_owned(),
        ticks: limit.cycles as u64,
        working: limit.working,
    };
    let mut bounds = Vec::from_iter(limits(timed).into_iter().map(bound).filter(|bound| bound.ticks > 0));
    bounds.sort_by_key(|bound| std::cmp::Reverse(bound.ticks));
    bounds
}

/// It is `None` for a launch that does no arithmetic on floats, or that finds all of its data in L2.
pub(super) fn roofline(timed: &Timed) -> Option<Roofline> {
    let (chip, flops, bytes) = (timed.model.launch.chip, timed.flops(), timed.model.traffic.bytes);
    (flops > 0.0 && bytes > 0.0).then(|| Roofline {
        engine: "float32".to_owned(),
        peak_gflops: chip.peak_gflops(),
        gigabytes_per_second: chip.dram_bandwidth,
        intensity: flops / bytes,
        gflops: flops / timed.timing.cycles * chip.gigahertz,
    })
}

pub(super) fn metrics(timed: &Timed) -> Vec<Metric> {
    let (launch, chip) = (&timed.model.launch, timed.model.launch.chip);
    let nanoseconds = timed.timing.cycles / chip.gigahertz;
    let occupancy =
        100.0 * f64::from(launch.occupancy().blocks() * launch.warps()) / f64::from(chip.max_warps);
    let waves = launch.grid.count() as f64 / f64::from(launch.occupancy().blocks() * chip.multiprocessors);
    let lanes = timed.total(|counts| counts.active_lanes) / timed.total(|counts| counts.runs).max(1.0);
    [
        ("gpu__time_duration.sum", nanoseconds / 1000.0, " µs, modelled"),
        ("dram__bytes.sum.per_second", timed.model.traffic.bytes / nanoseconds, " GB/s, modelled"),
        (
            "sm__issue_active.avg.pct_of_peak_sustained_elapsed",
            100.0 * timed.timing.busy.issue / timed.timing.cycles,
            "%, modelled",
        ),
        ("sm__maximum_warps_per_active_cycle_pct", occupancy, "%"),
        ("launch__registers_per_thread", launch.registers().into(), ", estimated"),
        ("launch__shared_mem_per_block", launch.shared_bytes() as f64, " bytes"),
        ("launch__waves_per_multiprocessor", waves, ""),
        ("smsp__thread_inst_executed_per_inst_executed.ratio", lanes.min(WARP_SIZE as f64), " lanes"),
        ("l1tex__t_sectors.sum", timed.total(|counts| counts.sectors).round(), ""),
        (
            "l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum",
            timed.total(|counts| counts.bank_conflicts).round(),
            "",
        ),
    ]
    .map(|(name, value, unit)| Metric {
        name: name.to_owned(),
        value,
        text: rounded(value, if value < 0.01 { 5 } else { 2 }) + unit,
    })
    .into()
}
