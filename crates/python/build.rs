//! Lists the runtime's files, for the command line to carry inside it.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=runtime");
    let (root, mut table) = (Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("runtime"), String::new());
    for entry in walkdir::WalkDir::new(&root) {
        let path = entry?.into_path();
        if path.extension().is_some_and(|extension| extension == "py") {
            writeln!(table, "({:?}, include_str!({path:?})),", path.strip_prefix(&root)?)?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("runtime.rs"), format!("[{table}]"))?)
}
