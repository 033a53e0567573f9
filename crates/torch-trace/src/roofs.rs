//! The peak rates that a run's operators are held to, and the least time that those allow.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use cyclelab_roofline::{Chip, DType};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::cost::Cost;
use crate::inputs::Precision;
use crate::run::seconds;
use crate::work::Job;

/// The FLOPs that a CPU can do in the time that it moves a byte lie in this range, by rule of thumb.
const HOST_BALANCE: RangeInclusive<f64> = 2.0..=16.0;
/// The same range for an accelerator.
const DEVICE_BALANCE: RangeInclusive<f64> = 8.0..=400.0;

/// Which of a chip's limits sets an operator's modelled time.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Bound {
    /// Its FLOPs take longer than its bytes.
    Compute,
    /// Its bytes take longer than its FLOPs.
    Memory,
}

impl Bound {
    /// The bound as a word in lower case.
    pub fn name(self) -> &'static str {
        ["compute", "memory"][self as usize]
    }
}

/// A processor's peak rates: a chip's, or else the best that the trace itself reaches.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roofs {
    /// The chip's name. It is `None` if the rates are the trace's own best.
    pub chip: Option<String>,
    /// The memory's bandwidth, in bytes a second.
    pub bandwidth: f64,
    /// The FLOPs a second in each precision, of which there is at least one.
    peaks: BTreeMap<Precision, f64>,
}

impl Roofs {
    pub(crate) fn of_chip(chip: &Chip) -> Self {
        let listed = [
            (Precision::Fp32, DType::Fp32, 1.0),
            // NVIDIA's tensor cores multiply TF32 at half of their 16-bit rate.
            (Precision::Tf32, DType::Bf16, 0.5),
            (Precision::Bf16, DType::Bf16, 1.0),
            (Precision::Fp16, DType::Fp16, 1.0),
            (Precision::Fp8, DType::Fp8, 1.0),
            (Precision::Int8, DType::Int8, 1.0),
        ];
        let peak = |(precision, dtype, share)| Some((precision, chip.peaks.get(&dtype)? * share));
        let peaks = listed.into_iter().filter_map(peak).collect();
        Self { chip: Some(chip.name.clone()), bandwidth: chip.bandwidth, peaks }
    }

    /// The best rates that any operator reaches, as a mean over its calls of one shape. A run of matmuls alone
    /// says little of memory, and one with none says little of arithmetic, so the lesser roof is raised until
    /// their ratio is a plausible one. It is `None` if no job has both a cost and a time.
    pub(crate) fn fitted(jobs: &[Job], is_on_device: bool) -> Option<Self> {
        let mut alike = FxHashMap::<_, (Cost, f64, f64)>::default();
        for job in jobs.iter().filter(|job| job.time > 0.0 && !job.is_host_copy) {
            let Some(cost) = job.cost else { continue };
            let (_, calls, time) = alike.entry((job.name, job.inputs)).or_insert((cost, 0.0, 0.0));
            *calls += 1.0;
            *time += seconds(job.time);
        }
        let mut bandwidth = 0.0_f64;
        let mut peaks = BTreeMap::<Precision, f64>::new();
        for (cost, calls, time) in alike.into_values() {
            bandwidth = bandwidth.max(cost.bytes * calls / time);
            let peak = peaks.entry(cost.precision).or_default();
            *peak = peak.max(cost.needed_flops() * calls / time);
        }
        let balance = if is_on_device { DEVICE_BALANCE } else { HOST_BALANCE };
        let bandwidth = peaks.values().map(|peak| peak / balance.end()).fold(bandwidth, f64::max);
        peaks.values_mut().for_each(|peak| *peak = peak.max(bandwidth * balance.start()));
        (bandwidth > 0.0).then_some(Self { chip: None, bandwidth, peaks })
    }

    /// The peak for a precision. One that the chip lacks gets its highest, so that a modelled time is still a
    /// lower bound.
    pub(crate) fn peak(&self, precision: Precision) -> f64 {
        let highest = || self.peaks.values().copied().fold(0.0, f64::max);
        self.peaks.get(&precision).copied().unwrap_or_else(highest)
    }

    /// The least seconds in which a call can run, and what sets them.
    pub(crate) fn modelled(&self, cost: &Cost) -> (f64, Bound) {
        let computing = cost.needed_flops() / self.peak(cost.precision);
        let moving = cost.bytes / self.bandwidth;
        if computing > moving { (computing, Bound::Compute) } else { (moving, Bound::Memory) }
    }

    /// What the rates are, as a phrase that can follow "against".
    pub fn title(&self) -> String {
        self.chip
            .as_ref()
            .map_or("the best rates in this trace".to_owned(), |chip| format!("the {chip}’s peak rates"))
    }
}

/// Those calls of an operator whose cost is known, set against the roofs.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Roofline {
    /// Their FLOPs.
    pub flops: f64,
    /// The least bytes that they move.
    pub bytes: f64,
    /// The least time that the roofs allow them.
    pub modelled_time: f64,
    /// The time that they took.
    pub measured_time: f64,
    /// What sets most of the modelled time.
    pub bound: Bound,
    /// The precision in which they spend the most time.
    pub(crate) precision: Precision,
}

impl Roofline {
    /// The modelled time over the measured, which is 1 for an operator that runs at its roof.
    pub fn efficiency(&self) -> f64 {
        self.modelled_time / self.measured_time
    }

    /// Adds up those of `jobs` that have a cost. It is `None` if none has.
    pub(crate) fn of<'a>(jobs: impl Iterator<Item = &'a Job>, roofs: &Roofs) -> Option<Self> {
        let costed = jobs.filter(|job| !job.is_host_copy).filter_map(|job| Some((job.cost?, job.time)));
        let [mut flops, mut bytes, mut modelled_time, mut measured_time, mut computing] = [0.0; 5];
        let mut times = BTreeMap::<Precision, f64>::new();
        for (cost, time) in costed {
            let (modelled, bound) = roofs.modelled(&cost);
            flops += cost.flops;
            bytes += cost.bytes;
            modelled_time += modelled;
            measured_time += seconds(time);
            computing += if bound == Bound::Compute { modelled } else { 0.0 };
            *times.entry(cost.precision).or_default() += time;
        }
        let (precision, _) = times.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        let bound = if 2.0 * computing > modelled_time { Bound::Compute } else { Bound::Memory };
        Some(Self { flops, bytes, modelled_time, measured_time, bound, precision })
    }
}
