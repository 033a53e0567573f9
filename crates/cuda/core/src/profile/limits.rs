//! What limits a launch: how long each part of the GPU needs, the roofline, and Nsight Compute's figures.

use cyclelab_source::words::{byte_size, grouped, rounded};
use cyclelab_trace::{Bound, Metric, Roofline};

use crate::Chip;
use crate::costs::Unit;
use crate::launch::WARP_SIZE;
use crate::timing::{ATOMIC_CYCLES, Model};

/// The cycles for which one part of the GPU is busy in a launch, and how that is worked out.
fn bound(name: &str, cycles: f64, working: String) -> Bound {
    Bound { name: name.to_owned(), ticks: cycles as u64, working }
}

fn on_busiest(what: &str) -> String {
    format!("the {what} of the busiest multiprocessor")
}

/// The bounds of the parts of the GPU that nearly every kernel uses.
pub(super) fn main_parts(model: &Model) -> [Bound; 5] {
    let (chip, busy) = (model.launch.chip, model.timing.busy);
    let unit = |unit: Unit| busy.units[unit as usize];
    let floats = format!("{}, on {} lanes", on_busiest("float32 instructions"), chip.fp32_lanes);
    let dram = format!(
        "an estimated {} at {}% of {} GB/s",
        byte_size(model.traffic.bytes as u64),
        rounded(100.0 * Chip::DRAM_EFFICIENCY, 0),
        rounded(chip.dram_bandwidth, 0)
    );
    [
        bound("instruction issue", busy.issue, on_busiest("instructions") + ", four at a time"),
        bound("float32 unit", unit(Unit::Float), floats),
        bound(
            "load/store unit",
            unit(Unit::LoadStore),
            on_busiest("wavefronts through L1 and shared memory"),
        ),
        bound("L2 cache", busy.l2, on_busiest("writes, and reads that miss L1,")),
        bound("DRAM", busy.dram, dram),
    ]
}

/// The bounds of all the parts that a launch uses, the longest first.
pub(super) fn bounds(model: &Model) -> Vec<Bound> {
    let chip = model.launch.chip;
    let unit = |unit: Unit| model.timing.busy.units[unit as usize];
    let doubles = format!("{}, on {} lanes", on_busiest("float64 instructions"), chip.fp64_lanes);
    let updates = grouped(model.execution.contended_updates as u64);
    let atomics = format!("{updates} updates of one address, at {ATOMIC_CYCLES} cycles each");
    let others = [
        bound("integer unit", unit(Unit::Integer), on_busiest("integer instructions and comparisons")),
        bound("float64 unit", unit(Unit::Double), doubles),
        bound(
            "special function unit",
            unit(Unit::Special),
            on_busiest("functions, divisions and conversions"),
        ),
        bound("atomic unit", model.timing.atomic_cycles, atomics),
        bound("launch", chip.launch_cycles(), "what any launch takes, however little it does".to_owned()),
    ];
    let mut bounds = Vec::from_iter(main_parts(model).into_iter().chain(others).filter(|it| it.ticks > 0));
    bounds.sort_by_key(|bound| std::cmp::Reverse(bound.ticks));
    bounds
}

/// It is `None` for a launch that does no arithmetic on floats, or that finds all of its data in L2.
pub(super) fn roofline(model: &Model) -> Option<Roofline> {
    let (chip, flops, bytes) = (model.launch.chip, model.flops(), model.traffic.bytes);
    (flops > 0.0 && bytes > 0.0).then(|| Roofline {
        engine: "float32".to_owned(),
        peak_gflops: chip.peak_gflops(),
        gigabytes_per_second: chip.dram_bandwidth,
        intensity: flops / bytes,
        gflops: flops / model.timing.cycles * chip.gigahertz,
    })
}

pub(super) fn metrics(model: &Model) -> Vec<Metric> {
    let (launch, chip) = (&model.launch, model.launch.chip);
    let nanoseconds = model.timing.cycles / chip.gigahertz;
    let occupancy =
        100.0 * f64::from(launch.occupancy().blocks() * launch.warps()) / f64::from(chip.max_warps);
    let waves = launch.grid.count() as f64 / f64::from(launch.occupancy().blocks() * chip.multiprocessors);
    let lanes = model.total(|_, counts| counts.active_lanes) / model.total(|_, counts| counts.runs).max(1.0);
    let issuing = 100.0 * model.timing.busy.issue / model.timing.cycles;
    let conflicts = model.total(|_, counts| counts.bank_conflicts).round();
    [
        ("gpu__time_duration.sum", nanoseconds / 1000.0, " µs, modelled"),
        ("dram__bytes.sum.per_second", model.traffic.bytes / nanoseconds, " GB/s, modelled"),
        ("sm__issue_active.avg.pct_of_peak_sustained_elapsed", issuing, "%, modelled"),
        ("sm__maximum_warps_per_active_cycle_pct", occupancy, "%"),
        ("launch__registers_per_thread", launch.registers().into(), ", estimated"),
        ("launch__shared_mem_per_block", launch.shared_bytes() as f64, " bytes"),
        ("launch__waves_per_multiprocessor", waves, ""),
        ("smsp__thread_inst_executed_per_inst_executed.ratio", lanes.min(WARP_SIZE as f64), " lanes"),
        ("l1tex__t_sectors.sum", model.total(|_, counts| counts.sectors).round(), ""),
        ("l1tex__data_bank_conflicts_pipe_lsu_mem_shared.sum", conflicts, ""),
    ]
    .map(|(name, value, unit)| Metric {
        name: name.to_owned(),
        value,
        text: rounded(value, if value < 0.01 { 5 } else { 2 }) + unit,
    })
    .into()
}
