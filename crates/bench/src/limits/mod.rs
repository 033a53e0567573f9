//! Tries each stated limit from both sides, and how cost grows with size. Every trial is a process of its
//! own, under a cap on memory and time.

mod cases;
mod inputs;

use std::path::Path;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, bail};
use cyclelab_trace::chrome;

use self::cases::{Case, GROWTH, LIMITS};
use crate::table::{Target, row};

const MAX_GIGABYTES: u64 = 4;
const MAX_SECONDS: u64 = 120;

struct Trial {
    /// `None` if it was killed.
    status: Option<i32>,
    printed: String,
    seconds: f64,
}

/// Writes the case's input, of `size`, and runs its command.
fn try_out(case: &Case, size: u64) -> Result<Trial> {
    let (folder, bench) = (tempfile::tempdir()?, std::env::current_exe()?);
    let file =
        case.line.split(' ').find(|word| word.starts_with("it.")).context("the line names its file")?;
    std::fs::write(folder.path().join(file), (case.make)(size))?;
    std::fs::write(folder.path().join("mem.json"), "[0]")?;
    let program = if case.line.starts_with("--read") { bench } else { bench.with_file_name("cyclelab") };
    let caps = format!("ulimit -d {}; ulimit -t {MAX_SECONDS}; exec \"$0\" \"$@\"", MAX_GIGABYTES << 20);
    let started = Instant::now();
    let output = Command::new("sh")
        .args(["-c", &caps])
        .arg(program)
        .args(case.line.replace("SIZE", &size.to_string()).split(' '))
        .current_dir(&folder)
        .output()?;
    let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    Ok(Trial {
        status: output.status.code().filter(|&code| code <= 2),
        printed,
        seconds: started.elapsed().as_secs_f64(),
    })
}

pub fn measure() -> Result<()> {
    let mut broken = Vec::new();
    for (case, [within, past], refusal) in LIMITS {
        let (inside, outside) = (try_out(case, *within)?, try_out(case, *past)?);
        row(&format!("Limit, {}: just within", case.title), inside.seconds, " s", Target::None);
        row("… just past", outside.seconds, " s", Target::None);
        for (trial, is_past) in [(inside, false), (outside, true)] {
            if trial.status.is_none()
                || trial.printed.contains(refusal) != is_past
                || !is_past && trial.status == Some(2)
            {
                let end = trial.printed.floor_char_boundary(400);
                broken.push(format!(
                    "{}, {}: status {:?}: {}",
                    case.title,
                    if is_past { "past" } else { "within" },
                    trial.status,
                    &trial.printed[..end]
                ));
            }
        }
    }
    for (case, usual) in GROWTH {
        let fastest = |size| {
            (0..3)
                .try_fold(f64::INFINITY, |least, _| try_out(case, size).map(|trial| trial.seconds.min(least)))
        };
        row(
            &format!("Ten times the size, {}", case.title),
            fastest(10 * usual)? / fastest(*usual)?,
            "×",
            Target::Under(15.0),
        );
    }
    if !broken.is_empty() {
        bail!("these limits do not hold as stated:\n{}", broken.join("\n"));
    }
    Ok(())
}

/// Reads a file that only the page opens, as the page does.
pub fn read(path: &Path) -> Result<()> {
    let (name, bytes) = (path.to_string_lossy(), std::fs::read(path)?);
    let read = match path.extension().and_then(|extension| extension.to_str()) {
        Some("trace") => {
            chrome::import(&name, String::from_utf8(bytes)?.into()).map(drop).map_err(|error| error.message)
        }
        Some("export") => cyclelab_formats::export::read(&name, bytes).map(drop),
        Some("sweep") => cyclelab_formats::sweep::sweep_values(&String::from_utf8(bytes)?).map(drop),
        _ => cyclelab_roofline::read_quantity(&String::from_utf8(bytes)?, cyclelab_roofline::Unit::Count)
            .map(drop),
    };
    read.map_err(anyhow::Error::msg)
}
