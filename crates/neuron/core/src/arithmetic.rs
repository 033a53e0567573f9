//! Arithmetic on a tile's values: in float32 if any operand is a float, and otherwise exact.

use serde::Deserialize;

use crate::DType;

/// A function of two values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Function {
    Add,
    Subtract,
    Multiply,
    Divide,
    Maximum,
    Minimum,
    Equal,
    NotEqual,
    Less,
    LessEqual,
    Greater,
    GreaterEqual,
    Power,
    /// The remainder with the sign of the divisor.
    Mod,
    /// The remainder with the sign of the dividend.
    Fmod,
    /// The value of the greater magnitude, with its sign.
    AbsMax,
    AbsMin,
    LogicalAnd,
    LogicalOr,
    LogicalXor,
    BitwiseAnd,
    BitwiseOr,
    BitwiseXor,
    LeftShift,
    RightShift,
    // The rest use only their first value.
    Bypass,
    Abs,
    Square,
    Rsqrt,
}

impl Function {
    /// Whether it treats its operands as patterns of bits.
    pub fn is_bitwise(self) -> bool {
        matches!(
            self,
            Self::BitwiseAnd | Self::BitwiseOr | Self::BitwiseXor | Self::LeftShift | Self::RightShift
        )
    }

    /// The function of two floats, for an instruction in which each result needs the one before.
    pub fn of(self, first: f32, second: f32) -> f32 {
        apply(self, first, second)
    }
}

/// A constant operand. JSON has no infinity, so a string such as `"-inf"` is read as a number too.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(crate) struct Number(pub f64);

impl TryFrom<serde_json::Value> for Number {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        value.as_f64().or_else(|| value.as_str()?.parse().ok()).map(Self).ok_or("expected a number")
    }
}

/// The elements of one operand, in row-major order.
#[derive(Clone)]
pub(crate) enum Values {
    Float(Vec<f32>),
    Integer(Vec<i64>),
}

trait Value: Copy + PartialOrd + From<bool> {
    fn add(self, other: Self) -> Self;
    fn subtract(self, other: Self) -> Self;
    fn multiply(self, other: Self) -> Self;
    fn divide(self, other: Self) -> Self;
    fn is_nan(self) -> bool;
    fn remainder(self, other: Self) -> Self;
    fn magnitude(self) -> Self;
    /// Applies a function that only floats have.
    fn as_floats(self, other: Self, function: fn(f32, f32) -> f32) -> Self;
    /// Applies a function that only integers have.
    fn as_integers(self, other: Self, function: fn(i64, i64) -> i64) -> Self;
}

impl Value for f32 {
    fn add(self, other: Self) -> Self {
        self + other
    }
    fn subtract(self, other: Self) -> Self {
        self - other
    }
    fn multiply(self, other: Self) -> Self {
        self * other
    }
    fn divide(self, other: Self) -> Self {
        self / other
    }
    fn is_nan(self) -> bool {
        f32::is_nan(self)
    }
    fn remainder(self, other: Self) -> Self {
        self % other
    }
    fn magnitude(self) -> Self {
        self.abs()
    }
    fn as_floats(self, other: Self, function: fn(f32, f32) -> f32) -> Self {
        function(self, other)
    }
    fn as_integers(self, other: Self, function: fn(i64, i64) -> i64) -> Self {
        function(self as i64, other as i64) as f32
    }
}

impl Value for i64 {
    fn add(self, other: Self) -> Self {
        self.wrapping_add(other)
    }
    fn subtract(self, other: Self) -> Self {
        self.wrapping_sub(other)
    }
    fn multiply(self, other: Self) -> Self {
        self.wrapping_mul(other)
    }
    fn divide(self, other: Self) -> Self {
        self.checked_div(other).unwrap_or(0)
    }
    fn is_nan(self) -> bool {
        false
    }
    fn remainder(self, other: Self) -> Self {
        self.checked_rem(other).unwrap_or(0)
    }
    fn magnitude(self) -> Self {
        self.wrapping_abs()
    }
    fn as_floats(self, other: Self, function: fn(f32, f32) -> f32) -> Self {
        function(self as f32, other as f32) as i64
    }
    fn as_integers(self, other: Self, function: fn(i64, i64) -> i64) -> Self {
        function(self, other)
    }
}

