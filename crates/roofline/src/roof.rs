//! The roofline, and what a kernel costs under it.

use crate::Term;
use crate::Unit::{Bytes, Flops, FlopsPerByte, Seconds};

/// A roofline: the two peak rates that limit how fast a kernel can run.
#[derive(Clone)]
pub struct Roof {
    /// The peak rate of arithmetic, in FLOPs a second.
    pub peak: Term,
    /// The memory's bandwidth, in bytes a second.
    pub bandwidth: Term,
}

/// The work that one kernel does, and the least time that it takes under a [`Roof`].
#[derive(Clone)]
pub struct Cost {
    /// The kernel's arithmetic, in FLOPs.
    pub flops: Term,
    /// The bytes that the kernel reads from memory and writes to it.
    pub bytes: Term,
    /// The arithmetic intensity: FLOPs for each byte moved.
    pub intensity: Term,
    /// The seconds that the arithmetic takes at the peak rate.
    pub math_time: Term,
    /// The seconds that the memory traffic takes at the full bandwidth.
    pub memory_time: Term,
    /// The lower bound on the kernel's seconds: the longer of the two times, as if they overlapped in full.
    pub time: Term,
}

impl Roof {
    /// The ridge point: the intensity, in FLOPs a byte, above which a kernel is compute-bound.
    pub fn ridge(&self) -> Term {
        (&self.peak / &self.bandwidth).named("ρ", "ridge point", FlopsPerByte)
    }

    /// The cost of a kernel that does `flops` of arithmetic and moves `bytes` to or from memory.
    pub fn cost(&self, flops: Term, bytes: Term) -> Cost {
        let flops = flops.named("FLOPs", "arithmetic", Flops);
        let bytes = bytes.named("bytes", "memory traffic", Bytes);
        let math_time = (&flops / &self.peak).named("t_math", "time for the arithmetic", Seconds);
        let memory_time = (&bytes / &self.bandwidth).named("t_mem", "time for the memory traffic", Seconds);
        let time = math_time.max(&memory_time).named("t", "least time", Seconds);
        let intensity = (&flops / &bytes).named("I", "arithmetic intensity", FlopsPerByte);
        Cost { flops, bytes, intensity, math_time, memory_time, time }
    }

    /// The cost of multiplying `[rows, inner]` of activations by `[inner, columns]` of weights, moving each
    /// matrix and the result once. `activation` and `weight` are the bytes in one element of each.
    pub fn matmul(&self, [rows, inner, columns]: [&Term; 3], [activation, weight]: [&Term; 2]) -> Cost {
        let bytes = activation * rows * (inner + columns) + weight * inner * columns;
        self.cost(2.0 * rows * inner * columns, bytes)
    }
}

impl Cost {
    /// Whether the arithmetic takes longer than the memory traffic. A tie counts as memory-bound.
    pub fn is_compute_bound(&self) -> bool {
        self.math_time.value > self.memory_time.value
    }

    /// What limits the kernel, as a word: `compute` or `memory`.
    pub fn bound(&self) -> &'static str {
        if self.is_compute_bound() { "compute" } else { "memory" }
    }

    /// The kernel's seconds if its arithmetic and memory traffic do not overlap, but still run at the peak
    /// rates.
    pub fn upper_bound(&self) -> Term {
        (&self.math_time + &self.memory_time).named("t_max", "time with no overlap", Seconds)
    }
}
