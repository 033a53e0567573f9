//! Lists of goals that tick themselves: the plans, and the parts that the other pages share.

use cyclelab_bridge::{Request, Workbench, use_workbench};
use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Setup, Task};
use cyclelab_platform::route::go_to;
use cyclelab_practice::{DrillId, Goal, ONE_WEEK, TWO_WEEKS};
use cyclelab_run::history::best_runs;
use cyclelab_ui as ui;
use yew::prelude::*;

use super::open_drill;
use crate::journal_store::use_journal_store;

pub struct Goals {
    workbench: Workbench,
    pub is_met: Box<dyn Fn(Goal) -> bool>,
}

pub fn usual_board(task: &Task) -> Vec<String> {
    CATALOG.problem(&Setup::new(task.id)).map(|problem| problem.board()).unwrap_or_default()
}

#[hook]
pub fn use_goals() -> Goals {
    let (workbench, journal_store) = (use_workbench(), use_journal_store());
    let scene = workbench.scene.clone();
    let best =
        move |task: &Task| best_runs(&scene.runs, task.id, &usual_board(task)).first().map(|best| best.0);
    Goals { workbench, is_met: Box::new(journal_store.journal.goal_checker(best)) }
}

/// A line with a tick, which leads to the goal's exercise.
pub fn item(goals: &Goals, goal: Goal, title: &str, remark: String) -> Html {
    let to = |path: String| Callback::from(move |_| go_to(&format!("/practice/{path}")));
    let open = match (goal, goal.template()) {
        (_, Some(template)) => open_drill(move |seed| DrillId::new(template, seed)),
        (Goal::Primer(topic), _) => to(format!("primers/{}", topic.id())),
        (Goal::Kernel(task, _) | Goal::NearFloor(task, _), _) => {
            goals.workbench.on(Request::OpenTask(task.to_owned()))
        }
        (Goal::Lab(exercise), _) => {
            Callback::from(move |_| go_to(&format!("/lab/exercises/{}", exercise.id())))
        }
        _ => to("timed".to_owned()),
    };
    let is_met = (goals.is_met)(goal);
    html! {
        <li class={is_met.then_some("done")}>
            <span class="tick" role="img" aria-label={if is_met { "Done" } else { "To do" }} />
            {ui::button(title, "link", open)}
            <span class="muted">{remark}</span>
        </li>
    }
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub is_long: bool,
}

#[component]
pub fn Plan(&Props { is_long }: &Props) -> Html {
    let (goals, days) = (use_goals(), if is_long { &TWO_WEEKS[..] } else { &ONE_WEEK });
    let day = |(number, (title, own)): (u32, &(&str, &[Goal]))| {
        html! {
            <li class="card">
                <h2><span class="muted">{format!("Day {number} ")}</span>{*title}</h2>
                <ul class="goals">{for own.iter().map(|&goal| item(&goals, goal, &goal.title(), String::new()))}</ul>
            </li>
        }
    };
    let all = || days.iter().flat_map(|day| day.1);
    let length = |title: &str, weeks: u8| {
        html! {
            <button aria-pressed={((weeks == 2) == is_long).to_string()} onclick={move |_| go_to(&format!("/practice/plan/{weeks}"))}>{title}</button>
        }
    };
    html! {
        <>
            <div class="controls"><h1>{"Plans"}</h1><span class="spacer" /><div class="switch" role="group" aria-label="Length">{length("One week", 1)}{length("Two weeks", 2)}</div></div>
            {ui::note(&format!("{} of {} done. Each item ticks itself when you do it: a drill once you pass one of its kind.", all().filter(|&&goal| (goals.is_met)(goal)).count(), all().count()))}
            <ol class="cards">{for (1..).zip(days).map(day)}</ol>
        </>
    }
}
