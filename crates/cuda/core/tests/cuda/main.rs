//! Tests of the modelled GPU, through whole CUDA programs.

mod counts;
mod programs;
mod random_programs;
mod timing;

use cyclelab_cuda::{CHIPS, Coverage, Options, Run};
use cyclelab_cuda_lang::{Sources, build};
use cyclelab_source::File;
use cyclelab_trace::Insights;

fn run_with(text: &str, chip: &str, coverage: Coverage) -> Run {
    let chip = CHIPS.iter().find(|it| it.name == chip).unwrap();
    let sources =
        Sources { entry: &File::from_text("test.cu", text), headers: &[], architecture: chip.architecture };
    let (program, _) = build(sources, "main").unwrap_or_else(|errors| panic!("{errors:?} in\n{text}"));
    cyclelab_cuda::run(
        &program,
        &Options { chip, arguments: Vec::new(), coverage, profiled_launch: 0, is_judged: false },
    )
}

fn run(text: &str) -> Run {
    run_with(text, "a100", Coverage::Full)
}

fn insights(run: Run) -> Insights {
    assert!(run.findings.is_empty(), "{:?}", run.findings);
    run.profile.unwrap().into_inspector().insights()
}
