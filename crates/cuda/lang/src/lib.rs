//! CUDA C++, as courses and tutorials write it: from source files to a typed [`Program`].
//!
//! The parser is this crate's own. Clang does not build for Wasm, and a grammar such as tree-sitter's gives a
//! tree with no types, from which C++ cannot be told apart: `a<b>(c)` needs to know what `a` is.
//!
//! Parsing and checking are one pass. A function's body is read when the function is first used, and a
//! template's tokens are read again for each instance.

#![warn(missing_docs)]

mod arithmetic;
mod builtin;
#[macro_use]
mod error;
mod interpret;
mod parse;
mod preprocess;
mod program;
mod scalar;
mod token;

pub use arithmetic::{Binary, Unary};
pub use builtin::{Atomic, Builtin, HostCall, Shuffle, Vote};
use cyclelab_source::{Diagnostic, File};
pub use error::{Error, Fallible, Site};
pub use interpret::{Environment, Interpreter, Stack};
pub use preprocess::find_header;
pub use program::{
    Access, Address, Expr, Function, FunctionId, Global, Label, Launch, Layout, Loop, Node, Parameter,
    Program, Slot, Space, Statement,
};
pub use scalar::Scalar;
pub use token::{Word, words};

/// What a program is built from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    /// The `.cu` file.
    pub entry: &'a File,
    /// The files that it may include.
    pub headers: &'a [File],
    /// The value of `__CUDA_ARCH__`, such as 800.
    pub architecture: u32,
}

/// Builds the program that starts at the function `entry_point`, and gives it with any warnings.
pub fn build(sources: Sources, entry_point: &str) -> Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>> {
    let mut files = Vec::new();
    let source =
        preprocess::preprocess(sources, &mut files).map_err(|error| vec![error.diagnostic(&files)])?;
    parse::parse(source, files, entry_point)
}

/// The text of each token once macros are expanded and headers included, with comments gone.
pub fn expanded_tokens(sources: Sources) -> Option<Vec<String>> {
    let tokens = preprocess::preprocess(sources, &mut Vec::new()).ok()?.tokens;
    Some(
        tokens
            .iter()
            .filter(|token| !token.site.is_in_runtime() && token.kind != token::Kind::End)
            .map(|token| token.text.to_string())
            .collect(),
    )
}
