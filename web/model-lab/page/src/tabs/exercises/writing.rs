//! The part of an exercise in which the person writes a pass.

use cyclelab_lab::exercises::{Attempt, Sheet};
use cyclelab_lab::{Outcome, Step};
use cyclelab_lab_worker::{Sight, Topic};
use cyclelab_platform::new_id;
use cyclelab_platform::preferences::Scope;
use cyclelab_practice::Exercise;
use cyclelab_ui::{self as ui, Shared};
use yew::prelude::*;

use crate::editor::Editor;
use crate::engine::About;
use crate::jobs;
use crate::state::{Action, use_lab};
use crate::tabs::{job_button, outcome, printed};

pub struct Checked {
    outcome: Outcome,
    sight: Sight,
}

impl Checked {
    pub fn attempt(&self) -> Attempt<'_> {
        let Outcome { before: original, after: figures, keeps_function, .. } = &self.outcome;
        Attempt { original, figures, outline: &self.sight.outline, keeps_function: *keeps_function }
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub exercise: Exercise,
    pub about: About,
    pub checked: Option<Shared<Checked>>,
    pub on_checked: Callback<Option<Shared<Checked>>>,
}

/// Text that is kept in the browser under `key`, and the callback that changes it.
#[hook]
pub fn use_kept_text(key: String, first: &'static str) -> (String, Callback<String>) {
    let (lab, text) = (use_lab(), use_state(|| Scope::Browser.get(&key).unwrap_or(first.to_owned())));
    let (setter, was_refused) = (text.setter(), use_mut_ref(|| false));
    let change = move |text: String| {
        let is_refused = !Scope::Browser.try_set(&key, &text);
        if was_refused.replace(is_refused) && !is_refused {
            lab.dispatch(Action::Fail(None));
        } else if is_refused {
            lab.dispatch(Action::Fail(Some("what you write here is not saved: the browser's storage is full or blocked. Copy it somewhere safe".to_owned())));
        }
        setter.set(text);
    };
    ((*text).clone(), change.into())
}

#[component]
pub fn Writing(props: &Props) -> Html {
    let (lab, code, shows_solution, resets) =
        (use_lab(), Sheet::of(props.exercise).code, use_state(|| false), use_state(|| 0));
    let (source, on_edit) = use_kept_text(
        format!("lab.exercise.{}", props.exercise.id()),
        code.as_ref().map_or("", |code| code.starter),
    );
    let Some(code) = code else { return html! {} };

    let (about, on_checked) = (props.about.clone(), props.on_checked.clone());
    let step = Step::Python { name: format!("{}.py", props.exercise.id()), source: source.clone() };
    let check = jobs::on(&lab, "Checking", move |lab| async move {
        on_checked.emit(None);
        let (outcome, file) = jobs::pipeline::apply(&lab, &about, &step).await?;
        let (sight, _) = about.moved_to(&new_id(), &file).ask(Topic::Look, Callback::noop()).await?;
        on_checked.emit(Some(Shared::new(Checked { outcome, sight })));
        Ok(())
    });
    let editing = lab.dispatcher();
    let on_edit = on_edit.reform(move |text| {
        // The last error was about other code.
        editing.dispatch(Action::Fail(None));
        text
    });
    let (key, put_back, toggle) = (*resets, on_edit.clone(), shows_solution.clone());
    let reset = move |_| {
        if ui::confirm("Replace your code with the starter?") {
            put_back.emit(code.starter.to_owned());
            resets.set(key + 1);
        }
    };
    let manual =
        if matches!(props.exercise, Exercise::Gelu | Exercise::Pass) { "pytorch" } else { "model-lab" };
    html! {
        <>
            <div><Editor {key} label="Your pass" text={source} on_edit={Some(on_edit)} /></div>
            <div class="controls heading">
                {job_button(&lab, "Check", "primary", check)}
                <button aria-expanded={shows_solution.to_string()} onclick={move |_| toggle.set(!*toggle)}>{"Solution"}</button>
                {ui::button("Start again", "quiet", reset.into())}
                <span class="spacer" /><a href={format!("#/reference/{manual}")}>{"The graph’s API"}</a>
            </div>
            {printed(&lab)}
            if *shows_solution {
                <div class="solutions">
                    <div>{ui::heading("One solution")}<Editor label="The solution" text={code.solution} /></div>
                    <div>{ui::heading(code.other.0)}<Editor label={code.other.0} text={code.other.1} /></div>
                </div>
            }
            {props.checked.as_ref().map(|checked| outcome::outcome(&checked.outcome))}
        </>
    }
}
