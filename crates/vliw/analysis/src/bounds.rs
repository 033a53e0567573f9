//! How few cycles a run's operations could take, however they were ordered.

use cyclelab_source::SharedSort;
use cyclelab_source::words::count;
use cyclelab_trace::{Bound, Trace};
use cyclelab_vliw::Engine;

use crate::replay::Run;
use crate::usage::{engine_use, slots_of};

/// One bound for each engine and one for the longest chain of dependences, the highest first.
pub(crate) fn bounds(run: &Run, trace: &Trace, chain: u64) -> Vec<Bound> {
    let engines = engine_use(&run.executable, &run.memory, run.cycle_limit);
    let by_slots = Engine::COSTED.into_iter().zip(engines).map(|(engine, used)| {
        let slots = slots_of(run.config(), engine);
        let working = format!("{} on {}", count(used.busy, "operation"), count(slots, "slot"));
        Bound { name: format!("{engine} slots"), ticks: used.busy.div_ceil(slots.into()), working }
    });
    // Cores can pass a value on within one cycle, so a chain may hold more links than there are cycles.
    let ticks = chain.min(trace.duration.into());
    let working = format!("{}, each needing the one before", count(chain, "operation"));
    let mut bounds: Vec<_> =
        by_slots.chain([Bound { name: "dependence chain".to_owned(), ticks, working }]).collect();
    bounds.shared_sort_by_key(|bound| (std::cmp::Reverse(bound.ticks), bound.name.clone()));
    bounds
}
