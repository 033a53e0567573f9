//! Reads the JSON in the `args` of an event. The file has been checked by then, so a value of an unexpected form is
//! only absent.

use cyclelab_source::literal::{Reader, Result, Scalar, Shape};

/// Calls `entry` with each key of the object that starts at `offset`, and the text of its value.
pub(crate) fn for_each_entry<'a>(text: &'a str, offset: Option<u32>, mut entry: impl FnMut(&str, &'a str)) {
    let Some(offset) = offset else { return };
    let text = &text[offset as usize..];
    _ = Reader::new(text).map(|reader, key| value_text(reader, text).map(|value| entry(&key, value)));
}

/// The text of each item of a list. Anything but a list has none.
pub(crate) fn items(text: &str) -> Vec<&str> {
    let mut items = Vec::new();
    let mut reader = Reader::new(text);
    if reader.shape() == Shape::List {
        _ = reader.list(|reader| value_text(reader, text).map(|item| items.push(item)));
    }
    items
}

fn value_text<'a>(reader: &mut Reader<'a>, text: &'a str) -> Result<&'a str> {
    let start = reader.offset();
    reader.skip()?;
    Ok(&text[start..reader.consumed()])
}

/// A string's own text, or any other value as compact JSON.
pub(crate) fn plain(value: &str) -> String {
    match Reader::new(value).scalar() {
        Ok(Scalar::Text(text)) => text.into_owned(),
        _ if value.starts_with(['[', '{']) => Reader::new(value).json().unwrap_or_default(),
        _ => value.to_owned(),
    }
}

/// A finite number, which may be written in quotes.
pub(crate) fn number(value: &str) -> Option<f64> {
    value.trim_matches('"').parse().ok().filter(|number: &f64| number.is_finite())
}
