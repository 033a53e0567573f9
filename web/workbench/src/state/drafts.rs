//! What the actions do to the list of drafts: making, naming, opening, restoring and deleting them.

use std::rc::Rc;

use cyclelab_catalog::CATALOG;
use cyclelab_formats::{Draft, Project, Provenance, RunRecord};
use cyclelab_machine::{Kernel, Setup, Task};
use cyclelab_run::history;
use cyclelab_source::{File, Language};
use cyclelab_ui::Model;

use super::{Action, Banner, Saving, State};
use crate::progress::{Progress, Trigger};

impl State {
    pub(super) fn create(
        &mut self,
        name: String,
        project: Project,
        is_trusted: bool,
        provenance: Provenance,
    ) {
        let name = self.free_name(&name, &project.setup.task, None);
        let draft = Draft {
            id: self.new_id(),
            name,
            saved_at: self.now(),
            is_trusted,
            project,
            provenance,
            markers: Vec::new(),
        };
        self.drafts.insert(0, Rc::new(draft));
        self.opened_another(self.task());
    }

    /// Makes a draft of the open one's program. It is borrowed if that one is. `is_same_file` says whether
    /// a newer copy of the open draft's file may continue it too.
    pub(super) fn derive(&mut self, name: String, project: Project, is_same_file: bool) {
        let fingerprint = project.fingerprint();
        let provenance = match &self.draft().provenance {
            Provenance::File { name, fingerprint: as_opened } if is_same_file => {
                let is_unedited = *as_opened == self.project().fingerprint();
                Provenance::File {
                    name: name.clone(),
                    fingerprint: if is_unedited { fingerprint } else { *as_opened },
                }
            }
            _ if self.draft().is_borrowed() => Provenance::Borrowed { fingerprint },
            _ => Provenance::Page,
        };
        self.create(name, project, self.draft().is_trusted, provenance);
    }

    /// `wanted`, with a number after it if a draft of the task other than `own_id` has that name.
    pub(super) fn free_name(&self, wanted: &str, task: &str, own_id: Option<&str>) -> String {
        let wanted = Some(wanted.trim()).filter(|name| !name.is_empty()).unwrap_or("Untitled");
        let others =
            || self.drafts.iter().filter(|it| it.project.setup.task == task && Some(&*it.id) != own_id);
        let mut names =
            std::iter::once(wanted.to_owned()).chain((2..).map(|copy| format!("{wanted} {copy}")));
        names.find(|name| others().all(|draft| draft.name != *name)).unwrap_or_default()
    }

    /// An empty name leaves the old one.
    pub(super) fn rename(&mut self, typed: &str) {
        if !typed.trim().is_empty() {
            let name = self.free_name(typed, &self.project().setup.task, Some(&self.draft().id));
            self.change_draft(0).name = name;
        }
    }

    /// If it was open, the task's latest other draft opens, or else its starter.
    pub(super) fn delete(&mut self, id: &str) {
        let (task, language, was_open) = (self.task(), self.project().language(), self.draft().id == id);
        self.drafts.retain(|draft| draft.id != id);
        history::forget_draft(&mut self.runs, id);
        if !was_open {
            return;
        }
        match self.drafts.iter().position(|draft| draft.project.setup.task == task.id) {
            Some(index) => {
                self.drafts[..=index].rotate_right(1);
                self.opened_another(task);
            }
            None => self.open_task(task, language),
        }
    }

    pub(super) fn open_run(&mut self, id: String) {
        if let Some((run, project)) = self.copy_of(&id) {
            let is_trusted = self.drafts.iter().any(|draft| draft.id == run.draft_id && draft.is_trusted);
            let borrowed = Provenance::Borrowed { fingerprint: project.fingerprint() };
            let provenance = if run.is_borrowed { borrowed } else { Provenance::Page };
            self.create(run.draft_name.clone(), project, is_trusted, provenance);
        }
    }

    pub(super) fn open_task(&mut self, task: &'static Task, language: Language) {
        let starter = task.starter(language).file();
        match self.latest_draft(task, language).or(self.latest_draft(task, starter.language())) {
            Some(draft) => self.apply(Action::OpenDraft(draft.id.clone())),
            None => {
                let is_second_language = starter.language() != task.machine.languages[0];
                let name = if is_second_language { "Python starter" } else { "Starter" };
                match self.library_project(task, starter) {
                    Some((project, is_trusted)) => {
                        self.create(name.to_owned(), project, is_trusted, Provenance::Page);
                    }
                    None => self.open_task(CATALOG.machine_of(task).tasks()[0], language),
                }
            }
        }
    }

