//! The Pack button's dialog. Closing it ends the search.

use cyclelab_bridge::{Request, Workbench, use_workbench};
use cyclelab_machine::Packed;
use cyclelab_platform::worker::Worker;
use cyclelab_run::Job;
use cyclelab_source::Diagnostic;
use cyclelab_source::words::{count, grouped};
use cyclelab_ui::{self as ui, use_answer};
use cyclelab_worker::calls;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub job: Option<Job>,
}

#[component]
pub fn Pack(props: &Props) -> Html {
    let (workbench, choice) = (use_workbench(), use_state(|| false));
    let chooses_engines = *choice;
    let worker = use_memo(chooses_engines, |_| Worker::default());
    use_effect_with(chooses_engines, {
        let worker = worker.clone();
        move |_| move || worker.stop()
    });
    let packed = use_answer((props.job.clone(), chooses_engines), |(job, chooses_engines)| async move {
        Some(worker.call(calls::pack(job?, chooses_engines)).await.map_err(String::from).flatten())
    });
    let Some(job) = &props.job else { return ui::note("Run the program first.") };
    let forget = || workbench.on(Request::Replace(job.project.clone().with_schedule(None).into()));
    html! {
        <>
            {ui::checkbox("Let it move work between engines", &choice)}
            <div class="pack-result">{match packed.as_deref() {
                None => ui::note("Searching for a tighter schedule. This takes a few seconds…"),
                Some(Err(cause) | Ok(Packed { refusal: Some(cause), .. })) => ui::failure(cause),
                Some(Ok(packed)) => result(&workbench, job, packed),
            }}</div>
            if job.project.schedule().is_some() { <p>{ui::button("Forget the saved schedule", "link", forget())}</p> }
        </>
    }
}

fn result(workbench: &Workbench, job: &Job, packed: &Packed) -> Html {
    let Packed { schedule, obstacles, before, after, .. } = packed;
    let obstacle = |note: &Diagnostic| {
        html! {
            <li>
                if let Some(place) = note.place() { <strong>{place.to_string()}{" "}</strong> }
                {ui::prose(&ui::sentence(&note.message))}
                {note.hint.as_deref().map(ui::note)}
            </li>
        }
    };
    html! {
        <>
            if !before.is_correct() { {ui::failure("this kernel does not give the right result. Packing never changes what it computes")} }
            if let Some((from, to)) = before.cycles.zip(after.cycles) {
                <p role="status">
                    if schedule.is_some() { {"From "}{grouped(from)}{" to "}<strong>{count(to, "cycle")}</strong>{". "} } else { {format!("No schedule that was tried beats its {}. ", count(from, "cycle"))} }
                    {packed.limit().map(|limit| ui::prose(&limit))}
                </p>
            }
            if !obstacles.is_empty() { {ui::heading("What stopped it")}<ul>{for obstacles.iter().map(obstacle)}</ul> }
            if let Some(schedule) = schedule {
                {ui::note("A checker has proved that it computes the same. The schedule is kept beside your text, which stays as it is.")}
                {ui::button("Keep this schedule", "primary", workbench.on(Request::Replace(job.project.clone().with_schedule(Some(schedule)).into())))}
            }
        </>
    }
}
