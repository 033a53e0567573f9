//! Operators that make a tensor from numbers.

use cyclelab_graph::Element;

use super::{Operator, op, refuse_if};
use crate::builder::{Arguments, Builder, Lowering, Value};

const ZERO: &Value = &Value::Float(0.0);
const ONE: &Value = &Value::Float(1.0);

pub(super) const OPERATORS: &[Operator] = &[
    op("arange.default", "end dtype", arange),
    op("arange.start arange.start_step", "start end step dtype", arange),
    op("scalar_tensor", "s dtype", |b, a| b.as_tensor(a.value("s")?, a.dtype()?.unwrap_or(Element::F32))),
    op("full", "size fill_value dtype", |b, a| full(b, a, a.value("fill_value")?)),
    op("zeros empty", "size dtype", |b, a| full(b, a, ZERO)),
    op("ones", "size dtype", |b, a| full(b, a, ONE)),
    op("new_full", "self size fill_value dtype", |b, a| full(b, a, a.value("fill_value")?)),
    op("new_zeros new_empty", "self size dtype", |b, a| full(b, a, ZERO)),
    op("new_ones", "self size dtype", |b, a| full(b, a, ONE)),
    op("full_like", "self fill_value dtype", |b, a| full(b, a, a.value("fill_value")?)),
    op("zeros_like empty_like zero", "self dtype", |b, a| full(b, a, ZERO)),
    op("ones_like", "self dtype", |b, a| full(b, a, ONE)),
];

/// A tensor of one value. What the arguments `size` and `dtype` do not say is taken from `self`.
fn full(b: &Builder, a: &Arguments, value: &Value) -> Lowering {
    let like = a.optional_tensor("self")?;
    let element = a.dtype()?.or(like.map(|like| b.element(like))).unwrap_or_else(|| b.promoted(&[value]));
    let scalar = b.as_tensor(value, element)?;
    let shape = match (a.get("size"), like) {
        (Some(Value::List(sizes)), _) if sizes.is_empty() => return Ok(scalar),
        (None, Some(like)) => b.op("Shape", &[like]),
        _ => b.int_list(a.list("size"))?,
    };
    Ok(b.op("Expand", &[scalar, shape]))
}

fn arange(b: &Builder, a: &Arguments) -> Lowering {
    let limits =
        [a.get("start").unwrap_or(&Value::Int(0)), a.value("end")?, a.get("step").unwrap_or(&Value::Int(1))];
    refuse_if(limits[2].as_float() == Some(0.0), "its step is 0")?;
    let element = b.promoted(&limits);
    let limits = limits.into_iter().map(|limit| b.as_tensor(limit, element)).collect::<Lowering<Vec<_>>>()?;
    Ok(b.cast(b.op("Range", &limits), a.dtype()?.unwrap_or(element)))
}
