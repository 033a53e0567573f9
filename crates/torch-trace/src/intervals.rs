//! A set of times, which can say quickly how much of a range it covers.

use std::ops::Range;

/// The length of a stretch of time.
pub(crate) fn length(time: &Range<f64>) -> f64 {
    time.end - time.start
}

/// The union of some ranges of time.
#[derive(Default)]
pub(crate) struct Intervals {
    /// The ranges in order, none touching another, each with the total length of those before it.
    ranges: Vec<(Range<f64>, f64)>,
}

impl Intervals {
    pub fn union(ranges: impl IntoIterator<Item = Range<f64>>) -> Self {
        let mut sorted = Vec::from_iter(ranges);
        sorted.sort_unstable_by(|a, b| a.start.total_cmp(&b.start));
        let mut union = Self::default();
        for range in sorted {
            let total = union.total();
            match union.ranges.last_mut() {
                Some((last, _)) if range.start <= last.end => last.end = last.end.max(range.end),
                _ => union.ranges.push((range, total)),
            }
        }
        union
    }

    pub fn ranges(&self) -> impl Iterator<Item = Range<f64>> {
        self.ranges.iter().map(|(range, _)| range.clone())
    }

    pub fn total(&self) -> f64 {
        self.total_before(f64::INFINITY)
    }

    /// How much of `range` lies in the set.
    pub fn overlap(&self, range: &Range<f64>) -> f64 {
        self.total_before(range.end) - self.total_before(range.start)
    }

    fn total_before(&self, time: f64) -> f64 {
        let begun = &self.ranges[..self.ranges.partition_point(|(range, _)| range.start < time)];
        begun.last().map_or(0.0, |(range, before)| before + length(&(range.start..range.end.min(time))))
    }
}
