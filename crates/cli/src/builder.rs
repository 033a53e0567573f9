//! Builds a project, and times it.

use std::time::{Duration, Instant};

use anyhow::Result;
use cyclelab_formats::Project;
use cyclelab_source::Language;
use cyclelab_tasks::{Built, Problem};

pub struct Timed {
    pub built: Built,
    /// Expanding bundle text.
    pub build: Duration,
    /// Reading JSON.
    pub load: Duration,
}

pub fn build(project: &Project, problem: &Problem) -> Result<Timed> {
    let started = Instant::now();
    let built = cyclelab_tasks::build(project.entry(), &problem.machine, &problem.constants());
    Ok(match project.language() {
        Language::Literal => Timed { built, build: Duration::ZERO, load: started.elapsed() },
        _ => Timed { built, build: started.elapsed(), load: Duration::ZERO },
    })
}
