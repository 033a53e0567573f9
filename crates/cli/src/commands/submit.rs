use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use cyclelab_client::{Client, Error};
use cyclelab_formats::api::{Entry, State, Submission};
use cyclelab_source::words::{count, grouped};
use cyclelab_source::{Diagnostic, Language};
use cyclelab_tasks::Board;
use serde_json::json;

use crate::account::Account;
use crate::builder::Builder;
use crate::input::{Input, Loaded};
use crate::{Status, output, report};

const SLOWEST_POLL: Duration = Duration::from_secs(1);
/// A server that restarts keeps its queue, so it is worth waiting for.
const LONGEST_SILENCE: Duration = Duration::from_secs(60);

#[derive(clap::Args)]
pub struct Args {
    /// Your name on the board. It is claimed on first use
    #[arg(long)]
    name: String,
    /// A few words to show beside the entry
    #[arg(long, default_value = "")]
    title: String,
    /// Let anyone read the source, once it is accepted
    #[arg(long)]
    publish: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    account: Account,
    #[command(flatten)]
    builder: Builder,
}

pub fn run(args: &Args) -> Result<Status> {
    let loaded = args.input.load()?;
    let (task, project) = (loaded.problem.task, &loaded.project);
    Board::entered_by(&project.setup).map_err(anyhow::Error::msg)?;
    ensure!(
        !args.publish || !task.is_confidential,
        "the authors of {} ask that solutions are not published; leave out --publish",
        task.id
    );
    args.account.anonymous()?;
    let program = match program(&args.builder, &loaded)? {
        Ok(program) => program,
        Err(diagnostics) => {
            output::tell(&report::diagnostics(project, &diagnostics));
            let message = diagnostics.iter().find(|it| it.is_error()).map(Diagnostic::to_string);
            if args.json {
                output::print_json(
                    &json!({ "accepted": false, "cycles": null, "rank": null, "message": message, "entry": null }),
                );
            }
            return Ok(Status::Bad);
        }
    };

    let client = args.account.sign_in(&args.name)?;
    let entry = client.submit(&Submission::new(
        project,
        program,
        args.name.clone(),
        args.title.clone(),
        args.publish,
    ))?;
    let id = entry.id;
    let entry = wait(&client, entry)
        .with_context(|| format!("entry {id} was received, but its verdict is not known"))?;
    let is_accepted = entry.state == State::Accepted;
    if args.json {
        let (rank, message) =
            (entry.places.first().map(|place| place.rank), entry.refusal.as_ref().map(|it| &it.message));
        output::print_json(
            &json!({ "accepted": is_accepted, "cycles": entry.cycles, "rank": rank, "message": message, "entry": entry }),
        );
    } else {
        output::print(&describe(&entry, task.is_tile()));
    }
    Ok(if is_accepted { Status::Good } else { Status::Bad })
}

/// Python is run here, and what it builds is sent. Anything else is sent as it is.
fn program(builder: &Builder, loaded: &Loaded) -> Result<Result<String, Vec<Diagnostic>>> {
    let Loaded { project, problem, .. } = loaded;
    if project.language() != Language::Python {
        let file = project.entry();
        return Ok(Ok(file.text().with_context(|| format!("{} is not a text file", file.name))?.to_string()));
    } else if problem.task.is_tile() {
        return builder.tile_program(loaded);
    }
    let built = builder.build(loaded)?.built;
    Ok(built.program.map(|program| cyclelab_vliw::json::write(&program)).ok_or(built.diagnostics))
}

fn wait(client: &Client, mut entry: Entry) -> Result<Entry, Error> {
    let (mut pause, mut heard, mut told) = (Duration::from_millis(25), Instant::now(), Some(1));
    while entry.state.is_waiting() {
        if let Some(position) =
            entry.queue_position.filter(|&position| told.replace(position) != Some(position))
        {
            output::tell(&format!("Number {} in the queue", grouped(position)));
        }
        std::thread::sleep(pause);
        pause = SLOWEST_POLL.min(pause * 3 / 2);
        match client.entry(entry.id) {
            Ok(latest) => (entry, heard) = (latest, Instant::now()),
            Err(error @ Error::Refused { retry_after: None, .. }) => return Err(error),
            Err(error) if heard.elapsed() > LONGEST_SILENCE => return Err(error),
            Err(_) => {}
        }
    }
    Ok(entry)
}

fn describe(entry: &Entry, is_modelled: bool) -> String {
    if let Some(refusal) = &entry.refusal {
        let place = refusal.line.map(|line| format!(" (line {line})")).unwrap_or_default();
        let hint = refusal
            .hint
            .as_deref()
            .unwrap_or("`cyclelab run` says more. If it passes there, try other inputs with --seed.");
        return format!("Entry {} is refused: {}{place}\n{hint}", entry.id, refusal.message);
    }
    let cycles = count(entry.cycles.unwrap_or(0), if is_modelled { "modelled cycle" } else { "cycle" });
    let mut text =
        format!("Entry {} is accepted: {cycles}, right on {}", entry.id, count(entry.inputs, "secret input"));
    for place in &entry.places {
        let best = if Some(place.best) == entry.cycles {
            String::new()
        } else {
            format!(", with your best of {}", grouped(place.best))
        };
        text += &format!("\n{}: rank {} of {}{best}", place.board, grouped(place.rank), grouped(place.of));
    }
    text
}
