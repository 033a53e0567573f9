//! Dimensions whose names are formulas of others, as exporters write them: `past_length + length`.

use std::collections::BTreeMap;

/// The name that onnxruntime's model builder gives to the length of an attention mask, and what it stands
/// for.
const TOTAL_LENGTH: (&str, &str) = ("total_sequence_length", "past_sequence_length + sequence_length");

/// The size that a name stands for, if it is a sum or difference of products of numbers and of names in
/// `sizes`.
pub(crate) fn evaluate(name: &str, sizes: &BTreeMap<String, u32>) -> Option<u32> {
    let formula = if name == TOTAL_LENGTH.0 { TOTAL_LENGTH.1 } else { name };
    if !formula.contains(['+', '-', '*']) {
        return None;
    }
    let factor = |text: &str| sizes.get(text).copied().or_else(|| text.parse().ok()).map(i64::from);
    let mut total = 0_i64;
    for term in formula.replace('-', "+-").split('+') {
        let (sign, factors) = term.strip_prefix('-').map_or((1, term), |rest| (-1, rest));
        let product = factors
            .split('*')
            .try_fold(sign, |product: i64, text| product.checked_mul(factor(text.trim())?))?;
        total = total.checked_add(product)?;
    }
    Some(total.clamp(0, i32::MAX.into()) as u32)
}
