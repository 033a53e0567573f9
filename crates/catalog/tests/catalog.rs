//! What must hold of every listed machine and task, and of the code around them.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_machine::{Guide, Setup};
use walkdir::WalkDir;

#[test]
fn every_task_has_its_own_id_a_whole_guide_and_a_simulator() {
    let mut ids = BTreeSet::new();
    for machine in CATALOG.machines() {
        for task in machine.tasks() {
            assert!(ids.insert(task.id) && task.is_for(machine.info()), "{}", task.id);
            assert!(
                SIMULATORS.for_setup(&Setup::new(task.id)).is_ok() && !task.kernels.is_empty(),
                "{}",
                task.id
            );
            let (guide, stray_lines) = Guide::parse(task.guide_text);
            assert_eq!(stray_lines, [""; 0], "these lines have no place in the guide of {}", task.id);
            assert!(!guide.summary.is_empty(), "the guide of {} has no summary", task.id);
            for lesson in guide.lessons {
                assert!(task.kernel(lesson.kernel).is_ok() && !lesson.text.is_empty(), "{lesson:?}");
            }
        }
    }
}

/// Code that cannot name a machine's crates cannot ask which machine it has.
#[test]
fn only_the_catalog_the_benchmark_and_the_workers_mains_depend_on_a_machine() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let mut dependants = BTreeSet::new();
    for entry in ["crates", "web"].iter().flat_map(|folder| WalkDir::new(root.join(folder))).flatten() {
        if entry.file_name() != "Cargo.toml" {
            continue;
        }
        let path = entry.path().strip_prefix(&root).unwrap().to_string_lossy().replace('\\', "/");
        let manifest = fs::read_to_string(entry.path()).unwrap();
        let dependencies = manifest
            .split("\n[")
            .filter(|table| table.contains("dependencies") && !table.starts_with("dev-"));
        for machine in ["vliw", "neuron", "cuda"] {
            let is_named = dependencies.clone().any(|table| table.contains(&format!("\ncyclelab-{machine}")));
            if is_named && !path.contains(machine) {
                dependants.insert(path.clone());
            }
        }
    }
    assert_eq!(
        Vec::from_iter(dependants),
        ["crates/bench/Cargo.toml", "crates/catalog/Cargo.toml", "web/bundles/workbench/Cargo.toml"]
    );
}
