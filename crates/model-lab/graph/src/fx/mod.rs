//! PyTorch's FX graph: placeholders, calls of ATen operators, and an output.
//!
//! The lab runs and rewrites ONNX nodes. A model that came from PyTorch keeps the FX graph that its nodes
//! were made from in its metadata, for as long as those nodes stay as they were made.

mod argument;
mod stored;
mod table;

use std::collections::BTreeMap;
use std::ops::Range;

pub use argument::Argument;
use serde::{Deserialize, Serialize};
pub use table::{COLUMNS, Row, tabular};

use crate::Element;

/// The ONNX domain of a node that stands for an ATen call which the lab cannot translate. The node's doc
/// string says why.
pub const UNTRANSLATED: &str = "org.pytorch.aten";

/// An FX graph, with the graphs of the regions that it calls.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Graph {
    /// The nodes, each after those that it reads. The last is the output.
    pub nodes: Vec<Node>,
    /// The bodies of regions such as `torch.no_grad()`, by the target of the `get_attr` node that names each.
    pub subgraphs: BTreeMap<String, Graph>,
    /// How many of the output's first values are new contents of buffers or inputs, and not results.
    pub mutations: usize,
}

/// What kind of thing a node does, as `torch.fx.Node.op` says it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Opcode {
    /// An input of the graph. An exported program's weights are placeholders too.
    Placeholder,
    /// Reads a weight or a subgraph from the module.
    GetAttr,
    /// Calls an operator.
    #[default]
    CallFunction,
    /// Calls a method of its first argument.
    CallMethod,
    /// Gives the graph's results.
    Output,
}

/// One node of an FX graph.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Node {
    /// What kind of thing it does.
    pub op: Opcode,
    /// The name by which other nodes read its value.
    pub name: String,
    /// What it calls, such as `aten.relu.default` or `operator.getitem`, or the name of what it reads.
    pub target: String,
    /// Its positional arguments.
    pub args: Vec<Argument>,
    /// Its keyword arguments, in order.
    pub kwargs: Vec<(String, Argument)>,
    /// For a node that supplies a weight, that weight's path in the module, such as `head.bias`.
    pub weight: Option<String>,
    /// The tensor that it gave when it was traced. A node that a pass made has none.
    pub tensor: Option<TensorMeta>,
    /// The modules that were running when it was traced, outermost first, without the model itself.
    pub modules: Vec<Module>,
    /// The line of Python that it was traced from.
    pub source: Option<SourceLine>,
    /// For a node that stands for one of an ONNX model's, the index of that node.
    pub origin: Option<usize>,
    /// What it became in the ONNX graph.
    pub lowered: Lowered,
}

/// The type and shape of a tensor, as PyTorch traced it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TensorMeta {
    /// The name of its element type, such as `float32`.
    pub dtype: String,
    /// Each size, as a number or as a formula of symbols, such as `8*s72`.
    pub shape: Vec<String>,
}

/// A module that a node was traced inside.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Module {
    /// Its path from the model, such as `encoder.layer.0`.
    pub path: String,
    /// The name of its class, without its package.
    pub class: String,
}

/// A line of a model's Python.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SourceLine {
    /// The file's name, without its folder.
    pub file: String,
    /// The line's number, from 1.
    pub line: u32,
    /// The line's text, which may be empty.
    pub code: String,
}

/// What an FX node became in the ONNX graph.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lowered {
    /// Its ONNX nodes, as indices into the main graph's list. A call that changes nothing has none.
    pub nodes: Range<usize>,
    /// The names of the ONNX values that hold its result.
    pub values: Vec<String>,
    /// What the call does to memory in PyTorch, which its ONNX nodes do not show.
    pub effect: Effect,
}

/// What a call does to memory in PyTorch.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Effect {
    /// It costs what its ONNX nodes cost.
    #[default]
    Computes,
    /// It gives another view of its input's memory, and moves no element.
    Views,
    /// It copies its input, although ONNX needs no node for that.
    Copies,
    /// It works on sizes, or checks them, and touches no element.
    Sizes,
}

impl Node {
    /// A node that is named after its target, with no keywords and nothing traced.
    pub fn new(op: Opcode, target: &str, args: Vec<Argument>) -> Self {
        Self { op, name: target.to_owned(), target: target.to_owned(), args, ..Self::default() }
    }

    /// The names of the nodes that its arguments read, in order, with repeats.
    pub fn reads(&self) -> Vec<&str> {
        let arguments = self.args.iter().chain(self.kwargs.iter().map(|(_, argument)| argument));
        arguments.flat_map(Argument::reads).collect()
    }

    /// Whether it calls something, and so is not an input, a weight or the output.
    pub fn is_call(&self) -> bool {
        matches!(self.op, Opcode::CallFunction | Opcode::CallMethod)
    }
}

impl TensorMeta {
    /// The type of its elements, which is the unknown type if ONNX has no such type.
    pub fn element(&self) -> Element {
        Element::find(&self.dtype).unwrap_or_default()
    }
}
