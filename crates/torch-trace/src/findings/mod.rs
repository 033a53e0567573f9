//! The usual reasons why a PyTorch run is slow, each looked for in the trace.

mod idle;
mod patterns;
mod transfers;

use cyclelab_roofline::Unit;
use cyclelab_source::words::excerpt;
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};

use crate::run::{NameId, Run, seconds};
use crate::work::Work;

/// A cause is reported if it involves at least this share of the time that the operators take.
const MIN_SHARE: f64 = 0.01;

/// A reason why a run is slower than it need be.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Cause {
    /// Operators are so short that issuing them takes longer than running them.
    LaunchBound,
    /// The device waits for long stretches in which the host launches nothing.
    HostBound,
    /// Tensors are copied between the host and a device.
    HostCopies,
    /// The host waits for the device, which then has nothing queued.
    Syncs,
    /// Elementwise operators follow one another, each through memory.
    UnfusedElementwise,
    /// Matrices are multiplied in float32.
    Float32Matmuls,
    /// Attention's matrix of scores is written to memory.
    MaterialisedAttention,
    /// Collectives run while nothing computes.
    ExposedCommunication,
}

impl Cause {
    /// A stable name for scripts, such as `launch-bound`.
    pub fn code(self) -> &'static str {
        match self {
            Self::LaunchBound => "launch-bound",
            Self::HostBound => "host-bound",
            Self::HostCopies => "host-copies",
            Self::Syncs => "syncs",
            Self::UnfusedElementwise => "unfused-elementwise",
            Self::Float32Matmuls => "float32-matmuls",
            Self::MaterialisedAttention => "materialised-attention",
            Self::ExposedCommunication => "exposed-communication",
        }
    }

    /// A short phrase for a heading.
    pub fn title(self) -> &'static str {
        match self {
            Self::LaunchBound => "Launch-bound gaps",
            Self::HostBound => "Long waits for the host",
            Self::HostCopies => "Copies to and from the host",
            Self::Syncs => "Syncs",
            Self::UnfusedElementwise => "Unfused elementwise chains",
            Self::Float32Matmuls => "Float32 matmuls",
            Self::MaterialisedAttention => "A materialised attention matrix",
            Self::ExposedCommunication => "Exposed communication",
        }
    }
}

/// A cause that was found in a trace. In its sentences, backquotes mark code.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Finding {
    /// Which cause it is.
    pub cause: Cause,
    /// The measured seconds that it involves. Findings may overlap, and a cure saves only a part of this.
    pub seconds: f64,
    /// What the trace shows.
    pub observation: String,
    /// What to try.
    pub advice: String,
}

/// A finding, with the parts of the run that it rests on.
pub(crate) struct Evidence {
    pub finding: Finding,
    /// The jobs involved, each with the time that is put down to it.
    pub jobs: Vec<(usize, f64)>,
    /// The calls to point at besides those of the jobs.
    pub calls: Vec<usize>,
}

impl Evidence {
    /// Evidence whose time is that of its jobs. It is `None` if there are none.
    fn new(cause: Cause, jobs: Vec<(usize, f64)>, observation: String, advice: &str) -> Option<Self> {
        let finding =
            Finding { cause, seconds: seconds(total(&jobs)), observation, advice: advice.to_owned() };
        (!jobs.is_empty()).then_some(Self { finding, jobs, calls: Vec::new() })
    }
}

/// Looks for every cause, and gives those that matter, the longest first.
pub(crate) fn gather(run: &Run, work: &Work) -> Vec<Evidence> {
    if !run.is_from_torch {
        return Vec::new();
    }
    let least = MIN_SHARE * work.total_time();
    let gaps = idle::Gaps::find(run, work);
    let timed = Vec::from_iter((0..work.jobs.len()).filter(|&job| patterns::does_work(run, &work.jobs[job])));
    let found = [
        if run.is_on_device() {
            gaps.launch_bound(run, work)
        } else {
            idle::short_operators(run, work, &timed)
        },
        gaps.host_bound(run),
        transfers::host_copies(run, work),
        transfers::exposed_communication(run, work),
        patterns::elementwise_chains(run, work, &timed),
        patterns::float32_matmuls(run, work),
        patterns::materialised_attention(run, work, &timed),
    ];
    let mut found =
        Vec::from_iter(found.into_iter().flatten().filter(|it| it.finding.seconds >= seconds(least)));
    found.extend(gaps.syncs(run, least));
    found.sort_by(|a, b| b.finding.seconds.total_cmp(&a.finding.seconds));
    found
}

fn total(jobs: &[(usize, f64)]) -> f64 {
    jobs.iter().map(|(_, time)| time).sum()
}

fn time_text(nanoseconds: f64) -> String {
    Unit::Seconds.text(seconds(nanoseconds))
}

/// A name as code in a sentence.
fn quoted(run: &Run, name: NameId) -> String {
    format!("`{}`", excerpt(&run.names[name]).replace('`', "'"))
}

/// The three names with the most weight, as a list for a sentence.
fn heaviest(run: &Run, weights: impl IntoIterator<Item = (NameId, f64)>) -> String {
    let mut totals = FxHashMap::<NameId, f64>::default();
    weights.into_iter().for_each(|(name, weight)| *totals.entry(name).or_default() += weight);
    let mut totals = Vec::from_iter(totals);
    totals.sort_by(|a, b| b.1.total_cmp(&a.1).then(a.0.cmp(&b.0)));
    let names = Vec::from_iter(totals.into_iter().take(3).map(|(name, _)| quoted(run, name)));
    match names.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => names.concat(),
    }
}
