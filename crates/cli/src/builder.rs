//! Builds a project in any language, and times it.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use cyclelab_python::local::{Error, Interpreter};
use cyclelab_python::{Output, QUICK_BUILD_SECONDS, Request};
use cyclelab_source::{Diagnostic, Language};
use cyclelab_tasks::Built;

use crate::input::Loaded;
use crate::output;

#[derive(clap::Args)]
#[command(next_help_heading = "Python")]
pub struct Builder {
    /// Run Python that came in a link. There is no sandbox here, so read it first
    #[arg(long)]
    trust: bool,
    /// The interpreter
    #[arg(long, value_name = "PROGRAM", env = "CYCLELAB_PYTHON", default_value = "python3")]
    python: String,
    /// Stop a solution that takes longer than this to build
    #[arg(long, value_name = "SECONDS", default_value_t = 900)]
    build_timeout: u64,
    /// Find each slot's line even after a slow build. It builds again, several times more slowly
    #[arg(long)]
    lines: bool,
}

pub struct Timed {
    pub built: Built,
    /// Expanding bundle text, or running Python.
    pub build: Duration,
    /// Reading JSON.
    pub load: Duration,
    python: Option<Output>,
}

impl Builder {
    pub fn build(&self, loaded: &Loaded) -> Result<Timed> {
        let Loaded { project, problem, .. } = loaded;
        let started = Instant::now();
        if project.language() != Language::Python {
            let built = cyclelab_tasks::build(project.entry(), &problem.machine, &problem.constants());
            let (build, load) = if project.language() == Language::Literal {
                (Duration::ZERO, started.elapsed())
            } else {
                (started.elapsed(), Duration::ZERO)
            };
            return Ok(Timed { built, build, load, python: None });
        }
        let advice = "Open it in the app, which has a sandbox, or read it there and add --trust";
        ensure!(
            self.trust || !loaded.is_from_link,
            "this link holds Python, which would run as you, with no sandbox. {advice}"
        );
        match self.run_python(loaded, false) {
            Ok(output) => {
                let build = started.elapsed();
                let built = output.build(&project.entry().name, &problem.machine);
                Ok(Timed { built, build, load: started.elapsed() - build, python: Some(output) })
            }
            Err(error @ Error::TimedOut(_)) => {
                let error = Diagnostic::error("build-timeout", error.to_string())
                    .hint("If it is not in an endless loop, raise --build-timeout.");
                Ok(Timed {
                    built: Built { program: None, diagnostics: vec![error] },
                    build: started.elapsed(),
                    load: Duration::ZERO,
                    python: None,
                })
            }
            Err(error) => Err(error.into()),
        }
    }

    /// The same program again with its Python lines, if they are worth a second build and can be had.
    pub fn with_lines(&self, loaded: &Loaded, first: &Timed, are_useful: bool) -> Option<Built> {
        let first = first.python.as_ref()?;
        let is_worth_it = self.lines || (are_useful && first.read_report().seconds <= QUICK_BUILD_SECONDS);
        let second = is_worth_it
            .then(|| self.run_python(loaded, true).ok())
            .flatten()
            .filter(|second| second.program == first.program)?;
        Some(second.build(&loaded.project.entry().name, &loaded.problem.machine))
    }

    fn run_python(
        &self,
        Loaded { project, problem, home, .. }: &Loaded,
        wants_lines: bool,
    ) -> Result<Output, Error> {
        let mut request = Request::new(problem, &project.files, &project.env, "");
        request.wants_lines = wants_lines;
        let interpreter =
            Interpreter { program: &self.python, timeout: Duration::from_secs(self.build_timeout) };
        interpreter.run(
            request,
            &project.files,
            home.as_deref(),
            if wants_lines { |_| {} } else { output::tell },
        )
    }
}
