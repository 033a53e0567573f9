//! Claiming a name, and giving one up.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use cyclelab_formats::api::{self, Claim, Identity};
use serde::Deserialize;

use super::admission::SMALL_BYTES;
use super::caller::Caller;
use super::extract::Query;
use super::groups::invited_to;
use super::{Error, Incoming, Result, Shared};
use crate::store::names;
use crate::{naming, random};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Removal {
    name: String,
}

#[derive(Deserialize)]
pub(super) struct Occasion {
    /// The invitation of a group that the name is wanted for, which lifts the limit for one address.
    invitation: Option<String>,
}

/// A claim that brings its own token can be repeated, and succeeds each time.
pub(super) async fn claim(
    State(service): Shared,
    Query(Occasion { invitation }): Query<Occasion>,
    Extension(upload): Incoming,
) -> Result<(StatusCode, Json<Identity>)> {
    if let Some(code) = invitation {
        invited_to(&mut *service.database.glance().await?, &code).await?;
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
            return Err(Error::invalid(format!(
                "this token is for “{}”; each name needs its own",
                owner.name
            )));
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
    Query(removal): Query<Removal>,
) -> Result<StatusCode> {
    let mut db = service.database.write().await?;
    let id =
        names::find(&mut db, &removal.name).await?.ok_or_else(|| Error::not_found("nobody has that name"))?;
    if !caller.is(id) && !caller.is_operator() {
        return Err(caller.refusal("only its own token, or the operator's, can remove a name"));
    }
    names::remove(&mut db, id).await?;
    db.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
