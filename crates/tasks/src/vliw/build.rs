//! From a file of bundle text or JSON to a program.

use cyclelab_source::{Diagnostic, File, Language};
use cyclelab_vliw::{Config, json};
pub use cyclelab_vliw_asm::Assembled as Built;

/// Python is not built here, since only the caller has an interpreter to run it with.
pub fn build(file: &File, machine: &Config, constants: &[(String, i64)]) -> Built {
    let read = match (file.text(), file.language()) {
        (Some(text), Language::BundleText) => {
            return cyclelab_vliw_asm::assemble(&file.name, text, machine, constants);
        }
        (Some(text), Language::Literal) => json::read(&file.name, text).map_err(|error| *error),
        (Some(_), Language::Python) => Err(Diagnostic::error(
            "language",
            format!("{} is Python, which needs a task to be built for", file.name),
        )),
        (None, _) => Err(Diagnostic::error("not-text", format!("{} is not a text file", file.name))
            .hint("A program is bundle text, JSON or Python.")),
    };
    match read {
        Ok(program) => Built { program: Some(program), diagnostics: Vec::new() },
        Err(error) => Built { program: None, diagnostics: vec![error] },
    }
}
