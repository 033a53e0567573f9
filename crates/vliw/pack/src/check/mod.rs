//! Proves that a packed program does what its original did. It takes nothing from the packer but where
//! the blocks lie, and checks that too.
//!
//! Both versions of a block are run on symbols. They must store the same terms, leave by the same
//! branch, and differ only in scratch words that no later block reads before writing.

mod memory;
mod run;
mod span;
mod terms;
#[cfg(test)]
mod tests;

use std::ops::Range;

use cyclelab_vliw::{BundleKind, Config, Op, Program};

use self::memory::{Known, Memory};
use self::run::Run;
use self::span::{Span, UNKNOWN};
use self::terms::Terms;

/// How often the original of a block may be run, to learn its zones and what follows from its assumptions.
const MAX_RUNS: usize = 8;

/// The statement to be proved: that a packed program does, block by block, what its original did.
pub struct Claim<'a> {
    /// The original program, then the packed one.
    pub programs: [&'a Program; 2],
    /// The first bundle of each block: in the original, then in the packed program.
    pub blocks: Vec<(u32, u32)>,
    /// Whether the words that the original uses must end the same.
    pub keeps_scratch: bool,
}

/// Where each direct jump of a program is, and where it goes.
fn jumps(program: &Program) -> impl Iterator<Item = (u32, i64)> {
    (0..program.bundle_count()).flat_map(move |at| {
        program.bundle(at).iter().filter_map(move |slot| match slot.op {
            Op::Jump => Some((at, slot.operand(0))),
            Op::CondJump => Some((at, slot.operand(1))),
            Op::CondJumpRel => Some((at, slot.operand(1) + i64::from(at) + 1)),
            _ => None,
        })
    })
}

fn ensure(is_so: bool, block: usize, otherwise: &str) -> Result<(), String> {
    if is_so { Ok(()) } else { Err(format!("block {block} {otherwise}")) }
}

