//! The limit on the size of one value. The engine aborts if memory runs out, so sizes are checked before it runs.

use cyclelab_graph::onnx::{Declaration, Graph, Node};
use cyclelab_graph::{Bindings, Element, Model, Shapes};
use cyclelab_source::words::{excerpt, megabytes};

use crate::engine::RunError;
use crate::values::{self, Value, Values};

pub(crate) const MAX_VALUE_BYTES: u64 = 512 << 20;
/// The longest list of numbers that may be a shape, or settle one.
const MAX_LIST_LENGTH: usize = 64;

/// Refuses sizes at which a value would not fit in a tab, as far as `shapes` tell.
pub(crate) fn check_sizes(graph: &Graph, shapes: &Shapes) -> Result<(), String> {
    if let Some((bytes, name)) = largest_value(graph, shapes) {
        check_bytes(name, bytes)
            .map_err(|cause| format!("at these sizes {cause}. Bind smaller dimensions"))?;
    }
    let mut subgraphs = graph.nodes.iter().flat_map(Node::subgraphs);
    subgraphs.try_for_each(|subgraph| check_sizes(subgraph, &shapes.within(subgraph)))
}

/// The bytes and the name of the largest value whose size is known.
pub(crate) fn largest_value<'a>(graph: &'a Graph, shapes: &Shapes) -> Option<(u64, &'a str)> {
    let inputs = graph.required_inputs().map(|input| &input.name);
    let computed = graph.nodes.iter().filter(|node| node.op != "Constant").flat_map(|node| &node.outputs);
    let sized =
        |name: &'a String| Some((held_bytes(shapes.element(name), shapes.count(name)?), name.as_str()));
    inputs.chain(computed).filter_map(sized).max()
}

/// The engine holds every type but the 8-bit integers in at least 32 bits.
fn held_bytes(element: Element, count: u64) -> u64 {
    element.bytes_of(count).max(if element.is_8_bit_integer() { 0 } else { count.saturating_mul(4) })
}

fn check_bytes(name: &str, bytes: u64) -> Result<(), String> {
    if bytes <= MAX_VALUE_BYTES {
        return Ok(());
    }
    let [size, limit] = [bytes, MAX_VALUE_BYTES].map(megabytes);
    Err(format!("`{}` would take {size}; the limit for one value is {limit}", excerpt(name)))
}

/// Whether the shapes of a model's inputs settle the size of every value, so that [`check_sizes`] sees them all.
pub(crate) fn are_sizes_foreseeable(model: &Model) -> bool {
    // What a file says of its values' shapes may be untrue.
    let mut bare = model.clone();
    bare.graph.intermediates.clear();
    bare.graph.outputs.clear();
    let shapes = Shapes::infer(&bare, &bare.complete(&Bindings::new()));
    model.graph.nodes.iter().all(|node| {
        // The shape rules multiply in 32 bits, which these can overflow.
        !matches!(node.standard_op(), "Range" | "Tile" | "Resize" | "Upsample")
            && node.subgraphs().next().is_none()
            && node.outputs.iter().all(|name| name.is_empty() || shapes.count(name).is_some())
    })
}

/// Refuses to run the one node of `piece` on `values`, if an output would not fit.
pub(crate) fn check_node(piece: &Model, values: &Values) -> Result<(), RunError> {
    let node = &piece.graph.nodes[0];
    let mut graph =
        Graph { nodes: vec![node.clone()], weights: piece.graph.weights.clone(), ..Graph::default() };
    for name in piece.graph.inputs.iter().map(|input| &input.name) {
        let Some(value) = values.get(name).filter(|value| !matches!(value, Value::Sequence(_))) else {
            continue;
        };
        let (element, shape) = (values::element(value), values::shape(value));
        if shape.iter().product::<usize>() <= MAX_LIST_LENGTH {
            graph.weights.extend(values::to_stored(value, element).map(|it| it.named(name)));
        } else {
            graph.inputs.push(Declaration::of_tensor(name, element, &shape));
        }
    }
    let shapes = Shapes::default().within(&graph);
    let first =
        held_bytes(shapes.element(node.output()), count_by_values(&graph, &shapes).unwrap_or(0.0) as u64);
    for name in &node.outputs {
        check_running(name, shapes.count(name).map_or(0, |count| held_bytes(shapes.element(name), count)))?;
    }
    check_running(node.output(), first)
}

/// Refuses a value that turns out to be too large only as the model runs.
pub(crate) fn check_running(name: &str, bytes: u64) -> Result<(), RunError> {
    check_bytes(name, bytes).map_err(|cause| RunError::Refused(format!("as the model runs, {cause}")))
}

/// At least how many elements a graph's one node gives, where the shape rules cannot follow its numbers.
fn count_by_values(graph: &Graph, shapes: &Shapes) -> Option<f64> {
    let node = &graph.nodes[0];
    let list = |at| values::numbers(graph.weights.iter().find(|weight| weight.name == node.input(at))?);
    let times_input =
        |factors: Vec<f64>| Some(shapes.count(node.input(0))? as f64 * factors.iter().product::<f64>());
    match node.standard_op() {
        "Range" => {
            let [start, limit, step] = [*list(0)?.first()?, *list(1)?.first()?, *list(2)?.first()?];
            let count = ((limit - start) / step).ceil();
            // The engine never stops counting if its last step overflows.
            let overflows = count > 0.0 && i32::try_from((start + count * step) as i64).is_err();
            (step != 0.0).then_some(if overflows { count.max(2_f64.powi(32)) } else { count })
        }
        "Tile" => times_input(list(1)?),
        "Resize" => times_input(list(2)?),
        "Upsample" => {
            let stated = || Some(node.attribute("scales")?.floats.iter().map(|&it| it.into()).collect());
            times_input(list(1).or_else(stated)?)
        }
        "Pad" => Some(list(1)?.iter().sum()),
        _ => None,
    }
}
