//! The numbers that a symbolic value can be.

/// `first`, and the `extra` words that follow it, wrapping round after the last word.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Span {
    first: u32,
    extra: u32,
}

pub const UNKNOWN: Span = Span { first: 0, extra: u32::MAX };

impl Span {
    /// If the ends are crossed, the value cannot occur, and any span will do.
    pub fn between(low: u32, high: u32) -> Self {
        Self { first: low.min(high), extra: high.saturating_sub(low) }
    }

    pub fn number(self) -> Option<u32> {
        (self.extra == 0).then_some(self.first)
    }

    /// Its lowest and highest word.
    pub fn ends(self) -> [u32; 2] {
        self.first.checked_add(self.extra).map_or([0, u32::MAX], |last| [self.first, last])
    }

    /// Its ends as integers near 0, where -1 stands for the last word.
    fn integers(self) -> [i128; 2] {
        let first = i128::from(self.first as i32);
        [first, first + i128::from(self.extra)]
    }

    fn covering(integers: impl IntoIterator<Item = i128> + Clone) -> Self {
        let (low, high) =
            (integers.clone().into_iter().min().unwrap_or(0), integers.into_iter().max().unwrap_or(0));
        match u32::try_from(high - low) {
            Ok(extra) if extra < u32::MAX => Self { first: low as u32, extra },
            _ => UNKNOWN,
        }
    }

    pub fn union(self, other: Self) -> Self {
        let ([a, b], [c, d]) = (self.ends(), other.ends());
        let wrapping = Self::covering([self.integers(), other.integers()].concat());
        std::cmp::min_by_key(Self::between(a.min(c), b.max(d)), wrapping, |span| span.extra)
    }

    pub fn clamped(self, low: u32, high: u32) -> Self {
        let [a, b] = self.ends();
        if (low <= a && b <= high) || b < low || high < a || high < low {
            self
        } else {
            Self::between(a.max(low), b.min(high))
        }
    }

    /// Whichever of two true spans says more.
    pub fn narrower(self, other: Self) -> Self {
        let [low, high] = other.ends();
        let both = self.clamped(low, high);
        if other.extra < both.extra { other } else { both }
    }

    pub fn of_binary(symbol: &str, left: Self, right: Self) -> Self {
        let ([a, b], [c, d]) = (left.ends(), right.ends());
        let ([p, q], [r, s]) = (left.integers(), right.integers());
        let is_high_mask = |span: Self| {
            span.number().is_some_and(|mask| (!mask).checked_add(1).is_none_or(u32::is_power_of_two))
        };
        match (symbol, left.number().zip(right.number())) {
            ("+", _) => Self::covering([p + r, q + s]),
            ("-", _) => Self::covering([p - s, q - r]),
            ("*", _) => Self::covering([p * r, p * s, q * r, q * s]),
            ("<<", _) if d < 32 => Self::covering([p << c, p << d, q << c, q << d]),
            (">>", _) => Self::between(a.checked_shr(d).unwrap_or(0), b.checked_shr(c).unwrap_or(0)),
            ("&", Some((x, y))) => Self::between(x & y, x & y),
            ("|", Some((x, y))) => Self::between(x | y, x | y),
            ("^", Some((x, y))) => Self::between(x ^ y, x ^ y),
            ("&", _) if is_high_mask(left) || is_high_mask(right) => Self::between(a & c, b & d),
            ("&", _) => Self::between(0, b.min(d)),
            ("|" | "^", _) => {
                let block = (u64::from(b.min(d)) + 1).next_power_of_two();
                let [low, high] =
                    if b >= d { [a, b] } else { [c, d] }.map(|end| u64::from(end) / block * block);
                Self::between(low as u32, (high + block - 1) as u32)
            }
            ("//", _) => Self::between(a.checked_div(d).unwrap_or(a), b.checked_div(c).unwrap_or(b)),
            ("%", _) => Self::between(0, b.min(d.max(1) - 1)),
            ("<", _) if b < c => Self::between(1, 1),
            ("<", _) if a >= d => Self::between(0, 0),
            ("<" | "==", _) => Self::between(0, 1),
            _ => UNKNOWN,
        }
    }
}
