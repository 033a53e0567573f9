//! Prunes the channels with the smallest weights out of the tensors, then refits the layers that read them.

mod channels;
mod least_squares;
mod patches;
mod refit;

use cyclelab_graph::onnx::{Attribute, Node, Tensor};
use cyclelab_graph::{Model, Shapes};
use cyclelab_source::words::{count, excerpt, grouped};

use self::channels::{Channels, LastSize};
use crate::rewrite::Rewrite;
use crate::rewritten::Rewritten;
use crate::{Lab, passes};

pub(crate) fn prune(lab: &Lab, model: &Model, share: f64, refits: bool) -> Result<Rewritten, String> {
    let model = &passes::prepare_layers(model)?;
    let mut rewrite = Rewrite::new(model);
    let channels = Channels::follow(model, &rewrite, &Shapes::infer(model, &lab.bindings));
    let kept = channels.strongest(share);
    if kept.is_empty() {
        let note = "No channel was pruned. Only those that pass from one float32 layer to another can go, with only element-wise operators, batch norm, pooling, padding, scaling or flattening between.";
        return Ok(Rewritten::new(model.clone(), note.to_owned()));
    }

    for cut in &channels.cuts {
        let Some(kept) = kept.get(&channels.root(cut.group)) else { continue };
        let Some(weight) = rewrite.input(cut.node, cut.input) else { continue };
        if weight.shape().get(cut.axis) != Some(&(channels.size(cut.group) * cut.repeat)) {
            let name = excerpt(&model.graph.nodes[cut.node].name);
            return Err(format!("the weights of node `{name}` do not fit its channels"));
        }
        let places = kept.iter().flat_map(|channel| channel * cut.repeat..(channel + 1) * cut.repeat);
        let smaller = weight.select(cut.axis, &Vec::from_iter(places));
        rewrite.set_input(cut.node, cut.input, smaller);
    }
    for &(at, group) in &channels.sized_nodes {
        let Some(kept) = kept.get(&channels.root(group)) else { continue };
        let node = &mut rewrite.model.graph.nodes[at];
        *node = match node.standard_op() {
            "Reshape" => Node::new(node.name.clone(), "Flatten", &[node.input(0)], node.output()),
            _ => node.clone().with(Attribute::of_int("group", kept.len() as i64)),
        };
    }
    for &LastSize { node, input, group } in &channels.last_sizes {
        let sizes = rewrite.input(node, input).and_then(Tensor::integers);
        if let Some((kept, mut sizes)) = kept.get(&channels.root(group)).zip(sizes) {
            sizes.splice(sizes.len().saturating_sub(1).., [kept.len() as i64]);
            rewrite.set_input(node, input, Tensor::of_integers(&[sizes.len()], sizes).marked_as_buffer());
        }
    }
    let finish = |rewrite: &Rewrite| {
        let mut made = rewrite.finish()?;
        made.graph.remove_dead_nodes();
        Ok::<_, String>(made)
    };
    let before: usize = kept.keys().map(|&group| channels.size(group)).sum();
    let removed = grouped(before - kept.values().map(Vec::len).sum::<usize>());
    let note =
        format!("Removed {removed} of {} channels, in {}.", grouped(before), count(kept.len(), "group"));
    let mut made = Rewritten::new(finish(&rewrite)?, note);
    if refits {
        let layers = refit::refit(lab, model, &mut rewrite, &channels, &kept)?;
        made.midway = Some(std::mem::replace(&mut made.model, finish(&rewrite)?));
        made.notes.push(format!("Refitted {} by least squares.", count(layers, "layer")));
        made.notes.extend(lab.caution());
    }
    Ok(made)
}
