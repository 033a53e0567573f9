//! Finds what translating a function must know of it beforehand.

use crate::{Expr, Function, Node, Scalar, Statement};

/// The greatest size that a function may have if its calls are to be replaced by its body.
const MAX_INLINED: usize = 56;

/// How one of a function's slots is used.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Use {
    None,
    /// It is only ever read and written whole, as this type.
    Whole(Scalar),
    /// Its address is needed.
    Addressed,
}

pub(super) struct Survey {
    uses: Vec<Use>,
    /// The bits of each constant that it has.
    pub constants: Vec<u64>,
    /// The functions that it calls.
    pub callees: Vec<usize>,
    /// The number of its slots, statements and expressions.
    pub size: usize,
}

impl Survey {
    pub fn of(function: &Function) -> Self {
        let mut survey = Self {
            uses: vec![Use::None; function.slots.len()],
            constants: Vec::new(),
            callees: Vec::new(),
            size: function.slots.len(),
        };
        let parameters = (0..).zip(function.parameters.iter().map(|parameter| parameter.scalar));
        parameters.chain(function.result).for_each(|(slot, scalar)| survey.access(slot, scalar));
        survey.statements(function.body.as_deref().unwrap_or_default());
        survey
    }

    pub fn is_in_memory(&self, slot: u32) -> bool {
        self.uses[slot as usize] == Use::Addressed
    }

    pub fn needs_frame(&self) -> bool {
        self.uses.contains(&Use::Addressed)
    }

    pub fn can_be_inlined(&self) -> bool {
        self.size <= MAX_INLINED && self.callees.is_empty() && !self.needs_frame()
    }

    fn access(&mut self, slot: u32, scalar: Scalar) {
        let used = &mut self.uses[slot as usize];
        *used =
            if [Use::None, Use::Whole(scalar)].contains(used) { Use::Whole(scalar) } else { Use::Addressed };
    }

    fn statements(&mut self, statements: &[Statement]) {
        self.size += statements.len();
        for statement in statements {
            match statement {
                Statement::Evaluate(expr) => self.expr(expr),
                Statement::If(condition, then, otherwise) => {
                    self.expr(condition);
                    self.statements(then);
                    self.statements(otherwise);
                }
                Statement::Labelled(_, body) => self.statements(body),
                Statement::Leave(..) => {}
                Statement::Loop(repeated) => {
                    repeated.step.iter().chain([&repeated.condition]).for_each(|expr| self.expr(expr));
                    self.statements(&repeated.body);
                }
            }
        }
    }

    fn expr(&mut self, expr: &Expr) {
        self.size += 1;
        match &expr.node {
            Node::Constant(bits) => self.constants.push(*bits),
            Node::Slot(slot) => self.uses[*slot as usize] = Use::Addressed,
            Node::Load(access, address) if let Node::Slot(slot) = address.node => {
                return self.access(slot, access.scalar);
            }
            Node::Store(access, operands) if let Node::Slot(slot) = operands[0].node => {
                self.access(slot, access.scalar);
                return self.expr(&operands[1]);
            }
            Node::Call(function, _) => self.callees.push(*function),
            _ => {}
        }
        expr.any_operand(|operand| {
            self.expr(operand);
            false
        });
    }
}
