//! The constants of a file that a sweep or `--set` can change: `#define TILE 32`, `constexpr int TILE = 32;` and
//! `const int TILE = 32;`.

use std::collections::BTreeSet;
use std::ops::Range;

use crate::scan::{self, Word};

/// One place where a constant is given a value.
struct Definition<'a> {
    name: &'a str,
    /// Where the value is written, in bytes.
    value: Range<usize>,
}

/// Each constant of `source`, with its first value as it is written.
pub(crate) fn constants(source: &str) -> Vec<(&str, &str)> {
    let mut seen = BTreeSet::new();
    let first = definitions(source).into_iter().filter(|definition| seen.insert(definition.name));
    first.map(|Definition { name, value }| (name, &source[value])).collect()
}

/// `source` with another value for a constant, if it has that constant. Each of its definitions is changed, since
/// they may stand in the branches of an `#if`.
pub(crate) fn with_constant(source: &str, name: &str, value: &str) -> Option<String> {
    let (mut changed, mut copied) = (String::new(), 0);
    for definition in definitions(source).into_iter().filter(|definition| definition.name == name) {
        changed.extend([&source[copied..definition.value.start], value]);
        copied = definition.value.end;
    }
    (copied > 0).then(|| changed + &source[copied..])
}

fn definitions(source: &str) -> Vec<Definition<'_>> {
    let words = scan::words(source);
    let mut definitions = Vec::new();
    for line in scan::lines(&words) {
        match scan::directive(line) {
            Some(("define", rest)) => definitions.extend(macro_definition(rest)),
            Some(_) => {}
            None => definitions.extend(line.split_inclusive(|word| word.text == ";").filter_map(declaration)),
        }
    }
    definitions
}

/// Reads what follows `#define`, unless the macro has parameters or no value.
fn macro_definition<'a>(words: &[Word<'a>]) -> Option<Definition<'a>> {
    let [name, value @ ..] = words else { return None };
    let (first, last) = (value.first()?, value.last()?);
    (first.start > name.end()).then(|| Definition { name: name.text, value: first.start..last.end() })
}

/// Reads a statement that declares one constant. A mere `const` may hold what is only known as the program runs,
/// so it counts only if its value has no name in it.
fn declaration<'a>(statement: &[Word<'a>]) -> Option<Definition<'a>> {
    let (head, rest) = statement.split_at(statement.iter().position(|word| word.text == "=")?);
    let ([qualifiers @ .., name], [_, value @ .., Word { text: ";", .. }]) = (head, rest) else {
        return None;
    };
    let has = |keyword| qualifiers.iter().any(|word| word.text == keyword);
    let is_constant = has("constexpr") || (has("const") && !value.iter().any(Word::is_name));
    let is_single = head.iter().all(Word::is_name) && value.iter().all(|word| word.text != ",");
    let value = value.first()?.start..value.last()?.end();
    (is_constant && is_single).then_some(Definition { name: name.text, value })
}

#[cfg(test)]
mod tests {
    use super::*;

    const SOURCE: &str = "\
        #define GUARD\n\
        #define CEIL(a, b) ((a + b - 1) / b)\n\
        #if WIDE\n\
        #define TILE 32 // The side.\n\
        #else\n\
        #  define TILE (4 * 4)\n\
        #endif\n\
        // constexpr int OLD = 1;\n\
        static constexpr unsigned int HALF = TILE / 2;\n\
        void f(const int n) {\n\
        const int row = threadIdx.x; const uint BK = 8;\n\
        const int a = 1, b = 2;\n\
        const char* text = \"const int c = 3;\";\n\
        }";

    #[test]
    fn only_constants_with_one_value_are_listed() {
        assert_eq!(constants(SOURCE), [("TILE", "32"), ("HALF", "TILE / 2"), ("BK", "8")]);
    }

    #[test]
    fn a_constant_is_changed_in_every_branch_and_nothing_else_is() {
        let expected = SOURCE.replace("TILE 32", "TILE 8").replace("(4 * 4)", "8");
        assert_eq!(with_constant(SOURCE, "TILE", "8"), Some(expected));
        assert_eq!(with_constant(SOURCE, "OLD", "8"), None);
    }
}
