//! What each chore runs.

use std::ffi::OsString;
use std::process::Command;

use anyhow::Result;

use crate::shell::{Run, Shell, root, say};
use crate::tools::{self, WASM_TARGET, with_postgres};

/// The Wasm compiler may be another than the native one, so its builds get a folder of their own.
fn wasm_command(web: &Shell, line: &str) -> Command {
    let mut command = web.command(line);
    command.env("CARGO_TARGET_DIR", root().join("target/wasm"));
    command
}

pub fn site(quick: bool) -> Result<()> {
    let web = tools::web()?;
    tools::wheels()?;
    say("Building the site into dist");
    let mut trunk = wasm_command(&web, "trunk build --skip-version-check");
    if !quick {
        trunk.args(["--release", "--cargo-profile", "site"]);
    }
    // With no wasm-opt at hand, Trunk is left free to download one.
    if web.find("wasm-opt").is_some() {
        trunk.arg("--offline");
    }
    trunk.env_remove("NO_COLOR").run()
}

pub fn serve(args: &[OsString]) -> Result<()> {
    site(false)?;
    say("Building the server");
    Shell::default().command("cargo run --release --package cyclelab -- serve").args(args).run()
}

pub fn test() -> Result<()> {
    let python = with_postgres(tools::python()?)?;
    say("Running the Rust tests");
    python.command("cargo test --workspace --locked").run()?;
    say("Running the Python tests");
    python.command("python -m pytest --quiet").run()?;
    site(false)?;
    let node = tools::node()?;
    let (chromium, firefox) = (tools::chromium(&node)?, tools::firefox(&node)?);
    say("Running the browser tests");
    node.command("playwright test")
        .envs(chromium.map(|path| ("CYCLELAB_CHROMIUM", path)))
        .env("CYCLELAB_FIREFOX", firefox)
        .run()
}

pub fn lint() -> Result<()> {
    let (node, python) = (tools::node()?, tools::python()?);
    // The compiler that builds the site is sure to come with these two; the system's may not.
    let has_linters =
        ["cargo fmt --version", "cargo clippy --version"].iter().all(|line| node.output(line).is_some());
    let rust = if has_linters { node.clone() } else { tools::web()? };
    let checks = [
        (&rust, "cargo fmt --all --check"),
        (&rust, "cargo clippy --workspace --all-targets --locked -- -D warnings"),
        (&node, "biome ci"),
        (&node, "tsc"),
        (&node, "tsc --project web/js/offline"),
        (&python, "ruff check"),
        (&python, "ruff format --check"),
        (&python, "mypy"),
    ];
    for (shell, line) in checks {
        say(line);
        shell.command(line).run()?;
    }
    Ok(())
}

pub fn bench(args: &[OsString]) -> Result<()> {
    let run = |shell: &Shell| shell.command("cargo run --release --package cyclelab-bench --");
    Shell::default().command("cargo build --release --package cyclelab").run()?;
    if args.iter().any(|arg| {
        ["--help", "--native-only", "--server-only", "--limits-only"].map(OsString::from).contains(arg)
    }) {
        return run(&with_postgres(Shell::default())?).args(args).run();
    }
    site(false)?;
    let (web, node) = (tools::web()?, with_postgres(tools::node()?)?);
    say("Building the simulator's benchmark for the browser");
    wasm_command(
        &web,
        &format!("cargo build --package cyclelab-bench --lib --profile site --target {WASM_TARGET}"),
    )
    .run()?;
    let module = format!("target/wasm/{WASM_TARGET}/site/cyclelab_bench.wasm");
    web.command(&format!("wasm-bindgen --target web --no-typescript --out-dir target/bench {module}"))
        .run()?;
    run(&node).args(args).envs(tools::chromium(&node)?.map(|path| ("CYCLELAB_CHROMIUM", path))).run()
}
