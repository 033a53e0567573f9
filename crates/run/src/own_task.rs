//! The step of a run that comes before all others for a person's own task: running the task's file.

use std::collections::BTreeMap;
use std::sync::Arc;

use cyclelab_formats::Project;
use cyclelab_formats::api::{MAX_SECRET_VALUES, SECRET_CASES};
use cyclelab_machine::{Catalog, MAX_CASE_VALUES, OwnTask, Setup, TASK_FAULT, checks_itself};
use cyclelab_python::{Driver, Output, Request};
use cyclelab_source::words::excerpt;
use cyclelab_source::{Diagnostic, File, Place};
use serde::{Deserialize, Serialize};

use crate::{RunError, RunsPython};

/// Which cases to make. A task gets fewer than `count` if they would pass `max_values`, but always one.
#[derive(Clone, Copy)]
pub struct CaseRequest {
    /// The seed of the first case. The others count up from it.
    pub seed: u64,
    /// How many cases are wanted.
    pub count: u32,
    /// How many values they may have in all.
    pub max_values: u64,
}

impl CaseRequest {
    /// The few cases that give a program's author a quick answer.
    pub fn usual(setup: &Setup) -> Self {
        Self { seed: setup.seed.wrapping_mul(1 << 16), count: 4, max_values: 1 << 22 }
    }

    /// The secret cases of a group's task. Nobody must be able to guess `seed`.
    pub fn secret(seed: u64) -> Self {
        Self { seed, count: SECRET_CASES, max_values: MAX_SECRET_VALUES }
    }

    /// Just enough to learn the task's description.
    pub const FOR_DESCRIPTION: Self = Self { seed: 0, count: 1, max_values: 0 };
}

#[derive(Serialize)]
struct Arguments<'a> {
    /// The parameters that are set to whole numbers. The task takes those that are its own.
    parameters: BTreeMap<&'a str, u32>,
    seeds: Vec<u64>,
    max_values: u64,
    max_case_values: u64,
    /// Whether the file is the program too.
    is_program: bool,
}

/// What the driver adds to the runner's report.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Details {
    /// Whether the file was imported to its end.
    is_loaded: bool,
    task: Option<OwnTask>,
}

/// Runs a project's own task, brings its description in the project up to date, and gives the JSON of its cases.
///
/// There are none if the project has no such task. The inner error is a mistake in the task's file.
pub async fn read_own_task(
    host: &mut impl RunsPython,
    catalog: Catalog,
    project: &mut Project,
    wanted: CaseRequest,
) -> Result<Result<Option<Arc<str>>, Box<Diagnostic>>, RunError> {
    let (driver, files) = match find_task_file(catalog, project) {
        Ok(Some(found)) => found,
        other => return Ok(other.map(|_| None)),
    };
    let is_program = files[0].name == project.entry().name;
    let typed = project.setup.parameters.iter();
    let arguments = Arguments {
        parameters: typed
            .filter_map(|(name, value)| {
                Some((name.as_str(), value.trim().replace([',', '_'], "").parse().ok()?))
            })
            .filter(|(_, size)| (1..=MAX_CASE_VALUES).contains(&u64::from(*size)))
            .collect(),
        seeds: (0..wanted.count.into()).map(|index| wanted.seed.wrapping_add(index)).collect(),
        max_values: wanted.max_values,
        max_case_values: MAX_CASE_VALUES,
        is_program,
    };
    let output = host.run_python(Request::new(Driver::new(driver, &arguments), &files, &project.env)).await?;
    let adopted = description(&output, &files[0], is_program).and_then(|own| adopt(catalog, project, own));
    Ok(adopted.map(|()| Some(output.program)))
}

/// Gives the driver that reads the project's own task, and the files that it needs, the task's first. It also
/// brings the setup in line with what those files' text says.
fn find_task_file(
    catalog: Catalog,
    project: &mut Project,
) -> Result<Option<(&'static str, Vec<File>)>, Box<Diagnostic>> {
    // An unknown task is reported when the setup is checked.
    let Ok(mut task) = catalog.task(&project.setup.task) else { return Ok(None) };
    let files = if task.is_own {
        let file = project
            .task_file()
            .ok_or_else(|| Diagnostic::error(TASK_FAULT, "the task's file is missing"))?
            .clone();
        let id = catalog.own_task_id(&file)?;
        task = catalog.task(&id).map_err(Diagnostic::from)?;
        if id != project.setup.task {
            project.setup = Setup { own_task: Some(OwnTask::unread(&file.name).into()), ..Setup::new(&id) };
        }
        vec![file]
    } else if task.takes_any_program()
        && checks_itself(project.entry())
        && !catalog.machine_of(task).has_given_inputs(&project.setup)
    {
        project.files.clone()
    } else {
        if let Some(own) = project.setup.own_task.take_if(|_| task.takes_any_program()) {
            forget_parameters(&mut project.setup, &own);
        }
        return Ok(None);
    };
    Ok(catalog.machine_of(task).own_tasks().map(|support| (support.driver, files)))
}

fn forget_parameters(setup: &mut Setup, own: &OwnTask) {
    own.parameters.iter().for_each(|(name, _)| _ = setup.parameters.remove(name));
}

fn description(output: &Output, file: &File, is_program: bool) -> Result<OwnTask, Box<Diagnostic>> {
    let details: Details = output.read_details();
    let Some(failure) = output.read_report().error else {
        return details.task.ok_or_else(|| fault(file.name.as_str(), "the task cannot be read".to_owned()));
    };
    let mut error = failure.diagnostic();
    // A program's own syntax error is no fault of the two functions in its file.
    if error.code != "missing-module" && (details.is_loaded || !is_program) {
        error.code = TASK_FAULT.to_owned();
    }
    Err(error.into())
}

fn fault(file: &str, message: String) -> Box<Diagnostic> {
    Diagnostic::error(TASK_FAULT, message).at([Place::line(file, 1)]).into()
}

/// Puts a new description in a project. A setting or a parameter follows it only where the description has changed,
/// so that what the person has chosen stays.
fn adopt(catalog: Catalog, project: &mut Project, own: OwnTask) -> Result<(), Box<Diagnostic>> {
    let mut setup = project.setup.clone();
    let mut before = *setup.own_task.replace(own.clone().into()).unwrap_or_default();
    let task = catalog.task_of(&setup).map_err(|error| fault(&own.file, error.0))?;
    before.parameters.retain(|(name, _)| own.parameters.iter().all(|(kept, _)| kept != name));
    forget_parameters(&mut setup, &before);
    for dropped in before.settings.keys().filter(|name| !own.settings.contains_key(*name)) {
        setup.parameters.remove(dropped);
        setup.settings.remove(dropped);
    }
    for (name, typed) in own.settings.iter().filter(|(name, typed)| before.settings.get(*name) != Some(typed))
    {
        let unknown = || {
            format!(
                "the {} has no setting `{}` that can be `{}`",
                task.machine.name,
                excerpt(name),
                excerpt(typed)
            )
        };
        task.set_hardware(&mut setup, name, typed).ok_or_else(|| fault(&own.file, unknown()))?;
    }
    catalog.problem(&task.usual_setup(&setup)).map_err(|error| fault(&own.file, error.0))?;

    // A project that was made from the task's file alone has been waiting for its starter.
    if !before.is_read() && project.entry().bytes().is_empty() {
        *project = project.with_program(task.kernels[0].file());
    }
    project.setup = setup;
    Ok(())
}
