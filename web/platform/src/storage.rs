//! Drafts and run records in IndexedDB, each as versioned JSON under its id.

use cyclelab_formats::{Draft, RunRecord, Stored};
use idb::{Database, DatabaseEvent, Factory, ObjectStoreParams, Transaction, TransactionMode};
use wasm_bindgen::{JsCast, JsValue};
use web_sys::DomException;

const DRAFTS: &str = "drafts";
const RUNS: &str = "runs";
/// When each draft was saved, apart from it so that checking does not read the whole draft.
const STAMPS: &str = "stamps";

/// The name of the exception that a full store throws.
const QUOTA_EXCEEDED: &str = "QuotaExceededError";

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug)]
pub enum Error {
    /// Another tab has saved this draft since this one last saw it.
    Conflict,
    Store(String),
}

impl From<idb::Error> for Error {
    fn from(error: idb::Error) -> Self {
        let is_full = match error {
            idb::Error::DomException(exception) => exception.name() == QUOTA_EXCEEDED,
            idb::Error::UpdateFailed(thrown) => {
                thrown.dyn_ref::<DomException>().is_some_and(|it| it.name() == QUOTA_EXCEEDED)
            }
            _ => false,
        };
        let cause = if is_full { "the browser's storage is full" } else { "the browser refused to store it" };
        Self::Store(cause.to_owned())
    }
}

#[derive(Default)]
pub struct Contents {
    pub drafts: Vec<Draft>,
    pub runs: Vec<RunRecord>,
    /// Why some drafts could not be read. They stay in the store as they are.
    pub unreadable: Vec<String>,
}

pub struct Storage(Database);

impl Storage {
    pub async fn open() -> Result<Self> {
        open_database("cyclelab", &[DRAFTS, RUNS, STAMPS]).await.map(Self)
    }

    pub async fn load(&self) -> Result<Contents> {
        let mut contents =
            Contents { runs: self.all(RUNS).await?.into_iter().flatten().collect(), ..Contents::default() };
        for draft in self.all(DRAFTS).await? {
            match draft {
                Ok(draft) => contents.drafts.push(draft),
                Err(cause) => contents.unreadable.push(cause),
            }
        }
        Ok(contents)
    }

    /// Saves a draft, unless the stored one is other than the one saved at `last_seen`.
    pub async fn save_draft(&self, draft: &Draft, last_seen: Option<u64>) -> Result<()> {
        let transaction = self.0.transaction(&[DRAFTS, STAMPS], TransactionMode::ReadWrite)?;
        let (key, stamps) = (JsValue::from(&draft.id), transaction.object_store(STAMPS)?);
        check_unchanged(&transaction, &draft.id, last_seen).await?;
        transaction.object_store(DRAFTS)?.put(&draft.to_json().into(), Some(&key))?;
        stamps.put(&(draft.saved_at as f64).into(), Some(&key))?;
        commit(transaction).await
    }

    pub async fn save_run(&self, run: &RunRecord) -> Result<()> {
        let transaction = self.0.transaction(&[RUNS], TransactionMode::ReadWrite)?;
        transaction.object_store(RUNS)?.put(&run.to_json().into(), Some(&JsValue::from(&run.id)))?;
        commit(transaction).await
    }

    /// Deletes a draft or one of its runs, by its `id`, unless the stored draft is other than the one that
    /// was saved at `last_seen`.
    pub async fn delete(&self, id: &str, draft_id: &str, last_seen: Option<u64>) -> Result<()> {
        let transaction = self.0.transaction(&[DRAFTS, RUNS, STAMPS], TransactionMode::ReadWrite)?;
        check_unchanged(&transaction, draft_id, last_seen).await?;
        for name in [DRAFTS, RUNS, STAMPS] {
            transaction.object_store(name)?.delete(JsValue::from(id))?;
        }
        commit(transaction).await
    }

    async fn all<T: Stored>(&self, name: &str) -> Result<Vec<std::result::Result<T, String>>> {
        let transaction = self.0.transaction(&[name], TransactionMode::ReadOnly)?;
        let values = transaction.object_store(name)?.get_all(None, None)?.await?;
        Ok(values.iter().map(|value| T::from_json(&value.as_string().unwrap_or_default())).collect())
    }
}

pub async fn open_database(name: &str, stores: &'static [&str]) -> Result<Database> {
    let mut request = Factory::new()?.open(name, Some(1))?;
    request.on_upgrade_needed(move |event| {
        for (database, name) in stores.iter().filter_map(|name| Some((event.database().ok()?, name))) {
            _ = database.create_object_store(name, ObjectStoreParams::new());
        }
    });
    Ok(request.await?)
}

async fn check_unchanged(transaction: &Transaction, id: &str, last_seen: Option<u64>) -> Result<()> {
    let stamp = transaction.object_store(STAMPS)?.get(JsValue::from(id))?.await?;
    let stored = stamp.and_then(|stamp| stamp.as_f64()).map(|stamp| stamp as u64);
    if stored.is_some() && stored != last_seen { Err(Error::Conflict) } else { Ok(()) }
}

pub async fn commit(transaction: Transaction) -> Result<()> {
    if transaction.commit()?.await?.is_committed() {
        return Ok(());
    }
    Err(Error::Store("the browser's storage is full or blocked".to_owned()))
}

/// An open connection would keep a later version of the page from upgrading the store.
impl Drop for Storage {
    fn drop(&mut self) {
        self.0.close();
    }
}
