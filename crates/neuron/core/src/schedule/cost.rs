//! Which engine runs an operation, and how long it takes there. Both follow from what the operation does to
//! its operands, and never from what a program says about it.

use std::ops::Range;

use super::Queue;
use super::transfer::Layout;
use crate::chip::{DMA_ENGINES, FAST_STRIDE_BYTES, RUN_NS, TRANSFER_RESULT_NS};
use crate::program::instructions::{Operands, Timing, Unit, Work};
use crate::program::{Form, Memory, OpId, Operation, Program, Site, View};
use crate::{Engine, PARTITIONS, Target};

/// The number of resources that two queues may not use at once. Each is a bit of `Cost::locks`.
pub(super) const LOCKS: usize = 3;
const SBUF_PORT: u8 = 1;
const PSUM_PORT: u8 = 2;
const GENERATOR: u8 = 4;

const PARTITIONS_PER_ENGINE: u32 = PARTITIONS / DMA_ENGINES as u32;

#[derive(Clone, Debug)]
pub(crate) struct Cost {
    pub queue: Queue,
    pub locks: u8,
    /// The modelled nanoseconds for which the step's queue can start nothing else.
    pub busy: f64,
    /// Whether a wide stride has doubled the instruction's cycles.
    pub is_strided: bool,
    // The remaining fields are for transfers, and are zero for any other step.
    pub partitions: Range<u8>,
    pub partition_ns: f64,
    pub partition_bytes: u64,
    pub partition_runs: u32,
}

impl Cost {
    /// Makes the step take no time and hold nothing, as no real step does.
    pub fn make_free(&mut self) {
        (self.busy, self.locks) = (0.0, 0);
    }

    pub fn is_free(&self) -> bool {
        self.busy == 0.0
    }

    pub fn bytes(&self) -> u64 {
        self.partition_bytes * self.partitions.len() as u64
    }

    /// Each DMA engine that has a part in the transfer, and its modelled nanoseconds of work.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f64)> {
        const EACH: usize = PARTITIONS_PER_ENGINE as usize;
        let (first, end) = (usize::from(self.partitions.start), usize::from(self.partitions.end));
        let partitions = move |engine: usize| end.min((engine + 1) * EACH) - first.max(engine * EACH);
        (first / EACH..end.div_ceil(EACH))
            .map(move |engine| (engine, partitions(engine) as f64 * self.partition_ns))
    }
}

pub(super) struct Costs<'a> {
    program: &'a Program,
    target: Target,
    /// For each tensor, whether the Tensor engine puts float32 in it, whatever type it declares.
    holds_float32: Vec<bool>,
    /// The work given so far to the Vector engine. It is balanced against `scalar_ns`, as both engines can
    /// copy.
    vector_ns: f64,
    scalar_ns: f64,
}

impl<'a> Costs<'a> {
    pub fn new(program: &'a Program, target: Target) -> Self {
        let mut holds_float32 = vec![false; program.tensors.len()];
        for op in program.op_ids() {
            let operation = &program.form(op).operation;
            let is_wide_transpose =
                matches!(operation, Operation::Transpose(_)) && program.input(op).dtype.bytes() == 4;
            if operation.row().has.sums_in_a_bank || is_wide_transpose {
                program.results(op).for_each(|result| holds_float32[result.tensor as usize] = true);
            }
        }
        Self { program, target, holds_float32, vector_ns: 0.0, scalar_ns: 0.0 }
    }

    pub fn spill(&self, site: &Site, is_save: bool) -> Cost {
        let queue = if is_save { Queue::Saves } else { Queue::Reloads };
        self.transfer(queue, 0..site.shape[0], 1, site.partition_bytes(), self.target.chip.dma_bytes_per_ns)
    }

