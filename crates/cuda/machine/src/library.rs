//! Each task's guide and ready-made kernels, from its folder of `content/kernels`.

use cyclelab_machine::Kernel;

/// What a person reads and opens for one task.
pub(crate) struct Content {
    /// The text of its `guide.md`.
    pub guide: &'static str,
    /// Its kernels, the starter first.
    pub kernels: &'static [Kernel],
}

/// Makes the [`Content`] of a folder. Each kernel is given by the number and the name in its file's name.
macro_rules! content {
    ($folder:literal: $($number:literal $name:literal),+) => {
        Content {
            guide: include_str!(concat!("../content/kernels/", $folder, "/guide.md")),
            kernels: &[$(Kernel {
                name: $name,
                file_name: concat!($name, ".cu"),
                text: include_str!(concat!("../content/kernels/", $folder, "/", $number, "-", $name, ".cu")),
            }),+],
        }
    };
}

pub(crate) const VECTOR_ADD: Content =
    content!("vector-add": 0 "starter", 1 "chunks", 2 "coalesced", 3 "float4", 4 "unguarded");
pub(crate) const REDUCE: Content =
    content!("reduce": 0 "starter", 1 "tree", 2 "halving", 3 "shuffles", 4 "coarsened");
pub(crate) const TRANSPOSE: Content =
    content!("transpose": 0 "starter", 1 "shared", 2 "padded", 3 "coarsened");
pub(crate) const MATMUL: Content =
    content!("matmul": 0 "starter", 1 "coalesced", 2 "shared", 3 "registers", 4 "float4", 5 "prefetched");
pub(crate) const SOFTMAX: Content = content!("softmax": 0 "starter", 1 "warp", 2 "block", 3 "registers");
pub(crate) const CONV2D: Content =
    content!("conv2d": 0 "starter", 1 "constant", 2 "shared", 3 "registers", 4 "float4");
pub(crate) const CUSTOM: Content = content!("custom": 0 "starter");
