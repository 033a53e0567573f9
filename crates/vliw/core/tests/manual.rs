//! The manual's table of operations is made from the instruction set. `CYCLELAB_BLESS=1` rewrites it.

use cyclelab_vliw::{Engine, Op};

#[test]
fn the_manual_lists_the_instruction_set() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/machine.md");
    let is_twin = |op: &Op| op.engine() == Engine::Valu && Op::find(Engine::Alu, op.name()).is_some();
    let row = |op: &Op| {
        let cells =
            [format!("`{}`", op.signature()), format!("`{}`", op.spec().effect), op.spec().help.to_owned()];
        format!("| {} |\n", cells.map(|cell| cell.replace('|', "\\|")).join(" | "))
    };
    let table: String = Op::ALL.iter().filter(|op| !is_twin(op)).map(row).collect();

    let manual = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
    let head = "| slot | effect | notes |\n|---|---|---|\n";
    let (before, rest) = manual.split_once(head).unwrap();
    let (listed, after) = rest.split_at(rest.find("\n\n").unwrap() + 1);
    if std::env::var_os("CYCLELAB_BLESS").is_some() {
        std::fs::write(path, [before, head, &table, after].concat()).unwrap();
    } else {
        assert_eq!(listed, table, "run this test with CYCLELAB_BLESS=1");
    }
}
