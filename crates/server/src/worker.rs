//! The server's work in the background: workers take entries from the queue, and give each its verdict.

use std::sync::Arc;
use std::time::{Duration, Instant};

use cyclelab_source::Diagnostic;
use sqlx::{Any, Transaction};
use tokio::task::JoinSet;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use crate::checker::{Finding, Outcome, Process};
use crate::service::Service;
use crate::store::queue::{self, HOLD, Hold};
use crate::store::{Result, entries};

/// How often to look for what another server has queued.
const POLL: Duration = Duration::from_millis(250);
const PAUSE_AFTER_FAILURE: Duration = Duration::from_secs(2);
/// An entry that ends this many children is taken to be the cause.
const MAX_CRASHES: i64 = 3;
const PAUSE_BEFORE_RECHECKING: Duration = Duration::from_secs(600);
const TIDYING_INTERVAL: Duration = Duration::from_secs(60);

/// Works until `stop`, and then puts back the entries that it was checking.
pub(crate) async fn work(service: Arc<Service>, stop: CancellationToken) -> std::io::Result<()> {
    let mut workers = JoinSet::new();
    for index in 0..service.settings.workers {
        // One of several is kept for the quick entries, so that they never wait behind convolutions.
        let takes_heavy = index > 0 || service.settings.workers == 1;
        let key = crate::random::key()?;
        let worker = Worker { service: service.clone(), key, takes_heavy, process: None, next: None };
        workers.spawn(worker.run(stop.clone()));
    }
    while !stop.is_cancelled() {
        service.limiters.forget_the_idle();
        // Not only at the start: an older server may still be at work on the same database.
        match queue_outdated(&service).await {
            Ok(0) => {}
            Ok(entries) => tracing::info!(entries, "queued to be checked again, by a newer checker"),
            Err(error) => tracing::error!(%error, "cannot look for outdated entries"),
        }
        stop.run_until_cancelled(sleep(TIDYING_INTERVAL)).await;
    }
    workers.join_all().await;
    Ok(())
}

async fn queue_outdated(service: &Service) -> Result<u64> {
    let mut db = service.database.write().await?;
    let count = queue::add_outdated(&mut db).await?;
    db.commit().await.map(|()| count)
}

struct Worker {
    service: Arc<Service>,
    key: i64,
    takes_heavy: bool,
    process: Option<Box<Process>>,
    /// The check that is under way. It is taken along with giving the last verdict, which saves a commit.
    next: Option<Check>,
}

/// An entry that a child is checking. Dropping it ends the child.
struct Check {
    hold: Hold,
    started: Instant,
    /// The one task that waits for the child.
    task: JoinSet<std::io::Result<Outcome>>,
}

impl Worker {
    async fn run(mut self, stop: CancellationToken) {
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
        let service = self.service.clone();
        let Some(Check { hold, started, mut task }) = self.next.take() else {
            self.start_next_and_commit(service.database.write().await?).await?;
            return Ok(self.next.is_some());
        };

        let outcome = loop {
            tokio::select! {
                Some(outcome) = task.join_next() => break outcome.map_err(std::io::Error::other)??,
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
        let is_held = entries::settle_held(&mut db, hold, &finding).await?;
        self.start_next_and_commit(db).await?;
        if is_held {
            finding.log_own_fault(hold.entry);
            let refusal = finding.refusal.as_ref().map(|refusal| refusal.code.as_str());
            let ms = started.elapsed().as_millis();
            tracing::info!(entry = hold.entry, cycles = finding.cycles, refusal, ms, "checked");
        }
        Ok(true)
    }

    async fn is_accepted(&self, hold: Hold) -> Result<bool> {
        let found = entries::find(&mut *self.service.database.read().await?, hold.entry).await?;
        Ok(found.is_some_and(|(entry, _)| entry.cycles.is_some()))
    }

    /// Takes the next entry, if there is one. Its check starts before the commit, which has to wait for the disk.
    async fn start_next_and_commit(&mut self, mut db: Transaction<'_, Any>) -> Result<()> {
        let Some(hold) = queue::take(&mut db, self.key, self.takes_heavy).await? else {
            return db.commit().await;
        };
        let job = entries::job(&mut db, hold.entry).await?;
        let checker = self.service.settings.checker.clone();
        let process = self.process.take();
        let mut check = Check { hold, started: Instant::now(), task: JoinSet::new() };
        check.task.spawn(async move {
            let process = process.map_or_else(|| checker.start(), Ok)?;
            Ok(checker.check(process, &job).await)
        });
        db.commit().await?;
        self.next = Some(check);
        Ok(())
    }

    async fn keep(&self, hold: Hold, time: Duration) -> Result<bool> {
        let mut db = self.service.database.write().await?;
        let is_held = queue::keep(&mut db, hold, time).await?;
        db.commit().await.map(|()| is_held)
    }
}
