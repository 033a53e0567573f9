//! Where rten differs from ONNX, and what must be said another way for it.
//!
//! Only the engine sees these rewrites. No file that the lab writes has them.

mod arithmetic;
mod operators;
mod types;
mod windows;

use cyclelab_graph::onnx::{Attribute, Graph, Node, Tensor};
use cyclelab_graph::{Bindings, Element, Index, Model, Names, Shapes};
pub(crate) use types::is_loadable;
pub(crate) use windows::window;

/// What a model is to be run for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    /// Its values, which must be the standard's even where that takes longer.
    Values,
    /// Its time, so the engine keeps the shortcuts that move a last bit.
    Timing,
}

/// The model as a file to time.
pub(crate) fn file(model: &Model) -> Vec<u8> {
    translate(model, &Shapes::infer(model, &Bindings::new()), Purpose::Timing).write()
}

/// The model, written so that the engine takes it to mean what ONNX says. `shapes` are those of its graph.
pub(crate) fn translate(model: &Model, shapes: &Shapes, purpose: Purpose) -> Model {
    let mut translated = model.clone();
    let mut context =
        Context { opset: model.opset(), purpose, names: Names::of(model), index: Index::new(model) };
    context.translate(&mut translated.graph, shapes);
    translated
}

struct Context<'a> {
    opset: i64,
    purpose: Purpose,
    names: Names,
    /// The index of the outermost graph.
    index: Index<'a>,
}

impl Context<'_> {
    fn translate(&mut self, graph: &mut Graph, shapes: &Shapes) {
        graph.weights.iter_mut().for_each(types::widen);
        for mut node in std::mem::take(&mut graph.nodes) {
            for attribute in &mut node.attributes {
                attribute.tensor.iter_mut().for_each(types::widen);
                for subgraph in attribute.graph.iter_mut().chain(&mut attribute.graphs) {
                    let inner = shapes.within(subgraph);
                    self.translate(subgraph, &inner);
                }
            }
            windows::spell_out(&mut node, shapes);
            let mut writer = Writer { context: self, shapes, graph, stem: node.name.clone() };
            let node = writer.replace(node);
            graph.nodes.push(node);
        }
    }
}

/// Adds to a graph the nodes that stand in for one node.
struct Writer<'a, 'b> {
    context: &'a mut Context<'b>,
    shapes: &'a Shapes,
    graph: &'a mut Graph,
    /// What the new nodes and values are named after.
    stem: String,
}

impl Writer<'_, '_> {
    /// Gives the node that takes its place, after adding those that it reads from.
    fn replace(&mut self, node: Node) -> Node {
        let is_exact = self.context.purpose == Purpose::Values;
        match node.standard_op() {
            "Cast" | "CastLike" => self.cast(node),
            "ArgMax" | "ArgMin" => self.first_extreme(node),
            "Softmax" | "LogSoftmax" => self.softmax(node),
            "Sign" => self.sign(&node),
            "Range" => self.range(node),
            "QuantizeLinear" => self.quantise(node),
            "MatMul" | "MatMulInteger" if self.shapes.rank(node.input(1)) == Some(1) => {
                self.times_vector(node)
            }
            "ReduceMax" | "ReduceMin" if self.shapes.element(node.input(0)) == Element::BOOL => {
                self.reduce_booleans(node)
            }
            "DynamicQuantizeLinear" if is_exact => self.quantise_dynamically(node),
            "Div" if is_exact => self.divide(node),
            "Pow" if is_exact => self.power(node),
            _ if node.is_random() => operators::seeded(node),
            _ => node,
        }
    }

    /// Adds a node, and gives its output.
    fn add(&mut self, op: &str, inputs: &[&str], attributes: impl IntoIterator<Item = Attribute>) -> String {
        let name = self.fresh(op);
        let node = Node::new(name.clone(), op, inputs, &name);
        self.graph.nodes.push(attributes.into_iter().fold(node, Node::with));
        name
    }

    /// Adds `node` under a new name, and gives its new output.
    fn add_renamed(&mut self, node: &Node) -> String {
        let name = self.fresh(&node.op);
        self.graph.nodes.push(Node { name: name.clone(), outputs: vec![name.clone()], ..node.clone() });
        name
    }

    fn constant(&mut self, tensor: Tensor) -> String {
        let name = self.fresh("constant");
        self.graph.weights.push(tensor.named(&name));
        name
    }

    fn convert(&mut self, value: &str, element: Element) -> String {
        self.add("Cast", &[value], [Attribute::cast_to(element)])
    }

    /// Whether each element of a value of any type is zero.
    fn zeros_of(&mut self, value: &str) -> String {
        let floats = self.convert(value, Element::F32);
        let zero = self.constant(Tensor::of_floats(&[], [0.0]));
        self.add("Equal", &[&floats, &zero], [])
    }

    fn fresh(&mut self, role: &str) -> String {
        self.context.names.fresh(&format!("{}/{role}", self.stem))
    }
}

/// A node with the name and the output of `node`.
fn in_place_of(node: &Node, op: &str, inputs: &[&str]) -> Node {
    Node::new(node.name.clone(), op, inputs, node.output())
}
