//! What the engine cannot run, or would run to another result than the standard's.

use std::collections::HashSet;

use cyclelab_graph::fx::UNTRANSLATED;
use cyclelab_graph::onnx::{Graph, Node};
use cyclelab_graph::{Bindings, Element, Model, Shapes};
use cyclelab_source::words::excerpt;

use crate::dialect::{is_loadable, window};
use crate::engine::{Engine, Mode, piece};
use crate::values::stored_tensors;

/// The most operators that get a line each, and the most others that one last line lists.
const MAX_NAMED: usize = 8;
const MAX_LISTED: usize = 100;

/// A line for each operator that the engine cannot run, and each type of weight that it lacks. It loads no weight.
pub fn unsupported(model: &Model) -> Vec<String> {
    let mut search = Search { model, tried: HashSet::new(), found: Vec::new() };
    search.visit(&model.graph, &Shapes::infer(model, &Bindings::new()));
    let mut found = search.found.into_iter();
    let mut lines = Vec::from_iter(found.by_ref().take(MAX_NAMED).map(|(_, line)| line));
    let others = Vec::from_iter(found.take(MAX_LISTED).map(|(name, _)| format!("`{}`", excerpt(&name))));
    if !others.is_empty() {
        lines.push(format!("it also lacks {}", others.join(", ")));
    }
    lines
}

/// Refuses a model that the engine cannot run, with the first of [`unsupported`]'s lines.
pub(crate) fn check_supported(model: &Model) -> Result<(), String> {
    unsupported(model).into_iter().next().map_or(Ok(()), Err)
}

struct Search<'a> {
    model: &'a Model,
    /// Each operator that has been loaded, with the attributes that it had.
    tried: HashSet<String>,
    /// Each operator or type that is lacking, with the line that says so.
    found: Vec<(String, String)>,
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
            if self.has_found(&op) {
                continue;
            }
            let name = excerpt(&op);
            if node.domain == UNTRANSLATED {
                self.found.push((op, format!("the lab lacks the operator `{name}`, {}", node.doc_string)));
                continue;
            }
            let lack = hidden_lack(node, shapes).map(|lack| format!(": {lack}"));
            if let Some(cause) = lack.or_else(|| self.load_error(&op, node)) {
                let node = excerpt(&node.name);
                let line = format!("the engine cannot run the operator `{name}`, as in node `{node}`{cause}");
                self.found.push((op, line));
            }
        }
        for (weight, tensor) in stored_tensors(graph) {
            let name = tensor.element().name();
            if !is_loadable(tensor.element()) && !self.has_found(name) {
                let line =
                    format!("the engine lacks the type {name}, which the weight `{}` has", excerpt(weight));
                self.found.push((name.to_owned(), line));
            }
        }
    }

    fn has_found(&self, name: &str) -> bool {
        self.found.iter().any(|(found, _)| found == name)
    }

    /// What to add to a node's line, if the engine does not load it. Subgraphs are tried node by node instead.
    fn load_error(&mut self, op: &str, node: &Node) -> Option<String> {
        let attributes = Vec::from_iter(node.attributes.iter().map(|it| (&it.name, it.describe())));
        if matches!(op, "Constant" | "If" | "Loop") || !self.tried.insert(format!("{op} {attributes:?}")) {
            return None;
        }
        let alone = piece(self.model, std::slice::from_ref(node), |_| None, |_| true);
        let error = Engine::new(&alone, Mode::AsLoaded).err()?;
        // Only the text tells a missing operator from a bad attribute. rten gives both the kind `OperatorInvalid`,
        // and does not export `ReadOpError`, the type of their cause. Its `OpRegistry` cannot be asked what it has.
        // The test `a_missing_operator_is_told_from_a_bad_attribute` fails if the text changes.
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
