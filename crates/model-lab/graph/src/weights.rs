//! Counting a model's weights, wherever and however it stores them.

use std::collections::{HashMap, HashSet};

use crate::Model;
use crate::onnx::{Graph, Node, Tensor};

/// One stored tensor of a model's parameters.
pub(crate) struct Weight<'a> {
    pub name: &'a str,
    pub parameters: u64,
    pub bytes: u64,
}

/// The doc string that marks a weight as not learnt.
const BUFFER: &str = "buffer";

impl Tensor {
    /// Marks a weight as what PyTorch calls a buffer: it is stored with the model, but is not a parameter.
    pub fn marked_as_buffer(self) -> Self {
        Self { doc_string: BUFFER.to_owned(), ..self }
    }

    /// Whether [`Self::marked_as_buffer`] has marked it.
    pub fn is_buffer(&self) -> bool {
        self.doc_string == BUFFER
    }
}

impl Model {
    /// The number of parameters in the model's weights, those in `Constant` nodes and subgraphs included, and
    /// PyTorch's buffers left out.
    pub fn parameters(&self) -> u64 {
        self.graph.all_weights().iter().map(|weight| weight.parameters).fold(0, u64::saturating_add)
    }

    /// The bytes that the weights counted by [`Self::parameters`] take, as their shapes and types say.
    pub fn weight_bytes(&self) -> u64 {
        self.graph.all_weights().iter().map(|weight| weight.bytes).fold(0, u64::saturating_add)
    }
}

impl Graph {
    pub(crate) fn all_weights<'a>(&'a self) -> Vec<Weight<'a>> {
        let nodes = self.all_nodes();
        let subgraphs = nodes.iter().flat_map(|node| node.subgraphs());
        let initializers = self.weights.iter().chain(subgraphs.flat_map(|graph| &graph.weights));
        let packed: HashMap<_, _> = nodes.iter().flat_map(|node| packed_counts(node)).collect();
        let resizes = nodes.iter().filter(|node| matches!(node.standard_op(), "Resize" | "Upsample"));
        let scales: HashSet<_> = resizes.flat_map(|node| node.inputs.iter().skip(1)).collect();
        let in_nodes = nodes
            .iter()
            .filter_map(|node| Some((node.outputs.first()?, held_weight(node)?)))
            .filter(|(name, _)| !scales.contains(name));
        let weight = |(name, tensor): (&'a String, &Tensor)| {
            let count = packed.get(name.as_str()).copied().unwrap_or(tensor.count());
            Weight { name, parameters: if tensor.is_buffer() { 0 } else { count }, bytes: tensor.bytes() }
        };
        initializers.map(|tensor| (&tensor.name, tensor)).chain(in_nodes).map(weight).collect()
    }
}

/// What a `Constant` node holds, unless that is a lone number, or a list of sizes or indices.
fn held_weight(node: &Node) -> Option<&Tensor> {
    let tensor = node.tensor("value").filter(|_| node.standard_op() == "Constant")?;
    let is_learnt_type = tensor.element().is_float() || tensor.element().is_8_bit_integer();
    (is_learnt_type && tensor.count() > 1).then_some(tensor)
}

/// The parameters in each input of a `MatMulNBits`, which encodes one matrix as packed bits, scales and zero
/// points.
fn packed_counts(node: &Node) -> Vec<(&str, u64)> {
    let size = |name| u64::try_from(node.int(name)?).ok();
    match (node.known_op(), size("K"), size("N")) {
        ("MatMulNBits", Some(rows), Some(columns)) => {
            vec![(node.input(1), rows.saturating_mul(columns)), (node.input(2), 0), (node.input(3), 0)]
        }
        _ => Vec::new(),
    }
}
