use anyhow::Result;
use cyclelab_formats::link;
use cyclelab_source::File;

use crate::input::{Input, Loaded};
use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Where the app is served
    #[arg(long, value_name = "URL", env = "CYCLELAB_URL", default_value = "http://127.0.0.1:8080/")]
    base: String,
}

pub fn run(args: &Args) -> Result<Status> {
    let Loaded { mut project, problem, .. } = args.input.load()?;
    // A name that is fine on this system, such as one with a colon, may not be on the reader's.
    project.files[0].name = File::safe_name(&project.entry().name);
    output::print(&format!("{}{}", args.base, link::encode(&project)?));
    if project.files.len() > 1 {
        output::tell(&format!(
            "The link holds {}.",
            project.files.iter().map(|file| file.name.as_str()).collect::<Vec<_>>().join(", ")
        ));
    }
    if project.files.iter().filter_map(File::text).any(|text| text.contains("sys.path")) {
        output::tell("The solution changes sys.path, but the link holds nothing from outside its folder.");
    }
    if problem.task.is_confidential {
        output::tell(&format!(
            "The authors of {} ask that solutions are not published. Share this one privately.",
            problem.task.id
        ));
    }
    Ok(Status::Good)
}
