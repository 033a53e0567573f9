//! How long the tile machine takes to time a kernel.

use std::time::Instant;

use anyhow::{Result, ensure};
use cyclelab_bench::median;
use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::Project;
use cyclelab_machine::Verdict;
use cyclelab_neuron::Program;
use cyclelab_neuron_machine::Depth;
use cyclelab_run::{InProcess, Job};

use crate::table::{Target, row};

/// A library kernel that has been recorded on its timed shape.
pub struct Kernel(Job);

impl Kernel {
    pub fn record(task: &str, name: &str, knobs: &[(&str, &str)]) -> Result<Self> {
        let mut project = Project::from_library(SIMULATORS, task, name, knobs)?;
        Depth::Timing.apply(&mut project.setup);
        let output = crate::python::run(&CATALOG.problem(&project.setup)?, &project.files, None)?;
        Ok(Self(Job { python: Some(output), ..Job::new(project) }))
    }

    pub fn json(&self) -> &str {
        self.0.python.as_ref().map_or("", |output| &output.program)
    }

    pub fn verdict(&self) -> Result<Verdict> {
        let verdict = InProcess::new(SIMULATORS).measure_now(&self.0).verdict;
        ensure!(verdict.cycles.is_some(), "{:?}", verdict.diagnostics);
        Ok(verdict)
    }

    /// From JSON to the verdict with its warnings: the seconds, and the operations.
    fn measure(&self) -> Result<(f64, f64)> {
        let once = |_| {
            let started = Instant::now();
            self.verdict().map(|_| started.elapsed().as_secs_f64())
        };
        let operations = Program::from_json("kernel", self.json())?.operation_count();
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
        Target::Under(30.0),
    );
    let growth = (large.0 / large.1) / (small.0 / small.1);
    row(&format!("Time for each operation at {}, over that", large.1), growth, "×", Target::Under(1.5));
    Ok(())
}
