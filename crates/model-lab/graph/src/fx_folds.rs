//! Folds an FX graph by the modules that its calls were traced in.

use std::ops::Range;

use cyclelab_source::words::excerpt;

use crate::Fold;
use crate::fx::Node;

const DEEPEST: usize = 32;

/// A fold for each run of calls that lie in one module. A fold comes before those inside it.
pub(crate) fn by_module(calls: &[&Node]) -> Vec<Fold> {
    let mut folds = Vec::new();
    add_inside(calls, 0..calls.len(), 0, &mut folds);
    folds
}

fn add_inside(calls: &[&Node], whole: Range<usize>, depth: usize, folds: &mut Vec<Fold>) {
    let mut start = whole.start;
    for run in calls[whole.clone()].chunk_by(|a, b| a.modules.get(depth) == b.modules.get(depth)) {
        let operations = start..start + run.len();
        start = operations.end;
        let Some(module) = run[0].modules.get(depth).filter(|_| run.len() > 1 && depth < DEEPEST) else {
            continue;
        };
        // A module that holds only one other would be a box with a box inside.
        if operations != whole {
            let outer = depth.checked_sub(1).map_or("", |outer| &run[0].modules[outer].path);
            let name = module.path.strip_prefix(outer).unwrap_or(&module.path).trim_start_matches('.');
            let title = format!("{} ({})", excerpt(name), excerpt(&module.class));
            folds.push(Fold { operations: operations.clone(), title });
        }
        add_inside(calls, operations, depth + 1, folds);
    }
}
