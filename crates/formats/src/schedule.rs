//! The result of the packer's search, which a project keeps as a file beside its program.

use cyclelab_source::{File, Language, decode_text};

use crate::Project;

/// The name of the file that holds the schedule of the program called `entry`.
pub fn schedule_name(entry: &str) -> String {
    format!("{entry}.schedule")
}

pub(crate) fn is_schedule(file: &File) -> bool {
    file.has_extension("schedule")
}

/// Gives each project the schedule that was brought for its program. It fails if some were brought and none is used.
pub(crate) fn add_schedules(projects: Vec<&mut Project>, schedules: &[File]) -> Result<(), String> {
    let mut unused = schedules.first();
    for project in projects {
        let name = schedule_name(&project.entry().name);
        if let Some(file) =
            schedules.iter().find(|file| format!("/{}", file.name).ends_with(&format!("/{name}")))
        {
            *project = project.clone().with_schedule(Some(&decode_text(file.bytes()).unwrap_or_default()));
            unused = None;
        }
    }
    unused.map_or(Ok(()), |file| {
        Err(format!("{} is the schedule of another program; bring that with it", file.name))
    })
}

impl Project {
    /// The program's saved schedule, if it has one.
    pub fn schedule(&self) -> Option<&File> {
        let name = schedule_name(&self.entry().name);
        self.files.iter().find(|file| file.name == name)
    }

    /// The project with this text as its program's schedule, or with none.
    pub fn with_schedule(mut self, text: Option<&str>) -> Self {
        let name = schedule_name(&self.entry().name);
        self.files.retain(|file| file.name != name);
        self.files.splice(1..1, text.map(|text| File::from_text(name, text)));
        self
    }

    /// Whether a server is sent the program that this builds, since it could not build that from the source alone.
    pub fn is_sent_as_built(&self) -> bool {
        self.language() == Language::Python || self.schedule().is_some()
    }
}
