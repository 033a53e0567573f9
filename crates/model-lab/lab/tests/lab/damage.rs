//! Files that are cut off, corrupted or not models at all.

use std::collections::BTreeSet;

use cyclelab_graph::onnx::Attribute;
use cyclelab_graph::{Bindings, Model, Outline, diff, draw};
use cyclelab_lab::library::{BUNDLED, CNN, TRANSFORMER};
use cyclelab_lab::{Data, Step, read_model, unsupported};
use fastrand::Rng;

use crate::{lab, lab_with, open};

/// `CYCLELAB_FUZZ` multiplies it, for a longer hunt.
pub fn rounds(usual: u64) -> std::ops::Range<u64> {
    0..usual * std::env::var("CYCLELAB_FUZZ").map_or(1, |factor| factor.parse().unwrap())
}

fn read(bytes: &[u8]) -> Result<Model, String> {
    read_model("it.onnx", bytes.to_vec().into(), |_| None)
}

pub fn show(model: &Model) {
    let outline = Outline::new(model, &Bindings::new());
    let drawing = draw(&outline, &BTreeSet::from([0, 1])).unwrap();
    assert!(drawing.figures.iter().all(|figure| figure.centre.0 < drawing.size.0));
    assert!(diff(model, model).is_empty());
    unsupported(model);
}

#[test]
fn what_is_not_a_model_is_named() {
    let cases: [(&[u8], _); 6] = [
        (b"", "is empty"),
        (b"version https://git-lfs.github.com/spec/v1", "Git LFS pointer"),
        (b"PK\x03\x04", "is damaged, or is not a zip"),
        (b"\x10\0\0\0\0\0\0\0{}", "safetensors"),
        (b"\n<!doctype html>", "web page"),
        (b"hello", "not an ONNX model"),
    ];
    for (bytes, cause) in cases {
        assert!(read(bytes).err().unwrap().contains(cause), "{cause}");
    }
}

#[test]
fn a_cut_off_file_shows_its_nodes_and_says_where_it_ends() {
    let model = read(&CNN.bytes()[..200_000]).unwrap();
    assert_eq!(model.graph.nodes.len(), 23);
    let cause = &model.damage[0];
    assert!(cause.contains("cut off") && cause.contains("of 200,000"), "{cause}");
    assert_eq!(lab(&model).err().as_ref(), Some(cause));
    for length in (0..CNN.bytes().len() - 40).step_by(4999) {
        assert!(read(&CNN.bytes()[..length]).ok().is_none_or(|model| !model.damage.is_empty()), "{length}");
    }
}

#[test]
fn faults_of_wiring_are_named() {
    let damage = |change: fn(&mut Model)| {
        let mut model = open(CNN);
        change(&mut model);
        read(&model.write()).unwrap().damage.join("")
    };
    assert_eq!(damage(|model| model.graph.nodes.reverse()), "");
    assert!(damage(|model| model.graph.nodes[0].inputs[0] = "logits".to_owned()).contains("cycle"));
    assert!(
        damage(|model| model.graph.nodes[2].inputs[0] = "x".to_owned()).contains("`/stage1/Relu` reads `x`")
    );
    assert!(
        damage(|model| model.graph.weights[0].dims[0] += 1).contains("does not fit its shape [33, 1, 3, 3]")
    );
}

/// The lab tells these apart by the words of rten's error.
#[test]
fn a_missing_operator_is_told_from_a_bad_attribute() {
    let start = "the engine cannot run the operator";
    let mut model = open(CNN);
    model.graph.nodes[2].attributes.push(Attribute::of_int("odd", 1));
    let line = &unsupported(&model)[0];
    assert!(line.starts_with(&format!("{start} `Relu`, as in node `/stage1/Relu`: ")), "{line}");

    model.graph.nodes[2].op = "Rleu".to_owned();
    assert_eq!(unsupported(&model), [format!("{start} `Rleu`, as in node `/stage1/Relu`")]);
}

#[test]
fn corrupted_bytes_never_panic() {
    // With no weights, every byte is part of the graph.
    let files = [CNN, TRANSFORMER].map(|bundled| {
        let mut model = open(bundled);
        model.graph.weights.iter_mut().for_each(|weight| weight.raw.clear());
        model.write()
    });
    for seed in rounds(300) {
        let (rng, mut bytes) = (&mut Rng::with_seed(seed), files[seed as usize % 2].clone());
        for _ in 0..rng.usize(1..6) {
            let at = rng.usize(..bytes.len());
            bytes[at] = if rng.bool() { rng.u8(..) } else { bytes[at] ^ 1 };
        }
        read(&bytes).iter().for_each(show);
    }
}

#[test]
fn senseless_graphs_never_panic() {
    let rows = include_str!("../../../graph/src/operators.txt").lines().skip(2);
    let operators = Vec::from_iter(rows.filter_map(|line| line.split(' ').next()));
    let names = [
        "axis",
        "axes",
        "perm",
        "strides",
        "pads",
        "dilations",
        "kernel_shape",
        "group",
        "to",
        "transB",
        "start",
    ];
    for seed in rounds(400) {
        let (rng, mut model) = (&mut Rng::with_seed(seed), open(BUNDLED[seed as usize % 2]));
        let number = |rng: &mut Rng| rng.choice([-1 << 40, -3, -1, 0, 0, 1, 1, 2, 3, 5, 1 << 31]).unwrap();
        model.header.metadata.clear();
        for _ in 0..rng.usize(1..4) {
            let (at, graph) = (rng.usize(..model.graph.nodes.len()), &mut model.graph);
            let other = if rng.bool() {
                graph.nodes[rng.usize(..=at)].input(0)
            } else {
                &graph.weights[rng.usize(..graph.weights.len())].name
            }
            .to_owned();
            let (node, name) = (&mut graph.nodes[at], rng.choice(names).unwrap());
            match rng.u8(..6) {
                0 | 1 => rng.choice(&operators).unwrap().to_owned().clone_into(&mut node.op),
                2 => *node = node.clone().with(Attribute::of_int(name, number(rng))),
                3 => {
                    let list = (0..rng.u8(..5)).map(|_| number(rng)).collect();
                    *node = node.clone().with(Attribute::of_ints(name, list));
                }
                4 => _ = node.inputs.pop(),
                _ => node.inputs.insert(rng.usize(..=node.inputs.len()), other),
            }
        }
        println!("seed {seed}");
        let model = read(&model.write()).unwrap();
        show(&model);
        if seed % 4 < 2 {
            _ = lab(&model).and_then(|lab| lab.apply(&model, &Step::BUILT_IN[rng.usize(..6)], ""));
        }
    }
}

#[test]
fn corrupted_samples_are_refused_or_read() {
    let (model, file) = (open(CNN), include_bytes!("../../models/digits.npz"));
    let mut refused = 0;
    for seed in rounds(60) {
        let (rng, mut bytes) = (&mut Rng::with_seed(seed), file.to_vec());
        // A zip describes itself at both ends.
        bytes[if rng.bool() { rng.usize(..120) } else { file.len() - rng.usize(1..160) }] = rng.u8(..);
        let data = Data { name: "it.npz", bytes: &bytes };
        let error = lab_with(&model, &Bindings::new(), Some(data)).err();
        assert!(error.iter().all(|error| error.contains("it.npz")), "{error:?}");
        refused += usize::from(error.is_some());
    }
    assert!(refused > 10);
}
