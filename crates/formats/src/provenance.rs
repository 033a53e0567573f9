//! Where a draft came from, which decides whose work it is and what a newer copy of a file continues.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::Kernel;
use serde::{Deserialize, Serialize};

use crate::Project;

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
