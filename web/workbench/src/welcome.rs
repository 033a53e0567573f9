//! What a first visit is told: what this is, three ways in, and a short tour of the panes.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::Task;
use cyclelab_ui::{self as ui, commands};
use yew::prelude::*;

use crate::file_menu::{COMMANDS, OPEN_FILES};
use crate::layout::Pane;
use crate::state::{Action, Bench};

/// Each stop of the tour: the pane that it points at, a heading and a few sentences.
pub const TOUR: [(Pane, &str, &str); 5] = [
    (
        Pane::Task,
        "The task",
        "This says what your kernel must compute. Choose another task at its top, and ask for a hint when you are stuck.",
    ),
    (
        Pane::Editor,
        "Your kernel",
        "It runs as you type, and is saved in this browser. The gutter shows what each line costs.",
    ),
    (
        Pane::Verdict,
        "The verdict",
        "Whether the result is right, and how long it took. Less is better: try to beat the next milestone.",
    ),
    (
        Pane::Timeline,
        "The timeline",
        "Every operation, on the engine that ran it. Double-click to zoom in, and click a gap to learn why nothing ran there.",
    ),
    (
        Pane::Details,
        "Why is it slow?",
        "Start here when you want to go faster. It shows what limits the run, and what to try next.",
    ),
];

/// The strip above the workbench. `dismiss` takes it down, and `start_tour` does so too.
pub fn welcome(bench: &Bench, dismiss: &Callback<MouseEvent>, start_tour: Callback<MouseEvent>) -> Html {
    let way_in = |title, class, then: Callback<()>| {
        let dismiss = dismiss.clone();
        let on_click = move |click| {
            then.emit(());
            dismiss.emit(click);
        };
        ui::button(title, class, on_click.into())
    };
    let open = |task: &'static Task| bench.on(move |()| Action::OpenTask(task, task.machine.languages[0]));
    let guided = CATALOG.tasks().find(|task| task.guide().is_guided).unwrap_or(CATALOG.default_task());
    html! {
        <section class="strip welcome" aria-label="Welcome">
            <p><strong>{"Make a kernel take fewer cycles"}</strong>{" on a simulated chip, and see where they went."}</p>
            <div class="controls">
                {way_in("Learn in ten minutes", "primary", open(guided))}
                {way_in("Try Anthropic’s take-home", "", open(CATALOG.default_task()))}
                {way_in("Bring your own file", "", Callback::from(|()| commands::run(COMMANDS, OPEN_FILES)))}
                {ui::button("Take the tour", "quiet", start_tour)}
            </div>
            {ui::sign_button("×", "Dismiss the welcome", dismiss.clone())}
        </section>
    }
}

/// One stop of the tour. `go_to` is told the next stop, or `None` when the tour ends.
pub fn tour_stop(stop: usize, go_to: &Callback<Option<usize>>) -> Html {
    let (_, title, text) = TOUR[stop];
    let next = Some(stop + 1).filter(|&next| next < TOUR.len());
    let button = |title, class, to| ui::button(title, class, go_to.reform(move |_| to));
    html! {
        <section class="strip welcome" aria-label="Tour">
            <p aria-live="polite"><strong>{format!("{} of {} · {title}", stop + 1, TOUR.len())}</strong>{" "}{text}</p>
            <div class="controls">
                {button(if next.is_some() { "Next" } else { "Done" }, "primary", next)}
                if next.is_some() { {button("Skip the tour", "quiet", None)} }
            </div>
        </section>
    }
}
