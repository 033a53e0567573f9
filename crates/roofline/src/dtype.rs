//! Element types.

use std::str::FromStr;

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DType {
    Fp32,
    Bf16,
    Fp16,
    Fp8,
    Int8,
    Int4,
}

impl DType {
    pub const ALL: [Self; 6] = [Self::Fp32, Self::Bf16, Self::Fp16, Self::Fp8, Self::Int8, Self::Int4];

    pub fn name(self) -> &'static str {
        ["fp32", "bf16", "fp16", "fp8", "int8", "int4"][self as usize]
    }

    pub fn bytes(self) -> f64 {
        [4.0, 2.0, 2.0, 1.0, 1.0, 0.5][self as usize]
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
