//! Finds where a wrong run goes wrong, with no help from the program's author.
//!
//! 1. `graph` records which value came from which, lane by lane.
//! 2. `progress` follows each item through that graph for as long as the reference's values keep
//!    turning up. Whatever fed such a value is vouched for.
//! 3. `departure` works out which operation should have made the next value.
//! 4. `rank` walks back from each wrong output through what is not vouched for, and marks its start.
//! 5. `mistakes` looks among the marked operations for the usual causes, and `stale` for another item's word.
//!
//! Only values are matched, so it does not matter how a kernel is vectorised, ordered or rewritten.

mod departure;
mod graph;
mod mistakes;
mod progress;
mod rank;
mod stale;
mod symptom;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;
use cyclelab_trace::Diagnosis;

use self::graph::{Graph, MAX_NODES};
use self::progress::Progress;
use crate::reference::Reference;
use crate::replay::Run;

/// Explains a run that faults, does not finish, or ends with wrong outputs. Of a right one it says nothing.
pub fn diagnose(run: &Run, reference: &Reference) -> Diagnosis {
    let Some(graph) = Graph::new(run, reference) else {
        let message =
            format!("the cause was not looked for, since only {} values are followed", grouped(MAX_NODES));
        let note = Diagnostic::note("too-long", message).hint("Try it at a smaller size of the task.");
        return Diagnosis { diagnostics: vec![note], suspects: Vec::new() };
    };
    let progress = Progress::new(&graph);
    let symptoms = symptom::find(&graph, &progress);
    let mut marks = rank::mark(&graph, &progress, &symptoms);
    let mut diagnostics = mistakes::find(&graph, &progress, &marks);
    // Each of those mistakes can leave a stale word too, and says more about why.
    let departure = symptoms.first().and_then(|symptom| symptom.departure).filter(|_| diagnostics.is_empty());
    if let Some(stale) = departure.and_then(|departure| stale::find(&graph, &progress, departure)) {
        marks.put_first(stale.reader);
        diagnostics.extend(stale.diagnostic(&graph));
    }
    let likeliest = marks.leading_ops().next();
    diagnostics.extend(symptoms.first().and_then(|symptom| symptom.diagnostic(&graph, likeliest)));
    Diagnosis { diagnostics, suspects: marks.suspects(&graph) }
}
