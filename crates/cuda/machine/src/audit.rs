//! Checks an output of which only some blocks were run, picked by a seed that a program cannot know.
//!
//! Those blocks must have made their share of the right values. So a kernel gains nothing by doing its work only
//! in the blocks that are timed, or only at the size that is run in full.

use cyclelab_cuda::Summary;
use cyclelab_source::words::grouped;

use crate::compare::Output;
use crate::inputs::Random;

/// The most values that are compared with the reference. The rest are taken to be like them.
const MAX_COMPARED: usize = 8192;
/// The part of their share of the output that the blocks must get right. Blocks at an edge may have less to do.
const REQUIRED_PART: f64 = 0.95;

/// What the blocks that were run made of an output.
pub(crate) struct Audit {
    /// An estimate of how many values they got right.
    right: u64,
    /// How many values are their share of the output.
    due: u64,
    launches: usize,
}

/// Why an [`Audit`] gives no score.
pub(crate) struct Shortfall {
    /// What it found, as the end of a sentence about the blocks.
    pub what: String,
    pub hint: &'static str,
}

impl Audit {
    /// Audits `output`, after the run that has this `summary`.
    pub fn new(output: &Output, summary: Summary, random: Random) -> Self {
        let length = output.array.length();
        // A word that is still 0 may only have been cleared.
        let has_result = |&index: &usize| output.words.is_written(index) && output.words.get(index) != 0;
        let results = Vec::from_iter((0..length).filter(has_result).map(|index| index as u32));
        let is_right = |&pick: &usize| output.is_right(results[pick] as usize);
        let right = spread(results.len(), random).filter(is_right).count() as u64;
        Self {
            right: right * results.len() as u64 / results.len().clamp(1, MAX_COMPARED) as u64,
            due: (summary.share_run * length as f64).round() as u64,
            launches: summary.launches,
        }
    }

    /// Says why the program can have no score, if it cannot.
    pub fn shortfall(&self) -> Option<Shortfall> {
        if self.launches > 1 {
            // A second launch of idle blocks would make the share that is due as small as one likes.
            let what =
                format!("those of {} launches have no known share of the output", grouped(self.launches));
            Some(Shortfall { what, hint: "For a score, do all of the work in one launch." })
        } else if self.right == 0 || (self.right as f64) < REQUIRED_PART * self.due as f64 {
            let (right, due) = (grouped(self.right), grouped(self.due.max(1)));
            Some(Shortfall {
                what: format!("they got about {right} values right where their share is {due}"),
                hint: "For a score, each block must finish its own share of the output. Blocks that add into the \
                       same values, as in split-K, cannot be checked alone.",
            })
        } else {
            None
        }
    }
}

/// Picks up to [`MAX_COMPARED`] of the numbers below `count`: one at random from each of as many equal ranges.
pub(crate) fn spread(count: usize, random: Random) -> impl Iterator<Item = usize> {
    let picks = count.min(MAX_COMPARED);
    let start = move |pick: usize| (pick as u64 * count as u64 / picks as u64) as usize;
    (0..picks).map(move |pick| start(pick) + random.below(pick, start(pick + 1) - start(pick)))
}
