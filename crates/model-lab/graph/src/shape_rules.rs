//! Which of rten's shape rules each operator follows, and the type of what it gives.

use rten_shape_inference::ops::{self, Direction, Padding};
use rten_shape_inference::{
    BinaryOp, InferShapes, ReductionOp, SymExpr, SymTensor, SymbolGen, UnaryOp, VariadicOp,
};

use crate::onnx::{Node, Tensor};
use crate::{Element, Family};

/// The shapes of a node's outputs, or `None` if its operator has no rule, or the inputs do not suit it.
pub(crate) fn shapes(
    node: &Node,
    mut inputs: Vec<Option<SymTensor>>,
    symbols: &mut SymbolGen,
) -> Option<Vec<SymTensor>> {
    let int = |name| node.int(name).map(|value| value.clamp(-1 << 30, 1 << 30) as i32);
    let axis = |default| int("axis").unwrap_or(default);
    let op = node.known_op();
    // In older opsets, these inputs were attributes.
    let old_inputs: &[_] = match op {
        "Slice" => &["starts", "ends", "axes"],
        "Split" => &["split"],
        "Pad" => &["pads"],
        "TopK" => &["k"],
        "Resize" | "CenterCropPad" => &[],
        _ => &["axes"],
    };
    for list in old_inputs.iter().filter_map(|name| node.attribute(name)) {
        let values = Vec::from_iter(list.ints.iter().copied().chain(list.int));
        inputs.push(Some(of_constant(&Tensor::of_integers(&[values.len()], values))));
    }
    if op.starts_with("QLinear") {
        // The second operand comes after the first one's scale and zero point.
        inputs = vec![inputs.first()?.clone(), inputs.get(3)?.clone()];
    }
    if !suits_rule(node, &inputs) {
        return None;
    }

    let spatial = inputs.first().and_then(|input| input.as_ref()?.ndim()).unwrap_or(4).saturating_sub(2);
    let [strides, dilations, kernel_size] =
        ["strides", "dilations", "kernel_shape"].map(|name| node.sizes(name, 1, spatial));
    let (pads, output_padding) =
        (node.sizes("pads", 0, 2 * spatial), node.sizes("output_padding", 0, spatial));
    let is_same = node.text("auto_pad").is_some_and(|mode| mode.starts_with("SAME"));
    let padding = if is_same { Padding::Same } else { Padding::Fixed(&pads) };
    let (strides, dilations, perm) = (&strides[..], &dilations[..], node.sizes("perm", 0, 0));
    let reduction = |axes| ReductionOp { axes, keep_dims: int("keepdims") != Some(0) };
    let only_axis = [axis(0)];
    let heads = |name| int(name).map(|heads| heads.max(1) as u32);
    let stated_shape = node.sizes("shape", 0, 0);

    let rule: &dyn InferShapes = match op {
        "Constant" => return Some(vec![of_constant(node.tensor("value")?)]),
        "Conv" | "ConvInteger" | "ConvTranspose" | "MaxPool" | "AveragePool" | "LpPool" if spatial > 2 => {
            return axis_by_axis(node, &inputs, spatial, symbols);
        }
        "Conv" | "ConvInteger" | "QLinearConv" => &ops::Conv { dilations, padding, strides },
        "ConvTranspose" => &ops::ConvTranspose {
            groups: int("group").unwrap_or(1).max(1) as usize,
            padding,
            strides,
            dilations,
            output_padding: Some(&output_padding),
        },
        "MaxPool" | "AveragePool" | "LpPool" => &ops::Pool {
            dilations,
            kernel_size: &kernel_size,
            padding,
            strides,
            ceil_mode: node.flag("ceil_mode"),
        },
        "GlobalAveragePool" | "GlobalMaxPool" => &ops::GlobalPool,
        "MatMul" | "MatMulInteger" | "QLinearMatMul" => &ops::MatMul,
        "MatMulNBits" => &ops::MatMulNBits,
        "Gemm" => &ops::Gemm { transpose_a: node.flag("transA"), transpose_b: node.flag("transB") },
        "Einsum" => &ops::Einsum { equation: node.text("equation")? },
        "Attention" => {
            &ops::Attention { q_num_heads: heads("q_num_heads"), kv_num_heads: heads("kv_num_heads") }
        }
        "MultiHeadAttention" => &ops::MultiHeadAttention { num_heads: heads("num_heads")? },
        "GroupQueryAttention" => {
            &ops::GroupQueryAttention { num_heads: heads("num_heads")?, kv_num_heads: heads("kv_num_heads")? }
        }
        "SkipLayerNormalization" | "SkipSimplifiedLayerNormalization" => &ops::SkipLayerNormalization,
        "LSTM" => &ops::LSTM { direction: direction(node) },
        "GRU" => &ops::GRU { direction: direction(node) },

        "Add" => &ops::Add,
        "Sub" => &ops::Sub,
        "Mul" => &ops::Mul,
        "Div" => &ops::Div,
        "Neg" => &ops::Neg,
        "Equal" => &ops::Equal,
        // The rule would make a list of it.
        "Where" if inputs.iter().flatten().all(|input| input.ndim() == Some(0)) => &UnaryOp,
        "Where" => &ops::Where,
        "Mod" if let Some(remainder) = known_remainder(&inputs) => return Some(vec![remainder]),
        "Pow" | "Mod" | "PRelu" | "And" | "Or" | "Xor" | "Less" | "LessOrEqual" | "Greater"
        | "GreaterOrEqual" | "BitShift" | "BitwiseAnd" | "BitwiseOr" | "BitwiseXor" => &BinaryOp,
        "Max" | "Min" | "Sum" | "Mean" => &VariadicOp,
        "ArgMax" | "ArgMin" => &reduction(Some(&only_axis)),
        _ if op.starts_with("Reduce") && has_no_axes(&inputs) => {
            if node.flag("noop_with_empty_axes") {
                &UnaryOp
            } else {
                inputs.truncate(1);
                &reduction(None)
            }
        }
        _ if op.starts_with("Reduce") => &reduction(None),
        "TopK" => &ops::TopK { axis: int("axis") },

        "Cast" if matches!(Element(int("to")?), Element::I32 | Element::I64) => &ops::Identity,
        "Identity" => &ops::Identity,
        "Concat" => &ops::Concat { axis: axis(0) },
        "ConstantOfShape" => {
            let value =
                node.tensor("value").and_then(|value| value.integers()?.first()?.to_owned().try_into().ok());
            // Given a value, the rule lists every element.
            let is_short = matches!(inputs.first()?.as_ref()?.values(), Some([] | [SymExpr::Value(..=64)]));
            &ops::ConstantOfShape { value: value.filter(|_| is_short) }
        }
        "DepthToSpace" => &ops::DepthToSpace { block_size: int("blocksize")?.clamp(1, 1 << 10) as u32 },
        "Dropout" => &ops::Dropout,
        "DynamicQuantizeLinear" => &ops::DynamicQuantizeLinear,
        "Expand" if let Some(list) = expanded_list(&inputs) => return Some(vec![list]),
        "Expand" if inputs.get(1)?.as_ref()?.values().is_some() => &ops::Expand,
        "Flatten" => &ops::Flatten { axis: axis(1) },
        "Gather" => &ops::Gather { axis: axis(0) },
        "GatherElements" => &ops::GatherElements,
        "GatherND" => &ops::GatherND { batch_dims: int("batch_dims").unwrap_or(0).max(0) as usize },
        "GridSample" => &ops::GridSample,
        "NonZero" => &ops::NonZero,
        "OneHot" => &ops::OneHot { axis: axis(-1) },
        "Pad" => &ops::Pad,
        "RandomNormal" | "RandomUniform" => &ops::FixedShape { shape: &stated_shape },
        "Multinomial" => &ops::Multinomial { sample_size: int("sample_size").unwrap_or(1).max(0) as usize },
        "Range" => &ops::Range,
        "Reshape" => &ops::Reshape { allow_zero: node.flag("allowzero") },
        "Resize" => &ops::Resize,
        "Shape" => &ops::Shape { start: int("start"), end: int("end") },
        "Size" => &ops::Size,
        "Slice" => &ops::Slice,
        "Split" => &ops::Split { axis: axis(0), num_outputs: Some(node.outputs.len().max(1) as u32) },
        "Squeeze" => &ops::Squeeze,
        "Tile" => &ops::Tile,
        "Transpose" => &ops::Transpose { perm: node.attribute("perm").map(|_| &perm[..]) },
        "Unsqueeze" => &ops::Unsqueeze,
        "Upsample" => &ops::Upsample,
        "Trilu" | "CumSum" | "Scatter" | "ScatterND" | "ScatterElements" | "ReverseSequence" | "EyeLike"
        | "RandomNormalLike" | "RandomUniformLike" => &UnaryOp,
        _ if matches!(Family::of(op), Family::Elementwise | Family::Normalisation | Family::Conversion) => {
            &UnaryOp
        }
        _ => return None,
    };
    rule.infer_shapes(inputs.into(), symbols).ok()
}

