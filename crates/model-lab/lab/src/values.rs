//! The engine's tensors, and their way to and from those that a model stores.

use std::borrow::Cow;
use std::collections::BTreeMap;

use cyclelab_graph::Element;
use cyclelab_graph::onnx::{Graph, Tensor};
use half::{bf16, f16};
pub(crate) use rten::Value;
use rten_tensor::prelude::*;

/// By name.
pub(crate) type Values = BTreeMap<String, Value>;

pub(crate) fn shape(value: &Value) -> Vec<usize> {
    value.shape().to_vec()
}

/// The type that the engine holds a tensor in.
pub(crate) fn element(value: &Value) -> Element {
    match value {
        Value::FloatTensor(_) => Element::F32,
        Value::Int32Tensor(_) => Element::I32,
        Value::Int8Tensor(_) => Element::I8,
        Value::UInt8Tensor(_) => Element::U8,
        _ => Element::default(),
    }
}

pub(crate) fn bytes(value: &Value) -> u64 {
    element(value).bytes_of(value.len() as u64)
}

/// The items of a sequence, or a tensor alone.
pub(crate) fn tensors(value: &Value) -> Vec<Cow<'_, Value>> {
    match value {
        Value::Sequence(items) => items.iter().map(|item| Cow::Owned(item.to_owned())).collect(),
        tensor => vec![Cow::Borrowed(tensor)],
    }
}

/// In row-major order. A sequence has none.
pub(crate) fn floats(value: &Value) -> Cow<'_, [f32]> {
    match value {
        Value::FloatTensor(tensor) => tensor.view().to_slice(),
        Value::Int32Tensor(tensor) => tensor.iter().map(|&it| it as f32).collect(),
        Value::Int8Tensor(tensor) => tensor.iter().map(|&it| f32::from(it)).collect(),
        Value::UInt8Tensor(tensor) => tensor.iter().map(|&it| f32::from(it)).collect(),
        _ => Cow::default(),
    }
}

/// The engine has one type of float, and one of wide integer, which booleans are too.
pub(crate) fn make(element: Element, shape: &[usize], numbers: impl Iterator<Item = f64>) -> Value {
    fn of<T>(shape: &[usize], numbers: impl Iterator<Item = T>) -> rten_tensor::Tensor<T> {
        rten_tensor::Tensor::from_data(shape, Vec::from_iter(numbers))
    }
    match element {
        Element::U8 => of(shape, numbers.map(|it| it as u8)).into(),
        Element::I8 => of(shape, numbers.map(|it| it as i8)).into(),
        Element::BOOL => of(shape, numbers.map(|it| i32::from(it != 0.0))).into(),
        _ if element.is_float() => of(shape, numbers.map(|it| it as f32)).into(),
        _ => of(shape, numbers.map(|it| it as i32)).into(),
    }
}

/// The elements of a stored tensor, if it has a type that the engine can take.
pub(crate) fn numbers(tensor: &Tensor) -> Option<Vec<f64>> {
    Some(match tensor.element() {
        Element::F64 => tensor.decoded(f64::from_le_bytes),
        Element::F32 => tensor.decoded(|bytes| f32::from_le_bytes(bytes).into()),
        Element::F16 => tensor.decoded(|bytes| f16::from_le_bytes(bytes).into()),
        Element::BF16 => tensor.decoded(|bytes| bf16::from_le_bytes(bytes).into()),
        _ => tensor.integers()?.into_iter().map(|integer| integer as f64).collect(),
    })
}

pub(crate) fn from_stored(tensor: &Tensor) -> Option<Value> {
    let numbers = numbers(tensor).filter(|_| tensor.is_whole())?;
    Some(make(tensor.element(), &tensor.shape(), numbers.into_iter()))
}

/// `None` if the engine computed it in another type, and so may have lost precision.
pub(crate) fn to_stored(value: &Value, element: Element) -> Option<Tensor> {
    let raw: Vec<u8> = match (value, element) {
        (Value::FloatTensor(it), Element::F32) => it.iter().flat_map(|it| it.to_le_bytes()).collect(),
        (Value::Int32Tensor(it), Element::I64) => {
            it.iter().flat_map(|&it| i64::from(it).to_le_bytes()).collect()
        }
        (Value::Int32Tensor(it), Element::I32) => it.iter().flat_map(|it| it.to_le_bytes()).collect(),
        (Value::Int32Tensor(it), Element::BOOL) => it.iter().map(|&it| u8::from(it != 0)).collect(),
        (Value::Int8Tensor(it), Element::I8) => it.iter().map(|&it| it as u8).collect(),
        (Value::UInt8Tensor(it), Element::U8) => it.to_vec(),
        _ => return None,
    };
    Some(Tensor::new(element, &shape(value), raw))
}

/// Each weight of a graph, and then each tensor that one of its nodes holds, with the name of its value.
pub(crate) fn stored_tensors(graph: &Graph) -> impl Iterator<Item = (&str, &Tensor)> {
    let in_nodes = graph.nodes.iter().filter_map(|node| Some((node.output(), node.tensor("value")?)));
    graph.weights.iter().map(|weight| (weight.name.as_str(), weight)).chain(in_nodes)
}
