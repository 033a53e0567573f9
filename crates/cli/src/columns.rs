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

    pub fn add(&mut self, title: &str, figures: impl IntoIterator<Item: ToString>) {
        self.add_with_remark(title, figures, "");
    }

    pub fn add_with_remark(&mut self, title: &str, figures: impl IntoIterator<Item: ToString>, remark: &str) {
        let mut cells = vec![title.to_owned()];
        cells.extend(figures.into_iter().map(|figure| figure.to_string()));
        self.rows.push((cells, remark.to_owned()));
    }
}

impl fmt::Display for Columns {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some((first, _)) = self.rows.first() else { return Ok(()) };
        let width = |column: usize| self.rows.iter().map(|(cells, _)| cells[column].chars().count()).max();
        let widths = Vec::from_iter((0..first.len()).filter_map(width));
        for (cells, remark) in &self.rows {
            let figures = cells.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
            let line = format!("\n  {:<1$}{2}  {remark}", cells[0], widths[0], String::from_iter(figures));
            f.write_str(line.trim_end())?;
        }
        Ok(())
    }
}
