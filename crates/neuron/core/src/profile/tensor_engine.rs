//! Where the Tensor engine's time went.

use std::ops::Range;

use cyclelab_trace::Breakdown;

use super::timeline::Timeline;
use super::totals::flops;
use crate::DType;
use crate::chip::FLOAT32_PASSES;
use crate::program::Program;
use crate::schedule::Schedule;

/// Divides the ticks of `range`. A matmul is useful for as long as its FLOPs would take on the full array in their
/// own type, and under-filled for the rest of its time. With two cores it is their mean. It is `None` if the kernel never uses the engine.
pub(super) fn breakdown(
    program: &Program,
    schedule: &Schedule,
    timeline: &Timeline,
    range: Range<u32>,
) -> Option<Breakdown> {
    let (start, end) = (f64::from(range.start), f64::from(range.end.min(timeline.trace.duration)));
    let (mut useful, mut transposing, mut under_filled) = (0.0, 0.0, 0.0);
    let mut is_used = false;
    for step in &schedule.steps {
        let Some((flops, is_matmul)) = flops(program, step) else { continue };
        is_used = true;
        let [from, to] = [step.work.start, step.work.end].map(|time| time / timeline.tick_ns);
        let inside = (to.min(end) - from.max(start)).max(0.0) / schedule.cores as f64;
        if is_matmul {
            let passes = if program.input(step.op).dtype == DType::Float32 { FLOAT32_PASSES } else { 1 };
            let at_peak = flops as f64 * f64::from(passes) / schedule.target.peak_flops_per_ns();
            let filled = (at_peak / step.duration()).min(1.0);
            useful += inside * filled;
            under_filled += inside * (1.0 - filled);
        } else {
            transposing += inside;
        }
    }
    let idle = (end - start - useful - transposing - under_filled).max(0.0);
    let parts = [
        ("useful", useful),
        ("transposing or broadcasting", transposing),
        ("under-filled", under_filled),
        ("idle", idle),
    ];
    is_used.then(|| Breakdown {
        engine: "Tensor engine".to_owned(),
        parts: parts.map(|(name, ticks)| (name.to_owned(), ticks)).into(),
    })
}
