//! From a file or a link, and the flags that adjust it, to a project.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_client::Client;
use cyclelab_formats::{Knob, Project, link};
use cyclelab_machine::{FUNCTION, Problem, Section, Setup, Value};
use cyclelab_run::{Goal, report};
use cyclelab_source::words::closest;
use cyclelab_source::{Diagnostic, Language};

use crate::files::{is_task_path, read_source, read_task_file};
use crate::output;
use crate::python::{PythonHost, PythonOptions};

/// The name of the setting that says how much is checked, on a machine that has a choice.
const DEPTH: &str = "depth";

pub struct Loaded {
    pub project: Project,
    pub problem: Problem,
    /// The folder that its files lie in, if they came from one.
    pub home: Option<PathBuf>,
    pub is_from_link: bool,
    /// How far a run of it is to be taken.
    pub goal: Goal,
}

impl Loaded {
    /// Lends the system's Python to a run of the project. If `is_quiet`, what it prints is kept back.
    pub fn python_host<'a>(&'a self, options: &'a PythonOptions, is_quiet: bool) -> PythonHost<'a> {
        let home = self.home.as_deref();
        PythonHost { options, home, is_from_link: self.is_from_link, task: self.problem.task, is_quiet }
    }

    /// Prints diagnostics about the project on stderr.
    pub fn tell(&self, diagnostics: &[Diagnostic]) {
        if !diagnostics.is_empty() {
            output::tell(&report::diagnostics(&self.project, diagnostics));
        }
    }

    /// The language that the extension of `out` asks for, if the project can be written in it.
    pub fn language_of(&self, out: &Path) -> Result<Language> {
        let machine = self.problem.task.machine;
        let forms = machine.forms.iter().filter(|form| form.sources.contains(&self.project.language()));
        let languages = Vec::from_iter(forms.map(|form| form.language));
        let asked = out.extension().unwrap_or_default();
        if let Some(&language) = languages.iter().find(|it| asked.eq_ignore_ascii_case(it.extension())) {
            return Ok(language);
        }
        let extensions =
            Vec::from_iter(languages.iter().map(|language| format!(".{}", language.extension())));
        match extensions.split_last() {
            None => bail!("{} is in the only form that the {} has", self.project.entry().name, machine.name),
            Some((only, [])) => bail!("--out must end in {only}"),
            Some((last, others)) => bail!("--out must end in {} or {last}", others.join(", ")),
        }
    }
}

#[derive(clap::Args)]
pub struct Input {
    /// Bundle text (.vliw), JSON (.json), a Python solution or NKI kernel (.py), CUDA (.cu), the folder or zip of one, or a cyclelab link
    #[arg(value_name = "FILE|LINK")]
    pub source: String,
    /// The task to build for, or a task's own Python file [default: the link's, else the likeliest for the file]
    #[arg(long)]
    task: Option<String>,
    /// Set a task parameter, a constant of bundle text or CUDA, or a `NAME = literal` line of Python
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub set: Vec<(String, String)>,
    /// Set an environment variable for Python
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    pub env: Vec<(String, String)>,
    /// Change the machine, unscored: alu, valu, load, store, flow, scratch or cores
    #[arg(long, value_name = "NAME=N", value_parser = name_and_value)]
    machine: Vec<(String, String)>,
    /// Pick other inputs
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Give up on a run after this many cycles [default: 50000000]
    #[arg(long, value_name = "N")]
    max_cycles: Option<u64>,
    /// Model the time for this chip: trn1, trn2 or trn3 for NKI; a100, t4, rtx-3090, rtx-a6000 or h100 for CUDA [default: the first]
    #[arg(long)]
    chip: Option<String>,
    /// Model the time, and check no values
    #[arg(long)]
    timing_only: bool,
    /// For a CUDA program: which of its launches to profile, from 1 [default: the last]
    #[arg(long, value_name = "N")]
    launch: Option<u32>,
    #[command(flatten)]
    neuron: NeuronOptions,
}

#[derive(clap::Args)]
struct NeuronOptions {
    /// Which kernel in the file
    #[arg(long, value_name = "NAME", help_heading = "NeuronCore")]
    function: Option<String>,
    /// For the task `custom`: one argument, as a shape and type such as 8192x4096:bf16, or as a value such as 1e-5. NAME=… names it, and grid=[2] is the launch grid. With none, the file runs as a script
    #[arg(long, value_name = "SHAPE:TYPE", help_heading = "NeuronCore")]
    input: Vec<String>,
    /// Check the slow cases too
    #[arg(long, conflicts_with = "timing_only", help_heading = "NeuronCore")]
    full_check: bool,
    /// A script's own arguments
    #[arg(last = true, value_name = "ARGUMENTS", help_heading = "NeuronCore")]
    arguments: Vec<String>,
}

impl NeuronOptions {
    fn has_inputs(&self) -> bool {
        !self.input.is_empty() || !self.arguments.is_empty()
    }

    fn apply(&self, setup: &mut Setup) {
        let list = |words: &[String]| (!words.is_empty()).then(|| Value::List(words.to_vec()));
        let given = [
            ("inputs", list(&self.input)),
            ("arguments", list(&self.arguments)),
            (DEPTH, self.full_check.then(|| Value::Text("full".to_owned()))),
        ];
        setup.settings.extend(given.into_iter().filter_map(|(name, value)| Some((name.to_owned(), value?))));
        if let Some(function) = &self.function {
            setup.set(&FUNCTION, Value::Text(function.clone()));
        }
    }
}

