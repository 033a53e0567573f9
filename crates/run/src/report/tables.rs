//! A machine's own tables, as text and as JSON.

use cyclelab_source::words::rounded;
use cyclelab_trace::{Table, TableRow};
use serde_json::{Map, Value, json};

use super::Columns;

/// The text has no more rows of a table than this. The JSON has them all.
const MAX_ROWS: usize = 40;

/// The rows of a table, each an object that has its label, its place and a figure under each column's id.
pub(super) fn to_json(table: &Table) -> Value {
    let row = |row: &TableRow| {
        let (file, line) = row.place.as_ref().map(|place| (&place.file, place.line)).unzip();
        let label = Some(&row.label).filter(|label| !label.is_empty());
        let own = [("label", json!(label)), ("file", json!(file)), ("line", json!(line))];
        let ids = table.columns.iter().map(|column| column.id.as_str());
        let figures = ids.zip(row.figures.iter().map(|figure| figure.map_or(Value::Null, number)));
        Map::from_iter(own.into_iter().chain(figures).map(|(key, value)| (key.to_owned(), value)))
    };
    table.rows.iter().map(row).collect()
}

/// A count is written as an integer, which every reader of JSON can take for either kind of number.
fn number(figure: f64) -> Value {
    if figure == figure as i64 as f64 { json!(figure as i64) } else { json!(figure) }
}

/// The lines of a table in aligned columns, then its note. `source` gives what to write after a row's figures.
/// There are none if the table has no rows.
pub(super) fn to_lines(table: &Table, source: impl Fn(&TableRow) -> String) -> Vec<String> {
    if table.rows.is_empty() {
        return Vec::new();
    }
    // A heading takes two lines, so that the columns are no wider than a terminal.
    let halves =
        Vec::from_iter(table.columns.iter().map(|it| it.title.rsplit_once(' ').unwrap_or(("", &it.title))));
    let mut grid = Columns::default();
    grid.add("", halves.iter().map(|half| half.0));
    grid.add("", halves.iter().map(|half| half.1));
    for row in table.rows.iter().take(MAX_ROWS) {
        let place = row.place.as_ref().filter(|_| row.label.is_empty());
        let figures = row.figures.iter().map(|figure| figure.map_or("-".to_owned(), |it| rounded(it, 2)));
        grid.add_with_remark(&place.map_or(row.label.clone(), ToString::to_string), figures, &source(row));
    }
    let rest = table.rows.len().saturating_sub(MAX_ROWS);
    let rest = (rest > 0).then(|| format!("… and {rest} more, which --json lists"));
    grid.lines().into_iter().chain(rest).chain([table.note.clone()]).filter(|line| !line.is_empty()).collect()
}
