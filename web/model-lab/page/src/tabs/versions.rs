//! A model's versions: their recipes and figures, to compare, roll back to and download.

use std::collections::{BTreeMap, BTreeSet};

use cyclelab_graph::{Bindings, Difference};
use cyclelab_lab::{Figures, Outcome, Step, Version};
use cyclelab_lab_worker::Topic;
use cyclelab_platform::files::download_blob;
use cyclelab_ui::{self as ui, use_answer};
use yew::prelude::*;

use super::{delete_button, job_button, outcome, scrolling};
use crate::editor::Editor;
use crate::engine::{About, Kept};
use crate::jobs::{self, Done, opening};
use crate::state::{Action, Lab, use_lab};

#[component]
pub fn Versions() -> Html {
    let (lab, chosen) = (use_lab(), use_state(String::new));
    let current = lab.current().cloned();
    let others = Vec::from_iter(lab.versions().filter(|&kept| Some(kept) != current.as_ref()));
    let other = others.iter().find(|kept| kept.version.id == *chosen).or(others.first()).copied();
    let pair = other
        .zip(current.as_ref())
        .map(|(other, current)| About::new(other, current, None, &Bindings::new()));
    let differences = use_answer((pair, lab.restarts), |(pair, _)| async move {
        pair?.view::<Vec<Difference>>(Topic::Diff).await
    });
    let Some(current) = &current else { return html! {} };

    let version = &current.version;
    let measured = Vec::from_iter(lab.versions().filter_map(|kept| kept.version.figures.as_ref()));
    let qualities =
        Vec::from_iter(BTreeSet::from_iter(measured.iter().map(|figures| figures.quality.title())));
    let quality = if qualities.is_empty() { "Accuracy".to_owned() } else { qualities.join(" or ") };
    let columns =
        [&["Version", "From", &quality][..], &Figures::COLUMNS, &["Measured at", "Actions"]].concat();
    let samples_differ = measured.iter().any(|figures| figures.samples != measured[0].samples);
    let method = match measured.first() {
        Some(first) if measured.iter().all(|figures| figures.method() == first.method()) => {
            ui::note(&first.method())
        }
        Some(_) => {
            html! { <p class="strip warning" role="status">{"These were not all measured at the same sizes and on the same samples, so their figures cannot be compared. Press “Measure them all”."}</p> }
        }
        None => html! {},
    };
    let is_same_graph = matches!(differences.as_deref(), Some(Ok(differences)) if differences.is_empty());
    let titles = others.iter().map(|kept| (kept.version.id.clone(), kept.version.title())).collect();
    let choose = chosen.setter();
    html! {
        <div class="sheet versions">
            <div class="controls heading"><h1>{"Versions"}</h1><span class="spacer" />{job_button(&lab, "Measure them all", "", jobs::on(&lab, "Measuring", measure_all))}</div>
            {ui::note("They are kept in this browser. Rolling back loses nothing: the next step branches from there.")}
            {scrolling("Versions", ui::table(&columns, lab.versions().map(|kept| row(&lab, kept, version, samples_differ)).collect()))}
            {method}
            <h2>{format!("The recipe of v{}", version.number)}</h2>
            if version.recipe.is_empty() { <p class="muted">{"This is the model as it was opened. "}<a href="#/lab/optimise">{"Run a pipeline"}</a>{" to make another version."}</p> } else { {recipe(version)} }
            if let Some(other) = other {
                <div class="controls heading"><h2>{"Compared with"}</h2>{ui::select("Compared with", titles, &other.version.id, Callback::from(move |id| choose.set(id)))}</div>
                if let Some((old, new)) = other.version.figures.as_ref().zip(version.figures.as_ref()) { {outcome::stages(&[(&other.version.title(), old), (&version.title(), new)], is_same_graph)} }
                {match differences.as_deref() {
                    Some(Ok(differences)) => outcome::differences(differences),
                    Some(Err(cause)) => ui::failure(cause),
                    None => ui::note("Finding the differences…"),
                }}
            }
        </div>
    }
}

/// At the sizes and on the samples of now, so that they can be compared.
async fn measure_all(lab: Lab) -> Done {
    let Some(about) = lab.about() else { return Ok(()) };
    let mut by_number = BTreeMap::<u32, Figures>::new();
    for Kept { version, file } in lab.versions().map(|kept| &**kept) {
        let (mut figures, _): (Figures, _) =
            about.moved_to(&version.id, file).ask(Topic::Figures, lab.on(Action::Progress)).await?;
        // One model has one time, however often it is measured.
        let twin = version.parent.filter(|_| version.outcome.as_ref().is_some_and(Outcome::changed_nothing));
        if let Some(known) = twin.and_then(|number| by_number.get(&number)) {
            figures.seconds = known.seconds;
        }
        by_number.insert(version.number, figures.clone());
        opening::set_figures(&lab, version, figures).await;
    }
    Ok(())
}

fn row(lab: &Lab, Kept { version, file }: &Kept, current: &Version, names_samples: bool) -> Html {
    let (name, file) = (version.file_name(), file.clone());
    let is_current = version.id == current.id;
    let delete = delete_button(lab, version.id.clone(), format!("Delete {}?", version.title()));
    let actions = html! {
        <span class="actions">
            if !is_current { {ui::button(if version.number < current.number { "Roll back" } else { "Use" }, "link", lab.click(Action::Show(version.id.clone())))} }
            if !is_current && version.parent.is_some() { {delete} }
            {ui::button("Download", "link", Callback::from(move |_| download_blob(&name, file.clone())))}
        </span>
    };
    let cells = version.figures.as_ref().map_or([(); 6].map(|()| "–".to_owned()), Figures::cells);
    let cells =
        [version.parent.map_or("–".to_owned(), |parent| format!("v{parent}"))].into_iter().chain(cells);
    let conditions = version.figures.as_ref().map_or("–".to_owned(), |figures| {
        let sizes = if figures.dims.is_empty() {
            "its fixed sizes".to_owned()
        } else {
            figures.dims.replace(", ", "\n")
        };
        if names_samples { format!("{sizes}\n{}", figures.samples) } else { sizes }
    });
    ui::row(
        html! { <span class="title">{version.title()}if is_current { {" "}<span class="tag">{"in use"}</span> }</span> },
        cells.map(Html::from).chain([html! { <span class="measured-at">{conditions}</span> }, actions]),
    )
}

fn recipe(version: &Version) -> Html {
    let quoted = |word: &str| {
        if word.bytes().all(|it| it.is_ascii_alphanumeric() || b"._-=,".contains(&it)) {
            word.to_owned()
        } else {
            format!("'{}'", word.replace('\'', r"'\''"))
        }
    };
    let passes =
        String::from_iter(version.recipe.iter().map(|step| format!(" --pass {}", quoted(&step.to_string()))));
    let source = |(at, step): (usize, &Step)| match step {
        Step::Python { name, source } => Some(
            html! { <details key={format!("{}{at}", version.id)}><summary>{name}</summary><Editor label="The pass" text={source.clone()} /></details> },
        ),
        _ => None,
    };
    html! {
        <>
            <pre tabindex="0">{format!("cyclelab graph {}{passes} --out {}", quoted(&version.name), quoted(&version.file_name()))}</pre>
            <div>{for version.recipe.iter().enumerate().filter_map(source)}</div>
            if let Some(last) = &version.outcome { <details><summary>{"What its last step did"}</summary>{outcome::outcome(last)}</details> }
        </>
    }
}
