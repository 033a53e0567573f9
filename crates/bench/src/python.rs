//! Runs a workload's Python.

use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use cyclelab_catalog::CATALOG;
use cyclelab_machine::Problem;
use cyclelab_python::local::Interpreter;
use cyclelab_python::{Output, Request};
use cyclelab_source::File;

/// Runs `files` for `problem`, where they lie in `home` or else in a temporary folder.
pub fn run(problem: &Problem, files: &[File], home: Option<&Path>) -> Result<Output> {
    let driver =
        CATALOG.machine_of(problem.task).python_driver(problem).context("the machine takes no Python")?;
    let python = Interpreter { program: "python3", timeout: Duration::from_secs(900) };
    Ok(python.run(Request::new(driver, files, &Default::default()), home, |_| {}, |_| Vec::new())?)
}
