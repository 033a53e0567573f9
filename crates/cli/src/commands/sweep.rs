//! `cyclelab sweep`: runs a program for many values of its knobs, on every core.

use std::num::NonZero;
use std::path::PathBuf;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use cyclelab_catalog::SIMULATORS;
use cyclelab_formats::sweep::{Axis, Point, Sweep, Trial, sweep_values};
use cyclelab_formats::{Knob, Project};
use cyclelab_run::report::Columns;
use indicatif::{ProgressBar, ProgressStyle};
use serde_json::{Map, Value, json};

use crate::input::{Input, Loaded, find_knob};
use crate::python::PythonOptions;
use crate::{Status, host, output};

/// The length of the slowest point's bar, in characters.
const BAR_WIDTH: u64 = 30;
/// A point has as much stack as the main thread gives `cyclelab run`, so that it can build the same programs.
const STACK_BYTES: usize = 8 << 20;

#[derive(clap::Args)]
#[command(
    after_help = "Give each --set or --env a list, such as A=2,4,8, or a range, such as A=1..9, which leaves out its end.\nWith neither, the knobs that are worth trying are listed."
)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Try only this many points, chosen by a search [default: the whole grid]
    #[arg(long, value_name = "N")]
    budget: Option<usize>,
    /// Give up on a point after this long
    #[arg(long, value_name = "SECONDS", default_value = "60")]
    time_limit: NonZero<u64>,
    /// How many points to run at once [default: one for each core]
    #[arg(long, value_name = "N")]
    jobs: Option<NonZero<usize>>,
    /// Write a spreadsheet, with a line for each point
    #[arg(long, value_name = "FILE")]
    csv: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    python: PythonOptions,
}

/// What every point is run with.
struct Runner {
    loaded: Loaded,
    python: PythonOptions,
    time_limit: Duration,
}

pub fn run(Args { mut input, budget, time_limit, jobs, csv, json, mut python }: Args) -> Result<Status> {
    csv.iter().try_for_each(|csv| input.keep_source_from(csv))?;
    let (set, env) = (std::mem::take(&mut input.set), std::mem::take(&mut input.env));
    let mut loaded = input.load(&python)?;
    if set.is_empty() && env.is_empty() {
        return list_knobs(&loaded.project, json);
    }
    let mut axes = Vec::new();
    for (name, typed) in &set {
        axes.push(axis(find_knob(&loaded.project, name)?, typed)?);
    }
    for (name, typed) in env {
        axes.push(axis(Knob::unset_variable(name), &typed)?);
    }
    for Axis { knob, mut values } in axes.extract_if(.., |axis| axis.values.len() == 1) {
        loaded.project.set(SIMULATORS, &Knob { value: values.remove(0), ..knob });
    }
    ensure!(!axes.is_empty(), "give at least one knob several values, such as A=2,4,8");
    let mut sweep = Sweep::new(axes, budget).map_err(anyhow::Error::msg)?;
    sweep.leaves_out_schedule = loaded.project.schedule().is_some();
    loaded.project = loaded.project.with_schedule(None);
    for axis in &sweep.axes {
        output::tell(&format!("{}: {}", axis.knob.title(), axis.values.join(", ")));
    }

    python.limit_seconds(time_limit.get());
    let runner = Arc::new(Runner { loaded, python, time_limit: Duration::from_secs(time_limit.get()) });
    let sweep =
        runner.run_all(sweep, jobs.or(std::thread::available_parallelism().ok()).map_or(1, NonZero::get));
    if let Some(path) = csv {
        output::write(Some(&path), sweep.to_csv())?;
    }
    output::answer(json, &to_json(&sweep), || format!("{}\n{}", plot(&sweep), sweep.conclusion()));
    Ok(Status::of(sweep.best().is_some()))
}

fn axis(knob: Knob, typed: &str) -> Result<Axis> {
    Ok(Axis { values: sweep_values(typed).map_err(|cause| anyhow!("{}: {cause}", knob.name))?, knob })
}

fn list_knobs(project: &Project, is_json: bool) -> Result<Status> {
    let knobs = project.plausible_knobs(SIMULATORS);
    ensure!(
        !knobs.is_empty(),
        "there is nothing to sweep; add a top-level `const`, in CUDA a `#define`, or in Python a `NAME = literal` line"
    );
    let json = json!({ "knobs": Value::from_iter(knobs.iter().map(knob_json)) });
    let lines = knobs.iter().map(|knob| format!("{} = {}", knob.title(), knob.value));
    output::answer(is_json, &json, || Vec::from_iter(lines).join("\n"));
    Ok(Status::Good)
}

