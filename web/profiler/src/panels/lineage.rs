//! The way from an element back to the inputs that fed it.

use cyclelab_trace::{Lineage, LineageStep};
use cyclelab_ui as ui;
use yew::prelude::*;

use crate::{Action, Inspection};

/// Lists a lineage's statements, each as a button that shows its line in the editor.
pub fn lineage_view(view: &Inspection, lineage: &Lineage) -> Html {
    let step = |step: &LineageStep| {
        let line = step.place.as_ref().map(|place| {
            let show = view.click(Action::Point(vec![place.clone()], None));
            ui::button(&format!("line {}", place.line), "link", show)
        });
        html! { <li><span>{line}</span><code>{step.label()}</code></li> }
    };
    html! {
        <div class="lineage">
            <h3>{ui::prose(&format!("Where `{}` came from", lineage.element))}</h3>
            <p>{ui::prose(&lineage.conclusion())}</p>
            <ol>{for lineage.steps.iter().map(step)}</ol>
        </div>
    }
}
