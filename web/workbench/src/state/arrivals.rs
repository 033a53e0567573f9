//! Projects that come from outside the page. Each continues the draft that it belongs to, or else opens a new one.

use std::cmp::Reverse;
use std::rc::Rc;

use cyclelab_formats::export::Work;
use cyclelab_formats::{Draft, Project, Provenance, RunRecord};
use cyclelab_run::history;
use cyclelab_source::SharedSort;
use cyclelab_ui::Model;

use super::{Action, Banner, State};

impl State {
    /// Opens someone else's project. One that waits for Run came in a link or from a board, and opens in
    /// the draft that it made last time if that is unchanged.
    pub(super) fn open_borrowed(&mut self, name: String, project: Project, is_trusted: bool) {
        let provenance = Provenance::Borrowed { fingerprint: project.fingerprint() };
        let is_same = |draft: &&Rc<Draft>| draft.provenance == provenance && draft.project == project;
        match self.drafts.iter().find(is_same).filter(|_| !is_trusted) {
            Some(draft) => self.apply(Action::OpenDraft(draft.id.clone())),
            None => self.create(name, project, is_trusted, provenance),
        }
    }

    /// Opens the person's own file, folder or zip, which is called `name`.
    pub(super) fn open_file(&mut self, name: String, project: Project) {
        let continued =
            self.drafts.iter().find_map(|draft| Some((draft.clone(), draft.continued_by(&name, &project)?)));
        let Some((draft, newer)) = continued else {
            let provenance = Provenance::File { name: name.clone(), fingerprint: project.fingerprint() };
            return self.create(name, project, true, provenance);
        };
        self.apply(Action::OpenDraft(draft.id.clone()));
        let (opened_as, has_own_edits) = match &draft.provenance {
            Provenance::File { name, fingerprint } => {
                (name.clone(), *fingerprint != draft.project.fingerprint())
            }
            _ => (name.clone(), true),
        };
        let mut notice = format!("“{}” now has this copy of `{name}`, and keeps its settings", draft.name);
        if has_own_edits && draft.project != newer {
            notice +=
                &format!(". What was in the editor is kept as “{}”", self.set_aside("before the newer copy"));
        }
        let fingerprint = newer.fingerprint();
        self.apply(Action::Replace(newer));
        self.change_draft(0).provenance = Provenance::File { name: opened_as, fingerprint };
        self.banner = Some(Banner::notice(notice));
    }

    /// Gives the open draft its own project with more files, or newer copies of some. Text that was written in the
    /// page and would be overwritten is set aside first.
    pub(super) fn extend(&mut self, project: Project) {
        let Draft { provenance, project: before, .. } = self.draft().clone();
        let is_as_it_came =
            matches!(provenance, Provenance::File { fingerprint, .. } if fingerprint == before.fingerprint());
        let overwritten =
            before.files.iter().find(|&old| project.file(&old.name).is_some_and(|new| new != old));
        let notice = overwritten.filter(|_| !is_as_it_came).map(|file| {
            let kept = self.set_aside("before the newer copy");
            format!(
                "`{}` is now the copy that you opened. What was in the editor is kept as “{kept}”",
                file.name
            )
        });
        let fingerprint = project.fingerprint();
        self.apply(Action::Replace(project));
        if let Provenance::File { name, .. } = provenance
            && is_as_it_came
        {
            self.change_draft(0).provenance = Provenance::File { name, fingerprint };
        }
        self.banner = notice.map(Banner::notice).or(self.banner.take());
    }

    /// Runs the open draft's files from another entry. For another task, that is a draft of its own.
    pub(super) fn switch_entry(&mut self, project: Project) {
        let is_twin = |draft: &&Rc<Draft>| {
            let own = &draft.project;
            own.setup.task == project.setup.task
                && own.entry() == project.entry()
                && own.files.len() == project.files.len()
                && own.files.iter().all(|file| project.files.contains(file))
        };
        if project.setup.task == self.project().setup.task {
            self.shown_file = Some(0);
            self.apply(Action::Replace(project));
        } else if let Some(twin) = self.drafts.iter().find(is_twin) {
            self.apply(Action::OpenDraft(twin.id.clone()));
        } else {
            self.derive(self.draft().name.clone(), project, true);
        }
    }

    /// A new version of the file that `cyclelab watch` is watching.
    pub(super) fn follow(&mut self, project: Project) {
        let name = format!("Watching {}", project.entry().name);
        let is_watched =
            |draft: &&Rc<Draft>| draft.name == name && draft.project.setup.task == project.setup.task;
        match self.drafts.iter().find(is_watched).map(|draft| draft.id.clone()) {
            Some(id) => {
                self.apply(Action::OpenDraft(id));
                self.apply(Action::Replace(project));
            }
            None => self.create(name, project, true, Provenance::Page),
        }
    }

    /// A time in the future, from a wrong clock, would make every later edit look older.
    pub(super) fn import(&mut self, Work { drafts, runs, .. }: Work) {
        let now = self.now();
        for draft in drafts {
            let name = self.free_name(&draft.name, &draft.project.setup.task, None);
            self.drafts.push(Rc::new(Draft { name, saved_at: draft.saved_at.min(now), ..draft }));
        }
        let runs = runs.into_iter().map(|run| RunRecord { ran_at: run.ran_at.min(now), ..run });
        self.runs.extend(runs.map(history::complete).map(Rc::new));
        self.runs.shared_sort_by_key(|run| Reverse(run.ran_at));
    }
}
