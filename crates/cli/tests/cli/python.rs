//! Python solutions. They need `python3`, which `cargo xtask test` sets up with NumPy.

use std::io::{BufRead, BufReader};
use std::process::Stdio;

use serde_json::{Value, json};

use crate::{Folder, assert_fields, assert_mentions};

/// A solution whose `build_kernel` has this body. Its cycles show what it built.
fn solution(head: &str, body: &str) -> String {
    format!(
        "{head}\nclass KernelBuilder:\n    def build_kernel(self, height, nodes, batch, rounds):\n        {body}\n"
    )
}

fn idle(head: &str, cycles: &str) -> String {
    solution(head, &format!("self.instrs = [{{'alu': []}}] * ({cycles})"))
}

fn starter(folder: &Folder) -> String {
    folder.run("new tree-walk --kernel python-starter").stdout
}

#[test]
fn the_python_starter_scores_with_no_problem_file_and_leaves_nothing_behind() {
    let folder = Folder::new();
    folder.run("new tree-walk --out perf_takehome.py");
    let run = folder.json("run perf_takehome.py --task tree-walk", 0);
    assert_fields(&run, json!({ "cycles": 147_734, "indices_correct": true, "diagnostics": [] }));
    assert_eq!(std::fs::read_dir(&folder.0).unwrap().count(), 1);
}

#[test]
fn a_kernel_converted_to_python_keeps_its_score_on_every_task() {
    let cases = [
        ("vliw-add", "pipelined", 515),
        ("conv-int", "resident", 6827),
        ("trie-walk", "vectorised", 3016),
        ("tree-walk", "packed-starter", 9925),
    ];
    for (task, kernel, score) in cases {
        let folder = Folder::new();
        folder.run(&format!("new {task} --kernel {kernel} --out k.vliw"));
        folder.expect(&format!("convert k.vliw --task {task} --out k.py"), 0);
        assert_eq!(folder.json(&format!("run k.py --task {task}"), 0)["score"], score, "{task}");
    }
}

#[test]
fn a_mistake_lands_on_its_python_line() {
    let folder = Folder::new();
    let cases = [
        ("(\"*\", idx, idx, number[2])", "(\"*\", idx, idx, 900)", "read-before-write"),
        (
            "(\"select\", t2, t1, number[1], number[2])",
            "(\"select\", t2, t1, number[1], None)",
            "unknown-operation",
        ),
        ("(\"const\", addr, position)", "(\"const\", addr + 5000, position)", "address-out-of-range"),
    ];
    for (right, wrong, code) in cases {
        let source = starter(&folder).replace(right, wrong);
        let line = source.lines().position(|line| line.contains(wrong)).unwrap() + 1;
        let first = folder.write("mine.py", source).diagnose("run mine.py --set batch=8");
        assert_fields(&first, json!({ "code": code, "file": "mine.py", "line": line }));
    }
}

#[test]
fn kinds_of_python_that_real_solutions_use_all_build() {
    let subclasses = "import collections, enum, typing\nSlot = collections.namedtuple('Slot', 'op d n')\nclass At(enum.IntEnum): X = 3";
    let cases = [
        (
            solution(
                subclasses,
                "b = collections.defaultdict(list); b['load'].append(Slot('const', At.X, 2**70)); self.instrs = collections.deque([b])",
            ),
            1,
        ),
        (
            solution(
                "import numpy as np",
                "self.instrs = [{'load': [('const', np.int64(1), np.uint32(2))]}] * 2",
            ),
            2,
        ),
        (
            idle(
                "import sibling, pkg.inner, json, os",
                "sibling.N + pkg.inner.N + json.load(open('data/n.json'))",
            ),
            111,
        ),
        (
            idle(
                "import sys, io, faulthandler\nfaulthandler.enable()\nsys.stdout = io.TextIOWrapper(sys.stdout.buffer)\nprint(1, flush=True)",
                "6",
            ),
            6,
        ),
        (idle("import os", "int(os.environ['KNOB']) + int(os.getenv('UNSET', 1))"), 8),
        (
            idle(
                "import tempfile\nfrom problem import *",
                "tempfile.TemporaryFile('w').write('abc') + VLEN + cdiv(3, 2)",
            ),
            13,
        ),
        (idle("if __name__ == '__main__': raise SystemExit", "height + nodes + batch + rounds"), 2329),
        (
            idle(
                "from __future__ import annotations\nfrom dataclasses import dataclass\n@dataclass\nclass C: n: int = 5",
                "C().n",
            ),
            5,
        ),
        (format!("\u{FEFF}{}", idle("WIDTH = 1  # é", "WIDTH + 3").replace('\n', "\r\n")), 4),
    ];
    let folder = Folder::new();
    folder.write("s/sibling.py", "N = 1").write("s/pkg/inner.py", "N = 10").write("s/data/n.json", "100");
    for (source, cycles) in cases {
        let run = folder.write("s/perf_takehome.py", &source).json("run s/perf_takehome.py --env KNOB=7", 1);
        assert_eq!(run["cycles"], cycles, "{source}\n{}", run["diagnostics"]);
    }
}

