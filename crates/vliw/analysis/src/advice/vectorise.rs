//! Scalar work that could be vector work.

use cyclelab_source::words::{count, grouped};
use cyclelab_trace::SpanId;
use cyclelab_vliw::{Engine, Op, VLEN};
use rustc_hash::FxHashMap;

use super::{Evidence, Idea};

/// Advises turning scalar operations into vector ones. Operations at the same depth of the data flow cannot
/// depend on each other, so any eight alike could be the lanes of one vector.
pub(super) fn advise(evidence: &Evidence) -> Option<Idea> {
    // Where the vector engine is the busier one, scalar work is there on purpose.
    if evidence.load(Engine::Valu) >= evidence.load(Engine::Alu) * 0.9 {
        return None;
    }
    let trace = evidence.trace;
    let mut depths = Vec::<u32>::with_capacity(trace.spans.len());
    let mut alike = FxHashMap::<(u32, Op), Vec<SpanId>>::default();
    let mut spans = Vec::new();
    for span in trace.span_ids() {
        // Addresses and counters can be had in any order, so a chain of those makes nothing depend on anything.
        let varies = |span: &SpanId| evidence.nodes.get(*span as usize).is_none_or(|node| node.varies);
        let producers = trace.dependences.producers(span).iter().filter(|producer| varies(producer));
        let depth = producers.map(|&producer| depths[producer as usize] + 1).max().unwrap_or(0);
        depths.push(depth);
        let op = evidence.slot(span).op;
        if (op.engine() == Engine::Alu || op == Op::Select) && varies(&span) {
            let group = alike.entry((depth, op)).or_default();
            group.push(span);
            if group.len() == VLEN {
                spans.append(group);
            }
        }
    }
    spans.sort_unstable();
    let vectors = spans.len() / VLEN;
    let what =
        format!("{} could be {}", count(spans.len(), "scalar operation"), count(vectors, "vector operation"));
    let how = format!(
        "They come in {} sets of eight that do the same thing and do not depend on each other. \
         Keep their inputs in consecutive scratch words, and one slot does each set.",
        grouped(vectors)
    );
    let mut idea = evidence.removal("vectorise", what, &how, &spans, &spans)?;
    idea.change[Engine::Valu as usize] -= idea.change[Engine::Alu as usize] / VLEN as f64;
    idea.change[Engine::Flow as usize] *= 7.0 / 8.0;
    Some(Idea { share: idea.share * 7.0 / 8.0, ..idea })
}
