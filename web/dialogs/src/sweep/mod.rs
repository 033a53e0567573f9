//! Tries a list of values for one knob, and offers the best.

mod plot;
mod trials;

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_formats::{Knob, KnobKind, Project, sweep_values};
use cyclelab_platform::worker::Worker;
use cyclelab_trace::Timebase;
use cyclelab_ui::{self as ui, Field, Select, Shared, use_answer};
use cyclelab_worker::calls;
use yew::prelude::*;

use self::trials::{Trial, Trials};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub project: Project,
    pub variables: Vec<String>,
    pub build_seconds: f64,
}

/// Some values around the present one, to start from.
fn suggestion(knob: &Knob) -> String {
    match knob.value.parse::<i64>() {
        Ok(value @ 32..1_000_000) => {
            [value / 8, value / 4, value / 2, value, value * 2].map(|it| it.to_string()).join(", ")
        }
        Ok(value @ 0..1_000_000) => format!("{}..{}", (value - 2).max(0), value + 4),
        _ if matches!(knob.value.as_str(), "True" | "False") => "False, True".to_owned(),
        _ => knob.value.clone(),
    }
}

#[component]
pub fn Sweep(props: &Props) -> Html {
    let (workbench, looked_up) = (use_workbench(), props.variables.clone());
    let knobs = use_answer(props.project.clone(), |project| async move {
        let unset = looked_up.into_iter().filter(|name| !project.env.contains_key(name));
        let mut knobs: Vec<_> =
            unset.map(|name| Knob { kind: KnobKind::Environment, name, value: String::new() }).collect();
        knobs.extend(Worker::default().call(calls::knobs(project)).await.ok()?);
        knobs.retain(|knob| knob.kind != KnobKind::Parameter);
        Some(knobs)
    });
    let (chosen, typed) = (use_state(|| 0), use_state(|| None::<String>));
    let (trials, redraw) = (use_state(|| None::<Shared<Trials>>), use_force_update());
    use_effect_with((*trials).clone(), |trials| {
        let trials = trials.clone();
        move || trials.iter().for_each(|trials| trials.cancel())
    });

    let Some((knobs, knob)) = knobs.as_ref().and_then(|knobs| Some((knobs, knobs.get(*chosen)?))) else {
        let advice = "There is nothing to sweep. Add a top-level `const`, or in Python a `NAME = literal` line or an environment variable.";
        return knobs.map(|_| ui::note(advice)).unwrap_or_default();
    };
    let text = typed.as_ref().cloned().unwrap_or_else(|| suggestion(knob));
    let values = sweep_values(&text);
    let option = |(index, knob): (usize, &Knob)| {
        let kind = if knob.kind == KnobKind::Environment { " (environment)" } else { "" };
        html! { <option value={index.to_string()}>{&knob.name}{kind}</option> }
    };
    let (set_chosen, [forget_typed, set_typed]) = (chosen.setter(), [(); 2].map(|()| typed.setter()));
    let on_choose = move |index: String| {
        set_chosen.set(index.parse().unwrap_or_default());
        forget_typed.set(None);
    };
    let running = trials.as_ref().filter(|trials| trials.is_running()).cloned();
    let (project, knob_to_try, values_to_try, set_trials) =
        (props.project.clone(), knob.clone(), values.clone(), trials.setter());
    let build_seconds = props.build_seconds;
    let title = if running.is_some() { "Cancel" } else { "Start" };
    let start_or_cancel = move |_| match (&running, values_to_try.clone()) {
        (Some(running), _) => running.cancel(),
        (None, Ok(values)) => {
            let redraw = redraw.clone();
            set_trials.set(Some(Trials::start(
                project.clone(),
                knob_to_try.clone(),
                values,
                build_seconds,
                Callback::from(move |()| redraw.force_update()),
            )));
        }
        (None, Err(_)) => {}
    };
    let apply = workbench.requests.reform(|project| Request::Replace(Box::new(project)));
    html! {
        <>
            <div class="controls">
                <Select class="knob" label="Knob" value={chosen.to_string()} {on_choose}>{for knobs.iter().enumerate().map(option)}</Select>
                <Field class="fill" label="Values" value={text} placeholder="1, 2, 4 or 1..9" on_commit={move |text| set_typed.set(Some(text))} />
                {ui::button(title, "primary", start_or_cancel.into())}
            </div>
            {ui::note(&values.err().map_or("Values go between commas. A range such as `1..9` leaves out its end.".to_owned(), |cause| ui::sentence(&cause)))}
            {trials.as_ref().map(|trials| results(trials, &apply))}
        </>
    }
}

fn results(trials: &Shared<Trials>, apply: &Callback<Project>) -> Html {
    let done = trials.done.borrow();
    let best = done.iter().filter(|trial| trial.cycles.is_some()).min_by_key(|trial| trial.time());
    let is_modelled = best.is_some_and(|best| best.timebase() != Timebase::Cycles);
    let timebase = if is_modelled { Timebase::Modelled(1.0) } else { Timebase::Cycles };
    let row = |trial: &Trial| {
        let result = trial.time().map_or_else(
            || html! { <span class="bad" title={trial.remark.clone()}>{trial.failure}</span> },
            |time| timebase.amount(time as f64).into(),
        );
        let change = trial
            .time()
            .zip(best.and_then(Trial::time))
            .map(|(time, best)| ui::time_change(timebase, best, time));
        ui::row(html! { <code>{&trial.value}</code> }, [result, change.unwrap_or_default()])
    };
    let apply_best = best.map(|best| {
        let project = best.project.clone();
        ui::button(
            &format!("Apply {} = {}", trials.knob.name, best.value),
            "",
            apply.reform(move |_| project.clone()),
        )
    });
    let skipped = trials.clone();
    let state = if trials.is_running() {
        "Running"
    } else if done.len() < trials.total {
        "Cancelled"
    } else {
        "Finished"
    };
    html! {
        <>
            <div class="controls sweep-progress">
                <span role="status">{format!("{state}: {} of {}", done.len(), trials.total)}</span>
                {ui::meter(done.len() as f64 / trials.total as f64, "engine-0".to_owned())}
                if trials.is_running() { {ui::button("Skip this value", "", Callback::from(move |_| skipped.skip("Skipped")))} }
                {apply_best}
            </div>
            {plot::plot(&done, trials.total, timebase)}
            <div class="sweep-table">{ui::table(&[&trials.knob.name, if is_modelled { "modelled time" } else { "cycles" }, "from the best"], done.iter().map(row).collect())}</div>
        </>
    }
}
