//! `cyclelab sweep`.

use serde_json::{Value, json};

use crate::{Folder, assert_mentions};

/// It takes 515 cycles, and one more for each step that `A` is from 3, and ten for each that `B` is from 4.
fn bowl(a: u32, b: u32) -> Folder {
    let folder = Folder::new();
    let kernel = folder.run("new vliw-add --kernel pipelined").stdout;
    let knobs = format!(
        "const A_ = {a}\nconst B_ = {b}, MASK = 0xFFFF0000, UNUSED = 1, TWICE = 2 * A_\nassert B_ != 8 && MASK && TWICE"
    );
    folder.write("k.vliw", format!("{knobs}\n{kernel}\nidle max(A_ - 3, 3 - A_) + 10 * max(B_ - 4, 4 - B_)"));
    folder
}

#[test]
fn a_grid_is_run_whole_and_a_failing_point_is_never_the_best() {
    let folder = bowl(1, 2);
    let knobs = folder.run("sweep k.vliw --task vliw-add").stdout;
    assert!(knobs.starts_with("A_ (k.vliw:1) = 1\nB_ (k.vliw:2) = 2\n"), "{knobs}");
    assert!(!["MASK", "UNUSED", "TWICE"].iter().any(|name| knobs.contains(name)), "{knobs}");
    let found = folder.json("sweep k.vliw --task vliw-add --set A_=2..5 --set B_=2,4,8 --csv out.csv", 0);
    let cycles =
        Value::from_iter(found["points"].as_array().unwrap().iter().map(|point| point["cycles"].clone()));
    assert_eq!(cycles, json!([536, 516, null, 535, 515, null, 536, 516, null]));
    assert_eq!(
        json!([found["best"]["values"], found["present"]["cycles"], found["present_is_best"]]),
        json!([{ "A_": "3", "B_": "4" }, 537, false])
    );
    assert!(folder.read("out.csv").contains("\n3,4,\"Correct\",515,\n3,8,\"Does not build\",,\n"));
    let at_best = bowl(3, 4).run("sweep k.vliw --task vliw-add --set A_=1,2");
    assert_mentions(&at_best.stdout, &["already the best of these, at 515 cycles"]);
}

#[test]
fn a_sweep_compares_like_with_like() {
    let folder = Folder::new();
    folder.expect("new trie-walk --kernel interleaved --out k.vliw", 0);
    let knobs = folder.run("sweep k.vliw --task trie-walk").stdout;
    assert!(knobs.contains("SPACING") && !knobs.contains("TREE"), "{knobs}");
    let sizes = folder.run("sweep k.vliw --task trie-walk --set batch=64,128").stdout;
    assert_mentions(&sizes, &["Each value of batch is another problem"]);

    folder.expect("pack k.vliw --task trie-walk --steps 1000", 0);
    let packed = folder.run("sweep k.vliw --task trie-walk --set SPACING=4,5").stdout;
    assert_mentions(&packed, &["at 2,587 cycles", "without the saved schedule"]);
}

#[test]
fn a_grid_past_the_limit_takes_a_budget() {
    let (folder, line) = (bowl(9, 12), "sweep k.vliw --task vliw-add --set A_=1..60 --set B_=1..60");
    folder.assert_refuses(line, "3,481 points");
    let found = folder.json(&format!("{line} --budget 60 --jobs 1"), 0);
    assert_eq!(json!([found["points"].as_array().unwrap().len(), found["best"]["cycles"]]), json!([60, 515]));
}

#[test]
fn a_point_that_passes_its_time_limit_is_given_up() {
    let solution = "import os\nwhile os.getenv('HANG') == '1': pass\nclass KernelBuilder:\n    instrs = []\n    def build_kernel(self, *_): pass";
    let found = Folder::new().write("k.py", solution).json("sweep k.py --env HANG=1,0 --time-limit 3", 1);
    assert_eq!(found["points"][0]["outcome"], "Out of time");
    assert_eq!(found["best"], Value::Null);
}
