//! Makes projects of whatever a person brings: programs, a solution's folder or zip, or more files for one.

use std::convert::Infallible;

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{FUNCTION, Likelihood, Setup, Task, is_task_file};
use cyclelab_python::{check_source_bytes, needed_files};
use cyclelab_source::{File, Language};
use serde::{Deserialize, Serialize};

use crate::Project;
use crate::headers::{ends_with_path, in_its_included_place, lone_header, with_headers_among};
use crate::schedule::{add_schedules, is_schedule};
use crate::unzip::unzip;

/// How many programs can be opened at once, each as a draft.
const MAX_PROGRAMS: usize = 20;

/// What [`open_files`] made of the files that it was given.
#[derive(Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Opened {
    /// New projects, each with a name for its draft.
    New(Vec<(String, Project)>),
    /// The open project, with the files added.
    Extended(Project),
}

/// Makes new projects of the files that a person brought, or adds the files to the open project if they
/// belong to it. A zip that is not inside a folder is unpacked.
///
/// `brought` has each file's path and bytes. `task` is the task to use unless the files are likelier meant
/// for another. `open` is the project that the person is working on, if any. It fails, with a message for the
/// person, if the files hold no program, are over a limit or cannot be used.
pub fn open_files(
    brought: Vec<(String, Vec<u8>)>,
    task: &'static Task,
    open: Option<&Project>,
) -> Result<Opened, String> {
    let mut files = Vec::<File>::new();
    let name = brought
        .first()
        .map(|(path, _)| path.split('/').next().unwrap_or(path).to_owned())
        .ok_or("there is nothing there to open")?;
    let is_one_thing = brought.iter().all(|(path, _)| path.split('/').next() == Some(&name));
    for (path, bytes) in brought {
        let unpacked = if !path.contains('/') && path.to_ascii_lowercase().ends_with(".zip") {
            unzip(&path, &bytes, |total| {
                cyclelab_python::check_source_bytes(total).map_err(|error| format!("{path}: {error}"))
            })?
            .into_iter()
            .map(|(path, bytes)| (path, bytes.into_owned()))
            .collect()
        } else {
            vec![(path, bytes)]
        };
        files.extend(unpacked.into_iter().map(|(path, bytes)| File::brought(&path, bytes)));
    }
    let mut seen = std::collections::BTreeSet::new();
    files.retain(|file| seen.insert(file.name.clone()));
    if let Some(wheel) =
        files.iter().find(|file| file.has_extension("whl") && !file.name.contains("-none-any"))
    {
        return Err(format!(
            "{} has compiled code. Only a pure-Python wheel, ending in `-none-any.whl`, can be used",
            wheel.name
        ));
    }

    let schedules = Vec::from_iter(files.extract_if(.., |file| is_schedule(file)));
    let mut opened = match open.filter(|_| files.is_empty() && !schedules.is_empty()) {
        Some(open) => Opened::Extended(open.clone()),
        None => open_tasks_and_programs(name, is_one_thing, files, task, open)?,
    };
    let projects = match &mut opened {
        Opened::Extended(project) => vec![project],
        Opened::New(projects) => projects.iter_mut().map(|(_, project)| project).collect(),
    };
    add_schedules(projects, &schedules).map(|()| opened)
}

fn open_tasks_and_programs(
    name: String,
    is_one_thing: bool,
    mut files: Vec<File>,
    task: &'static Task,
    open: Option<&Project>,
) -> Result<Opened, String> {
    if let Some(at) = files.iter().position(is_task_file).filter(|&at| !is_its_own_program(&files[at])) {
        return open_own_task(name, files.remove(at), files, open);
    }
    let opened = open_programs(name, is_one_thing, files, task, open)?;
    let (Opened::New(projects), Some((open, task_file))) =
        (&opened, open.and_then(|it| Some((it, it.task_file()?))))
    else {
        return Ok(opened);
    };
    // A program that is brought while a person's own task is open is for that task, unless it is for another machine.
    let for_open_task = |(name, project): &(String, Project)| {
        let mut project = project.clone();
        if project.setup.task == task.id {
            project.files.retain(|file| file.name != task_file.name);
            project.files.push(task_file.clone());
            project.setup = open.setup.clone();
            project.setup.settings.remove(FUNCTION.name);
        }
        (name.clone(), project)
    };
    Ok(Opened::New(projects.iter().map(for_open_task).collect()))
}

