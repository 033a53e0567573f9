//! The entries that are waiting to be checked, shared by all the servers on a database.
//!
//! A worker holds an entry for a few seconds at a time. If its server dies, the hold runs out, and
//! another worker takes the entry. Only the last to take it can give the verdict.

use std::time::Duration;

use cyclelab_run::CHECKER_VERSION;
use sqlx::{query, query_as, query_scalar};

use super::{Connection, Result, now, turns};

pub const HOLD: Duration = Duration::from_secs(6);

/// A worker's claim on an entry of the queue.
#[derive(Clone, Copy)]
pub struct Hold {
    pub entry: i64,
    pub is_recheck: bool,
    holder: i64,
}

impl Hold {
    /// The hold on an entry that no worker has ever taken.
    pub(super) fn nobodys(entry: i64) -> Self {
        Self { entry, is_recheck: false, holder: 0 }
    }
}

pub(super) async fn add(db: &mut Connection, entry: i64, name_id: i64, is_heavy: bool) -> Result<()> {
    let sql = "INSERT INTO queue (entry, name_id, is_recheck, is_heavy, checker) VALUES ($1, $2, 0, $3, $4)";
    let insert = query(sql).bind(entry).bind(name_id).bind(i64::from(is_heavy));
    insert.bind(i64::from(CHECKER_VERSION)).execute(&mut *db).await?;
    turns::join(db, name_id).await
}

/// Takes off an entry that has its verdict, which ends its name's turn. It gives false if the hold is lost.
pub(super) async fn finish(db: &mut Connection, hold: Hold) -> Result<bool> {
    let sql = "DELETE FROM queue WHERE entry = $1 AND holder = $2 RETURNING name_id";
    match query_scalar(sql).bind(hold.entry).bind(hold.holder).fetch_all(&mut *db).await?.pop() {
        Some(name_id) => turns::send_back(db, name_id).await.map(|()| true),
        None => Ok(false),
    }
}

/// Queues what an older checker judged, behind all new entries, and gives how many that was.
pub async fn add_outdated(db: &mut Connection) -> Result<u64> {
    let sql = "INSERT INTO queue (entry, is_recheck, is_heavy, checker)
               SELECT id, 1, is_heavy, $1 FROM entries WHERE checker < $1
               ON CONFLICT DO NOTHING";
    Ok(query(sql).bind(i64::from(CHECKER_VERSION)).execute(db).await?.rows_affected())
}

/// Takes the oldest entry of the name whose turn it is, or failing that, the oldest of those that take
/// no turn. `holder` is a key that no other worker has.
pub async fn take(db: &mut Connection, holder: i64, takes_heavy: bool) -> Result<Option<Hold>> {
    let sql = "UPDATE queue SET holder = $1, held_until = $2
               WHERE entry = COALESCE(
                   (SELECT oldest FROM (
                        SELECT turn, (SELECT entry FROM queue
                                      WHERE name_id = names.id AND held_until <= $3 AND is_heavy <= $4 AND checker <= $5
                                      ORDER BY entry LIMIT 1) AS oldest
                        FROM names WHERE turn IS NOT NULL
                    ) AS waiting WHERE oldest IS NOT NULL ORDER BY turn LIMIT 1),
                   (SELECT entry FROM queue WHERE held_until <= $3 AND is_heavy <= $4 AND checker <= $5
                    ORDER BY is_recheck, entry LIMIT 1))
               RETURNING entry, name_id, is_recheck";
    let update = query_as(sql).bind(holder).bind(now() + HOLD.as_millis() as i64).bind(now());
    let taken: Option<(i64, i64, i64)> =
        update.bind(i64::from(takes_heavy)).bind(i64::from(CHECKER_VERSION)).fetch_all(&mut *db).await?.pop();
    let Some((entry, name_id, is_recheck)) = taken else { return Ok(None) };
    turns::send_back(db, name_id).await?;
    Ok(Some(Hold { entry, is_recheck: is_recheck != 0, holder }))
}

/// Makes a hold last for `time` from now. It gives false if the entry has been deleted, or taken by another.
pub async fn keep(db: &mut Connection, hold: Hold, time: Duration) -> Result<bool> {
    let sql = "UPDATE queue SET held_until = $3 WHERE entry = $1 AND holder = $2";
    let update = query(sql).bind(hold.entry).bind(hold.holder).bind(now() + time.as_millis() as i64);
    Ok(update.execute(db).await?.rows_affected() > 0)
}

/// Notes that a checker has died on an entry, and gives how many have.
pub async fn count_crash(db: &mut Connection, entry: i64) -> Result<i64> {
    let sql = "UPDATE queue SET crashes = crashes + 1 WHERE entry = $1 RETURNING crashes";
    Ok(query_scalar(sql).bind(entry).fetch_all(db).await?.pop().unwrap_or(0))
}

/// How many new entries are waiting.
pub async fn length(db: &mut Connection) -> Result<u64> {
    let sql = "SELECT COUNT(*) FROM queue WHERE is_recheck = 0";
    query_scalar(sql).fetch_one(db).await.map(|count: i64| count as u64)
}

/// How many of those are a name's.
pub async fn length_for(db: &mut Connection, name_id: i64) -> Result<u64> {
    let sql = "SELECT COUNT(*) FROM entries WHERE name_id = $1 AND checker IS NULL";
    query_scalar(sql).bind(name_id).fetch_one(db).await.map(|count: i64| count as u64)
}
