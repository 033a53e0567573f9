//! How a processor's time divides into compute, copies, communication and idling.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::intervals::Intervals;
use crate::operators::Kind;
use crate::run::{Role, Run, Usage, seconds};
use crate::work::Work;

/// One processor's time in seconds. The four parts add up to the run's length, less any compiling.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Split {
    /// The processor: a device such as `GPU 0`, or `Host` in a run that has none.
    pub processor: String,
    /// The time in which it computes.
    pub compute: f64,
    /// The time in which it copies, and does nothing else.
    pub copies: f64,
    /// The time in which it communicates, and does not compute.
    pub communication: f64,
    /// The time in which it does none of those. On the host, that is the time outside any operator.
    pub idle: f64,
    /// The communication that runs beside compute, and so is counted as compute.
    pub hidden_communication: f64,
}

impl Split {
    /// The four parts, each with its title.
    pub fn parts(&self) -> [(&'static str, f64); 4] {
        [
            ("Compute", self.compute),
            ("Copies", self.copies),
            ("Communication", self.communication),
            ("Idle", self.idle),
        ]
    }

    /// Divides the run among `stretches`. Where they overlap, the usage that is first in `priority` wins.
    fn new(run: &Run, processor: &str, stretches: &[(Usage, Range<f64>)], priority: [Usage; 3]) -> Self {
        let covered = |usages: &[Usage]| {
            let times =
                stretches.iter().filter(|(usage, _)| usages.contains(usage)).map(|(_, time)| time.clone());
            Intervals::union(times.chain(run.compiling.ranges())).total() - run.compiling.total()
        };
        let totals = [0, 1, 2, 3].map(|count| covered(&priority[..count]));
        let part =
            |usage| priority.iter().position(|&it| it == usage).map_or(0.0, |it| totals[it + 1] - totals[it]);
        Self {
            processor: processor.to_owned(),
            compute: seconds(part(Usage::Compute)),
            copies: seconds(part(Usage::Copy)),
            communication: seconds(part(Usage::Communication)),
            idle: seconds((run.duration() - totals[3]).max(0.0)),
            hidden_communication: seconds(covered(&[Usage::Communication]) - part(Usage::Communication)),
        }
    }
}

/// The split of each device, or of the host if there is none.
pub(crate) fn splits(run: &Run, work: &Work) -> Vec<Split> {
    if !run.is_on_device() {
        return vec![host_split(run, work)];
    }
    let mut stretches = vec![Vec::new(); run.devices.len()];
    run.activities.iter().for_each(|it| stretches[it.device].push((it.usage, it.time.clone())));
    let priority = [Usage::Compute, Usage::Communication, Usage::Copy];
    let devices = run.devices.iter().zip(stretches);
    devices.map(|(device, own)| Split::new(run, &device.label, &own, priority)).collect()
}

/// On the host a copy or a collective is nested in an operator, so there the inner usage wins.
fn host_split(run: &Run, work: &Work) -> Split {
    let stretches = work.jobs.iter().filter_map(|job| {
        let call = &run.calls[job.call?];
        let usage = match job.kind {
            Some(Kind::Copy) => Usage::Copy,
            Some(Kind::Communication) => Usage::Communication,
            _ if call.role == Role::Operator => Usage::Compute,
            _ => return None,
        };
        Some((usage, call.time.clone()))
    });
    Split::new(run, "Host", &Vec::from_iter(stretches), [Usage::Communication, Usage::Copy, Usage::Compute])
}
