//! What a machine that computes on tiles can say of their values: what they are, and where they came from.

use cyclelab_source::Place;
use serde::{Deserialize, Serialize};

use crate::SpanId;

/// The most rows and columns of a heat map.
const HEAT_SIZE: (u32, u32) = (32, 64);
/// The most rows and columns that are written as numbers.
const NUMBERS_SIZE: (u32, u32) = (6, 5);

/// An element of one operand of one operation. An operand is seen as a matrix, with a row for each partition.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Element {
    /// The operation.
    pub span: SpanId,
    /// The operand's index among those that [`Inspector::describe`](crate::Inspector::describe) gives.
    pub operand: usize,
    /// The element's row, counted from 0.
    pub row: u32,
    /// The element's column, counted from 0.
    pub column: u32,
}

/// An operand's values: all of them as a heat map, and those around one element as numbers.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TileValues {
    /// The operand's rows and columns.
    pub size: (u32, u32),
    /// The heat map, row by row. A cell is the shade of its elements' mean, or [`Self::NOT_FINITE`].
    pub heat: Vec<u8>,
    /// How many cells a row of the heat map has.
    pub heat_columns: u32,
    /// The lowest and the highest finite value, as text.
    pub extremes: (String, String),
    /// The row and the column of the first of `numbers`.
    pub corner: (u32, u32),
    /// The values around the element that was asked for, row by row, each as text and with its shade.
    pub numbers: Vec<Vec<(String, u8)>>,
    /// Which inputs the values are for, in a sentence.
    pub inputs: String,
}

impl TileValues {
    /// How many shades there are, from 0 for the lowest value.
    pub const SHADES: u8 = 8;
    /// The shade of what is unwritten, masked, not a number or infinite.
    pub const NOT_FINITE: u8 = Self::SHADES;

    /// Summarises the row-major `values` of a matrix with `columns` columns, around the element `focus`.
    pub fn new(values: &[f64], columns: u32, focus: Element, inputs: String) -> Self {
        let rows = values.len() as u32 / columns.max(1);
        let finite = || values.iter().copied().filter(|value| value.is_finite());
        let (lowest, highest) = (finite().fold(f64::NAN, f64::min), finite().fold(f64::NAN, f64::max));
        let shade = |value: f64| match value.is_finite() {
            true => (((value - lowest) / (highest - lowest) * f64::from(Self::SHADES)) as u8)
                .min(Self::SHADES - 1),
            false => Self::NOT_FINITE,
        };

        let (heat_rows, heat_columns) = (rows.min(HEAT_SIZE.0), columns.min(HEAT_SIZE.1));
        let mut sums = vec![(0.0, 0.0); (heat_rows * heat_columns) as usize];
        for (index, value) in (0u64..).zip(values) {
            let row = index / u64::from(columns) * u64::from(heat_rows) / u64::from(rows);
            let column = index % u64::from(columns) * u64::from(heat_columns) / u64::from(columns);
            let (sum, count) = &mut sums[(row * u64::from(heat_columns) + column) as usize];
            *sum += value;
            *count += 1.0;
        }

        let around = |centre: u32, most: u32, size: u32| {
            let first = centre.saturating_sub(most / 2).min(size.saturating_sub(most));
            first..size.min(first + most)
        };
        let shown_rows = around(focus.row, NUMBERS_SIZE.0, rows);
        let shown_columns = around(focus.column, NUMBERS_SIZE.1, columns);
        let number = |row: u32, column: u32| {
            let value = values[(row * columns + column) as usize];
            (short(value), shade(value))
        };
        Self {
            size: (rows, columns),
            heat: sums.into_iter().map(|(sum, count)| shade(sum / count)).collect(),
            heat_columns,
            extremes: (short(lowest), short(highest)),
            corner: (shown_rows.start, shown_columns.start),
            numbers: shown_rows
                .map(|row| shown_columns.clone().map(|column| number(row, column)).collect())
                .collect(),
            inputs,
        }
    }
}

/// Writes a whole number in full, and any other to about four figures.
fn short(value: f64) -> String {
    match value.abs() {
        size if size < 1e10 && value.fract() == 0.0 => format!("{value}"),
        0.01..1.0 => format!("{value:.4}"),
        1.0..100.0 => format!("{value:.3}"),
        100.0..1e5 => format!("{value:.1}"),
        _ => format!("{value:.2e}"),
    }
}

/// The way from one element back to the inputs that fed it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Lineage {
    /// The element that is followed, such as `out[3, 1005]`.
    pub element: String,
    /// The statements that it passed through, the latest first.
    pub steps: Vec<LineageStep>,
    /// The elements of each input that fed it, such as `a[3, 0:128]`.
    pub inputs: Vec<String>,
    /// The elements that fed it although nothing had written them.
    pub unwritten: Vec<String>,
    /// Whether the search gave up before it reached the inputs.
    pub is_cut_short: bool,
}

/// One statement of a [`Lineage`], with all the times that it ran on the way.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct LineageStep {
    /// The statement's line, if that is known.
    pub place: Option<Place>,
    /// The name of its operation.
    pub operation: String,
    /// How many of its runs had a part.
    pub runs: u32,
    /// The elements that it wrote, of those that matter.
    pub written: String,
    /// The elements that it made them from, for each tensor.
    pub read: Vec<String>,
}

impl Lineage {
    /// Says where the search ended, in sentences whose backquotes mark code.
    pub fn conclusion(&self) -> String {
        let list = |names: &[String]| format!("`{}`", names.join("`, `"));
        let mut text = match self.inputs.is_empty() {
            _ if self.is_cut_short => {
                "The search stops here: too many elements fed it, or their addresses depend on values."
                    .to_owned()
            }
            true => "No input fed it.".to_owned(),
            // A range is a box around the elements, and may hold others too.
            false if self.inputs.iter().any(|input| input.contains(':')) => {
                format!("It was fed by elements within {}.", list(&self.inputs))
            }
            false => format!("It was fed by {}.", list(&self.inputs)),
        };
        if !self.unwritten.is_empty() {
            text += &format!(" It depends on {}, which nothing had written.", list(&self.unwritten));
        }
        text
    }
}

impl LineageStep {
    /// The step in one line, such as `load t[3, 5] ← a[6005]`.
    pub fn label(&self) -> String {
        let sources =
            if self.read.is_empty() { String::new() } else { format!(" ← {}", self.read.join(", ")) };
        let runs = if self.runs > 1 { format!(" ({} times)", self.runs) } else { String::new() };
        format!("{} {}{sources}{runs}", self.operation, self.written)
    }
}
