//! The arguments of an FX node.

use std::fmt;

use serde::{Deserialize, Serialize};

/// One argument of an FX node. It displays as Python shows it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Argument {
    /// Python's `None`.
    None,
    /// `True` or `False`.
    Bool(bool),
    /// An integer.
    Int(i64),
    /// A float, as Python writes it. It is text because JSON has no infinity.
    Float(String),
    /// A string.
    Text(String),
    /// The value of the node of this name.
    Node(String),
    /// A list or a tuple.
    List(Vec<Argument>),
    /// One of PyTorch's own objects, as Python writes it: `torch.float32` or `device(type='cpu')`.
    Object(String),
}

impl Argument {
    /// The argument for a float.
    pub fn of_float(value: f64) -> Self {
        // Rust and Python turn to exponents at the same sizes, but Python gives them a sign and two digits.
        let text = format!("{value:?}").to_lowercase();
        let parts =
            text.split_once('e').and_then(|(digits, power)| Some((digits, power.parse::<i32>().ok()?)));
        Self::Float(parts.map(|(digits, power)| format!("{digits}e{power:+03}")).unwrap_or(text))
    }

    /// The argument for a list of integers.
    pub fn of_ints(values: impl IntoIterator<Item = i64>) -> Self {
        Self::List(values.into_iter().map(Self::Int).collect())
    }

    /// The names of the nodes that it reads, at any depth.
    pub fn reads(&self) -> Vec<&str> {
        match self {
            Self::Node(name) => vec![name],
            Self::List(items) => items.iter().flat_map(Self::reads).collect(),
            _ => Vec::new(),
        }
    }

    /// Whether two arguments are the same but for which nodes they read.
    pub fn is_like(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Node(_), Self::Node(_)) => true,
            (Self::List(ours), Self::List(theirs)) => {
                ours.len() == theirs.len() && ours.iter().zip(theirs).all(|(a, b)| a.is_like(b))
            }
            _ => self == other,
        }
    }
}

pub(super) fn joined(arguments: &[Argument]) -> String {
    Vec::from_iter(arguments.iter().map(Argument::to_string)).join(", ")
}

impl fmt::Display for Argument {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::None => f.write_str("None"),
            Self::Bool(value) => f.write_str(if *value { "True" } else { "False" }),
            Self::Int(value) => write!(f, "{value}"),
            Self::Text(text) => write!(f, "'{}'", text.escape_debug()),
            Self::Float(text) | Self::Node(text) | Self::Object(text) => f.write_str(text),
            Self::List(items) => write!(f, "[{}]", joined(items)),
        }
    }
}

#[test]
fn floats_are_written_as_python_writes_them() {
    let cases =
        [(1.0, "1.0"), (1e-5, "1e-05"), (1e-4, "0.0001"), (-3.5e38, "-3.5e+38"), (f64::NEG_INFINITY, "-inf")];
    for (value, text) in cases {
        assert_eq!(Argument::of_float(value).to_string(), text);
    }
}
