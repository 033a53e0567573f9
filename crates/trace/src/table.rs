//! Figures and pictures that a machine describes, so that a viewer can show them without knowing the machine.

use cyclelab_source::Place;
use serde::{Deserialize, Serialize};

use crate::SpanId;

/// A titled table of figures, such as the counts for each line of a kernel.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Table {
    /// The table's key in a report's JSON, such as `lines`. Scripts depend on it.
    pub id: String,
    /// The table's heading.
    pub title: String,
    /// A sentence or two on where its figures come from.
    pub note: String,
    /// Its columns of figures, which follow that of the rows' labels.
    pub columns: Vec<Column>,
    /// Its rows, in the order in which they are shown.
    pub rows: Vec<TableRow>,
}

impl Table {
    /// Whether each row is about a line of source, and nothing narrower.
    pub fn is_by_line(&self) -> bool {
        self.rows.iter().all(|row| row.label.is_empty())
    }
}

/// One column of figures in a [`Table`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Column {
    /// The figure's key in a report's JSON, such as `bank_conflicts`. Scripts depend on it.
    pub id: String,
    /// The column's heading.
    pub title: String,
    /// A sentence that says what the figure is.
    pub help: String,
}

/// One row of a [`Table`].
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct TableRow {
    /// What the row is about. It is empty if that is just its place.
    pub label: String,
    /// The line of source that the row is about, if it is about one.
    pub place: Option<Place>,
    /// A span that shows an example of what the row counts, if the trace has one.
    pub example: Option<SpanId>,
    /// A figure for each column, or `None` where it does not apply.
    pub figures: Vec<Option<f64>>,
}

/// Where the lanes of one access fall, on a grid of memory or of banks.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LaneMap {
    /// A sentence that says what the access costs, and why.
    pub caption: String,
    /// What runs across the grid, with its unit.
    pub across: String,
    /// What runs down the grid.
    pub down: String,
    /// The number of cells in each row.
    pub columns: u32,
    /// How many neighbouring cells are fetched as one, as the words of a sector are. It is 1 for banks.
    pub cells_per_group: u32,
    /// The label of each row.
    pub rows: Vec<String>,
    /// What each active lane touches.
    pub lanes: Vec<Lane>,
}

/// The cells of a [`LaneMap`] that one lane touches.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lane {
    /// The lane's number, from 0.
    pub number: u8,
    /// The row that it touches.
    pub row: u32,
    /// The first column that it touches.
    pub column: u32,
    /// How many columns it touches.
    pub width: u32,
    /// What it touches, as a person would write it, such as `tile[33]`.
    pub label: String,
}
