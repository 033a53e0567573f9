//! Statements and branches: what is still known once lanes have parted and joined again.

use cyclelab_cuda_lang::{Fallible, Label, Scalar, Site, Statement};

use super::Compiler;
use super::values::Value;
use crate::kernel::Op;

/// How much had been learnt at some point: the lengths of the compiler's two logs.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Mark {
    pub changes: usize,
    pub made: usize,
}

#[derive(Clone, Default)]
pub(super) struct OpenLabel {
    pub number: u32,
    /// The label in the source that it stands for.
    name: Option<Label>,
    /// From when on not all of the lanes that reach its end were running. It is `None` if none has left for it.
    pub parted: Option<Mark>,
    /// Whether lanes have left for it at one place alone, which is `parted`.
    has_one_way_in: bool,
    /// Whether all lanes jumped to its end, which needs no instruction.
    is_jumped_to: bool,
}

/// All that it takes to go back to an earlier point, and compile again in another way.
pub(super) struct Snapshot {
    pub mark: Mark,
    pub lengths: Vec<usize>,
    labels: Vec<OpenLabel>,
}

impl Compiler<'_> {
    pub(super) fn mark(&self) -> Mark {
        Mark { changes: self.changes.len(), made: self.made.len() }
    }

    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot {
            mark: self.mark(),
            lengths: self.levels.iter().map(|level| level.code.len()).collect(),
            labels: self.labels.clone(),
        }
    }

    pub(super) fn roll_back(&mut self, snapshot: &Snapshot) {
        for change in self.changes.split_off(snapshot.mark.changes).into_iter().rev() {
            self.put(change.cell, change.old);
        }
        self.forget_results(snapshot.mark);
        for (level, &length) in self.levels.iter_mut().zip(&snapshot.lengths) {
            level.code.truncate(length);
        }
        self.labels.clone_from(&snapshot.labels);
        self.is_reachable = true;
    }

    fn forget_results(&mut self, since: Mark) {
        for key in self.made.drain(since.made.min(self.made.len())..) {
            self.available.remove(&key);
        }
    }

    /// Opens a label, and gives its place among those that are open.
    pub(super) fn open(&mut self, name: Option<Label>) -> usize {
        self.labels.push(OpenLabel { number: self.label_count, name, ..OpenLabel::default() });
        self.label_count += 1;
        self.labels.len() - 1
    }

    /// The lanes in which `condition` is as its flag says leave for an open label.
    pub(super) fn leave(&mut self, target: usize, (condition, when): (Value, bool), site: Site) {
        let inner = self.labels[target + 1..].iter().filter_map(|label| label.parted).min();
        let is_taken_by_all = match condition.as_constant() {
            Some(bits) if (bits != 0) != when => return,
            constant => constant.is_some(),
        };
        self.is_reachable = !is_taken_by_all;
        if is_taken_by_all && inner.is_none() {
            self.labels[target].is_jumped_to = true;
            return;
        }
        let (origin, now) = (self.origin(site), self.mark());
        let inputs =
            Vec::from_iter((!is_taken_by_all).then(|| self.in_register(condition, Scalar::Bool, origin)));
        let label = &mut self.labels[target];
        label.has_one_way_in = label.parted.is_none() && inner.is_none();
        label.parted = [label.parted, inner, Some(now)].into_iter().flatten().min();
        let op = Op::Leave { label: label.number, when: (!is_taken_by_all).then_some(when) };
        self.emit(op, &inputs, &[], origin);
    }

    /// Ends the label that was opened last.
    pub(super) fn close(&mut self, site: Site) {
        let Some(label) = self.labels.pop() else { return };
        self.is_reachable |= label.is_jumped_to;
        let Some(parted) = label.parted else { return };
        // If only the lanes that left arrive, as at an `else`, all is as it was when they left.
        let is_as_it_was = label.has_one_way_in && !self.is_reachable;
        for at in (parted.changes..self.changes.len()).rev() {
            let change = self.changes[at];
            self.put(change.cell, change.old.filter(|_| is_as_it_was));
        }
        self.effort += (self.changes.len() - parted.changes) as u64 / 8;
        self.forget_results(parted);
        self.is_reachable = true;
        let origin = self.origin(site);
        self.emit(Op::End(label.number), &[], &[], origin);
    }

    pub(super) fn statements(&mut self, statements: &[Statement]) -> Fallible {
        for statement in statements {
            match statement {
                _ if !self.is_reachable => break,
                Statement::Evaluate(expr) => _ = self.evaluate(expr)?,
                Statement::If(condition, then, otherwise) => {
                    let holds = self.evaluate(condition)?;
                    let arm = |this: &mut Self, holds| this.statements(if holds { then } else { otherwise });
                    self.branch(holds, condition.site, arm, !otherwise.is_empty())?;
                }
                Statement::Labelled(name, body) => {
                    self.open(Some(*name));
                    self.nested(Site::default(), |this| this.statements(body))?;
                    self.close(Site::default());
                }
                Statement::Leave(name, site) => {
                    let outer = self.frames.last().map_or(0, |frame| frame.outer_labels);
                    let target = self.labels[outer..].iter().rposition(|label| label.name == Some(*name));
                    self.leave(outer + target.unwrap_or(0), (Value::of(1), true), *site);
                }
                Statement::Loop(repeated) => {
                    self.nested(repeated.condition.site, |this| this.repeat(repeated))?;
                }
            }
        }
        Ok(())
    }

    /// Compiles `arm` for the lanes in which a condition holds, and if `has_else`, for those in which it does not.
    pub(super) fn branch(
        &mut self,
        holds: Value,
        site: Site,
        mut arm: impl FnMut(&mut Self, bool) -> Fallible,
        has_else: bool,
    ) -> Fallible {
        if let Some(bits) = holds.as_constant() {
            return self.nested(site, |this| arm(this, bits != 0));
        }
        let (end, otherwise) = (self.open(None), self.open(None));
        self.leave(otherwise, (holds, false), site);
        self.nested(site, |this| arm(this, true))?;
        if has_else && self.is_reachable {
            self.leave(end, (Value::of(1), true), site);
        }
        self.close(site);
        if has_else {
            self.nested(site, |this| arm(this, false))?;
        }
        self.close(site);
        Ok(())
    }
}
