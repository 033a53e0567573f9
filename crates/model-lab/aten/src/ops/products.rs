//! Matrix products, convolutions and attention.

use cyclelab_graph::Element;
use cyclelab_graph::onnx::Attribute;

use super::arithmetic::times;
use super::movement::{is_in_triangle, repeat_each};
use super::views::swap_axes;
use super::{Operator, op, refuse_if};
use crate::builder::{Arguments, Builder, Lowering, TensorId};

pub(super) const OPERATORS: &[Operator] = &[
    op("matmul", "self other", |b, a| Ok(b.op("MatMul", &[a.input()?, a.tensor("other")?]))),
    op("mm bmm", "self mat2", |b, a| Ok(b.op("MatMul", &[a.input()?, a.tensor("mat2")?]))),
    op("linear", "self weight bias", linear),
    op("addmm", "self mat1 mat2 beta alpha", addmm),
    op("baddbmm", "self batch1 batch2 beta alpha", baddbmm),
    op("outer", "self vec2", |b, a| {
        Ok(b.op("Mul", &[b.op("Unsqueeze", &[a.input()?, b.ints([1])]), a.tensor("vec2")?]))
    }),
    op("einsum", "equation tensors path", |b, a| {
        let equation = a.text("equation").ok_or("it has no equation")?.replace(' ', "");
        Ok(b.op_with("Einsum", &a.tensors("tensors")?, vec![Attribute::of_text("equation", &equation)]))
    }),
    op("conv1d conv2d conv3d", "self weight bias stride padding dilation groups", |b, a| {
        convolve(b, a, false)
    }),
    op(
        "conv_transpose1d conv_transpose2d",
        "self weight bias stride padding output_padding groups dilation",
        |b, a| convolve(b, a, true),
    ),
    op("convolution", "self weight bias stride padding dilation transposed output_padding groups", |b, a| {
        convolve(b, a, a.flag("transposed"))
    }),
    op(
        "scaled_dot_product_attention",
        "query key value attn_mask dropout_p is_causal scale enable_gqa",
        attend,
    ),
];

fn linear(b: &Builder, a: &Arguments) -> Lowering {
    let (x, weight, bias) = (a.input()?, a.tensor("weight")?, a.optional_tensor("bias")?);
    if b.rank(x)? == 2 && b.rank(weight)? == 2 {
        let attributes = vec![Attribute::of_int("transB", 1)];
        return Ok(b.op_with_optional("Gemm", &[Some(x), Some(weight), bias], attributes));
    }
    let product = b.op("MatMul", &[x, swap_axes(b, weight, 0, -1)?]);
    Ok(bias.map_or(product, |bias| b.op("Add", &[product, bias])))
}

fn addmm(b: &Builder, a: &Arguments) -> Lowering {
    let scale = |name| Ok(Attribute::of_float(name, a.float_or(name, 1.0)? as f32));
    let scales = ["alpha", "beta"].into_iter().filter(|name| a.get(name).is_some()).map(scale);
    let inputs = [a.tensor("mat1")?, a.tensor("mat2")?, a.input()?];
    Ok(b.op_with("Gemm", &inputs, scales.collect::<Lowering<_>>()?))
}

fn baddbmm(b: &Builder, a: &Arguments) -> Lowering {
    let product =
        times(b, b.op("MatMul", &[a.tensor("batch1")?, a.tensor("batch2")?]), a.float_or("alpha", 1.0)?);
    // With a `beta` of 0 the first operand is not read, and is often left unwritten.
    let beta = a.float_or("beta", 1.0)?;
    Ok(if beta == 0.0 { product } else { b.op("Add", &[product, times(b, a.input()?, beta)]) })
}

fn convolve(b: &Builder, a: &Arguments, is_transposed: bool) -> Lowering {
    let (x, weight) = (a.input()?, a.tensor("weight")?);
    let axes = b.rank(weight)?.saturating_sub(2);
    refuse_if(b.rank(x)? != axes + 2, "its input has no batch axis")?;
    let kernel = (0..axes).map(|axis| b.require_size(weight, axis + 2)).collect::<Lowering<Vec<_>>>()?;
    let dilations = a.ints_for("dilation", axes, 1)?;
    let pads = match a.text("padding") {
        Some("same") => {
            let totals =
                || kernel.iter().zip(&dilations).map(|(size, dilation)| (size - 1).saturating_mul(*dilation));
            totals().map(|total| total / 2).chain(totals().map(|total| total - total / 2)).collect()
        }
        Some(_) => vec![0; 2 * axes],
        None => a.ints_for("padding", axes, 0)?.repeat(2),
    };
    let mut attributes = vec![
        Attribute::of_ints("kernel_shape", kernel),
        Attribute::of_ints("strides", a.ints_for("stride", axes, 1)?),
        Attribute::of_ints("pads", pads),
        Attribute::of_ints("dilations", dilations),
        Attribute::of_int("group", a.int_or("groups", 1)?),
    ];
    if is_transposed {
        attributes.push(Attribute::of_ints("output_padding", a.ints_for("output_padding", axes, 0)?));
    }
    let op = if is_transposed { "ConvTranspose" } else { "Conv" };
    Ok(b.op_with_optional(op, &[Some(x), Some(weight), a.optional_tensor("bias")?], attributes))
}

fn attend(b: &Builder, a: &Arguments) -> Lowering {
    refuse_if(a.float_or("dropout_p", 0.0)? > 0.0, super::normalisation::TRAINING)?;
    let query = a.tensor("query")?;
    let shared = |name| {
        let tensor = a.tensor(name)?;
        if !a.flag("enable_gqa") {
            return Ok(tensor);
        }
        let heads = b.axis(query, -3)?;
        repeat_each(b, tensor, heads, b.require_size(query, heads)? / b.require_size(tensor, heads)?.max(1))
    };
    let scale = match a.get("scale") {
        Some(_) => a.float_or("scale", 1.0)?,
        None => (b.require_size(query, b.axis(query, -1)?)? as f64).sqrt().recip(),
    };
    let mut scores = times(b, b.op("MatMul", &[query, swap_axes(b, shared("key")?, -2, -1)?]), scale);
    let hide = |scores: TensorId, is_seen| {
        b.op("Where", &[is_seen, scores, b.scalar_like(f64::NEG_INFINITY, scores)])
    };
    if a.flag("is_causal") {
        scores = hide(scores, is_in_triangle(b, scores, "LessOrEqual", b.int(0))?);
    }
    let mask = a.optional_tensor("attn_mask")?;
    scores = match mask {
        Some(mask) if b.element(mask) == Element::BOOL => hide(scores, mask),
        Some(mask) => b.op("Add", &[scores, b.cast(mask, b.element(scores))]),
        None => scores,
    };
    let mut weights = b.op_along("Softmax", &[scores], b.axis(scores, -1)?);
    if mask.is_some() {
        weights = super::normalisation::zero_if_hidden(b, weights);
    }
    Ok(b.op("MatMul", &[weights, shared("value")?]))
}
