//! A task's hints, which open one at a time, and its ladder. Each step opens a library kernel as a draft,
//! and a guided one is ticked once a kernel of the person's own meets its goal.

use cyclelab_machine::Lesson;
use cyclelab_platform::worker::call_once;
use cyclelab_profiler::{self as profiler, Inspection, Origin, Panel, use_inspection};
use cyclelab_run::goals::meets_goal;
use cyclelab_ui::{self as ui, Shared};
use cyclelab_worker::calls;
use yew::prelude::*;

use crate::run_picker;
use crate::state::{Action, Bench, attempt, use_bench_context};

fn open(bench: &Bench, step: usize) {
    let (task, name) = (bench.task(), bench.task().guide().lessons[step].title.to_owned());
    let begun = bench.drafts.iter().find(|draft| draft.name == name && draft.project.setup.task == task.id);
    if let Some(draft) = begun {
        return bench.dispatch(Action::OpenDraft(draft.id.clone()));
    }
    attempt(bench, async move |bench| {
        let project = call_once(calls::lesson(task.id.to_owned(), step)).await?;
        bench.dispatch(Action::OpenBorrowed { name, project, is_trusted: true });
        Ok(())
    });
}

/// Puts a step beneath the open draft, with the difference in their source.
fn compare(bench: &Bench, view: Inspection, step: usize) {
    let (task, title) = (bench.task(), bench.task().guide().lessons[step].title);
    view.dispatch(profiler::Action::Open(Panel::Compare));
    attempt(bench, async move |_| {
        let project = call_once(calls::lesson(task.id.to_owned(), step)).await?;
        let recording = run_picker::record(project, title.to_owned(), Origin::Library).await?;
        view.dispatch(view.for_owner(profiler::Action::CompareWith(Some(Shared::new(recording)))));
        Ok(())
    });
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub guide: Shared<cyclelab_machine::Guide>,
}

/// It is keyed by its task, so that another task starts with nothing revealed.
#[component]
pub fn Guide(Props { guide }: &Props) -> Html {
    let (bench, view) = (use_bench_context(), use_inspection());
    let (hints_open, is_revealed) = (use_state(|| 0), use_state(|| false));
    let is_met = Vec::from_iter(
        guide.lessons.iter().map(|lesson| bench.runs.iter().any(|run| meets_goal(bench.task(), lesson, run))),
    );
    let open_step = guide.lessons.iter().position(|lesson| lesson.title == bench.draft().name);
    // In a draft of the person's own, the step in view is the first that they have yet to finish.
    let current = open_step.or(is_met.iter().position(|&is_met| !is_met).filter(|_| guide.is_guided));

    let opener = |step: usize| bench.handler(move |bench, _| open(bench, step));
    let body = |step: usize, lesson: &Lesson| {
        let view = view.clone();
        let compare = bench.handler(move |bench, _| compare(bench, view.clone(), step - 1));
        html! {
            <div class="step">
                <p>{ui::prose(lesson.text)}</p>
                if let Some(goal) = &lesson.goal {
                    <p class={classes!("goal", is_met[step].then_some("good"))} role="status">
                        <strong>{if is_met[step] { "✓ Goal met: " } else { "Goal: " }}</strong>{ui::prose(goal.text)}
                    </p>
                }
                if open_step.is_none() { {ui::button("Open this step’s kernel", "link", opener(step))} }
                if open_step > Some(0) { {ui::button("Compare with the step before", "link", compare)} }
                if open_step.is_some() && is_met[step] && step + 1 < is_met.len() { {ui::button("Next step", "link", opener(step + 1))} }
            </div>
        }
    };
    let lesson = |(step, lesson): (usize, &Lesson)| {
        html! {
            <li aria-current={(current == Some(step)).then_some("step")}>
                {ui::button(lesson.title, "link", opener(step))}
                if is_met[step] { <span class="good" role="img" aria-label="done">{" ✓"}</span> }
                if current == Some(step) { {body(step, lesson)} }
            </li>
        }
    };
    let is_shown = guide.is_guided || *is_revealed || open_step.is_some();
    let done = is_met.iter().filter(|&&is_met| is_met).count();
    let opened = *hints_open;
    html! {
        <>
            if is_shown {
                {ui::heading(&if guide.is_guided { format!("Guided path: {done} of {} done", is_met.len()) } else { "Worked solutions".to_owned() })}
                <ol class="lessons">{for guide.lessons.iter().enumerate().map(lesson)}</ol>
            }
            if opened > 0 {
                {ui::heading("Hints")}
                <ol class="lessons hints">{for guide.hints.iter().take(opened).map(|hint| html! { <li><p>{ui::prose(hint)}</p></li> })}</ol>
            }
            <div class="controls help">
                if opened < guide.hints.len() { {ui::button(&format!("Hint {} of {}", opened + 1, guide.hints.len()), "", ui::sets(&hints_open, opened + 1))} }
                if !is_shown && !guide.lessons.is_empty() { {ui::button("Show solutions", "", ui::sets(&is_revealed, true))} }
            </div>
        </>
    }
}
