//! Short links. One holds only what its maker sent, and knows nothing of entries or names.

use std::time::Duration;

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use cyclelab_formats::api::{LongLink, MAX_SENT_BYTES, ShortLink};
use cyclelab_formats::link::{self, LinkError, MAX_UNPACKED_BYTES};

use super::caller::Caller;
use super::extract::{Path, run_blocking, take_turn};
use super::upload::Sent;
use super::{Error, Incoming, Result, Shared};
use crate::store::links::{self, Found};

const MAX_LINK_BYTES: usize = 2 << 20;

fn removed() -> Error {
    Error::new(StatusCode::GONE, "removed", "the server's operator has removed this link")
}

/// Written afresh, so that what is kept is a link and nothing more.
fn vet(sent: &Sent) -> Result<String> {
    let LongLink { link } = sent.json(MAX_SENT_BYTES)?;
    let link = link::decode_annotated(&link)
        .and_then(|(project, annotations)| link::encode_annotated(&project, annotations));
    match link {
        Ok(link) if link.len() > MAX_LINK_BYTES => Err(Error::too_large("the link", MAX_LINK_BYTES)),
        Err(LinkError::TooLarge) => Err(Error::too_large("the link, unpacked,", MAX_UNPACKED_BYTES)),
        other => other.map_err(|error| Error::invalid(error.to_string())),
    }
}

pub(super) async fn shorten(
    State(service): Shared,
    Extension(upload): Incoming,
) -> Result<(StatusCode, Json<ShortLink>)> {
    let sent = upload.receive(None).await?;
    // The body is kept to the end, so that its reservation covers the link that was made from it.
    let (link, _sent) =
        run_blocking(take_turn(&service.unpackers).await?, move || Ok((vet(&sent)?, sent))).await?;
    let (id, mut db) = (links::id_of(&link), service.database.write().await?);
    let status = match links::find(&mut db, &id).await? {
        Found::Link(_) => StatusCode::OK,
        Found::Removed => return Err(removed()),
        Found::Nothing if links::add(&mut db, &link, service.settings.link_quota).await? => {
            StatusCode::CREATED
        }
        Found::Nothing => {
            let message = "this server has no room for more short links; use the long one";
            return Err(Error::new(StatusCode::INSUFFICIENT_STORAGE, "quota", message)
                .retry_after(Duration::from_secs(86_400)));
        }
    };
    db.commit().await?;
    Ok((status, Json(ShortLink { id })))
}

fn kept(found: Found) -> Result<String> {
    match found {
        Found::Link(link) => Ok(link),
        Found::Removed => Err(removed()),
        Found::Nothing => {
            Err(Error::not_found("this server has no such link. Is it cut off, or from another server?"))
        }
    }
}

pub(super) async fn show(State(service): Shared, Path(id): Path<String>) -> Result<Json<LongLink>> {
    let found = links::find(&mut *service.database.read().await?, &id.to_ascii_lowercase()).await?;
    Ok(Json(LongLink { link: kept(found)? }))
}

pub(super) async fn remove(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<String>,
) -> Result<StatusCode> {
    if !caller.is_operator() {
        return Err(caller.refusal("only the operator's token can remove a link"));
    }
    let (id, mut db) = (id.to_ascii_lowercase(), service.database.write().await?);
    kept(links::find(&mut db, &id).await?)?;
    links::remove(&mut db, &id).await?;
    db.commit().await?;
    Ok(StatusCode::NO_CONTENT)
}
