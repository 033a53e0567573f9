//! The drafts, the runs and the latest verdict, and everything that can change them.

use std::cmp::Reverse;
use std::ops::Range;
use std::rc::Rc;

use cyclelab_formats::export::Work;
use cyclelab_formats::{Draft, Project, RunRecord};
use cyclelab_kit::history;
use cyclelab_source::{File, Language, SharedSort};
use cyclelab_tasks::{Outcome, Problem, Setup, TASKS, Task};

use super::progress::{Progress, Report, Trigger};
use crate::browser::{new_id, now};
use crate::profiler::Recording;
use crate::ui::{Model, Shared, Store};

pub type Bench = Store<State>;

#[derive(Clone, Default)]
pub struct State {
    pub is_loaded: bool,
    /// The open one, then the others by when they were last open. Never empty once loaded.
    pub drafts: Vec<Rc<Draft>>,
    /// The newest first.
    pub runs: Vec<Rc<RunRecord>>,
    /// The index of the file in the editor, or `None` for the generated bundles.
    pub shown_file: Option<usize>,
    /// Counts up whenever there is something new to run.
    pub revision: u32,
    /// The revision at which the open draft was opened.
    opened_at: u32,
    /// Counts up when files change other than by typing. The editor is never told of its own edits,
    /// since by then it may be a keystroke ahead.
    pub replacements: u32,
    pub progress: Progress,
    pub saving: Saving,
    pub banner: Option<String>,
    pub overlay: Option<Overlay>,
    /// What the link that the open draft came in had selected, until there is a trace to select it in.
    pub linked_range: Option<Range<u32>>,
}

/// A dialog about the open draft.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlay {
    History,
    Pack,
    Share,
    Submit,
    Sweep,
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Saving {
    #[default]
    Pending,
    Saved,
    Failed(String),
}

#[derive(Clone)]
pub enum Action {
    /// What the store holds, with the draft to open first.
    Load {
        drafts: Vec<Rc<Draft>>,
        runs: Vec<Rc<RunRecord>>,
    },
    /// Open a project as a new draft.
    Create {
        name: String,
        project: Project,
        is_trusted: bool,
    },
    /// Add drafts and runs whose ids are new.
    Import(Work),
    OpenDraft(String),
    /// Open a run's project as a new draft.
    OpenRun(String),
    /// Put a run's project back in the open draft.
    Restore(String),
    /// Open the latest draft of a task in a language, or else its starter.
    OpenTask(&'static Task, Language),
    RenameDraft(String),
    DeleteDraft(String),
    /// Another tab has saved this draft, so this tab's version becomes a draft of its own.
    Fork(String),
    ShowFile(Option<usize>),
    /// New text for a file, by [`State::file_key`].
    Edit(String, String),
    Replace(Project),
    /// The draft of a revision, with files added. If there has been a change since, it opens beside it.
    Extend(u32, Rc<Draft>),
    /// A new version of the file that `cyclelab watch` is watching.
    Follow(Project),
    Run,
    FindLines,
    Stop,
    /// News of the run of a revision. It is dropped if there is a later revision by then.
    Report(u32, Report),
    Recorded(u32, Shared<Recording>),
    SetSaving(Saving),
    Tell(Option<String>),
    ShowOverlay(Option<Overlay>),
    SetLinkedRange(Option<Range<u32>>),
}

impl State {
    pub fn draft(&self) -> &Draft {
        &self.drafts[0]
    }

    pub fn project(&self) -> &Project {
        &self.draft().project
    }

    pub fn task(&self) -> &'static Task {
        self.drafts
            .first()
            .and_then(|draft| cyclelab_tasks::find(&draft.project.setup.task).ok())
            .unwrap_or(TASKS[0])
    }

    /// `None` if the setup has a mistake, which the verdict then names.
    pub fn problem(&self) -> Option<Problem> {
        Problem::new(&self.project().setup).ok()
    }

    pub fn file(&self) -> &File {
        &self.project().files[self.shown_file.unwrap_or(0)]
    }

    /// Names a file of the open draft among the files of all drafts.
    pub fn file_key(&self, file: &File) -> String {
        format!("{}/{}", self.draft().id, file.name)
    }

    /// The open draft's runs, the newest first.
    pub fn draft_runs(&self) -> impl Iterator<Item = &Rc<RunRecord>> {
        self.runs.iter().filter(|run| run.draft_id == self.draft().id)
    }

    pub fn latest_draft(&self, task: &Task, language: Language) -> Option<&Rc<Draft>> {
        self.drafts
            .iter()
            .find(|draft| draft.project.setup.task == task.id && draft.project.language() == language)
    }
}

impl Model for State {
    type Action = Action;

