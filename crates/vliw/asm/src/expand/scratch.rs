//! Gives scratch names their addresses.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::{count, grouped};
use cyclelab_vliw::{Config, ScratchName};

use super::value::Value;
use super::{Expander, Result};
use crate::ast::Declaration;

#[derive(Default)]
pub(super) struct Allocator {
    /// The first word past everything declared so far.
    next: u32,
    pub names: Vec<ScratchName>,
    pub aliases: Vec<ScratchName>,
}

impl Allocator {
    /// Records `name` as another name for `value`, if that is a word or an array of scratch.
    pub fn alias(&mut self, name: &str, value: &Value) {
        if let Value::Scratch { address, dimensions } = value {
            self.aliases.push(ScratchName {
                name: name.to_owned(),
                start: *address,
                words: dimensions.iter().product(),
            });
        }
    }

    /// Records the name of a word or an array. Each innermost row of an array gets a name of its own, such as
    /// `v[2]`.
    fn name(&mut self, name: String, start: u32, dimensions: &[u32]) {
        match dimensions {
            // Only names pinned on top of each other in a loop get this far, and they say nothing new.
            _ if self.names.len() >= Config::LARGEST.scratch_words as usize => {}
            [] | [_] => self.names.push(ScratchName { name, start, words: dimensions.iter().product() }),
            [rows, inner @ ..] => {
                let stride: u32 = inner.iter().product();
                (0..*rows).for_each(|row| self.name(format!("{name}[{row}]"), start + row * stride, inner));
            }
        }
    }
}

impl Expander<'_> {
    pub(super) fn allocate(&mut self, declaration: &Declaration) -> Result<Value> {
        let name = self.tree.symbols.name(declaration.name.symbol);
        let mut dimensions = Vec::new();
        for dimension in &declaration.dimensions {
            let length = self.number(dimension)?;
            if length < 1 {
                let message = format!("an array needs at least one word, not {length}");
                return Err(self.error(dimension.span, || Diagnostic::error("array-length", message)));
            }
            dimensions.push(u32::try_from(length).unwrap_or(u32::MAX));
        }
        let words = dimensions.iter().fold(1u32, |words, &length| words.saturating_mul(length));
        let start = declaration
            .address
            .as_ref()
            .map_or(Ok(self.scratch.next.into()), |address| self.number(address))?;
        let size = self.config.scratch_words;
        if start < 0 || start.saturating_add(words.into()) > size.into() {
            let hint = if self.scopes.depth() > 1 {
                "A declaration in a loop or a macro takes new words each time. Move it outside."
            } else {
                "Reuse temporaries, or keep less in scratch at once."
            };
            let (words, size) = (count(words, "word"), grouped(size));
            let message =
                format!("out of scratch: `{name}` needs {words} from word {start}; the machine has {size}");
            return Err(
                self.error(declaration.name.span, || Diagnostic::error("out-of-scratch", message).hint(hint))
            );
        }
        let address = start as u32;
        self.scratch.next = self.scratch.next.max(address + words);
        self.scratch.name(name.to_owned(), address, &dimensions);
        Ok(Value::Scratch { address, dimensions: dimensions.into() })
    }
}
