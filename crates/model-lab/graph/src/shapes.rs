//! The type and shape of every value, with dynamic dimensions as symbols or as sizes.

use std::collections::HashMap;

use cyclelab_source::words::excerpt;
use rten_shape_inference::{SymExpr, SymTensor, SymbolGen};

use crate::onnx::{Declaration, Graph, Node, Tensor};
use crate::shape_rules::of_constant;
use crate::tensor::product;
use crate::{Bindings, Element, Family, Model, dim_formula, shape_rules};

const DEEPEST_EXPRESSION: u32 = 8;
const UNKNOWN: &str = "?";

/// The element type and shape of each value in one graph, by name, as far as they are known without a run.
pub struct Shapes {
    known: HashMap<String, (Element, SymTensor)>,
    /// Names the sizes that cannot be worked out.
    symbols: SymbolGen,
}

impl Default for Shapes {
    fn default() -> Self {
        Self { known: HashMap::new(), symbols: SymbolGen::with_prefix(UNKNOWN.into()) }
    }
}

/// A shape for people, such as `batch × 64 × 4 × 4` or `scalar`, from the formula of each of its sizes.
pub(crate) fn shape_text(formulas: Vec<String>) -> String {
    let bracketed =
        |dim: String| if dim.contains(' ') { format!("({})", excerpt(&dim)) } else { excerpt(&dim) };
    if formulas.is_empty() {
        "scalar".to_owned()
    } else {
        Vec::from_iter(formulas.into_iter().map(bracketed)).join(" × ")
    }
}

fn declared(value: &Declaration, bindings: &Bindings) -> (Element, SymTensor) {
    let bound = |name: &str| bindings.get(name).copied().or_else(|| dim_formula::evaluate(name, bindings));
    let dim = |dim: Result<u32, String>| match dim.or_else(|name| bound(&name).ok_or(name)) {
        Ok(size) => SymExpr::Value(size as i32),
        Err(name) => SymExpr::pos_var(&name),
    };
    let shape = value.dims().map(|dims| SymTensor::from_shape(dims.into_iter().map(dim).collect()));
    (value.element(), shape.unwrap_or(SymTensor::unknown("undeclared")))
}

fn fixed_size(dim: SymExpr) -> Option<usize> {
    if let SymExpr::Value(size) = dim { size.try_into().ok() } else { None }
}

/// Simplifies the broadcast of two sizes to the one that is a name, if either is. Two sizes that are
/// broadcast together are equal, bar the case of 1, so the plainer can stand for both.
fn plainer(dim: SymExpr) -> SymExpr {
    let SymExpr::Broadcast(a, b) = &dim else { return dim };
    let is_named = |side: &&SymExpr| matches!(side, SymExpr::Var(symbol) if !symbol.name.contains(UNKNOWN));
    [&**a, &**b].into_iter().find(is_named).unwrap_or(&dim).clone()
}

fn is_vague(tensor: &SymTensor) -> bool {
    tensor.shape().is_none_or(|mut dims| dims.any(|dim| dim.to_string().contains(UNKNOWN)))
}

impl Shapes {
    /// Infers the types and shapes in a model's main graph. A dynamic dimension takes its size from
    /// `bindings`, or else stays a symbol.
    pub fn infer(model: &Model, bindings: &Bindings) -> Self {
        Self::follow(&model.graph, HashMap::new(), bindings)
    }

    /// Infers the shapes in a subgraph, or in a piece of this graph. A value that `graph` takes from outside
    /// without declaring its type has the type and shape that it has here.
    pub fn within(&self, graph: &Graph) -> Self {
        let undeclared = graph.inputs.iter().filter(|input| input.value_type.is_none());
        let outer = graph.captures().into_iter().chain(undeclared.map(|input| input.name.as_str()));
        let known = outer.filter_map(|name| Some((name.to_owned(), self.known.get(name)?.clone())));
        Self::follow(graph, known.collect(), &Bindings::new())
    }

    fn follow(graph: &Graph, mut known: HashMap<String, (Element, SymTensor)>, bindings: &Bindings) -> Self {
        for input in &graph.inputs {
            known.entry(input.name.clone()).or_insert_with(|| declared(input, bindings));
        }
        let mut shapes = Self { known, ..Self::default() };
        graph.weights.iter().for_each(|weight| shapes.add_weight(weight));
        let declarations = graph.intermediates.iter().chain(&graph.outputs);
        let declarations: HashMap<_, _> = declarations.map(|value| (&value.name, value)).collect();
        for node in &graph.nodes {
            shapes.add_node(node);
            for value in node.outputs.iter().filter_map(|name| declarations.get(name)) {
                shapes.fall_back_on(value, bindings);
            }
        }
        shapes
    }