impl Claim<'_> {
    fn bundles(&self, block: usize) -> [Range<u32>; 2] {
        let [original, packed] = self.programs.map(Program::bundle_count);
        let (start, end) =
            (self.blocks.get(block), self.blocks.get(block + 1).copied().unwrap_or((original, packed)));
        start.map_or([original..original, packed..packed], |start| [start.0..end.0, start.1..end.1])
    }

    /// Gives, for each direct jump, its block and the one that it goes to. One past the last block stands for
    /// the end of the program.
    fn edges(&self) -> Result<Vec<(usize, usize)>, String> {
        let block_of = |bundle: i64| self.blocks.partition_point(|start| i64::from(start.0) < bundle);
        let edge = |((from, to), (packed_from, packed_to)): ((u32, i64), (u32, i64))| {
            let (from, target) = (block_of(i64::from(from) + 1) - 1, block_of(to));
            let [own, packed] = self.bundles(target).map(|bundles| i64::from(bundles.start));
            let is_same = own == to.min(self.programs[0].bundle_count().into()) && packed == packed_to;
            ensure(is_same && self.bundles(from)[1].contains(&packed_from), from, "jumps elsewhere")
                .map(|()| (from, target))
        };
        jumps(self.programs[0]).zip(jumps(self.programs[1])).map(edge).collect()
    }

    /// Runs the original of a block until that teaches nothing new of its addresses, and then the packed one.
    fn run_both(&self, block: usize, terms: &mut Terms, known: &Known, config: &Config) -> [Run<'_>; 2] {
        let run = |terms: &mut Terms, side: usize, zones: &[[u32; 2]]| {
            let memory = Memory::new(terms, known.clone(), zones.to_vec());
            Run::new(terms, memory, self.programs[side], self.bundles(block)[side].clone(), config)
        };
        let (mut zones, mut narrowings) = (Vec::new(), 0);
        // With no zones, a load would seem to pass every uncertain store, so the first run has one for all of memory.
        let mut before = run(terms, 0, &[[0, u32::MAX]]);
        if before.memory.scattered.is_empty() && terms.narrowings == 0 {
            return [before, run(terms, 1, &[[0, u32::MAX]])];
        }
        for _ in 1..MAX_RUNS {
            if (&zones, narrowings) == (&before.memory.scattered, terms.narrowings) {
                break;
            }
            (zones, narrowings) = (before.memory.scattered, terms.narrowings);
            before = run(terms, 0, &zones);
        }
        [before, run(terms, 1, &zones)]
    }

    pub fn prove(&self, config: &Config, memory: &[Option<u32>]) -> Result<(), String> {
        let (original, edges, size) = (self.programs[0], self.edges()?, config.scratch_words as usize);
        let is_indirect = original.slots().iter().any(|slot| slot.op == Op::JumpIndirect);
        let mut is_landed_on = vec![is_indirect; self.blocks.len() + 1];
        edges.iter().for_each(|edge| is_landed_on[edge.1] = true);
        let backward = edges.iter().filter(|(from, to)| to <= from).map(|&(_, to)| to);
        let loop_start = backward.chain(is_indirect.then_some(0)).min();

        let mut scratch: Vec<Span> = vec![Span::between(0, 0); size];
        let mut known: Known =
            (0..).zip(memory).filter_map(|(at, &word)| Some((at, Span::between(word?, word?)))).collect();
        let mut invariant = is_indirect.then(|| vec![UNKNOWN; size]);
        // For each word: the first block to leave it different, and the last to depend on what it held.
        let (mut spoiled, mut needed) = (vec![None; size], vec![None; size]);
        let mut is_used = vec![false; size];
        for (block, &is_landed_on) in is_landed_on.iter().enumerate().take(self.blocks.len()) {
            let bundles = self.bundles(block);
            let last = bundles[0].start.checked_sub(1).map_or(&[][..], |last| original.bundle(last));
            let has_branched = last.iter().any(|slot| slot.op.is_branch());
            if invariant.is_none() && (is_landed_on || has_branched) {
                invariant = Some(unchanging(original, bundles[0].start, &scratch, config));
            }
            if let Some(invariant) = invariant.as_ref().filter(|_| is_landed_on) {
                (scratch, known) = (invariant.clone(), Default::default());
            }
            let mut terms = Terms::new(&scratch);
            let [before, after] = self.run_both(block, &mut terms, &known, config);
            let cycles = |side: usize| {
                bundles[side].clone().filter(|&at| self.programs[side].kind(at) != BundleKind::Free).count()
            };
            ensure(cycles(1) <= cycles(0) || !before.temporaries.is_empty(), block, "is longer")?;
            ensure(after.temporaries.is_empty(), block, "still has temporaries")?;
            ensure(!is_indirect || bundles[0] == bundles[1], block, "has moved")?;
            ensure(before.faults == after.faults, block, "has other faults")?;
            ensure(before.effects == after.effects, block, "has other effects")?;
            let is_memory_same = before.memory.contents == after.memory.contents;
            let are_known = [&before, &after].iter().all(|run| !run.memory.has_store_outside_zones);
            ensure(is_memory_same && are_known, block, "stores other values")?;
            ensure(!before.branches_early && !after.branches_early, block, "branches before its end")?;
            for word in 0..size {
                spoiled[word] =
                    spoiled[word].or((before.scratch[word] != after.scratch[word]).then_some(block));
                needed[word] =
                    (before.is_needed[word] || after.is_needed[word]).then_some(block).or(needed[word]);
                is_used[word] |= before.is_needed[word] || before.scratch[word] != word as u32;
            }
            (scratch, known) =
                (before.scratch.iter().map(|&id| terms.span(id)).collect(), before.memory.known);
        }
        for (word, block) in spoiled.into_iter().enumerate().filter_map(|(word, block)| Some((word, block?)))
        {
            let first_after = loop_start.filter(|&start| start <= block).unwrap_or(block + 1);
            let is_seen = needed[word] >= Some(first_after) || (self.keeps_scratch && is_used[word]);
            ensure(!is_seen, block, &format!("leaves scratch word {word} different"))?;
        }
        Ok(())
    }
}

/// What is still known of scratch however the bundles from `start` on are run.
fn unchanging(program: &Program, start: u32, scratch: &[Span], config: &Config) -> Vec<Span> {
    let mut spans = scratch.to_vec();
    for written in
        (start..program.bundle_count()).flat_map(|at| program.bundle(at)).filter_map(|slot| slot.write())
    {
        written.addresses().filter_map(|at| config.word(at)).for_each(|word| spans[word as usize] = UNKNOWN);
    }
    spans
}
