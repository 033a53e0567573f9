//! Computes a model's values as the standard defines them, and within the limit on their size.
//!
//! The engine's optimiser is not used here, so a check never depends on its rewrites being right.

use std::cell::OnceCell;
use std::collections::{BTreeSet, HashSet};

use cyclelab_graph::onnx::{Declaration, Graph, Node, Tensor};
use cyclelab_graph::{Bindings, Element, Index, Model, Shapes};
use cyclelab_source::words::excerpt;

use crate::dialect::{self, Purpose};
use crate::engine::{Engine, RunError, stretch};
use crate::size_limits;
use crate::suppression::Suppression;
use crate::values::{self, Value, Values, floats};

pub(crate) enum Runner {
    /// For a model whose sizes can all be checked before it runs.
    Whole(Box<Engine>),
    /// For one whose sizes depend on its values.
    Stepwise(StagedGraph),
}

impl Runner {
    pub fn new(model: &Model) -> Result<Self, String> {
        let translated = dialect::translate(model, &Shapes::infer(model, &Bindings::new()), Purpose::Values);
        if size_limits::are_sizes_foreseeable(model) {
            return Ok(Self::Whole(Box::new(Engine::of_translated(&translated)?)));
        }
        Ok(Self::Stepwise(StagedGraph::new(translated)))
    }

    /// For the values called `outputs`, which need not be the model's own outputs.
    pub fn watching<'a>(model: &Model, outputs: impl IntoIterator<Item = &'a str>) -> Result<Self, String> {
        let mut watched = model.clone();
        watched.graph.outputs = BTreeSet::from_iter(outputs).into_iter().map(Declaration::named).collect();
        Self::new(&watched)
    }

    /// For a piece of a model whose values have `shapes`.
    pub fn for_piece(piece: &Model, shapes: &Shapes) -> Self {
        let translated = dialect::translate(piece, &shapes.within(&piece.graph), Purpose::Values);
        Self::Stepwise(StagedGraph::new(translated))
    }

    /// It takes what it needs from `values`.
    pub fn run(&self, values: &Values) -> Result<Values, RunError> {
        match self {
            Self::Whole(engine) => engine.run(values),
            Self::Stepwise(staged) => Ok(staged.outputs.iter().cloned().zip(staged.run(values)?).collect()),
        }
    }
}

/// A graph that is run a node at a time, with each node's sizes checked just before it.
pub(crate) struct StagedGraph {
    /// The values that it takes from its caller.
    inputs: Vec<String>,
    stages: Vec<Stage>,
    outputs: Vec<String>,
    /// Those of its outputs that are constants.
    constant_outputs: Values,
}

struct Stage {
    /// One node, with the constants that it reads.
    piece: Model,
    engine: OnceCell<Result<Engine, RunError>>,
    /// Each subgraph of the node, with the name of its attribute.
    subgraphs: Vec<(String, StagedGraph)>,
    /// The values that no later stage reads.
    last_reads: Vec<String>,
}

impl StagedGraph {
    fn new(mut model: Model) -> Self {
        model.graph.remove_dead_nodes();
        let (graph, index) = (&model.graph, Index::new(&model));
        let outputs = Vec::from_iter(graph.outputs.iter().map(|output| output.name.clone()));
        let mut needed: HashSet<_> = outputs.iter().map(String::as_str).collect();
        let mut stages = Vec::new();
        for (at, node) in graph.nodes.iter().enumerate().rev() {
            if index.constant(node.output()).is_none() {
                let last_reads = node.reads().into_iter().filter(|&name| needed.insert(name));
                let piece = stretch(&model, &index, at..at + 1);
                stages.push(Stage::new(piece, last_reads.map(str::to_owned).collect()));
            }
        }
        stages.reverse();
        let inputs = graph.required_inputs().map(|input| input.name.as_str()).chain(graph.captures());
        let constant = |name: &String| Some((name.clone(), values::from_stored(index.stored(name)?)?));
        Self {
            inputs: inputs.map(str::to_owned).collect(),
            constant_outputs: outputs.iter().filter_map(constant).collect(),
            stages,
            outputs,
        }
    }

    /// Gives its outputs in order.
    fn run(&self, given: &Values) -> Result<Vec<Value>, RunError> {
        let mut values = self.constant_outputs.clone();
        for name in &self.inputs {
            if let Some(value) = given.get(name) {
                values.entry(name.clone()).or_insert_with(|| value.clone());
            }
        }
        for stage in &self.stages {
            values.extend(stage.run(&values)?);
            stage.last_reads.iter().for_each(|name| _ = values.remove(name));
        }
        self.outputs.iter().map(|name| values.get(name).cloned().ok_or_else(|| no_value(name))).collect()
    }
}

