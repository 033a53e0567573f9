//! Entries, and the submissions that they came from.

use cyclelab_formats::api::{Entry, State};
use cyclelab_machine::Board;
use sqlx::{query, query_as, query_scalar};

use super::queue::{self, Hold};
use super::{Connection, Result, boards, group_entries, names, now, scores, turns};
use crate::checker::{Finding, Job};

/// What an entry counts as against its name's quota, however small its program.
const MIN_BYTES: usize = 4096;

pub struct Received<'a> {
    pub name_id: i64,
    /// The id of its usual board, which begins with its task's id.
    pub board: &'a str,
    /// Whether checking it can take seconds.
    pub is_heavy: bool,
    pub title: &'a str,
    pub is_published: bool,
    /// The submission, compressed.
    pub body: &'a [u8],
}

type Row = (i64, i64, String, String, String, i64, i64, Option<String>, Option<i64>);

macro_rules! rows {
    ($rest:literal) => {
        concat!(
            "SELECT entries.id, entries.name_id, name, title, board, submitted_at, is_published, finding, held_until
             FROM entries JOIN names ON names.id = entries.name_id LEFT JOIN queue ON entry = entries.id ",
            $rest
        )
    };
}

/// Stores an entry, and queues it.
pub async fn add(db: &mut Connection, received: Received<'_>) -> Result<i64> {
    let Received { name_id, board, is_heavy, title, is_published, body } = received;
    let bytes = body.len().max(MIN_BYTES) as i64;
    let sql = "INSERT INTO entries (name_id, board, title, submitted_at, is_published, is_heavy, bytes)
               VALUES ($1, $2, $3, $4, $5, $6, $7) RETURNING id";
    let insert = query_scalar(sql).bind(name_id).bind(board).bind(title).bind(now());
    let insert = insert.bind(i64::from(is_published)).bind(i64::from(is_heavy)).bind(bytes);
    let id = insert.fetch_one(&mut *db).await?;
    let sql = "INSERT INTO submissions (entry, body) VALUES ($1, $2)";
    query(sql).bind(id).bind(body).execute(&mut *db).await?;
    names::charge(db, name_id, bytes).await?;
    queue::add(db, id, name_id, is_heavy).await.map(|()| id)
}

/// Gives a verdict to an entry that no worker has taken, and takes it off the queue.
pub async fn settle(db: &mut Connection, id: i64, finding: &Finding) -> Result<()> {
    settle_held(db, Hold::nobodys(id), finding).await.map(drop)
}

/// Gives an entry its verdict, in place of any that it had, and takes it off the queue. It gives false, and
/// changes nothing, if the entry has been deleted or another worker has taken it.
pub async fn settle_held(db: &mut Connection, hold: Hold, finding: &Finding) -> Result<bool> {
    if !queue::finish(db, hold).await? {
        return Ok(false);
    }
    let sql = "UPDATE entries SET checker = $2, finding = $3 WHERE id = $1 RETURNING name_id";
    let update = query_scalar(sql).bind(hold.entry).bind(i64::from(finding.checker)).bind(finding.to_json());
    let name_id = update.fetch_one(&mut *db).await?;
    let score = |board: &String| Some((board.clone(), finding.cycles? as i64));
    scores::set(db, hold.entry, name_id, &Vec::from_iter(finding.boards.iter().filter_map(score))).await?;
    if finding.boards.is_empty() {
        group_entries::settle(db, hold.entry, finding).await?;
    }
    Ok(true)
}

pub async fn publish(db: &mut Connection, id: i64, is_published: bool) -> Result<()> {
    let sql = "UPDATE entries SET is_published = $2 WHERE id = $1";
    query(sql).bind(id).bind(i64::from(is_published)).execute(db).await.map(drop)
}

pub async fn body(db: &mut Connection, id: i64) -> Result<Vec<u8>> {
    query_scalar("SELECT body FROM submissions WHERE entry = $1").bind(id).fetch_one(db).await
}

