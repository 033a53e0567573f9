//! A person's own pass: the graph as Python is given it, and what is made of the graph that comes back.
//! That could be forged, so it is checked like a file.

use std::collections::{BTreeMap, HashMap};

use base64::Engine as _;
use base64::prelude::BASE64_STANDARD;
use cyclelab_graph::onnx::{Attribute, Node, Tensor};
use cyclelab_graph::{Bindings, Element, Family, Model, Names, Shapes, fx};
use cyclelab_source::words::{count, excerpt};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::scripted_fx;
use crate::rewrite::need_opset;
use crate::rewritten::Rewritten;
use crate::support::check_supported;

/// The opset that brought each of the later operators that the engine runs.
#[rustfmt::skip]
const SINCE: [(&str, i64); 24] = [
    ("Erf", 9), ("Where", 9), ("QuantizeLinear", 10), ("DequantizeLinear", 10), ("ConvInteger", 10),
    ("MatMulInteger", 10), ("Resize", 10), ("DynamicQuantizeLinear", 11), ("Range", 11), ("Round", 11),
    ("CumSum", 11), ("Einsum", 12), ("LessOrEqual", 12), ("GreaterOrEqual", 12), ("HardSwish", 14),
    ("Trilu", 14), ("CastLike", 15), ("GridSample", 16), ("LayerNormalization", 17), ("Gelu", 20),
    ("Attention", 23), ("RMSNormalization", 23), ("RotaryEmbedding", 23), ("Swish", 24),
];

/// Attributes that became inputs, each with the opset that did it. The engine still takes them.
#[rustfmt::skip]
const RETIRED: [(&str, &str, i64); 11] = [
    ("Reshape", "shape", 5), ("Slice", "starts", 10), ("TopK", "k", 10), ("Clip", "min", 11), ("Clip", "max", 11),
    ("Pad", "pads", 11), ("Squeeze", "axes", 13), ("Unsqueeze", "axes", 13), ("Split", "split", 13),
    ("ReduceSum", "axes", 13), ("Reduce*", "axes", 18),
];

#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
enum Setting {
    Int(i64),
    Float(f32),
    Text(String),
    Ints(Vec<i64>),
    Floats(Vec<f32>),
}

#[derive(Serialize, Deserialize)]
struct PlainNode {
    /// Its place in the model, unless the pass made it.
    origin: Option<usize>,
    name: String,
    op: String,
    inputs: Vec<String>,
    outputs: Vec<String>,
    /// Those that Python cannot hold, such as subgraphs, stay as they are.
    attributes: BTreeMap<String, Setting>,
}

#[derive(Deserialize)]
struct Edit {
    #[serde(default)]
    nodes: Vec<PlainNode>,
    /// What a pass for `torch.fx` gives in place of `nodes`.
    fx: Option<fx::Graph>,
    /// Those that it changed or added.
    weights: BTreeMap<String, PlainWeight>,
}

#[derive(Deserialize)]
struct PlainWeight {
    element: String,
    shape: Vec<u32>,
    base64: String,
    #[serde(default)]
    is_buffer: bool,
}

impl PlainWeight {
    fn tensor(&self, name: &str) -> Result<Tensor, String> {
        let shape = Vec::from_iter(self.shape.iter().map(|&size| size as usize));
        let tensor = Element::find(&self.element)
            .zip(BASE64_STANDARD.decode(&self.base64).ok())
            .map(|(element, raw)| Tensor::new(element, &shape, raw).named(name));
        let tensor = tensor.filter(Tensor::is_whole).ok_or_else(|| {
            let element = excerpt(&self.element);
            format!("the weight `{}` has the type {element}, which ONNX lacks", excerpt(name))
        })?;
        Ok(if self.is_buffer { tensor.marked_as_buffer() } else { tensor })
    }
}

fn setting(attribute: &Attribute) -> Option<Setting> {
    Some(match attribute {
        Attribute { int: Some(value), .. } => Setting::Int(*value),
        Attribute { float: Some(value), .. } => Setting::Float(Some(*value).filter(|it| it.is_finite())?),
        Attribute { text: Some(value), .. } => Setting::Text(String::from_utf8(value.to_vec()).ok()?),
        Attribute { ints, .. } if !ints.is_empty() => Setting::Ints(ints.clone()),
        Attribute { floats, .. } if !floats.is_empty() && floats.iter().all(|it| it.is_finite()) => {
            Setting::Floats(floats.clone())
        }
        _ => return None,
    })
}