    fn apply(&mut self, action: Action) {
        match action {
            Action::Load { drafts, runs } => {
                (self.drafts, self.runs, self.is_loaded) = (drafts, runs, true);
                self.opened_another(TASKS[0]);
            }
            Action::Create { name, project, is_trusted } => {
                let taken = |name: &String| {
                    self.drafts
                        .iter()
                        .any(|draft| draft.name == *name && draft.project.setup.task == project.setup.task)
                };
                let name = std::iter::once(name.clone())
                    .chain((2..).map(|copy| format!("{name} {copy}")))
                    .find(|name| !taken(name))
                    .unwrap_or(name);
                self.drafts
                    .insert(0, Rc::new(Draft { id: new_id(), name, saved_at: now(), is_trusted, project }));
                self.opened_another(self.task());
            }
            Action::Import(work) => self.import(work),
            Action::OpenRun(id) => {
                if let Some((run, project)) = self.copy_of(&id) {
                    let is_trusted =
                        self.drafts.iter().any(|draft| draft.id == run.draft_id && draft.is_trusted);
                    self.apply(Action::Create { name: run.draft_name.clone(), project, is_trusted });
                }
            }
            Action::Restore(id) => self.restore(&id),
            Action::OpenDraft(id) => {
                if let Some(index @ 1..) = self.drafts.iter().position(|draft| draft.id == id) {
                    self.drafts[..=index].rotate_right(1);
                    self.opened_another(self.task());
                }
            }
            Action::OpenTask(task, language) => {
                let starter = task.starter(language).file();
                let action =
                    match self.latest_draft(task, language).or(self.latest_draft(task, starter.language())) {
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
            Action::RenameDraft(name) => self.change_draft(0).name = name,
            Action::DeleteDraft(id) => {
                let (task, was_open) = (self.task(), self.draft().id == id);
                self.drafts.retain(|draft| draft.id != id);
                history::forget_draft(&mut self.runs, &id);
                if was_open {
                    self.opened_another(task);
                }
            }
            Action::Fork(id) => {
                if let Some(index) = self.drafts.iter().position(|draft| draft.id == id) {
                    let draft = self.change_draft(index);
                    (draft.id, draft.name) = (new_id(), format!("{} (this tab)", draft.name));
                    self.banner = Some(format!(
                        "another tab has changed that draft, so this tab's version is now “{}”. Both are kept",
                        draft.name
                    ));
                }
            }
            Action::ShowFile(index) => self.shown_file = index,
            Action::Edit(key, text) => {
                if let Some(index) = self.project().files.iter().position(|file| self.file_key(file) == key) {
                    let file = &mut self.change_draft(0).project.files[index];
                    *file = File::from_text(&file.name, text);
                    self.rerun(Trigger::Typing);
                }
            }
            Action::Replace(project) => {
                self.shown_file = self.shown_file.map(|index| index.min(project.files.len() - 1));
                self.change_draft(0).project = project;
                self.replacements += 1;
                self.rerun(Trigger::Change);
            }
            Action::Extend(revision, draft) => {
                let Draft { name, project, is_trusted, .. } = Rc::unwrap_or_clone(draft);
                self.apply(if revision == self.revision {
                    Action::Replace(project)
                } else {
                    Action::Create { name, project, is_trusted }
                });
            }
            // Even an outdated one is shown: its worker has let go of the one before.
            Action::Recorded(revision, recording) if revision >= self.opened_at => {
                self.progress.record(recording, revision == self.revision);
            }
            Action::Follow(project) => {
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
            Action::Run => {
                if !self.may_run() {
                    self.change_draft(0).is_trusted = true;
                }
                self.rerun(Trigger::Change);
            }
            Action::FindLines => self.rerun(Trigger::FindLines),
            Action::Stop => self.progress.stop(),
            Action::Report(revision, report) if revision == self.revision => {
                if let Report::Checked(checked) | Report::Verified(checked) = &report
                    && !checked.wants_values
                    && checked.verdict.outcome != Outcome::NotBuilt
                {
                    history::add_run(
                        &mut self.runs,
                        history::record(&self.drafts[0], &checked.verdict, new_id(), now()),
                    );
                }
                self.progress.take(report);
            }
            Action::Report(..) | Action::Recorded(..) => {}
            Action::SetSaving(saving) => self.saving = saving,
            Action::Tell(banner) => self.banner = banner,
            Action::ShowOverlay(overlay) => self.overlay = overlay,
            Action::SetLinkedRange(range) => self.linked_range = range,
        }
    }
}

impl State {
    fn may_run(&self) -> bool {
        self.draft().is_trusted || self.project().language() != Language::Python
    }

    fn copy_of(&self, run_id: &str) -> Option<(Rc<RunRecord>, Project)> {
        let run = self.runs.iter().find(|run| run.id == run_id)?;
        Some((run.clone(), run.project.clone()?))
    }

    /// What it replaces becomes a draft of its own, unless the history has it.
    fn restore(&mut self, run_id: &str) {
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
    fn import(&mut self, Work { drafts, runs, .. }: Work) {
        self.drafts.extend(
            drafts.into_iter().map(|draft| Rc::new(Draft { saved_at: draft.saved_at.min(now()), ..draft })),
        );
        self.runs
            .extend(runs.into_iter().map(|run| Rc::new(RunRecord { ran_at: run.ran_at.min(now()), ..run })));
        self.runs.shared_sort_by_key(|run| Reverse(run.ran_at));
    }

    fn change_draft(&mut self, index: usize) -> &mut Draft {
        if self.saving == Saving::Saved {
            self.saving = Saving::Pending;
        }
        let draft = Rc::make_mut(&mut self.drafts[index]);
        draft.saved_at = now().max(draft.saved_at + 1);
        draft
    }

    fn rerun(&mut self, trigger: Trigger) {
        self.revision += 1;
        self.progress.begin(trigger, self.may_run());
    }

    /// Clears what belonged to the last draft. With no draft left, it opens the starter of `task`.
    fn opened_another(&mut self, task: &'static Task) {
        if self.drafts.is_empty() {
            return self.apply(Action::OpenTask(task, Language::BundleText));
        }
        (self.shown_file, self.progress) = (Some(0), Progress::default());
        (self.overlay, self.linked_range) = (None, None);
        self.rerun(Trigger::Change);
        self.opened_at = self.revision;
    }
}
