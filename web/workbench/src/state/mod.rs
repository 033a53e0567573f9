//! The drafts, the runs and the latest verdict, and everything that can change them.

mod arrivals;
mod drafts;
mod runs;
#[cfg(test)]
pub(crate) mod tests;

use std::collections::HashMap;
use std::rc::Rc;

use cyclelab_catalog::CATALOG;
use cyclelab_formats::export::Work;
use cyclelab_formats::link::Annotations;
use cyclelab_formats::{Draft, Project, Provenance, RunRecord};
use cyclelab_machine::{Kernel, Outcome, Problem, Task};
use cyclelab_profiler::Recording;
use cyclelab_source::{File, Language, Place};
use cyclelab_trace::{Moment, Timebase};
use cyclelab_ui::{Model, Shared, Store};
use yew::prelude::{hook, use_context};

use crate::progress::{Progress, Report, Trigger};

pub type Bench = Store<State>;

#[hook]
pub fn use_bench_context() -> Bench {
    use_context().expect("the app provides it")
}

/// Does `work` in the background, and shows its error, if it has one, in the banner.
pub fn attempt(bench: &Bench, work: impl AsyncFnOnce(&Bench) -> Result<(), String> + 'static) {
    let bench = bench.clone();
    wasm_bindgen_futures::spawn_local(async move {
        if let Err(cause) = work(&bench).await {
            bench.dispatch(Action::Tell(Some(cause)));
        }
    });
}

/// Where the state gets the time and new ids. In the page that is the browser.
#[derive(Clone, Copy)]
struct Clock {
    now: fn() -> u64,
    new_id: fn() -> String,
}

impl Default for Clock {
    fn default() -> Self {
        Self { now: cyclelab_platform::now, new_id: cyclelab_platform::new_id }
    }
}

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
    pub banner: Option<Banner>,
    pub overlay: Option<Overlay>,
    /// The annotations of the link that the open draft came in, until there is a trace to show them on.
    pub linked: Option<Annotations>,
    /// The id of the latest run, if typing made it. The next one may show that it was half typed.
    typed_run: Option<String>,
    /// For each draft that has forked, by its present id: the id that it had when this page loaded it.
    forked_keys: HashMap<String, String>,
    clock: Clock,
}

/// A message across the top of the workbench. It goes when another draft opens.
#[derive(Clone)]
pub struct Banner {
    pub text: String,
    /// An error goes at the next edit or run too, since its cause may have gone by then.
    is_error: bool,
}

