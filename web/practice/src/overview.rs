//! How each topic stands, what comes next, and the readiness checklist.

use cyclelab_platform::now;
use cyclelab_practice::{CHECKLIST, Goal, Standing};
use cyclelab_source::words::{count, percent};
use cyclelab_ui as ui;
use yew::prelude::*;

use super::goals::{item, use_goals};
use super::open_drill;
use crate::journal_store::use_journal_store;

fn when(due_at: Option<u64>) -> String {
    match due_at.map(|due_at| due_at.saturating_sub(now()).div_ceil(60_000)) {
        None => "new".to_owned(),
        Some(0) => "due now".to_owned(),
        Some(minutes @ ..60) => format!("in {minutes} min"),
        Some(minutes @ ..1380) => format!("in {} h", minutes.div_ceil(60)),
        Some(minutes) => format!("in {}", count(minutes.div_ceil(1440), "day")),
    }
}

#[component]
pub fn Overview() -> Html {
    let (journal, goals) = (use_journal_store().journal, use_goals());
    let drill_on = |topic| {
        let journal = journal.clone();
        open_drill(move |seed| journal.next_drill(topic, seed))
    };
    let row = |Standing { topic, finished, recent: (right, all), due_at, .. }: Standing| {
        html! {
            <tr>
                <th scope="row"><a href={format!("#/practice/primers/{}", topic.id())}>{topic.title()}</a></th>
                <td class="wide-only">{ui::meter(right as f64 / all.max(1) as f64, "engine-0".to_owned())}</td>
                <td class="number">{if all > 0 { percent(right as u64, all as u64) } else { "–".to_owned() }}</td>
                <td class="number wide-only">{finished}</td>
                <td class="number muted">{when(due_at)}</td>
                <td class="number"><button aria-label={format!("Drill: {}", topic.title())} onclick={drill_on(topic)}>{"Drill"}</button></td>
            </tr>
        }
    };
    // An item leads to the first of its goals that is still to do.
    let point = |(title, own): &(&str, &[Goal])| {
        let left = Vec::from_iter(own.iter().copied().filter(|&goal| !(goals.is_met)(goal)));
        let remark = if own.len() > 1 {
            format!("{} of {}", own.len() - left.len(), own.len())
        } else {
            String::new()
        };
        item(&goals, left.first().copied().unwrap_or(own[0]), title, remark)
    };
    let next = journal.next_topic();
    let ready = CHECKLIST.iter().filter(|(_, own)| own.iter().all(|&goal| (goals.is_met)(goal))).count();
    html! {
        <>
            <h1>{"Practice"}</h1>
            {ui::note("Two questions recur in performance interviews: does this runtime make sense, and what time and memory does this model need at each batch? Weak topics come back sooner.")}
            <div class="controls">{ui::button("Next drill", "primary", drill_on(next))}<span class="muted">{next.title()}</span></div>
            <div class="halves">
                <section aria-label="Topics">
                    <h2>{"By topic"}</h2>
                    <table class="topics">
                        <thead><tr><th>{"Topic"}</th><td class="wide-only" /><th class="number">{"Right"}</th><th class="number wide-only">{"Drills"}</th><th class="number">{"Next"}</th><td /></tr></thead>
                        <tbody>{for journal.standings().map(row)}</tbody>
                    </table>
                </section>
                <section aria-label="Readiness">
                    <h2>{format!("Readiness: {ready} of {}", CHECKLIST.len())}</h2>
                    <ul class="goals">{for CHECKLIST.iter().map(point)}</ul>
                </section>
            </div>
        </>
    }
}
