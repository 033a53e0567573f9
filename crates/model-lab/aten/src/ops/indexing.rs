//! Operators that look elements up by tensors of indices.

use cyclelab_graph::Element;

use super::sizes::product;
use super::views::{permute, replace_axes};
use super::{Operator, op, refuse_if};
use crate::builder::{Arguments, Builder, Lowering, TensorId};

pub(super) const OPERATORS: &[Operator] = &[
    op("embedding", "weight indices padding_idx scale_grad_by_freq sparse", |b, a| {
        Ok(b.op("Gather", &[a.tensor("weight")?, a.tensor("indices")?]))
    }),
    op("index_select", "self dim index", |b, a| along_dim(b, a, "Gather")),
    op("gather", "self dim index sparse_grad", |b, a| along_dim(b, a, "GatherElements")),
    op("index", "self indices", index),
];

fn along_dim(b: &Builder, a: &Arguments, op: &str) -> Lowering {
    let x = a.input()?;
    Ok(b.op_along(op, &[x, a.tensor("index")?], b.axis(x, a.int("dim")?)?))
}

/// NumPy's advanced indexing. The indexed axes are merged into one, so that one `Gather` serves for all.
fn index(b: &Builder, a: &Arguments) -> Lowering {
    let mut x = a.input()?;
    let given =
        a.list("indices").iter().enumerate().filter_map(|(axis, index)| Some((axis, index.as_tensor()?)));
    let (axes, indices): (Vec<usize>, Vec<TensorId>) = given.unzip();
    let is_mask = |&index: &TensorId| matches!(b.element(index), Element::BOOL | Element::U8);
    refuse_if(indices.iter().any(is_mask), "it indexes by a mask, so its shape depends on values")?;
    let last = axes.last().filter(|&&last| b.rank(x).is_ok_and(|rank| last < rank));
    let Some((&first, &last)) = axes.first().zip(last) else {
        return Err("its indices do not fit its input".to_owned());
    };
    if let [only] = indices[..] {
        return Ok(b.op_along("Gather", &[x, only], first));
    }

    // The result of indices that are not side by side comes first.
    let mut merged = first..first + axes.len();
    if merged.end != last + 1 {
        let others = (0..b.rank(x)?).filter(|axis| !axes.contains(axis));
        x = permute(b, x, axes.iter().copied().chain(others).collect())?;
        merged = 0..axes.len();
    }
    let sizes = b.sizes(x, merged.clone());
    let mut flat = None;
    for (index, size) in indices.into_iter().zip(&sizes) {
        let size = b.as_tensor(size, Element::I64)?;
        // The remainder turns an index from the end into one from the start.
        let place = b.op("Mod", &[b.cast(index, Element::I64), size]);
        flat = Some(flat.map_or(place, |outer| b.op("Add", &[b.op("Mul", &[outer, size]), place])));
    }
    let table = replace_axes(b, x, merged.clone(), &[product(b, &sizes)?])?;
    Ok(b.op_along("Gather", &[table, flat.ok_or("it has no indices")?], merged.start))
}