    pub fn of(&mut self, op: OpId, views: &[View], is_through_hbm: bool) -> Cost {
        let form = self.program.form(op);
        let (instruction, operands) = (form.operation.instruction(), Operands::new(&form.operation, views));
        let engine = match instruction.unit() {
            _ if is_through_hbm => return self.dma(Queue::Reloads, form, views),
            _ if !views[0].site.is_on_chip() => return self.dma(Queue::Stores, form, views),
            Unit::Dma => return self.dma(Queue::Loads, form, views),
            Unit::Host => unreachable!("what the host does is no step of a schedule"),
            Unit::VectorOrScalar if self.scalar_ns > self.vector_ns => Engine::Vector,
            Unit::VectorOrScalar => Engine::Scalar,
            Unit::Engine(engine) => engine,
        };
        let queue =
            Queue::ALL.into_iter().find(|queue| queue.engine() == engine).expect("the engine computes");
        // The stationary tile loads behind the multiply before, so its stride does not show.
        let streamed = if form.operation.row().work == Work::Matmul { &operands.sources[1..] } else { views };
        let stride =
            |view: &View| view.pattern.free.run.1.unsigned_abs() * u64::from(view.site.element_bytes());
        let is_strided = streamed.iter().any(|view| stride(view) > FAST_STRIDE_BYTES);
        let timing = Timing { chip: self.target.chip, engine, operands, holds_float32: &self.holds_float32 };
        let cycles = instruction.cycles(&timing) * if is_strided { 2.0 } else { 1.0 };
        let realigning: f64 = self.program.misaligned_views(op).map(|view| self.realigning_ns(&view)).sum();
        let busy = cycles / self.target.ghz(queue.engine()) + realigning;
        let uses = |memory| u8::from(views.iter().any(|view| view.site.memory == memory));
        let ports = match queue {
            Queue::Vector => uses(Memory::Sbuf) * SBUF_PORT + uses(Memory::Psum) * PSUM_PORT,
            Queue::Scalar => uses(Memory::Psum) * PSUM_PORT,
            Queue::GpSimd => SBUF_PORT,
            Queue::Tensor | Queue::Loads | Queue::Stores | Queue::Reloads | Queue::Saves => 0,
        };
        self.vector_ns += if queue == Queue::Vector { busy } else { 0.0 };
        self.scalar_ns += if queue == Queue::Scalar { busy } else { 0.0 };
        let locks = if self.target.chip.has_shared_ports { ports } else { 0 };
        Cost {
            queue,
            locks,
            busy,
            is_strided,
            partitions: 0..0,
            partition_ns: 0.0,
            partition_bytes: 0,
            partition_runs: 0,
        }
    }

    /// The modelled time to move a view to partitions that an engine can start at. Only a transfer can do
    /// that, and the engine waits for it.
    fn realigning_ns(&self, view: &View) -> f64 {
        let bytes = f64::from(view.width()) * f64::from(view.site.element_bytes());
        let partition_ns = RUN_NS + bytes / self.target.chip.dma_bytes_per_ns;
        let moving = f64::from(view.partitions().min(PARTITIONS_PER_ENGINE)) * partition_ns;
        self.target.launch().latency + moving + TRANSFER_RESULT_NS
    }

    fn dma(&self, queue: Queue, form: &Form, views: &[View]) -> Cost {
        let chip = self.target.chip;
        let layout = Layout::of(views);
        let partitions = layout.partitions.len() as u32;
        let masked_runs =
            form.selection.as_ref().map_or(0, |selection| selection.stretches.div_ceil(partitions));
        let mut rate = chip.dma_bytes_per_ns;
        if let Some(awkward) = chip.awkward_pitch.as_ref().filter(|it| layout.has_pitch(views, it)) {
            rate = rate.min(awkward.bytes_per_ns);
        }
        if layout.is_transposing {
            // Each of its runs in HBM gives one element to each partition, and takes as long to start as any.
            let run_bytes = f64::from(partitions) * layout.element_bytes as f64;
            rate = rate.min(chip.dma_bytes_per_ns * chip.transposing_share).min(run_bytes / RUN_NS);
        }
        let bytes = u64::from(layout.width) * layout.element_bytes;
        self.transfer(queue, layout.partitions, layout.runs.max(masked_runs), bytes, rate)
    }

    fn transfer(
        &self,
        queue: Queue,
        partitions: Range<u32>,
        runs: u32,
        bytes: u64,
        bytes_per_ns: f64,
    ) -> Cost {
        let launch = self.target.launch();
        Cost {
            queue,
            locks: if launch.shares_generator { GENERATOR } else { 0 },
            busy: launch.gaps[usize::from(bytes <= 4) + 2 * usize::from(partitions.len() == 1)],
            is_strided: false,
            partitions: partitions.start as u8..partitions.end as u8,
            partition_ns: f64::from(runs) * RUN_NS + bytes as f64 / bytes_per_ns,
            partition_bytes: bytes,
            partition_runs: runs,
        }
    }
}
