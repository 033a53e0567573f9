//! The names of the NKI package, for the editor to complete and explain.

use cyclelab_machine::PythonName;
use cyclelab_neuron::instruction_help;

/// Every name in `names.txt`, with what the instruction table says of the instructions that it makes.
pub(crate) fn all() -> Vec<PythonName> {
    let mut module = "";
    let mut names = Vec::new();
    for line in include_str!("names.txt").lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let mut fields = line.split(" | ");
        match (fields.next(), fields.next()) {
            (Some(signature), Some(summary)) => names.push(PythonName {
                module: module.to_owned(),
                signature: signature.to_owned(),
                help: std::iter::once(summary.to_owned())
                    .chain(fields.filter_map(instruction_help))
                    .collect(),
            }),
            _ => module = line,
        }
    }
    names
}

#[test]
fn every_instruction_that_a_name_makes_is_in_the_table() {
    let ops = include_str!("names.txt")
        .lines()
        .filter(|line| !line.starts_with('#'))
        .flat_map(|line| line.split(" | ").skip(2));
    assert_eq!(Vec::from_iter(ops.filter(|op| instruction_help(op).is_none())), [""; 0]);
    let matmul = all().into_iter().find(|name| name.signature.starts_with("nc_matmul(")).unwrap();
    assert_eq!(matmul.module, "nki.isa");
    assert!(matmul.help[1].starts_with("The instruction is matmul, on the tensor engine."));
}
