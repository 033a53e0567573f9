//! How the draft is run: the task's choices, and sizes and machines for experiments, which are unscored.

use cyclelab_machine::{Control, DEFAULT_CYCLE_LIMIT, FUNCTION, Parameter, Section, Setting, Setup, Value};
use cyclelab_ui::{self as ui, Field};
use yew::prelude::*;

use crate::state::{Action, Bench, use_bench_context};

/// A callback that changes the setup, given what was typed.
fn change(bench: &Bench, edit: impl Fn(&mut Setup, String) + 'static) -> Callback<String> {
    let project = bench.project().clone();
    bench.on(move |typed: String| {
        let mut project = project.clone();
        edit(&mut project.setup, typed.trim().to_owned());
        Action::Replace(project)
    })
}

fn field(label: &'static str, value: String, is_changed: bool, on_commit: Callback<String>) -> Html {
    html! { <label class={classes!(is_changed.then_some("changed"))}><span>{label}</span><Field {label} {value} {on_commit} /></label> }
}

fn number<T: std::str::FromStr>(typed: &str) -> Option<T> {
    typed.replace([',', '_', ' '], "").parse().ok()
}

fn choice(
    label: &'static str,
    options: Vec<(String, String)>,
    chosen: &str,
    on_choose: Callback<String>,
) -> Html {
    html! { <label><span>{label}</span>{ui::select(label, options, chosen, on_choose)}</label> }
}

fn parameter(bench: &Bench, parameter: &'static Parameter) -> Html {
    let task = bench.task();
    let value = bench.project().setup.parameters.get(parameter.name).cloned();
    let shown = value.clone().unwrap_or_else(|| parameter.text(parameter.default));
    let on_change = change(bench, move |setup, typed| {
        let value = number::<u64>(&typed).map_or(typed, |number| number.to_string());
        task.set_parameter(setup, parameter, value);
    });
    if parameter.choices.is_empty() {
        return field(parameter.name, shown, value.is_some(), on_change);
    }
    let options = parameter.choices.iter().map(|&it| (it.to_owned(), it.to_owned()));
    choice(parameter.name, options.collect(), &shown, on_change)
}

/// The control for one of the machine's settings. It is `None` if there is nothing to choose from.
fn setting(bench: &Bench, setting: &'static Setting) -> Option<Html> {
    let setup = &bench.project().setup;
    let label = setting.label;
    let set_text = change(bench, |setup, chosen| setup.set(setting, Value::Text(chosen)));
    Some(match setting.control {
        Control::Number { default } => {
            let set = change(bench, move |setup, typed| {
                setup.set(setting, Value::Number(number(&typed).unwrap_or(default)));
            });
            field(label, setup.number(setting).to_string(), setup.number(setting) != default, set)
        }
        Control::Choice { options, .. } => {
            let options = options.iter().map(|&(word, title)| (word.to_owned(), title.to_owned()));
            choice(label, options.collect(), setup.text(setting), set_text)
        }
        Control::Function => {
            let report = bench.progress.python.as_ref().filter(|report| report.kernels.len() > 1)?;
            let options = report.kernels.iter().map(|name| (name.clone(), name.clone()));
            choice(label, options.collect(), &report.function, set_text)
        }
        Control::List { example } => {
            let on_commit = change(bench, |setup, typed| {
                let words = typed.split_whitespace().map(|word| word.trim_end_matches(',').to_owned());
                setup.set(setting, Value::List(words.collect()));
            });
            html! { <label><span>{label}</span><Field {label} placeholder={example} value={setup.list(setting).join(" ")} {on_commit} /></label> }
        }
    })
}

fn is_relevant(bench: &Bench, name: &str) -> bool {
    (bench.task().machine.is_relevant)(&bench.project().setup, name)
}

/// The controls for the task's parameters: those that are choices, or else those that are sizes.
fn parameters(bench: &Bench, are_choices: bool) -> Vec<Html> {
    let is_shown = |it: &&Parameter| it.choices.is_empty() != are_choices && is_relevant(bench, it.name);
    bench.task().parameters.iter().filter(is_shown).map(|it| parameter(bench, it)).collect()
}

/// The controls for the machine's settings in one section.
fn settings(bench: &Bench, section: Section) -> Vec<Html> {
    let is_shown = |it: &&Setting| it.section == section && is_relevant(bench, it.name);
    bench.task().machine.settings.iter().filter(is_shown).filter_map(|it| setting(bench, it)).collect()
}

/// What is run, and on which of the task's boards.
#[component]
pub fn Choices() -> Html {
    let bench = use_bench_context();
    let (choices, kernel) = (parameters(&bench, true), settings(&bench, Section::Kernel));
    html! {
        if !choices.is_empty() || !kernel.is_empty() {
            <div class="fields">{for choices}</div>
            <div class="fields whole">{for kernel}</div>
        }
    }
}

/// The sections for experiments, which start folded.
#[component]
pub fn Settings() -> Html {
    let bench = use_bench_context();
    let setup = &bench.project().setup;
    let unscored = |title: &str, remark: &str, controls: Vec<Html>| {
        html! {
            if !controls.is_empty() {
                <details>
                    <summary>{title}<span class="muted">{remark}</span></summary>
                    <div class="fields">{for controls}</div>
                </details>
            }
        }
    };
    let set_limit =
        change(&bench, |setup, typed| setup.cycle_limit = number(&typed).unwrap_or(DEFAULT_CYCLE_LIMIT));
    let set_seed = change(&bench, |setup, typed| setup.seed = number(&typed).unwrap_or_default());
    let task = bench.task();
    let reset = change(&bench, move |setup, _| {
        let function = Value::Text(setup.text(&FUNCTION).to_owned());
        *setup = task.usual_setup(setup);
        setup.set(&FUNCTION, function);
    });
    html! {
        <>
            {unscored("Size", "others are unscored", parameters(&bench, false))}
            {unscored("Machine", "others are unscored", settings(&bench, Section::Hardware))}
            <details>
                <summary>{"Checking"}</summary>
                <div class="fields wide">
                    {for settings(&bench, Section::Checking)}
                    if bench.task().machine.has_loops {
                        {field("cycle limit", setup.cycle_limit.to_string(), setup.cycle_limit != DEFAULT_CYCLE_LIMIT, set_limit)}
                    }
                    {field("seed", setup.seed.to_string(), setup.seed != 0, set_seed)}
                </div>
            </details>
            if bench.problem().is_none_or(|problem| !problem.unscored_reasons().is_empty()) {
                {ui::button("Back to the scored task", "", reset.reform(|_| String::new()))}
            }
        </>
    }
}
