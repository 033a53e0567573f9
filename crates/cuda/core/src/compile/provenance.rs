//! Follows pointers back to the arguments and variables that they came from, to tell which accesses may overlap.

use cyclelab_cuda_lang::{Address, Function};

use super::Compiler;
use crate::kernel::{Instruction, Op, Provenance, Uniform};

pub(super) struct Provenances {
    /// For each register, by its number.
    registers: Vec<Provenance>,
    /// The allocations of the `__shared__` variables.
    shared: Vec<u32>,
    /// The arguments that are `__restrict__`.
    restricted: Provenance,
}

impl Provenances {
    pub fn find(compiler: &Compiler, code: &[Instruction], kernel: &Function) -> Self {
        let shared = compiler.constants_in(code).filter(|&bits| compiler.shared_at(bits).is_some());
        let mut shared = Vec::from_iter(shared.map(|bits| Address::of(bits).allocation));
        shared.sort_unstable();
        shared.dedup();
        let restricted = kernel.parameters.iter().enumerate().filter(|(_, it)| it.is_restricted);
        let restricted =
            restricted.fold(Provenance::default(), |all, (at, _)| all.or(Provenance::of_argument(at)));
        let mut found = Self { registers: Vec::new(), shared, restricted };
        let of_uniform = |uniform| match uniform {
            Some(Uniform::Argument(at)) => Provenance::of_argument(at),
            Some(Uniform::Constant(bits)) => found.of_constant(bits),
            _ => Provenance::default(),
        };
        found.registers =
            compiler.definitions.iter().map(|definition| of_uniform(definition.uniform)).collect();
        while found.spread(code) {}
        found
    }

    /// Takes each pointer one pass further, and says whether anything changed.
    fn spread(&mut self, code: &[Instruction]) -> bool {
        let mut has_grown = false;
        for Instruction { op, inputs, outputs, .. } in code {
            let sources = if let Op::Index(_) = op { &inputs[..1] } else { &inputs[..] };
            let from = match op.access() {
                Some(_) => Provenance::ANY,
                None => sources
                    .iter()
                    .filter(|it| it.is_wide())
                    .fold(Provenance::default(), |all, it| all.or(self.registers[it.number()])),
            };
            for output in outputs.iter().filter(|output| output.is_wide()) {
                let known = &mut self.registers[output.number()];
                has_grown |= known.or(from) != *known;
                *known = known.or(from);
            }
        }
        has_grown
    }

    fn of_constant(&self, bits: u64) -> Provenance {
        match Address::of(bits).allocation {
            // These are offsets, forwards and backwards.
            0 | u32::MAX => Provenance::default(),
            allocation if self.shared.contains(&allocation) => Provenance::SHARED,
            _ => Provenance::VARIABLES,
        }
    }

    /// Where an access may lie.
    pub fn of(&self, access: &Instruction) -> Provenance {
        let offset = access.op.access().map_or(0, |it| it.offset);
        let found = self.registers[access.inputs[0].number()].or(self.of_constant(offset));
        if found == Provenance::default() { Provenance::ANY } else { found }
    }

    /// Whether two accesses may touch the same byte.
    pub fn may_overlap(&self, a: &Instruction, b: &Instruction) -> bool {
        let (of_a, of_b) = (self.of(a), self.of(b));
        if let Some((first, second)) =
            a.op.access().zip(b.op.access()).filter(|_| a.inputs[0] == b.inputs[0] && of_a == of_b)
        {
            // Arrays in dynamic shared memory have different names, and the same bytes.
            let distance = second.offset.wrapping_sub(first.offset) as i64;
            return distance.unsigned_abs() > 1 << 30
                || (-i64::from(b.bytes()) + 1..i64::from(a.bytes())).contains(&distance);
        }
        let stands_apart =
            |it: Provenance| it == Provenance::SHARED || it.or(self.restricted) == self.restricted;
        of_a.meets(of_b) || !stands_apart(of_a) && !stands_apart(of_b)
    }

    /// All that `code` may write to.
    pub fn written(&self, code: &[Instruction]) -> Provenance {
        let writes = code.iter().filter(|it| matches!(it.op, Op::Store(_) | Op::Atomic(..)));
        writes.fold(Provenance::default(), |all, write| all.or(self.of(write)))
    }
}
