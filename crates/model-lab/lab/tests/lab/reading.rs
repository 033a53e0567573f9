//! What people type, what is stored, and the picture of a graph.

use std::collections::BTreeSet;

use cyclelab_formats::Stored;
use cyclelab_graph::{Bindings, Outline, draw};
use cyclelab_lab::hub::HubName;
use cyclelab_lab::library::{CNN, TRANSFORMER};
use cyclelab_lab::{Answers, Quality, Queue, SamplesRecord, Step, Version};

use crate::{lab, open};

#[test]
fn steps_read_as_people_type_them() {
    let cases = [
        ("Fuse_Conv_BN_ReLU ", Ok("fuse-conv-bn-relu")),
        ("prune-channels", Ok("prune-channels=0.3")),
        ("prune-channels=45%, no-refit,", Ok("prune-channels=0.45,no-refit")),
        ("prune-channels=0,25", Ok("prune-channels=0.25")),
        ("quantise-int8=per-tensor,percentile=99.9", Ok("quantize-int8=percentile=99.9,per-tensor")),
        ("prune-channels=30", Err("`30` is not a share")),
        ("prune-channels=nan", Err("is not a share")),
        ("quantize-int8=percentile=5", Err("from 90 to 100")),
        ("relu-to-gelu=tanh", Err("this pass takes none")),
        ("fold-constant", Err("did you mean `fold-constants`?")),
    ];
    for (typed, wanted) in cases {
        match (typed.parse::<Step>(), wanted) {
            (Ok(step), Ok(text)) => assert_eq!((step.to_string(), text.parse()), (text.to_owned(), Ok(step))),
            (Err(error), Err(part)) => assert!(error.contains(part), "{error}"),
            (found, _) => panic!("{typed}: {found:?}"),
        }
    }
}

#[test]
fn a_hub_name_may_be_an_address_and_stays_on_the_hub() {
    let first = |typed| HubName::parse(typed).ok().map(|name| name.paths[0].clone());
    assert_eq!(first(" https://huggingface.co/a/b.c/ ").unwrap(), "a/b.c/resolve/main/onnx/model.onnx");
    assert_eq!(
        first("huggingface.co/a/b/blob/v2/x/m.onnx?download=true").unwrap(),
        "a/b/resolve/v2/x/m.onnx"
    );
    assert_eq!(["bert", "a/../b", "https://example.org/a/b", "a/b c"].map(first), [None, None, None, None]);
    for (typed, path) in [
        ("HTTPS://HF.co/a/b", "main/onnx/model.onnx"),
        ("hf://a/b@v2/fp16", "v2/fp16/model.onnx"),
        ("hf:hf.co/a/b/tree/main/fp16/", "main/fp16/model.onnx"),
        ("www.huggingface.co/a/b/tree/refs%2Fpr%2F3", "refs%2Fpr%2F3/onnx/model.onnx"),
        ("a/b/blob/refs/pr/3/my%20model.onnx", "refs%2Fpr%2F3/my%20model.onnx"),
    ] {
        assert_eq!(first(typed), Some(format!("a/b/resolve/{path}")), "{typed}");
    }
    for typed in ["hf.co/gpt2", "a/b/%2e%2E/c.onnx", "a/b/blob/main/config.json", "https://not-hf.co/a/b"] {
        assert_eq!(first(typed), None, "{typed}");
    }
}

#[test]
fn a_percentage_field_reads_a_fraction_as_the_command_line_does() {
    for (typed, share) in
        [("30", 0.3), ("0.3", 0.3), ("0,3", 0.3), (" 30 % ", 0.3), ("1", 0.01), ("0.5%", 0.005)]
    {
        assert_eq!(Step::parse_percent(typed), Ok(share), "{typed}");
        assert_eq!(Step::parse_percent(&Step::percent_text(share)), Ok(share), "{typed}");
    }
    assert!(Step::parse_percent("100").unwrap_err().starts_with("`100` is not a share"));
}

#[test]
fn records_of_version_1_open() {
    let version = Version::from_json(include_str!("../frozen/version-v1.json")).unwrap();
    let recipe = Vec::from_iter(version.recipe.iter().map(Step::to_string));
    assert_eq!(
        recipe,
        [
            "fuse-conv-bn-relu",
            "prune-channels=0.3",
            "example.py",
            "quantize-int8=percentile=99.99,per-channel"
        ]
    );
    assert_eq!((version.title(), version.parent), ("v4 quantize-int8".to_owned(), Some(3)));
    assert!(matches!(version.figures.unwrap().quality, Quality::Accuracy(95.0..)));
    assert_eq!(version.outcome.unwrap().layers.len(), 7);
    assert_eq!(SamplesRecord::from_json(include_str!("../frozen/samples-v1.json")).unwrap().name, "own.npz");
    let queue = Queue::from_json(include_str!("../frozen/queue-v1.json")).unwrap();
    assert_eq!(queue.steps[1].to_string(), "prune-channels=0.4,no-refit");
    assert_eq!((queue.gate, queue.bindings["batch"]), (Some(2.5), 8));
    let answers = Answers::from_json(include_str!("../frozen/answers-v1.json")).unwrap();
    assert_eq!(answers.given, ["0"]);
    assert_eq!(answers.comparison.unwrap().optimised.preparation, 0.021);
}

#[test]
fn repeated_layers_fold_at_their_edges_and_dimensions_stay_symbolic() {
    let outline = Outline::new(&open(TRANSFORMER), &Bindings::new());
    let titles = Vec::from_iter(outline.folds.iter().map(|fold| &fold.title));
    assert_eq!(titles, ["3 × layer", "layer.0", "layer.1", "layer.2"]);
    let first = &outline.operations[outline.folds[2].operations.start];
    assert_eq!(first.name, "/layer.1/norm1/LayerNormalization");
    let boxes =
        |open: &[usize]| draw(&outline, &BTreeSet::from_iter(open.iter().copied())).unwrap().figures.len();
    assert!(boxes(&[]) < 12 && boxes(&[0]) == boxes(&[]) + 2 && boxes(&[0, 1]) > boxes(&[0]) + 20);

    let bound = Outline::new(&open(TRANSFORMER), &Bindings::from([("batch".to_owned(), 32)]));
    assert_eq!([&outline, &bound].map(|it| it.outputs[0].shape.as_str()), ["batch × 10", "32 × 10"]);
    assert_eq!(bound.flops(), 32 * outline.flops());
}

#[test]
fn the_gate_is_against_the_original_and_not_the_last_step() {
    let model = open(CNN);
    let lab = lab(&model).unwrap();
    let (pruned, outcome) = lab.apply(&model, &"prune-channels=0.5,no-refit".parse().unwrap(), "").unwrap();
    assert!(outcome.rejection(1.0).unwrap().ends_with("and the gate allows 1 point"));
    let (_, outcome) = lab.apply(&pruned, &Step::FuseConvBnRelu, "").unwrap();
    assert!(outcome.keeps_function && outcome.rejection(1.0).is_some() && outcome.rejection(100.0).is_none());
}
