//! What a sweep has found so far: its progress, its best point, a plot and a table.

use cyclelab_bridge::{Request, Workbench};
use cyclelab_formats::sweep::{Point, Trial};
use cyclelab_platform::files::download;
use cyclelab_trace::Timebase;
use cyclelab_ui::{self as ui, Shared};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::plot::plot;
use super::runner::Runner;

pub fn results(runner: &Shared<Runner>, workbench: &Workbench) -> Html {
    let sweep = runner.sweep.borrow();
    let (best, done) = (sweep.best(), sweep.trials.len());
    let is_modelled = best.is_some_and(|(_, best)| best.timebase != Timebase::Cycles);
    let timebase = if is_modelled { Timebase::Modelled(1.0) } else { Timebase::Cycles };
    let row = |(point, trial): &(Point, Trial)| {
        let failure = || html! { <span class="bad" title={trial.remark.clone()}>{&trial.outcome}</span> };
        let result = trial.time().map_or_else(failure, |time| timebase.amount(time as f64).into());
        let change = trial
            .time()
            .zip(best.and_then(|(_, best)| best.time()))
            .map(|(time, best)| ui::time_change(timebase, best, time));
        let values = Vec::from_iter(sweep.knobs_at(point).into_iter().map(|knob| knob.value)).join(", ");
        ui::row(html! { <code>{values}</code> }, [result, change.unwrap_or_default()])
    };
    let apply = best.filter(|_| !sweep.is_present_best()).map(|(point, _)| {
        let subject = (runner.clone(), point.clone(), workbench.requests.clone());
        let apply = move |_| {
            let (runner, point, requests) = subject.clone();
            spawn_local(async move {
                if let Ok(project) = runner.project_at(&point).await {
                    requests.emit(Request::Replace(project.into()));
                }
            });
        };
        ui::button(&format!("Apply {}", sweep.describe(point)), "", apply.into())
    });
    let state = match runner.is_running() {
        true => "Running",
        false if done < sweep.total => "Cancelled",
        false => "Finished",
    };
    let (skipped, saved) = (runner.clone(), runner.clone());
    let names = Vec::from_iter(sweep.axes.iter().map(|axis| axis.knob.name.as_str())).join(", ");
    html! {
        <>
            <div class="controls sweep-progress">
                <span role="status">{format!("{state}: {done} of {}", sweep.total)}</span>
                {ui::meter(done as f64 / sweep.total as f64, "engine-0".to_owned())}
                if runner.is_running() { {ui::button("Skip", "", Callback::from(move |_| skipped.skip()))} }
                {apply}
            </div>
            if !runner.is_running() && done > 0 {
                <p>{sweep.conclusion()}{" "}{ui::button("Download as CSV", "link", Callback::from(move |_| download("sweep.csv", saved.sweep.borrow().to_csv().as_bytes())))}</p>
            }
            {plot(&sweep, timebase)}
            <div class="sweep-table">{ui::table(&[&names, if is_modelled { "modelled time" } else { "cycles" }, "from the best"], sweep.trials.iter().map(row).collect())}</div>
        </>
    }
}
