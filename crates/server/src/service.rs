//! The leaderboard service: what its routes and its workers share.

use std::sync::Arc;

use cyclelab_catalog::CATALOG;
use cyclelab_machine::Board;
use tokio::sync::{Notify, Semaphore};

use crate::budgets::{Limiters, UploadBudget};
use crate::checker::CheckerCommand;
use crate::health::HealthCheck;
use crate::store::Database;

/// Each may hold a whole unpacked submission.
const UNPACKERS: usize = 2;

pub struct Settings {
    pub checker: CheckerCommand,
    /// With none, this server only takes entries, and others check them.
    pub workers: usize,
    /// It lets its bearer remove any entry, name or link.
    pub operator_token: Option<String>,
    /// Submissions a minute, for each name and each address. The other rates follow from it.
    pub rate: std::num::NonZeroU32,
    /// New entries that may be waiting. A tenth of them may be one name's.
    pub queue_length: u64,
    /// In bytes, for one name's submissions, and for all short links together.
    pub name_quota: u64,
    pub link_quota: u64,
    /// How many proxies a request passes through, each of which adds an address to `X-Forwarded-For`.
    pub proxies: usize,
}

pub(crate) struct Service {
    pub settings: Settings,
    pub database: Database,
    pub boards: Vec<Board>,
    pub limiters: Limiters,
    pub uploads: UploadBudget,
    pub health: HealthCheck,
    pub unpackers: Semaphore,
    /// Apart from those, so that no amount of reading can hold up a submission.
    pub source_readers: Semaphore,
    /// Wakes this server's idle workers.
    pub arrivals: Notify,
}

impl Service {
    pub fn new(settings: Settings, database: Database) -> Arc<Self> {
        Arc::new(Self {
            limiters: Limiters::new(settings.rate),
            settings,
            database,
            boards: CATALOG.boards(),
            uploads: UploadBudget::default(),
            health: HealthCheck::default(),
            unpackers: Semaphore::new(UNPACKERS),
            source_readers: Semaphore::new(1),
            arrivals: Notify::new(),
        })
    }
}
