//! Things that run here, but that the real compiler may refuse or get wrong.

use cyclelab_source::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::lifetimes::{Life, LifeId, Lifetimes, NEVER};
use crate::program::{LoopMark, Memory, OpId, Operation, Program, Role, View};

/// The codes of the warnings that can explain a wrong result, the likeliest first.
pub const CORRUPTING_WARNINGS: [&str; 3] = ["allocation-overlap", "loop-rebinding", "unwritten-read"];
const MOST_OF_A_KIND: usize = 5;
/// Following each element of a larger tensor would make the answer wait.
const LARGEST_FOLLOWED: usize = 1 << 24;

/// For each element, the last op to touch it in some way.
enum Stamps {
    All(OpId),
    Each(Vec<OpId>),
}

struct Linter<'a> {
    program: &'a Program,
    lifetimes: &'a Lifetimes,
    /// For each `affine_range` that is running, its first op and the first of its present turn.
    loops: Vec<(OpId, OpId)>,
    /// The writes and the reads of each live tensor.
    stamps: FxHashMap<u32, [Stamps; 2]>,
    warnings: Vec<Diagnostic>,
    warned: FxHashSet<(&'static str, usize)>,
}

pub fn lint(program: &Program) -> Vec<Diagnostic> {
    let lifetimes = &Lifetimes::new(program);
    let mut last_uses = vec![0; program.tensors.len()];
    lifetimes.lives.iter().for_each(|life| last_uses[life.tensor as usize] = life.last);
    program.outputs.iter().for_each(|output| last_uses[output.tensor as usize] = NEVER);
    let (loops, stamps, warnings, warned) = Default::default();
    let mut linter = Linter { program, lifetimes, loops, stamps, warnings, warned };
    let mut marks = program.marks.iter().peekable();
    for op in program.op_ids() {
        while let Some((_, mark)) = marks.next_if(|mark| mark.0 == op) {
            match mark {
                LoopMark::For => linter.loops.push((op, op)),
                LoopMark::Next => linter.loops.last_mut().into_iter().for_each(|innermost| innermost.1 = op),
                LoopMark::End => _ = linter.loops.pop(),
            }
        }
        linter.follow(op);
        for view in program.views(op).filter(|view| last_uses[view.tensor as usize] == op) {
            linter.stamps.remove(&view.tensor);
        }
    }
    linter.find_overlaps();
    linter.find_unwritten_outputs();
    linter.warnings
}

impl Stamps {
    /// Visits the stamps on a view's elements, leaving out repeats in a row.
    fn visit(&self, view: &View, lifetimes: &Lifetimes, mut visit: impl FnMut(OpId)) {
        let mut last = None;
        match self {
            Self::All(op) => visit(*op),
            Self::Each(ops) => view.for_each_in(lifetimes.is_uniform(view), |position| {
                let op = ops[position as usize];
                if last.replace(op) != Some(op) {
                    visit(op);
                }
            }),
        }
    }

    fn stamp(&mut self, view: &View, lifetimes: &Lifetimes, op: OpId) {
        match self {
            _ if view.is_whole() => *self = Self::All(op),
            Self::All(earlier) => {
                *self = Self::Each(vec![*earlier; lifetimes.positions(view)]);
                self.stamp(view, lifetimes, op);
            }
            Self::Each(ops) => {
                view.for_each_in(lifetimes.is_uniform(view), |position| ops[position as usize] = op);
            }
        }
    }
}

