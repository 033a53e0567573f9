//! Follows each layer's output channels through the graph, to find all that must shrink with them.
//!
//! Channels that meet in an addition become one group, which is how a residual connection is pruned.
//! A group that reaches anything not understood here is pinned, and stays whole.

use std::collections::{BTreeMap, HashMap};

use cyclelab_graph::onnx::{Node, Tensor};
use cyclelab_graph::{Family, Model, Shapes};

use crate::passes::batch_norm_terms;
use crate::rewrite::Rewrite;

/// The channels that stay, in order, for each group that loses any.
pub(super) type Kept = BTreeMap<usize, Vec<usize>>;

struct Group {
    /// The group that it has been merged into, or itself.
    parent: usize,
    /// The size of the weights that make each channel.
    magnitudes: Vec<f64>,
    is_pinned: bool,
}

/// Where a group's channels lie in a value.
#[derive(Clone, Copy)]
struct Placement {
    group: usize,
    axis: usize,
    /// How many places along that axis each channel has, once an image is flattened.
    repeat: usize,
}

/// An axis of a node's constant input, which has `repeat` slices for each channel of a group.
pub(super) struct Cut {
    pub node: usize,
    pub input: usize,
    pub axis: usize,
    pub group: usize,
    pub repeat: usize,
}

/// A node's constant input: a list of sizes for a `Reshape`, of which the last is a group's.
pub(super) struct LastSize {
    pub node: usize,
    pub input: usize,
    pub group: usize,
}

pub(super) struct Layer {
    pub node: usize,
    pub reads: Option<usize>,
    pub makes: usize,
    /// The axes of its weights along which its input channels and output channels lie.
    pub weight_axes: (usize, usize),
}

#[derive(Default)]
pub(super) struct Channels {
    groups: Vec<Group>,
    pub cuts: Vec<Cut>,
    pub layers: Vec<Layer>,
    /// The nodes that state a group's size other than by a weight, each with that group.
    pub sized_nodes: Vec<(usize, usize)>,
    pub last_sizes: Vec<LastSize>,
}

struct Follower<'a> {
    channels: Channels,
    placements: HashMap<&'a str, Placement>,
    rewrite: &'a Rewrite<'a>,
    shapes: &'a Shapes,
}

impl Channels {
    pub fn follow(model: &Model, rewrite: &Rewrite, shapes: &Shapes) -> Self {
        let mut follower =
            Follower { channels: Self::default(), placements: HashMap::new(), rewrite, shapes };
        for (at, node) in model.graph.nodes.iter().enumerate() {
            match follower.through(at, node) {
                Some(placement) => _ = follower.placements.insert(node.output(), placement),
                None if follower.only_asks_other_sizes(node) => {}
                None => node.reads().into_iter().for_each(|value| follower.pin(value)),
            }
        }
        model.graph.outputs.iter().for_each(|output| follower.pin(&output.name));
        follower.channels
    }

    pub fn root(&self, mut group: usize) -> usize {
        while self.groups[group].parent != group {
            group = self.groups[group].parent;
        }
        group
    }

    pub fn size(&self, group: usize) -> usize {
        self.groups[group].magnitudes.len()
    }

    pub fn strongest(&self, share: f64) -> Kept {
        let keep = |(at, Group { magnitudes, .. }): (usize, &Group)| {
            let mut order = Vec::from_iter(0..magnitudes.len());
            order.sort_by(|&a, &b| magnitudes[b].total_cmp(&magnitudes[a]));
            order.truncate(((1.0 - share) * order.len() as f64).round().max(1.0) as usize);
            order.sort_unstable();
            (order.len() < magnitudes.len()).then_some((at, order))
        };
        let roots = self.groups.iter().enumerate().filter(|&(at, group)| group.parent == at);
        roots.filter(|(_, group)| !group.is_pinned).filter_map(keep).collect()
    }

    fn merge(&mut self, a: usize, b: usize) {
        let roots = [self.root(a), self.root(b)];
        let Ok([kept, merged]) = self.groups.get_disjoint_mut(roots) else { return };
        merged.parent = kept.parent;
        kept.is_pinned |= merged.is_pinned;
        kept.magnitudes.iter_mut().zip(&merged.magnitudes).for_each(|(sum, more)| *sum += more);
    }
}

