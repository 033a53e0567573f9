//! Pairs the beginnings and ends of async events, which belong to no thread and may overlap.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::Slice;

/// How many of the open events with its id an end looks through for its own beginning.
const MAX_CANDIDATES: usize = 64;

/// Which part of an async event a [`Mark`] is.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Edge {
    Begin,
    End,
    Instant,
}

/// One async event of the file. Its slice has no length yet.
pub(super) struct Mark<'a> {
    pub edge: Edge,
    pub process: Cow<'a, str>,
    pub id: String,
    pub slice: Slice<'a>,
}

/// The beginnings and instants among `marks`, with each beginning's slice lasting until its end, or for ever
/// if it has none. The number is that of the ends that have no beginning.
pub(super) fn pair(mut marks: Vec<Mark>) -> (Vec<Mark>, usize) {
    // Async events need not be written in order.
    let mut order = Vec::from_iter(0..marks.len());
    order.sort_unstable_by(|&a, &b| marks[a].slice.start.total_cmp(&marks[b].slice.start).then(a.cmp(&b)));

    let mut open = FxHashMap::<_, Vec<usize>>::default();
    let mut ends = vec![f64::INFINITY; marks.len()];
    let mut unpaired = 0;
    for index in order {
        let mark = &marks[index];
        let begun = open.entry((&*mark.slice.category, &*mark.id)).or_default();
        match mark.edge {
            Edge::Begin => begun.push(index),
            Edge::Instant => ends[index] = mark.slice.start,
            Edge::End => {
                // An id is global, so an event may end in another process. But two processes may also each
                // count their own ids from 1, so an end prefers its own process, and then its own name.
                let likeness = |&position: &usize| {
                    let begin = &marks[begun[position]];
                    (begin.process == mark.process, begin.slice.name == mark.slice.name)
                };
                match (begun.len().saturating_sub(MAX_CANDIDATES)..begun.len()).max_by_key(likeness) {
                    Some(position) => ends[begun.remove(position)] = mark.slice.start,
                    None => unpaired += 1,
                }
            }
        }
    }
    marks.iter_mut().zip(ends).for_each(|(mark, end)| mark.slice.end = end);
    marks.retain(|mark| mark.edge != Edge::End);
    (marks, unpaired)
}
