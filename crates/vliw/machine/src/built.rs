//! What building a source gives.

use cyclelab_source::Diagnostic;
use cyclelab_vliw::Program;

/// A program that has been built.
pub struct Built {
    /// The program, with every macro expanded.
    pub program: Program,
    /// The warnings from building it.
    pub warnings: Vec<Diagnostic>,
    /// Warnings that are shown only if the program turns out wrong, which they may then explain.
    pub slips: Vec<Diagnostic>,
}

/// A program that has been built, or the diagnostics of a source that does not build.
pub(crate) type BuildResult = Result<Built, Vec<Diagnostic>>;

impl From<Program> for Built {
    fn from(program: Program) -> Self {
        Self { program, warnings: Vec::new(), slips: Vec::new() }
    }
}
