//! Adds nodes to an ONNX graph, and follows the type and shape of each value as it goes.

mod constants;
mod value;

use std::cell::RefCell;

use cyclelab_graph::onnx::{Attribute, Declaration, Node, Tensor};
use cyclelab_graph::{Bindings, Element, Model, Names, Shapes};

pub(crate) use self::value::{Arguments, Lowering, TensorId, Value};

/// The ONNX graph that is being built. Its methods take `&self`, so that calls of them can nest as formulas do.
pub(crate) struct Builder {
    /// The version of ONNX's operators that the nodes must keep to.
    pub opset: i64,
    state: RefCell<State>,
}

struct State {
    model: Model,
    names: Names,
    shapes: Shapes,
    values: Vec<Known>,
    /// How the names of new nodes start, such as `/encoder/layer.0/linear`.
    scope: String,
}

struct Known {
    name: String,
    /// The sizes that PyTorch traced it with, which say more than inference can where sizes are dynamic.
    traced: Option<Vec<String>>,
}

impl Builder {
    /// Builds on `model`, which has inputs but no nodes. No new node or value gets any of `names`.
    pub fn new(model: Model, names: Names) -> Self {
        let shapes = Shapes::infer(&model, &Bindings::new());
        let opset = model.opset();
        Self { opset, state: State { model, names, shapes, values: Vec::new(), scope: String::new() }.into() }
    }

    pub fn finish(self) -> (Model, Names, Shapes) {
        let State { model, names, shapes, .. } = self.state.into_inner();
        (model, names, shapes)
    }

    pub fn set_scope(&self, scope: String) {
        self.state.borrow_mut().scope = scope;
    }

    pub fn node_count(&self) -> usize {
        self.state.borrow().model.graph.nodes.len()
    }

    /// Takes back all but the first `count` nodes.
    pub fn truncate(&self, count: usize) {
        self.state.borrow_mut().model.graph.nodes.truncate(count);
    }

    /// The value that the graph has under this name.
    pub fn named(&self, name: &str) -> TensorId {
        let values = &mut self.state.borrow_mut().values;
        values.push(Known { name: name.to_owned(), traced: None });
        TensorId(values.len() - 1)
    }

    pub fn name(&self, tensor: TensorId) -> String {
        self.state.borrow().values[tensor.0].name.clone()
    }

    /// The names by which a node reads these inputs. One that is left out has an empty name.
    pub fn input_names(&self, inputs: &[Option<TensorId>]) -> Vec<String> {
        inputs.iter().map(|input| input.map(|it| self.name(it)).unwrap_or_default()).collect()
    }

    pub fn add_weight(&self, weight: Tensor) -> TensorId {
        let id = self.named(&weight.name);
        let mut state = self.state.borrow_mut();
        state.shapes.add_weight(&weight);
        state.model.graph.weights.push(weight);
        id
    }

    pub fn fresh_name(&self, stem: &str) -> String {
        self.state.borrow_mut().names.fresh(stem)
    }

    /// Records the type and shape that PyTorch traced a value with. The file states them where inference fails.
    /// It says whether they still hold, since a pass may have changed what the value is made from.
    pub fn set_traced(&self, tensor: TensorId, element: Element, shape: &[String]) -> bool {
        let declared = Declaration::of_formulas(&self.name(tensor), element, shape);
        let mut state = self.state.borrow_mut();
        let (shapes, name) = (&state.shapes, &declared.name);
        let agrees = |(axis, traced): (usize, &String)| {
            shapes.size(name, axis).zip(traced.parse::<usize>().ok()).is_none_or(|(a, b)| a == b)
        };
        let has_shape = shapes.rank(name) == Some(shape.len()) && shape.iter().enumerate().all(agrees);
        if shapes.rank(name).is_some() && !(has_shape && shapes.element(name) == element) {
            return false;
        }
        if state.shapes.fall_back_on(&declared, &Bindings::new()) {
            state.model.graph.intermediates.push(declared);
        }
        state.values[tensor.0].traced = Some(shape.to_vec());
        true
    }

