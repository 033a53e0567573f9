//! Reading and making nodes and their attributes.

use cyclelab_source::words::count;

use crate::Element;
use crate::onnx::{Attribute, Graph, Node, Tensor};

/// The start of the doc string that marks a node as one operation with the node before it. The rest is that
/// operation's title. Runtimes ignore doc strings, so the file keeps to standard operators.
const FUSED: &str = "fused into ";

/// The operators of onnxruntime's own domain that the lab has shape and cost rules for.
const MICROSOFT_OPS: [&str; 12] = [
    "BiasGelu",
    "DequantizeLinear",
    "FastGelu",
    "Gelu",
    "GroupQueryAttention",
    "MatMulNBits",
    "MultiHeadAttention",
    "QuantizeLinear",
    "QuickGelu",
    "RotaryEmbedding",
    "SkipLayerNormalization",
    "SkipSimplifiedLayerNormalization",
];

impl Attribute {
    fn new(name: &str, kind: i32) -> Self {
        Self { name: name.to_owned(), kind, ..Self::default() }
    }

    /// An attribute that holds one float.
    pub fn of_float(name: &str, value: f32) -> Self {
        Self { float: Some(value), ..Self::new(name, 1) }
    }

    /// An attribute that holds one integer, which is also how ONNX stores a flag.
    pub fn of_int(name: &str, value: i64) -> Self {
        Self { int: Some(value), ..Self::new(name, 2) }
    }

    /// An attribute that holds a string.
    pub fn of_text(name: &str, value: &str) -> Self {
        Self { text: Some(value.to_owned().into()), ..Self::new(name, 3) }
    }

    /// An attribute that holds a tensor.
    pub fn of_tensor(name: &str, value: Tensor) -> Self {
        Self { tensor: Some(value), ..Self::new(name, 4) }
    }

    /// An attribute that holds a list of floats.
    pub fn of_floats(name: &str, floats: Vec<f32>) -> Self {
        Self { floats, ..Self::new(name, 6) }
    }

    /// An attribute that holds a list of integers.
    pub fn of_ints(name: &str, ints: Vec<i64>) -> Self {
        Self { ints, ..Self::new(name, 7) }
    }

    /// The attribute that tells a `Cast` which type to give.
    pub fn cast_to(element: Element) -> Self {
        Self::of_int("to", element.0.into())
    }

    /// Fills in a missing float, integer or string, since some writers leave out a value that is 0 or empty.
    pub(crate) fn fill_in_default(&mut self) {
        match self.kind {
            1 => _ = self.float.get_or_insert_default(),
            2 => _ = self.int.get_or_insert_default(),
            3 => _ = self.text.get_or_insert_default(),
            _ => {}
        }
    }

    /// The attribute's value as text for people. A tensor or a graph is only summarised.
    pub fn describe(&self) -> String {
        match self {
            Self { float: Some(value), .. } => value.to_string(),
            Self { int: Some(value), .. } => value.to_string(),
            Self { text: Some(value), .. } => String::from_utf8_lossy(value).into_owned(),
            Self { tensor: Some(value), .. } => format!("{} {:?}", value.element().name(), value.dims),
            Self { graph: Some(value), .. } => format!("a graph of {} nodes", value.nodes.len()),
            Self { floats, .. } if !floats.is_empty() => format!("{floats:?}"),
            Self { texts, .. } if !texts.is_empty() => {
                format!("{:?}", Vec::from_iter(texts.iter().map(|text| String::from_utf8_lossy(text))))
            }
            Self { tensors, .. } if !tensors.is_empty() => count(tensors.len(), "tensor"),
            Self { graphs, .. } if !graphs.is_empty() => count(graphs.len(), "graph"),
            Self { ints, .. } => format!("{ints:?}"),
        }
    }
}

impl Node {
    /// A node of the standard operator `op`, with one output and no attributes.
    pub fn new(name: String, op: &str, inputs: &[&str], output: &str) -> Self {
        let inputs = inputs.iter().map(|&input| input.to_owned()).collect();
        Self { name, op: op.to_owned(), inputs, outputs: vec![output.to_owned()], ..Self::default() }
    }

    /// The node with `attribute` added, in place of any of the same name.
    pub fn with(mut self, attribute: Attribute) -> Self {
        self.attributes.retain(|old| old.name != attribute.name);
        self.attributes.push(attribute);
        self
    }

