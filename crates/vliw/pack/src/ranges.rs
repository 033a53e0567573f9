//! The range that each word can be in, whatever the input. That bounds each load's and store's address.

use std::collections::BTreeMap;

use cyclelab_vliw::{Config, Op, Program, Slot};
use rustc_hash::FxHashMap;

use crate::Options;
use crate::blocks::{Block, Layout};
use crate::interval::{Bounds, Interval};
use crate::items::Addresses;

#[derive(Clone, Copy)]
struct Value {
    range: Interval,
    /// A number that is different for each result, so that a comparison can name what it compared.
    id: u32,
    /// For the result of `a < b`, the id and the bounds of `a` and of `b`.
    compared: Option<[(u32, Bounds); 2]>,
}

const UNKNOWN: Value = Value { range: Interval::ANY, id: 0, compared: None };

impl Value {
    /// The range of `value` wherever this condition `is_true`.
    fn narrow(self, value: Value, is_true: bool) -> Interval {
        let Some([(a, (a0, a1)), (b, (b0, b1))]) = self.compared else { return value.range };
        match is_true {
            true if value.id == a => value.range.within((0, b1.saturating_sub(1))),
            true if value.id == b => value.range.within((a0.saturating_add(1), u32::MAX)),
            false if value.id == a => value.range.within((b0, u32::MAX)),
            false if value.id == b => value.range.within((0, a1)),
            _ => value.range,
        }
    }

    /// Multiplying by a comparison is a select between the other factor and 0.
    fn times(self, other: Value) -> Interval {
        other.narrow(self, true).apply("*", self.narrow(other, true))
    }
}

pub struct Ranges<'a> {
    program: &'a Program,
    config: Config,
    scratch: Vec<Value>,
    temporaries: FxHashMap<i64, Value>,
    memory: BTreeMap<u32, Interval>,
    /// Scratch at the top of any block that is jumped to, once the program has stopped running straight.
    settled: Option<Vec<Interval>>,
    is_entered_anywhere: bool,
    last_id: u32,
}

impl<'a> Ranges<'a> {
    pub fn new(program: &'a Program, layout: &Layout, Options { config, memory, .. }: Options) -> Self {
        let known = (0..).zip(memory).filter_map(|(at, &word)| Some((at, Interval::exactly(word?))));
        Self {
            program,
            config,
            scratch: vec![Value { range: Interval::exactly(0), ..UNKNOWN }; config.scratch_words as usize],
            temporaries: FxHashMap::default(),
            memory: known.collect(),
            settled: None,
            is_entered_anywhere: layout.keeps_indices,
            last_id: 0,
        }
    }

    /// Steps through a block, and gives the bounds on the address of each load and store, by its slot's id.
    /// Blocks must be passed in program order.
    pub fn follow(&mut self, block: &Block) -> Addresses {
        let program = self.program;
        if block.is_target {
            self.settle(block.bundles.start);
            self.memory.clear();
        }
        // A block's comparisons say nothing about the next one's values.
        for word in 0..self.scratch.len() {
            let settled = self.settled.as_ref().filter(|_| block.is_target);
            let range = settled.map_or(self.scratch[word].range, |settled| settled[word]);
            self.scratch[word] = self.fresh(range);
        }
        let (mut addresses, mut writes, mut stores) = (FxHashMap::default(), Vec::new(), Vec::new());
        for bundle in block.bundles.clone() {
            for slot in program.bundle(bundle).iter().filter(|slot| slot.op == Op::Assume) {
                let (value, [word, low, end, _]) = (self.input(slot, 0, 0), slot.args);
                let range = value.range.within((low as u32, (end as u32).wrapping_sub(1)));
                self.set(word.into(), Value { range, ..value });
            }
            for (id, slot) in program.costed_slots(bundle) {
                if let Some(access) = slot.memory() {
                    let (first, last) = self.word(access.pointer).range.bounds();
                    addresses.insert(id, (first, last));
                    for lane in (0..access.words).filter(|_| access.is_store) {
                        let reach = [first, last].map(|end| end.saturating_add(lane.into()));
                        stores.push((reach, self.input(slot, 1, lane.into()).range));
                    }
                }
                for (lane, word) in slot.write().into_iter().flat_map(|access| access.addresses().enumerate())
                {
                    writes.push((word, self.result(slot, lane)));
                }
            }
            writes.drain(..).for_each(|(word, value)| self.set(word, value));
            for ([first, last], range) in stores.drain(..) {
                self.memory.extract_if(first..=last, |_, _| true).for_each(drop);
                self.memory.extend((first == last).then_some((first, range)));
            }
        }
        if program.bundle(block.bundles.end - 1).iter().any(|slot| slot.op.is_branch()) {
            self.settle(block.bundles.end);
        }
        addresses
    }

