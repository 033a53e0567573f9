//! Reads the zip that `torch.export.save` writes: a graph as JSON, and each weight as raw bytes.

mod formula;
mod import;
mod origin;
mod schema;
mod weights;

use std::borrow::Cow;
use std::collections::BTreeMap;

use bytes::Bytes;
use cyclelab_graph::fx::Opcode;
use cyclelab_graph::onnx::{Declaration, Header, Opset};
use cyclelab_graph::{DimRange, Model, check_node_count, check_size};
use cyclelab_source::words::excerpt;

use self::schema::ExportedProgram;
use crate::lower::lower;

/// The version of ONNX's operators that a program is lowered to: the first with `Gelu`.
const OPSET: i64 = 20;
/// The version of ONNX's file format that goes with [`OPSET`].
const IR_VERSION: i64 = 9;
/// Where PyTorch kept the graph until version 2.7.
const OLD_GRAPH: &str = "serialized_exported_program.json";

/// The extra file, and the metadata that it becomes, in which a bundled model names its samples.
const SAMPLES: &str = "cyclelab.samples";

/// The files of a `.pt2`, by their paths below its one top folder.
type Archive = BTreeMap<String, Bytes>;

pub(crate) fn read(name: &str, bytes: &Bytes) -> Result<Model, String> {
    let archive = unpack(name, bytes)?;
    let (model_name, json) = find_graph(name, &archive)?;
    let program: ExportedProgram = serde_json::from_slice(json)
        .map_err(|error| format!("the graph in {name} cannot be read: {error}"))?;
    check_node_count(name, program.graph_module.graph.nodes.len())?;
    let graph =
        import::program(&program).map_err(|cause| format!("the graph in {name} cannot be read: {cause}"))?;
    let (weights, fault) = weights::load(name, &archive, model_name, &program)?;

    let mut model = Model { header: header(&program), ..Model::default() };
    model.graph.name = model_name.to_owned();
    let inputs = graph.nodes.iter().filter(|node| node.op == Opcode::Placeholder && node.weight.is_none());
    let declared = inputs.filter_map(|node| {
        node.tensor.as_ref().map(|it| Declaration::of_formulas(&node.name, it.element(), &it.shape))
    });
    model.graph.inputs = declared.collect();
    let (mut model, graph) =
        lower(graph, &weights, model, None).map_err(|cause| format!("in {name}, {cause}"))?;
    check_node_count(&format!("{name}, as ONNX,"), model.graph.nodes.len())?;
    if let Some(samples) = archive.get(&format!("extra/{SAMPLES}")) {
        model.set_metadata(SAMPLES, String::from_utf8_lossy(samples).into_owned());
    }
    model.set_ranges(&ranges(&program));
    model.set_fx_graph(graph);
    fault.into_iter().for_each(|cause| model.set_damage(cause));
    Ok(model)
}

fn unpack(name: &str, bytes: &Bytes) -> Result<Archive, String> {
    let files =
        cyclelab_formats::unzip(name, bytes, |total| check_size(&format!("{name}, unpacked,"), total))?;
    let entry = |(path, data): (String, Cow<[u8]>)| {
        let below_top = path.split_once('/').map_or(path.as_str(), |(_, rest)| rest).to_owned();
        match data {
            Cow::Borrowed(data) => (below_top, bytes.slice_ref(data)),
            Cow::Owned(data) => (below_top, data.into()),
        }
    };
    Ok(files.into_iter().map(entry).collect())
}

/// The name of the archive's one program, and its JSON.
fn find_graph<'a>(name: &str, archive: &'a Archive) -> Result<(&'a str, &'a Bytes), String> {
    let program = |(path, json): (&'a String, &'a Bytes)| match path.as_str() {
        OLD_GRAPH => Some(("model", json)),
        path => Some((path.strip_prefix("models/")?.strip_suffix(".json")?, json)),
    };
    match Vec::from_iter(archive.iter().filter_map(program))[..] {
        [only] => Ok(only),
        [] if archive.keys().any(|path| path.starts_with("data/aotinductor/")) => Err(format!(
            "{name} holds only code that AOTInductor compiled. Save the program with `torch.export.save`"
        )),
        [] if archive.contains_key("constants.pkl") => Err(format!(
            "{name} is TorchScript. Export the model with `torch.export.export`, and save it with `torch.export.save`"
        )),
        [] => {
            Err(format!("{name} is a zip with no exported program in it. Write one with `torch.export.save`"))
        }
        [(first, _), (second, _), ..] => Err(format!(
            "{name} holds several programs, such as `{}` and `{}`. Save one alone with `torch.export.save`",
            excerpt(first),
            excerpt(second)
        )),
    }
}

fn header(program: &ExportedProgram) -> Header {
    Header {
        ir_version: IR_VERSION,
        producer_name: "pytorch".to_owned(),
        producer_version: program.torch_version.clone(),
        opsets: vec![Opset { domain: String::new(), version: OPSET }],
        ..Header::default()
    }
}

/// The range of each symbol that is the size of some tensor's axis.
fn ranges(program: &ExportedProgram) -> BTreeMap<String, DimRange> {
    let clamped = |size: i64| size.clamp(0, u32::MAX.into()) as u32;
    let range = |size: &schema::Size| {
        let name = size.formula();
        let limits = program.range_constraints.get(&name)?;
        let min = clamped(limits.min_val.unwrap_or(0));
        // Older versions write the greatest integer where there is no limit.
        let max = limits.max_val.map(clamped).filter(|&max| max < u32::MAX);
        Some((name, DimRange { min, max, example: size.example().map_or(min.max(1), clamped) }))
    };
    let tensors = program.graph_module.graph.tensor_values.values();
    tensors.flat_map(|tensor| &tensor.sizes).filter_map(range).collect()
}
