//! The shapes, types and scalar values that `record_shapes=True` notes for an operator's inputs.

use serde::{Deserialize, Serialize};

use crate::args::{items, number, plain};

/// The text of the four lists that describe a call's inputs. Calls that are alike have the same.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(crate) struct InputsText<'a> {
    pub dims: &'a str,
    pub types: &'a str,
    pub strides: &'a str,
    pub values: &'a str,
}

/// The kind of arithmetic that an operator does, which chooses among a chip's peak rates.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub(crate) enum Precision {
    Fp32,
    /// Matmuls of float32 tensors, on tensor cores.
    Tf32,
    Bf16,
    Fp16,
    Fp8,
    Int8,
}

impl Precision {
    pub fn name(self) -> &'static str {
        ["fp32", "tf32", "bf16", "fp16", "fp8", "int8"][self as usize]
    }
}

/// The type of a tensor's elements.
#[derive(Clone, Copy, PartialEq)]
pub(crate) struct ElementType {
    pub name: &'static str,
    pub bytes: f64,
    pub precision: Precision,
}

impl ElementType {
    /// The type that C++ calls `name`. It is `None` for an input that is not a tensor.
    fn named(name: &str) -> Option<Self> {
        use Precision::{Bf16, Fp8, Fp16, Fp32, Int8};
        let (name, bytes, precision) = match name.trim_start_matches("c10::") {
            "float" => ("fp32", 4.0, Fp32),
            "BFloat16" => ("bf16", 2.0, Bf16),
            "Half" => ("fp16", 2.0, Fp16),
            "double" => ("fp64", 8.0, Fp32),
            "long" | "long int" | "long long" | "__int64" => ("int64", 8.0, Fp32),
            "int" => ("int32", 4.0, Fp32),
            "short" | "short int" => ("int16", 2.0, Fp32),
            "signed char" | "qint8" => ("int8", 1.0, Int8),
            "unsigned char" | "quint8" => ("uint8", 1.0, Int8),
            "bool" => ("bool", 1.0, Fp32),
            name if name.starts_with("Float8") => ("fp8", 1.0, Fp8),
            _ => return None,
        };
        Some(Self { name, bytes, precision })
    }
}

/// One argument of an operator.
pub(crate) struct Input {
    /// The type of its elements, if it is a tensor of a known type.
    pub element: Option<ElementType>,
    pub dims: Vec<f64>,
    /// How many elements lie in memory, which for an expanded tensor is fewer than its shape has.
    pub stored: f64,
    /// The value of a scalar or a list of scalars, with 0 and 1 for booleans. It is empty if none was recorded.
    pub values: Vec<f64>,
}

impl Input {
    pub fn elements(&self) -> f64 {
        self.dims.iter().product()
    }

    /// The bytes that reading it once takes.
    pub fn bytes(&self) -> f64 {
        self.element.map_or(0.0, |element| self.stored * element.bytes)
    }

    /// The size of a dimension, counted from the last, which is 0.
    pub fn dim_from_end(&self, index: usize) -> Option<f64> {
        self.dims.iter().rev().nth(index).copied()
    }
}

impl InputsText<'_> {
    pub fn parse(self) -> Vec<Input> {
        let [types, strides, values] = [self.types, self.strides, self.values].map(items);
        let input = |(index, dims): (usize, &str)| {
            let own = |list: &[&str]| list.get(index).map(|text| plain(text)).unwrap_or_default();
            let dims = Vec::from_iter(numbers(dims).into_iter().map(|size| size.max(0.0)));
            let strides = numbers(&own(&strides));
            let is_stored = |(axis, size): &(usize, &f64)| strides.get(*axis) != Some(&0.0) || **size == 0.0;
            let stored = dims.iter().enumerate().filter(is_stored).map(|(_, size)| size).product();
            Input { element: ElementType::named(&own(&types)), dims, stored, values: numbers(&own(&values)) }
        };
        items(self.dims).into_iter().enumerate().map(input).collect()
    }
}

/// Reads a number, a boolean, or a flat list of those.
fn numbers(text: &str) -> Vec<f64> {
    let read = |item: &str| match item {
        "True" => Some(1.0),
        "False" => Some(0.0),
        _ => number(item),
    };
    if text.starts_with('[') {
        items(text).into_iter().filter_map(read).collect()
    } else {
        read(text).into_iter().collect()
    }
}

/// Writes a shape as `8×512×512`.
pub(crate) fn shape_text(dims: &[f64]) -> String {
    Vec::from_iter(dims.iter().map(|&size| (size as u64).to_string())).join("×")
}

/// Writes the first tensors among some inputs, as `fp32 512×128, 128×384`. A type is named where it changes.
pub(crate) fn describe(inputs: &[Input]) -> String {
    const MAX_TENSORS: usize = 4;
    let mut last_type = "";
    let mut parts = Vec::new();
    for input in inputs.iter().filter(|input| !input.dims.is_empty()) {
        let Some(element) = input.element else { continue };
        if parts.len() == MAX_TENSORS {
            parts.push("…".to_owned());
            break;
        }
        let is_new = std::mem::replace(&mut last_type, element.name) != element.name;
        let shape = shape_text(&input.dims);
        parts.push(if is_new { format!("{} {shape}", element.name) } else { shape });
    }
    parts.join(", ")
}
