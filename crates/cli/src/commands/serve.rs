//! `cyclelab serve`: the site, the boards and short links.

use std::net::IpAddr;
use std::num::NonZeroU32;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::value_parser;
use cyclelab_formats::api;
use cyclelab_server::checker::CheckerCommand;
use cyclelab_server::{Audience, Settings, store};
use tracing::Level;
use tracing_subscriber::filter::Targets;
use tracing_subscriber::prelude::*;

use crate::site::Site;
use crate::{Status, output};

const USUAL_DATABASE: &str = "cyclelab.db";
const MIN_OPERATOR_TOKEN_CHARS: usize = 16;

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    site: Site,
    /// A SQLite file, or a postgres:// URL [default: cyclelab.db, here]
    #[arg(long, value_name = "URL", env = "CYCLELAB_DATABASE", hide_env_values = true)]
    database: Option<String>,
    /// A secret of 16 characters or more, which can remove any entry, name or link
    #[arg(long, value_name = "TOKEN", env = "CYCLELAB_OPERATOR_TOKEN", hide_env_values = true)]
    operator_token: Option<String>,
    /// Log reads as well as writes
    #[arg(long)]
    verbose: bool,
    #[command(flatten)]
    network: Network,
    #[command(flatten)]
    limits: Limits,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Serving other machines")]
struct Network {
    /// The address to listen on
    #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1")]
    bind: IpAddr,
    /// A public name to answer to
    #[arg(long, value_name = "NAME", value_parser = host_name)]
    host: Vec<String>,
    /// Another site whose pages may use this server, such as https://lab.example.org. A public server allows all
    #[arg(long, value_name = "ORIGIN")]
    allow_origin: Vec<String>,
    /// Take the client's address from X-Forwarded-For, which N proxies in a row add to [default: 1]
    #[arg(long, value_name = "N", num_args = 0..=1, default_missing_value = "1", value_parser = value_parser!(u8).range(1..))]
    behind_proxy: Option<u8>,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Limits")]
struct Limits {
    /// Entries to check at once [default: one for each core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(..=256))]
    workers: Option<u16>,
    /// Submissions a minute for each name and address; also new names, and short links, an hour
    #[arg(long, value_name = "N", env = "CYCLELAB_RATE", default_value = "60")]
    rate: NonZeroU32,
    /// Entries that may wait. A tenth of them may be one name's
    #[arg(long, value_name = "N", default_value_t = 5000, value_parser = value_parser!(u32).range(1..))]
    queue: u32,
    /// Processor time for checking one entry
    #[arg(long, value_name = "SECONDS", default_value_t = 60, value_parser = value_parser!(u32).range(1..))]
    check_time: u32,
    /// Memory for checking one entry
    #[arg(long, value_name = "MB", default_value_t = 2048, value_parser = value_parser!(u32).range(64..))]
    check_memory: u32,
    /// Storage for one name's programs, compressed
    #[arg(long, value_name = "MB", default_value_t = 128)]
    name_quota: u32,
    /// Storage for all short links
    #[arg(long, value_name = "MB", default_value_t = 1024)]
    link_quota: u32,
}

/// What a server gives the children that it starts.
#[derive(clap::Args)]
pub struct CheckerArgs {
    seconds: u64,
    megabytes: u64,
}

fn host_name(typed: &str) -> Result<String, &'static str> {
    let is_bare = !typed.is_empty() && !typed.contains('/') && (!typed.contains(':') || typed.ends_with(']'));
    is_bare
        .then(|| typed.to_owned())
        .ok_or("give the name alone, such as lab.example.org, with no scheme or port")
}

pub fn run(args: &Args) -> Result<Status> {
    match args.site.check() {
        Err(missing) if !args.site.is_named() => {
            output::tell(&format!("Serving only the API, since {missing}."));
        }
        checked => checked?,
    }
    let level = if args.verbose { Level::DEBUG } else { Level::INFO };
    let log = tracing_subscriber::fmt::layer().with_writer(std::io::stderr).with_target(false);
    tracing_subscriber::registry()
        .with(log)
        .with(Targets::new().with_target("cyclelab_server", level))
        .init();

    let Network { bind, host, allow_origin, .. } = &args.network;
    let audience = Audience { address: *bind, hosts: host.clone(), origins: allow_origin.clone() };
    let mut server = args.site.bind(audience, 8080)?;
    let database = args.database.as_deref().unwrap_or(USUAL_DATABASE);
    // A URL may have a password in it, so only a file is named.
    let file = store::sqlite_path(database).context("cannot use --database")?;
    let file = file.map(std::path::absolute).transpose()?;
    let is_new = file.as_ref().is_some_and(|file| !file.exists());
    let name = file.map_or("the database".to_owned(), |file| file.display().to_string());
    match server.open_boards(database, settings(args)?) {
        // The site is of use even from a folder that cannot have a database.
        Err(cause) if args.database.is_none() && is_new => output::tell(&format!(
            "There is no shared board, since {name} cannot be made: {cause}. See --database."
        )),
        Err(cause) => return Err(cause).context(format!("cannot open {name}")),
        Ok(()) => {
            output::tell(&format!("The boards are in {name}{}.", if is_new { ", which is new" } else { "" }));
        }
    }
    output::print(&format!("cyclelab is at {}", server.url()?));
    server.run()?;
    Ok(Status::Good)
}

pub fn run_checker(args: &CheckerArgs) -> Result<Status> {
    cyclelab_server::checker::answer_parent(args.seconds, args.megabytes)?;
    Ok(Status::Good)
}

fn settings(Args { operator_token, network, limits, .. }: &Args) -> Result<Settings> {
    let operator_token = operator_token.as_deref().map(api::token).transpose().map_err(anyhow::Error::msg)?;
    ensure!(
        operator_token.is_none_or(|token| token.len() >= MIN_OPERATOR_TOKEN_CHARS),
        "the operator's token needs at least {MIN_OPERATOR_TOKEN_CHARS} characters"
    );
    // This path stays the running program, even once an upgrade has replaced its file.
    let program = Some(PathBuf::from("/proc/self/exe"))
        .filter(|path| path.exists())
        .map_or_else(std::env::current_exe, Ok)?;
    Ok(Settings {
        checker: CheckerCommand {
            program,
            arguments: vec!["checker".to_owned()],
            seconds: limits.check_time.into(),
            megabytes: limits.check_memory.into(),
        },
        workers: limits
            .workers
            .map_or_else(|| std::thread::available_parallelism().map_or(1, usize::from), usize::from),
        operator_token: operator_token.map(str::to_owned),
        rate: limits.rate,
        queue_length: limits.queue.into(),
        name_quota: u64::from(limits.name_quota) << 20,
        link_quota: u64::from(limits.link_quota) << 20,
        proxies: network.behind_proxy.map_or(0, usize::from),
    })
}
