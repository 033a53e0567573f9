//! The editor pane: it keeps CodeMirror showing the open file, and what the run says about its lines.

mod code_mirror;

use std::rc::Rc;

use cyclelab_source::words::megabytes;
use cyclelab_source::{File, Language, Place};
use yew::prelude::*;

use self::code_mirror::{CodeMirror, Event};
use super::state::{Action, Bench};
use super::use_bench_context;
use crate::profiler::{self, Inspection, use_inspection};

/// Every keystroke copies the whole text, so a larger file would make typing lag.
const LARGEST_EDITABLE: usize = 4 << 20;

fn handle(bench: &Bench, view: &Inspection, event: Event) {
    match event {
        Event::Edit(key, text) => bench.dispatch(Action::Edit(key, text)),
        Event::Cursor(line) => {
            view.dispatch(profiler::Action::HighlightLine(Place::line(&bench.file().name, line)))
        }
        Event::Breakpoints(lines) => {
            view.dispatch(profiler::Action::SetBreakpoints(bench.file().name.clone(), lines))
        }
    }
}

fn editable_text(file: &File) -> Option<&str> {
    file.text().filter(|text| text.len() <= LARGEST_EDITABLE).map(|text| &**text)
}

fn lines_in<'a>(file: &File, places: impl IntoIterator<Item = &'a Place>) -> Vec<u32> {
    places.into_iter().filter(|place| place.file == file.name).map(|place| place.line).collect()
}

/// Runs `update` after a render in which `subject` has changed.
#[hook]
fn use_update<T, F>(editor: &Rc<CodeMirror>, subject: T, update: F)
where
    T: PartialEq + 'static,
    F: FnOnce(&CodeMirror) + 'static,
{
    let editor = editor.clone();
    use_effect_with(subject, move |_| update(&editor));
}

#[component]
pub fn EditorPane() -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let latest = use_mut_ref(|| (bench.clone(), view.clone()));
    latest.replace((bench.clone(), view.clone()));
    let editor = use_memo((), move |()| {
        CodeMirror::new(move |event| {
            let (bench, view) = latest.borrow().clone();
            handle(&bench, &view, event);
        })
    });

    let key = bench.file_key(bench.file());
    let [for_text, for_problems, for_slots, for_costs, for_places] = [(); 5].map(|()| bench.clone());
    use_update(&editor, (key.clone(), bench.replacements), {
        let key = key.clone();
        move |editor| {
            let file = for_text.file();
            let language = Some(file.language())
                .filter(|&language| for_text.shown_file == 0 || language == Language::Python);
            editor.show(&key, editable_text(file).unwrap_or_default(), language, false);
        }
    });
    use_update(&editor, (key.clone(), bench.checked.clone(), bench.is_recorded), move |editor| {
        let (bench, file) = (&for_problems, for_problems.file());
        editor.set_problems(&file.name, bench.diagnostics());
        let suspects = bench
            .recording
            .iter()
            .filter(|_| bench.is_recorded)
            .flat_map(|recording| &recording.diagnosis.suspects);
        editor
            .mark("suspect", &lines_in(file, suspects.take(8).filter_map(|suspect| suspect.place.as_ref())));
    });
    use_update(&editor, (key.clone(), bench.checked.clone()), move |editor| {
        // While the program does not build, the gutter keeps what it had.
        if let Some(checked) = for_slots.checked.as_ref().filter(|checked| !checked.line_use.is_empty()) {
            editor.set_slot_use(
                &for_slots.file().name,
                &checked.line_use,
                &for_slots.project().setup.machine,
            );
        }
    });
    use_update(&editor, (key.clone(), bench.recording.clone()), move |editor| {
        editor.set_costs(
            &for_costs.file().name,
            for_costs.recording.as_ref().map(|recording| &recording.summary),
        );
    });
    let places = view.places.clone();
    use_update(&editor, (key, places.clone()), move |editor| {
        let lines = lines_in(for_places.file(), &*places);
        editor.mark("selected", &lines);
        lines.first().into_iter().for_each(|&line| editor.scroll_to(line));
    });
    use_effect_with(view.places.clone(), {
        let bench = bench.clone();
        move |places| {
            let file = places
                .first()
                .and_then(|place| bench.project().files.iter().position(|file| file.name == place.file));
            file.filter(|&file| file != bench.shown_file)
                .into_iter()
                .for_each(|file| bench.dispatch(Action::ShowFile(file)));
        }
    });

    let file = bench.file();
    let is_editable = editable_text(file).is_some();
    html! {
        <>
            <div class="editor" hidden={!is_editable}>{Html::VRef(editor.element.clone().into())}</div>
            if !is_editable {
                <div class="empty">
                    {format!("{} ({}) is {}. It is used all the same.", file.name, megabytes(file.bytes().len() as u64),
                        if file.text().is_some() { "too large to edit here" } else { "not text" })}
                </div>
            }
        </>
    }
}
