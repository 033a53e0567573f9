//! The engine's tensors, and their way to and from those that a model stores.

use std::borrow::Cow;
use std::collections::BTreeMap;

use cyclelab_graph::Element;
use cyclelab_graph::onnx::Tensor;
pub(crate) use rten::Value;
use rten_tensor::prelude::*;

/// By name.
pub(crate) type Values = BTreeMap<String, Value>;

pub(crate) fn shape(value: &Value) -> Vec<usize> {
    value.shape().to_vec()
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
        _ if element.is_float() => of(shape, numbers.map(|it| it as f32)).into(),
        _ => of(shape, numbers.map(|it| it as i32)).into(),
    }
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
