//! What can be told from the name of a device's kernel or copy.

use crate::operators::Kind;

fn mentions(name: &str, words: &[&str]) -> bool {
    words.iter().any(|word| name.contains(word))
}

/// Whether a kernel is a collective or a send, of NVIDIA's library or of its likes.
pub(crate) fn is_communication(name: &str) -> bool {
    mentions(name, &["nccl", "rccl", "mscclKernel", "nvshmem", "cross_device_reduce"])
}

/// Whether a copy crosses between the host and a device.
pub(crate) fn is_host_copy(name: &str) -> bool {
    mentions(name, &["HtoD", "DtoH", "HostToDevice", "DeviceToHost", "H2D", "D2H"])
}

/// Whether a matmul's kernel runs on tensor cores when its tensors are float32.
pub(crate) fn is_tf32(name: &str) -> bool {
    mentions(name, &["tf32", "_s1688gemm"])
}

/// Whether a matmul's kernel multiplies float32 without tensor cores.
pub(crate) fn is_float32(name: &str) -> bool {
    mentions(name, &["sgemm", "scudnn", "_f32f32_f32f32"])
}

/// What a kernel does, for one that no operator is known to have launched.
pub(crate) fn kind(name: &str) -> Option<Kind> {
    [
        (Kind::Attention, &["flash_fwd", "flash_bwd", "fmha"][..]),
        (Kind::Matmul, &["gemm", "gemv", "nvjet", "Cijk_"]),
        (Kind::Elementwise, &["elementwise_kernel"]),
        (Kind::Softmax, &["softmax_warp", "SoftMax"]),
    ]
    .into_iter()
    .find_map(|(kind, words)| mentions(name, words).then_some(kind))
}

/// A kernel's C++ name without its return type, its commonest namespaces and its parameters.
pub(crate) fn short_name(name: &str) -> String {
    let Some(function) = name.strip_prefix("void ") else { return name.to_owned() };
    let function = function.replace("(anonymous namespace)::", "").replace("at::native::", "");
    let mut depth = 0;
    let parameters = function.find(|character| {
        depth += i32::from(character == '<') - i32::from(character == '>');
        character == '(' && depth == 0
    });
    function[..parameters.unwrap_or(function.len())].to_owned()
}
