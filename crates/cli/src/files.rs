//! Reads a program, or a solution with the files that it uses, from disk.

use std::cell::LazyCell;
use std::collections::VecDeque;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cyclelab_formats::{
    Include, Opened, entry_names, is_clutter, lone_header, open_files, schedule_name, with_headers,
};
use cyclelab_machine::Task;
use cyclelab_python::{check_source_bytes, needed_files};
use cyclelab_source::{File, Language};

use crate::output;

/// A solution may lie in a home folder, so the search for its files is cut short.
const MAX_LISTED: usize = 20_000;

/// The files, and the folder that they lie in unless they came out of a zip.
pub fn read_source(path: &Path, task: &'static Task) -> Result<(Vec<File>, Option<PathBuf>)> {
    let path = &if path.is_dir() { entry_of(path)? } else { path.to_owned() };
    if !path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        return read_with_imports(path).map(|(files, home)| (files, Some(home)));
    }
    let opened = open_files(vec![(file_name(path), read_bytes(path)?)], task, None);
    let files = match opened.map_err(anyhow::Error::msg)? {
        Opened::New(mut projects) if projects.len() == 1 => projects.remove(0).1.files,
        _ => bail!("{} holds several programs", path.display()),
    };
    if files[1..].iter().any(|file| file.language() == files[0].language() && !file.is_header()) {
        output::tell(&format!("The file that runs is {}. --task can pick another.", files[0].name));
    }
    Ok((files, None))
}

/// The file of `folder` that is to run: one with a usual name, or else its only `.cu` file.
fn entry_of(folder: &Path) -> Result<PathBuf> {
    let usual = Vec::from_iter(entry_names().map(|name| folder.join(name)));
    if let Some(entry) = usual.iter().find(|entry| entry.exists()) {
        return Ok(entry.clone());
    }
    let is_cuda = |name: &String| !name.contains('/') && name.to_ascii_lowercase().ends_with(".cu");
    match &Vec::from_iter(list(folder).into_iter().filter(is_cuda))[..] {
        // Reading it fails, with an error that says what is missing.
        [] => Ok(usual[0].clone()),
        [only] => Ok(folder.join(only)),
        sources => bail!("{} holds several programs; name one of {}", folder.display(), sources.join(", ")),
    }
}

/// A file, with its saved schedule if it has one, and the files beside or below it that it imports or includes.
/// It also gives their folder.
pub fn read_with_imports(path: &Path) -> Result<(Vec<File>, PathBuf)> {
    let entry = read_text(path)?;
    let home = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    ensure!(!entry.is_header(), lone_header(&entry.name));
    let mut files = match entry.language() {
        Language::Cuda => read_headers(entry, &home)?,
        Language::Python => read_imports(entry, &home)?,
        _ => vec![entry],
    };
    let schedule = path.with_file_name(schedule_name(&files[0].name));
    if schedule.is_file() && files.iter().all(|file| !schedule.ends_with(&file.name)) {
        files.insert(1, read_text(&schedule)?);
    }
    Ok((files, home))
}

/// `entry`, then the files under `home` that it imports or opens.
fn read_imports(entry: File, home: &Path) -> Result<Vec<File>> {
    check_source_bytes(entry.bytes().len() as u64)?;
    let files = needed_files(entry, list(home), |name| {
        read_bytes(&home.join(name)).map(|bytes| File::brought(name, bytes))
    })?;
    let sources = files.iter().filter(|file| file.has_extension("py"));
    check_source_bytes(sources.map(|file| file.bytes().len() as u64).sum())?;
    Ok(files)
}

/// `entry`, then the files under `home` that it includes. No path or symbolic link leads outside that folder.
fn read_headers(entry: File, home: &Path) -> Result<Vec<File>> {
    let (real_home, below) = (home.canonicalize().ok(), LazyCell::new(|| list(home)));
    let is_inside = |name: &String| {
        let real = home.join(name).canonicalize().ok();
        real.zip(real_home.as_ref()).is_some_and(|(real, home)| real.starts_with(home) && real.is_file())
    };
    // A system header's name is not searched for, since some unrelated folder may well have a copy.
    let locate = |include: &Include| {
        let search = || below.iter().find(|name| include.may_mean(name) && is_inside(name)).cloned();
        include.names().find(is_inside).or_else(|| include.is_quoted.then(search)?)
    };
    let mut total = entry.bytes().len() as u64;
    check_source_bytes(total)?;
    with_headers(entry, locate, |name| {
        let bytes = read_bytes(&home.join(name))?;
        total += bytes.len() as u64;
        check_source_bytes(total)?;
        Ok(File::program(name, bytes))
    })
}

/// Whether what was typed for a task is the path of a task's file, and not a built-in task's id.
pub fn is_task_path(typed: &Path) -> bool {
    typed.extension().is_some() || typed.components().count() > 1
}

pub fn read_task_file(path: &Path) -> Result<File> {
    let file = read_text(path)?;
    ensure!(file.has_extension("py"), "{} is not a task: a task is a Python file", path.display());
    check_source_bytes(file.bytes().len() as u64)?;
    Ok(File { name: File::safe_name(&file.name), ..file })
}

pub fn read_text(path: &Path) -> Result<File> {
    let file = File::program(file_name(path), read_bytes(path)?);
    file.text().with_context(|| format!("{} is not a text file", path.display()))?;
    Ok(file)
}

pub fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_within(path, cyclelab_source::MAX_PROGRAM_BYTES, |name, size| {
        Ok(cyclelab_source::check_program_bytes(name, size)?)
    })
}

/// Reads no further than just past `max_bytes` bytes. `check` is given the file's name and size, to refuse it.
pub fn read_within(path: &Path, max_bytes: u64, check: impl Fn(&str, u64) -> Result<()>) -> Result<Vec<u8>> {
    let (name, cannot_read) = (path.to_string_lossy(), || format!("cannot read {}", path.display()));
    let file = fs::File::open(path).with_context(cannot_read)?;
    let size = file.metadata().with_context(cannot_read)?.len();
    check(&name, size)?;
    // A pipe has no size to ask for, so the read has a limit too.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(max_bytes + 1).read_to_end(&mut bytes).with_context(cannot_read)?;
    check(&name, bytes.len() as u64)?;
    Ok(bytes)
}

/// The files below `home`, the least nested first.
fn list(home: &Path) -> Vec<String> {
    let (mut names, mut folders, mut seen) = (Vec::new(), VecDeque::from([String::new()]), 0);
    while let Some(folder) = folders.pop_front().filter(|_| seen < MAX_LISTED) {
        for entry in fs::read_dir(home.join(&folder)).into_iter().flatten().flatten() {
            let name = format!("{folder}{}", entry.file_name().to_string_lossy());
            seen += 1;
            match entry.file_type() {
                _ if is_clutter(&name) || !File::is_safe_name(&name) => {}
                Ok(kind) if kind.is_dir() => folders.push_back(name + "/"),
                _ if entry.path().is_file() => names.push(name),
                _ => {}
            }
        }
    }
    names.sort_unstable();
    names
}
