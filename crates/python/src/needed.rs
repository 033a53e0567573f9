//! Picks out the files that a solution uses from a folder that may hold anything else too. What is
//! picked goes into links, so a file that the solution never mentions must stay behind.

use std::collections::BTreeSet;

use cyclelab_source::File;

/// Gives `entry`, then the files among `candidates` that it imports or names, and those that they do in turn.
/// `candidates` are relative paths with `/`. `read` fetches one, and its first error ends the search.
pub fn needed_files<E>(
    entry: File,
    mut candidates: Vec<String>,
    mut read: impl FnMut(&str) -> Result<File, E>,
) -> Result<Vec<File>, E> {
    candidates.retain(|name| *name != entry.name);
    let (mut files, mut mentions, mut scanned) = (vec![entry], Mentions::default(), 0);
    while scanned < files.len() {
        let sources = files[scanned..].iter().filter(|file| file.has_extension("py"));
        sources.filter_map(File::text).for_each(|text| mentions.add(text));
        scanned = files.len();
        for name in candidates.extract_if(.., |name| mentions.covers(name)) {
            files.push(read(&name)?);
        }
    }
    Ok(files)
}

#[derive(Default)]
struct Mentions {
    /// The words of import statements.
    imported: BTreeSet<String>,
    /// Short strings in the code, split at slashes.
    quoted: BTreeSet<String>,
}

impl Mentions {
    fn add(&mut self, text: &str) {
        let mut is_continued = false;
        for line in text.lines().map(|line| line.split('#').next().unwrap_or_default()) {
            let words = || line.split(|c: char| !c.is_alphanumeric() && c != '_');
            if is_continued || words().any(|word| matches!(word, "import" | "import_module" | "__import__")) {
                self.imported.extend(words().map(str::to_owned));
                is_continued = (is_continued || line.contains('(')) && !line.contains(')');
            }
            let strings = line.split(['"', '\'']).skip(1).step_by(2).filter(|string| string.len() < 200);
            self.quoted.extend(strings.flat_map(|string| string.split('/')).map(str::to_owned));
        }
    }

    fn covers(&self, name: &str) -> bool {
        let mut parts: Vec<_> = name.split('/').collect();
        let file = parts.pop().unwrap_or_default();
        let is_imported = |word: &str| self.imported.contains(word);
        let is_named = |folder: &&str| is_imported(folder) || self.quoted.contains(*folder);
        // The runner puts `tests` on the path, as the original repository does.
        let is_reachable = parts == ["tests"] && file.ends_with(".py") || parts.iter().all(is_named);
        match file.rsplit_once('.') {
            Some((module, "py")) => {
                let opens_package = module == "__init__" && parts.last().is_some_and(is_named);
                is_reachable && (opens_package || is_imported(module) || self.quoted.contains(file))
            }
            Some((wheel, "whl")) => wheel.split('-').next().is_some_and(is_imported),
            _ => is_reachable && self.quoted.contains(file),
        }
    }
}

#[test]
fn only_what_is_imported_or_named_comes_along() {
    let folder = [
        ("helper.py", "from pkg import (\n  deep,\n)\nopen('data/table.json')"),
        ("pkg/__init__.py", ""),
        ("pkg/deep.py", "import tqdm"),
        ("pkg/unused.py", ""),
        ("old/helper.py", ""),
        ("data/table.json", ""),
        ("secrets.json", ""),
        ("notes.py", ""),
        ("tqdm-4.0-py3-none-any.whl", ""),
    ];
    let read = |name: &str| {
        folder.iter().find(|file| file.0 == name).map(|file| File::from_text(file.0, file.1)).ok_or(())
    };
    let entry = File::from_text("main.py", "import helper  # import notes 'secrets.json'");
    let files = needed_files(entry, folder.map(|file| file.0.to_owned()).into(), read).unwrap();
    let names = Vec::from_iter(files.iter().map(|file| file.name.as_str())).join(" ");
    assert_eq!(
        names,
        "main.py helper.py pkg/__init__.py pkg/deep.py data/table.json tqdm-4.0-py3-none-any.whl"
    );
}
