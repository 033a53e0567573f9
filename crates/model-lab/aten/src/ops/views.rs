//! Operators that give another view of a tensor's memory.

use cyclelab_graph::Element;
use cyclelab_graph::fx::Effect;
use cyclelab_graph::onnx::{Attribute, Node};

use super::sizes::{combine, product};
use super::{Operator, Translator, op, refuse_if, value_op};
use crate::builder::{Arguments, Builder, Lowering, TensorId, Value, axis_among};

/// The most parts that one tensor may be split into.
const MAX_PARTS: i64 = 4096;

const fn view(names: &'static str, signature: &'static str, translate: Translator<TensorId>) -> Operator {
    op(names, signature, translate).with(Effect::Views)
}

/// A row for operators that give a list of views.
const fn views(names: &'static str, signature: &'static str, translate: Translator<Value>) -> Operator {
    value_op(names, signature, translate).with(Effect::Views)
}

pub(super) const OPERATORS: &[Operator] = &[
    view("alias detach", "self", |_, a| a.input()),
    view("view _unsafe_view", "self size", |b, a| reshape(b, a.input()?, a.list("size"))),
    view("reshape", "self shape", |b, a| reshape(b, a.input()?, a.list("shape"))),
    view("view_as reshape_as", "self other", |b, a| {
        Ok(b.op("Reshape", &[a.input()?, b.op("Shape", &[a.tensor("other")?])]))
    }),
    view("flatten", "self start_dim end_dim", flatten),
    view("unflatten", "self dim sizes", |b, a| {
        let axis = b.axis(a.input()?, a.int("dim")?)?;
        replace_axes(b, a.input()?, axis..axis + 1, a.list("sizes"))
    }),
    view("squeeze", "self dim", squeeze),
    view("unsqueeze", "self dim", |b, a| {
        let axis = axis_among(b.rank(a.input()?)? + 1, a.int("dim")?)?;
        Ok(b.op("Unsqueeze", &[a.input()?, b.ints([axis as i64])]))
    }),
    view("permute", "self dims", |b, a| {
        let x = a.input()?;
        permute(b, x, a.ints("dims")?.into_iter().map(|dim| b.axis(x, dim)).collect::<Lowering<_>>()?)
    }),
    view("transpose", "self dim0 dim1", |b, a| swap_axes(b, a.input()?, a.int("dim0")?, a.int("dim1")?)),
    view("t", "self", |b, a| swap_axes(b, a.input()?, 0, -1)),
    view("mT", "self", |b, a| swap_axes(b, a.input()?, -2, -1)),
    view("numpy_T", "self", |b, a| permute(b, a.input()?, (0..b.rank(a.input()?)?).rev().collect())),
    view("expand", "self size implicit", expand),
    view("expand_as", "self other", |b, a| {
        Ok(b.op("Expand", &[a.input()?, b.op("Shape", &[a.tensor("other")?])]))
    }),
    view("slice", "self dim start end step", |b, a| {
        let axis = b.axis(a.input()?, a.int_or("dim", 0)?)?;
        slice(b, a.input()?, axis, a.get("start"), a.get("end"), a.int_or("step", 1)?)
    }),
    view("narrow", "self dim start length", narrow),
    view("select", "self dim index", |b, a| {
        let index = b.as_tensor(a.value("index")?, Element::I64)?;
        Ok(b.op_along("Gather", &[a.input()?, index], b.axis(a.input()?, a.int("dim")?)?))
    }),
    views("split", "self split_size dim", |b, a| split_evenly(b, a, |_| a.int("split_size"))),
    views("chunk", "self chunks dim", |b, a| {
        split_evenly(b, a, |whole| Ok((whole - 1) / a.int("chunks")?.max(1) + 1))
    }),
    views("split_with_sizes", "self split_sizes dim", |b, a| split(b, a, a.list("split_sizes"))),
    views("split.sizes", "self split_size dim", |b, a| split(b, a, a.list("split_size"))),
    views("unbind", "self dim", unbind),
];

pub(super) fn reshape(b: &Builder, x: TensorId, sizes: &[Value]) -> Lowering {
    // To ONNX a size of 0 means the size that the axis had, unless it is told otherwise.
    let attributes =
        Vec::from_iter(sizes.contains(&Value::Int(0)).then(|| Attribute::of_int("allowzero", 1)));
    Ok(b.op_with("Reshape", &[x, b.int_list(sizes)?], attributes))
}

/// Reshapes so that axes of these sizes stand where `axes` stood.
pub(super) fn replace_axes(
    b: &Builder,
    x: TensorId,
    axes: std::ops::Range<usize>,
    sizes: &[Value],
) -> Lowering {
    reshape(b, x, &[&b.sizes(x, 0..axes.start), sizes, &b.sizes(x, axes.end..b.rank(x)?)].concat())
}

fn flatten(b: &Builder, a: &Arguments) -> Lowering {
    let (x, rank) = (a.input()?, b.rank(a.input()?)?);
    let axes = b.axis(x, a.int_or("start_dim", 0)?)?..(b.axis(x, a.int_or("end_dim", -1)?)? + 1).min(rank);
    if axes == (1..rank) {
        return Ok(b.op_along("Flatten", &[x], 1));
    }
    replace_axes(b, x, axes.clone(), &[product(b, &b.sizes(x, axes))?])
}

