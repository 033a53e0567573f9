//! Sends the open draft's program to the server, for the shared board or for a group.

mod destination;
mod progress;

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_formats::api::{Entry, Group, GroupList};
use cyclelab_platform::worker::call_once;
use cyclelab_run::Job;
use cyclelab_source::Language;
use cyclelab_ui::{self as ui, use_answer, use_single_clicks};
use cyclelab_worker::{Audience, calls};
use yew::prelude::*;

use self::destination::Destination;
use self::progress::Progress;
use crate::server::{Account, Api, Method, use_async_action, use_remote, use_server};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub job: Option<Job>,
}

#[component]
pub fn Submit(props: &Props) -> Html {
    let (workbench, remote) = (use_workbench(), use_server(()));
    let sent = use_state(|| None::<(Entry, Destination)>);
    let groups = use_answer(remote.api.clone(), async |api: Api| {
        Some(match api.token {
            None => Ok(GroupList::default()),
            Some(_) => match api.get("groups").await {
                // An older server has no groups.
                Err(error) if error.is("not-found") => Ok(GroupList::default()),
                answer => answer,
            },
        })
    });
    let groups = ui::use_last(groups);
    use_single_clicks("dialog :is(button, a)");
    if let Some((entry, destination)) = (*sent).clone() {
        return html! { <Progress {entry} {destination} /> };
    } else if let Some(absence) = remote.absence() {
        let to_board = html! { <a href="#/leaderboard" onclick={workbench.on(Request::CloseDialog)}>{"The leaderboard"}</a> };
        return html! { <>{absence}<p>{to_board}{" has your own best runs, and can be pointed at another server."}</p></> };
    }
    let Some(job) = props.job.clone() else {
        return ui::note("Only a correct run can be entered.");
    };
    let Some(groups) = groups else { return ui::note("Asking the server…") };

    let known = groups.as_ref().cloned().unwrap_or_default();
    let destinations = Destination::all(&job.project, &known);
    let has_ended =
        |group: &&Group| !group.is_open() && group.tasks.iter().any(|task| task.takes(&job.project));
    let ended = Vec::from_iter(known.groups.iter().filter(has_ended));
    html! {
        <>
            <Account />
            <div>
                if let Err(error) = &*groups { {ui::failure(&format!("your groups could not be fetched: {}", error.message))} }
                {for ended.iter().map(|group| html! { <p class="muted">{"Your time in “"}<bdi>{&group.settings.title}</bdi>{"” has ended."}</p> })}
            </div>
            if !destinations.is_empty() {
                <Form {job} {destinations} on_sent={Callback::from(move |entered| sent.set(Some(entered)))} />
            } else if ended.is_empty() {
                {ui::note("No shared board has this task at these sizes and settings, and no open group of yours does. Put its sizes and machine back, or open the task from its group’s page.")}
            }
        </>
    }
}

#[derive(Properties, PartialEq)]
struct FormProps {
    job: Job,
    /// There is at least one.
    destinations: Vec<Destination>,
    on_sent: Callback<(Entry, Destination)>,
}

#[component]
fn Form(FormProps { job, destinations, on_sent }: &FormProps) -> Html {
    let (is_confidential, remote) = (use_workbench().task().is_confidential, use_remote());
    let (title, chosen, publish) = (use_state(String::new), use_state(String::new), use_state(|| false));
    let action = use_async_action((remote.api.clone(), (*title).clone(), (*chosen).clone(), *publish));
    let destination = destinations.iter().find(|it| it.path() == *chosen).unwrap_or(&destinations[0]);
    let audience = match destination {
        Destination::Group { .. } => Audience::GroupOwner,
        Destination::SharedBoard if *publish => Audience::Everyone,
        Destination::SharedBoard => Audience::Nobody,
    };
    let what = match job.project.language() {
        Language::Python if audience != Audience::Nobody => {
            "The program that your Python built is sent to be run, and the Python to be read."
        }
        Language::Python if is_confidential => "Only the program that your Python built is sent.",
        Language::Python => {
            "Only the program that your Python built is sent. If you publish it later, readers get that as JSON, and not your Python."
        }
        _ if job.project.may_have_headers() => {
            "Your source is sent as one file, with the headers that it includes written into it."
        }
        _ if job.project.is_sent_as_built() => "Your program is sent as its schedule packs it.",
        _ => "Your program is sent as it is.",
    };
    let mut extras = job.project.extras();
    // Only Python is sent with the rest of its project, and a group's owner has the task's file already.
    extras.retain(|extra| job.project.task_file().is_none_or(|file| file.name != *extra));
    let sends_source = audience != Audience::Nobody && job.project.is_sent_as_built();
    let onsubmit = action.on(
        (remote.clone(), job.clone(), (*title).clone(), destination.clone(), on_sent.clone()),
        move |(remote, job, title, destination, on_sent)| async move {
            let program = call_once(calls::program_to_submit(job.clone())).await?;
            let call =
                calls::submission(job.project, program, remote.name.unwrap_or_default(), title, audience);
            let body = call_once(call).await?;
            let entry = remote.api.call(Method::POST, destination.path(), Some((&body, "deflate"))).await?;
            on_sent.emit((entry, destination));
            Ok(())
        },
    );
    let set_title = title.setter();
    let oninput = move |event: InputEvent| set_title.set(ui::typed(&event));
    let options = destinations.iter().map(|it| (it.path().to_owned(), it.title()));

    html! {
        <>
            <form class="submission" {onsubmit}>
                if *destinations != [Destination::SharedBoard] {
                    {ui::select("Send it to", options.collect(), destination.path(), Callback::from(move |path| chosen.set(path)))}
                }
                <input class="fill" aria-label="Title" value={(*title).clone()} {oninput} placeholder="A few words for the board, if you like" maxlength="80" />
                if let Destination::Group { owner, .. } = destination {
                    <p>{"The group’s owner, "}<bdi>{owner}</bdi>{", can read the source. Other members cannot."}</p>
                } else if is_confidential {
                    {ui::note("The source stays private, as this task’s authors ask.")}
                } else {
                    {ui::checkbox("Let anyone read the source", &publish)}
                }
                if sends_source && !extras.is_empty() {
                    <p>{if audience == Audience::Everyone { "Anyone can then also read " } else { "The owner can also read " }}{extras.join(", ")}{"."}</p>
                }
                {ui::note(&format!("{what} The server runs it on {} inputs, and ranks its worst cycles.", if audience == Audience::GroupOwner { "secret" } else { "fresh secret" }))}
                <div><button class="primary" disabled={remote.name.is_none() || action.is_busy()}>{if action.is_busy() { "Sending…" } else { "Send it" }}</button></div>
            </form>
            {action.failure()}
        </>
    }
}
