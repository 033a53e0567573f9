//! Ranges of 32-bit words that may wrap round, so that one can pass through negative numbers.

const WORDS: i128 = 1 << 32;

/// The least and the greatest value that a word can have, as unsigned numbers. Both are included.
pub type Bounds = (u32, u32);

/// The integers from `least` to `most`, each taken modulo 2³². `least` is a word, and `most` may be past the last.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Interval {
    least: i64,
    most: i64,
}

impl From<Bounds> for Interval {
    fn from((least, most): Bounds) -> Self {
        Self { least: least.min(most).into(), most: most.into() }
    }
}

impl Interval {
    pub const ANY: Self = Self { least: 0, most: u32::MAX as i64 };

    pub fn exactly(number: u32) -> Self {
        (number, number).into()
    }

    fn new(least: i128, most: i128) -> Self {
        let (start, width) = (least.rem_euclid(WORDS), most - least);
        if width < WORDS - 1 { Self { least: start as i64, most: (start + width) as i64 } } else { Self::ANY }
    }

    pub fn bounds(self) -> Bounds {
        u32::try_from(self.most).map_or((0, u32::MAX), |most| (self.least as u32, most))
    }

    /// Its ends, with a start in the upper half of the words read as a negative number.
    fn signed(self) -> (i128, i128) {
        let shift = if i128::from(self.least) >= WORDS / 2 { WORDS } else { 0 };
        (i128::from(self.least) - shift, i128::from(self.most) - shift)
    }

    /// The narrower of two ranges that hold both: one reads them as unsigned, and one as signed.
    pub fn either(self, other: Self) -> Self {
        let ((a0, a1), (b0, b1)) = (self.bounds(), other.bounds());
        let unsigned = Self::from((a0.min(b0), a1.max(b1)));
        let ((a0, a1), (b0, b1)) = (self.signed(), other.signed());
        let signed = Self::new(a0.min(b0), a1.max(b1));
        if signed.most - signed.least < unsigned.most - unsigned.least { signed } else { unsigned }
    }

    /// What is left of it if it is known to lie within `(low, high)`.
    pub fn within(self, (low, high): Bounds) -> Self {
        let (least, most) = self.bounds();
        // An assumption that cannot hold says nothing. A run will show that it is false.
        if (low <= least && most <= high) || most.min(high) < least.max(low) {
            self
        } else {
            (least.max(low), most.min(high)).into()
        }
    }

    fn times(self, (b0, b1): (i128, i128)) -> Self {
        let (a0, a1) = self.signed();
        let corners = [a0 * b0, a0 * b1, a1 * b0, a1 * b1];
        Self::new(
            corners.into_iter().fold(i128::MAX, i128::min),
            corners.into_iter().fold(i128::MIN, i128::max),
        )
    }

    /// The range of the result of the operation called `name`.
    pub fn apply(self, name: &str, other: Self) -> Self {
        let ((a0, a1), (b0, b1)) = (self.bounds(), other.bounds());
        let is_exact = a0 == a1 && b0 == b1;
        let clears_low_bits =
            |(least, most): Bounds| least == most && most.leading_ones() + most.trailing_zeros() == 32;
        match name {
            "+" => Self::new((self.least + other.least).into(), (self.most + other.most).into()),
            "-" => Self::new((self.least - other.most).into(), (self.most - other.least).into()),
            "*" => self.times(other.signed()),
            "<<" if b1 < 32 => self.times((1 << b0, 1 << b1)),
            ">>" => (a0.unbounded_shr(b1), a1.unbounded_shr(b0)).into(),
            "&" if is_exact || clears_low_bits((a0, a1)) || clears_low_bits((b0, b1)) => {
                (a0 & b0, a1 & b1).into()
            }
            "&" => (0, a1.min(b1)).into(),
            "|" if is_exact => Self::exactly(a0 | b0),
            "^" if is_exact => Self::exactly(a0 ^ b0),
            "|" | "^" => {
                // The smaller operand can change only the low bits of the larger.
                let low_bits = u32::MAX.unbounded_shr(a1.min(b1).leading_zeros());
                ((if a1 < b1 { b0 } else { a0 }) & !low_bits, a1.max(b1) | low_bits).into()
            }
            "//" => (a0 / b1.max(1), a1 / b0.max(1)).into(),
            "%" => (0, a1.min(b1.saturating_sub(1))).into(),
            "<" => (u32::from(a1 < b0), u32::from(a0 < b1)).into(),
            "==" => (0, 1).into(),
            _ => Self::ANY,
        }
    }
}
