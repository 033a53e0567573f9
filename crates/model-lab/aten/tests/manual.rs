//! The manual's list of operators is the table's.

#[test]
fn the_manual_lists_every_operator() {
    let names = Vec::from_iter(cyclelab_aten::operator_names().into_iter().map(|name| format!("`{name}`")));
    let list = format!("\n{}.\n", names.join(", "));
    assert!(
        include_str!("../../../../docs/pytorch.md").contains(&list),
        "docs/pytorch.md should have:{list}"
    );
}
