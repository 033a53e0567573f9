//! A table of figures, for the page and the command line to lay out.

use crate::{Cost, Phase, Term};

/// How many of the slowest operations say what bounds them.
const SLOWEST: usize = 5;

/// A table of figures, each of which keeps its working.
pub struct Table {
    /// The table's heading.
    pub title: &'static str,
    /// The columns' headings. The first is that of the rows' titles.
    pub columns: Vec<&'static str>,
    /// The rows, from the top down.
    pub rows: Vec<Row>,
}

/// One row of a [`Table`].
pub struct Row {
    /// The text in the first column.
    pub title: String,
    /// A figure for each column after the first, or `None` where none applies.
    pub cells: Vec<Option<Term>>,
    /// A short note on the row, such as `does not fit`. Empty for none.
    pub remark: String,
    /// Whether the row is the scenario as it stands, and so is highlighted.
    pub is_marked: bool,
    /// In a row that is a whole scenario, its [largest batch by cache](crate::Serving::largest_batch_by_cache),
    /// which has no column.
    pub largest_batch_by_cache: Option<Term>,
}

impl Table {
    /// Makes a table of one phase's entry in [`Report::operations`](crate::Report::operations). The first five rows say what bounds
    /// them.
    pub fn of_operations(phase: Phase, operations: &[(&'static str, Cost)]) -> Self {
        let row = |(index, (name, cost)): (usize, &(&str, Cost))| Row {
            title: format!("{}. {name}", index + 1),
            cells: [&cost.flops, &cost.bytes, &cost.intensity, &cost.time]
                .map(|term| Some(term.clone()))
                .into(),
            remark: if index < SLOWEST { format!("{}-bound", cost.bound()) } else { String::new() },
            is_marked: false,
            largest_batch_by_cache: None,
        };
        Self {
            title: if phase == Phase::Decode {
                "Operations of a decode step"
            } else {
                "Operations of a whole pass"
            },
            columns: vec!["Over all layers", "FLOPs", "Bytes", "Intensity", "Time"],
            rows: operations.iter().enumerate().map(row).collect(),
        }
    }
}