impl Linter<'_> {
    fn follow(&mut self, op: OpId) {
        let (program, lifetimes) = (self.program, self.lifetimes);
        let target = program.target(op);
        let is_carried_along = !matches!(
            program.form(op).operation,
            Operation::Dma { .. } | Operation::Matmul { .. } | Operation::Reduce { .. }
        );
        // Accumulating is allowed in an `affine_range`.
        let updated = target.filter(|target| program.views(op).any(|it| it.is_read && it.is_same_as(target)));
        for view in program.views(op).skip(1).chain(program.views(op).take(1)) {
            if view.site.role == Role::Input && !view.is_written
                || lifetimes.positions(&view) > LARGEST_FOLLOWED
            {
                continue;
            }
            let is_update = updated.is_some_and(|updated| updated.is_same_as(&view));
            let [writes, reads] = self.stamps.entry(view.tensor).or_insert([const { Stamps::All(NEVER) }; 2]);
            let is_other_turn =
                |other: OpId| self.loops.iter().any(|&(first, turn)| (first..turn).contains(&other));
            let (mut is_unwritten, mut clash) = (false, None);
            writes.visit(&view, lifetimes, |writer| {
                is_unwritten |= writer == NEVER;
                let what =
                    if view.is_written { "write the same elements" } else { "read one another's elements" };
                clash = clash.or(is_other_turn(writer).then_some((writer, what)));
            });
            if view.is_written {
                reads.visit(&view, lifetimes, |reader| {
                    clash =
                        clash.or(is_other_turn(reader).then_some((reader, "read one another's elements")));
                });
                writes.stamp(&view, lifetimes, op);
            } else if !self.loops.is_empty() && !is_update {
                reads.stamp(&view, lifetimes, op);
            }

            let name = &view.site.name;
            if let Some((other, what)) = clash.filter(|_| !is_update) {
                let hint = "Make the tile inside the loop, or use `nl.sequential_range`.";
                let message = || format!("turns of an `affine_range` {what} of `{name}`");
                self.warn("loop-dependence", [op, other], message, hint);
            }
            // A masked load leaves a ragged tile, which may go through each step whole until a masked store.
            let is_ragged = view.site.role == Role::Result && is_carried_along;
            if is_unwritten && !view.is_written && view.site.role != Role::Zeroed && !is_ragged {
                let hint =
                    "They hold anything on the chip, and NaN here. Start from `nl.zeros`, or mask them out.";
                let message = || format!("this reads elements of `{name}` that nothing has written");
                self.warn("unwritten-read", [op, op], message, hint);
            }
        }
    }

    fn find_unwritten_outputs(&mut self) {
        let program = self.program;
        for view in program
            .outputs
            .iter()
            .map(|output| program.output_view(output))
            .filter(|view| view.site.role != Role::Input)
        {
            let mut is_unwritten = false;
            if let Some([writes, _]) = self.stamps.get(&view.tensor) {
                writes.visit(&view, self.lifetimes, |writer| is_unwritten |= writer == NEVER);
            }
            let warning = Diagnostic::warning(
                "unwritten-output",
                format!("part of `{}`, which the kernel returns, is never stored to", view.site.name),
            );
            self.warnings.extend(is_unwritten.then(|| {
                warning.hint("Does a loop stop short of a ragged edge?").at(program.site_places(view.site))
            }));
        }
    }

    /// Directly allocated tiles that share bytes while both are needed.
    fn find_overlaps(&mut self) {
        let (program, lifetimes) = (self.program, self.lifetimes);
        let bytes = |life: &Life| {
            let site = program.site(life.tensor);
            site.address
                .map(|start| (site.memory, u64::from(start)..u64::from(start) + site.partition_bytes()))
        };
        let mut live = Vec::<(LifeId, Memory, std::ops::Range<u64>)>::new();
        for (id, life) in (0..).zip(&lifetimes.lives) {
            let Some((memory, own)) = bytes(life) else { continue };
            live.retain(|&(other, ..)| lifetimes.life(other).last > life.first);
            let shares = |other: &&(_, Memory, std::ops::Range<u64>)| {
                other.1 == memory && other.2.start < own.end && own.start < other.2.end
            };
            let Some((other, _, theirs)) = live.iter().find(shares).cloned() else {
                live.push((id, memory, own));
                continue;
            };
            let [earlier, later] = [lifetimes.life(other), life].map(|life| program.site(life.tensor));
            let message = || {
                let (first, end) = (own.start.max(theirs.start), own.end.min(theirs.end));
                let [earlier, later] = [earlier, later].map(|site| match program.site_places(site).first() {
                    Some(place) => format!("`{}` (line {})", site.name, place.line),
                    None => format!("`{}`", site.name),
                });
                let memory = memory.name();
                format!(
                    "{later} overwrites {earlier} while it is still needed: both are allocated at bytes {first} to {} of each {memory} partition",
                    end - 1
                )
            };
            let hint =
                "Start each tensor where the one before it ends, and give it enough tiles to rotate through.";
            if let Some(warning) = self.warn("allocation-overlap", [life.first; 2], message, hint) {
                warning.places = program.site_places(later);
            }
        }
    }

    /// Once for each line, at the first of `ops`.
    fn warn(
        &mut self,
        code: &'static str,
        [op, other]: [OpId; 2],
        message: impl FnOnce() -> String,
        hint: &str,
    ) -> Option<&mut Diagnostic> {
        let is_new = self.warned.insert((code, self.program.origin(op).index()));
        if !is_new || self.warnings.iter().filter(|warning| warning.code == code).count() >= MOST_OF_A_KIND {
            return None;
        }
        let [own, others] = [op, other].map(|op| self.program.places(op));
        let also = others
            .first()
            .filter(|&place| Some(place) != own.first())
            .map(|it| format!(", with line {}", it.line));
        let warning = Diagnostic::warning(code, message() + &also.unwrap_or_default()).hint(hint).at(own);
        (!self.warnings.contains(&warning)).then(|| self.warnings.push_mut(warning))
    }
}
