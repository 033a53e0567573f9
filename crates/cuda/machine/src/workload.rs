//! What each built-in task computes, at which sizes, and the least time that it can take.

use cyclelab_machine::{Floor, Problem};
use cyclelab_source::words::{byte_size, grouped};

use crate::call::{Array, Call, Element, Number};
use crate::settings::chip;
use crate::tasks;

/// The height and width of the convolution's filter.
pub(crate) const FILTER_SIDE: u32 = 7;
/// The longest side of a matrix in a workload that has been [`reduced`](Workload::reduced).
const REDUCED_SIDE: u32 = 256;
/// The most values in an array of a workload that [`is_light`](Workload::is_light).
const LIGHT_LENGTH: usize = 1 << 20;

/// A built-in task with its sizes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Workload {
    VectorAdd { n: u32 },
    Reduce { n: u32 },
    Transpose { rows: u32, columns: u32 },
    Matmul { m: u32, n: u32, k: u32 },
    Softmax { rows: u32, columns: u32 },
    Conv2d { height: u32, width: u32 },
}

impl Workload {
    /// The workload of `problem`. There is none for a person's own task, or for one that takes any program.
    pub fn of(problem: &Problem) -> Option<Self> {
        let size = |name| problem.value(name);
        let is = |task| problem.task == task;
        Some(if is(&tasks::VECTOR_ADD) {
            Self::VectorAdd { n: size("n") }
        } else if is(&tasks::REDUCE) {
            Self::Reduce { n: size("n") }
        } else if is(&tasks::TRANSPOSE) {
            Self::Transpose { rows: size("rows"), columns: size("columns") }
        } else if is(&tasks::MATMUL) {
            Self::Matmul { m: size("m"), n: size("n"), k: size("k") }
        } else if is(&tasks::SOFTMAX) {
            Self::Softmax { rows: size("rows"), columns: size("columns") }
        } else if is(&tasks::CONV2D) {
            Self::Conv2d { height: size("height"), width: size("width") }
        } else {
            return None;
        })
    }

    pub fn call(self) -> Call {
        let call = |inputs: &[(&str, &[u32])], output: (&str, &[u32]), sizes: &[(&str, u32)]| {
            let array = |&(name, shape): &(&str, &[u32])| Array {
                name: name.to_owned(),
                shape: shape.to_vec(),
                element: Element::Float,
            };
            Call {
                inputs: inputs.iter().map(array).collect(),
                outputs: vec![array(&output)],
                numbers: sizes.iter().map(|&(name, size)| Number::size(name, size)).collect(),
            }
        };
        match self {
            Self::VectorAdd { n } => call(&[("a", &[n]), ("b", &[n])], ("c", &[n]), &[("n", n)]),
            Self::Reduce { n } => call(&[("input", &[n])], ("sum", &[1]), &[("n", n)]),
            Self::Transpose { rows, columns } => call(
                &[("input", &[rows, columns])],
                ("output", &[columns, rows]),
                &[("rows", rows), ("columns", columns)],
            ),
            Self::Matmul { m, n, k } => {
                call(&[("A", &[m, k]), ("B", &[k, n])], ("C", &[m, n]), &[("M", m), ("N", n), ("K", k)])
            }
            Self::Softmax { rows, columns } => call(
                &[("input", &[rows, columns])],
                ("output", &[rows, columns]),
                &[("rows", rows), ("columns", columns)],
            ),
            Self::Conv2d { height, width } => call(
                &[("image", &[height, width]), ("filter", &[FILTER_SIDE, FILTER_SIDE])],
                ("output", &[height, width]),
                &[("height", height), ("width", width)],
            ),
        }
    }

    /// The same task, at a size at which every block of a slow kernel can be run.
    pub fn reduced(self) -> Self {
        let side = |size: u32| size.min(REDUCED_SIDE);
        let length = |size: u32| size.min(REDUCED_SIDE * REDUCED_SIDE);
        match self {
            Self::VectorAdd { n } => Self::VectorAdd { n: length(n) },
            Self::Reduce { n } => Self::Reduce { n: length(n) },
            Self::Transpose { rows, columns } => Self::Transpose { rows: side(rows), columns: side(columns) },
            Self::Matmul { m, n, k } => Self::Matmul { m: side(m), n: side(n), k: side(k) },
            // A kernel may be written for one length of row.
            Self::Softmax { rows, columns } => Self::Softmax { rows: rows.min(32), columns },
            Self::Conv2d { height, width } => Self::Conv2d { height: side(height), width: side(width) },
        }
    }

    /// Whether running all of its blocks takes little longer than running and timing a sample of them.
    pub fn is_light(self) -> bool {
        self.flops() <= 2 * LIGHT_LENGTH as u64
            && self.call().arrays().all(|array| array.length() <= LIGHT_LENGTH)
    }

    /// Whether it has too much arithmetic for all of any kernel's blocks to be run.
    pub fn is_too_large_to_run(self) -> bool {
        matches!(self, Self::Matmul { .. }) && self.flops() > 4 * u64::from(REDUCED_SIDE).pow(3)
    }

    /// The floating-point operations of the usual method.
    fn flops(self) -> u64 {
        let product = |factors: &[u32]| factors.iter().copied().map(u64::from).product();
        match self {
            Self::VectorAdd { n } | Self::Reduce { n } => n.into(),
            Self::Transpose { .. } => 0,
            Self::Matmul { m, n, k } => product(&[2, m, n, k]),
            // Each value takes a comparison, a subtraction, an exponential, an addition and a multiplication.
            Self::Softmax { rows, columns } => product(&[5, rows, columns]),
            Self::Conv2d { height, width } => product(&[2, height, width, FILTER_SIDE, FILTER_SIDE]),
        }
    }
}

/// The launch, and then the longer of moving each array once and doing the arithmetic at the peak rate.
pub(crate) fn floor(problem: &Problem) -> Floor {
    let workload = Workload::of(problem).expect("only a built-in task has a floor");
    let (call, chip) = (workload.call(), chip(problem));
    let bytes = |arrays: &[Array]| arrays.iter().map(|array| 4 * array.length() as u64).sum::<u64>();
    let all_bytes = bytes(&call.inputs) + bytes(&call.outputs);
    let moving = chip.dram_cycles(all_bytes as f64);
    let computing = workload.flops() as f64 / chip.peak_gflops() * chip.gigahertz;
    let work = if moving >= computing {
        let bandwidth = chip.gigahertz / chip.dram_cycles(1.0);
        format!("{} to move, at {} GB/s", byte_size(all_bytes), grouped(bandwidth.round() as u64))
    } else {
        let peak = grouped(chip.peak_gflops().round() as u64);
        format!("{} FLOPs, at {peak} GFLOP/s", grouped(workload.flops()))
    };
    let launch = problem.timebase().length(chip.launch_cycles());
    // The outputs may end in the L2 cache, so only the inputs are sure to cross the bus.
    let reading = bytes(&call.inputs) as f64 / chip.dram_bandwidth * chip.gigahertz;
    Floor {
        cycles: (chip.launch_cycles() + moving.max(computing)).round() as u64,
        working: format!("{work}, and {launch} for the launch"),
        physical_limit: Some(reading as u64),
    }
}
