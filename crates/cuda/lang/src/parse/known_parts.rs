//! Remembers the constants in `const` structs and arrays, so that `block.x` and `SIZES[2]` are constants too.

use super::Parser;
use super::operand::Operand;
use crate::{Address, Expr, Node};

/// A place in a variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Part {
    variable: Variable,
    offset: i64,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Variable {
    Global { allocation: u32 },
    Local { body: u32, slot: u32 },
}

impl Parser {
    /// The place that an address is, if that is known before the program runs.
    fn part_at(&self, address: &Expr) -> Option<Part> {
        match &address.node {
            Node::Constant(pointer) => {
                let Address { allocation, offset } = Address::of(*pointer);
                Some(Part { variable: Variable::Global { allocation }, offset: offset.into() })
            }
            Node::Slot(slot) => {
                Some(Part { variable: Variable::Local { body: self.body.number, slot: *slot }, offset: 0 })
            }
            Node::Index(scalar, scale, operands) => {
                let distance = scalar.to_integer(operands[1].as_constant()?).checked_mul(*scale)?;
                let start = self.part_at(&operands[0])?;
                Some(Part { offset: start.offset.checked_add(distance)?, ..start })
            }
            _ => None,
        }
    }

    /// Notes the constants that `steps` store in the `const` variable at `address`, which they initialise.
    pub(super) fn note_known_parts(&mut self, address: &Expr, steps: &[Expr]) {
        let own = self.part_at(address).map(|start| start.variable);
        for step in steps {
            if let Node::Store(access, operands) = &step.node
                && let Some(bits) = operands[1].as_constant()
                && let Some(part) = self.part_at(&operands[0]).filter(|part| Some(part.variable) == own)
            {
                self.known_parts.insert(part, (access.scalar, bits));
            }
        }
    }

    /// The same field or element, with its value if that has been noted.
    pub(super) fn with_known_part(&self, part: Operand) -> Operand {
        let is_fixed = part.ty.is_const && !part.ty.is_aggregate();
        let noted = is_fixed.then(|| self.known_parts.get(&self.part_at(&part.expr)?)).flatten();
        let known = noted.filter(|(scalar, _)| *scalar == part.ty.scalar()).map(|(_, bits)| *bits);
        Operand { known, ..part }
    }
}
