//! Operators that copy, join, pad or rearrange elements.

use cyclelab_graph::Element;
use cyclelab_graph::fx::Effect;
use cyclelab_graph::onnx::Attribute;

use super::arithmetic::choose;
use super::sizes::combine;
use super::views::{replace_axes, slice};
use super::{Operator, op, refuse_if};
use crate::builder::{Arguments, Builder, Lowering, TensorId, Value, axis_among};

pub(super) const OPERATORS: &[Operator] = &[
    op("clone contiguous lift_fresh_copy", "self", |_, a| a.input()).with(Effect::Copies),
    op("copy", "self src non_blocking", |b, a| overwrite(b, a, "src")),
    op("fill", "self value", |b, a| overwrite(b, a, "value")),
    op("to _to_copy to.dtype_layout", "self dtype non_blocking copy memory_format", convert),
    op("to.device", "self device dtype non_blocking copy memory_format", convert),
    op("type_as to.other", "self other non_blocking copy", |b, a| {
        Ok(b.cast(a.input()?, b.element(a.tensor("other")?)))
    }),
    op("cat concat concatenate", "tensors dim", concatenate),
    op("stack", "tensors dim", stack),
    op("repeat", "self repeats", repeat),
    op("repeat_interleave.self_int", "self repeats dim output_size", |b, a| {
        repeat_each(b, a.input()?, b.axis(a.input()?, a.int("dim")?)?, a.int("repeats")?)
    }),
    op("constant_pad_nd", "self pad value", pad),
    op("pad", "self pad mode value", pad),
    op("tril", "self diagonal", |b, a| triangle(b, a, "LessOrEqual")),
    op("triu", "self diagonal", |b, a| triangle(b, a, "GreaterOrEqual")),
    op("flip", "self dims", flip),
    op("roll", "self shifts dims", roll),
    op("diff", "self n dim prepend append", difference),
    op("slice_scatter", "self src dim start end step", slice_scatter),
    op("select_scatter", "self src dim index", select_scatter),
];

/// A tensor of the input's shape and type, which holds the argument `name`.
fn overwrite(b: &Builder, a: &Arguments, name: &str) -> Lowering {
    let x = a.input()?;
    Ok(b.op("Expand", &[b.as_tensor(a.value(name)?, b.element(x))?, b.op("Shape", &[x])]))
}

fn convert(b: &Builder, a: &Arguments) -> Lowering {
    let x = a.input()?;
    Ok(a.dtype()?.map_or(x, |element| b.cast(x, element)))
}

/// The argument `tensors`, all in one type.
fn parts(b: &Builder, a: &Arguments) -> Lowering<Vec<TensorId>> {
    let element = b.promoted(&Vec::from_iter(a.list("tensors")));
    let parts = Vec::from_iter(a.tensors("tensors")?.into_iter().map(|part| b.cast(part, element)));
    if parts.is_empty() { Err("it has no tensors".to_owned()) } else { Ok(parts) }
}

fn concatenate(b: &Builder, a: &Arguments) -> Lowering {
    let all = parts(b, a)?;
    // PyTorch lets an empty list join a tensor of any rank, which is how a cache starts.
    let is_empty_list = |&part: &TensorId| b.rank(part) == Ok(1) && b.fixed_size(part, 0) == Some(0);
    Ok(match Vec::from_iter(all.iter().copied().filter(|part| !is_empty_list(part)))[..] {
        [] => all[0],
        ref parts => b.op_along("Concat", parts, b.axis(parts[0], a.int_or("dim", 0)?)?),
    })
}

fn stack(b: &Builder, a: &Arguments) -> Lowering {
    let parts = parts(b, a)?;
    let axis = axis_among(b.rank(parts[0])? + 1, a.int_or("dim", 0)?)?;
    let raised = parts.into_iter().map(|part| b.op("Unsqueeze", &[part, b.ints([axis as i64])]));
    Ok(b.op_along("Concat", &Vec::from_iter(raised), axis))
}

fn repeat(b: &Builder, a: &Arguments) -> Lowering {
    let (x, repeats) = (a.input()?, a.list("repeats"));
    let new_axes = repeats.len().saturating_sub(b.rank(x)?) as i64;
    let x = if new_axes == 0 { x } else { b.op("Unsqueeze", &[x, b.ints(0..new_axes)]) };
    Ok(b.op("Tile", &[x, b.int_list(repeats)?]))
}

/// Repeats each slice along `axis` on the spot, as heads of keys are for grouped queries.
pub(super) fn repeat_each(b: &Builder, x: TensorId, axis: usize, times: i64) -> Lowering {
    let repeats = (0..=b.rank(x)?).map(|at| if at == axis + 1 { times } else { 1 });
    let repeated = b.op("Expand", &[b.op("Unsqueeze", &[x, b.ints([axis as i64 + 1])]), b.ints(repeats)]);
    replace_axes(b, repeated, axis..axis + 2, &[combine(b, "mul", &b.size(x, axis), &Value::Int(times))?])
}

