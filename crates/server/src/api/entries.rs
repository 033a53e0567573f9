//! Who may see and change an entry.

use axum::Json;
use axum::extract::State as With;
use axum::http::StatusCode;
use cyclelab_formats::Project;
use cyclelab_formats::api::{Entry, EntryList, Publication, Source, State};
use cyclelab_source::{File, Language};
use cyclelab_tasks::{Board, Task};
use serde::Deserialize;
use sqlx::AnyConnection;

use super::caller::Caller;
use super::extract::{Path, Query, Sent, apart};
use super::{Error, Result, Shared};
use crate::body;
use crate::store::entries;

const PAGE: u32 = 50;

#[derive(Deserialize)]
pub(super) struct Listing {
    board: Option<String>,
    before: Option<i64>,
}

pub(super) fn check_publishable(task: &Task) -> Result<()> {
    if task.is_confidential {
        return Err(Error::forbidden(
            "confidential",
            format!("the authors of {} ask that solutions are not published", task.id),
        ));
    }
    Ok(())
}

fn task_of(entry: &Entry) -> Result<&'static Task> {
    cyclelab_tasks::find(&entry.task).map_err(Error::invalid)
}

/// An entry, and whether it is the caller's. A refusal may quote the program, so only its owner sees one.
async fn visible(db: &mut AnyConnection, caller: &Caller, id: i64) -> Result<(Entry, bool)> {
    match entries::find(db, id).await? {
        Some((entry, name_id)) if caller.is(name_id) => Ok((entry, true)),
        Some((entry, _)) if entry.state == State::Accepted || caller.is_operator() => {
            Ok((Entry { refusal: None, ..entry }, false))
        }
        _ => Err(Error::not_found(format!("there is no entry {id} that you can see"))),
    }
}

pub(super) async fn list(
    With(service): Shared,
    caller: Caller,
    Query(listing): Query<Listing>,
) -> Result<Json<EntryList>> {
    let owner = caller.into_owner()?;
    let usual_board = |id: &str| Board::usual(&Board::find(id)?.setup).map(|board| board.id);
    let board =
        listing.board.as_deref().map(usual_board).transpose().map_err(Error::not_found)?.unwrap_or_default();
    let mut db = service.database.read().await?;
    let mut entries =
        entries::list(&mut db, owner.id, &board, listing.before.unwrap_or(i64::MAX), PAGE + 1).await?;
    let has_more = entries.len() > PAGE as usize;
    entries.truncate(PAGE as usize);
    let next = entries.last().filter(|_| has_more).map(|last| last.id);
    Ok(Json(EntryList { name: owner.name, entries, next }))
}

pub(super) async fn show(With(service): Shared, caller: Caller, Path(id): Path<i64>) -> Result<Json<Entry>> {
    Ok(Json(visible(&mut *service.database.read().await?, &caller, id).await?.0))
}

pub(super) async fn publish(
    With(service): Shared,
    caller: Caller,
    Path(id): Path<i64>,
    sent: Sent,
) -> Result<Json<Entry>> {
    let Publication { publish } = sent.json(super::admission::SMALL_BYTES)?;
    let mut db = service.database.write().await?;
    let (entry, is_own) = visible(&mut db, &caller, id).await?;
    if !is_own {
        return Err(caller.refusal("only its owner's token can publish an entry, or withdraw its source"));
    } else if publish {
        check_publishable(task_of(&entry)?)?;
    }
    entries::publish(&mut db, id, publish).await?;
    db.commit().await?;
    Ok(Json(Entry { published: publish, ..entry }))
}

pub(super) async fn remove(With(service): Shared, caller: Caller, Path(id): Path<i64>) -> Result<StatusCode> {
    let mut db = service.database.write().await?;
    if !visible(&mut db, &caller, id).await?.1 && !caller.is_operator() {
        return Err(caller.refusal("only its owner's token, or the operator's, can remove an entry"));
    }
    entries::remove(&mut db, id).await?;
    db.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}

pub(super) async fn source(
    With(service): Shared,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<Json<Source>> {
    let mut db = service.database.read().await?;
    let (entry, is_own) = visible(&mut db, &caller, id).await?;
    if !is_own {
        check_publishable(task_of(&entry)?)?;
        if !entry.published || entry.state != State::Accepted {
            return Err(Error::forbidden("private", "its author has not published this entry's source"));
        }
    }
    let body = entries::body(&mut db, id).await?;
    drop(db);
    apart(&service.source_readers, move || {
        let submission = body::stored_submission(&body).map_err(Error::internal)?;
        let (setup, mut file) =
            (submission.setup(), File::program("program", submission.program.into_bytes()));
        file.name += if file.language() == Language::Literal { ".json" } else { ".vliw" };
        // Whatever else the source's own setup says, it opens on the board's.
        let source = submission.source.map(|source| Project {
            setup: cyclelab_tasks::Setup { function: source.setup.function, ..setup.clone() },
            ..source
        });
        Ok(Json(Source { program: Project::new(setup, vec![file]), source }))
    })
    .await
}
