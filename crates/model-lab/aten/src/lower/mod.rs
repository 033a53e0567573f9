//! Lowers an FX graph to ONNX nodes, one call at a time. What each operator becomes is in [`crate::ops`].

mod mutation;
mod outputs;

use std::collections::{HashMap, HashSet};

use cyclelab_graph::fx::{self, Argument, Effect, Lowered, Opcode};
use cyclelab_graph::onnx::{Node, Opset, Tensor};
use cyclelab_graph::{Element, Model, Names};
use cyclelab_source::words::excerpt;

use crate::builder::{Builder, TensorId, Value};
use crate::raise::Raised;
use crate::{Weights, ops};

/// The calls that only run a subgraph under some setting, which the lab runs in line.
const REGIONS: [&str; 2] = ["higher_order.wrap_with_set_grad_enabled", "higher_order.wrap_with_autocast"];

/// Fills in `model`, which has a header and inputs, with the nodes and weights of `graph`. If it has outputs
/// too, they stay. `raised` is what the graph was made from, if that was ONNX.
///
/// A call that the lab cannot translate becomes a node that names it, so that the graph still shows. The graph
/// comes back with a record of what each node became.
pub(crate) fn lower(
    mut graph: fx::Graph,
    weights: &Weights,
    model: Model,
    raised: Option<&Raised>,
) -> Result<(Model, fx::Graph), String> {
    let inputs = model.graph.inputs.iter().map(|input| input.name.clone()).collect();
    let names = Names::of(raised.map_or(&model, |raised| raised.model));
    let mut lowerer = Lowerer {
        builder: Builder::new(model, names),
        weights,
        inputs,
        raised,
        stored: HashMap::new(),
        kept: HashSet::new(),
    };
    adopt_modules(&mut graph.nodes);
    let results = match lowerer.graph(&mut graph, None, "")? {
        Value::List(items) => items.into_iter().skip(graph.mutations).collect(),
        lone => vec![lone],
    };
    let mut model = outputs::finish(lowerer.builder, &mut graph, &results)?;
    if model.graph.nodes.iter().any(|node| node.domain == fx::UNTRANSLATED)
        && model.header.opsets.iter().all(|it| it.domain != fx::UNTRANSLATED)
    {
        model.header.opsets.push(Opset { domain: fx::UNTRANSLATED.to_owned(), version: 1 });
    }
    Ok((model, graph))
}

/// Puts each call that has no module, as those that PyTorch or a pass adds have not, in the one around it.
fn adopt_modules(nodes: &mut [fx::Node]) {
    let calls = Vec::from_iter((0..nodes.len()).filter(|&at| !nodes[at].modules.is_empty()));
    for pair in calls.windows(2) {
        let shared = nodes[pair[0]].modules.iter().zip(&nodes[pair[1]].modules).take_while(|(a, b)| a == b);
        let shared = Vec::from_iter(shared.map(|(module, _)| module.clone()));
        for node in nodes[pair[0] + 1..pair[1]].iter_mut().filter(|node| node.is_call()) {
            node.modules.clone_from(&shared);
        }
    }
}

struct Lowerer<'a> {
    builder: Builder,
    weights: &'a Weights,
    /// The names of the model's inputs.
    inputs: HashSet<String>,
    raised: Option<&'a Raised<'a>>,
    /// The weights that are in the model by now, by the names that they came with.
    stored: HashMap<String, TensorId>,
    /// The raised nodes that have been put back, by their origins.
    kept: HashSet<usize>,
}

/// The value of each node so far, in one graph.
type Values = HashMap<String, Value>;

