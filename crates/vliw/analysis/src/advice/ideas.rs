//! What an idea is worth: alone, and together with the others, given which engine would be the limit next.

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::{Advice, SpanId};
use cyclelab_vliw::Engine;

use super::Evidence;

/// For each costed engine, by how many operations its work changes.
pub(super) type Change = [f64; Engine::COSTED.len()];

/// A run whose busiest engine is less full than this is limited by its order, and not by any engine.
const LOOSE: f64 = 0.7;
/// Engines whose needs are within this share of the busiest one's are tied with it.
const TIED: f64 = 0.9;

/// A way to do with fewer operations, or with other ones.
pub(super) struct Idea {
    pub code: &'static str,
    /// What has been found.
    pub what: String,
    /// What to do about it.
    pub how: String,
    /// The operations that it is about.
    pub spans: Vec<SpanId>,
    pub change: Change,
    /// What it saves in a loose run: the share that the operations which go have in their cycles.
    pub share: f64,
}

fn sum<'a>(ideas: impl Iterator<Item = &'a Idea>, evidence: &Evidence) -> Change {
    // Ideas may be about the same operations, so together they never take more than half of an engine's work.
    let total = ideas.fold([0.0; 5], |total: Change, idea| {
        std::array::from_fn(|engine| total[engine] + idea.change[engine])
    });
    std::array::from_fn(|engine| total[engine].max(evidence.busy[engine] as f64 / -2.0))
}

/// Prices each idea, and adds advice on engines that are tied.
pub(super) fn advise(evidence: &Evidence, ideas: Vec<Idea>) -> Vec<Advice> {
    let (busiest, bound) = evidence.limit(&[0.0; 5]);
    let is_loose = bound < LOOSE * f64::from(evidence.trace.duration);
    let gain = |change: &Change| (bound - evidence.limit(change).1).max(0.0);
    let priced = |idea: &Idea| {
        let (next, next_bound) = evidence.limit(&idea.change);
        let alone = gain(&idea.change);
        // What it adds to each other idea shows what it is worth where another engine would bind at once.
        let with = |other: &Idea| gain(&sum([idea, other].into_iter(), evidence)) - gain(&other.change);
        let others = ideas.iter().filter(|other| other.change != idea.change && other.code != idea.code);
        let in_company = others.map(with).fold(0.0, f64::max).min(evidence.relief(&idea.change));
        let cycles = if is_loose { idea.share } else { alone.max(in_company / 2.0) };
        let caveat = match alone as u64 {
            _ if is_loose || cycles <= alone => String::new(),
            0 => "It pays only together with other advice. ".to_owned(),
            alone => format!("Alone it saves only {}. ", count(alone, "cycle")),
        };
        let (how, need) = (&idea.how, count(next_bound.ceil() as u64, "cycle"));
        let explanation =
            format!("{how} {caveat}The busiest engine would then be `{next}`, which needs {need}.");
        let advice = evidence.advice([idea.code, &idea.what, &explanation], cycles, idea.spans.clone());
        Advice { teaser: Some(evidence.teaser(&idea.spans)), ..advice }
    };
    let mut advice = Vec::from_iter(ideas.iter().map(priced));

    let (tied, rest): (Vec<_>, Vec<_>) =
        Engine::COSTED.into_iter().partition(|&engine| evidence.load(engine) >= TIED * bound);
    if tied.len() > 1 && !is_loose {
        let floor = evidence.most_load(rest).max(TIED * bound);
        let second = evidence.most_load(tied.iter().copied().filter(|&engine| engine != busiest));
        let need =
            |&engine: &Engine| format!("`{engine}` needs {}", grouped(evidence.load(engine).ceil() as u64));
        let found = gain(&sum(ideas.iter(), evidence));
        let explanation = format!(
            "{}. Less work on one alone saves at most {}. A tenth less on each saves {}, and the other advice here, taken together, about {}.",
            Vec::from_iter(tied.iter().map(need)).join(", "),
            count((bound - second) as u64, "cycle"),
            grouped((bound - floor) as u64),
            grouped(found as u64),
        );
        let names = Vec::from_iter(tied.iter().map(|engine| engine.name())).join(", ");
        let title = format!("Lower these tied engines together: {names}");
        advice.push(evidence.advice(["tied", &title, &explanation], found.max(bound - floor), Vec::new()));
    }
    advice
}
