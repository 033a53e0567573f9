//! Chooses the two runs that the profiler compares. An earlier run is recorded afresh from its source.

use cyclelab_catalog::CATALOG;
use cyclelab_formats::{Project, RunRecord};
use cyclelab_platform::WorkerHost;
use cyclelab_platform::python::Python;
use cyclelab_platform::worker::Worker;
use cyclelab_profiler::{self as profiler, Inspection, Origin, Recording, use_inspection};
use cyclelab_run::history;
use cyclelab_ui::{self as ui, Shared};
use yew::prelude::*;

use crate::state::{Bench, attempt, use_bench_context};

const EDITOR: &str = "editor";
const LIBRARY: &str = "library";
/// The id of an imported trace is this, and then its name.
const IMPORTED: &str = "imported:";

type Choice = fn(Option<Shared<Recording>>) -> profiler::Action;

fn title(run: &RunRecord) -> String {
    let length = run.cycles.map(|cycles| history::timebase(run).length(cycles as f64));
    let details = String::from_iter(length.iter().chain(&run.settings).map(|detail| format!(", {detail}")));
    format!("{}: {}{details}, {}", run.draft_name, run.outcome.title().to_lowercase(), ui::ago(run.ran_at))
}

/// Records a project that is not the one in the editor.
pub async fn record(project: Project, name: String, origin: Origin) -> Result<Recording, String> {
    let mut host = WorkerHost { wants_lines: true, ..WorkerHost::new(Python::second(), Worker::default()) };
    let job = cyclelab_run::prepare(&mut host, CATALOG, project).await?;
    let recording = Recording::record(&host.worker, job, false, name.clone(), origin).await?;
    recording.ok_or_else(|| format!("“{name}” does not build, so it has no trace to compare"))
}

/// Records the run `id`, and puts it where `choice` says.
fn choose(bench: &Bench, view: &Inspection, id: &str, choice: Choice) {
    let Some(run) = bench.runs.iter().find(|run| run.id == id).cloned() else {
        let imported = view.imported.iter().find(|trace| id.strip_prefix(IMPORTED) == Some(&trace.name));
        return view.dispatch(choice(
            imported.or(bench.progress.recording.as_ref().filter(|_| id == EDITOR)).cloned(),
        ));
    };
    let view = view.clone();
    attempt(bench, async move |_| {
        let project = run.project.clone().ok_or("that run was too large to keep a copy of")?;
        let recording = record(project, run.draft_name.clone(), Origin::Run(run.id.clone())).await?;
        view.dispatch(view.for_owner(choice(Some(Shared::new(recording)))));
        Ok(())
    });
}

pub fn compare_with(bench: &Bench, view: &Inspection, id: &str) {
    view.dispatch(profiler::Action::Open(profiler::Panel::Compare));
    choose(bench, view, id, profiler::Action::CompareWith);
}

#[component]
pub fn RunPicker() -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let picker = |label: &'static str, chosen: Option<&Recording>, choice: Choice| {
        let id_of = |recording: &Recording| match &recording.origin {
            Origin::Editor => EDITOR.to_owned(),
            Origin::Run(id) => id.clone(),
            Origin::Library => LIBRARY.to_owned(),
            Origin::Imported => format!("{IMPORTED}{}", recording.name),
        };
        let chosen_id = &chosen.map(id_of).unwrap_or_default();
        let mut options = Vec::from_iter((label == "Against").then(|| (String::new(), "Nothing".to_owned())));
        options.extend(
            bench.progress.recording.as_ref().map(|own| (id_of(own), "The program in the editor".to_owned())),
        );
        let runs = bench.runs.iter().filter(|run| run.task == bench.task().id && run.project.is_some());
        options.extend(runs.map(|run| (run.id.clone(), title(run))));
        options.extend(view.imported.iter().map(|trace| (id_of(trace), trace.name.clone())));
        // A library kernel may be on show, or a run or a file that has since been let go of.
        let unlisted = chosen.filter(|_| options.iter().all(|(id, _)| id != chosen_id));
        options.extend(unlisted.map(|chosen| (chosen_id.clone(), chosen.name.clone())));
        let view = view.clone();
        let on_choose = bench.handler(move |bench, id: String| choose(bench, &view, &id, choice));
        html! { <label><span>{label}</span>{ui::select(label, options, chosen_id, on_choose)}</label> }
    };
    html! {
        <div class="fields run-picker">
            {picker("Shown", view.recording.as_deref(), profiler::Action::Show)}
            {picker("Against", view.other.as_deref(), profiler::Action::CompareWith)}
        </div>
    }
}
