//! The tasks, with their sizes. Their words and kernels are in `library`, and what they compute is in `workload`
//! and `reference`.

use cyclelab_machine::{Parameter, Task};

use crate::info::INFO;
use crate::library::{self, Content};
use crate::settings::CHIP;

/// The tasks, in the order in which they are shown.
pub(crate) static TASKS: &[&Task] = &[&VECTOR_ADD, &REDUCE, &TRANSPOSE, &MATMUL, &SOFTMAX, &CONV2D, &CUSTOM];

/// The longest side of a matrix. A square one then has 256 MB.
const MAX_SIDE: u32 = 8192;

const fn side(name: &'static str, default: u32) -> Parameter {
    Parameter::size(name, default, 1, MAX_SIDE)
}

const fn task(id: &'static str, title: &'static str, content: Content) -> Task {
    Task { kernels: content.kernels, ..Task::new(&INFO, id, title, content.guide) }
}

pub(crate) static VECTOR_ADD: Task = Task {
    parameters: &[CHIP, Parameter::size("n", 1_000_000, 1, MAX_SIDE * MAX_SIDE)],
    ..task("cuda-vector-add", "CUDA vector add", library::VECTOR_ADD)
};

/// Its values are at most 4, so a longer input's sum might not be exact in float32.
pub(crate) static REDUCE: Task = Task {
    difficulty: 2,
    parameters: &[CHIP, Parameter::size("n", 1 << 22, 1, 1 << 22)],
    ..task("cuda-reduce", "CUDA sum", library::REDUCE)
};

pub(crate) static TRANSPOSE: Task = Task {
    difficulty: 2,
    parameters: &[CHIP, side("rows", 2048), side("columns", 2048)],
    ..task("cuda-transpose", "CUDA transpose", library::TRANSPOSE)
};

pub(crate) static MATMUL: Task = Task {
    difficulty: 4,
    parameters: &[CHIP, side("m", 4096), side("n", 4096), side("k", 4096)],
    ..task("cuda-matmul", "CUDA matmul", library::MATMUL)
};

pub(crate) static SOFTMAX: Task = Task {
    difficulty: 3,
    parameters: &[CHIP, side("rows", 1024), side("columns", 2048)],
    ..task("cuda-softmax", "CUDA softmax", library::SOFTMAX)
};

pub(crate) static CONV2D: Task = Task {
    difficulty: 3,
    parameters: &[CHIP, side("height", 1024), side("width", 1024)],
    ..task("cuda-conv2d", "CUDA convolution", library::CONV2D)
};

/// The task that takes any program, and runs it from `main`.
pub(crate) static CUSTOM: Task = Task {
    parameters: &[CHIP],
    is_ranked: false,
    ..task("cuda-custom", "Any CUDA program", library::CUSTOM)
};
