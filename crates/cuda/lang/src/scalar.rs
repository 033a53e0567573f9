//! The types of single numbers, and conversions between them.
//!
//! A number is held as the bits of a `u64`. One of 32 bits or fewer fills only the low half, where a narrow
//! signed integer is extended by its sign, as it is in a register.

use half::{bf16, f16};

/// The type of a single number. A pointer is a [`Self::U64`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scalar {
    /// `bool`.
    Bool,
    /// `char`.
    I8,
    /// `unsigned char`.
    U8,
    /// `short`.
    I16,
    /// `unsigned short`.
    U16,
    /// `int`.
    I32,
    /// `unsigned`.
    U32,
    /// `long` and `long long`.
    I64,
    /// `size_t` and `unsigned long long`.
    U64,
    /// `__nv_bfloat16`.
    BF16,
    /// `half`.
    F16,
    /// `float`.
    F32,
    /// `double`.
    F64,
}

impl Scalar {
    /// Its size in bytes.
    #[inline]
    pub fn size(self) -> u32 {
        match self {
            Self::Bool | Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::BF16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Its name in C++.
    pub fn name(self) -> &'static str {
        const NAMES: [&str; 13] = [
            "bool",
            "char",
            "unsigned char",
            "short",
            "unsigned short",
            "int",
            "unsigned",
            "long long",
            "size_t",
            "__nv_bfloat16",
            "half",
            "float",
            "double",
        ];
        NAMES[self as usize]
    }

    /// Whether it takes two registers.
    #[inline]
    pub fn is_wide(self) -> bool {
        self.size() == 8
    }

    /// Whether it is a floating-point type.
    #[inline]
    pub fn is_float(self) -> bool {
        matches!(self, Self::BF16 | Self::F16 | Self::F32 | Self::F64)
    }

    /// Whether it is a signed integer type.
    #[inline]
    pub fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    /// The type that arithmetic on it is done in: `int` for any narrower integer.
    #[inline]
    pub fn promoted(self) -> Self {
        if self.size() < 4 && !self.is_float() { Self::I32 } else { self }
    }

    /// The type that arithmetic on it and `other` is done in.
    pub fn common(self, other: Self) -> Self {
        std::cmp::max_by_key(self.promoted(), other.promoted(), |&scalar| scalar as u8)
    }

    /// Brings the low bytes of `bits`, as they come from memory or from wrapping arithmetic, into the held
    /// form.
    #[inline]
    pub fn held(self, bits: u64) -> u64 {
        match self {
            Self::I8 => u64::from(bits as i8 as u32),
            Self::I16 => u64::from(bits as i16 as u32),
            Self::Bool | Self::U8 => bits & 0xff,
            Self::U16 | Self::BF16 | Self::F16 => bits & 0xffff,
            Self::I32 | Self::U32 | Self::F32 => bits & 0xffff_ffff,
            Self::I64 | Self::U64 | Self::F64 => bits,
        }
    }

    /// The value of an integer of this type. A `size_t` over `i64::MAX` wraps.
    #[inline]
    pub fn to_integer(self, bits: u64) -> i64 {
        if self.is_signed() && !self.is_wide() { i64::from(bits as i32) } else { bits as i64 }
    }

    /// The value of a number of this type.
    #[inline]
    pub fn to_float(self, bits: u64) -> f64 {
        match self {
            Self::BF16 => bf16::from_bits(bits as u16).to_f64(),
            Self::F16 => f16::from_bits(bits as u16).to_f64(),
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            Self::U64 => bits as f64,
            _ => self.to_integer(bits) as f64,
        }
    }

    /// The number of this type that `value` converts to. As on a GPU, one that is out of range saturates.
    #[inline]
    pub fn of_float(self, value: f64) -> u64 {
        match self {
            // `from_f64` drops the low bits that tell a number just past a tie from the tie itself.
            Self::BF16 => bf16::from_f32(value as f32).to_bits().into(),
            Self::F16 => f16::from_f32(value as f32).to_bits().into(),
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 => value.to_bits(),
            Self::Bool => u64::from(value != 0.0),
            Self::U64 => value as u64,
            Self::I64 => value as i64 as u64,
            Self::U32 => (value as u32).into(),
            _ => self.held(value as i32 as u64),
        }
    }

    /// Converts a number of this type to the type `to`.
    #[inline]
    pub fn convert(self, to: Self, bits: u64) -> u64 {
        match to {
            _ if self.is_float() || to.is_float() => to.of_float(self.to_float(bits)),
            Self::Bool => u64::from(bits != 0),
            _ => to.held(self.to_integer(bits) as u64),
        }
    }

    /// Whether converting to `to` leaves the held bits as they are.
    #[inline]
    pub fn converts_freely_to(self, to: Self) -> bool {
        let are_integers = !self.is_float() && !to.is_float();
        self == to || are_integers && to.size() >= 4 && self.is_wide() == to.is_wide()
    }
}
