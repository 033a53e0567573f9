//! Moves loads ahead of the work before them, so that their latency is spent on that work.

use std::collections::VecDeque;

use rustc_hash::FxHashMap;

use super::provenance::Provenances;
use crate::kernel::{Instruction, Op, Provenance, Register};

/// How many words may have been loaded ahead of their places, from global memory and from shared memory.
const WORDS_AHEAD: [u32; 2] = [32, 12];
/// How many instructions a load may move past.
const FURTHEST: usize = 512;

pub(super) fn move_loads_early(code: &mut Vec<Instruction>, provenances: &Provenances) {
    let stretches = code.split_inclusive(|it| it.op.ends_stretch());
    *code = stretches.flat_map(|stretch| Scheduler::new(stretch, provenances).run()).collect();
}

struct Scheduler<'a> {
    stretch: &'a [Instruction],
    provenances: &'a Provenances<'a>,
    /// The place of the instruction that gives each register, but for variables' own.
    givers: FxHashMap<Register, usize>,
    is_placed: Vec<bool>,
    placed: Vec<Instruction>,
}

impl<'a> Scheduler<'a> {
    fn new(stretch: &'a [Instruction], provenances: &'a Provenances) -> Self {
        let givers = stretch.iter().enumerate().filter(|(_, it)| it.op != Op::Set);
        let givers = givers.flat_map(|(at, it)| it.outputs.iter().map(move |&output| (output, at))).collect();
        Self { stretch, provenances, givers, is_placed: vec![false; stretch.len()], placed: Vec::new() }
    }

    fn run(mut self) -> Vec<Instruction> {
        let stretch = self.stretch;
        let kind = |at: usize| match stretch[at].op {
            Op::Load(access) if !access.is_volatile => {
                Some(usize::from(self.provenances.of(&stretch[at]) == Provenance::SHARED))
            }
            _ => None,
        };
        let kinds = Vec::from_iter((0..stretch.len()).map(kind));
        let mut queues = [0, 1].map(|wanted| {
            (0..stretch.len()).filter(|&at| kinds[at] == Some(wanted)).collect::<VecDeque<_>>()
        });
        let mut words_ahead = [0; 2];
        for now in 0..stretch.len() {
            for (queue, (ahead, limit)) in queues.iter_mut().zip(words_ahead.iter_mut().zip(WORDS_AHEAD)) {
                while let Some(&load) =
                    queue.front().filter(|&&load| load == now || *ahead < limit && load - now < FURTHEST)
                {
                    let mut needed = Vec::new();
                    if self.gather(load, now, &mut needed).is_none() {
                        break;
                    }
                    needed.into_iter().for_each(|at| self.place(at));
                    *ahead += stretch[load].bytes().div_ceil(4);
                    queue.pop_front();
                }
            }
            self.place(now);
            if let Some(kind) = kinds[now] {
                words_ahead[kind] = words_ahead[kind].saturating_sub(stretch[now].bytes().div_ceil(4));
            }
        }
        self.placed
    }

    fn place(&mut self, at: usize) {
        if !std::mem::replace(&mut self.is_placed[at], true) {
            self.placed.push(self.stretch[at]);
        }
    }

    /// Lists an instruction and those that it needs, in order, if they can all be moved to the place `now`.
    fn gather(&self, at: usize, now: usize, needed: &mut Vec<usize>) -> Option<()> {
        const LONGEST_ADDRESS: usize = 24;
        let instruction = &self.stretch[at];
        let mut passed = self.stretch[now..at].iter();
        let may_move = match instruction.op {
            Op::Load(_) if needed.is_empty() => !passed
                .any(|it| matches!(it.op, Op::Store(_)) && self.provenances.may_overlap(instruction, it)),
            Op::Get => !passed.any(|it| it.op == Op::Set && it.outputs[0] == instruction.inputs[0]),
            op => op.is_pure(),
        };
        (may_move && needed.len() < LONGEST_ADDRESS).then_some(())?;
        needed.push(at);
        for &giver in instruction.inputs.iter().filter_map(|input| self.givers.get(input)) {
            if !self.is_placed[giver] && !needed.contains(&giver) {
                self.gather(giver, now, needed)?;
            }
        }
        needed.sort_unstable();
        Some(())
    }
}
