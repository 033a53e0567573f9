//! What a person has done, as events on lines of JSON. Lines are only ever added, so two tabs, or a
//! browser and an import, are merged by taking the lines of both.

use serde::{Deserialize, Serialize};

use crate::version::Version;
use crate::{DrillId, Exercise, Topic};

const VERSION: u32 = 1;

/// One line of the journal: an event, and when it happened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct JournalEntry {
    version: u32,
    /// When the event happened, in milliseconds since 1970.
    pub at: u64,
    /// What the person did.
    #[serde(rename = "deed")]
    pub event: JournalEvent,
}

/// Something that a person did while practising.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum JournalEvent {
    /// A step of a drill was answered.
    Answered {
        /// The drill, as its [`DrillId`] is written.
        drill: String,
        /// The step's index in the drill, from 0.
        step: usize,
        /// How many steps the drill has.
        steps: usize,
        /// The answer as it was typed. It is empty if the person asked to be shown the answer.
        typed: String,
        /// Whether the answer was marked right.
        is_right: bool,
    },
    /// A topic's primer was read.
    Read {
        /// The topic's id.
        topic: String,
    },
    /// One of the model lab's exercises was solved.
    Solved {
        /// The exercise's id.
        exercise: String,
    },
    /// A timed session began: a mock interview or, with no drills, a kernel against the clock.
    Began {
        /// The drills that are asked, each as its [`DrillId`] is written.
        drills: Vec<String>,
        /// The id of the task whose kernel is worked on.
        task: String,
        /// How long the session may last.
        minutes: u32,
    },
    /// A timed session ended.
    Ended {
        /// When the session began, in milliseconds since 1970.
        began: u64,
        /// The time and the cycles of each run that improved on those before it.
        scores: Vec<(u64, u64)>,
    },
}

/// All that a person has done while practising, the oldest entry first.
#[derive(Clone, Default, PartialEq)]
pub struct Journal(pub(crate) Vec<JournalEntry>);

impl JournalEntry {
    /// An entry for an event that happened `at` so many milliseconds since 1970.
    pub fn new(at: u64, event: JournalEvent) -> Self {
        Self { version: VERSION, at, event }
    }

    /// Writes the entry as one line of JSON, with its line end.
    pub fn to_line(&self) -> String {
        serde_json::to_string(self).expect("an entry is plain data") + "\n"
    }
}

impl JournalEvent {
    /// Mends the mark of an answer to a version 1 drill whose units were misread when it was given.
    fn mark_again(&mut self) {
        if let Self::Answered { drill, step, typed, is_right: is_right @ false, .. } = self
            && typed.contains(char::is_alphabetic)
            && let Ok(id @ DrillId { version: Version::One, .. }) = drill.parse()
            && let Some(step) = id.generate().steps.get(*step)
        {
            *is_right = step.mark(typed).is_ok_and(|marking| marking.is_right);
        }
    }
}

impl Journal {
    /// Reads a journal's lines, in any order. One that cannot be read, such as one from a newer version, is
    /// passed over.
    pub fn read(text: &str) -> Self {
        let entries = text.lines().filter_map(|line| serde_json::from_str(line).ok());
        let mut entries = Vec::from_iter(entries.filter(|entry: &JournalEntry| entry.version == VERSION));
        entries.sort_by_key(|entry| entry.at);
        entries.dedup();
        entries.iter_mut().for_each(|entry| entry.event.mark_again());
        Self(entries)
    }

    /// Whether the person has solved an exercise of the model lab.
    pub fn has_solved(&self, exercise: Exercise) -> bool {
        self.has(&JournalEvent::Solved { exercise: exercise.id().to_owned() })
    }

    /// Whether the person has read a topic's primer.
    pub fn has_read(&self, topic: Topic) -> bool {
        self.has(&JournalEvent::Read { topic: topic.id().to_owned() })
    }

    fn has(&self, event: &JournalEvent) -> bool {
        self.0.iter().any(|entry| entry.event == *event)
    }
}