impl Banner {
    fn notice(text: String) -> Self {
        Self { text, is_error: false }
    }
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
    /// Open a project of the person's own making as a new draft, under this name.
    Create(String, Project),
    /// Open someone else's project, which counts as the person's only once they have changed it.
    OpenBorrowed {
        name: String,
        project: Project,
        is_trusted: bool,
    },
    /// Open what a link holds. Its Python waits for Run.
    OpenLink(Project, Annotations),
    /// Open a copy of the open draft, or its program in another form, under this name.
    Derive(String, Project),
    /// Open the project of the person's own file, folder or zip of this name.
    OpenFile(String, Project),
    /// Run another of the open draft's files, which is the first of this project. It is dropped if there has
    /// been a change since this revision.
    SwitchEntry(u32, Project),
    /// Add drafts and runs whose ids are new.
    Import(Work),
    OpenDraft(String),
    /// Open a run's project as a new draft.
    OpenRun(String),
    /// Put a run's project back in the open draft.
    Restore(String),
    /// Open the latest draft of a task in a language, or else its starter.
    OpenTask(&'static Task, Language),
    /// Open one of the open task's kernels as a new draft, under this name.
    OpenKernel(String, &'static Kernel),
    RenameDraft(String),
    DeleteDraft(String),
    /// Another tab has saved this draft, so this tab's version becomes a draft of its own.
    Fork {
        id: String,
        /// The ids of the runs that are in the store.
        stored_runs: Vec<String>,
    },
    /// The markers of the draft with this key.
    SetMarkers(String, Vec<Moment>),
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
    /// With where Python was, if it was running.
    Stop(Vec<Place>),
    /// News of the run of a revision. It is dropped if there is a later revision by then.
    Report(u32, Report),
    Recorded(u32, Shared<Recording>),
    SetSaving(Saving),
    /// Show an error, or take the banner down.
    Tell(Option<String>),
    /// Show news that stays up through edits.
    Notify(String),
    ShowOverlay(Option<Overlay>),
    /// The link's annotations have been put on the trace.
    ClearLinked,
}

impl State {
    pub fn draft(&self) -> &Draft {
        &self.drafts[0]
    }

    pub fn project(&self) -> &Project {
        &self.draft().project
    }

    pub fn task(&self) -> &'static Task {
        self.drafts.first().map_or(CATALOG.default_task(), |draft| CATALOG.nearest_task(&draft.project.setup))
    }

    /// `None` if the setup has a mistake, which the verdict then names.
    pub fn problem(&self) -> Option<Problem> {
        CATALOG.problem(&self.project().setup).ok()
    }

    /// What a cycle of the open draft's verdict stands for.
    pub fn timebase(&self) -> Timebase {
        self.problem().map_or(Timebase::Cycles, |problem| problem.timebase())
    }

    pub fn file(&self) -> &File {
        &self.project().files[self.shown_file.unwrap_or(0)]
    }

    /// Names the open draft to the editor and the profiler. Unlike its id, this stays the same if it forks.
    pub fn draft_key(&self) -> &str {
        self.key_of(self.draft())
    }

    fn key_of<'a>(&'a self, draft: &'a Draft) -> &'a str {
        self.forked_keys.get(&draft.id).unwrap_or(&draft.id)
    }

    /// Names a file of the open draft among the files of all drafts.
    pub fn file_key(&self, file: &File) -> String {
        format!("{}/{}", self.draft_key(), file.name)
    }

    /// The open draft's runs, the newest first.
    pub fn draft_runs(&self) -> impl Iterator<Item = &RunRecord> {
        self.runs.iter().map(|run| &**run).filter(|run| run.draft_id == self.draft().id)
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
                self.opened_another(CATALOG.default_task());
            }
            Action::Create(name, project) => self.create(name, project, true, Provenance::Page),
            Action::OpenBorrowed { name, project, is_trusted } => {
                self.open_borrowed(name, project, is_trusted);
            }
            Action::OpenLink(project, annotations) => {
                self.open_borrowed("From a link".to_owned(), project, false);
                self.linked = Some(annotations);
            }
            Action::Derive(name, project) => self.derive(name, project, false),
            Action::OpenFile(name, project) => self.open_file(name, project),
            Action::SwitchEntry(revision, project) if revision == self.revision => self.switch_entry(project),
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
            Action::OpenKernel(name, kernel) => self.open_kernel(name, kernel),
            Action::RenameDraft(name) => self.rename(&name),
            Action::DeleteDraft(id) => self.delete(&id),
            Action::Fork { id, stored_runs } => self.fork(&id, &stored_runs),
            Action::SetMarkers(key, markers) => {
                if key == self.draft_key() && markers != self.draft().markers {
                    self.change_draft(0).markers = markers;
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
                if revision == self.revision {
                    self.extend(project);
                } else {
                    self.create(name, project, is_trusted, Provenance::Page);
                }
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
            Action::Stop(places) => self.progress.stop(places),
            Action::Report(revision, report) if revision == self.revision => {
                if let Report::Measured(measured) | Report::ValuesChecked(measured) = &report
                    && !measured.has_values_to_check
                    && measured.verdict.outcome != Outcome::NotBuilt
                {
                    self.keep_run(&measured.verdict);
                }
                if let Report::Prepared(job, _) = &report {
                    self.adopt(&job.project);
                }
                self.progress.take(report);
            }
            Action::Report(..) | Action::Recorded(..) | Action::SwitchEntry(..) | Action::Recover => {}
            Action::SetSaving(saving) => self.saving = saving,
            Action::Tell(error) => self.banner = error.map(|text| Banner { text, is_error: true }),
            Action::Notify(text) => self.banner = Some(Banner::notice(text)),
            Action::ShowOverlay(overlay) => self.overlay = overlay,
            Action::ClearLinked => self.linked = None,
        }
    }
}

impl State {
    fn now(&self) -> u64 {
        (self.clock.now)()
    }

    fn new_id(&self) -> String {
        (self.clock.new_id)()
    }

    fn may_run(&self) -> bool {
        self.draft().is_trusted || !self.project().runs_python()
    }

    /// Takes over what running a person's own task has found: its description, and perhaps its starter.
    fn adopt(&mut self, prepared: &Project) {
        if prepared.setup != self.project().setup {
            self.replacements += u32::from(prepared.files != self.project().files);
            self.change_draft(0).project = prepared.clone();
        }
    }

    fn rerun(&mut self, trigger: Trigger) {
        self.banner.take_if(|banner| banner.is_error);
        self.revision += 1;
        self.progress.begin(trigger, self.may_run());
    }
}
