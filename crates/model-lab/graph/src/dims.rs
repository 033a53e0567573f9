//! Dynamic dimensions, and the sizes that they are given.

use std::collections::BTreeMap;
use std::fmt;

use cyclelab_source::words::{excerpt, grouped};
use serde::{Deserialize, Serialize};

use crate::onnx::{Declaration, Dimension};
use crate::{Element, Model, dim_formula};

const MAX_SIZE: u32 = 1 << 20;
/// Where a model's metadata has the range of each dimension. Another form would take another key.
const RANGES: &str = "cyclelab.ranges.v1";

/// Sizes for a model's dynamic dimensions, by name.
pub type Bindings = BTreeMap<String, u32>;

/// A dynamic dimension of a model's inputs, such as a batch size, with the size that is used for it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dim {
    /// Its name in the model, or `input_axis` (such as `image_0`) if the model gives it none.
    pub name: String,
    /// The size in use: bound by the caller, derived from others, or else assumed.
    pub size: u32,
    /// Whether the caller gave its size. If not, shapes show its name, and `size` serves only for costs and
    /// runs.
    pub is_bound: bool,
    /// Whether its size follows from those of others, as that of `past + new` does.
    pub is_derived: bool,
    /// Whether it may be bound to 0, as the length of a cache may, and a batch may not.
    pub may_be_empty: bool,
    /// The sizes that it was exported for, if the model says.
    pub range: Option<DimRange>,
}

/// The sizes that `torch.export` proved a model right for, along one dynamic dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct DimRange {
    /// The least size.
    pub min: u32,
    /// The greatest size, if there is a limit.
    pub max: Option<u32>,
    /// The size in the example that the model was exported with.
    pub example: u32,
}

impl DimRange {
    /// PyTorch reasons only about sizes from 2, and lets a graph that it proved for those run on 1 as well.
    fn allows(self, size: u32) -> bool {
        (size >= self.min || self.min <= 2) && self.max.is_none_or(|max| size <= max)
    }
}

impl fmt::Display for DimRange {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.max {
            Some(max) => write!(f, "{} to {}", grouped(self.min), grouped(max)),
            None => write!(f, "{} or more", grouped(self.min)),
        }
    }
}

impl Dim {
    /// Whether its size is a guess, which the person may want to replace.
    pub fn is_assumed(&self) -> bool {
        !self.is_bound && !self.is_derived
    }

    /// Gives `size` back if this dimension can have it. It refuses 0 where that would leave nothing to run,
    /// and a size that the model was not exported for.
    pub fn check(&self, size: u32) -> Result<u32, String> {
        if size == 0 && !self.may_be_empty {
            return Err(format!("`0` is not a size for `{}`, which must be at least 1", excerpt(&self.name)));
        }
        let Some(range) = self.range.filter(|range| !range.allows(size)) else { return Ok(size) };
        Err(format!("`{}` was exported for sizes of {range}, not {}", excerpt(&self.name), grouped(size)))
    }
}

/// Reads a dimension's size as a person typed it, ignoring `,` and `_`. It fails unless that is a whole
/// number from 0 to 1,048,576.
pub fn parse_size(typed: &str) -> Result<u32, String> {
    let size = typed.trim().replace([',', '_'], "").parse().ok().filter(|size| (0..=MAX_SIZE).contains(size));
    size.ok_or_else(|| format!("`{}` is not a size from 0 to {}", excerpt(typed), grouped(MAX_SIZE)))
}

impl Dimension {
    /// The declared size, or `None` if there is none, or it is negative or too large for an `i32`.
    pub fn fixed(&self) -> Option<u32> {
        self.size.and_then(|size| i32::try_from(size).ok()?.try_into().ok())
    }
}

impl Declaration {
    /// The declared type of its elements. It is the unknown type if the value is not declared as a tensor.
    pub fn element(&self) -> Element {
        Element(self.value_type.as_ref().and_then(|it| it.tensor.as_ref()).map_or(0, |it| it.data_type))
    }

