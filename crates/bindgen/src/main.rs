//! `cyclelab-bindgen MODULE FOLDER [--keep-names]` writes a Wasm module and its JavaScript bindings into a folder.
//!
//! It does what `wasm-bindgen --target web` does. That program's package also holds a test runner and
//! an HTTP server, which take longer to compile than the part that the site needs.

use anyhow::{Result, bail};
use wasm_bindgen_cli_support::Bindgen;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args_os().skip(1));
    let (module, folder, keeps_names) = match &arguments[..] {
        [module, folder] => (module, folder, false),
        [module, folder, flag] if flag == "--keep-names" => (module, folder, true),
        _ => bail!("usage: cyclelab-bindgen MODULE FOLDER [--keep-names]"),
    };
    let mut bindgen = Bindgen::new();
    bindgen.demangle(false).remove_name_section(!keeps_names).remove_producers_section(true);
    bindgen.input_path(module).web(true)?.omit_default_module_path(false).generate(folder)
}
