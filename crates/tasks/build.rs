//! Gathers the kernel library's files into one table.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-changed=kernels");
    let (root, mut table) = (Path::new(&env::var("CARGO_MANIFEST_DIR")?).join("kernels"), String::new());
    for entry in walkdir::WalkDir::new(root).min_depth(2).max_depth(2).sort_by_file_name() {
        let path = entry?.into_path();
        if let Some((folder, name)) =
            path.parent().and_then(Path::file_name).zip(path.file_name()).filter(|_| path.is_file())
        {
            writeln!(table, "({folder:?}, {name:?}, include_str!({path:?})),")?;
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("kernels.rs"), format!("[{table}]"))?)
}
