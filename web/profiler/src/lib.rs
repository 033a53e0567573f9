//! The profiler. It knows no machine: it draws a trace, and asks the trace's worker for the rest.

mod diff;
mod panels;
mod recording;
mod timeline;
mod toolbar;
mod view;

use cyclelab_trace::Insights;
use cyclelab_ui::{self as ui, Shared, Splitter, use_answer, use_last};
use cyclelab_worker::calls;
pub use diff::diff_view;
pub use panels::{lineage_view, sortable_table};
pub use recording::{Origin, Recording};
pub use timeline::{SAVE_PICTURE, swatch};
pub use view::{Action, Colouring, Inspection, Movement, Panel, Selection};
use yew::prelude::*;

use self::panels::{
    Compare, Counts, Debugger, Selected, SummaryPanel, Table, Tensors, Tree, Values, WhatIf, WhySlow,
};
use self::recording::use_question;
use self::timeline::Timeline;
use self::toolbar::Toolbar;

#[hook]
pub fn use_inspection() -> Inspection {
    use_context().expect("the page provides it")
}

/// For the parts that show only while there is a recording.
#[derive(Clone, Properties, PartialEq)]
struct RecordingProps {
    recording: Shared<Recording>,
    /// The recording's own insights, once they have come.
    insights: Option<Shared<Insights>>,
}

#[derive(Properties, PartialEq)]
pub struct Props {
    /// Chooses the runs to compare, which only the workbench knows. Without it, the trace is only browsed.
    pub run_picker: Option<Html>,
    /// What to say while there is no trace.
    pub placeholder: AttrValue,
    /// Whether the program has changed since its trace was made.
    pub is_stale: bool,
    /// What lies between the timeline and the panels, if not the usual handle.
    #[prop_or_default]
    pub splitter: Option<Html>,
    /// What the Summary panel shows, for a page that knows more of the trace than its spans.
    #[prop_or_default]
    pub summary: Option<Html>,
}

/// The title of a panel's tab. It is `None` if the recording has nothing for that panel.
fn tab_title(
    panel: Panel,
    recording: &Recording,
    can_compare: bool,
    has_tables: bool,
) -> Option<&'static str> {
    let features = &recording.features;
    match panel {
        Panel::WhySlow => can_compare.then_some("Why slow?"),
        Panel::Counts => has_tables.then_some("Counts"),
        Panel::Summary => Some("Summary"),
        Panel::Tree => recording.has_source().then_some("Tree"),
        Panel::Tensors => features.has_tensors.then_some("Tensors"),
        Panel::WhatIf => features.can_retime.then_some("What if"),
        Panel::Selection => Some("Selection"),
        Panel::Table => Some("Table"),
        Panel::Debugger if features.has_tiles => Some("Values"),
        Panel::Debugger => features.has_state.then_some("Debugger"),
        Panel::Compare => can_compare.then_some("Compare"),
    }
}

#[component]
pub fn Profiler(props: &Props) -> Html {
    let view = use_inspection();
    let commands = ui::use_commands("Profiler");
    let insights =
        use_answer(view.recording.clone(), |recording| async move { recording?.ask(calls::insights).await });
    let has_tables = use_last(insights.clone()).is_some_and(|insights| !insights.tables.is_empty());
    let Some(recording) = view.recording.clone() else {
        return html! { <div class="empty">{&props.placeholder}</div> };
    };
    if recording.origin == Origin::Editor && recording.trace.groups.is_empty() {
        return html! { <div class="empty">{"No kernel ran to its end, so there is nothing to profile."}</div> };
    }
    let title = |panel| tab_title(panel, &recording, props.run_picker.is_some(), has_tables);
    let has_tab = |&panel: &Panel| title(panel).is_some();
    let shown = [view.panel, Panel::default()].into_iter().find(has_tab).unwrap_or(Panel::Summary);
    let tab = |panel| {
        let title = title(panel)?;
        Some(ui::tab(title, shown == panel, commands.add(title, view.click(Action::Open(panel)))))
    };
    let own = RecordingProps { recording: recording.clone(), insights };
    let panel = match (shown, own.clone()) {
        (Panel::WhySlow, own) => html! { <WhySlow ..own /> },
        (Panel::Counts, own) => html! { <Counts ..own /> },
        (Panel::Summary, own) => props.summary.clone().unwrap_or_else(|| html! { <SummaryPanel ..own /> }),
        (Panel::Tree, own) => html! { <Tree ..own /> },
        (Panel::Tensors, own) => html! { <Tensors ..own /> },
        (Panel::WhatIf, own) => html! { <WhatIf ..own /> },
        (Panel::Selection, own) => html! { <Selected ..own /> },
        (Panel::Table, own) => html! { <Table ..own /> },
        (Panel::Debugger, own) if recording.features.has_tiles => html! { <Values ..own /> },
        (Panel::Debugger, own) => html! { <Debugger ..own /> },
        (Panel::Compare, own) => html! { <>{props.run_picker.clone()}<Compare ..own /></> },
    };
    html! {
        <>
            <div class={classes!("timeline-pane", (props.is_stale && recording.origin == Origin::Editor).then_some("stale"))}>
                <Toolbar ..own.clone() />
                <Timeline ..own />
            </div>
            {props.splitter.clone().unwrap_or_else(|| html! { <Splitter pane="details" is_before=true /> })}
            <div class="details-pane">
                <div class="bar tabs" role="tablist">{for Panel::ALL.into_iter().filter_map(tab)}</div>
                <div class="panel" role="tabpanel" tabindex="0">{panel}</div>
            </div>
        </>
    }
}
