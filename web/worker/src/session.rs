//! One worker's state, and its side of the calls that run a program.

use cyclelab_machine::{Setup, Simulators};
use cyclelab_run::{InProcess, Job, Measured};

use crate::Recorded;
use crate::recording::Recording;

/// All that a worker remembers between calls.
pub struct Session {
    pub(crate) steps: InProcess,
    on_percent: fn(u8),
    pub(crate) recording: Option<Recording>,
}

impl Session {
    /// `on_percent` hears how far a check of values has got.
    pub fn new(simulators: Simulators, on_percent: fn(u8)) -> Self {
        let mut steps = InProcess::new(simulators);
        steps.wants_line_use = true;
        Self { steps, on_percent, recording: None }
    }

    pub(crate) fn measure(&mut self, job: Job) -> Measured {
        self.steps.measure_now(&job)
    }

    pub(crate) fn work_out_answers(&mut self, setup: Setup) {
        self.steps.work_out_answers(setup);
    }

    pub(crate) fn check_values(&mut self, job: Job) -> Measured {
        let mut told = 0;
        self.steps.check_values_now(&job, &mut |share| {
            let percent = (share * 100.0) as u8;
            if std::mem::replace(&mut told, percent) != percent {
                (self.on_percent)(percent);
            }
        })
    }

    pub(crate) fn record(&mut self, id: u32, job: Job, _is_correct: bool) -> Option<Recorded> {
        let measurement = self.steps.take(&job).ok()?;
        // A trace takes much memory, so the last one goes before the next is made.
        self.recording = None;
        let diagnosis = measurement.diagnose();
        Some(self.keep(id, measurement.into_inspector(), job.project.files, diagnosis))
    }
}
