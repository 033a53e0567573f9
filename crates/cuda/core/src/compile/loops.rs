//! Loops: unrolled whole where the number of turns is known, and otherwise by four where that helps.

use cyclelab_cuda_lang::{Access, Binary, Expr, Fallible, Loop, Node, Scalar};
use rustc_hash::FxHashSet;

use super::control::Snapshot;
use super::variables::Cell;
use super::{Compiler, Level};
use crate::kernel::{Instruction, Op};

/// The most turns, and the most instructions, that are unrolled with no `#pragma unroll`, and with one.
const UNROLL_LIMITS: [(usize, usize); 2] = [(64, 4096), (4096, 60_000)];
/// How many turns of a short loop are run as one, so that their loads overlap.
const USUAL_COPIES: u32 = 4;
/// The most instructions that a loop may have and count as short.
const SHORT_LOOP: usize = 48;

impl Compiler<'_> {
    pub(super) fn repeat(&mut self, repeated: &Loop) -> Fallible {
        let start = self.snapshot();
        if repeated.unroll != Some(1) && self.unroll(repeated, &start)? {
            return Ok(());
        }
        self.roll_back(&start);
        self.keep_as_loop(repeated, 1)?;
        let copies = repeated.unroll.filter(|&count| count != u32::MAX).unwrap_or(USUAL_COPIES).min(16);
        if copies > 1 && self.is_worth_copying(repeated, &start) && self.counts_evenly(repeated, &start)? {
            self.keep_as_loop(repeated, copies)?;
            self.keep_as_loop(repeated, 1)?;
        }
        Ok(())
    }

    /// The instructions that have been added since `start`, but for those that were hoisted.
    fn code_since(&self, start: &Snapshot) -> &[Instruction] {
        let level = start.lengths.len() - 1;
        &self.levels[level].code[start.lengths[level]..]
    }

    fn turn(&mut self, repeated: &Loop) -> Fallible {
        self.statements(&repeated.body)?;
        repeated
            .step
            .as_ref()
            .filter(|_| self.is_reachable)
            .map_or(Ok(()), |step| self.evaluate(step).map(drop))
    }

    /// How many turns a `for` loop has, as far as its step and condition alone say. It stops counting past `limit`.
    fn count_turns(&mut self, repeated: &Loop, limit: usize) -> Fallible<Option<usize>> {
        let Some(step) = &repeated.step else { return Ok(None) };
        for turns in 0..=limit {
            match self.evaluate(&repeated.condition)?.as_constant() {
                Some(0) => return Ok(Some(turns)),
                Some(_) => _ = self.evaluate(step)?,
                None => return Ok(None),
            }
        }
        Ok(Some(limit + 1))
    }

    /// Tries to write out every turn, and says whether it could.
    fn unroll(&mut self, repeated: &Loop, start: &Snapshot) -> Fallible<bool> {
        let (max_turns, max_size) = UNROLL_LIMITS[usize::from(repeated.unroll.is_some())];
        let (mut counted, mut size) = (0, 0);
        let turns = self.count_turns(repeated, max_turns)?.unwrap_or(0);
        self.roll_back(start);
        if turns > max_turns {
            return Ok(false);
        }
        for turn in 0..=max_turns {
            if !self.is_reachable {
                return Ok(true);
            } else if turn > 0 || repeated.tests_first {
                match self.evaluate(&repeated.condition)?.as_constant() {
                    Some(0) => return Ok(true),
                    // A loop with no condition ends by a `break`, whenever that may be.
                    Some(_) if size <= max_size && repeated.condition.as_constant().is_none() => {}
                    _ => break,
                }
            }
            self.turn(repeated)?;
            let (code, before) = (self.code_since(start), size);
            size += code[counted..].iter().filter(|it| it.op != Op::Set).count();
            counted = code.len();
            // The first turn has what is worked out once for all, so it is the second that tells.
            if turn == 1 && (size - before) * turns > max_size {
                break;
            }
        }
        Ok(false)
    }

    fn assigned_since(&self, start: &Snapshot) -> impl Iterator<Item = Cell> {
        let changes = self.changes[start.mark.changes..].iter();
        changes.filter(|change| change.is_assignment).map(|change| change.cell)
    }

    /// Compiles a loop that has `copies` turns in each of its own. What it changes is found by trying.
    fn keep_as_loop(&mut self, repeated: &Loop, copies: u32) -> Fallible {
        let (start, objects, site) = (self.snapshot(), self.objects.len(), repeated.condition.site);
        let (origin, mut changed) = (self.origin(site), FxHashSet::default());
        loop {
            for &cell in &changed {
                self.set_known(cell, None, false);
            }
            self.memory_version += 1;
            let exit = self.open(None);
            // A lane that leaves in a later turn has seen all of the loop, wherever it leaves.
            self.labels[exit].parted = Some(self.mark());
            let label = self.labels[exit].number;
            self.levels.push(Level { code: Vec::new(), changed: changed.clone() });
            self.emit(Op::Start(label), &[], &[], origin);
            if repeated.tests_first {
                self.test(repeated, exit, copies)?;
            }
            (0..copies).try_for_each(|_| self.turn(repeated))?;
            if !repeated.tests_first && self.is_reachable {
                self.test(repeated, exit, 1)?;
            }
            if self.is_reachable {
                self.emit(Op::Repeat(label), &[], &[], origin);
            }
            let code = self.levels.pop().unwrap_or_default().code;
            self.levels.last_mut().into_iter().for_each(|outer| outer.code.extend(&code));
            self.close(site);

            let known = changed.len();
            changed.extend(self.assigned_since(&start).filter(|cell| cell.0 < objects));
            if changed.len() == known {
                return Ok(());
            }
            self.roll_back(&start);
        }
    }

    /// The lanes that have fewer than `turns` to go leave the loop.
    fn test(&mut self, repeated: &Loop, exit: usize, turns: u32) -> Fallible {
        let (mut goes_on, site) = (self.evaluate(&repeated.condition)?, repeated.condition.site);
        if let Some(Counter { slot, step, access, .. }) = Counter::of(repeated).filter(|_| turns > 1) {
            let origin = self.origin(site);
            let counter = self.address_of(self.object_in(slot));
            let now = self.load(access, counter, origin);
            (1..turns).try_for_each(|_| self.evaluate(step).map(drop))?;
            let would_go_on = self.evaluate(&repeated.condition)?;
            self.store(access, counter, now, origin);
            goes_on = self.binary(Binary::And, Scalar::I32, goes_on, would_go_on, origin);
        }
        self.leave(exit, (goes_on, false), site);
        Ok(())
    }

    /// Whether the loop that has just been compiled is short and straight, and loads something.
    fn is_worth_copying(&self, repeated: &Loop, start: &Snapshot) -> bool {
        // A plain loop has its start, its test, its jump back and its end.
        const OWN_CONTROL: usize = 4;
        let ops = Vec::from_iter(
            self.code_since(start).iter().map(|it| it.op).filter(|op| !matches!(op, Op::Get | Op::Set)),
        );
        let is_straight =
            ops.iter().filter(|op| op.ends_stretch()).count() == OWN_CONTROL && self.is_reachable;
        let is_short = ops.len() <= SHORT_LOOP || repeated.unroll.is_some();
        repeated.tests_first && is_straight && is_short && ops.iter().any(|op| matches!(op, Op::Load(_)))
    }

    /// Whether a loop is `for (…; i < end; i += stride)`, and its body changes none of the three. If so it is
    /// taken back, to be compiled again.
    fn counts_evenly(&mut self, repeated: &Loop, start: &Snapshot) -> Fallible<bool> {
        let Some(Counter { slot: counter, others, .. }) = Counter::of(repeated) else { return Ok(false) };
        let assignments =
            |slot| self.assigned_since(start).filter(|cell| cell.0 == self.object_in(slot)).count();
        let is_in_registers = |slot| self.is_in_registers(self.address_of(self.object_in(slot)));
        let is_even = assignments(counter) == 1
            && others.iter().all(|&slot| assignments(slot) == 0 && is_in_registers(slot));
        if is_even {
            self.roll_back(start);
        }
        Ok(is_even)
    }
}

