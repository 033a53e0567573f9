//! `cyclelab model`: a transformer's time and memory, modelled.

mod json;
mod text;

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow};
use cyclelab_formats::link;
use cyclelab_roofline::{Chip, DType, Model, Report, Scenario, Unit, read_price, read_quantity};

use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// A Hugging Face config.json or its folder, a model's name such as llama-3-8b, or a calculator's link
    #[arg(value_name = "CONFIG.json")]
    source: String,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Give each figure's formula, with the values put in
    #[arg(long, conflicts_with = "json")]
    explain: bool,
    /// Print a link that opens this in the calculator, served at URL
    #[arg(long, value_name = "URL", conflicts_with_all = ["json", "explain"])]
    share: Option<String>,
    /// What to call the model [default: the name in its config, or the file's]
    #[arg(long, value_name = "TEXT")]
    name: Option<String>,
    #[command(flatten)]
    hardware: Hardware,
    #[command(flatten)]
    load: Load,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Each chip")]
struct Hardware {
    /// One of the library's, such as a100-80, which the next flags then change [default: h100]
    #[arg(long, value_name = "NAME", value_parser = Chip::find)]
    chip: Option<Chip>,
    /// Its peak for the type of --activations, in operations a second
    #[arg(long, value_name = "N", value_parser = quantity(Unit::FlopsPerSecond))]
    flops: Option<f64>,
    /// Of its memory, in bytes a second
    #[arg(long, value_name = "N", value_parser = quantity(Unit::BytesPerSecond))]
    bandwidth: Option<f64>,
    /// In bytes
    #[arg(long, value_name = "N", value_parser = quantity(Unit::Bytes))]
    memory: Option<f64>,
    /// To another chip, one way, in bytes a second
    #[arg(long, value_name = "N", value_parser = quantity(Unit::BytesPerSecond))]
    link: Option<f64>,
    /// Its share of the network between nodes, one way, in bytes a second
    #[arg(long, value_name = "N", value_parser = quantity(Unit::BytesPerSecond))]
    network: Option<f64>,
    /// How many chips the links join
    #[arg(long, value_name = "N")]
    node_size: Option<u32>,
    /// In dollars an hour. With it, the report gives the cost of a million tokens
    #[arg(long, value_name = "N", value_parser = read_price)]
    price: Option<f64>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Serving")]
struct Load {
    /// In all. They are tensor-parallel, but for what the next two flags take [default: 1]
    #[arg(long, value_name = "N")]
    chips: Option<u32>,
    /// How many groups of chips share out the experts and the sequences [default: 1]
    #[arg(long, value_name = "N")]
    expert_parallel: Option<u32>,
    /// How many stages the layers are divided into [default: 1]
    #[arg(long, value_name = "N")]
    pipeline_parallel: Option<u32>,
    /// [default: 1]
    #[arg(long, value_name = "N")]
    batch: Option<u32>,
    /// Tokens in each sequence [default: 4096, or all that GPT-2 or BERT has]
    #[arg(long, value_name = "N")]
    context: Option<u32>,
    /// fp32, bf16, fp16, fp8, int8, int4 or fp4 [default: bf16, or a quantised checkpoint's own]
    #[arg(long, value_name = "TYPE")]
    weights: Option<DType>,
    /// The type that matmuls run in [default: bf16]
    #[arg(long, value_name = "TYPE")]
    activations: Option<DType>,
    /// [default: bf16, or a quantised checkpoint's own]
    #[arg(long, value_name = "TYPE")]
    kv: Option<DType>,
    /// Attention is not fused, and writes its scores to memory
    #[arg(long)]
    stored_scores: bool,
    /// The longest that a step may take [default: 0.05]
    #[arg(long, value_name = "SECONDS", value_parser = quantity(Unit::Seconds))]
    latency: Option<f64>,
    /// [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = quantity(Unit::Seconds))]
    compile_time: Option<f64>,
    /// A step's measured time before compiling [default: modelled]
    #[arg(long, value_name = "SECONDS", value_parser = quantity(Unit::Seconds))]
    eager_step: Option<f64>,
}

fn quantity(unit: Unit) -> impl Fn(&str) -> Result<f64, String> + Clone {
    move |typed| read_quantity(typed, unit)
}

pub fn run(args: &Args) -> Result<Status> {
    let scenario = scenario(args)?;
    let report = Report::new(&scenario).map_err(anyhow::Error::msg)?;
    match &args.share {
        Some(base) => output::print(&format!("{base}{}", link::encode_scenario(&scenario))),
        None if args.json => output::print_json(&json::report(&scenario, &report)),
        None => output::print(&text::report(&scenario, &report, args.explain)),
    }
    Ok(Status::Good)
}

fn read_model(source: &str) -> Result<Model> {
    let path = Path::new(source);
    if !path.exists() {
        return Model::find(source)
            .map_err(|names| anyhow!("there is no file {source}, nor a model of that name; {names}"));
    }
    let path = if path.is_dir() { path.join("config.json") } else { path.to_owned() };
    let mut bytes = Vec::new();
    let read = std::fs::File::open(&path)
        .and_then(|file| file.take(Model::MAX_CONFIG_BYTES + 1).read_to_end(&mut bytes));
    read.with_context(|| format!("cannot read {}", path.display()))?;
    Model::from_config(&path.display().to_string(), bytes).map_err(anyhow::Error::msg)
}

fn scenario(Args { source, name, hardware, load, .. }: &Args) -> Result<Scenario> {
    let mut usual = match source.contains(link::SCENARIO_PREFIX) {
        true => link::decode_scenario(source)?,
        false => {
            Scenario::new(read_model(source)?, hardware.chip.clone().unwrap_or(Scenario::default().chip))
        }
    };
    if let Some(name) = name {
        usual.model.rename(name).map_err(anyhow::Error::msg)?;
    }
    let activations = load.activations.unwrap_or(usual.activations);
    let mut chip = hardware.chip.clone().unwrap_or(usual.chip);
    let Hardware { flops, bandwidth, memory, link, network, node_size, price, .. } = *hardware;
    if hardware.chip.is_none() && flops.and(bandwidth).and(memory).is_some() {
        // It is another chip altogether, of which nothing else is known.
        chip.name = Chip::CUSTOM.to_owned();
        chip.peaks.clear();
        chip.node_size = None;
        chip.network = None;
        chip.set_link(None);
    } else if flops.or(bandwidth).or(memory).or(link).or(network).is_some() || node_size.is_some() {
        chip.mark_changed();
    }
    if link.is_some() {
        chip.set_link(link);
    }
    chip.peaks.extend(flops.map(|peak| (activations, peak)));
    Ok(Scenario {
        chip: Chip {
            bandwidth: bandwidth.unwrap_or(chip.bandwidth),
            memory: memory.unwrap_or(chip.memory),
            network: network.or(chip.network),
            node_size: node_size.or(chip.node_size),
            ..chip
        },
        chips: load.chips.unwrap_or(usual.chips),
        stages: load.pipeline_parallel.unwrap_or(usual.stages),
        expert_groups: load.expert_parallel.unwrap_or(usual.expert_groups),
        price: price.or(usual.price),
        batch: load.batch.unwrap_or(usual.batch),
        context: load.context.unwrap_or(usual.context),
        weights: load.weights.unwrap_or(usual.weights),
        activations,
        kv: load.kv.unwrap_or(usual.kv),
        stores_scores: load.stored_scores || usual.stores_scores,
        latency_limit: load.latency.unwrap_or(usual.latency_limit),
        compile_time: load.compile_time.unwrap_or(usual.compile_time),
        eager_step: load.eager_step.or(usual.eager_step),
        model: usual.model,
    })
}
