//! Rebuilds the FX graph from its JSON, which leaves out the placeholders, the `getitem` calls and the output.

use std::collections::HashMap;

use cyclelab_graph::fx::{Argument, Graph, Node, Opcode};
use cyclelab_source::words::excerpt;
use serde::Deserialize;
use serde_json::Value;

use super::origin;
use super::schema::{self, ExportedProgram, Union, dtype_name};

const POSITIONAL: u8 = 1;
const MEMORY_FORMATS: [&str; 4] =
    ["contiguous_format", "channels_last", "channels_last_3d", "preserve_format"];
const STRIDED_LAYOUT: u64 = 7;

pub(super) fn program(program: &ExportedProgram) -> Result<Graph, String> {
    let signature = &program.graph_module.signature;
    let mut graph = import(&program.graph_module.graph, &signature.input_specs)?;
    let paths: HashMap<_, _> = signature.weights().map(|spec| (spec.placeholder, spec.path)).collect();
    for node in graph.nodes.iter_mut().filter(|node| node.op == Opcode::Placeholder) {
        node.weight = paths.get(node.name.as_str()).map(|&path| path.to_owned());
    }
    let is_mutation = |spec: &&Union| spec.keys().any(|kind| kind.ends_with("mutation") || kind == "token");
    graph.mutations = signature.output_specs.iter().take_while(is_mutation).count();
    Ok(graph)
}

/// `specs` has the names of inputs that are not tensors.
fn import(stored: &schema::Graph, specs: &[Union]) -> Result<Graph, String> {
    let mut importer = Importer { stored, graph: Graph::default() };
    for (at, input) in stored.inputs.iter().enumerate() {
        let name = match importer.argument(input)? {
            Argument::Node(name) => name,
            _ => {
                let stated = specs.get(at).and_then(|spec| spec.get("constant_input")?["name"].as_str());
                stated.map_or(format!("arg{at}"), str::to_owned)
            }
        };
        importer.add(Node::new(Opcode::Placeholder, &name, Vec::new()));
    }
    for node in &stored.nodes {
        importer.call(node).map_err(|cause| format!("a call of `{}` {cause}", excerpt(&node.target)))?;
    }
    let mut results = stored.outputs.iter().map(|it| importer.argument(it)).collect::<Result<Vec<_>, _>>()?;
    let result = match results.len() {
        1 if stored.is_single_tensor_return => results.remove(0),
        _ => Argument::List(results),
    };
    importer.add(Node::new(Opcode::Output, "output", vec![result]));
    Ok(importer.graph)
}

struct Importer<'a> {
    stored: &'a schema::Graph,
    graph: Graph,
}

