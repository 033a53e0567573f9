//! The mistakes that a run has found and gone on from.

use cyclelab_cuda_lang::{Error, Site};
use rustc_hash::FxHashSet;

/// The most mistakes that are reported. Any more would be found once these are mended.
const MAX_FINDINGS: usize = 20;

pub(crate) const RACE: &str = "race";
pub(crate) const UNWRITTEN: &str = "unwritten-read";

/// A mistake that running found.
#[derive(Clone, Debug)]
pub struct Finding {
    /// What it is, and where. Its code is stable.
    pub error: Box<Error>,
    /// Whether it is only a warning.
    pub is_warning: bool,
}

/// Two lines in ascending order, each as its file and its number.
type Lines = [(u16, u32); 2];

fn lines_of(sites: [Site; 2]) -> Lines {
    let mut lines = sites.map(|site| (site.file, site.line));
    lines.sort_unstable();
    lines
}

#[derive(Default)]
pub(crate) struct Findings {
    list: Vec<Finding>,
    seen: FxHashSet<(&'static str, bool, Lines)>,
}

impl Findings {
    /// Whether this is the first mistake of its kind between these two lines, and so is to be reported.
    pub fn is_new(&mut self, code: &'static str, is_warning: bool, sites: [Site; 2]) -> bool {
        self.seen.insert((code, is_warning, lines_of(sites)))
    }

    pub fn add(&mut self, error: Box<Error>, is_warning: bool) {
        self.list.push(Finding { error, is_warning });
    }

    /// The mistakes with the errors first, after `fatal` if one stopped the run.
    pub fn finish(mut self, fatal: Option<Box<Error>>) -> Vec<Finding> {
        // A read that comes too early in a race finds nothing written, which is the same mistake.
        let races = self.list.iter().filter(|it| it.error.code == RACE && !it.is_warning);
        let racing = Vec::from_iter(races.flat_map(|race| race.error.sites.clone()));
        self.list.retain(|it| it.error.code != UNWRITTEN || !racing.contains(&it.error.sites[0]));
        let is_also_error = |error: &Error| match error.sites[..] {
            [first, second, ..] => self.seen.contains(&(error.code, false, lines_of([first, second]))),
            _ => false,
        };
        self.list.retain(|it| !(it.is_warning && is_also_error(&it.error)));
        self.list.iter_mut().for_each(|finding| finding.error.sites.dedup());
        self.list.sort_by_key(|finding| finding.is_warning);
        let fatal = fatal.map(|error| Finding { error, is_warning: false });
        fatal.into_iter().chain(self.list).take(MAX_FINDINGS).collect()
    }
}
