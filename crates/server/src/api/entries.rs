//! Who may see and change an entry.

use axum::extract::State as With;
use axum::http::StatusCode;
use axum::{Extension, Json};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::Project;
use cyclelab_formats::api::{Entry, EntryList, Publication, PublishedList, Source, State, Submission};
use cyclelab_machine::{Board, FUNCTION, Task, Value};
use cyclelab_source::{File, Language};
use serde::Deserialize;
use sqlx::AnyConnection;

use super::caller::Caller;
use super::extract::{Path, Query, run_blocking, take_turn};
use super::{Error, Incoming, Result, Shared};
use crate::body;
use crate::store::{entries, group_entries, group_tasks, removal};

const PAGE: u32 = 50;
const PUBLISHED_PAGE: u32 = 25;

#[derive(Deserialize)]
pub(super) struct Listing {
    board: Option<String>,
    before: Option<i64>,
}

#[derive(Deserialize)]
pub(super) struct Cursor {
    before: Option<i64>,
}

pub(super) fn check_publishable(task: &Task) -> Result<()> {
    if task.is_confidential {
        let message = format!("the authors of {} ask that solutions are not published", task.id);
        return Err(Error::forbidden("confidential", message));
    }
    Ok(())
}

fn task_of(entry: &Entry) -> Result<&'static Task> {
    CATALOG.task(&entry.task).map_err(Error::invalid)
}

/// An entry, and whether it is the caller's. A refusal may quote the program, so only its owner sees one.
/// An entry of a group is seen only by its owner and the group's.
async fn visible(db: &mut AnyConnection, caller: &Caller, id: i64) -> Result<(Entry, bool)> {
    let unseen = || Error::not_found(format!("there is no entry {id} that you can see"));
    let (entry, name_id) = entries::find(db, id).await?.ok_or_else(unseen)?;
    if caller.is(name_id) {
        return Ok((entry, true));
    }
    let placement = group_entries::placement(db, id).await?;
    if placement.is_some_and(|it| caller.is(it.owner_id)) {
        Ok((entry, false))
    } else if (entry.state == State::Accepted && placement.is_none()) || caller.is_operator() {
        Ok((Entry { refusal: None, ..entry }, false))
    } else {
        Err(unseen())
    }
}

pub(super) async fn list(
    With(service): Shared,
    caller: Caller,
    Query(listing): Query<Listing>,
) -> Result<Json<EntryList>> {
    let owner = caller.owner()?;
    let usual_board = |id: &str| Board::usual(&CATALOG.board(id)?.problem).map(|board| board.id);
    let board =
        listing.board.as_deref().map(usual_board).transpose().map_err(Error::not_found)?.unwrap_or_default();
    let mut db = service.database.read().await?;
    let mut entries =
        entries::list(&mut db, owner.id, &board, listing.before.unwrap_or(i64::MAX), PAGE + 1).await?;
    let next = cut_to_page(&mut entries, PAGE);
    Ok(Json(EntryList { name: owner.name.clone(), entries, next }))
}

/// A board shows only each name's best, so this is how anyone finds the other published entries.
pub(super) async fn published(
    With(service): Shared,
    Path(id): Path<String>,
    Query(cursor): Query<Cursor>,
) -> Result<Json<PublishedList>> {
    let board = Board::among(&service.boards, &id).map_err(Error::not_found)?;
    let mut db = service.database.read().await?;
    let mut entries =
        entries::published(&mut db, board, cursor.before.unwrap_or(i64::MAX), PUBLISHED_PAGE + 1).await?;
    let next = cut_to_page(&mut entries, PUBLISHED_PAGE);
    Ok(Json(PublishedList { entries, next }))
}

/// Gives the `before` of the next page, if any entries were cut off.
fn cut_to_page(entries: &mut Vec<Entry>, page: u32) -> Option<u64> {
    let has_more = entries.len() > page as usize;
    entries.truncate(page as usize);
    entries.last().filter(|_| has_more).map(|last| last.id)
}

pub(super) async fn show(With(service): Shared, caller: Caller, Path(id): Path<i64>) -> Result<Json<Entry>> {
    Ok(Json(visible(&mut *service.database.read().await?, &caller, id).await?.0))
}

/// The caller's own entry, for them to publish or withdraw.
async fn own(db: &mut AnyConnection, caller: &Caller, id: i64) -> Result<Entry> {
    match visible(db, caller, id).await? {
        (entry, true) => Ok(entry),
        _ => Err(caller.refusal("only its owner's token can publish an entry, or withdraw its source")),
    }
}

pub(super) async fn publish(
    With(service): Shared,
    caller: Caller,
    Path(id): Path<i64>,
    Extension(upload): Incoming,
) -> Result<Json<Entry>> {
    // Others are refused before the body is read. The entry may be gone by the time that it has been.
    own(&mut *service.database.read().await?, &caller, id).await?;
    let Publication { publish } =
        upload.receive(caller.name_id()).await?.json(super::admission::SMALL_BYTES)?;
    let mut db = service.database.write().await?;
    let entry = own(&mut db, &caller, id).await?;
    if publish && group_entries::placement(&mut db, id).await?.is_some() {
        return Err(Error::invalid("an entry of a group cannot be published"));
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
    removal::remove_entry(&mut db, id).await?;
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
    let placement = group_entries::placement(&mut db, id).await?;
    let group_task = match placement {
        Some(placement) => group_tasks::project(&mut db, placement.group_id, placement.task).await?,
        None => None,
    };
    drop(db);
    if !is_own && !placement.is_some_and(|it| caller.is(it.owner_id)) {
        check_publishable(task_of(&entry)?)?;
        if !entry.published || entry.state != State::Accepted {
            return Err(Error::forbidden("private", "its author has not published this entry's source"));
        }
    }
    // The turn comes first, so that the requests which wait for one hold no program in memory.
    let turn = take_turn(&service.source_readers).await?;
    let body = match entries::body(&mut *service.database.read_once().await?, id).await {
        Err(sqlx::Error::RowNotFound) => {
            return Err(Error::not_found(format!("entry {id} has been removed")));
        }
        body => body?,
    };
    run_blocking(turn, move || {
        let submission = body::stored_submission(&body).map_err(Error::internal)?;
        Ok(Json(as_projects(submission, group_task)))
    })
    .await
}

/// Whatever else the source's own setup says, it opens on the board's, or on its group's task.
fn as_projects(submission: Submission, group_task: Option<Project>) -> Source {
    let setup = submission.setup();
    let mut file = File::program("program", submission.program.into_bytes());
    // The text alone tells JSON from source, but only the task says for sure which language the source is in.
    let written = CATALOG.task(&setup.task).ok().map(|task| task.machine.languages[0]);
    let language = written.filter(|_| file.language() != Language::Literal).unwrap_or(file.language());
    file.name += &format!(".{}", language.extension());
    let program = match group_task {
        Some(task) => task.with_program(file),
        None => Project::new(setup, vec![file]),
    };
    let task_file = program.task_file();
    let is_usable = |source: &Project| task_file.is_none_or(|it| it.name != source.entry().name);
    let source = submission.source.filter(is_usable).map(|mut source| {
        let function = Value::Text(source.setup.text(&FUNCTION).to_owned());
        source.setup = program.setup.clone();
        source.setup.set(&FUNCTION, function);
        source.files.retain(|file| task_file.is_none_or(|it| it.name != file.name));
        source.files.extend(task_file.cloned());
        source
    });
    Source { program, source }
}
