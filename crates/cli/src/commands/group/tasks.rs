//! Setting a task to a group, and fetching one to work on.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::Project;
use cyclelab_formats::api::{Group, NewGroupTask};
use cyclelab_machine::{Setup, Value};
use cyclelab_run::CaseRequest;

use super::Target;
use crate::files::is_task_path;
use crate::input::{change_hardware, name_and_value};
use crate::output;
use crate::python::PythonOptions;

#[derive(clap::Args)]
pub struct AddArgs {
    #[command(flatten)]
    target: Target,
    /// A task's id, or its own Python file. That is run here, to make the secret cases
    task: String,
    /// Set one of the task's parameters, such as a size or `chip`
    #[arg(long, value_name = "NAME=VALUE", value_parser = name_and_value)]
    set: Vec<(String, String)>,
    /// Change the VLIW core: alu, valu, load, store, flow, scratch or cores
    #[arg(long, value_name = "NAME=N", value_parser = name_and_value)]
    machine: Vec<(String, String)>,
    #[command(flatten)]
    python: PythonOptions,
}

#[derive(clap::Args)]
pub struct GetArgs {
    #[command(flatten)]
    target: Target,
    /// The task's number in the group
    number: u32,
    /// The folder to write to. No file there is replaced by another
    #[arg(long, value_name = "DIR", default_value = ".")]
    out: PathBuf,
}

pub fn add(args: &AddArgs) -> Result<()> {
    let mut project = match Path::new(&args.task) {
        path if is_task_path(path) => args.python.read_task(path)?,
        _ => {
            let task = CATALOG.task(&args.task)?;
            Project::new(Setup::new(task.id), vec![task.kernels[0].file()])
        }
    };
    project.setup.parameters.extend(args.set.iter().cloned());
    for (name, value) in &args.machine {
        change_hardware(&mut project.setup, name, value)?;
    }
    // A mistake in the flags shows before any case is made.
    project.to_set_for_group()?;
    let secret = CaseRequest::secret(cyclelab_server::secret_seed()?);
    let cases = args.python.make_cases(&mut project, secret)?.map(|cases| cases.to_string());
    let task = NewGroupTask { project: project.to_set_for_group()?, cases };
    task.check_size().map_err(anyhow::Error::msg)?;
    args.target.show(|client| client.send("POST", &args.target.path("/tasks"), &task))
}

pub fn get(GetArgs { target, number, out }: &GetArgs) -> Result<()> {
    let group: Group = target.caller.client()?.get(&target.path(""))?;
    let task = group.tasks.iter().find(|task| task.number == *number);
    let task =
        task.with_context(|| format!("group {} has no task {number}, or has not started", target.id))?;
    let project = &task.project;
    project.validate().map_err(anyhow::Error::msg)?;
    // The files are a stranger's, so none may have a name that Python or a shell would act on unasked.
    let files = Vec::from_iter([project.entry()].into_iter().chain(project.task_file()));
    for file in &files {
        let is_plain = file.name.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
            && !file.name.starts_with(['.', '-']);
        ensure!(is_plain, "the task has a file called {:?}; open it in the app instead", file.name);
        let path = out.join(&file.name);
        let is_free = std::fs::read(&path).map_or(true, |bytes| bytes == file.bytes());
        ensure!(is_free, "{} holds other work; choose another folder with --out", path.display());
    }
    std::fs::create_dir_all(out).with_context(|| format!("cannot make {}", out.display()))?;
    files.iter().try_for_each(|file| output::write(Some(&out.join(&file.name)), file.bytes()))?;

    let problem = CATALOG.problem(&project.setup)?;
    let which = project
        .task_file()
        .map_or(problem.task.id.to_owned(), |file| out.join(&file.name).display().to_string());
    let mut flags = format!("{} --task {which}", out.join(&project.entry().name).display());
    for (parameter, value) in
        problem.parameters().filter(|(it, _)| project.setup.parameters.contains_key(it.name))
    {
        flags += &format!(" --set {}={}", parameter.name, parameter.text(value));
    }
    for (name, value) in &project.setup.settings {
        if let Value::Number(number) = value {
            flags += &format!(" --machine {name}={number}");
        }
    }
    if let Some(file) = project.task_file() {
        output::tell(&format!(
            "{} is Python by {}. It runs as you, with no sandbox, so read it first.",
            file.name, group.owner
        ));
    }
    target.caller.print(task, || {
        format!("cyclelab run {flags}\ncyclelab submit {flags} --group {} --name NAME", group.id)
    });
    Ok(())
}
