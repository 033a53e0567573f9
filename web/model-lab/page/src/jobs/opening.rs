//! Opens models and their samples.

use cyclelab_graph::check_size;
use cyclelab_lab::hub::{HUB, HubName, Token};
use cyclelab_lab::library::Bundled;
use cyclelab_lab::{Figures, Version, refuse_checkpoint};
use cyclelab_lab_worker::{Question, Topic};
use cyclelab_platform::files::Picked;
use cyclelab_platform::{new_id, now, route};
use cyclelab_run::RunError;
use js_sys::{Promise, Uint8Array};
use wasm_bindgen_futures::JsFuture;
use web_sys::Blob;

use super::{Done, download, keep, stored};
use crate::engine::{self, About, Kept, Samples};
use crate::state::{Action, Lab};
use crate::storage;

/// A model that has been read once.
struct Opened {
    id: String,
    file: Blob,
    /// The files beside it that it lacks.
    missing: Vec<String>,
}

async fn read(lab: &Lab, files: &[(String, Blob)]) -> Done<Opened> {
    let (names, blobs): (Vec<_>, Vec<_>) = files.iter().cloned().unzip();
    refuse_checkpoint(&names[0], &start_of(&blobs[0]).await.unwrap_or_default()).map_err(RunError::Failed)?;
    for (name, blob) in files {
        check_size(name, blob.size() as u64).map_err(RunError::Failed)?;
    }
    lab.dispatch(Action::Progress(format!("Reading {}", names[0])));
    let id = new_id();
    let (missing, joined) =
        engine::ask(&Question::Open(id.clone(), names), &blobs, lab.on(Action::Progress)).await?;
    Ok(Opened { id, file: joined.first().map_or(Ok(blobs[0].clone()), engine::blob_of)?, missing })
}

/// The first kilobyte of a file, so that a checkpoint is told as one however large it is.
async fn start_of(file: &Blob) -> Option<Vec<u8>> {
    let start = JsFuture::from(file.slice_with_i32_and_i32(0, 1024).ok()?.array_buffer()).await.ok()?;
    Some(Uint8Array::new(&start).to_vec())
}

async fn show(lab: &Lab, name: &str, Opened { id, file, .. }: Opened) -> Kept {
    let name = name.rsplit('/').next().unwrap_or(name).to_owned();
    let kept = Kept { version: Version::original(id, name, now()), file };
    route::go_to("/lab/graph");
    keep(lab, kept.clone()).await;
    kept
}

/// A model with its weights and samples, or those for the model that is shown.
pub async fn open_files(lab: Lab, files: Promise) -> Done {
    let picked = Picked::list(files).await.map_err(RunError::Failed)?;
    let is =
        |extension: &'static str| move |(name, _): &(String, Blob)| name.to_lowercase().ends_with(extension);
    let (samples, mut files): (Vec<_>, Vec<_>) =
        picked.into_iter().map(|it| (it.path, Blob::from(it.file))).partition(is(".npz"));
    let is_model = |file: &(String, Blob)| is(".onnx")(file) || is(".pt2")(file);
    let mut target = lab.current().map(|kept| (**kept).clone());
    let models = files.iter().filter(|file| is_model(file)).count();
    if models > 1 {
        return Err(RunError::Failed(format!("that holds {models} models. Bring one at a time")));
    } else if !files.is_empty() {
        let model = files.iter().position(is_model).unwrap_or(0);
        files.swap(0, model);
        let lacking = match target.filter(|kept| models == 0 && kept.version.recipe.is_empty()) {
            Some(kept) => completed(&lab, &kept, &files).await?.map(|opened| (kept, opened)),
            None => None,
        };
        target = Some(match lacking {
            Some((old, opened)) => {
                let kept = show(&lab, &old.version.name, opened).await;
                delete(&lab, &old.version.id).await;
                kept
            }
            None => show(&lab, &files[0].0, read(&lab, &files).await?).await,
        });
    }
    match (samples.into_iter().next(), target) {
        (Some((name, file)), Some(kept)) => {
            add_samples(&lab, &kept, Samples { id: new_id(), name, file }).await
        }
        (Some((name, _)), None) => {
            Err(RunError::Failed(format!("{name} holds samples. Open their model first")))
        }
        (None, _) => Ok(()),
    }
}

