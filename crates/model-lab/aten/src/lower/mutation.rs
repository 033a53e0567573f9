//! Follows a change in place, such as `x[:, 0] = 1`, to every tensor that shares the changed memory.
//!
//! No value of an ONNX graph ever changes. So the tensor at the root of the views gets a new value, and each
//! view of it is taken again.

use std::collections::HashMap;

use cyclelab_graph::fx::{Argument, Effect, Node};

use super::{Values, evaluate_arguments};
use crate::builder::{Builder, Lowering, Value};
use crate::ops;

/// Which nodes of one graph share memory. Nodes are known by their places in the graph.
#[derive(Default)]
pub(super) struct Aliases {
    places: HashMap<String, usize>,
    last_readers: HashMap<String, usize>,
    /// For each node that shares another's memory: that node, and whether it is another view of it.
    parents: HashMap<usize, (usize, bool)>,
    /// For each node that owns memory, those that share it, in order.
    sharers: HashMap<usize, Vec<usize>>,
    roots: HashMap<usize, usize>,
}

impl Aliases {
    pub fn of(nodes: &[Node]) -> Self {
        let mut aliases = Self::default();
        for (at, node) in nodes.iter().enumerate() {
            aliases.places.insert(node.name.clone(), at);
            aliases.last_readers.extend(node.reads().into_iter().map(|name| (name.to_owned(), at)));
        }
        aliases
    }

    pub fn is_read(&self, name: &str) -> bool {
        self.last_readers.contains_key(name)
    }

    /// Takes in the call at `at`, which gave `value`. If it works in place, all that share its memory change.
    pub fn follow(
        &mut self,
        builder: &Builder,
        nodes: &[Node],
        at: usize,
        value: &Value,
        effect: Effect,
        values: &mut Values,
    ) -> Lowering<()> {
        let Some(Argument::Node(first)) = nodes[at].args.first() else { return Ok(()) };
        let Some(&parent) = self.places.get(first).filter(|&&parent| parent < at) else { return Ok(()) };
        let is_in_place = ops::is_in_place(&nodes[at].target);
        let is_unchanged = values.get(first) == Some(value);
        if !is_in_place && effect != Effect::Views && (effect == Effect::Copies || !is_unchanged) {
            return Ok(());
        }
        let root = self.roots.get(&parent).copied().unwrap_or(parent);
        let sharers = self.sharers.entry(root).or_default();
        let is_read_later =
            |node: &usize| self.last_readers.get(&nodes[*node].name).is_some_and(|&last| last > at);
        if is_in_place && !is_unchanged && sharers.iter().chain([&root]).any(is_read_later) {
            let (mut changed, mut new) = (parent, value.clone());
            while let Some(&(base, is_view)) = self.parents.get(&changed) {
                if is_view {
                    new = write_through(builder, &nodes[changed], new, values)?;
                }
                changed = base;
            }
            values.insert(nodes[root].name.clone(), new);
            for sharer in sharers.iter() {
                let (node, (base, is_view)) = (&nodes[*sharer], self.parents[sharer]);
                let again = if is_view {
                    let (args, kwargs) = evaluate_arguments(node, values)?;
                    ops::call(builder, &node.target, args, kwargs)?.0
                } else {
                    values[&nodes[base].name].clone()
                };
                values.insert(node.name.clone(), again);
            }
        }
        sharers.push(at);
        self.roots.insert(at, root);
        self.parents.insert(at, (parent, !is_in_place && !is_unchanged));
        Ok(())
    }
}

/// The value of a view's base, once the view has been set to `new`.
fn write_through(builder: &Builder, view: &Node, new: Value, values: &Values) -> Lowering<Value> {
    let (mut args, kwargs) = evaluate_arguments(view, values)?;
    let (undoing, kwargs) = match ops::base_name(&view.target) {
        name @ ("slice" | "select") => {
            args.insert(1, new);
            (format!("aten.{name}_scatter"), kwargs)
        }
        "transpose" | "t" => {
            args[0] = new;
            (view.target.clone(), kwargs)
        }
        "view" | "reshape" | "flatten" | "unflatten" | "squeeze" | "unsqueeze" => {
            args = vec![new, args.swap_remove(0)];
            ("aten.view_as".to_owned(), Vec::new())
        }
        other => {
            return Err(format!(
                "it changes in place what `{other}` gave. Call `run_decompositions()` before saving"
            ));
        }
    };
    Ok(ops::call(builder, &undoing, args, kwargs)?.0)
}
