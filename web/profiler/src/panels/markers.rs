//! The person's markers, with the time between each and the last.

use cyclelab_trace::Moment;
use cyclelab_ui as ui;
use yew::prelude::*;

use crate::{Action, Inspection, Movement, Recording};

pub fn markers(view: &Inspection, recording: &Recording) -> Html {
    let timebase = recording.trace.timebase;
    let marker = |(index, marker): (usize, &Moment)| {
        let rename = view.on(move |event: InputEvent| Action::RenameMarker(index, ui::typed(&event)));
        let go = view.click(Action::Move(Movement::Reveal(marker.time..marker.time + 1)));
        let since = index.checked_sub(1).map(|before| {
            let between = view.markers()[before].time..marker.time;
            ui::button(&timebase.length(between.len() as f64), "link", view.click(Action::ShowRange(between)))
        });
        let cells = [
            ui::button(&timebase.moment(marker.time), "link", go),
            since.unwrap_or_default(),
            ui::sign_button("×", "Remove the marker", view.click(Action::RemoveMarker(index))),
        ];
        let name = html! { <input aria-label="Marker name" value={marker.label.clone()} oninput={rename} /> };
        ui::row(name, cells)
    };
    html! {
        if !view.markers().is_empty() {
            {ui::table(&["Marker", "at", "since the last", ""], view.markers().iter().enumerate().map(marker).collect())}
        }
    }
}
