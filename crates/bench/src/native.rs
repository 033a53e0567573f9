//! What is measured without a browser.

use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Instant;

use anyhow::{Context, Result, ensure};
use cyclelab_bench::{WORKLOADS, fastest, median, time_simulation, tree_walk, verdict, workload};
use cyclelab_machine::{Inputs, Stopwatch};
use cyclelab_source::File;
use cyclelab_trace::{CounterIndex, Inspector, SpanIndex};
use cyclelab_vliw::{Executable, Lockstep, Program, json};
use cyclelab_vliw_analysis::Profile;
use cyclelab_vliw_machine::{build_without_task, check, config, instance};

use crate::HEAP;
use crate::table::{Target, row};

/// A solution of fewer cycles than this counts as tuned.
const TUNED_CYCLES: u64 = 1320;

/// Gives the seconds for each workload.
pub fn simulation(original: Option<&Path>) -> Result<[f64; 2]> {
    let started = Instant::now();
    let seconds = WORKLOADS.map(|name| time_simulation(workload(name), || started.elapsed().as_secs_f64()));
    for (name, seconds) in WORKLOADS.into_iter().zip(seconds) {
        row(&format!("Simulate {name}, native"), seconds * 1e3, " ms", Target::None);
        if let Some(folder) = original {
            let theirs =
                time_original(folder, &workload(name)).context("cannot time the original simulator")?;
            row(&format!("Simulate {name}, original simulator"), theirs * 1e3, " ms", Target::None);
            row(
                &format!("Simulate {name}, original over native"),
                theirs / seconds,
                "×",
                Target::AtLeast(1000.0),
            );
        }
    }
    Ok(seconds)
}

/// Times the public solutions that are tuned: one input at a time, and eight in lockstep.
pub fn tuned(original: &Path, peers: &[Program]) -> Result<()> {
    let (problem, started, mut ratios) = (tree_walk(), Instant::now(), [Vec::new(), Vec::new()]);
    let now = || started.elapsed().as_secs_f64();
    let memories: [_; Lockstep::INPUTS] =
        std::array::from_fn(|index| instance(&problem, index as u32).memory);
    let is_tuned = |program: &&Program| {
        verdict(&problem, (*program).clone()).score().is_some_and(|cycles| cycles < TUNED_CYCLES)
    };
    for program in peers.iter().filter(is_tuned) {
        let (theirs, mut machines) = (
            time_original(original, program)?,
            Lockstep::new(&Executable::new(program.clone(), config(&problem))),
        );
        let together = fastest(now, || {
            assert!(machines.run(memories.each_ref().map(Vec::as_slice), TUNED_CYCLES).is_some());
        });
        ratios[0].push(theirs / time_simulation(program.clone(), now));
        ratios[1].push(theirs / together * Lockstep::INPUTS as f64);
    }
    if let ([alone, together], count @ 1..) = (ratios.clone(), ratios[0].len()) {
        row(
            &format!("One input of a tuned solution, original over native: median of {count}"),
            median(alone),
            "×",
            Target::AtLeast(1000.0),
        );
        row("… each of 8 inputs in lockstep", median(together), "×", Target::AtLeast(3000.0));
    }
    Ok(())
}

fn time_original(folder: &Path, program: &Program) -> Result<f64> {
    let job = tempfile::NamedTempFile::new()?;
    std::fs::write(
        &job,
        format!("[{}, {:?}]", json::write_bundles(program), instance(&tree_walk(), 0).memory),
    )?;
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/time_original.py");
    let output = Command::new("python3")
        .args(["-B", script])
        .arg(job.path())
        .env("PYTHONPATH", folder)
        .stderr(Stdio::inherit())
        .output()?;
    Ok(String::from_utf8(output.stdout)?.trim().parse()?)
}

/// A jump table like those of record-holding programs: 500,000 bundles of 4 slots, as `json.dump` writes it.
fn jump_table() -> String {
    let bundle = |index: u32| {
        let [a, b, c] = [7, 11, 13].map(|stride| 100 + index * stride % 1400);
        format!(
            r#"{{"alu": [["^", {a}, {b}, {c}], ["+", {b}, {c}, {a}], ["^", {c}, {c}, {a}]], "flow": [["jump", {}]]}}"#,
            index + 1
        )
    };
    format!("[{}]", (0..500_000).map(bundle).collect::<Vec<_>>().join(", "))
}

pub fn loading() -> Result<()> {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(&file, jump_table())?;
    let size = file.as_file().metadata()?.len() as f64;
    let (before, memory) = (HEAP.current_usage(), tempfile::NamedTempFile::new()?);
    HEAP.reset_peak_usage();
    let table = File::program("table.json", std::fs::read(&file)?);
    Executable::new(
        build_without_task(&table).ok().context("the table does not build")?.program,
        Default::default(),
    );

    // Timed in the real command, since counting the heap slows this process down.
    std::fs::write(&memory, "[]")?;
    let load = || {
        let started = Instant::now();
        let output = Command::new("target/release/cyclelab")
            .arg("exec")
            .arg(file.path())
            .arg("--mem")
            .arg(memory.path())
            .output()?;
        ensure!(output.stdout.starts_with(b"500,000 cycles"), "the table did not run");
        Ok(started.elapsed().as_secs_f64())
    };
    let seconds = median((0..5).map(|_| load()).collect::<Result<_>>()?);
    row(
        &format!("Load and run 500,000 bundles ({:.0} MB of JSON), native", size / 1e6),
        seconds,
        " s",
        Target::Under(1.0),
    );
    row(
        "Peak heap for that, over the file's size",
        (HEAP.peak_usage() - before) as f64 / size,
        "×",
        Target::Under(5.0),
    );
    Ok(())
}

/// All that a run keeps in order to be viewed and stepped: spans, dependences, counters, checkpoints, zoom index.
pub fn trace_memory() {
    for name in WORKLOADS {
        let run = check(&tree_walk(), workload(name).into(), Inputs::Usual, &mut Stopwatch::default()).run;
        let before = HEAP.current_usage();
        let profile = Profile::new(run);
        let trace = profile.trace();
        let _indices = (
            SpanIndex::new(trace, trace.span_ids()),
            trace.counters.iter().map(CounterIndex::new).collect::<Vec<_>>(),
        );
        let bytes = (HEAP.current_usage() - before) as f64 / trace.spans.len() as f64;
        row(&format!("Memory for each traced operation, {name}"), bytes, " B", Target::Under(64.0));
    }
}
