//! What has been submitted to groups, and the boards and rosters that follow from it.

use std::collections::{BTreeMap, BTreeSet};

use cyclelab_formats::api::{GroupStanding, Member, MemberEntry, Roster, State};
use sqlx::{query, query_as, query_scalar};

use super::{Connection, Result, groups};
use crate::checker::Finding;

/// How many other members are named beside an entry that is the same as theirs.
const MAX_SAME_NAMES: usize = 5;

/// Where in a group an entry was submitted.
#[derive(Clone, Copy)]
pub struct Placement {
    pub group_id: i64,
    pub task: i64,
    pub owner_id: i64,
}

pub async fn add(db: &mut Connection, entry: i64, name_id: i64, placement: Placement) -> Result<()> {
    let sql = "INSERT INTO group_entries (entry, group_id, task, name_id) VALUES ($1, $2, $3, $4)";
    let Placement { group_id, task, .. } = placement;
    query(sql).bind(entry).bind(group_id).bind(task).bind(name_id).execute(db).await.map(drop)
}

/// It is `None` for an entry of a shared board.
pub async fn placement(db: &mut Connection, entry: i64) -> Result<Option<Placement>> {
    let sql = "SELECT group_id, task, owner_id FROM group_entries JOIN study_groups ON id = group_id WHERE entry = $1";
    let row = query_as(sql).bind(entry).fetch_optional(db).await?;
    Ok(row.map(|(group_id, task, owner_id)| Placement { group_id, task, owner_id }))
}

/// Notes an entry's score, if it is a group's.
pub(super) async fn settle(db: &mut Connection, entry: i64, finding: &Finding) -> Result<()> {
    let sql =
        "UPDATE group_entries SET cycles = NULLIF($2, -1), fingerprint = NULLIF($3, '') WHERE entry = $1";
    let update = query(sql).bind(entry).bind(finding.cycles.map_or(-1, |cycles| cycles as i64));
    update.bind(finding.fingerprint.as_deref().unwrap_or_default()).execute(db).await.map(drop)
}

/// How many entries a name has in a group.
pub async fn count(db: &mut Connection, group_id: i64, name_id: i64) -> Result<i64> {
    let sql = "SELECT COUNT(*) FROM group_entries WHERE group_id = $1 AND name_id = $2";
    query_scalar(sql).bind(group_id).bind(name_id).fetch_one(db).await
}

/// Each member's best for a task, with their id. The earlier of two equal entries ranks higher.
pub async fn board(db: &mut Connection, group_id: i64, task: u32) -> Result<Vec<(i64, GroupStanding)>> {
    let sql = "SELECT best.name_id, name, cycles, submitted_at FROM (
                   SELECT name_id, entry, cycles, ROW_NUMBER() OVER (PARTITION BY name_id ORDER BY cycles, entry) AS place
                   FROM group_entries WHERE group_id = $1 AND task = $2 AND cycles IS NOT NULL
               ) AS best
               JOIN members ON members.group_id = $1 AND members.name_id = best.name_id
               JOIN names ON names.id = best.name_id JOIN entries ON entries.id = entry
               WHERE place = 1 ORDER BY cycles, entry";
    let rows: Vec<(i64, String, i64, i64)> =
        query_as(sql).bind(group_id).bind(i64::from(task)).fetch_all(db).await?;
    let standing = |(rank, (name_id, name, cycles, time))| {
        (name_id, GroupStanding { rank: Some(rank), name, cycles: cycles as u64, submitted_at: time as u64 })
    };
    Ok((1..).zip(rows).map(standing).collect())
}

pub async fn roster(db: &mut Connection, group_id: i64) -> Result<Roster> {
    let members = groups::members(db, group_id).await?;
    let sql = "SELECT entry, group_entries.name_id, task, submitted_at, checker, cycles, fingerprint
               FROM group_entries JOIN entries ON entries.id = entry WHERE group_id = $1 ORDER BY entry";
    type Row = (i64, i64, i64, i64, Option<i64>, Option<i64>, Option<String>);
    let rows: Vec<Row> = query_as(sql).bind(group_id).fetch_all(db).await?;

    let names = BTreeMap::from_iter(members.iter().map(|(id, name, _)| (id, name)));
    let mut senders = BTreeMap::<_, BTreeSet<&i64>>::new();
    for (_, name_id, task, .., fingerprint) in &rows {
        if fingerprint.is_some() && names.contains_key(name_id) {
            senders.entry((task, fingerprint)).or_default().insert(name_id);
        }
    }
    let mut entries = BTreeMap::<i64, Vec<MemberEntry>>::new();
    for (entry, name_id, task, submitted_at, checker, cycles, fingerprint) in &rows {
        let others = senders.get(&(task, fingerprint)).into_iter().flatten().filter(|&&id| id != name_id);
        entries.entry(*name_id).or_default().push(MemberEntry {
            id: *entry as u64,
            task: *task as u32,
            submitted_at: *submitted_at as u64,
            state: match (cycles, checker) {
                (Some(_), _) => State::Accepted,
                (None, Some(_)) => State::Refused,
                (None, None) => State::Queued,
            },
            cycles: cycles.map(|cycles| cycles as u64),
            same_as: others.take(MAX_SAME_NAMES).map(|id| names[id].clone()).collect(),
        });
    }
    let member = |(id, name, joined_at): &(i64, String, i64)| Member {
        name: name.clone(),
        joined_at: *joined_at as u64,
        entries: entries.remove(id).unwrap_or_default(),
    };
    Ok(Roster { members: members.iter().map(member).collect() })
}
