//! Finds and rewrites top-level constants, which is how `--set` and sweeps change a program.

use crate::ast::{Span, StatementKind};
use crate::parse::parse;

/// Each top-level constant's name and the text of its value.
pub fn constants(text: &str) -> Vec<(&str, &str)> {
    definitions(text).into_iter().map(|(name, value)| (name, &text[value.range()])).collect()
}

/// `text` with the constant `name` given a new value, or `None` if it has no such constant.
pub fn set_constant(text: &str, name: &str, value: &str) -> Option<String> {
    let (_, old) = definitions(text).into_iter().find(|(defined, _)| *defined == name)?;
    Some([&text[..old.range().start], value, &text[old.range().end..]].concat())
}

fn definitions(text: &str) -> Vec<(&str, Span)> {
    let tree = parse(text);
    let lists = tree.body.lines.iter().flatten().filter_map(|statement| match &statement.kind {
        StatementKind::Const(definitions) => Some(definitions),
        _ => None,
    });
    lists.flatten().map(|(name, value)| (tree.symbols.name(name.symbol), value.span)).collect()
}
