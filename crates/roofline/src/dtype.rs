//! Element types.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

/// The type of a weight, an activation or a cached value, which sets its size and a chip's peak for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DType {
    /// 32-bit floating point.
    Fp32,
    /// 16-bit floating point with fp32's range: bfloat16.
    Bf16,
    /// 16-bit floating point: IEEE half precision.
    Fp16,
    /// 8-bit floating point, in any format.
    Fp8,
    /// 8-bit integer.
    Int8,
    /// 4-bit integer. It also stands for 4-bit tables, such as NF4.
    Int4,
    /// 4-bit floating point: MXFP4 or NVFP4.
    Fp4,
}

impl DType {
    /// Every type, the widest first.
    pub const ALL: [Self; 7] =
        [Self::Fp32, Self::Bf16, Self::Fp16, Self::Fp8, Self::Int8, Self::Int4, Self::Fp4];

    /// The type's name in lower case, such as `bf16`.
    pub fn name(self) -> &'static str {
        ["fp32", "bf16", "fp16", "fp8", "int8", "int4", "fp4"][self as usize]
    }

    /// The size of one element in bytes, which is 0.5 for `int4` and `fp4`.
    pub fn bytes(self) -> f64 {
        [4.0, 2.0, 2.0, 1.0, 1.0, 0.5, 0.5][self as usize]
    }
}

impl FromStr for DType {
    type Err = String;

    fn from_str(typed: &str) -> Result<Self, String> {
        let name = typed.trim().to_ascii_lowercase().replace("bfloat", "bf").replace("float", "fp");
        let found = Self::ALL.into_iter().find(|dtype| dtype.name() == name);
        found.ok_or_else(|| format!("the types are {}", Self::ALL.map(Self::name).join(", ")))
    }
}
