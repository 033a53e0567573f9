//! Takes entries from the queue, one at a time, and gives each its verdict.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cyclelab_source::Diagnostic;
use sqlx::AnyConnection;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::Finding;
use super::process::{Job, Outcome, Process};
use crate::service::Service;
use crate::store::queue::{self, HOLD, Hold};
use crate::store::{Result, entries, group_tasks};

/// How often to look for what another server has queued.
const POLL: Duration = Duration::from_millis(250);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);
/// An entry that ends this many children is taken to be the cause.
const MAX_CRASHES: i64 = 3;
const PAUSE_BEFORE_RECHECKING: Duration = Duration::from_secs(600);

pub(crate) struct Worker {
    service: Arc<Service>,
    key: i64,
    takes_heavy: bool,
    process: Option<Box<Process>>,
    /// Taken along with giving the last verdict, which saves a commit.
    next: Option<(Hold, Job)>,
}

impl Worker {
    pub fn new(service: Arc<Service>, key: i64, takes_heavy: bool) -> Self {
        Self { service, key, takes_heavy, process: None, next: None }
    }

    pub async fn run(mut self, stop: CancellationToken) {
        let service = self.service.clone();
        while !stop.is_cancelled() || self.next.is_some() {
            let arrival = service.arrivals.notified();
            let pause = match self.check_next(&stop).await {
                Ok(true) => continue,
                Ok(false) => POLL,
                Err(error) => {
                    tracing::error!(%error, "cannot work on the queue");
                    service.health.note_fault();
                    PAUSE_AFTER_FAILURE
                }
            };
            tokio::select! { () = arrival => {}, () = sleep(pause) => {}, () = stop.cancelled() => {} }
        }
    }

    /// Says whether there may be more to do at once.
    async fn check_next(&mut self, stop: &CancellationToken) -> Result<bool> {
        let (service, started) = (self.service.clone(), Instant::now());
        let Some((hold, job)) = self.next.take() else {
            let mut db = service.database.write().await?;
            let next = self.take(&mut db).await?;
            db.commit().await?;
            self.next = next;
            return Ok(self.next.is_some());
        };

        let launch = &service.settings.checker;
        let process = self.process.take().map_or_else(|| launch.start(), Ok)?;
        let mut checking = std::pin::pin!(launch.check(process, &job));
        let outcome = loop {
            tokio::select! {
                outcome = &mut checking => break outcome,
                () = sleep(HOLD / 4) => if !self.keep(hold, HOLD).await? { return Ok(true) },
                () = stop.cancelled() => return self.keep(hold, Duration::ZERO).await,
            }
        };
        let finding = match outcome {
            Outcome::Answered(finding, process) => {
                self.process = Some(process);
                finding
            }
            // A limit that is set too low, or a fault of the new checker's, must not cost a score that stands.
            Outcome::Exhausted(_) | Outcome::Crashed(_)
                if hold.is_recheck && self.is_accepted(hold).await? =>
            {
                tracing::warn!(
                    entry = hold.entry,
                    "it could not be checked again within the limits, so it keeps its verdict for now"
                );
                return self.keep(hold, PAUSE_BEFORE_RECHECKING).await;
            }
            Outcome::Exhausted(error) => Finding::refused(error),
            Outcome::Crashed(status) => {
                tracing::warn!(entry = hold.entry, ?status, "the checker ended");
                let mut db = service.database.write().await?;
                let crashes = queue::count_crash(&mut db, hold.entry).await?;
                db.commit().await?;
                if crashes < MAX_CRASHES {
                    return self.keep(hold, Duration::from_secs(1)).await;
                }
                Finding::refused(Diagnostic::error("checker-failed", "the checker crashes on this program"))
            }
        };

        let mut db = service.database.write().await?;
        let is_held = queue::keep(&mut db, hold, HOLD).await?;
        if is_held {
            entries::settle(&mut db, hold.entry, &finding).await?;
        }
        let next = self.take(&mut db).await?;
        db.commit().await?;
        self.next = next;
        if is_held {
            finding.log_own_fault(hold.entry);
            let refusal = finding.refusal.as_ref().map(|refusal| refusal.code.as_str());
            tracing::info!(
                entry = hold.entry,
                cycles = finding.cycles,
                refusal,
                ms = started.elapsed().as_millis(),
                "checked"
            );
        }
        Ok(true)
    }

    async fn is_accepted(&self, hold: Hold) -> Result<bool> {
        let found = entries::find(&mut *self.service.database.read().await?, hold.entry).await?;
        Ok(found.is_some_and(|(entry, _)| entry.cycles.is_some()))
    }

    async fn take(&self, db: &mut AnyConnection) -> Result<Option<(Hold, Job)>> {
        let Some(hold) = queue::take(db, self.key, self.takes_heavy).await? else { return Ok(None) };
        let submission = entries::body(db, hold.entry).await?;
        Ok(Some((hold, Job { submission, group_task: group_tasks::checking_for(db, hold.entry).await? })))
    }

    async fn keep(&self, hold: Hold, time: Duration) -> Result<bool> {
        let mut db = self.service.database.write().await?;
        let is_held = queue::keep(&mut db, hold, time).await?;
        db.commit().await.map(|()| is_held)
    }
}
