//! Tries values for some knobs, as a grid or as a search, and offers the best.

mod plot;
mod results;
mod runner;

use cyclelab_formats::sweep::{self, Axis, MAX_KNOBS, sweep_values};
use cyclelab_formats::{Knob, Project};
use cyclelab_platform::worker::Worker;
use cyclelab_ui::{self as ui, Field, Shared, use_answer};
use cyclelab_worker::calls;
use yew::prelude::*;

use self::results::results;
use self::runner::Runner;

/// Unless the person says otherwise, a point may take this many seconds, and this many builds of their Python.
const USUAL_SECONDS: f64 = 60.0;
const USUAL_BUILDS: f64 = 5.0;
const MAX_SECONDS: u32 = 3600;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub project: Project,
    pub variables: Vec<String>,
    pub build_seconds: f64,
}

/// What the person has typed.
#[derive(Clone, PartialEq)]
struct Form {
    /// For each row, the index of its knob, and its values unless they are the suggested ones.
    rows: Vec<(usize, Option<String>)>,
    budget: String,
    seconds: String,
}

impl Form {
    fn values(knob: &Knob, typed: &Option<String>) -> String {
        typed.clone().unwrap_or_else(|| suggestion(knob))
    }

    /// The sweep that it asks for, and the seconds that each point may take.
    fn read(&self, knobs: &[Knob]) -> Result<(sweep::Sweep, u32), String> {
        let axis = |(index, typed): &(usize, Option<String>)| {
            let knob = knobs[*index].clone();
            let values = sweep_values(&Self::values(&knob, typed));
            Ok(Axis { values: values.map_err(|cause| format!("`{}`: {cause}", knob.name))?, knob })
        };
        let axes = self.rows.iter().map(axis).collect::<Result<_, String>>()?;
        let budget = Some(self.budget.trim()).filter(|typed| !typed.is_empty()).map(str::parse).transpose();
        let seconds = self.seconds.trim().parse().ok().filter(|seconds| (1..=MAX_SECONDS).contains(seconds));
        let budget = budget.map_err(|_| "the budget is a whole number of points, or empty for all")?;
        let sweep = sweep::Sweep::new(axes, budget)?;
        Ok((sweep, seconds.ok_or(format!("the time limit is from 1 to {MAX_SECONDS} seconds"))?))
    }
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
    let (workbench, looked_up) = (cyclelab_bridge::use_workbench(), props.variables.clone());
    let knobs = use_answer(props.project.clone(), |project| async move {
        let unset = looked_up.into_iter().filter(|name| !project.env.contains_key(name));
        let mut knobs = Vec::from_iter(unset.map(Knob::unset_variable));
        knobs.extend(Worker::default().call(calls::knobs(project)).await.ok()?);
        Some(knobs)
    });
    let seconds = ((USUAL_SECONDS + USUAL_BUILDS * props.build_seconds) as u32).min(MAX_SECONDS).to_string();
    let form = use_state(|| Form { rows: vec![(0, None)], budget: String::new(), seconds });
    let (runner, redraw) = (use_state(|| None::<Shared<Runner>>), use_force_update());
    use_effect_with((*runner).clone(), |runner| {
        let runner = runner.clone();
        move || runner.iter().for_each(|runner| runner.cancel())
    });

    let Some(knobs) = knobs
        .clone()
        .filter(|knobs| !knobs.is_empty() && form.rows.iter().all(|(index, _)| *index < knobs.len()))
    else {
        let advice = "There is nothing to sweep. Add a top-level `const`, in CUDA a `#define`, or in Python a `NAME = literal` line or an environment variable.";
        return knobs.map(|_| ui::note(advice)).unwrap_or_default();
    };
    let row = |(row, (chosen, typed)): (usize, &(usize, Option<String>))| {
        let options = knobs.iter().enumerate().map(|(index, knob)| (index.to_string(), knob.title()));
        html! {
            <div class="controls sweep-row" key={row}>
                {ui::select("Knob", options.collect(), &chosen.to_string(), edit(&form, move |form, index: String| form.rows[row] = (index.parse().unwrap_or(0), None)))}
                <Field class="fill" label="Values" value={Form::values(&knobs[*chosen], typed)} placeholder="1, 2, 4 or 1..9"
                    on_commit={edit(&form, move |form, text| form.rows[row].1 = Some(text))} />
                {(form.rows.len() > 1).then(|| ui::sign_button("×", "Remove this row", edit(&form, move |form, _| _ = form.rows.remove(row))))}
            </div>
        }
    };
    let unused = (0..knobs.len())
        .find(|index| form.rows.iter().all(|(chosen, _)| chosen != index))
        .filter(|_| form.rows.len() < MAX_KNOBS);
    let add = unused.map(|index| {
        ui::button("Add another", "link", edit(&form, move |form, _| form.rows.push((index, None))))
    });
    let note = match form.read(&knobs) {
        Ok((sweep, _)) => format!(
            "It will try {}. A range such as `1..9` leaves out its end.",
            cyclelab_source::words::count(sweep.total, "point")
        ),
        Err(cause) => ui::sentence(&cause),
    };
    let running = runner.as_ref().filter(|runner| runner.is_running()).cloned();
    let title = if running.is_some() { "Cancel" } else { "Start" };
    let start_or_cancel = {
        let (project, form, knobs, runner) =
            (props.project.clone(), form.clone(), knobs.clone(), runner.setter());
        move |_| match (&running, form.read(&knobs)) {
            (Some(running), _) => running.cancel(),
            (None, Ok((sweep, seconds))) => {
                let redraw = redraw.clone();
                let on_change = Callback::from(move |()| redraw.force_update());
                runner.set(Some(Runner::start(project.clone(), sweep, seconds, on_change)));
            }
            (None, Err(_)) => {}
        }
    };
    html! {
        <>
            <div>{for form.rows.iter().enumerate().map(row)}</div>
            <div class="controls sweep-limits">
                <span class="fill">{add}</span>
                <label>{"Budget"}<Field label="Budget" value={form.budget.clone()} placeholder="all" on_commit={edit(&form, |form, text| form.budget = text)} /></label>
                <label>{"Seconds each"}<Field label="Seconds each" value={form.seconds.clone()} on_commit={edit(&form, |form, text| form.seconds = text)} /></label>
                {ui::button(title, "primary", start_or_cancel.into())}
            </div>
            {ui::note(&note)}
            {runner.as_ref().map(|runner| results(runner, &workbench))}
        </>
    }
}

/// An event handler that changes the form.
fn edit<Event: 'static>(
    form: &UseStateHandle<Form>,
    change: impl Fn(&mut Form, Event) + 'static,
) -> Callback<Event> {
    let form = form.clone();
    Callback::from(move |event| {
        let mut changed = (*form).clone();
        change(&mut changed, event);
        form.set(changed);
    })
}
