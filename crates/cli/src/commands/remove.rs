//! `cyclelab remove`: takes an entry, a name or a link off a server.

use anyhow::Result;
use cyclelab_formats::link;
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};

use crate::account::Account;
use crate::{Status, output};

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Kind {
    Entry,
    /// With all its entries
    Name,
    /// Only the operator can
    Link,
}

#[derive(clap::Args)]
pub struct Args {
    kind: Kind,
    /// An entry's number, a name, or a short link
    which: String,
    /// Whose kept token to use [default: the latest]
    #[arg(long)]
    name: Option<String>,
    #[command(flatten)]
    account: Account,
}

pub fn run(args: &Args) -> Result<Status> {
    let which = link::split_short(&args.which).map_or(args.which.as_str(), |(_, id)| id);
    let route = match args.kind {
        Kind::Entry => "entries/",
        Kind::Name => "names?name=",
        Kind::Link => "links/",
    };
    let name = args.name.as_deref().or((args.kind == Kind::Name).then_some(which));
    args.account.client(name)?.delete(&format!("{route}{}", utf8_percent_encode(which, NON_ALPHANUMERIC)))?;
    output::print("Removed.");
    Ok(Status::Good)
}
