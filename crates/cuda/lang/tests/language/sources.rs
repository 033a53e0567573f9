//! Headers, entry points, and the exact places of errors.

use cyclelab_cuda_lang::{Scalar, Sources, expanded_tokens};
use cyclelab_source::{File, Place};

use crate::{build, build_with, output_of};

#[test]
fn a_header_is_found_beside_its_includer_and_read_once() {
    let headers = [
        File::from_text("size.h", "#define SIZE 1"),
        File::from_text("kernels/size.h", "#ifndef SIZE\n#define SIZE 2\n#endif"),
        File::from_text("kernels/all.cuh", "#pragma once\n#include \"size.h\"\nint size = SIZE;"),
    ];
    let text = "#include \"kernels/all.cuh\"\n#include <all.cuh>\nint main() { printf(\"%d\", size); }";
    assert_eq!(output_of(build_with(text, &headers)), "2");
}

#[test]
fn a_mistake_in_a_header_matters_only_if_its_function_is_used() {
    let headers = [File::from_text("helpers.h", "\nint broken() { return missing; }")];
    let place = Place { file: "helpers.h".to_owned(), line: 2, columns: Some((22, 29)) };
    let (_, warnings) = build_with("#include \"helpers.h\"\nint main() {}", &headers).ok().unwrap();
    assert_eq!((warnings.len(), warnings[0].place()), (1, Some(&place)));
    let errors = build_with("#include \"helpers.h\"\nint main() { broken(); }", &headers).err().unwrap();
    assert_eq!((errors.len(), errors[0].place(), errors[0].is_error()), (1, Some(&place), true));
}

#[test]
fn columns_count_characters_whatever_the_encoding() {
    for text in ["int main() {\n\t/* é */ nothing;\n}", "\u{FEFF}int main() {\r\n\t/* é */ nothing;\r\n}"] {
        let place = Place { file: "test.cu".to_owned(), line: 2, columns: Some((9, 16)) };
        assert_eq!(build(text).err().unwrap()[0].places, [place]);
    }
}

#[test]
fn any_host_function_can_be_the_entry_point() {
    let entry = File::from_text("task.cu", "extern \"C\" void solve(const float* __restrict__ in, int n) {}");
    let sources = Sources { entry: &entry, headers: &[], architecture: 800 };
    let (program, _) = cyclelab_cuda_lang::build(sources, "solve").ok().unwrap();
    let parameters = &program.functions[program.entry].parameters;
    let described =
        Vec::from_iter(parameters.iter().map(|it| (&*it.name, it.scalar, it.pointee, it.is_restricted)));
    assert_eq!(described, [("in", Scalar::U64, Some(Scalar::F32), true), ("n", Scalar::I32, None, false)]);
    assert_eq!(cyclelab_cuda_lang::build(sources, "main").err().unwrap()[0].code, "no-entry");
}

#[test]
fn expanded_tokens_have_no_comments_or_macros() {
    let entry = File::from_text("test.cu", "#define N __CUDA_ARCH__\nint /* the size */ n = N;");
    let tokens = expanded_tokens(Sources { entry: &entry, headers: &[], architecture: 750 });
    assert_eq!(tokens.unwrap(), ["int", "n", "=", "750", ";"]);
}
