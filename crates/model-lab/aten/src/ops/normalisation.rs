//! Normalisations, softmax and dropout, all as they are at inference.

use cyclelab_graph::Element;
use cyclelab_graph::onnx::Attribute;

use super::functions::{plus, rsqrt};
use super::reductions::reduce;
use super::{Operator, op, refuse_if, value_op};
use crate::builder::{Arguments, Builder, Lowering, TensorId, Value};

pub(super) const TRAINING: &str = "it is in training mode. Call `model.eval()` before exporting";
/// The first opset with `LayerNormalization`.
const LAYER_NORM_OPSET: i64 = 17;

pub(super) const OPERATORS: &[Operator] = &[
    op(
        "batch_norm",
        "self weight bias running_mean running_var training momentum eps cudnn_enabled",
        batch_norm,
    ),
    value_op(
        "_native_batch_norm_legit_no_training",
        "self weight bias running_mean running_var momentum eps",
        |b, a| batch_norm(b, a).map(with_statistics),
    ),
    value_op(
        "_native_batch_norm_legit_functional",
        "self weight bias running_mean running_var training momentum eps",
        |b, a| batch_norm(b, a).map(with_statistics),
    ),
    op("layer_norm", "self normalized_shape weight bias eps cudnn_enable", layer_norm),
    value_op("native_layer_norm", "self normalized_shape weight bias eps", |b, a| {
        layer_norm(b, a).map(with_statistics)
    }),
    op("rms_norm", "self normalized_shape weight eps", rms_norm),
    op("group_norm", "self num_groups weight bias eps cudnn_enabled", group_norm),
    value_op("native_group_norm", "self weight bias N C HxW num_groups eps", |b, a| {
        group_norm(b, a).map(with_statistics)
    }),
    op("softmax", "self dim dtype", |b, a| softmax(b, a, "Softmax")),
    op("_softmax", "self dim half_to_float", |b, a| softmax(b, a, "Softmax")),
    op("_safe_softmax", "self dim dtype", |b, a| Ok(zero_if_hidden(b, softmax(b, a, "Softmax")?))),
    op("log_softmax", "self dim dtype", |b, a| softmax(b, a, "LogSoftmax")),
    op("_log_softmax", "self dim half_to_float", |b, a| softmax(b, a, "LogSoftmax")),
    op("dropout feature_dropout alpha_dropout", "self p train", dropout),
    value_op("native_dropout", "self p train", |b, a| dropout(b, a).map(with_statistics)),
];

/// The results of an operator that also gives what its gradient will need.
fn with_statistics(result: TensorId) -> Value {
    Value::List(vec![result.into(), Value::Uncomputed, Value::Uncomputed])
}

fn epsilon(a: &Arguments) -> Lowering<Attribute> {
    Ok(Attribute::of_float("epsilon", a.float_or("eps", 1e-5)? as f32))
}

/// The argument `name`, or else `fill` in the shape that `sizes` gives.
fn given_or_filled(
    b: &Builder,
    a: &Arguments,
    name: &str,
    fill: f64,
    sizes: impl Fn() -> Lowering,
) -> Lowering {
    let filled = || Ok(b.op("Expand", &[b.scalar_like(fill, a.input()?), sizes()?]));
    a.optional_tensor(name)?.map_or_else(filled, Ok)
}

fn batch_norm(b: &Builder, a: &Arguments) -> Lowering {
    refuse_if(a.flag("training"), TRAINING)?;
    let mean = a.tensor("running_mean")?;
    let channels = || b.int_list(&[b.size(mean, 0)]);
    let scale = given_or_filled(b, a, "weight", 1.0, channels)?;
    let bias = given_or_filled(b, a, "bias", 0.0, channels)?;
    let inputs = [a.input()?, scale, bias, mean, a.tensor("running_var")?];
    Ok(b.op_with("BatchNormalization", &inputs, vec![epsilon(a)?]))
}