/// Whether a node keeps to what its operator's rule expects. If not, the rule would fail or give a false
/// shape.
fn suits_rule(node: &Node, inputs: &[Option<SymTensor>]) -> bool {
    const MAX_RANK: i32 = 64;
    let input = |at: usize| inputs.get(at).and_then(Option::as_ref);
    let values = |at: usize| input(at).and_then(SymTensor::values);
    let is_too_long =
        |at| matches!(input(at).and_then(|list| list.size(0)), Some(SymExpr::Value(rank)) if rank > MAX_RANK);
    match node.known_op() {
        "Div" => values(1).is_none_or(|divisors| !divisors.contains(&SymExpr::Value(0))),
        "Range" => (0..3).all(|at| values(at).is_none_or(|values| !values.is_empty())),
        "ConstantOfShape" => !is_too_long(0),
        "Reshape" => !is_too_long(1),
        "LSTM" | "GRU" => !node.flag("layout"),
        "ConvTranspose" => node.attribute("output_shape").is_none(),
        "Resize" => {
            node.attribute("axes").is_none()
                && node.text("keep_aspect_ratio_policy").is_none_or(|policy| policy == "stretch")
        }
        _ => true,
    }
}

fn has_no_axes(inputs: &[Option<SymTensor>]) -> bool {
    inputs.get(1).and_then(Option::as_ref).is_none_or(|axes| axes.values().is_some_and(<[_]>::is_empty))
}

