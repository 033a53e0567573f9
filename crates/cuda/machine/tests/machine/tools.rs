//! Recognising a file's task, and writing its headers into it.

use cyclelab_cuda_lang::{Sources, expanded_tokens};
use cyclelab_cuda_machine::{Cuda, CudaSimulator};
use cyclelab_machine::{Machine, Simulator, Source};
use cyclelab_source::{File, Language};

use crate::{ADD, CATALOG, problem};

#[test]
fn each_library_kernel_is_recognised_from_any_task_that_is_called_otherwise() {
    for task in Cuda.tasks() {
        let open =
            CATALOG.task(if task.id == "cuda-reduce" { "cuda-matmul" } else { "cuda-reduce" }).unwrap();
        for kernel in task.kernels {
            assert_eq!(CATALOG.likely_task(&kernel.file(), open).id, task.id, "{}", kernel.name);
        }
    }
}

#[test]
fn the_open_task_stays_unless_the_file_says_otherwise() {
    let likely = |source: &str, open| {
        CATALOG.likely_task(&File::from_text("a.cu", source), CATALOG.task(open).unwrap()).id
    };
    let both = format!("{ADD}\nint main() {{}}");
    assert_eq!(likely(&both, "cuda-custom"), "cuda-custom");
    assert_eq!(likely(&both, "cuda-reduce"), "cuda-vector-add");
    assert_eq!(likely("#include \"mine.cuh\" // int main()", "cuda-reduce"), "cuda-reduce");
    assert_eq!(likely("void solve(float* x, float y[], int r, int c);", "cuda-softmax"), "cuda-softmax");
}

#[test]
fn a_program_with_its_headers_written_in_has_the_same_tokens() {
    let files = [
        (
            "main.cu",
            "#include <stdio.h>\n#if 0\n#include \"lib/once.h\"\n#endif\n#include \"lib/a.h\" // First.\n\
             /*\n#include \"lib/twice.h\"\n*/\n#include \"lib/once.h\"\n#include \"lib/once.h\"\n\
             int main() { return A + once\n#include \"TWICE.h\"\n#include \"lib/twice.h\"\n; }",
        ),
        ("lib/a.h", "#ifndef A\n#define A 1\n#include \"once.h\"\n#endif"),
        ("lib/once.h", "#pragma once\n#include \"../lib/a.h\"\nconst int once = 2;"),
        ("lib/twice.h", "+ 3 // With no end of line."),
        ("unused.h", "const int secret = 4;"),
    ]
    .map(|(name, text)| File::from_text(name, text));
    let source = Source { others: &files[1..], ..Source::from(&files[0]) };
    let text = CudaSimulator.convert(&problem("custom", &[]), source, Language::Cuda, true).unwrap().text;
    let tokens = |entry, headers| expanded_tokens(Sources { entry, headers, architecture: 800 }).unwrap();
    let whole = File::from_text("whole.cu", text.as_str());
    assert_eq!(tokens(&whole, &[]), tokens(&files[0], &files[1..]), "{text}");
    assert!(!text.contains("secret"));
}
