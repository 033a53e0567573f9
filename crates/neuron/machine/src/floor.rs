//! The least modelled time that a task's own work needs.

use cyclelab_machine::{Floor, Problem};
use cyclelab_source::words::grouped;

use crate::case::Input;
use crate::settings::target;
use crate::tasks::cases;

/// A task's modelled floor: the longer of the timed case's matmuls and of moving what it needs once.
/// Only the second is a physical limit: a real chip can take fewer matmuls by Winograd's method, or fewer
/// passes by splitting fp32 in two.
pub(crate) fn floor(problem: &Problem) -> Floor {
    let (target, case) = (target(problem), cases(problem).swap_remove(0));
    let bytes =
        case.inputs.iter().chain(&case.output).filter(|it| it.is_needed).map(Input::bytes).sum::<u64>();
    let [compute, memory] = target.least_nanoseconds(case.flops, case.inputs[0].dtype, bytes as f64);
    let limit = match compute > memory {
        true => format!("{} MFLOP at the Tensor engine's peak", grouped((case.flops / 1e6) as u64)),
        false => format!("{} bytes at the DMA engines' peak", grouped(bytes)),
    };
    Floor {
        cycles: target.cycles(compute.max(memory)),
        working: format!("{limit}, and the launch"),
        physical_limit: Some(target.cycles(memory)),
    }
}
