//! A project that a person is working on, with its name and where it came from.

use cyclelab_trace::Moment;
use serde::{Deserialize, Serialize};

use crate::{Project, Provenance, Stored};

/// A named project that a person is working on, as the browser saves it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Draft {
    /// The key that the draft is stored under, which its runs refer to.
    pub id: String,
    /// The name that the person sees.
    pub name: String,
    /// When the draft was last changed, in milliseconds since 1970.
    pub saved_at: u64,
    /// Whether the draft's Python may run unasked. What came in a link may not, until the person runs it.
    pub is_trusted: bool,
    /// The draft's files and settings.
    pub project: Project,
    /// Where the draft came from.
    #[serde(default)]
    pub provenance: Provenance,
    /// The points that the person has marked and named on the timeline of the draft's trace.
    #[serde(default)]
    pub markers: Vec<Moment>,
}

impl Stored for Draft {
    const VERSION: u32 = 1;

    fn project(&self) -> Option<&Project> {
        Some(&self.project)
    }
}

impl Draft {
    /// Whether the draft holds someone else's work, which the person has not changed.
    pub fn is_borrowed(&self) -> bool {
        let is_as_it_came = matches!(self.provenance, Provenance::Borrowed { fingerprint } if fingerprint == self.project.fingerprint());
        is_as_it_came || self.project.is_library_kernel()
    }

    /// This draft's project with the files of `newer`, if that is a newer copy of what the draft was opened
    /// from. `name` is that of the file, folder or zip that `newer` came in. The draft's settings are kept.
    pub fn continued_by(&self, name: &str, newer: &Project) -> Option<Project> {
        let opened_as = match &self.provenance {
            Provenance::File { name, .. } => name,
            Provenance::Page if self.name == name => &self.name,
            _ => return None,
        };
        let entry = &self.project.entry().name;
        let is_same_task = self.project.setup.task == newer.setup.task;
        let mut project = self.project.clone();
        match &newer.files[..] {
            [only] if is_same_task && entry.rsplit('/').next() == Some(&only.name) => {
                project.files[0].content = only.content.clone();
            }
            [_] => return None,
            files => {
                let at = files.iter().position(|file| file.name == *entry).filter(|_| opened_as == name)?;
                project.files = files.to_vec();
                project.files[..=at].rotate_right(1);
            }
        }
        Some(project)
    }
}
