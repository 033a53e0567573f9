//! One exercise: its brief, its code, its goals and its questions. It is solved when all of them hold.

use cyclelab_lab::exercises::{Attempt, Goal, Sheet, goals, questions};
use cyclelab_lab::{Comparison, Version};
use cyclelab_lab_worker::{Sight, Topic};
use cyclelab_practice::{Exercise, JournalEvent, Step};
use cyclelab_practice_page::journal_store::use_journal_store;
use cyclelab_practice_page::step;
use cyclelab_ui::{self as ui, Shared, use_answer};
use yew::prelude::*;

use super::answers;
use super::design::Design;
use super::writing::{Checked, Writing};
use crate::engine::{About, Kept};
use crate::jobs;
use crate::seen::Seen;
use crate::state::{Action, use_lab};
use crate::tabs::fx_table::FxTable;
use crate::tabs::{models, profile};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub exercise: Exercise,
    pub in_use: Option<Seen>,
}

/// The sheet's own copy of its model, which nothing that the person does to theirs can change.
struct Givens {
    about: About,
    questions: Vec<Step>,
    comparison: Option<Comparison>,
}

async fn givens(exercise: Exercise) -> jobs::Done<Givens> {
    let sheet = Sheet::of(exercise);
    let kept = Kept {
        version: Version::original(sheet.model.id.to_owned(), sheet.model.file_name.to_owned(), 0),
        file: jobs::bundled(sheet.model).await?,
    };
    let about = About::new(&kept, &kept, None, &sheet.bindings());
    let (Sight { outline, .. }, _) = about.ask(Topic::Look, Callback::noop()).await?;
    let mut comparison = answers::load(exercise).comparison;
    if exercise == Exercise::Compare && comparison.is_none() {
        comparison = Some(about.ask(Topic::Compare, Callback::noop()).await?.0);
        answers::change(exercise, |answers| answers.comparison = comparison);
    }
    Ok(Givens { questions: questions(exercise, &outline, comparison.as_ref()), about, comparison })
}

