//! The controls above the timeline.

use cyclelab_platform::files::download;
use cyclelab_source::words::{excerpt, grouped};
use cyclelab_trace::ChartKind;
use cyclelab_ui as ui;
use cyclelab_worker::calls;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::timeline::swatch;
use super::view::{Colouring, Movement};
use super::{Action, Origin, RecordingProps, use_inspection};

const COLOURINGS: [(Colouring, &str); 4] = [
    (Colouring::Engine, "engine"),
    (Colouring::Operation, "operation"),
    (Colouring::Line, "source line"),
    (Colouring::Region, "region"),
];

/// What can be drawn beneath the engines.
const CHARTS: [(Option<ChartKind>, &str); 4] = [
    (None, "Counters"),
    (Some(ChartKind::Flame), "Flame chart"),
    (Some(ChartKind::Memory), "Memory"),
    (Some(ChartKind::TransferEngines), "DMA engines"),
];

#[component]
pub(super) fn Toolbar(props: &RecordingProps) -> Html {
    let (view, recording) = (use_inspection(), &props.recording);
    let commands = ui::use_commands("Timeline");
    let searched = recording.clone();
    let on_search = view.handler(move |view, event: KeyboardEvent| {
        let (view, recording, text) = (view.clone(), searched.clone(), ui::typed(&event));
        let label = format!("“{}”", excerpt(&text));
        match event.key().as_str() {
            "Enter" if text.is_empty() => view.dispatch(Action::ClearHighlight),
            "Enter" if view.highlight.as_ref().is_some_and(|shown| shown.label == label) => {
                view.dispatch(Action::NextHighlighted { is_forward: !event.shift_key() });
            }
            "Enter" => spawn_local(async move {
                let spans = recording.ask(|id| calls::search(id, text)).await.unwrap_or_default();
                view.dispatch(view.for_owner(Action::highlight(&label, spans)));
            }),
            _ => {}
        }
    });
    let exported = recording.clone();
    let export = view.handler(move |view, _| {
        let (markers, recording) = (view.markers().to_vec(), exported.clone());
        spawn_local(async move {
            if let Some(json) = recording.ask(|id| calls::export(id, markers)).await {
                download("trace.json", json.as_bytes());
            }
        });
    });
    let on_colour = view.on(|chosen: String| {
        Action::Colour(COLOURINGS.into_iter().find(|(_, name)| *name == chosen).unwrap_or_default().0)
    });
    let is_offered = |(colouring, _): &(Colouring, &str)| {
        recording.has_source() || matches!(colouring, Colouring::Engine | Colouring::Operation)
    };
    let colourings = COLOURINGS.into_iter().filter(is_offered).map(|(colouring, name)| {
        let is_by_tensor = colouring == Colouring::Region && recording.features.are_regions_tensors;
        (name.to_owned(), format!("Colour: {}", if is_by_tensor { "tensor" } else { name }))
    });
    let charts = CHARTS.into_iter().filter(|(kind, _)| {
        kind.is_none_or(|kind| kind == ChartKind::Flame || recording.features.charts.contains(&kind))
    });
    let charts = charts.map(|(kind, title)| {
        commands.add(&format!("Show: {title}"), view.click(Action::Chart(kind)));
        (title.to_owned(), title.to_owned())
    });
    let shown_chart = CHARTS.into_iter().find(|(kind, _)| *kind == view.shown_chart()).unwrap_or_default().1;
    let on_chart = view.on(|chosen: String| {
        Action::Chart(CHARTS.into_iter().find(|(_, title)| *title == chosen).and_then(|it| it.0))
    });
    let regions = &recording.trace.source_map.regions;
    let legend =
        regions.iter().enumerate().take(12).map(|(index, name)| html! { <span>{swatch(index)}{name}</span> });
    let title =
        if recording.trace.timebase == Default::default() { "Timeline" } else { "Timeline, modelled" };
    let sign_button = |sign, name: &'static str, action| {
        ui::sign_button(sign, name, commands.add(name, view.click(action)))
    };
    let movement = |sign, name, movement| sign_button(sign, name, Action::Move(movement));
    html! {
        <>
            <div class="bar timeline-bar">
                <h2>{if recording.origin == Origin::Editor { title } else { &recording.name }}</h2>
                <input type="search" placeholder="Find" aria-label="Find operations" onkeydown={on_search} />
                {ui::select("Colour by", colourings.collect(), COLOURINGS[view.colouring as usize].1, on_colour)}
                if recording.has_source() { {ui::select("Beneath the engines", charts.collect(), shown_chart, on_chart)} }
                if let Some(highlight) = &view.highlight {
                    <span class="chip" role="status">
                        <span>{&highlight.label}{": "}{grouped(highlight.spans.len())}</span>
                        {sign_button("‹", "Previous match", Action::NextHighlighted { is_forward: false })}
                        {sign_button("›", "Next match", Action::NextHighlighted { is_forward: true })}
                        {sign_button("×", "Clear the highlight", Action::ClearHighlight)}
                    </span>
                }
                <div class="controls">
                    {movement("−", "Zoom out (S)", Movement::Zoom(4.0))}
                    {movement("+", "Zoom in (W)", Movement::Zoom(0.25))}
                    {commands.button("Fit", "quiet", view.click(Action::Move(Movement::Fit(0..u32::MAX))))}
                    {commands.button("Fold", "quiet", view.click(Action::Move(Movement::ToggleGroups)))}
                    {commands.button("Export", "quiet", export)}
                </div>
            </div>
            if view.colouring == Colouring::Region {
                <div class="legend strip">
                    if regions.is_empty() && !recording.features.are_regions_tensors {
                        {ui::prose("This program has no regions. Label a part of it with `region \"name\" { … }`.")}
                    }
                    {for legend}
                </div>
            }
            if let Some(notice) = &recording.trace.notice {
                // That a trace is a sample is no cause for alarm, as it is that one was cut short.
                <div class={classes!("strip", if recording.trace.whole_duration.is_some() { "caption" } else { "warning" })} role="status"><span>{ui::prose(notice)}</span></div>
            }
        </>
    }
}