/// Runs `$body` with `$f` as the function, in a loop of its own for each, so that it can vectorise.
macro_rules! with_function {
    ($function:expr, $f:ident => $body:expr) => {
        with_function!($function, $f => $body;
            Add: T::add, Subtract: T::subtract, Multiply: T::multiply, Divide: T::divide,
            // NaN wins, so that an unwritten element shows in the result.
            Maximum: |a: T, b: T| if a > b || a.is_nan() { a } else { b },
            Minimum: |a: T, b: T| if a < b || a.is_nan() { a } else { b },
            Equal: |a: T, b: T| T::from(a == b), NotEqual: |a: T, b: T| T::from(a != b),
            Less: |a: T, b: T| T::from(a < b), LessEqual: |a: T, b: T| T::from(a <= b),
            Greater: |a: T, b: T| T::from(a > b), GreaterEqual: |a: T, b: T| T::from(a >= b),
            Power: |a: T, b: T| a.as_floats(b, libm::powf), Mod: modulo::<T>, Fmod: T::remainder,
            AbsMax: |a: T, b: T| if a.magnitude() > b.magnitude() || a.is_nan() { a } else { b },
            AbsMin: |a: T, b: T| if a.magnitude() < b.magnitude() || a.is_nan() { a } else { b },
            LogicalAnd: |a: T, b: T| T::from(is_true(a) && is_true(b)),
            LogicalOr: |a: T, b: T| T::from(is_true(a) || is_true(b)),
            LogicalXor: |a: T, b: T| T::from(is_true(a) != is_true(b)),
            BitwiseAnd: |a: T, b: T| a.as_integers(b, |a, b| a & b),
            BitwiseOr: |a: T, b: T| a.as_integers(b, |a, b| a | b),
            BitwiseXor: |a: T, b: T| a.as_integers(b, |a, b| a ^ b),
            LeftShift: |a: T, b: T| a.as_integers(b, |a, b| a << b.clamp(0, 32)),
            RightShift: |a: T, b: T| a.as_integers(b, |a, b| a >> b.clamp(0, 32)),
            Bypass: |a: T, _: T| a, Abs: |a: T, _: T| a.magnitude(), Square: |a: T, _: T| a.multiply(a),
            Rsqrt: |a: T, b: T| a.as_floats(b, |a, _| a.sqrt().recip()))
    };
    ($function:expr, $f:ident => $body:expr; $($name:ident: $code:expr),*) => {
        match $function { $(Function::$name => { let $f = $code; $body })* }
    };
}

fn is_true<T: Value>(value: T) -> bool {
    value != T::from(false)
}

fn modulo<T: Value>(dividend: T, divisor: T) -> T {
    let (remainder, zero) = (dividend.remainder(divisor), T::from(false));
    let has_other_sign = is_true(remainder) && (remainder < zero) != (divisor < zero);
    if has_other_sign { remainder.add(divisor) } else { remainder }
}

fn apply<T: Value>(function: Function, first: T, second: T) -> T {
    with_function!(function, f => f(first, second))
}

fn combine<T: Value>(function: Function, mut first: Vec<T>, second: &[T]) -> Vec<T> {
    with_function!(function, f => first.iter_mut().zip(second).for_each(|(a, &b)| *a = f(*a, b)));
    first
}

fn reduce<T: Value>(function: Function, values: &[T], count: usize) -> Vec<T> {
    let groups = values.chunks_exact(values.len() / count);
    with_function!(function, f => groups.map(|group| group[1..].iter().copied().fold(group[0], f)).collect())
}

