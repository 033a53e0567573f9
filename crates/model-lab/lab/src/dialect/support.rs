//! What the engine cannot run, or would run to another result than the standard's.

use std::collections::HashSet;

use cyclelab_graph::fx::UNTRANSLATED;
use cyclelab_graph::onnx::{Graph, Node};
use cyclelab_graph::{Bindings, Element, Model, Shapes};
use cyclelab_source::words::excerpt;

use super::types::is_loadable;
use super::windows::window;
use crate::engine::{Engine, Mode, piece};

/// The most operators that get a line each, and the most others that one last line lists.
const MAX_NAMED: usize = 8;
const MAX_LISTED: usize = 100;

/// A line for each operator that the engine cannot run, and each type of weight that it lacks. It loads no weight.
pub fn unsupported(model: &Model) -> Vec<String> {
    let mut search = Search { model, tried: HashSet::new(), named: Vec::new(), lines: Vec::new() };
    search.visit(&model.graph, &Shapes::infer(model, &Bindings::new()));
    if search.lines.len() > MAX_NAMED {
        search.lines.truncate(MAX_NAMED);
        let names = search.named[MAX_NAMED..].iter().map(|name| format!("`{}`", excerpt(name)));
        let names = Vec::from_iter(names.take(MAX_LISTED));
        search.lines.push(format!("it also lacks {}", names.join(", ")));
    }
    search.lines
}

struct Search<'a> {
    model: &'a Model,
    /// Each operator that has been loaded, with the attributes that it had.
    tried: HashSet<String>,
    /// The operators and types that have a line, in the order of the lines.
    named: Vec<String>,
    lines: Vec<String>,
}

impl Search<'_> {
    fn visit(&mut self, graph: &Graph, shapes: &Shapes) {
        for node in &graph.nodes {
            let op = match node.standard_op() {
                "" if node.domain == UNTRANSLATED => node.op.clone(),
                "" => format!("{}.{}", node.domain, node.op),
                op => op.to_owned(),
            };
            node.subgraphs().for_each(|subgraph| self.visit(subgraph, &shapes.within(subgraph)));
            if self.named.contains(&op) {
                continue;
            }
            if node.domain == UNTRANSLATED {
                self.lines.push(format!(
                    "the lab lacks the operator `{}`, {}",
                    excerpt(&op),
                    node.doc_string
                ));
                self.named.push(op);
                continue;
            }
            let lack = hidden_lack(node, shapes).map(|lack| format!(": {lack}"));
            if let Some(cause) = lack.or_else(|| self.load_error(&op, node)) {
                self.lines.push(format!(
                    "the engine cannot run the operator `{}`, as in node `{}`{cause}",
                    excerpt(&op),
                    excerpt(&node.name)
                ));
                self.named.push(op);
            }
        }
        let constants = graph.nodes.iter().filter_map(|node| Some((node.output(), node.tensor("value")?)));
        for (name, tensor) in
            graph.weights.iter().map(|weight| (weight.name.as_str(), weight)).chain(constants)
        {
            let element = tensor.element();
            if !is_loadable(element) && !self.named.iter().any(|name| name == element.name()) {
                self.named.push(element.name().to_owned());
                self.lines.push(format!(
                    "the engine lacks the type {}, which the weight `{}` has",
                    element.name(),
                    excerpt(name)
                ));
            }
        }
    }

    /// What to add to a node's line, if the engine does not load it. Subgraphs are tried node by node instead.
    fn load_error(&mut self, op: &str, node: &Node) -> Option<String> {
        let attributes = Vec::from_iter(node.attributes.iter().map(|it| (&it.name, it.describe())));
        if matches!(op, "Constant" | "If" | "Loop") || !self.tried.insert(format!("{op} {attributes:?}")) {
            return None;
        }
        let alone = piece(self.model, std::slice::from_ref(node), |_| None, |_| true);
        let error = Engine::new(&alone, Mode::AsLoaded).err()?;
        Some(if error.contains("not supported") { String::new() } else { format!(": {error}") })
    }
}

/// What the engine would load, and then fail on or compute otherwise.
fn hidden_lack(node: &Node, shapes: &Shapes) -> Option<&'static str> {
    let is_strided = || node.sizes("strides", 1, 0).iter().any(|&stride| stride > 1);
    let is_held_as_it_is =
        |value| matches!(shapes.element(value), Element::F32 | Element::I32 | Element::I8 | Element::U8);
    match (node.standard_op(), window(node, shapes)) {
        (_, Some(window)) if window.len() > 2 => Some("it has three spatial axes"),
        (op, Some(_))
            if node.text("auto_pad") == Some("SAME_LOWER") && (is_strided() || op == "ConvTranspose") =>
        {
            Some("it pads by `SAME_LOWER`")
        }
        ("Resize", _) if node.text("mode") == Some("cubic") => Some("it is cubic"),
        ("BitCast", _) if !is_held_as_it_is(node.input(0)) || !is_held_as_it_is(node.output()) => {
            Some("the engine holds its types with other bits")
        }
        _ => None,
    }
}
