//! All the drafts, runs and practice as one file, out and in again.

use std::rc::Rc;

use cyclelab_formats::Stored;
use cyclelab_formats::export::{self, Work};
use cyclelab_platform::files::{Picked, download};
use cyclelab_platform::storage::Storage;
use cyclelab_platform::worker::call_once;
use cyclelab_platform::{journal, new_id};
use cyclelab_source::words::count;
use cyclelab_worker::calls;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::state::{Action, Bench, attempt};

fn in_this_tab(bench: &Bench) -> Work {
    Work {
        drafts: bench.drafts.iter().cloned().map(Rc::unwrap_or_clone).collect(),
        runs: bench.runs.iter().cloned().map(Rc::unwrap_or_clone).collect(),
        practice: journal::lines(),
    }
}

/// It has what other tabs have stored, and what this one could not. It needs nothing more to be loaded.
pub fn export(bench: &Bench) -> Callback<MouseEvent> {
    bench.handler(|bench, _| {
        let own = in_this_tab(bench);
        spawn_local(async move {
            let mut all = async { Storage::open().await?.load().await }.await.unwrap_or_default();
            for draft in own.drafts {
                match all.drafts.iter_mut().find(|stored| stored.id == draft.id) {
                    Some(stored) if stored.saved_at < draft.saved_at => *stored = draft,
                    Some(_) => {}
                    None => all.drafts.push(draft),
                }
            }
            let unstored = own.runs.iter().filter(|run| all.runs.iter().all(|stored| stored.id != run.id));
            let runs = Vec::from_iter(all.runs.iter().chain(unstored).map(Stored::to_json));
            let text =
                export::write(&Vec::from_iter(all.drafts.iter().map(Stored::to_json)), &runs, &own.practice);
            download("cyclelab-export.json", text.as_bytes());
        });
    })
}

/// Imports what was picked as an export. `files` is a promise from [`cyclelab_platform::files`].
pub fn import_picked(bench: &Bench, files: js_sys::Promise) {
    bench.dispatch(Action::Tell(None));
    attempt(bench, async |bench| {
        import(bench, Picked::list(files).await?.first().ok_or("no file was picked")?).await
    });
}

/// Adds the drafts, runs and practice of an export, and says what they were.
pub async fn import(bench: &Bench, file: &Picked) -> Result<(), String> {
    export::check_size(&file.path, file.size())?;
    let bytes = file.read(export::MAX_BYTES).await?.into();
    let news = call_once(calls::import_work(file.path.clone(), bytes, in_this_tab(bench), new_id())).await?;
    let added = format!("{} and {}", count(news.drafts.len(), "draft"), count(news.runs.len(), "run"));
    if !journal::append(&String::from_iter(news.practice.iter().map(|line| format!("{line}\n")))) {
        return Err("nothing was imported: the browser's storage is full or blocked".to_owned());
    }
    let practice = if news.practice.is_empty() { "" } else { ", and your practice" };
    bench.dispatch(Action::Import(news));
    bench.dispatch(Action::Notify(format!(
        "imported {added} that you did not have{practice}. Nothing was replaced"
    )));
    Ok(())
}
