//! The values of a sweep, as a person types them.

const MAX_VALUES: usize = 200;

/// Reads the values of a sweep, which are separated by commas. Integers may also be separated by spaces, and
/// `1..5` and `0..32 by 8` are ranges that leave out their end, as in bundle text.
///
/// A repeat is left out. It fails on a malformed range, or unless there are from 1 to 200 values.
pub fn sweep_values(typed: &str) -> Result<Vec<String>, String> {
    let mut values = Vec::new();
    for item in items(typed).into_iter().map(str::trim).filter(|item| !item.is_empty()) {
        if item.split_whitespace().all(|word| word.parse::<i64>().is_ok()) {
            values.extend(item.split_whitespace().map(str::to_owned));
        } else if let Some((start, rest)) = item.split_once("..").filter(|_| !item.starts_with(['"', '\''])) {
            let (end, stride) = rest.split_once("by").unwrap_or((rest, "1"));
            let [Ok(start), Ok(end), Ok(stride @ 1..)] =
                [start, end, stride].map(|number| number.trim().parse::<i64>())
            else {
                return Err(format!("`{item}` is not a range; write one as `1..5` or `0..32 by 8`"));
            };
            values.extend(
                (start..end)
                    .step_by(usize::try_from(stride).unwrap_or(usize::MAX))
                    .take(MAX_VALUES + 1)
                    .map(|value| value.to_string()),
            );
        } else {
            values.push(item.to_owned());
        }
    }
    if values.is_empty() || values.len() > MAX_VALUES {
        return Err(format!("give from 1 to {MAX_VALUES} values, such as `1, 2, 4` or `1..9`"));
    }
    let is_first = |(index, value): &(usize, &String)| !values[..*index].contains(value);
    Ok(values.iter().enumerate().filter(is_first).map(|(_, value)| value.clone()).collect())
}

/// Splits at the commas that are outside brackets and quotes.
fn items(typed: &str) -> Vec<&str> {
    let (mut depth, mut quote) = (0, None);
    let is_separator = |character: char| {
        match (quote, character) {
            (Some(open), _) => quote = Some(open).filter(|&open| open != character),
            (None, '"' | '\'') => quote = Some(character),
            (None, '(' | '[' | '{') => depth += 1,
            (None, ')' | ']' | '}') => depth -= 1,
            _ => {}
        }
        character == ',' && depth == 0 && quote.is_none()
    };
    typed.split(is_separator).collect()
}