    /// Takes in a weight, under its own name.
    pub fn add_weight(&mut self, weight: &Tensor) {
        self.known.insert(weight.name.clone(), (weight.element(), of_constant(weight)));
    }

    /// Infers the types and shapes of a node's outputs, from what is known of its inputs by now.
    pub fn add_node(&mut self, node: &Node) {
        let input = |name: &String| {
            let undefined =
                || (!name.is_empty()).then(|| (Element::default(), SymTensor::unknown("undefined")));
            self.known.get(name).cloned().or_else(undefined)
        };
        let (elements, inputs): (Vec<_>, Vec<_>) = node.inputs.iter().map(|name| input(name).unzip()).unzip();
        let mut outputs =
            shape_rules::shapes(node, inputs, &mut self.symbols).unwrap_or_default().into_iter();
        for (at, name) in node.outputs.iter().enumerate() {
            let element = shape_rules::element(node, &elements, at);
            let mut shape = outputs.next().map_or(SymTensor::unknown("no rule"), SymTensor::simplify);
            shape.replace_complex_expressions(DEEPEST_EXPRESSION, &mut self.symbols);
            // The rules compute in whole numbers, so they cannot follow arithmetic on floats.
            let has_values = shape.values().is_some()
                && !(element.is_float() && Family::of(&node.op) == Family::Elementwise);
            if let Some(dims) = shape.shape().filter(|_| !has_values).map(|dims| dims.map(plainer).collect())
            {
                shape = SymTensor::from_shape(dims);
            }
            self.known.extend((!name.is_empty()).then(|| (name.clone(), (element, shape))));
        }
    }

    /// Takes a value to be as it is declared, if that says more than was inferred. It says whether it did.
    pub fn fall_back_on(&mut self, value: &Declaration, bindings: &Bindings) -> bool {
        let stated = declared(value, bindings);
        let says_more =
            self.known.get(&value.name).is_none_or(|known| is_vague(&known.1)) && !is_vague(&stated.1);
        self.known.extend(says_more.then(|| (value.name.clone(), stated)));
        says_more
    }

    /// The size of one axis of `value`, if that is known.
    pub fn size(&self, value: &str, axis: usize) -> Option<usize> {
        fixed_size(self.known.get(value)?.1.size(axis)?)
    }

    /// The element type of `value`, which is the unknown type if it could not be inferred.
    pub fn element(&self, value: &str) -> Element {
        self.known.get(value).map(|known| known.0).unwrap_or_default()
    }

    /// The size of each axis of `value`, or `None` unless every size is known.
    pub fn dims(&self, value: &str) -> Option<Vec<usize>> {
        self.known.get(value)?.1.shape()?.map(fixed_size).collect()
    }

    /// The number of axes of `value`, if that is known.
    pub fn rank(&self, value: &str) -> Option<usize> {
        self.known.get(value)?.1.ndim()
    }

    /// Whether `value` may have exactly one element, at some sizes. It may if its shape is unknown.
    pub fn may_be_single(&self, value: &str) -> bool {
        let dims = self.known.get(value).and_then(|known| known.1.shape());
        dims.is_none_or(|mut dims| dims.all(|dim| !matches!(dim, SymExpr::Value(size) if size != 1)))
    }

    /// The number of elements in `value`, or `None` unless every size is known.
    pub fn count(&self, value: &str) -> Option<u64> {
        self.dims(value).map(|dims| product(&dims))
    }

    /// The bytes that `value` takes, or `None` unless every size is known. It is 0 for strings or an unknown
    /// type.
    pub fn bytes(&self, value: &str) -> Option<u64> {
        self.count(value).map(|count| self.element(value).bytes_of(count))
    }

    /// Each dimension of `value` as a size, a formula, or `?` if it is unknown. `None` if the rank is
    /// unknown.
    pub fn formulas(&self, value: &str) -> Option<Vec<String>> {
        let text = |dim: SymExpr| {
            Some(dim.to_string()).filter(|it| !it.contains(UNKNOWN)).unwrap_or(UNKNOWN.to_owned())
        };
        Some(self.known.get(value)?.1.shape()?.map(text).collect())
    }

    /// The shape of `value` for people, such as `batch × 64 × 4 × 4`, `scalar` or `unknown shape`.
    pub fn text(&self, value: &str) -> String {
        self.formulas(value).map_or("unknown shape".to_owned(), shape_text)
    }
}
