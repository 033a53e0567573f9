//! Tests of the language, through whole programs.

mod fuzz;
mod host;
mod limits;
mod mistakes;
mod programs;
mod sources;

use std::path::{Path, PathBuf};

use cyclelab_cuda_lang::{Program, Sources};
use cyclelab_source::{Diagnostic, File};

type Built = Result<(Program, Vec<Diagnostic>), Vec<Diagnostic>>;

/// The most calls and turns of loops that a test's program may take.
const MAX_STEPS: u64 = 5_000_000;

fn build_with(text: &str, headers: &[File]) -> Built {
    let sources = Sources { entry: &File::from_text("test.cu", text), headers, architecture: 800 };
    cyclelab_cuda_lang::build(sources, "main")
}

fn build(text: &str) -> Built {
    build_with(text, &[])
}

/// What a program prints. It must build with no warning, and end with status 0.
fn output_of(built: Built) -> String {
    let (program, warnings) = built.unwrap_or_else(|errors| panic!("{errors:#?}"));
    assert_eq!(warnings, []);
    let (printed, status) = host::run(&program, MAX_STEPS);
    assert_eq!(status, Ok(0), "after printing:\n{printed}");
    printed
}

/// The path and the text of each `.cu` file in one of the folders of `tests`, in the order of their names.
fn files_in(folder: &str) -> Vec<(PathBuf, String)> {
    let entries =
        std::fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests").join(folder)).unwrap();
    let mut paths = Vec::from_iter(entries.map(|entry| entry.unwrap().path()));
    paths.retain(|path| path.extension().is_some_and(|extension| extension == "cu"));
    paths.sort();
    assert!(!paths.is_empty());
    paths.into_iter().map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Runs a test on a stack that leaves room for the callers of `build` in the 1 MB that Wasm has.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    let thread = std::thread::Builder::new().stack_size(768 << 10).spawn(test).unwrap();
    thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
}
