//! The one place where scores change, which keeps the standings, bands and records in step with them.

use sqlx::{query, query_as, query_scalar};

use super::{Connection, Result, bands, records};

/// Gives an entry exactly these scores, each a board and its cycles.
pub(super) async fn set(
    db: &mut Connection,
    entry: i64,
    name_id: i64,
    scores: &[(String, i64)],
) -> Result<()> {
    let sql = "SELECT board, cycles FROM scores WHERE entry = $1";
    let old: Vec<(String, i64)> = query_as(sql).bind(entry).fetch_all(&mut *db).await?;
    for (board, _) in old.iter().filter(|score| !scores.contains(score)) {
        let sql = "DELETE FROM scores WHERE entry = $1 AND board = $2";
        query(sql).bind(entry).bind(board).execute(&mut *db).await?;
        records::remove(db, board, entry).await?;
        update_standing(db, board, name_id).await?;
    }
    for (board, cycles) in scores.iter().filter(|score| !old.contains(score)) {
        let sql = "INSERT INTO scores (entry, board, name_id, cycles) VALUES ($1, $2, $3, $4)";
        query(sql).bind(entry).bind(board).bind(name_id).bind(cycles).execute(&mut *db).await?;
        // A score that an earlier one of the name's matches is neither its best nor a record.
        let sql = "SELECT 1 FROM standings WHERE board = $1 AND name_id = $2 AND cycles <= $3 AND entry < $4";
        let matching = query(sql).bind(board).bind(name_id).bind(cycles).bind(entry);
        if matching.fetch_optional(&mut *db).await?.is_none() {
            records::add(db, board, entry, *cycles).await?;
            update_standing(db, board, name_id).await?;
        }
    }
    Ok(())
}

/// Makes a name's standing its best score, the earlier of any that tie.
async fn update_standing(db: &mut Connection, board: &str, name_id: i64) -> Result<()> {
    let sql = "DELETE FROM standings WHERE board = $1 AND name_id = $2 RETURNING cycles";
    let old: Option<i64> = query_scalar(sql).bind(board).bind(name_id).fetch_all(&mut *db).await?.pop();
    let sql = "INSERT INTO standings (board, name_id, cycles, entry)
               SELECT board, name_id, cycles, entry FROM scores WHERE board = $1 AND name_id = $2
               ORDER BY cycles, entry LIMIT 1
               RETURNING cycles";
    let new: Option<i64> = query_scalar(sql).bind(board).bind(name_id).fetch_all(&mut *db).await?.pop();
    if old.map(bands::lowest) != new.map(bands::lowest) {
        for (cycles, change) in old.map(|old| (old, -1)).into_iter().chain(new.map(|new| (new, 1))) {
            bands::count(db, board, cycles, change).await?;
        }
    }
    Ok(())
}
