//! Which engine runs an operation, and how long it takes there.

use std::ops::Range;

use super::Queue;
use crate::chip::{
    DMA_ENGINES, FAST_STRIDE_BYTES, FLOAT32_MATMUL, GPSIMD_CYCLES, LEAST_CYCLES, MATMUL_CYCLES,
    RECIPROCAL_CYCLES, RUN_NS, VECTOR_TRANSPOSE,
};
use crate::program::{Activation, Form, Function, Memory, Operation, Site, View};
use crate::{DType, Engine, PARTITIONS, Target};

/// What two queues may not use at once, as bits.
pub(super) const LOCKS: usize = 3;
const SBUF_PORT: u8 = 1;
const PSUM_PORT: u8 = 2;
const GENERATOR: u8 = 4;

#[derive(Clone, Debug)]
pub(crate) struct Cost {
    pub queue: Queue,
    pub locks: u8,
    /// How long its queue can start nothing else.
    pub busy: f64,
    /// Whether a wide stride has doubled that.
    pub is_strided: bool,
    // The rest is for transfers.
    pub partitions: Range<u8>,
    pub partition_ns: f64,
    pub partition_bytes: u64,
    pub partition_runs: u32,
}

impl Cost {
    pub fn bytes(&self) -> u64 {
        self.partition_bytes * self.partitions.len() as u64
    }

    /// Each DMA engine that has work, and for how long.
    pub fn shares(&self) -> impl Iterator<Item = (usize, f64)> {
        const EACH: usize = PARTITIONS as usize / DMA_ENGINES;
        let (first, end) = (usize::from(self.partitions.start), usize::from(self.partitions.end));
        let partitions = move |engine: usize| end.min((engine + 1) * EACH) - first.max(engine * EACH);
        (first / EACH..end.div_ceil(EACH))
            .map(move |engine| (engine, partitions(engine) as f64 * self.partition_ns))
    }
}

pub(super) struct Costs {
    target: Target,
    /// The work given so far to the two engines that can both copy.
    vector_ns: f64,
    scalar_ns: f64,
}

impl Costs {
    pub fn new(target: Target) -> Self {
        Self { target, vector_ns: 0.0, scalar_ns: 0.0 }
    }

    pub fn spill(&self, site: &Site, is_save: bool) -> Cost {
        let queue = if is_save { Queue::Saves } else { Queue::Reloads };
        self.transfer(
            queue,
            0..site.shape[0],
            1,
            site.partition_bytes(),
            self.target.constants().dma_bytes_per_ns,
        )
    }

