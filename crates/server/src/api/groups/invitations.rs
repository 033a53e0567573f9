//! A group's one invitation, and joining by it.

use axum::Json;
use axum::extract::State;
use cyclelab_formats::api::{Group, Invitation, JOINING_NOTICE};
use sqlx::AnyConnection;

use super::{Access, check_group_count, commit_and_view};
use crate::api::caller::Caller;
use crate::api::extract::Path;
use crate::api::{Error, Result, Shared};
use crate::random;
use crate::store::groups::{self, StoredGroup};

const MAX_MEMBERS: u64 = 500;

/// The group that an invitation is to.
pub(in crate::api) async fn invited_to(db: &mut AnyConnection, code: &str) -> Result<StoredGroup> {
    // Anything else could be text that the database refuses to compare.
    let is_code = code.bytes().all(|byte| byte.is_ascii_alphanumeric());
    let group = if is_code { groups::by_invitation(db, code).await? } else { None };
    group.ok_or_else(|| {
        Error::not_found("this invitation has been withdrawn, or is cut off; ask for a new link")
    })
}

pub(super) async fn show(State(service): Shared, Path(code): Path<String>) -> Result<Json<Invitation>> {
    let StoredGroup { id, owner, settings, .. } =
        invited_to(&mut *service.database.read_once().await?, &code).await?;
    Ok(Json(Invitation { group: id as u64, owner, settings, notice: JOINING_NOTICE.to_owned() }))
}

/// Joining again changes nothing, and so does not start a member's time afresh.
pub(super) async fn join(
    State(service): Shared,
    caller: Caller,
    Path(code): Path<String>,
) -> Result<Json<Group>> {
    let name_id = caller.owner()?.id;
    let mut db = service.database.write().await?;
    let group = invited_to(&mut db, &code).await?;
    if group.owner_id != name_id && groups::joined_at(&mut db, group.id, name_id).await?.is_none() {
        check_group_count(&mut db, name_id).await?;
        if groups::member_count(&mut db, group.id).await? >= MAX_MEMBERS {
            return Err(Error::invalid(format!("this group is full: it has {MAX_MEMBERS} members")));
        }
        groups::join(&mut db, group.id, name_id).await?;
    }
    commit_and_view(db, &caller, group.id).await
}

pub(super) async fn renew(service: Shared, caller: Caller, Path(id): Path<i64>) -> Result<Json<Group>> {
    set(service, &caller, id, &random::invitation().map_err(Error::internal)?).await
}

pub(super) async fn withdraw(service: Shared, caller: Caller, Path(id): Path<i64>) -> Result<Json<Group>> {
    set(service, &caller, id, "").await
}

async fn set(State(service): Shared, caller: &Caller, id: i64, code: &str) -> Result<Json<Group>> {
    let mut db = service.database.write().await?;
    Access::of_owner(&mut db, caller, id).await?;
    groups::set_invitation(&mut db, id, code).await?;
    commit_and_view(db, caller, id).await
}
