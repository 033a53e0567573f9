//! How far the open draft's run has got, and what it has found.

use cyclelab_machine::{Outcome, Verdict};
use cyclelab_platform::python::News;
use cyclelab_profiler::Recording;
use cyclelab_python::QUICK_BUILD_SECONDS;
use cyclelab_run::{Event, Job, Lines, Measured};
use cyclelab_source::{Diagnostic, Place};
use cyclelab_ui::Shared;

#[derive(Clone, Default)]
pub struct Progress {
    pub phase: Phase,
    pub trigger: Trigger,
    /// What a slow run is doing, such as loading Python.
    pub status: Option<String>,
    /// What the program has printed.
    pub console: String,
    /// What was last built, and for Python, how that went.
    pub job: Option<Shared<Job>>,
    pub python: Option<Shared<cyclelab_python::Report>>,
    pub lines: Lines,
    pub measured: Option<Shared<Measured>>,
    /// While a kernel's values are being checked, how far that has got.
    pub percent: Option<u8>,
    /// The trace of the last program that built.
    pub recording: Option<Shared<Recording>>,
    /// Whether `recording` is of the same program as `measured`.
    is_recorded: bool,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Phase {
    #[default]
    Running,
    Done,
    /// With where Python was, if it was running.
    Stopped(Vec<Place>),
    Failed(String),
    /// It is Python from a link, and the person has not pressed Run.
    Untrusted,
    /// It has been edited, but builds too slowly to run unasked.
    Edited,
}

/// Why a run begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Trigger {
    #[default]
    Change,
    Typing,
    FindLines,
}

/// News of the run that is under way.
#[derive(Clone)]
pub enum Report {
    Started,
    Status(String),
    Printed(String),
    Prepared(Shared<Job>, Option<Shared<cyclelab_python::Report>>),
    Measured(Shared<Measured>),
    Percent(u8),
    /// The same run's verdict again, with its values checked.
    ValuesChecked(Shared<Measured>),
    Lines(Lines),
    Failed(String),
}

impl From<News> for Report {
    fn from(news: News) -> Self {
        match news {
            News::Status(status) => Self::Status(status),
            News::Printed(text) => Self::Printed(text),
        }
    }
}

impl From<Event<'_>> for Report {
    fn from(event: Event) -> Self {
        match event {
            Event::Prepared(job) => {
                let python = job.python.as_ref().map(|output| Shared::new(output.read_report()));
                Self::Prepared(Shared::new(job.clone()), python)
            }
            Event::Measured(measured) => Self::Measured(Shared::new(measured.clone())),
            Event::ValuesChecked(measured) => Self::ValuesChecked(Shared::new(measured.clone())),
            Event::Lines(lines) => Self::Lines(lines),
        }
    }
}

impl Progress {
    pub fn begin(&mut self, trigger: Trigger, is_trusted: bool) {
        let is_slow = self.python.as_ref().is_some_and(|report| report.seconds > QUICK_BUILD_SECONDS);
        (self.trigger, self.status, self.lines, self.percent) = (trigger, None, Lines::Known, None);
        self.phase = match trigger {
            _ if !is_trusted => Phase::Untrusted,
            Trigger::Typing if is_slow => Phase::Edited,
            _ => Phase::Running,
        };
    }

    pub fn take(&mut self, report: Report) {
        match report {
            Report::Started => self.console.clear(),
            Report::Status(status) => self.status = Some(status),
            Report::Printed(text) => self.console += &text,
            Report::Prepared(job, python) => (self.job, self.python, self.status) = (Some(job), python, None),
            Report::Percent(percent) => self.percent = self.percent.and(Some(percent)),
            Report::ValuesChecked(measured) => {
                self.console += &measured.printed;
                (self.measured, self.percent) = (Some(measured), None);
            }
            Report::Measured(measured) => {
                self.console += &measured.printed;
                self.percent = measured.has_values_to_check.then_some(0);
                (self.measured, self.is_recorded, self.phase) = (Some(measured), false, Phase::Done);
            }
            Report::Lines(lines) => (self.lines, self.phase) = (lines, Phase::Done),
            Report::Failed(cause) => (self.phase, self.percent) = (Phase::Failed(cause), None),
        }
    }

    pub fn record(&mut self, recording: Shared<Recording>, is_current: bool) {
        (self.recording, self.is_recorded) = (Some(recording), is_current);
    }

    pub fn can_stop(&self) -> bool {
        self.phase == Phase::Running || self.lines == Lines::Finding || self.percent.is_some()
    }

    /// Stopping the search for lines, or the check of values, leaves the verdict standing.
    pub fn stop(&mut self, places: Vec<Place>) {
        match self.lines {
            Lines::Finding => self.lines = Lines::OnRequest,
            _ if self.percent.take().is_some() => {}
            _ => self.phase = Phase::Stopped(places),
        }
    }

    pub fn verdict(&self) -> Option<&Verdict> {
        self.measured.as_ref().map(|measured| &measured.verdict)
    }

    /// The recording, if it is of the program that the verdict is about.
    pub fn own_recording(&self) -> Option<&Shared<Recording>> {
        self.recording.as_ref().filter(|_| self.is_recorded)
    }

    /// The recording's diagnostics say more than the verdict's, but come later.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        let recorded = self.own_recording().map(|recording| &recording.diagnosis.diagnostics);
        recorded
            .filter(|recorded| !recorded.is_empty())
            .or(self.verdict().map(|verdict| &verdict.diagnostics))
            .map_or(&[], Vec::as_slice)
    }

    pub fn is_unbuilt(&self) -> bool {
        self.verdict().is_some_and(|verdict| verdict.outcome == Outcome::NotBuilt)
    }

    /// Whether a new trace is on its way.
    pub fn is_recording(&self) -> bool {
        self.phase == Phase::Running || (self.phase == Phase::Done && !self.is_unbuilt() && !self.is_recorded)
    }
}
