//! Sizes and machines for experiments. Neither is scored.

use cyclelab_tasks::{Parameter, Setup};
use cyclelab_vliw::Config;
use yew::prelude::*;

use crate::ui::{self, Field};
use crate::workbench::{Action, Bench, use_bench_context};

/// A callback that changes the setup, given what was typed.
fn change(bench: &Bench, edit: impl Fn(&mut Setup, String) + 'static) -> Callback<String> {
    let project = bench.project().clone();
    bench.on(move |typed: String| {
        let mut project = project.clone();
        edit(&mut project.setup, typed.replace([',', '_', ' '], ""));
        Action::Replace(project)
    })
}

fn field(label: &'static str, value: String, is_changed: bool, on_commit: Callback<String>) -> Html {
    html! { <label class={classes!(is_changed.then_some("changed"))}><span>{label}</span><Field {label} {value} {on_commit} /></label> }
}

#[component]
pub fn Settings() -> Html {
    let bench = use_bench_context();
    let setup = &bench.project().setup;
    let parameter = |&Parameter { name, default, .. }: &Parameter| {
        let edit = move |setup: &mut Setup, typed: String| {
            setup.parameters.insert(name.to_owned(), typed);
            setup
                .parameters
                .retain(|other, value| other != name || !(value.is_empty() || *value == default.to_string()));
        };
        let value = setup.parameters.get(name);
        field(
            name,
            value.cloned().unwrap_or_else(|| default.to_string()),
            value.is_some(),
            change(&bench, edit),
        )
    };
    let dimension = |(index, (name, value)): (usize, (&'static str, u32))| {
        let default = Config::default().dimensions()[index].1;
        let edit = move |setup: &mut Setup, typed: String| {
            setup
                .machine
                .dimensions_mut()
                .nth(index)
                .into_iter()
                .for_each(|(_, value)| *value = typed.parse().unwrap_or(default));
        };
        field(name, value.to_string(), value != default, change(&bench, edit))
    };
    let dimensions = setup.machine.dimensions().into_iter().enumerate().map(dimension);
    let usual = Setup::new(&setup.task);
    let limit =
        change(&bench, move |setup, typed| setup.cycle_limit = typed.parse().unwrap_or(usual.cycle_limit));
    let seed = change(&bench, |setup, typed| setup.seed = typed.parse().unwrap_or_default());
    let reset = change(&bench, |setup, _| *setup = Setup::new(&setup.task)).reform(|_| String::new());
    html! {
        <>
            <details>
                <summary>{"Size"}<span class="muted">{"other sizes are unscored"}</span></summary>
                <div class="fields">{for bench.task().parameters.iter().map(parameter)}</div>
            </details>
            <details>
                <summary>{"What if"}<span class="muted">{"other machines are unscored"}</span></summary>
                <div class="fields">{for dimensions}</div>
            </details>
            <details>
                <summary>{"Checking"}</summary>
                <div class="fields wide">
                    {field("cycle limit", setup.cycle_limit.to_string(), setup.cycle_limit != usual.cycle_limit, limit)}
                    {field("seed", setup.seed.to_string(), setup.seed != usual.seed, seed)}
                </div>
            </details>
            if *setup != usual { {ui::button("Back to the scored task", "", reset)} }
        </>
    }
}
