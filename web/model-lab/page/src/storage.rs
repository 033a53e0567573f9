//! Versions and samples in IndexedDB: each record as versioned JSON, and its file as a blob, under its id.
//! The database is apart from that of the drafts, so that neither's size slows the other.

use std::collections::BTreeMap;
use std::rc::Rc;

use cyclelab_formats::Stored;
use cyclelab_lab::{SamplesRecord, Version};
use cyclelab_platform::new_id;
use cyclelab_platform::preferences::Scope;
use cyclelab_platform::storage::{Result, commit, open_database};
use idb::{Transaction, TransactionMode};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use crate::engine::{Kept, Samples};

const VERSIONS: &str = "versions";
const SAMPLES: &str = "samples";
const FILES: &str = "files";
const STORES: [&str; 3] = [VERSIONS, SAMPLES, FILES];
/// A setting that gets a new value whenever something is stored, which is how other tabs hear of it.
const STAMP: &str = "lab.stamp";

/// A value that differs once any tab has stored something.
pub fn stamp() -> Option<String> {
    Scope::Browser.get(STAMP)
}

async fn commit_and_tell(transaction: Transaction) -> Result<()> {
    commit(transaction).await?;
    Scope::Browser.set(STAMP, &new_id());
    Ok(())
}

/// The connection closes when the transaction ends, so that it never blocks a later page's upgrade.
async fn begin(mode: TransactionMode) -> Result<Transaction> {
    let database = open_database("cyclelab-lab", &STORES).await?;
    let transaction = database.transaction(&STORES, mode);
    database.close();
    Ok(transaction?)
}

async fn file(transaction: &Transaction, id: &str) -> Result<Option<Blob>> {
    Ok(transaction.object_store(FILES)?.get(JsValue::from(id))?.await?.and_then(|file| file.dyn_into().ok()))
}

async fn records<T: Stored>(
    transaction: &Transaction,
    store: &str,
) -> Result<Vec<std::result::Result<T, String>>> {
    let values = transaction.object_store(store)?.get_all(None, None)?.await?;
    Ok(values.iter().map(|value| T::from_json(&value.as_string().unwrap_or_default())).collect())
}

/// It also gives why a version could not be read, if one could not. That stays in the store as it is.
pub async fn load() -> Result<(Vec<Rc<Kept>>, BTreeMap<String, Samples>, Option<String>)> {
    let transaction = begin(TransactionMode::ReadOnly).await?;
    let mut kept = Vec::new();
    let mut samples = BTreeMap::new();
    let mut unreadable = None;
    for version in records::<Version>(&transaction, VERSIONS).await? {
        match version {
            Ok(version) => kept
                .extend(file(&transaction, &version.id).await?.map(|file| Rc::new(Kept { version, file }))),
            Err(cause) => unreadable = Some(format!("a stored version is left alone, since {cause}")),
        }
    }
    for SamplesRecord { root, id, name } in records(&transaction, SAMPLES).await?.into_iter().flatten() {
        let file = file(&transaction, &samples_key(&root)).await?;
        samples.extend(file.map(|file| (root, Samples { id, name, file })));
    }
    Ok((kept, samples, unreadable))
}

fn samples_key(root: &str) -> String {
    format!("{root}/samples")
}

/// Where the last number that was given to a version of `root` lies, among the files.
fn counter_key(root: &str) -> String {
    format!("{root}/number")
}

/// A number of at least `least` for a new version of `original`, which no tab has given or will give to another.
pub async fn reserve_number(original: &Kept, least: u32) -> Result<u32> {
    let transaction = begin(TransactionMode::ReadWrite).await?;
    let root = &original.version.id;
    let (files, key) = (transaction.object_store(FILES)?, JsValue::from(counter_key(root)));
    let counter = files.get(key.clone())?.await?.and_then(|number| number.as_f64());
    let versions = records::<Version>(&transaction, VERSIONS).await?;
    let taken =
        versions.iter().flatten().filter(|version| version.root == *root).map(|version| version.number);
    let last = taken.max();
    if last.is_none() {
        // Another tab has deleted the model, and its new version could not be found without it.
        transaction.object_store(VERSIONS)?.put(&original.version.to_json().into(), Some(&root.into()))?;
        files.put(&original.file, Some(&root.into()))?;
    }
    let number = least.max(last.unwrap_or(0).max(counter.unwrap_or(0.0) as u32) + 1);
    files.put(&number.into(), Some(&key))?;
    commit(transaction).await?;
    Ok(number)
}

/// Gives the store's own copy of the file, which no later change on the disk can spoil.
async fn save(store: &str, key: &str, record: String, blob: &Blob) -> Result<Blob> {
    let (transaction, id) = (begin(TransactionMode::ReadWrite).await?, JsValue::from(key));
    transaction.object_store(store)?.put(&record.into(), Some(&id))?;
    transaction.object_store(FILES)?.put(blob, Some(&id))?;
    commit_and_tell(transaction).await?;
    Ok(file(&begin(TransactionMode::ReadOnly).await?, key).await?.unwrap_or_else(|| blob.clone()))
}

pub async fn save_version(kept: &Kept) -> Result<Blob> {
    save(VERSIONS, &kept.version.id, kept.version.to_json(), &kept.file).await
}

/// A version that another tab has deleted stays deleted.
pub async fn update_version(version: &Version) -> Result<()> {
    let transaction = begin(TransactionMode::ReadWrite).await?;
    let (versions, id) = (transaction.object_store(VERSIONS)?, JsValue::from(&version.id));
    if versions.get(id.clone())?.await?.is_some() {
        versions.put(&version.to_json().into(), Some(&id))?;
    }
    commit(transaction).await
}

pub async fn save_samples(root: &str, Samples { id, name, file }: &Samples) -> Result<Blob> {
    let record = SamplesRecord { root: root.to_owned(), id: id.clone(), name: name.clone() };
    save(SAMPLES, &samples_key(root), record.to_json(), file).await
}

/// Deletes a version, or by its root, a model with all its versions and its samples.
pub async fn delete(id: &str) -> Result<()> {
    let transaction = begin(TransactionMode::ReadWrite).await?;
    let versions = records::<Version>(&transaction, VERSIONS).await?.into_iter().flatten();
    let own = versions.filter(|version| version.id == id || version.root == id).map(|version| version.id);
    delete_keys(transaction, own.chain([samples_key(id), counter_key(id)])).await
}

pub async fn delete_samples(root: &str) -> Result<()> {
    delete_keys(begin(TransactionMode::ReadWrite).await?, [samples_key(root)]).await
}

async fn delete_keys(transaction: Transaction, keys: impl IntoIterator<Item = String>) -> Result<()> {
    for key in keys {
        for store in STORES {
            transaction.object_store(store)?.delete(JsValue::from(&key))?;
        }
    }
    commit(transaction).await
}
