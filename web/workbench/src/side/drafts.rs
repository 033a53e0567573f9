//! The task's drafts, and new ones from its library.

use std::rc::Rc;

use cyclelab_formats::Draft;
use cyclelab_machine::Kernel;
use cyclelab_run::history;
use cyclelab_source::SharedSort;
use cyclelab_ui::{self as ui, Field, Menu};
use yew::prelude::*;

use crate::state::{Action, use_bench_context};

#[component]
pub fn Drafts() -> Html {
    let bench = use_bench_context();
    let task = bench.task();
    let new_commands = ui::use_commands("New draft");
    let open_commands = ui::use_commands("Open draft");
    let draft = |draft: &Rc<Draft>| {
        let id = draft.id.clone();
        let question = format!("Delete the draft “{}”, and its history?", draft.name);
        let delete = bench.handler(move |bench, _| {
            if ui::confirm(&question) {
                bench.dispatch(Action::DeleteDraft(id.clone()));
            }
        });
        let is_open = draft.id == bench.draft().id;
        let last_run = bench.runs.iter().find(|run| run.draft_id == draft.id);
        let score = last_run.and_then(|run| Some(history::timebase(run).length(run.score? as f64)));
        html! {
            <li key={draft.id.clone()} class={classes!(is_open.then_some("open"))}>
                if is_open {
                    <Field label="Draft name" value={draft.name.clone()} on_commit={bench.on(Action::RenameDraft)} />
                } else {
                    {open_commands.button(&draft.name, "quiet name", bench.click(Action::OpenDraft(draft.id.clone())))}
                }
                <span class="muted number">{score}</span>
                {ui::sign_button("×", format!("Delete {}", draft.name), delete)}
            </li>
        }
    };
    let from_library = |kernel: &'static Kernel| {
        let name = ui::sentence(&kernel.name.replace('-', " ")).replace('.', "");
        new_commands.button(&name.clone(), "", bench.click(Action::OpenKernel(name, kernel)))
    };
    let copy = bench.click(Action::Derive(bench.draft().name.clone(), bench.project().clone()));
    // By id, which is by age, so that opening one does not shuffle the list.
    let mut drafts: Vec<_> =
        bench.drafts.iter().filter(|draft| draft.project.setup.task == task.id).collect();
    drafts.shared_sort_by(|a, b| a.id.cmp(&b.id));
    html! {
        <>
            <div class="controls section-head">
                {ui::heading("Drafts")}
                <span class="spacer" />
                <Menu title="New">{for task.kernels.iter().map(from_library)}<hr />{new_commands.button("A copy of this draft", "", copy)}</Menu>
            </div>
            <ul class="drafts">{for drafts.into_iter().map(draft)}</ul>
        </>
    }
}
