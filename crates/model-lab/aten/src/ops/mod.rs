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

use crate::builder::{Arguments, Builder, Lowering, TensorId, Value};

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

/// A function that adds the ONNX nodes of one call, and gives its result.
type Translator<T> = fn(&Builder, &Arguments) -> Lowering<T>;

#[derive(Clone, Copy)]
enum Translation {
    Tensor(Translator<TensorId>),
    Value(Translator<Value>),
}

/// A row for operators that give one tensor.
const fn op(names: &'static str, signature: &'static str, translate: Translator<TensorId>) -> Operator {
    Operator { names, signature, effect: Effect::Computes, translate: Translation::Tensor(translate) }
}

/// A row for operators that give any other value, such as a tuple or a size.
const fn value_op(names: &'static str, signature: &'static str, translate: Translator<Value>) -> Operator {
    Operator { names, signature, effect: Effect::Computes, translate: Translation::Value(translate) }
}

/// Fails with `cause` if a call has something that its translation lacks.
fn refuse_if(is_lacking: bool, cause: &str) -> Lowering<()> {
    if is_lacking { Err(cause.to_owned()) } else { Ok(()) }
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
    let arguments = Arguments::bind(row.signature, args, kwargs)?;
    let value = match row.translate {
        Translation::Tensor(translate) => translate(builder, &arguments)?.into(),
        Translation::Value(translate) => translate(builder, &arguments)?,
    };
    Ok(match (overwritten, value) {
        (Some(old), Value::Tensor(new)) => (builder.cast(new, builder.element(old)).into(), row.effect),
        (_, value) => (value, row.effect),
    })
}
