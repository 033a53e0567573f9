//! A project whose task is a person's own. The task's file lies among the project's files, after the program.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{OwnTask, Setup, SetupError};
use cyclelab_source::{Diagnostic, File};

use crate::Project;

impl Project {
    /// A project for the task in `task_file`. With no `files`, its program is empty until the task has been read,
    /// and is then its starter. It fails if the task names no machine, or has the name of one of `files`.
    pub fn for_own_task(task_file: File, mut files: Vec<File>) -> Result<Self, Box<Diagnostic>> {
        let id = CATALOG.own_task_id(&task_file)?;
        if files.is_empty() {
            let name = CATALOG.task(&id).map_err(Diagnostic::from)?.kernels[0].file_name;
            files.push(File::from_text(
                if name == task_file.name { format!("my-{name}") } else { name.to_owned() },
                "",
            ));
        } else if files[0].name == task_file.name {
            let message = format!("the program and its task are both called {}", task_file.name);
            return Err(Diagnostic::error("setup", message)
                .hint("Rename one, or use the task `custom`.")
                .into());
        }
        let setup = Setup { own_task: Some(OwnTask::unread(&task_file.name).into()), ..Setup::new(&id) };
        files.retain(|file| file.name != task_file.name);
        files.push(task_file);
        Ok(Self::new(setup, files))
    }

    /// The file of the person's own task, unless that is the program's own file.
    pub fn task_file(&self) -> Option<&File> {
        let own = self.setup.own_task.as_ref()?;
        self.files[1..].iter().find(|file| file.name == own.file)
    }

    /// A project with the same task and settings, and with `program` in place of all of this one's own files.
    pub fn with_program(&self, program: File) -> Self {
        let task_file = self.task_file().filter(|file| file.name != program.name).cloned();
        Self::new(self.setup.clone(), std::iter::once(program).chain(task_file).collect())
    }

    /// What a group's members are given for this project's task: its sizes and its machine, with its starter, and
    /// nothing of the program here. It fails if the task has no reference that they could be checked against.
    pub fn to_set_for_group(&self) -> Result<Self, SetupError> {
        let task = CATALOG.problem(&self.setup)?.task;
        if task.takes_any_program() {
            let cause = "cannot be set to a group. Put its two functions in a task's file of their own";
            return Err(SetupError(format!("the task {} {cause}", task.id)));
        }
        let mut project = self.with_program(task.kernels[0].file());
        let is_hardware = |name: &String| task.machine.hardware().any(|it| it.name == name);
        project.setup.settings.retain(|name, _| is_hardware(name));
        project.setup.seed = 0;
        Ok(project)
    }

    /// Whether running it runs any Python: its program, or its task.
    pub fn runs_python(&self) -> bool {
        self.language() == cyclelab_source::Language::Python || self.setup.own_task.is_some()
    }
}
