//! Claiming a name, and giving one up.

use axum::Json;
use axum::extract::State;
use axum::http::StatusCode;
use cyclelab_formats::api::{Claim, Identity};

use super::caller::Caller;
use super::extract::{Query, Sent};
use super::{Error, Result, Shared};
use crate::store::names;
use crate::{naming, random};

pub(super) async fn claim(State(service): Shared, sent: Sent) -> Result<(StatusCode, Json<Identity>)> {
    let name =
        naming::name(&sent.json::<Claim>(super::admission::SMALL_BYTES)?.name).map_err(Error::invalid)?;
    let (token, mut db) = (random::token().map_err(Error::internal)?, service.database.write().await?);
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
    Query(claim): Query<Claim>,
) -> Result<StatusCode> {
    let mut db = service.database.write().await?;
    let id =
        names::find(&mut db, &claim.name).await?.ok_or_else(|| Error::not_found("nobody has that name"))?;
    if !caller.is(id) && !caller.is_operator() {
        return Err(caller.refusal("only its own token, or the operator's, can remove a name"));
    }
    names::remove(&mut db, id).await?;
    db.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
