//! What is known of each operator, from the table in `operators.txt`.

use std::collections::HashMap;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

/// A class of operators that share a way of counting their cost.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Family {
    /// Sums of products: matrix multiplications, convolutions, attention and recurrent layers.
    Product,
    /// Operators that rescale values by statistics, such as `LayerNormalization` and `Softmax`.
    Normalisation,
    /// Operators that work on each element by itself, such as `Add` and `Relu`.
    Elementwise,
    /// Operators that combine many elements, such as `ReduceSum` and pooling. Their FLOPs go by the elements
    /// read.
    Reduction,
    /// Changes of element type: casts, quantising and dequantising.
    Conversion,
    /// Operators such as `Gather` and `Slice`, which read only as much of their first input as they give.
    Lookup,
    /// Operators that copy, rearrange or fill in data, such as `Transpose` and `Concat`.
    Movement,
    /// Operators that touch no element, such as `Reshape` and `Shape`, and so cost nothing.
    Free,
    /// Operators with no rule for their cost, unknown ones included.
    #[default]
    Other,
}

#[derive(Clone, Copy, Default)]
struct Row {
    family: Family,
    flops: u64,
    text: &'static str,
}

static TABLE: LazyLock<HashMap<&str, Row>> = LazyLock::new(|| {
    let row = |line: &'static str| {
        let [op, family, flops, text] = Vec::from_iter(line.splitn(4, ' '))[..] else { return None };
        let family = Family::ALL.into_iter().find(|known| known.name() == family)?;
        Some((op, Row { family, flops: flops.parse().ok()?, text }))
    };
    let lines = include_str!("operators.txt").lines().filter(|line| !line.starts_with('#'));
    lines.map(|line| row(line).expect("each line has the four columns")).collect()
});

fn row(op: &str) -> Row {
    TABLE.get(op).copied().unwrap_or_default()
}

impl Family {
    /// Every family, in the order of the variants.
    pub const ALL: [Self; 9] = [
        Self::Product,
        Self::Normalisation,
        Self::Elementwise,
        Self::Reduction,
        Self::Conversion,
        Self::Lookup,
        Self::Movement,
        Self::Free,
        Self::Other,
    ];

    /// The family of the operator named `op`, or [`Self::Other`] if it is unknown.
    pub fn of(op: &str) -> Self {
        row(op).family
    }

    /// The family's name in lower case, as `operators.txt` spells it.
    pub fn name(self) -> &'static str {
        [
            "product",
            "normalisation",
            "elementwise",
            "reduction",
            "conversion",
            "lookup",
            "movement",
            "free",
            "other",
        ][self as usize]
    }
}

pub(crate) fn flops_for_each_element(op: &str) -> u64 {
    row(op).flops
}

/// A short description of what an operator does, or of each operator in a title such as `Conv+Relu`. For an
/// unknown one, it says that there is none.
pub fn explain(title: &str) -> String {
    let text = |op| match row(op).text {
        "" => "The lab has no description of this operator, and no rule for its cost.",
        text => text,
    };
    Vec::from_iter(title.split('+').map(text)).join(" ")
}
