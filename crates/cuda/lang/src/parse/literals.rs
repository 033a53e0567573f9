//! Reads numbers, characters and strings.

use cyclelab_source::words::excerpt;

use super::Parser;
use super::operand::Operand;
use crate::token::{Kind, integer, unescape};
use crate::{Error, Fallible, Scalar, Site};

impl Parser {
    pub(super) fn literal(&mut self) -> Fallible<Operand> {
        let token = self.advance();
        match token.kind {
            Kind::Number => number(&token.text, token.site),
            Kind::Character => match unescape(&token.text)[..] {
                [byte] => Ok(Operand::constant(Scalar::I8, Scalar::I8.held(byte.into()), token.site)),
                _ => Err(error!(token.site, "syntax", "single quotes must hold one character")
                    .hint("A string takes double quotes.")),
            },
            _ => {
                let mut bytes = unescape(&token.text);
                while self.peek().kind == Kind::String {
                    self.spend(self.peek().text.len() / 16)?;
                    bytes.extend(unescape(&self.advance().text));
                }
                self.string(bytes, token.site)
            }
        }
    }
}

fn number(text: &str, site: Site) -> Fallible<Operand> {
    if let Some((value, suffix)) = integer(text) {
        let is_decimal = !text.starts_with('0');
        let allows = |scalar: &Scalar| {
            let fits = value.unbounded_shr(8 * scalar.size() - u32::from(scalar.is_signed())) == 0;
            let has_sign =
                if suffix.contains('u') { !scalar.is_signed() } else { scalar.is_signed() || !is_decimal };
            fits && has_sign && (scalar.is_wide() || !suffix.contains('l'))
        };
        let scalar = [Scalar::I32, Scalar::U32, Scalar::I64].into_iter().find(allows).unwrap_or(Scalar::U64);
        return Ok(Operand::constant(scalar, value, site));
    }
    let digits = text.replace('\'', "");
    let bits = match digits.strip_suffix(['f', 'F']) {
        Some(single) => single.parse::<f32>().ok().map(|value| (Scalar::F32, value.to_bits().into())),
        None => digits
            .trim_end_matches(['l', 'L'])
            .parse::<f64>()
            .ok()
            .map(|value| (Scalar::F64, value.to_bits())),
    };
    let (scalar, bits) = bits.filter(|_| digits.contains(['.', 'e', 'E'])).ok_or_else(|| {
        match text.starts_with("0x") && text.contains('p') {
            true => Error::unsupported("floats in hexadecimal", site),
            false => error!(site, "syntax", "`{}` is not a number that C++ has", excerpt(text)),
        }
    })?;
    Ok(Operand::constant(scalar, bits, site))
}
