//! Dynamic dimensions, and the sizes that they are given.

use std::collections::BTreeMap;

use cyclelab_source::words::{excerpt, grouped};
use serde::{Deserialize, Serialize};

use crate::onnx::{Declaration, Dimension};
use crate::{Element, Model};

const MOST_SIZE: u32 = 1 << 20;

pub type Bindings = BTreeMap<String, u32>;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Dim {
    pub name: String,
    pub size: u32,
    /// If not, shapes show its name, and `size` is only assumed, for costs and runs.
    pub is_bound: bool,
}

pub fn parse_size(typed: &str) -> Result<u32, String> {
    let size =
        typed.trim().replace([',', '_'], "").parse().ok().filter(|size| (1..=MOST_SIZE).contains(size));
    size.ok_or_else(|| format!("`{}` is not a size from 1 to {}", excerpt(typed), grouped(MOST_SIZE)))
}

impl Dimension {
    pub fn fixed(&self) -> Option<u32> {
        self.size.and_then(|size| i32::try_from(size).ok()?.try_into().ok())
    }
}

impl Declaration {
    pub fn element(&self) -> Element {
        Element(self.value_type.as_ref().and_then(|it| it.tensor.as_ref()).map_or(0, |it| it.data_type))
    }

    /// Each dimension's size, or else its name. `None` if not even the rank is declared.
    pub fn dims(&self) -> Option<Vec<Result<u32, String>>> {
        let dims = &self.value_type.as_ref()?.tensor.as_ref()?.shape.as_ref()?.dims;
        let name = |axis, dim: &Dimension| {
            dim.symbol
                .clone()
                .filter(|name| !name.is_empty())
                .unwrap_or_else(|| format!("{}_{axis}", self.name))
        };
        Some(dims.iter().enumerate().map(|(axis, dim)| dim.fixed().ok_or_else(|| name(axis, dim))).collect())
    }
}

impl Model {
    /// Those of its inputs.
    pub fn dims(&self, bindings: &Bindings) -> Vec<Dim> {
        let mut dims = Vec::<Dim>::new();
        for shape in self.graph.inputs.iter().filter_map(Declaration::dims) {
            for (axis, name) in
                shape.iter().enumerate().filter_map(|(axis, dim)| Some((axis, dim.as_ref().err()?)))
            {
                let bound = bindings.get(name).copied();
                if dims.iter().all(|known| known.name != *name) {
                    let size = bound.unwrap_or_else(|| usual_size(name, axis, shape.len()));
                    dims.push(Dim { name: name.clone(), size, is_bound: bound.is_some() });
                }
            }
        }
        dims
    }

    /// With a size for every dimension.
    pub fn complete(&self, bindings: &Bindings) -> Bindings {
        self.dims(bindings).into_iter().map(|dim| (dim.name, dim.size)).collect()
    }
}

fn usual_size(name: &str, axis: usize, rank: usize) -> u32 {
    let name = name.to_lowercase();
    match (axis, rank) {
        _ if name.contains("seq") => 128,
        (0, _) => 1,
        (1, 4) => 3,
        (_, 4) => 224,
        _ => 128,
    }
}
