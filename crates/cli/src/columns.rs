//! Tables for a terminal.

/// Each row is a title, figures that align right, and a remark. Every line starts with a line end.
pub fn table(rows: &[(Vec<String>, &str)]) -> String {
    let width =
        |column: usize| rows.iter().map(|(cells, _)| cells[column].chars().count()).max().unwrap_or(0);
    let widths = Vec::from_iter((0..rows.first().map_or(0, |(cells, _)| cells.len())).map(width));
    let line = |(cells, remark): &(Vec<String>, &str)| {
        let figures = cells.iter().zip(&widths).skip(1).map(|(cell, &width)| format!("  {cell:>width$}"));
        format!("\n  {:<1$}{2}  {remark}", cells[0], widths[0], String::from_iter(figures))
            .trim_end()
            .to_owned()
    };
    rows.iter().map(line).collect()
}
