//! Runs a script of `tests/bench`, which drives the page in Chromium.

use std::ffi::OsStr;
use std::process::{Command, Stdio};

use anyhow::{Result, ensure};
use serde::de::DeserializeOwned;

/// Gives the figures that the script prints as JSON.
pub fn run<T: DeserializeOwned>(script: &str, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<T> {
    let script = format!("tests/bench/{script}");
    let output = Command::new("node").arg(&script).args(args).stderr(Stdio::inherit()).output()?;
    ensure!(output.status.success(), "{script} failed");
    Ok(serde_json::from_slice(&output.stdout)?)
}
