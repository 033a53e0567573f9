//! The values that flowed through a run: which operation fed which, and what does not depend on the input.

use std::hash::BuildHasher;

use cyclelab_trace::SpanId;
use cyclelab_vliw::{Observer, Op, Processor, Step};
use rustc_hash::FxBuildHasher;

use crate::replay::Run;

/// A longer run is not looked at this closely, since each operation takes about 80 bytes here.
const MAX_OPERATIONS: usize = 1_000_000;

/// One operand of an operation.
#[derive(Clone, Copy, Default)]
pub struct Input {
    /// The operation that wrote all of it and nothing else, if one did.
    pub producer: Option<SpanId>,
    /// A name for its value. Two operands that were computed in the same way from the same inputs share one.
    pub name: u64,
    /// The value of its first lane.
    pub value: u32,
    /// Whether it is one number in every lane, on every input, and every time that its slot runs.
    pub is_constant: bool,
}

/// One operation that ran.
#[derive(Clone, Copy, Default)]
pub struct Node {
    pub inputs: [Input; 3],
    /// The name of its result, as [`Input::name`], and the value of that result's first lane.
    pub name: u64,
    pub value: u32,
    /// Whether its result may depend on the task's input.
    pub varies: bool,
    /// Whether it is a load whose address may.
    pub has_varying_address: bool,
    /// How many loads from addresses that vary lead up to it, one after another.
    pub gathers: u16,
    /// How many operations read its result.
    pub readers: u32,
}

#[derive(Clone, Copy, Default)]
struct Word {
    name: u64,
    /// The operation that wrote it, and as which lane.
    writer: Option<(SpanId, u8)>,
    varies: bool,
    /// Whether it comes from arithmetic in a loop, and so may be another number at the next turn.
    counts: bool,
    gathers: u16,
}

/// One node for each span of the run's trace, or none if the run is too long or has several cores.
pub fn follow(run: &Run, trace: &cyclelab_trace::Trace, slots: &[u32]) -> Vec<Node> {
    if trace.spans.len() > MAX_OPERATIONS || run.config().cores > 1 {
        return Vec::new();
    }
    let mut times_run = vec![0_u32; run.program().slots().len()];
    slots.iter().for_each(|&slot| times_run[slot as usize] += 1);
    let first_input = run.memory_base() + run.fixed_words;
    let start = |at: u32| Word { name: at.into(), varies: at >= first_input, ..Word::default() };
    let mut words = Vec::from_iter((0..run.location_count() as u32).map(start));
    let (mut nodes, mut writes) = (Vec::<Node>::with_capacity(slots.len()), Vec::new());
    run.replay(|effects| {
        for operation in &effects.operations {
            let (lanes, op) = (effects.lanes(operation), operation.slot.op);
            let input = |index: usize| {
                let own = || lanes.iter().filter_map(|lane| lane.reads().get(index));
                let reads = || own().map(|read| (words[read.location as usize], read.value));
                let Some((first, value)) = reads().next() else { return Input::default() };
                let producer = first.writer.map(|(span, _)| span).filter(|&span| {
                    let is_whole = run.program().slot(slots[span as usize]).lanes() == lanes.len();
                    is_whole && (0..).zip(reads()).all(|(lane, (word, _))| word.writer == Some((span, lane)))
                });
                let is_constant = reads().all(|(word, own)| own == value && !word.varies && !word.counts);
                let name = reads().fold(0, |name, (word, _)| mix(name, word.name));
                Input { producer, name, value, is_constant }
            };
            let mut node = Node { inputs: [0, 1, 2].map(input), value: lanes[0].value, ..Node::default() };
            let own_name =
                FxBuildHasher.hash_one((op.name(), operation.slot.args[2] * i32::from(op == Op::AddImm)));
            for (index, lane) in (0..).zip(lanes) {
                let read = || lane.reads().iter().map(|read| words[read.location as usize]);
                let varies = read().any(|word| word.varies);
                let is_gather = operation.slot.memory().is_some_and(|it| !it.is_store)
                    && read().next().is_some_and(|pointer| pointer.varies);
                node.has_varying_address |= is_gather;
                let name = match op {
                    _ if !varies => mix(u64::MAX, lane.value.into()),
                    // A word keeps its name as it is moved about.
                    Op::Load | Op::LoadOffset | Op::VLoad if is_gather => {
                        mix(mix(1, index.into()), read().next().map_or(0, |word| word.name))
                            ^ u64::from(lane.value)
                    }
                    Op::Load | Op::LoadOffset | Op::VLoad | Op::Store | Op::VStore | Op::Broadcast => {
                        read().next_back().map_or(0, |word| word.name)
                    }
                    _ => read().fold(own_name, |name, word| mix(name, word.name)),
                };
                let gathers =
                    read().map(|word| word.gathers).max().unwrap_or(0).saturating_add(is_gather.into());
                let is_in_loop = times_run[operation.id as usize] > 1 && op != Op::Broadcast;
                let counts = read().any(|word| is_in_loop || word.counts);
                let word = Word { name, writer: Some((operation.span, index)), varies, counts, gathers };
                writes.extend(lane.write.map(|location| (location, word)));
                node.name = mix(node.name, name);
                node.varies |= varies;
                node.gathers = node.gathers.max(gathers);
            }
            for &producer in trace.dependences.producers(operation.span) {
                nodes[producer as usize].readers += 1;
            }
            nodes.push(node);
        }
        writes.drain(..).for_each(|(location, word)| words[location as usize] = word);
    });
    nodes
}

