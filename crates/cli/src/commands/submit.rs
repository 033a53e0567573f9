//! `cyclelab submit`: enters a board, and waits for the verdict.

use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cyclelab_catalog::SIMULATORS;
use cyclelab_client::{Client, Error};
use cyclelab_formats::Project;
use cyclelab_formats::api::{Entry, Group, State, Submission};
use cyclelab_machine::{Board, ToolError};
use cyclelab_source::Diagnostic;
use cyclelab_source::words::{count, grouped};
use serde_json::json;

use crate::account::Account;
use crate::input::Input;
use crate::python::PythonOptions;
use crate::{Status, host, output};

const MAX_POLL_INTERVAL: Duration = Duration::from_secs(1);
/// A server that restarts keeps its queue, so it is worth waiting for.
const MAX_SILENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// Your name on the board. It is claimed on first use
    #[arg(long)]
    name: String,
    /// A few words to show beside the entry
    #[arg(long, default_value = "", allow_hyphen_values = true)]
    title: String,
    /// Let anyone read the source, once it is accepted
    #[arg(long)]
    publish: bool,
    /// The same, for a program that has other files or --env values, which anyone can then read too
    #[arg(long)]
    publish_all: bool,
    /// Submit to this group, whose owner can read the source, and not to a shared board
    #[arg(long, value_name = "ID", conflicts_with_all = ["publish", "publish_all"])]
    group: Option<u64>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    account: Account,
    #[command(flatten)]
    python: PythonOptions,
}

pub fn run(args: &Args) -> Result<Status> {
    let loaded = args.input.load(&args.python)?;
    let (task, project) = (loaded.problem.task, &loaded.project);
    if args.group.is_none() {
        Board::entered_by(&loaded.problem)?;
    }
    let (publish, extras) = (args.publish || args.publish_all, project.extras());
    ensure!(
        !publish || !task.is_confidential,
        "the authors of {} ask that solutions are not published; leave out --publish",
        task.id
    );
    ensure!(
        !publish || args.publish_all || extras.is_empty(),
        "this would also publish {}; if you mean to, use --publish-all",
        extras.join(", ")
    );
    // A bad address is refused before the build, which may be slow.
    args.account.anonymous()?;
    let job = host::prepare(&loaded, &args.python)?;
    let program = match job.program_to_submit(SIMULATORS) {
        Err(ToolError::NotBuilt(diagnostics)) => {
            loaded.tell(&diagnostics);
            output::tell(&format!(
                "It does not build for {}, so nothing was sent. Is that its task?",
                task.id
            ));
            let message = diagnostics.iter().find(|it| it.is_error()).map(Diagnostic::to_string);
            if args.json {
                output::print_json(
                    &json!({ "accepted": false, "cycles": null, "rank": null, "message": message, "entry": null }),
                );
            }
            return Ok(Status::Bad);
        }
        program => program?,
    };

    let client = args.account.sign_in(&args.name)?;
    let (name, title) = (args.name.clone(), args.title.clone());
    let entry = match args.group {
        Some(group) => {
            let path = path_in_group(&client, group, &job.project)?;
            client.submit_to(&path, &Submission::for_group(&job.project, program, name, title))?
        }
        None => client.submit(&Submission::new(project, program, name, title, publish))?,
    };
    let id = entry.id;
    let entry = wait(&client, entry)
        .with_context(|| format!("entry {id} was received, but its verdict is not known"))?;
    let is_accepted = entry.state == State::Accepted;
    let rank = entry.places.first().map(|place| place.rank);
    let message = entry.refusal.as_ref().map(|refusal| &refusal.message);
    let json = json!({ "accepted": is_accepted, "cycles": entry.cycles, "rank": rank, "message": message, "entry": entry });
    output::answer(args.json, &json, || describe(&entry, task.is_modelled()));
    Ok(Status::of(is_accepted))
}

/// The route of the group's task that `project` is for.
fn path_in_group(client: &Client, id: u64, project: &Project) -> Result<String> {
    let group: Group = client.get(&format!("groups/{id}"))?;
    ensure!(!group.tasks.is_empty(), "group {id} has not started, or has no task yet");
    let task = group.tasks.iter().find(|task| task.takes(project)).with_context(|| {
        format!("group {id} has no task {} that is the same as this one, with these sizes and settings; `cyclelab group show {id}` lists its own", project.setup.task)
    })?;
    Ok(task.entries_path(id))
}

fn wait(client: &Client, mut entry: Entry) -> Result<Entry, Error> {
    let (mut pause, mut heard, mut told) = (Duration::from_millis(25), Instant::now(), None);
    while entry.state.is_waiting() {
        let position = entry.queue_position.filter(|&position| position > 1 || pause == MAX_POLL_INTERVAL);
        if let Some(position) = position.filter(|&position| told.replace(position) != Some(position)) {
            output::tell(&format!("Entry {} is number {} in the queue", entry.id, grouped(position)));
        }
        std::thread::sleep(pause);
        pause = MAX_POLL_INTERVAL.min(pause * 3 / 2);
        match client.entry(entry.id) {
            Ok(latest) => (entry, heard) = (latest, Instant::now()),
            Err(error @ Error::Refused { retry_after: None, .. }) => return Err(error),
            Err(error) if heard.elapsed() > MAX_SILENCE => return Err(error),
            Err(_) => {}
        }
    }
    Ok(entry)
}

fn describe(entry: &Entry, is_modelled: bool) -> String {
    if let Some(refusal) = &entry.refusal {
        let place = refusal.line.map(|line| format!(" (line {line})")).unwrap_or_default();
        let usual = "`cyclelab run` says more. If it passes there, try other inputs with --seed.";
        let hint = refusal.hint.as_deref().unwrap_or(usual);
        return format!(
            "Entry {} for {} is refused: {}{place}\n{hint}",
            entry.id, entry.task, refusal.message
        );
    }
    let cycles = count(entry.cycles.unwrap_or(0), cyclelab_source::words::cycle(is_modelled));
    let mut text =
        format!("Entry {} is accepted: {cycles}, right on {}", entry.id, count(entry.inputs, "secret input"));
    if let Some(kernel) = &entry.library_kernel {
        text += &format!("\nIt is the library's `{kernel}`, unchanged, and is marked as that");
    }
    for place in &entry.places {
        text += &format!("\n{}: rank {} of {}", place.board, grouped(place.rank), grouped(place.of));
        if Some(place.best) != entry.cycles {
            text += &format!(", with your best of {}", grouped(place.best));
        }
    }
    text
}