impl Stage {
    fn new(piece: Model, last_reads: Vec<String>) -> Self {
        let staged = |graph: &Graph| {
            let captures: HashSet<_> = graph.captures().into_iter().collect();
            let captured =
                piece.graph.weights.iter().filter(|weight| captures.contains(weight.name.as_str()));
            let weights: Vec<Tensor> = graph.weights.iter().chain(captured).cloned().collect();
            let graph = Graph { weights, ..graph.clone() };
            StagedGraph::new(Model { header: piece.header.clone(), graph, damage: Vec::new() })
        };
        let attributes = piece.graph.nodes[0].attributes.iter();
        let subgraphs =
            attributes.filter_map(|it| Some((it.name.clone(), staged(it.graph.as_ref()?)))).collect();
        Self { piece, engine: OnceCell::new(), subgraphs, last_reads }
    }

    fn node(&self) -> &Node {
        &self.piece.graph.nodes[0]
    }

    fn run(&self, values: &Values) -> Result<Values, RunError> {
        match self.node().standard_op() {
            "If" => {
                let branch = if is_true(&self.input(0, values)?) { "then_branch" } else { "else_branch" };
                let outputs = self.subgraph(branch)?.run(values)?;
                return Ok(self.node().outputs.iter().cloned().zip(outputs).collect());
            }
            "NonMaxSuppression" => return self.suppress(values),
            "Loop" => self.rehearse_loop(values)?,
            _ => size_limits::check_node(&self.piece, values)?,
        }
        let engine =
            self.engine.get_or_init(|| Engine::of_translated(&self.piece).map_err(RunError::Refused));
        engine.as_ref().map_err(Clone::clone)?.run(values)
    }

    fn suppress(&self, values: &Values) -> Result<Values, RunError> {
        let node = self.node();
        let setting = |at| floats(&self.input(at, values).ok()?).first().copied();
        let suppression = Suppression {
            is_centred: node.flag("center_point_box"),
            max_for_each_class: setting(2).unwrap_or(0.0) as usize,
            max_overlap: setting(3).unwrap_or(0.0),
            score_threshold: setting(4),
        };
        let misfit =
            || RunError::Failed(format!("the boxes of node `{}` do not fit its scores", excerpt(&node.name)));
        let kept = suppression.select(&self.input(0, values)?, &self.input(1, values)?).ok_or_else(misfit)?;
        Ok(Values::from([(node.output().to_owned(), kept)]))
    }

    /// Goes through a loop's rounds only to check their sizes. The engine then runs it, and stacks what they give.
    fn rehearse_loop(&self, outer: &Values) -> Result<(), RunError> {
        let (node, body) = (self.node(), self.subgraph("body")?);
        let optional = |at| (!node.input(at).is_empty()).then(|| self.input(at, outer)).transpose();
        let rounds =
            optional(0)?.and_then(|rounds| floats(&rounds).first().copied()).unwrap_or(f32::MAX) as u64;
        let scalar = |number: f64| values::make(Element::I32, &[], [number].into_iter());
        let mut carried = vec![optional(1)?.unwrap_or_else(|| scalar(1.0))];
        for at in 2..node.inputs.len() {
            carried.push(self.input(at, outer)?);
        }
        let (mut values, mut stacked_bytes) = (outer.clone(), 0);
        for round in 0..rounds {
            let count = carried.len();
            if !carried.first().is_some_and(is_true) {
                break;
            }
            let inputs = [scalar(round as f64)].into_iter().chain(carried);
            values.extend(body.inputs.iter().cloned().zip(inputs));
            carried = body.run(&values)?;
            stacked_bytes +=
                carried.drain(count.min(carried.len())..).map(|it| values::bytes(&it)).sum::<u64>();
            size_limits::check_running(node.outputs.last().map_or("", String::as_str), stacked_bytes)?;
        }
        Ok(())
    }

    fn input(&self, at: usize, values: &Values) -> Result<Value, RunError> {
        let name = self.node().input(at);
        let stored = self.piece.graph.weights.iter().find(|weight| weight.name == name);
        let value = stored.and_then(values::from_stored).or_else(|| values.get(name).cloned());
        value.ok_or_else(|| no_value(name))
    }

    fn subgraph(&self, attribute: &str) -> Result<&StagedGraph, RunError> {
        let found = self.subgraphs.iter().find(|(name, _)| name == attribute);
        let lack = || RunError::Failed(format!("node `{}` has no `{attribute}`", excerpt(&self.node().name)));
        found.map(|(_, staged)| staged).ok_or_else(lack)
    }
}

fn is_true(condition: &Value) -> bool {
    floats(condition).first().is_some_and(|&flag| flag != 0.0)
}

fn no_value(name: &str) -> RunError {
    RunError::Failed(format!("nothing gives the value `{}`", excerpt(name)))
}