/// Python sees every constant as a weight, whatever node supplies it.
fn constants(model: &Model) -> Vec<(&str, &Tensor)> {
    let index = cyclelab_graph::Index::new(model);
    let weights = model.graph.weights.iter().map(|weight| weight.name.as_str());
    let names = weights.chain(model.graph.nodes.iter().map(Node::output));
    names.filter_map(|name| Some((name, index.stored(name)?))).collect()
}

/// What a person's pass is given of a model: its graph as JSON, and the bytes of its weights.
pub fn describe(model: &Model) -> (String, Vec<u8>) {
    let shapes = Shapes::infer(model, &Bindings::new());
    let mut bytes = Vec::new();
    let mut weights = serde_json::Map::new();
    for (name, tensor) in constants(model) {
        let weight =
            json!({ "element": tensor.element().name(), "shape": tensor.dims, "offset": bytes.len() });
        weights.insert(name.to_owned(), weight);
        bytes.extend_from_slice(&tensor.raw);
    }
    let plain = |(at, node): (usize, &Node)| PlainNode {
        origin: Some(at),
        name: node.name.clone(),
        op: node.op.clone(),
        inputs: node.inputs.clone(),
        outputs: node.outputs.clone(),
        attributes: node.attributes.iter().filter_map(|it| Some((it.name.clone(), setting(it)?))).collect(),
    };
    let graph = &model.graph;
    let inputs = Vec::from_iter(graph.required_inputs().map(|input| &input.name));
    let outputs = Vec::from_iter(graph.outputs.iter().map(|output| &output.name));
    let values = inputs.iter().copied().chain(graph.nodes.iter().flat_map(|node| &node.outputs));
    let description = json!({
        "opset": model.opset(),
        "nodes": Vec::from_iter(graph.nodes.iter().enumerate().filter(|(_, node)| !weights.contains_key(node.output())).map(plain)),
        "shapes": BTreeMap::from_iter(values.map(|name| (name, shapes.formulas(name)))),
        "inputs": inputs,
        "outputs": outputs,
        "weights": weights,
        "fx": scripted_fx::describe(model),
    });
    (description.to_string(), bytes)
}

pub(crate) fn apply(model: &Model, edit: &str) -> Result<Rewritten, String> {
    let Edit { nodes, fx, weights } =
        serde_json::from_str(edit).map_err(|error| format!("the pass gave no usable graph: {error}"))?;
    let made = match fx {
        Some(graph) => {
            let set = weights.iter().map(|(path, weight)| Ok((path.clone(), weight.tensor(path)?)));
            scripted_fx::apply(model, graph, set.collect::<Result<_, String>>()?)?
        }
        None => apply_nodes(model, nodes, &weights)?,
    };
    check_supported(&made.model)?;
    check_types(model, &made.model)?;
    Ok(made)
}

fn apply_nodes(
    model: &Model,
    nodes: Vec<PlainNode>,
    weights: &BTreeMap<String, PlainWeight>,
) -> Result<Rewritten, String> {
    let mut made = model.clone();
    let constants = HashMap::<_, _>::from_iter(constants(model));
    let is_kept_constant =
        |node: &&Node| constants.contains_key(node.output()) && !weights.contains_key(node.output());
    // A name for a weight that has changed keeps the value that it had.
    let kept = |node: &Node| match weights.contains_key(node.input(0)) {
        true => Node::new(node.name.clone(), "Constant", &[], node.output())
            .with(Attribute::of_tensor("value", constants[node.output()].clone())),
        false => node.clone(),
    };
    made.graph.nodes = model.graph.nodes.iter().filter(is_kept_constant).map(kept).collect();
    let mut names = Names::default();
    made.graph.nodes.iter().for_each(|node| _ = names.fresh(&node.name));
    for plain in nodes {
        made.graph.nodes.push(node(model, plain, &mut names)?);
    }

    made.graph.weights.retain(|weight| !weights.contains_key(&weight.name));
    for (name, weight) in weights {
        let tensor = weight.tensor(name)?;
        match constants.get(name.as_str()) {
            // An input cannot keep a default of another type or shape than it is declared with.
            Some(old) if (old.data_type, &old.dims) != (tensor.data_type, &tensor.dims) => {
                made.graph.inputs.retain(|input| input.name != *name);
            }
            None if model.graph.inputs.iter().any(|input| input.name == *name) => {
                return Err(format!("the pass set `{}` as a weight, but that is an input", excerpt(name)));
            }
            _ => {}
        }
        made.graph.weights.push(tensor);
    }
    made.graph.intermediates.clear();
    made.graph.check_and_sort().map_err(|cause| format!("the pass broke the graph: {cause}"))?;
    made.graph.remove_unused_constants();
    let nodes = count(made.graph.nodes.len(), "node");
    Ok(Rewritten::new(made, format!("The pass left {nodes}, and set {}.", count(weights.len(), "weight"))))
}