/// Whether a file that reads as a task also has a kernel, at its top level, and so is a program that checks itself.
fn is_its_own_program(file: &File) -> bool {
    let is_kernel = |line: &str| line.starts_with('@') && line.contains(".jit");
    file.text().is_some_and(|text| !text.contains("STARTERS") && text.lines().any(is_kernel))
}

/// Opens a person's own task, with the program among `files` if there is one. A task that comes alone, and is the
/// open project's, replaces that one's copy.
fn open_own_task(
    name: String,
    mut task_file: File,
    mut files: Vec<File>,
    open: Option<&Project>,
) -> Result<Opened, String> {
    if let Some(open) =
        open.filter(|it| files.is_empty() && it.task_file().is_some_and(|own| own.name == task_file.name))
    {
        return extend(open.clone(), vec![task_file]).map(Opened::Extended);
    }
    let task = CATALOG.task(&CATALOG.own_task_id(&task_file).map_err(|error| error.to_string())?)?;
    let is_program = |file: &File| ["vliw", "json", "cu"].iter().any(|it| file.has_extension(it));
    match find_entry(&files, task).or_else(|| files.iter().position(is_program)) {
        Some(entry) => files[..=entry].rotate_right(1),
        None => files.clear(),
    }
    files.push(task_file);
    strip_common_folders(&mut files);
    task_file = files.pop().expect("it has just been added");
    let name = files.first().map_or(name, |entry| entry.name.clone());
    let project = Project::for_own_task(task_file, files).map_err(|error| error.to_string())?;
    within_limit(project).map(|project| Opened::New(vec![(name, project)]))
}

/// Does the work of [`open_files`] for files that hold no task.
fn open_programs(
    mut name: String,
    is_one_thing: bool,
    mut files: Vec<File>,
    task: &'static Task,
    open: Option<&Project>,
) -> Result<Opened, String> {
    if !is_one_thing {
        let all = [&files[..], open.map_or(&[], |open| &open.files)].concat();
        for header in files.iter_mut().filter(|file| file.is_header()) {
            *header = in_its_included_place(header, &all);
        }
    }
    let entry = find_entry(&files, task);
    if entry.is_none() && files.iter().any(|file| file.has_extension("cu")) {
        return cuda_programs(name, is_one_thing, files, task).map(Opened::New);
    }
    if let Some(open) = open.filter(|open| open.language() == Language::Cuda && entry.is_none()) {
        let all = [&files[..], &open.files].concat();
        let included = with_headers_among(open.entry(), &all);
        let is_part = |file: &&File| file.is_header() || included.contains(file);
        let headers = Vec::from_iter(files.iter().filter(is_part).map(|file| in_its_old_place(file, open)));
        if !headers.is_empty() {
            return extend(open.clone(), headers).map(Opened::Extended);
        }
    }
    if let Some(open) =
        open.filter(|open| open.language() == Language::Python && belongs_to(open, &files, entry))
    {
        return extend(open.clone(), files).map(Opened::Extended);
    }
    let Some(entry) = entry.or_else(|| files.iter().position(|file| file.language() == Language::Python))
    else {
        return programs(files, task).map(Opened::New);
    };
    files[..=entry].rotate_right(1);
    if !is_one_thing {
        name.clone_from(&files[0].name);
    }
    strip_common_folders(&mut files);
    within_limit(project_of(files, task)).map(|project| Opened::New(vec![(name, project)]))
}

