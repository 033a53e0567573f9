//! `cyclelab graph`: the model lab.

mod hub;
mod json;
mod source;
mod steps;
mod terminal;
mod text;

use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use cyclelab_graph::{Bindings, Model, Outline, fx, parse_size};
use cyclelab_lab::{Comparison, Data, Figures, Lab, Outcome, Profile, Step, fx_rows, unsupported};
use cyclelab_roofline::Chip;
use cyclelab_source::words::excerpt;

use self::steps::Pass;
use self::terminal::StatusLine;
use crate::python::InterpreterOptions;
use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// A .pt2 or ONNX file; `digits-cnn`, `digits-cnn.pt2` or `digits-transformer`; or `hf:OWNER/NAME` or an address, from Hugging Face
    model: PathBuf,
    /// Give a dynamic dimension its size
    #[arg(long, value_name = "NAME=N", value_parser = binding)]
    dim: Vec<(String, u32)>,
    /// Apply a step, and check it. Several run in order: fuse-conv-bn-relu, relu-to-gelu, fold-constants,
    /// remove-dead-nodes, quantize-int8[=percentile[=P]][,per-tensor], prune-channels[=0.3][,no-refit], or a .py file
    #[arg(long, value_name = "NAME", value_parser = Pass::parse)]
    pass: Vec<Pass>,
    /// Reject a step that leaves accuracy more than this below the original's
    #[arg(long, value_name = "POINTS", value_parser = Step::parse_gate)]
    gate: Option<f64>,
    /// Samples: an .npz file with an array for each input, and perhaps `labels`
    #[arg(long, value_name = "FILE")]
    data: Option<PathBuf>,
    /// Write the result, unless a step fails or is rejected
    #[arg(long, value_name = "OUT.onnx")]
    out: Option<PathBuf>,
    /// Write the version after each step into this folder, with its recipe and figures
    #[arg(long, value_name = "DIR")]
    versions: Option<PathBuf>,
    /// The chip that times are modelled on
    #[arg(long, value_name = "NAME", value_parser = Chip::find, default_value = "H100")]
    chip: Chip,
    /// Measure accuracy, and the time of each operation
    #[arg(long)]
    profile: bool,
    /// Profile, and write a Chrome trace
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
    /// Time the graph as loaded and optimised, and find the break-even
    #[arg(long)]
    compare: bool,
    /// List the operations whose name contains this; with no text, all of them
    #[arg(long, value_name = "TEXT", num_args = 0..=1, default_missing_value = "")]
    list: Option<String>,
    /// Print the FX graph alone, as PyTorch's `graph.print_tabular()` does
    #[arg(long, conflicts_with_all = ["json", "list"])]
    table: bool,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    python: InterpreterOptions,
}

/// All that there is to print.
#[derive(Default)]
struct Findings {
    name: String,
    /// After the steps that were accepted.
    model: Model,
    outline: Outline,
    unsupported: Vec<String>,
    /// A rejected step is the last.
    steps: Vec<(Step, Outcome)>,
    profile: Option<(Figures, Profile)>,
    comparison: Option<Comparison>,
    /// Why it stopped short.
    failure: Option<String>,
}

fn binding(typed: &str) -> Result<(String, u32), String> {
    let (name, size) = typed.rsplit_once('=').ok_or("give a name and a size, as in batch=8")?;
    Ok((name.trim().to_owned(), parse_size(size)?))
}

pub fn run(args: &Args) -> Result<Status> {
    let (name, model) = source::open(&args.model)?;
    let bindings = Bindings::from_iter(args.dim.iter().cloned());
    check_bindings(&model, &bindings)?;

    let mut findings = Findings { name, unsupported: unsupported(&model), model, ..Findings::default() };
    let wants_profile = args.profile || args.trace.is_some();
    if findings.model.damage.is_empty() && (wants_profile || args.compare || !args.pass.is_empty()) {
        let steps = args.pass.iter().map(Pass::load).collect::<Result<Vec<_>>>()?;
        let bytes = args.data.as_deref().map(source::read).transpose()?;
        let name = args.data.as_deref().map(Path::to_string_lossy);
        let data = name.as_deref().zip(bytes.as_deref()).map(|(name, bytes)| Data { name, bytes });
        findings.failure = match Lab::new(Rc::new(StatusLine::new()), findings.model.clone(), &bindings, data)
        {
            Err(cause) if findings.unsupported.is_empty() => return Err(anyhow!(cause)),
            Err(cause) => Some(cause),
            Ok(lab) => steps::apply(&lab, steps, args, &mut findings)?
                .or_else(|| measure(&lab, wants_profile, args.compare, &mut findings).err()),
        };
    }
    findings.outline = Outline::new(&findings.model, &bindings);
    if findings.failure.is_none() && findings.model.damage.is_empty() {
        write(args, &findings)?;
    }

    if args.json {
        output::print_json(&json::report(&findings, &args.chip));
    } else if args.table {
        output::print(&fx::tabular(&fx_rows(&findings.model)));
    } else {
        output::print(&text::report(&findings, &args.chip, args.list.as_deref()));
    }
    for cause in findings.unsupported.iter().filter(|_| findings.failure.is_none()) {
        output::tell(&format!("warning: {cause}"));
    }
    for cause in findings.model.damage.iter().chain(&findings.failure) {
        output::tell(&format!("error: {cause}"));
    }
    let is_whole = findings.model.damage.is_empty();
    Ok(if is_whole { Status::of(findings.failure.is_none()) } else { Status::Unreadable })
}

/// Fails if `--dim` gives a size out of range, or names a dimension that the model lacks.
fn check_bindings(model: &Model, bindings: &Bindings) -> Result<()> {
    let dims = model.dims(bindings);
    for dim in dims.iter().filter(|dim| dim.is_bound) {
        dim.check(dim.size).map_err(anyhow::Error::msg)?;
    }
    let known = Vec::from_iter(dims.into_iter().map(|dim| dim.name));
    let has = match known.is_empty() {
        true => "all of its sizes are fixed".to_owned(),
        false => format!("it has {}", known.join(", ")),
    };
    for name in bindings.keys().filter(|_| model.damage.is_empty()) {
        ensure!(known.contains(name), "the model has no dynamic dimension `{}`; {has}", excerpt(name));
    }
    Ok(())
}

fn measure(lab: &Lab, profiles: bool, compares: bool, findings: &mut Findings) -> Result<(), String> {
    let model = &findings.model;
    if profiles {
        findings.profile = Some((lab.figures(model)?, lab.profile(model)?));
    }
    findings.comparison = compares.then(|| lab.compare(model)).transpose()?;
    Ok(())
}

fn write(args: &Args, findings: &Findings) -> Result<()> {
    if let Some(path) = &args.out {
        source::write(path, &findings.model).with_context(|| format!("cannot write {}", path.display()))?;
    }
    if let Some((path, (_, profile))) = args.trace.as_ref().zip(findings.profile.as_ref()) {
        output::write(Some(path), profile.trace(&findings.outline, &args.chip))?;
    }
    Ok(())
}
