//! `cargo xtask`: the project's chores. Each installs what it lacks, into `.tools` or `node_modules`.

mod chores;
mod dist;
mod shell;
mod tools;

use std::ffi::OsString;

use anyhow::Result;
use clap::Parser;

#[derive(Parser)]
#[command(name = "cargo xtask")]
enum Chore {
    /// Build the site and serve it; further arguments go to `cyclelab serve`
    Serve {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Build the site into `dist`
    Site {
        /// Build faster, into a larger and slower site
        #[arg(long)]
        quick: bool,
    },
    /// Build a release into `target/release-files`: the static site, and one program with the site inside
    Dist,
    /// Run every test: Rust, Python and the browser's
    Test,
    /// Check formatting, lints and types in every language
    Lint,
    /// Measure speed, size and the fault finder against their targets; see `bench --help`
    #[command(disable_help_flag = true)]
    Bench {
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
}

fn main() {
    if let Err(error) = run(Chore::parse()) {
        eprintln!("error: {error:#}");
        std::process::exit(1);
    }
}

fn run(chore: Chore) -> Result<()> {
    match chore {
        Chore::Serve { args } => chores::serve(&args),
        Chore::Site { quick } => chores::site(quick),
        Chore::Dist => dist::dist(),
        Chore::Test => chores::test(),
        Chore::Lint => chores::lint(),
        Chore::Bench { args } => chores::bench(&args),
    }
}
