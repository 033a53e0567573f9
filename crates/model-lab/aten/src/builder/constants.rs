//! Makes ONNX values of Python's numbers and lists, and converts between types as PyTorch does.

use cyclelab_graph::Element;
use cyclelab_graph::onnx::{Attribute, Tensor};
use half::{bf16, f16};

use super::Builder;
use super::value::{Lowering, TensorId, Value};

impl Builder {
    fn constant(&self, tensor: Tensor) -> TensorId {
        self.op_with("Constant", &[], vec![Attribute::of_tensor("value", tensor)])
    }

    /// An int64 scalar.
    pub fn int(&self, value: i64) -> TensorId {
        self.constant(Tensor::of_integers(&[], [value]))
    }

    /// A list of int64, as shapes and axes are given.
    pub fn ints(&self, values: impl IntoIterator<Item = i64>) -> TensorId {
        let values = Vec::from_iter(values);
        self.constant(Tensor::of_integers(&[values.len()], values))
    }

    pub fn floats(&self, values: &[f32]) -> TensorId {
        self.constant(Tensor::of_floats(&[values.len()], values.iter().copied()))
    }

    /// A scalar of this type.
    pub fn scalar(&self, value: f64, element: Element) -> TensorId {
        let raw = match element {
            Element::F32 => (value as f32).to_le_bytes().to_vec(),
            Element::F64 => value.to_le_bytes().to_vec(),
            Element::F16 => f16::from_f64(value).to_le_bytes().to_vec(),
            Element::BF16 => bf16::from_f64(value).to_le_bytes().to_vec(),
            Element::I64 => (value as i64).to_le_bytes().to_vec(),
            Element::I32 => (value as i32).to_le_bytes().to_vec(),
            Element::BOOL => vec![u8::from(value != 0.0)],
            _ => return self.cast(self.scalar(value, Element::F32), element),
        };
        self.constant(Tensor::new(element, &[], raw))
    }

    /// A scalar of the same type as `like`.
    pub fn scalar_like(&self, value: f64, like: TensorId) -> TensorId {
        self.scalar(value, self.element(like))
    }

    pub fn cast(&self, tensor: TensorId, element: Element) -> TensorId {
        if self.element(tensor) == element {
            return tensor;
        }
        self.op_with("Cast", &[tensor], vec![Attribute::cast_to(element)])
    }

    /// A number or a tensor, as a tensor of this type.
    pub fn as_tensor(&self, value: &Value, element: Element) -> Lowering {
        match *value {
            Value::Tensor(tensor) | Value::Number(tensor) => Ok(self.cast(tensor, element)),
            Value::Int(value) if element == Element::I64 => Ok(self.int(value)),
            Value::Uncomputed => Err("it reads a result that the lab does not compute".to_owned()),
            _ => Ok(self.scalar(value.as_float().ok_or("an operand is not a number or a tensor")?, element)),
        }
    }

    /// A list of sizes, of which some may be dynamic, as one int64 tensor.
    pub fn int_list(&self, items: &[Value]) -> Lowering {
        let part = |run: &[Value]| match run.iter().map(Value::as_int).collect::<Option<Vec<_>>>() {
            Some(fixed) => Ok(self.ints(fixed)),
            None => Ok(self.op("Unsqueeze", &[self.as_tensor(&run[0], Element::I64)?, self.ints([0])])),
        };
        let runs = items.chunk_by(|a, b| a.as_int().and(b.as_int()).is_some());
        Ok(match runs.map(part).collect::<Lowering<Vec<_>>>()?[..] {
            [] => self.ints([]),
            [only] => only,
            ref parts => self.op_along("Concat", parts, 0),
        })
    }

    /// The type that PyTorch computes these operands in. A tensor decides before a scalar tensor, and that
    /// before a Python number, unless the later is of a higher kind: bool, then integer, then float.
    pub fn promoted(&self, operands: &[&Value]) -> Element {
        let kind = |element: Element| if element.is_float() { 2 } else { u8::from(element != Element::BOOL) };
        let weighed = |value: &&Value| match **value {
            Value::Tensor(tensor) => (self.element(tensor), if self.rank(tensor) == Ok(0) { 1 } else { 2 }),
            Value::Number(number) if self.element(number).is_float() => (Element::F32, 0),
            Value::Number(number) => (self.element(number), 0),
            Value::Float(_) => (Element::F32, 0),
            Value::Bool(_) => (Element::BOOL, 0),
            _ => (Element::I64, 0),
        };
        let weighed = Vec::from_iter(operands.iter().map(weighed));
        let strength = |&(element, priority): &(Element, u8)| (kind(element), priority, element.bits());
        let Some(strongest) = weighed.iter().copied().max_by_key(strength) else { return Element::F32 };
        // Neither of two types of one width, such as float16 and bfloat16, holds the other.
        let is_tied =
            weighed.iter().any(|other| strength(other) == strength(&strongest) && other.0 != strongest.0);
        match strongest.0 {
            element if !is_tied => element,
            element if element.is_float() => Element::F32,
            _ => Element::I16,
        }
    }

    /// The tensor in its own type if that is a float, and otherwise in float32.
    pub fn as_float(&self, tensor: TensorId) -> TensorId {
        if self.element(tensor).is_float() { tensor } else { self.cast(tensor, Element::F32) }
    }
}
