//! What a machine can say about a whole run. It fills in the parts that apply to it.

use std::ops::Range;

use cyclelab_source::Place;
use cyclelab_source::words::percent;
use serde::{Deserialize, Serialize};

use crate::{Area, GapTotals, Phase, SpanId, Table, Timebase, Trace, overlap};

/// Why the run took as long as it did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Insights {
    /// Lower bounds on the run's time, the highest first.
    pub bounds: Vec<Bound>,
    /// The spans of the longest chain of operations that wait on one another, in order of start.
    pub critical_path: Vec<SpanId>,
    /// Why tracks were empty, totalled for each group.
    pub gaps: Vec<GapTotals>,
    /// Suggestions for making the program faster, the most valuable first.
    pub advice: Vec<Advice>,
    /// How each word of working storage was used, on a machine that tracks single words.
    pub storage: Option<StorageMap>,
    /// What takes up the on-chip memory, on a machine that allocates it in blocks.
    pub occupancy: Option<Occupancy>,
    /// The phases of the run's main loops. They follow from the source, so a machine leaves them empty: see
    /// [`Hierarchy::phases`](crate::Hierarchy::phases).
    pub phases: Vec<Phase>,
    /// The run's point on a roofline, if the machine has one and the run did any arithmetic.
    pub roofline: Option<Roofline>,
    /// The figures that the real machine's profiler would report. Empty if there is no such profiler.
    pub metrics: Vec<Metric>,
    /// Any other figures that the machine has.
    pub tables: Vec<Table>,
}

impl Insights {
    /// Says what limits a run of `duration` ticks, for when there is no advice. It is `None` with no bounds.
    pub fn limit(&self, timebase: Timebase, duration: u64) -> Option<String> {
        let Bound { name, ticks, working } = self.bounds.first()?;
        let outlook = if 10 * ticks >= 9 * duration {
            "No reordering can gain much, so only less of that work would help."
        } else if self.critical_path.is_empty() {
            "The rest is spent waiting."
        } else {
            "In the rest, operations wait for one another along the critical path."
        };
        let (length, share) = (timebase.length(*ticks as f64), percent(*ticks, duration));
        Some(format!("The limit is the {name}, at {length} or {share} of the run: {working}. {outlook}"))
    }
}

/// A lower bound on a run's time: what its operations need, however they are ordered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bound {
    /// What sets the bound, such as an engine.
    pub name: String,
    /// The least time that the run could take, in ticks.
    pub ticks: u64,
    /// How the bound was worked out, for a person to read.
    pub working: String,
}

/// A suggestion for making a program faster, with the operations that it applies to.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advice {
    /// A stable name for this kind of advice.
    pub code: String,
    /// Where to look, for advice that would give an idea away. It is shown first, and the rest when that is asked for.
    pub teaser: Option<String>,
    /// The advice as a short heading.
    pub title: String,
    /// What was found and what to do about it, in sentences.
    pub explanation: String,
    /// An estimate of the ticks that following the advice would save.
    pub ticks: u64,
    /// The line that accounts for the most of `spans`, or of the saving, if that is known.
    pub place: Option<Place>,
    /// The spans that the advice applies to, in ascending order.
    pub spans: Vec<SpanId>,
    /// The stretches of the run that the advice applies to, in order of time.
    pub stretches: Vec<Range<u32>>,
}

/// How much is shown of advice that has a [teaser](Advice::teaser).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unfolded {
    /// Only the teaser.
    Where,
    /// The title.
    What,
    /// The title and the explanation.
    How,
}

