//! Names, and the hashes of their tokens. A token is 256 random bits, so a slow hash would add nothing.

use sha2::{Digest, Sha256};
use sqlx::{query, query_as, query_scalar};

use super::{Connection, Result};
use crate::naming::skeleton;

#[derive(Clone)]
pub struct Owner {
    pub id: i64,
    pub name: String,
}

pub fn hash(token: &str) -> Vec<u8> {
    Sha256::digest(token).to_vec()
}

/// Gives `None` if the name is taken, or one that looks like it.
pub async fn claim(db: &mut Connection, name: &str, token: &str) -> Result<Option<i64>> {
    let sql = "INSERT INTO names (name, skeleton, token_hash) VALUES ($1, $2, $3)
               ON CONFLICT (skeleton) DO NOTHING RETURNING id";
    Ok(query_scalar(sql).bind(name).bind(skeleton(name)).bind(hash(token)).fetch_all(db).await?.pop())
}

pub async fn by_token(db: &mut Connection, token: &str) -> Result<Option<Owner>> {
    let sql = "SELECT id, name FROM names WHERE token_hash = $1";
    let row = query_as(sql).bind(hash(token)).fetch_optional(db).await?;
    Ok(row.map(|(id, name)| Owner { id, name }))
}

pub async fn find(db: &mut Connection, name: &str) -> Result<Option<i64>> {
    query_scalar("SELECT id FROM names WHERE skeleton = $1").bind(skeleton(name)).fetch_optional(db).await
}

/// The size of a name's submissions, or `None` if it has been removed.
pub async fn stored_bytes(db: &mut Connection, id: i64) -> Result<Option<i64>> {
    query_scalar("SELECT stored_bytes FROM names WHERE id = $1").bind(id).fetch_optional(db).await
}

/// Adds `bytes`, which may be negative, to what a name has stored.
pub(super) async fn charge(db: &mut Connection, name_id: i64, bytes: i64) -> Result<()> {
    let sql = "UPDATE names SET stored_bytes = stored_bytes + $2 WHERE id = $1";
    query(sql).bind(name_id).bind(bytes).execute(db).await.map(drop)
}
