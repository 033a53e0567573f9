//! A table of a report, which can be sorted and filtered. A row's name shows it on the timeline.

use cyclelab_profiler::{sortable_table, use_inspection};
use cyclelab_source::words::{count, grouped};
use cyclelab_torch_trace::{Row, Subject, Table};
use cyclelab_ui::{self as ui, Shared};
use yew::prelude::*;

use crate::pointing::show_button;
use crate::state::{OpenTrace, Tab};

/// How many rows are drawn. The filter reaches the rest.
const MAX_DRAWN: usize = 200;

/// Which of a trace's tables to show.
#[derive(Properties, PartialEq)]
pub struct ReportProps {
    /// The trace.
    pub trace: OpenTrace,
    /// The tab whose table it is.
    pub tab: Tab,
    /// What the table holds, in a sentence.
    pub caption: String,
}

/// One of the tables of a single trace, sorted at first by time.
#[component]
pub fn ReportTable(ReportProps { trace, tab, caption }: &ReportProps) -> Html {
    let table = use_memo((trace.report.clone(), *tab), |(report, tab)| {
        Shared::new(match tab {
            Tab::Host => report.host_table(),
            Tab::Kernels => report.kernel_table(),
            _ => report.roofline_table(),
        })
    });
    html! { <Figures trace={trace.clone()} table={(*table).clone()} caption={caption.clone()} sorted_by={2} /> }
}

/// A table, and the trace that its rows point into.
#[derive(Properties, PartialEq)]
pub struct Props {
    /// The trace on show.
    pub trace: OpenTrace,
    /// The table.
    pub table: Shared<Table>,
    /// What the table holds, in a sentence.
    pub caption: String,
    /// The column that it is sorted by at first.
    pub sorted_by: usize,
}

/// A table under its caption and its filter.
#[component]
pub fn Figures(Props { trace, table, caption, sorted_by }: &Props) -> Html {
    let view = use_inspection();
    let sorted = use_state_eq(|| *sorted_by);
    let filter = use_state_eq(String::new);
    let oninput = {
        let filter = filter.setter();
        move |event: InputEvent| filter.set(ui::typed(&event).trim().to_lowercase())
    };

    let mut rows = Vec::from_iter(table.rows.iter().filter(|row| row.name.to_lowercase().contains(&*filter)));
    match sorted.checked_sub(1) {
        Some(cell) => rows.sort_by(|a, b| b.cells[cell].value.total_cmp(&a.cells[cell].value)),
        None => rows.sort_by(|a, b| a.name.cmp(&b.name)),
    }
    let draw = |row: &&Row| {
        // A comparison also has the rows of the trace that is not on show.
        let is_absent = matches!(&row.subject, Subject::Workload(name) if trace.report.workloads.iter().all(|it| it.name != *name));
        let name = if is_absent {
            html! { <span>{&row.name}</span> }
        } else {
            show_button(&view, trace, &row.name, row.subject.clone())
        };
        ui::row(name, row.cells.iter().map(|cell| Html::from(&cell.text)))
    };
    html! {
        <>
            <div class="table-head">
                {ui::note(caption)}
                <input type="search" placeholder="Filter" aria-label="Filter by name" {oninput} />
            </div>
            <div class="scrolls">{sortable_table(&table.columns, &sorted, rows.iter().take(MAX_DRAWN).map(draw).collect())}</div>
            if rows.len() > MAX_DRAWN {
                {ui::note(&format!("These are {} of {}. Filter or sort to see the others.", grouped(MAX_DRAWN), count(rows.len(), "row")))}
            } else if rows.is_empty() {
                {ui::note("No row matches.")}
            }
        </>
    }
}
