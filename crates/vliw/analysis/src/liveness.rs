//! Scratch pressure. A word is live from the cycle after its write to the cycle of its last read.

use cyclelab_trace::{Counter, WordUse};

use crate::replay::{Effects, Run};

pub(crate) struct Liveness {
    /// For each scratch word of each core, the first cycle that is not yet known to be live.
    live_until: Vec<u32>,
    words: Vec<WordUse>,
    /// For each cycle, the change in the number of live words.
    changes: Vec<i32>,
    scratch_words: usize,
}

impl Liveness {
    pub fn new(run: &Run) -> Self {
        let (words, scratch_words) = (run.memory_base() as usize, run.config().scratch_words as usize);
        let (live_until, words) = (vec![0; words], vec![WordUse::default(); words]);
        Self { live_until, words, changes: Vec::new(), scratch_words }
    }

    pub fn add(&mut self, effects: &Effects) {
        let next = effects.cycle + 1;
        self.changes.resize(next as usize + 1, 0);
        for location in effects.all_reads() {
            let Some(word) = self.words.get_mut(location as usize) else { continue };
            let since = std::mem::replace(&mut self.live_until[location as usize], next);
            self.changes[since as usize] += 1;
            self.changes[next as usize] -= 1;
            word.live_ticks += next - since;
            word.reads += 1;
        }
        for location in effects.all_writes() {
            let Some(word) = self.words.get_mut(location as usize) else { continue };
            self.live_until[location as usize] = next;
            word.writes += 1;
        }
    }

    /// The count of live words over time, and the use of each word of the first core.
    pub fn finish(mut self) -> (Counter, Vec<WordUse>) {
        let mut counter = Counter { name: "live scratch words".to_owned(), samples: Vec::new() };
        let mut live = 0;
        for (cycle, change) in (0..).zip(self.changes) {
            live += change;
            counter.set(cycle, live as f32);
        }
        self.words.truncate(self.scratch_words);
        (counter, self.words)
    }
}
