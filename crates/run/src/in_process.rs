//! Carries out a run's steps on this thread. The command line, the server's checker and each of the page's
//! workers hold one of these.

use cyclelab_machine::{Answers, Inputs, Measurement, Setup, Simulators, Stopwatch};
use cyclelab_source::Diagnostic;

use crate::{Host, Job, Measured, RunError, RunsPython};

/// Builds and measures jobs, and keeps the last, so that its later steps need not build it again.
pub struct InProcess {
    /// The simulators that it has.
    pub simulators: Simulators,
    /// How thoroughly it checks a program.
    pub inputs: Inputs,
    /// Where it adds up the time of each stage.
    pub stopwatch: Stopwatch,
    /// Whether it fills in [`Measured::line_use`], which only an editor needs.
    pub wants_line_use: bool,
    last: Option<(Job, Box<dyn Measurement>)>,
    answers: Option<(Setup, Answers)>,
}

impl InProcess {
    /// Makes one that checks the usual inputs, and has no clock.
    pub fn new(simulators: Simulators) -> Self {
        Self {
            simulators,
            inputs: Inputs::Usual,
            stopwatch: Stopwatch::default(),
            wants_line_use: false,
            last: None,
            answers: None,
        }
    }

    /// Builds a job, and finds its cycles.
    pub fn measure_now(&mut self, job: &Job) -> Measured {
        // A large program takes much memory, so the last one goes before the next is built.
        self.last = None;
        self.with_measurement(job, |measurement| measurement.printed())
    }

    /// Works out the right results for `setup`, and keeps them for every check until it is given another.
    pub fn work_out_answers(&mut self, setup: Setup) {
        self.answers.take_if(|(known, _)| *known != setup);
        if self.answers.is_none()
            && let Ok((problem, simulator)) = self.simulators.for_setup(&setup)
        {
            self.answers = simulator.work_out_answers(&problem).map(|answers| (setup, answers));
        }
    }

    /// Computes a job's values. `on_progress` is told the share that is done, from 0 to 1.
    pub fn check_values_now(&mut self, job: &Job, on_progress: &mut dyn FnMut(f64)) -> Measured {
        let answers = self.answers.clone().filter(|(setup, _)| *setup == job.project.setup);
        self.with_measurement(job, |measurement| {
            answers.into_iter().for_each(|(_, answers)| measurement.use_answers(answers));
            measurement.check_values(on_progress)
        })
    }

    /// Hands over a job's measurement, for its diagnosis and its profile. It is built only if it was not the
    /// last to be measured here. The error has the diagnostics of a job that does not build.
    pub fn take(&mut self, job: &Job) -> Result<Box<dyn Measurement>, Vec<Diagnostic>> {
        if let Some((_, measurement)) = self.last.take().filter(|(last, _)| last == job) {
            return Ok(measurement);
        }
        let (problem, simulator) = job.problem(self.simulators).map_err(|error| vec![error.into()])?;
        simulator.measure(&problem, job.source(), self.inputs, &mut self.stopwatch)
    }

    /// Hands over the measurement of the last job, if that built.
    pub fn take_last(&mut self) -> Option<Box<dyn Measurement>> {
        self.last.take().map(|(_, measurement)| measurement)
    }

    /// Takes one more step with a job's measurement, and keeps it. `step` gives what the program printed.
    fn with_measurement(&mut self, job: &Job, step: impl FnOnce(&mut dyn Measurement) -> String) -> Measured {
        let mut measurement = match self.take(job) {
            Ok(measurement) => measurement,
            Err(diagnostics) => return Measured::not_built(diagnostics),
        };
        let printed = step(&mut *measurement);
        let measured = Measured {
            verdict: measurement.verdict().clone(),
            has_values_to_check: measurement.has_values_to_check(),
            line_use: if self.wants_line_use { measurement.line_use() } else { Vec::new() },
            printed,
        };
        self.last = Some((job.clone(), measurement));
        measured
    }
}

impl RunsPython for InProcess {}

impl Host for InProcess {
    async fn measure(&mut self, job: &Job) -> Result<Measured, RunError> {
        Ok(self.measure_now(job))
    }

    async fn check_values(&mut self, job: &Job) -> Result<Measured, RunError> {
        Ok(self.check_values_now(job, &mut |_| {}))
    }
}
