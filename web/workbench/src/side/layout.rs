//! A task's diagram, and a table of its data: where it lies in memory, or the shapes of its tensors.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Layout, Problem};
use cyclelab_platform::{fetch_text, site_url};
use cyclelab_source::words::grouped;
use cyclelab_ui::{self as ui, use_answer};
use yew::prelude::*;

/// The `diagram.svg` of a task's folder. It is put in the page, and not in an image, to take the theme's colours.
#[hook]
pub fn use_diagram(task_id: Option<&'static str>) -> Html {
    let path = task_id.map(|id| format!("diagrams/{id}.svg"));
    let svg = use_answer(path, |path| async move { fetch_text(&site_url(&path?)).await });
    html! { <div class="diagram" hidden={task_id.is_none()}>{svg.map(|svg| Html::from_html_unchecked((*svg).clone().into()))}</div> }
}

pub fn data_table(problem: &Problem) -> Html {
    let row = |name: &str, cells: [String; 2]| ui::row(html! { <code>{name}</code> }, cells.map(Html::from));
    let shape = |sizes: &[u32]| match sizes {
        &[length] => grouped(length),
        _ => Vec::from_iter(sizes.iter().map(u32::to_string)).join("×"),
    };
    let table = match CATALOG.machine_of(problem.task).layout(problem) {
        _ if problem.own_task().is_some_and(|own| !own.is_read()) => return html! {},
        Some(Layout::Memory(areas)) => {
            let rows = areas.iter().map(|area| row(&area.name, [area.start, area.words].map(grouped)));
            ui::table(&["Memory", "first word", "words"], rows.collect())
        }
        Some(Layout::Tensors(tensors)) => {
            let rows = tensors.iter().map(|it| row(&it.name, [shape(&it.shape), it.element_type.to_owned()]));
            ui::table(&["Tensor", "shape", "type"], rows.collect())
        }
        None => return html! {},
    };
    html! { <figure class="layout">{table}{ui::note(problem.task.guide().layout)}</figure> }
}
