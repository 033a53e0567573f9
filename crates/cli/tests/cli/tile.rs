//! NKI kernels, from their Python to a verdict.

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_machine::{Inputs, Setup, Stopwatch};
use cyclelab_run::judge;
use cyclelab_source::File;
use cyclelab_trace::Summary;
use serde_json::{Value, json};

use crate::{Folder, assert_fields, assert_mentions};

fn library(task: &str, kernel: &str) -> Folder {
    let folder = Folder::new();
    folder.expect(&format!("new {task} --kernel {kernel} --out k.py"), 0);
    folder
}

pub fn edited(task: &str, kernel: &str, old: &str, new: &str) -> Folder {
    let folder = library(task, kernel);
    let text = folder.read("k.py");
    assert!(text.contains(old), "{old}");
    folder.write("k.py", text.replace(old, new));
    folder
}

pub fn line_of(folder: &Folder, diagnostic: &Value) -> String {
    folder.read("k.py").lines().nth(diagnostic["line"].as_u64().unwrap() as usize - 1).unwrap().to_owned()
}

#[test]
fn each_mistake_gets_its_diagnostic_on_its_line() {
    let (source, folder, mut function) = (include_str!("../kernels/mistakes.py"), Folder::new(), "");
    folder.write("k.py", source);
    let mut failures = Vec::new();
    for (number, line) in (1..).zip(source.lines()) {
        function = line.strip_prefix("def ").and_then(|rest| rest.split('(').next()).unwrap_or(function);
        let Some((kind, text)) = line.split_once("  # ").and_then(|(_, comment)| comment.split_once(": "))
        else {
            continue;
        };
        let chip = if function.starts_with("trn2") { "trn2" } else { "trn1" };
        let ran = folder.run(&format!(
            "run k.py --input 256x1024 --function {function} --chip {chip} --timing-only --json"
        ));
        let found = &serde_json::from_str::<Value>(&ran.stdout).unwrap()["diagnostics"][0];
        let field = |name: &str| found[name].as_str().unwrap_or_default();
        let is_right =
            format!("{} {}", field("severity"), field("code")) == kind && field("message").contains(text);
        if !is_right || found["line"] != number || ran.status != i32::from(kind.starts_with("error")) {
            failures.push(format!("{function}, line {number}: {found}"));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn a_script_gets_numpys_values_its_prints_and_its_time() {
    let (source, folder) = (include_str!("../kernels/values.py"), Folder::new());
    let ran = folder.write("k.py", source).expect("run k.py --task custom --json", 0);
    assert_eq!(ran.stderr.matches("passed ").count(), source.matches("\n@gives").count());
    assert!(ran.stderr.contains("turned (2, 2) fp32\n[2.0 2.0]\n[2.0 2.0]"), "{}", ran.stderr);
    let told: f64 = ran.stderr.rsplit(' ').next().unwrap().trim().parse().unwrap();
    let result: Value = serde_json::from_str(&ran.stdout).unwrap();
    assert!((result["microseconds"].as_f64().unwrap() - told).abs() < 1e-6);
}

#[test]
fn an_operation_outside_a_kernel_and_a_missing_kernel_are_named() {
    let import = "import neuronxcc.nki.language as nl\nimport tqdm, pdb\n";
    let cases = [
        ("nl.zeros((1, 1), nl.float32)", "conv2d", "outside-kernel"),
        ("", "conv2d", "no-kernel"),
        ("", "custom", "no-kernel"),
    ];
    for (rest, task, code) in cases {
        let result = Folder::new()
            .write("k.py", format!("{import}{rest}"))
            .json(&format!("run k.py --task {task}"), 1);
        assert_eq!((&result["diagnostics"][0]["code"], &result["correct"]), (&json!(code), &json!(false)));
    }
}

#[test]
fn each_library_kernel_is_right_and_faster_than_the_one_before() {
    let ladders: [(&str, &str, &[&str]); 11] = [
        ("fused-mlp", " --set dtype=int8 --set batch=16", &["starter", "strips", "fused"]),
        ("decode-attention", "", &["starter", "cached", "streamed"]),
        ("vector-add", "", &["naive", "tiled", "streamed"]),
        ("softmax", "", &["starter", "on-chip", "fused"]),
        ("rmsnorm-matmul", "", &["starter", "fused", "folded"]),
        ("flash-attention", "", &["starter", "causal", "online"]),
        ("matmul", " --set dtype=fp8 --chip trn2", &["nki-starter", "blocked", "double-row"]),
        ("conv2d", " --set pool=2 --set height=8 --set width=8", &["nki-starter"]),
        ("transpose", "", &["starter", "blocks"]),
        ("matmul", " --set dtype=bf16", &["one-tile", "hoisted", "blocked"]),
        ("conv2d", " --set pool=2 --set dtype=fp16 --set height=32", &["starter", "resident", "wide"]),
    ];
    for (task, options, kernels) in ladders {
        let cycles = |kernel: &&str| {
            let result = library(task, kernel).json(&format!("run k.py{options}"), 0);
            assert_fields(&result, json!({ "task": task, "correct": true, "diagnostics": [] }));
            assert!(result["floor"].as_u64().unwrap() <= result["cycles"].as_u64().unwrap());
            assert!(result["lower_bound"].as_u64() < result["cycles"].as_u64());
            result["cycles"].as_u64().unwrap()
        };
        let cycles: Vec<_> = kernels.iter().map(cycles).collect();
        assert!(cycles.is_sorted_by(|a, b| a > b), "{task}: {cycles:?}");
    }
}

#[test]
fn a_kernel_that_skips_a_step_of_a_norm_or_a_softmax_is_wrong() {
    let cases = [
        ("softmax", "fused", ", bias=shift", ""),
        ("softmax", "fused", "bias=shift", "bias=-256.0"),
        ("rmsnorm-matmul", "folded", "nl.multiply, factors", "nl.multiply, 0.05"),
        ("rmsnorm-matmul", "folded", "gains, dtype", "1, dtype"),
        ("flash-attention", "causal", ", bias=shift", ""),
        ("flash-attention", "causal", "nl.greater_equal, offset=first_query", "nl.greater_equal, offset=1"),
        ("flash-attention", "online", "old_mixed * factor", "old_mixed * 1"),
    ];
    for (task, kernel, old, new) in cases {
        let result = edited(task, kernel, old, new).json(&format!("run k.py --task {task}"), 1);
        assert_eq!(result["diagnostics"][0]["code"], "wrong-result", "{task}: {new}");
    }
}

#[test]
fn the_best_convolution_is_far_inside_the_courses_limits() {
    let folder = library("conv2d", "wide");
    for (dtype, most) in [("fp32", 2950.0), ("fp16", 700.0)] {
        for pool in [1, 2] {
            let result =
                folder.json(&format!("run k.py --set dtype={dtype} --set pool={pool} --timing-only"), 0);
            assert!(result["microseconds"].as_f64().unwrap() <= most);
            assert_fields(&result, json!({ "correct": null, "score": null }));
        }
    }
    let result = folder.json("run k.py --chip trn2", 0);
    assert_eq!((&result["score"], &result["board"]), (&result["cycles"], &json!(["trn2", "fp32", "pool 1"])));
    assert_eq!(result["metrics"]["model_flops"], 2.0 * 256.0 * 256.0 * 9.0 * 222.0 * 222.0);
    assert_fields(&result, json!({ "floor": 7_134_096, "milestone_beaten": 4596 * 2400 }));
}

#[test]
fn direct_allocation_is_as_fast_and_a_wrong_one_says_why() {
    let [streamed, direct] =
        ["streamed", "direct"].map(|kernel| library("vector-add", kernel).json("run k.py", 0));
    assert_eq!(streamed["score"].as_u64().unwrap(), direct["score"]);
    let wrong = library("vector-add", "misallocated").json("run k.py", 1);
    let message = wrong["diagnostics"][0]["message"].as_str().unwrap();
    assert!(message.starts_with("`b_tiles` (line 29) overwrites `a_tiles` (line 28)"), "{message}");
    assert_eq!((&wrong["diagnostics"][1]["code"], &wrong["score"]), (&json!("wrong-result"), &Value::Null));
}

#[test]
fn a_wrong_convolution_is_caught_and_traced_to_its_store() {
    let cases = [
        ("nl.add(pooled, offsets[o], dtype=X.dtype)", "nl.copy(pooled)", "bf16", "values are wrong"),
        // Right on the course's own inputs, which are never negative.
        ("nl.add(pooled, offsets[o], dtype=X.dtype)", "nl.relu(pooled + offsets[o])", "fp32", "from -1 to 1"),
        (
            "affine_range(0, rows, ROWS)",
            "affine_range(0, rows - 2, ROWS)",
            "fp32",
            "all within `[:, :, 28:30, :]`",
        ),
        ("nl.ds(top // pool_size,", "nl.ds(top % 30 // pool_size,", "fp32", "(1, 256, 34, 8)"),
    ];
    for (old, new, dtype, text) in cases {
        let folder = edited("conv2d", "wide", old, new);
        let size = if text.starts_with('(') {
            "--set height=34 --set width=8"
        } else {
            "--set height=32 --set width=64"
        };
        let result = folder.json(&format!("run k.py --set dtype={dtype} {size}"), 1);
        let error =
            result["diagnostics"].as_array().unwrap().iter().find(|it| it["code"] == "wrong-result").unwrap();
        assert!(error["message"].as_str().unwrap().contains(text), "{error}");
        assert!(line_of(&folder, error).contains("nl.store"), "{error}");
    }
    let report = edited("vector-add", "tiled", "(0, n, ROW", "(0, n // 2, ROW").run("run k.py").stdout;
    let half_wrong = format!("{}\n  {}", "·".repeat(64), "█".repeat(64));
    assert_mentions(&report, &["No store writes it", &half_wrong]);
}

#[test]
fn a_kernel_may_take_its_result_as_an_argument() {
    let folder = edited("matmul", "hoisted", "rhs: tensor)", "rhs: tensor, out: tensor)");
    let text =
        folder.read("k.py").replace("    out = nl.ndarray", "    _ = nl.ndarray").replace("return out", "");
    let result = folder.write("k.py", text).json("run k.py --set m=128 --set k=256 --set n=512", 0);
    assert_eq!(result["correct"], true);
}

#[test]
fn a_tile_program_runs_as_its_kernel_did_and_the_first_version_still_does() {
    let folder = library("vector-add", "streamed");
    folder.expect("convert k.py --out k.json", 0);
    let expected = folder.json("run k.py", 0)["score"].as_u64().unwrap();
    let messy = format!(
        "\u{FEFF}{}\r\n",
        folder.read("k.json").replace("]}", "],\r\n\t},").replace(",,", ",").trim_end_matches(',')
    );
    folder.write("messy.json", messy).write("v1.json", include_str!("../kernels/tile-program-v1.json"));
    for file in ["k.json", "messy.json", "v1.json"] {
        assert_eq!(folder.json(&format!("run {file} --task vector-add"), 0)["score"], expected, "{file}");
    }
    assert_eq!(folder.json("run k.json --task transpose", 1)["diagnostics"][0]["code"], "wrong-inputs");
}

#[test]
fn a_huge_matmul_is_timed_but_its_values_are_refused() {
    let (folder, inputs) = (library("matmul", "blocked"), "--input 8192x8192:bf16 --input 8192x8192:BF16");
    let timed = folder.json(&format!("run k.py {inputs} --timing-only"), 0);
    assert!(timed["mfu"].as_f64().unwrap() > 0.4 && timed["task"] == "custom", "{timed}");
    assert_eq!(folder.json(&format!("run k.py {inputs}"), 1)["diagnostics"][0]["code"], "limit");
}

#[test]
fn the_report_explains_a_slow_kernel_and_its_trace_has_the_engines() {
    let folder = library("matmul", "one-tile");
    let report = folder.run("run k.py --timing-only --trace t.json").stdout;
    assert_mentions(
        &report,
        &["modelled:", "mfu_estimated_percent", "Roofline", "`rhs` is loaded 16.0 times"],
    );
    assert_mentions(&folder.read("t.json"), &["qSyncIO0", "TensorE", "pending DMA count", "SBUF usage"]);
}

#[test]
fn a_bad_setting_is_a_bad_call() {
    let folder = library("vector-add", "tiled");
    let cases = [
        ("--chip trn4", "trn2 or trn3"),
        ("--set dma=dynamic", "only on trn2"),
        ("--set n=0", "from 1 to"),
        ("--task vector-add --input 4", "`custom`"),
        ("--input 4x:fp32", "8192x4096:bf16"),
        ("--input 4:fp64", "fp32, fp16"),
        ("--input 99999x99999", "2^31"),
        ("--task tree-walk --timing-only", "runs on the VLIW core, which has no setting"),
    ];
    for (options, text) in cases {
        assert_mentions(&folder.expect(&format!("run k.py {options}"), 2).stderr, &[text]);
    }
}

#[test]
fn every_step_of_every_ladder_runs_and_only_those_meant_to_fail() {
    let mut failed = Vec::new();
    for task in CATALOG.tasks().filter(|task| task.machine.id == "tile") {
        for lesson in task.guide().lessons {
            let knobs =
                Vec::from_iter(lesson.knobs.iter().map(|(name, value)| format!(" --set {name}={value}")))
                    .concat();
            let ran = library(task.id, lesson.kernel).run(&format!("run k.py --task {}{knobs}", task.id));
            failed.extend((ran.status != 0).then_some((lesson.title, ran.status)));
        }
    }
    assert_eq!(failed, [("Why not 256?", 1), ("Allocate wrongly", 1)]);
}

#[test]
fn the_perceptrons_limit_moves_from_memory_to_arithmetic_with_the_batch() {
    let folder = library("fused-mlp", "fused");
    let limit = |batch| {
        folder.json(&format!("run k.py --set dtype=bf16 --set batch={batch} --timing-only"), 0)["bounds"][0]["name"].clone()
    };
    assert_eq!([limit(16), limit(512)], ["dma engine", "tensor engine"]);
}

#[test]
fn a_kernels_error_is_reported_at_its_line_though_the_script_catches_it() {
    let script = |mistake: &str, handler: &str| {
        format!(
            "import numpy as np, neuronxcc.nki as nki, neuronxcc.nki.language as nl
@nki.jit
def product(x):
    out, t = nl.ndarray(x.shape, x.dtype, nl.shared_hbm), nl.load(x)
    for _ in nl.affine_range(2):
        {mistake}
    nl.store(out, t)
    return out
try:
    product(np.ones((8, 8), np.float32))
except Exception:
    {handler}
"
        )
    };
    // The package refuses the first, the machine the second, and Python the third.
    let mistakes =
        [("t += nl.matmul(t, t)", "wrong-memory"), ("nl.exp(x)", "wrong-memory"), ("1 / 0", "python")];
    for ((mistake, code), handler) in mistakes.into_iter().zip(["print('failed')", "exit(1)", "pass"]) {
        let error = Folder::new().write("k.py", script(mistake, handler)).diagnose("run k.py --task custom");
        assert_fields(&error, json!({ "code": code, "line": 6 }));
    }
}

#[test]
fn a_reduction_that_the_compiler_is_told_of_is_no_loop_dependence() {
    let warnings = |range: &str, update: &str| {
        let kernel = format!(
            "import neuronxcc.nki as nki, neuronxcc.nki.language as nl
@nki.jit
def total(x):
    out, t = nl.ndarray(x.shape, x.dtype, nl.shared_hbm), nl.zeros(x.shape, x.dtype)
    for i in nl.{range}(2):
        {update}
    nl.store(out, t)
    return out
"
        );
        let result = Folder::new().write("k.py", kernel).json("run k.py --input 8x8 --timing-only", 0);
        Vec::from_iter(result["diagnostics"].as_array().unwrap().iter().map(|it| it["code"].clone()))
    };
    assert!(warnings("affine_range", "t[...] = nl.loop_reduce(nl.load(x), nl.add, [i])").is_empty());
    assert!(warnings("affine_range", "t[:, i] = t[:, i] + 1").is_empty());
    assert!(warnings("sequential_range", "t[...] = t + nl.load(x)").is_empty());
    assert_eq!(warnings("affine_range", "t += nl.load(x)"), ["plus-equals"]);
    assert_eq!(warnings("affine_range", "t[...] = t + nl.load(x)"), ["loop-dependence"]);
}

#[test]
fn a_servers_checker_accepts_the_librarys_schedules() {
    let kernels: [(_, _, &[(&str, &str)]); 6] = [
        ("vector-add", "direct", &[]),
        ("transpose", "blocks", &[]),
        ("matmul", "blocked", &[("m", "512"), ("k", "512")]),
        ("fused-mlp", "strips", &[("batch", "16")]),
        ("decode-attention", "streamed", &[("tokens", "256")]),
        ("conv2d", "starter", &[("height", "8"), ("pool", "2")]),
    ];
    for (task, kernel, parameters) in kernels {
        let folder = library(task, kernel);
        let options: String =
            parameters.iter().map(|(name, value)| [" --set ", name, "=", value].concat()).collect();
        folder.expect(&format!("convert k.py --out k.json{options}"), 0);
        let parameters = parameters.iter().map(|&(name, value)| (name.into(), value.into())).collect();
        let verdict =
            judge(CATALOG, SIMULATORS, &Setup { parameters, ..Setup::new(task) }, &folder.read("k.json"), 1);
        assert!(verdict.is_correct(), "{task}: {:?}", verdict.diagnostics);
    }
}

#[test]
fn the_verdict_and_the_summary_give_each_engine_the_same_share() {
    let file = File::from_text("k.json", include_str!("../kernels/tile-program-v1.json"));
    let (problem, simulator) = SIMULATORS.for_setup(&Setup::new("vector-add")).unwrap();
    let timed =
        simulator.measure(&problem, (&file).into(), Inputs::Usual, &mut Stopwatch::default()).unwrap();
    let engines = timed.verdict().engines.clone();
    let summary = Summary::new(timed.into_inspector().trace(), 0..u32::MAX);
    assert!(engines[0].name == "dma" && engines[0].share() > 0.3 && engines.len() == summary.groups.len());
    for (engine, group) in engines.iter().zip(&summary.groups) {
        assert!((engine.share() - group.share()).abs() < 0.001, "{engine:?}, {group:?}");
    }
}