fn node(model: &Model, plain: PlainNode, names: &mut Names) -> Result<Node, String> {
    let old = plain.origin.and_then(|at| model.graph.nodes.get(at)).filter(|old| old.op == plain.op);
    if let Some(&(op, since)) = SINCE.iter().find(|(op, _)| old.is_none() && *op == plain.op) {
        need_opset(model, since, &format!("`{op}`"))?;
    }
    let mut node = old.cloned().unwrap_or_default();
    node.attributes.retain(|attribute| setting(attribute).is_none());
    for (name, setting) in plain.attributes {
        let is_op = |op: &str| op.strip_suffix('*').map_or(op == plain.op, |stem| plain.op.starts_with(stem));
        let retired = RETIRED.iter().filter(|&&(op, attribute, _)| is_op(op) && attribute == name);
        if let Some(since) = retired.map(|&(.., since)| since).find(|&since| model.opset() >= since) {
            return Err(format!(
                "since opset {since}, `{}` takes `{name}` as an input, not an attribute. Give it with `graph.add_weight`",
                plain.op
            ));
        }
        let was_float = old.is_some_and(|old| old.float(&name).is_some());
        node = node.with(match setting {
            Setting::Int(value) if was_float || ["alpha", "beta", "epsilon"].contains(&&*name) => {
                Attribute::of_float(&name, value as f32)
            }
            Setting::Int(value) => Attribute::of_int(&name, value),
            Setting::Float(value) => Attribute::of_float(&name, value),
            Setting::Text(value) => Attribute::of_text(&name, &value),
            Setting::Ints(values) => Attribute::of_ints(&name, values),
            Setting::Floats(values) => Attribute::of_floats(&name, values),
        });
    }
    let PlainNode { name, op, inputs, outputs, .. } = plain;
    Ok(Node { name: names.fresh(&name), op, inputs, outputs, ..node })
}

/// The engine takes any float for a float32, so it would run what other runtimes refuse.
fn check_types(before: &Model, after: &Model) -> Result<(), String> {
    const MAY_MIX: [&str; 5] = ["Pow", "Resize", "CastLike", "BatchNormalization", "Dropout"];
    let [old, shapes] = [before, after].map(|model| Shapes::infer(model, &Bindings::new()));
    for node in after.graph.nodes.iter().filter(|node| !node.standard_op().is_empty()) {
        let must_match = Family::of(&node.op) == Family::Elementwise
            && !["Where", "Pow", "RotaryEmbedding"].contains(&&*node.op);
        let inputs = node.inputs.iter().map(|name| (name, shapes.element(name)));
        let mut floats = inputs.filter(|(_, element)| element.is_float() || must_match && element.bits() > 0);
        let first = floats.next().map(|(_, element)| element).unwrap_or_default();
        let may_mix = |name: &str| MAY_MIX.contains(&&*node.op) && old.element(name) == shapes.element(name);
        if let Some((name, other)) = floats.find(|&(name, element)| element != first && !may_mix(name)) {
            return Err(format!(
                "node `{}` mixes {} with {}, in `{}`. Convert it with `.astype`",
                excerpt(&node.name),
                first.name(),
                other.name(),
                excerpt(name)
            ));
        }
    }
    Ok(())
}
