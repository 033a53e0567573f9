//! Computes one node ahead of time, but only if the result is sure to be the one that the standard defines.

use std::collections::HashMap;

use cyclelab_graph::onnx::{Attribute, Node, Tensor};
use cyclelab_graph::{Element, Family, Model, Shapes};

use crate::engine::piece;
use crate::runner::Runner;
use crate::values::{Value, Values, floats, numbers, to_stored};

/// A node stays if its result would be this much larger than its inputs.
const MAX_GROWTH: u64 = 1 << 16;
const TOO_LARGE: Obstacle = Obstacle::Left("its result is much larger than its inputs");
const TOO_WIDE: Obstacle = Obstacle::Left("its integers may not fit the engine's 32 bits");
const IMPRECISE: Obstacle = Obstacle::Left("the engine does not compute in its type");
const NOT_RUN: Obstacle = Obstacle::Left("the engine cannot compute it as the standard does");

/// Why a node is not folded.
pub(super) enum Obstacle {
    /// It depends on the model's inputs.
    NotConstant,
    /// It reads only constants, and stays for this reason.
    Left(&'static str),
}

/// A node's outputs, if they are the same on every run and are worth storing.
pub(super) fn evaluate<'a>(
    model: &Model,
    node: &Node,
    shapes: &Shapes,
    constant: impl Fn(&str) -> Option<&'a Tensor>,
) -> Result<Vec<Tensor>, Obstacle> {
    let node = match node.standard_op() {
        "Shape" => return shape_of(node, shapes).map(|shape| vec![shape]).ok_or(Obstacle::NotConstant),
        "CastLike" => &Node::new(node.name.clone(), "Cast", &[node.input(0)], node.output())
            .with(Attribute::cast_to(shapes.element(node.input(1)))),
        _ => node,
    };
    let inputs = node.reads().into_iter().map(|name| Some((name, constant(name)?)));
    let inputs: HashMap<_, _> = inputs.collect::<Option<_>>().ok_or(Obstacle::NotConstant)?;
    check_operator(node)?;
    check_inputs(node, &inputs)?;
    let max_bytes = inputs.values().map(|input| input.bytes()).sum::<u64>() + MAX_GROWTH;
    if shapes.bytes(node.output()).is_some_and(|bytes| bytes > max_bytes) {
        return Err(TOO_LARGE);
    }

    let results = run(model, node, &inputs).ok_or(NOT_RUN)?;
    let stored = |name: &String| {
        let tensor = to_stored(results.get(name).ok_or(NOT_RUN)?, shapes.element(name)).ok_or(IMPRECISE)?;
        match shapes.dims(name) {
            _ if tensor.bytes() > max_bytes => Err(TOO_LARGE),
            Some(dims) if dims != tensor.shape() => Err(NOT_RUN),
            _ => Ok(tensor),
        }
    };
    let tensors: Vec<_> =
        node.outputs.iter().filter(|name| !name.is_empty()).map(stored).collect::<Result<_, _>>()?;
    let is_integer =
        matches!(shapes.element(node.output()), Element::I64 | Element::I32 | Element::I8 | Element::U8);
    if is_integer && !agrees_with_floats(model, node, &inputs, &results[node.output()]) {
        return Err(TOO_WIDE);
    }
    Ok(tensors)
}

fn shape_of(node: &Node, shapes: &Shapes) -> Option<Tensor> {
    let dims = shapes.dims(node.input(0))?;
    let place =
        |at: i64| (if at < 0 { at + dims.len() as i64 } else { at }).clamp(0, dims.len() as i64) as usize;
    let range = node.int("start").map_or(0, place)..node.int("end").map_or(dims.len(), place);
    let dims = dims.get(range).unwrap_or_default();
    Some(Tensor::of_integers(&[dims.len()], dims.iter().map(|&dim| dim as i64)))
}

fn check_operator(node: &Node) -> Result<(), Obstacle> {
    Err(Obstacle::Left(match node.standard_op() {
        "" => "it is not a standard operator",
        "DequantizeLinear" => "that would undo quantisation",
        _ if node.is_random() => "it is random",
        _ if node.subgraphs().next().is_some() => "it has a subgraph",
        _ => return Ok(()),
    }))
}

fn check_inputs(node: &Node, inputs: &HashMap<&str, &Tensor>) -> Result<(), Obstacle> {
    let op = node.standard_op();
    // A slice's bounds may be anything large, and mean the same in 32 bits.
    let operands = node.inputs.iter().take(if op == "Slice" { 1 } else { usize::MAX });
    let compares = matches!(Family::of(op), Family::Elementwise | Family::Reduction | Family::Normalisation)
        && !matches!(op, "IsNaN" | "Where");
    for tensor in operands.filter_map(|name| inputs.get(name.as_str()).copied()).chain(node.tensor("value")) {
        let is_wide = |value: i64| i32::try_from(value).is_err();
        let has_nan = || numbers(tensor).into_iter().flatten().any(f64::is_nan);
        match tensor.element() {
            Element::F64 => return Err(IMPRECISE),
            Element::I64 if tensor.integers().into_iter().flatten().any(is_wide) => return Err(TOO_WIDE),
            element if element.is_float() && compares && has_nan() => {
                return Err(Obstacle::Left("it reads a NaN, which the engine does not always pass on"));
            }
            _ => {}
        }
    }
    Ok(())
}

fn run(model: &Model, node: &Node, inputs: &HashMap<&str, &Tensor>) -> Option<Values> {
    let alone = piece(model, std::slice::from_ref(node), |name| inputs.get(name).copied(), |_| true);
    Runner::for_piece(&alone, &Shapes::default()).run(&Values::new()).ok()
}

/// Whether an integer result is near to what the same node gives in floats, which do not wrap around.
fn agrees_with_floats(model: &Model, node: &Node, inputs: &HashMap<&str, &Tensor>, result: &Value) -> bool {
    let op = node.standard_op();
    let is_operand = |at: usize| match op {
        "Add" | "Sub" | "Mul" | "Div" | "Pow" | "Sum" | "Mean" | "Neg" | "Abs" | "PRelu" | "MatMul"
        | "Gemm" | "Einsum" | "Cast" => true,
        "ScatterND" | "ScatterElements" => at != 1,
        _ => at == 0 && (op == "CumSum" || op.starts_with("Reduce")),
    };
    if !is_operand(0) {
        return true;
    }
    // An input may be an index as well as an operand, so each operand gets a name of its own.
    let mut twin = node.clone();
    if op == "Cast" {
        twin = twin.with(Attribute::cast_to(Element::F32));
    }
    let mut operands = Vec::new();
    for (at, name) in twin.inputs.iter_mut().enumerate().filter(|&(at, _)| is_operand(at)) {
        let Some(tensor) = inputs.get(name.as_str()) else { continue };
        let values = numbers(tensor).into_iter().flatten().map(|number| number as f32);
        *name = format!("{}/float {at}", node.output());
        operands.push((name.clone(), Tensor::of_floats(&tensor.shape(), values)));
    }
    let mut twin_inputs = inputs.clone();
    twin_inputs.extend(operands.iter().map(|(name, tensor)| (name.as_str(), tensor)));

    // The engine takes a power in floats, which hold only the smaller integers exactly.
    let limit = 2_f32.powi(if op == "Pow" { 24 } else { 31 });
    let agrees =
        |(&whole, &near): (&f32, &f32)| near.abs() < limit && (whole - near).abs() <= 1.0 + 1e-3 * near.abs();
    run(model, &twin, &twin_inputs)
        .is_some_and(|twins| floats(result).iter().zip(floats(&twins[node.output()]).iter()).all(agrees))
}