impl Values {
    pub fn from_cells(cells: Vec<f32>, dtype: DType) -> Self {
        match dtype.is_float() {
            true => Self::Float(cells),
            false => Self::Integer(cells.into_iter().map(|cell| dtype.wrap(cell.to_bits().into())).collect()),
        }
    }

    pub fn number(number: f64, count: usize) -> Self {
        match number.fract() == 0.0 && (-3e9..5e9).contains(&number) {
            true => Self::Integer(vec![number as i64; count]),
            false => Self::Float(vec![number as f32; count]),
        }
    }

    pub fn into_cells(self) -> Vec<f32> {
        match self {
            Self::Float(values) => values,
            Self::Integer(values) => values.into_iter().map(|value| f32::from_bits(value as u32)).collect(),
        }
    }

    pub fn into_floats(self) -> Vec<f32> {
        match self {
            Self::Float(values) => values,
            Self::Integer(values) => values.into_iter().map(|value| value as f32).collect(),
        }
    }

    pub fn rounded(self, dtype: DType) -> Self {
        match self {
            Self::Float(values) if !dtype.is_float() => {
                Self::Integer(values.into_iter().map(|it| dtype.saturate(it)).collect())
            }
            Self::Integer(values) if !dtype.is_float() => {
                Self::Integer(values.into_iter().map(|it| dtype.wrap(it)).collect())
            }
            values => {
                let mut floats = values.into_floats();
                dtype.round_floats(&mut floats);
                Self::Float(floats)
            }
        }
    }

    pub fn combine(self, function: Function, other: Self) -> Self {
        match (self, other) {
            (Self::Integer(first), Self::Integer(second))
                if !matches!(function, Function::Divide | Function::Power | Function::Rsqrt) =>
            {
                Self::Integer(combine(function, first, &second))
            }
            (first, second) => Self::Float(combine(function, first.into_floats(), &second.into_floats())),
        }
    }

    pub fn into_doubles(self) -> Vec<f64> {
        match self {
            Self::Float(values) => values.into_iter().map(f64::from).collect(),
            Self::Integer(values) => values.into_iter().map(|value| value as f64).collect(),
        }
    }

    /// Reduces to `count` results, each from a run of adjacent values, and multiplies them by `scale`.
    pub fn reduce(self, function: Function, count: usize, scale: f32) -> Self {
        let reduced = match self {
            Self::Float(values) => Self::Float(reduce(function, &values, count)),
            Self::Integer(values) => Self::Integer(reduce(function, &values, count)),
        };
        if scale == 1.0 {
            return reduced;
        }
        reduced.combine(Function::Multiply, Self::number(scale.into(), count))
    }

    /// The values as integers. A float loses its fraction.
    pub fn into_integers(self) -> Vec<i64> {
        match self {
            Self::Float(values) => values.into_iter().map(|value| value as i64).collect(),
            Self::Integer(values) => values,
        }
    }

    /// Keeps each value whose condition holds, and otherwise takes the matching one of `others`.
    pub fn selected(self, conditions: impl Iterator<Item = bool>, others: Self) -> Self {
        fn select<T: Copy>(mut kept: Vec<T>, conditions: impl Iterator<Item = bool>, others: &[T]) -> Vec<T> {
            for ((own, &other), holds) in kept.iter_mut().zip(others).zip(conditions) {
                *own = if holds { *own } else { other };
            }
            kept
        }
        match (self, others) {
            (Self::Integer(kept), Self::Integer(others)) => Self::Integer(select(kept, conditions, &others)),
            (kept, others) => Self::Float(select(kept.into_floats(), conditions, &others.into_floats())),
        }
    }

    pub fn arranged(&self, order: impl Iterator<Item = usize>) -> Self {
        match self {
            Self::Float(values) => Self::Float(order.map(|index| values[index]).collect()),
            Self::Integer(values) => Self::Integer(order.map(|index| values[index]).collect()),
        }
    }
}
