//! Finds each tool that the chores need, and installs it if it is missing.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};

use crate::shell::{Run, Shell, root, say};

pub const WASM_TARGET: &str = "wasm32-unknown-unknown";
/// conda-forge's compiler and Wasm library must be of one version.
const CONDA_RUST: [&str; 2] = ["rust=1.96.0", "rust-std-wasm32-unknown-unknown=1.96.0"];

fn tools(folder: &str) -> PathBuf {
    root().join(".tools").join(folder)
}

/// Puts conda-forge's `packages` on the shell's path, if micromamba is there to install them.
fn from_conda(shell: &mut Shell, folder: &str, packages: &[&str]) -> bool {
    let (prefix, stamp) = (tools(folder), tools(folder).join("installed"));
    if !stamp.exists() && shell.find("micromamba").is_some() {
        say(&format!("Installing {} from conda-forge into .tools/{folder}", packages.join(" ")));
        if shell
            .command("micromamba create --yes --quiet -c conda-forge -p")
            .arg(&prefix)
            .args(packages)
            .run()
            .is_ok()
        {
            _ = fs::write(&stamp, "");
        }
    }
    stamp.exists().then(|| shell.prefer(prefix.join("bin"))).is_some()
}

/// Installs a package, if this is Debian and we are root.
fn from_debian(shell: &Shell, package: &str) -> Result<bool> {
    let is_debian = fs::read_to_string("/etc/os-release")
        .is_ok_and(|release| release.lines().any(|line| line == "ID=debian"));
    if !is_debian || shell.output("id -u").as_deref() != Some("0") {
        return Ok(false);
    }
    say(&format!("Installing Debian's {package}"));
    shell.command("apt-get update -qq").run()?;
    shell.command("apt-get install -y -qq").arg(package).env("DEBIAN_FRONTEND", "noninteractive").run()?;
    Ok(true)
}

/// Runs `install` unless it has already been run for what `list` holds now.
fn once_for(list: &str, stamp: &Path, install: impl FnOnce() -> Result<()>) -> Result<()> {
    let wanted = fs::read(root().join(list))?;
    if fs::read(stamp).ok().as_ref() != Some(&wanted) {
        install()?;
        fs::write(stamp, wanted)?;
    }
    Ok(())
}

/// A shell with Node.js and the project's npm packages.
pub fn node() -> Result<Shell> {
    let mut shell = Shell::default();
    let major = shell
        .output("node --version")
        .and_then(|version| version.strip_prefix('v')?.split('.').next()?.parse::<u32>().ok());
    if (major < Some(20) || shell.find("npm").is_none()) && !from_conda(&mut shell, "node", &["nodejs>=22"]) {
        bail!("this needs Node.js 20 or later, with npm: install it from nodejs.org or your package manager");
    }
    once_for("package-lock.json", &root().join("node_modules/.installed"), || {
        say("Installing npm packages");
        shell.command("npm ci --ignore-scripts --no-audit --no-fund").run()
    })?;
    shell.prefer(root().join("node_modules/.bin"));
    Ok(shell)
}