/// Applies `--timing-only`. If a modelled machine has no setting for that, its run stops short of the values.
fn leave_values_unchecked(setup: &mut Setup) -> Result<Goal> {
    let machine = CATALOG.task(&setup.task)?.machine;
    if machine.is_modelled && machine.settings.iter().all(|setting| setting.name != DEPTH) {
        return Ok(Goal::Cycles);
    }
    setup.settings.insert(DEPTH.to_owned(), Value::Text("timing".to_owned()));
    Ok(Goal::Verdict)
}

/// Applies one `--machine NAME=N`.
pub fn change_hardware(setup: &mut Setup, name: &str, typed: &str) -> Result<()> {
    let settings = CATALOG.machines().flat_map(|machine| machine.info().settings);
    let hardware = Vec::from_iter(settings.filter(|setting| setting.section == Section::Hardware));
    let setting =
        hardware.iter().find(|setting| setting.name.eq_ignore_ascii_case(name)).with_context(|| {
            let names = Vec::from_iter(hardware.iter().map(|setting| setting.name)).join(", ");
            format!("the machine has no `{name}`; it has {names}")
        })?;
    let number = typed.trim().parse().ok();
    let number = number.with_context(|| format!("--machine {name} needs a whole number, not `{typed}`"))?;
    setup.set(setting, Value::Number(number));
    Ok(())
}

pub fn name_and_value(text: &str) -> Result<(String, String), String> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| !name.trim().is_empty()).ok_or("write it as NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.to_owned()))
}

impl Input {
    pub fn is_link(&self) -> bool {
        self.source.contains(link::PREFIX) || self.source.contains("://")
    }

    /// Refuses an output path that is the source itself.
    pub fn keep_source_from(&self, out: &Path) -> Result<()> {
        let is_source = out
            .canonicalize()
            .is_ok_and(|out| Path::new(&self.source).canonicalize().is_ok_and(|source| source == out));
        ensure!(!is_source, "writing {} would replace the source; pick another name", out.display());
        Ok(())
    }

    /// The path of the task's file, if `--task` names one and not a built-in task.
    pub fn task_path(&self) -> Option<&Path> {
        self.task.as_deref().map(Path::new).filter(|path| is_task_path(path))
    }

    /// Reads the program and applies the flags. `python` reads a task of the person's own.
    pub fn load(&self, python: &PythonOptions) -> Result<Loaded> {
        let task_file = self.task_path().map(read_task_file).transpose()?;
        let id = task_file.as_ref().map(|file| CATALOG.own_task_id(file)).transpose()?.or(self.task.clone());
        let named = id.as_deref().map(|id| CATALOG.task(id)).transpose()?;
        let (mut project, home) = if self.is_link() {
            let long = match link::split_short(&self.source) {
                Some((server, id)) => Client::new(server)?.lengthen(id)?,
                None => self.source.clone(),
            };
            (link::decode(&long)?, None)
        } else {
            let (files, home) =
                read_source(Path::new(&self.source), named.unwrap_or(CATALOG.default_task()))?;
            let likely = if self.neuron.input.is_empty() {
                CATALOG.likely_task(&files[0], CATALOG.default_task())
            } else {
                let takes_inputs = CATALOG.tasks().find(|task| task.takes_any_program());
                CATALOG.task_for(&files[0], takes_inputs.context("no task takes --input")?)
            };
            (Project::new(Setup::new(likely.id), files), home)
        };
        let named = named.map(|task| CATALOG.task_for(project.entry(), task));
        project.env.extend(self.env.iter().cloned());
        if let Some(file) = task_file {
            project = Project { env: project.env, ..Project::for_own_task(file, project.files)? };
        } else if let Some(task) = named.filter(|task| task.id != project.setup.task) {
            (project.setup.task, project.setup.own_task) = (task.id.to_owned(), None);
        }
        // The task's own settings come first, so that flags can change them.
        let is_sound =
            self.neuron.has_inputs() || python.describe(&mut project, home.as_deref(), self.is_link())?;
        let setup = &mut project.setup;
        self.neuron.apply(setup);
        setup.parameters.extend(self.chip.clone().map(|chip| ("chip".to_owned(), chip)));
        setup.settings.extend(self.launch.map(|launch| ("launch".to_owned(), Value::Number(launch))));
        let goal = if self.timing_only { leave_values_unchecked(setup)? } else { Goal::Verdict };
        setup.seed = self.seed.unwrap_or(setup.seed);
        setup.cycle_limit = self.max_cycles.unwrap_or(setup.cycle_limit);
        for (name, value) in &self.machine {
            change_hardware(setup, name, value)?;
        }
        // A task that is at fault has no parameters yet. The run reports that fault.
        for (name, value) in self.set.iter().filter(|_| is_sound) {
            let knob = find_knob(&project, name)?;
            project.set(SIMULATORS, &Knob { value: value.clone(), ..knob });
        }
        let problem = CATALOG.problem(&project.setup)?;
        Ok(Loaded { project, problem, home, is_from_link: self.is_link(), goal })
    }
}

/// Finds what `--set` means by `name`. The error suggests other names.
pub fn find_knob(project: &Project, name: &str) -> Result<Knob> {
    if let Some(knob) = project.find_knob(SIMULATORS, name) {
        return Ok(knob);
    }
    let knobs = project.knobs(SIMULATORS);
    let names = || knobs.iter().map(|knob| knob.name.as_str());
    let hint = match closest(name, names()) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => format!("there are {}", names().take(20).collect::<Vec<_>>().join(", ")),
    };
    bail!("--set: `{name}` is neither a parameter of {} nor set in the program; {hint}", project.setup.task)
}
