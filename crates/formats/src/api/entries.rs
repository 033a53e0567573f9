//! An entry, from when it is received to its verdict.

use cyclelab_source::Diagnostic;
use cyclelab_trace::GroupUse;
use serde::{Deserialize, Serialize};

use crate::Project;

/// How far an entry has got towards its verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum State {
    /// The entry is waiting for a worker.
    Queued,
    /// A worker is running the entry.
    Checking,
    /// The entry was right on every secret input, and has a score.
    Accepted,
    /// The entry has no score. [`Entry::refusal`] says why.
    Refused,
}

/// A submission that a server has received, with its verdict once it has one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Entry {
    /// The entry's id on its server. A later entry has a higher one.
    pub id: u64,
    /// The name that submitted the entry.
    pub name: String,
    /// The author's title for the entry, which may be empty.
    pub title: String,
    /// The task's id.
    pub task: String,
    /// The id of the usual board for the settings that the entry was sent with. See also [`Self::boards`].
    pub board: String,
    /// When the entry was received, in milliseconds since 1970.
    pub submitted_at: u64,
    /// Whether the author lets anyone read the source, once the entry is accepted.
    pub published: bool,
    /// Whether the entry is waiting, or which verdict it has.
    pub state: State,
    /// The entry's position in the queue, where 1 is next. `None` unless it is queued.
    pub queue_position: Option<u64>,
    /// The version of the checker that gave the verdict. `None` until there is one.
    pub checker: Option<u32>,
    /// The score: the worst cycles over the secret inputs. `None` unless the entry was accepted.
    pub cycles: Option<u64>,
    /// The ids of the boards that the entry has its score on. An older server leaves this out.
    #[serde(default)]
    pub boards: Vec<String>,
    /// The name of the library kernel that the entry is, unchanged, if it is one.
    #[serde(default)]
    pub library_kernel: Option<String>,
    /// How many secret inputs the entry was right on. It is 0 unless the entry was accepted.
    pub inputs: u32,
    /// How busy the entry kept each engine. Empty unless it was accepted.
    pub engines: Vec<GroupUse>,
    /// Why the entry was refused, if it was. Only its owner is told, since this may quote the program.
    pub refusal: Option<Refusal>,
    /// Where the entry's name stands on each board that it entered. Lists of entries leave this empty.
    pub places: Vec<Place>,
}

/// Why an entry was refused: the first error that checking it found.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Refusal {
    /// A stable name for this kind of problem, such as `too-many-slots`.
    pub code: String,
    /// What is wrong, for a person to read.
    pub message: String,
    /// What to try next, if there is any advice to give.
    pub hint: Option<String>,
    /// The line that has the problem, if known, counted from 1 in the program as it was sent.
    pub line: Option<u32>,
    /// The index of the VLIW bundle that has the problem, if it lies in one.
    pub bundle: Option<u32>,
}

/// Where a name stands on one board, by its best entry.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Place {
    /// The board's id.
    pub board: String,
    /// The name's position on the board, where 1 is the best.
    pub rank: u64,
    /// How many names the board has.
    pub of: u64,
    /// The cycles of the name's best entry, which may be another than the one that was asked about.
    pub best: u64,
}

/// The answer to `GET /entries`: a page of the caller's own entries.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EntryList {
    /// The name that the caller's token belongs to.
    pub name: String,
    /// The entries on this page, the newest first.
    pub entries: Vec<Entry>,
    /// What to pass as `before` for the next page, if there is one.
    pub next: Option<u64>,
}

/// The answer to `GET /boards/ID/published`: a page of the board's entries whose source anyone can read.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct PublishedList {
    /// The entries on this page, the newest first.
    pub entries: Vec<Entry>,
    /// What to pass as `before` for the next page, if there is one.
    pub next: Option<u64>,
}

/// The body of `PATCH /entries/ID`, which publishes an entry's source or withdraws it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Publication {
    /// Whether anyone may read the source from now on.
    pub publish: bool,
}

/// The answer to `GET /entries/ID/source`: what was submitted, as projects that can be opened.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Source {
    /// The program that the server checked.
    pub program: Project,
    /// The Python that the author says made the program, if any was sent. The server has not run it.
    pub source: Option<Project>,
}

impl Source {
    /// What a person would read: the Python if there is any, and otherwise the program.
    pub fn into_readable(self) -> Project {
        self.source.unwrap_or(self.program)
    }
}

impl State {
    /// Whether the verdict is still to come, so that a client should ask again.
    pub fn is_waiting(self) -> bool {
        matches!(self, Self::Queued | Self::Checking)
    }
}

impl From<Diagnostic> for Refusal {
    fn from(error: Diagnostic) -> Self {
        let line = error.place().map(|place| place.line);
        Self { code: error.code, message: error.message, hint: error.hint, line, bundle: error.bundle }
    }
}
