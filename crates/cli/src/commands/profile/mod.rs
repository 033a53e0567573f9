//! `cyclelab profile`: where the time of a `torch.profiler` trace went, and why.

mod json;
mod text;

use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow};
use cyclelab_roofline::Chip;
use cyclelab_torch_trace::{Assumptions, Comparison, Profile, Report, find_chip, parse_compile_time};
use cyclelab_trace::chrome;

use crate::{Status, files, output};

#[derive(clap::Args)]
pub struct Args {
    /// A trace from torch.profiler, as .json or .json.gz
    trace: PathBuf,
    /// The chip whose peak rates the operators are set against. By default, the one that the trace names
    #[arg(long, value_name = "NAME", value_parser = find_chip)]
    chip: Option<Chip>,
    /// A later trace of the same model, such as under torch.compile, to compare with by operator
    #[arg(long, value_name = "TRACE")]
    compare: Option<PathBuf>,
    /// How long compiling took, such as 45 or 1.5min, if the traces do not hold it
    #[arg(long, value_name = "TIME", requires = "compare", value_parser = parse_compile_time)]
    compile_time: Option<f64>,
    /// How many calls of the model each trace holds, if it marks no steps
    #[arg(long, value_name = "N", requires = "compare", value_parser = clap::value_parser!(u32).range(1..))]
    calls: Option<u32>,
    /// How many rows of each table to print
    #[arg(long, value_name = "N", default_value_t = 10)]
    rows: usize,
    /// Print one JSON object, with every row
    #[arg(long)]
    json: bool,
}

/// A comparison, with the files of its two runs.
struct Compared<'a> {
    comparison: Comparison,
    before: &'a Path,
    after: &'a Path,
}

pub fn run(args: &Args) -> Result<Status> {
    let report = read(&args.trace, args.chip.as_ref())?;
    let compared = args.compare.as_deref().map(|other| compare(args, &report, other)).transpose()?;
    output::answer(args.json, &json::object(&report, compared.as_ref()), || match &compared {
        Some(compared) => text::comparison(compared, args.rows),
        None => text::report(&report, args.rows),
    });
    Ok(Status::Good)
}

fn compare<'a>(args: &'a Args, report: &Report, other: &'a Path) -> Result<Compared<'a>> {
    let assumptions = Assumptions { calls: args.calls, compile_time: args.compile_time };
    let comparison = Comparison::new(report, &read(other, args.chip.as_ref())?, assumptions);
    let (before, after) = if comparison.is_swapped { (other, &*args.trace) } else { (&*args.trace, other) };
    Ok(Compared { comparison, before, after })
}

fn read(path: &Path, chip: Option<&Chip>) -> Result<Report> {
    let bytes =
        files::read_within(path, chrome::MAX_BYTES, |name, size| Ok(chrome::check_size(name, size)?))?;
    let profile =
        Profile::open(&path.to_string_lossy(), bytes).map_err(|error| anyhow!(error.with_hint()))?;
    Ok(profile.report(chip))
}
