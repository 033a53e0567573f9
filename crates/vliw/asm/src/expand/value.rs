//! The values that expressions have while assembling, and their arithmetic.

use std::rc::Rc;

use crate::ast::Binary;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Value {
    Number(i64),
    /// The address of a named word or array, with the dimensions that are not yet indexed.
    Scratch {
        address: u32,
        dimensions: Rc<[u32]>,
    },
    /// A label, as an index into the expander's labels.
    Label(usize),
    Text(Rc<str>),
    List {
        items: Rc<[Value]>,
        depth: u32,
    },
    /// What a definition that failed leaves behind, so that its uses are not reported too.
    Broken,
}

impl Value {
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Number(_) | Self::Broken => "a number",
            Self::Scratch { .. } => "a scratch name",
            Self::Label(_) => "a label",
            Self::Text(_) => "a string",
            Self::List { .. } => "a list",
        }
    }

    /// The number of items in a list, or in the first dimension of an array. `None` if it cannot be indexed.
    pub fn length(&self) -> Option<usize> {
        match self {
            Self::Scratch { dimensions, .. } => dimensions.first().map(|&length| length as usize),
            Self::List { items, .. } => Some(items.len()),
            _ => None,
        }
    }

    pub fn item(&self, index: usize) -> Option<Self> {
        match self {
            Self::List { items, .. } => items.get(index).cloned(),
            Self::Scratch { address, dimensions } if index < self.length()? => {
                let inner = &dimensions[1..];
                let address = address + index as u32 * inner.iter().product::<u32>();
                let dimensions = if inner.is_empty() { Rc::default() } else { inner.into() };
                Some(Self::Scratch { address, dimensions })
            }
            _ => None,
        }
    }
}

/// Applies a binary operator to two numbers, or says why it cannot. Division rounds down and a remainder
/// takes the divisor's sign, as in Python.
pub(super) fn arithmetic(op: Binary, a: i64, b: i64) -> Result<i64, &'static str> {
    let floor_div =
        || a.checked_div(b).map(|quotient| quotient - i64::from(a % b != 0 && (a < 0) != (b < 0)));
    let result = match op {
        Binary::Div | Binary::Rem if b == 0 => return Err("this divides by zero"),
        Binary::Shl | Binary::Shr if b < 0 => return Err("this shifts by a negative amount"),
        Binary::Either => Some(i64::from(a != 0 || b != 0)),
        Binary::Both => Some(i64::from(a != 0 && b != 0)),
        Binary::Equal => Some(i64::from(a == b)),
        Binary::NotEqual => Some(i64::from(a != b)),
        Binary::Less => Some(i64::from(a < b)),
        Binary::AtMost => Some(i64::from(a <= b)),
        Binary::Greater => Some(i64::from(a > b)),
        Binary::AtLeast => Some(i64::from(a >= b)),
        Binary::Or => Some(a | b),
        Binary::Xor => Some(a ^ b),
        Binary::And => Some(a & b),
        Binary::Shl => i64::try_from(i128::from(a) << b.min(64)).ok(),
        Binary::Shr => Some(a >> b.min(63)),
        Binary::Add => a.checked_add(b),
        Binary::Sub => a.checked_sub(b),
        Binary::Mul => a.checked_mul(b),
        Binary::Div => floor_div(),
        Binary::Rem => floor_div().map(|quotient| a.wrapping_sub(quotient.wrapping_mul(b))),
        Binary::Index => return Err("a number cannot be indexed"),
    };
    result.ok_or("this does not fit in 64 bits")
}
