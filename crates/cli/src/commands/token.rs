//! `cyclelab token`: prints a name's token.

use anyhow::Result;

use crate::account::Account;
use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// [default: the latest for that server]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    account: Account,
}

pub fn run(args: &Args) -> Result<Status> {
    output::print(&args.account.kept(args.name.as_deref())?);
    Ok(Status::Good)
}
