//! Short links. An id is a hash of what it holds, so a link can never change.

use sha2::{Digest, Sha256};
use sqlx::{query, query_scalar};

use super::{Connection, Result, now};

/// 96 bits: too many to guess, or to find another link for.
const ID_BYTES: usize = 12;
/// What a link counts as against the quota, however short it is.
const MIN_BYTES: usize = 4096;

pub enum Found {
    Link(String),
    Removed,
    Nothing,
}

pub fn id_of(link: &str) -> String {
    hex::encode(&Sha256::digest(link)[..ID_BYTES])
}

pub async fn find(db: &mut Connection, id: &str) -> Result<Found> {
    if !id.bytes().all(|byte| byte.is_ascii_hexdigit()) {
        return Ok(Found::Nothing);
    }
    let row: Option<Option<String>> =
        query_scalar("SELECT link FROM links WHERE id = $1").bind(id).fetch_optional(db).await?;
    Ok(row.map_or(Found::Nothing, |link| link.map_or(Found::Removed, Found::Link)))
}

/// Gives false if all the links together would then take more than `quota` bytes.
pub async fn add(db: &mut Connection, link: &str, quota: u64) -> Result<bool> {
    let sql = "SELECT CAST(COALESCE(SUM(bytes), 0) AS BIGINT) FROM links";
    let used: i64 = query_scalar(sql).fetch_one(&mut *db).await?;
    let bytes = link.len().max(MIN_BYTES) as i64;
    if (used + bytes) as u64 > quota {
        return Ok(false);
    }
    let sql = "INSERT INTO links (id, bytes, created_at, link) VALUES ($1, $2, $3, $4)";
    query(sql).bind(id_of(link)).bind(bytes).bind(now()).bind(link).execute(db).await.map(|_| true)
}

pub async fn remove(db: &mut Connection, id: &str) -> Result<()> {
    query("UPDATE links SET link = NULL, bytes = 0 WHERE id = $1").bind(id).execute(db).await.map(drop)
}