/// The model with `files` as its weights, if it lacked them.
async fn completed(lab: &Lab, kept: &Kept, files: &[(String, Blob)]) -> Done<Option<Opened>> {
    let alone = [(kept.version.name.clone(), kept.file.clone())];
    let lacked = read(lab, &alone).await?.missing.len();
    let opened = if lacked > 0 { Some(read(lab, &[&alone, files].concat()).await?) } else { None };
    Ok(opened.filter(|opened| opened.missing.len() < lacked))
}

/// They are tried first, so that samples which do not fit never replace those that do.
async fn add_samples(lab: &Lab, kept: &Kept, mut samples: Samples) -> Done {
    check_size(&samples.name, samples.file.size() as u64).map_err(RunError::Failed)?;
    let original = lab.find(&kept.version.root).map_or(kept, |original| original);
    let about = About::new(original, kept, Some(&samples), &lab.bindings);
    let (figures, _) = about.ask(Topic::Figures, lab.on(Action::Progress)).await?;
    samples.file =
        stored(lab, storage::save_samples(&kept.version.root, &samples).await).unwrap_or(samples.file);
    lab.dispatch(Action::SetSamples(kept.version.root.clone(), Some(samples)));
    set_figures(lab, &kept.version, figures).await;
    Ok(())
}

pub async fn set_figures(lab: &Lab, version: &Version, figures: Figures) {
    lab.dispatch(Action::SetFigures(version.id.clone(), figures.clone()));
    stored(lab, storage::update_version(&Version { figures: Some(figures), ..version.clone() }).await);
}

/// If it is open already, it shows that as it was opened.
pub async fn open_bundled(lab: Lab, model: Bundled) -> Done {
    let (name, size) = (model.file_name.to_owned(), |file: &Blob| file.size() as u64);
    let opened = read(&lab, &[(name.clone(), download::bundled(model).await?)]).await?;
    let is_it = |kept: &Kept| {
        kept.version.name == name && kept.version.recipe.is_empty() && size(&kept.file) == size(&opened.file)
    };
    match lab.kept.iter().rfind(|kept| is_it(kept)) {
        Some(kept) => {
            lab.dispatch(Action::Show(kept.version.id.clone()));
            route::go_to("/lab/graph");
        }
        None => _ = show(&lab, &name, opened).await,
    }
    Ok(())
}

pub async fn open_from_hub(lab: Lab, typed: String) -> Done {
    let name = HubName::parse(&typed).map_err(RunError::Failed)?;
    let fetch = async |path: &str, file: &str| -> Done<_> {
        let answer = download::fetch(&format!("{HUB}/{path}"), file, lab.on(Action::Progress)).await?;
        let cause = answer.as_ref().err().and_then(|refusal| name.explain(refusal, Token::Unavailable));
        cause.map_or(Ok(answer.ok()), |cause| Err(RunError::Failed(cause)))
    };
    for path in &name.paths {
        let Some(model) = fetch(path, &name.file_name).await? else { continue };
        let mut files = vec![(name.file_name.clone(), model)];
        let mut opened = read(&lab, &files).await?;
        for missing in &opened.missing {
            let file = fetch(&HubName::beside(path, missing), missing).await?;
            files.extend(file.map(|file| (missing.clone(), file)));
        }
        if files.len() > 1 {
            opened = read(&lab, &files).await?;
        }
        show(&lab, &name.file_name, opened).await;
        return Ok(());
    }
    Err(RunError::Failed(name.not_found()))
}

/// A version, or by its root, a model with all its versions.
pub async fn delete(lab: &Lab, id: &str) {
    lab.dispatch(Action::Delete(id.to_owned()));
    stored(lab, storage::delete(id).await);
}
