//! Warnings about things that run here, but that the real compiler may refuse or get wrong.

use std::collections::BTreeMap;
use std::ops::Range;

use cyclelab_source::Diagnostic;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::PARTITIONS;
use crate::chip::QUADRANT;
use crate::lifetimes::{Life, LifeId, Lifetimes, NEVER};
use crate::program::{Access, Memory, OpId, Operation, Package, Program, Role, RunningLoops, View};

/// The codes of the warnings that can explain a wrong result, the likeliest first.
pub const CORRUPTING_WARNINGS: [&str; 3] = ["allocation-overlap", "loop-rebinding", "unwritten-read"];
const MAX_WARNINGS_PER_CODE: usize = 5;
/// The most elements that a tensor may have and be followed one by one. More would delay the verdict.
const MAX_FOLLOWED_ELEMENTS: usize = 1 << 24;
/// The most visits to elements in all. Past this or `MAX_STAMPS`, no element is followed any further.
const MAX_VISITS: usize = 1 << 30;
/// The most stamps that are held at once.
const MAX_STAMPS: usize = 1 << 26;

/// For each element, the last op to touch it in some way.
enum Stamps {
    All(OpId),
    Each(Vec<OpId>),
}

struct Linter<'a> {
    program: &'a Program,
    lifetimes: &'a Lifetimes,
    loops: RunningLoops<'a>,
    /// For each live tensor, the stamps of its writes and then those of its reads.
    stamps: FxHashMap<u32, [Stamps; 2]>,
    stamp_count: usize,
    /// The last op at which the two cores met, if they have.
    last_meeting: Option<OpId>,
    visits: usize,
    warnings: Vec<Diagnostic>,
    warned: FxHashSet<(&'static str, usize)>,
}

/// Warns of what the real compiler may refuse or get wrong: dependences between an `affine_range`'s turns,
/// unwritten elements, races between cores, overlapping direct allocations and misaligned partitions.
pub fn lint(program: &Program) -> Vec<Diagnostic> {
    lint_with(program, &Lifetimes::new(program))
}

pub(crate) fn lint_with(program: &Program, lifetimes: &Lifetimes) -> Vec<Diagnostic> {
    let mut last_uses = vec![0; program.tensors.len()];
    lifetimes.lives.iter().for_each(|life| last_uses[life.tensor as usize] = life.last);
    program.outputs.iter().for_each(|output| last_uses[output.tensor as usize] = NEVER);
    let (stamps, warnings, warned) = Default::default();
    let loops = RunningLoops::new(program);
    let mut linter = Linter {
        program,
        lifetimes,
        loops,
        stamps,
        stamp_count: 0,
        last_meeting: None,
        visits: 0,
        warnings,
        warned,
    };
    for op in program.op_ids() {
        linter.loops.advance_to(op);
        linter.find_misalignment(op);
        if linter.is_over_budget() {
            continue;
        }
        linter.follow(op);
        if linter.is_over_budget() {
            let message =
                "from here on, the kernel is too large to follow for loop dependences and unwritten elements";
            linter.warnings.push(Diagnostic::note("not-followed", message).at(program.places(op)));
            continue;
        }
        for view in program.views(op).filter(|view| last_uses[view.tensor as usize] == op) {
            linter.stamp_count -=
                linter.stamps.remove(&view.tensor).iter().flatten().map(Stamps::count).sum::<usize>();
        }
    }
    // In today's package, placing two tiles at one address is the way to make them alias.
    if program.first_direct_site().is_some() {
        for first in (0..PARTITIONS).step_by(QUADRANT as usize) {
            linter.find_overlaps(first..first + QUADRANT);
        }
    }
    linter.find_unwritten_outputs();
    linter.warnings
}

impl Stamps {
    fn count(&self) -> usize {
        if let Self::Each(ops) = self { ops.len() } else { 0 }
    }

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
    fn is_over_budget(&self) -> bool {
        self.visits > MAX_VISITS || self.stamp_count > MAX_STAMPS
    }

    /// Counts the visits that following a view takes, and says whether they are within the budget.
    fn afford(&mut self, view: &View) -> bool {
        let is_divided = || self.stamps.get(&view.tensor).into_iter().flatten().any(|it| it.count() > 0);
        if !view.is_whole() || (self.stamp_count > 0 && is_divided()) {
            self.visits = self.visits.saturating_add(self.lifetimes.visits(view));
        }
        !self.is_over_budget()
    }

