//! Element types, and how values are rounded to them.

use half::{bf16, f16};
use serde::{Deserialize, Serialize};

use self::DType::*;
use crate::minifloat::{E2M1, E4M3, E4M3_FINITE, E5M2, Minifloat};

/// The type of a tensor's elements.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum DType {
    /// An IEEE 754 single-precision float.
    Float32,
    /// An IEEE 754 half-precision float, with 5 bits of exponent and 10 of fraction.
    Float16,
    /// A 16-bit float with the range of float32: 8 bits of exponent and 7 of fraction.
    BFloat16,
    /// A signed 8-bit integer.
    Int8,
    /// A signed 16-bit integer.
    Int16,
    /// A signed 32-bit integer.
    Int32,
    /// An unsigned 8-bit integer.
    UInt8,
    /// An unsigned 16-bit integer.
    UInt16,
    /// An unsigned 32-bit integer.
    UInt32,
    /// A float32 with only 10 bits of fraction, which the Tensor engine multiplies in one pass.
    TFloat32,
    /// An 8-bit float with 4 bits of exponent, up to 240.
    #[serde(rename = "float8_e4m3")]
    Float8E4m3,
    /// An 8-bit float with 4 bits of exponent and no infinity, up to 448.
    #[serde(rename = "float8_e4m3fn")]
    Float8E4m3Finite,
    /// An 8-bit float with 5 bits of exponent.
    #[serde(rename = "float8_e5m2")]
    Float8E5m2,
    /// A power of two in 8 bits, which is the scale of a group of MX values.
    #[serde(rename = "float8_e8m0fnu")]
    Float8E8m0,
    /// Four of [`Self::Float8E4m3Finite`] in one element. Only the MX instructions look inside a packed type.
    #[serde(rename = "float8_e4m3fn_x4")]
    PackedE4m3,
    /// Four of [`Self::Float8E5m2`] in one element.
    #[serde(rename = "float8_e5m2_x4")]
    PackedE5m2,
    /// Four 4-bit floats in one element.
    #[serde(rename = "float4_e2m1fn_x4")]
    PackedE2m1,
}

impl DType {
    /// Every element type, with the short name that messages use.
    pub const NAMES: [(Self, &str); 17] = [
        (Float32, "fp32"),
        (Float16, "fp16"),
        (BFloat16, "bf16"),
        (Int8, "int8"),
        (Int16, "int16"),
        (Int32, "int32"),
        (UInt8, "uint8"),
        (UInt16, "uint16"),
        (UInt32, "uint32"),
        (TFloat32, "tf32"),
        (Float8E4m3, "fp8_e4m3"),
        (Float8E4m3Finite, "fp8_e4m3fn"),
        (Float8E5m2, "fp8_e5m2"),
        (Float8E8m0, "fp8_e8m0fnu"),
        (PackedE4m3, "fp8_e4m3fn_x4"),
        (PackedE5m2, "fp8_e5m2_x4"),
        (PackedE2m1, "fp4_e2m1fn_x4"),
    ];

