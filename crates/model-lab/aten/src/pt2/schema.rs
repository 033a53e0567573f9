//! The parts of PyTorch's JSON that are read here. They follow `torch/_export/serde/schema.py`.

use std::collections::BTreeMap;

use cyclelab_graph::fx;
use serde::Deserialize;
use serde_json::Value;

use super::formula;

/// An object with one field, whose name says which kind of thing it holds, as in `{"as_int": 3}`.
pub(super) type Union = BTreeMap<String, Value>;

#[derive(Deserialize)]
pub(super) struct ExportedProgram {
    pub graph_module: GraphModule,
    #[serde(default)]
    pub range_constraints: BTreeMap<String, RangeConstraint>,
    #[serde(default)]
    pub torch_version: String,
}

#[derive(Deserialize)]
pub(super) struct GraphModule {
    pub graph: Graph,
    pub signature: Signature,
}

#[derive(Deserialize)]
pub(super) struct Graph {
    pub inputs: Vec<Union>,
    pub outputs: Vec<Union>,
    pub nodes: Vec<Node>,
    pub tensor_values: BTreeMap<String, TensorMeta>,
    #[serde(default)]
    pub is_single_tensor_return: bool,
}

#[derive(Deserialize)]
pub(super) struct Node {
    pub target: String,
    pub inputs: Vec<NamedArgument>,
    pub outputs: Vec<Union>,
    #[serde(default)]
    pub metadata: BTreeMap<String, String>,
    pub is_hop_single_tensor_return: Option<bool>,
    pub name: Option<String>,
}

#[derive(Deserialize)]
pub(super) struct NamedArgument {
    pub name: String,
    pub arg: Union,
    /// It is 1 for a positional argument and 2 for a keyword. Older versions do not say.
    pub kind: Option<u8>,
}

#[derive(Deserialize)]
pub(super) struct Signature {
    pub input_specs: Vec<Union>,
    pub output_specs: Vec<Union>,
}

#[derive(Deserialize)]
pub(super) struct RangeConstraint {
    pub min_val: Option<i64>,
    pub max_val: Option<i64>,
}

#[derive(Clone, Deserialize, PartialEq)]
pub(super) struct TensorMeta {
    pub dtype: u64,
    pub sizes: Vec<Size>,
    pub strides: Vec<Size>,
    pub storage_offset: Size,
}

#[derive(Clone, Deserialize, PartialEq)]
pub(super) enum Size {
    #[serde(rename = "as_int")]
    Fixed(i64),
    #[serde(rename = "as_expr")]
    Symbolic { expr_str: String, hint: Option<Union> },
}

/// The list of an archive's weights, or of its constants.
#[derive(Deserialize)]
pub(super) struct PayloadConfig {
    pub config: BTreeMap<String, Payload>,
}

#[derive(Deserialize, PartialEq)]
pub(super) struct Payload {
    pub path_name: String,
    pub use_pickle: bool,
    pub tensor_meta: Option<TensorMeta>,
}

/// A weight that an input of the graph stands for.
pub(super) struct WeightSpec<'a> {
    pub placeholder: &'a str,
    pub path: &'a str,
    pub is_parameter: bool,
}

impl Signature {
    pub fn weights(&self) -> impl Iterator<Item = WeightSpec<'_>> {
        self.input_specs.iter().flatten().filter_map(|(kind, spec)| {
            let path = spec.get(format!("{kind}_name")).filter(|_| kind != "custom_obj")?.as_str()?;
            let placeholder = spec["arg"]["name"].as_str()?;
            Some(WeightSpec { placeholder, path, is_parameter: kind == "parameter" })
        })
    }
}

impl Size {
    pub fn formula(&self) -> String {
        match self {
            Self::Fixed(size) => size.to_string(),
            Self::Symbolic { expr_str, .. } => formula::readable(expr_str),
        }
    }

    /// Its value for the example that the program was exported with.
    pub fn example(&self) -> Option<i64> {
        match self {
            Self::Fixed(size) => Some(*size),
            Self::Symbolic { hint, .. } => hint.as_ref()?.get("as_int")?.as_i64(),
        }
    }
}

impl TensorMeta {
    pub fn described(&self) -> fx::TensorMeta {
        fx::TensorMeta {
            dtype: dtype_name(self.dtype).to_owned(),
            shape: self.sizes.iter().map(Size::formula).collect(),
        }
    }
}

/// The name of the element type that PyTorch's JSON gives this number.
pub(super) fn dtype_name(number: u64) -> &'static str {
    match number {
        1 => "uint8",
        2 => "int8",
        3 => "int16",
        4 => "int32",
        5 => "int64",
        6 => "float16",
        7 => "float32",
        8 => "float64",
        10 => "complex64",
        11 => "complex128",
        12 => "bool",
        13 => "bfloat16",
        28 => "uint16",
        29 => "float8e4m3fn",
        30 => "float8e5m2",
        34 => "uint32",
        35 => "uint64",
        _ => "unknown",
    }
}