    /// Marks the node as one fused operation, called `title`, with the node that is listed before it. The
    /// mark replaces its doc string.
    pub fn fused_as(self, title: &str) -> Self {
        Self { doc_string: format!("{FUSED}{title}"), ..self }
    }

    /// The title that [`Self::fused_as`] gave the node, or `None` if it is not marked as fused.
    pub fn fusion(&self) -> Option<&str> {
        self.doc_string.strip_prefix(FUSED)
    }

    /// The node's operator if that is one of ONNX's own. Otherwise it is empty.
    pub fn standard_op(&self) -> &str {
        if matches!(self.domain.as_str(), "" | "ai.onnx") { &self.op } else { "" }
    }

    /// The node's operator if that is ONNX's own, or one of onnxruntime's that has rules here. Otherwise it
    /// is empty.
    pub fn known_op(&self) -> &str {
        if self.domain == "com.microsoft" && MICROSOFT_OPS.contains(&&*self.op) {
            &self.op
        } else {
            self.standard_op()
        }
    }

    /// Whether its outputs are drawn at random. A `Dropout`'s are only if it is told that it is training.
    pub fn is_random(&self) -> bool {
        match self.standard_op() {
            "Dropout" => !self.input(2).is_empty(),
            op => op.starts_with("Random") || matches!(op, "Multinomial" | "Bernoulli"),
        }
    }

    /// The name of the input at `index`. It is empty if that input is left out.
    pub fn input(&self, index: usize) -> &str {
        self.inputs.get(index).map_or("", String::as_str)
    }

    /// The name of the first output. It is empty if there is none.
    pub fn output(&self) -> &str {
        self.outputs.first().map_or("", String::as_str)
    }

    /// The names of the values that the node reads: its inputs, then those that its subgraphs take from
    /// outside. Inputs that are left out are skipped, and a name may repeat.
    pub fn reads(&self) -> Vec<&str> {
        let mut reads = Vec::from_iter(self.inputs.iter().map(String::as_str));
        reads.extend(self.subgraphs().flat_map(Graph::captures));
        reads.retain(|name| !name.is_empty());
        reads
    }

    /// The graphs in the node's own attributes, such as the branches of an `If`.
    pub fn subgraphs(&self) -> impl Iterator<Item = &Graph> {
        self.attributes.iter().flat_map(|attribute| attribute.graph.iter().chain(&attribute.graphs))
    }

    /// The attribute called `name`, if the node has one.
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name == name)
    }

    /// The value of the integer attribute `name`, or `None` if it is absent or of another kind.
    pub fn int(&self, name: &str) -> Option<i64> {
        self.attribute(name)?.int
    }

    /// Whether the integer attribute `name` is present and not 0.
    pub fn flag(&self, name: &str) -> bool {
        self.int(name).is_some_and(|value| value != 0)
    }

    /// The value of the float attribute `name`, or `None` if it is absent or of another kind.
    pub fn float(&self, name: &str) -> Option<f32> {
        self.attribute(name)?.float
    }

    /// The value of the string attribute `name`, or `None` if it is absent, of another kind or not UTF-8.
    pub fn text(&self, name: &str) -> Option<&str> {
        str::from_utf8(self.attribute(name)?.text.as_ref()?).ok()
    }

    /// The value of the tensor attribute `name`, or `None` if it is absent or of another kind.
    pub fn tensor(&self, name: &str) -> Option<&Tensor> {
        self.attribute(name)?.tensor.as_ref()
    }

    /// The list attribute `name`, such as `strides`, with each size clamped between `default` and 2^20. If
    /// the node has none, it is `default`, `count` times.
    pub fn sizes(&self, name: &str, default: usize, count: usize) -> Vec<usize> {
        let size = |&size: &i64| size.clamp(default as i64, 1 << 20) as usize;
        self.attribute(name).map_or(vec![default; count], |list| list.ints.iter().map(size).collect())
    }
}

#[test]
fn a_list_of_strings_is_described_by_its_strings() {
    let activations = Attribute { texts: vec!["Tanh".into(), "Relu".into()], ..Attribute::default() };
    assert_eq!(activations.describe(), r#"["Tanh", "Relu"]"#);
}
