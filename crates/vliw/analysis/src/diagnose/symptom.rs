//! What is visibly wrong with a run, as nodes to trace back from, and how to describe it.

use cyclelab_source::Diagnostic;
use cyclelab_vliw::{Fault, Op, Stop};

use super::departure::{Departure, Departures, Sighting};
use super::graph::{Graph, NodeId, OpId};
use super::progress::Progress;

/// The most wrong items that are traced back. One cause often spoils every item, and the first few to go
/// wrong say all there is to say.
const MAX_ITEMS: usize = 32;

pub(super) struct Symptom {
    /// Nodes that hold, or act on, a wrong value.
    pub nodes: Vec<NodeId>,
    pub departure: Option<Departure>,
    /// For a fault, the address or divisor that raised it.
    culprit: Option<NodeId>,
}

/// The symptoms of a run that faults, does not finish or has wrong outputs, the earliest first.
pub(super) fn find(graph: &Graph, progress: &Progress) -> Vec<Symptom> {
    match &graph.stop {
        Ok(Stop::Finished) => wrong_outputs(graph, progress),
        Ok(Stop::OutOfCycles) => {
            vec![Symptom { nodes: last_branches(graph), departure: None, culprit: None }]
        }
        Err(fault) => Vec::from_iter(faulted(graph, fault)),
    }
}

fn wrong_outputs(graph: &Graph, progress: &Progress) -> Vec<Symptom> {
    let mut wrong = Vec::from_iter(graph.reference.items().filter(|&item| !graph.is_right(item)));
    // An item that never started says less than one that stopped part way.
    wrong.sort_unstable_by_key(|&item| {
        (graph.node(progress.furthest[item as usize]).op().unwrap_or(u32::MAX), item)
    });
    wrong.truncate(MAX_ITEMS);
    let departures = Departures::new(graph, progress, &wrong);
    let (branches, stray_stores) = (last_branches(graph), stray_stores(graph));
    let symptom = |&item: &u32| {
        let mut nodes = vec![graph.output(item)];
        // An output that holds an earlier right value was left unfinished, or stored somewhere else.
        if progress.lineage(graph.output(item)).is_some_and(|lineage| lineage.depth == 0) {
            nodes.extend(branches.iter().chain(&stray_stores));
        }
        Symptom { nodes, departure: Some(departures.of(item)), culprit: None }
    };
    wrong.iter().map(symptom).collect()
}

fn faulted(graph: &Graph, fault: &Fault) -> Option<Symptom> {
    let mut last_ops = graph.ops.iter().rev().take_while(|op| u64::from(op.cycle) == fault.cycle);
    let op = last_ops.find(|op| Some(op.slot) == fault.slot)?;
    let word = fault.cause.culprit().and_then(|address| graph.run.config().word(address));
    let culprit =
        word.map(|word| graph.finals[(fault.core * graph.run.config().scratch_words + word) as usize]);
    let uses_culprit = |&node: &NodeId| {
        culprit.is_none_or(|culprit| graph.node(node).inputs().any(|input| input == culprit))
    };
    Some(Symptom { nodes: Vec::from_iter(op.nodes.clone().find(uses_culprit)), departure: None, culprit })
}

/// The last run of each of the last few branches.
fn last_branches(graph: &Graph) -> Vec<NodeId> {
    let mut branches = Vec::<(u32, NodeId)>::new();
    for op in graph.ops.iter().rev().filter(|op| graph.run.program().slot(op.slot).op.is_branch()) {
        if branches.len() < 4 && branches.iter().all(|&(slot, _)| slot != op.slot) {
            branches.push((op.slot, op.nodes.start));
        }
    }
    branches.into_iter().map(|(_, node)| node).collect()
}

/// Finds stores to an output word that follow another with nothing reading it in between.
fn stray_stores(graph: &Graph) -> Vec<NodeId> {
    let successor = |&node: &NodeId| graph.node(node).successor();
    let history = |item| std::iter::successors(successor(&graph.first_output(item)), successor);
    let stores = graph.reference.items().step_by(8).flat_map(history);
    let stores = stores.filter(|&node| !graph.node(node).is_read);
    stores.filter_map(|node| Some([node, graph.node(node).successor()?])).take(2).flatten().collect()
}

impl Symptom {
    /// `likeliest` is the operation that is ranked first, if any is.
    pub fn diagnostic(&self, graph: &Graph, likeliest: Option<OpId>) -> Option<Diagnostic> {
        match (self.departure, self.culprit) {
            (Some(departure), _) => describe_departure(graph, departure, likeliest),
            (_, Some(culprit)) => {
                let (writer, value) = (graph.node(culprit).op()?, graph.node(culprit).value);
                let (word, mention) = (graph.word(culprit), graph.mention(writer));
                let message = format!("{word} holds {value}, last written by {mention}");
                Some(graph.place(Diagnostic::note("last-writer", message), writer))
            }
            _ => {
                let branch = graph.node(*self.nodes.first()?).op().filter(|_| graph.stop.is_ok())?;
                let hint = match graph.slot(branch).op {
                    Op::Jump => "It has no condition, and no other branch leaves the loop.",
                    _ => {
                        "Check that something in the loop changes its condition, and that it can reach exactly 0."
                    }
                };
                let message = format!("the run keeps coming back to {}", graph.mention(branch));
                Some(graph.place(Diagnostic::note("endless-loop", message).hint(hint), branch))
            }
        }
    }
}

fn describe_departure(graph: &Graph, departure: Departure, likeliest: Option<OpId>) -> Option<Diagnostic> {
    let Departure { item, last_right, first_wrong } = departure;
    let reference = graph.reference;
    let name = |sighting: Sighting| {
        format!("`{}` of round {}", reference.stage(sighting.step).title(), reference.round(sighting.step))
    };
    let maker = graph.node(last_right.node).op();
    let since = maker
        .map_or("its input".to_owned(), |op| format!("{}, from {}", name(last_right), graph.mention(op)));
    let who = format!("{} {item}", reference.item);
    let history = reference.history(item as usize);
    let (message, op) = match first_wrong.and_then(|wrong| Some((wrong, graph.node(wrong.node).op()?))) {
        Some((wrong, op)) => {
            let (found, expected) = (graph.node(wrong.node).value, history[wrong.step]);
            let (stage, mention) = (name(wrong), graph.mention(op));
            (format!("{who} first goes wrong at {stage}: {mention} gives {found}, not {expected}"), op)
        }
        None if history[last_right.step] == reference.outputs[item as usize] => (
            format!("the right result for {who} is computed, but does not end up in its place in memory"),
            maker?,
        ),
        None => {
            let next = (last_right.step + 1..history.len()).find(|&step| {
                reference.stage(step).is_distinctive && history[step] != history[last_right.step]
            })?;
            let (stage, value) = (name(Sighting { step: next, ..last_right }), history[next]);
            (format!("{who} first goes wrong on the way to {stage}: {value} never appears"), likeliest?)
        }
    };
    Some(graph.error(op, "first-wrong-value", message, format!("Its last right value is {since}.")))
}
