//! Operators that combine tensors element by element: arithmetic, comparisons, logic and choices.

use cyclelab_graph::Element;

use super::{Operator, op};
use crate::builder::{Arguments, Builder, Lowering, TensorId};

pub(super) const OPERATORS: &[Operator] = &[
    op("add", "self other alpha", |b, a| scaled(b, a, "Add", "self", "other")),
    op("sub", "self other alpha", |b, a| scaled(b, a, "Sub", "self", "other")),
    op("rsub", "self other alpha", |b, a| scaled(b, a, "Sub", "other", "self")),
    op("mul", "self other", |b, a| binary(b, a, "Mul")),
    op("div true_divide", "self other rounding_mode", |b, a| divide(b, a, a.text("rounding_mode"))),
    op("floor_divide", "self other", |b, a| divide(b, a, Some("floor"))),
    op("remainder", "self other", remainder),
    op("fmod", "self other", |b, a| {
        let pair = operands(b, a, ["self", "other"])?;
        Ok(b.op("Sub", &[pair[0], b.op("Mul", &[truncated_quotient(b, &pair), pair[1]])]))
    }),
    op("pow", "self exponent", |b, a| Ok(b.op("Pow", &operands(b, a, ["self", "exponent"])?))),
    op("maximum max.other", "self other", |b, a| binary(b, a, "Max")),
    op("minimum min.other", "self other", |b, a| binary(b, a, "Min")),
    op("eq", "self other", |b, a| binary(b, a, "Equal")),
    op("ne", "self other", |b, a| Ok(b.op("Not", &[b.op("Equal", &operands(b, a, ["self", "other"])?)]))),
    op("lt", "self other", |b, a| binary(b, a, "Less")),
    op("le", "self other", |b, a| binary(b, a, "LessOrEqual")),
    op("gt", "self other", |b, a| binary(b, a, "Greater")),
    op("ge", "self other", |b, a| binary(b, a, "GreaterOrEqual")),
    op("logical_and", "self other", |b, a| logical(b, a, "And")),
    op("logical_or", "self other", |b, a| logical(b, a, "Or")),
    op("logical_xor", "self other", |b, a| logical(b, a, "Xor")),
    op("logical_not", "self", |b, a| Ok(b.op("Not", &[b.cast(a.input()?, Element::BOOL)]))),
    op("bitwise_and __and__", "self other", |b, a| bitwise(b, a, "And")),
    op("bitwise_or __or__", "self other", |b, a| bitwise(b, a, "Or")),
    op("bitwise_xor __xor__", "self other", |b, a| bitwise(b, a, "Xor")),
    op("bitwise_not", "self", bitwise_not),
    op("where", "condition self other", |b, a| {
        Ok(choose(b, a.tensor("condition")?, operands(b, a, ["self", "other"])?))
    }),
    op("masked_fill", "self mask value", masked_fill),
    op("clamp clip clamp_min", "self min max", clamp),
    op("clamp_max", "self max", clamp),
    op("addcmul", "self tensor1 tensor2 value", addcmul),
];

/// The named arguments as tensors, all in the type that PyTorch would compute in.
fn operands<const N: usize>(b: &Builder, a: &Arguments, names: [&str; N]) -> Lowering<Vec<TensorId>> {
    let values = names.into_iter().map(|name| a.value(name)).collect::<Lowering<Vec<_>>>()?;
    let element = b.promoted(&values);
    values.into_iter().map(|value| b.as_tensor(value, element)).collect()
}

/// ONNX has no arithmetic or order on booleans, so those go by way of integers.
fn combine(b: &Builder, op: &str, inputs: &[TensorId]) -> TensorId {
    if b.element(inputs[0]) != Element::BOOL || op == "Equal" {
        return b.op(op, inputs);
    }
    b.cast(b.op(op, &Vec::from_iter(inputs.iter().map(|&input| b.cast(input, Element::I32)))), Element::BOOL)
}

fn binary(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    Ok(combine(b, op, &operands(b, a, ["self", "other"])?))
}

/// The tensor times a fixed factor, with no node if that is 1.
pub(super) fn times(b: &Builder, tensor: TensorId, factor: f64) -> TensorId {
    if factor == 1.0 { tensor } else { b.op("Mul", &[tensor, b.scalar_like(factor, tensor)]) }
}

