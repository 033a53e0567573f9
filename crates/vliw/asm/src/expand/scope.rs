//! What each name stands for. A macro's body sees its own names and the top level's, not its caller's.

use super::value::Value;
use crate::ast::Symbol;

/// The depth of the top level. Predefined names lie below it.
const TOP_LEVEL: usize = 1;

pub(super) struct Scopes {
    /// For each symbol, its definitions with their depths, innermost last.
    definitions: Vec<Vec<(usize, Value)>>,
    defined: Vec<Symbol>,
    /// For each open scope, how many symbols were defined before it.
    open: Vec<usize>,
    /// The depth at which the innermost macro's body begins.
    pub macro_depth: usize,
}

impl Scopes {
    pub fn new(symbols: usize) -> Self {
        Self { definitions: vec![Vec::new(); symbols], defined: Vec::new(), open: Vec::new(), macro_depth: 0 }
    }

    pub fn depth(&self) -> usize {
        self.open.len()
    }

    pub fn is_top_level(&self) -> bool {
        self.depth() == TOP_LEVEL
    }

    pub fn enter(&mut self) {
        self.open.push(self.defined.len());
    }

    pub fn leave(&mut self) {
        for symbol in self.defined.drain(self.open.pop().unwrap_or_default()..) {
            self.definitions[symbol.0 as usize].pop();
        }
    }

    /// Defines a name in the innermost scope. Gives `false`, and changes nothing, if that scope already has
    /// it.
    pub fn define(&mut self, symbol: Symbol, value: Value) -> bool {
        let (depth, definitions) = (self.open.len(), &mut self.definitions[symbol.0 as usize]);
        let is_new = definitions.last().is_none_or(|(last, _)| *last != depth);
        if is_new {
            definitions.push((depth, value));
            self.defined.push(symbol);
        }
        is_new
    }

    pub fn get(&self, symbol: Symbol) -> Option<&Value> {
        let is_visible = |(depth, _): &&(usize, Value)| *depth >= self.macro_depth || *depth <= TOP_LEVEL;
        self.definitions[symbol.0 as usize].iter().rev().find(is_visible).map(|(_, value)| value)
    }

    pub fn visible(&self) -> impl Iterator<Item = Symbol> {
        self.defined.iter().copied().filter(|&symbol| self.get(symbol).is_some())
    }
}
