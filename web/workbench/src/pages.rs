//! The workbench's side of the bridge to the module that draws the other pages and most dialogs.

use std::cell::Cell;

use cyclelab_bridge::{self as bridge, Dialog, Request, Scene};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::RunRecord;
use cyclelab_formats::link::Annotations;
use cyclelab_platform::journal;
use cyclelab_platform::route::{Route, forget_link, go_to_workbench};
use cyclelab_profiler::{Inspection, Selection};
use cyclelab_ui::commands;
use js_sys::Uint8Array;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::progress::Phase;
use crate::side::start_new_task;
use crate::state::{Action, Bench, Overlay};
use crate::{opening, run_picker};

/// The group of the frame's own commands, which work on any page.
pub const FRAME_COMMANDS: &str = "Page";

#[hook]
pub fn use_pages(bench: &Bench, view: &Inspection, route: &Route) {
    let has_page = !route.is_workbench() && !route.is_lab() && *route != Route::Traces;
    // A command from the palette waits until the workbench shows, since a hidden part cannot take the focus.
    let command = use_state(|| None::<(String, String)>);
    use_effect_with(((*command).clone(), route.is_workbench()), {
        let waiting = command.setter();
        move |(command, is_shown)| match command {
            Some((group, title)) if *is_shown || group == FRAME_COMMANDS => {
                waiting.set(None);
                commands::run(group, title);
            }
            Some(_) => go_to_workbench(),
            None => {}
        }
    });

    let latest = cyclelab_ui::use_latest((bench.clone(), view.clone()));
    let on_request = use_memo((), move |()| {
        let listener = Closure::<dyn Fn(Vec<u8>)>::new(move |request: Vec<u8>| {
            let (bench, view) = latest.borrow().clone();
            if let Some(request) = bridge::decode(&request) {
                carry_out(&bench, &view, &command, request);
            }
        });
        listener.into_js_value()
    });

    let (was_wanted, view) = (use_memo((), |()| Cell::new(false)), view.clone());
    use_effect_with((bench.clone(), has_page), move |(bench, _)| {
        // It is told once more when it is no longer wanted, and then left alone while the person types.
        let is_asked_for = has_page || bench.overlay.is_some();
        let is_wanted = is_asked_for || journal::is_clock_running();
        if was_wanted.replace(is_wanted) || is_wanted {
            let scene = Uint8Array::from(&bridge::encode(&scene(bench, &view))[..]);
            crate::loader::call(bench, ["pages", "show"], scene.into(), &on_request, is_asked_for);
        }
    });
}

fn scene(bench: &Bench, view: &Inspection) -> Scene {
    let progress = &bench.progress;
    let job = || progress.job.as_deref().filter(|job| job.project == *bench.project()).cloned();
    let is_correct =
        progress.phase == Phase::Done && progress.verdict().is_some_and(|verdict| verdict.is_correct());
    let range = match &view.selection {
        Some(Selection::Range(range)) if view.is_of_editor() => Some(range.clone()),
        _ => None,
    };
    Scene {
        draft_id: bench.draft().id.clone(),
        draft_name: bench.draft().name.clone(),
        setup: bench.project().setup.clone(),
        task_file: bench.project().task_file().cloned(),
        runs: bench.runs.iter().map(|run| RunRecord { project: None, ..(**run).clone() }).collect(),
        bare_runs: bench.runs.iter().filter(|run| run.project.is_none()).map(|run| run.id.clone()).collect(),
        dialog: bench.overlay.map(|overlay| match overlay {
            Overlay::History => Dialog::History,
            Overlay::Pack => Dialog::Pack(job()),
            Overlay::Share => Dialog::Share(
                bench.project().clone(),
                Annotations { range, markers: bench.draft().markers.clone() },
            ),
            Overlay::Submit => Dialog::Submit(job().filter(|_| is_correct)),
            Overlay::Sweep => Dialog::Sweep {
                project: bench.project().clone(),
                variables: progress.python.as_ref().map(|report| report.env_read.clone()).unwrap_or_default(),
                build_seconds: progress.python.as_ref().map_or(0.0, |report| report.seconds),
            },
            Overlay::Palette => Dialog::Palette(commands::names()),
            Overlay::Shortcuts => Dialog::Shortcuts,
        }),
    }
}

fn carry_out(
    bench: &Bench,
    view: &Inspection,
    command: &UseStateHandle<Option<(String, String)>>,
    request: Request,
) {
    bench.dispatch(Action::ShowOverlay(None));
    let action = match request {
        Request::CloseDialog => return,
        Request::RunCommand { group, title } => return command.set(Some((group, title))),
        Request::Compare(id) => return run_picker::compare_with(bench, view, &id),
        Request::OpenLink(link) => {
            forget_link();
            return spawn_local(opening::open_link(bench.dispatcher(), link));
        }
        Request::OpenProject { name, project, is_trusted } => {
            Action::OpenBorrowed { name, project: *project, is_trusted }
        }
        Request::Replace(project) => Action::Replace(*project),
        Request::OpenTask(id) => {
            let task = CATALOG.task(&id).unwrap_or(bench.task());
            Action::OpenTask(task, task.machine.languages[0])
        }
        Request::NewTask(machine) => {
            go_to_workbench();
            return start_new_task(bench, &machine);
        }
        Request::OpenRun(id) => Action::OpenRun(id),
        Request::Restore(id) => Action::Restore(id),
    };
    go_to_workbench();
    bench.dispatch(action);
}
