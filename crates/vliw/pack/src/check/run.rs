//! Runs some bundles on symbols, by the machine's rules: every slot reads, and then all of them write.

use std::ops::Range;

use cyclelab_vliw::{Config, Engine, Op, Program, Slot};
use rustc_hash::FxHashMap;

use super::memory::Memory;
use super::terms::{Id, Term, Terms};

/// All that can be seen of a block, apart from scratch and memory.
#[derive(Default, PartialEq)]
pub struct Effects {
    /// Branches, pauses and `trace_write`, in order, each with what it reads.
    events: Vec<(Op, Option<Id>)>,
    /// The values that debug slots check, and those that a fault could come from, in any order. Each has the
    /// operation that watches it, and a debug slot's other operands.
    watched: Vec<(Op, [i32; 2], Id)>,
}

/// The result of running one version of a block on symbols.
pub struct Run<'a> {
    program: &'a Program,
    pub scratch: Vec<Id>,
    /// What has been written to temporaries, which only the original program may do.
    pub temporaries: FxHashMap<i64, Id>,
    /// For each word, whether what it held at the start was read.
    pub is_needed: Vec<bool>,
    pub memory: Memory,
    pub effects: Effects,
    /// How many of its bundles the machine would refuse.
    pub faults: usize,
    pub branches_early: bool,
}

impl<'a> Run<'a> {
    pub fn new(
        terms: &mut Terms,
        memory: Memory,
        program: &'a Program,
        bundles: Range<u32>,
        config: &Config,
    ) -> Self {
        let size = config.scratch_words;
        let mut run = Self {
            program,
            scratch: (0..size).collect(),
            temporaries: FxHashMap::default(),
            is_needed: vec![false; size as usize],
            memory,
            effects: Effects::default(),
            faults: 0,
            branches_early: false,
        };
        let mut has_branched = false;
        for bundle in bundles {
            let is_overfull = program
                .engine_lists(bundle)
                .any(|it| config.overfull(it[0].engine(), it.len() as u32).is_some());
            run.faults += usize::from(is_overfull || program.malformed(bundle).is_some());
            run.branches_early |= has_branched && !program.bundle(bundle).is_empty();
            has_branched |= program.bundle(bundle).iter().any(|slot| slot.op.is_branch());
            run.bundle(terms, program.bundle(bundle), config);
        }
        run.effects.watched.sort_unstable();
        run
    }

    fn bundle(&mut self, terms: &mut Terms, slots: &[Slot], config: &Config) {
        for &Slot { args: [word, low, end, _], .. } in slots.iter().filter(|slot| slot.op == Op::Assume) {
            let value = self.read(terms, config, word.into());
            terms.assume(value, low as u32, (end as u32).wrapping_sub(1));
        }
        let (mut writes, mut stores) = (Vec::new(), Vec::new());
        for (slot, lane) in slots.iter().flat_map(|slot| (0..slot.lanes()).map(move |lane| (slot, lane))) {
            let mut inputs = [0; 3];
            for (input, read) in inputs.iter_mut().zip(slot.reads()) {
                *input = self.read(terms, config, read.lane(lane));
            }
            if let Some(value) = self.evaluate(terms, slot, inputs, lane as u32) {
                writes.extend(slot.write().map(|written| (written.lane(lane), value)));
            } else if slot.engine() == Engine::Store {
                stores.push((inputs[0], lane as u32, inputs[1]));
            }
        }
        for (address, value) in writes {
            match config.word(address) {
                Some(word) => self.scratch[word as usize] = value,
                None if self.program.names.is_temporary(address) => {
                    _ = self.temporaries.insert(address, value);
                }
                None => self.faults += 1,
            }
        }
        stores.into_iter().for_each(|(address, lane, value)| self.memory.store(terms, address, lane, value));
    }

    fn read(&mut self, terms: &mut Terms, config: &Config, address: i64) -> Id {
        let Some(word) = config.word(address) else {
            return self.temporaries.get(&address).copied().unwrap_or_else(|| {
                self.faults += 1;
                terms.id(Term::Other(address))
            });
        };
        self.is_needed[word as usize] |= self.scratch[word as usize] == word;
        self.scratch[word as usize]
    }

    /// Gives what one lane writes to scratch, and notes what else can be seen of it. Every operation is named
    /// here, so that a new one cannot pass for another.
    fn evaluate(&mut self, terms: &mut Terms, slot: &Slot, [a, b, c]: [Id; 3], lane: u32) -> Option<Id> {
        use Op::*;
        let number = |terms: &mut Terms, operand: usize| terms.id(Term::Number(slot.args[operand] as u32));
        self.effects.watched.extend(slot.op.is_division().then_some((Div, [0; 2], b)));
        let term = match slot.op {
            Add | Sub | Mul | Xor | And | Or | Less | Equal | Shl | Shr | Div | CeilDiv | Rem | VAdd
            | VSub | VMul | VXor | VAnd | VOr | VLess | VEqual | VShl | VShr | VDiv | VCeilDiv | VRem => {
                Term::Binary(slot.op.name(), a, b)
            }
            Const => return Some(number(terms, 1)),
            Load | LoadOffset | VLoad => {
                self.effects.watched.push((Load, [0; 2], a));
                return Some(self.memory.load(terms, a, lane));
            }
            AddImm => Term::Binary("+", a, number(terms, 2)),
            Broadcast => Term::Copy(a),
            MultiplyAdd => Term::Binary("+", terms.id(Term::Binary("*", a, b)), c),
            Select | VSelect => Term::Select(a, b, c),
            CoreId => Term::Other(0),
            Jump | JumpIndirect | CondJump | CondJumpRel | Halt | Pause | TraceWrite => {
                self.effects.events.push((slot.op, slot.reads().next().map(|_| a)));
                return None;
            }
            Compare | VCompare | Assume => {
                self.effects.watched.push((slot.op, [slot.args[1], slot.args[2]], a));
                return None;
            }
            Store | VStore | Comment => return None,
        };
        Some(terms.id(term))
    }
}
