//! Follows pointers back to the arguments and variables that they came from, to tell which accesses may overlap.

use cyclelab_cuda_lang::{Address, Function};

use super::Compiler;
use crate::kernel::{Instruction, Op, Provenance, Uniform};

pub(super) struct Provenances<'a> {
    compiler: &'a Compiler<'a>,
    /// For each register, by its number.
    registers: Vec<Provenance>,
    /// The arguments that are `__restrict__`.
    restricted: Provenance,
}

impl<'a> Provenances<'a> {
    pub fn find(compiler: &'a Compiler, code: &[Instruction], kernel: &Function) -> Self {
        let restricted = kernel.parameters.iter().enumerate().filter(|(_, it)| it.is_restricted);
        let restricted = restricted.map(|(at, _)| Provenance::of_argument(at)).collect();
        let mut found = Self { compiler, registers: Vec::new(), restricted };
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
            let pointers = sources.iter().filter(|it| it.is_wide()).map(|it| self.registers[it.number()]);
            let from = if op.access().is_some() { Provenance::ANY } else { pointers.collect() };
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
            _ if self.compiler.shared_at(bits).is_some() => Provenance::SHARED,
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
        if let (Some(first), Some(second)) = (a.op.access(), b.op.access())
            && a.inputs[0] == b.inputs[0]
            && of_a == of_b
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
        writes.map(|write| self.of(write)).collect()
    }
}
