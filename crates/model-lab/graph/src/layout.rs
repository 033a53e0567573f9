//! Lays a model out, top to bottom, with each closed fold as one box.

use std::collections::{BTreeSet, HashMap};

use cyclelab_source::words::{count, grouped};
use dagre::graph::{Graph, GraphOptions};
use dagre::{EdgeLabel, LayoutOptions, NodeLabel, Ranker};
use serde::{Deserialize, Serialize};

use crate::fx::Effect;
use crate::outline::total_flops_text;
use crate::{Operation, Outline};

const MAX_FIGURES: usize = 1500;
const HEIGHT: f64 = 38.0;
const LETTER_WIDTH: f64 = 6.7;

/// A model's graph laid out from top to bottom. Positions are `(x, y)` in pixels from the top left.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Drawing {
    /// The width and height of the whole, margins included.
    pub size: (f64, f64),
    /// The boxes: the inputs, then the operations and closed folds in order, then the outputs.
    pub figures: Vec<Figure>,
    /// The lines between boxes, each as the points that it passes through from producer to consumer.
    pub edges: Vec<Vec<(f64, f64)>>,
}

/// One box of a [`Drawing`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Figure {
    /// What the box stands for.
    pub subject: Subject,
    /// Its first line: an operator, a fold's title or a value's name, cut short if it is long.
    pub title: String,
    /// Its second line: a shape, or a fold's count of operations and FLOPs, cut short if it is long.
    pub detail: String,
    /// The position of its centre, in pixels.
    pub centre: (f64, f64),
    /// Its width and height, in pixels.
    pub size: (f64, f64),
}

/// What a box in a drawing stands for, as an index into one of the [`Outline`]'s lists.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Subject {
    /// An input of the model, by its index in [`Outline::inputs`].
    Input(usize),
    /// An operation, by its index in [`Outline::operations`].
    Operation(usize),
    /// A closed fold, by its index in [`Outline::folds`].
    Fold(usize),
    /// An output of the model, by its index in [`Outline::outputs`].
    Output(usize),
}

impl Figure {
    fn new(subject: Subject, title: &str, detail: &str) -> Self {
        let [title, detail] = [title, detail].map(|text| match text.char_indices().nth(44) {
            Some((end, _)) => format!("{}…", &text[..end]),
            None => text.to_owned(),
        });
        let letters = (1.15 * title.chars().count() as f64).max(detail.chars().count() as f64).max(8.0);
        let width = (24.0 + LETTER_WIDTH * letters).round();
        Self { subject, title, detail, centre: (0.0, 0.0), size: (width, HEIGHT) }
    }
}

/// Lays out a model's graph. `open` has the indices of the folds whose contents show; any other fold is one
/// box. It fails if that would take more than 1,500 boxes.
pub fn draw(outline: &Outline, open: &BTreeSet<usize>) -> Result<Drawing, String> {
    let (mut figures, links) = visible(outline, open);
    if figures.len() > MAX_FIGURES {
        return Err(format!(
            "that would draw {} boxes, and the limit is {}. Fold some blocks, or use the table",
            grouped(figures.len()),
            grouped(MAX_FIGURES)
        ));
    }
    let mut graph = Graph::with_options(GraphOptions { directed: true, multigraph: true, compound: true });
    for (at, &Figure { size: (width, height), .. }) in figures.iter().enumerate() {
        graph.set_node(at.to_string(), Some(NodeLabel { width, height, ..NodeLabel::default() }));
    }
    for (from, to) in &links {
        graph.set_edge(from.to_string(), to.to_string(), Some(EdgeLabel::default()), None);
    }
    // The best ranking takes seconds on a large graph.
    let ranker = if figures.len() > 300 { Ranker::TightTree } else { Ranker::NetworkSimplex };
    let spacing = LayoutOptions {
        nodesep: 20.0,
        edgesep: 12.0,
        ranksep: 22.0,
        marginx: 16.0,
        marginy: 16.0,
        ranker,
        ..LayoutOptions::default()
    };
    dagre::layout(&mut graph, Some(spacing));

    for (at, figure) in figures.iter_mut().enumerate() {
        figure.centre = graph.node(&at.to_string()).and_then(|node| node.x.zip(node.y)).unwrap_or_default();
    }
    let edge = |(from, to): &(usize, usize)| graph.edge(&from.to_string(), &to.to_string(), None);
    let points = |edge: &EdgeLabel| Vec::from_iter(edge.points.iter().map(|point| (point.x, point.y)));
    let edges = Vec::from_iter(links.iter().filter_map(edge).map(points));
    let corners = figures.iter().map(|it| (it.centre.0 + it.size.0 / 2.0, it.centre.1 + it.size.1 / 2.0));
    let reach =
        |size: (f64, f64), point: (f64, f64)| (size.0.max(point.0 + 16.0), size.1.max(point.1 + 16.0));
    let size = corners.chain(edges.iter().flatten().copied()).fold((0.0, 0.0), reach);
    Ok(Drawing { size, figures, edges })
}

fn is_about_sizes(operation: &Operation) -> bool {
    operation.call.as_ref().is_some_and(|call| call.effect == Effect::Sizes)
}

/// The figures to draw, and which of them feed which.
fn visible(outline: &Outline, open: &BTreeSet<usize>) -> (Vec<Figure>, BTreeSet<(usize, usize)>) {
    let (mut figures, mut links, mut sources) = (Vec::new(), BTreeSet::new(), HashMap::new());
    for (at, port) in outline.inputs.iter().enumerate() {
        sources.insert(&port.name, figures.len());
        figures.push(Figure::new(Subject::Input(at), &port.name, &port.shape));
    }
    let mut closed = HashMap::new();
    for (at, fold) in outline.folds.iter().enumerate().filter(|(at, _)| !open.contains(at)) {
        closed.entry(fold.operations.start).or_insert((at, fold));
    }
    let mut hidden_until = 0;
    for (at, operation) in outline.operations.iter().enumerate().filter(|(_, it)| !it.is_constant) {
        match closed.get(&at) {
            _ if at < hidden_until => {}
            Some(&(index, fold)) => {
                hidden_until = fold.operations.end;
                let inside = &outline.operations[fold.operations.clone()];
                let drawn = count(inside.iter().filter(|it| !it.is_constant).count(), "operation");
                let detail = format!("{drawn}, {}", total_flops_text(inside));
                figures.push(Figure::new(Subject::Fold(index), &fold.title, &detail));
            }
            // A line from a size to each reshape would hide the flow of tensors.
            None if is_about_sizes(operation) => continue,
            None => {
                let shape = operation.outputs.first().map_or("", |port| &port.shape);
                figures.push(Figure::new(Subject::Operation(at), &operation.op, shape));
            }
        }
        let own = figures.len() - 1;
        let feeders = operation.inputs.iter().filter_map(|port| sources.get(&port.name));
        links.extend(feeders.filter(|&&from| from != own).map(|&from| (from, own)));
        let tensors = operation.outputs.iter().filter(|_| !is_about_sizes(operation));
        sources.extend(tensors.map(|port| (&port.name, own)));
    }
    for (at, port) in outline.outputs.iter().enumerate() {
        links.extend(sources.get(&port.name).map(|&from| (from, figures.len())));
        figures.push(Figure::new(Subject::Output(at), &port.name, &port.shape));
    }
    (figures, links)
}
