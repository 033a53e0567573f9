//! Compiles the site's Wasm programs, and makes each ready for a browser.

use std::env::consts::EXE_SUFFIX;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;

use crate::progress::run_cargo;
use crate::shell::{Run, Shell, modified, target};
use crate::tools::{self, WASM_TARGET};

/// How hard a build works. `Cargo.toml` has the settings of each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    /// For `serve` and the tests: only the crates that compute are optimised.
    Quick,
    /// For a release and the benchmark: whole-program optimisation, wasm-opt and Brotli.
    Release,
}

impl Profile {
    /// The name of the cargo profile, and so of its folder.
    pub fn name(self) -> &'static str {
        match self {
            Self::Quick => "quick",
            Self::Release => "site",
        }
    }
}

/// One Wasm module of the site.
pub struct Program {
    /// The name of its binary, and of its files in the site.
    pub name: &'static str,
    package: &'static str,
    /// wasm-opt's level in a release.
    level: &'static str,
}

pub const WORKERS: &[Program] = &[
    Program { name: "vliw-worker", package: "cyclelab-vliw-worker-bundle", level: "-Os" },
    Program { name: "tile-worker", package: "cyclelab-neuron-worker-bundle", level: "-O3" },
    Program { name: "cuda-worker", package: "cyclelab-cuda-worker-bundle", level: "-O3" },
    Program { name: "files-worker", package: "cyclelab-files-worker-bundle", level: "-Os" },
    Program { name: "trace-worker", package: "cyclelab-trace-worker-bundle", level: "-O3" },
];
pub const PAGES: &[Program] = &[
    Program { name: "app", package: "cyclelab-workbench-bundle", level: "-Oz" },
    Program { name: "pages", package: "cyclelab-pages-bundle", level: "-Oz" },
    Program { name: "traces", package: "cyclelab-traces-bundle", level: "-Oz" },
];
pub const MODEL_LAB: &[Program] = &[
    Program { name: "lab", package: "cyclelab-model-lab-bundle", level: "-Oz" },
    Program { name: "engine", package: "cyclelab-model-lab-worker-bundle", level: "-O1" },
];

pub fn all_programs() -> impl Iterator<Item = &'static Program> {
    [WORKERS, PAGES, MODEL_LAB].into_iter().flatten()
}

/// The tools that build Wasm programs in one profile.
pub struct Compiler {
    pub shell: Shell,
    pub profile: Profile,
    cargo_target: PathBuf,
}

impl Compiler {
    /// Installs or builds whichever tools are missing.
    pub fn set_up(profile: Profile) -> Result<Self> {
        let mut shell = tools::wasm_rust()?;
        if profile == Profile::Release {
            shell = tools::with_wasm_opt(shell)?;
        }
        let native = Shell::default();
        run_cargo(
            &mut native.command("cargo build --locked --profile quick-native --package cyclelab-bindgen"),
        )?;
        // Two compilers that shared a folder would keep undoing each other's work.
        let is_same_compiler = shell.find("rustc") == native.find("rustc");
        let cargo_target = if is_same_compiler { target() } else { target().join("wasm") };
        Ok(Self { shell, profile, cargo_target })
    }

    /// The folder that holds each program's finished module and JavaScript.
    pub fn output(&self) -> PathBuf {
        target().join("programs").join(self.profile.name())
    }

    /// Brings these programs up to date in [`Self::output`].
    pub fn build<'a>(&self, programs: impl IntoIterator<Item = &'a Program>) -> Result<()> {
        let programs = Vec::from_iter(programs);
        let mut cargo = self.cargo_build();
        // Cargo picks each library's features from the packages that are named. Naming all of them every
        // time keeps the features the same, so that no library is compiled twice.
        cargo.args(all_programs().flat_map(|program| ["--package", program.package]));
        cargo.args(programs.iter().flat_map(|program| ["--bin", program.name]));
        run_cargo(&mut cargo)?;
        programs.into_iter().try_for_each(|program| self.finish(program))
    }

    /// Builds the benchmark's simulator into `folder`.
    pub fn build_benchmark(&self, folder: &Path) -> Result<()> {
        run_cargo(self.cargo_build().args(["--package", "cyclelab-bench", "--lib"]))?;
        bindgen(&self.compiled("cyclelab_bench"), folder).run()
    }

    fn cargo_build(&self) -> Command {
        let profile = self.profile.name();
        let mut cargo =
            self.shell.command(&format!("cargo build --locked --target {WASM_TARGET} --profile {profile}"));
        cargo.arg("--target-dir").arg(&self.cargo_target);
        cargo
    }

    fn compiled(&self, name: &str) -> PathBuf {
        self.cargo_target.join(WASM_TARGET).join(self.profile.name()).join(format!("{name}.wasm"))
    }

    fn finish(&self, program: &Program) -> Result<()> {
        let compiled = self.compiled(program.name);
        // The stamp is written last, so that an interrupted build is not taken for a finished one.
        let stamp = self.output().join(format!("{}.done", program.name));
        if modified(&stamp) > modified(&compiled) {
            return Ok(());
        }
        let is_release = self.profile == Profile::Release;
        bindgen(&compiled, &self.output()).args(is_release.then_some("--keep-names")).run()?;
        if is_release {
            let module = self.output().join(format!("{}_bg.wasm", program.name));
            let features = "--enable-simd --enable-bulk-memory --enable-nontrapping-float-to-int";
            let mut wasm_opt = self.shell.command(&format!("wasm-opt {} {features}", program.level));
            // Inlining large functions saves a few bytes, but compresses worse: by 3 KB on a first visit.
            wasm_opt.args(["--one-caller-inline-max-function-size", "20"]);
            // The copies of a generic function compress better side by side: by 13 KB on a first visit.
            wasm_opt.args(["--reorder-functions-by-name", "--strip-debug"]);
            wasm_opt.arg(&module).arg("--output").arg(&module).run()?;
        }
        Ok(fs::write(stamp, program.name)?)
    }
}

fn bindgen(module: &Path, folder: &Path) -> Command {
    let mut command = Command::new(target().join(format!("quick-native/cyclelab-bindgen{EXE_SUFFIX}")));
    command.arg(module).arg(folder);
    command
}
