//! What the page keeps in the browser. Each record is JSON: `{"version": 1, "record": {…}}`.

use cyclelab_machine::Outcome;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::Project;
use crate::api::Identity;

#[derive(Serialize, Deserialize)]
struct Envelope<T> {
    version: u32,
    record: T,
}

/// A record that is stored as JSON, in an envelope that gives its format's version.
pub trait Stored: Serialize + DeserializeOwned {
    /// The version of the format that is written, and the only one that is read.
    const VERSION: u32;

    /// The project that the record holds, if any, which [`Self::from_json`] validates.
    fn project(&self) -> Option<&Project> {
        None
    }

    /// Writes the record as JSON, in its envelope.
    fn to_json(&self) -> String {
        serde_json::to_string(&Envelope { version: Self::VERSION, record: self })
            .expect("a record is plain data")
    }

    /// Reads what [`Self::to_json`] wrote. It fails on malformed JSON, another version or an invalid project.
    fn from_json(json: &str) -> Result<Self, String> {
        let envelope: Envelope<Self> = serde_json::from_str(json).map_err(|error| error.to_string())?;
        if envelope.version != Self::VERSION {
            return Err(format!("it has version {}, from a newer cyclelab", envelope.version));
        }
        envelope.record.project().map_or(Ok(()), Project::validate)?;
        Ok(envelope.record)
    }
}

/// The result of one run of a draft, as it is kept in the history.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RunRecord {
    /// The key that the record is stored under.
    pub id: String,
    /// The [`crate::Draft::id`] of the draft that was run.
    pub draft_id: String,
    /// The name that the draft had when it was run.
    pub draft_name: String,
    /// The task's id.
    pub task: String,
    /// The settings that pick one of the task's leaderboards, such as `trn2` and `fp16`. Empty if the task
    /// has no such settings.
    #[serde(default)]
    pub board: Vec<String>,
    /// When the run was made, in milliseconds since 1970.
    pub ran_at: u64,
    /// How the run ended.
    pub outcome: Outcome,
    /// The worst cycles over the inputs, whether or not the result was right. `None` if the program did not
    /// finish.
    pub cycles: Option<u64>,
    /// The same as `cycles` if the run was correct on the scored problem, and otherwise `None`.
    pub score: Option<u64>,
    /// Whether the final indices were right too. It is false for a task that has none.
    pub are_indices_right: bool,
    /// The project that was run, unless it was too large to keep a copy of.
    pub project: Option<Project>,
    /// The settings of the run, such as `trn2`, `fp16` and `seed 3`. Only runs that agree in these are
    /// compared.
    #[serde(default)]
    pub settings: Vec<String>,
    /// Whether the run is of someone else's work, such as a library kernel or a link, and so is no one's
    /// best.
    #[serde(default)]
    pub is_borrowed: bool,
}

impl Stored for RunRecord {
    const VERSION: u32 = 1;

    fn project(&self) -> Option<&Project> {
        self.project.as_ref()
    }
}

impl Stored for Identity {
    const VERSION: u32 = 1;
}
