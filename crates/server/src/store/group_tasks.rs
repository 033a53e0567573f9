//! A group's tasks. Their size counts against its owner's quota.

use cyclelab_formats::Project;
use cyclelab_formats::api::GroupTask;
use sqlx::{query, query_as, query_scalar};

use super::groups::StoredGroup;
use super::{Connection, Result, names};

/// A task that has been vetted, and is ready to be stored.
pub struct Vetted {
    pub title: String,
    /// The JSON of the project that members get.
    pub project: String,
    /// What a checker needs, compressed.
    pub checking: Vec<u8>,
}

impl Vetted {
    pub fn bytes(&self) -> usize {
        self.project.len() + self.checking.len()
    }
}

pub async fn count(db: &mut Connection, group_id: i64) -> Result<i64> {
    query_scalar("SELECT COUNT(*) FROM group_tasks WHERE group_id = $1").bind(group_id).fetch_one(db).await
}

/// Adds a task after the others.
pub async fn add(db: &mut Connection, group: &StoredGroup, task: &Vetted) -> Result<()> {
    let sql = "INSERT INTO group_tasks (group_id, number, title, bytes, project, checking)
               SELECT $1, COALESCE(MAX(number), 0) + 1, $2, $3, $4, $5 FROM group_tasks WHERE group_id = $1";
    let insert = query(sql).bind(group.id).bind(&task.title).bind(task.bytes() as i64);
    insert.bind(&task.project).bind(&task.checking).execute(&mut *db).await?;
    names::charge(db, group.owner_id, task.bytes() as i64).await
}

/// A group's tasks in order, with empty boards.
pub async fn list(db: &mut Connection, group_id: i64) -> Result<Vec<GroupTask>> {
    let sql = "SELECT number, title, project FROM group_tasks WHERE group_id = $1 ORDER BY number";
    let rows: Vec<(i64, String, String)> = query_as(sql).bind(group_id).fetch_all(db).await?;
    let task = |(number, title, project): (i64, String, String)| {
        Ok(GroupTask {
            number: number as u32,
            title,
            project: read(&project)?,
            is_board_hidden: false,
            board: Vec::new(),
        })
    };
    rows.into_iter().map(task).collect()
}

pub async fn project(db: &mut Connection, group_id: i64, number: i64) -> Result<Option<Project>> {
    let sql = "SELECT project FROM group_tasks WHERE group_id = $1 AND number = $2";
    let json: Option<String> = query_scalar(sql).bind(group_id).bind(number).fetch_optional(db).await?;
    json.as_deref().map(read).transpose()
}

fn read(project: &str) -> Result<Project> {
    serde_json::from_str(project).map_err(sqlx::Error::decode)
}
