//! Tasks that are a person's own Python file.

use serde_json::json;

use crate::{Folder, assert_mentions};

const BIAS_TASK: &str = include_str!("../kernels/task-v1.py");
const FUNCTIONS: &str = r#"
def inputs(rng):
    return {"x": rng.standard_normal((128, 256), "float32")}

def reference(x):
    return {"out": 3 * x}
"#;

/// A kernel for [`FUNCTIONS`], which stores `expression` of its input's tile.
fn kernel(expression: &str) -> String {
    format!(
        "import neuronxcc.nki as nki
import neuronxcc.nki.language as nl

@nki.jit
def scale(x):
    out = nl.ndarray(x.shape, dtype=x.dtype, buffer=nl.shared_hbm)
    tile = nl.load(x)
    nl.store(out, {expression})
    return out
"
    )
}

#[test]
fn version_1_of_a_tasks_file_gives_its_starter_sizes_machine_and_milestones() {
    let folder = Folder::new();
    folder.write("task.py", BIAS_TASK);
    folder.expect("new ./task.py --out k.vliw", 0);
    let run = folder.json("run k.vliw --task ./task.py", 0);
    // The starter has two bundles, and then four for each word.
    let facts = json!([run["score"], run["milestone_beaten"], run["milestone_next"], run["engines"]["load"]]);
    assert_eq!(facts, json!([18, 100, 10, { "busy": 14, "capacity": 18 }]));
    assert_eq!(folder.json("run k.vliw --task task.py --set n=10", 0)["cycles"], 42);

    folder.write("wrong.vliw", folder.read("k.vliw").replace("alu +", "alu ^"));
    assert_eq!(folder.json("run wrong.vliw --task task.py", 1)["outcome"], "wrong");
    let link = folder.run("share k.vliw --task task.py").stdout;
    assert_eq!(folder.run(&format!("run {link}")).status, 2, "a link's task is a stranger's Python");
    assert_eq!(folder.json(&format!("run {} --trust", link.trim()), 0)["score"], 18);
}

#[test]
fn the_header_and_a_python_builder_have_each_address() {
    let builder = r#"
from cyclelab import BIAS, OUT, X

class KernelBuilder:
    def build_kernel(self):
        assert (BIAS, X, OUT) == (3, 4, 5)
        self.instrs = []
        for word in range(3):
            self.instrs += [{"load": [("const", word, word)]}, {"load": [("load", word, word)]}]
        self.instrs += [{"load": [("load", word, word)]} for word in range(2)]
        self.instrs += [{"alu": [("+", 0, 0, 1)]}, {"store": [("store", 2, 0)]}]
"#;
    let folder = Folder::new();
    folder.write("task.py", BIAS_TASK).write("k.py", builder);
    assert_eq!(folder.json("run k.py --task task.py --set n=1", 0)["cycles"], 10);
}

#[test]
fn a_kernel_is_checked_by_a_tasks_file_or_by_its_own() {
    let folder = Folder::new();
    folder.write("task.py", format!("MACHINE = 'neuron'\n{FUNCTIONS}"));
    // The last is right on every value from 0 to 1.
    for (expression, status) in [("tile * 3", 0), ("tile * 3.01", 1), ("nl.abs(tile) * 3", 1)] {
        folder.write("k.py", kernel(expression)).write("both.py", kernel(expression) + FUNCTIONS);
        for line in ["run k.py --task task.py", "run both.py"] {
            let run = folder.json(line, status);
            assert_eq!(run["outcome"], ["correct", "wrong"][status as usize], "{expression}");
            assert!(run["cycles"].as_u64() > Some(0));
        }
    }
    folder.write("loose.py", format!("MACHINE = 'neuron'\nTOLERANCE = 0.01\n{FUNCTIONS}"));
    folder.write("k.py", kernel("tile * 3.01")).json("run k.py --task loose.py", 0);
}

#[test]
fn a_scripts_failing_assert_is_a_wrong_result_with_a_profile() {
    let script =
        "\nimport numpy as np\nx = np.ones((128, 8), np.float32)\nassert np.allclose(scale(x), 3 * x)\n";
    let run = Folder::new().write("k.py", kernel("tile * 2") + script).json("run k.py --task custom", 1);
    assert_eq!(run["outcome"], "wrong");
    assert!(run["cycles"].as_u64() > Some(0) && run["bounds"][0].is_object(), "{run}");
}

#[test]
fn a_tasks_mistake_is_its_own_fault_at_its_line() {
    let cases = [
        ("3 * x}", "1 // 0}", "task.py:7", "ZeroDivisionError"),
        ("3 * x}", "x + __import__('random').random()}", "task.py:6", "gives another `out` each time"),
        ("{\"out\": 3 * x}", "3 * x", "task.py:6", "not named arrays"),
        ("3 * x}", "x[x > 0]}", "task.py:6", "another shape"),
        ("def reference(x)", "def reference(y)", "task.py:6", "cannot be called"),
        ("def reference", "def answer", "task.py:1", "no function `reference`"),
        ("'neuron'", "'neuron'; HINTS = 3", "task.py:1", "`HINTS` has the wrong form"),
        ("'neuron'", "'neuron'; FORMAT = 2", "task.py:1", "newer"),
    ];
    let folder = Folder::new();
    folder.write("k.py", kernel("tile * 3"));
    for (old, new, place, cause) in cases {
        folder.write("task.py", format!("MACHINE = 'neuron'\n{FUNCTIONS}").replace(old, new));
        let ran = folder.run("run k.py --task task.py");
        assert_ne!(ran.status, 0, "{new}");
        assert_mentions(&(ran.stdout + &ran.stderr), &[place, cause, "task is at fault"]);
    }
}
