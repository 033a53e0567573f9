//! Bundle text, the VLIW machine's assembly language: one line is one bundle.
//!
//! `parse` builds a syntax tree, `expand` runs its constants, loops and macros into a program, and
//! `print` goes the other way. Both of the first two carry on past an error, to report several at once.

#![warn(missing_docs)]

mod ast;
mod constants;
mod expand;
mod memory;
mod parse;
mod print;
mod report;
mod span;
mod token;

pub use constants::{constants, set_constant};
use cyclelab_source::Diagnostic;
use cyclelab_vliw::{Config, Program};
pub use memory::Memory;
pub use print::print;

use self::expand::Expanded;

/// How deep expressions, blocks and macro calls may each nest.
pub const DEEPEST_NESTING: u32 = 64;
/// How many statements, loop turns and expression nodes one expansion may evaluate.
pub const MAX_STEPS: u64 = 100_000_000;

/// The words with a meaning at the start of a statement, each with its line of help for the editor.
pub const KEYWORDS: [(&str, &str); 16] = [
    ("const", "const NAME = value: a number, string or list, known when assembling."),
    ("scratch", "scratch a, v[8], rows[4][8]: names the next free scratch words. `@ 100` picks the address."),
    ("temp", "temp a, v[8]: like `scratch`, but inside `pack`, which finds a place for each value."),
    (
        "assume",
        "assume a in 0..100: promises the packer a range for a word or an array. Every run checks it.",
    ),
    ("macro", "macro name(a, b) { … }: statements to expand at each call."),
    ("for", "for i in 0..4 { … }: the body, once for each value, one after another. `by 8` sets the stride."),
    ("each", "each i in 0..4 { … }: like `for`, but the copies run side by side in the same bundles."),
    ("together", "together { … }: its lines run side by side, as if joined by `;`."),
    ("if", "if condition { … } else { … }: chosen when assembling."),
    ("else", "The other branch of an `if`."),
    (
        "pack",
        "pack { … }: written in order, and bundled by the packer. With no block, the rest of the file. `pack engines` also lets it choose engines.",
    ),
    ("region", "region \"name\" { … }: labels these slots in the profiler."),
    ("assert", "assert condition, \"message\": stops the assembly if the condition is 0."),
    ("idle", "A bundle that does nothing and costs a cycle. `idle 3` is three of them."),
    ("free", "A bundle that does nothing and costs nothing, but has an index for jumps."),
    ("raw", "raw {\"alu\": […]}: one bundle as JSON, unchecked until it runs."),
];

/// What [`assemble`] gives: the program, if the text has no errors, and every problem found.
pub struct Assembled {
    /// The program, or `None` if any diagnostic is an error. Its `pack` blocks are marked, but not yet
    /// packed.
    pub program: Option<Program>,
    /// The errors and then the warnings, each in order of their place in the text.
    pub diagnostics: Vec<Diagnostic>,
    /// Warnings of what is often a slip but may be meant, to be shown only if the program turns out wrong.
    pub slips: Vec<Diagnostic>,
}

/// Assembles bundle text for the machine `config`. `file` names the text in diagnostics and origins. The text
/// may use, or redefine, each of the constants in `predefined`.
pub fn assemble(file: &str, text: &str, config: &Config, predefined: &[(String, i64)]) -> Assembled {
    assemble_with(file, text, config, predefined, None)
}

/// Like [`assemble`], but quicker if most of the text's lines were in the last one that `memory` was given.
pub fn assemble_again(
    file: &str,
    text: &str,
    config: &Config,
    predefined: &[(String, i64)],
    memory: &mut Memory,
) -> Assembled {
    let is_remembered = text.len() <= memory::MAX_TEXT_BYTES;
    assemble_with(file, text, config, predefined, is_remembered.then_some(memory))
}

fn assemble_with(
    file: &str,
    text: &str,
    config: &Config,
    predefined: &[(String, i64)],
    memory: Option<&mut Memory>,
) -> Assembled {
    if let Err(refusal) = cyclelab_source::check_program_bytes(file, text.len() as u64) {
        return Assembled { program: None, diagnostics: vec![*refusal], slips: Vec::new() };
    }
    let mut tree = parse::parse(text, memory.as_deref());
    let symbols: Vec<_> =
        predefined.iter().map(|(name, value)| (tree.symbols.intern(name), *value)).collect();
    let Expanded { program, mut report, slips, lines } =
        expand::expand(file, &tree, config, &symbols, memory.is_some());
    match (memory, lines) {
        (Some(memory), None) => {
            *memory = Memory::default();
            return assemble_with(file, text, config, predefined, Some(memory));
        }
        (Some(memory), Some(lines)) => {
            memory.lines = lines.into_iter().map(|line| (line.text.clone(), line)).collect();
        }
        (None, _) => {}
    }
    report.absorb(tree.report);
    let diagnostics = report.into_diagnostics(file, text);
    Assembled {
        program: Some(program).filter(|_| !diagnostics.iter().any(Diagnostic::is_error)),
        diagnostics,
        slips: slips.into_diagnostics(file, text),
    }
}
