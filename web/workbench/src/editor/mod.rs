//! The editor pane: it keeps CodeMirror showing the open file, and what the run says about its lines.

mod code_mirror;
mod legend;

use std::rc::Rc;

use cyclelab_catalog::CATALOG;
use cyclelab_platform::worker::Worker;
use cyclelab_profiler::{self as profiler, Inspection, use_inspection};
use cyclelab_source::words::megabytes;
use cyclelab_source::{File, Language, Place};
use cyclelab_ui::use_answer;
use cyclelab_worker::calls;
pub use legend::gutter_legend;
use yew::prelude::*;

use self::code_mirror::{CodeMirror, Event, LARGEST_EDITABLE};
use crate::file_menu::converted;
use crate::state::{Action, Bench, use_bench_context};

const MARKED_SUSPECTS: usize = 8;

fn handle(bench: &Bench, view: &Inspection, event: Event) {
    match event {
        _ if bench.shown_file.is_none() => {}
        Event::Edit(key, text) => bench.dispatch(Action::Edit(key, text)),
        Event::TooLarge => bench.dispatch(Action::Tell(Some(
            "the editor holds up to 4 MB. Open a larger program as a file, by dropping it here".to_owned(),
        ))),
        Event::Cursor(line) => {
            view.dispatch(profiler::Action::HighlightLine(Place::line(&bench.file().name, line)));
        }
        Event::Breakpoints(lines) => {
            view.dispatch(profiler::Action::SetBreakpoints(bench.file().name.clone(), lines));
        }
    }
}

/// The file on show, with its text unless that is too much for the editor.
struct Shown {
    key: String,
    file: File,
    is_generated: bool,
}

impl Shown {
    fn text(&self) -> Option<&str> {
        let largest = if self.is_generated { 8 * LARGEST_EDITABLE } else { LARGEST_EDITABLE };
        self.file.text().filter(|text| text.len() <= largest).map(|text| &**text)
    }
}

#[hook]
fn use_shown(bench: &Bench) -> Rc<Shown> {
    let job = bench.progress.job.clone().filter(|_| bench.shown_file.is_none());
    let assembly = bench.task().machine.form(Language::BundleText);
    let generated = use_answer(job.clone(), move |job| async move {
        Some(converted(job.clone(), &job?.project, assembly?).await)
    });
    if bench.shown_file.is_none() {
        let text = match generated.as_deref() {
            Some(Ok(file)) => file.text().cloned().unwrap_or_default(),
            None if job.is_some() => "# Converting…".into(),
            _ => "# The bundles appear here once the program has been built.".into(),
        };
        // No file of a project can have a colon in its name.
        let file = File::from_text("generated: bundles", text);
        return Rc::new(Shown {
            key: format!("{}/{}", bench.file_key(&file), file.bytes().len()),
            file,
            is_generated: true,
        });
    }
    Rc::new(Shown { key: bench.file_key(bench.file()), file: bench.file().clone(), is_generated: false })
}

fn lines_in<'a>(file: &File, places: impl IntoIterator<Item = &'a Place>) -> Vec<u32> {
    places.into_iter().filter(|place| place.file == file.name).map(|place| place.line).collect()
}

/// Runs `update` after a render in which `subject`, or the file on show, has changed.
#[hook]
fn use_update<T, F>(editor: &Rc<CodeMirror>, shown: &Rc<Shown>, subject: T, update: F)
where
    T: PartialEq + 'static,
    F: FnOnce(&CodeMirror, &Shown) + 'static,
{
    let (editor, shown) = (editor.clone(), shown.clone());
    use_effect_with((shown.key.clone(), subject), move |_| update(&editor, &shown));
}

#[component]
pub fn EditorPane() -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let latest = cyclelab_ui::use_latest((bench.clone(), view.clone()));
    let editor = use_memo((), move |()| {
        CodeMirror::new(move |event| {
            let (bench, view) = latest.borrow().clone();
            handle(&bench, &view, event);
        })
    });

    let focused = editor.clone();
    cyclelab_ui::use_commands("Focus").add("The editor", Callback::from(move |_| focused.focus()));

    let (shown, progress) = (use_shown(&bench), &bench.progress);
    let generated_from = progress.job.clone().filter(|_| shown.is_generated);
    let is_program = bench.shown_file.is_none_or(|index| index == 0);
    use_update(&editor, &shown, (bench.replacements, generated_from), move |editor, shown| {
        let language =
            Some(shown.file.language()).filter(|&language| is_program || language.has_several_files());
        editor.show(&shown.key, shown.text().unwrap_or_default(), language, shown.is_generated);
    });
    let task = bench.task();
    let package_task = task.machine.has_python_names.then(|| CATALOG.machine_of(task).tasks()[0].id);
    let names = use_answer(package_task, |task| async move {
        Worker::default().call(calls::python_names(task?.to_owned())).await.ok()
    });
    let completing = editor.clone();
    use_effect_with(names, move |names| {
        completing.set_python_names(names.as_deref().map_or(&[], Vec::as_slice));
    });

    let latest = progress.clone();
    use_update(
        &editor,
        &shown,
        (progress.measured.clone(), progress.own_recording().cloned()),
        move |editor, Shown { file, .. }| {
            editor.set_problems(&file.name, latest.diagnostics());
            let suspects =
                latest.own_recording().into_iter().flat_map(|recording| &recording.diagnosis.suspects);
            editor.mark(
                "suspect",
                &lines_in(file, suspects.take(MARKED_SUSPECTS).filter_map(|suspect| suspect.place.as_ref())),
            );
        },
    );
    // While the program does not build, the gutter keeps what it had.
    let built = progress.measured.clone().filter(|measured| !measured.line_use.is_empty());
    use_update(&editor, &shown, built.clone(), move |editor, shown| {
        built.iter().for_each(|measured| editor.set_slot_use(&shown.file.name, &measured.line_use));
    });
    let recording = progress.recording.clone();
    use_update(&editor, &shown, recording.clone(), move |editor, shown| {
        editor.set_costs(&shown.file.name, recording.as_ref().map(|recording| &recording.summary));
    });
    let places = view.places.clone();
    use_update(&editor, &shown, places.clone(), move |editor, shown| {
        let lines = lines_in(&shown.file, &*places);
        editor.mark("selected", &lines);
        lines.first().into_iter().for_each(|&line| editor.scroll_to(line));
    });
    use_effect_with(view.places.clone(), move |places| {
        let file = places
            .first()
            .and_then(|place| bench.project().files.iter().position(|file| file.name == place.file));
        if file.is_some() && file != bench.shown_file {
            bench.dispatch(Action::ShowFile(file));
        }
    });

    let Shown { file, .. } = &*shown;
    html! {
        <>
            <div class="editor" hidden={shown.text().is_none()}>{Html::VRef(editor.element.clone().into())}</div>
            if shown.text().is_none() {
                <div class="empty">
                    {format!("{} ({}) is {}. It is used all the same.", file.name, megabytes(file.bytes().len() as u64),
                        if file.text().is_some() { "too large to show here" } else { "not plain text" })}
                </div>
            }
        </>
    }
}