/// Adds or subtracts, with the second operand scaled by `alpha`.
fn scaled(b: &Builder, a: &Arguments, op: &str, first: &str, second: &str) -> Lowering {
    let pair = operands(b, a, [first, second])?;
    Ok(combine(b, op, &[pair[0], times(b, pair[1], a.float_or("alpha", 1.0)?)]))
}

/// The quotient rounded down, of two tensors of one type.
pub(super) fn floor_quotient(b: &Builder, pair: &[TensorId]) -> TensorId {
    if b.element(pair[0]).is_float() {
        return b.op("Floor", &[b.op("Div", pair)]);
    }
    // ONNX's integer division rounds towards zero, but its remainder has the divisor's sign, as Python's has.
    b.op("Div", &[b.op("Sub", &[pair[0], b.op("Mod", pair)]), pair[1]])
}

/// The quotient rounded towards zero, of two tensors of one type.
fn truncated_quotient(b: &Builder, pair: &[TensorId]) -> TensorId {
    let quotient = b.op("Div", pair);
    if !b.element(quotient).is_float() {
        return quotient;
    }
    b.op("Mul", &[b.op("Sign", &[quotient]), b.op("Floor", &[b.op("Abs", &[quotient])])])
}

fn divide(b: &Builder, a: &Arguments, rounding: Option<&str>) -> Lowering {
    let pair = operands(b, a, ["self", "other"])?;
    Ok(match rounding {
        None => b.op("Div", &[b.as_float(pair[0]), b.as_float(pair[1])]),
        Some("floor") => floor_quotient(b, &pair),
        Some(_) => truncated_quotient(b, &pair),
    })
}

fn remainder(b: &Builder, a: &Arguments) -> Lowering {
    let pair = operands(b, a, ["self", "other"])?;
    if !b.element(pair[0]).is_float() {
        return Ok(b.op("Mod", &pair));
    }
    Ok(b.op("Sub", &[pair[0], b.op("Mul", &[floor_quotient(b, &pair), pair[1]])]))
}

fn logical(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    let truth = |name| b.as_tensor(a.value(name)?, Element::BOOL);
    Ok(b.op(op, &[truth("self")?, truth("other")?]))
}

fn bitwise(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    let pair = operands(b, a, ["self", "other"])?;
    let prefix = if b.element(pair[0]) == Element::BOOL { "" } else { "Bitwise" };
    Ok(b.op(&format!("{prefix}{op}"), &pair))
}

fn bitwise_not(b: &Builder, a: &Arguments) -> Lowering {
    let x = a.input()?;
    Ok(if b.element(x) == Element::BOOL {
        b.op("Not", &[x])
    } else {
        b.op("Sub", &[b.scalar_like(-1.0, x), x])
    })
}

/// The first of `pair` where the condition holds, and the second elsewhere.
pub(super) fn choose(b: &Builder, condition: TensorId, pair: Vec<TensorId>) -> TensorId {
    let condition = b.cast(condition, Element::BOOL);
    if b.element(pair[0]) != Element::BOOL {
        return b.op("Where", &[condition, pair[0], pair[1]]);
    }
    // onnxruntime has no `Where` on booleans.
    b.op("Or", &[b.op("And", &[condition, pair[0]]), b.op("And", &[b.op("Not", &[condition]), pair[1]])])
}

fn masked_fill(b: &Builder, a: &Arguments) -> Lowering {
    let x = a.input()?;
    Ok(choose(b, a.tensor("mask")?, vec![b.as_tensor(a.value("value")?, b.element(x))?, x]))
}

fn clamp(b: &Builder, a: &Arguments) -> Lowering {
    let element =
        b.promoted(&Vec::from_iter(["self", "min", "max"].into_iter().filter_map(|name| a.get(name))));
    let mut x = b.cast(a.input()?, element);
    for (limit, op) in [("min", "Max"), ("max", "Min")] {
        if let Some(limit) = a.get(limit) {
            x = b.op(op, &[x, b.as_tensor(limit, element)?]);
        }
    }
    Ok(x)
}

fn addcmul(b: &Builder, a: &Arguments) -> Lowering {
    let terms = operands(b, a, ["self", "tensor1", "tensor2"])?;
    let product = times(b, b.op("Mul", &terms[1..]), a.float_or("value", 1.0)?);
    Ok(b.op("Add", &[terms[0], product]))
}
