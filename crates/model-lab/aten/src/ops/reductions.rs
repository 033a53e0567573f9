//! Operators that combine the elements along some axes.

use cyclelab_graph::Element;
use cyclelab_graph::onnx::{Attribute, Node};

use super::arithmetic::times;
use super::{Operator, op, value_op};
use crate::builder::{Arguments, Builder, Lowering, TensorId, Value};

/// The first opset in which every reduction takes its axes as an input. `ReduceSum` did so before.
const AXES_AS_INPUT_OPSET: i64 = 18;

pub(super) const OPERATORS: &[Operator] = &[
    op("mean", "self dim keepdim dtype", |b, a| over_dims(b, a, "ReduceMean", widened(b, a)?)),
    op("sum", "self dim keepdim dtype", |b, a| over_dims(b, a, "ReduceSum", widened(b, a)?)),
    op("amax max.default", "self dim keepdim", |b, a| over_dims(b, a, "ReduceMax", a.input()?)),
    op("amin min.default", "self dim keepdim", |b, a| over_dims(b, a, "ReduceMin", a.input()?)),
    value_op("max.dim", "self dim keepdim", |b, a| with_index(b, a, "Max")),
    value_op("min.dim", "self dim keepdim", |b, a| with_index(b, a, "Min")),
    op("argmax", "self dim keepdim", |b, a| index_of(b, a, "ArgMax")),
    op("argmin", "self dim keepdim", |b, a| index_of(b, a, "ArgMin")),
    op("any", "self dim keepdim", |b, a| of_truths(b, a, "ReduceMax")),
    op("all", "self dim keepdim", |b, a| of_truths(b, a, "ReduceMin")),
    op("var.correction", "self dim correction keepdim", variance),
    op("var.dim", "self dim unbiased keepdim", variance),
    op("std.correction", "self dim correction keepdim", |b, a| Ok(b.op("Sqrt", &[variance(b, a)?]))),
    op("std.dim", "self dim unbiased keepdim", |b, a| Ok(b.op("Sqrt", &[variance(b, a)?]))),
    op("linalg_vector_norm", "self ord dim keepdim dtype", norm),
    op("cumsum", "self dim dtype", |b, a| Ok(b.op("CumSum", &[widened(b, a)?, b.int(a.int("dim")?)]))),
    value_op("topk", "self k dim largest sorted", top_k),
];

/// Reduces along `axes`, or along all if there are none.
pub(super) fn reduce(b: &Builder, op: &str, x: TensorId, axes: &[i64], keeps_axes: bool) -> TensorId {
    let keep = Attribute::of_int("keepdims", keeps_axes.into());
    match axes {
        [] => b.op_with(op, &[x], vec![keep]),
        _ if b.opset >= AXES_AS_INPUT_OPSET || op == "ReduceSum" => {
            b.op_with(op, &[x, b.ints(axes.to_vec())], vec![keep])
        }
        _ => b.op_with(op, &[x], vec![keep, Attribute::of_ints("axes", axes.to_vec())]),
    }
}

fn over_dims(b: &Builder, a: &Arguments, op: &str, x: TensorId) -> Lowering {
    Ok(reduce(b, op, x, &a.ints("dim")?, a.flag("keepdim")))
}

/// The input in the type that it is summed in: the one that is asked for, and int64 for any integer.
fn widened(b: &Builder, a: &Arguments) -> Lowering {
    let x = a.input()?;
    let usual = if b.element(x).is_float() { b.element(x) } else { Element::I64 };
    Ok(b.cast(x, a.dtype()?.unwrap_or(usual)))
}

fn index_of(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    let x = if a.get("dim").is_some() { a.input()? } else { b.op("Reshape", &[a.input()?, b.ints([-1])]) };
    let attributes = vec![
        Attribute::of_int("axis", a.int_or("dim", 0)?),
        Attribute::of_int("keepdims", a.flag("keepdim").into()),
    ];
    Ok(b.op_with(op, &[x], attributes))
}

fn with_index(b: &Builder, a: &Arguments, extreme: &str) -> Lowering<Value> {
    let values = over_dims(b, a, &format!("Reduce{extreme}"), a.input()?)?;
    Ok(Value::of_tensors([values, index_of(b, a, &format!("Arg{extreme}"))?]))
}

fn of_truths(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    let truths = b.cast(b.cast(a.input()?, Element::BOOL), Element::I32);
    Ok(b.cast(reduce(b, op, truths, &a.ints("dim")?, a.flag("keepdim")), Element::BOOL))
}

fn variance(b: &Builder, a: &Arguments) -> Lowering {
    let (x, mut axes) = (a.input()?, a.ints("dim")?);
    if axes.is_empty() {
        axes.extend(0..b.rank(x)? as i64);
    }
    let deviations = b.op("Sub", &[x, reduce(b, "ReduceMean", x, &axes, true)]);
    let biased = reduce(b, "ReduceMean", b.op("Mul", &[deviations, deviations]), &axes, a.flag("keepdim"));
    let correction = a.float_or("correction", a.float_or("unbiased", 1.0)?)?;
    if correction == 0.0 {
        return Ok(biased);
    }
    let count =
        axes.iter().map(|&dim| Ok(b.require_size(x, b.axis(x, dim)?)? as f64)).product::<Lowering<f64>>()?;
    Ok(times(b, biased, count / (count - correction)))
}

fn norm(b: &Builder, a: &Arguments) -> Lowering {
    match a.float_or("ord", 2.0)? {
        1.0 => over_dims(b, a, "ReduceL1", widened(b, a)?),
        2.0 => over_dims(b, a, "ReduceL2", widened(b, a)?),
        order => Err(format!("its order is {order}, and not 1 or 2")),
    }
}

fn top_k(b: &Builder, a: &Arguments) -> Lowering<Value> {
    let wants_largest = a.get("largest").is_none() || a.flag("largest");
    let attributes = vec![
        Attribute::of_int("axis", a.int_or("dim", -1)?),
        Attribute::of_int("largest", wants_largest.into()),
    ];
    let node = Node { op: "TopK".to_owned(), attributes, ..Node::default() };
    Ok(Value::of_tensors(b.add(node, &[Some(a.input()?), Some(b.int_list(a.list("k"))?)], 2)))
}
