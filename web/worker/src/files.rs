//! A worker's side of the calls for what comes into the browser or leaves it: files, links, exports and submissions.

use cyclelab_catalog::CATALOG;
use cyclelab_formats::api::Submission;
use cyclelab_formats::export::{self, Work};
use cyclelab_formats::link::Annotations;
use cyclelab_formats::{FileKind, Opened, Project, link, open_files};
use cyclelab_source::{Diagnostic, File, decode_text};
use cyclelab_trace::{Diagnosis, chrome};

use crate::{Audience, Bytes, DiffLine, Recorded, Session};

impl Session {
    pub(crate) fn kind_of(&self, path: String, start: Bytes) -> FileKind {
        FileKind::of(&path, &start)
    }

    pub(crate) fn open(&self, files: Vec<(String, Bytes)>, open: Project) -> Result<Opened, String> {
        open_files(
            files.into_iter().map(|(path, bytes)| (path, bytes.into_vec())).collect(),
            CATALOG.task(&open.setup.task)?,
            Some(&open),
        )
    }

    pub(crate) fn choose_entry(&self, project: Project, index: usize) -> Result<Project, String> {
        cyclelab_formats::choose_entry(project, index)
    }

    pub(crate) fn entry_to_download(&self, project: Project) -> File {
        cyclelab_python::with_environment(project.entry(), &project.env)
    }

    /// Its file is numbered if a task has its name already, since the drafts of one id belong together.
    pub(crate) fn new_task(&self, machine: String, taken_ids: Vec<String>) -> Option<Project> {
        let support = CATALOG.machines().find(|it| it.info().id == machine)?.own_tasks()?;
        let names =
            std::iter::once("task.py".to_owned()).chain((2..).map(|number| format!("task-{number}.py")));
        let mut projects = names.map_while(|name| {
            let text = support.template.replace("task.py", &name);
            Project::for_own_task(File::from_text(name, text), Vec::new()).ok()
        });
        projects.find(|project| !taken_ids.contains(&project.setup.task))
    }

    pub(crate) fn markdown(&self, text: String) -> String {
        crate::markdown::to_html(&text)
    }

    pub(crate) fn diff(&self, before: Project, after: Project) -> Vec<DiffLine> {
        crate::diff::diff(&before, &after)
    }

    pub(crate) fn import(
        &mut self,
        id: u32,
        name: String,
        bytes: Bytes,
    ) -> Result<Recorded, Box<Diagnostic>> {
        let not_text = || {
            Diagnostic::error("not-text", format!("{name} is not a JSON trace"))
                .hint("If it is compressed, unpack it first.")
        };
        let text = decode_text(&bytes).ok_or_else(not_text)?.into();
        // A trace may be very large, so its bytes go before it is parsed.
        drop(bytes);
        Ok(self.keep(id, Box::new(chrome::import(&name, text)?), Vec::new(), Diagnosis::default()))
    }

    pub(crate) fn encode_link(&self, project: Project, annotations: Annotations) -> Result<String, String> {
        link::encode_annotated(&project, annotations).map_err(|error| error.to_string())
    }

    pub(crate) fn decode_link(&self, link: String) -> Result<(Project, Annotations), String> {
        let (project, annotations) = link::decode_annotated(&link).map_err(|error| error.to_string())?;
        CATALOG.task_of(&project.setup).map_err(|error| format!("this link cannot be opened: {error}"))?;
        Ok((project, annotations))
    }

    pub(crate) fn import_work(
        &self,
        name: String,
        bytes: Bytes,
        here: Work,
        id_stem: String,
    ) -> Result<Work, String> {
        let mut count = 0;
        Ok(export::read(&name, bytes.into_vec())?.news(&here, || {
            count += 1;
            format!("{id_stem}-{count}")
        }))
    }

    pub(crate) fn submission(
        &self,
        project: Project,
        program: String,
        name: String,
        title: String,
        audience: Audience,
    ) -> Result<Bytes, String> {
        let submission = match audience {
            Audience::GroupOwner => Submission::for_group(&project, program, name, title),
            _ => Submission::new(&project, program, name, title, audience == Audience::Everyone),
        };
        submission.compressed().map(Bytes::from)
    }
}
