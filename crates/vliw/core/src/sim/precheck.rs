//! Finds a bundle's first fault without running it: in listed order, with out-of-range writes last.

use super::Cause;
use crate::{Config, Engine, Program, Slot};

/// The state that a bundle's slots read.
pub(super) struct Before<'a> {
    pub config: &'a Config,
    pub scratch: &'a [u32],
    pub memory_words: usize,
}

impl Before<'_> {
    /// The bundle's first fault, with the id of the slot that raises it if one does.
    pub fn first_fault(&self, program: &Program, bundle: u32) -> Option<(Cause, Option<u32>)> {
        let malformed = program.malformed(bundle);
        let overfull = |engine: Engine| {
            let listed = malformed.and_then(|malformed| malformed.listed).filter(|listed| listed.0 == engine);
            let kept = program.bundle(bundle).iter().filter(|slot| slot.engine() == engine).count();
            let used = listed.map_or(kept as u32, |listed| listed.1);
            (used > self.config.slot_limit(engine)).then_some(Cause::TooManySlots { engine, used })
        };
        let in_slots = |check: &dyn Fn(&Slot) -> Option<Cause>| {
            program.costed_slots(bundle).find_map(|(id, slot)| Some((check(slot)?, Some(id))))
        };
        let in_flaw = || {
            let malformed = malformed?;
            let overfull = malformed.listed.and_then(|(engine, _)| overfull(engine));
            Some((overfull.unwrap_or_else(|| Cause::Malformed(Box::new(malformed.clone()))), None))
        };
        in_slots(&|slot| overfull(slot.engine()).or_else(|| self.read_fault(slot)))
            .or_else(in_flaw)
            .or_else(|| in_slots(&|slot| self.write_fault(slot)))
    }

    pub fn read_fault(&self, slot: &Slot) -> Option<Cause> {
        for lane in 0..slot.lanes() {
            let mut inputs = [0; 3];
            for (index, access) in slot.reads().enumerate() {
                let is_unchosen = slot.op.is_select() && index == if inputs[0] != 0 { 2 } else { 1 };
                let address = access.lane(lane);
                match self.read(address) {
                    Some(value) => inputs[index] = value,
                    None if is_unchosen => {}
                    None => return Some(Cause::Scratch { address, is_write: false }),
                }
                if slot.op.is_division() && index == 1 && inputs[1] == 0 {
                    return Some(Cause::DivisionByZero { divisor: address });
                }
            }
        }
        self.memory_fault(slot, false)
    }

    pub fn write_fault(&self, slot: &Slot) -> Option<Cause> {
        let outside = slot.write().and_then(|write| write.addresses().find(|&at| self.read(at).is_none()));
        outside
            .map(|address| Cause::Scratch { address, is_write: true })
            .or_else(|| self.memory_fault(slot, true))
    }

    fn memory_fault(&self, slot: &Slot, is_write: bool) -> Option<Cause> {
        let access = slot.memory().filter(|access| access.is_store == is_write)?;
        let (start, limit) = (u64::from(self.read(access.pointer)?), self.memory_words as u64);
        let cause = Cause::Memory { address: start.max(limit), limit, pointer: access.pointer, is_write };
        (start + u64::from(access.words) > limit).then_some(cause)
    }

    fn read(&self, address: i64) -> Option<u32> {
        self.config.word(address).map(|word| self.scratch[word as usize])
    }
}
