//! The panel beside the timeline: how long the run took, and how each processor's time divides.

use cyclelab_profiler::{Action, Inspection, Movement};
use cyclelab_roofline::Unit::Seconds;
use cyclelab_torch_trace::{Report, Split, share};
use cyclelab_ui as ui;
use yew::prelude::*;

use crate::state::OpenTrace;

/// The colours of a split's parts, in their order.
const COLOURS: [&str; 4] = ["engine-0", "engine-3", "engine-1", "muted"];

/// The summary of a trace.
pub fn summary(view: &Inspection, OpenTrace { report, recording, .. }: &OpenTrace) -> Html {
    let step = report
        .steps
        .as_ref()
        .filter(|steps| steps.count > 1)
        .map(|steps| recording.trace.span(steps.span).time());
    let zoom = step
        .map(|step| ui::button("Zoom to that step", "link", view.click(Action::Move(Movement::Fit(step)))));
    html! {
        <>
            <p>{report.headline()}{" "}{zoom}</p>
            {for report.splits.iter().map(|it| split(report, it))}
            {for report.notes.iter().map(|note| ui::note(note))}
        </>
    }
}

fn split(report: &Report, split: &Split) -> Html {
    let parts = || split.parts().into_iter().zip(COLOURS);
    let band = parts().map(|((_, time), colour)| {
        let thousandths = (1000.0 * time / report.duration) as u32;
        html! { <i style={format!("flex:{thousandths};--colour:var(--{colour})")} /> }
    });
    let rows = parts().map(|((title, time), colour)| {
        let title = if title == "Idle" && !report.is_on_device { "Python, or idle" } else { title };
        let label = html! { <><i class="swatch" style={format!("--colour:var(--{colour})")} />{title}</> };
        ui::row(label, [Seconds.text(time), share(time, report.duration)].map(Html::from))
    });
    html! {
        <div class="split" role="group" aria-label={format!("The time of {}", split.processor)}>
            <h3>{&split.processor}</h3>
            <div class="band">{for band}</div>
            {ui::table(&[], rows.collect())}
            if split.hidden_communication > 0.0 {
                {ui::note(&format!("Another {} of communication ran beside compute.", Seconds.text(split.hidden_communication)))}
            }
        </div>
    }
}
