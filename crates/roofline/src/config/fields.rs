//! The fields of one object in a config, read as sizes, flags and text.

use std::cell::Cell;
use std::collections::BTreeMap;

use cyclelab_source::literal::{self, Reader, Scalar, Shape};
use cyclelab_source::words::excerpt;

const MAX_SIZE: u32 = 100_000_000;

/// An object's fields, by their keys in lower case. It remembers which of them have been asked for.
#[derive(Default)]
pub(super) struct Fields<'a>(BTreeMap<String, Field<'a>>);

struct Field<'a> {
    /// A reader that stands at the value, whose syntax has been checked.
    value: Reader<'a>,
    was_asked_for: Cell<bool>,
}

impl<'a> Fields<'a> {
    pub fn read(reader: &mut Reader<'a>) -> literal::Result<Self> {
        let mut fields = BTreeMap::new();
        reader.map(|reader, key| {
            let field = Field { value: reader.clone(), was_asked_for: Cell::new(false) };
            fields.insert(key.trim().to_ascii_lowercase(), field);
            reader.skip()
        })?;
        Ok(Self(fields))
    }

    /// Whether the key is there at all. A null often means something other than the default.
    pub fn has(&self, key: &str) -> bool {
        self.0.contains_key(key)
    }

    /// Every key, in alphabetical order.
    pub fn keys(&self) -> impl Iterator<Item = &str> {
        self.0.keys().map(String::as_str)
    }

    /// Whether two keys hold the same value. Neither counts as asked for.
    pub fn is_same(&self, key: &str, other: &str) -> bool {
        let json = |key: &str| self.0.get(key)?.value.clone().json().ok();
        json(key) == json(other)
    }

    /// Whether the key holds this text, in any letter case. It does not count as asked for.
    pub fn holds(&self, key: &str, wanted: &str) -> bool {
        let held = self.0.get(key).and_then(|field| text(&mut field.value.clone()).ok());
        held.is_some_and(|held| held.eq_ignore_ascii_case(wanted))
    }

    /// Counts these keys as dealt with, whatever they hold.
    pub fn dismiss(&self, keys: &[&str]) {
        keys.iter().filter_map(|&key| self.0.get(key)).for_each(|field| field.was_asked_for.set(true));
    }

    /// Whether nothing has asked for the key, though it holds more than null, false, 0 or an empty value.
    pub fn is_passed_over(&self, key: &str) -> bool {
        let is_blank = |json: String| ["null", "false", "0", "\"\"", "[]", "{}"].contains(&json.as_str());
        self.0.get(key).is_some_and(|field| {
            !field.was_asked_for.get() && !field.value.clone().json().is_ok_and(is_blank)
        })
    }

    /// A reader that stands at the key's value. `None` if the key is absent or null.
    fn value(&self, key: &str) -> Option<Reader<'a>> {
        self.dismiss(&[key]);
        let value = &self.0.get(key)?.value;
        (value.clone().scalar_or_skip() != Ok(Some(Scalar::Null))).then(|| value.clone())
    }

    pub fn text(&self, key: &str) -> Option<String> {
        text(&mut self.value(key)?).ok()
    }

    /// The object under the key, if that holds one.
    pub fn object(&self, key: &str) -> Option<Self> {
        Self::read(&mut self.value(key)?).ok()
    }

    /// The object under the key, or an empty one if that holds none.
    pub fn section(&self, key: &str) -> Self {
        self.object(key).unwrap_or_default()
    }

    /// Each of this object's values that is an object too.
    pub fn objects(&self) -> impl Iterator<Item = Self> {
        self.0.keys().filter_map(|key| self.object(key))
    }

    /// The items of the list under the key, as text. A lone value is a list of one.
    pub fn list(&self, key: &str) -> Option<Vec<String>> {
        let mut value = self.value(key)?;
        if value.shape() != Shape::List {
            return Some(vec![text(&mut value).ok()?]);
        }
        let mut items = Vec::new();
        value.list(|item| text(item).map(|item| items.push(item))).ok()?;
        Some(items)
    }

    /// A whole number of at least `least`, if one is given.
    pub fn whole_number(&self, key: &str, least: u32) -> Result<Option<u32>, String> {
        self.text(key).map(|text| whole_number(&format!("`{key}`"), &text, least)).transpose()
    }

    pub fn optional(&self, key: &str) -> Result<Option<u32>, String> {
        self.whole_number(key, 1)
    }

    /// The whole numbers of the list under the key, if one is given. True and false are 1 and 0.
    pub fn numbers(&self, key: &str) -> Result<Option<Vec<u32>>, String> {
        let number = |item: &String| match item.to_ascii_lowercase().parse::<bool>() {
            Ok(flag) => Ok(flag.into()),
            Err(_) => whole_number(&format!("each item of `{key}`"), item, 0),
        };
        self.list(key).map(|items| items.iter().map(number).collect()).transpose()
    }

    pub fn flag(&self, key: &str, usual: bool) -> Result<bool, String> {
        let Some(text) = self.text(key) else { return Ok(usual) };
        let flag = text.to_ascii_lowercase().parse();
        flag.map_err(|_| format!("`{key}` must be true or false, not `{}`", excerpt(&text)))
    }
}

fn text(value: &mut Reader) -> literal::Result<String> {
    let scalar = value.scalar_or_skip()?;
    Ok(scalar.map_or("a list or an object".to_owned(), |scalar| scalar.into_text().trim().to_owned()))
}

/// Reads `text` as a whole number of at least `least`. `subject` says where it stands, for the error.
fn whole_number(subject: &str, text: &str, least: u32) -> Result<u32, String> {
    let is_whole = |number: &f64| number.fract() == 0.0 && (least.into()..=MAX_SIZE.into()).contains(number);
    text.parse().ok().filter(is_whole).map(|number| number as u32).ok_or_else(|| {
        format!("{subject} must be a whole number from {least} to 100 million, not `{}`", excerpt(text))
    })
}
