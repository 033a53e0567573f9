//! The words that may follow a number.

use crate::Unit;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    /// A multiple such as `k`, or a thing that is counted.
    Plain,
    Time,
    Data,
    /// People write FLOPS both for work and for its rate.
    Work,
    DataRate,
    /// Any other quotient.
    Mixed,
}

impl Kind {
    pub fn per(self, below: Self) -> Self {
        match (self, below) {
            (above, Self::Plain) => above,
            (Self::Data, Self::Time) => Self::DataRate,
            (Self::Work, _) => Self::Work,
            _ => Self::Mixed,
        }
    }

    pub fn suits(self, wanted: Unit) -> bool {
        match self {
            Self::Plain => true,
            Self::Time => wanted == Unit::Seconds,
            Self::Data => wanted == Unit::Bytes,
            Self::DataRate => wanted == Unit::BytesPerSecond,
            Self::Work => matches!(wanted, Unit::Flops | Unit::FlopsPerSecond | Unit::FlopsPerByte),
            Self::Mixed => wanted == Unit::TokensPerSecond,
        }
    }

    pub fn noun(self) -> &'static str {
        match self {
            Self::Plain => Unit::Count.noun(),
            Self::Time => Unit::Seconds.noun(),
            Self::Data => Unit::Bytes.noun(),
            Self::Work => Unit::Flops.noun(),
            Self::DataRate => Unit::BytesPerSecond.noun(),
            Self::Mixed => "a rate",
        }
    }
}

const PREFIXES: [[&str; 4]; 6] = [
    ["k", "kilo", "ki", "kibi"],
    ["m", "mega", "mi", "mebi"],
    ["g", "giga", "gi", "gibi"],
    ["t", "tera", "ti", "tebi"],
    ["p", "peta", "pi", "pebi"],
    ["e", "exa", "ei", "exbi"],
];

/// A word in lower case: how many of its base unit it is, and of what.
pub(super) fn unit(word: &str) -> Option<(f64, Kind)> {
    let singular = word.strip_suffix('s').filter(|_| word.chars().count() > 2).unwrap_or(word);
    let whole = match singular {
        "ns" | "nanosecond" => Some((1e-9, Kind::Time)),
        "us" | "µs" | "μs" | "usec" | "microsecond" => Some((1e-6, Kind::Time)),
        "ms" | "msec" | "millisecond" => Some((1e-3, Kind::Time)),
        "s" | "sec" | "second" => Some((1.0, Kind::Time)),
        "min" | "minute" => Some((60.0, Kind::Time)),
        "h" | "hr" | "hour" => Some((3600.0, Kind::Time)),
        "%" | "percent" => Some((0.01, Kind::Plain)),
        "thousand" => Some((1e3, Kind::Plain)),
        "million" => Some((1e6, Kind::Plain)),
        "bn" | "billion" => Some((1e9, Kind::Plain)),
        "trillion" => Some((1e12, Kind::Plain)),
        "tok" | "token" | "call" | "step" | "sequence" | "seq" | "param" | "parameter" | "weight"
        | "element" | "value" | "chip" | "expert" | "row" | "launche" => Some((1.0, Kind::Plain)),
        _ => None,
    };
    let base = |word: &str| match word {
        "b" | "byte" => Some((1.0, Kind::Data)),
        "bit" => Some((0.125, Kind::Data)),
        "flop" | "op" | "f" => Some((1.0, Kind::Work)),
        _ => None,
    };
    let prefixed = (1..).zip(PREFIXES).flat_map(|(power, spellings)| {
        let scales = [1000f64, 1000.0, 1024.0, 1024.0].map(|step| step.powi(power));
        spellings.into_iter().zip(scales).filter_map(move |(prefix, scale)| {
            match singular.strip_prefix(prefix)? {
                // A lone `e` is a broken exponent.
                "" => (prefix != "e").then_some((scale, Kind::Plain)),
                rest => base(rest).map(|(size, kind)| (scale * size, kind)),
            }
        })
    });
    whole.or(base(singular)).into_iter().chain(prefixed).next()
}