    /// Works out, once, what is known of scratch wherever a jump lands: only the words that nothing writes
    /// from `bundle` on.
    fn settle(&mut self, bundle: u32) {
        if self.settled.is_none() {
            let range = |value: &Value| if self.is_entered_anywhere { Interval::ANY } else { value.range };
            let mut settled = Vec::from_iter(self.scratch.iter().map(range));
            let later = (bundle..self.program.bundle_count()).flat_map(|bundle| self.program.bundle(bundle));
            let written = later.filter_map(Slot::write).flat_map(|access| access.addresses());
            written
                .filter_map(|word| self.config.word(word))
                .for_each(|word| settled[word as usize] = Interval::ANY);
            self.settled = Some(settled);
        }
    }

    fn fresh(&mut self, range: Interval) -> Value {
        self.last_id += 1;
        Value { range, id: self.last_id, compared: None }
    }

    fn word(&self, address: i64) -> Value {
        match self.config.word(address) {
            Some(word) => self.scratch[word as usize],
            None => self.temporaries.get(&address).copied().unwrap_or(UNKNOWN),
        }
    }

    fn set(&mut self, address: i64, value: Value) {
        match self.config.word(address) {
            Some(word) => self.scratch[word as usize] = value,
            None if self.program.names.is_temporary(address) => _ = self.temporaries.insert(address, value),
            None => {}
        }
    }

    fn input(&self, slot: &Slot, operand: usize, lane: usize) -> Value {
        slot.access(operand).map_or(UNKNOWN, |access| self.word(access.lane(lane)))
    }

    fn result(&mut self, slot: &Slot, lane: usize) -> Value {
        let [a, b, c] = [1, 2, 3].map(|operand| self.input(slot, operand, lane));
        let number = |operand: usize| Interval::exactly(slot.args[operand] as u32);
        let (least, most) = a.range.bounds();
        let range = match slot.op {
            Op::Const => number(1),
            Op::AddImm => a.range.apply("+", number(2)),
            Op::Broadcast => a.range,
            Op::Or | Op::VOr if a.id == b.id && a.id != UNKNOWN.id => a.range,
            Op::Mul | Op::VMul => a.times(b),
            Op::MultiplyAdd => a.times(b).apply("+", c.range),
            Op::Select | Op::VSelect if least > 0 => a.narrow(b, true),
            Op::Select | Op::VSelect if most == 0 => a.narrow(c, false),
            Op::Select | Op::VSelect => a.narrow(b, true).either(a.narrow(c, false)),
            Op::Load | Op::LoadOffset | Op::VLoad if least == most => {
                self.memory.get(&least.saturating_add(lane as u32)).copied().unwrap_or(Interval::ANY)
            }
            op => a.range.apply(op.name(), b.range),
        };
        let is_comparison =
            matches!(slot.op, Op::Less | Op::VLess) && a.id != UNKNOWN.id && b.id != UNKNOWN.id;
        let compared = is_comparison.then(|| [a, b].map(|it| (it.id, it.range.bounds())));
        Value { compared, ..self.fresh(range) }
    }
}
