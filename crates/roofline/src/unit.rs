//! Units, and how a value reads in each. Prefixes are decimal: a GB is 10⁹ bytes.

use cyclelab_source::words::grouped;

/// What a value measures. Values are always in the base unit, with no prefix.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Unit {
    /// A plain number of things, such as layers or tokens.
    Count,
    /// A multiple, such as a speed-up, which is written with `×`.
    Ratio,
    /// A size in bytes.
    Bytes,
    /// An amount of arithmetic, in floating-point operations. A multiply-add is 2.
    Flops,
    /// A time in seconds.
    Seconds,
    /// A bandwidth, in bytes a second.
    BytesPerSecond,
    /// A rate of arithmetic, in FLOPs a second.
    FlopsPerSecond,
    /// An arithmetic intensity: FLOPs for each byte moved.
    FlopsPerByte,
    /// A throughput, in tokens a second.
    TokensPerSecond,
    /// An amount of money, in dollars.
    Dollars,
}

/// Writes a number to four figures, or in full from a thousand up, with no trailing zeros after the point.
fn figures(value: f64) -> String {
    match value.abs() {
        _ if !value.is_finite() => "∞".to_owned(),
        _ if value < 0.0 => format!("−{}", figures(-value)),
        size if size != 0.0 && !(1e-4..1e15).contains(&size) => format!("{value:.3e}"),
        size if size >= 999.95 || size.fract() == 0.0 => grouped(size.round() as u64),
        size => {
            let decimals = (3 - size.log10().floor() as i32) as usize;
            format!("{size:.decimals$}").trim_end_matches('0').trim_end_matches('.').to_owned()
        }
    }
}

/// Writes a value with the prefix that suits its size. `steps` are the prefixes, each a thousand times the
/// one before, of which the first stands for `smallest`.
fn prefixed(value: f64, smallest: f64, steps: &[&str], name: &str) -> String {
    let thousands =
        ((value.abs() / smallest * 1.000_05).log10() / 3.0).clamp(0.0, (steps.len() - 1) as f64) as i32;
    format!("{} {}{name}", figures(value / smallest / 1000f64.powi(thousands)), steps[thousands as usize])
}

impl Unit {
    /// Writes a value in this unit, with a decimal prefix where one suits: `41.79 ms`, `16.06 GB`. It is
    /// rounded to four figures, but keeps every digit before the point.
    pub fn text(self, value: f64) -> String {
        const LARGE: &[&str] = &["", "k", "M", "G", "T", "P", "E"];
        match self {
            Self::Count => figures(value),
            Self::Ratio => figures(value) + "×",
            Self::Bytes if value.abs() < 999.95 => {
                figures(value) + if value == 1.0 { " byte" } else { " bytes" }
            }
            Self::Bytes => prefixed(value, 1.0, LARGE, "B"),
            Self::Flops => prefixed(value, 1.0, LARGE, "FLOP"),
            Self::Seconds if value == 0.0 => "0 s".to_owned(),
            Self::Seconds => prefixed(value, 1e-9, &["n", "µ", "m", ""], "s"),
            Self::BytesPerSecond => prefixed(value, 1.0, LARGE, "B/s"),
            // Peaks are always quoted in TFLOP/s, so the prefixes stop there.
            Self::FlopsPerSecond => prefixed(value, 1.0, &LARGE[..5], "FLOP/s"),
            Self::FlopsPerByte => figures(value) + " FLOP/byte",
            Self::TokensPerSecond => figures(value) + " tokens/s",
            Self::Dollars => {
                let amount = figures(value);
                let lacks_a_cent = amount.split_once('.').is_some_and(|(_, cents)| cents.len() == 1);
                format!("${amount}{}", if lacks_a_cent { "0" } else { "" })
            }
        }
    }

    /// What the unit measures, as a phrase for a message, such as `a bandwidth`.
    pub fn noun(self) -> &'static str {
        match self {
            Self::Count | Self::Ratio => "a plain number",
            Self::Bytes => "a size",
            Self::Flops => "a number of FLOPs",
            Self::Seconds => "a time",
            Self::BytesPerSecond => "a bandwidth",
            Self::FlopsPerSecond => "a number of FLOPs a second",
            Self::FlopsPerByte => "a number of FLOPs a byte",
            Self::TokensPerSecond => "a number of tokens a second",
            Self::Dollars => "a price",
        }
    }
}

#[test]
fn values_read_to_four_figures() {
    let cases = [
        (Unit::Seconds, 0.041_791, "41.79 ms"),
        (Unit::Seconds, 0.000_999_99, "1 ms"),
        (Unit::Seconds, 7200.0, "7,200 s"),
        (Unit::Bytes, 0.5, "0.5 bytes"),
        (Unit::Bytes, 16_060_522_496.0, "16.06 GB"),
        (Unit::FlopsPerSecond, 1979e12, "1,979 TFLOP/s"),
        (Unit::Count, 8_030_261_248.0, "8,030,261,248"),
        (Unit::Count, 99.999, "100"),
        (Unit::Dollars, 2.5, "$2.50"),
        (Unit::Dollars, 0.031_25, "$0.03125"),
        (Unit::Count, -2.5, "−2.5"),
    ];
    cases.into_iter().for_each(|(unit, value, text)| assert_eq!(unit.text(value), text));
}