/// A shell that can build the site: [`node`], a compiler for Wasm, Trunk and its helpers.
pub fn web() -> Result<Shell> {
    let mut shell = node()?;
    let cargo_install = |package: &str| {
        say(&format!("Building {package} into .tools/cargo, which takes a few minutes, once"));
        Shell::default()
            .command(&format!("cargo install --debug --force {package} --root"))
            .arg(tools("cargo"))
            .run()
    };
    shell.prefer(tools("cargo").join("bin"));

    let has_target = |shell: &Shell| {
        shell
            .output(&format!("rustc --print target-libdir --target {WASM_TARGET}"))
            .is_some_and(|path| Path::new(&path).exists())
    };
    let add_target = |shell: &Shell| {
        say("Adding the Wasm target with rustup");
        shell.command(&format!("rustup target add {WASM_TARGET}")).run().is_ok()
    };
    if !has_target(&shell)
        && (tools("rust").join("installed").exists() || !add_target(&shell))
        && !from_conda(&mut shell, "rust", &CONDA_RUST)
    {
        bail!(
            "this needs Rust's {WASM_TARGET} target: install rustup from rustup.rs, or micromamba, and try again"
        );
    }

    if shell.find("trunk").is_none() && !from_conda(&mut shell, "trunk", &["trunk", "binaryen"]) {
        cargo_install("trunk --locked")?;
    }
    let lock = fs::read_to_string(root().join("Cargo.lock"))?;
    let entry = lock.lines().skip_while(|line| *line != r#"name = "wasm-bindgen""#).nth(1);
    let version = entry.and_then(|line| line.split('"').nth(1)).context("Cargo.lock has no wasm-bindgen")?;
    if shell.output("wasm-bindgen --version").is_none_or(|found| !found.ends_with(version)) {
        cargo_install(&format!("wasm-bindgen-cli --version {version} --bin wasm-bindgen"))?;
    }
    Ok(shell)
}

/// The wheels that the site offers to Python in the page, in `.tools/wheels`.
pub fn wheels() -> Result<()> {
    let folder = tools("wheels");
    once_for("web/wheels.txt", &folder.join("installed"), || {
        let python = python()?;
        say("Downloading NumPy for the page's Python");
        _ = fs::remove_dir_all(&folder);
        let platform = "--platform pyemscripten_2026_0_wasm32 --python-version 3.14 --only-binary :all:";
        python
            .command(&format!("python -m pip download --quiet --no-deps {platform} -r web/wheels.txt -d"))
            .arg(&folder)
            .run()
    })
}

/// The Chromium to test with, or `None` for Playwright's own.
pub fn chromium(shell: &Shell) -> Result<Option<PathBuf>> {
    let installed =
        || ["chromium", "chromium-browser", "google-chrome"].into_iter().find_map(|name| shell.find(name));
    if let Some(path) = std::env::var_os("CYCLELAB_CHROMIUM").map(PathBuf::from).or_else(installed) {
        return Ok(Some(path));
    }
    if from_debian(shell, "chromium")? {
        return Ok(installed());
    }
    say("Installing Playwright's Chromium");
    let advice = "install Chromium or Chrome, or name one with CYCLELAB_CHROMIUM";
    shell.command("playwright install chromium").run().context(advice).map(|()| None)
}

pub fn firefox(shell: &Shell) -> Result<PathBuf> {
    let installed = || {
        ["firefox", "firefox-esr", "/Applications/Firefox.app/Contents/MacOS/firefox"]
            .into_iter()
            .find_map(|name| shell.find(name))
    };
    if let Some(path) = std::env::var_os("CYCLELAB_FIREFOX").map(PathBuf::from).or_else(installed) {
        return Ok(path);
    }
    from_debian(shell, "firefox-esr")?;
    installed().context("the tests need Firefox: install it, or name one with CYCLELAB_FIREFOX")
}

/// A shell whose `python3` has the packages that the tests and linters need.
pub fn python() -> Result<Shell> {
    let mut shell = Shell::default();
    let venv = tools("venv");
    let programs = venv.join(if cfg!(windows) { "Scripts" } else { "bin" });
    once_for("tests/requirements.txt", &venv.join("installed"), || {
        let can_make_venv = shell.output("python3 -m ensurepip --version").is_some();
        if !can_make_venv && !from_conda(&mut shell, "python", &["python>=3.11", "pip"]) {
            bail!("this needs Python 3.11 or later, with its venv module");
        }
        say("Installing Python packages into .tools/venv");
        shell.command("python3 -m venv").arg(&venv).run()?;
        shell.prefer(programs.clone());
        shell.command("python -m pip install --quiet -r tests/requirements.txt").run()
    })?;
    shell.prefer(programs);
    Ok(shell)
}

/// Puts PostgreSQL's server on the shell's path. The tests and the benchmark start their own with it.
pub fn with_postgres(mut shell: Shell) -> Result<Shell> {
    // Debian keeps these programs off the path.
    let debians = || {
        let versions = fs::read_dir("/usr/lib/postgresql").into_iter().flatten().flatten();
        versions
            .map(|version| version.path().join("bin"))
            .filter(|folder| folder.join("initdb").exists())
            .max()
    };
    if shell.find("initdb").is_some() && shell.find("pg_ctl").is_some() {
        return Ok(shell);
    }
    if debians().is_some() || from_debian(&shell, "postgresql")? {
        shell.prefer(debians().context("Debian's postgresql has no initdb")?);
    } else if !from_conda(&mut shell, "postgresql", &["postgresql"]) {
        bail!(
            "this needs PostgreSQL's initdb and pg_ctl: install PostgreSQL with your package manager, or micromamba"
        );
    }
    Ok(shell)
}
