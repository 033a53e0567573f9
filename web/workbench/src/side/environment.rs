//! Environment variables for a Python solution. Those that it looks up are listed by themselves.

use std::collections::BTreeSet;

use cyclelab_ui::Field;
use yew::prelude::*;

use crate::state::{Action, use_bench_context};

const MAX_SHOWN: usize = 100;

#[component]
pub fn Environment() -> Html {
    let bench = use_bench_context();
    let env = &bench.project().env;
    let looked_up = bench.progress.python.iter().flat_map(|report| report.env_read.iter().take(MAX_SHOWN));
    let names: BTreeSet<_> = env.keys().chain(looked_up).collect();
    let project = bench.project().clone();
    // An empty value leaves the variable unset, so that the solution's default applies.
    let set = bench.on(move |(name, value): (String, String)| {
        let mut project = project.clone();
        project.env.insert(name, value);
        project.env.retain(|name, value| !name.is_empty() && !value.is_empty());
        Action::Replace(project)
    });
    let variable = |name: &String| {
        let (label, value, own) = (name.clone(), env.get(name).cloned().unwrap_or_default(), name.clone());
        let on_commit = set.reform(move |value| (own.clone(), value));
        html! { <label key={name.clone()}><code title={name.clone()}>{name}</code><Field {label} {value} placeholder="unset" {on_commit} /></label> }
    };
    let add = set.reform(|typed: String| {
        let (name, value) = typed.split_once('=').unwrap_or((&typed, "1"));
        (name.trim().to_owned(), value.trim().to_owned())
    });
    let summary = if env.is_empty() {
        "nothing set".to_owned()
    } else {
        format!("{} of {} set", env.len(), names.len())
    };
    html! {
        <details>
            <summary>{"Environment"}<span class="muted">{summary}</span></summary>
            <div class="variables">{for names.into_iter().map(variable)}</div>
            <p><Field class="fill" label="Add a variable" value="" placeholder="NAME=value" on_commit={add} /></p>
        </details>
    }
}
