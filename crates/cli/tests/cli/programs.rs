//! Bundle text, JSON and links.

use serde_json::{Value, json};

use crate::{Folder, assert_fields, assert_mentions};

#[test]
fn the_starter_is_listed_written_and_scored() {
    let folder = Folder::new();
    assert_eq!(
        folder.json("tasks", 0)["tasks"][1],
        json!({"id": "vliw-add", "machine": "vliw", "kernels": ["starter", "bundled", "vectorised", "pipelined", "packed"]})
    );
    folder.expect("new tree-walk --out k.vliw", 0);
    let run = folder.json("run k.vliw --task tree-walk", 0);
    assert_fields(&run, json!({ "correct": true, "cycles": 147_734, "lower_bound": 9899 }));
    assert_eq!(run["engines"]["alu"], json!({"busy": 118_784, "capacity": 12 * 147_734}));
    assert_fields(&run, json!({ "diagnostics": [], "suspects": [] }));
    assert_eq!(run["advice"][0]["code"], "vectorise");
    assert!(["build", "load", "simulate"].iter().all(|part| run["seconds"][part].as_f64() > Some(0.0)));
    let text = folder.run("run k.vliw --task tree-walk").stdout;
    assert!(text.starts_with("tree-walk: Correct, 147,734 cycles"), "{text}");
    assert_mentions(&text, &["9,899  alu slots"]);
}

#[test]
fn a_kernel_keeps_its_cycles_through_every_form_and_a_link() {
    let folder = Folder::new();
    folder.write("a.vliw", folder.run("new trie-walk --kernel interleaved").stdout);
    for conversion in ["a.vliw --out b.JSON --names", "b.JSON --out c.vliw", "c.vliw --out d.json"] {
        folder.expect(&format!("convert {conversion} --task trie-walk"), 0);
    }
    assert!(folder.read("c.vliw").contains("valu + val_0, val_0, root"));
    assert_eq!(serde_json::from_str::<Vec<Value>>(&folder.read("d.json")).unwrap().len(), 2587);
    assert_eq!(folder.json("run d.json --task trie-walk --trace t.json", 0)["cycles"], 2587);
    let trace: Value = serde_json::from_str(&folder.read("t.json")).unwrap();
    assert_eq!(
        trace["traceEvents"].as_array().unwrap().iter().filter(|event| event["ph"] == "X").count(),
        8174 + 4430 + 64 + 32
    );

    let link = folder.run("share a.vliw --task trie-walk --set rounds=3 --set SPACING=5").stdout;
    let run = folder.json(&format!("run {}", link.trim()), 0);
    assert_fields(&run, json!({ "task": "trie-walk", "score": null, "unscored": ["rounds 3"] }));
    assert!(run["cycles"].as_u64() > Some(3 * 32 * 5));
    folder.assert_refuses(&format!("run {}", &link[..200]), "cut off");
}

#[test]
fn exec_gives_each_conformance_cases_result() {
    let folder = Folder::new();
    for line in include_str!("../../../../tests/data/vliw-conformance.jsonl").lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        folder
            .write("p.json", line.replace("\"program\":", "\"instrs\":"))
            .write("mem.json", case["mem"].to_string());
        let mut result =
            folder.json("exec p.json --mem mem.json", case["expect"].get("fault").is_some().into());
        result.as_object_mut().unwrap().remove("message");
        assert_eq!(result, case["expect"], "{}", case["name"]);
    }
}

#[test]
fn a_bad_program_exits_with_1_and_says_where() {
    let folder = Folder::new();
    let starter = folder.run("new tree-walk").stdout;
    let three_loads = "idle\nload const 0, 1 ; load const 1, 1 ; load const 2, 1";
    let slip = starter.replace("alu + idx, idx, t2", "alu + idx, idx, 900");
    let cases = [
        (three_loads, "not-built", "too-many-slots", Some(2)),
        ("[{\"alu\": [[\"//\", 0, 0, 0]]}]", "fault", "division-by-zero", None),
        ("[{\"alu\": \n[[", "not-built", "syntax", Some(2)),
        ("top: flow jump top", "unfinished", "cycle-limit", None),
        (&slip, "wrong", "number-as-operand", Some(62)),
    ];
    for (text, outcome, code, line) in cases {
        let run = folder.write("k.vliw", text).json("run k.vliw --task tree-walk --max-cycles 200000", 1);
        assert_fields(&run, json!({ "correct": false, "score": null, "outcome": outcome }));
        assert_fields(&run["diagnostics"][0], json!({ "code": code, "line": line }));
        assert_eq!(run["cycles"].is_null(), outcome != "wrong");
    }
}

/// Each run passes 10¹² free bundles, so this ends only if they are skipped many at a time.
#[test]
fn a_loop_of_free_bundles_does_not_finish_on_any_number_of_cores() {
    let folder = Folder::new();
    folder.write("k.vliw", "again:\nfree 1_000_000\nflow jump again");
    for cores in [1, 2] {
        let run = folder
            .json(&format!("run k.vliw --task vliw-add --max-cycles 1000000 --machine cores={cores}"), 1);
        assert_eq!(run["diagnostics"][0]["code"], "cycle-limit");
        assert_eq!(run["diagnostics"][1]["code"], "endless-loop");
    }
}

#[test]
fn a_bad_call_exits_with_2_and_says_why() {
    let folder = Folder::new();
    folder.write("k.vliw", "const WIDTH = 1").write("mem.json", "[1, -2]").write("binary.vliw", [0, 159]);
    std::fs::File::create(folder.0.path().join("huge.json")).unwrap().set_len((128 << 20) + 1).unwrap();
    let cases = [
        ("run missing.vliw", "cannot read missing.vliw"),
        ("run k.vliw --task tree", "there is no task `tree`"),
        ("run k.vliw --set WITDH=2", "did you mean `WIDTH`?"),
        ("run k.vliw --set rounds=many", "`rounds` is `many`"),
        ("run k.vliw --machine alu=49", "from 1 to 48"),
        ("run k.vliw --trace ./k.vliw", "would replace the source"),
        ("run k.vliw --nope", "unexpected argument"),
        ("run binary.vliw", "not a text file"),
        ("run huge.json", "the limit for a program is 128 MB"),
        ("exec k.vliw --mem mem.json", "mem.json:1: word 1 is not a whole number"),
    ];
    for (line, message) in cases {
        folder.assert_refuses(line, message);
    }
    folder.expect("new trie-walk --out t.py", 2);
    folder.expect("new tree-walk --out k.vliw", 2);
    assert_eq!(folder.read("k.vliw"), "const WIDTH = 1");
    // This `--json` is a script's own argument, and asks nothing of the command.
    assert_eq!(folder.expect("run missing.py -- --json", 2).stdout, "");
}

#[test]
fn a_programs_text_cannot_command_the_terminal() {
    let ran = Folder::new().write("k.vliw", "assert 0, \"\u{1b}[2J\"").run("run k.vliw");
    assert!(ran.stdout.contains("␛[2J") && !ran.stdout.contains('\u{1b}'));
}