/// The output shape of a convolution or a pooling over more than two axes. The rules know windows of one and
/// two axes, so one of more is taken as several of one.
fn axis_by_axis(
    node: &Node,
    inputs: &[Option<SymTensor>],
    spatial: usize,
    symbols: &mut SymbolGen,
) -> Option<Vec<SymTensor>> {
    let mut dims = Vec::new();
    for axis in 0..spatial {
        let mut flat = node.clone();
        for list in &mut flat.attributes {
            list.ints = list.ints.iter().copied().skip(axis).step_by(spatial).collect();
        }
        let along = |input: &Option<SymTensor>| {
            let sizes = [0, 1, 2 + axis].into_iter().map(|at| input.as_ref()?.size(at));
            sizes.collect::<Option<_>>().map(SymTensor::from_shape)
        };
        let output = shapes(&flat, inputs.iter().take(2).map(along).collect(), symbols)?;
        dims.extend(output.first()?.shape()?.skip(if axis == 0 { 0 } else { 2 }));
    }
    Some(vec![SymTensor::from_shape(dims)])
}

/// The result of an `Expand` of known values to the shape `[1]`. PyTorch makes a list of one size this way,
/// and rten's rule would lose the size.
fn expanded_list(inputs: &[Option<SymTensor>]) -> Option<SymTensor> {
    let [Some(data), Some(shape)] = inputs else { return None };
    (shape.values()? == [SymExpr::Value(1)]).then_some(SymTensor::from_vec(data.values()?.to_vec()))
}