    /// Opens one of the open task's own kernels as a new draft.
    pub(super) fn open_kernel(&mut self, name: String, kernel: &Kernel) {
        if let Some((project, is_trusted)) = self.library_project(self.task(), kernel.file()) {
            self.create(name, project, is_trusted, Provenance::Page);
        }
    }

    /// A project for a kernel of `task`, and whether it may run unasked. A person's own task is kept only in its
    /// drafts, so there is none once the last of those has gone.
    fn library_project(&self, task: &Task, kernel: File) -> Option<(Project, bool)> {
        if !task.is_own || task.takes_any_program() {
            return Some((Project::new(Setup::new(task.id), vec![kernel]), true));
        }
        let draft = self.drafts.iter().find(|draft| draft.project.setup.task == task.id)?;
        let setup = task.usual_setup(&draft.project.setup);
        Some((Project { setup, ..draft.project.with_program(kernel) }, draft.is_trusted))
    }

    /// The draft gets a new id, but keeps its key, so the editor and the profiler notice nothing.
    pub(super) fn fork(&mut self, id: &str, stored_runs: &[String]) {
        let Some(index) = self.drafts.iter().position(|draft| draft.id == id) else { return };
        let (old, fork_id) = (self.drafts[index].clone(), self.new_id());
        let name = self.free_name(&format!("{} (this tab)", old.name), &old.project.setup.task, None);
        self.forked_keys.insert(fork_id.clone(), self.key_of(&old).to_owned());
        self.fork_runs(id, &fork_id, stored_runs);
        self.banner = Some(Banner::notice(format!(
            "another tab has changed that draft, so this tab's version is now “{name}”. Both are kept"
        )));
        let draft = self.change_draft(index);
        (draft.id, draft.name) = (fork_id, name);
    }

    fn copy_of(&self, run_id: &str) -> Option<(Rc<RunRecord>, Project)> {
        let run = self.runs.iter().find(|run| run.id == run_id)?;
        Some((run.clone(), run.project.clone()?))
    }

    /// What it replaces becomes a draft of its own, unless the history has it.
    pub(super) fn restore(&mut self, run_id: &str) {
        let Some((run, project)) = self.copy_of(run_id).filter(|(_, project)| project != self.project())
        else {
            return;
        };
        if !history::outlasts_restoring(&self.runs, self.draft(), &run) {
            let name = self.set_aside("before restoring");
            self.banner = Some(Banner::notice(format!("what was in the editor is kept as “{name}”")));
        }
        self.apply(Action::Replace(project));
    }

    /// Keeps a copy of the open draft, with `reason` in its name, and gives that name.
    pub(super) fn set_aside(&mut self, reason: &str) -> String {
        let open = self.draft().clone();
        let name = self.free_name(&format!("{} ({reason})", open.name), &open.project.setup.task, None);
        let provenance = if open.is_borrowed() { open.provenance.clone() } else { Provenance::Page };
        self.drafts.insert(1, Rc::new(Draft { id: self.new_id(), name: name.clone(), provenance, ..open }));
        name
    }

    pub(super) fn change_draft(&mut self, index: usize) -> &mut Draft {
        if self.saving == Saving::Saved {
            self.saving = Saving::Pending;
        }
        let now = self.now();
        let draft = Rc::make_mut(&mut self.drafts[index]);
        draft.saved_at = now.max(draft.saved_at + 1);
        draft
    }

    /// Clears what belonged to the last draft. With no draft left, it opens the starter of `task`.
    pub(super) fn opened_another(&mut self, task: &'static Task) {
        if self.drafts.is_empty() {
            return self.open_task(task, task.machine.languages[0]);
        }
        (self.shown_file, self.progress) = (Some(0), Progress::default());
        (self.overlay, self.linked) = (None, None);
        (self.banner, self.typed_run) = (None, None);
        self.rerun(Trigger::Change);
        self.opened_at = self.revision;
    }
}
