//! Gives scratch names their addresses.

use cyclelab_source::Diagnostic;
use cyclelab_source::words::{count, grouped};
use cyclelab_vliw::{Config, FIRST_TEMPORARY, ScratchName, limits};

use super::value::Value;
use super::{Expander, Result};
use crate::ast::Declaration;

#[derive(Default)]
pub(super) struct Allocator {
    /// The first word past everything declared so far.
    next: u32,
    pub names: Vec<ScratchName>,
    pub aliases: Vec<ScratchName>,
    /// Whether `scratch` in a macro, inside `pack`, declares a temporary.
    pub frees_macros: bool,
    /// Whether there has been such a declaration.
    has_packed_macro: bool,
    is_full: bool,
}

impl Allocator {
    /// Whether scratch ran out, and might not have with [`Self::frees_macros`].
    pub fn needs_macros_freed(&self) -> bool {
        self.is_full && self.has_packed_macro
    }

    /// Records `name` as another name for `value`, if that is a word or an array of scratch.
    pub fn alias(&mut self, name: &str, value: &Value) {
        if let Value::Scratch { address: address @ ..FIRST_TEMPORARY, dimensions } = value {
            let words = dimensions.iter().product();
            self.aliases.push(ScratchName { name: name.to_owned(), start: *address, words });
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
    pub(super) fn allocate(&mut self, declaration: &Declaration, is_temporary: bool) -> Result<Value> {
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
        let is_of_packed_macro =
            !self.calls.is_empty() && self.open_pack.is_some() && declaration.address.is_none();
        self.scratch.has_packed_macro |= is_of_packed_macro;
        if is_temporary || (is_of_packed_macro && self.scratch.frees_macros) {
            let address = self.allocate_temporary(declaration, words)?;
            return Ok(Value::Scratch { address, dimensions: dimensions.into() });
        }
        let start = self.number_or(declaration.address.as_ref(), self.scratch.next.into())?;
        let size = self.config.scratch_words;
        if start < 0 || start.saturating_add(words.into()) > size.into() {
            self.scratch.is_full = true;
            let hint = if self.scopes.depth() > 1 {
                "A declaration in a loop or a macro takes new words each time. Move it outside, or inside `pack` use `temp`."
            } else {
                "Keep less in scratch at once, or inside `pack` use `temp`."
            };
            let (words, size) = (count(words, "word"), grouped(size));
            let message =
                format!("out of scratch: `{name}` needs {words} from word {start}; the machine has {size}");
            return self.fail(declaration.name.span, "out-of-scratch", message, hint);
        }
        let address = start as u32;
        // Whether a number is a slip depends on whether any word has a name.
        self.remembering.depend_on(true);
        self.scratch.next = self.scratch.next.max(address + words);
        self.scratch.name(name.to_owned(), address, &dimensions);
        Ok(Value::Scratch { address, dimensions: dimensions.into() })
    }

    /// Gives a temporary its address. No two share one, so that reading one that is unwritten can be told.
    fn allocate_temporary(&mut self, declaration: &Declaration, words: u32) -> Result<u32> {
        let Declaration { name, address, .. } = declaration;
        if let Some(address) = address {
            let hint = "Leave it to the packer, or use `scratch`.";
            return self.fail(address.span, "temporary", "a temporary has no address of its own", hint);
        }
        let start = self.program.names.temporaries.last().map_or(FIRST_TEMPORARY, ScratchName::end);
        if words > limits::TEMPORARY_WORDS - (start - FIRST_TEMPORARY) {
            let limit = grouped(limits::TEMPORARY_WORDS);
            let message = format!("the temporaries have over {limit} words, which is the limit");
            return self.refuse(name.span, message);
        }
        let name = self.tree.symbols.name(name.symbol).to_owned();
        self.program.names.temporaries.push(ScratchName { name, start, words });
        Ok(start)
    }
}
