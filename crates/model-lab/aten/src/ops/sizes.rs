//! Sizes, Python's arithmetic on them, and the checks that `torch.export` adds.

use cyclelab_graph::Element;
use cyclelab_graph::fx::Effect;

use super::arithmetic::floor_quotient;
use super::{Operator, Translator, value_op};
use crate::builder::{Builder, Lowering, Value};

const fn of_sizes(names: &'static str, signature: &'static str, translate: Translator<Value>) -> Operator {
    value_op(names, signature, translate).with(Effect::Sizes)
}

pub(super) const OPERATORS: &[Operator] = &[
    of_sizes("sym_size", "self dim", |b, a| Ok(b.size(a.input()?, b.axis(a.input()?, a.int("dim")?)?))),
    of_sizes("sym_numel", "self", |b, a| product(b, &b.sizes(a.input()?, 0..b.rank(a.input()?)?))),
    // The lab holds sizes to their ranges when they are bound, and so runs none of these checks.
    of_sizes("_assert_tensor_metadata", "a size stride dtype device layout", |_, _| Ok(Value::None)),
    of_sizes("_assert_scalar _assert_async", "self assert_msg", |_, _| Ok(Value::None)),
    of_sizes("sym_constrain_range sym_constrain_range_for_size", "size min max", |_, _| Ok(Value::None)),
];

/// Lowers a call of one of Python's own functions, such as `operator.mul`. It is `None` for any other target.
pub(super) fn python_function(
    b: &Builder,
    target: &str,
    args: &[Value],
) -> Option<Lowering<(Value, Effect)>> {
    let name = ["operator.", "math.", "torch."].into_iter().find_map(|module| target.strip_prefix(module))?;
    let on_sizes = |value: Lowering<Value>| value.map(|value| (value, Effect::Sizes));
    Some(match (name, args) {
        ("getitem", [Value::List(items), Value::Int(at)]) => {
            let item = usize::try_from(*at).ok().and_then(|at| items.get(at));
            item.map(|it| (it.clone(), Effect::Views)).ok_or_else(|| format!("its tuple has no item {at}"))
        }
        ("getitem", _) => Err("it indexes something that is not a tuple".to_owned()),
        // A pass may write `x + y`, which on tensors is ATen's operator.
        _ if args.iter().any(|argument| argument.as_tensor().is_some()) => {
            let name = match name {
                "truediv" => "div",
                "floordiv" => "floor_divide",
                "mod" => "remainder",
                name => name,
            };
            super::call(b, name, args.to_vec(), Vec::new())
        }
        ("eq" | "ne" | "lt" | "le" | "gt" | "ge" | "and_" | "or_" | "sym_not", _) => {
            on_sizes(Ok(Value::Uncomputed))
        }
        ("neg", [only]) => on_sizes(combine(b, "sub", &Value::Int(0), only)),
        ("sym_float", [only]) => on_sizes(b.as_tensor(only, Element::F32).map(Value::Number)),
        ("trunc" | "sym_int", [only]) => on_sizes(b.as_tensor(only, Element::I64).map(Value::Number)),
        ("sqrt" | "_sym_sqrt", [only]) => on_sizes(combine(b, "pow", only, &Value::Float(0.5))),
        (_, [left, right]) => on_sizes(combine(b, name, left, right)),
        _ => Err(String::new()),
    })
}

/// Applies the function of Python's `operator` module that has this name to two numbers.
pub(super) fn combine(b: &Builder, name: &str, left: &Value, right: &Value) -> Lowering<Value> {
    if let (Value::Int(left), Value::Int(right)) = (left, right) {
        let known = match name {
            "add" => left.checked_add(*right),
            "sub" => left.checked_sub(*right),
            "mul" => left.checked_mul(*right),
            "floordiv" if *right > 0 => Some(left.div_euclid(*right)),
            "mod" if *right > 0 => Some(left.rem_euclid(*right)),
            _ => None,
        };
        if let Some(known) = known {
            return Ok(Value::Int(known));
        }
    }
    let element = if name == "truediv" { Element::F32 } else { b.promoted(&[left, right]) };
    let pair = [b.as_tensor(left, element)?, b.as_tensor(right, element)?];
    let op = match name {
        "add" => "Add",
        "sub" => "Sub",
        "mul" => "Mul",
        "truediv" => "Div",
        "pow" => "Pow",
        "mod" => "Mod",
        "sym_max" => "Max",
        "sym_min" => "Min",
        "floordiv" => return Ok(Value::Number(floor_quotient(b, &pair))),
        _ => return Err(String::new()),
    };
    Ok(Value::Number(b.op(op, &pair)))
}

pub(super) fn product(b: &Builder, sizes: &[Value]) -> Lowering<Value> {
    let Some((first, rest)) = sizes.split_first() else { return Ok(Value::Int(1)) };
    rest.iter().try_fold(first.clone(), |product, size| combine(b, "mul", &product, size))
}