/// The counter of a loop that counts up or down to an end.
struct Counter<'a> {
    slot: u32,
    access: Access,
    /// The assignment that moves it on.
    step: &'a Expr,
    /// The slots that its end and its stride read.
    others: Vec<u32>,
}

impl<'a> Counter<'a> {
    fn of(repeated: &'a Loop) -> Option<Self> {
        let Node::Binary(comparison, _, compared) = &repeated.condition.node else { return None };
        let slot = slot_read_by(&compared[0])?;
        let step = assignment_to(slot, repeated.step.as_ref()?)?;
        let Node::Store(access, assigned) = &step.node else { return None };
        let Node::Binary(direction, _, moved) = &assigned[1].node else { return None };
        let nears_its_end = match (comparison, direction) {
            (Binary::Lt | Binary::Le, Binary::Add) => !access.scalar.is_float(),
            // Looking ahead would take an unsigned counter below 0, where it wraps.
            (Binary::Gt | Binary::Ge, Binary::Sub) => access.scalar.is_signed(),
            _ => false,
        };
        let mut others = Vec::new();
        list_slots(&compared[1], &mut others)?;
        list_slots(&moved[1], &mut others)?;
        let counter = Self { slot, access: *access, step, others };
        (nears_its_end && slot_read_by(&moved[0]) == Some(slot)).then_some(counter)
    }
}

/// The slot whose value an expression is, if it is just that.
fn slot_read_by(expr: &Expr) -> Option<u32> {
    match &expr.node {
        Node::Convert(Scalar::I32 | Scalar::U32, _, inner) => slot_read_by(inner),
        Node::Load(_, address) if let Node::Slot(slot) = address.node => Some(slot),
        _ => None,
    }
}

/// The assignment to a slot in a loop's step, which may be `i++` or one of a list.
fn assignment_to(slot: u32, step: &Expr) -> Option<&Expr> {
    match &step.node {
        Node::Store(_, operands) => {
            matches!(operands[0].node, Node::Slot(assigned) if assigned == slot).then_some(step)
        }
        Node::Binary(.., operands) => assignment_to(slot, &operands[0]),
        Node::Sequence(steps) => steps.iter().find_map(|step| assignment_to(slot, step)),
        _ => None,
    }
}

/// Lists the slots that an expression reads. It is `None` if the expression reads or does anything else.
fn list_slots(expr: &Expr, slots: &mut Vec<u32>) -> Option<()> {
    match &expr.node {
        Node::Load(_, address) if let Node::Slot(slot) = address.node => slots.push(slot),
        Node::Unary(.., operand) | Node::Convert(.., operand) => list_slots(operand, slots)?,
        Node::Binary(.., operands) => operands.iter().try_for_each(|operand| list_slots(operand, slots))?,
        _ => expr.is_pure(|_| false).then_some(())?,
    }
    Some(())
}
