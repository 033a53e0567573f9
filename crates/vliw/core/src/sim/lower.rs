//! Turns a bundle's simultaneous slots into a sequence of instructions with the same effect.
//!
//! A slot writes straight to its destination unless another slot still needs the old value or writes
//! there too. Then it writes to spare words past the end of scratch, which are copied over last.

use super::execute::Instruction;
use crate::{Access, Config, Engine, Op, Program, Role, Slot, VLEN};

pub(super) struct Lowering {
    config: Config,
    /// The bundle's costed slots, in listed order.
    planned: Vec<Planned>,
    /// A sort key for each planned slot: its running order in the high byte, and its position in the low.
    order: Vec<u16>,
    /// What each planned slot writes. This and `later_reads` lie flat, so that the search for overlaps
    /// compiles to vector instructions.
    writes: Vec<Words>,
    /// What the slots that run after the present one read.
    later_reads: Vec<Words>,
    /// Results to copy into place: the slot's position, where it was put, and where it belongs.
    staged: Vec<(u8, u16, Access)>,
    next_spare: u16,
}

#[derive(Clone, Copy)]
struct Planned {
    slot: Slot,
    /// The instruction that writes straight to the slot's destination. It is right as it stands, unless
    /// `must_wait` says that the write has to be staged.
    direct: Instruction,
    reads: [Words; 4],
    must_wait: bool,
}

/// A half-open range of scratch words.
#[derive(Clone, Copy, Default)]
struct Words(u16, u16);

impl Words {
    fn overlaps_in(self, others: &[Self]) -> u16 {
        others.iter().map(|other| u16::from((self.0 < other.1) & (other.0 < self.1))).sum()
    }
}

impl Lowering {
    pub fn new(config: Config) -> Self {
        let (planned, order, writes, later_reads, staged) = Default::default();
        Self { config, planned, order, writes, later_reads, staged, next_spare: 0 }
    }

    /// Appends the bundle's instructions, and says whether every operand is a plain run of scratch
    /// words. If not, they are only right once `precheck` has found no fault.
    pub fn lower(&mut self, program: &Program, bundle: u32, out: &mut Vec<Instruction>) -> bool {
        self.planned.clear();
        self.order.clear();
        self.writes.clear();
        self.later_reads.clear();
        self.staged.clear();
        self.next_spare = self.config.scratch_words as u16;
        let is_plain =
            program.costed_slots(bundle).fold(true, |is_plain, (_, &slot)| self.plan(slot) & is_plain);
        self.order.sort_unstable();

        for position in self.order.iter().rev().map(|&key| usize::from(key as u8)) {
            let (planned, write) = (&mut self.planned[position], self.writes[position]);
            planned.must_wait = !is_plain
                | (write.overlaps_in(&self.later_reads) > 0)
                | (write.overlaps_in(&self.writes) > 1);
            self.later_reads.extend(planned.reads);
        }
        let start = out.len();
        for index in 0..self.order.len() {
            match self.planned[usize::from(self.order[index] as u8)] {
                Planned { slot, direct, must_wait: true, .. } => self.emit_staged(slot, direct, out),
                Planned { direct, .. } => out.push(direct),
            }
        }

        if is_plain {
            join_lanes(out, start);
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

    /// Adds a slot to the plan, and says whether its operands are all plain runs of scratch words.
    fn plan(&mut self, slot: Slot) -> bool {
        let position = self.planned.len() as u8;
        let mut direct = Instruction { op: slot.op, position, operands: [0; 4] };
        let (mut write, mut reads, mut is_plain) = (Words::default(), [Words::default(); 4], true);
        for (index, operand) in slot.op.spec().operands.iter().enumerate() {
            match slot.access(index).map(|access| (self.plain_start(access), access.words)) {
                None if operand.role == Role::Offset => {}
                None => direct.set_number(slot.args[index]),
                Some((None, _)) => is_plain = false,
                Some((Some(start), words)) => {
                    direct.operands[index] = start;
                    let touched =
                        if matches!(operand.role, Role::Write(_)) { &mut write } else { &mut reads[index] };
                    *touched = Words(start, start + u16::from(words));
                }
            }
        }
        self.order.push(u16::from_be_bytes([running_order(slot.op), position]));
        self.writes.push(write);
        self.planned.push(Planned { slot, direct, reads, must_wait: false });
        is_plain
    }

    /// Appends a slot's instruction with its result going to spare words. Any input that is not a plain run
    /// of scratch is first copied to spare words too.
    fn emit_staged(&mut self, slot: Slot, mut instruction: Instruction, out: &mut Vec<Instruction>) {
        let write = slot.write();
        for access in slot.accesses() {
            let spare = self.next_spare;
            if Some(access) == write {
                self.staged.push((instruction.position, spare, access));
            } else if self.plain_start(access).is_none() {
                out.extend(self.lanes(access).map(|(lane, word)| Instruction::copy(spare + lane, word, 1)));
            } else {
                continue;
            }
            instruction.operands[access.operand] = spare;
            self.next_spare += u16::from(access.words);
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

/// Replaces each eight scalar instructions from `start` on that are the lanes of a vector operation with that one. Tuned
/// programs split vectors to fill `alu`. None of a bundle's instructions reads what another has written.
fn join_lanes(code: &mut Vec<Instruction>, start: usize) {
    let (mut next, mut kept) = (start, start);
    while let Some(&first) = code.get(next) {
        let [dest, a, b, _] = first.operands;
        let is_lane = |(lane, it): (u16, &Instruction)| {
            it.op == first.op && it.operands == [dest + lane, a + lane, b + lane, 0]
        };
        let is_vector = first.op <= Op::Shr
            && code.get(next..next + VLEN).is_some_and(|lanes| (0..).zip(lanes).all(is_lane));
        let op = if is_vector { Op::ALL[first.op as usize + Op::VAdd as usize] } else { first.op };
        code[kept] = Instruction { op, ..first };
        (next, kept) = (next + if is_vector { VLEN } else { 1 }, kept + 1);
    }
    code.truncate(kept);
}

/// The key that a bundle's slots are sorted by. Slots that can fault or branch keep their listed order, so
/// the first fault is the right one, and stores go last. The rest are grouped by operation, which the host's
/// branch predictor likes.
fn running_order(op: Op) -> u8 {
    match op.engine() {
        Engine::Store => u8::MAX,
        Engine::Load | Engine::Flow => u8::MAX - 1,
        _ if op.is_division() => u8::MAX - 1,
        _ => op as u8,
    }
}
