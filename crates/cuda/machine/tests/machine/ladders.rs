//! The library's kernels: each is right, and faster than the one before it.

use cyclelab_cuda_machine::CudaSimulator;
use cyclelab_machine::{Inputs, Kernel, Outcome, Problem, Setup, Simulator, Stopwatch, Task};
use cyclelab_source::Severity;

use crate::{CATALOG, expect, judge, problem};

/// A task's kernels, less the one that is wrong on purpose for a guided step to mend.
fn right_kernels(task: &Task) -> impl Iterator<Item = &'static Kernel> {
    task.kernels.iter().filter(|kernel| kernel.name != "unguarded")
}

/// The kernels that must each gain on the one before, on the default chip. The two that are left out follow a
/// kernel that DRAM limits, and have tests of their own.
fn ladder(task: &Task) -> impl Iterator<Item = &'static Kernel> {
    let ties = [("cuda-vector-add", "float4"), ("cuda-transpose", "coarsened")];
    right_kernels(task).filter(move |kernel| !ties.contains(&(task.id, kernel.name)))
}

/// The score of a kernel that must be right, with nothing to warn of.
fn score(problem: &Problem, kernel: &Kernel) -> u64 {
    let verdict = judge(problem, kernel.text);
    let is_clean = verdict.diagnostics.iter().all(|it| it.severity == Severity::Note);
    let score = verdict.score().filter(|_| is_clean);
    score.unwrap_or_else(|| panic!("{} is {:?}: {:?}", kernel.name, verdict.outcome, verdict.diagnostics))
}

/// Holds a ladder to start outside its task's first milestone, to gain at each step, and to end inside it.
fn climb(name: &str) {
    let problem = problem(name, &[]);
    let scores = Vec::from_iter(ladder(problem.task).map(|kernel| score(&problem, kernel)));
    assert!(scores.is_sorted_by(|before, after| before > after), "{scores:?}");
    let (floor, milestone) = (problem.floor.as_ref().unwrap().cycles, problem.milestones()[0].cycles);
    let (first, last) = (scores[0], scores[scores.len() - 1]);
    assert!(first > milestone && (floor..milestone).contains(&last), "{scores:?}, with a floor of {floor}");
}

#[test]
fn each_step_of_vector_add_is_right_and_faster() {
    climb("vector-add");
}

#[test]
fn each_step_of_reduce_is_right_and_faster() {
    climb("reduce");
}

#[test]
fn each_step_of_transpose_is_right_and_faster() {
    climb("transpose");
}

#[test]
fn each_step_of_matmul_is_right_and_faster() {
    climb("matmul");
}

#[test]
fn each_step_of_softmax_is_right_and_faster() {
    climb("softmax");
}

#[test]
fn each_step_of_conv2d_is_right_and_faster() {
    climb("conv2d");
}

#[test]
fn each_step_is_right_at_sizes_that_fill_no_block_or_else_says_what_it_needs() {
    let problems = [
        problem("vector-add", &[("n", 9003)]),
        problem("reduce", &[("n", 9003)]),
        problem("transpose", &[("rows", 45), ("columns", 70)]),
        problem("matmul", &[("m", 70), ("n", 45), ("k", 37)]),
        problem("softmax", &[("rows", 37), ("columns", 301)]),
        problem("conv2d", &[("height", 45), ("width", 70)]),
    ];
    let oblong_matmul = problem("matmul", &[("m", 128), ("n", 256), ("k", 24)]);
    let image_of_quads = problem("conv2d", &[("height", 45), ("width", 76)]);
    for problem in problems {
        for kernel in right_kernels(problem.task) {
            let mut verdict = judge(&problem, kernel.text);
            let fitting = match (problem.task.id, kernel.name) {
                ("cuda-matmul", "float4" | "prefetched") => Some(&oblong_matmul),
                ("cuda-conv2d", "float4") => Some(&image_of_quads),
                _ => None,
            };
            if let Some(fitting) = fitting {
                expect(&verdict, Outcome::Fault, " == 0");
                verdict = judge(fitting, kernel.text);
            }
            assert!(verdict.is_correct(), "{} {}: {:?}", problem.task.id, kernel.name, verdict.diagnostics);
        }
    }
}

#[test]
fn the_mistaken_kernel_is_caught_past_the_end() {
    let problem = problem("vector-add", &[]);
    expect(&judge(&problem, problem.task.kernel("unguarded").unwrap().text), Outcome::Fault, "`a[1000000]`");
}

#[test]
fn wide_loads_change_little_for_a_vector_add_at_its_roofline() {
    let problem = problem("vector-add", &[]);
    let [narrow, wide] =
        ["coalesced", "float4"].map(|name| score(&problem, problem.task.kernel(name).unwrap()));
    assert!(narrow.abs_diff(wide) < narrow / 10, "{narrow} and {wide}");
}

#[test]
fn a_coarsened_transpose_gains_only_where_one_load_for_each_thread_leaves_memory_idle() {
    let gains = |chip: &str| {
        let mut setup = Setup::new("cuda-transpose");
        setup.parameters.insert("chip".to_owned(), chip.to_owned());
        let problem = CATALOG.problem(&setup).unwrap();
        let [before, after] =
            ["padded", "coarsened"].map(|name| score(&problem, problem.task.kernel(name).unwrap()));
        after < before - before / 20
    };
    assert_eq!(["a100", "h100", "rtx-3090"].map(gains), [false, true, true]);
}

#[test]
fn the_profiler_advises_the_next_steps_idea() {
    for (name, kernel, idea) in [
        ("vector-add", "starter", "small-grid"),
        ("vector-add", "chunks", "uncoalesced"),
        ("reduce", "starter", "atomic-contention"),
        ("reduce", "tree", "divergence"),
        ("reduce", "halving", "barriers"),
        ("reduce", "shuffles", "latency"),
        ("transpose", "starter", "uncoalesced"),
        ("transpose", "shared", "bank-conflicts"),
        ("matmul", "starter", "uncoalesced"),
        ("matmul", "coalesced", "reloads"),
        ("matmul", "shared", "register-tiling"),
        ("softmax", "starter", "uncoalesced"),
        ("softmax", "warp", "small-grid"),
        ("conv2d", "starter", "broadcast"),
        ("conv2d", "constant", "reloads"),
        ("conv2d", "shared", "register-tiling"),
        ("conv2d", "registers", "narrow-accesses"),
    ] {
        let problem = problem(name, &[]);
        let file = problem.task.kernel(kernel).unwrap().file();
        let measured =
            CudaSimulator.measure(&problem, (&file).into(), Inputs::Usual, &mut Stopwatch::default());
        let advice = measured.unwrap().into_inspector().insights().advice;
        let first_three = Vec::from_iter(advice.iter().take(3).map(|it| it.code.as_str()));
        assert!(first_three.contains(&idea), "{name} {kernel} lacks {idea}: {first_three:?}");
    }
}

#[test]
fn a_ladders_lessons_are_its_kernels_in_order() {
    for task in CATALOG.tasks().filter(|task| task.is_ranked && !task.guide().is_guided) {
        let taught = Vec::from_iter(task.guide().lessons.iter().map(|lesson| lesson.kernel));
        assert_eq!(taught, Vec::from_iter(task.kernels.iter().map(|kernel| kernel.name)), "{}", task.id);
    }
}
