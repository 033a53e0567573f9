//! What right, wrong and unusable programs are told.

use cyclelab_cuda_machine::{Cuda, CudaSimulator};
use cyclelab_machine::{Inputs, Machine, Outcome, Simulator, Stopwatch, Value};
use cyclelab_source::File;

use crate::{ADD, CATALOG, edited, expect, judge, problem, run};

#[test]
fn every_starter_is_right_at_a_size_that_is_neither_round_nor_square() {
    for task in Cuda.tasks().iter().filter(|task| task.is_ranked) {
        let sizes = Vec::from_iter(task.parameters[1..].iter().map(|it| it.name).zip([77, 45, 19]));
        let verdict = judge(&problem(&task.id["cuda-".len()..], &sizes), task.kernels[0].text);
        expect(&verdict, Outcome::Correct, "");
        assert!(verdict.score().is_none() && verdict.modelled.is_some(), "{}", task.id);
    }
}

#[test]
fn a_score_is_the_same_for_every_seed_and_is_above_the_physical_limit() {
    let mut problem = problem("vector-add", &[]);
    let score = judge(&problem, ADD).score().unwrap();
    assert!(score > problem.floor.as_ref().unwrap().physical_limit.unwrap());
    problem.setup.seed += 1;
    assert_eq!(judge(&problem, ADD).score(), Some(score));
}

#[test]
fn one_wrong_value_is_found_and_named() {
    let problem = problem("vector-add", &[("n", 100_000)]);
    let verdict = judge(&problem, &edited(ADD, "i < n", "i < n && i != 77777"));
    expect(&verdict, Outcome::Wrong, "1 of 100,000 values is wrong: `c[77777]` is 0.0");
    expect(&verdict, Outcome::Wrong, "Nothing writes it");
    assert_eq!(verdict.pictures().next().unwrap().cells.iter().filter(|&&shade| shade > 0).count(), 1);
}

#[test]
fn a_mistake_in_the_last_block_is_a_fault_at_its_line() {
    let verdict = judge(&problem("vector-add", &[]), &edited(ADD, "if (i < n)", ""));
    assert_eq!((verdict.outcome, verdict.diagnostics[0].place().unwrap().line), (Outcome::Fault, 4));
}

#[test]
fn a_light_workload_has_its_verdict_at_once_and_a_heavy_one_has_only_its_time() {
    let file = File::from_text("add.cu", ADD);
    for (n, outcome) in [(1_000_000, Outcome::Correct), (2_000_000, Outcome::Unchecked)] {
        let problem = problem("vector-add", &[("n", n)]);
        let measured = CudaSimulator
            .measure(&problem, (&file).into(), Inputs::Usual, &mut Stopwatch::default())
            .unwrap();
        assert_eq!(measured.verdict().outcome, outcome);
        assert_eq!(measured.has_values_to_check(), outcome == Outcome::Unchecked);
        assert!(measured.verdict().modelled.is_some());
    }
}

#[test]
fn a_softmax_must_subtract_its_maximum() {
    let source = "
        __global__ void softmax(const float* in, float* out, int columns) {
            float total = 0;
            for (int i = 0; i < columns; i++) total += expf(in[threadIdx.x * columns + i]);
            for (int i = 0; i < columns; i++) out[threadIdx.x * columns + i] = expf(in[threadIdx.x * columns + i]) / total;
        }
        void solve(const float* in, float* out, int rows, int columns) { softmax<<<1, rows>>>(in, out, columns); }";
    let verdict = judge(&problem("softmax", &[("rows", 8), ("columns", 64)]), source);
    expect(&verdict, Outcome::Wrong, "Look for an overflow");
}

#[test]
fn a_solve_that_cannot_be_called_is_told_its_signature() {
    let problem = problem("vector-add", &[]);
    for source in [
        "void solve(float* a, float* b, float* c) {}",
        "void solve(const int* a, const float* b, float* c, int n) {}",
        "void solve(float* a, float* b, float* c, float n) {}",
        "int main() {}",
    ] {
        let signature = "void solve(const float* a, const float* b, float* c, int n)";
        expect(&judge(&problem, source), Outcome::NotBuilt, signature);
    }
}

#[test]
fn what_solve_prints_is_given_once() {
    let source = edited(ADD, "    add<<<", "printf(\"n is %d\\n\", n); add<<<");
    assert_eq!(run(&problem("vector-add", &[("n", 9)]), &source).1, "n is 9\n");
}

#[test]
fn any_program_runs_from_main_and_its_exit_status_counts() {
    let mut problem = problem("custom", &[]);
    let starter = problem.task.kernels[0].text;
    let (verdict, printed) = run(&problem, starter);
    assert_eq!((verdict.outcome, printed.as_str()), (Outcome::Unchecked, "0 of 65536 values are wrong\n"));
    expect(&judge(&problem, &edited(starter, "*= factor", "+= factor")), Outcome::Fault, "status 1");
    expect(&judge(&problem, "int main() {}"), Outcome::Unchecked, "launches no kernel");

    problem.setup.settings.insert("launch".to_owned(), Value::Number(2));
    let verdict = judge(&CATALOG.problem(&problem.setup).unwrap(), starter);
    expect(&verdict, Outcome::Unchecked, "there is no launch 2 to profile");
}
