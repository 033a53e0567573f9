//! Keeps the browser's store in step with the drafts and runs.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use cyclelab_formats::{Draft, RunRecord};
use cyclelab_platform::preferences::Scope;
use cyclelab_platform::storage::{Error, Result, Storage};
use cyclelab_run::history;
use cyclelab_source::SharedSort;
use cyclelab_source::words::count;
use cyclelab_ui::{Dispatcher, use_listener};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::state::{Action, Bench, Saving, State};

type Records = (Vec<Rc<Draft>>, Vec<Rc<RunRecord>>);

#[derive(Default)]
struct Saver {
    /// What should be in the store, if that has changed since the last save began.
    wanted: RefCell<Option<Records>>,
    /// Each draft that this tab knows to be in the store, with the time at which it was saved.
    stored_drafts: RefCell<HashMap<String, u64>>,
    /// Each run that this tab knows to be in the store, with the id of its draft.
    stored_runs: RefCell<HashMap<String, String>>,
    is_saving: Cell<bool>,
}

#[hook]
pub fn use_saving(bench: &Bench) {
    let saver = use_memo((), |()| Saver::default());
    let (loader, dispatcher) = (saver.clone(), bench.dispatcher());
    use_effect_with((), move |()| spawn_local(loader.load(dispatcher)));

    let drafts: Vec<_> = bench.drafts.iter().map(|draft| (draft.id.clone(), draft.saved_at)).collect();
    let runs = (bench.runs.len(), bench.runs.first().map(|run| (run.id.clone(), run.ran_at)));
    use_effect_with((drafts, runs), {
        let bench = bench.clone();
        move |_| {
            if bench.is_loaded {
                Scope::Tab.set("draft", &bench.draft().id);
                Scope::Browser.set("draft", &bench.draft().id);
                saver.wanted.replace(Some((bench.drafts.clone(), bench.runs.clone())));
                spawn_local(saver.save(bench.dispatcher()));
            }
        }
    });

    let is_unsaved = bench.is_loaded && bench.saving != Saving::Saved && bench.revision > 1;
    let on_leave = move |event: Event| _ = is_unsaved.then(|| event.prevent_default());
    use_listener("beforeunload", on_leave.into());
}

impl Saver {
    /// A store that cannot be opened loads as empty; the first save then says why.
    async fn load(self: Rc<Self>, bench: Dispatcher<State>) {
        let mut contents = async { Storage::open().await?.load().await }.await.unwrap_or_default();
        self.stored_drafts
            .replace(contents.drafts.iter().map(|draft| (draft.id.clone(), draft.saved_at)).collect());
        self.stored_runs
            .replace(contents.runs.iter().map(|run| (run.id.clone(), run.draft_id.clone())).collect());
        let last_open = Scope::Tab.get("draft").or_else(|| Scope::Browser.get("draft"));
        contents.drafts.shared_sort_by_key(|draft| {
            std::cmp::Reverse((Some(&draft.id) == last_open.as_ref(), draft.saved_at))
        });
        contents.runs.shared_sort_by_key(|run| std::cmp::Reverse(run.ran_at));
        bench.dispatch(Action::Load {
            drafts: contents.drafts.into_iter().map(Rc::new).collect(),
            runs: contents.runs.into_iter().map(history::complete).map(Rc::new).collect(),
        });
        if let Some(cause) = contents.unreadable.first() {
            let drafts = count(contents.unreadable.len(), "stored draft");
            bench.dispatch(Action::Notify(format!(
                "{drafts} could not be read and will be left untouched: {cause}"
            )));
        }
    }

    /// Edits that come during a save are saved together after it.
    async fn save(self: Rc<Self>, bench: Dispatcher<State>) {
        if self.is_saving.replace(true) {
            return;
        }
        let mut saving = Saving::Saved;
        while let Some(records) = self.wanted.take() {
            saving = match self.write(&records, &bench).await {
                Ok(()) => Saving::Saved,
                Err(Error::Conflict) => Saving::Pending,
                Err(Error::Store(cause)) => Saving::Failed(cause),
            };
        }
        self.is_saving.set(false);
        bench.dispatch(Action::SetSaving(saving));
    }

    async fn write(&self, records: &Records, bench: &Dispatcher<State>) -> Result<()> {
        let storage = Storage::open().await?;
        // Deletions go first, since they are the way out of a full store.
        self.delete_unwanted(&storage, records, bench).await?;
        let (drafts, runs) = records;
        for draft in drafts.iter().filter(|draft| self.saved_at(&draft.id) != Some(draft.saved_at)) {
            let saved = storage.save_draft(draft, self.saved_at(&draft.id)).await;
            if let Err(Error::Conflict) = saved {
                // The id is the other tab's now, so it must not be deleted when it leaves this tab's list.
                self.stored_drafts.borrow_mut().remove(&draft.id);
                let stored_runs = self.stored_runs.borrow().keys().cloned().collect();
                bench.dispatch(Action::Fork { id: draft.id.clone(), stored_runs });
            }
            saved?;
            self.stored_drafts.borrow_mut().insert(draft.id.clone(), draft.saved_at);
        }
        for run in runs.iter().filter(|run| !self.stored_runs.borrow().contains_key(&run.id)) {
            storage.save_run(run).await?;
            self.stored_runs.borrow_mut().insert(run.id.clone(), run.draft_id.clone());
        }
        Ok(())
    }

    /// A draft that another tab has changed stays in the store, and so do all of its runs.
    async fn delete_unwanted(
        &self,
        storage: &Storage,
        (drafts, runs): &Records,
        bench: &Dispatcher<State>,
    ) -> Result<()> {
        let stored_drafts = self.stored_drafts.borrow().clone();
        for (id, last_seen) in
            stored_drafts.into_iter().filter(|(id, _)| drafts.iter().all(|draft| draft.id != *id))
        {
            match storage.delete(&id, &id, Some(last_seen)).await {
                Err(Error::Conflict) => bench.dispatch(Action::Notify(
                    "another tab has changed that draft, so its version is kept. Reload to see it".to_owned(),
                )),
                deleted => deleted?,
            }
            self.stored_drafts.borrow_mut().remove(&id);
        }
        let stored_runs = self.stored_runs.borrow().clone();
        for (id, draft_id) in stored_runs.into_iter().filter(|(id, _)| runs.iter().all(|run| run.id != *id)) {
            match storage.delete(&id, &draft_id, self.saved_at(&draft_id)).await {
                Err(Error::Conflict) => {}
                deleted => deleted?,
            }
            self.stored_runs.borrow_mut().remove(&id);
        }
        Ok(())
    }

    fn saved_at(&self, draft_id: &str) -> Option<u64> {
        self.stored_drafts.borrow().get(draft_id).copied()
    }
}