#[test]
fn set_reaches_a_literal_in_any_file_without_changing_it() {
    let folder = Folder::new();
    folder
        .write("k.py", idle("import tuning\nA = 1", "A + tuning.B"))
        .write("tuning.py", "B: int = 2  # best");
    assert_eq!(folder.json("run k.py --set A=10 --set B=200", 1)["cycles"], 210);
    assert_eq!(folder.json("run k.py", 1)["cycles"], 3);
    assert_eq!(folder.read("tuning.py"), "B: int = 2  # best");
}

#[test]
fn each_way_for_python_to_fail_gets_a_clear_message() {
    let cases = [
        (solution("def f(): return 1 / 0", "f()"), "python", "ZeroDivisionError: division by zero", json!(1)),
        ("x = 1\ndef (".to_owned(), "python", "SyntaxError", json!(2)),
        (
            solution("import no_such_thing", "pass"),
            "missing-module",
            "there is no module `no_such_thing`",
            json!(1),
        ),
        (
            solution("", "pass").replace("KernelBuilder", "Better"),
            "no-kernel-builder",
            "k.py has no class `KernelBuilder`; perhaps it was renamed to `Better`",
            Value::Null,
        ),
        (solution("import sys", "sys.exit(3)"), "exit", "`sys.exit(3)`", json!(4)),
        (solution("import os", "os._exit(0)"), "python", "Python ended without a result", Value::Null),
        (solution("", "input()"), "input", "asked for input", json!(4)),
        (solution("", "while True: print('x' * 1000)"), "output", "printing without end", json!(4)),
        (solution("", "bytearray(1 << 40)"), "memory", "ran out of memory", json!(4)),
        (solution("", "self.instrs = None"), "python", "not a usable list of bundles", Value::Null),
    ];
    let folder = Folder::new();
    for (source, code, message, line) in cases {
        let first = folder.write("k.py", &source).diagnose("run k.py");
        assert_fields(&first, json!({ "code": code, "line": line }));
        assert_mentions(first["message"].as_str().unwrap(), &[message]);
    }
    folder.write("k.py", solution("", "while True: pass"));
    let stuck = folder.diagnose("run k.py --build-timeout 2");
    assert_fields(&stuck, json!({ "code": "build-timeout", "file": "k.py", "line": 4 }));
    folder.assert_refuses("run k.py --python no-such-python", "cannot start `no-such-python`");
}

#[test]
fn a_stale_lane_is_blamed_and_the_load_of_a_right_value_is_not() {
    let source = include_str!("../solutions/stale_address.py");
    let gather = source.lines().position(|line| line.contains("load_offset")).unwrap() + 1;
    let folder = Folder::new();
    let run = folder.write("k.py", source).json("run k.py --set batch=64 --lines", 1);
    let first = &run["diagnostics"][0];
    assert_eq!([&first["code"], &first["line"]], [&json!("stale-value"), &json!(gather)], "{run}");
    assert!(first["message"].as_str().unwrap().starts_with("`at+4` is stale"), "{first}");
    assert!(!run["diagnostics"].to_string().contains("vload"), "{run}");
}

#[test]
fn running_out_of_scratch_gives_the_words_asked_for_and_the_largest_allocations() {
    let run = Folder::new().write("k.py", include_str!("../solutions/scratch_full.py")).json("run k.py", 1);
    // 16 constants take 9 words each and six vectors 48, so the 29th bank of 48 is the one too many.
    let first = run["diagnostics"][0].to_string();
    assert!(first.contains("1,584 words, of 1,536"), "{first}");
    assert!(first.contains("`bank0` and 28 more like it, 1,392 words"), "{first}");
}

