//! The `cyclelab` command. Exit status: 0 correct or done; 1 a wrong result, a fault or a program that
//! does not build; 2 a bad call or an unreadable file.

mod account;
mod commands;
mod files;
mod host;
mod input;
mod output;
mod python;
mod site;
mod tokens;

use std::process::ExitCode;

use clap::Parser;
use commands::{
    convert, exec, group, model, new, pack, profile, remove, run, serve, share, submit, sweep, tasks, token,
    watch,
};

/// Run, score and profile kernels for a simulated VLIW SIMD core, a modelled Trainium NeuronCore and modelled CUDA GPUs.
#[derive(Parser)]
#[command(name = "cyclelab", version)]
enum Command {
    /// List the tasks and their library kernels
    Tasks(tasks::Args),
    /// Write a task's starter, or another library kernel
    New(new::Args),
    /// Build, check and score a program, and say why it is slow or wrong
    Run(run::Args),
    /// Run a program on a given memory, with no task
    Exec(exec::Args),
    /// Write a program in another form
    Convert(convert::Args),
    /// Reschedule a VLIW program into fewer bundles
    Pack(pack::Args),
    /// Run a program for many values of its knobs, and say which is best
    Sweep(sweep::Args),
    /// Print a link that opens a program in the app
    Share(share::Args),
    /// Open the app, and rerun a file there whenever it is saved
    Watch(watch::Args),
    /// Serve the app, a shared leaderboard and short links
    Serve(serve::Args),
    /// Enter a program on a server's leaderboard, and wait for the verdict
    Submit(submit::Args),
    /// Run a class, a study circle or an interview on a server, or join one
    #[command(subcommand)]
    Group(group::Command),
    /// Print your name's token, to take it to a browser or another machine
    Token(token::Args),
    /// Remove an entry, a name or a short link from a server
    Remove(remove::Args),
    /// Model a transformer's time and memory on a chip
    Model(model::Args),
    /// Take a PyTorch or ONNX model apart: its costs and profile, passes, quantising and pruning
    #[cfg(feature = "model-lab")]
    Graph(commands::graph::Args),
    /// Say where the time of a torch.profiler trace went, and why; or compare two
    Profile(profile::Args),
    #[command(hide = true)]
    Checker(serve::CheckerArgs),
}

/// Whether the program that a command was given is good. A bad call is an `Err` instead.
enum Status {
    Good,
    Bad,
    /// What could be read of a damaged file has been shown.
    #[cfg_attr(not(feature = "model-lab"), expect(dead_code, reason = "only models are shown when damaged"))]
    Unreadable,
}

impl Status {
    fn of(is_good: bool) -> Self {
        if is_good { Self::Good } else { Self::Bad }
    }
}

fn main() -> ExitCode {
    let result = match Command::try_parse() {
        Ok(Command::Tasks(args)) => tasks::run(&args),
        Ok(Command::New(args)) => new::run(&args),
        Ok(Command::Run(args)) => run::run(&args),
        Ok(Command::Exec(args)) => exec::run(&args),
        Ok(Command::Convert(args)) => convert::run(&args),
        Ok(Command::Pack(args)) => pack::run(&args),
        Ok(Command::Sweep(args)) => sweep::run(args),
        Ok(Command::Share(args)) => share::run(&args),
        Ok(Command::Watch(args)) => watch::run(&args),
        Ok(Command::Serve(args)) => serve::run(&args),
        Ok(Command::Submit(args)) => submit::run(&args),
        Ok(Command::Group(command)) => group::run(&command),
        Ok(Command::Token(args)) => token::run(&args),
        Ok(Command::Remove(args)) => remove::run(&args),
        Ok(Command::Model(args)) => model::run(&args),
        #[cfg(feature = "model-lab")]
        Ok(Command::Graph(args)) => commands::graph::run(&args),
        Ok(Command::Profile(args)) => profile::run(&args),
        Ok(Command::Checker(args)) => serve::run_checker(&args),
        Err(usage) if usage.use_stderr() && wants_json() => {
            Err(anyhow::anyhow!("{}", usage.to_string().trim_start_matches("error: ")))
        }
        Err(usage) => usage.exit(),
    };
    match result {
        Ok(Status::Good) => ExitCode::SUCCESS,
        Ok(Status::Bad) => ExitCode::from(1),
        Ok(Status::Unreadable) => ExitCode::from(2),
        Err(error) => {
            output::tell(&format!("error: {error:#}"));
            if wants_json() {
                output::print_json(&serde_json::json!({ "error": format!("{error:#}") }));
            }
            ExitCode::from(2)
        }
    }
}

/// Read from the raw arguments, because a script needs its one object even when they do not parse. Those after
/// `--` are for the program that is run.
fn wants_json() -> bool {
    std::env::args_os().take_while(|arg| arg != "--").any(|arg| arg == "--json")
}

#[test]
fn the_commands_are_well_defined() {
    <Command as clap::CommandFactory>::command().debug_assert();
}