/// Makes one project of a folder or a zip, with all of its CUDA source. Of loose files, each `.cu` file that no
/// other includes is a project, with the headers.
fn cuda_programs(
    name: String,
    is_one_thing: bool,
    files: Vec<File>,
    task: &'static Task,
) -> Result<Vec<(String, Project)>, String> {
    let sources = files.iter().filter(|file| file.has_extension("cu"));
    let mut programs = Vec::from_iter(sources.map(|file| with_headers_among(file, &files)));
    let included = Vec::from_iter(programs.iter().flat_map(|own| &own[1..]).map(|file| file.name.clone()));
    let is_included = |own: &Vec<File>| included.contains(&own[0].name);
    if !programs.iter().all(is_included) {
        programs.retain(|own| !is_included(own));
    }
    if is_one_thing {
        let rank = |own: &Vec<File>| {
            let likelihood =
                CATALOG.recognise(&own[0], task).map_or(Likelihood::Possible, |it| it.likelihood);
            (
                likelihood,
                !own[0].text().is_some_and(|text| text.contains("main(")),
                own[0].name.matches('/').count(),
            )
        };
        programs = Vec::from_iter(programs.into_iter().min_by_key(rank));
    } else if programs.len() > MAX_PROGRAMS {
        return Err(format!("that has {} programs; open from 1 to {MAX_PROGRAMS} at a time", programs.len()));
    }
    let keeps_all = programs.len() == 1;
    let project = |mut own: Vec<File>| {
        own[0].text().ok_or_else(|| format!("{} is not a text file", own[0].name))?;
        let is_source = |file: &&File| keeps_all && (file.is_header() || file.has_extension("cu"));
        let is_new = |file: &&File| own.iter().all(|known| known.name != file.name);
        let spare = Vec::from_iter(files.iter().filter(is_source).filter(is_new).cloned());
        own.extend(spare);
        let name = if is_one_thing { name.clone() } else { own[0].name.clone() };
        strip_common_folders(&mut own);
        Ok((name, within_limit(project_of(own, task))?))
    };
    programs.into_iter().map(project).collect()
}

/// A header under the name of the one in `open` that it is a newer copy of. A dropped file has lost its folder.
fn in_its_old_place(header: &File, open: &Project) -> File {
    let old = Vec::from_iter(open.files.iter().filter(|old| ends_with_path(&old.name, &header.name)));
    match old[..] {
        [only] => File { name: only.name.clone(), ..header.clone() },
        _ => header.clone(),
    }
}

/// Makes the file at `index` the one that runs, by moving it to the front. If that file is for another task,
/// the project gets that task, on the same hardware. It fails if there is no such file, or the project's task is
/// unknown.
pub fn choose_entry(mut project: Project, index: usize) -> Result<Project, String> {
    let task = CATALOG.task(&project.setup.task)?;
    project.files.get_mut(..=index).ok_or("there is no such file")?.rotate_right(1);
    project.setup.settings.remove(FUNCTION.name);
    let likely = CATALOG.likely_task(project.entry(), task);
    if likely != task {
        // A parameter that all of a machine's tasks have describes the hardware, and not one task.
        let has = |task: &Task, name: &str| task.parameters.iter().any(|parameter| parameter.name == name);
        let mut parameters = project.setup.parameters;
        parameters.retain(|name, _| CATALOG.machine_of(likely).tasks().iter().all(|task| has(task, name)));
        project.setup = Setup { parameters, ..Setup::new(likely.id) };
    }
    Ok(project)
}

/// Makes a project of `files`, for the task and the hardware that they are most likely meant for.
fn project_of(files: Vec<File>, open: &'static Task) -> Project {
    let task = CATALOG.likely_task(&files[0], open);
    let mut setup = Setup::new(task.id);
    for (name, value) in CATALOG.machine_of(task).likely_parameters(&files) {
        setup.parameters.insert(name.to_owned(), value.to_owned());
    }
    Project::new(setup, files)
}