impl Importer<'_> {
    fn add(&mut self, node: Node) {
        let tensor = self.stored.tensor_values.get(&node.name).map(schema::TensorMeta::described);
        self.graph.nodes.push(Node { tensor, ..node });
    }

    fn call(&mut self, stored: &schema::Node) -> Result<(), String> {
        let metadata = |key| stored.metadata.get(key).map_or("", String::as_str);
        let traced = Node {
            modules: origin::modules(metadata("nn_module_stack")),
            source: origin::source_line(metadata("stack_trace")),
            ..Node::default()
        };
        let target = stored.target.trim_start_matches("torch.ops.").trim_start_matches('_').to_owned();
        let mut node = Node { target, ..traced.clone() };
        for input in &stored.inputs {
            let argument = self.argument(&input.arg)?;
            // Once an argument has been left out, only names can say which the others are.
            if input.name.is_empty() || input.kind == Some(POSITIONAL) && node.kwargs.is_empty() {
                node.args.push(argument);
            } else {
                node.kwargs.push((input.name.clone(), argument));
            }
        }

        let mut results = stored.outputs.iter().map(|it| self.argument(it)).collect::<Result<Vec<_>, _>>()?;
        let gives_tuple =
            node.target.starts_with("higher_order.") && stored.is_hop_single_tensor_return != Some(true);
        match &mut results[..] {
            [Argument::Node(name)] if !gives_tuple => {
                self.add(Node { name: name.clone(), ..node });
                return Ok(());
            }
            [Argument::List(items)] if !gives_tuple => results = std::mem::take(items),
            _ => {}
        }
        let made_up =
            || format!("{}_{}", node.target.split('.').nth(1).unwrap_or("call"), self.graph.nodes.len());
        let name = stored.name.clone().unwrap_or_else(made_up);
        self.add(Node { name: name.clone(), ..node });
        for (at, result) in (0..).zip(results) {
            if let Argument::Node(item) = result
                && !item.contains("_unused_")
            {
                let args = vec![Argument::Node(name.clone()), Argument::Int(at)];
                self.add(Node { name: item, target: "operator.getitem".to_owned(), args, ..traced.clone() });
            }
        }
        Ok(())
    }

    fn argument(&mut self, union: &Union) -> Result<Argument, String> {
        let (kind, value) = union.first_key_value().ok_or("has an empty argument")?;
        if kind != "as_graph" {
            return argument(kind, value)
                .ok_or_else(|| format!("has an argument `{}` that is damaged", excerpt(kind)));
        }
        let name = value["name"].as_str().ok_or("has a subgraph with no name")?.to_owned();
        let body = schema::Graph::deserialize(&value["graph"])
            .map_err(|error| format!("has a damaged subgraph: {error}"))?;
        if self.graph.subgraphs.insert(name.clone(), import(&body, &[])?).is_none() {
            self.add(Node::new(Opcode::GetAttr, &name, Vec::new()));
        }
        Ok(Argument::Node(name))
    }
}

/// The argument that `{kind: value}` stands for, or `None` if the value is not of that kind.
fn argument(kind: &str, value: &Value) -> Option<Argument> {
    let nested =
        |value: &Value| value.as_object()?.iter().next().and_then(|(kind, value)| argument(kind, value));
    let list_of = |item_kind: &str| {
        let items = value.as_array()?.iter().map(|item| argument(item_kind, item));
        items.collect::<Option<_>>().map(Argument::List)
    };
    let object = |name: &str| Argument::Object(format!("torch.{name}"));
    Some(match kind {
        "as_none" => Argument::None,
        "as_bool" => Argument::Bool(value.as_bool()?),
        "as_int" => Argument::Int(value.as_i64()?),
        // JSON has no infinity, so PyTorch writes that as text.
        "as_float" => Argument::of_float(value.as_f64().or_else(|| value.as_str()?.parse().ok())?),
        "as_string" => Argument::Text(value.as_str()?.to_owned()),
        "as_name" => Argument::Node(value.as_str()?.to_owned()),
        "as_tensor" | "as_custom_obj" => Argument::Node(value["name"].as_str()?.to_owned()),
        "as_sym_int" | "as_sym_bool" | "as_sym_float" | "as_optional_tensor" => nested(value)?,
        "as_scalar_type" => object(dtype_name(value.as_u64()?)),
        "as_memory_format" => object(MEMORY_FORMATS.get(value.as_u64()?.checked_sub(1)? as usize)?),
        "as_layout" => object(if value.as_u64()? == STRIDED_LAYOUT { "strided" } else { "sparse" }),
        "as_device" => {
            let index = value["index"].as_i64().map(|index| format!(", index={index}")).unwrap_or_default();
            Argument::Object(format!("device(type='{}'{index})", value["type"].as_str()?))
        }
        "as_int_lists" => list_of("as_ints")?,
        "as_float_lists" => list_of("as_floats")?,
        "as_nested_tensors" => list_of("as_tensors")?,
        _ if value.is_array() => list_of(kind.strip_suffix('s')?)?,
        _ => Argument::Object(excerpt(&value.to_string())),
    })
}
