//! Keeps the profiler on the open draft: its trace, its markers, and nothing of any other draft's.

use cyclelab_formats::link::Annotations;
use cyclelab_profiler::{self as profiler, Inspection};
use yew::prelude::*;

use crate::state::{Action, Bench};

#[hook]
pub fn use_viewing(bench: &Bench, view: &Inspection) {
    let (owner, dispatcher) = (bench.clone(), view.dispatcher());
    use_effect_with(bench.draft_key().to_owned(), move |key| {
        dispatcher.dispatch(profiler::Action::SetOwner(key.clone(), owner.draft().markers.clone()));
    });

    let (owner, dispatcher) = (bench.clone(), view.dispatcher());
    use_effect_with(bench.progress.recording.clone(), move |recording| {
        dispatcher.dispatch(profiler::Action::Show(recording.clone()));
        if let Some(Annotations { range, markers }) = owner.linked.clone().filter(|_| recording.is_some()) {
            dispatcher.dispatch(profiler::Action::AdoptMarkers(markers));
            range.into_iter().for_each(|range| dispatcher.dispatch(profiler::Action::ShowRange(range)));
            owner.dispatch(Action::ClearLinked);
        }
    });

    let dispatcher = bench.dispatcher();
    use_effect_with((view.owner.clone(), view.owners_markers.clone()), move |(key, markers)| {
        dispatcher.dispatch(Action::SetMarkers(key.clone(), markers.clone()));
    });
}