impl Runner {
    fn run_all(self: &Arc<Self>, sweep: Sweep, jobs: usize) -> Sweep {
        // The bar shows only on a terminal.
        let style =
            ProgressStyle::with_template("{bar:30} {pos} of {len}. {msg}").expect("the template is valid");
        let (bar, sweep) = (ProgressBar::new(sweep.total as u64).with_style(style), Mutex::new(sweep));
        let lock = || sweep.lock().expect("no thread panics while it holds the sweep");
        let work = |is_first: bool| {
            if is_first {
                let present = self.run_one(self.loaded.project.clone());
                lock().present = Some(present);
            }
            for point in std::iter::from_fn(|| lock().next_point()) {
                let mut project = self.loaded.project.clone();
                lock().knobs_at(&point).iter().for_each(|knob| project.set(SIMULATORS, knob));
                let trial = self.run_one(project);
                lock().record(point, trial);
                bar.inc(1);
                bar.set_message(lock().conclusion());
            }
        };
        let jobs = jobs.min(lock().total + 1);
        std::thread::scope(|scope| (0..jobs).for_each(|job| _ = scope.spawn(move || work(job == 0))));
        bar.finish_and_clear();
        sweep.into_inner().expect("every thread has ended")
    }

    /// Python is stopped at the time limit. A simulation is left to end at its cycle limit, or with the command.
    fn run_one(self: &Arc<Self>, project: Project) -> Trial {
        let (runner, (sender, receiver)) = (self.clone(), mpsc::channel());
        let started = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(move || {
            let setup = project.setup.clone();
            let verdict = host::run_quietly(&runner.loaded, &runner.python, project);
            _ = sender.send(verdict.map(|verdict| Trial::new(&setup, &verdict)).map_err(String::from));
        });
        // The extra second lets Python be stopped first, so that none outlives the command.
        let patience = self.time_limit.saturating_add(Duration::from_secs(1));
        let trial = match started.map(|_| receiver.recv_timeout(patience)) {
            Ok(Ok(trial)) => trial,
            Ok(Err(RecvTimeoutError::Timeout)) => Ok(Trial::failed(Trial::OUT_OF_TIME, String::new())),
            Ok(Err(RecvTimeoutError::Disconnected)) => Err("it crashed".to_owned()),
            Err(cause) => Err(cause.to_string()),
        };
        trial.unwrap_or_else(|cause| Trial::failed("Could not run", cause))
    }
}

/// A line for each point, with a bar as long as its time.
fn plot(sweep: &Sweep) -> String {
    let slowest = sweep.trials.iter().filter_map(|(_, trial)| trial.time()).max().unwrap_or(0).max(1);
    let mut table = Columns::default();
    for (point, trial) in &sweep.trials {
        let bar = trial.time().map(|time| "█".repeat((time * BAR_WIDTH).div_ceil(slowest) as usize));
        let mark = if sweep.best().is_some_and(|(best, _)| best == point) { " best" } else { "" };
        let remark = bar.map_or(trial.remark.clone(), |bar| bar + mark);
        table.add_with_remark(&sweep.describe(point), [trial.result()], &remark);
    }
    table.lines().into_iter().map(|line| line + "\n").collect()
}

fn knob_json(Knob { name, value, place, .. }: &Knob) -> Value {
    json!({ "name": name, "value": value, "file": place.as_ref().map(|it| &it.file), "line": place.as_ref().map(|it| it.line) })
}

fn to_json(sweep: &Sweep) -> Value {
    let result = |trial: &Trial| json!({ "outcome": trial.outcome, "cycles": trial.cycles, "microseconds": trial.modelled_microseconds(), "remark": trial.remark });
    let point = |(point, trial): &(Point, Trial)| {
        let mut object = result(trial);
        object["values"] =
            Map::from_iter(sweep.knobs_at(point).into_iter().map(|knob| (knob.name, knob.value.into())))
                .into();
        object
    };
    json!({
        "knobs": Value::from_iter(sweep.axes.iter().map(|axis| knob_json(&axis.knob))),
        "points": Value::from_iter(sweep.trials.iter().map(point)),
        "best": sweep.best().map(point),
        "present": sweep.present.as_ref().map(result),
        "present_is_best": sweep.is_present_best(),
    })
}