/// The names that mark a file as the one to run, among those of a folder.
pub fn entry_names() -> impl Iterator<Item = &'static str> {
    CATALOG.machines().filter_map(|machine| machine.info().entry_name)
}

fn is_named_as_entry(file: &File) -> bool {
    let own = file.name.rsplit('/').next().unwrap_or_default();
    entry_names().any(|name| name.eq_ignore_ascii_case(own))
}

/// The index of the Python file to run. The best is one with an entry's name, then one that a machine is surest
/// of, then one for the task `open`, and then the least nested.
fn find_entry(files: &[File], open: &'static Task) -> Option<usize> {
    let rank = |file: &File| {
        file.text().filter(|_| file.has_extension("py"))?;
        let guess = if is_named_as_entry(file) {
            None
        } else {
            let guess =
                CATALOG.recognise(file, open).filter(|guess| guess.likelihood < Likelihood::Possible)?;
            Some((guess.likelihood, guess.task != open))
        };
        Some((guess, file.name.matches('/').count()))
    };
    let ranked = files.iter().enumerate().filter_map(|(index, file)| Some((rank(file)?, index)));
    ranked.min().map(|(_, index)| index)
}

/// Whether `files` are more of the open solution, rather than something new.
fn belongs_to(open: &Project, files: &[File], entry: Option<usize>) -> bool {
    if entry.is_some_and(|entry| is_named_as_entry(&files[entry]) || files[entry].name == open.entry().name) {
        return false;
    }
    let all = || files.iter().chain(&open.files);
    let read = |name: &str| {
        Ok::<_, Infallible>(all().find(|file| file.name == name).unwrap_or(open.entry()).clone())
    };
    let Ok(needed) = needed_files(open.entry().clone(), all().map(|file| file.name.clone()).collect(), read);
    let is_program = |file: &File| file.has_extension("vliw") || file.language() == Language::Literal;
    files.iter().any(|file| needed.contains(file)) || (entry.is_none() && !files.iter().any(is_program))
}

fn extend(mut project: Project, files: Vec<File>) -> Result<Project, String> {
    for file in files {
        match project.files.iter_mut().find(|old| old.name == file.name) {
            Some(old) => *old = file,
            None => project.files.push(file),
        }
    }
    within_limit(project)
}

fn within_limit(project: Project) -> Result<Project, String> {
    check_source_bytes(project.size() as u64).map_err(|error| error.message)?;
    Ok(project)
}

/// Makes a project of each file, for when there is no Python among them. Of the files in a folder, only those
/// that end in `.vliw` or `.json` are taken.
fn programs(mut files: Vec<File>, task: &'static Task) -> Result<Vec<(String, Project)>, String> {
    if let Some(header) = files.iter().find(|file| file.is_header()) {
        return Err(lone_header(&header.name));
    }
    files.retain(|file| !file.name.contains('/') || file.has_extension("vliw") || file.has_extension("json"));
    if files.is_empty() || files.len() > MAX_PROGRAMS {
        return Err(format!(
            "that has no {}, and {} other programs; open from 1 to {MAX_PROGRAMS} at a time",
            Vec::from_iter(entry_names()).join(" or "),
            files.len()
        ));
    }
    let project = |file: File| {
        let file =
            if file.text().is_some() { file } else { File::program(&file.name, file.bytes().to_vec()) };
        file.text().ok_or_else(|| {
            format!("{} is not a text file. A program is bundle text, JSON, Python or CUDA", file.name)
        })?;
        Ok((file.name.clone(), project_of(vec![file], task)))
    };
    files.into_iter().map(project).collect()
}

fn strip_common_folders(files: &mut [File]) {
    while let Some(folder) = files[0].name.find('/').map(|end| files[0].name[..=end].to_owned())
        && files.iter().all(|file| file.name.starts_with(&folder))
    {
        files.iter_mut().for_each(|file| _ = file.name.drain(..folder.len()));
    }
}
