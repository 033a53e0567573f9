//! Versions and samples in IndexedDB: each record as versioned JSON, and its file as a blob, under its id.
//! The database is apart from that of the drafts, so that neither's size slows the other.

use std::collections::BTreeMap;
use std::rc::Rc;

use cyclelab_formats::Stored;
use cyclelab_lab::{SamplesRecord, Version};
use idb::{Transaction, TransactionMode};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::Blob;

use crate::browser::storage::{Result, commit, open_database};
use crate::state::{Kept, Samples};

const VERSIONS: &str = "versions";
const SAMPLES: &str = "samples";
const FILES: &str = "files";
const STORES: [&str; 3] = [VERSIONS, SAMPLES, FILES];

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
    let (transaction, mut kept, mut samples, mut unreadable) =
        (begin(TransactionMode::ReadOnly).await?, Vec::new(), BTreeMap::new(), None);
    for version in records::<Version>(&transaction, VERSIONS).await? {
        match version {
            Ok(version) => kept
                .extend(file(&transaction, &version.id).await?.map(|file| Rc::new(Kept { version, file }))),
            Err(cause) => unreadable = Some(format!("a stored version is left alone, since {cause}")),
        }
    }
    kept.sort_by_key(|kept| (kept.version.made_at, kept.version.number));
    for SamplesRecord { root, id, name } in records(&transaction, SAMPLES).await?.into_iter().flatten() {
        samples.extend(
            file(&transaction, &samples_key(&root)).await?.map(|file| (root, Samples { id, name, file })),
        );
    }
    Ok((kept, samples, unreadable))
}

fn samples_key(root: &str) -> String {
    format!("{root}/samples")
}

/// Gives the store's own copy of the file, which no later change on the disk can spoil.
async fn save(store: &str, key: &str, record: String, blob: &Blob) -> Result<Blob> {
    let (transaction, id) = (begin(TransactionMode::ReadWrite).await?, JsValue::from(key));
    transaction.object_store(store)?.put(&record.into(), Some(&id))?;
    transaction.object_store(FILES)?.put(blob, Some(&id))?;
    commit(transaction).await?;
    Ok(file(&begin(TransactionMode::ReadOnly).await?, key).await?.unwrap_or_else(|| blob.clone()))
}

pub async fn save_version(kept: &Kept) -> Result<Blob> {
    save(VERSIONS, &kept.version.id, kept.version.to_json(), &kept.file).await
}

pub async fn update_version(version: &Version) -> Result<()> {
    let transaction = begin(TransactionMode::ReadWrite).await?;
    transaction.object_store(VERSIONS)?.put(&version.to_json().into(), Some(&JsValue::from(&version.id)))?;
    commit(transaction).await
}

pub async fn save_samples(root: &str, Samples { id, name, file }: &Samples) -> Result<Blob> {
    let record = SamplesRecord { root: root.to_owned(), id: id.clone(), name: name.clone() };
    save(SAMPLES, &samples_key(root), record.to_json(), file).await
}

/// Deletes these versions, and the samples of `root`.
pub async fn delete(versions: Vec<String>, root: Option<&str>) -> Result<()> {
    let transaction = begin(TransactionMode::ReadWrite).await?;
    for key in versions.into_iter().chain(root.map(samples_key)) {
        for store in STORES {
            transaction.object_store(store)?.delete(JsValue::from(&key))?;
        }
    }
    commit(transaction).await
}
