//! Runs a model on rten, as it is. For values that are checked or stored, there is [`crate::runner`].

use std::collections::HashSet;
use std::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use cyclelab_graph::onnx::{Declaration, Graph, Node, Tensor};
use cyclelab_graph::{Index, Model};
use rten::{ModelOptions, NodeId};

use crate::dialect;
use crate::values::Values;

/// Why a model gave no values.
#[derive(Clone, Debug)]
pub(crate) enum RunError {
    /// An operator failed on the values that it was given, which other sizes may cure.
    Failed(String),
    /// It was not run, since the engine cannot load it or a value would be too large.
    Refused(String),
}

impl From<RunError> for String {
    fn from(error: RunError) -> Self {
        match error {
            RunError::Failed(cause) => format!("the model does not run: {cause}"),
            RunError::Refused(message) => message,
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Each node is run as it stands.
    AsLoaded,
    /// The engine folds constants, fuses what it can, and packs weights for its kernels.
    Optimised,
}

pub(crate) struct Engine {
    model: rten::Model,
    inputs: Vec<(String, NodeId)>,
    output_names: Vec<String>,
}

impl Engine {
    /// For timing.
    pub fn new(model: &Model, mode: Mode) -> Result<Self, String> {
        Self::load(model, dialect::file(model), mode)
    }

    /// For a model that [`dialect::translate`] has made.
    pub fn of_translated(model: &Model) -> Result<Self, String> {
        Self::load(model, model.write(), Mode::AsLoaded)
    }

    /// `file` is from [`dialect::file`].
    pub fn load(source: &Model, file: Vec<u8>, mode: Mode) -> Result<Self, String> {
        let is_optimised = mode == Mode::Optimised;
        let mut options = ModelOptions::with_all_ops();
        options.enable_optimization(is_optimised).prepack_weights(is_optimised);
        let model = guarded(|| options.load(file))
            .map_err(|error| format!("the engine cannot load this graph: {error}"))?;
        let name =
            |&id: &NodeId| model.node_info(id).and_then(|info| info.name()).unwrap_or_default().to_owned();
        let inputs = model.input_ids().iter().map(|id| (name(id), *id)).collect();
        // An output that the engine has folded into a constant has lost its name there.
        let output_names = source.graph.outputs.iter().map(|output| output.name.clone()).collect();
        Ok(Self { model, inputs, output_names })
    }

    /// It takes what it needs from `values`.
    pub fn run(&self, values: &Values) -> Result<Values, RunError> {
        let input = |(name, id): &(String, NodeId)| Some((*id, values.get(name)?.as_view().into()));
        let outputs = guarded(|| {
            self.model.run(self.inputs.iter().filter_map(input).collect(), self.model.output_ids(), None)
        });
        Ok(self.output_names.iter().cloned().zip(outputs.map_err(RunError::Failed)?).collect())
    }
}

/// The engine panics on some graphs that make no sense. In the page, that ends its worker instead.
fn guarded<T, E: ToString>(call: impl FnOnce() -> Result<T, E>) -> Result<T, String> {
    let result = catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let cause =
            panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        cause.unwrap_or("an operator's inputs do not suit it").to_owned()
    })?;
    result.map_err(|error| error.to_string())
}

/// A model of a stretch of nodes alone. It gives all that they make which something else reads.
pub(crate) fn stretch(model: &Model, index: &Index, range: Range<usize>) -> Model {
    let is_wanted = |name: &str| {
        index.is_output(name) || index.consumers(name).iter().any(|reader| !range.contains(reader))
    };
    piece(model, &model.graph.nodes[range.clone()], |name| index.stored(name), is_wanted)
}

/// A model of some nodes alone.
pub(crate) fn piece<'a>(
    model: &Model,
    nodes: &[Node],
    constant: impl Fn(&str) -> Option<&'a Tensor>,
    is_wanted: impl Fn(&str) -> bool,
) -> Model {
    let (mut graph, mut seen) = (Graph { nodes: nodes.to_vec(), ..Graph::default() }, HashSet::new());
    for node in nodes {
        for name in node.reads().into_iter().filter(|&name| seen.insert(name)) {
            match constant(name) {
                Some(weight) => graph.weights.push(weight.clone().named(name)),
                None => graph.inputs.push(Declaration::named(name)),
            }
        }
        seen.extend(node.outputs.iter().map(String::as_str));
        let wanted = node.outputs.iter().filter(|name| !name.is_empty() && is_wanted(name));
        graph.outputs.extend(wanted.map(|name| Declaration::named(name)));
    }
    Model { header: model.header.clone(), graph, damage: Vec::new() }
}