    pub fn of(&mut self, form: &Form, views: &[View], is_through_hbm: bool) -> Cost {
        let queue = match form.operation {
            _ if is_through_hbm => return self.dma(Queue::Reloads, views, false),
            Operation::Dma { transposes } if views[0].site.is_on_chip() => {
                return self.dma(Queue::Loads, views, transposes);
            }
            _ if !views[0].site.is_on_chip() => return self.dma(Queue::Stores, views, false),
            ref operation => self.choose(operation),
        };
        // The stationary tile loads behind the multiply before, so its stride does not show.
        let streamed = if matches!(form.operation, Operation::Matmul { .. }) { &views[2..] } else { views };
        let stride =
            |view: &View| view.pattern.free.run.1.unsigned_abs() * u64::from(view.site.element_bytes());
        let is_strided = streamed.iter().any(|view| stride(view) > FAST_STRIDE_BYTES);
        let cycles = self.cycles(&form.operation, views, queue) * if is_strided { 2.0 } else { 1.0 };
        let busy = cycles / self.target.ghz(queue.engine());
        let uses = |memory| u8::from(views.iter().any(|view| view.site.memory == memory));
        let ports = match queue {
            Queue::Vector => uses(Memory::Sbuf) * SBUF_PORT + uses(Memory::Psum) * PSUM_PORT,
            Queue::Scalar => uses(Memory::Psum) * PSUM_PORT,
            Queue::GpSimd => SBUF_PORT,
            _ => 0,
        };
        self.vector_ns += if queue == Queue::Vector { busy } else { 0.0 };
        self.scalar_ns += if queue == Queue::Scalar { busy } else { 0.0 };
        let locks = if self.target.constants().has_shared_ports { ports } else { 0 };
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

    fn choose(&self, operation: &Operation) -> Queue {
        let either = if self.scalar_ns > self.vector_ns { Queue::Vector } else { Queue::Scalar };
        let (named, usual) = match *operation {
            Operation::Matmul { .. } | Operation::Broadcast => (None, Queue::Tensor),
            Operation::Transpose { engine } => (engine, Queue::Tensor),
            Operation::Copy { engine } => (engine, either),
            Operation::Fill { engine, .. } => (engine, Queue::Vector),
            Operation::TensorScalar { ref steps, engine } => {
                let is_scale_and_bias = steps.iter().all(|step| is_linear(step.0));
                (engine, if is_scale_and_bias { either } else { Queue::Vector })
            }
            Operation::Activation { function, .. } if function != Activation::Reciprocal => {
                (None, Queue::Scalar)
            }
            _ => (None, Queue::Vector),
        };
        named
            .and_then(|engine| Queue::ALL.into_iter().find(|queue| queue.engine() == engine))
            .unwrap_or(usual)
    }

    fn cycles(&self, operation: &Operation, views: &[View], queue: Queue) -> f64 {
        let (constants, input) = (self.target.constants(), views.get(1).unwrap_or(&views[0]));
        let is_wide = views.iter().skip(1).any(|view| view.site.dtype.bytes() == 4);
        let streaming = |moving: u32, stationary: u32| moving.max(stationary.min(LEAST_CYCLES));
        let multiply = |moving, stationary| match is_wide {
            true => FLOAT32_MATMUL.0 * streaming(moving, stationary) + FLOAT32_MATMUL.1 * stationary,
            false => streaming(moving, stationary) + MATMUL_CYCLES,
        };
        match (queue.engine(), operation) {
            (Engine::Tensor, Operation::Transpose { .. }) => {
                let passes = if is_wide { constants.float32_transpose } else { 1 };
                (passes * streaming(input.partitions(), input.width())).into()
            }
            (Engine::Tensor, _) => multiply(views[0].width(), views[0].partitions()).into(),
            (Engine::GpSimd, _) => (GPSIMD_CYCLES + input.width()).into(),
            (_, Operation::Transpose { .. }) => {
                let blocks =
                    input.partitions().div_ceil(VECTOR_TRANSPOSE) * input.width().div_ceil(VECTOR_TRANSPOSE);
                (blocks * LEAST_CYCLES).into()
            }
            _ => (f64::from(input.width()) * self.cycles_per_element(operation, views, queue))
                .max(LEAST_CYCLES.into()),
        }
    }

    fn cycles_per_element(&self, operation: &Operation, views: &[View], queue: Queue) -> f64 {
        let is_wide_vector = self.target.constants().has_wide_vector;
        let tiles = if matches!(operation, Operation::TensorTensor { .. }) {
            views
        } else {
            &views[..views.len().min(2)]
        };
        let is_16_bit = tiles.iter().all(|view| view.site.dtype.bytes() == 2);
        let is_bf16 = tiles.iter().all(|view| view.site.dtype == DType::BFloat16);
        let is_contiguous = tiles.iter().all(|view| view.pattern.free.run.1 == 1);
        let in_sbuf = |views: &[View]| views.iter().all(|view| view.site.memory == Memory::Sbuf);
        match *operation {
            Operation::Copy { .. } | Operation::TensorScalar { .. }
                if is_wide_vector && is_16_bit && queue == Queue::Vector =>
            {
                1.0 / f64::from((1 + u8::from(is_contiguous)) * (1 + u8::from(in_sbuf(tiles))))
            }
            Operation::TensorTensor { function } if !is_wide_vector && in_sbuf(&views[1..]) => {
                if is_bf16 && is_contiguous && is_linear(function) { 1.0 } else { 2.0 }
            }
            Operation::Reduce { function: Function::Add | Function::Maximum, .. } if is_bf16 => 0.5,
            Operation::Fill { value, .. } if is_16_bit && value.0 == 0.0 => 0.5,
            Operation::Activation { function: Activation::Reciprocal, .. } => RECIPROCAL_CYCLES.into(),
            _ => 1.0,
        }
    }

    fn dma(&self, queue: Queue, views: &[View], transposes: bool) -> Cost {
        let (constants, target) = (self.target.constants(), &views[0]);
        let on_chip = views.iter().find(|view| view.site.is_on_chip());
        let element = u64::from(views.iter().map(|view| view.site.dtype.bytes()).max().unwrap_or(1));
        let (partitions, width, run) = match on_chip {
            Some(tile) => {
                let first = tile.first_partition().min(PARTITIONS - tile.partitions().min(PARTITIONS));
                let run = views.iter().map(|view| view.pattern.free.adjacent()).min().filter(|_| !transposes);
                (first..PARTITIONS.min(first + tile.partitions()), tile.width(), run.unwrap_or(tile.width()))
            }
            // Within HBM, the engines share the elements evenly.
            None => {
                let (partitions, run) = (
                    PARTITIONS.min(target.count()),
                    views.iter().map(|it| it.pattern.whole.adjacent()).min(),
                );
                let width = target.count().div_ceil(partitions);
                (0..partitions, width, run.unwrap_or(1).min(width))
            }
        };
        let awkward = constants.awkward_pitch.as_ref().filter(|awkward| {
            let pitch =
                |view: &View| view.pattern.strides[0].unsigned_abs() * u64::from(view.site.dtype.bytes());
            let mut in_hbm = views.iter().filter(|view| !view.site.is_on_chip() && view.partitions() > 1);
            u64::from(run) * element <= awkward.longest_run
                && in_hbm.any(|view| pitch(view) > 0 && pitch(view).is_multiple_of(awkward.pitch))
        });
        let usual = constants.dma_bytes_per_ns * if transposes { constants.transposing_share } else { 1.0 };
        // A converting transfer is as long as its side in HBM.
        let moved = views
            .iter()
            .find(|view| !view.site.is_on_chip())
            .map_or(element, |it| it.site.dtype.bytes().into());
        let rate = awkward.map_or(usual, |awkward| awkward.bytes_per_ns.min(usual));
        self.transfer(queue, partitions, width.div_ceil(run), u64::from(width) * moved, rate)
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

fn is_linear(function: Function) -> bool {
    matches!(function, Function::Add | Function::Subtract | Function::Multiply)
}
