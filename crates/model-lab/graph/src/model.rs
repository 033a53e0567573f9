//! A model, and what can be said of it without following its values.

use std::collections::HashSet;

use prost::Message;

use crate::Element;
use crate::onnx::{Declaration, Dimension, Entry, Graph, Header, Shape, TensorType, ValueType};

/// An ONNX model in memory. Cloning it shares the weights' data.
#[derive(Clone, Default)]
pub struct Model {
    /// Everything in the file but the graph, such as its opsets and metadata.
    pub header: Header,
    /// The main graph, with its nodes and weights.
    pub graph: Graph,
    /// What is wrong with its file, as messages for people. With any, it can be shown but not run or written.
    pub damage: Vec<String>,
}

impl Model {
    /// Encodes the model as one ONNX file, with its weights inside. It does not check [`Self::damage`].
    pub fn write(&self) -> Vec<u8> {
        let mut bytes = self.header.encode_to_vec();
        bytes.reserve_exact(prost::encoding::message::encoded_len(Header::GRAPH, &self.graph));
        prost::encoding::message::encode(Header::GRAPH, &self.graph, &mut bytes);
        bytes
    }

    /// The version of ONNX's standard operator set that the model uses, or 0 if it does not say.
    pub fn opset(&self) -> i64 {
        let standard =
            self.header.opsets.iter().find(|opset| matches!(opset.domain.as_str(), "" | "ai.onnx"));
        standard.map_or(0, |opset| opset.version)
    }

    /// The value of the model's metadata entry `key`, if it has one.
    pub fn metadata(&self, key: &str) -> Option<&str> {
        self.header.metadata.iter().find(|entry| entry.key == key).map(|entry| entry.value.as_str())
    }

    /// Sets the model's metadata entry `key`, replacing any earlier value.
    pub fn set_metadata(&mut self, key: &str, value: String) {
        self.header.metadata.retain(|entry| entry.key != key);
        self.header.metadata.push(Entry { key: key.to_owned(), value });
    }
}

/// Makes up names that a model does not use yet.
#[derive(Default)]
pub struct Names(HashSet<String>);

impl Names {
    /// Starts with every name of a value or a node in `model` taken, those in subgraphs included.
    pub fn of(model: &Model) -> Self {
        let mut names = Self::default();
        names.take_in(&model.graph);
        names
    }

    fn take_in(&mut self, graph: &Graph) {
        self.0.extend(graph.definitions().map(str::to_owned));
        for node in &graph.nodes {
            self.0.insert(node.name.clone());
            node.subgraphs().for_each(|subgraph| self.take_in(subgraph));
        }
    }

    /// Takes and gives an unused name: `stem` itself if that is free, else `stem` with a number, such as
    /// `stem_2`.
    pub fn fresh(&mut self, stem: &str) -> String {
        let mut name = stem.to_owned();
        // Counting on from the number of names keeps this quick when thousands share a stem.
        let mut numbers = (2..10).chain(self.0.len() + 10..);
        while !self.0.insert(name.clone()) {
            name = format!("{stem}_{}", numbers.next().unwrap_or_default());
        }
        name
    }
}

impl Declaration {
    /// A declaration of the value `name`, with no type or shape.
    pub fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::default() }
    }

    /// A declaration of the value `name` as a tensor with this element type and fixed shape.
    pub fn of_tensor(name: &str, element: Element, shape: &[usize]) -> Self {
        Self::of_formulas(name, element, &Vec::from_iter(shape.iter().map(usize::to_string)))
    }

    /// A declaration of the value `name` as a tensor. Each size is a number, a formula, or `?` if it is unknown.
    pub fn of_formulas(name: &str, element: Element, shape: &[String]) -> Self {
        let dims = shape.iter().map(|formula| match formula.parse() {
            Ok(size) => Dimension { size: Some(size), ..Dimension::default() },
            Err(_) => Dimension { symbol: (formula != "?").then(|| formula.clone()), ..Dimension::default() },
        });
        let tensor = TensorType { data_type: element.0, shape: Some(Shape { dims: dims.collect() }) };
        Self {
            value_type: Some(ValueType { tensor: Some(tensor), ..ValueType::default() }),
            ..Self::named(name)
        }
    }
}
