//! What only a group's owner sees: its members, and all that they have submitted.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use axum::http::header::{CONTENT_DISPOSITION, CONTENT_TYPE};
use axum::response::IntoResponse;
use cyclelab_formats::api::Roster;

use super::{Access, csv};
use crate::api::caller::Caller;
use crate::api::extract::{Named, Path, Query};
use crate::api::{Error, Result, Shared};
use crate::store::{group_entries, groups, names, removal};

pub(super) async fn show(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<Json<Roster>> {
    let mut db = service.database.read().await?;
    Access::of_owner(&mut db, &caller, id).await?;
    Ok(Json(group_entries::roster(&mut db, id).await?))
}

pub(super) async fn download(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<i64>,
) -> Result<impl IntoResponse> {
    let mut db = service.database.read().await?;
    let group = Access::of_owner(&mut db, &caller, id).await?.view(&mut db).await?;
    let text = csv::write(&group, &group_entries::roster(&mut db, id).await?).map_err(Error::internal)?;
    Ok((
        [(CONTENT_TYPE, "text/csv; charset=utf-8"), (CONTENT_DISPOSITION, "attachment; filename=roster.csv")],
        text,
    ))
}

pub(super) async fn remove_member(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<i64>,
    Query(Named { name }): Query<Named>,
) -> Result<StatusCode> {
    let mut db = service.database.write().await?;
    Access::of_owner(&mut db, &caller, id).await?;
    let no_member = || Error::not_found("the group has no member of that name");
    let name_id = names::find(&mut db, &name).await?.ok_or_else(no_member)?;
    groups::joined_at(&mut db, id, name_id).await?.ok_or_else(no_member)?;
    removal::remove_member(&mut db, id, name_id).await?;
    db.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
