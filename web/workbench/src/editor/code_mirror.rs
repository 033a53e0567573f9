//! The Rust side of `web/js/editor`.

use std::rc::Rc;

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{LineUse, PythonName};
use cyclelab_source::{Diagnostic, Language, Place, Severity, SharedSort};
use cyclelab_trace::Summary;
use cyclelab_ui::sentence;
use serde::Serialize;
use wasm_bindgen::prelude::*;
use web_sys::Element;

/// Every keystroke copies the whole text, so a larger file would make typing lag.
pub const LARGEST_EDITABLE: usize = 4 << 20;

#[wasm_bindgen(raw_module = "./editor.js")]
extern "C" {
    type Editor;

    #[wasm_bindgen(constructor)]
    fn new(
        parent: &Element,
        vocabulary: JsValue,
        on_edit: JsValue,
        on_cursor: JsValue,
        on_breakpoints: JsValue,
        may_grow_to: JsValue,
    ) -> Editor;
    #[wasm_bindgen(method)]
    fn show(this: &Editor, key: &str, text: &str, kind: &str, is_read_only: bool);
    #[wasm_bindgen(method, js_name = setProblems)]
    fn set_problems(this: &Editor, problems: JsValue);
    #[wasm_bindgen(method, js_name = setPythonNames)]
    fn set_python_names(this: &Editor, names: JsValue);
    #[wasm_bindgen(method, js_name = setSlotUse)]
    fn set_slot_use(this: &Editor, rows: &[u32]);
    #[wasm_bindgen(method, js_name = setCosts)]
    fn set_costs(this: &Editor, rows: &[u32]);
    #[wasm_bindgen(method)]
    fn mark(this: &Editor, kind: &str, lines: &[u32]);
    #[wasm_bindgen(method, js_name = scrollTo)]
    fn scroll_to(this: &Editor, line: u32);
    #[wasm_bindgen(method)]
    fn focus(this: &Editor);
}

#[derive(Serialize)]
struct Problem {
    line: u32,
    columns: Option<(u32, u32)>,
    severity: &'static str,
    message: String,
}

/// The editor knows one assembly language, that of the first machine to have one.
fn vocabulary() -> JsValue {
    serde_wasm_bindgen::to_value(&CATALOG.machines().find_map(|machine| machine.vocabulary()))
        .unwrap_or_default()
}

pub enum Event {
    /// A file's key, and its new text.
    Edit(String, String),
    /// The person moved the cursor to this line.
    Cursor(u32),
    Breakpoints(Vec<u32>),
    /// A paste was refused for its size.
    TooLarge,
}

pub struct CodeMirror {
    pub element: Element,
    editor: Editor,
}

impl CodeMirror {
    pub fn new(handle: impl Fn(Event) + 'static) -> Self {
        let element = gloo::utils::document().create_element("div").unwrap_throw();
        // Handled a moment later: CodeMirror may not be updated from inside one of its own updates.
        let handle = Rc::new(handle);
        let later = move |event| {
            let handle = handle.clone();
            wasm_bindgen_futures::spawn_local(async move { handle(event) });
        };
        let [edit, cursor, breakpoints, refuse] = [later.clone(), later.clone(), later.clone(), later];
        let editor = Editor::new(
            &element,
            vocabulary(),
            Closure::<dyn Fn(String, String)>::new(move |key, text| edit(Event::Edit(key, text)))
                .into_js_value(),
            Closure::<dyn Fn(u32)>::new(move |line| cursor(Event::Cursor(line))).into_js_value(),
            Closure::<dyn Fn(Vec<u32>)>::new(move |lines| breakpoints(Event::Breakpoints(lines)))
                .into_js_value(),
            Closure::<dyn Fn(usize) -> bool>::new(move |length| {
                (length > LARGEST_EDITABLE).then(|| refuse(Event::TooLarge)).is_none()
            })
            .into_js_value(),
        );
        Self { element, editor }
    }

    pub fn show(&self, key: &str, text: &str, language: Option<Language>, is_read_only: bool) {
        let kind = match language {
            Some(Language::BundleText) => "bundles",
            Some(Language::Python) => "python",
            Some(Language::Cuda) => "cuda",
            _ => "plain",
        };
        self.editor.show(key, text, kind, is_read_only);
    }

    pub fn set_problems(&self, file: &str, diagnostics: &[Diagnostic]) {
        let problem = |diagnostic: &Diagnostic, place: &Place| {
            let severity =
                if diagnostic.severity == Severity::Note { "info" } else { diagnostic.severity.name() };
            let message = diagnostic
                .hint
                .iter()
                .fold(sentence(&diagnostic.message), |message, hint| format!("{message}\n{hint}"));
            Problem { line: place.line, columns: place.columns, severity, message }
        };
        let mut problems = Vec::new();
        for diagnostic in diagnostics {
            let own = diagnostic.places.iter().find(|place| place.file == file);
            let other = diagnostic.other_place.as_deref().filter(|&it| it.file == file && Some(it) != own);
            problems.extend(own.into_iter().chain(other).map(|place| problem(diagnostic, place)));
        }
        self.editor.set_problems(serde_wasm_bindgen::to_value(&problems).unwrap_or_default());
    }

    pub fn set_python_names(&self, names: &[PythonName]) {
        self.editor.set_python_names(serde_wasm_bindgen::to_value(names).unwrap_or_default());
    }

    pub fn set_slot_use(&self, file: &str, lines: &[LineUse]) {
        let row = |line: &LineUse| [&[line.line][..], &line.used, &line.limits].concat();
        self.editor
            .set_slot_use(&lines.iter().filter(|line| line.file == file).flat_map(row).collect::<Vec<_>>());
    }

    pub fn set_costs(&self, file: &str, summary: Option<&Summary>) {
        let total = summary.map_or(1, |summary| summary.range.len().max(1)) as f64;
        let is_modelled = summary.is_some_and(|summary| summary.timebase != Default::default());
        let lines = summary.iter().flat_map(|summary| &summary.lines).filter(|line| line.place.file == file);
        let mut rows = Vec::from_iter(lines.map(|line| {
            let percent = line.cost.ticks * 100.0 / total;
            [line.place.line, line.cost.ticks.round() as u32, percent.round() as u32, is_modelled.into()]
        }));
        rows.shared_sort_by(Ord::cmp);
        self.editor.set_costs(rows.as_flattened());
    }

    pub fn mark(&self, kind: &str, lines: &[u32]) {
        self.editor.mark(kind, lines);
    }

    pub fn focus(&self) {
        self.editor.focus();
    }

    pub fn scroll_to(&self, line: u32) {
        self.editor.scroll_to(line);
    }
}
