//! Runs a project's Python with the system's interpreter.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Result, anyhow};
use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::Project;
use cyclelab_machine::Task;
use cyclelab_python::local::{Error, Interpreter};
use cyclelab_python::{Output, Request};
use cyclelab_run::{CaseRequest, RunError, RunsPython, read_own_task, report};
use cyclelab_source::Diagnostic;

use crate::files::read_task_file;
use crate::output;

/// How long the build that finds lines may take, unless `--lines` asks for it. It can be a hundred times
/// slower than the first.
const LINES_BUDGET: Duration = Duration::from_secs(15);

#[derive(clap::Args)]
#[command(next_help_heading = "Python")]
pub struct PythonOptions {
    /// Run Python that came in a link. There is no sandbox here, so read it first
    #[arg(long)]
    trust: bool,
    #[command(flatten)]
    interpreter: InterpreterOptions,
    /// Find each slot's line even after a slow build. It builds again, many times more slowly
    #[arg(long)]
    pub lines: bool,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Python")]
pub struct InterpreterOptions {
    /// The interpreter
    #[arg(long, value_name = "PROGRAM", env = "CYCLELAB_PYTHON", default_value = "python3")]
    python: String,
    /// Stop Python that takes longer than this
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    build_timeout: u64,
}

impl InterpreterOptions {
    pub fn interpreter(&self) -> Interpreter<'_> {
        Interpreter { program: &self.python, timeout: Duration::from_secs(self.build_timeout) }
    }
}

/// Lends Python to a step that has no use for a simulator.
pub struct PythonHost<'a> {
    pub options: &'a PythonOptions,
    /// The folder that the project's files lie in, if they came from one.
    pub home: Option<&'a Path>,
    pub is_from_link: bool,
    /// The task whose simulator answers a script's calls.
    pub task: &'static Task,
    /// Whether to keep back what Python prints, because it will be run again.
    pub is_quiet: bool,
}

impl RunsPython for PythonHost<'_> {
    async fn run_python(&mut self, request: Request<'_>) -> Result<Output, RunError> {
        self.run(request)
    }
}

impl PythonOptions {
    /// Lets Python take no longer than this.
    pub fn limit_seconds(&mut self, seconds: u64) {
        self.interpreter.build_timeout = self.interpreter.build_timeout.min(seconds);
    }

    /// Reads the description of a project's own task, if it has one, and says whether that task is sound. A link
    /// that is not trusted keeps the description that it came with.
    pub fn describe(&self, project: &mut Project, home: Option<&Path>, is_from_link: bool) -> Result<bool> {
        if is_from_link && !self.trust {
            return Ok(true);
        }
        let task = CATALOG.task(&project.setup.task)?;
        let mut host = PythonHost { options: self, home, is_from_link, task, is_quiet: true };
        Ok(pollster::block_on(read_own_task(&mut host, CATALOG, project, CaseRequest::FOR_DESCRIPTION))?
            .is_ok())
    }

    /// Makes a project of the task in a file, with its starter. It fails if the task is at fault.
    pub fn read_task(&self, path: &Path) -> Result<Project> {
        let mut project = Project::for_own_task(read_task_file(path)?, Vec::new())?;
        self.make_cases(&mut project, CaseRequest::FOR_DESCRIPTION)?;
        Ok(project)
    }

    /// Gives the JSON of the cases of a project's own task, if it has one. It fails if the task is at fault.
    pub fn make_cases(&self, project: &mut Project, wanted: CaseRequest) -> Result<Option<Arc<str>>> {
        let task = CATALOG.task(&project.setup.task)?;
        let mut host = PythonHost { options: self, home: None, is_from_link: false, task, is_quiet: true };
        pollster::block_on(read_own_task(&mut host, CATALOG, project, wanted))?.map_err(|fault| {
            output::tell(&report::diagnostics(project, &[*fault]));
            anyhow!("the task is at fault")
        })
    }
}

impl PythonHost<'_> {
    pub fn run(&self, request: Request) -> Result<Output, RunError> {
        let Self { options, home, .. } = *self;
        if self.is_from_link && !options.trust {
            let advice = "Open it in the app, which has a sandbox, or read it there and add --trust";
            return Err(RunError::Failed(format!(
                "this link holds Python, which would run as you, with no sandbox. {advice}"
            )));
        }
        let wants_lines = request.wants_lines;
        let mut interpreter = options.interpreter.interpreter();
        if wants_lines && !options.lines {
            interpreter.timeout = interpreter.timeout.min(LINES_BUDGET);
        }
        // The second build would print everything again.
        let print: fn(&str) = if wants_lines || self.is_quiet { |_| {} } else { output::tell };
        let simulator = SIMULATORS.of(self.task);
        match interpreter.run(request, home, print, |call| simulator.answer_script(call)) {
            Ok(output) => Ok(output),
            Err(_) if wants_lines => Err(RunError::Stopped),
            Err(ref error @ Error::TimedOut(_, ref places)) => {
                let error = Diagnostic::error("build-timeout", error.to_string())
                    .hint("If it is not in an endless loop, raise --build-timeout.");
                Ok(Output::failed(&error.at(places.clone())))
            }
            Err(error) => Err(RunError::Failed(error.to_string())),
        }
    }
}