pub fn mix(a: u64, b: u64) -> u64 {
    let product = u128::from(a ^ 0x243F_6A88_85A3_08D3) * u128::from(b ^ 0x9E37_79B9_7F4A_7C15);
    (product >> 64) as u64 ^ product as u64
}

/// What each operation gave on one input: a hash of its result, or for a load of one word, its address.
struct Results<'a> {
    run: &'a Run,
    slots: &'a [u32],
    values: Vec<u32>,
    has_diverged: bool,
}

impl Observer for Results<'_> {
    fn is_watching(&self) -> bool {
        !self.has_diverged
    }

    fn watches_free_bundles(&self) -> bool {
        false
    }

    fn before(&mut self, step: Step) {
        for (id, slot) in self.run.program().costed_slots(step.bundle) {
            self.has_diverged |= self.slots.get(self.values.len()) != Some(&id);
            let pointer = slot.memory().and_then(|access| self.run.config().word(access.pointer));
            self.values.push(pointer.map_or(0, |word| step.core.scratch()[word as usize]));
        }
    }

    fn after(&mut self, step: Step) {
        let slots = Vec::from_iter(self.run.program().costed_slots(step.bundle));
        for (value, (_, slot)) in self.values.iter_mut().rev().zip(slots.into_iter().rev()) {
            if slot.memory().is_none() {
                let written = slot.write().into_iter().flat_map(|access| access.addresses());
                let words = written.filter_map(|at| self.run.config().word(at));
                *value =
                    words.fold(0, |hash, word| mix(hash, step.core.scratch()[word as usize].into())) as u32;
            }
        }
    }
}

/// For each distinct input that takes the same path as the run, what [`Results`] finds. The run's own comes first.
pub fn results(run: &Run, slots: &[u32]) -> Vec<Vec<u32>> {
    let others = run.other_memories.iter().filter(|&memory| *memory != run.memory);
    let of_input = |memory: &Vec<u32>| {
        let mut results =
            Results { run, slots, values: Vec::with_capacity(slots.len()), has_diverged: false };
        _ = Processor::new(&run.executable, memory.clone())
            .run_observed(run.cycle_limit.min(cyclelab_trace::MAX_SPANS as u64), &mut results);
        (!results.has_diverged && results.values.len() == slots.len()).then_some(results.values)
    };
    std::iter::once(&run.memory).chain(others).filter_map(of_input).collect()
}