fn pad(b: &Builder, a: &Arguments) -> Lowering {
    let (x, amounts) = (a.input()?, a.list("pad"));
    let rank = b.rank(x)?;
    // PyTorch lists a pair for each axis, from the last. ONNX lists every start, and then every end.
    let amount = |side: usize, axis: usize| {
        amounts.get(2 * (rank - 1 - axis) + side).cloned().unwrap_or(Value::Int(0))
    };
    let pads = Vec::from_iter((0..2).flat_map(|side| (0..rank).map(move |axis| amount(side, axis))));
    let mode = match a.text("mode").unwrap_or("constant") {
        "replicate" => "edge",
        "circular" => "wrap",
        mode => mode,
    };
    let inputs = [x, b.int_list(&pads)?, b.scalar_like(a.float_or("value", 0.0)?, x)];
    Ok(b.op_with("Pad", &inputs, vec![Attribute::of_text("mode", mode)]))
}

/// For each place in the last two axes of `x`, whether its column less its row compares so with `diagonal`.
pub(super) fn is_in_triangle(b: &Builder, x: TensorId, comparison: &str, diagonal: TensorId) -> Lowering {
    let places = |dim| -> Lowering {
        Ok(b.op("Range", &[b.int(0), b.as_tensor(&b.size(x, b.axis(x, dim)?), Element::I64)?, b.int(1)]))
    };
    let rows = b.op("Unsqueeze", &[places(-2)?, b.ints([1])]);
    Ok(b.op(comparison, &[b.op("Sub", &[places(-1)?, rows]), diagonal]))
}

fn triangle(b: &Builder, a: &Arguments, comparison: &str) -> Lowering {
    let (x, diagonal) = (a.input()?, b.as_tensor(a.get("diagonal").unwrap_or(&Value::Int(0)), Element::I64)?);
    Ok(choose(b, is_in_triangle(b, x, comparison, diagonal)?, vec![x, b.scalar_like(0.0, x)]))
}

fn flip(b: &Builder, a: &Arguments) -> Lowering {
    let axes = a.ints("dims")?;
    let each = |value: i64| b.ints(vec![value; axes.len()]);
    Ok(b.op("Slice", &[a.input()?, each(-1), each(-i64::MAX), b.ints(axes.clone()), each(-1)]))
}

fn roll(b: &Builder, a: &Arguments) -> Lowering {
    let (mut x, dims) = (a.input()?, a.ints("dims")?);
    refuse_if(dims.is_empty(), "it names no axis")?;
    for (shift, dim) in a.ints("shifts")?.into_iter().zip(dims) {
        let axis = b.axis(x, dim)?;
        let cut = combine(b, "mod", &Value::Int(shift.saturating_neg()), &b.size(x, axis))?;
        let halves = [slice(b, x, axis, Some(&cut), None, 1)?, slice(b, x, axis, None, Some(&cut), 1)?];
        x = b.op_along("Concat", &halves, axis);
    }
    Ok(x)
}

fn difference(b: &Builder, a: &Arguments) -> Lowering {
    refuse_if(a.int_or("n", 1)? != 1, "it takes differences more than once")?;
    let axis = b.axis(a.input()?, a.int_or("dim", -1)?)?;
    let parts = [a.optional_tensor("prepend")?, Some(a.input()?), a.optional_tensor("append")?];
    let x = b.op_along("Concat", &Vec::from_iter(parts.into_iter().flatten()), axis);
    let later = slice(b, x, axis, Some(&Value::Int(1)), None, 1)?;
    let earlier = slice(b, x, axis, None, Some(&Value::Int(-1)), 1)?;
    Ok(b.op(if b.element(x) == Element::BOOL { "Xor" } else { "Sub" }, &[later, earlier]))
}

/// `x` with `middle` in place of all from `start` up to `end`.
fn splice(
    b: &Builder,
    x: TensorId,
    axis: usize,
    start: Option<&Value>,
    end: Option<&Value>,
    middle: TensorId,
) -> Lowering {
    let before =
        start.filter(|&start| *start != Value::Int(0)).map(|start| slice(b, x, axis, None, Some(start), 1));
    let after =
        end.filter(|&end| *end != Value::Int(i64::MAX)).map(|end| slice(b, x, axis, Some(end), None, 1));
    let parts = [before.transpose()?, Some(b.cast(middle, b.element(x))), after.transpose()?];
    Ok(b.op_along("Concat", &Vec::from_iter(parts.into_iter().flatten()), axis))
}

fn slice_scatter(b: &Builder, a: &Arguments) -> Lowering {
    refuse_if(a.int_or("step", 1)? != 1, "it writes to a slice with a step")?;
    let x = a.input()?;
    splice(b, x, b.axis(x, a.int_or("dim", 0)?)?, a.get("start"), a.get("end"), a.tensor("src")?)
}

fn select_scatter(b: &Builder, a: &Arguments) -> Lowering {
    let (x, index) = (a.input()?, a.value("index")?);
    let axis = b.axis(x, a.int("dim")?)?;
    let next = Some(combine(b, "add", index, &Value::Int(1))?).filter(|next| *next != Value::Int(0));
    let middle = b.op("Unsqueeze", &[a.tensor("src")?, b.ints([axis as i64])]);
    splice(b, x, axis, Some(index), next.as_ref(), middle)
}