#[test]
fn the_verdict_is_printed_before_the_build_that_finds_lines() {
    let folder = Folder::new();
    // The second build waits for a file that this test writes only once it has read the verdict.
    let head = "import os, time, tracemalloc";
    let body = "self.instrs = []\n        while tracemalloc.is_tracing() and not os.path.exists('go'): time.sleep(0.05)";
    folder.write("k.py", solution(head, body));
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_cyclelab"));
    command.args(["run", "k.py", "--lines", "--build-timeout", "60"]).current_dir(&folder.0);
    let mut child = command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let first = BufReader::new(child.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    folder.write("go", "");
    let stderr = child.wait_with_output().unwrap().stderr;
    assert!(first.starts_with("tree-walk: Wrong result"), "{first}");
    assert_eq!(String::from_utf8_lossy(&stderr), "", "the second build timed out");
}

#[test]
fn the_originals_frozen_problem_imports_and_is_reported_if_edited() {
    let warnings = |folder: &Folder, head: &str, cycles: u32| {
        let run = folder.write("k.py", idle(head, "VLEN")).json("run k.py", 1);
        assert_eq!(run["cycles"], cycles, "{run}");
        let all = run["diagnostics"].as_array().unwrap().iter().filter(|it| it["code"] == "machine-limits");
        Vec::from_iter(all.map(|it| it["message"].as_str().unwrap().to_owned()))
    };
    let folder = Folder::new();
    assert_eq!(warnings(&folder, "from frozen_problem import VLEN", 8), [""; 0]);
    folder.write("tests/frozen_problem.py", "VLEN = 3\n");
    let edited =
        "tests/frozen_problem.py has been edited, and has other limits than the machine's: lanes 3, not 8";
    assert_eq!(warnings(&folder, "from frozen_problem import VLEN", 3), [edited]);
    assert_eq!(warnings(&folder, "from problem import VLEN", 8), [edited]);
}

#[test]
fn prints_go_to_stderr_once() {
    let ran = Folder::new().write("k.py", idle("print('hello')", "1")).run("run k.py --json");
    assert_eq!((ran.stderr.as_str(), ran.stdout.lines().count()), ("hello\n", 1));
}

#[test]
fn cheating_is_wrong_with_the_reason() {
    let folder = Folder::new();
    let assert_reason = |source: String, reason: &str| {
        let first = folder.write("k.py", source).diagnose("run k.py --set rounds=2");
        assert_mentions(first["message"].as_str().unwrap(), &[reason]);
    };
    let half = starter(&folder).replace("walker in range(batch_size)", "walker in range(batch_size // 2)");
    assert_reason(half, "walkers 128 to 255");
    let wide = "self.instrs = [{'load': [('const', i, 0) for i in range(problem.SLOT_LIMITS['load'])]}]";
    let widening = solution("import problem\nproblem.SLOT_LIMITS['load'] = 8", wide);
    assert_reason(widening, "changes the machine's limits: load 8, not 2");
    folder.write("what-if.py", solution("import problem", wide));
    assert_eq!(
        folder.json("run what-if.py --machine load=5", 1)["engines"]["load"],
        json!({"busy": 5, "capacity": 5})
    );
    folder.write("problem.py", "SLOT_LIMITS = {'load': 4}\nSCRATCH_SIZE = 1536");
    let reason = "its own problem.py, and other limits than the machine's: load 4, not 2";
    assert_reason(solution("import problem", wide), reason);
}

#[test]
fn a_link_carries_what_the_solution_uses_and_runs_only_when_trusted() {
    let folder = Folder::new();
    let marker = folder.0.path().join("ran");
    folder.write(
        "k.py",
        idle(&format!("import os, helper\nopen({marker:?}, 'w')"), "helper.N + int(os.environ['X'])"),
    );
    let shared = folder.write("helper.py", "N = 5").write("diary.txt", "private").run("share k.py --env X=2");
    assert!(shared.stderr.contains("The link holds k.py, helper.py, the value of "));
    let link = shared.stdout.trim();
    for command in ["run", "convert --out o.json"] {
        folder.expect(&format!("{command} {link}"), 2);
    }
    assert!(!marker.exists());
    assert_eq!(Folder::new().json(&format!("run {link} --trust"), 1)["cycles"], 7);
    assert!(marker.exists());
}

#[test]
fn any_program_exports_as_a_solution_with_tuples_and_names() {
    let folder = Folder::new();
    let text = folder.run("new trie-walk --kernel interleaved").stdout
        + "debug comment \"''' \\\\\" ; debug compare val, (0, 0, 'val')\n";
    folder.write("k.vliw", text).expect("convert k.vliw --task trie-walk --out out.py", 0);
    assert_eq!(folder.json("run out.py --task trie-walk", 0)["cycles"], 2587);
    let check = "b = out.KernelBuilder(); b.build_kernel(6, 5461, 256, 20); self.instrs = []\n        \
                 assert b.instrs[-1]['debug'][1][2] == (0, 0, 'val') and b.debug_info().scratch_map[0] == ('k[0]', 8)";
    assert_eq!(folder.write("check.py", solution("import out", check)).json("run check.py", 1)["cycles"], 0);
    folder.expect("convert out.py --task trie-walk --out out.py", 2);
}
