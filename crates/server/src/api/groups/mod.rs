//! Groups: who may see one, and what its owner can do to it. To anyone outside, a group does not exist.

mod csv;
mod invitations;
mod roster;
mod tasks;

use std::sync::Arc;

use axum::extract::State;
use axum::http::StatusCode;
use axum::routing::{delete, get, post};
use axum::{Extension, Json, Router};
use cyclelab_formats::api::{Group, GroupList, GroupSettings, GroupStanding};
pub(super) use invitations::invited_to;
use sqlx::AnyConnection;

use super::admission::SMALL_BYTES;
use super::caller::{Caller, unknown_token};
use super::extract::Path;
use super::{Error, Incoming, Result, Shared};
use crate::service::Service;
use crate::store::groups::{self, StoredGroup};
use crate::store::{group_entries, group_tasks, names, now, removal};
use crate::{naming, random};

/// The most groups that one name may own and have joined, together.
const MAX_GROUPS: usize = 50;
/// The latest time that a group may name, which is the end of the year 2999.
const LATEST_TIME: u64 = 32_503_680_000_000;

pub(super) fn routes() -> Router<Arc<Service>> {
    Router::new()
        .route("/groups", post(create).get(list))
        .route("/groups/{id}", get(show).put(change).delete(remove))
        .route("/groups/{id}/invitation", post(invitations::renew).delete(invitations::withdraw))
        .route("/groups/{id}/tasks", post(tasks::add))
        .route("/groups/{id}/tasks/{number}", delete(tasks::remove))
        .route("/groups/{id}/tasks/{number}/entries", post(tasks::submit))
        .route("/groups/{id}/roster", get(roster::show).delete(roster::remove_member))
        .route("/groups/{id}/roster.csv", get(roster::download))
        .route("/invitations/{code}", get(invitations::show).post(invitations::join))
}

/// A group, with the caller's part in it.
struct Access {
    group: StoredGroup,
    name_id: i64,
    /// When the caller joined. It is `None` for the owner.
    joined_at: Option<u64>,
}

impl Access {
    /// Fails unless the caller owns the group, or has joined it.
    async fn of(db: &mut AnyConnection, caller: &Caller, id: i64) -> Result<Self> {
        let name_id = caller.owner()?.id;
        let joined_at = groups::joined_at(db, id, name_id).await?;
        let group =
            groups::find(db, id).await?.filter(|group| group.owner_id == name_id || joined_at.is_some());
        let group =
            group.ok_or_else(|| Error::not_found(format!("there is no group {id} that you can see")))?;
        Ok(Self { group, name_id, joined_at })
    }

    /// Fails unless the caller owns the group.
    async fn of_owner(db: &mut AnyConnection, caller: &Caller, id: i64) -> Result<Self> {
        let access = Self::of(db, caller, id).await?;
        if access.joined_at.is_some() {
            return Err(caller.refusal("only the group's owner can do that"));
        }
        Ok(access)
    }

    fn is_before_start(&self, now: u64) -> bool {
        self.joined_at.is_some() && self.group.settings.starts_at.is_some_and(|start| now < start)
    }

    fn ends_at(&self) -> Option<u64> {
        self.group.settings.ends_at(self.joined_at?)
    }

    /// The group as the caller may see it, without its boards.
    async fn outline(&self, db: &mut AnyConnection) -> Result<Group> {
        let (StoredGroup { id, owner, settings, invitation, .. }, now) = (&self.group, now() as u64);
        let is_owner = self.joined_at.is_none();
        let mut tasks =
            if self.is_before_start(now) { Vec::new() } else { group_tasks::list(db, *id).await? };
        let is_hidden =
            !is_owner && settings.hides_boards && settings.deadline.is_none_or(|deadline| now < deadline);
        tasks.iter_mut().for_each(|task| task.is_board_hidden = is_hidden);
        Ok(Group {
            id: *id as u64,
            owner: owner.clone(),
            settings: settings.clone(),
            is_owner,
            invitation: invitation.clone().filter(|_| is_owner),
            now,
            ends_at: self.ends_at(),
            members: groups::member_count(db, *id).await?,
            tasks,
        })
    }