/// The last axes, as many as `normalized_shape` has.
fn normalised_axes(a: &Arguments) -> Vec<i64> {
    Vec::from_iter(-(a.list("normalized_shape").len() as i64)..0)
}

/// Divides by the root mean square along `axes`.
fn over_rms(b: &Builder, x: TensorId, axes: &[i64], epsilon: f64) -> TensorId {
    let mean_square = reduce(b, "ReduceMean", b.op("Mul", &[x, x]), axes, true);
    b.op("Mul", &[x, rsqrt(b, plus(b, mean_square, epsilon))])
}

fn standardised(b: &Builder, x: TensorId, axes: &[i64], epsilon: f64) -> TensorId {
    over_rms(b, b.op("Sub", &[x, reduce(b, "ReduceMean", x, axes, true)]), axes, epsilon)
}

/// Applies the arguments `weight` and `bias`, if they are given, once `fit` has shaped each.
fn affine(b: &Builder, a: &Arguments, mut x: TensorId, fit: impl Fn(TensorId) -> TensorId) -> Lowering {
    for (name, op) in [("weight", "Mul"), ("bias", "Add")] {
        x = a.optional_tensor(name)?.map_or(x, |operand| b.op(op, &[x, fit(operand)]));
    }
    Ok(x)
}

fn layer_norm(b: &Builder, a: &Arguments) -> Lowering {
    let axes = normalised_axes(a);
    if b.opset < LAYER_NORM_OPSET {
        return affine(b, a, standardised(b, a.input()?, &axes, a.float_or("eps", 1e-5)?), |it| it);
    }
    let scale = given_or_filled(b, a, "weight", 1.0, || b.int_list(a.list("normalized_shape")))?;
    let attributes = vec![Attribute::of_int("axis", -(axes.len() as i64)), epsilon(a)?];
    let inputs = [Some(a.input()?), Some(scale), a.optional_tensor("bias")?];
    Ok(b.op_with_optional("LayerNormalization", &inputs, attributes))
}

fn rms_norm(b: &Builder, a: &Arguments) -> Lowering {
    let x = a.input()?;
    let normalised =
        over_rms(b, b.cast(x, Element::F32), &normalised_axes(a), a.float_or("eps", f32::EPSILON.into())?);
    affine(b, a, b.cast(normalised, b.element(x)), |it| it)
}

fn group_norm(b: &Builder, a: &Arguments) -> Lowering {
    let x = a.input()?;
    // In a `Reshape`, 0 keeps the size that the axis has.
    let grouped = b.op("Reshape", &[x, b.ints([0, a.int("num_groups")?, -1])]);
    let normalised = standardised(b, grouped, &[2], a.float_or("eps", 1e-5)?);
    let spatial_axes = 1..b.rank(x)? as i64 - 1;
    let by_channel = |it| {
        if spatial_axes.is_empty() { it } else { b.op("Unsqueeze", &[it, b.ints(spatial_axes.clone())]) }
    };
    affine(b, a, b.op("Reshape", &[normalised, b.op("Shape", &[x])]), by_channel)
}

fn softmax(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    let x = a.input()?;
    let element = if a.flag("half_to_float") { Element::F32 } else { a.dtype()?.unwrap_or(b.element(x)) };
    Ok(b.op_along(op, &[b.cast(x, element)], b.axis(x, a.int("dim")?)?))
}

/// A softmax with zeros for each row that was wholly masked, where ONNX's has NaN.
pub(super) fn zero_if_hidden(b: &Builder, weights: TensorId) -> TensorId {
    b.op("Where", &[b.op("IsNaN", &[weights]), b.scalar_like(0.0, weights), weights])
}

fn dropout(_: &Builder, a: &Arguments) -> Lowering {
    refuse_if(a.flag("train") && a.float_or("p", 0.5)? > 0.0, TRAINING)?;
    a.input()
}
