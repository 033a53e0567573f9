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
use cyclelab_trace::{Bound, GroupUse, Inspector};

use self::inspector::{Empty, LaunchInspector};
use crate::kernel::Kernel;
use crate::launch::Dimensions;
use crate::timing::Model;

/// What is kept of every launch.
pub(crate) struct LaunchSummary {
    pub kernel: Rc<Kernel>,
    pub site: Site,
    /// The size of its grid, and of its blocks.
    pub shape: [Dimensions; 2],
    pub cycles: f64,
}

/// One launch of a run, with all that it takes to profile it.
pub struct Profile {
    pub(crate) model: Rc<Model>,
    /// Which launch it is, counted from 1.
    pub(crate) number: usize,
    pub(crate) launches: Vec<LaunchSummary>,
    pub(crate) files: Vec<String>,
}

impl Profile {
    /// The launch's modelled time, in cycles.
    pub fn cycles(&self) -> f64 {
        self.model.timing.cycles
    }

    /// How busy each of the main parts of the GPU is during the launch.
    pub fn engines(&self) -> Vec<GroupUse> {
        let capacity = self.cycles().round() as u64;
        let engine = |part: Bound| GroupUse { name: part.name, busy: part.ticks.min(capacity), capacity };
        limits::main_parts(&self.model).map(engine).into()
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
        self.line_at(self.model.launch.kernel.site_of(instruction))
    }

    fn line_at(&self, site: Site) -> Option<Place> {
        site.place(&self.files).map(|place| Place { columns: None, ..place })
    }
}
