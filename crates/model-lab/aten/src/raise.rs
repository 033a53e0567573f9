//! Shows an ONNX model as an FX graph. A node with a twin in ATen is that call, and any other is `onnx.OP`.

use std::collections::{BTreeMap, HashMap};

use cyclelab_graph::fx::{self, Argument, Opcode, TensorMeta};
use cyclelab_graph::onnx::{Node, Tensor};
use cyclelab_graph::{Bindings, Index, Model, Names, Shapes};

/// A model's weights, by their paths in its module. Tied weights have several paths, and one name.
pub type Weights = BTreeMap<String, Tensor>;

/// An ONNX model, with the FX graph that stands for it.
pub(crate) struct Raised<'a> {
    pub model: &'a Model,
    pub graph: fx::Graph,
    pub weights: Weights,
    /// The place in the graph of the call that stands for each of the model's nodes.
    calls: HashMap<usize, usize>,
    /// The name of the FX node that gives each of the model's values.
    givers: HashMap<String, String>,
}

impl<'a> Raised<'a> {
    pub fn of(model: &'a Model) -> Self {
        let (index, shapes) = (Index::new(model), Shapes::infer(model, &Bindings::new()));
        let mut raised = Self {
            model,
            graph: fx::Graph::default(),
            weights: Weights::new(),
            calls: HashMap::new(),
            givers: HashMap::new(),
        };
        let mut names = Names::default();
        let mut add = |raised: &mut Self, stem: &str, value: Option<&str>, node: fx::Node| {
            let name = names.fresh(&identifier(stem));
            let traced = |value| {
                let dtype = shapes.element(value).name().to_owned();
                Some(TensorMeta { dtype, shape: shapes.formulas(value)? })
            };
            raised.givers.extend(value.map(|value| (value.to_owned(), name.clone())));
            raised.graph.nodes.push(fx::Node { name: name.clone(), tensor: value.and_then(traced), ..node });
            name
        };
        for name in model.graph.inputs.iter().map(|input| &input.name) {
            add(&mut raised, name, Some(name), fx::Node::new(Opcode::Placeholder, name, Vec::new()));
        }
        // PyTorch stores equal weights once, and gives the others their names with an `Identity`.
        let is_alias = |node: &Node| {
            node.op == "Identity" && index.constant(node.output()).is_some_and(|it| !it.name.is_empty())
        };
        let aliases = model.graph.nodes.iter().filter(|node| is_alias(node)).map(Node::output);
        for name in model.graph.weights.iter().map(|weight| weight.name.as_str()).chain(aliases) {
            let Some(weight) = index.constant(name) else { continue };
            raised.weights.insert(name.to_owned(), weight.clone());
            let read = fx::Node::new(Opcode::GetAttr, name, Vec::new());
            add(&mut raised, name, Some(name), fx::Node { weight: Some(name.to_owned()), ..read });
        }
        for (at, node) in model.graph.nodes.iter().enumerate().filter(|(_, node)| !is_alias(node)) {
            let (target, args) = raised.twin(node, &shapes).unwrap_or_else(|| {
                let captured = node.subgraphs().flat_map(|subgraph| subgraph.captures());
                let reads = node.inputs.iter().map(String::as_str).chain(captured);
                (format!("onnx.{}.default", node.op), reads.map(|value| raised.argument(value)).collect())
            });
            let stem = target.split('.').nth(1).unwrap_or_default();
            raised.calls.insert(at, raised.graph.nodes.len());
            let lone = Some(node.output()).filter(|_| node.outputs.len() == 1);
            let call = fx::Node { origin: Some(at), ..fx::Node::new(Opcode::CallFunction, &target, args) };
            let call = add(&mut raised, stem, lone, call);
            let items = (0..).zip(&node.outputs).filter(|(_, value)| lone.is_none() && !value.is_empty());
            for (item, value) in items {
                let args = vec![Argument::Node(call.clone()), Argument::Int(item)];
                let getitem = fx::Node::new(Opcode::CallFunction, "operator.getitem", args);
                add(&mut raised, "getitem", Some(value), getitem);
            }
        }
        let results = model.graph.outputs.iter().map(|output| raised.argument(&output.name)).collect();
        let output = fx::Node::new(Opcode::Output, "output", vec![Argument::List(results)]);
        add(&mut raised, "output", None, output);
        raised
    }

