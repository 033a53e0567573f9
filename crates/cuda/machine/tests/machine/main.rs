//! The CUDA machine through its two traits, as the pipeline uses it.

mod cheats;
mod ladders;
mod own_tasks;
mod tools;
mod verdicts;

use cyclelab_cuda_machine::{Cuda, CudaSimulator};
use cyclelab_machine::{Catalog, Inputs, Outcome, Problem, Setup, Simulator, Stopwatch, Verdict};
use cyclelab_source::File;

static CATALOG: Catalog = Catalog(&[&Cuda]);

/// A problem of the task `cuda-NAME`, with some of its parameters set.
fn problem(name: &str, parameters: &[(&str, u32)]) -> Problem {
    let mut setup = Setup::new(&format!("cuda-{name}"));
    setup.parameters.extend(parameters.iter().map(|(name, value)| ((*name).to_owned(), value.to_string())));
    CATALOG.problem(&setup).unwrap()
}

/// The final verdict on a program, with what it printed.
fn run(problem: &Problem, source: &str) -> (Verdict, String) {
    let file = File::from_text("test.cu", source);
    match CudaSimulator.measure(problem, (&file).into(), Inputs::Usual, &mut Stopwatch::default()) {
        Ok(mut measurement) => {
            let mut printed = measurement.printed();
            if measurement.has_values_to_check() {
                printed += &measurement.check_values(&mut |_| {});
            }
            (measurement.verdict().clone(), printed)
        }
        Err(diagnostics) => (Verdict::new(Outcome::NotBuilt, diagnostics), String::new()),
    }
}

fn judge(problem: &Problem, source: &str) -> Verdict {
    run(problem, source).0
}

/// Asserts a verdict's outcome, and that its first diagnostic has some words.
#[track_caller]
fn expect(verdict: &Verdict, outcome: Outcome, words: &str) {
    let first = verdict.diagnostics.first().map(|first| first.with_hint()).unwrap_or_default();
    assert!(verdict.outcome == outcome && first.contains(words), "{:?}: {first}", verdict.outcome);
}

/// `source` with the one place that has `old` changed.
#[track_caller]
fn edited(source: &str, old: &str, new: &str) -> String {
    assert_eq!(source.matches(old).count(), 1, "{old}");
    source.replace(old, new)
}

const ADD: &str = "
__global__ void add(const float* a, const float* b, float* c, int n) {
    int i = blockIdx.x * 256 + threadIdx.x;
    if (i < n) c[i] = a[i] + b[i];
}
void solve(const float* a, const float* b, float* c, int n) {
    add<<<(n + 255) / 256, 256>>>(a, b, c, n);
}";
