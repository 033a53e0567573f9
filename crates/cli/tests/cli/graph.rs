//! `cyclelab graph`, apart from its numbers, which `crates/model-lab/lab/tests` holds to other runtimes.

use crate::Folder;

#[test]
fn a_rejected_step_writes_no_model_and_keeps_the_versions_before_it() {
    let folder = Folder::new();
    let line = "graph digits-cnn --pass fuse-conv-bn-relu --pass prune-channels=0.9 --gate 1 --out o.onnx --versions kept";
    let found = folder.json(line, 1);
    assert!(found["error"].as_str().unwrap().starts_with("prune-channels is rejected: accuracy is"));
    assert_eq!(found["nodes"], folder.json("graph kept/digits-cnn-v1.onnx", 0)["nodes"]);
    assert!(
        !folder.0.path().join("o.onnx").exists() && !folder.0.path().join("kept/digits-cnn-v2.onnx").exists()
    );
}

#[test]
fn the_profile_has_a_measured_and_a_modelled_track() {
    let folder = Folder::new();
    let found = folder.json("graph digits-cnn --dim batch=64 --chip t4 --trace t.json --compare", 0);
    let conv = &found["operations"][3];
    assert_eq!((&conv["flops"], &conv["bound"]), (&(2 * 64 * 32 * 64 * 32 * 9).into(), &"compute".into()));
    assert!(
        conv["measured_seconds"].as_f64().unwrap() > 0.0
            && found["comparison"]["optimised"]["run"].as_f64().unwrap() > 0.0
    );
    let trace = cyclelab_trace::chrome::import("t.json", folder.read("t.json").into()).unwrap();
    let trace = cyclelab_trace::Inspector::trace(&trace);
    assert_eq!((trace.groups.join(", "), trace.spans.len()), ("measured, modelled T4".to_owned(), 2 * 22));
}

#[test]
fn bad_calls_name_their_cause() {
    let cases = [
        ("graph nothing.onnx", "cannot read nothing.onnx"),
        ("graph digits-cnn --dim seq=4", "no dynamic dimension `seq`; it has batch"),
        ("graph digits-cnn --dim batch=0", "is not a size"),
        ("graph digits-cnn --dim batch=1000000 --profile", "the limit for one value is 512 MB"),
        ("graph digits-cnn --pass missing.py", "cannot read missing.py"),
        ("graph hf:bert", "is not a name"),
    ];
    for (line, cause) in cases {
        Folder::new().assert_refuses(line, cause);
    }
}

#[test]
fn a_pass_that_goes_wrong_is_told_where() {
    let cases = [
        ("x = 1", "p.py has no function `transform(graph)`"),
        ("def transform(graph):\n    graph.nodes[99]", "p.py:2: IndexError"),
        (
            "def transform(graph):\n    graph.remove(graph.nodes[2])",
            "reads `/stage1/Relu_output_0`, which nothing defines",
        ),
        ("def transform(graph):\n    graph.nodes[2].op = 'Rleu'", "cannot run the operator `Rleu`"),
        ("def transform(graph):\n    graph.nodes[2].op = 'Swish'", "`Swish` needs opset 24"),
        (
            "def transform(graph):\n    graph.add('Clip', ['image'], min=0.0)",
            "`Clip` takes `min` as an input",
        ),
        ("def transform(graph):\n    graph.nodes[0].inputs[0] = 'logits'", "has a cycle"),
        ("def transform(graph):\n    graph.replace('logits', 'image')", "the output `logits` was"),
        ("def transform(graph):\n    graph.nodes[2].inputs = 'image'", "must be lists of names"),
    ];
    for (script, cause) in cases {
        let found = Folder::new().write("p.py", script).json("graph digits-cnn --pass p.py", 1);
        assert!(found["error"].as_str().unwrap().contains(cause), "{}", found["error"]);
    }
}
