//! A model's versions: their recipes and figures, to compare, roll back to and download.

use cyclelab_graph::{Bindings, Difference};
use cyclelab_lab::{Figures, Step, Version};
use cyclelab_lab_worker::Topic;
use yew::prelude::*;

use super::{job_button, outcome, scrolling};
use crate::browser::files::download_blob;
use crate::editor::Editor;
use crate::engine::About;
use crate::jobs::{self, Done, opening};
use crate::state::{Action, Kept, Lab, use_lab};
use crate::ui::{self, use_answer};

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
    let quality = lab
        .versions()
        .find_map(|kept| kept.version.figures.as_ref())
        .map_or("Accuracy", |figures| figures.quality.title());
    let columns = [&["Version", "From", quality][..], &Figures::COLUMNS, &["Actions"]].concat();
    let (titles, choose) = (
        others.iter().map(|kept| (kept.version.id.clone(), kept.version.title())).collect(),
        chosen.setter(),
    );
    html! {
        <div class="sheet versions">
            <div class="controls heading"><h1>{"Versions"}</h1><span class="spacer" />{job_button(&lab, "Measure them all", "", jobs::on(&lab, "Measuring", measure_all))}</div>
            {ui::note("They are kept in this browser. Rolling back loses nothing: the next step branches from there.")}
            {scrolling("Versions", ui::table(&columns, lab.versions().map(|kept| row(&lab, kept, version)).collect()))}
            <h2>{format!("The recipe of v{}", version.number)}</h2>
            if version.recipe.is_empty() { <p class="muted">{"This is the model as it was opened. "}<a href="#/lab/optimise">{"Run a pipeline"}</a>{" to make another version."}</p> } else { {recipe(version)} }
            if let Some(other) = other {
                <div class="controls heading"><h2>{"Compared with"}</h2>{ui::select("Compared with", titles, &other.version.id, Callback::from(move |id| choose.set(id)))}</div>
                if let Some((old, new)) = other.version.figures.as_ref().zip(version.figures.as_ref()) { {outcome::stages(&[(&other.version.title(), old), (&version.title(), new)])} }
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
    for (about, kept) in lab.about().iter().flat_map(|about| lab.versions().map(move |kept| (about, kept))) {
        let (figures, _) = about
            .moved_to(&kept.version.id, &kept.file)
            .ask(Topic::Figures, lab.on(Action::Progress))
            .await?;
        opening::set_figures(&lab, &kept.version, figures).await;
    }
    Ok(())
}

fn row(lab: &Lab, Kept { version, file }: &Kept, current: &Version) -> Html {
    let (name, file, id, is_current) =
        (version.file_name(), file.clone(), version.id.clone(), version.id == current.id);
    let question = format!("Delete {}?", version.title());
    let delete =
        jobs::on(lab, "Deleting", move |lab| opening::delete_if_sure(lab, id.clone(), question.clone()));
    let actions = html! {
        <span class="actions">
            if !is_current { {ui::button(if version.number < current.number { "Roll back" } else { "Use" }, "link", lab.click(Action::Show(version.id.clone())))} }
            if !is_current && version.parent.is_some() { {job_button(lab, "Delete", "link", delete)} }
            {ui::button("Download", "link", Callback::from(move |_| download_blob(&name, file.clone())))}
        </span>
    };
    let cells = version.figures.as_ref().map_or([(); 6].map(|()| "–".to_owned()), Figures::cells);
    let cells =
        [version.parent.map_or("–".to_owned(), |parent| format!("v{parent}"))].into_iter().chain(cells);
    ui::row(
        html! { <span class="title">{version.title()}if is_current { {" "}<span class="tag">{"in use"}</span> }</span> },
        cells.map(Html::from).chain([actions]),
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
