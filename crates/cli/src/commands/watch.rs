//! `cyclelab watch`: keeps the page in step with a file.

use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use anyhow::{Result, ensure};
use cyclelab_server::{Audience, Watched};

use crate::input::{Input, Loaded};
use crate::python::PythonOptions;
use crate::site::Site;
use crate::{Status, output};

const POLL: Duration = Duration::from_millis(100);

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    #[command(flatten)]
    site: Site,
    /// Print the address without opening a browser
    #[arg(long)]
    no_open: bool,
    #[command(flatten)]
    python: PythonOptions,
}

/// The time and size of each file that a project is read from.
///
/// They are polled by name, because many editors save by replacing the file. The folder's own time shows new files.
fn stamps(input: &Input, loaded: &Loaded) -> Vec<Option<(SystemTime, u64)>> {
    let mut paths = vec![PathBuf::from(&input.source)];
    paths.extend(input.task_path().map(Path::to_owned));
    if let Some(home) = &loaded.home {
        paths.push(home.clone());
        paths.extend(loaded.project.files.iter().map(|file| home.join(&file.name)));
    }
    let stamp =
        |path: PathBuf| path.metadata().ok().and_then(|file| Some((file.modified().ok()?, file.len())));
    paths.into_iter().map(stamp).collect()
}

pub fn run(args: &Args) -> Result<Status> {
    ensure!(!args.input.is_link(), "watch takes a file, not a link");
    let mut loaded = args.input.load(&args.python)?;
    let watched = Watched::default();
    watched.publish(serde_json::to_string(&loaded.project)?);
    args.site.check()?;
    let server = args.site.bind(Audience::default(), 0)?.watching(&watched);
    let url = format!("{}#/watch", server.url()?);
    output::print(&format!("Watching {} at {url}", args.input.source));
    if !args.no_open {
        _ = webbrowser::open(&url);
    }

    let serving = std::thread::spawn(|| server.run());
    let mut seen = Vec::new();
    while !serving.is_finished() {
        std::thread::sleep(POLL);
        let now = stamps(&args.input, &loaded);
        if std::mem::replace(&mut seen, now) == seen {
            continue;
        }
        match args.input.load(&args.python) {
            Ok(saved) if saved.project == loaded.project => {}
            Ok(saved) => {
                watched.publish(serde_json::to_string(&saved.project)?);
                loaded = saved;
            }
            Err(error) => output::tell(&format!("{error:#}; still watching")),
        }
    }
    serving.join().unwrap_or(Ok(()))?;
    Ok(Status::Good)
}
