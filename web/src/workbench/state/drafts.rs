//! What the actions do to the list of drafts: making, opening, restoring and importing them.

use std::cmp::Reverse;
use std::rc::Rc;

use cyclelab_formats::export::Work;
use cyclelab_formats::{Draft, Project, RunRecord};
use cyclelab_kit::history;
use cyclelab_source::{Language, SharedSort};
use cyclelab_tasks::{Setup, Task};

use super::{Action, Saving, State};
use crate::browser::{new_id, now};
use crate::ui::Model;
use crate::workbench::progress::{Progress, Trigger};

impl State {
    pub(super) fn create(&mut self, name: String, project: Project, is_trusted: bool) {
        let taken = |name: &String| {
            self.drafts
                .iter()
                .any(|draft| draft.name == *name && draft.project.setup.task == project.setup.task)
        };
        let name = std::iter::once(name.clone())
            .chain((2..).map(|copy| format!("{name} {copy}")))
            .find(|name| !taken(name))
            .unwrap_or(name);
        self.drafts.insert(0, Rc::new(Draft { id: new_id(), name, saved_at: now(), is_trusted, project }));
        self.opened_another(self.task());
    }

    pub(super) fn open_run(&mut self, id: String) {
        if let Some((run, project)) = self.copy_of(&id) {
            let is_trusted = self.drafts.iter().any(|draft| draft.id == run.draft_id && draft.is_trusted);
            self.apply(Action::Create { name: run.draft_name.clone(), project, is_trusted });
        }
    }

    pub(super) fn open_task(&mut self, task: &'static Task, language: Language) {
        let starter = task.starter(language).file();
        let action = match self.latest_draft(task, language).or(self.latest_draft(task, starter.language())) {
            Some(draft) => Action::OpenDraft(draft.id.clone()),
            None => Action::Create {
                name: if starter.language() == Language::Python && !task.is_tile() {
                    "Python starter"
                } else {
                    "Starter"
                }
                .to_owned(),
                project: Project::new(Setup::new(task.id), vec![starter]),
                is_trusted: true,
            },
        };
        self.apply(action);
    }

    pub(super) fn fork(&mut self, id: String) {
        if let Some(index) = self.drafts.iter().position(|draft| draft.id == id) {
            let draft = self.change_draft(index);
            (draft.id, draft.name) = (new_id(), format!("{} (this tab)", draft.name));
            self.banner = Some(format!(
                "another tab has changed that draft, so this tab's version is now “{}”. Both are kept",
                draft.name
            ));
        }
    }

    pub(super) fn follow(&mut self, project: Project) {
        let name = format!("Watching {}", project.entry().name);
        let is_watched =
            |draft: &&Rc<Draft>| draft.name == name && draft.project.setup.task == project.setup.task;
        match self.drafts.iter().find(is_watched).map(|draft| draft.id.clone()) {
            Some(id) => [Action::OpenDraft(id), Action::Replace(project)]
                .into_iter()
                .for_each(|action| self.apply(action)),
            None => self.apply(Action::Create { name, project, is_trusted: true }),
        }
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
            let name = format!("{} (before restoring)", self.draft().name);
            self.banner = Some(format!("what was in the editor is kept as “{name}”"));
            self.drafts.insert(1, Rc::new(Draft { id: new_id(), name, ..self.draft().clone() }));
        }
        self.apply(Action::Replace(project));
    }

    /// A time in the future, from a wrong clock, would make every later edit look older.
    pub(super) fn import(&mut self, Work { drafts, runs, .. }: Work) {
        self.drafts.extend(
            drafts.into_iter().map(|draft| Rc::new(Draft { saved_at: draft.saved_at.min(now()), ..draft })),
        );
        self.runs
            .extend(runs.into_iter().map(|run| Rc::new(RunRecord { ran_at: run.ran_at.min(now()), ..run })));
        self.runs.shared_sort_by_key(|run| Reverse(run.ran_at));
    }

    pub(super) fn change_draft(&mut self, index: usize) -> &mut Draft {
        if self.saving == Saving::Saved {
            self.saving = Saving::Pending;
        }
        let draft = Rc::make_mut(&mut self.drafts[index]);
        draft.saved_at = now().max(draft.saved_at + 1);
        draft
    }

    /// Clears what belonged to the last draft. With no draft left, it opens the starter of `task`.
    pub(super) fn opened_another(&mut self, task: &'static Task) {
        if self.drafts.is_empty() {
            return self.apply(Action::OpenTask(task, Language::BundleText));
        }
        (self.shown_file, self.progress) = (Some(0), Progress::default());
        (self.overlay, self.linked_range) = (None, None);
        self.rerun(Trigger::Change);
        self.opened_at = self.revision;
    }
}