/// The result of a `Mod` of two known sizes, which is how a size is divided and rounded down.
fn known_remainder(inputs: &[Option<SymTensor>]) -> Option<SymTensor> {
    let [Some(dividend), Some(divisor)] = inputs else { return None };
    match (dividend.as_scalar()?, divisor.as_scalar()?) {
        (SymExpr::Value(dividend @ 0..), SymExpr::Value(divisor @ 1..)) => {
            Some(SymTensor::from_scalar(SymExpr::Value(dividend % divisor)))
        }
        _ => None,
    }
}

fn direction(node: &Node) -> Direction {
    match node.text("direction") {
        Some("bidirectional") => Direction::Bidirectional,
        _ => Direction::Unidirectional,
    }
}

pub(crate) fn element(node: &Node, inputs: &[Option<Element>], output: usize) -> Element {
    let input = |at: usize| inputs.get(at).copied().flatten();
    let stated = |name| node.int(name).filter(|&number| number != 0).map(|number| Element(number as i32));
    let element = match (node.known_op(), output) {
        ("Cast" | "BitCast", _) => stated("to"),
        ("EyeLike" | "RandomNormalLike" | "RandomUniformLike" | "Bernoulli", _) => {
            stated("dtype").or(input(0))
        }
        ("RandomNormal" | "RandomUniform", _) => stated("dtype").or(Some(Element::F32)),
        ("Multinomial", _) => stated("dtype").or(Some(Element::I32)),
        ("QLinearConv" | "QLinearMatMul", _) => input(7),
        ("Constant" | "ConstantOfShape", _) => {
            Some(node.tensor("value").map_or(Element::F32, Tensor::element))
        }
        ("Shape" | "Size" | "ArgMax" | "ArgMin" | "NonZero" | "NonMaxSuppression" | "SequenceLength", _)
        | ("TopK" | "MaxPool", 1) => Some(Element::I64),
        ("Equal" | "Less" | "LessOrEqual" | "Greater" | "GreaterOrEqual" | "IsNaN" | "IsInf", _)
        | ("Dropout", 1) => Some(Element::BOOL),
        ("ConvInteger" | "MatMulInteger", _) => Some(Element::I32),
        ("QuantizeLinear", _) => input(2).or(stated("output_dtype")).or(Some(Element::U8)),
        ("DynamicQuantizeLinear", 0 | 2) => Some(Element::U8),
        ("DequantizeLinear", _) => stated("output_dtype").or(input(1)),
        ("Where" | "CastLike", _) => input(1),
        ("OneHot", _) => input(2),
        ("If" | "Loop" | "Scan", _) => None,
        _ => input(0),
    };
    element.unwrap_or_default()
}

/// The longest constant whose values are followed as well as its shape, since such a list may become a shape.
const LONGEST_FOLLOWED: u64 = 64;

/// What shape inference is told of a constant.
pub(crate) fn of_constant(tensor: &Tensor) -> SymTensor {
    let is_followed = tensor.count() <= LONGEST_FOLLOWED && tensor.is_whole();
    let number = |value: i64| SymExpr::Value(value.clamp(i32::MIN.into(), i32::MAX.into()) as i32);
    // Whole floats count too: they may be the scales of a `Resize`.
    let whole_floats =
        || tensor.floats()?.into_iter().map(|it| (it.fract() == 0.0).then_some(it as i64)).collect();
    let values: Option<Vec<i64>> = is_followed.then(|| tensor.integers().or_else(whole_floats)).flatten();
    match (values, tensor.dims.len()) {
        (Some(values), 0) => SymTensor::from_scalar(number(values[0])),
        (Some(values), 1) => SymTensor::from_vec(values.into_iter().map(number).collect()),
        _ => SymTensor::from_fixed_shape(&tensor.shape()),
    }
}