/// PyTorch leaves an axis alone unless its size is 1, and takes a dynamic size to be more than that.
fn squeeze(b: &Builder, a: &Arguments) -> Lowering {
    let x = a.input()?;
    let mut axes = match a.get("dim") {
        Some(_) => a.ints("dim")?.into_iter().map(|dim| b.axis(x, dim)).collect::<Lowering<Vec<_>>>()?,
        None => Vec::from_iter(0..b.rank(x)?),
    };
    axes.retain(|&axis| b.fixed_size(x, axis) == Some(1));
    let axes = Vec::from_iter(axes.into_iter().map(|axis| axis as i64));
    Ok(if axes.is_empty() { x } else { b.op("Squeeze", &[x, b.ints(axes)]) })
}

pub(super) fn permute(b: &Builder, x: TensorId, order: Vec<usize>) -> Lowering {
    let rank = b.rank(x)?;
    if order.len() != rank || !(0..rank).all(|axis| order.contains(&axis)) {
        return Err(format!("it does not name each of its input's {rank} axes once"));
    } else if order.is_sorted() {
        return Ok(x);
    }
    let perm = order.into_iter().map(|axis| axis as i64).collect();
    Ok(b.op_with("Transpose", &[x], vec![Attribute::of_ints("perm", perm)]))
}

pub(super) fn swap_axes(b: &Builder, x: TensorId, first: i64, second: i64) -> Lowering {
    let mut order = Vec::from_iter(0..b.rank(x)?);
    if !order.is_empty() {
        order.swap(b.axis(x, first)?, b.axis(x, second)?);
    }
    permute(b, x, order)
}

fn expand(b: &Builder, a: &Arguments) -> Lowering {
    // ONNX broadcasts both ways, so 1 keeps a size where PyTorch has -1.
    let sizes =
        a.list("size").iter().map(|size| if *size == Value::Int(-1) { Value::Int(1) } else { size.clone() });
    Ok(b.op("Expand", &[a.input()?, b.int_list(&Vec::from_iter(sizes))?]))
}

/// The elements from `start` up to `end`, either of which may count from the end or be left out.
pub(super) fn slice(
    b: &Builder,
    x: TensorId,
    axis: usize,
    start: Option<&Value>,
    end: Option<&Value>,
    step: i64,
) -> Lowering {
    let [start, end] =
        [start.cloned().unwrap_or(Value::Int(0)), end.cloned().unwrap_or(Value::Int(i64::MAX))];
    if start == Value::Int(0) && end == Value::Int(i64::MAX) && step == 1 {
        return Ok(x);
    }
    refuse_if(step < 1, "its step is not positive")?;
    Ok(b.op("Slice", &[x, b.int_list(&[start])?, b.int_list(&[end])?, b.ints([axis as i64]), b.ints([step])]))
}

fn narrow(b: &Builder, a: &Arguments) -> Lowering {
    let (x, start) = (a.input()?, a.value("start")?);
    let end = combine(b, "add", start, a.value("length")?)?;
    // From a start that counts from the end, an end of 0 is the very end.
    let reaches_end = end == Value::Int(0) && *start != Value::Int(0);
    slice(b, x, b.axis(x, a.int("dim")?)?, Some(start), Some(&end).filter(|_| !reaches_end), 1)
}

fn split(b: &Builder, a: &Arguments, sizes: &[Value]) -> Lowering<Value> {
    let x = a.input()?;
    let attributes = vec![Attribute::of_int("axis", b.axis(x, a.int_or("dim", 0)?)? as i64)];
    refuse_if(sizes.is_empty(), "it splits its input into no parts")?;
    let node = Node { op: "Split".to_owned(), attributes, ..Node::default() };
    Ok(Value::of_tensors(b.add(node, &[Some(x), Some(b.int_list(sizes)?)], sizes.len())))
}

/// The size of the axis that is split, which must be fixed for the number of parts to be.
fn split_size(b: &Builder, a: &Arguments, each: impl Fn(i64) -> Lowering<i64>) -> Lowering<(i64, i64)> {
    let whole = b.require_size(a.input()?, b.axis(a.input()?, a.int_or("dim", 0)?)?)?;
    let each = each(whole)?.clamp(1, whole.max(1));
    if whole / each > MAX_PARTS { Err(format!("it makes over {MAX_PARTS} parts")) } else { Ok((whole, each)) }
}

fn split_evenly(b: &Builder, a: &Arguments, each: impl Fn(i64) -> Lowering<i64>) -> Lowering<Value> {
    let (whole, each) = split_size(b, a, each)?;
    let sizes = (0..whole).step_by(each as usize).map(|start| Value::Int(each.min(whole - start)));
    split(b, a, &Vec::from_iter(sizes))
}

fn unbind(b: &Builder, a: &Arguments) -> Lowering<Value> {
    let (x, (count, _)) = (a.input()?, split_size(b, a, |_| Ok(1))?);
    let axis = b.axis(x, a.int_or("dim", 0)?)?;
    Ok(Value::of_tensors((0..count).map(|at| b.op_along("Gather", &[x, b.int(at)], axis))))
}
