//! Exported programs, against what PyTorch said of them. `tests/exported/write.py` makes the files, and
//! `CYCLELAB_EXPORTED` names another folder of them to try instead.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use cyclelab_graph::{Bindings, Model, Outline, fx};
use cyclelab_lab::{Data, Lab, fx_rows, read_model, unsupported};
use fastrand::Rng;
use serde::Deserialize;
use serde_json::Value;

use crate::damage::{rounds, show};
use crate::lab_with;

/// The sizes of the inputs that PyTorch's figures are for.
const SIZES: [u32; 2] = [3, 7];

#[derive(Deserialize)]
struct Facts {
    parameters: u64,
    product_flops: u64,
    outputs: Vec<Vec<f32>>,
    nodes: Vec<String>,
}

fn committed() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/exported")
}

fn open(path: &Path) -> Model {
    read_model("model.pt2", fs::read(path.with_extension("pt2")).unwrap().into(), |_| None).unwrap()
}

/// Runs `check` on each program, and fails with all that it finds wrong.
fn check_each(check: impl Fn(&Path, Model, Facts) -> Result<(), String>) {
    let folder = std::env::var_os("CYCLELAB_EXPORTED").map_or_else(committed, PathBuf::from);
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let paths = Vec::from_iter(paths.filter(|path| path.extension().is_some_and(|it| it == "json")));
    assert!(paths.len() > 1);
    let fault = |path: &PathBuf| {
        let facts = serde_json::from_slice(&fs::read(path).unwrap()).unwrap();
        check(path, open(path), facts).err().map(|cause| format!("{}: {cause}", path.display()))
    };
    let faults = Vec::from_iter(paths.iter().filter_map(fault));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

fn bindings(model: &Model) -> Bindings {
    let shapes = model.graph.inputs.iter().filter_map(|input| input.dims());
    let sized = shapes.flat_map(|dims| dims.into_iter().zip(SIZES));
    sized.filter_map(|(dim, size)| Some((dim.err()?, size))).collect()
}

fn lab(path: &Path, model: &Model) -> Result<Lab, String> {
    let samples = fs::read(path.with_extension("npz")).unwrap();
    lab_with(model, &bindings(model), Some(Data { name: "samples", bytes: &samples }))
}

fn same<T: PartialEq + std::fmt::Debug>(what: &str, ours: T, theirs: T) -> Result<(), String> {
    if ours == theirs { Ok(()) } else { Err(format!("{what}: {ours:?}, where PyTorch has {theirs:?}")) }
}

#[test]
fn the_nodes_are_pytorchs() {
    check_each(|_, model, facts| {
        let rows = Vec::from_iter(fx_rows(&model).iter().map(|row| row.cells().join(" ")));
        rows.iter().zip(&facts.nodes).try_for_each(|(ours, theirs)| same("a node", ours, theirs))?;
        same("nodes", rows.len(), facts.nodes.len())
    });
}

#[test]
fn shapes_parameters_and_flops_are_pytorchs() {
    check_each(|path, model, facts| {
        // A traced shape is dropped where inference finds another.
        let graph = model.fx_graph().unwrap();
        let is_lone = |node: &&fx::Node| {
            graph.nodes.iter().all(|it| it.target != "operator.getitem" || it.reads() != [&node.name])
        };
        let is_on_tensors =
            |node: &&fx::Node| node.target.starts_with("aten.") && !node.target.contains(".sym_");
        let calls = graph.nodes.iter().filter(is_on_tensors).filter(is_lone);
        let unshaped = calls.filter(|node| node.tensor.is_none() && !node.lowered.values.is_empty());
        same("calls with another shape", Vec::from_iter(unshaped.map(|node| &node.name)), Vec::new())?;

        let outline = Outline::new(&model, &bindings(&model));
        same("parameters", outline.parameters, facts.parameters)?;
        // The others have products that PyTorch's counter does not see as such.
        if !path.to_string_lossy().contains("shapes") {
            same("uncosted", outline.uncosted(), None)?;
            same("FLOPs", outline.product_flops(), facts.product_flops)?;
        }
        Ok(())
    });
}

#[test]
fn the_outputs_are_pytorchs_even_from_the_written_file() {
    check_each(|path, model, facts| {
        let written = Model::read("written.onnx", model.write().into(), |_| None)?;
        same("the graph is kept", written.fx_graph() == model.fx_graph(), true)?;
        let outputs = lab(path, &written)?.outputs(&written)?;
        same("outputs", outputs.len(), facts.outputs.len())?;
        for (number, (ours, theirs)) in outputs.iter().zip(&facts.outputs).enumerate() {
            let ours = ours
                .floats()
                .unwrap_or_else(|| ours.integers().unwrap().into_iter().map(|it| it as f32).collect());
            // A large model is run on fewer rows at a time.
            same("a whole number of rows", theirs.len() % ours.len(), 0)?;
            let differs = |(a, b): (&f32, &f32)| a.is_nan() || (a - b).abs() > 1e-4 * b.abs().max(1.0);
            if let Some(at) = ours.iter().zip(theirs).position(differs) {
                same(&format!("element {at} of output {number}"), ours[at], theirs[at])?;
            }
        }
        Ok(())
    });
}

#[test]
fn each_family_can_be_profiled_fused_pruned_and_quantised() {
    for family in ["bert", "gpt2", "llama", "resnet", "vit"] {
        for name in [family.to_owned(), format!("{family}-decomposed")] {
            let path = committed().join(&name);
            let model = open(&path);
            let lab = lab(&path, &model).unwrap();
            let calls = Outline::new(&model, &Bindings::new()).operations.len();
            assert_eq!(lab.profile(&model).unwrap().seconds.len(), calls, "{name}");

            let apply = |model: &Model, step: &str| {
                lab.apply(model, &step.parse().unwrap(), "")
                    .unwrap_or_else(|cause| panic!("{name}, {step}: {cause}"))
            };
            let (fused, outcome) = apply(&model, "fuse-conv-bn-relu");
            assert!(outcome.keeps_function, "{name}");
            assert!(fused.graph.nodes.iter().all(|node| node.op != "BatchNormalization"), "{name}");
            let (pruned, outcome) = apply(&fused, "prune-channels=0.25");
            assert!(outcome.after.flops < outcome.before.flops, "{name}: {:?}", outcome.notes);
            let (_, outcome) = apply(&pruned, "quantize-int8");
            assert!(3 * outcome.after.weight_bytes < 2 * outcome.before.weight_bytes, "{name}");
        }
    }
}

#[test]
fn a_lacking_operator_is_named_and_the_graph_still_shows() {
    let model = open(&committed().join("lacking"));
    let lines = unsupported(&model);
    let start = "the lab lacks the operator `aten.lgamma.default`, as in node `lgamma` at models.py:";
    assert!(lines[0].starts_with(start), "{lines:?}");
    assert!(lines[1].contains("`aten.sort.default`"));
    let outline = Outline::new(&model, &Bindings::new());
    assert_eq!(outline.product_flops(), 2 * 2 * 8 * (8 + 2));
    let last = outline.operations.last().unwrap();
    let call = last.call.as_ref().unwrap();
    assert_eq!((last.op.as_str(), last.outputs[0].shape.as_str()), ("aten.linear.default", "2 × 2"));
    assert_eq!(call.module.as_ref().unwrap().path, "after");
    assert!(call.source.as_ref().unwrap().code.starts_with("return self.after("));
}

#[test]
fn folds_are_modules_and_sizes_keep_to_their_ranges() {
    let outline = Outline::new(&crate::open(cyclelab_lab::library::EXPORTED_CNN), &Bindings::new());
    let titles = Vec::from_iter(outline.folds.iter().map(|fold| fold.title.as_str()));
    assert_eq!(titles, ["stage1 (Stage)", "block (Residual)", "stage2 (Stage)", "block (Residual)"]);
    let batch = &outline.dims[0];
    assert_eq!((batch.size, batch.range.unwrap().to_string().as_str()), (2, "1 to 4,096"));
    assert!(batch.check(4096).is_ok() && batch.check(4097).unwrap_err().contains("1 to 4,096"));
}

#[test]
fn a_checkpoint_gets_the_lines_that_export_it() {
    let cases: [(&[u8], &str); 3] = [
        (b"PK\x03\x04..........weights/data.pkl", "torch.load(\"weights.pt\", weights_only=True)"),
        (b"\x80\x02\x8a\x0a", "torch.load("),
        (b"\x40\0\0\0\0\0\0\0{\"a\":", "safetensors.torch.load_file(\"weights.pt\")"),
    ];
    for (start, line) in cases {
        let error = read_model("some/weights.pt", start.into(), |_| None).err().unwrap();
        assert!(error.contains(line) && error.contains("torch.export.save("), "{error}");
    }
}

#[test]
fn a_file_that_the_first_version_wrote_keeps_its_fx_graph_and_ranges() {
    let file = include_bytes!("../frozen/fx-graph-v1.onnx");
    let model = read_model("old.onnx", file[..].into(), |_| None).unwrap();
    let facts: Facts = serde_json::from_slice(&fs::read(committed().join("resnet.json")).unwrap()).unwrap();
    let outline = Outline::new(&model, &Bindings::new());
    assert_eq!((outline.parameters, outline.dims[0].range.unwrap().example), (facts.parameters, 4));
    assert_eq!(outline.operations[0].op, "aten.conv2d.default");
    assert_eq!(outline.folds[0].title, "resnet (ResNetModel)");
}

/// Replaces some of the numbers and names in a JSON value with odd ones.
fn damage(value: &mut Value, rng: &mut Rng) {
    const NUMBERS: [i64; 9] = [0, 1, -1, 2, -7, 64, 1 << 31, i64::MAX, i64::MIN];
    match value {
        Value::Array(items) if rng.u32(..2000) == 0 => _ = items.pop(),
        Value::Array(items) => items.iter_mut().for_each(|item| damage(item, rng)),
        Value::Object(fields) => {
            let is_read =
                |(name, _): &(&String, &mut Value)| !["kind", "metadata", "dtype"].contains(&name.as_str());
            fields.iter_mut().filter(is_read).for_each(|(_, field)| damage(field, rng));
        }
        Value::Number(_) if rng.u32(..60) == 0 => *value = NUMBERS[rng.usize(..NUMBERS.len())].into(),
        Value::String(name) if name.starts_with("torch.ops.aten") && rng.u32(..30) == 0 => {
            *name =
                format!("torch.ops.aten.{}.default", rng.choice(cyclelab_aten::operator_names()).unwrap());
        }
        _ => {}
    }
}

#[test]
fn a_damaged_program_is_refused_or_shown() {
    let mut shown = 0;
    for seed in rounds(40) {
        let rng = &mut Rng::with_seed(seed);
        let name = ["shapes.pt2", "layers.pt2", "llama.pt2", "arithmetic.pt2"][seed as usize % 4];
        let file = fs::read(committed().join(name)).unwrap();
        let mut zip = rawzip::ZipArchiveWriter::new(Vec::new());
        for (path, mut data) in cyclelab_formats::unzip("it", &file, |_| Ok(())).unwrap() {
            if path.ends_with(".json") {
                let mut json = serde_json::from_slice(&data).unwrap();
                damage(&mut json, rng);
                data = json.to_string().into_bytes().into();
            }
            let (mut entry, config) = zip.new_file(path.as_str()).start().unwrap();
            let mut writer = config.wrap(&mut entry);
            writer.write_all(&data).unwrap();
            let (_, descriptor) = writer.finish().unwrap();
            entry.finish(descriptor).unwrap();
        }
        println!("seed {seed}");
        if let Ok(model) = read_model("it.pt2", zip.finish().unwrap().into(), |_| None) {
            show(&model);
            shown += 1;
        }
    }
    assert!(shown > 10, "only {shown} got past the reader");
}