    /// The group as the caller may see it.
    async fn view(&self, db: &mut AnyConnection) -> Result<Group> {
        let mut group = self.outline(db).await?;
        for task in &mut group.tasks {
            let standings = group_entries::board(db, self.group.id, task.number).await?.into_iter();
            let shown = standings.filter_map(|(name_id, standing)| match task.is_board_hidden {
                true => (name_id == self.name_id).then_some(GroupStanding { rank: None, ..standing }),
                false => Some(standing),
            });
            task.board = shown.collect();
        }
        Ok(group)
    }
}

/// Ends a change to a group, and answers with the group as it then is.
async fn commit_and_view(
    mut db: sqlx::Transaction<'_, sqlx::Any>,
    caller: &Caller,
    id: i64,
) -> Result<Json<Group>> {
    let group = Access::of(&mut db, caller, id).await?.view(&mut db).await?;
    db.commit().await?;
    Ok(Json(group))
}

fn vet(mut settings: GroupSettings) -> Result<GroupSettings> {
    settings.title = naming::title(&settings.title).map_err(Error::invalid)?;
    let GroupSettings { title, starts_at, deadline, minutes, .. } = &settings;
    Err(Error::invalid(if title.is_empty() {
        "a group needs a title"
    } else if starts_at.max(deadline) > &Some(LATEST_TIME) {
        "a time is in milliseconds since 1970, and before the year 3000"
    } else if starts_at.zip(*deadline).is_some_and(|(start, deadline)| deadline <= start) {
        "the deadline must come after the start"
    } else if *minutes == Some(0) {
        "a time limit is at least 1 minute"
    } else {
        return Ok(settings);
    }))
}

/// Fails if a name has gone, or can be in no more groups.
async fn check_group_count(db: &mut AnyConnection, name_id: i64) -> Result<()> {
    names::stored_bytes(db, name_id).await?.ok_or_else(unknown_token)?;
    if groups::of_name(db, name_id).await?.len() >= MAX_GROUPS {
        return Err(Error::invalid(format!("a name can be in at most {MAX_GROUPS} groups")));
    }
    Ok(())
}

async fn create(
    State(service): Shared,
    caller: Caller,
    Extension(upload): Incoming,
) -> Result<(StatusCode, Json<Group>)> {
    let owner_id = caller.owner()?.id;
    let settings = vet(upload.receive(Some(owner_id)).await?.json(SMALL_BYTES)?)?;
    let mut db = service.database.write().await?;
    check_group_count(&mut db, owner_id).await?;
    let id =
        groups::add(&mut db, owner_id, &settings, &random::invitation().map_err(Error::internal)?).await?;
    Ok((StatusCode::CREATED, commit_and_view(db, &caller, id).await?))
}

async fn list(State(service): Shared, caller: Caller) -> Result<Json<GroupList>> {
    let name_id = caller.owner()?.id;
    let (mut db, mut outlines) = (service.database.read().await?, Vec::new());
    for group in groups::of_name(&mut db, name_id).await? {
        let joined_at = groups::joined_at(&mut db, group.id, name_id).await?;
        outlines.push(Access { group, name_id, joined_at }.outline(&mut db).await?);
    }
    Ok(Json(GroupList { groups: outlines }))
}

async fn show(State(service): Shared, caller: Caller, Path(id): Path<i64>) -> Result<Json<Group>> {
    let mut db = service.database.read().await?;
    Access::of(&mut db, &caller, id).await?.view(&mut db).await.map(Json)
}

async fn change(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<i64>,
    Extension(upload): Incoming,
) -> Result<Json<Group>> {
    Access::of_owner(&mut *service.database.read().await?, &caller, id).await?;
    let settings = vet(upload.receive(caller.name_id()).await?.json(SMALL_BYTES)?)?;
    let mut db = service.database.write().await?;
    groups::set_settings(&mut db, id, &settings).await?;
    commit_and_view(db, &caller, id).await
}

async fn remove(State(service): Shared, caller: Caller, Path(id): Path<i64>) -> Result<StatusCode> {
    let mut db = service.database.write().await?;
    let group = match groups::find(&mut db, id).await?.filter(|_| caller.is_operator()) {
        Some(group) => group,
        None => Access::of_owner(&mut db, &caller, id).await?.group,
    };
    removal::remove_group(&mut db, &group).await?;
    db.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
