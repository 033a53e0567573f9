//! The pipeline: its steps and its gate, beside what each step did.

use cyclelab_lab::exercises::EXAMPLE_PASS;
use cyclelab_lab::{Calibration, Step};
use cyclelab_platform::preferences::Scope;
use cyclelab_ui::{self as ui, Field};
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::models::Chooser;
use super::{job_button, outcome, printed};
use crate::editor::Editor;
use crate::state::{Action, Applied, Lab, use_lab};
use crate::{jobs, storage};

/// Where the last pass that the person wrote is kept.
const OWN_PASS: &str = "lab.pass";

#[component]
pub fn Optimise() -> Html {
    let lab = use_lab();
    let own = Step::Python {
        name: "my_pass.py".to_owned(),
        source: Scope::Browser.get(OWN_PASS).unwrap_or(EXAMPLE_PASS.to_owned()),
    };
    let add = |step: Step| html! { <button disabled={lab.is_busy()} onclick={lab.click(Action::AddStep(step.clone()))}>{step.title()}</button> };
    let on_gate = lab.on(|typed: String| match Step::parse_gate(&typed) {
        Err(cause) if !typed.trim().is_empty() => Action::Fail(Some(cause)),
        points => Action::SetGate(points.ok()),
    });
    let title = lab.current().map(|kept| kept.version.title()).unwrap_or_default();
    let can_run = !lab.is_busy() && !lab.steps.is_empty();
    html! {
        <div class="sheet pipeline">
            <section aria-label="Pipeline">
                <h1>{"Pipeline"}</h1>
                {ui::note(&format!("Add steps to run on {title}. Each is checked on sample inputs, and becomes a version."))}
                <div class="choices" role="group" aria-label="Add a step">{for Step::BUILT_IN.into_iter().chain([own]).map(add)}</div>
                <ol class="steps" inert={lab.is_busy()}>{for lab.steps.iter().enumerate().map(|(at, (key, step))| step_card(&lab, at, *key, step))}</ol>
                {printed(&lab)}
                <div class="controls gate">
                    <label>{"Gate: at most"}<Field class="short" label="Gate" value={lab.gate.map(|points| points.to_string()).unwrap_or_default()} placeholder="no gate" on_commit={on_gate} />{"points lost"}</label>
                    <span class="spacer" />
                    <button class="primary" disabled={!can_run} onclick={jobs::on(&lab, "Starting", jobs::pipeline::run)}>{"Run the pipeline"}</button>
                </div>
                {samples(&lab)}
            </section>
            <section aria-label="Results">
                {for lab.applied.iter().map(|applied| result(applied))}
                if lab.applied.is_empty() { <div class="empty boxed">{"What each step did appears here. To start, fuse, prune and quantise, in that order."}</div> }
            </section>
        </div>
    }
}

fn samples(lab: &Lab) -> Html {
    let root = lab.current().map(|kept| kept.version.root.clone()).unwrap_or_default();
    let (own, forgetter) = (lab.samples.get(&root), lab.clone());
    let text = own.map_or(
        "A bundled model is checked on its digits, and any other on random inputs. For real accuracy, bring an `.npz` file with an array for each input, and `labels`.".to_owned(),
        |samples| format!("`{}`: its first half calibrates and refits, and its second half scores.", samples.name),
    );
    let forget = Callback::from(move |_| {
        let (lab, root) = (forgetter.clone(), root.clone());
        lab.dispatch(Action::SetSamples(root.clone(), None));
        spawn_local(async move { _ = jobs::stored(&lab, storage::delete_samples(&root).await) });
    });
    html! {
        <>
            <h2>{"Samples"}</h2>
            {ui::note(&text)}
            <div class="controls"><Chooser title="Choose samples" />if own.is_some() { {job_button(lab, "Stop using them", "", forget)} }</div>
        </>
    }
}

fn step_card(lab: &Lab, at: usize, key: u32, step: &Step) -> Html {
    let set = lab.on(move |step: Result<Step, String>| {
        step.map_or_else(|cause| Action::Fail(Some(cause)), |step| Action::SetStep(key, Some(step)))
    });
    let options = |options: [(&str, &str); 2]| {
        options.map(|(value, title)| (value.to_owned(), title.to_owned())).into()
    };
    let settings = match step.clone() {
        Step::QuantizeInt8 { calibration, is_per_channel } => {
            let calibrate = set.reform(move |calibration: Result<_, _>| {
                calibration.map(|calibration| Step::QuantizeInt8 { calibration, is_per_channel })
            });
            let on_method = calibrate.reform(|method: String| {
                let percentile = Calibration::Percentile(Calibration::USUAL_PERCENTILE);
                Ok(if method == "true" { Calibration::MinMax } else { percentile })
            });
            let on_scales = set.reform(move |scales: String| {
                Ok(Step::QuantizeInt8 { calibration, is_per_channel: scales == "true" })
            });
            html! {
                <div class="controls">
                    {ui::select("Scales", options([("true", "Per channel"), ("false", "Per tensor")]), &is_per_channel.to_string(), on_scales)}
                    {ui::select("Calibration", options([("true", "Min-max"), ("false", "Percentile")]), &(calibration == Calibration::MinMax).to_string(), on_method)}
                    if let Calibration::Percentile(percentile) = calibration {
                        <Field class="short" label="Percentile" value={percentile.to_string()} on_commit={calibrate.reform(|typed: String| Calibration::percentile(&typed))} />
                    }
                </div>
            }
        }
        Step::PruneChannels { share, refits } => {
            let on_commit = set.reform(move |typed: String| {
                Step::parse_percent(&typed).map(|share| Step::PruneChannels { share, refits })
            });
            html! {
                <div class="controls">
                    <label><Field class="short" label="Percent to prune" value={Step::percent_text(share)} {on_commit} />{"% of channels,"}</label>
                    <label><input type="checkbox" checked={refits} onchange={set.reform(move |_| Ok(Step::PruneChannels { share, refits: !refits }))} />{"then refit"}</label>
                </div>
            }
        }
        Step::Python { name, source } => {
            let on_edit = set.reform(move |source: String| {
                Scope::Browser.set(OWN_PASS, &source);
                Ok(Step::Python { name: name.clone(), source })
            });
            html! { <><Editor label="Your pass" text={source} on_edit={Some(on_edit)} /><a href="#/reference/model-lab">{"The graph’s API"}</a></> }
        }
        _ => html! {},
    };
    html! {
        <li {key}>
            <div class="controls">
                <strong>{step.title()}</strong><span class="spacer" />
                if at > 0 { {ui::sign_button("↑", "Move it up", lab.click(Action::MoveStepUp(at)))} }
                {ui::sign_button("×", "Remove the step", lab.click(Action::SetStep(key, None)))}
            </div>
            {settings}
        </li>
    }
}

fn result(Applied { step, outcome, verdict }: &Applied) -> Html {
    html! {
        <article class="card">
            <div class="controls">
                <h2>{step.title()}</h2><span class="spacer" />
                {verdict.as_ref().map_or_else(|_| html! { <strong class="bad">{"✕ Rejected"}</strong> }, |number| html! { <strong class="good">{format!("✓ Kept as v{number}")}</strong> })}
            </div>
            if let Err(cause) = verdict { {ui::failure(&format!("{cause}. Soften the step, or widen the gate"))} }
            {outcome::outcome(outcome)}
        </article>
    }
}