impl Lowerer<'_> {
    /// Lowers a graph, and gives what its output has. A subgraph's placeholders are its `operands`, and the
    /// names of its nodes start with `outer`.
    fn graph(
        &mut self,
        graph: &mut fx::Graph,
        operands: Option<Vec<Value>>,
        outer: &str,
    ) -> Result<Value, String> {
        let (mut values, mut operands) = (Values::new(), operands.map(Vec::into_iter));
        let mut aliases = mutation::Aliases::of(&graph.nodes);
        for at in 0..graph.nodes.len() {
            let (node, start) = (graph.nodes[at].clone(), self.builder.node_count());
            let blame = |cause: String| format!("node `{}` {cause}", excerpt(&node.name));
            let (args, kwargs) = evaluate_arguments(&node, &values).map_err(blame)?;
            let scope = scope_of(&node, outer);
            self.builder.set_scope(scope.clone());
            let (value, effect) = match node.op {
                Opcode::Output => return Ok(args.into_iter().next().unwrap_or(Value::None)),
                Opcode::Placeholder if let Some(operands) = &mut operands => {
                    (operands.next().ok_or_else(|| blame("is given no value".to_owned()))?, Effect::Views)
                }
                Opcode::GetAttr if graph.subgraphs.contains_key(&node.target) => {
                    (Value::Subgraph(node.target.clone()), Effect::Views)
                }
                Opcode::Placeholder | Opcode::GetAttr => {
                    (self.given(&node, aliases.is_read(&node.name)).map_err(blame)?, Effect::Views)
                }
                _ if REGIONS.contains(&&*node.target) && !is_autocast_on(&node) => {
                    let mut args = args.into_iter().skip_while(|it| !matches!(it, Value::Subgraph(_)));
                    let body = match args.next() {
                        Some(Value::Subgraph(name)) => graph.subgraphs.get(&name),
                        _ => None,
                    };
                    let mut body = body.ok_or_else(|| blame("has no subgraph".to_owned()))?.clone();
                    (self.graph(&mut body, Some(args.collect()), &scope)?, Effect::Computes)
                }
                _ if let Some(kept) = self.put_back(&node, &values) => (kept, Effect::Computes),
                _ => {
                    let lowered =
                        ops::call(&self.builder, &node.target, args, kwargs).and_then(|(value, effect)| {
                            aliases.follow(&self.builder, &graph.nodes, at, &value, effect, &mut values)?;
                            Ok((value, effect))
                        });
                    lowered.unwrap_or_else(|cause| {
                        self.builder.truncate(start);
                        (self.untranslated(&graph.nodes[at..], cause, &values), Effect::Computes)
                    })
                }
            };
            if let Value::Tensor(tensor) = value {
                graph.nodes[at]
                    .tensor
                    .take_if(|traced| !self.builder.set_traced(tensor, traced.element(), &traced.shape));
            }
            let names = value.tensors().into_iter().map(|tensor| self.builder.name(tensor)).collect();
            graph.nodes[at].lowered =
                Lowered { nodes: start..self.builder.node_count(), values: names, effect };
            if values.insert(node.name.clone(), value).is_some() {
                return Err(blame("is defined twice".to_owned()));
            }
        }
        Err("the graph has no output".to_owned())
    }

    /// The value of an input or a weight. A weight that a pass has left unread is dropped.
    fn given(&mut self, node: &fx::Node, is_read: bool) -> Result<Value, String> {
        let Some(path) = &node.weight else {
            return match node.op {
                Opcode::Placeholder if self.inputs.contains(&node.target) => {
                    Ok(self.builder.named(&node.target).into())
                }
                // An argument that was not a tensor has its value written into the calls that use it.
                Opcode::Placeholder if node.tensor.is_none() => Ok(Value::Uncomputed),
                _ => Err("reads something that is not an input or a weight of the model".to_owned()),
            };
        };
        if node.op == Opcode::GetAttr && !is_read {
            return Ok(Value::None);
        }
        let missing = || format!("reads `{}`, which is not a weight", excerpt(path));
        let weight = self.weights.get(path).ok_or_else(missing)?;
        let add = || {
            // A raised model's weights keep their names, which are among those that are set aside.
            let is_own = self.raised.is_some_and(|raised| raised.weights.contains_key(&weight.name));
            let name = if is_own { weight.name.clone() } else { self.builder.fresh_name(&weight.name) };
            self.builder.add_weight(Tensor { name, ..weight.clone() })
        };
        Ok(Value::Tensor(*self.stored.entry(weight.name.clone()).or_insert_with(add)))
    }

    /// Adds the ONNX node that a raised node stands for, if a pass has changed no more than what it reads.
    fn put_back(&mut self, node: &fx::Node, values: &Values) -> Option<Value> {
        let (original, renamed) = self.raised?.original_of(node)?;
        let tensor_of = |name: &str| values.get(*renamed.get(name)?)?.tensors().first().copied();
        let inputs = Vec::from_iter(original.inputs.iter().map(|name| tensor_of(name)));
        let outputs = if self.kept.insert(node.origin?) {
            self.builder.add_whole(Node { inputs: self.builder.input_names(&inputs), ..original.clone() })
        } else {
            self.builder.add(original.clone(), &inputs, original.outputs.len())
        };
        Some(if let [lone] = outputs[..] { lone.into() } else { Value::of_tensors(outputs) })
    }

    /// Adds a node that stands for the first of `nodes`, with an output for each item that is taken from it.
    fn untranslated(&self, nodes: &[fx::Node], cause: String, values: &Values) -> Value {
        let node = &nodes[0];
        let inputs = node.reads().into_iter().filter_map(|name| values.get(name)).flat_map(Value::tensors);
        let item = |reader: &fx::Node| match &reader.args[..] {
            [Argument::Node(name), Argument::Int(at)]
                if *name == node.name && reader.target == "operator.getitem" =>
            {
                u8::try_from(*at).ok()
            }
            _ => None,
        };
        let last_item = nodes[1..].iter().take(usize::from(u8::MAX)).filter_map(item).max();
        let place = node.source.as_ref().map(|source| format!(" at {source}")).unwrap_or_default();
        let cause = if cause.is_empty() { cause } else { format!(": {cause}") };
        let pattern = Node {
            op: node.target.clone(),
            domain: fx::UNTRANSLATED.to_owned(),
            doc_string: format!("as in node `{}`{place}{cause}", excerpt(&node.name)),
            ..Node::default()
        };
        let count = usize::from(last_item.unwrap_or(0)) + 1;
        let outputs = self.builder.add(pattern, &Vec::from_iter(inputs.map(Some)), count);
        if last_item.is_some() { Value::of_tensors(outputs) } else { outputs[0].into() }
    }
}

