//! Other people's NKI and CUDA kernels, from a folder that the person running the benchmark supplies: how many run, and how
//! near their modelled times are to the hardware's.

use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use cyclelab_bench::median;
use serde_json::Value;

use crate::table::{Target, row};

/// A line of the folder's `kernels.tsv`. The manual gives its columns.
struct Listed<'a> {
    path: &'a str,
    function: &'a str,
    inputs: &'a str,
    hardware_microseconds: Option<f64>,
    is_fitted: bool,
}

struct Timed {
    modelled: f64,
    hardware: f64,
    is_fitted: bool,
}

impl<'a> Listed<'a> {
    fn parse(line: &'a str) -> Option<Self> {
        let mut fields = line.split('\t').map(str::trim);
        let (path, function, inputs) = (fields.next()?, fields.next()?, fields.next()?);
        let time = fields.next().filter(|time| !time.is_empty());
        let hardware_microseconds = time.map(str::parse).transpose().ok()?;
        Some(Self {
            path,
            function,
            inputs,
            hardware_microseconds,
            is_fitted: fields.next() == Some("fitted"),
        })
    }

    /// Its modelled microseconds, or `None` if it does not run.
    fn modelled(&self, folder: &Path) -> Result<Option<f64>> {
        let mut command = Command::new(std::env::current_exe()?.with_file_name("cyclelab"));
        command.arg("run").arg(folder.join(self.path));
        command.args(["--task", "custom", "--timing-only", "--json"]);
        // A CUDA program runs from its `main`.
        if self.function != "main" {
            command.args(["--function", self.function]);
        }
        for input in self.inputs.split_whitespace() {
            command.args([if input.starts_with("chip=") { "--set" } else { "--input" }, input]);
        }
        let output = command.output()?;
        let result: Value = serde_json::from_slice(&output.stdout)?;
        if !output.status.success() {
            eprintln!(
                "{} {} does not run: {}",
                self.path, self.function, result["diagnostics"][0]["message"]
            );
        }
        Ok(result["microseconds"].as_f64().filter(|_| output.status.success()))
    }
}

pub fn measure(folder: &Path) -> Result<()> {
    let list =
        std::fs::read_to_string(folder.join("kernels.tsv")).context("the folder needs a kernels.tsv")?;
    let (mut runs, mut times) = (Vec::new(), Vec::new());
    for (number, line) in (1..).zip(list.lines()) {
        let listed =
            Listed::parse(line).with_context(|| format!("line {number} of kernels.tsv cannot be read"))?;
        let modelled = listed.modelled(folder)?;
        runs.push(modelled.is_some());
        if let Some((modelled, hardware)) = modelled.zip(listed.hardware_microseconds) {
            let Listed { path, function, is_fitted, .. } = listed;
            eprintln!("{path} {function}: {modelled:.1} µs modelled, {hardware:.1} on hardware");
            times.push(Timed { modelled, hardware, is_fitted });
        }
    }
    row(
        &format!("Of {} listed kernels, those that run", runs.len()),
        percent(runs),
        "%",
        Target::AtLeast(90.0),
    );

    for (kind, is_fitted) in [("fitted to", true), ("left out", false)] {
        let own = times.iter().filter(|time| time.is_fitted == is_fitted);
        let errors = Vec::from_iter(own.map(|time| 100.0 * (time.modelled / time.hardware - 1.0).abs()));
        if !errors.is_empty() {
            let name = format!("Median error of the modelled time, on the {} that were {kind}", errors.len());
            row(&name, median(errors.clone()), "%", Target::Under(10.0));
            row(
                "… those within 25%",
                percent(errors.iter().map(|&error| error <= 25.0)),
                "%",
                Target::AtLeast(80.0),
            );
        }
    }
    if times.len() > 1 {
        let pairs = (0..times.len()).flat_map(|at| times[..at].iter().zip(std::iter::repeat(&times[at])));
        let agree = |(a, b): (&Timed, &Timed)| (a.modelled < b.modelled) == (a.hardware < b.hardware);
        row(
            "Pairs of kernels in the hardware's order",
            percent(pairs.clone().map(agree)),
            "%",
            Target::AtLeast(90.0),
        );
        let distinct = pairs.filter(|(a, b)| a.hardware.max(b.hardware) >= 1.1 * a.hardware.min(b.hardware));
        row("… of those that differ by 10%", percent(distinct.map(agree)), "%", Target::None);
    }
    Ok(())
}

fn percent(outcomes: impl IntoIterator<Item = bool>) -> f64 {
    let outcomes = Vec::from_iter(outcomes);
    100.0 * outcomes.iter().filter(|&&is_true| is_true).count() as f64 / outcomes.len() as f64
}
