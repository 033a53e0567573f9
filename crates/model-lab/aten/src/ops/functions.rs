//! Functions of one tensor, element by element: activations and the usual mathematics.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_2_PI, LOG2_E};

use cyclelab_graph::onnx::Attribute;

use super::arithmetic::times;
use super::{Operator, op, refuse_if};
use crate::builder::{Arguments, Builder, Lowering, TensorId};

/// The first opset with `Gelu`.
const GELU_OPSET: i64 = 20;

pub(super) const OPERATORS: &[Operator] = &[
    op("abs", "self", |b, a| Ok(b.op("Abs", &[a.input()?]))),
    op("neg", "self", |b, a| Ok(b.op("Neg", &[a.input()?]))),
    op("sign", "self", |b, a| Ok(b.op("Sign", &[a.input()?]))),
    op("square", "self", |b, a| Ok(b.op("Mul", &[a.input()?; 2]))),
    op("relu", "self inplace", |b, a| Ok(b.op("Relu", &[a.input()?]))),
    op("floor", "self", |b, a| rounding(b, a, "Floor")),
    op("ceil", "self", |b, a| rounding(b, a, "Ceil")),
    op("round", "self", |b, a| rounding(b, a, "Round")),
    op("exp", "self", |b, a| of_float(b, a, "Exp")),
    op("log", "self", |b, a| of_float(b, a, "Log")),
    op("sqrt", "self", |b, a| of_float(b, a, "Sqrt")),
    op("reciprocal", "self", |b, a| of_float(b, a, "Reciprocal")),
    op("sin", "self", |b, a| of_float(b, a, "Sin")),
    op("cos", "self", |b, a| of_float(b, a, "Cos")),
    op("tan", "self", |b, a| of_float(b, a, "Tan")),
    op("tanh", "self", |b, a| of_float(b, a, "Tanh")),
    op("erf", "self", |b, a| of_float(b, a, "Erf")),
    op("sigmoid", "self", |b, a| of_float(b, a, "Sigmoid")),
    op("isnan", "self", |b, a| of_float(b, a, "IsNaN")),
    op("isinf", "self", |b, a| of_float(b, a, "IsInf")),
    op("rsqrt", "self", |b, a| Ok(rsqrt(b, b.as_float(a.input()?)))),
    op("log2", "self", |b, a| Ok(times(b, b.op("Log", &[b.as_float(a.input()?)]), LOG2_E))),
    op("log1p", "self", |b, a| Ok(b.op("Log", &[plus(b, b.as_float(a.input()?), 1.0)]))),
    op("expm1", "self", |b, a| Ok(plus(b, b.op("Exp", &[b.as_float(a.input()?)]), -1.0))),
    op("gelu", "self approximate", gelu),
    op("silu", "self inplace", |b, a| gated(b, a, |b, x| b.op("Sigmoid", &[x]))),
    op("mish", "self inplace", |b, a| gated(b, a, |b, x| b.op("Tanh", &[softplus(b, x)]))),
    op("hardswish", "self inplace", |b, a| gated(b, a, hard_sigmoid)),
    op("hardsigmoid", "self inplace", |b, a| Ok(hard_sigmoid(b, a.input()?))),
    op("relu6", "self inplace", |b, a| Ok(clip(b, a.input()?, 0.0, 6.0))),
    op("hardtanh", "self min_val max_val", |b, a| {
        Ok(clip(b, a.input()?, a.float_or("min_val", -1.0)?, a.float_or("max_val", 1.0)?))
    }),
    op("leaky_relu", "self negative_slope inplace", |b, a| {
        Ok(with_alpha(b, "LeakyRelu", a.input()?, a.float_or("negative_slope", 0.01)?))
    }),
    op("elu", "self alpha scale input_scale", elu),
    op("softplus", "self beta threshold", |b, a| {
        let beta = a.float_or("beta", 1.0)?;
        Ok(times(b, softplus(b, times(b, a.input()?, beta)), 1.0 / beta))
    }),
];

fn of_float(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    Ok(b.op(op, &[b.as_float(a.input()?)]))
}

/// An integer is rounded already.
fn rounding(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    let x = a.input()?;
    Ok(if b.element(x).is_float() { b.op(op, &[x]) } else { x })
}

pub(super) fn plus(b: &Builder, x: TensorId, addend: f64) -> TensorId {
    b.op("Add", &[x, b.scalar_like(addend, x)])
}

pub(super) fn rsqrt(b: &Builder, x: TensorId) -> TensorId {
    b.op("Reciprocal", &[b.op("Sqrt", &[x])])
}

fn with_alpha(b: &Builder, op: &str, x: TensorId, alpha: f64) -> TensorId {
    b.op_with(op, &[x], vec![Attribute::of_float("alpha", alpha as f32)])
}

fn clip(b: &Builder, x: TensorId, low: f64, high: f64) -> TensorId {
    b.op("Clip", &[x, b.scalar_like(low, x), b.scalar_like(high, x)])
}

fn hard_sigmoid(b: &Builder, x: TensorId) -> TensorId {
    with_alpha(b, "HardSigmoid", x, 1.0 / 6.0)
}

/// It is written as `max(x, 0) + log(1 + exp(-|x|))`, which cannot overflow.
fn softplus(b: &Builder, x: TensorId) -> TensorId {
    b.op("Add", &[b.op("Relu", &[x]), b.op("Softplus", &[b.op("Neg", &[b.op("Abs", &[x])])])])
}

/// The input times a function of it.
fn gated(b: &Builder, a: &Arguments, gate: fn(&Builder, TensorId) -> TensorId) -> Lowering {
    let x = a.input()?;
    Ok(b.op("Mul", &[x, gate(b, x)]))
}

fn gelu(b: &Builder, a: &Arguments) -> Lowering {
    let (x, approximate) = (a.input()?, a.text("approximate").unwrap_or("none"));
    let step = match approximate {
        "none" | "tanh" if b.opset >= GELU_OPSET => {
            return Ok(b.op_with("Gelu", &[x], vec![Attribute::of_text("approximate", approximate)]));
        }
        "none" => b.op("Erf", &[times(b, x, FRAC_1_SQRT_2)]),
        "tanh" => {
            let cubic = b.op("Mul", &[x, plus(b, times(b, b.op("Mul", &[x, x]), 0.044715), 1.0)]);
            b.op("Tanh", &[times(b, cubic, FRAC_2_PI.sqrt())])
        }
        _ => return Err("its `approximate` is neither `none` nor `tanh`".to_owned()),
    };
    Ok(times(b, b.op("Mul", &[x, plus(b, step, 1.0)]), 0.5))
}

fn elu(b: &Builder, a: &Arguments) -> Lowering {
    refuse_if(a.float_or("input_scale", 1.0)? != 1.0, "it scales its input")?;
    Ok(times(b, with_alpha(b, "Elu", a.input()?, a.float_or("alpha", 1.0)?), a.float_or("scale", 1.0)?))
}
