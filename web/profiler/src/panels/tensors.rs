//! How each tensor was moved, and the tiles that take the most room on the chip.

use std::cmp::Reverse;

use cyclelab_source::SharedSort;
use cyclelab_source::words::{byte_size, grouped, rounded};
use cyclelab_trace::{ChartKind, Occupancy, Occupant, TensorUse};
use cyclelab_ui as ui;
use cyclelab_worker::calls;
use yew::prelude::*;

use super::sorting::sortable_table;
use super::storage_map::StorageMapView;
use super::waiting;
use crate::{Action, Inspection, RecordingProps, use_inspection, use_question};

const COLUMNS: [&str; 6] = ["Tensor", "size", "transfers", "mean", "loaded", "spills"];
const MAX_ROWS: usize = 100;

/// A tensor's figure in each column. How often it is loaded is in tenths.
fn figures(tensor: &TensorUse) -> [u64; COLUMNS.len()] {
    let transfers = tensor.spans.len() as u64;
    let loads = (10 * tensor.loaded_bytes).div_ceil(tensor.bytes.max(1));
    [0, tensor.bytes, transfers, tensor.moved_bytes / transfers.max(1), loads, tensor.spills.into()]
}

#[component]
pub(crate) fn Tensors(RecordingProps { recording, insights }: &RecordingProps) -> Html {
    let (view, sorted) = (use_inspection(), use_state(|| 0));
    let Some(tensors) = use_question(recording, Some(()), |id, ()| calls::tensors(id)) else {
        return waiting();
    };
    let mut order = Vec::from_iter(0..tensors.len());
    order.shared_sort_by_key(|&index| Reverse(figures(&tensors[index])[*sorted]));
    let row = |index: usize| {
        let (tensor, all) = (&tensors[index], tensors.clone());
        let light = view.on(move |_| Action::highlight(&all[index].name, all[index].spans.clone()));
        let [_, bytes, transfers, mean, loads, spills] = figures(tensor);
        let cells = [
            byte_size(bytes),
            grouped(transfers),
            byte_size(mean),
            rounded(loads as f64 / 10.0, 1) + "×",
            grouped(spills),
        ];
        let name = html! { <button class="row-link" title={tensor.description.clone()} onclick={light}><code>{&tensor.name}</code></button> };
        ui::row(name, cells.map(Html::from))
    };
    html! {
        <>
            {sortable_table(&COLUMNS, &sorted, order.into_iter().take(MAX_ROWS).map(row).collect())}
            if tensors.len() > MAX_ROWS { {ui::note(&format!("These are the first {MAX_ROWS} of {}.", grouped(tensors.len())))} }
            {ui::note("Click one to light its transfers on the timeline. `mean` is the size of a transfer. `loaded` is the bytes read over its size, so above 1× some are read again.")}
            <p>{ui::button("Show what lies where, over time", "link", view.click(Action::Chart(Some(ChartKind::Memory))))}</p>
            if let Some(insights) = insights {
                {insights.occupancy.as_ref().map(|occupancy| largest_tiles(&view, occupancy))}
                <StorageMapView insights={insights.clone()} duration={recording.trace.duration} />
            }
        </>
    }
}

fn largest_tiles(view: &Inspection, occupancy: &Occupancy) -> Html {
    let row = |tile: &Occupant| {
        let show = view.click(Action::Point(Vec::from_iter(tile.place.clone()), None));
        let cells = [grouped(tile.copies), byte_size(tile.bytes)];
        ui::row(ui::button(&tile.name, "link", show), cells.map(Html::from))
    };
    let title = format!("Largest tiles in {}", occupancy.name);
    ui::table(&[&title, "copies", "of each partition"], occupancy.occupants.iter().map(row).collect())
}
