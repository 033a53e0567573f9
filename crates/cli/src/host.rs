//! What the command line lends to a run: the system's Python, a clock, and the terminal.

use std::sync::LazyLock;
use std::time::Instant;

use anyhow::Result;
use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::Project;
use cyclelab_machine::{FUNCTION, Stage, Stopwatch, Verdict};
use cyclelab_python::{Output, QUICK_BUILD_SECONDS, Request};
use cyclelab_run::{Event, Goal, Host, InProcess, Job, Lines, Measured, RunError, RunsPython, report};
use cyclelab_trace::Timebase;
use indicatif::{ProgressBar, ProgressStyle};

use crate::input::Loaded;
use crate::output;
use crate::python::{PythonHost, PythonOptions};

/// A correct program's lines only label its profile, so they are looked for only after a build this quick.
const INSTANT_BUILD_SECONDS: f64 = 0.75;

pub struct Terminal<'a> {
    loaded: &'a Loaded,
    python: &'a PythonOptions,
    pub steps: InProcess,
    /// Whether the report is text for a person, whose headline is then printed as soon as it is known.
    pub is_for_a_person: bool,
    pub wants_trace: bool,
    /// The times of the first build, once a second has begun to look for its lines.
    first_times: Option<Stopwatch>,
    /// The modelled time of the program whose values are to be checked.
    nanoseconds: f64,
}

impl<'a> Terminal<'a> {
    pub fn new(loaded: &'a Loaded, python: &'a PythonOptions) -> Self {
        static STARTED: LazyLock<Instant> = LazyLock::new(Instant::now);
        let mut steps = InProcess::new(SIMULATORS);
        steps.stopwatch = Stopwatch::new(|| STARTED.elapsed());
        Self {
            loaded,
            python,
            steps,
            is_for_a_person: false,
            wants_trace: false,
            first_times: None,
            nanoseconds: 0.0,
        }
    }

    /// The time of each stage, leaving out the search for lines.
    pub fn times(&self) -> Stopwatch {
        self.first_times.unwrap_or(self.steps.stopwatch)
    }

    /// Says which kernel runs, if the file has several and none was chosen.
    fn tell_kernel(&self, python: &Output) {
        let report = python.read_report();
        let is_chosen = !self.loaded.project.setup.text(&FUNCTION).is_empty();
        if report.kernels.len() > 1 && !is_chosen && !report.function.is_empty() {
            let kernels = report.kernels.join(", ");
            output::tell(&format!("Running {}. --function picks another of {kernels}.", report.function));
        }
    }
}

/// Runs any Python of a project, for a command that hands it to one of the simulator's tools.
pub fn prepare(loaded: &Loaded, python: &PythonOptions) -> Result<Job> {
    let mut host = Terminal::new(loaded, python);
    Ok(pollster::block_on(cyclelab_run::prepare(&mut host, CATALOG, loaded.project.clone()))?)
}

/// Runs a project to its verdict, and prints nothing.
pub fn run_quietly(loaded: &Loaded, options: &PythonOptions, project: Project) -> Result<Verdict, RunError> {
    let mut host = Quiet { python: loaded.python_host(options, true), steps: InProcess::new(SIMULATORS) };
    pollster::block_on(cyclelab_run::run(&mut host, CATALOG, project, loaded.goal))
}

struct Quiet<'a> {
    python: PythonHost<'a>,
    steps: InProcess,
}

impl RunsPython for Quiet<'_> {
    async fn run_python(&mut self, request: Request<'_>) -> Result<Output, RunError> {
        self.python.run(request)
    }
}

impl Host for Quiet<'_> {
    async fn measure(&mut self, job: &Job) -> Result<Measured, RunError> {
        self.steps.measure(job).await
    }

    async fn check_values(&mut self, job: &Job) -> Result<Measured, RunError> {
        self.steps.check_values(job).await
    }
}

impl RunsPython for Terminal<'_> {
    async fn run_python(&mut self, request: Request<'_>) -> Result<Output, RunError> {
        let python = self.loaded.python_host(self.python, false);
        self.steps.stopwatch.time(Stage::Build, || python.run(request))
    }
}

impl Host for Terminal<'_> {
    async fn measure(&mut self, job: &Job) -> Result<Measured, RunError> {
        let measured = self.steps.measure_now(job);
        self.nanoseconds = measured.verdict.modelled.map_or(0.0, |modelled| modelled.nanoseconds);
        measured.printed.lines().for_each(output::tell);
        Ok(measured)
    }

    async fn check_values(&mut self, job: &Job) -> Result<Measured, RunError> {
        // The bar shows only on a terminal.
        let style = ProgressStyle::with_template("{msg}, modelled. Checking values {bar:30} {percent}%");
        let bar = ProgressBar::new(1000)
            .with_style(style.expect("the template is valid"))
            .with_message(Timebase::Nanoseconds(1.0).length(self.nanoseconds));
        let measured =
            self.steps.check_values_now(job, &mut |share| bar.set_position((share * 1000.0) as u64));
        bar.finish_and_clear();
        measured.printed.lines().for_each(output::tell);
        Ok(measured)
    }

    fn report(&mut self, event: Event) -> Result<(), RunError> {
        match event {
            Event::Prepared(job) => job.python.iter().for_each(|python| self.tell_kernel(python)),
            Event::Measured(measured) | Event::ValuesChecked(measured) => {
                let is_final = !measured.has_values_to_check || self.loaded.goal == Goal::Cycles;
                if self.is_for_a_person && is_final && self.first_times.is_none() {
                    output::print(&report::headline(&self.loaded.problem, &measured.verdict));
                }
            }
            Event::Lines(Lines::Finding) => self.first_times = Some(self.steps.stopwatch),
            Event::Lines(Lines::OnRequest) => output::tell(
                "Slots have no Python lines: finding them takes a much slower build. Add --lines to wait for it.",
            ),
            Event::Lines(Lines::Known | Lines::Unavailable) => {}
        }
        Ok(())
    }

    fn patience_for_lines(&self, verdict: &Verdict) -> Option<f64> {
        if self.python.lines {
            Some(f64::INFINITY)
        } else if !verdict.is_correct() || self.wants_trace {
            Some(QUICK_BUILD_SECONDS)
        } else {
            self.is_for_a_person.then_some(INSTANT_BUILD_SECONDS)
        }
    }
}