    /// Each dimension's size as `Ok`, or its name as `Err` if it is dynamic. One with no name is called after
    /// the value and its axis, as in `image_0`. `None` if not even the rank is declared.
    pub fn dims(&self) -> Option<Vec<Result<u32, String>>> {
        let dims = &self.value_type.as_ref()?.tensor.as_ref()?.shape.as_ref()?.dims;
        let name = |axis, dim: &Dimension| {
            let symbol = dim.symbol.clone().filter(|name| !name.is_empty());
            symbol.unwrap_or_else(|| format!("{}_{axis}", self.name))
        };
        Some(dims.iter().enumerate().map(|(axis, dim)| dim.fixed().ok_or_else(|| name(axis, dim))).collect())
    }
}

impl Model {
    /// The dynamic dimensions of the inputs that must be fed, in order of first appearance. One that is not
    /// in `bindings` gets a derived or an assumed size.
    pub fn dims(&self, bindings: &Bindings) -> Vec<Dim> {
        let ranges: BTreeMap<String, DimRange> =
            self.metadata(RANGES).and_then(|json| serde_json::from_str(json).ok()).unwrap_or_default();
        let mut dims = Vec::<Dim>::new();
        for shape in self.graph.required_inputs().filter_map(Declaration::dims) {
            for (axis, dim) in shape.iter().enumerate() {
                let Err(name) = dim else { continue };
                let bound = bindings.get(name).copied();
                let range = ranges.get(name).copied();
                let example = range.map(|range| range.example.min(MAX_SIZE));
                if dims.iter().all(|known| known.name != *name) {
                    dims.push(Dim {
                        name: name.clone(),
                        size: bound.or(example).unwrap_or_else(|| usual_size(name, axis, &shape)),
                        is_bound: bound.is_some(),
                        is_derived: false,
                        may_be_empty: axis > 0 || name.to_lowercase().contains("past"),
                        range,
                    });
                }
            }
        }
        let sizes: Bindings = dims.iter().map(|dim| (dim.name.clone(), dim.size)).collect();
        for dim in dims.iter_mut().filter(|dim| !dim.is_bound) {
            if let Some(size) = dim_formula::evaluate(&dim.name, &sizes) {
                dim.size = size;
                dim.is_derived = true;
            }
        }
        dims
    }

    /// Records the range of each dynamic dimension, by its name.
    pub fn set_ranges(&mut self, ranges: &BTreeMap<String, DimRange>) {
        self.set_metadata(RANGES, serde_json::to_string(ranges).expect("ranges are plain data"));
    }

    /// A size for every dimension of [`Self::dims`]: the one in `bindings`, or else a derived or assumed one.
    pub fn complete(&self, bindings: &Bindings) -> Bindings {
        self.dims(bindings).into_iter().map(|dim| (dim.name, dim.size)).collect()
    }
}

/// The size to assume for the dynamic dimension called `name`, which lies at `axis` of an input's `shape`.
fn usual_size(name: &str, axis: usize, shape: &[Result<u32, String>]) -> u32 {
    let name = name.to_lowercase();
    let is_channels = |name: &str| name.eq_ignore_ascii_case("c") || name.to_lowercase().contains("channel");
    let has_channels_last = match shape {
        [_, _, _, Err(last)] => is_channels(last),
        [_, _, width, Ok(last)] => *last <= 4 || width.is_err(),
        _ => false,
    };
    let channel_axis = if has_channels_last { 3 } else { 1 };
    match shape.len() {
        _ if name.contains("seq") || name.contains("past") => 128,
        _ if name.contains("height") || name.contains("width") => 224,
        3.. if is_channels(&name) => 3,
        _ if axis == 0 => 1,
        4 if axis == channel_axis => 3,
        4 => 224,
        _ => 128,
    }
}