    fn find_misalignment(&mut self, op: OpId) {
        let Some(view) = self.program.misaligned_views(op).next() else { return };
        let (name, first) = (&view.site.name, view.first_partition());
        let message =
            || format!("this moves data between partitions, with `{name}` starting at partition {first}");
        let hint = "An engine starts at partition 0, at 64 for up to 64, or at 32 or 96 for up to 32. The time \
                    here includes a transfer that realigns it: `nisa.dma_copy` can start anywhere.";
        self.warn("partition-start", [op, op], message, hint);
    }

    fn follow(&mut self, op: OpId) {
        let (program, lifetimes) = (self.program, self.lifetimes);
        let form = program.form(op);
        let is_exchange =
            || program.views(op).any(|view| view.site.is_on_chip() && view.site.core != form.core);
        if matches!(form.operation, Operation::Barrier(_)) || is_exchange() {
            self.last_meeting = Some(op);
        }
        let is_carried_along = form.operation.row().has.carries_unwritten;
        // An `affine_range` allows only the reductions that the compiler is told of: not `t[...] = t + x`.
        let is_reduction = form.is_loop_reduction || form.reads_results || form.reduction.is_some();
        let is_read_too = |target: &View| program.views(op).any(|it| it.is_read && it.is_same_as(target));
        let updated = program.results(op).find(|target| is_reduction && is_read_too(target));
        for view in program.uses(op) {
            if matches!(view.site.role, Role::Input | Role::Constant) && !view.is_written
                || view.access != Access::Plain
                || lifetimes.positions(&view) > MAX_FOLLOWED_ELEMENTS
            {
                continue;
            } else if !self.afford(&view) {
                return;
            }
            let is_update = updated.is_some_and(|updated| updated.is_same_as(&view));
            let [writes, reads] = self.stamps.entry(view.tensor).or_insert([const { Stamps::All(NEVER) }; 2]);
            let stamps_before = writes.count() + reads.count();
            let is_other_turn =
                |other: OpId| self.loops.earlier_turns().iter().any(|ops| ops.contains(&other));
            let (mut is_unwritten, mut clash, mut racer) = (false, None, None);
            let [same_writes, crossed_reads] = ["write the same elements", "read one another's elements"];
            writes.visit(&view, lifetimes, |writer| {
                is_unwritten |= writer == NEVER;
                if writer != NEVER
                    && Some(writer) > self.last_meeting
                    && program.form(writer).core != form.core
                {
                    racer = Some(writer);
                }
                let what = if view.is_written { same_writes } else { crossed_reads };
                clash = clash.or(is_other_turn(writer).then_some((writer, what)));
            });
            if view.is_written {
                reads.visit(&view, lifetimes, |reader| {
                    clash = clash.or(is_other_turn(reader).then_some((reader, crossed_reads)));
                });
                writes.stamp(&view, lifetimes, op);
            } else if !self.loops.earlier_turns().is_empty() && !is_update {
                reads.stamp(&view, lifetimes, op);
            }
            let stamps_after = writes.count() + reads.count();
            self.stamp_count = self.stamp_count + stamps_after - stamps_before;
            self.visits += stamps_after.saturating_sub(stamps_before);

            let name = &view.site.name;
            if let Some((other, what)) = clash.filter(|_| !is_update) {
                let hint = "Make the tile inside the loop, or use `nl.sequential_range`. To reduce over the turns, use `nl.loop_reduce`.";
                let message = || format!("turns of an `affine_range` {what} of `{name}`");
                self.warn("loop-dependence", [op, other], message, hint);
            }
            if let Some(writer) = racer.filter(|_| !view.is_written) {
                let hint = "Have both cores call `nisa.core_barrier` on it, between the write and the read.";
                let message = || format!("this read of `{name}` races with the other core's write");
                self.warn("core-race", [op, writer], message, hint);
            }
            // A masked load leaves a ragged tile, which may go through each step whole until a masked store.
            let is_ragged = view.site.role == Role::Result && is_carried_along;
            if is_unwritten
                && !view.is_written
                && view.site.role != Role::Zeroed
                && !form.operation.row().has.merges
                && view.site.address.is_none_or(|_| program.package == Package::Old)
                && !is_ragged
            {
                let hint =
                    "They hold anything on the chip, and NaN here. Start from `nl.zeros`, or mask them out.";
                let message = || format!("this reads elements of `{name}` that nothing has written");
                self.warn("unwritten-read", [op, op], message, hint);
            }
        }
    }

