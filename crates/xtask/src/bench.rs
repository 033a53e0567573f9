//! `cargo xtask bench`: builds what the benchmark measures, and runs it.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, Shell, root, say};
use crate::site;
use crate::tools::{self, with_postgres};
use crate::wasm::{Compiler, Profile};

pub fn bench(args: &[OsString]) -> Result<()> {
    let has = |flag: &str| args.iter().any(|arg| arg == flag);
    if has("--build-only") {
        build_simulators(&[Profile::Release, Profile::Quick])?;
        return with_chromium(&tools::node()?, "node tests/bench/build.js")?.args(args).run();
    }
    const RUN: &str = "cargo run --release --package cyclelab-bench --";
    Shell::default().command("cargo build --release --package cyclelab").run()?;
    if ["--help", "--native-only", "--server-only", "--limits-only", "--kernels"].into_iter().any(has) {
        return with_postgres(Shell::default())?.command(RUN).args(args).run();
    }
    site::build(Profile::Release)?;
    if !has("--cuda-page-only") {
        build_simulators(&[Profile::Release])?;
    }
    with_chromium(&with_postgres(tools::node()?)?, RUN)?.args(args).run()
}

fn build_simulators(profiles: &[Profile]) -> Result<()> {
    say("Building the simulator's benchmark for the browser");
    for &profile in profiles {
        Compiler::set_up(profile)?.build_benchmark(&root().join("target/bench").join(profile.name()))?;
    }
    Ok(())
}

fn with_chromium(shell: &Shell, line: &str) -> Result<Command> {
    let mut command = shell.command(line);
    command.envs(tools::chromium(shell)?.map(|path| ("CYCLELAB_CHROMIUM", path)));
    Ok(command)
}
