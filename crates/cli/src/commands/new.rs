//! `cyclelab new`: writes one of a task's kernels, or a new task.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use cyclelab_catalog::CATALOG;
use cyclelab_machine::Setup;
use cyclelab_source::{File, Language};

use crate::files::is_task_path;
use crate::python::PythonOptions;
use crate::{Status, output};

#[derive(clap::Args)]
pub struct Args {
    /// A task's id or its own Python file; or `vliw-task`, `neuron-task` or `cuda-task`, for a new task to start from
    task: String,
    /// A kernel that `cyclelab tasks` lists [default: the starter in the language of --out]
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,
    /// Write here, not to stdout
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it holds something else
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    python: PythonOptions,
}

pub fn run(args: &Args) -> Result<Status> {
    let mut supports = CATALOG.machines().filter_map(|machine| machine.own_tasks());
    if let Some(support) =
        supports.find(|it| args.task.eq_ignore_ascii_case(&format!("{}-task", it.machine_word)))
    {
        return write(args, support.template);
    }
    let task = match Path::new(&args.task) {
        path if is_task_path(path) => CATALOG.task_of(&args.python.read_task(path)?.setup)?,
        _ => CATALOG.task_of(&Setup::new(&args.task))?,
    };
    let wanted = args.out.as_ref().map(|out| File::from_text(out.to_string_lossy(), "").language());
    let kernel = match &args.kernel {
        Some(name) => task.kernel(name)?,
        None => task.starter(wanted.unwrap_or(task.machine.languages[0])),
    };
    let has_python = task.kernels.iter().any(|kernel| kernel.file().language() == Language::Python);
    ensure!(
        has_python || wanted != Some(Language::Python),
        "{} has no starter in Python; name a .{} file",
        task.id,
        task.kernels[0].file().language().extension()
    );
    let advice = "name it so, and use `cyclelab convert` for another form";
    ensure!(
        wanted.is_none_or(|wanted| wanted == kernel.file().language()),
        "that kernel is a file like {}; {advice}",
        kernel.file_name
    );
    write(args, kernel.text)
}

fn write(args: &Args, text: &str) -> Result<Status> {
    if let Some(path) = args.out.as_ref().filter(|path| path.is_file() && !args.force) {
        let mut library = CATALOG.tasks().flat_map(|task| task.kernels);
        let is_replaceable =
            |old: Vec<u8>| old.is_empty() || library.any(|kernel| kernel.text.as_bytes() == old);
        ensure!(
            std::fs::read(path).is_ok_and(is_replaceable),
            "{} holds other work; add --force to replace it",
            path.display()
        );
    }
    output::write(args.out.as_deref(), text)?;
    Ok(Status::Good)
}
