//! The operations on numbers, and their values. The compiler, the host and the GPU all compute with these.
//!
//! Functions such as `exp` come from libm, so that every machine that runs the simulator gives the same bits.

use crate::Scalar;

/// An operation on one number, whose result has the same type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    /// `-x`.
    Negate,
    /// `~x`.
    Not,
    /// The absolute value.
    Abs,
    /// Rounds down.
    Floor,
    /// Rounds up.
    Ceil,
    /// Rounds towards zero.
    Trunc,
    /// Rounds to the nearest, and halves away from zero.
    Round,
    /// Rounds to the nearest, and halves to even.
    Rint,
    /// The square root.
    Sqrt,
    /// One over the square root.
    Rsqrt,
    /// e to the power of `x`.
    Exp,
    /// 2 to the power of `x`.
    Exp2,
    /// The natural logarithm.
    Log,
    /// The logarithm to base 2.
    Log2,
    /// The sine.
    Sin,
    /// The cosine.
    Cos,
    /// `__expf`, which has the value of `Exp` at a lower cost.
    FastExp,
    /// `__logf`.
    FastLog,
    /// `__sinf`.
    FastSin,
    /// `__cosf`.
    FastCos,
    /// The tangent.
    Tan,
    /// The inverse sine.
    Asin,
    /// The inverse cosine.
    Acos,
    /// The inverse tangent.
    Atan,
    /// The hyperbolic tangent.
    Tanh,
    /// The error function.
    Erf,
    /// `exp(x) - 1`.
    Expm1,
    /// `log(1 + x)`.
    Log1p,
    /// The cube root.
    Cbrt,
    /// The number of bits that are set.
    CountOnes,
    /// The number of zeros before the highest bit that is set.
    LeadingZeros,
    /// The bits in reverse order.
    ReverseBits,
}

/// An operation on two numbers of one type. A comparison gives a `bool`, and any other that type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    /// `+`.
    Add,
    /// `-`.
    Sub,
    /// `*`.
    Mul,
    /// `/`.
    Div,
    /// `%`, or `fmod`.
    Rem,
    /// `&`.
    And,
    /// `|`.
    Or,
    /// `^`.
    Xor,
    /// `<<`.
    Shl,
    /// `>>`.
    Shr,
    /// `==`.
    Eq,
    /// `!=`.
    Ne,
    /// `<`.
    Lt,
    /// `<=`.
    Le,
    /// `>`.
    Gt,
    /// `>=`.
    Ge,
    /// The lesser, or the one that is not NaN.
    Min,
    /// The greater, or the one that is not NaN.
    Max,
    /// The first to the power of the second.
    Pow,
    /// The angle of the point whose y is the first.
    Atan2,
    /// `__fdividef`, which has the value of `Div` at a lower cost.
    FastDiv,
    /// The first with the sign of the second.
    CopySign,
}

impl Unary {
    /// The operation that the runtime's header calls by this name.
    pub(crate) fn named(name: &str) -> Option<Self> {
        Some(match name {
            "abs" => Self::Abs,
            "floor" => Self::Floor,
            "ceil" => Self::Ceil,
            "trunc" => Self::Trunc,
            "round" => Self::Round,
            "rint" => Self::Rint,
            "sqrt" => Self::Sqrt,
            "rsqrt" => Self::Rsqrt,
            "exp" => Self::Exp,
            "exp2" => Self::Exp2,
            "log" => Self::Log,
            "log2" => Self::Log2,
            "sin" => Self::Sin,
            "cos" => Self::Cos,
            "fast_exp" => Self::FastExp,
            "fast_log" => Self::FastLog,
            "fast_sin" => Self::FastSin,
            "fast_cos" => Self::FastCos,
            "tan" => Self::Tan,
            "asin" => Self::Asin,
            "acos" => Self::Acos,
            "atan" => Self::Atan,
            "tanh" => Self::Tanh,
            "erf" => Self::Erf,
            "expm1" => Self::Expm1,
            "log1p" => Self::Log1p,
            "cbrt" => Self::Cbrt,
            "popc" => Self::CountOnes,
            "clz" => Self::LeadingZeros,
            "brev" => Self::ReverseBits,
            _ => return None,
        })
    }

    /// Its value for a number of type `scalar`.
    pub fn apply(self, scalar: Scalar, bits: u64) -> u64 {
        let spare_bits = if scalar.is_wide() { 0 } else { 32 };
        let function: fn(f64) -> f64 = match self {
            Self::Negate if !scalar.is_float() => return scalar.held(bits.wrapping_neg()),
            Self::Abs if !scalar.is_float() => return scalar.held(scalar.to_integer(bits).unsigned_abs()),
            Self::Not => return scalar.held(!bits),
            Self::CountOnes => return bits.count_ones().into(),
            Self::LeadingZeros => return (bits.leading_zeros() - spare_bits).into(),
            Self::ReverseBits => return bits.reverse_bits() >> spare_bits,
            Self::Negate => |x| -x,
            Self::Abs => f64::abs,
            Self::Floor => f64::floor,
            Self::Ceil => f64::ceil,
            Self::Trunc => f64::trunc,
            Self::Round => libm::round,
            Self::Rint => f64::round_ties_even,
            Self::Sqrt => f64::sqrt,
            Self::Rsqrt => |x| 1.0 / x.sqrt(),
            Self::Exp | Self::FastExp => libm::exp,
            Self::Exp2 => libm::exp2,
            Self::Log | Self::FastLog => libm::log,
            Self::Log2 => libm::log2,
            Self::Sin | Self::FastSin => libm::sin,
            Self::Cos | Self::FastCos => libm::cos,
            Self::Tan => libm::tan,
            Self::Asin => libm::asin,
            Self::Acos => libm::acos,
            Self::Atan => libm::atan,
            Self::Tanh => libm::tanh,
            Self::Erf => libm::erf,
            Self::Expm1 => libm::expm1,
            Self::Log1p => libm::log1p,
            Self::Cbrt => libm::cbrt,
        };
        scalar.of_float(function(scalar.to_float(bits)))
    }
}

