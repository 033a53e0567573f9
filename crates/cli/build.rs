//! Lists the files of the site that `CYCLELAB_EMBED` names, for `cargo xtask dist` to put inside the program.

use std::fmt::Write;
use std::path::Path;
use std::{env, fs};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    println!("cargo::rerun-if-env-changed=CYCLELAB_EMBED");
    let mut table = String::new();
    if let Ok(site) = env::var("CYCLELAB_EMBED") {
        println!("cargo::rerun-if-changed={site}");
        for entry in walkdir::WalkDir::new(&site).sort_by_file_name() {
            let path = entry?.into_path();
            if path.is_file() {
                let name = path.strip_prefix(&site)?.to_string_lossy().replace('\\', "/");
                writeln!(table, "({name:?}, include_bytes!({path:?})),")?;
            }
        }
    }
    Ok(fs::write(Path::new(&env::var("OUT_DIR")?).join("site.rs"), format!("[{table}]"))?)
}
