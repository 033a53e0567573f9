//! Which file an `#include` means, and which headers the runtime stands for.

use cyclelab_source::File;

/// How the system headers start that people also write in quotes.
const SYSTEM_HEADERS: &str = "cuda device_ std math assert time string float limits sys/ cublas vector_ \
    iostream cooperative_groups torch/";
/// The headers of C and of CUDA that the runtime stands for, without their `.h`.
const STANDARD_HEADERS: &str = "assert ctype errno float getopt inttypes limits malloc math memory stdarg stdbool \
    stddef stdint stdio stdlib string time unistd cooperative_groups cuda cuda_bf16 cuda_fp16 cuda_profiler_api \
    cuda_runtime cuda_runtime_api device_functions device_launch_parameters math_constants vector_functions \
    vector_types";

/// Whether a path that is written in quotes is likely to be a system header's all the same.
pub(super) fn is_like_system_header(path: &str) -> bool {
    SYSTEM_HEADERS.split(' ').any(|start| path.starts_with(start)) && !path.ends_with(".cuh")
}

/// Whether a header is sure to be one of C's, C++'s or CUDA's own. Those of C++ have no extension.
pub(super) fn is_standard_header(path: &str) -> bool {
    let is_listed = |stem| STANDARD_HEADERS.split(' ').any(|listed| listed == stem);
    !path.contains('.') || path.starts_with("sys/") || path.strip_suffix(".h").is_some_and(is_listed)
}

/// The one of `files` that an `#include` of `path` means, in the file called `includer`: the one beside the
/// includer, or else any whose path ends so.
pub fn find_header<'a>(
    mut files: impl Iterator<Item = &'a File> + Clone,
    includer: &str,
    path: &str,
) -> Option<&'a File> {
    let path = path.replace('\\', "/");
    let mut parts = Vec::from_iter(includer.split('/'));
    parts.pop();
    for part in path.split('/') {
        match part {
            "." => {}
            ".." => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    let beside = parts.join("/");
    let ending = format!("/{}", path.trim_start_matches(['.', '/'])).to_lowercase();
    let exact = files.clone().find(|file| file.name == beside);
    exact.or_else(|| files.find(|file| format!("/{}", file.name).to_lowercase().ends_with(&ending)))
}
