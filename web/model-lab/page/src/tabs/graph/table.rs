//! The operations as a table that sorts.

use std::cmp::Reverse;

use cyclelab_lab_worker::Sight;
use cyclelab_source::words::grouped;
use cyclelab_ui::{self as ui, Shared};
use yew::prelude::*;

use super::canvas::family_class;
use super::{Viewing, select};
use crate::state::use_lab;

const MAX_ROWS: usize = 1000;
const COLUMNS: [&str; 8] =
    ["Name", "Operator", "Output", "Parameters", "FLOPs", "Bytes", "Bound", "Modelled time"];

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub view: Viewing,
    pub sight: Shared<Sight>,
    pub found: Shared<Vec<usize>>,
}

#[component]
pub(super) fn Table(Props { view, sight, found }: &Props) -> Html {
    let (lab, sorted_by, outline) = (use_lab(), use_state_eq(|| "Name"), &sight.outline);
    let mut order = found.to_vec();
    order.sort_by_key(|&at| {
        let operation = &outline.operations[at];
        Reverse(match (*sorted_by, operation.cost) {
            ("Parameters", _) => operation.parameters,
            ("FLOPs", Some(cost)) => cost.flops,
            ("Bytes", Some(cost)) => cost.bytes,
            ("Modelled time", Some(cost)) => cost.modelled_seconds(&lab.chip).to_bits(),
            _ => 0,
        })
    });
    let head = |title: &'static str| {
        let (setter, is_sorted) = (sorted_by.setter(), *sorted_by == title && title != "Name");
        html! {
            <th scope="col" aria-sort={is_sorted.then_some("descending")}>
                if matches!(title, "Operator" | "Output" | "Bound") { {title} } else { {ui::button(title, "figure", Callback::from(move |_| setter.set(title)))} }
            </th>
        }
    };
    let row = |&at: &usize| {
        let operation = &outline.operations[at];
        html! {
            <tr class={(view.selected == Some(at)).then_some("marked")}>
                <th scope="row">{ui::button(&operation.name, "link", view.click(select(outline, at)))}</th>
                <td><span class={classes!("swatch", family_class(operation.family))} />{&operation.op}</td>
                <td>{operation.outputs.first().map(|port| &port.shape)}</td>
                <td>{grouped(operation.parameters)}</td>
                {for operation.cost_cells(&lab.chip).map(|cell| html! { <td>{cell}</td> })}
            </tr>
        }
    };
    html! {
        <div class="operations">
            <table class="figures"><thead><tr>{for COLUMNS.map(head)}</tr></thead><tbody>{for order.iter().take(MAX_ROWS).map(row)}</tbody></table>
            if order.is_empty() { {ui::note("Nothing matches. Try an operator such as `Conv`, or part of a name.")} }
            if order.len() > MAX_ROWS { {ui::note(&format!("These are the first {} of {}. Search or sort to see others.", grouped(MAX_ROWS), grouped(order.len())))} }
        </div>
    }
}
