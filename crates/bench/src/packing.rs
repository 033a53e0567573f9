//! The packer's speed, and how it does against other people's schedulers.

use std::path::Path;
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cyclelab_bench::{median, tree_walk, verdict};
use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::Project;
use cyclelab_machine::{PackRequest, Problem, Setup, Stopwatch};
use cyclelab_source::File;
use cyclelab_vliw::Program;
use cyclelab_vliw_machine::{build_unpacked, config, pack};
use cyclelab_vliw_pack::{DEFAULT_STEPS, one_to_a_bundle};

use crate::table::{Target, row};

fn timed(problem: &Problem, program: &Program, steps: u64, chooses_engines: bool) -> Result<(u64, f64)> {
    let started = Instant::now();
    let packed =
        pack(problem, program, PackRequest { steps: Some(steps), chooses_engines, language: None })?.program;
    let seconds = started.elapsed().as_secs_f64();
    Ok((verdict(problem, packed).score().context("a packed program is wrong")?, seconds))
}

/// A program's cycles over what its busiest engine needs, as a percentage.
fn over_bound(problem: &Problem, program: Program) -> Result<f64> {
    let verdict = verdict(problem, program);
    let engine =
        verdict.busiest_engine().filter(|_| verdict.is_correct()).context("a packed program is wrong")?;
    Ok(100.0 * (1.0 / engine.share() - 1.0))
}

fn as_written(problem: &Problem, file: &File) -> Result<Program> {
    Ok(build_unpacked(problem, file.into(), &mut Stopwatch::default()).ok().context("it builds")?.program)
}

fn as_built(trie: &Problem, folder: &Path) -> Result<()> {
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        let file =
            File::program(path.file_name().unwrap_or_default().to_string_lossy(), std::fs::read(&path)?);
        let started = Instant::now();
        let program = cyclelab_bench::program(trie, &file).context("a case does not build")?;
        row(
            &format!("Build and pack {}", file.name),
            started.elapsed().as_secs_f64() * 1e3,
            " ms",
            Target::Under(1000.0),
        );
        row("… its cycles over its bound", over_bound(trie, program)?, "%", Target::Under(5.0));
    }
    Ok(())
}

/// With so long a lag, `selects` finishes each vector before it starts the next. It has nothing on `alu`.
fn in_plain_order(trie: &Problem) -> Result<()> {
    let project = Project::from_library(SIMULATORS, "trie-walk", "selects", &[("LAG", "VECTORS * ROUNDS")])?;
    let written = as_written(trie, project.entry())?;
    let packed =
        pack(trie, &written, PackRequest { chooses_engines: true, ..PackRequest::default() })?.program;
    row(
        "A kernel in plain order, after a search: over its bound",
        over_bound(trie, packed)?,
        "%",
        Target::Under(8.0),
    );
    Ok(())
}

pub fn measure(peers: &[Program], cases: Option<&Path>) -> Result<()> {
    let trie = CATALOG.problem(&Setup::new("trie-walk"))?;
    let file = trie.task.kernel("balanced")?.file();
    let written = as_written(&trie, &file)?;
    ensure!(written.slots().len() >= 20_000, "the workload has shrunk");
    let seconds = median((0..7).map(|_| Ok(timed(&trie, &written, 0, false)?.1)).collect::<Result<_>>()?);
    row(
        &format!("Pack and prove {} operations, with no search", written.slots().len()),
        seconds * 1e3,
        " ms",
        Target::Under(200.0),
    );
    cases.iter().try_for_each(|folder| as_built(&trie, folder))?;
    in_plain_order(&trie)?;
    if peers.is_empty() {
        return Ok(());
    }

    let (problem, mut gains, mut slowest) = (tree_walk(), Vec::new(), 0.0);
    for program in peers {
        let own = verdict(&problem, program.clone()).score().context("it is correct")?;
        let (packed, seconds) =
            timed(&problem, &one_to_a_bundle(program, &config(&problem))?, DEFAULT_STEPS, true)?;
        eprintln!("{own} cycles, packed again to {packed} in {seconds:.1} s");
        gains.push(100.0 * (1.0 - packed as f64 / own as f64));
        slowest = seconds.max(slowest);
    }
    let faster = gains.iter().filter(|&&gain| gain > 0.0).count();
    let title = format!("Public solutions made faster from one operation to a bundle, of {}", gains.len());
    row(&title, 100.0 * faster as f64 / gains.len() as f64, "%", Target::AtLeast(100.0));
    row("… the median gain", median(gains), "%", Target::AtLeast(3.0));
    row("… the longest search", slowest, " s", Target::None);
    Ok(())
}
