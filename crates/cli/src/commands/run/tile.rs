//! `run` on the tile machine.

use std::time::Instant;

use anyhow::Result;
use cyclelab_trace::Timebase;
use indicatif::{ProgressBar, ProgressStyle};

use super::{Args, Findings};
use crate::input::Loaded;
use crate::output;

pub(super) fn examine(args: &Args, loaded: &Loaded) -> Result<Findings> {
    let (problem, recorded) = (&loaded.problem, args.builder.record(loaded)?);
    let report = recorded.python.map(|output| output.read_report()).unwrap_or_default();
    if report.kernels.len() > 1 && problem.function.is_empty() && !report.function.is_empty() {
        output::tell(&format!(
            "Running {}. --function picks another of {}.",
            report.function,
            report.kernels.join(", ")
        ));
    }
    let started = Instant::now();
    let mut timed = match problem.time(recorded.built) {
        Ok(timed) => timed,
        Err(verdict) => return Ok(Findings::new(*verdict, recorded.build, recorded.load)),
    };
    let simulate = Some(started.elapsed());

    // It shows only on a terminal.
    let time = Timebase::Nanoseconds(1.0).length(timed.verdict.modelled.map_or(0.0, |it| it.nanoseconds));
    let style = ProgressStyle::with_template("{msg}, modelled. Checking values {bar:30} {percent}%")?;
    let bar = ProgressBar::new(1000).with_style(style).with_message(time);
    let printed = problem.verify(&mut timed, &mut |share| bar.set_position((share * 1000.0) as u64));
    bar.finish_and_clear();
    printed.lines().for_each(output::tell);

    let mut findings =
        Findings { simulate, ..Findings::new(timed.verdict.clone(), recorded.build, recorded.load) };
    findings.add_profile(timed.into_profile(), args)?;
    Ok(findings)
}
