//! What the profiler shows of one launch.

mod advice;
mod inspector;
mod lanes;
mod limits;
mod tables;
mod timeline;

use std::rc::Rc;

use cyclelab_cuda_lang::Site;
use cyclelab_source::Place;
use cyclelab_trace::{GroupUse, Inspector};

use self::inspector::{Empty, LaunchInspector};
use crate::execute::Counts;
use crate::kernel::Kernel;
use crate::launch::Dimensions;
use crate::timing::{Model, Timing};

/// A launch that has been run and timed.
pub(crate) struct Timed {
    pub model: Model,
    pub timing: Timing,
}

impl Timed {
    /// The share of its blocks that were run.
    pub fn share_run(&self) -> f64 {
        self.model.execution.tally.blocks as f64 / self.model.launch.grid.count() as f64
    }

    /// The sum of a figure over all instructions, scaled to the whole grid.
    pub fn total(&self, figure: impl Fn(&Counts) -> u64) -> f64 {
        self.model.execution.tally.counts.iter().map(figure).sum::<u64>() as f64 / self.share_run()
    }

    pub fn flops(&self) -> f64 {
        let counts = self.model.execution.tally.counts.iter().zip(self.model.launch.costs.iter());
        counts.map(|(counts, cost)| counts.active_lanes * u64::from(cost.flops)).sum::<u64>() as f64
            / self.share_run()
    }
}

/// What is kept of every launch.
pub(crate) struct LaunchSummary {
    kernel: Rc<Kernel>,
    site: Site,
    shape: [Dimensions; 2],
    pub cycles: f64,
}

impl LaunchSummary {
    pub fn of(timed: &Timed, site: Site) -> Self {
        let launch = &timed.model.launch;
        Self {
            kernel: launch.kernel.clone(),
            site,
            shape: [launch.grid, launch.block],
            cycles: timed.timing.cycles,
        }
    }
}

/// One launch of a run, with all that it takes to profile it.
pub struct Profile {
    timed: Rc<Timed>,
    /// Which launch it is, counted from 1.
    number: usize,
    launches: Vec<LaunchSummary>,
    files: Vec<String>,
}

impl Profile {
    pub(crate) fn new(
        timed: Rc<Timed>,
        number: usize,
        launches: Vec<LaunchSummary>,
        files: &[String],
    ) -> Self {
        Self { timed, number, launches, files: files.to_vec() }
    }

    /// The launch's modelled time, in cycles.
    pub fn cycles(&self) -> f64 {
        self.timed.timing.cycles
    }

    /// How busy each of the main parts of the GPU is during the launch.
    pub fn engines(&self) -> Vec<GroupUse> {
        let capacity = self.cycles().round() as u64;
        let shown = limits::limits(&self.timed).into_iter().filter(|limit| limit.is_always_shown);
        shown
            .map(|limit| GroupUse {
                name: limit.name.to_owned(),
                busy: (limit.cycles as u64).min(capacity),
                capacity,
            })
            .collect()
    }

    /// Replays the launch once more, and records it for the profiler.
    pub fn into_inspector(self) -> Box<dyn Inspector> {
        Box::new(LaunchInspector::new(self))
    }

    /// What the profiler is given for a run that has no launch to show.
    pub fn empty_inspector() -> Box<dyn Inspector> {
        Box::new(Empty::default())
    }

    /// The line that an instruction of the kernel is written on.
    fn line_of(&self, instruction: usize) -> Option<Place> {
        self.line_at(self.timed.model.launch.kernel.site_of(instruction))
    }

    fn line_at(&self, site: Site) -> Option<Place> {
        site.place(&self.files).map(|place| Place { columns: None, ..place })
    }
}
