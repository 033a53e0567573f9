//! One question of a drill: being asked, or answered.

use cyclelab_practice::{Answer, Step};
use cyclelab_roofline::{Unit, read_quantity};
use web_sys::HtmlElement;
use yew::prelude::*;

use super::working;
use cyclelab_kit::ui;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub question: AttrValue,
    pub unit: Unit,
    /// As a percentage.
    pub tolerance: u32,
    pub takes_focus: bool,
    /// It hears only what can be read, or nothing if the person gives up.
    pub on_answer: Callback<String>,
    pub giving_up: &'static str,
}

#[component]
fn Quantity(props: &Props) -> Html {
    let (typed, is_sent, input) = (use_state(String::new), use_state(|| false), use_node_ref());
    use_effect_with((input.clone(), props.takes_focus), |(input, takes_focus)| {
        _ = input.cast::<HtmlElement>().filter(|_| *takes_focus).map(|input| input.focus());
    });
    let read = read_quantity(&typed, props.unit);
    let echo = match &read {
        Ok(value) => html! { <span>{"= "}{props.unit.text(*value)}</span> },
        Err(cause) if *is_sent => {
            html! { <span class="bad" role="alert">{ui::prose(&ui::sentence(cause))}</span> }
        }
        Err(_) => html! {},
    };
    let (answer, on_answer, sent) =
        (read.is_ok().then(|| typed.to_string()), props.on_answer.clone(), is_sent.setter());
    let onsubmit = move |event: SubmitEvent| {
        event.prevent_default();
        answer.clone().map_or_else(|| sent.set(true), |answer| on_answer.emit(answer));
    };
    let oninput = move |event: InputEvent| {
        typed.set(ui::typed(&event));
        is_sent.set(false);
    };
    html! {
        <form {onsubmit}>
            <div class="controls">
                <input ref={input} class="fill" aria-label={&props.question} placeholder="A number or a sum, with any unit" autocomplete="off" spellcheck="false" {oninput} />
                <button class="primary">{"Answer"}</button>
                <button type="button" onclick={props.on_answer.reform(|_| String::new())}>{props.giving_up}</button>
            </div>
            <div class="controls echo">{echo}<span class="spacer" /><span class="muted">{format!("Within {}%", props.tolerance)}</span></div>
        </form>
    }
}

pub fn asking(step: &Step, takes_focus: bool, giving_up: &'static str, on_answer: Callback<String>) -> Html {
    match &step.answer {
        Answer::Number { solution, tolerance, .. } => html! {
            <Quantity question={step.question.clone()} unit={solution.unit()} tolerance={(tolerance * 100.0).round() as u32} {takes_focus} {giving_up} {on_answer} />
        },
        Answer::Choice { options, .. } => html! {
            <div class="choices" role="group" aria-label={step.question.clone()}>
                {for options.iter().enumerate().map(|(index, option)| ui::button(option, "", on_answer.reform(move |_| index.to_string())))}
            </div>
        },
    }
}

/// With no `is_right`, as in an interview, it shows only what was given.
pub fn answered(step: &Step, typed: &str, is_right: Option<bool>) -> Html {
    let (given, solution) = match &step.answer {
        Answer::Number { solution, .. } => (
            read_quantity(typed, solution.unit()).ok().map(|value| solution.unit().text(value)),
            solution.text(),
        ),
        Answer::Choice { options, right } => (
            typed.parse().ok().and_then(|index: usize| options.get(index)).map(|&it| it.to_owned()),
            options[*right].to_owned(),
        ),
    };
    let Some(is_right) = is_right else {
        return html! { <p class="muted">{given.unwrap_or("Skipped".to_owned())}</p> };
    };
    let slip = step.mark(typed).ok().and_then(|marking| marking.slip);
    html! {
        <>
            <div role="status">
                <p>
                    <strong class={if is_right { "good" } else { "bad" }}>{if is_right { "✓ " } else { "✕ " }}{given.as_deref().unwrap_or("Not answered")}</strong>
                    if !is_right || given.as_ref() != Some(&solution) { <span class="solution">{"The answer: "}<strong>{&solution}</strong></span> }
                </p>
                {slip.map(|slip| html! { <p class="strip warning">{slip}</p> })}
            </div>
            if let Some(solution) = step.solution() { <details open={!is_right}><summary>{"The working"}</summary>{working::lines(solution)}</details> }
            if !step.lesson.is_empty() { {ui::note(&step.lesson)} }
        </>
    }
}
