//! Which engine runs an operation, and how long it takes there. Both follow from what the operation does to
//! its operands, and never from what a program says about it.

use std::ops::Range;

use super::Queue;
use super::transfer::Layout;
use crate::chip::{
    DMA_ENGINES, FAST_STRIDE_BYTES, MAX_CORES, MIN_ISSUE_CYCLES, RUN_NS, TRANSFER_RESULT_NS,
    TRANSPOSING_IN_SBUF,
};
use crate::program::instructions::{ArrayTile, DescriptorMode, Operands, Reach, Timing, Unit, Work};
use crate::program::{Form, Memory, OpId, Operation, Program, Site, View};
use crate::{Descriptors, Engine, PARTITIONS, Target};

/// The number of resources that two queues may not use at once. Each is a bit of `Cost::locks`.
pub(super) const LOCKS: usize = 5;
const SBUF_PORT: u8 = 1;
const PSUM_PORT: u8 = 2;
const GENERATOR: u8 = 4;
const SECOND_GENERATOR: u8 = 8;
const GPSIMD: u8 = 16;

const PARTITIONS_PER_ENGINE: u32 = PARTITIONS / DMA_ENGINES as u32;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cost {
    pub core: u8,
    pub queue: Queue,
    pub locks: u8,
    /// The modelled nanoseconds for which the step's queue can start nothing else.
    pub busy: f64,
    /// Whether a wide stride has doubled the instruction's cycles.
    pub is_strided: bool,
    /// Whether it must not start before the earlier steps of its queue that have this too.
    pub keeps_order: bool,
    // The remaining fields are for transfers, and mean nothing for any other step.
    pub descriptors: Descriptors,
    pub partitions: Range<u8>,
    pub partition_ns: f64,
    pub partition_bytes: u64,
    pub partition_runs: u32,
}

impl Cost {
    fn instruction(core: u8, queue: Queue, locks: u8, busy: f64) -> Self {
        Self { core, queue, locks, busy, ..Self::default() }
    }

    /// Completes a trigger's cost with a transfer of `bytes` in each of `partitions`, in so many `runs`, at `rate`
    /// bytes a nanosecond.
    fn transfer(self, partitions: Range<u32>, runs: u32, bytes: u64, rate: f64) -> Self {
        let gap = usize::from(bytes <= 4) + 2 * usize::from(partitions.len() == 1);
        Self {
            busy: self.descriptors.launch().gaps[gap],
            partitions: partitions.start as u8..partitions.end as u8,
            partition_ns: f64::from(runs) * RUN_NS + bytes as f64 / rate,
            partition_bytes: bytes,
            partition_runs: runs,
            ..self
        }
    }

    /// The index of its queue among those of all cores.
    pub fn lane(&self) -> usize {
        usize::from(self.core) * Queue::ALL.len() + self.queue as usize
    }

    /// A key for what sets the pace of a transfer's triggers on its core: the lock that it takes, or else its queue.
    pub fn pacer(&self) -> usize {
        usize::from(self.core) << 16
            | if self.locks == 0 { self.queue as usize } else { usize::from(self.locks) << 8 }
    }

    /// Makes the step take no time and hold nothing.
    pub fn make_free(&mut self) {
        (self.busy, self.locks) = (0.0, 0);
    }

    pub fn is_free(&self) -> bool {
        self.busy == 0.0
    }

    pub fn bytes(&self) -> u64 {
        self.partition_bytes * self.partitions.len() as u64
    }

    /// Each DMA engine that has a part in the transfer, and its modelled nanoseconds of work. The second core's
    /// engines are numbered after the first's.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f64)> {
        const EACH: usize = PARTITIONS_PER_ENGINE as usize;
        let (first, end) = (usize::from(self.partitions.start), usize::from(self.partitions.end));
        let (base, each_ns) = (usize::from(self.core) * DMA_ENGINES, self.partition_ns);
        let partitions = move |engine: usize| (end.min((engine + 1) * EACH) - first.max(engine * EACH)) as u8;
        (first / EACH..end.div_ceil(EACH))
            .map(move |engine| (base + engine, f64::from(partitions(engine)) * each_ns))
    }
}

