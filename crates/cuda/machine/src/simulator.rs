//! The GPU's side of the [`Simulator`] trait.

use cyclelab_cuda::{Coverage, Profile};
use cyclelab_machine::{
    Inputs, Machine, Measurement, Outcome, Problem, Simulator, Source, Stage, Stopwatch, ToolError, Verdict,
    Written,
};
use cyclelab_source::{Diagnostic, File, Language};
use cyclelab_trace::Inspector;

use crate::build::Built;
use crate::report::Report;
use crate::trial::{Trial, options};
use crate::verify::{first_report, verify};
use crate::{Cuda, canonical, constants, headers};

/// Builds CUDA programs, models their time, and checks their values.
pub struct CudaSimulator;

impl Simulator for CudaSimulator {
    fn machine(&self) -> &'static dyn Machine {
        &Cuda
    }

    fn measure(
        &self,
        problem: &Problem,
        source: Source,
        _: Inputs,
        stopwatch: &mut Stopwatch,
    ) -> Result<Box<dyn Measurement>, Vec<Diagnostic>> {
        let built = stopwatch.time(Stage::Build, || Built::new(problem, source))?;
        let trial = Trial::scored(problem);
        let report = stopwatch.time(Stage::Simulate, || match &trial {
            Some(trial) => first_report(problem, &built, trial),
            // A program's own host code reads its results, so every block is run at once.
            None => {
                let run = cyclelab_cuda::run(&built.program, &options(problem, Coverage::Full));
                Report::of_main(problem, &built, run)
            }
        });
        let has_values_to_check = trial.is_some() && report.verdict.outcome == Outcome::Unchecked;
        Ok(Box::new(CudaMeasurement { problem: problem.clone(), built, report, has_values_to_check }))
    }

    fn check_builds(&self, problem: &Problem, source: Source) -> Result<(), Vec<Diagnostic>> {
        Built::new(problem, source).map(drop)
    }

    fn convert(&self, problem: &Problem, source: Source, _: Language, _: bool) -> Result<Written, ToolError> {
        let Built { program, warnings } = Built::new(problem, source).map_err(ToolError::NotBuilt)?;
        Ok(Written { text: headers::inlined(source, &program.files)?, warnings })
    }

    fn constants<'a>(&self, file: &'a File) -> Vec<(&'a str, &'a str)> {
        file.text().map(|text| constants::constants(text)).unwrap_or_default()
    }

    fn with_constant(&self, file: &File, name: &str, value: &str) -> Option<String> {
        constants::with_constant(file.text()?, name, value)
    }

    fn canonical_form(&self, _: &Problem, file: &File) -> Option<Vec<u8>> {
        Some(canonical::canonical_form(file.text()?))
    }
}

struct CudaMeasurement {
    problem: Problem,
    built: Built,
    report: Report,
    has_values_to_check: bool,
}

impl Measurement for CudaMeasurement {
    fn verdict(&self) -> &Verdict {
        &self.report.verdict
    }

    fn printed(&self) -> String {
        if self.has_values_to_check { String::new() } else { self.report.printed.clone() }
    }

    fn has_values_to_check(&self) -> bool {
        self.has_values_to_check
    }

    fn check_values(&mut self, on_progress: &mut dyn FnMut(f64)) -> String {
        if std::mem::take(&mut self.has_values_to_check) {
            verify(&self.problem, &self.built, &mut self.report, on_progress);
        }
        self.printed()
    }

    fn into_inspector(self: Box<Self>) -> Box<dyn Inspector> {
        self.report.profile.map_or_else(Profile::empty_inspector, Profile::into_inspector)
    }
}
