//! An FX graph as the table that PyTorch's `graph.print_tabular()` prints.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::argument::joined;
use super::{Argument, Graph, Node, Opcode, SourceLine};

/// The titles of the table's columns, in the order of [`Row::cells`].
pub const COLUMNS: [&str; 5] = ["opcode", "name", "target", "args", "kwargs"];

/// One node of an FX graph, as text.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    /// Such as `placeholder` or `call_function`.
    pub op: String,
    /// The node's name.
    pub name: String,
    /// What it calls or reads.
    pub target: String,
    /// Its positional arguments, as a Python tuple.
    pub args: String,
    /// Its keyword arguments, as a Python dictionary.
    pub kwargs: String,
    /// Whether it supplies a parameter, a buffer or a constant.
    pub is_weight: bool,
}

impl Row {
    fn of(node: &Node) -> Self {
        let tuple =
            |items: &[Argument]| format!("({}{})", joined(items), if items.len() == 1 { "," } else { "" });
        let kwargs = node.kwargs.iter().map(|(name, value)| format!("'{name}': {value}"));
        Self {
            op: node.op.to_string(),
            name: node.name.clone(),
            is_weight: node.weight.is_some(),
            target: match node.target.split_once('.').filter(|_| node.is_call()) {
                Some(("operator" | "math", function)) => format!("<built-in function {function}>"),
                Some(("higher_order", function)) => function.to_owned(),
                _ => node.target.clone(),
            },
            args: match (node.op, &node.args[..]) {
                (Opcode::Output, [Argument::List(results)]) => format!("({},)", tuple(results)),
                (_, args) => tuple(args),
            },
            kwargs: format!("{{{}}}", Vec::from_iter(kwargs).join(", ")),
        }
    }

    /// The row's text under each of [`COLUMNS`].
    pub fn cells(&self) -> [&str; 5] {
        [&self.op, &self.name, &self.target, &self.args, &self.kwargs]
    }
}

impl Graph {
    /// A row for each node, those of subgraphs left out.
    pub fn rows(&self) -> Vec<Row> {
        self.nodes.iter().map(Row::of).collect()
    }
}

/// The rows as plain text in aligned columns, under their titles.
pub fn tabular(rows: &[Row]) -> String {
    // One long list of arguments would otherwise push the last column far to the right in every row.
    const WIDEST: usize = 80;
    let width = |column: usize| {
        let widths = rows.iter().map(|row| row.cells()[column].chars().count());
        widths.filter(|&width| width <= WIDEST).fold(COLUMNS[column].len(), usize::max)
    };
    let widths: [usize; 5] = std::array::from_fn(width);
    let line = |cells: [&str; 5]| {
        let padded = cells.iter().zip(widths).map(|(cell, width)| format!("{cell:width$}"));
        Vec::from_iter(padded).join("  ").trim_end().replace(char::is_control, " ")
    };
    let rule = widths.map(|width| "-".repeat(width));
    let head = [line(COLUMNS), rule.join("  ")];
    Vec::from_iter(head.into_iter().chain(rows.iter().map(|row| line(row.cells())))).join("\n")
}

impl fmt::Display for Opcode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Placeholder => "placeholder",
            Self::GetAttr => "get_attr",
            Self::CallFunction => "call_function",
            Self::CallMethod => "call_method",
            Self::Output => "output",
        })
    }
}

impl fmt::Display for SourceLine {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}
