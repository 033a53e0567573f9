//! `printf`, for the host and for kernels.

use cyclelab_cuda_lang::{Error, Fallible, Scalar, Site};
use cyclelab_source::words::excerpt;

use crate::kernel::integer_like;

/// The most bytes of output that are kept.
const MAX_OUTPUT_BYTES: usize = 64 << 10;
/// The greatest width or precision of one field.
const MAX_FIELD: usize = 400;

/// All that a program has printed.
#[derive(Default)]
pub(crate) struct Output {
    pub text: String,
    /// The number of calls, which goes on growing once the text is full.
    pub calls: u64,
}

impl Output {
    pub fn add(&mut self, text: &str) {
        self.calls += 1;
        if self.text.len() <= MAX_OUTPUT_BYTES {
            self.text.push_str(text);
            if self.text.len() > MAX_OUTPUT_BYTES {
                self.text.push_str("\n… (the rest of the output is left out)\n");
            }
        }
    }
}

/// What stands between a `%` and its letter.
struct Field<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
}

/// Formats the arguments after the first, which is the format. `string` reads the text at a pointer.
pub(crate) fn format(
    arguments: &[(Scalar, u64)],
    mut string: impl FnMut(u64) -> Option<String>,
    site: Site,
) -> Fallible<String> {
    let mistake = |message: String| Error::new("bad-format", message, site);
    let mut string = |pointer| {
        string(pointer)
            .ok_or_else(|| mistake("`printf` is given a pointer that is not to a string".to_owned()))
    };
    let mut arguments = arguments.iter().copied();
    let format = string(arguments.next().map_or(0, |(_, pointer)| pointer))?;
    let mut next = || {
        arguments
            .next()
            .ok_or_else(|| mistake(format!("the format {:?} needs more arguments", excerpt(&format))))
    };
    let (mut text, mut rest) = (String::new(), format.as_str());
    while let Some((before, after)) = rest.split_once('%') {
        text.push_str(before);
        rest = after;
        let flags = take(&mut rest, |letter| "-+ #0".contains(letter));
        let mut number = |rest: &mut &str| match take(rest, |letter| letter.is_ascii_digit() || letter == '*')
        {
            "*" => next().map(|(_, bits)| (bits as usize).min(MAX_FIELD)),
            digits => Ok(digits.parse().unwrap_or(0).min(MAX_FIELD)),
        };
        let width = number(&mut rest)?;
        let precision =
            (take(&mut rest, |letter| letter == '.') == ".").then(|| number(&mut rest)).transpose()?;
        // An argument's own type says how long it is.
        take(&mut rest, |letter| "hlLzjt".contains(letter));
        let field = Field { flags, width, precision };
        let letter = rest.chars().next().unwrap_or(' ');
        text += &match letter {
            '%' => "%".to_owned(),
            'c' => field.padded("", &char::from(next()?.1 as u8).to_string(), false),
            's' => {
                let shown =
                    String::from_iter(string(next()?.1)?.chars().take(precision.unwrap_or(usize::MAX)));
                field.padded("", &shown, false)
            }
            'd' | 'i' | 'u' | 'x' | 'X' | 'o' | 'p' => {
                next().map(|(scalar, bits)| field.integer(letter, scalar, bits))?
            }
            'f' | 'F' | 'e' | 'E' | 'g' | 'G' => {
                next().map(|(scalar, bits)| field.float(letter, scalar.to_float(bits)))?
            }
            _ => return Err(mistake(format!("`printf` has no `%{letter}`"))),
        };
        rest = &rest[1..];
    }
    Ok(text + rest)
}

/// Takes the letters that `is_wanted` from the start of `text`.
fn take<'a>(text: &mut &'a str, is_wanted: impl Fn(char) -> bool) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.len() - text.trim_start_matches(is_wanted).len());
    taken
}

impl Field<'_> {
    fn padded(&self, sign: &str, body: &str, may_add_zeros: bool) -> String {
        let width = self.width;
        if self.flags.contains('-') {
            format!("{:<width$}", format!("{sign}{body}"))
        } else if may_add_zeros && self.flags.contains('0') {
            format!("{sign}{body:0>0$}", width.saturating_sub(sign.len()))
        } else {
            format!("{:>width$}", format!("{sign}{body}"))
        }
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        if is_negative {
            "-"
        } else {
            ["+", " "].into_iter().find(|sign| self.flags.contains(sign)).unwrap_or("")
        }
    }

    fn integer(&self, letter: char, scalar: Scalar, bits: u64) -> String {
        let bits = if scalar.is_float() { scalar.convert(Scalar::I32, bits) } else { bits };
        let signed = integer_like(scalar).to_integer(bits);
        let prefix = |prefix| if self.flags.contains('#') && bits != 0 { prefix } else { "" };
        let (sign, digits) = match letter {
            'u' => ("", bits.to_string()),
            'x' => (prefix("0x"), format!("{bits:x}")),
            'X' => (prefix("0X"), format!("{bits:X}")),
            'o' => (prefix("0"), format!("{bits:o}")),
            'p' => ("0x", format!("{bits:x}")),
            _ => (self.sign(signed < 0), signed.unsigned_abs().to_string()),
        };
        self.padded(sign, &format!("{digits:0>0$}", self.precision.unwrap_or(0)), self.precision.is_none())
    }

    fn float(&self, letter: char, value: f64) -> String {
        let (size, precision) = (value.abs(), self.precision.unwrap_or(6));
        let scientific = |places: usize| {
            let text = format!("{size:.places$e}");
            let (digits, exponent) = text.split_once('e').unwrap_or_default();
            (digits.to_owned(), exponent.parse::<i32>().unwrap_or(0))
        };
        let trimmed = |digits: String| {
            if digits.contains('.') {
                digits.trim_end_matches('0').trim_end_matches('.').to_owned()
            } else {
                digits
            }
        };
        let body = match letter.to_ascii_lowercase() {
            _ if !value.is_finite() => size.to_string().to_lowercase(),
            'f' => format!("{size:.precision$}"),
            'e' => {
                let (digits, exponent) = scientific(precision);
                format!("{digits}e{exponent:+03}")
            }
            _ => match scientific(precision.max(1) - 1) {
                (digits, exponent) if exponent < -4 || exponent >= precision.max(1) as i32 => {
                    format!("{}e{exponent:+03}", trimmed(digits))
                }
                (_, exponent) => {
                    trimmed(format!("{size:.0$}", (precision.max(1) as i32 - 1 - exponent) as usize))
                }
            },
        };
        let body = if letter.is_ascii_uppercase() { body.to_uppercase() } else { body };
        self.padded(self.sign(value.is_sign_negative() && !value.is_nan()), &body, value.is_finite())
    }
}
