//! Takes a submission. It is acknowledged only once it is on disk and in the queue.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::api::{Entry, MAX_SUBMISSION_BYTES, Submission, SubmissionError};
use cyclelab_machine::Board;
use cyclelab_source::words::{grouped, megabytes};
use sqlx::{Any, AnyConnection, Transaction};

use super::caller::{Caller, unknown_token};
use super::entries::check_publishable;
use super::extract::{run_blocking, take_turn};
use super::{Error, Incoming, Result, Shared};
use crate::budgets::Sender;
use crate::naming;
use crate::service::{Service, Settings};
use crate::store::entries::{self, Received};
use crate::store::names::{self, Owner};
use crate::store::queue;

const QUEUE_WAIT: Duration = Duration::from_secs(10);
/// One name may fill this part of the queue.
const QUEUE_SHARES: u64 = 10;

pub(super) async fn submit(
    State(service): Shared,
    caller: Caller,
    Extension(upload): Incoming,
) -> Result<(StatusCode, Json<Entry>)> {
    let owner = caller.owner()?.clone();
    let name_id = owner.id;
    service.limiters.submissions.admit(Sender::Name(name_id))?;
    let sent = upload.receive(Some(name_id)).await?;
    let (board, title, is_published, packed) =
        run_blocking(take_turn(&service.unpackers).await?, move || {
            let submission = sent.read(MAX_SUBMISSION_BYTES, parse)?;
            let (board, title) = vet(&submission, &owner)?;
            Ok((board, title, submission.publish, sent.packed()))
        })
        .await?;

    let body = packed.bytes();
    let mut db = service.database.write().await?;
    check_room(&mut db, &service.settings, name_id, body.len()).await?;
    let is_heavy = board.problem.task.machine.is_slow_to_check;
    let received = Received { name_id, board: &board.id, is_heavy, title: &title, is_published, body };
    let id = entries::add(&mut db, received).await?;
    acknowledge(&service, db, id).await
}

/// Commits a new entry, wakes the workers, and answers with it.
pub(super) async fn acknowledge(
    service: &Service,
    mut db: Transaction<'_, Any>,
    id: i64,
) -> Result<(StatusCode, Json<Entry>)> {
    let (entry, _) = entries::find(&mut db, id).await?.ok_or(sqlx::Error::RowNotFound)?;
    db.commit().await?;
    service.arrivals.notify_waiters();
    Ok((StatusCode::ACCEPTED, Json(entry)))
}

pub(super) fn parse(json: &[u8]) -> Result<Submission> {
    Submission::from_body(json).map_err(|error| match error {
        SubmissionError::ClaimsScore => Error::invalid(error.to_string()),
        SubmissionError::Malformed(cause) => {
            Error::malformed(format!("the submission cannot be read: {cause}"))
        }
    })
}

/// Checks that a submission is under its sender's own name, and gives its title.
pub(super) fn vet_sender(submission: &Submission, owner: &Owner) -> Result<String> {
    let name = naming::name(&submission.name).map_err(Error::invalid)?;
    if naming::skeleton(&name) != naming::skeleton(&owner.name) {
        let message = format!("this token is for “{}”, not “{name}”", owner.name);
        return Err(Error::forbidden("not-yours", message));
    }
    naming::title(&submission.title).map_err(Error::invalid)
}

/// Gives its usual board, and its title.
fn vet(submission: &Submission, owner: &Owner) -> Result<(Board, String)> {
    let title = vet_sender(submission, owner)?;
    let problem = CATALOG.problem(&submission.setup()).map_err(Error::invalid)?;
    let board = Board::usual(&problem).map_err(Error::invalid)?;
    if submission.publish {
        check_publishable(board.problem.task)?;
    }
    Ok((board, title))
}

/// Fails if `bytes` more would take a name past its quota.
pub(super) async fn check_quota(
    db: &mut AnyConnection,
    settings: &Settings,
    name_id: i64,
    bytes: usize,
) -> Result<()> {
    let stored = names::stored_bytes(db, name_id).await?.ok_or_else(unknown_token)?;
    if stored as u64 + bytes as u64 <= settings.name_quota {
        return Ok(());
    }
    let quota = megabytes(settings.name_quota);
    let message = format!("a name's programs may take {quota} in all; delete some of your entries");
    Err(Error::new(StatusCode::INSUFFICIENT_STORAGE, "quota", message).retry_after(Duration::from_secs(3600)))
}

/// Fails unless a name's quota and the queue both have room for an entry of `bytes`.
pub(super) async fn check_room(
    db: &mut AnyConnection,
    settings: &Settings,
    name_id: i64,
    bytes: usize,
) -> Result<()> {
    check_quota(db, settings, name_id, bytes).await?;
    let (limit, own_limit) = (settings.queue_length, settings.queue_length.div_ceil(QUEUE_SHARES));
    let waiting = queue::length(db).await?;
    Err(if waiting >= own_limit && queue::length_for(db, name_id).await? >= own_limit {
        let message = format!("the limit for one name's waiting entries is {}", grouped(own_limit));
        Error::new(StatusCode::TOO_MANY_REQUESTS, "rate-limit", message).retry_after(QUEUE_WAIT)
    } else if waiting >= limit {
        let message = format!("the queue is full: its limit is {}", grouped(limit));
        Error::new(StatusCode::SERVICE_UNAVAILABLE, "queue-full", message).retry_after(QUEUE_WAIT)
    } else {
        return Ok(());
    })
}
