//! Finds the blocks that a model repeats, by its operators alone, so that they can be drawn as one.

use std::collections::HashMap;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::Operation;

/// The most operations that a graph may have and get no folds. One this small reads best whole.
const MAX_UNFOLDED: usize = 40;
const SHORTEST_BLOCK: usize = 3;
/// The most comparisons that one search may need. It bounds the length of a block in a very large graph.
const EFFORT: usize = 20_000_000;
/// The length of the parts that a stretch with no repeats is cut into, so that no drawing is too large to lay
/// out.
const PART: usize = 200;

/// A run of operations that can be drawn as one box: a repeated block, a whole run of them, or a part of a
/// long stretch with no repeats.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Fold {
    /// The operations that it covers, as indices into [`Outline::operations`](crate::Outline::operations).
    pub operations: Range<usize>,
    /// The label for its box, such as `12 × layer`, `layer.0` or `operations 1 to 200`.
    pub title: String,
}

struct Finder<'a> {
    operations: &'a [Operation],
    /// The index of each operation that is drawn. Places below are in this list.
    drawn: Vec<usize>,
    /// For each drawn operation, a number that stands for its operator.
    kinds: Vec<usize>,
    /// How many values pass from before each place to it or beyond.
    crossings: Vec<i64>,
    folds: Vec<Fold>,
}

pub(crate) fn find(operations: &[Operation]) -> Vec<Fold> {
    let drawn = Vec::from_iter((0..operations.len()).filter(|&at| !operations[at].is_constant));
    let (mut numbers, mut lives) = (HashMap::new(), HashMap::<&str, Range<usize>>::new());
    let mut kinds = Vec::new();
    for (place, operation) in drawn.iter().map(|&at| &operations[at]).enumerate() {
        kinds.push(*numbers.entry(&operation.op).or_insert(place));
        for port in &operation.inputs {
            lives.entry(&port.name).and_modify(|life| life.end = place + 1);
        }
        lives.extend(operation.outputs.iter().map(|port| (port.name.as_str(), place + 1..place + 1)));
    }
    let mut crossings = vec![0; drawn.len() + 1];
    for life in lives.into_values() {
        crossings[life.start] += 1;
        crossings[life.end] -= 1;
    }
    (1..crossings.len()).for_each(|place| crossings[place] += crossings[place - 1]);

    let mut finder = Finder { operations, kinds, crossings, folds: Vec::new(), drawn };
    if finder.drawn.len() > MAX_UNFOLDED {
        finder.fold(0..finder.drawn.len(), 0);
    }
    finder.folds
}

impl Finder<'_> {
    fn fold(&mut self, places: Range<usize>, depth: usize) {
        const DEEPEST: usize = 8;
        let Some((start, length, count)) = self.best_repeat(&places).filter(|_| depth < DEEPEST) else {
            return self.cut_into_parts(places);
        };
        let blocks = Vec::from_iter((0..count).map(|at| start + at * length..start + (at + 1) * length));
        let whole = start..start + count * length;
        let scope = self
            .scope(&blocks[0], &whole)
            .map(|name| name.trim_end_matches(|c: char| c.is_ascii_digit() || "._".contains(c)).to_owned());
        self.fold(places.start..start, depth + 1);
        self.add(&whole, format!("{count} × {}", scope.as_deref().unwrap_or("block")));
        for (number, block) in (1..).zip(blocks) {
            self.add(&block, self.scope(&block, &whole).unwrap_or(format!("block {number}")));
            // A short block reads better whole.
            if length > PART {
                self.fold(block, depth + 1);
            }
        }
        self.fold(whole.end..places.end, depth + 1);
    }

    fn cut_into_parts(&mut self, places: Range<usize>) {
        for start in places.clone().step_by(PART).filter(|_| places.len() > PART) {
            let part = start..places.end.min(start + PART);
            self.add(&part, format!("operations {} to {}", part.start + 1, part.end));
        }
    }

    fn add(&mut self, places: &Range<usize>, title: String) {
        self.folds.push(Fold { operations: self.drawn[places.start]..self.drawn[places.end - 1] + 1, title });
    }

    /// The start, length and count of the run of equal blocks that hides the most.
    fn best_repeat(&self, places: &Range<usize>) -> Option<(usize, usize, usize)> {
        let (mut best, mut most_hidden) = (None, 0);
        for length in SHORTEST_BLOCK..=(places.len() / 2).min(EFFORT / places.len().max(1)) {
            let matches = |&place: &usize| self.kinds[place] == self.kinds[place - length];
            // A repeat matches for a whole block on end, so one probe in each block's length cannot miss it.
            let (earliest, mut probe) = (places.start + length, places.start + length);
            while probe < places.end {
                let end = probe + (probe..places.end).take_while(matches).count();
                let matched = (earliest..end).rev().take_while(matches).count();
                let (first, count) = (end - matched - length, matched / length + 1);
                if (count - 1) * length > most_hidden {
                    // Of the places where it could start, a block's true edge has the fewest values across
                    // it.
                    let cut = |&start: &usize| self.crossings[start] + self.crossings[start + length];
                    let starts = first..=first + matched % length;
                    best = starts.min_by_key(cut).map(|start| (start, length, count));
                    most_hidden = (count - 1) * length;
                }
                probe = end + length;
            }
        }
        best
    }

    /// The outermost module that has most of a block's names but not of the whole run's, such as
    /// `layer.0` of `/encoder/layer.0/output/Add`.
    fn scope(&self, block: &Range<usize>, whole: &Range<usize>) -> Option<String> {
        let name = |place: usize| &self.operations[self.drawn[place]].name;
        let has_most = |places: &Range<usize>, prefix: &str| {
            places.clone().filter(|&place| name(place).starts_with(prefix)).count() * 4 >= places.len() * 3
        };
        let middle = name(block.start + block.len() / 2);
        let mut prefixes = middle.match_indices('/').map(|(at, _)| &middle[..=at]);
        let own =
            prefixes.find(|prefix| !has_most(whole, prefix)).filter(|prefix| has_most(block, prefix))?;
        own.rsplit('/').nth(1).filter(|name| !name.is_empty()).map(str::to_owned)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn probing_finds_as_much_as_trying_every_block() {
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..300 {
            let kinds = Vec::from_iter((0..rng.usize(1..60)).map(|_| rng.usize(..2)));
            let size = kinds.len();
            let hidden_from = |start: usize, length: usize| {
                let blocks = kinds[start..].chunks_exact(length);
                blocks.skip(1).take_while(|block| **block == kinds[start..start + length]).count() * length
            };
            let every = (0..size).flat_map(|start| (SHORTEST_BLOCK..size).map(move |length| (start, length)));
            let most = every.map(|(start, length)| hidden_from(start, length)).max().unwrap_or(0);

            let (kinds, crossings) = (kinds.clone(), vec![0; size + 1]);
            let finder = Finder { operations: &[], drawn: Vec::new(), kinds, crossings, folds: Vec::new() };
            let found = finder.best_repeat(&(0..size));
            assert_eq!(found.map_or(0, |(start, length, _)| hidden_from(start, length)), most);
            assert_eq!(found.map_or(0, |(_, length, count)| (count - 1) * length), most);
        }
    }
}
