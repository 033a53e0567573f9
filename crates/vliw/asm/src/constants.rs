//! Finds and rewrites top-level constants, which is how `--set` and sweeps change a program.

use crate::ast::StatementKind;
use crate::parse::parse;
use crate::span::Span;

/// The name of each top-level constant in bundle text, with the source text of its value, in written order.
pub fn constants(text: &str) -> Vec<(&str, &str)> {
    definitions(text).into_iter().map(|(name, value)| (name, &text[value.range()])).collect()
}

/// Rewrites `text` so that the top-level constant `name` has the expression `value`, which is not checked.
/// Gives `None` if there is no such constant.
pub fn set_constant(text: &str, name: &str, value: &str) -> Option<String> {
    let (_, old) = definitions(text).into_iter().find(|(defined, _)| *defined == name)?;
    Some([&text[..old.range().start], value, &text[old.range().end..]].concat())
}

fn definitions(text: &str) -> Vec<(&str, Span)> {
    let tree = parse(text, None);
    let lists = tree.body.lines.iter().flatten().filter_map(|statement| match &statement.kind {
        StatementKind::Const(definitions) => Some(definitions),
        _ => None,
    });
    lists.flatten().map(|(name, value)| (tree.symbols.name(name.symbol), value.span)).collect()
}
