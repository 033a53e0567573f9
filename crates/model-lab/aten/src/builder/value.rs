//! What an FX node's result, or an argument, is while a graph is lowered.

use cyclelab_graph::Element;
use cyclelab_source::words::excerpt;

/// The result of lowering something, usually to one tensor. The error says what the lab lacks for it, as in
/// `it is in training mode`.
pub(crate) type Lowering<T = TensorId> = Result<T, String>;

/// A value of the ONNX graph that is being built. [`super::Builder`] knows its name, type and shape.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TensorId(pub(super) usize);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Value {
    None,
    Bool(bool),
    Int(i64),
    Float(f64),
    Text(String),
    Dtype(Element),
    List(Vec<Value>),
    Tensor(TensorId),
    /// A Python number that is known only when the model runs, such as a dynamic size. ONNX holds it as a scalar.
    Number(TensorId),
    /// The subgraph of this name.
    Subgraph(String),
    /// A result that the lab does not compute, such as the mean that a layer norm keeps for training.
    Uncomputed,
}

impl From<TensorId> for Value {
    fn from(tensor: TensorId) -> Self {
        Self::Tensor(tensor)
    }
}

impl Value {
    /// The list of these tensors.
    pub fn of_tensors(tensors: impl IntoIterator<Item = TensorId>) -> Self {
        Self::List(tensors.into_iter().map(Self::Tensor).collect())
    }

    /// The ONNX values that hold it.
    pub fn tensors(&self) -> Vec<TensorId> {
        match self {
            Self::Tensor(tensor) | Self::Number(tensor) => vec![*tensor],
            Self::List(items) => items.iter().flat_map(Self::tensors).collect(),
            _ => Vec::new(),
        }
    }

    pub fn as_int(&self) -> Option<i64> {
        if let Self::Int(value) = self { Some(*value) } else { None }
    }

    pub fn as_tensor(&self) -> Option<TensorId> {
        if let Self::Tensor(tensor) = self { Some(*tensor) } else { None }
    }

    /// Its value, if it is a number that is known by now.
    pub fn as_float(&self) -> Option<f64> {
        match *self {
            Self::Bool(value) => Some(u8::from(value).into()),
            Self::Int(value) => Some(value as f64),
            Self::Float(value) => Some(value),
            _ => None,
        }
    }
}

/// The arguments of one call, by the names in its operator's signature.
pub(crate) struct Arguments(Vec<(&'static str, Value)>);

/// Keywords that say where or how a tensor is kept, which changes no value.
const IGNORED: [&str; 7] =
    ["device", "layout", "pin_memory", "memory_format", "non_blocking", "copy", "requires_grad"];

impl Arguments {
    /// Names each argument. `signature` has the names in order, with spaces between them.
    pub fn bind(signature: &'static str, args: Vec<Value>, kwargs: Vec<(String, Value)>) -> Lowering<Self> {
        let names = || signature.split(' ');
        if args.len() > names().count() {
            let names = signature.replace(' ', ", ");
            return Err(format!("it has {} arguments, and takes only {names}", args.len()));
        }
        let mut bound = Vec::from_iter(names().zip(args));
        for (keyword, value) in kwargs {
            match names().find(|&name| name == keyword || (name, keyword.as_str()) == ("self", "input")) {
                Some(name) => bound.push((name, value)),
                None if IGNORED.contains(&&*keyword) => {}
                None => return Err(format!("it has the argument `{}`", excerpt(&keyword))),
            }
        }
        Ok(Self(bound))
    }

    /// The argument, unless it is left out or `None`.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.0.iter().find(|(known, value)| *known == name && *value != Value::None).map(|(_, value)| value)
    }

    pub fn value(&self, name: &str) -> Lowering<&Value> {
        self.get(name).ok_or_else(|| format!("it lacks the argument `{name}`"))
    }

    /// The argument as `read` gives it, or `None` if it is left out. `kind` says what it must be.
    fn read<T>(&self, name: &str, kind: &str, read: impl Fn(&Value) -> Option<T>) -> Lowering<Option<T>> {
        let wrong = |value: &Value| match value {
            Value::Uncomputed => format!("its `{name}` is a result that the lab does not compute"),
            _ => format!("its `{name}` is not {kind}"),
        };
        self.get(name).map(|value| read(value).ok_or_else(|| wrong(value))).transpose()
    }

    pub fn optional_tensor(&self, name: &str) -> Lowering<Option<TensorId>> {
        self.read(name, "a tensor", Value::as_tensor)
    }

    pub fn tensor(&self, name: &str) -> Lowering {
        self.optional_tensor(name)?.ok_or_else(|| format!("it lacks the argument `{name}`"))
    }

    /// The tensor `self`, which most operators have first.
    pub fn input(&self) -> Lowering {
        self.tensor("self")
    }

    pub fn tensors(&self, name: &str) -> Lowering<Vec<TensorId>> {
        let tensors: Option<_> = self.list(name).iter().map(Value::as_tensor).collect();
        tensors.ok_or_else(|| format!("its `{name}` is not a list of tensors"))
    }

    pub fn int_or(&self, name: &str, default: i64) -> Lowering<i64> {
        Ok(self.read(name, "a fixed integer", Value::as_int)?.unwrap_or(default))
    }

    pub fn int(&self, name: &str) -> Lowering<i64> {
        self.value(name).and_then(|_| self.int_or(name, 0))
    }

    pub fn float_or(&self, name: &str, default: f64) -> Lowering<f64> {
        Ok(self.read(name, "a fixed number", Value::as_float)?.unwrap_or(default))
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name).and_then(Value::as_float).is_some_and(|value| value != 0.0)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        if let Some(Value::Text(text)) = self.get(name) { Some(text) } else { None }
    }

    /// The argument `dtype`, if it is given.
    pub fn dtype(&self) -> Lowering<Option<Element>> {
        self.read("dtype", "a type that ONNX has", |value| {
            if let Value::Dtype(it) = value { Some(*it) } else { None }
        })
    }

    /// The items of a list. One that is left out has none, and a lone value counts as a list of one.
    pub fn list(&self, name: &str) -> &[Value] {
        match self.get(name) {
            Some(Value::List(items)) => items,
            lone => lone.map_or(&[], std::slice::from_ref),
        }
    }

    pub fn ints(&self, name: &str) -> Lowering<Vec<i64>> {
        let ints: Option<_> = self.list(name).iter().map(Value::as_int).collect();
        ints.ok_or_else(|| format!("its `{name}` is not a list of fixed integers"))
    }

    /// One integer for each of `axes`, as a stride has. A lone one serves for all, and so does `default`.
    pub fn ints_for(&self, name: &str, axes: usize, default: i64) -> Lowering<Vec<i64>> {
        match self.ints(name)?[..] {
            [] => Ok(vec![default; axes]),
            [lone] => Ok(vec![lone; axes]),
            ref each if each.len() == axes => Ok(each.to_vec()),
            _ => Err(format!("its `{name}` does not have {axes} numbers")),
        }
    }
}
