//! Runs the open draft whenever it changes.
//!
//! One worker gives verdicts and another records and explains, so that a keystroke never waits for a
//! profile, and so that the last trace can still be explored while the program does not build. A third
//! computes values, where that is slow.

mod browser;
mod revision;
#[cfg(test)]
mod tests;

use std::cell::Cell;
use std::rc::Rc;

use cyclelab_platform::python::Python;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::browser::Browser;
use self::revision::{Role, Services, run_revision};
use crate::progress::Phase;
use crate::state::{Action, Bench};

/// Gives the callback that stops a run.
#[hook]
pub fn use_runner(bench: &Bench) -> Callback<MouseEvent> {
    let browser = use_memo((), |()| Browser::new(bench.dispatcher()));
    // The revision whose results are wanted, if any.
    let wanted: Rc<Cell<Option<u32>>> = use_memo((), |()| Cell::default());
    use_effect_with(bench.revision, {
        let (bench, browser, wanted) = (bench.clone(), browser.clone(), wanted.clone());
        move |_| {
            // Whatever Python is doing for an earlier revision may never end by itself.
            Python::second().stop_soon();
            Python::builder().stop_soon();
            wanted.set(Some(bench.revision).filter(|_| bench.progress.phase == Phase::Running));
            spawn_local(async move { run_revision(&*browser, &bench, &wanted).await });
        }
    });

    bench.on(move |_| {
        let places = Python::builder().places();
        wanted.set(None);
        browser.stop(Role::Checker);
        browser.stop(Role::Values);
        [Python::builder(), Python::second()].iter().for_each(Python::stop);
        Action::Stop(places)
    })
}
