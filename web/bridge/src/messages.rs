//! The messages that cross between the two modules.

use cyclelab_formats::link::Annotations;
use cyclelab_formats::{Project, RunRecord};
use cyclelab_machine::Setup;
use cyclelab_run::Job;
use cyclelab_source::File;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub struct Scene {
    /// The open draft's id.
    pub draft_id: String,
    /// The open draft's name.
    pub draft_name: String,
    /// The open draft's task and settings.
    pub setup: Setup,
    /// The file of the open draft's task, if that is the person's own.
    pub task_file: Option<File>,
    /// The runs of every draft, the newest first, without their projects.
    pub runs: Vec<RunRecord>,
    /// The ids of the runs that have no project to open.
    pub bare_runs: Vec<String>,
    pub dialog: Option<Dialog>,
}

#[derive(Clone, PartialEq, Serialize, Deserialize)]
pub enum Dialog {
    History,
    /// It has no job unless the draft has been run as it stands.
    Pack(Option<Job>),
    /// With the selected range and the markers of its trace.
    Share(Project, Annotations),
    /// It has no job unless the draft's run is correct.
    Submit(Option<Job>),
    Sweep {
        project: Project,
        /// The environment variables that its Python looked up.
        variables: Vec<String>,
        /// How long its Python took.
        build_seconds: f64,
    },
    /// With the group and the title of each command that the workbench has registered.
    Palette(Vec<(String, String)>),
    Shortcuts,
}

#[derive(Clone, Serialize, Deserialize)]
pub enum Request {
    CloseDialog,
    /// Opens someone else's project, such as a library kernel or an entry of a board.
    OpenProject {
        name: String,
        project: Box<Project>,
        is_trusted: bool,
    },
    /// Gives the open draft this project, in place of its own.
    Replace(Box<Project>),
    OpenTask(String),
    /// Starts a task of the person's own, for the machine with this id.
    NewTask(String),
    /// Runs one of the commands that [`Dialog::Palette`] listed.
    RunCommand {
        group: String,
        title: String,
    },
    /// A whole link.
    OpenLink(String),
    // These name a run by its id.
    OpenRun(String),
    Restore(String),
    Compare(String),
}

impl Request {
    pub fn open(name: String, project: Project, is_trusted: bool) -> Self {
        Self::OpenProject { name, project: project.into(), is_trusted }
    }
}

pub fn encode(message: &impl Serialize) -> Vec<u8> {
    postcard::to_allocvec(message).expect("messages are plain data")
}

/// `None` if the site was updated between the loading of the two programs.
pub fn decode<T: DeserializeOwned>(message: &[u8]) -> Option<T> {
    postcard::from_bytes(message).ok()
}
