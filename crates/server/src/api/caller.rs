//! Who sent a request, by its bearer token.

use std::sync::Arc;

use axum::extract::FromRequestParts;
use axum::http::StatusCode;
use axum::http::header::AUTHORIZATION;
use axum::http::request::Parts;

use super::{Error, Result};
use crate::service::Service;
use crate::store::names::{self, Owner};

pub(super) enum Caller {
    Anyone,
    Owner(Owner),
    Operator,
}

pub(super) fn unknown_token() -> Error {
    Error::new(StatusCode::UNAUTHORIZED, "unknown-token", "this server does not know that token")
}

impl FromRequestParts<Arc<Service>> for Caller {
    type Rejection = Error;

    async fn from_request_parts(parts: &mut Parts, service: &Arc<Service>) -> Result<Self> {
        let Some(header) = parts.headers.get(AUTHORIZATION) else { return Ok(Self::Anyone) };
        let (scheme, token) =
            header.to_str().ok().and_then(|header| header.split_once(' ')).unwrap_or_default();
        if !scheme.eq_ignore_ascii_case("bearer") {
            return Err(unknown_token());
        }
        // Comparing hashes takes a time that tells nothing of the token.
        if service.settings.operator_token.as_deref().map(names::hash) == Some(names::hash(token.trim())) {
            return Ok(Self::Operator);
        }
        let owner = names::by_token(&mut *service.database.read_once().await?, token.trim()).await?;
        owner.map(Self::Owner).ok_or_else(unknown_token)
    }
}

impl Caller {
    pub fn name_id(&self) -> Option<i64> {
        if let Self::Owner(owner) = self { Some(owner.id) } else { None }
    }

    pub fn is(&self, name_id: i64) -> bool {
        self.name_id() == Some(name_id)
    }

    pub fn is_operator(&self) -> bool {
        matches!(self, Self::Operator)
    }

    /// The caller's name. It fails for a caller who has none, such as the operator.
    pub fn owner(&self) -> Result<&Owner> {
        match self {
            Self::Owner(owner) => Ok(owner),
            _ => Err(self.refusal("this needs the token of a name")),
        }
    }

    /// The error for something that this caller may not do. `rule` says who may.
    pub fn refusal(&self, rule: &str) -> Error {
        match self {
            Self::Anyone => Error::new(
                StatusCode::UNAUTHORIZED,
                "no-token",
                format!("{rule}; send it as `Authorization: Bearer TOKEN`"),
            ),
            _ => Error::forbidden("not-yours", rule),
        }
    }
}