impl Advice {
    /// The part of the advice that applies to `range`. Its saving is shared out by the time of its spans, or if
    /// it has none, of its stretches.
    pub fn within(&self, trace: &Trace, range: &Range<u32>) -> Self {
        let mut times = Vec::from_iter(self.spans.iter().map(|&span| trace.span(span).time()));
        if times.is_empty() {
            times.clone_from(&self.stretches);
        }
        let inside: u64 = times.iter().map(|time| u64::from(overlap(time, range))).sum();
        let total: u64 = times.iter().map(|time| time.len() as u64).sum();
        let mut part = Self {
            ticks: (self.ticks as f64 * inside as f64 / total.max(1) as f64).round() as u64,
            ..self.clone()
        };
        part.spans.retain(|&span| overlap(&trace.span(span).time(), range) > 0);
        part
    }
}

/// Where one engine's time went, in a range of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Breakdown {
    /// Whose time it is, without an article: "Tensor engine".
    pub engine: String,
    /// Each use of its time, with its ticks. They add up to the length of the range.
    pub parts: Vec<(String, f64)>,
}

/// How one tensor, or one named part of memory, was moved.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct TensorUse {
    /// What the program or the task calls it.
    pub name: String,
    /// Its shape, type and memory.
    pub description: String,
    /// Its size.
    pub bytes: u64,
    /// The bytes that all of its transfers move, spills included.
    pub moved_bytes: u64,
    /// The bytes that are loaded from it. If that is more than its size, some are loaded again.
    pub loaded_bytes: u64,
    /// How often it was saved to make room.
    pub spills: u32,
    /// Its transfers, in ascending order.
    pub spans: Vec<SpanId>,
}

/// What a run would take if some of its operations cost nothing.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Retimed {
    /// The length of that run in ticks.
    pub ticks: u64,
    /// How it was timed, in a sentence.
    pub method: String,
}

/// How each word of the machine's working storage was used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StorageMap {
    /// The storage's name, such as `scratch`.
    pub name: String,
    /// The parts of the storage that have names.
    pub areas: Vec<Area>,
    /// The use of each word, by address.
    pub words: Vec<WordUse>,
}

/// How one word of storage was used over a run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WordUse {
    /// How many times the word was read.
    pub reads: u32,
    /// How many times the word was written.
    pub writes: u32,
    /// For how many ticks the word held a value that was still to be read.
    pub live_ticks: u32,
}

/// What takes up a memory. For a memory in partitions, its sizes are those of one partition.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupancy {
    /// The memory's name, such as `SBUF`.
    pub name: String,
    /// The largest of the things that the memory held, the largest first.
    pub occupants: Vec<Occupant>,
}

/// A tensor that takes up room in an [`Occupancy`], with all its copies.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupant {
    /// The tensor's name and shape.
    pub name: String,
    /// The line that makes the tensor, if that is known.
    pub place: Option<Place>,
    /// How many copies of the tensor are given room.
    pub copies: u32,
    /// The room that all the copies take together, in bytes.
    pub bytes: u64,
}

/// A run's point on a roofline plot, under the limits of arithmetic and of memory bandwidth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roofline {
    /// The name of the engine whose arithmetic is counted.
    pub engine: String,
    /// That engine's peak rate, in GFLOP/s.
    pub peak_gflops: f64,
    /// The memory's peak bandwidth, in GB/s.
    pub gigabytes_per_second: f64,
    /// The run's arithmetic intensity: FLOPs for each byte moved.
    pub intensity: f64,
    /// The rate that the run achieved over its whole time, in GFLOP/s.
    pub gflops: f64,
}

impl Roofline {
    /// The ridge point: the intensity, in FLOPs a byte, from which arithmetic is the limit.
    pub fn ridge(&self) -> f64 {
        self.peak_gflops / self.gigabytes_per_second
    }

    /// The highest rate that is possible at `intensity`, in GFLOP/s.
    pub fn roof(&self, intensity: f64) -> f64 {
        self.peak_gflops.min(intensity * self.gigabytes_per_second)
    }
}

/// A figure under the name that the machine's own profiler gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    /// The profiler's name for the figure, such as `total_time`.
    pub name: String,
    /// The figure, in the unit that the profiler uses for it.
    pub value: f64,
    /// The figure as it is shown.
    pub text: String,
}
