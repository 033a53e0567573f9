//! The exercises: their list, and the sheet of each.

mod answers;
mod design;
mod sheet;
mod writing;

use cyclelab_practice::Exercise;
use cyclelab_practice_page::journal_store::use_journal_store;
use yew::prelude::*;

use self::sheet::SheetView;
use crate::seen::Seen;
use crate::state::{Action, use_lab};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// `None` while another tab shows.
    pub path: Option<String>,
    /// The version that is in use.
    pub seen: Option<Seen>,
}

#[component]
pub fn Exercises(props: &Props) -> Html {
    let (lab, journal_store, last) = (use_lab(), use_journal_store(), use_mut_ref(|| None));
    let is_solved = |exercise| journal_store.journal.has_solved(exercise);
    let unsolved = || Exercise::ALL.into_iter().find(|&it| !is_solved(it)).unwrap_or(Exercise::Open);
    let before = *last.borrow();
    let chosen =
        props.path.as_deref().map(|id| Exercise::find(id).or(before).unwrap_or_else(unsolved)).or(before);
    last.replace(chosen);
    let Some(chosen) = chosen else { return html! {} };
    let link = |exercise: Exercise| {
        let is_done = is_solved(exercise);
        html! {
            <a class={is_done.then_some("done")} href={format!("#/lab/exercises/{}", exercise.id())} aria-current={(exercise == chosen).then_some("page")} onclick={lab.click(Action::Fail(None))}>
                <span class="tick" role="img" aria-label={if is_done { "Done" } else { "To do" }} />{exercise.title()}
            </a>
        }
    };
    html! {
        <div class="sheet primers exercises" hidden={props.path.is_none()}>
            <nav aria-label="Exercises">{for Exercise::ALL.map(link)}</nav>
            <div>{journal_store.warning()}<div><SheetView key={chosen.id()} exercise={chosen} in_use={props.seen.clone()} /></div></div>
        </div>
    }
}
