//! The drafts, the runs and the latest verdict, and everything that can change them.

mod drafts;

use std::ops::Range;
use std::rc::Rc;

use cyclelab_formats::export::Work;
use cyclelab_formats::{Draft, Project, RunRecord};
use cyclelab_kit::history;
use cyclelab_source::{File, Language};
use cyclelab_tasks::{Outcome, Problem, TASKS, Task};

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
    /// The last revision that was only a run again after a crash.
    recovered_at: u32,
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

/// A dialog. All but the last two are about the open draft.
#[derive(Clone, Copy, PartialEq)]
pub enum Overlay {
    History,
    Pack,
    Share,
    Submit,
    Sweep,
    Palette,
    Shortcuts,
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
    /// The profiler's worker has crashed, and its recording with it.
    Recover,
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
            Action::Create { name, project, is_trusted } => self.create(name, project, is_trusted),
            Action::Import(work) => self.import(work),
            Action::OpenRun(id) => self.open_run(id),
            Action::Restore(id) => self.restore(&id),
            Action::OpenDraft(id) => {
                if let Some(index @ 1..) = self.drafts.iter().position(|draft| draft.id == id) {
                    self.drafts[..=index].rotate_right(1);
                    self.opened_another(self.task());
                }
            }
            Action::OpenTask(task, language) => self.open_task(task, language),
            Action::RenameDraft(name) => self.change_draft(0).name = name,
            Action::DeleteDraft(id) => {
                let (task, was_open) = (self.task(), self.draft().id == id);
                self.drafts.retain(|draft| draft.id != id);
                history::forget_draft(&mut self.runs, &id);
                if was_open {
                    self.opened_another(task);
                }
            }
            Action::Fork(id) => self.fork(id),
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
            Action::Follow(project) => self.follow(project),
            Action::Run => {
                if !self.may_run() {
                    self.change_draft(0).is_trusted = true;
                }
                self.rerun(Trigger::Change);
            }
            // A run that is under way asks again by itself. One that crashes twice is left alone.
            Action::Recover
                if self.progress.own_recording().is_some() && self.recovered_at != self.revision =>
            {
                self.rerun(Trigger::Change);
                self.recovered_at = self.revision;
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
            Action::Report(..) | Action::Recorded(..) | Action::Recover => {}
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

    fn rerun(&mut self, trigger: Trigger) {
        self.revision += 1;
        self.progress.begin(trigger, self.may_run());
    }
}
