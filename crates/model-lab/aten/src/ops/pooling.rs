//! Pooling and resizing of images.

use cyclelab_graph::onnx::Attribute;

use super::{Operator, op, refuse_if, value_op};
use crate::builder::{Arguments, Builder, Lowering, Value};

const MAX_POOL: &str = "self kernel_size stride padding dilation ceil_mode";

pub(super) const OPERATORS: &[Operator] = &[
    op("max_pool1d", MAX_POOL, |b, a| max_pool(b, a, 1)),
    op("max_pool2d", MAX_POOL, |b, a| max_pool(b, a, 2)),
    value_op("max_pool2d_with_indices", MAX_POOL, |b, a| {
        Ok(Value::List(vec![max_pool(b, a, 2)?.into(), Value::Uncomputed]))
    }),
    op("avg_pool1d", "self kernel_size stride padding ceil_mode count_include_pad", |b, a| {
        average_pool(b, a, 1)
    }),
    op(
        "avg_pool2d",
        "self kernel_size stride padding ceil_mode count_include_pad divisor_override",
        |b, a| average_pool(b, a, 2),
    ),
    op("adaptive_avg_pool1d", "self output_size", |b, a| adaptive_pool(b, a, 1)),
    op("adaptive_avg_pool2d _adaptive_avg_pool2d", "self output_size", |b, a| adaptive_pool(b, a, 2)),
    op("upsample_nearest2d.vec", "self output_size scale_factors", |b, a| {
        resize(b, a, "nearest", "asymmetric")
    }),
    op("upsample_bilinear2d.vec", "self output_size align_corners scale_factors", |b, a| {
        resize(b, a, "linear", if a.flag("align_corners") { "align_corners" } else { "half_pixel" })
    }),
];

/// The input, which must have a batch, channels and `axes` more.
fn batched(b: &Builder, a: &Arguments, axes: usize) -> Lowering {
    let x = a.input()?;
    if b.rank(x)? == axes + 2 { Ok(x) } else { Err("its input has no batch axis".to_owned()) }
}

fn window(a: &Arguments, axes: usize) -> Lowering<Vec<Attribute>> {
    let kernel = a.ints_for("kernel_size", axes, 1)?;
    let strides = if a.list("stride").is_empty() { kernel.clone() } else { a.ints_for("stride", axes, 1)? };
    Ok(vec![
        Attribute::of_ints("kernel_shape", kernel),
        Attribute::of_ints("strides", strides),
        Attribute::of_ints("pads", a.ints_for("padding", axes, 0)?.repeat(2)),
        Attribute::of_int("ceil_mode", a.flag("ceil_mode").into()),
    ])
}

fn max_pool(b: &Builder, a: &Arguments, axes: usize) -> Lowering {
    let mut attributes = window(a, axes)?;
    attributes.push(Attribute::of_ints("dilations", a.ints_for("dilation", axes, 1)?));
    Ok(b.op_with("MaxPool", &[batched(b, a, axes)?], attributes))
}

fn average_pool(b: &Builder, a: &Arguments, axes: usize) -> Lowering {
    refuse_if(a.get("divisor_override").is_some(), "it has a divisor of its own")?;
    let is_padded = a.ints("padding")?.iter().any(|&pad| pad != 0);
    let counts_padding = is_padded && (a.get("count_include_pad").is_none() || a.flag("count_include_pad"));
    refuse_if(counts_padding && a.flag("ceil_mode"), "it both counts its padding and rounds its size up")?;
    let mut attributes = window(a, axes)?;
    attributes.push(Attribute::of_int("count_include_pad", counts_padding.into()));
    Ok(b.op_with("AveragePool", &[batched(b, a, axes)?], attributes))
}

fn adaptive_pool(b: &Builder, a: &Arguments, axes: usize) -> Lowering {
    let (x, sizes) = (batched(b, a, axes)?, a.ints_for("output_size", axes, 1)?);
    if sizes.iter().all(|&size| size == 1) {
        return Ok(b.op("GlobalAveragePool", &[x]));
    }
    let window = |(axis, &size): (usize, &i64)| match b.require_size(x, axis + 2)? {
        whole if size > 0 && whole % size == 0 => Ok(whole / size),
        whole => Err(format!("it pools {whole} places into {size}, so its windows overlap")),
    };
    let kernel = sizes.iter().enumerate().map(window).collect::<Lowering<Vec<_>>>()?;
    let attributes =
        vec![Attribute::of_ints("kernel_shape", kernel.clone()), Attribute::of_ints("strides", kernel)];
    Ok(b.op_with("AveragePool", &[x], attributes))
}

fn resize(b: &Builder, a: &Arguments, mode: &str, coordinates: &str) -> Lowering {
    let x = batched(b, a, 2)?;
    let settings =
        [("mode", mode), ("coordinate_transformation_mode", coordinates), ("nearest_mode", "floor")];
    let attributes = settings.map(|(name, value)| Attribute::of_text(name, value)).to_vec();
    let inputs = if a.get("output_size").is_some() {
        [Some(x), None, None, Some(b.int_list(&[&b.sizes(x, 0..2), a.list("output_size")].concat())?)]
    } else {
        let scales = a.list("scale_factors").iter().filter_map(Value::as_float).map(|scale| scale as f32);
        [Some(x), None, Some(b.floats(&Vec::from_iter([1.0, 1.0].into_iter().chain(scales)))), None]
    };
    Ok(b.op_with_optional("Resize", &inputs, attributes))
}