/// All that a checker is given for an entry.
pub(crate) async fn job(db: &mut Connection, id: i64) -> Result<Job> {
    let sql = "SELECT body, checking FROM submissions
               LEFT JOIN group_entries ON group_entries.entry = submissions.entry
               LEFT JOIN group_tasks ON group_tasks.group_id = group_entries.group_id AND number = task
               WHERE submissions.entry = $1";
    let (submission, group_task): (_, Option<_>) = query_as(sql).bind(id).fetch_one(db).await?;
    Ok(Job { submission, group_task: group_task.unwrap_or_default() })
}

/// An entry, and the id of its name.
pub async fn find(db: &mut Connection, id: i64) -> Result<Option<(Entry, i64)>> {
    let row: Option<Row> = query_as(rows!("WHERE entries.id = $1")).bind(id).fetch_optional(&mut *db).await?;
    let Some(row) = row else { return Ok(None) };
    let name_id = row.1;
    let mut entry = describe(db, row).await?;
    if entry.state == State::Accepted {
        entry.places = boards::places(db, id, name_id).await?;
    }
    Ok(Some((entry, name_id)))
}

/// A name's entries from before `before`, the newest first. An empty `board` stands for all.
pub async fn list(
    db: &mut Connection,
    name_id: i64,
    board: &str,
    before: i64,
    limit: u32,
) -> Result<Vec<Entry>> {
    let sql = rows!(
        "WHERE entries.name_id = $1 AND $2 IN (board, '') AND entries.id < $3 ORDER BY entries.id DESC LIMIT $4"
    );
    let select = query_as(sql).bind(name_id).bind(board).bind(before).bind(i64::from(limit));
    let rows = select.fetch_all(&mut *db).await?;
    describe_all(db, rows).await
}

/// The entries on a board whose source is published, from before `before`, the newest first.
pub async fn published(db: &mut Connection, board: &Board, before: i64, limit: u32) -> Result<Vec<Entry>> {
    // An entry is stored under the usual board of its setting, whichever others it has a score on.
    let usual = Board::usual(&board.problem).map_or_else(|_| board.id.clone(), |usual| usual.id);
    let sql = rows!(
        "WHERE is_published = 1 AND board = $1 AND entries.id < $3
           AND EXISTS (SELECT 1 FROM scores WHERE scores.entry = entries.id AND scores.board = $2)
         ORDER BY entries.id DESC LIMIT $4"
    );
    let select = query_as(sql).bind(usual).bind(&board.id).bind(before).bind(i64::from(limit));
    let rows = select.fetch_all(&mut *db).await?;
    describe_all(db, rows).await
}

async fn describe_all(db: &mut Connection, rows: Vec<Row>) -> Result<Vec<Entry>> {
    let mut entries = Vec::new();
    for row in rows {
        entries.push(describe(db, row).await?);
    }
    Ok(entries)
}

/// An entry that is to be checked again keeps its verdict until then.
async fn describe(db: &mut Connection, row: Row) -> Result<Entry> {
    let (id, name_id, name, title, board, submitted_at, is_published, finding, held_until) = row;
    let finding = finding.as_deref().map(Finding::from_json).transpose()?;
    let state = match &finding {
        Some(finding) if finding.cycles.is_some() => State::Accepted,
        Some(_) => State::Refused,
        None if held_until > Some(now()) => State::Checking,
        None => State::Queued,
    };
    let queue_position =
        if state == State::Queued { Some(turns::position(db, id, name_id).await?) } else { None };
    let checker = finding.as_ref().map(|finding| finding.checker);
    let Finding { cycles, boards, inputs, engines, refusal, library_kernel, .. } =
        finding.unwrap_or_default();
    Ok(Entry {
        id: id as u64,
        name,
        title,
        task: Board::task_of(&board).to_owned(),
        board,
        submitted_at: submitted_at as u64,
        published: is_published != 0,
        state,
        queue_position,
        checker,
        cycles,
        boards,
        library_kernel,
        inputs,
        engines,
        refusal,
        places: Vec::new(),
    })
}
