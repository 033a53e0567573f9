//! `cargo xtask bench`: prints each figure beside its target, as a Markdown table.

mod browser;
mod calibration;
mod cuda_page;
mod faults;
#[cfg(unix)]
mod limits;
mod native;
mod node;
mod packing;
mod peers;
mod public_kernels;
mod python;
#[cfg(unix)]
mod server;
mod table;
mod tile;
mod torch_traces;

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::Parser;
use cyclelab_vliw::Program;
use peak_alloc::PeakAlloc;

#[global_allocator]
static HEAP: PeakAlloc = PeakAlloc;

#[derive(Parser)]
#[command(name = "cargo xtask bench")]
struct Args {
    /// A checkout of the original take-home, whose simulator is then timed in the same run
    #[arg(long, value_name = "DIR")]
    original: Option<PathBuf>,
    /// A folder of tree-walk programs (.json, .vliw, or folders with a perf_takehome.py, which are run) to pack, and to plant faults in
    #[arg(long, value_name = "DIR")]
    peers: Option<PathBuf>,
    /// A folder of trie-walk kernels in bundle text, each with `pack`, to hold to their bounds as they are built
    #[arg(long, value_name = "DIR")]
    packer_cases: Option<PathBuf>,
    /// A folder of ONNX files to open in the model lab
    #[arg(long, value_name = "DIR")]
    models: Option<PathBuf>,
    /// A folder of NKI kernels with a kernels.tsv, to run and to compare with hardware times, and nothing else
    #[arg(long, value_name = "DIR")]
    kernels: Option<PathBuf>,
    /// A folder of torch.profiler traces (.json or .json.gz, at any depth) to open
    #[arg(long, value_name = "DIR")]
    traces: Option<PathBuf>,
    /// Time the opening of torch.profiler traces, and nothing else
    #[arg(long)]
    traces_only: bool,
    /// Time the page's answer to a keystroke in a CUDA kernel, and nothing else
    #[arg(long, conflicts_with = "native_only")]
    cuda_page_only: bool,
    /// Leave out what needs a browser
    #[arg(long)]
    native_only: bool,
    /// Measure the leaderboard server, and nothing else
    #[arg(long)]
    server_only: bool,
    /// Try each stated limit from both sides, and how cost grows with size, and nothing else
    #[arg(long)]
    limits_only: bool,
    /// Time a fresh clone's build and an edit's, and nothing else. With --ci, time a cold `.ci/run` too
    #[arg(long)]
    build_only: bool,
    #[arg(long, hide = true)]
    read: Option<PathBuf>,
    /// Faults to plant in each program
    #[arg(long, value_name = "N", default_value_t = 60)]
    faults: usize,
}

fn main() -> Result<()> {
    let args = Args::parse();
    ensure!(!args.build_only, "the build is timed by `cargo xtask bench --build-only`");
    #[cfg(unix)]
    if let Some(path) = &args.read {
        return limits::read(path);
    } else if args.limits_only {
        table::head();
        return limits::measure();
    }
    if let Some(folder) = &args.kernels {
        table::head();
        return public_kernels::measure(folder);
    }
    if args.cuda_page_only {
        table::head();
        return cuda_page::measure();
    }
    if args.traces_only {
        table::head();
        return torch_traces::measure(args.traces.as_deref(), !args.native_only);
    }
    let peers = peers::programs(args.peers.as_deref())?;
    table::head();
    if !args.server_only {
        measure_simulators(&args, &peers)?;
    }
    #[cfg(unix)]
    server::measure(&peers)?;
    if args.server_only { Ok(()) } else { calibration::print() }
}

fn measure_simulators(args: &Args, peers: &[Program]) -> Result<()> {
    let simulations = native::simulation(args.original.as_deref())?;
    args.original.iter().try_for_each(|original| native::tuned(original, peers))?;
    native::loading()?;
    native::trace_memory();
    tile::timing()?;
    if !args.native_only {
        browser::measure(simulations, args.models.as_deref())?;
        cuda_page::measure()?;
    }
    torch_traces::measure(args.traces.as_deref(), !args.native_only)?;
    packing::measure(peers, args.packer_cases.as_deref())?;
    faults::measure(peers, args.faults);
    Ok(())
}
