//! Opening, converting and downloading.

use cyclelab_catalog::CATALOG;
use cyclelab_formats::Project;
use cyclelab_machine::{Form, Machine};
use cyclelab_platform::files::{chosen_files, download};
use cyclelab_platform::worker::{Worker, call_once};
use cyclelab_profiler::use_inspection;
use cyclelab_run::Job;
use cyclelab_source::{File, Language};
use cyclelab_ui::{self as ui, Menu, Shared};
use cyclelab_worker::calls;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::opening::open_files;
use crate::side::start_new_task;
use crate::state::{Action, Bench, attempt, use_bench_context};
use crate::transfer;

/// The group of the menu's commands, and the title of the one that picks files.
pub const COMMANDS: &str = "Program";
pub const OPEN_FILES: &str = "Open files, a zip or a trace…";

/// The program in another form. Python is not run for this: it must have been run as it stands.
pub async fn converted(job: Option<Shared<Job>>, project: &Project, form: &Form) -> Result<File, String> {
    let job = job.filter(|job| job.project == *project).ok_or("run the program first")?;
    let text = call_once(calls::convert((*job).clone(), form.language)).await?;
    let stem = project.entry().name.rsplit_once('.').map_or(project.entry().name.as_str(), |(stem, _)| stem);
    let name = form.file_name.map_or_else(|| format!("{stem}.{}", form.language.extension()), str::to_owned);
    Ok(File::from_text(name, text))
}

/// A callback that converts the program, and hands the new file to `then`.
fn convert(bench: &Bench, form: &'static Form, then: fn(&Bench, File)) -> Callback<MouseEvent> {
    bench.handler(move |bench, _| {
        attempt(bench, async move |bench| {
            converted(bench.progress.job.clone(), bench.project(), form).await.map(|file| then(bench, file))
        });
    })
}

fn save(_: &Bench, file: File) {
    download(&file.name, file.bytes());
}

/// Downloads the file that runs. Python takes its environment variables along, or it would build another program.
fn save_entry(bench: &Bench, name: String) {
    let project = bench.project().clone();
    if project.env.is_empty() || project.language() != Language::Python {
        return download(&name, project.entry().bytes());
    }
    attempt(bench, async move |_| {
        download(&name, Worker::default().call(calls::entry_to_download(project)).await?.bytes());
        Ok(())
    });
}

pub fn save_shown(bench: &Bench) -> Callback<MouseEvent> {
    bench.handler(|bench, _| match (bench.shown_file, bench.file()) {
        (Some(1..), file) => download(&file.name, file.bytes()),
        (_, entry) => save_entry(bench, entry.name.clone()),
    })
}

/// Downloads the program in `form`. A Python file that stands alone is its own Python form.
fn save_as(bench: &Bench, form: &'static Form) -> Callback<MouseEvent> {
    let stands_alone = bench.project().language() == Language::Python
        && bench.project().files.len() == 1
        && bench.progress.python.as_ref().is_none_or(|report| !report.needs_cyclelab);
    if form.language != Language::Python || !stands_alone {
        return convert(bench, form, save);
    }
    bench.handler(move |bench, _| {
        save_entry(bench, form.file_name.unwrap_or(&bench.project().entry().name).to_owned());
    })
}

fn open_as_draft(bench: &Bench, file: File) {
    bench.dispatch(Action::Derive(file.name.clone(), bench.project().with_program(file)));
}

fn add_file(bench: &Bench) {
    let example = if bench.project().language() == Language::Cuda { "helpers.cuh" } else { "helpers.py" };
    let Ok(Some(name)) =
        gloo::utils::window().prompt_with_message_and_default("The new file's name", example)
    else {
        return;
    };
    let mut project = bench.project().clone();
    if !File::is_safe_name(&name) || project.file(&name).is_some() {
        return bench.dispatch(Action::Tell(Some(format!(
            "the name `{name}` is taken, or is not a path inside the project"
        ))));
    }
    project.files.push(File::from_text(name, ""));
    bench.dispatch(Action::Replace(project));
    bench.dispatch(Action::ShowFile(Some(bench.project().files.len())));
}

fn remove_file(bench: &Bench) {
    if ui::confirm(&format!("Remove {} from this draft?", bench.file().name)) {
        let mut project = bench.project().clone();
        project.files.retain(|file| file.name != bench.file().name);
        bench.dispatch(Action::Replace(project));
    }
}

#[component]
pub fn FileMenu() -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let (file_picker, folder_picker, export_picker) = (use_node_ref(), use_node_ref(), use_node_ref());
    let picked = |event: Event| chosen_files(&event.target_unchecked_into());
    let on_pick_export = bench.handler(move |bench, event| transfer::import_picked(bench, picked(event)));
    let on_pick = bench.handler(move |bench, event| open_files(bench, &view, picked(event)));
    let pick = |picker: &NodeRef| {
        let picker = picker.clone();
        Callback::from(move |_| _ = picker.cast::<HtmlElement>().map(|picker| picker.click()))
    };
    let with_bench = |act: fn(&Bench)| bench.handler(move |bench, _| act(bench));
    let language = bench.project().language();
    let commands = ui::use_commands(COMMANDS);
    let item = |title: &str, onclick| commands.button(title, "", onclick);
    let new_task = |machine: &'static dyn Machine| {
        let start = bench.handler(move |bench, _| start_new_task(bench, machine.info().id));
        item(&format!("New task for the {}", machine.info().name), start)
    };
    // Bundle text is only worth making from another language.
    let forms = bench.task().machine.forms.iter().filter(|form| {
        form.sources.contains(&language)
            && (form.language, language) != (Language::BundleText, Language::BundleText)
    });
    let assembly = forms.clone().find(|form| form.language == Language::BundleText);
    html! {
        <>
            <Menu title="File">
                {item(OPEN_FILES, pick(&file_picker))}
                {item("Open a folder…", pick(&folder_picker))}
                if language.has_several_files() { {item("New file…", with_bench(add_file))} }
                if bench.shown_file > Some(0) && Some(bench.file()) != bench.project().task_file() { {item("Remove this file", with_bench(remove_file))} }
                if let Some(form) = assembly { {item(&format!("Convert to {}", form.title), convert(&bench, form, open_as_draft))} }
                {for CATALOG.machines().filter(|machine| machine.own_tasks().is_some()).map(new_task)}
                <hr />
                if bench.shown_file.is_some() { {item("Download this file", save_shown(&bench))} }
                {for forms.map(|form| item(&format!("Download as {}", form.title), save_as(&bench, form)))}
                <hr />
                {item("Export all your work", transfer::export(&bench))}
                {item("Import an export…", pick(&export_picker))}
            </Menu>
            <input ref={file_picker} type="file" multiple=true hidden=true aria-label="Open files" onchange={&on_pick} />
            <input ref={folder_picker} type="file" webkitdirectory=true hidden=true aria-label="Open a folder" onchange={on_pick} />
            <input ref={export_picker} type="file" hidden=true aria-label="Import an export" onchange={on_pick_export} />
        </>
    }
}
