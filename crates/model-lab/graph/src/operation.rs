//! One operation of a model's outline, and the values that enter and leave it.

use std::ops::Range;

use cyclelab_roofline::Chip;
use serde::{Deserialize, Serialize};

use crate::fx::{Effect, Module, SourceLine};
use crate::{Cost, Family, explain};

/// One step of a model's [`Outline`](crate::Outline): one node, several that are fused, or those that one of PyTorch's calls
/// became. A call has its own name, operator and arguments in place of its first node's.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Operation {
    /// The name of its first node.
    pub name: String,
    /// Its operator, or a title such as `Conv+Relu`.
    pub op: String,
    /// The family of its first node's operator.
    pub family: Family,
    /// Its nodes, as indices into the main graph's list.
    pub nodes: Range<usize>,
    /// The operator of each of its nodes, in order.
    pub parts: Vec<String>,
    /// The name and value of each attribute of its first node. Long values are cut short.
    pub attributes: Vec<(String, String)>,
    /// The values that it reads from outside itself, weights included, each listed once.
    pub inputs: Vec<Port>,
    /// The outputs of its last node, and any of its other nodes' that are used outside it.
    pub outputs: Vec<Port>,
    /// The number of parameters in the weights that it reads. A shared weight counts for each reader.
    pub parameters: u64,
    /// Its FLOPs and bytes, or `None` if its operator has no cost rule, or a shape is not known until the
    /// model runs.
    pub cost: Option<Cost>,
    /// Whether it only supplies a stored value, and so is not drawn.
    pub is_constant: bool,
    /// What else is known of it, if it is a call in an FX graph.
    pub call: Option<Call>,
}

/// What is known of an [`Operation`] that is a call in an FX graph.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Call {
    /// The innermost module that it was traced in, unless that is the model itself.
    pub module: Option<Module>,
    /// The line of Python that it was traced from.
    pub source: Option<SourceLine>,
    /// What it does to memory in PyTorch.
    pub effect: Effect,
    /// The ONNX operator that does most of its work, if it needs any node.
    pub main_op: Option<String>,
    /// The names that the model gives to the weights that it reads.
    pub weights: Vec<String>,
}

/// A value that enters or leaves an operation or a model, described as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Port {
    /// The value's name in the graph.
    pub name: String,
    /// The name of its element type, such as `float32`.
    pub element: String,
    /// Its shape, such as `batch × 64 × 4 × 4`. A dimension that is not bound shows as its name.
    pub shape: String,
    /// Whether the model stores it: a weight, a `Constant`'s value or an input's default.
    pub is_constant: bool,
}

impl Operation {
    /// The ONNX operator that does most of its work, or a fused title such as `Conv+Relu`.
    pub fn main_op(&self) -> &str {
        self.call.as_ref().and_then(|call| call.main_op.as_deref()).unwrap_or(&self.op)
    }

    /// A sentence or two on what it does.
    pub fn explanation(&self) -> String {
        let Some(call) = &self.call else { return explain(&self.op) };
        match (call.effect, &call.main_op) {
            (Effect::Views, _) => "Gives another view of the same memory, so no element moves.".to_owned(),
            (Effect::Copies, _) => "Copies a tensor into memory of its own.".to_owned(),
            (Effect::Sizes, _) => "Works on sizes or checks them, and touches no element.".to_owned(),
            (Effect::Computes, None) => "Passes a value on as it is.".to_owned(),
            (Effect::Computes, Some(op)) if self.parts.len() > 1 => {
                format!("It runs here as several ONNX operators, chiefly {op}. {}", explain(op))
            }
            (Effect::Computes, Some(op)) => explain(op),
        }
    }

    /// The [`Cost::cells`] of its row in a table, or a `?` for each if its cost is unknown.
    pub fn cost_cells(&self, chip: &Chip) -> [String; 4] {
        self.cost.map_or(["?"; 4].map(str::to_owned), |cost| cost.cells(chip))
    }

    /// A sentence that says why the operation has no cost, or `None` if it has one.
    pub fn why_uncosted(&self) -> Option<&'static str> {
        match (self.cost, self.family) {
            (Some(_), _) => None,
            (None, Family::Other) => {
                Some("The lab has no cost rule for this operator, so its cost is not modelled.")
            }
            (None, _) => Some("Its shapes are not known until it runs, so its cost is not modelled."),
        }
    }
}
