//! What differs between two models, operation by operation. They are matched by name.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};

use crate::{Bindings, Index, Model, Operation, Outline, Port};

/// How an operation differs between an earlier model and a later one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Change {
    /// Only the earlier model has it.
    Removed,
    /// Only the later model has it.
    Added,
    /// Both have it, but with another operator, weights, attributes, inputs or output type.
    Changed,
}

/// One operation that differs between two models: a line of their [`diff`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Difference {
    /// Whether it was removed, added or changed.
    pub change: Change,
    /// The operation's name, by which it is matched between the models.
    pub name: String,
    /// Its operator or fused title in the later model, or in the earlier if it was removed.
    pub op: String,
    /// How it changed, such as `was Conv; new weights`. Empty if it was added or removed.
    pub detail: String,
}

impl Change {
    /// The mark that starts its line in a diff: `-` for removed, `+` for added and `~` for changed.
    pub fn sign(self) -> char {
        ['-', '+', '~'][self as usize]
    }
}

/// The operations that differ between two models, matched by name, in the order of the earlier graph. Nodes
/// that only supply a constant are left out. The operations are FX calls only if both models have those.
pub fn diff(before: &Model, after: &Model) -> Vec<Difference> {
    let are_both_fx = before.fx_graph().is_some() && after.fx_graph().is_some();
    let outline = if are_both_fx { Outline::new } else { Outline::of_nodes };
    let [old, new] = [before, after].map(|model| outline(model, &Bindings::new()).operations);
    let indices = [before, after].map(Index::new);
    let places: HashMap<_, _> = old.iter().enumerate().map(|(at, operation)| (&operation.name, at)).collect();
    let line = |change, it: &Operation, detail| Difference {
        change,
        name: it.name.clone(),
        op: it.op.clone(),
        detail,
    };

    let (mut lines, mut is_kept, mut place) = (Vec::new(), vec![false; old.len()], 0);
    for operation in new.iter().filter(|it| !it.is_constant) {
        match places.get(&operation.name) {
            Some(&at) => {
                (is_kept[at], place) = (true, at);
                let changes = changes([&old[at], operation], &indices);
                if !changes.is_empty() {
                    lines.push((at, line(Change::Changed, operation, changes.join("; "))));
                }
            }
            None => lines.push((place, line(Change::Added, operation, String::new()))),
        }
    }
    let removed = old.iter().enumerate().filter(|&(at, it)| !is_kept[at] && !it.is_constant);
    lines.extend(removed.map(|(at, operation)| (at, line(Change::Removed, operation, String::new()))));
    lines.sort_by_key(|line| line.0);
    lines.into_iter().map(|line| line.1).collect()
}

fn changes(operations: [&Operation; 2], indices: &[Index; 2]) -> Vec<String> {
    let [old, new] = operations;
    let ports = |side: usize, is_constant: bool| {
        operations[side].inputs.iter().filter(move |port| port.is_constant == is_constant)
    };
    let weights = [0, 1].map(|side| {
        let names = match &operations[side].call {
            Some(call) => Vec::from_iter(&call.weights),
            None => ports(side, true).map(|port| &port.name).collect(),
        };
        Vec::from_iter(names.into_iter().filter_map(|name| indices[side].constant(name)))
    });
    let sources = [0, 1].map(|side| Vec::from_iter(ports(side, false).map(|port| &port.name)));
    let typed = |port: &Port| format!("{} {}", port.element, port.shape);
    let [old_weight, new_weight] = [0, 1].map(|side| ports(side, true).next().map(typed));
    let [old_output, new_output] = operations.map(|operation| operation.outputs.first().map(typed));

    let mut changes = Vec::from_iter((old.op != new.op).then(|| format!("was {}", old.op)));
    match (old_weight, new_weight) {
        (Some(old), Some(new)) if old != new => changes.push(format!("weight {old} → {new}")),
        _ if !weights[0].iter().map(|it| &it.raw).eq(weights[1].iter().map(|it| &it.raw)) => {
            changes.push("new weights".to_owned());
        }
        _ => {}
    }
    changes.extend(
        (old.op == new.op && old.attributes != new.attributes).then(|| "other attributes".to_owned()),
    );
    if changes.is_empty() {
        changes.extend((sources[0] != sources[1]).then(|| "other inputs".to_owned()));
        let outputs = old_output.zip(new_output).filter(|(old, new)| old != new);
        changes.extend(outputs.map(|(old, new)| format!("gives {old} → {new}")));
    }
    changes
}
