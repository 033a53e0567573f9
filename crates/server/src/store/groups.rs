//! Groups, their invitations and their members.

use cyclelab_formats::api::GroupSettings;
use sqlx::{query, query_as, query_scalar};

use super::{Connection, Result, now};

/// A group as it is stored. It holds the invitation, so it is not for members to see.
pub struct StoredGroup {
    pub id: i64,
    pub owner_id: i64,
    pub owner: String,
    pub settings: GroupSettings,
    pub invitation: Option<String>,
}

type Row = (i64, i64, String, String, Option<String>);

macro_rules! rows {
    ($rest:literal) => {
        concat!(
            "SELECT study_groups.id, owner_id, name, settings, invitation
             FROM study_groups JOIN names ON names.id = owner_id ",
            $rest
        )
    };
}

fn read((id, owner_id, owner, settings, invitation): Row) -> Result<StoredGroup> {
    let settings = serde_json::from_str(&settings).map_err(sqlx::Error::decode)?;
    Ok(StoredGroup { id, owner_id, owner, settings, invitation })
}

fn json(settings: &GroupSettings) -> String {
    serde_json::to_string(settings).expect("settings are plain data")
}

pub async fn add(
    db: &mut Connection,
    owner_id: i64,
    settings: &GroupSettings,
    invitation: &str,
) -> Result<i64> {
    let sql = "INSERT INTO study_groups (owner_id, settings, invitation) VALUES ($1, $2, $3) RETURNING id";
    query_scalar(sql).bind(owner_id).bind(json(settings)).bind(invitation).fetch_one(db).await
}

pub async fn find(db: &mut Connection, id: i64) -> Result<Option<StoredGroup>> {
    query_as(rows!("WHERE study_groups.id = $1")).bind(id).fetch_optional(db).await?.map(read).transpose()
}

pub async fn by_invitation(db: &mut Connection, code: &str) -> Result<Option<StoredGroup>> {
    query_as(rows!("WHERE invitation = $1")).bind(code).fetch_optional(db).await?.map(read).transpose()
}

/// The groups that a name owns or has joined, the newest first.
pub async fn of_name(db: &mut Connection, name_id: i64) -> Result<Vec<StoredGroup>> {
    let sql = rows!(
        "WHERE study_groups.id IN (
             SELECT id FROM study_groups WHERE owner_id = $1 UNION SELECT group_id FROM members WHERE name_id = $1
         ) ORDER BY study_groups.id DESC"
    );
    query_as(sql).bind(name_id).fetch_all(db).await?.into_iter().map(read).collect()
}

pub async fn set_settings(db: &mut Connection, id: i64, settings: &GroupSettings) -> Result<()> {
    let sql = "UPDATE study_groups SET settings = $2 WHERE id = $1";
    query(sql).bind(id).bind(json(settings)).execute(db).await.map(drop)
}

/// Gives a group this invitation in place of any that it had. An empty one withdraws it.
pub async fn set_invitation(db: &mut Connection, id: i64, code: &str) -> Result<()> {
    let sql = "UPDATE study_groups SET invitation = NULLIF($2, '') WHERE id = $1";
    query(sql).bind(id).bind(code).execute(db).await.map(drop)
}

/// When a name joined a group. It is `None` if it is no member.
pub async fn joined_at(db: &mut Connection, id: i64, name_id: i64) -> Result<Option<u64>> {
    let sql = "SELECT joined_at FROM members WHERE group_id = $1 AND name_id = $2";
    let time: Option<i64> = query_scalar(sql).bind(id).bind(name_id).fetch_optional(db).await?;
    Ok(time.map(|time| time as u64))
}

pub async fn member_count(db: &mut Connection, id: i64) -> Result<u64> {
    let count: i64 =
        query_scalar("SELECT COUNT(*) FROM members WHERE group_id = $1").bind(id).fetch_one(db).await?;
    Ok(count as u64)
}

/// Each member's id, name and time of joining, in that time's order.
pub async fn members(db: &mut Connection, id: i64) -> Result<Vec<(i64, String, i64)>> {
    let sql = "SELECT name_id, name, joined_at FROM members JOIN names ON names.id = name_id
               WHERE group_id = $1 ORDER BY joined_at, name_id";
    query_as(sql).bind(id).fetch_all(db).await
}

pub async fn join(db: &mut Connection, id: i64, name_id: i64) -> Result<()> {
    let sql = "INSERT INTO members (group_id, name_id, joined_at) VALUES ($1, $2, $3)";
    query(sql).bind(id).bind(name_id).bind(now()).execute(db).await.map(drop)
}
