//! The cycles by which a run is longer than its operations need: at its two ends, and in between.

use std::ops::Range;

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::Advice;

use super::Evidence;

/// How many parts the run is looked at in.
const PARTS: u32 = 256;
/// The fewest cycles in a part.
const MIN_PART_CYCLES: u32 = 8;
/// An engine that uses this share of its slots is full.
const FULL: f64 = 0.95;

/// Gives the advice on ramp-up and drain, and the advice to pack. The packer's own output gets none of the second.
pub(super) fn advise(evidence: &Evidence, lower_bound: u64) -> [Option<Advice>; 2] {
    let (trace, busiest) = (evidence.trace, evidence.limit(&[0.0; 5]).0);
    let length = trace.duration.div_ceil(PARTS).max(MIN_PART_CYCLES);
    // Each part has the cycles that its empty slots of the busiest engine add up to.
    let parts = Vec::from_iter((0..trace.duration).step_by(length as usize).map(|start| {
        let cycles = start..trace.duration.min(start + length);
        let used = (trace.first_span_from(start)..trace.first_span_from(cycles.end))
            .filter(|&span| evidence.slot(span).engine() == busiest);
        (cycles.len() as f64 - used.count() as f64 / evidence.capacity(busiest), cycles)
    }));
    let is_full = |(lost, cycles): &(f64, Range<u32>)| *lost <= (1.0 - FULL) * cycles.len() as f64;
    let outermost_full = parts.iter().position(is_full).zip(parts.iter().rposition(is_full));
    let steady = outermost_full.filter(|(first, last)| 2 * (last - first) > parts.len());
    let lost = |parts: &[(f64, Range<u32>)]| parts.iter().map(|(lost, _)| lost).sum::<f64>().round() as u64;

    let ramp = steady.map(|(first, last)| {
        let (up, down) = (lost(&parts[..=first]), lost(&parts[last..]));
        let title = format!("Ramp-up loses {}, and the drain {}", count(up, "cycle"), grouped(down));
        let explanation = format!(
            "`{busiest}` is the limit, but has empty slots until cycle {} and from cycle {}. Start with the work that feeds it, and end with short chains.",
            grouped(parts[first].1.start),
            grouped(parts[last].1.end)
        );
        let stretches = vec![0..parts[first].1.end, parts[last].1.start..trace.duration];
        Advice { stretches, ..evidence.advice(["ramp", &title, &explanation], (up + down) as f64, Vec::new()) }
    });

    let cycles = u64::from(trace.duration);
    let spare = cycles.saturating_sub(lower_bound);
    let is_loose = spare.saturating_sub(ramp.as_ref().map_or(0, |ramp| ramp.ticks)) * 50 > cycles;
    let pack = (is_loose && !evidence.run.program().is_packed()).then(|| {
        let explanation = format!(
            "The run takes {}, but its operations need only {}. A bundle holds {:.1} of them on average, out of {}. \
             Interleave independent work, or leave that to the packer with `pack`.",
            count(cycles, "cycle"),
            grouped(lower_bound),
            trace.spans.len() as f64 / cycles as f64,
            evidence.run.config().slots.iter().sum::<u32>(),
        );
        let mut stretches = Vec::<Range<u32>>::new();
        for (_, part) in parts.iter().filter(|part| !is_full(part)) {
            let joined = stretches.pop_if(|last| last.end == part.start);
            stretches.push(joined.map_or(part.start, |last| last.start)..part.end);
        }
        let words = ["pack", "Put more operations in each bundle", &explanation];
        Advice { stretches, ..evidence.advice(words, spare as f64, Vec::new()) }
    });
    [ramp.filter(|ramp| ramp.ticks * 100 > cycles), pack]
}
