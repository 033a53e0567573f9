//! Which of rten's shape rules each operator follows, and the type of what it gives.

use rten_shape_inference::ops::{self, Padding};
use rten_shape_inference::{
    BinaryOp, InferShapes, ReductionOp, SymExpr, SymTensor, SymbolGen, UnaryOp, VariadicOp,
};

use crate::onnx::{Node, Tensor};
use crate::shapes::of_constant;
use crate::{Element, Family};

/// `None` if there is no rule, or the inputs do not suit it.
pub(crate) fn shapes(
    node: &Node,
    mut inputs: Vec<Option<SymTensor>>,
    symbols: &mut SymbolGen,
) -> Option<Vec<SymTensor>> {
    let int = |name| node.int(name).map(|value| value.clamp(-1 << 30, 1 << 30) as i32);
    let axis = |default| int("axis").unwrap_or(default);
    let op = node.standard_op();
    // In older opsets, these inputs were attributes.
    let old_inputs: &[_] = match op {
        "Slice" => &["starts", "ends", "axes"],
        "Split" => &["split"],
        "Pad" => &["pads"],
        _ => &["axes"],
    };
    for list in old_inputs.iter().filter_map(|name| node.attribute(name)) {
        inputs.push(Some(of_constant(&Tensor::of_integers(&[list.ints.len()], list.ints.iter().copied()))));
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

    let rule: &dyn InferShapes = match op {
        "Constant" => return Some(vec![of_constant(node.tensor("value")?)]),
        "Conv" | "ConvInteger" | "ConvTranspose" | "MaxPool" | "AveragePool" | "LpPool" if spatial > 2 => {
            return axis_by_axis(node, &inputs, spatial, symbols);
        }
        "Conv" | "ConvInteger" => &ops::Conv { dilations, padding, strides },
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
        "MatMul" | "MatMulInteger" => &ops::MatMul,
        "Gemm" => &ops::Gemm { transpose_a: node.flag("transA"), transpose_b: node.flag("transB") },
        "Einsum" => &ops::Einsum { equation: node.text("equation")? },
        "Attention" => {
            let heads = |name| int(name).map(|heads| heads.max(1) as u32);
            &ops::Attention { q_num_heads: heads("q_num_heads"), kv_num_heads: heads("kv_num_heads") }
        }
        "LSTM" => &ops::LSTM { direction: direction(node) },
        "GRU" => &ops::GRU { direction: direction(node) },

        "Add" => &ops::Add,
        "Sub" => &ops::Sub,
        "Mul" => &ops::Mul,
        "Div" => &ops::Div,
        "Neg" => &ops::Neg,
        "Equal" => &ops::Equal,
        "Where" => &ops::Where,
        "Pow" | "Mod" | "PRelu" | "And" | "Or" | "Xor" | "Less" | "LessOrEqual" | "Greater"
        | "GreaterOrEqual" => &BinaryOp,
        "Max" | "Min" | "Sum" | "Mean" => &VariadicOp,
        "ArgMax" | "ArgMin" => &reduction(Some(&only_axis)),
        _ if op.starts_with("Reduce") => &reduction(None),
        "TopK" => &ops::TopK { axis: int("axis") },

        "Cast" if matches!(Element(int("to")?), Element::I32 | Element::I64) => &ops::Identity,
        "Identity" => &ops::Identity,
        "Concat" => &ops::Concat { axis: axis(0) },
        "ConstantOfShape" => {
            let value =
                node.tensor("value").and_then(|value| value.integers()?.first()?.to_owned().try_into().ok());
            &ops::ConstantOfShape { value }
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
        "Trilu" | "CumSum" | "ScatterND" | "ScatterElements" => &UnaryOp,
        _ if matches!(Family::of(op), Family::Elementwise | Family::Normalisation | Family::Conversion) => {
            &UnaryOp
        }
        _ => return None,
    };
    let is_zero =
        |input: &SymTensor| input.values().is_some_and(|values| values.contains(&SymExpr::Value(0)));
    if op == "Div" && inputs.get(1)?.as_ref().is_some_and(is_zero) {
        return None;
    }
    rule.infer_shapes(inputs.into(), symbols).ok()
}

/// The rules know windows of one and two axes, so one of more is taken as several of one.
fn axis_by_axis(
    node: &Node,
    inputs: &[Option<SymTensor>],
    spatial: usize,
    symbols: &mut SymbolGen,
) -> Option<Vec<SymTensor>> {
    let mut dims = Vec::new();
    for axis in 0..spatial {
        let mut flat = node.clone();
        flat.attributes
            .iter_mut()
            .for_each(|list| list.ints = list.ints.iter().copied().skip(axis).step_by(spatial).collect());
        let along = |input: &Option<SymTensor>| {
            [0, 1, 2 + axis]
                .into_iter()
                .map(|at| input.as_ref()?.size(at))
                .collect::<Option<_>>()
                .map(SymTensor::from_shape)
        };
        let output = shapes(&flat, inputs.iter().take(2).map(along).collect(), symbols)?;
        dims.extend(output.first()?.shape()?.skip(if axis == 0 { 0 } else { 2 }));
    }
    Some(vec![SymTensor::from_shape(dims)])
}

/// PyTorch makes a list of one size this way, and rten's rule would lose the size.
fn expanded_list(inputs: &[Option<SymTensor>]) -> Option<SymTensor> {
    let [Some(data), Some(shape)] = inputs else { return None };
    (shape.values()? == [SymExpr::Value(1)]).then_some(SymTensor::from_vec(data.values()?.to_vec()))
}

fn direction(node: &Node) -> ops::Direction {
    if node.text("direction") == Some("bidirectional") {
        ops::Direction::Bidirectional
    } else {
        ops::Direction::Unidirectional
    }
}

pub(crate) fn element(node: &Node, inputs: &[Option<Element>], output: usize) -> Element {
    let input = |at: usize| inputs.get(at).copied().flatten();
    let element = match (node.standard_op(), output) {
        ("Cast", _) => node.int("to").map(|to| Element(to as i32)),
        ("Constant" | "ConstantOfShape", _) => {
            Some(node.tensor("value").map_or(Element::F32, Tensor::element))
        }
        ("Shape" | "Size" | "ArgMax" | "ArgMin" | "NonZero" | "NonMaxSuppression", _)
        | ("TopK" | "MaxPool", 1) => Some(Element::I64),
        ("Equal" | "Less" | "LessOrEqual" | "Greater" | "GreaterOrEqual" | "IsNaN" | "IsInf", _)
        | ("Dropout", 1) => Some(Element::BOOL),
        ("ConvInteger" | "MatMulInteger", _) => Some(Element::I32),
        ("QuantizeLinear", _) => input(2).or(Some(Element::U8)),
        ("DynamicQuantizeLinear", 0 | 2) => Some(Element::U8),
        ("Where" | "CastLike" | "DequantizeLinear", _) => input(1),
        ("OneHot", _) => input(2),
        ("If" | "Loop" | "Scan", _) => None,
        _ => input(0),
    };
    element.unwrap_or_default()
}
