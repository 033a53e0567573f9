//! What a machine can say about a whole run. It fills in the parts that apply to it.

use cyclelab_source::Place;
use serde::{Deserialize, Serialize};

use crate::{Area, GapTotals, SpanId};

/// Why the run took as long as it did.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Insights {
    /// The highest first.
    pub bounds: Vec<Bound>,
    pub critical_path: Vec<SpanId>,
    pub gaps: Vec<GapTotals>,
    /// The most valuable first.
    pub advice: Vec<Advice>,
    pub storage: Option<StorageMap>,
    pub occupancy: Option<Occupancy>,
    pub roofline: Option<Roofline>,
    pub metrics: Vec<Metric>,
}

/// A time that the run's operations need, however they are ordered.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bound {
    pub name: String,
    pub ticks: u64,
    pub working: String,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Advice {
    pub code: String,
    pub title: String,
    pub explanation: String,
    /// An estimate of the ticks that following it would save.
    pub ticks: u64,
    /// The line with the most of `spans`.
    pub place: Option<Place>,
    /// In ascending order.
    pub spans: Vec<SpanId>,
}

/// How each word of the machine's working storage was used.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct StorageMap {
    pub name: String,
    pub areas: Vec<Area>,
    pub words: Vec<WordUse>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct WordUse {
    pub reads: u32,
    pub writes: u32,
    /// How long it held a value that was still to be read.
    pub live_ticks: u32,
}

/// What lay where in a memory, over the whole run.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupancy {
    pub name: String,
    /// In bytes.
    pub capacity: u64,
    /// The map ends at the highest byte that is used.
    pub shown_bytes: u64,
    pub columns: usize,
    /// Rows by address and columns by time. Each is an index into `occupants`, or past it for a lesser one.
    pub cells: Vec<Option<u8>>,
    /// The largest first.
    pub occupants: Vec<Occupant>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Occupant {
    pub name: String,
    pub place: Option<Place>,
    pub copies: u32,
    /// Of all its copies.
    pub bytes: u64,
}

/// The run's point under the limits of arithmetic and of bandwidth.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roofline {
    /// Whose arithmetic counts.
    pub engine: String,
    pub peak_gflops: f64,
    pub gigabytes_per_second: f64,
    /// FLOPs for each byte moved.
    pub intensity: f64,
    pub gflops: f64,
}

impl Roofline {
    /// The intensity from which arithmetic is the limit.
    pub fn ridge(&self) -> f64 {
        self.peak_gflops / self.gigabytes_per_second
    }

    pub fn roof(&self, intensity: f64) -> f64 {
        self.peak_gflops.min(intensity * self.gigabytes_per_second)
    }
}

/// A figure under the name that the machine's own profiler gives it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Metric {
    pub name: String,
    pub value: f64,
    pub text: String,
}
