//! Names, and the hashes of their tokens. A token is 256 random bits, so a slow hash would add nothing.

use sha2::{Digest, Sha256};
use sqlx::{query, query_as, query_scalar};

use super::{Connection, Result, entries, groups};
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
    let row = query_as("SELECT id, name FROM names WHERE token_hash = $1")
        .bind(hash(token))
        .fetch_optional(db)
        .await?;
    Ok(row.map(|(id, name)| Owner { id, name }))
}

pub async fn find(db: &mut Connection, name: &str) -> Result<Option<i64>> {
    query_scalar("SELECT id FROM names WHERE skeleton = $1").bind(skeleton(name)).fetch_optional(db).await
}

/// The size of a name's submissions, or `None` if it has been removed.
pub async fn stored_bytes(db: &mut Connection, id: i64) -> Result<Option<i64>> {
    query_scalar("SELECT stored_bytes FROM names WHERE id = $1").bind(id).fetch_optional(db).await
}

/// With all its entries, and the groups that it owns. The name can then be claimed again.
pub async fn remove(db: &mut Connection, id: i64) -> Result<()> {
    for group in groups::of_name(db, id).await?.iter().filter(|group| group.owner_id == id) {
        groups::remove(db, group).await?;
    }
    // The worst goes first, so that none of them inherits a record.
    let sql = "SELECT id FROM entries WHERE name_id = $1
               ORDER BY (SELECT COALESCE(MIN(cycles), 0) FROM scores WHERE entry = id) DESC, id DESC";
    for entry in query_scalar(sql).bind(id).fetch_all(&mut *db).await? {
        entries::remove(db, entry).await?;
    }
    query("DELETE FROM names WHERE id = $1").bind(id).execute(db).await.map(drop)
}