    /// The ONNX node that a call stands for, if a pass has changed no more than what it reads. With it comes,
    /// for each value that the ONNX node reads, the name of the FX node that the call now reads in its place.
    pub fn original_of<'b>(&self, call: &'b fx::Node) -> Option<(&'a Node, HashMap<&'a str, &'b str>)> {
        let before = &self.graph.nodes[*self.calls.get(&call.origin?)?];
        let is_alike = Argument::List(before.args.clone()).is_like(&Argument::List(call.args.clone()));
        if before.target != call.target || !is_alike || !call.kwargs.is_empty() {
            return None;
        }
        let mut replacements = HashMap::new();
        for (old, new) in before.reads().into_iter().zip(call.reads()) {
            // One of two uses of a value may have changed alone, as in `x * x`.
            (*replacements.entry(old).or_insert(new) == new).then_some(())?;
        }
        let original = &self.model.graph.nodes[call.origin?];
        let now = |value: &'a str| Some((value, *replacements.get(self.givers.get(value)?.as_str())?));
        Some((original, original.reads().into_iter().filter_map(now).collect()))
    }

    fn argument(&self, value: &str) -> Argument {
        self.givers.get(value).map_or(Argument::None, |name| Argument::Node(name.clone()))
    }

    /// The ATen call that computes the same as a node, if there is one.
    fn twin(&self, node: &Node, shapes: &Shapes) -> Option<(String, Vec<Argument>)> {
        use Argument::{Bool, Int};
        let inputs = |count: usize| Vec::from_iter((0..count).map(|at| self.argument(node.input(at))));
        let with = |count: usize, rest: Vec<Argument>| [inputs(count), rest].concat();
        let list = |name, default, count| {
            Argument::of_ints(node.sizes(name, default, count).into_iter().map(|it| it as i64))
        };
        // An `f32` prints as the short decimal that it was written from.
        let epsilon =
            || Argument::of_float(node.float("epsilon").unwrap_or(1e-5).to_string().parse().unwrap_or(1e-5));
        let rank = shapes
            .rank(node.input(0))
            .filter(|_| node.outputs.len() == 1 && shapes.element(node.input(0)).is_float())?;
        let pads = node.sizes("pads", 0, 4);
        let is_padded_evenly = node.text("auto_pad").is_none_or(|mode| mode == "NOTSET")
            && pads.len() == 4
            && pads[..2] == pads[2..];
        let is_unscaled =
            ["alpha", "beta"].into_iter().all(|name| node.float(name).is_none_or(|scale| scale == 1.0));
        let (name, args) = match node.standard_op() {
            op @ ("Relu" | "Sigmoid" | "Tanh" | "Erf" | "Sqrt" | "Exp") => {
                (format!("{}.default", op.to_lowercase()), inputs(1))
            }
            op @ ("Add" | "Sub" | "Mul" | "Div") => (format!("{}.Tensor", op.to_lowercase()), inputs(2)),
            "Gelu" if node.text("approximate") != Some("tanh") => ("gelu.default".into(), inputs(1)),
            "MatMul" => ("matmul.default".into(), inputs(2)),
            "Gemm" if node.flag("transB") && !node.flag("transA") && is_unscaled => {
                ("linear.default".into(), inputs(3))
            }
            "Conv" if rank == 4 && is_padded_evenly => {
                let padding = Argument::of_ints(pads[..2].iter().map(|&pad| pad as i64));
                let groups = Int(node.int("group").unwrap_or(1));
                let rest = vec![list("strides", 1, 2), padding, list("dilations", 1, 2), groups];
                ("conv2d.default".into(), with(3, rest))
            }
            "BatchNormalization" if !node.flag("training_mode") => (
                "batch_norm.default".into(),
                with(5, vec![Bool(false), Argument::of_float(0.1), epsilon(), Bool(false)]),
            ),
            "LayerNormalization" if node.int("axis").is_none_or(|axis| axis == -1) => {
                let mut args = with(3, vec![epsilon()]);
                args.insert(1, Argument::of_ints([shapes.size(node.input(0), rank.checked_sub(1)?)? as i64]));
                ("layer_norm.default".into(), args)
            }
            "Softmax" => ("softmax.int".into(), with(1, vec![Int(node.int("axis").unwrap_or(-1))])),
            "Transpose" if node.attribute("perm").is_some() => {
                ("permute.default".into(), with(1, vec![list("perm", 0, 0)]))
            }
            "GlobalAveragePool" if rank == 4 => {
                ("adaptive_avg_pool2d.default".into(), with(1, vec![Argument::of_ints([1, 1])]))
            }
            "Flatten" if rank > 1 && node.int("axis").is_none_or(|axis| axis == 1) => {
                ("flatten.using_ints".into(), with(1, vec![Int(1)]))
            }
            _ => return None,
        };
        Some((format!("aten.{name}"), args))
    }
}

/// A name that Python could give a variable, as FX makes them.
fn identifier(name: &str) -> String {
    let name = name.to_lowercase().replace(|letter: char| !letter.is_ascii_alphanumeric(), "_");
    if name.starts_with(|letter: char| !letter.is_ascii_digit()) { name } else { format!("_{name}") }
}
