//! A model's FX graph, as the table that `graph.print_tabular()` prints.

use cyclelab_graph::fx::{COLUMNS, Row};
use cyclelab_lab_worker::Topic;
use cyclelab_source::words::{count, grouped};
use cyclelab_ui::{self as ui, use_answer};
use yew::prelude::*;

use crate::engine::About;
use crate::state::use_lab;

const MAX_ROWS: usize = 2000;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub about: About,
    /// Only the rows that have this text are shown.
    #[prop_or_default]
    pub search: AttrValue,
    /// It is given the name of a call that is clicked. With none, names are not links.
    #[prop_or_default]
    pub on_select: Option<Callback<String>>,
    /// The name of the call that is selected.
    #[prop_or_default]
    pub selected: Option<String>,
}

#[component]
pub fn FxTable(props: &Props) -> Html {
    let asked = (props.about.clone(), use_lab().restarts);
    let answer = use_answer(asked, |(about, _)| async move { about.view::<Vec<Row>>(Topic::FxRows).await });
    let shows_weights = use_state(|| false);
    let rows = match answer.as_deref() {
        None => return html! { <div class="empty late">{"Listing its nodes…"}</div> },
        Some(Err(cause)) => return ui::failure(cause),
        Some(Ok(rows)) => rows,
    };
    let search = props.search.trim().to_lowercase();
    let is_found = |row: &&Row| match search.as_str() {
        "" => *shows_weights || !row.is_weight,
        _ => row.cells().iter().any(|cell| cell.to_lowercase().contains(&search)),
    };
    let found = Vec::from_iter(rows.iter().filter(is_found));
    let weights = rows.iter().filter(|row| row.is_weight).count();
    let toggle = {
        let title = format!("{} {}", if *shows_weights { "Hide" } else { "Show" }, count(weights, "weight"));
        let shows_weights = shows_weights.clone();
        ui::button(&title, "link", Callback::from(move |_| shows_weights.set(!*shows_weights)))
    };
    let row = |row: &&Row| {
        let name = row.name.clone();
        let link = props.on_select.as_ref().filter(|_| row.op.starts_with("call"));
        html! {
            <tr class={(props.selected.as_ref() == Some(&row.name)).then_some("marked")}>
                <td>{&row.op}</td>
                <th scope="row">
                    if let Some(link) = link { {ui::button(&row.name, "link", link.reform(move |_| name.clone()))} } else { {&row.name} }
                </th>
                <td>{&row.target}</td><td>{&row.args}</td><td>{&row.kwargs}</td>
            </tr>
        }
    };
    html! {
        <div class="operations" role="group" aria-label="FX graph" tabindex="0">
            <table class="figures fx">
                <thead><tr>{for COLUMNS.map(|title| html! { <th scope="col">{title}</th> })}</tr></thead>
                <tbody>
                    if weights > 0 && search.is_empty() { <tr><td colspan="5">{toggle}</td></tr> }
                    {for found.iter().take(MAX_ROWS).map(row)}
                </tbody>
            </table>
            if found.is_empty() { {ui::note("Nothing matches. Try an operator such as `relu`, or part of a name.")} }
            if found.len() > MAX_ROWS { {ui::note(&format!("These are the first {} of {}. Search to see others.", grouped(MAX_ROWS), grouped(found.len())))} }
        </div>
    }
}
