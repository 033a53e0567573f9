//! A model as a list of operations with their shapes and costs. It is all that the page sees of one.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

use cyclelab_roofline::Chip;
use cyclelab_source::words::{count, excerpt};
use serde::{Deserialize, Serialize};

use crate::fx_outline::Described;
use crate::onnx::Node;
use crate::quantised::Quantised;
use crate::{
    Bindings, Cost, Dim, Family, Fold, Index, Model, Operation, Port, Shapes, flops_text, folds, fx,
};

/// A model as a list of operations with their shapes and costs, and none of its weights' data.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Outline {
    /// The version of ONNX's standard operator set that the model uses, or 0 if it does not say.
    pub opset: i64,
    /// The dynamic dimensions of the inputs, with the sizes that the costs are worked out for.
    pub dims: Vec<Dim>,
    /// The inputs that a caller must feed. Those with a default are left out.
    pub inputs: Vec<Port>,
    /// The values that the model gives.
    pub outputs: Vec<Port>,
    /// The operations of the main graph, in the order of its nodes.
    pub operations: Vec<Operation>,
    /// The runs of operations that can be drawn as one box. A fold comes before those inside it.
    pub folds: Vec<Fold>,
    /// The number of parameters in the model, as [`Model::parameters`] counts them.
    pub parameters: u64,
    /// The bytes that the model's weights take, as [`Model::weight_bytes`] counts them.
    pub weight_bytes: u64,
    /// Whether its operations are the calls of an FX graph, and not ONNX nodes.
    pub is_fx: bool,
}

impl Outline {
    /// Outlines a model, with its dynamic dimensions sized by `bindings`. One that is not bound keeps its
    /// name in shapes, and is costed at a derived or assumed size. If the model has an FX graph, the
    /// operations are that graph's calls.
    pub fn new(model: &Model, bindings: &Bindings) -> Self {
        Self::with(model, bindings, model.fx_graph().as_ref())
    }

    /// Outlines a model by its ONNX nodes, even if it has an FX graph. Every version of a model can be counted
    /// and compared in these terms.
    pub fn of_nodes(model: &Model, bindings: &Bindings) -> Self {
        Self::with(model, bindings, None)
    }

    fn with(model: &Model, bindings: &Bindings, fx_graph: Option<&fx::Graph>) -> Self {
        let (index, nodes) = (Index::new(model), &model.graph.nodes);
        let (shown, sized) =
            (Shapes::infer(model, bindings), Shapes::infer(model, &model.complete(bindings)));
        let weights: HashMap<_, _> =
            model.graph.all_weights().iter().map(|it| (it.name, it.parameters)).collect();
        let outline = Self {
            opset: model.opset(),
            dims: model.dims(bindings),
            parameters: model.parameters(),
            weight_bytes: model.weight_bytes(),
            ..Self::default()
        };
        if let Some(graph) = fx_graph {
            let is_bound = outline.dims.iter().any(|dim| dim.is_bound);
            let described =
                Described { model, graph, shown: &shown, sized: &sized, is_bound, parameters: &weights };
            let (inputs, outputs, operations, folds) = described.describe();
            return Self { inputs, outputs, operations, folds, is_fx: true, ..outline };
        }
        let quantised = Quantised::find(nodes, &index, &sized);
        // A value may be another name for a weight.
        let parameters =
            |name: &str| weights.get(name).or_else(|| weights.get(index.stored(name)?.name.as_str()));
        let port = |name: &str| Port {
            name: name.to_owned(),
            element: shown.element(name).name().to_owned(),
            shape: shown.text(name),
            is_constant: index.stored(name).is_some(),
        };
        let operation = |range: Range<usize>| {
            let own = &nodes[range.clone()];
            let (first, last) = (&own[0], &own[own.len() - 1]);
            let (inputs, outputs) = boundary(&index, &range);
            let stored = inputs.iter().filter_map(|name| parameters(name));
            let attributes = first.attributes.iter().map(|it| (it.name.clone(), excerpt(&it.describe())));
            let is_constant = index.constant(first.output()).is_some();
            Operation {
                name: first.name.clone(),
                op: excerpt(last.fusion().filter(|_| own.len() > 1).unwrap_or(&first.op)),
                family: Family::of(first.known_op()),
                parts: own.iter().map(|node| excerpt(&node.op)).collect(),
                attributes: attributes.collect(),
                parameters: if is_constant { 0 } else { stored.copied().fold(0, u64::saturating_add) },
                cost: Cost::of(own, range.start, &inputs, &outputs, &sized, &quantised),
                inputs: inputs.into_iter().map(port).collect(),
                outputs: outputs.into_iter().map(port).collect(),
                nodes: range,
                is_constant,
                call: None,
            }
        };
        let operations = Vec::from_iter(fused_ranges(nodes).into_iter().map(operation));
        Self {
            inputs: model.graph.required_inputs().map(|input| port(&input.name)).collect(),
            outputs: model.graph.outputs.iter().map(|output| port(&output.name)).collect(),
            folds: folds::find(&operations),
            operations,
            ..outline
        }
    }