impl Follower<'_> {
    fn pin(&mut self, value: &str) {
        if let Some(placement) = self.placements.get(value) {
            let root = self.channels.root(placement.group);
            self.channels.groups[root].is_pinned = true;
        }
    }

    fn cut(&mut self, node: usize, input: usize, axis: usize, Placement { group, repeat, .. }: Placement) {
        self.channels.cuts.push(Cut { node, input, axis, group, repeat });
    }

    fn constant(&self, node: &Node, input: usize) -> Option<&Tensor> {
        self.rewrite.index.float_weight(node.input(input))
    }

    /// Where channels lie in a node's output. `None` if they cannot be followed through it.
    fn through(&mut self, at: usize, node: &Node) -> Option<Placement> {
        let (op, output) = (node.standard_op(), self.shapes.dims(node.output())?);
        if node.outputs.iter().skip(1).any(|other| !self.rewrite.index.consumers(other).is_empty()) {
            return None;
        }
        match op {
            "Conv" if node.int("group").unwrap_or(1) == 1 => return self.layer(at, node, (1, 0), 1),
            "Gemm" if !node.flag("transA") => {
                return self.layer(at, node, if node.flag("transB") { (1, 0) } else { (0, 1) }, 1);
            }
            "MatMul" => return self.layer(at, node, (0, 1), output.len().checked_sub(1)?),
            "RotaryEmbedding" => return None,
            _ if Family::of(op) == Family::Elementwise => return self.elementwise(at, node, &output),
            _ => {}
        }
        let (from, input) = (*self.placements.get(node.input(0))?, self.shapes.dims(node.input(0))?);
        let (size, is_image) = (*input.get(from.axis)?, from.axis == 1 && from.repeat == 1);
        match op {
            "Identity" | "Dropout" | "Cast" => Some(from),
            "MaxPool" | "AveragePool" | "GlobalAveragePool" | "GlobalMaxPool" if is_image => Some(from),
            // One that is told its sizes would put the channels back.
            "Pad" | "Resize"
                if is_image && output.get(1) == Some(&size) && (op == "Pad" || node.input(3).is_empty()) =>
            {
                Some(from)
            }
            "Conv" | "BatchNormalization" if is_image && output.get(1) == Some(&size) => {
                let inputs = (1..node.inputs.len()).filter(|&input| !node.input(input).is_empty());
                let is_per_channel =
                    |input| self.constant(node, input).is_some_and(|it| it.shape().first() == Some(&size));
                // Of grouped convolutions, only a depthwise one keeps its channels apart.
                let mixes_channels = node.int("group").is_some_and(|it| it != size as i64);
                if mixes_channels || !inputs.clone().all(is_per_channel) {
                    return None;
                }
                inputs.for_each(|input| self.cut(at, input, 0, from));
                self.channels.sized_nodes.extend((op == "Conv").then_some((at, from.group)));
                Some(from)
            }
            "ReduceMean" | "ReduceSum" | "ReduceMax" => {
                let listed = || self.rewrite.index.constant(node.input(1))?.integers();
                let stated = node.attribute("axes").map(|axes| axes.ints.clone());
                let axes = stated.or_else(listed).filter(|axes| !axes.is_empty())?;
                let axes =
                    Vec::from_iter(axes.into_iter().map(|axis| axis.rem_euclid(input.len() as i64) as usize));
                let dropped =
                    axes.iter().filter(|&&axis| axis < from.axis && output.len() < input.len()).count();
                (!axes.contains(&from.axis))
                    .then_some(Placement { axis: from.axis.checked_sub(dropped)?, ..from })
            }
            // PyTorch puts one on each side of a linear layer, to make its input a matrix.
            "Reshape"
                if from.axis + 1 == input.len()
                    && from.repeat == 1
                    && output.last() == Some(&size)
                    && let Some((node, input)) = self.holder_of_last_size(at) =>
            {
                self.channels.last_sizes.push(LastSize { node, input, group: from.group });
                Some(Placement { axis: output.len() - 1, ..from })
            }
            "Flatten" | "Reshape" if from.axis == 1 && output == [input[0], input[1..].iter().product()] => {
                self.channels.sized_nodes.extend((op == "Reshape").then_some((at, from.group)));
                Some(Placement { repeat: from.repeat * input[2..].iter().product::<usize>(), ..from })
            }
            _ => None,
        }
    }

    /// The node and the constant input that state the last size of a `Reshape`: its own, or that of the
    /// `Concat` that joins dynamic sizes for it alone.
    fn holder_of_last_size(&self, reshape: usize) -> Option<(usize, usize)> {
        let index = &self.rewrite.index;
        let sizes = index.node(reshape).input(1);
        if index.constant(sizes).is_some() {
            return Some((reshape, 1));
        }
        let concat = index.producer(sizes).filter(|&at| index.node(at).standard_op() == "Concat")?;
        let last = index.node(concat).inputs.len().checked_sub(1)?;
        let is_stated = index.constant(index.node(concat).input(last)).is_some_and(|it| it.count() > 0);
        (is_stated && index.consumers(sizes).len() == 1).then_some((concat, last))
    }

    /// A layer ends the group that it reads, and starts one. Its channels lie along `axis`, in and out.
    fn layer(
        &mut self,
        at: usize,
        node: &Node,
        weight_axes: (usize, usize),
        axis: usize,
    ) -> Option<Placement> {
        let weight = self
            .constant(node, 1)
            .filter(|weight| (weight.dims.len() == 2) != (node.op == "Conv") && weight.dims.len() >= 2)?;
        let (shape, values) = (weight.shape(), weight.floats()?);
        let (size, stride) = (shape[weight_axes.1], shape[weight_axes.1 + 1..].iter().product::<usize>());
        let bias = if node.input(2).is_empty() { Vec::new() } else { self.constant(node, 2)?.shape() };
        let bias_axis = (bias.last() == Some(&size)).then(|| bias.len() - 1);
        let mut magnitudes = vec![0.0; size];
        for (place, value) in values.iter().enumerate() {
            magnitudes[place / stride % size] += f64::from(value.abs());
        }
        // A batch norm undoes whatever scale a filter has, so its own gain is part of the magnitude.
        let norm = self.rewrite.index.only_consumer(node.output()).map(|next| self.rewrite.index.node(next));
        let terms = norm
            .filter(|norm| norm.op == "BatchNormalization")
            .and_then(|norm| batch_norm_terms(self.rewrite, norm, size));
        for (magnitude, (gain, _)) in magnitudes.iter_mut().zip(terms.unwrap_or_default()) {
            *magnitude *= gain.abs();
        }

        let is_whole = |from: &Placement| {
            from.axis == axis && self.channels.size(from.group) * from.repeat == shape[weight_axes.0]
        };
        let from = self.placements.get(node.input(0)).copied().filter(is_whole);
        match from {
            Some(from) => self.cut(at, 1, weight_axes.0, from),
            None => self.pin(node.input(0)),
        }
        let made = Placement { group: self.channels.groups.len(), axis, repeat: 1 };
        self.channels.groups.push(Group { parent: made.group, magnitudes, is_pinned: false });
        let reads = from.map(|from| from.group);
        self.channels.layers.push(Layer { node: at, reads, makes: made.group, weight_axes });
        self.cut(at, 1, weight_axes.1, made);
        bias_axis.into_iter().for_each(|axis| self.cut(at, 2, axis, made));
        Some(made)
    }

    fn elementwise(&mut self, at: usize, node: &Node, output: &[usize]) -> Option<Placement> {
        // Broadcasting lines shapes up at their ends.
        let shift = |value: &str| output.len().checked_sub(self.shapes.dims(value)?.len());
        let placed = |value: &str| {
            self.placements.get(value).and_then(|&it| Some(Placement { axis: it.axis + shift(value)?, ..it }))
        };
        let lead = node.inputs.iter().find_map(|value| placed(value))?;
        let size = self.channels.size(lead.group) * lead.repeat;
        let (mut cuts, mut merges) = (Vec::new(), Vec::new());
        for (input, value) in node.inputs.iter().enumerate().filter(|(_, value)| !value.is_empty()) {
            let (axis, dims) = (lead.axis.checked_sub(shift(value)?), self.shapes.dims(value)?);
            match (placed(value), axis.filter(|&axis| dims[axis] != 1)) {
                (Some(other), Some(_)) if (other.axis, other.repeat) == (lead.axis, lead.repeat) => {
                    merges.push(other.group);
                }
                (None, Some(axis)) if dims[axis] == size && self.constant(node, input).is_some() => {
                    cuts.push((input, axis));
                }
                (None, None) => {}
                _ => return None,
            }
        }
        merges.into_iter().for_each(|other| self.channels.merge(lead.group, other));
        cuts.into_iter().for_each(|(input, axis)| self.cut(at, input, axis, lead));
        Some(lead)
    }

    /// As `x.view(x.size(0), -1)` does, which pruning does not disturb.
    fn only_asks_other_sizes(&self, node: &Node) -> bool {
        let index = &self.rewrite.index;
        let asks_batch = |&reader: &usize| {
            let reader = index.node(reader);
            reader.op == "Gather"
                && index.constant(reader.input(1)).and_then(Tensor::integers) == Some(vec![0])
        };
        let is_batch_apart = self.placements.get(node.input(0)).is_some_and(|from| from.axis > 0);
        node.standard_op() == "Shape"
            && is_batch_apart
            && !node.flag("start")
            && (node.int("end") == Some(1) || index.consumers(node.output()).iter().all(asks_batch))
    }
}