    fn find_unwritten_outputs(&mut self) {
        let (program, lifetimes) = (self.program, self.lifetimes);
        for view in program.outputs.iter().map(|output| program.output_view(output)) {
            let is_followed = view.site.role != Role::Input && view.access == Access::Plain;
            if !is_followed || lifetimes.positions(&view) > MAX_FOLLOWED_ELEMENTS || !self.afford(&view) {
                continue;
            }
            let mut is_unwritten = false;
            if let Some([writes, _]) = self.stamps.get(&view.tensor) {
                writes.visit(&view, lifetimes, |writer| is_unwritten |= writer == NEVER);
            }
            if is_unwritten {
                let message =
                    format!("part of `{}`, which the kernel returns, is never stored to", view.site.name);
                let warning = Diagnostic::warning("unwritten-output", message)
                    .hint("Does a loop stop short of a ragged edge?");
                self.warnings.push(warning.at(program.site_places(view.site)));
            }
        }
    }

    /// Warns of directly allocated tiles that share bytes of some `partitions` while both are needed.
    fn find_overlaps(&mut self, partitions: Range<u32>) {
        let (program, lifetimes) = (self.program, self.lifetimes);
        let bytes = |life: &Life| {
            let site = program.site(life.tensor);
            site.address
                .filter(|_| site.first_partition < partitions.end && partitions.start < site.shape[0])
                .map(|start| (site.memory, u64::from(start)..u64::from(start) + site.partition_bytes()))
        };
        // The tiles in each of SBUF and PSUM by their first byte, each with its end. They share no byte.
        let mut placed: [BTreeMap<u64, (LifeId, u64)>; 2] = Default::default();
        for (id, life) in (0..).zip(&lifetimes.lives) {
            let Some((memory, own)) = bytes(life) else { continue };
            let placed = &mut placed[usize::from(memory == Memory::Psum)];
            let mut shared = None;
            while let Some((&start, &(other, end))) = placed.range(..own.end).next_back()
                && end > own.start
            {
                if lifetimes.life(other).last > life.first {
                    shared = Some((other, start..end));
                    break;
                }
                placed.remove(&start);
            }
            let Some((other, theirs)) = shared else {
                placed.insert(own.start, (id, own.end));
                continue;
            };
            let [earlier, later] = [lifetimes.life(other), life].map(|life| program.site(life.tensor));
            let message = || {
                let (first, end) = (own.start.max(theirs.start), own.end.min(theirs.end));
                let [earlier, later] = [earlier, later].map(|site| match program.site_places(site).first() {
                    Some(place) => format!("`{}` (line {})", site.name, place.line),
                    None => format!("`{}`", site.name),
                });
                let (memory, last) = (memory.name(), end - 1);
                let place = format!("bytes {first} to {last} of each {memory} partition");
                format!(
                    "{later} overwrites {earlier} while it is still needed: both are allocated at {place}"
                )
            };
            let hint =
                "Start each tensor where the one before it ends, and give it enough tiles to rotate through.";
            if let Some(warning) = self.warn("allocation-overlap", [life.first; 2], message, hint) {
                warning.places = program.site_places(later);
            }
        }
    }

    /// Adds a warning at `op` that also names the line of `other`. Gives `None` if that line already has one
    /// with this code, or if the code has reached its limit.
    fn warn(
        &mut self,
        code: &'static str,
        [op, other]: [OpId; 2],
        message: impl FnOnce() -> String,
        hint: &str,
    ) -> Option<&mut Diagnostic> {
        let is_new = self.warned.insert((code, self.program.origin(op).index()));
        let told = || self.warnings.iter().filter(|warning| warning.code == code).count();
        if !is_new || told() >= MAX_WARNINGS_PER_CODE {
            return None;
        }
        let [own, others] = [op, other].map(|op| self.program.places(op));
        let elsewhere = others.first().filter(|&place| Some(place) != own.first());
        let also = elsewhere.map(|it| format!(", with line {}", it.line)).unwrap_or_default();
        let warning = Diagnostic::warning(code, message() + &also).hint(hint).at(own);
        (!self.warnings.contains(&warning)).then(|| self.warnings.push_mut(warning))
    }
}
