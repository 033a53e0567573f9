//! Claiming a name, and giving one up.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use cyclelab_formats::api::{self, Claim, Identity};
use serde::Deserialize;

use super::admission::SMALL_BYTES;
use super::caller::Caller;
use super::extract::{Named, Query};
use super::groups::invited_to;
use super::{Error, Incoming, Result, Shared};
use crate::store::{names, removal};
use crate::{naming, random};

#[derive(Deserialize)]
pub(super) struct ClaimQuery {
    /// The invitation of a group that the name is wanted for, which lifts the limit for one address.
    invitation: Option<String>,
}

/// A claim that brings its own token can be repeated, and succeeds each time.
pub(super) async fn claim(
    State(service): Shared,
    Query(ClaimQuery { invitation }): Query<ClaimQuery>,
    Extension(upload): Incoming,
) -> Result<(StatusCode, Json<Identity>)> {
    if let Some(code) = invitation {
        invited_to(&mut *service.database.read_once().await?, &code).await?;
    }
    let Claim { name, token } = upload.receive(None).await?.json(SMALL_BYTES)?;
    let name = naming::name(&name).map_err(Error::invalid)?;
    let token = token.map_or_else(random::token, Ok).map_err(Error::internal)?;
    if !api::is_new_token(&token) {
        return Err(Error::invalid("`token` must be `cyclelab_` and then 64 random hexadecimal digits"));
    }
    let mut db = service.database.write().await?;
    if let Some(owner) = names::by_token(&mut db, &token).await? {
        if naming::skeleton(&owner.name) != naming::skeleton(&name) {
            let message = format!("this token is for “{}”; each name needs its own", owner.name);
            return Err(Error::invalid(message));
        }
        return Ok((StatusCode::OK, Json(Identity { name: owner.name, token })));
    }
    if names::claim(&mut db, &name, &token).await?.is_none() {
        let message =
            format!("the name “{name}” is taken, or one that looks like it. If it is yours, give its token");
        return Err(Error::new(StatusCode::CONFLICT, "name-taken", message));
    }
    db.commit().await?;
    Ok((StatusCode::CREATED, Json(Identity { name, token })))
}

pub(super) async fn remove(
    State(service): Shared,
    caller: Caller,
    Query(Named { name }): Query<Named>,
) -> Result<StatusCode> {
    let mut db = service.database.write().await?;
    let id = names::find(&mut db, &name).await?.ok_or_else(|| Error::not_found("nobody has that name"))?;
    if !caller.is(id) && !caller.is_operator() {
        return Err(caller.refusal("only its own token, or the operator's, can remove a name"));
    }
    removal::remove_name(&mut db, id).await?;
    db.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
