//! A worker's side of the calls for the tile machine.

use cyclelab_source::Diagnostic;
use cyclelab_tasks::tile::{self, Timed};
use cyclelab_tasks::{Outcome, Problem, Verdict};

use crate::{Checked, Job, Recorded, Session};

fn time(Job { project, python }: Job) -> Result<(Problem, Timed), Box<Verdict>> {
    let problem = Problem::new(&project.setup)
        .map_err(|message| Verdict::new(Outcome::NotBuilt, vec![Diagnostic::error("setup", message)]))?;
    let entry = project.entry();
    let recorded =
        python.map_or_else(|| tile::Recorded::from_file(entry), |output| output.recorded(&entry.name));
    problem.time(recorded).map(|timed| (problem, timed))
}

impl Session {
    pub(crate) fn time(&self, job: Job) -> Checked {
        match time(job) {
            Ok((problem, timed)) => {
                Checked { wants_values: problem.wants_values(&timed.verdict), ..timed.verdict.into() }
            }
            Err(verdict) => (*verdict).into(),
        }
    }

    pub(crate) fn verify(&self, job: Job) -> (Checked, String) {
        let (problem, mut timed) = match time(job) {
            Ok(timed) => timed,
            Err(verdict) => return ((*verdict).into(), String::new()),
        };
        let mut told = 0;
        let printed = problem.verify(&mut timed, &mut |share| {
            if std::mem::replace(&mut told, (share * 100.0) as u8) != told {
                (self.on_percent)(told);
            }
        });
        (timed.verdict.into(), printed)
    }

    pub(crate) fn record_tile(&mut self, id: u32, job: Job) -> Option<Recorded> {
        let (_, timed) = time(job).ok()?;
        self.inspector = None;
        Some(self.keep(id, Box::new(timed.into_profile()), Default::default()))
    }
}
