//! The graph: as a drawing, a table of costs or FX nodes, with search, and the selected operation beside it.

mod canvas;
mod details;
mod table;

use std::collections::BTreeSet;

use cyclelab_graph::Drawing;
use cyclelab_lab_worker::Topic;
use cyclelab_source::words::grouped;
use cyclelab_ui::{self as ui, Model, Shared, Store, use_answer, use_store};
use yew::prelude::*;

use self::canvas::Canvas;
use super::Props;
use super::fx_table::FxTable;
use crate::state::use_lab;

/// How the graph is being looked at.
#[derive(Clone, Default)]
struct View {
    /// The folds whose contents show.
    open: BTreeSet<usize>,
    selected: Option<usize>,
    search: String,
    form: Form,
    /// In steps of a third of a doubling.
    zoom: i32,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Form {
    #[default]
    Drawing,
    /// The operations, with their costs.
    Table,
    /// The nodes, as PyTorch prints them.
    Fx,
}

#[derive(Clone)]
enum Action {
    Open(usize),
    /// With those inside it.
    Close(Vec<usize>),
    /// An operation, with the folds that it lies in.
    Select(Option<usize>, Vec<usize>),
    Search(String),
    Show(Form),
    Zoom(i32),
}

impl Model for View {
    type Action = Action;

    fn apply(&mut self, action: Action) {
        match action {
            Action::Open(fold) => _ = self.open.insert(fold),
            Action::Close(folds) => self.open.retain(|fold| !folds.contains(fold)),
            Action::Select(operation, folds) => {
                self.selected = operation;
                self.open.extend(folds);
            }
            Action::Search(text) => self.search = text,
            Action::Show(form) => self.form = form,
            Action::Zoom(steps) => self.zoom = (self.zoom + steps).clamp(-8, 3),
        }
    }
}

type Viewing = Store<View>;

fn select(outline: &cyclelab_graph::Outline, operation: usize) -> Action {
    let folds = (0..outline.folds.len()).filter(|&fold| outline.folds[fold].operations.contains(&operation));
    Action::Select(Some(operation), folds.collect())
}

#[component]
pub(super) fn GraphTab(Props { seen }: &Props) -> Html {
    let (lab, view, outline): (_, Viewing, _) = (use_lab(), use_store(), &seen.sight.outline);
    let asked = (seen.about.clone(), view.open.clone(), lab.restarts);
    let drawn = use_answer(asked, |(about, open, _)| async move {
        Some(about.view::<Drawing>(Topic::Draw(open)).await?.map(Shared::new))
    });
    let drawing = ui::use_last(drawn.as_deref().and_then(|drawn| drawn.clone().ok()));
    let found = (*use_memo((seen.sight.clone(), view.search.clone()), |(sight, text)| {
        Shared::new(sight.outline.search(text))
    }))
    .clone();

    let next = found.iter().find(|&&at| Some(at) > view.selected).or(found.first());
    let next = next.map(|&at| select(outline, at));
    let go_to_next = view.dispatcher();
    let onkeydown = move |event: KeyboardEvent| {
        if let Some(next) = next.as_ref().filter(|_| event.key() == "Enter") {
            go_to_next.dispatch(next.clone());
        }
    };
    let mode = |title: &str, form| html! { <button aria-pressed={(view.form == form).to_string()} onclick={view.click(Action::Show(form))}>{title}</button> };
    let open_fold = |&at: &usize| {
        let fold = outline.folds.get(at)?;
        let inside = (at..outline.folds.len())
            .filter(|&other| fold.operations.contains(&outline.folds[other].operations.start));
        Some(
            html! { <span class="chip"><span>{&fold.title}</span>{ui::sign_button("×", format!("Fold {}", fold.title), view.click(Action::Close(inside.collect())))}</span> },
        )
    };
    let is_searching = !view.search.trim().is_empty();
    let is_drawing = view.form == Form::Drawing;
    let selected = view.selected.and_then(|at| outline.operations.get(at)).map(|it| it.name.clone());
    let sight = seen.sight.clone();
    let on_select = view.on(move |name: String| {
        let at = sight.outline.operations.iter().position(|it| it.name == name);
        at.map_or(Action::Select(None, Vec::new()), |at| select(&sight.outline, at))
    });
    html! {
        <div class="graph-tab">
            <section class="graph-pane" aria-label="Graph" aria-busy={drawn.is_none().to_string()}>
                <div class="bar">
                    <div class="switch" role="group" aria-label="View">{mode("Drawing", Form::Drawing)}{mode("Table", Form::Table)}{mode("FX", Form::Fx)}</div>
                    <input type="search" placeholder="Find a name or operator" aria-label="Find a name or operator" oninput={view.on(|event: InputEvent| Action::Search(ui::typed(&event)))} {onkeydown} />
                    if is_searching && view.form != Form::Fx { <span class="muted" role="status">{grouped(found.len())}{if !is_drawing || found.is_empty() { " found" } else { " found; Enter goes to the next" }}</span> }
                    <span class="spacer" />
                    if is_drawing {
                        {for view.open.iter().filter_map(open_fold)}
                        <div class="zoom">
                            {ui::sign_button("−", "Zoom out", view.click(Action::Zoom(-1)))}
                            {ui::sign_button("+", "Zoom in", view.click(Action::Zoom(1)))}
                        </div>
                    }
                </div>
                if let Some(Err(cause)) = drawn.as_deref().filter(|_| is_drawing) { <div class="strip warning" role="alert">{ui::sentence(cause)}</div> }
                if view.form == Form::Fx {
                    if !outline.is_fx { <div class="strip">{ui::prose("This is an ONNX graph, as a pass for `torch.fx` is given it.")}</div> }
                    <FxTable about={seen.about.clone()} search={view.search.clone()} on_select={outline.is_fx.then_some(on_select)} {selected} />
                } else if view.form == Form::Table {
                    <table::Table view={view.clone()} sight={seen.sight.clone()} {found} />
                } else if let Some(drawing) = drawing {
                    <Canvas view={view.clone()} sight={seen.sight.clone()} {drawing} found={is_searching.then_some(found)} />
                } else if drawn.is_none() {
                    <div class="empty late">{"Laying it out…"}</div>
                }
            </section>
            <section class="node-pane" aria-label="Details" tabindex="0">{details::details(&lab, &view, outline)}</section>
        </div>
    }
}
