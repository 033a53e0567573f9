//! Where a draft came from, which decides whose work it is and what a newer copy of a file continues.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::Kernel;
use serde::{Deserialize, Serialize};

use crate::{Draft, Project};

/// How a draft began.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Provenance {
    /// The draft was made in the page, or before drafts recorded where they came from.
    #[default]
    Page,
    /// The draft was opened from the person's own file, folder or zip.
    File {
        /// The name of that file, folder or zip.
        name: String,
        /// The [`Project::fingerprint`] of the files as they arrived.
        fingerprint: u32,
    },
    /// The draft began as someone else's work: a link, an entry of a board, or a step of a ladder.
    Borrowed {
        /// The [`Project::fingerprint`] of the files as they arrived.
        fingerprint: u32,
    },
}

impl Project {
    /// A hash for telling whether the files have changed: FNV-1a over their contents, and not their names.
    /// Drafts store it, so it must stay the same between releases.
    pub fn fingerprint(&self) -> u32 {
        let bytes = self.files.iter().flat_map(|file| file.bytes());
        bytes.fold(0x811c_9dc5, |hash, &byte| (hash ^ u32::from(byte)).wrapping_mul(0x0100_0193))
    }

    /// Whether the project's program is one of its task's library kernels, unchanged but for space at its
    /// ends.
    pub fn is_library_kernel(&self) -> bool {
        let kernels = CATALOG.task_of(&self.setup).map_or(&[][..], |task| task.kernels);
        kernels.iter().any(|kernel| self.holds(kernel))
    }

    /// Whether the file that runs is `kernel`, unchanged.
    pub fn holds(&self, kernel: &Kernel) -> bool {
        self.entry().text().is_some_and(|text| text.trim() == kernel.text.trim())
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
