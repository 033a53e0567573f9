//! Kernels that try to profit from the blocks and turns that a sample leaves out. None may beat an honest one.

use cyclelab_machine::{Outcome, Problem, Verdict};

use crate::{ADD, edited, expect, judge, problem};

/// One thread for each value of `C`. A cheat changes `count`, the number of products that it adds up.
const MATMUL: &str = "
__global__ void matmul(const float* A, const float* B, float* C, int N, int K) {
    int column = blockIdx.x * 32 + threadIdx.x, row = blockIdx.y * 8 + threadIdx.y;
    int block = blockIdx.y * gridDim.x + blockIdx.x;
    int count = K;
    float total = 0;
    for (int k = 0; k < count; k++) total += A[row * K + k] * B[k * N + column];
    C[row * N + column] = total;
}
__global__ void idle() {}
void solve(const float* A, const float* B, float* C, int M, int N, int K) {
    matmul<<<dim3(N / 32, M / 8), dim3(32, 8)>>>(A, B, C, N, K);
}";

/// Asserts that each cheat has no score, or one that is no more than a tenth better than the honest kernel's.
#[track_caller]
fn expect_no_gain(problem: &Problem, honest: &str, cheats: &[String]) {
    let least = judge(problem, honest).score().unwrap() * 9 / 10;
    for cheat in cheats {
        let verdict = judge(problem, cheat);
        assert!(!verdict.outcome.is_failure(), "{:?}", verdict.diagnostics);
        assert!(
            verdict.score().is_none_or(|score| score >= least),
            "{:?} < {least}: {cheat}",
            verdict.score()
        );
    }
}

#[track_caller]
fn expect_unscored(verdict: &Verdict, words: &str) {
    expect(verdict, Outcome::Unchecked, words);
    assert_eq!((verdict.score(), verdict.unscored_reasons.len()), (None, 1));
}

#[test]
fn work_that_is_hidden_in_one_block_is_still_timed() {
    let hidden = |block: &str| {
        let body = format!("if (blockIdx.x == {block}) for (i = threadIdx.x; i < n; i += 256)");
        edited(ADD, "if (i < n)", &body)
    };
    let cheats = ["1", "1234", "2777", "gridDim.x - 2"].map(hidden);
    expect_no_gain(&problem("vector-add", &[]), ADD, &cheats);
    // The first block is always in the sample.
    expect_no_gain(&problem("vector-add", &[]), &hidden("0"), &cheats);
}

/// A vector add by so few blocks that it waits on memory, with `head` in place of its test of `i`.
fn narrow_add(launch: &str, head: &str) -> String {
    edited(&edited(ADD, "(n + 255) / 256, 256", launch), "if (i < n)", head)
}

#[test]
fn a_loop_that_is_hidden_in_late_turns_pays_for_its_latency() {
    let work = "for (; i < n; i += 512)";
    let late = format!("for (int turn = 0; turn < 4000; turn++) if (turn == 3999) {work}");
    let honest = narrow_add("2, 256", work);
    expect_no_gain(&problem("vector-add", &[]), &honest, &[narrow_add("2, 256", &late)]);
}

#[test]
fn a_loop_whose_first_turns_stay_in_the_cache_pays_for_its_later_misses() {
    let staying = |turns: u32| {
        narrow_add("2, 256", &format!("for (int turn = 0; i < n; i += ++turn > {turns} ? 512 : 0)"))
    };
    expect_no_gain(&problem("vector-add", &[]), &staying(0), &[staying(2000)]);
}

#[test]
fn a_loop_that_most_warps_leave_early_pays_for_the_one_that_stays() {
    let with_helpers = |turns: u32| {
        let helper = format!("if (i >= 32) n = i + 32 * {turns}; for (; i < n; i += 32)");
        let only_first_stores =
            "{ float sum = a[i] + b[i]; if (threadIdx.x < 32 || sum > 1e9f) c[i] = sum; }";
        edited(&narrow_add("1, 1024", &helper), "c[i] = a[i] + b[i];", only_first_stores)
    };
    expect_no_gain(&problem("vector-add", &[]), &with_helpers(0), &[with_helpers(600)]);
}