    /// The short name that messages use, such as `fp32`, `bf16` or `uint8`.
    pub fn name(self) -> &'static str {
        Self::NAMES[self as usize].1
    }

    /// Reads a type's name, taking `fp16` and `float16` alike, in any letter case. Gives `None` for any
    /// other.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.trim().to_ascii_lowercase();
        let text = text.replace("bfloat", "bf").replace("tfloat", "tf").replace("float", "fp");
        let named = Self::NAMES.into_iter().find(|(_, name)| *name == text).map(|(dtype, _)| dtype);
        named.or((text == "fp8").then_some(Float8E4m3))
    }

    /// The size of one element.
    pub fn bytes(self) -> u32 {
        match self {
            Int8 | UInt8 | Float8E4m3 | Float8E4m3Finite | Float8E5m2 | Float8E8m0 => 1,
            Float16 | BFloat16 | Int16 | UInt16 | PackedE2m1 => 2,
            Float32 | TFloat32 | Int32 | UInt32 | PackedE4m3 | PackedE5m2 => 4,
        }
    }

    /// Whether an element is one floating-point number. A packed type is handled as an unsigned integer.
    pub fn is_float(self) -> bool {
        matches!(self, Float32 | Float16 | BFloat16 | TFloat32 | Float8E8m0) || self.float8().is_some()
    }

    pub(crate) fn is_16_bit_float(self) -> bool {
        matches!(self, Float16 | BFloat16)
    }

    /// The layout of an 8-bit float that the Tensor engine can multiply.
    pub(crate) fn float8(self) -> Option<Minifloat> {
        match self {
            Float8E4m3 => Some(E4M3),
            Float8E4m3Finite => Some(E4M3_FINITE),
            Float8E5m2 => Some(E5M2),
            _ => None,
        }
    }

    /// The layout of each of the four values in an element of a packed type.
    pub(crate) fn packed(self) -> Option<Minifloat> {
        match self {
            PackedE4m3 => Some(E4M3_FINITE),
            PackedE5m2 => Some(E5M2),
            PackedE2m1 => Some(E2M1),
            _ => None,
        }
    }

    /// Rounds each value to the nearest of this float type, with ties to even. An integer type changes
    /// nothing.
    pub fn round_floats(self, values: &mut [f32]) {
        match self {
            Float16 => values.iter_mut().for_each(|value| *value = nearest_half(*value)),
            BFloat16 => values.iter_mut().for_each(|value| *value = bf16::from_f32(*value).to_f32()),
            TFloat32 => values.iter_mut().filter(|value| value.is_finite()).for_each(|value| {
                let bits = value.to_bits();
                *value = f32::from_bits((bits + 0xFFF + (bits >> 13 & 1)) & !0x1FFF);
            }),
            Float8E4m3 | Float8E4m3Finite | Float8E5m2 | Float8E8m0 => {
                values.iter_mut().for_each(|value| *value = self.decode(self.encode(*value)));
            }
            _ => {}
        }
    }

    /// Rounds a float to the nearest value of this integer type, clamping it to the type's range.
    pub(crate) fn saturate(self, value: f32) -> i64 {
        let span = 1 << (8 * self.bytes());
        let least = if matches!(self, Int8 | Int16 | Int32) { -span / 2 } else { 0 };
        (value.round_ties_even() as i64).clamp(least, least + span - 1)
    }

    /// Narrows an integer to this integer type by keeping its low bits.
    pub(crate) fn wrap(self, value: i64) -> i64 {
        match self {
            Int8 => (value as i8).into(),
            Int16 => (value as i16).into(),
            UInt8 => (value as u8).into(),
            UInt16 | PackedE2m1 => (value as u16).into(),
            UInt32 | PackedE4m3 | PackedE5m2 => (value as u32).into(),
            _ => (value as i32).into(),
        }
    }

    /// The bits that a cell (a float, or an integer's 32 bits) has in the chip's memory.
    pub(crate) fn encode(self, cell: f32) -> u32 {
        match self {
            Float16 => f16::from_f32(cell).to_bits().into(),
            BFloat16 => bf16::from_f32(cell).to_bits().into(),
            Float8E8m0 => cell.to_bits() >> 23 & 0xFF,
            _ => self.float8().map_or(cell.to_bits(), |format| format.encode(cell)),
        }
    }

    pub(crate) fn decode(self, bits: u32) -> f32 {
        match self {
            Float32 | TFloat32 => f32::from_bits(bits),
            Float8E8m0 => libm::ldexpf(1.0, (bits & 0xFF) as i32 - 127),
            Float16 => f16::from_bits(bits as u16).to_f32(),
            BFloat16 => bf16::from_bits(bits as u16).to_f32(),
            _ => self
                .float8()
                .map_or(f32::from_bits(self.wrap(bits.into()) as u32), |format| format.decode(bits)),
        }
    }
}

/// Rounds to the nearest float16 with no branch, so that it vectorises. Adding a number 2^13 times as large
/// leaves only the bits that fit.
fn nearest_half(value: f32) -> f32 {
    let size = value.abs();
    let exponent = (size.to_bits() >> 23).clamp(127 - 14, 127 + 16);
    let large = f32::from_bits((exponent + 13) << 23);
    let rounded = (size + large) - large;
    (if rounded > f16::MAX.to_f32_const() { f32::INFINITY } else { rounded }).copysign(value)
}

#[test]
fn rounding_to_half_agrees_with_the_library() {
    let mut random = fastrand::Rng::with_seed(1);
    let ties = (0..=u16::MAX).map(|bits| f16::from_bits(bits).to_f32().to_bits() | 0x1000);
    for value in ties.chain((0..200_000).map(|_| random.u32(..))).map(f32::from_bits) {
        let (found, expected) = (nearest_half(value), f16::from_f32(value).to_f32());
        assert!(found.to_bits() == expected.to_bits() || (found.is_nan() && expected.is_nan()), "{value}");
    }
}
