//! How long the tile machine takes to time a kernel.

use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use cyclelab_bench::median;
use cyclelab_formats::Project;
use cyclelab_python::local::Interpreter;
use cyclelab_python::{Output, Request};
use cyclelab_tasks::{Depth, Problem, Verdict};

use crate::table::{Target, row};

/// A library kernel that has been recorded on its timed shape.
pub struct Kernel {
    problem: Problem,
    output: Output,
}

impl Kernel {
    pub fn record(task: &str, name: &str, knobs: &[(&str, &str)]) -> Result<Self> {
        let project = cyclelab_tasks::find(task).and_then(|task| Project::from_library(task, name, knobs));
        let mut project = project.map_err(|error| anyhow!(error))?;
        project.setup.depth = Depth::Timing;
        let problem = Problem::new(&project.setup).map_err(|error| anyhow!(error))?;
        let python = Interpreter { program: "python3", timeout: Duration::from_secs(900) };
        let output = python.run(
            Request::new(&problem, &project.files, &project.env, ""),
            &project.files,
            None,
            |_| {},
        )?;
        Ok(Self { problem, output })
    }

    pub fn json(&self) -> &str {
        self.output.timed_program()
    }

    pub fn verdict(&self) -> Result<Verdict> {
        let timed = self.problem.time(self.output.recorded("kernel"));
        timed.map(|timed| timed.verdict).map_err(|verdict| anyhow!("{:?}", verdict.diagnostics))
    }

    /// From JSON to the verdict with its warnings: the seconds, and the operations.
    fn measure(&self) -> Result<(f64, f64)> {
        let once = |_| {
            let started = Instant::now();
            self.verdict().map(|_| started.elapsed().as_secs_f64())
        };
        let operations = self.output.recorded("kernel").programs[0].operation_count();
        Ok((median((0..7).map(once).collect::<Result<_>>()?), operations as f64))
    }
}

pub fn timing() -> Result<()> {
    let measure =
        |k| Kernel::record("matmul", "one-tile", &[("m", "8192"), ("n", "8192"), ("k", k)])?.measure();
    let (small, large) = (measure("1280")?, measure("12800")?);
    row(
        &format!("Load and time a tile program of {} operations, native", small.1),
        small.0 * 1e3,
        " ms",
        Target::Under(50.0),
    );
    let growth = (large.0 / large.1) / (small.0 / small.1);
    row(&format!("Time for each operation at {}, over that", large.1), growth, "×", Target::Under(1.5));
    Ok(())
}
