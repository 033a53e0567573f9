//! What the product knows of the GPU without running it.

use cyclelab_cuda::Chip;
use cyclelab_machine::{
    Floor, Layout, Machine, MachineInfo, OwnTaskSupport, Problem, Rates, Recognition, SetupError, Task,
    Tensor,
};
use cyclelab_source::{File, Language};

use crate::build::timed_call;
use crate::call::Array;
use crate::info::INFO;
use crate::settings::chip;
use crate::tasks::TASKS;
use crate::workload::floor;
use crate::{own_task, recognise};

/// A modelled GPU that is programmed in CUDA C++.
pub struct Cuda;

impl Machine for Cuda {
    fn info(&self) -> &'static MachineInfo {
        &INFO
    }

    fn tasks(&self) -> &'static [&'static Task] {
        TASKS
    }

    fn own_tasks(&self) -> Option<&'static OwnTaskSupport> {
        Some(&own_task::SUPPORT)
    }

    fn check(&self, problem: &Problem) -> Result<(), SetupError> {
        problem.own_task().map_or(Ok(()), own_task::check_types)
    }

    fn recognise(&self, file: &File, open: &'static Task) -> Option<Recognition> {
        let text = file.text().filter(|_| file.language() == Language::Cuda)?;
        Some(recognise::recognise(text, Some(open).filter(|open| open.is_for(&INFO))))
    }

    fn layout(&self, problem: &Problem) -> Option<Layout> {
        let tensor = |array: &Array| Tensor {
            name: array.name.clone(),
            shape: array.shape.clone(),
            element_type: array.element.keyword(),
        };
        Some(Layout::Tensors(timed_call(problem)?.arrays().map(tensor).collect()))
    }

    fn floor(&self, problem: &Problem) -> Option<Floor> {
        Some(floor(problem))
    }

    fn rates(&self, problem: &Problem) -> Option<Rates> {
        let chip = chip(problem);
        Some(Rates {
            gigahertz: chip.gigahertz,
            launch_nanoseconds: Chip::LAUNCH_NANOSECONDS,
            flops_per_nanosecond: chip.peak_gflops(),
            bytes_per_nanosecond: chip.dram_bandwidth,
        })
    }
}
