//! The operators whose work is known, by name.
//!
//! Only those that do the work themselves are listed. `aten::linear` is not, since it calls `aten::addmm`, so
//! each FLOP is counted once.

/// What sort of work an operator does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    Matmul,
    Convolution,
    Attention,
    Elementwise,
    Softmax,
    Copy,
    Communication,
    /// A kernel that `torch.compile` generated.
    Generated,
    /// A reduction, a norm, a pool, a fill or a look-up.
    Other,
}

/// How an operator's FLOPs and bytes follow from its inputs. Numbers are positions among its arguments.
#[derive(Clone, Copy)]
pub(crate) enum Formula {
    /// Its operands are at `left` and after it. Any tensor before them is added to the product.
    Matmul { left: usize },
    /// It has the arguments of `aten::convolution`.
    Convolution,
    /// It has the arguments of `aten::convolution_backward`.
    ConvolutionBackward,
    /// Attention in one kernel, which does half of the work if the argument at `causal` is true.
    Attention { causal: usize },
    /// The gradients of [`Self::Attention`]. Its first argument is the gradient of the output.
    AttentionBackward { causal: usize },
    /// It has one result for each element of its first `arity` arguments, which are broadcast.
    Elementwise { arity: usize },
    /// It is elementwise in two arguments, and its results are booleans.
    Comparison,
    /// It reads each of its tensors, and writes `writes` tensors like the first. It spends `flops` on each
    /// element of the first.
    Pass { flops: f64, writes: f64 },
    /// It reads rows of its first argument, at the indices in its second.
    Embedding,
    /// A trace does not record enough to tell.
    Unknown,
}

/// What is known of an operator.
#[derive(Clone, Copy)]
pub(crate) struct Description {
    pub kind: Kind,
    pub formula: Formula,
}

const UNARY: &str = "abs ceil clamp clamp_max clamp_min cos elu erf exp exp2 expm1 floor gelu hardsigmoid hardswish \
    hardtanh isinf isnan isneginf leaky_relu log log1p log2 logical_not bitwise_not mish nan_to_num neg reciprocal \
    relu round rsqrt sigmoid sign silu sin softplus sqrt tanh threshold tril triu";
const BINARY: &str = "add sub rsub mul div pow maximum minimum remainder fmod floor_divide lerp masked_fill \
    bitwise_and bitwise_or bitwise_xor elu_backward gelu_backward hardswish_backward hardtanh_backward \
    leaky_relu_backward native_dropout_backward sigmoid_backward silu_backward tanh_backward threshold_backward";
const TERNARY: &str = "where addcmul addcdiv";
const COMPARISONS: &str = "eq ne lt le gt ge logical_and logical_or";
const REDUCTIONS: &str = "sum mean amax amin max min argmax argmin prod all any var std var_mean norm \
    linalg_vector_norm max_pool2d_with_indices avg_pool2d _adaptive_avg_pool2d";
const NORMS: &str = "native_layer_norm native_batch_norm native_group_norm cudnn_batch_norm miopen_batch_norm \
    _native_batch_norm_legit _native_batch_norm_legit_no_training _fused_rms_norm";

fn is_in(list: &str, name: &str) -> bool {
    list.split_whitespace().any(|listed| listed == name)
}

/// Looks an operator up by the name that a trace gives it.
pub(crate) fn describe(name: &str) -> Option<Description> {
    let (kind, formula) = match name.strip_prefix("aten::") {
        // A last underscore marks the form that works in place.
        Some(name) => describe_aten(name.strip_suffix('_').unwrap_or(name))?,
        // A template's kernel multiplies matrices, in sizes that its arguments do not tell apart.
        None if name.starts_with("triton_tem_") => (Kind::Generated, Formula::Unknown),
        // The tensors of any other are its results as well as its inputs.
        None if name.starts_with("triton_") => (Kind::Generated, Formula::Pass { flops: 0.0, writes: 0.0 }),
        None if ["c10d::", "gloo:", "nccl:", "record_param_comms"].iter().any(|it| name.starts_with(it)) => {
            (Kind::Communication, Formula::Unknown)
        }
        None => return None,
    };
    Some(Description { kind, formula })
}

fn describe_aten(name: &str) -> Option<(Kind, Formula)> {
    use Formula::{Attention, AttentionBackward, Elementwise, Matmul, Pass};
    Some(match name {
        "mm" | "bmm" | "mv" | "dot" | "_int_mm" | "_scaled_mm" => (Kind::Matmul, Matmul { left: 0 }),
        "addmm" | "baddbmm" | "addmv" | "_addmm_activation" => (Kind::Matmul, Matmul { left: 1 }),
        "convolution" | "_convolution" => (Kind::Convolution, Formula::Convolution),
        "convolution_backward" => (Kind::Convolution, Formula::ConvolutionBackward),
        _ if let Some(backend) = name.strip_prefix("_scaled_dot_product_") => {
            let formula = match backend {
                "flash_attention" | "flash_attention_for_cpu" => Attention { causal: 4 },
                "efficient_attention" | "cudnn_attention" => Attention { causal: 6 },
                "flash_attention_for_cpu_backward" => AttentionBackward { causal: 7 },
                "flash_attention_backward" | "efficient_attention_backward" => {
                    AttentionBackward { causal: 11 }
                }
                "cudnn_attention_backward" => AttentionBackward { causal: 14 },
                // The fallback is made of matmuls and a softmax, which count for themselves.
                _ => return None,
            };
            (Kind::Attention, formula)
        }
        "_softmax" => (Kind::Softmax, Pass { flops: 5.0, writes: 1.0 }),
        "_log_softmax" => (Kind::Other, Pass { flops: 5.0, writes: 1.0 }),
        "_softmax_backward_data" | "_log_softmax_backward_data" => {
            (Kind::Other, Pass { flops: 4.0, writes: 1.0 })
        }
        "native_dropout" => (Kind::Elementwise, Elementwise { arity: 1 }),
        "copy" => (Kind::Copy, Pass { flops: 0.0, writes: 0.0 }),
        "cat" => (Kind::Copy, Formula::Unknown),
        "fill" | "zero" => (Kind::Other, Pass { flops: 0.0, writes: 0.0 }),
        "embedding" => (Kind::Other, Formula::Embedding),
        _ if is_in(UNARY, name) => (Kind::Elementwise, Elementwise { arity: 1 }),
        _ if is_in(BINARY, name) => (Kind::Elementwise, Elementwise { arity: 2 }),
        _ if is_in(TERNARY, name) => (Kind::Elementwise, Elementwise { arity: 3 }),
        _ if is_in(COMPARISONS, name) => (Kind::Elementwise, Formula::Comparison),
        _ if is_in(REDUCTIONS, name) => (Kind::Other, Pass { flops: 1.0, writes: 0.0 }),
        _ if is_in(NORMS, name.trim_end_matches("_backward")) => {
            (Kind::Other, Pass { flops: 8.0, writes: 1.0 })
        }
        _ => return None,
    })
}
