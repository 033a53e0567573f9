//! One member's entries for one task: their scores over time, and each as its difference from the one before.

use cyclelab_bridge::use_workbench;
use cyclelab_formats::api::{GroupTask, Member, MemberEntry};
use cyclelab_leaderboard::server::{use_async_action, use_remote};
use cyclelab_leaderboard::source::{fetch_source, open_source};
use cyclelab_platform::worker::Worker;
use cyclelab_plot::Mark;
use cyclelab_profiler::diff_view;
use cyclelab_trace::Timebase;
use cyclelab_ui::chart::{chart_over_time, plotted};
use cyclelab_ui::{self as ui, use_answer};
use cyclelab_worker::calls;
use yew::prelude::*;

use crate::when;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// They have at least one entry for the task.
    pub member: Member,
    pub task: GroupTask,
}

fn plot(task: &GroupTask, entries: &[&MemberEntry]) -> Option<Html> {
    let timebase = task.timebase();
    let point = |entry: &MemberEntry| Some((entry.submitted_at as f64, plotted(timebase, entry.cycles?)));
    let dots = (1..).zip(entries).filter_map(|(number, entry)| {
        Some(Mark::dot(point(entry)?, format!("Entry {number}: {}", task.score(entry.cycles?))))
    });
    let points = Vec::from_iter(entries.iter().filter_map(|entry| point(entry)));
    let unit = if timebase == Timebase::Cycles { "cycles" } else { "modelled µs" };
    let title = format!("Score over time, in {unit}");
    let has_line = points.len() > 1;
    has_line.then(|| chart_over_time(title, std::iter::once(Mark::Line(points)).chain(dots).collect()))
}

#[component]
pub fn MemberEntries(Props { member, task }: &Props) -> Html {
    let (workbench, api, step) = (use_workbench(), use_remote().api, use_state(|| 0_usize));
    let action = use_async_action(*step);
    let entries = Vec::from_iter(member.entries_for(task.number));
    let (entry, previous) = (entries[*step], step.checked_sub(1));
    let difference = use_answer((previous.map(|index| entries[index].id), entry.id), {
        let (api, starter) = (api.clone(), task.project.clone());
        |(before, after): (Option<u64>, u64)| async move {
            let lines = async {
                let before = match before {
                    Some(id) => fetch_source(&api, id).await?,
                    None => starter,
                };
                let call = calls::diff(before, fetch_source(&api, after).await?);
                Ok::<_, String>(Worker::default().call(call).await?)
            };
            Some(lines.await)
        }
    });
    let turn_to = |title, to| ui::page_button(title, &step, to);
    let result = match entry.cycles {
        Some(cycles) => task.score(cycles),
        None if entry.state.is_waiting() => "waiting".to_owned(),
        None => "refused".to_owned(),
    };
    let open = action
        .on((api, workbench, entry.id, format!("From {}, entry {}", member.name, *step + 1)), open_source);
    html! {
        <div class="climb">
            <p><bdi class="strong">{&member.name}</bdi>{" on "}<bdi>{&task.title}</bdi></p>
            <div>{plot(task, &entries)}</div>
            <div class="controls pager">
                <span class="fill" role="status">
                    {format!("Entry {} of {}, {}: ", *step + 1, entries.len(), when(entry.submitted_at))}<strong>{result}</strong>
                </span>
                {turn_to("Previous", previous)}
                {turn_to("Next", Some(*step + 1).filter(|&next| next < entries.len()))}
                {ui::button("Open", "primary", open)}
            </div>
            {action.failure()}
            if !entry.same_as.is_empty() { <p class="strip warning">{"The same program was sent by "}<bdi>{entry.same_as.join(", ")}</bdi>{"."}</p> }
            {ui::note(if previous.is_some() { "What changed from the entry before:" } else { "What changed from the starter:" })}
            {match difference.as_deref() {
                None => ui::note("Loading the source…"),
                Some(Err(cause)) => ui::failure(cause),
                Some(Ok(lines)) => diff_view(lines),
            }}
        </div>
    }
}