#[component]
pub fn SheetView(&Props { exercise, ref in_use }: &Props) -> Html {
    let (lab, journal_store, sheet) = (use_lab(), use_journal_store(), Sheet::of(exercise));
    let answers = use_state(|| answers::load(exercise).given);
    let setter = answers.setter();
    let set_answers = Callback::from(move |given: Vec<String>| {
        answers::change(exercise, |answers| answers.given.clone_from(&given));
        setter.set(given);
    });
    let (checked, has_designed) = (use_state(|| None::<Shared<Checked>>), use_state_eq(|| false));
    // The worker is asked for the model's nodes only once their list has been opened.
    let wants_nodes = use_state_eq(|| false);
    let on_listed = wants_nodes.setter();
    // Once they have come they stay, so that Stop neither takes the editor away nor measures again.
    let known = use_mut_ref(|| None::<Shared<Givens>>);
    let round = known.borrow().is_none().then_some(lab.restarts);
    let loaded = use_answer(round, move |round| async move {
        Some(round.map(|_| givens(exercise))?.await.map(Shared::new).map_err(String::from))
    });
    let givens = known.take().or(loaded.as_deref().and_then(|loaded| loaded.clone().ok()));
    known.replace(givens.clone());

    let current = lab.current().filter(|kept| kept.version.name == sheet.model.file_name);
    let pipeline = current.zip(in_use.as_ref()).and_then(|(kept, seen)| {
        let original = lab.find(&kept.version.root)?.version.figures.as_ref()?;
        let figures = kept.version.figures.as_ref()?;
        Some(Attempt { original, figures, outline: &seen.sight.outline, keeps_function: false })
    });
    let attempt =
        if exercise == Exercise::Pipeline { pipeline } else { checked.as_deref().map(Checked::attempt) };
    let goals = goals(exercise, attempt);
    let questions = givens.as_ref().map_or(&[][..], |givens| &givens.questions);
    let is_right = |(step, typed): (&Step, &String)| step.mark(typed).is_ok_and(|marking| marking.is_right);
    let right = questions.iter().zip(answers.iter()).filter(|&pair| is_right(pair)).count();
    let are_goals_met = goals.iter().all(|goal| goal.finding.as_ref().is_some_and(|finding| finding.1));
    let is_solved = givens.is_some()
        && right == questions.len()
        && are_goals_met
        && (exercise != Exercise::Pipeline || *has_designed);
    use_effect_with(is_solved, move |&is_solved| {
        if is_solved && !journal_store.journal.has_solved(exercise) {
            journal_store.record(JournalEvent::Solved { exercise: exercise.id().to_owned() });
        }
    });

    let question = |(at, question): (usize, &Step)| {
        let given = (*answers).clone();
        let on_answer = set_answers.reform(move |typed| [given.clone(), vec![typed]].concat());
        let body = match answers.get(at) {
            Some(typed) => step::answered(question, typed, Some(is_right((question, typed)))),
            None => step::asking(question, false, "Show me", on_answer),
        };
        html! { <li><p class="question">{ui::prose(&question.question)}</p>{body}</li> }
    };
    let (on_checked, on_designed) = (checked.setter(), has_designed.setter());
    let (next_link, next_title) = match Exercise::ALL.get(exercise as usize + 1) {
        Some(next) => (format!("#/lab/exercises/{}", next.id()), next.title()),
        None => ("#/practice/plan".to_owned(), "Back to the plan"),
    };
    html! {
        <>
            <h1>{exercise.title()}</h1>
            <p>{ui::prose(sheet.brief)}</p>
            if sheet.code.is_none() && exercise != Exercise::Compare { <p>{models::open_button(&lab, sheet.model, &format!("Open {}", sheet.model.id), "")}</p> }
            if !goals.is_empty() { <ul class="goals" aria-label="Goals">{for goals.iter().map(goal)}</ul> }
            if let Some(givens) = &givens {
                if matches!(exercise, Exercise::Open | Exercise::See | Exercise::Gelu | Exercise::Pass) {
                    <details class="nodes" ontoggle={move |_| on_listed.set(true)}>
                        <summary>{"Its nodes, as "}<code>{"graph.print_tabular()"}</code>{" lists them"}</summary>
                        if *wants_nodes { <FxTable about={givens.about.clone()} /> }
                    </details>
                }
                {givens.comparison.as_ref().map(profile::timings)}
                if sheet.code.is_some() { <Writing {exercise} about={givens.about.clone()} on_checked={move |result| on_checked.set(result)} checked={(*checked).clone()} /> }
            } else if let Some(Err(cause)) = loaded.as_deref() {
                {ui::failure(cause)}{ui::button("Try again", "", lab.click(Action::Restart))}
            } else {
                <p class="muted late">{"Getting the model ready…"}</p>
            }
            <ol class="steps">{for questions.iter().enumerate().take(answers.len() + 1).map(question)}</ol>
            if exercise == Exercise::Pipeline { <Design on_marked={move |()| on_designed.set(true)} /> }
            if is_solved {
                <div class="controls ending" role="status"><strong class="good">{"✓ Solved"}</strong><span class="spacer" /><a href={next_link}>{next_title}{" →"}</a></div>
            } else if answers.len() == questions.len() && right < questions.len() {
                <div class="controls ending">{ui::button("Answer again", "", set_answers.reform(|_| Vec::new()))}</div>
            }
        </>
    }
}

fn goal(Goal { text, finding }: &Goal) -> Html {
    let is_met = finding.as_ref().is_some_and(|finding| finding.1);
    html! {
        <li class={is_met.then_some("done")}>
            <span class="tick" role="img" aria-label={if is_met { "Met" } else { "Not met" }} />{*text}
            <span class="muted">{finding.as_ref().map(|finding| &finding.0)}</span>
        </li>
    }
}