pub(super) struct Costs<'a> {
    program: &'a Program,
    target: Target,
    /// For each tensor, whether the Tensor engine puts float32 in it, whatever type it declares.
    holds_float32: Vec<bool>,
    /// For each core, how much more work Scalar has been given than Vector. Both can copy, so it is kept near 0.
    scalar_lead: [f64; MAX_CORES],
    /// For each core, the parts of the Tensor engine's array that have been used, the latest last.
    recent_array_tiles: [Vec<ArrayTile>; MAX_CORES],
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
        let (scalar_lead, recent_array_tiles) = Default::default();
        Self { program, target, holds_float32, scalar_lead, recent_array_tiles }
    }

    pub fn spill(&self, site: &Site, is_save: bool) -> Cost {
        if site.memory == Memory::Psum {
            // No transfer reaches PSUM, so Vector copies the tile to SBUF or back.
            let locks = if self.target.chip.has_shared_ports { SBUF_PORT | PSUM_PORT } else { 0 };
            let busy = f64::from(site.width.max(MIN_ISSUE_CYCLES)) / self.target.chip.vector_ghz;
            return Cost::instruction(site.core, Queue::Vector, locks, busy);
        }
        let trigger = self.usual_trigger(site.core, if is_save { Queue::Saves } else { Queue::Reloads });
        trigger.transfer(0..site.shape[0], 1, site.partition_bytes(), self.target.chip.dma_bytes_per_ns)
    }

    /// The cost of an op that the compiler has moved out of its loop. Its step only keeps the order of the others.
    pub fn hoisted(&self, op: OpId) -> Cost {
        Cost::instruction(self.program.form(op).core, Queue::GpSimd, 0, 0.0)
    }

    pub fn of(&mut self, op: OpId, views: &[View], is_through_hbm: bool, is_merged: bool) -> Cost {
        let form = self.program.form(op);
        let (instruction, operands) = (form.operation.instruction(), form.operands_among(views));
        let core = usize::from(form.core);
        let engine = match form.operation.unit() {
            _ if is_through_hbm => return self.dma(Queue::Reloads, form, operands),
            _ if !views[0].site.is_on_chip() && form.operation.row().reach != Reach::Anywhere => {
                return self.dma(Queue::Stores, form, operands);
            }
            Unit::Dma => return self.dma(Queue::Loads, form, operands),
            Unit::Host => unreachable!("what the host does is no step of a schedule"),
            Unit::VectorOrScalar if self.scalar_lead[core] > 0.0 => Engine::Vector,
            Unit::VectorOrScalar => Engine::Scalar,
            Unit::Engine(engine) => engine,
        };
        let queue =
            Queue::ALL.into_iter().find(|queue| queue.engine() == engine).expect("the engine computes");
        // The stationary tile loads behind the multiply before, so its stride does not show.
        let streamed = if form.operation.row().work == Work::Matmul { &operands.sources[1..] } else { views };
        let stride =
            |view: &View| view.pattern.free.run.1.unsigned_abs() * u64::from(view.site.element_bytes());
        let is_strided =
            streamed.iter().any(|view| view.site.is_on_chip() && stride(view) > FAST_STRIDE_BYTES);
        let timing = Timing {
            chip: self.target.chip,
            package: self.program.package,
            engine,
            operands,
            holds_float32: &self.holds_float32,
            least_cycles: if is_merged { 1 } else { MIN_ISSUE_CYCLES },
        };
        let mut cycles = instruction.cycles(&timing) * if is_strided { 2.0 } else { 1.0 };
        if engine == Engine::Tensor {
            let tile = if let Operation::Matmul(matmul) = &form.operation { matmul.array_tile } else { None };
            cycles /= self.side_by_side(core, tile);
        }
        let realigning: f64 = self.program.misaligned_views(op).map(|view| self.realigning_ns(&view)).sum();
        let busy = cycles / self.target.ghz(queue.engine()) + realigning;
        let uses = |memory| u8::from(views.iter().any(|view| view.site.memory == memory));
        let ports = match queue {
            Queue::Vector => uses(Memory::Sbuf) * SBUF_PORT + uses(Memory::Psum) * PSUM_PORT,
            Queue::Scalar => uses(Memory::Psum) * PSUM_PORT,
            Queue::GpSimd => SBUF_PORT,
            Queue::Tensor | Queue::Loads | Queue::Stores | Queue::Reloads | Queue::Saves => 0,
        };
        self.scalar_lead[core] += if queue == Queue::Scalar { busy } else { 0.0 };
        self.scalar_lead[core] -= if queue == Queue::Vector { busy } else { 0.0 };
        let locks = if self.target.chip.has_shared_ports { ports } else { 0 };
        let locks = locks | if queue == Queue::GpSimd { GPSIMD } else { 0 };
        Cost { is_strided, keeps_order: form.keeps_order, ..Cost::instruction(form.core, queue, locks, busy) }
    }

    /// The modelled time to move a view to partitions that an engine can start at. Only a transfer can do
    /// that, and the engine waits for it.
    fn realigning_ns(&self, view: &View) -> f64 {
        let bytes = f64::from(view.width()) * f64::from(view.site.element_bytes());
        let partition_ns = RUN_NS + bytes / self.target.chip.dma_bytes_per_ns;
        let moving = f64::from(view.partitions().min(PARTITIONS_PER_ENGINE)) * partition_ns;
        self.target.launch().latency + moving + TRANSFER_RESULT_NS
    }

    fn dma(&self, queue: Queue, form: &Form, operands: Operands) -> Cost {
        let (chip, target) = (self.target.chip, &operands.results[0]);
        let in_hbm = operands.sources.iter().find(|view| !view.site.is_on_chip());
        let source = in_hbm.or(operands.sources.first()).unwrap_or(target);
        let layout = Layout::of(target, source, matches!(form.operation, Operation::DmaTranspose(_)));
        let partitions = layout.partitions.len() as u32;
        let masked_runs =
            form.selection.as_ref().map_or(0, |selection| selection.stretches.div_ceil(partitions));
        let mut rate = chip.dma_bytes_per_ns;
        if layout.is_transposing {
            // Each of its runs in HBM gives one element to each partition, and takes as long to start as any.
            let run_bytes = f64::from(partitions) * layout.element_bytes as f64;
            let share =
                chip.transposing_share * if source.site.is_on_chip() { TRANSPOSING_IN_SBUF } else { 1.0 };
            rate = (rate * share).min(run_bytes / RUN_NS);
        }
        let passes = operands.sources.len().max(1) as u32;
        if passes > 1 && !chip.has_doubled_engines {
            rate /= 2.0;
        }
        let (mode, engine) = match &form.operation {
            _ if operands.all().any(|view| view.is_indirect) => (Some(DescriptorMode::Software), None),
            Operation::Dma(dma) => (dma.descriptors, dma.engine),
            Operation::DmaTranspose(transpose) => (transpose.descriptors, None),
            _ => (None, None),
        };
        let usual = self.usual_trigger(form.core, queue);
        let (descriptors, locks) = match (mode, engine) {
            (None, _) => (usual.descriptors, usual.locks),
            (Some(DescriptorMode::Prebuilt), _) => (Descriptors::Static, 0),
            (Some(DescriptorMode::Software), _) => (Descriptors::Dynamic, GPSIMD),
            (Some(DescriptorMode::Hardware), Some(Engine::Scalar)) => {
                (Descriptors::Dynamic, SECOND_GENERATOR)
            }
            (Some(DescriptorMode::Hardware), _) => (Descriptors::Dynamic, GENERATOR),
        };
        let runs = passes.saturating_mul(layout.runs.max(masked_runs));
        let bytes = u64::from(layout.width) * layout.element_bytes * u64::from(passes);
        Cost { descriptors, locks, ..usual }.transfer(layout.partitions, runs, bytes, rate)
    }

    /// How a transfer is started if the kernel does not say: its queue, its descriptors, and what making them holds.
    fn usual_trigger(&self, core: u8, queue: Queue) -> Cost {
        let locks = if self.target.launch().shares_generator { GENERATOR } else { 0 };
        Cost { core, queue, descriptors: self.target.descriptors, locks, ..Cost::default() }
    }

    /// How many matmuls share the Tensor engine's array with one in `tile`, itself included: those in other tiles of
    /// its size since its own last had one.
    fn side_by_side(&mut self, core: usize, tile: Option<ArrayTile>) -> f64 {
        let recent = &mut self.recent_array_tiles[core];
        recent.retain(|other| tile.is_some_and(|tile| tile.size == other.size));
        let others = recent.iter().rev().take_while(|&&other| Some(other) != tile).count();
        recent.retain(|&other| Some(other) != tile);
        recent.extend(tile);
        (others + 1) as f64
    }
}
