//! Accelerators. `docs/calculator.md` gives the source of each figure.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::DType;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chip {
    pub name: String,
    /// Dense operations a second, for each type that it can multiply in.
    pub peaks: BTreeMap<DType, f64>,
    /// In bytes, as are the two rates.
    pub memory: f64,
    pub bandwidth: f64,
    /// To another chip, one way.
    pub link: Option<f64>,
}

const GIB: f64 = 1.073_741_824;

/// A name; the peaks for fp32, bf16, fp16, fp8 and int8 in TOP/s, or 0; then memory, bandwidth and link in GB and GB/s.
const CHIPS: [(&str, [f64; 5], [f64; 3]); 15] = [
    ("A100 40", [19.5, 312.0, 312.0, 0.0, 624.0], [40.0, 1555.0, 300.0]),
    ("A100 80", [19.5, 312.0, 312.0, 0.0, 624.0], [80.0, 2039.0, 300.0]),
    ("H100", [67.0, 989.0, 989.0, 1979.0, 1979.0], [80.0, 3350.0, 450.0]),
    ("H200", [67.0, 989.0, 989.0, 1979.0, 1979.0], [141.0, 4800.0, 450.0]),
    ("B200", [80.0, 2250.0, 2250.0, 4500.0, 4500.0], [180.0, 8000.0, 900.0]),
    ("L4", [30.3, 121.0, 121.0, 242.0, 242.0], [24.0, 300.0, 31.0]),
    ("T4", [8.1, 0.0, 65.0, 0.0, 130.0], [16.0, 320.0, 16.0]),
    ("RTX 4090", [82.6, 165.0, 165.0, 330.0, 661.0], [24.0, 1008.0, 31.0]),
    ("MI300X", [163.0, 1307.0, 1307.0, 2610.0, 2600.0], [192.0, 5300.0, 448.0]),
    ("TPU v4", [0.0, 275.0, 0.0, 0.0, 275.0], [32.0, 1200.0, 45.0]),
    ("TPU v5e", [0.0, 197.0, 0.0, 0.0, 394.0], [16.0, 810.0, 45.0]),
    ("TPU v5p", [0.0, 459.0, 0.0, 0.0, 918.0], [96.0, 2800.0, 90.0]),
    ("TPU v6e", [0.0, 920.0, 0.0, 0.0, 1840.0], [32.0, 1600.0, 90.0]),
    ("Trainium1", [47.5, 190.0, 190.0, 190.0, 380.0], [32.0 * GIB, 820.0, 192.0]),
    ("Trainium2", [181.0, 667.0, 667.0, 1299.0, 0.0], [96.0 * GIB, 2900.0, 640.0]),
];

/// For comparing names: `a100-80` is `A100 80`.
pub(crate) fn plain(name: &str) -> String {
    name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

impl Chip {
    pub const CUSTOM: &str = "custom chip";

    /// So that its figures are not taken for the real chip's.
    pub fn mark_changed(&mut self) {
        if Self::names().any(|name| name == self.name) {
            self.name += ", changed";
        }
    }

    /// Bf16, if it has that.
    pub fn half_type(&self) -> DType {
        if self.peaks.contains_key(&DType::Bf16) { DType::Bf16 } else { DType::Fp16 }
    }

    pub fn names() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().map(|chip| chip.0)
    }

    pub fn find(name: &str) -> Result<Self, String> {
        let found = CHIPS.into_iter().find(|chip| plain(chip.0) == plain(name));
        let (name, peaks, sizes) =
            found.ok_or_else(|| format!("the chips are {}", Vec::from_iter(Self::names()).join(", ")))?;
        let peaks = DType::ALL.into_iter().zip(peaks).filter(|&(_, peak)| peak > 0.0);
        let [memory, bandwidth, link] = sizes.map(|size| (size * 1e9).round());
        let peaks = peaks.map(|(dtype, peak)| (dtype, (peak * 1e12).round())).collect();
        Ok(Self { name: name.to_owned(), peaks, memory, bandwidth, link: Some(link) })
    }
}
