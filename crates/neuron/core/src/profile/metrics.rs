//! The summary that Neuron Explorer gives, under its names: times in seconds, and `_percent` as a share of 1.

use cyclelab_trace::{Metric, Roofline};

use super::Totals;
use super::totals::any_active;
use crate::chip::FLOAT32_PASSES;
use crate::program::instructions::Work;
use crate::{DType, Engine, Program, Schedule};

pub(super) fn all(schedule: &Schedule, totals: &Totals) -> Vec<Metric> {
    let (target, time, mut metrics) = (schedule.target, schedule.nanoseconds, Vec::new());
    let mut add = |name: &str, value: f64| {
        let text = match value {
            _ if value.fract() == 0.0 => format!("{value}"),
            _ if name.ends_with("_time") => format!("{value:.3e}"),
            _ => format!("{value:.4}"),
        };
        metrics.push(Metric { name: name.to_owned(), value, text });
    };
    add("total_time", time / 1e9);
    let any_active = any_active(schedule);
    add("total_active_time", any_active / 1e9);
    add("total_active_time_percent", any_active / time);
    add("neuroncore_cycle_count", target.cycles(time) as f64);
    for engine in [Engine::Tensor, Engine::Vector, Engine::Scalar, Engine::GpSimd, Engine::Sync] {
        let (name, at) = (engine.name(), engine as usize);
        add(&format!("{name}_engine_active_time"), totals.active[at] / 1e9);
        add(&format!("{name}_engine_active_time_percent"), totals.active[at] / time);
        add(&format!("{name}_engine_instruction_time"), totals.summed[at] / 1e9);
        add(&format!("{name}_engine_instruction_count"), totals.counts[at] as f64);
    }
    let (dma, bandwidth) = (Engine::Dma as usize, target.chip.hbm_bytes_per_ns);
    let (intensity, ridge) =
        (totals.model_flops as f64 / totals.hbm_bytes().max(1.0), target.peak_flops_per_ns() / bandwidth);
    let rest = [
        ("dma_transfer_count", totals.counts[dma] as f64),
        ("dma_transfer_time", totals.summed[dma] / 1e9),
        ("dma_transfer_total_bytes", totals.transferred as f64),
        ("dma_transfer_average_bytes", (totals.transferred / totals.counts[dma].max(1)) as f64),
        ("dma_active_time", totals.active[dma] / 1e9),
        ("dma_active_time_percent", totals.active[dma] / time),
        ("hbm_read_bytes", totals.hbm[0] as f64),
        ("hbm_write_bytes", totals.hbm[1] as f64),
        ("sbuf_read_bytes", totals.sbuf[0] as f64),
        ("sbuf_write_bytes", totals.sbuf[1] as f64),
        ("spill_save_bytes", totals.spilled[1] as f64),
        ("spill_reload_bytes", totals.spilled[0] as f64),
        ("model_flops", totals.model_flops as f64),
        ("hardware_flops", (totals.model_flops + totals.other_flops) as f64),
        ("transpose_flops", totals.other_flops as f64),
        ("mfu_estimated_percent", totals.mfu()),
        ("hfu_estimated_percent", totals.share_of_peak(totals.model_flops + totals.other_flops)),
        ("mbu_estimated_percent", totals.hbm_bytes() / (time * bandwidth)),
        ("mm_arithmetic_intensity", intensity),
        ("peak_flops_bandwidth_ratio", ridge),
        ("mfu_max_achievable_estimated_percent", (intensity / ridge).min(1.0)),
    ];
    rest.into_iter().for_each(|(name, value)| add(name, value));
    metrics
}

/// Places the run under the model's roof: the DMA engines' rate, and the Tensor engine's for the types in
/// use. A kernel with no matmul is set against the Vector engine, at one operation for each element. Gives
/// `None` if the kernel does no arithmetic.
pub(super) fn roofline(program: &Program, schedule: &Schedule, totals: &Totals) -> Option<Roofline> {
    let target = schedule.target;
    let of = |work| program.op_ids().filter(move |&op| program.form(op).operation.row().work == work);
    let (engine, flops, peak) = if totals.model_flops > 0 {
        let is_wide = of(Work::Matmul).all(|op| program.input(op).dtype == DType::Float32);
        let (engine, passes) = if is_wide { ("Tensor, fp32", FLOAT32_PASSES) } else { ("Tensor", 1) };
        (engine, totals.model_flops as f64, target.peak_flops_per_ns() / f64::from(passes))
    } else {
        let elements = of(Work::Arithmetic).map(|op| f64::from(program.input(op).count())).sum();
        ("Vector", elements, f64::from(crate::PARTITIONS) * target.ghz(Engine::Vector))
    };
    (flops > 0.0).then(|| Roofline {
        engine: engine.to_owned(),
        peak_gflops: peak * schedule.cores as f64,
        gigabytes_per_second: target.peak_bytes_per_ns() * schedule.cores as f64,
        intensity: flops / totals.hbm_bytes().max(1.0),
        gflops: flops / schedule.nanoseconds,
    })
}