    /// Adds a node as it is, and gives its outputs.
    pub fn add_whole(&self, node: Node) -> Vec<TensorId> {
        let outputs = node.outputs.iter().map(|name| self.named(name)).collect();
        let mut state = self.state.borrow_mut();
        state.shapes.add_node(&node);
        state.model.graph.nodes.push(node);
        outputs
    }

    /// Adds a node like `pattern`, with a name of its own and `count` new outputs.
    pub fn add(&self, pattern: Node, inputs: &[Option<TensorId>], count: usize) -> Vec<TensorId> {
        let stem = format!("{}/{}", self.state.borrow().scope, pattern.op);
        let name = self.fresh_name(&stem);
        let outputs = (0..count).map(|at| self.fresh_name(&format!("{name}_output_{at}"))).collect();
        let given = inputs.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        self.add_whole(Node { name, inputs: self.input_names(&inputs[..given]), outputs, ..pattern })
    }

    /// Adds a node of a standard operator, some of whose inputs may be left out, and gives its first output.
    pub fn op_with_optional(
        &self,
        op: &str,
        inputs: &[Option<TensorId>],
        attributes: Vec<Attribute>,
    ) -> TensorId {
        self.add(Node { op: op.to_owned(), attributes, ..Node::default() }, inputs, 1)[0]
    }

    pub fn op_with(&self, op: &str, inputs: &[TensorId], attributes: Vec<Attribute>) -> TensorId {
        self.op_with_optional(op, &Vec::from_iter(inputs.iter().copied().map(Some)), attributes)
    }

    pub fn op(&self, op: &str, inputs: &[TensorId]) -> TensorId {
        self.op_with(op, inputs, Vec::new())
    }

    /// Adds a node whose one attribute is its axis.
    pub fn op_along(&self, op: &str, inputs: &[TensorId], axis: usize) -> TensorId {
        self.op_with(op, inputs, vec![Attribute::of_int("axis", axis as i64)])
    }

    pub fn element(&self, tensor: TensorId) -> Element {
        self.state.borrow().shapes.element(&self.name(tensor))
    }

    pub fn rank(&self, tensor: TensorId) -> Lowering<usize> {
        let rank = self.state.borrow().shapes.rank(&self.name(tensor));
        rank.ok_or_else(|| "its input's shape is not known".to_owned())
    }

    /// The axis that PyTorch means by `dim`, which may count from the end.
    pub fn axis(&self, tensor: TensorId, dim: i64) -> Lowering<usize> {
        axis_among(self.rank(tensor)?, dim)
    }

    /// The size of an axis, if it is the same for every input.
    pub fn fixed_size(&self, tensor: TensorId, axis: usize) -> Option<i64> {
        let state = self.state.borrow();
        let Known { name, traced } = &state.values[tensor.0];
        let inferred = state.shapes.size(name, axis).map(|size| size as i64);
        inferred.or_else(|| traced.as_ref()?.get(axis)?.parse::<u32>().ok().map(i64::from))
    }

    /// The size of an axis, for an operator that cannot do without it.
    pub fn require_size(&self, tensor: TensorId, axis: usize) -> Lowering<i64> {
        self.fixed_size(tensor, axis).ok_or_else(|| format!("axis {axis} of its input has a dynamic size"))
    }

    /// The size of an axis, as an integer or as a number that the model computes.
    pub fn size(&self, tensor: TensorId, axis: usize) -> Value {
        let measured =
            || Value::Number(self.op("Gather", &[self.op("Shape", &[tensor]), self.int(axis as i64)]));
        self.fixed_size(tensor, axis).map_or_else(measured, Value::Int)
    }

    pub fn sizes(&self, tensor: TensorId, axes: std::ops::Range<usize>) -> Vec<Value> {
        axes.map(|axis| self.size(tensor, axis)).collect()
    }
}

/// The axis that PyTorch means by `dim`, among `rank` axes. A scalar counts as having one.
pub(crate) fn axis_among(rank: usize, dim: i64) -> Lowering<usize> {
    let count = rank.max(1) as i64;
    if !(-count..count).contains(&dim) {
        return Err(format!("it names axis {dim} of a tensor with {rank}"));
    }
    Ok(dim.rem_euclid(count) as usize)
}
