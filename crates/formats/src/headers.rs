//! Finds the files that a CUDA program includes, so that they can be opened and sent with it.

use cyclelab_source::{File, Language};

use crate::Project;

/// An `#include` line of a file.
pub struct Include<'a> {
    /// The name of the file that has the line.
    from: &'a str,
    /// The path as it is written, with forward slashes.
    path: String,
    /// Whether the path is in quotes, as a program's own headers usually are, and not in angle brackets.
    pub is_quoted: bool,
}

impl Include<'_> {
    /// The names that it may stand for: beside the file that has it, and then at the top of the project. Any that
    /// would leave the project's folder is left out.
    pub fn names(&self) -> impl Iterator<Item = String> {
        let beside = self.from.rsplit_once('/').map_or("", |(folder, _)| folder);
        [beside, ""].into_iter().filter_map(|folder| {
            let mut parts = Vec::from_iter(folder.split_terminator('/'));
            for part in self.path.split('/') {
                match part {
                    "." => {}
                    ".." => _ = parts.pop()?,
                    _ => parts.push(part),
                }
            }
            Some(parts.join("/")).filter(|name| File::is_safe_name(name))
        })
    }

    /// Whether a compiler would find the file called `name`, if it searched every folder and ignored letter case.
    pub fn may_mean(&self, name: &str) -> bool {
        ends_with_path(name, self.path.trim_start_matches(['.', '/']))
    }

    /// The one of `files` that it most likely means.
    fn find<'f>(&self, files: &'f [File]) -> Option<&'f File> {
        let exact = self.names().find_map(|name| files.iter().find(|file| file.name == name));
        exact.or_else(|| files.iter().find(|file| self.may_mean(&file.name)))
    }
}

/// Whether `path` is the last parts of `name`, in any letter case.
pub(crate) fn ends_with_path(name: &str, path: &str) -> bool {
    let is_same = |(a, b): (&str, &str)| a.eq_ignore_ascii_case(b);
    name.split('/').count() >= path.split('/').count() && name.rsplit('/').zip(path.rsplit('/')).all(is_same)
}

/// Every `#include` of a file, whatever `#if` it stands under.
fn includes(file: &File) -> impl Iterator<Item = Include<'_>> {
    file.text().into_iter().flat_map(|text| text.split(['\n', '\r'])).filter_map(|line| {
        let written = line.trim_start().strip_prefix('#')?.trim_start().strip_prefix("include")?.trim_start();
        let (path, _) = written.strip_prefix(['"', '<'])?.split_once(['"', '>'])?;
        Some(Include { from: &file.name, path: path.replace('\\', "/"), is_quoted: written.starts_with('"') })
    })
}

/// `entry`, then each file that it includes, at any depth. `locate` gives the name of the file that an `#include`
/// means, if there is one, and `read` is called once for each such name.
pub fn with_headers<E>(
    entry: File,
    mut locate: impl FnMut(&Include) -> Option<String>,
    mut read: impl FnMut(&str) -> Result<File, E>,
) -> Result<Vec<File>, E> {
    let mut files = vec![entry];
    let mut next = 0;
    while let Some(file) = files.get(next).cloned() {
        for name in includes(&file).filter_map(|include| locate(&include)) {
            if files.iter().all(|known| known.name != name) {
                files.push(read(&name)?);
            }
        }
        next += 1;
    }
    Ok(files)
}

/// `entry`, then those of `files` that it includes.
pub(crate) fn with_headers_among(entry: &File, files: &[File]) -> Vec<File> {
    let locate = |include: &Include| Some(include.find(files)?.name.clone());
    let read = |name: &str| files.iter().find(|file| file.name == name).cloned().ok_or(());
    with_headers(entry.clone(), locate, read).expect("each name is that of one of the files")
}

/// A dropped file has lost its folder. This gives it back, if one of `files` includes a file of its name in a
/// folder, and there is none there.
pub(crate) fn in_its_included_place(dropped: &File, files: &[File]) -> File {
    let is_wanted = |include: &Include| {
        include.is_quoted && include.find(files).is_none() && ends_with_path(&include.path, &dropped.name)
    };
    let name = files.iter().flat_map(includes).filter(is_wanted).find_map(|include| include.names().next());
    File { name: name.unwrap_or_else(|| dropped.name.clone()), ..dropped.clone() }
}

/// Why a header cannot be opened with no program.
pub fn lone_header(name: &str) -> String {
    format!("{name} is a header, and not a whole program. Open the .cu file that includes it")
}

impl Project {
    /// Whether its program may include its other files, which a server is then sent as part of it.
    pub fn may_have_headers(&self) -> bool {
        self.language() == Language::Cuda && self.files.len() > 1 + usize::from(self.task_file().is_some())
    }
}
