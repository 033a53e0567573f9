//! Turns a bundle's simultaneous slots into a sequence of instructions with the same effect.
//!
//! A slot writes straight to its destination unless another slot still needs the old value or writes
//! there too. Then it writes to spare words past the end of scratch, which are copied over last.

use super::execute::Instruction;
use crate::{Access, Config, Engine, Op, Program, Role, Slot};

pub(super) struct Lowering {
    config: Config,
    /// The bundle's slots in the order that they will run.
    order: Vec<Planned>,
    /// Results to copy into place: the slot's position, where it was put, and where it belongs.
    staged: Vec<(u8, u16, Access)>,
    next_spare: u16,
}

#[derive(Clone, Copy)]
struct Planned {
    /// Its place among the bundle's costed slots.
    position: u8,
    slot: Slot,
    write: Words,
    reads: [Words; 3],
}

/// A half-open range of scratch words.
#[derive(Clone, Copy, Default)]
struct Words(u16, u16);

impl Words {
    fn overlaps(self, other: Self) -> bool {
        self.0 < other.1 && other.0 < self.1
    }
}

impl Lowering {
    pub fn new(config: Config) -> Self {
        Self { config, order: Vec::new(), staged: Vec::new(), next_spare: 0 }
    }

    /// Appends the bundle's instructions, and says whether every operand is a plain run of scratch
    /// words. If not, they are only right once `precheck` has found no fault.
    pub fn lower(&mut self, program: &Program, bundle: u32, out: &mut Vec<Instruction>) -> bool {
        self.order.clear();
        self.staged.clear();
        self.next_spare = self.config.scratch_words as u16;
        let mut is_plain = true;
        for (position, (_, &slot)) in program.costed_slots(bundle).enumerate() {
            let mut words = |access| {
                is_plain &= self.plain_start(access).is_some();
                self.plain_start(access)
                    .map_or(Words::default(), |start| Words(start, start + u16::from(access.words)))
            };
            let write = slot.write().map(&mut words).unwrap_or_default();
            let mut reads = [Words::default(); 3];
            reads.iter_mut().zip(slot.reads()).for_each(|(read, access)| *read = words(access));
            self.order.push(Planned { position: position as u8, slot, write, reads });
        }
        self.order.sort_unstable_by_key(|planned| (running_order(planned.slot.op), planned.position));

        for index in 0..self.order.len() {
            let Planned { write, .. } = self.order[index];
            let is_read_later = |later: &Planned| later.reads.iter().any(|read| read.overlaps(write));
            let must_wait = !is_plain
                || self.order[index + 1..].iter().any(is_read_later)
                || self.order.iter().filter(|other| other.write.overlaps(write)).count() > 1;
            self.emit(self.order[index], must_wait, out);
        }

        // In listed order, so that the later of two writes wins.
        self.staged.sort_unstable_by_key(|&(position, ..)| position);
        for &(_, spare, dest) in &self.staged {
            match self.plain_start(dest) {
                Some(start) => out.push(Instruction::copy(start, spare, dest.words)),
                None => {
                    out.extend(self.lanes(dest).map(|(lane, word)| Instruction::copy(word, spare + lane, 1)));
                }
            }
        }
        is_plain
    }

    fn emit(&mut self, planned: Planned, must_wait: bool, out: &mut Vec<Instruction>) {
        let Planned { position, slot, .. } = planned;
        let mut instruction = Instruction { op: slot.op, position, operands: [0; 4] };
        for (index, operand) in slot.op.spec().operands.iter().enumerate() {
            let Some(access) = slot.access(index) else {
                if operand.role != Role::Offset {
                    instruction.set_number(slot.args[index]);
                }
                continue;
            };
            let is_write = matches!(operand.role, Role::Write(_));
            let direct = self.plain_start(access).filter(|_| !(is_write && must_wait));
            instruction.operands[index] = direct.unwrap_or_else(|| {
                let spare = self.next_spare;
                self.next_spare += u16::from(access.words);
                if is_write {
                    self.staged.push((position, spare, access));
                } else {
                    out.extend(
                        self.lanes(access).map(|(lane, word)| Instruction::copy(spare + lane, word, 1)),
                    );
                }
                spare
            });
        }
        out.push(instruction);
    }

    /// The first word of an operand that is in range and does not wrap round the end of scratch.
    fn plain_start(&self, access: Access) -> Option<u16> {
        let start = self.config.word(access.start)?;
        (start + u32::from(access.words) <= self.config.scratch_words).then_some(start as u16)
    }

    /// The lanes of an operand that are in range, each with its word.
    fn lanes(&self, access: Access) -> impl Iterator<Item = (u16, u16)> {
        (0..)
            .zip(access.addresses())
            .filter_map(|(lane, address)| Some((lane, self.config.word(address)? as u16)))
    }
}

/// Slots that can fault or branch keep their listed order, so the first fault is the right one, and
/// stores go last. The rest are grouped by operation, which the host's branch predictor likes.
fn running_order(op: Op) -> u8 {
    match op.engine() {
        Engine::Store => u8::MAX,
        Engine::Load | Engine::Flow => u8::MAX - 1,
        _ if op.is_division() => u8::MAX - 1,
        _ => op as u8,
    }
}
