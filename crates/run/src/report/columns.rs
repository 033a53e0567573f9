//! Tables for a terminal.

use std::fmt;

/// Rows that each have a title, figures that align right, and perhaps a remark. Each is shown after a line end.
#[derive(Default)]
pub struct Columns {
    rows: Vec<(Vec<String>, String)>,
}

impl Columns {
    /// Starts a table with a row of headings.
    pub fn under(headings: &[&str]) -> Self {
        let mut columns = Self::default();
        columns.add(headings[0], &headings[1..]);
        columns
    }

    /// Adds a row that has no remark.
    pub fn add(&mut self, title: &str, figures: impl IntoIterator<Item: ToString>) {
        self.add_with_remark(title, figures, "");
    }

    /// Adds a row.
    pub fn add_with_remark(&mut self, title: &str, figures: impl IntoIterator<Item: ToString>, remark: &str) {
        let mut cells = vec![title.to_owned()];
        cells.extend(figures.into_iter().map(|figure| figure.to_string()));
        self.rows.push((cells, remark.to_owned()));
    }

    /// The rows, aligned and not indented.
    pub fn lines(&self) -> Vec<String> {
        let width = |column: usize| {
            self.rows.iter().filter_map(|(cells, _)| Some(cells.get(column)?.chars().count())).max()
        };
        let widths = Vec::from_iter((0..).map_while(width));
        let line = |(cells, remark): &(Vec<String>, String)| {
            let figures = cells.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
            format!("{:<1$}{2}  {remark}", cells[0], widths[0], String::from_iter(figures))
                .trim_end()
                .to_owned()
        };
        self.rows.iter().map(line).collect()
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.lines().iter().try_for_each(|line| f.write_str(format!("\n  {line}").trim_end()))
    }
}