impl Binary {
    /// The operation that is written with this sign, or that the runtime's header calls by this name.
    pub(crate) fn written_as(text: &str) -> Option<Self> {
        Some(match text {
            "+" => Self::Add,
            "-" => Self::Sub,
            "*" => Self::Mul,
            "/" => Self::Div,
            "%" => Self::Rem,
            "&" => Self::And,
            "|" => Self::Or,
            "^" => Self::Xor,
            "<<" => Self::Shl,
            ">>" => Self::Shr,
            "==" => Self::Eq,
            "!=" => Self::Ne,
            "<" => Self::Lt,
            "<=" => Self::Le,
            ">" => Self::Gt,
            ">=" => Self::Ge,
            "min" => Self::Min,
            "max" => Self::Max,
            "pow" => Self::Pow,
            "atan2" => Self::Atan2,
            "fast_div" => Self::FastDiv,
            "copysign" => Self::CopySign,
            "fmod" => Self::Rem,
            _ => return None,
        })
    }

    /// How tightly an operator between two operands binds, from 1.
    pub(crate) fn precedence(sign: &str) -> Option<u8> {
        Some(match sign {
            "||" => 1,
            "&&" => 2,
            "|" => 3,
            "^" => 4,
            "&" => 5,
            "==" | "!=" => 6,
            "<" | "<=" | ">" | ">=" => 7,
            "<<" | ">>" => 8,
            "+" | "-" => 9,
            "*" | "/" | "%" => 10,
            _ => return None,
        })
    }

    /// Whether it gives a `bool`.
    #[inline]
    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Eq | Self::Ne | Self::Lt | Self::Le | Self::Gt | Self::Ge)
    }

    /// Its value for two numbers of type `scalar`. As on a GPU, an integer divided by zero has every bit set.
    #[inline(always)]
    pub fn apply(self, scalar: Scalar, left: u64, right: u64) -> u64 {
        if scalar.is_float() {
            return self.on_floats(scalar, scalar.to_float(left), scalar.to_float(right));
        }
        let (a, b, is_signed) = (scalar.to_integer(left), scalar.to_integer(right), scalar.is_signed());
        let order = if is_signed { a.cmp(&b) } else { left.cmp(&right) };
        scalar.held(match self {
            Self::Add => left.wrapping_add(right),
            Self::Sub => left.wrapping_sub(right),
            Self::Mul => left.wrapping_mul(right),
            Self::Div | Self::FastDiv | Self::Rem if right == 0 => u64::MAX,
            Self::Div | Self::FastDiv if is_signed => a.wrapping_div(b) as u64,
            Self::Div | Self::FastDiv => left / right,
            Self::Rem if is_signed => a.wrapping_rem(b) as u64,
            Self::Rem => left % right,
            Self::And => left & right,
            Self::Or => left | right,
            Self::Xor => left ^ right,
            Self::Shl => left.unbounded_shl(right.min(64) as u32),
            Self::Shr if is_signed => a.unbounded_shr(right.min(64) as u32) as u64,
            Self::Shr => left.unbounded_shr(right.min(64) as u32),
            Self::Eq => order.is_eq().into(),
            Self::Ne => order.is_ne().into(),
            Self::Lt => order.is_lt().into(),
            Self::Le => order.is_le().into(),
            Self::Gt => order.is_gt().into(),
            Self::Ge => order.is_ge().into(),
            Self::Min if order.is_le() => left,
            Self::Max if order.is_ge() => left,
            Self::Min | Self::Max => right,
            Self::Pow | Self::Atan2 | Self::CopySign => self.on_floats(scalar, a as f64, b as f64),
        })
    }

    /// A double holds the exact result of a narrower type closely enough that rounding it again is IEEE's
    /// result.
    #[inline(always)]
    fn on_floats(self, scalar: Scalar, a: f64, b: f64) -> u64 {
        scalar.of_float(match self {
            Self::Eq => return (a == b).into(),
            Self::Ne => return (a != b).into(),
            Self::Lt => return (a < b).into(),
            Self::Le => return (a <= b).into(),
            Self::Gt => return (a > b).into(),
            Self::Ge => return (a >= b).into(),
            Self::Add => a + b,
            Self::Sub => a - b,
            Self::Mul => a * b,
            Self::Div | Self::FastDiv => a / b,
            Self::Rem => libm::fmod(a, b),
            Self::Min => a.min(b),
            Self::Max => a.max(b),
            Self::Pow => libm::pow(a, b),
            Self::Atan2 => libm::atan2(a, b),
            Self::CopySign => a.copysign(b),
            // The parser allows these on integers alone.
            Self::And | Self::Or | Self::Xor | Self::Shl | Self::Shr => f64::NAN,
        })
    }
}
