//! `cyclelab share`: prints a link to a program.

use std::ops::Range;

use anyhow::Result;
use cyclelab_client::Client;
use cyclelab_formats::link;
use cyclelab_source::File;

use crate::input::{Input, Loaded};
use crate::python::PythonOptions;
use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Where the app is served
    #[arg(long, value_name = "URL", env = "CYCLELAB_URL", default_value = "http://127.0.0.1:8080/")]
    base: String,
    /// Upload it to this server, and print a short link there, in place of one at --base
    #[arg(long, value_name = "URL")]
    server: Option<String>,
    /// Open with this part of the trace selected
    #[arg(long, value_name = "START..END", value_parser = range)]
    range: Option<Range<u32>>,
    #[command(flatten)]
    python: PythonOptions,
}

fn range(typed: &str) -> Result<Range<u32>, &'static str> {
    let number = |text: &str| text.trim().replace([',', '_'], "").parse().ok();
    let range = typed.split_once("..").and_then(|(start, end)| Some(number(start)?..number(end)?));
    range.filter(|range| !range.is_empty()).ok_or("write it like 100..250")
}

pub fn run(args: &Args) -> Result<Status> {
    let Loaded { mut project, problem, .. } = args.input.load(&args.python)?;
    // A name that is fine on this system, such as one with a colon, may not be on the reader's.
    project.files[0].name = File::safe_name(&project.entry().name);
    if problem.task.is_confidential {
        output::tell(&format!(
            "The authors of {} ask that solutions are not published. Share this one privately.",
            problem.task.id
        ));
    }
    let annotations = link::Annotations { range: args.range.clone(), markers: Vec::new() };
    let long = link::encode_annotated(&project, annotations)?;
    output::print(&match args.server.as_deref().map(Client::new).transpose()? {
        Some(client) => format!("{}{}{}", client.address(), link::SHORT_PREFIX, client.shorten(long)?),
        None => format!("{}{long}", args.base),
    });
    if !project.extras().is_empty() {
        output::tell(&format!("The link holds {}, {}.", project.entry().name, project.extras().join(", ")));
    }
    if project.files.iter().filter_map(File::text).any(|text| text.contains("sys.path")) {
        output::tell("The solution changes sys.path, but the link holds nothing from outside its folder.");
    }
    Ok(Status::Good)
}
