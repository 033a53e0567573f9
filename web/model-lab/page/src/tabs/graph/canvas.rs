//! The drawing, as SVG in a pane that scrolls.

use std::collections::HashMap;
use std::fmt::Write;

use cyclelab_graph::{Change, Drawing, Family, Figure, Operation, Subject};
use cyclelab_lab_worker::Sight;
use cyclelab_ui::Shared;
use web_sys::Element;
use yew::prelude::*;

use super::{Action, Viewing};
use crate::state::use_lab;

#[derive(Properties, PartialEq)]
pub(super) struct Props {
    pub view: Viewing,
    pub sight: Shared<Sight>,
    pub drawing: Shared<Drawing>,
    /// During a search.
    pub found: Option<Shared<Vec<usize>>>,
}

pub fn family_class(family: Family) -> &'static str {
    match family {
        Family::Product => "engine-0",
        Family::Normalisation => "engine-1",
        Family::Elementwise => "engine-2",
        Family::Reduction => "engine-3",
        Family::Conversion => "engine-4",
        Family::Lookup | Family::Movement => "engine-5",
        Family::Free | Family::Other => "",
    }
}

/// A smooth line near the points, from the first to the last.
fn curve(points: &[(f64, f64)]) -> String {
    let mut path = String::new();
    for (at, &(x, y)) in points.iter().enumerate() {
        _ = match points.get(at + 1) {
            _ if at == 0 => write!(path, "M{x:.1} {y:.1}"),
            Some(next) => write!(path, "Q{x:.1} {y:.1} {:.1} {:.1}", (x + next.0) / 2.0, (y + next.1) / 2.0),
            None => write!(path, "L{x:.1} {y:.1}"),
        };
    }
    path
}

#[component]
pub(super) fn Canvas(Props { view, sight, drawing, found }: &Props) -> Html {
    let (lab, pane, outline) = (use_lab(), use_node_ref(), &sight.outline);
    let scale = (f64::from(view.zoom) / 3.0).exp2();
    let is_selected = |figure: &&Figure| view.selected.map(Subject::Operation) == Some(figure.subject);
    let selected = drawing.figures.iter().find(is_selected).map(|figure| figure.centre);
    let start = drawing.figures.first().map(|figure| figure.centre.0 * scale);
    use_effect_with(pane.clone(), move |pane| {
        let Some((pane, x)) = pane.cast::<Element>().zip(start) else { return };
        pane.set_scroll_left(x as i32 - pane.client_width() / 2);
    });
    use_effect_with((pane.clone(), selected, view.zoom), move |(pane, selected, _)| {
        let Some((pane, (x, y))) = pane.cast::<Element>().zip(*selected) else { return };
        // It is centred only if it is not well in view already.
        let place = |at: f64, scrolled: i32, extent: i32| {
            let at = (at * scale) as i32;
            if (scrolled + 20..scrolled + extent - 20).contains(&at) { scrolled } else { at - extent / 2 }
        };
        pane.set_scroll_left(place(x, pane.scroll_left(), pane.client_width()));
        pane.set_scroll_top(place(y, pane.scroll_top(), pane.client_height()));
    });

    let differences =
        lab.current().and_then(|kept| kept.version.outcome.as_ref()).map(|outcome| &outcome.differences);
    let changes: HashMap<_, _> = differences.into_iter().flatten().map(|it| (&it.name, it.change)).collect();
    let figure = |figure: &Figure| {
        // A drawing of the last sizes may stand in for a moment, but it is of the same graph.
        let (class, action, range, name) = match figure.subject {
            Subject::Operation(at) => {
                let Operation { family, name, .. } = &outline.operations[at];
                (family_class(*family), Some(Action::Select(Some(at), Vec::new())), at..at + 1, name.clone())
            }
            Subject::Fold(at) => {
                let range = outline.folds[at].operations.clone();
                ("fold", Some(Action::Open(at)), range, "Opens the block".to_owned())
            }
            Subject::Input(_) | Subject::Output(_) => ("port", None, 0..0, figure.title.clone()),
        };
        let is_dim = found.as_ref().is_some_and(|found| {
            found.get(found.partition_point(|&at| at < range.start)).is_none_or(|at| !range.contains(at))
        });
        let change = outline.operations[range].iter().find_map(|operation| changes.get(&operation.name));
        let ((width, height), (x, y)) = (figure.size, figure.centre);
        let press = action.clone().map(|action| {
            let view = view.dispatcher();
            Callback::from(move |event: KeyboardEvent| {
                if matches!(event.key().as_str(), "Enter" | " ") {
                    event.prevent_default();
                    view.dispatch(action.clone());
                }
            })
        });
        let rect = |shift: f64| html! { <rect x={(shift - width / 2.0).to_string()} y={(shift - height / 2.0).to_string()} width={width.to_string()} height={height.to_string()} rx={if class == "port" { "19" } else { "5" }} /> };
        html! {
            <g class={classes!("node", class, is_selected(&figure).then_some("selected"), is_dim.then_some("dim"))} transform={format!("translate({x:.0} {y:.0})")}
                role={if action.is_some() { "button" } else { "img" }} tabindex={action.is_some().then_some("0")} aria-label={action.is_none().then(|| name.clone())} aria-description={name}
                onclick={action.clone().map(|action| view.click(action))} onkeydown={press}>
                if class == "fold" { {rect(4.0)} }
                {rect(0.0)}
                <text class="title" y="-3">{&figure.title}</text>
                <text y="12">{&figure.detail}</text>
                if let Some(change) = change {
                    <g class="change" transform={format!("translate({:.0} {:.0})", width / 2.0, -height / 2.0 + 2.0)}>
                        <circle r="7" /><text y="4">{if *change == Change::Added { "+" } else { "~" }}</text>
                    </g>
                }
            </g>
        }
    };
    let (width, height) = drawing.size;
    html! {
        <div class="canvas" ref={pane}>
            <svg role="group" aria-label="Operations" width={format!("{:.0}", width * scale)} height={format!("{:.0}", height * scale)} viewBox={format!("0 0 {width:.0} {height:.0}")}>
                <marker id="arrow" viewBox="0 0 6 6" refX="6" refY="3" markerWidth="6" markerHeight="6" orient="auto"><path d="M0 0L6 3L0 6z" /></marker>
                <g class="edges">{for drawing.edges.iter().map(|points| html! { <path d={curve(points)} marker-end="url(#arrow)" /> })}</g>
                {for drawing.figures.iter().map(figure)}
            </svg>
        </div>
    }
}