/// Whether a region turns autocast on, which changes the types that its calls compute in.
fn is_autocast_on(node: &fx::Node) -> bool {
    node.target.ends_with("autocast") && node.args.get(2) == Some(&Argument::Bool(true))
}

/// How the names of a call's ONNX nodes start. As in PyTorch's own ONNX files, each module is a folder.
fn scope_of(node: &fx::Node, outer: &str) -> String {
    let mut scope = outer.to_owned();
    let mut parent = "";
    for module in node.modules.iter().filter(|_| outer.is_empty()) {
        scope.extend(["/", module.path.strip_prefix(parent).unwrap_or(&module.path).trim_start_matches('.')]);
        parent = &module.path;
    }
    format!("{scope}/{}", node.name)
}

type Keywords = Vec<(String, Value)>;

fn evaluate_arguments(node: &fx::Node, values: &Values) -> Result<(Vec<Value>, Keywords), String> {
    let args = node.args.iter().map(|argument| evaluate(argument, values));
    let kwargs = node.kwargs.iter().map(|(name, argument)| Ok((name.clone(), evaluate(argument, values)?)));
    Ok((args.collect::<Result<_, _>>()?, kwargs.collect::<Result<_, String>>()?))
}

fn evaluate(argument: &Argument, values: &Values) -> Result<Value, String> {
    Ok(match argument {
        Argument::None => Value::None,
        Argument::Bool(value) => Value::Bool(*value),
        Argument::Int(value) => Value::Int(*value),
        Argument::Float(text) => {
            Value::Float(text.parse().map_err(|_| format!("has `{}` for a float", excerpt(text)))?)
        }
        Argument::Node(name) => values
            .get(name)
            .ok_or_else(|| format!("reads `{}` before that is defined", excerpt(name)))?
            .clone(),
        Argument::List(items) => {
            Value::List(items.iter().map(|item| evaluate(item, values)).collect::<Result<_, _>>()?)
        }
        Argument::Object(text) if let Some(element) = text.strip_prefix("torch.").and_then(Element::find) => {
            Value::Dtype(element)
        }
        Argument::Text(text) | Argument::Object(text) => Value::Text(text.clone()),
    })
}
