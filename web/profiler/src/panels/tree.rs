//! The run's time by function, macro, loop, region and line, as a tree that sorts and folds.

use cyclelab_source::SharedSort;
use cyclelab_source::words::{grouped, percent};
use cyclelab_trace::{ChartKind, Node, Timebase};
use cyclelab_ui as ui;
use cyclelab_worker::calls;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::sorting::sortable_table;
use super::waiting;
use crate::{Action, RecordingProps, use_inspection, use_question};

const MAX_ROWS: usize = 300;
/// A node with less than this share of the time starts folded.
const MIN_OPEN_SHARE: f64 = 0.3;

/// Each node's children, in the order of a column.
fn sorted_children(nodes: &[Node], column: usize) -> Vec<Vec<usize>> {
    let mut order = Vec::from_iter(1..nodes.len());
    let line = |node: &Node| node.place.as_ref().map(|place| place.line);
    order.shared_sort_by(|&a, &b| match column {
        0 => line(&nodes[a]).cmp(&line(&nodes[b])),
        1 => nodes[b].cost.spans.cmp(&nodes[a].cost.spans),
        _ => nodes[b].cost.ticks.total_cmp(&nodes[a].cost.ticks),
    });
    let mut children = vec![Vec::new(); nodes.len()];
    order.into_iter().for_each(|node| children[nodes[node].parent as usize].push(node));
    children
}

#[component]
pub(crate) fn Tree(RecordingProps { recording, .. }: &RecordingProps) -> Html {
    let view = use_inspection();
    let (sorted, toggled) = (use_state(|| 2), use_state(Vec::<usize>::new));
    let Some(nodes) = use_question(recording, Some(()), |id, ()| calls::tree(id)) else {
        return waiting();
    };
    let children = sorted_children(&nodes, *sorted);
    let trace = &recording.trace;

    let mut rows = Vec::new();
    let mut pending = Vec::from_iter(children[0].iter().rev().map(|&node| (node, 0)));
    while rows.len() < MAX_ROWS
        && let Some((id, depth)) = pending.pop()
    {
        let Node { title, place, cost, .. } = nodes[id].clone();
        let is_open = (cost.ticks >= MIN_OPEN_SHARE * nodes[0].cost.ticks) != toggled.contains(&id);
        pending.extend(children[id].iter().rev().filter(|_| is_open).map(|&child| (child, depth + 1)));

        let toggled = toggled.clone();
        let fold = move |_| {
            let others = toggled.iter().copied().filter(|&other| other != id);
            toggled.set(others.chain((!toggled.contains(&id)).then_some(id)).collect());
        };
        let (view, recording, label) = (view.clone(), recording.clone(), title.clone());
        let light = move |_| {
            view.dispatch(Action::Point(Vec::from_iter(place.clone().filter(|_| view.is_of_editor())), None));
            let (view, recording, label) = (view.clone(), recording.clone(), label.clone());
            spawn_local(async move {
                let spans = recording.ask(|own| calls::spans_in(own, id as u32)).await.unwrap_or_default();
                view.dispatch(view.for_owner(Action::highlight(&label, spans)));
            });
        };
        let name = html! {
            <div class="tree-row" style={format!("--depth:{depth}")}>
                if !children[id].is_empty() {
                    <button class="fold" aria-expanded={is_open.to_string()} aria-label={format!("Inside {title}")} onclick={fold} />
                }
                <button class="row-link" title={title.clone()} onclick={light}><code>{title}</code></button>
            </div>
        };
        let share = percent(cost.ticks.round() as u64, trace.duration.into());
        let cells = [grouped(cost.spans), format!("{} · {share}", trace.timebase.amount(cost.ticks))];
        rows.push(ui::row(name, cells.map(Html::from)));
    }
    let time = if trace.timebase == Timebase::Cycles { "cycles" } else { "time" };
    let counted = if trace.stall_kinds.is_empty() { "operations" } else { "steps and stalls" };
    html! {
        <>
            {sortable_table(&["Source", counted, time], &sorted, rows.into_iter().collect())}
            if !pending.is_empty() { {ui::note(&format!("Only the first {MAX_ROWS} rows are shown. Fold some, or sort by another column."))} }
            <p class="muted">
                {"Each moment is shared equally among the operations that run in it. Click a row to light its operations. "}
                {ui::button("Show it as a flame chart", "link", view.click(Action::Chart(Some(ChartKind::Flame))))}
            </p>
        </>
    }
}
