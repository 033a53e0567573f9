//! Reads a program, or a solution with the files that it uses, from disk.

use std::collections::VecDeque;
use std::fs;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, bail, ensure};
use cyclelab_formats::{Opened, entry_names, is_clutter, open_files, schedule_name};
use cyclelab_machine::Task;
use cyclelab_python::{check_source_bytes, needed_files};
use cyclelab_source::{File, Language};

use crate::output;

/// A solution may lie in a home folder, so the search for its files is cut short.
const MAX_LISTED: usize = 20_000;

/// The files, and the folder that they lie in unless they came out of a zip.
pub fn read_source(path: &Path, task: &'static Task) -> Result<(Vec<File>, Option<PathBuf>)> {
    // If a folder has no entry, the first name stands, so that the error says what is missing.
    let entry = entry_names().map(|name| path.join(name)).min_by_key(|entry| !entry.exists());
    let path = entry.as_deref().filter(|_| path.is_dir()).unwrap_or(path);
    if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("zip")) {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        return match open_files(vec![(name, read_bytes(path)?)], task, None) {
            Ok(Opened::New(mut projects)) if projects.len() == 1 => {
                let files = projects.remove(0).1.files;
                if files.iter().filter(|file| file.has_extension("py")).count() > 1 {
                    output::tell(&format!(
                        "The file that runs is {}. --task can pick another.",
                        files[0].name
                    ));
                }
                Ok((files, None))
            }
            Ok(_) => bail!("{} holds several programs", path.display()),
            Err(error) => Err(anyhow!(error)),
        };
    }
    read_with_imports(path)
}

/// A file, with its saved schedule if it has one, and if it is Python, the files beside it that it uses.
pub fn read_with_imports(path: &Path) -> Result<(Vec<File>, Option<PathBuf>)> {
    let (mut files, home) = read_program(path)?;
    let schedule = path.with_file_name(schedule_name(&files[0].name));
    if schedule.is_file() && files.iter().all(|file| !schedule.ends_with(&file.name)) {
        files.insert(1, read_text(&schedule)?);
    }
    Ok((files, home))
}

fn read_program(path: &Path) -> Result<(Vec<File>, Option<PathBuf>)> {
    let entry = read_text(path)?;
    let home = std::path::absolute(path)?.parent().map(Path::to_owned).unwrap_or_default();
    if entry.language() != Language::Python {
        return Ok((vec![entry], Some(home)));
    }
    check_source_bytes(entry.bytes().len() as u64)?;
    let files = needed_files(entry, list(&home), |name| {
        read_bytes(&home.join(name)).map(|bytes| File::brought(name, bytes))
    })?;
    check_source_bytes(
        files.iter().filter(|file| file.has_extension("py")).map(|file| file.bytes().len() as u64).sum(),
    )?;
    Ok((files, Some(home)))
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
    let file = File::program(path.file_name().unwrap_or_default().to_string_lossy(), read_bytes(path)?);
    file.text().with_context(|| format!("{} is not a text file", path.display()))?;
    Ok(file)
}

fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    read_within(path, cyclelab_source::MAX_PROGRAM_BYTES, |name, size| {
        Ok(cyclelab_source::check_program_bytes(name, size)?)
    })
}

/// Reads no further than just past `most` bytes. `check` is given the file's name and size, to refuse it.
pub fn read_within(path: &Path, most: u64, check: impl Fn(&str, u64) -> Result<()>) -> Result<Vec<u8>> {
    let (name, cannot_read) = (path.to_string_lossy(), || format!("cannot read {}", path.display()));
    let file = fs::File::open(path).with_context(cannot_read)?;
    let size = file.metadata().with_context(cannot_read)?.len();
    check(&name, size)?;
    // A pipe has no size to ask for, so the read has a limit too.
    let mut bytes = Vec::with_capacity(size as usize + 1);
    file.take(most + 1).read_to_end(&mut bytes).with_context(cannot_read)?;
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
