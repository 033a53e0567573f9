//! Lists the runtime's files, for the command line to carry inside it.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{env, fs, io};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=runtime");
    let (root, mut table) = (Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("runtime"), String::new());
    for path in sources(&root)? {
        writeln!(table, "({:?}, include_str!({path:?})),", path.strip_prefix(&root)?)?;
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("runtime.rs"), format!("[{table}]"))?)
}

fn sources(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => found.extend(sources(&path)?),
            path => found.extend(path.extension().is_some_and(|it| it == "py").then_some(path)),
        }
    }
    Ok(found)
}