    /// The total FLOPs of one run, counting only the operations whose cost is known.
    pub fn flops(&self) -> u64 {
        total_flops(&self.operations)
    }

    /// The FLOPs of its matrix products, convolutions and attention alone, which is what PyTorch's
    /// `FlopCounterMode` counts.
    pub fn product_flops(&self) -> u64 {
        total_flops(self.operations.iter().filter(|it| it.family == Family::Product))
    }

    /// The FLOPs of a run, as text that says so if they are only a part.
    pub fn flops_text(&self) -> String {
        total_flops_text(&self.operations)
    }

    /// A warning that says which operations the totals leave out, or `None` if every one has a cost.
    pub fn uncosted(&self) -> Option<String> {
        const MAX_NAMED: usize = 8;
        let (unruled, shapeless): (Vec<_>, Vec<_>) =
            self.operations.iter().filter(|it| it.cost.is_none()).partition(|it| it.family == Family::Other);
        let mut parts = Vec::new();
        if !unruled.is_empty() {
            let ops = BTreeSet::from_iter(unruled.iter().map(|it| format!("`{}`", it.op)));
            let more = if ops.len() > MAX_NAMED { " and others" } else { "" };
            let named = Vec::from_iter(ops.into_iter().take(MAX_NAMED)).join(", ");
            parts.push(format!("{} with no cost rule ({named}{more})", count(unruled.len(), "operation")));
        }
        if let Some(first) = shapeless.first() {
            let operations = count(shapeless.len(), "operation");
            parts.push(format!("{operations} with unknown shapes, from `{}` on", excerpt(&first.name)));
        }
        (!parts.is_empty()).then(|| format!("The totals leave out {}.", parts.join(", and ")))
    }

    /// The roofline time of each operation on `chip`, in order. It is 0 for one whose cost is unknown.
    pub fn modelled_seconds(&self, chip: &Chip) -> Vec<f64> {
        self.operations.iter().map(|it| it.cost.map_or(0.0, |cost| cost.modelled_seconds(chip))).collect()
    }

    /// The indices of the operations that have `text`, in any letter case, in their name, their operator, their module or
    /// the name of a stored value that they use. Those that only supply a constant are left out.
    pub fn search(&self, text: &str) -> Vec<usize> {
        let text = text.trim().to_lowercase();
        let matches = |it: &Operation| {
            let values =
                it.inputs.iter().chain(&it.outputs).filter(|port| port.is_constant).map(|port| &port.name);
            let module = it.call.iter().flat_map(|call| &call.module).map(|module| &module.path);
            let mut names = [&it.name, &it.op].into_iter().chain(values).chain(module);
            !it.is_constant && names.any(|name| name.to_lowercase().contains(&text))
        };
        (0..self.operations.len()).filter(|&at| matches(&self.operations[at])).collect()
    }
}

fn total_flops<'a>(operations: impl IntoIterator<Item = &'a Operation>) -> u64 {
    operations.into_iter().filter_map(|it| it.cost).fold(0, |sum, cost| cost.flops.saturating_add(sum))
}

/// The FLOPs of some operations, as text that says so if they are only a part.
pub(crate) fn total_flops_text(operations: &[Operation]) -> String {
    flops_text(total_flops(operations), operations.iter().all(|it| it.cost.is_some()))
}

fn fused_ranges(nodes: &[Node]) -> Vec<Range<usize>> {
    let mut ranges = Vec::<Range<usize>>::new();
    for (at, node) in nodes.iter().enumerate() {
        let follows = |before: &Node| {
            node.fusion().is_some() && node.inputs.iter().any(|input| before.outputs.contains(input))
        };
        match ranges.last_mut() {
            Some(range) if follows(&nodes[at - 1]) => range.end += 1,
            _ => ranges.push(at..at + 1),
        }
    }
    ranges
}

/// The values that enter a range of nodes, and those that leave it.
fn boundary<'a>(index: &Index<'a>, range: &Range<usize>) -> (Vec<&'a str>, Vec<&'a str>) {
    let (mut seen, mut inputs, mut outputs) = (HashSet::new(), Vec::new(), Vec::new());
    for at in range.clone() {
        let node = index.node(at);
        inputs.extend(node.reads().into_iter().filter(|&name| seen.insert(name)));
        for name in node.outputs.iter().filter(|name| !name.is_empty()) {
            seen.insert(name);
            let is_read_outside = || index.consumers(name).iter().any(|reader| !range.contains(reader));
            if at + 1 == range.end || index.is_output(name) || is_read_outside() {
                outputs.push(name.as_str());
            }
        }
    }
    (inputs, outputs)
}
