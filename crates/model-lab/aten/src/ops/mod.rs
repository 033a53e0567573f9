//! What each ATen operator becomes in ONNX. Each module has the table of one kind of operator.

mod arithmetic;
mod creation;
mod functions;
mod indexing;
mod movement;
mod normalisation;
mod pooling;
mod products;
mod reductions;
mod sizes;
mod views;

use std::collections::{BTreeSet, HashMap};
use std::sync::LazyLock;

use cyclelab_graph::fx::Effect;

use crate::builder::{Arguments, Builder, Lowering, Value};

/// One row of the table: some operators that share a signature and a translation.
struct Operator {
    /// The operators' names, with spaces between them. A name with no overload stands for every overload that
    /// has no row of its own.
    names: &'static str,
    /// The names of the arguments, in order, with spaces between them.
    signature: &'static str,
    effect: Effect,
    translate: Translation,
}

type Translation = fn(&Builder, &Arguments) -> Lowering;

const fn op(names: &'static str, signature: &'static str, translate: Translation) -> Operator {
    Operator { names, signature, effect: Effect::Computes, translate }
}

impl Operator {
    const fn with(self, effect: Effect) -> Self {
        Self { effect, ..self }
    }
}

static TABLE: LazyLock<HashMap<&str, &Operator>> = LazyLock::new(|| {
    let kinds = [
        arithmetic::OPERATORS,
        creation::OPERATORS,
        functions::OPERATORS,
        indexing::OPERATORS,
        movement::OPERATORS,
        normalisation::OPERATORS,
        pooling::OPERATORS,
        products::OPERATORS,
        reductions::OPERATORS,
        sizes::OPERATORS,
        views::OPERATORS,
    ];
    kinds.into_iter().flatten().flat_map(|row| row.names.split(' ').map(move |name| (name, row))).collect()
});

/// The name of each ATen operator that the lab translates, without its overloads, in order.
pub fn operator_names() -> BTreeSet<&'static str> {
    TABLE.keys().map(|name| name.split_once('.').map_or(*name, |(base, _)| base)).collect()
}

/// A target's name and overload, without its namespace. A method has neither namespace nor overload.
fn name_and_overload(target: &str) -> (&str, &str) {
    let name = target.strip_prefix("aten.").unwrap_or(target);
    name.split_once('.').filter(|_| name.len() < target.len()).unwrap_or((name, ""))
}

/// An ATen operator's name, such as `slice` for `aten.slice.Tensor`.
pub(crate) fn base_name(target: &str) -> &str {
    name_and_overload(target).0
}

/// The operator that gives as a new tensor what this one writes over its first argument, if it does.
fn out_of_place(name: &str) -> Option<&str> {
    match name {
        "__iand__" => Some("__and__"),
        "__ior__" => Some("__or__"),
        _ => name.strip_suffix('_').filter(|_| !name.ends_with("__")),
    }
}

/// Whether a call changes the elements of its first argument.
pub(crate) fn is_in_place(target: &str) -> bool {
    out_of_place(base_name(target)).is_some()
}

/// Lowers one call. The error is empty if the lab has no such operator at all.
pub(crate) fn call(
    builder: &Builder,
    target: &str,
    args: Vec<Value>,
    kwargs: Vec<(String, Value)>,
) -> Lowering<(Value, Effect)> {
    if let Some(lowered) = sizes::python_function(builder, target, &args) {
        return lowered;
    }
    let (written, overload) = name_and_overload(target);
    let name = out_of_place(written).unwrap_or(written);
    let row = TABLE.get(format!("{name}.{overload}").as_str()).or(TABLE.get(name)).ok_or_else(String::new)?;
    let overwritten = args.first().and_then(Value::as_tensor).filter(|_| name != written);
    if overwritten.is_some() && row.effect == Effect::Views && name != "detach" {
        return Err("it changes a shape in place. Call `run_decompositions()` before saving".to_owned());
    }
    let value = (row.translate)(builder, &Arguments::bind(row.signature, args, kwargs)?)?;
    Ok(match (overwritten, value) {
        (Some(old), Value::Tensor(new)) => (builder.cast(new, builder.element(old)).into(), row.effect),
        (_, value) => (value, row.effect),
    })
}
