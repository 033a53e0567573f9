//! The machine's own tables, such as the counts for each line of a kernel.

use cyclelab_source::SharedSort;
use cyclelab_source::words::{grouped, rounded};
use cyclelab_trace::{Column, Insights, TableRow};
use cyclelab_ui::{self as ui, Shared, use_last};
use yew::prelude::*;

use super::sorting::sortable_table;
use super::{line_link, waiting};
use crate::{Action, Recording, RecordingProps, use_inspection};

const MAX_ROWS: usize = 200;

#[component]
pub(crate) fn Counts(RecordingProps { recording, insights }: &RecordingProps) -> Html {
    // The last recording's tables stay until the next one's come, so that typing does not flicker.
    let fresh = use_memo(insights.clone(), |insights| {
        insights.clone().map(|it| Shared::new((recording.clone(), it)))
    });
    let Some(last) = use_last((*fresh).clone()) else { return waiting() };
    let (recording, shown) = &*last;
    let mut order =
        Vec::from_iter(shown.tables.iter().enumerate().filter(|(_, table)| !table.rows.is_empty()));
    order.shared_sort_by_key(|(_, table)| !table.is_by_line());
    html! {
        <div class={classes!(insights.is_none().then_some("stale"))} inert={insights.is_none()}>
            for (index, table) in order {
                <CountTable key={table.id.clone()} recording={recording.clone()} insights={shown.clone()} {index} />
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct TableProps {
    recording: Shared<Recording>,
    insights: Shared<Insights>,
    /// Which of the insights' tables it is.
    index: usize,
}

#[component]
fn CountTable(TableProps { recording, insights, index }: &TableProps) -> Html {
    let (view, sorted, table) = (use_inspection(), use_state(|| 0_usize), &insights.tables[*index]);
    let figure = |row: &TableRow, column: usize| row.figures.get(column).copied().flatten();
    // A column that applies to no row is left out.
    let applies = |&column: &usize| table.rows.iter().any(|row| figure(row, column).is_some());
    let shown = Vec::from_iter((0..table.columns.len()).filter(applies));
    let columns = || shown.iter().map(|&column| &table.columns[column]);
    let mut rows = Vec::from_iter(&table.rows);
    if let Some(&column) = sorted.checked_sub(1).and_then(|position| shown.get(position)) {
        let figure = |row: &TableRow| figure(row, column).unwrap_or(f64::MIN);
        rows.shared_sort_by(|a, b| figure(b).total_cmp(&figure(a)));
    }
    let row = |row: &TableRow| {
        let label = match row.place.as_ref().filter(|_| row.label.is_empty()) {
            Some(place) => line_link(&view, recording, place),
            None => html! { <span>{ui::prose(&row.label)}</span> },
        };
        let example = row.example.map(|span| ui::button("Example", "link", view.click(Action::GoTo(span))));
        ui::row(html! { <>{label}{example}</> }, shown.iter().map(|&column| cell(figure(row, column))))
    };
    let first = if table.is_by_line() { "In order of line" } else { "Row" };
    let titles = Vec::from_iter([first].into_iter().chain(columns().map(|column| &*column.title)));
    let help = |column: &Column| html! { <><dt>{&column.title}</dt><dd>{ui::prose(&column.help)}</dd></> };
    html! {
        <section class={classes!("counts", table.is_by_line().then_some("by-line"))} aria-label={table.title.clone()} style={format!("--columns:{}", shown.len())}>
            {ui::heading(&table.title)}
            {sortable_table(&titles, &sorted, rows.into_iter().take(MAX_ROWS).map(row).collect())}
            if table.rows.len() > MAX_ROWS { {ui::note(&format!("These are the first {MAX_ROWS} of {}.", grouped(table.rows.len())))} }
            {ui::note(&table.note)}
            <details><summary>{"What the columns mean"}</summary><dl class="facts">{for columns().map(help)}</dl></details>
        </section>
    }
}

/// A figure in a few characters, with the whole of it as its tooltip.
fn cell(figure: Option<f64>) -> Html {
    let Some(figure) = figure else { return html! { <span class="muted">{"·"}</span> } };
    let (scale, suffix) = match figure {
        1e12.. => (1e12, "T"),
        1e9.. => (1e9, "G"),
        1e6.. => (1e6, "M"),
        1e5.. => (1e3, "k"),
        _ => (1.0, ""),
    };
    let short = rounded(figure / scale, u32::from(figure / scale < 100.0)) + suffix;
    html! { <span class={classes!((figure == 0.0).then_some("muted"))} title={rounded(figure, 3)}>{short}</span> }
}
