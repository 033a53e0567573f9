//! The names of the NKI packages, for the editor to complete and explain, and for the manual to list.

use cyclelab_machine::PythonName;
use cyclelab_neuron::instruction_help;

/// A line of `names.txt`.
struct Listed {
    modules: &'static str,
    signature: &'static str,
    summary: &'static str,
    /// The instructions that it may make, as a program's JSON calls them.
    ops: Vec<&'static str>,
}

fn listed() -> impl Iterator<Item = Listed> {
    let lines = include_str!("names.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let mut modules = "";
    lines.filter_map(move |line| {
        let Some((signature, rest)) = line.split_once(" | ") else {
            modules = line;
            return None;
        };
        let mut fields = rest.split(" | ");
        Some(Listed { modules, signature, summary: fields.next()?, ops: fields.collect() })
    })
}

/// Every name, with what the instruction table says of the instructions that it makes.
pub(crate) fn all() -> Vec<PythonName> {
    let in_each_module = |Listed { modules, signature, summary, ops }| {
        let mut help = vec![summary.to_owned()];
        help.extend(ops.into_iter().filter_map(instruction_help));
        modules.split(' ').map(move |module| PythonName {
            module: module.to_owned(),
            signature: signature.to_owned(),
            help: help.clone(),
        })
    };
    listed().flat_map(in_each_module).collect()
}

/// With `CYCLELAB_BLESS=1` it writes the page in place of checking it.
#[test]
fn the_manual_lists_every_function_and_instruction() {
    use std::fmt::Write;

    let instructions = Vec::from_iter(cyclelab_neuron::instruction_reference());
    let mut page = "# NKI reference\n\nEvery function of [NKI](nki.md) that runs here, with the instructions that it makes. Look an instruction up \
        in the first table for its engine and its modelled cost; [the NeuronCore](neuroncore.md) has the finer points. For example, \
        `nl.exp` is an `activation`, which takes a cycle of the Scalar engine for each element of a partition. This page is generated \
        from the instruction table.\n\n## Instructions\n\n| instruction | engine | from | cost and limits |\n|---|---|---|---|\n".to_owned();
    for (op, [name, engines, chip, cost]) in &instructions {
        _ = writeln!(page, "| `{name}` | {engines} | {chip} | {cost} |");
        assert!(*op == "broadcast" || listed().any(|it| it.ops.contains(op)), "no function makes {op}");
    }
    let mut last_modules = "";
    for Listed { modules, signature, summary, ops } in listed() {
        if std::mem::replace(&mut last_modules, modules) != modules {
            let title = modules.replace(' ', " and ");
            _ = write!(page, "\n## {title}\n\n| name | does | instructions |\n|---|---|---|\n");
        }
        let name =
            |op| instructions.iter().find(|it| it.0 == op).map(|it| format!("`{}`", it.1[0])).expect(op);
        let made = Vec::from_iter(ops.into_iter().map(name)).join(", ");
        _ = writeln!(page, "| `{signature}` | {summary} | {made} |");
    }
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../docs/nki-reference.md");
    if std::env::var_os("CYCLELAB_BLESS").is_some() {
        std::fs::write(path, &page).unwrap();
    }
    assert!(std::fs::read_to_string(path).unwrap() == page, "run this test with CYCLELAB_BLESS=1");
    let matmul = all().into_iter().find(|name| name.signature.starts_with("nc_matmul(")).unwrap();
    assert!(matmul.help[1].starts_with("The instruction is matmul, on the tensor engine."));
}
