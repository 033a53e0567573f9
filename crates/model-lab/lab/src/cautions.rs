//! What a step left alone, and what its check cannot see.

use std::collections::BTreeSet;

use cyclelab_graph::onnx::Tensor;
use cyclelab_graph::{Element, Model};
use cyclelab_source::words::{excerpt, grouped};

use crate::Step;
use crate::values::stored_tensors;

/// The first few of some phrases, and the number of the others.
pub(crate) fn first_few(phrases: impl IntoIterator<Item = String>, separator: &str) -> String {
    const MAX_LISTED: usize = 4;
    let mut phrases = phrases.into_iter();
    let mut listed = Vec::from_iter(phrases.by_ref().take(MAX_LISTED));
    if let more @ 1.. = phrases.count() {
        listed.push(format!("and {} more", grouped(more)));
    }
    listed.join(separator)
}

/// The first few of some names, in backquotes and in order.
pub(crate) fn quoted<'a>(names: impl IntoIterator<Item = &'a str>) -> String {
    first_few(BTreeSet::from_iter(names).into_iter().map(|name| format!("`{}`", excerpt(name))), ", ")
}

/// The notes on a step that turned `before` into `after`.
pub(crate) fn cautions(step: &Step, before: &Model, after: &Model) -> Vec<String> {
    let mut notes = Vec::new();
    let (was_optional, optional) = (before.graph.optional_inputs(), after.graph.optional_inputs());
    if !was_optional.is_subset(&optional) {
        let names = quoted(was_optional.difference(&optional).copied());
        notes.push(format!("These weights were listed as inputs too, and can no longer be fed: {names}."));
    }
    if !matches!(step, Step::Python { .. } | Step::RemoveDeadNodes) {
        let is_other_float =
            |weight: &Tensor| weight.element().is_float() && weight.element() != Element::F32;
        if before.graph.weights.iter().any(is_other_float) {
            notes.push("Layers that are not in float32 were left alone.".to_owned());
        }
        if !optional.is_empty() && *step != Step::ReluToGelu {
            let names = quoted(optional);
            notes.push(format!("Inputs with a default are not constants, and were left alone: {names}."));
        }
    }
    let nodes = before.graph.all_nodes();
    let random = quoted(nodes.iter().filter(|node| node.is_random()).map(|node| node.op.as_str()));
    if !random.is_empty() {
        notes.push(format!(
            "The model draws random numbers, in {random}. Every run here gets the same draws."
        ));
    }
    let wide = quoted([before, after].into_iter().flat_map(wide_constants));
    if !wide.is_empty() {
        notes.push(format!("The check runs in 32-bit integers, so it cannot see all that {wide} holds."));
    }
    notes
}

/// The names of the constants that need 64 bits, but for the largest, which only stand for "to the end".
fn wide_constants(model: &Model) -> impl Iterator<Item = &str> {
    let is_wide = |value: i64| i32::try_from(value).is_err() && value.unsigned_abs() < i64::MAX as u64 - 1;
    let is_too_wide =
        move |it: &Tensor| it.element() == Element::I64 && it.integers().into_iter().flatten().any(is_wide);
    stored_tensors(&model.graph).filter_map(move |(name, tensor)| is_too_wide(tensor).then_some(name))
}
