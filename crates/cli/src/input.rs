//! From a file or a link, and the flags that adjust it, to a project.

use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, anyhow, bail};
use cyclelab_formats::{Knob, Project, link};
use cyclelab_source::File;
use cyclelab_source::words::closest;
use cyclelab_tasks::{Problem, Setup};
use cyclelab_vliw::limits;

#[derive(clap::Args)]
pub struct Input {
    /// Bundle text (.vliw), JSON (.json), or a cyclelab link
    #[arg(value_name = "FILE|LINK")]
    pub source: String,
    /// The task to build for [default: the link's, else tree-walk]
    #[arg(long)]
    task: Option<String>,
    /// Set a task parameter or a constant of bundle text
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    set: Vec<(String, String)>,
    /// Change the machine, unscored: alu, valu, load, store, flow, scratch or cores
    #[arg(long, value_name = "NAME=N", value_parser = name_and_value)]
    machine: Vec<(String, String)>,
    /// Pick other inputs
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Give up on a run after this many cycles [default: 50000000]
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
}

fn name_and_value(text: &str) -> Result<(String, String), String> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl Input {
    pub fn is_link(&self) -> bool {
        self.source.contains(link::PREFIX) || self.source.contains("://")
    }

    pub fn load(&self) -> Result<(Project, Problem)> {
        let mut project = if self.is_link() {
            link::decode(&self.source)?
        } else {
            Project::new(Setup::default(), vec![read_file(Path::new(&self.source))?])
        };
        let setup = &mut project.setup;
        if let Some(task) = &self.task {
            setup.task = cyclelab_tasks::find(task).map_err(|error| anyhow!(error))?.id.to_owned();
        }
        setup.seed = self.seed.unwrap_or(setup.seed);
        setup.cycle_limit = self.max_cycles.unwrap_or(setup.cycle_limit);
        for (name, value) in &self.machine {
            let (_, dimension) = (setup
                .machine
                .dimensions_mut()
                .find(|(known, _)| known.eq_ignore_ascii_case(name)))
            .with_context(|| {
                format!("the machine has no `{name}`; it has alu, valu, load, store, flow, scratch and cores")
            })?;
            *dimension = value
                .trim()
                .parse()
                .ok()
                .with_context(|| format!("--machine {name} needs a whole number, not `{value}`"))?;
        }
        for (name, value) in &self.set {
            let knob = project.find_knob(name).ok_or_else(|| unknown_knob(&project, name))?;
            project.set(&Knob { value: value.clone(), ..knob });
        }
        let problem = Problem::new(&project.setup).map_err(|error| anyhow!(error))?;
        Ok((project, problem))
    }
}

fn unknown_knob(project: &Project, name: &str) -> anyhow::Error {
    let knobs = project.knobs();
    let names = || knobs.iter().map(|knob| knob.name.as_str());
    let hint = match closest(name, names()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("there are {}", names().take(20).collect::<Vec<_>>().join(", ")),
    };
    anyhow!("--set: `{name}` is neither a parameter of {} nor set in the program; {hint}", project.setup.task)
}

/// Reads a text file, but no further than the largest program allowed.
pub fn read_file(path: &Path) -> Result<File> {
    let cannot_read = || format!("cannot read {}", path.display());
    let name = path.file_name().with_context(cannot_read)?.to_string_lossy();
    let file = std::fs::File::open(path).with_context(cannot_read)?;
    let size = file.metadata().with_context(cannot_read)?.len();
    limits::check_program_bytes(&name, size)?;
    // A pipe has no size to ask for, so the read has a limit too.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(limits::PROGRAM_BYTES + 1).read_to_end(&mut bytes).with_context(cannot_read)?;
    limits::check_program_bytes(&name, bytes.len() as u64)?;
    let file = File::program(name, bytes);
    if file.text().is_none() {
        bail!("{} is not a text file", path.display());
    }
    Ok(file)
}
