//! Removes an entry, a task, a member, a group or a name, each with all that belongs to it.

use sqlx::{query, query_as, query_scalar};

use super::groups::{self, StoredGroup};
use super::{Connection, Result, names, scores, turns};

pub async fn remove_entry(db: &mut Connection, id: i64) -> Result<()> {
    let (name_id, bytes): (i64, i64) =
        query_as("SELECT name_id, bytes FROM entries WHERE id = $1").bind(id).fetch_one(&mut *db).await?;
    scores::set(db, id, name_id, &[]).await?;
    names::charge(db, name_id, -bytes).await?;
    query("DELETE FROM entries WHERE id = $1").bind(id).execute(&mut *db).await?;
    turns::leave_if_idle(db, name_id).await
}

/// Removes a group's task, and all that was submitted for it.
pub async fn remove_task(db: &mut Connection, group: &StoredGroup, number: i64) -> Result<()> {
    let sql = "SELECT entry FROM group_entries WHERE group_id = $1 AND task = $2";
    for entry in query_scalar(sql).bind(group.id).bind(number).fetch_all(&mut *db).await? {
        remove_entry(db, entry).await?;
    }
    let sql = "DELETE FROM group_tasks WHERE group_id = $1 AND number = $2 RETURNING bytes";
    let freed: Vec<i64> = query_scalar(sql).bind(group.id).bind(number).fetch_all(&mut *db).await?;
    names::charge(db, group.owner_id, -freed.iter().sum::<i64>()).await
}

/// Removes a member of a group, and all that they submitted to it.
pub async fn remove_member(db: &mut Connection, group_id: i64, name_id: i64) -> Result<()> {
    let sql = "SELECT entry FROM group_entries WHERE group_id = $1 AND name_id = $2";
    for entry in query_scalar(sql).bind(group_id).bind(name_id).fetch_all(&mut *db).await? {
        remove_entry(db, entry).await?;
    }
    let sql = "DELETE FROM members WHERE group_id = $1 AND name_id = $2";
    query(sql).bind(group_id).bind(name_id).execute(db).await.map(drop)
}

/// Removes a group with its tasks, and so with all that was submitted to it.
pub async fn remove_group(db: &mut Connection, group: &StoredGroup) -> Result<()> {
    let sql = "SELECT number FROM group_tasks WHERE group_id = $1";
    for number in query_scalar(sql).bind(group.id).fetch_all(&mut *db).await? {
        remove_task(db, group, number).await?;
    }
    query("DELETE FROM study_groups WHERE id = $1").bind(group.id).execute(db).await.map(drop)
}

/// Removes a name with all its entries, and the groups that it owns. It can then be claimed again.
pub async fn remove_name(db: &mut Connection, id: i64) -> Result<()> {
    for group in groups::of_name(db, id).await?.iter().filter(|group| group.owner_id == id) {
        remove_group(db, group).await?;
    }
    // The worst goes first, so that none of them inherits a record.
    let sql = "SELECT id FROM entries WHERE name_id = $1
               ORDER BY (SELECT COALESCE(MIN(cycles), 0) FROM scores WHERE entry = id) DESC, id DESC";
    for entry in query_scalar(sql).bind(id).fetch_all(&mut *db).await? {
        remove_entry(db, entry).await?;
    }
    query("DELETE FROM names WHERE id = $1").bind(id).execute(db).await.map(drop)
}