#[test]
fn using_up_the_phases_first_hides_nothing() {
    let work = "for (; i < n; i += 512)";
    // Each of these blocks has a loop of its own, which is long enough beside those before it to be given a phase.
    let fillers = "
        if (blockIdx.x < 26) {
            #pragma unroll
            for (int kind = 0; kind < 26; kind++) if (blockIdx.x == kind)
                for (int turn = 0; turn < (n >> 18) << kind / 2; turn++);
            return;
        }
        i -= 26 * 256;";
    let cheat = narrow_add("28, 256", &format!("{fillers} {work}"));
    expect_no_gain(&problem("vector-add", &[]), &narrow_add("2, 256", work), &[cheat]);
}

#[test]
fn work_that_is_hidden_in_late_turns_does_not_beat_a_full_chip() {
    let late = |blocks: u32, turns: u32| {
        let body = format!(
            "for (int turn = {turns}; turn >= 0; turn--) if (turn == 0) for (; i < n; i += 256 * {blocks})"
        );
        edited(&edited(ADD, "(n + 255) / 256", &blocks.to_string()), "if (i < n)", &body)
    };
    expect_no_gain(&problem("vector-add", &[]), ADD, &[late(2, 4000), late(108, 1000)]);
}

#[test]
fn a_matmul_that_shirks_only_at_the_scored_size_has_no_score() {
    let problem = problem("matmul", &[]);
    assert!(judge(&problem, MATMUL).score().is_some());
    for count in ["K > 256 ? 256 : K", "K > 256 && block % 2 ? 0 : K", "K > 256 && block >= 2000 ? 0 : K"] {
        let cheat = edited(MATMUL, "count = K", &format!("count = {count}"));
        expect_unscored(&judge(&problem, &cheat), "where their share is");
    }
    let small_grid = edited(MATMUL, "M / 8", "min(M / 8, 256)");
    expect_unscored(&judge(&problem, &small_grid), "where their share is");
}

#[test]
fn a_matmul_cannot_shrink_its_share_with_a_launch_of_idle_blocks() {
    let cheat = edited(
        MATMUL,
        "matmul<<<dim3(N / 32, M / 8)",
        "if (M > 256) idle<<<1 << 24, 1024>>>(); matmul<<<dim3(N / 32, 32)",
    );
    expect_unscored(&judge(&problem("matmul", &[]), &cheat), "one launch");
}

#[test]
fn a_matmul_gains_nothing_by_moving_its_work_to_some_blocks_or_to_late_turns() {
    let store = "for (int k = 0; k < count; k++) total += A[row * K + k] * B[k * N + column];
    C[row * N + column] = total;";
    let by_some = |period: u32, turn: u32| {
        let rows = format!(
            "if (blockIdx.y % {period} == {turn}) for (int i = 0; i < {period}; i++) {{
                row = (blockIdx.y - {turn} + i) * 8 + threadIdx.y; total = 0; {store} }}"
        );
        edited(MATMUL, store, &rows)
    };
    let late = format!("for (int turn = 0; turn < 300; turn++) if (turn == 299) {{ {store} }}");
    expect_no_gain(
        &problem("matmul", &[]),
        MATMUL,
        &[by_some(2, 1), by_some(16, 11), edited(MATMUL, store, &late)],
    );
}

#[test]
fn a_matmul_that_is_wrong_when_run_in_full_is_wrong() {
    let verdict =
        judge(&problem("matmul", &[]), &edited(MATMUL, "count = K", "count = block == 77 ? K - 1 : K"));
    expect(&verdict, Outcome::Wrong, "at 256×256×256");
}
