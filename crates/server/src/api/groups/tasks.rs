//! Setting a group's tasks, and submitting to them.

use axum::extract::State;
use axum::http::StatusCode;
use axum::{Extension, Json};
use cyclelab_catalog::CATALOG;
use cyclelab_formats::Project;
use cyclelab_formats::api::{
    Entry, Group, MAX_SENT_BYTES, MAX_SUBMISSION_BYTES, NewGroupTask, check_secret_values,
};
use cyclelab_machine::{Argument, Cases, OwnTask};
use sqlx::AnyConnection;

use super::{Access, commit_and_view};
use crate::api::caller::Caller;
use crate::api::extract::{Path, run_blocking, take_turn};
use crate::api::submit::{self, check_quota, check_room};
use crate::api::{Error, Incoming, Result, Shared};
use crate::budgets::Sender;
use crate::store::entries::{self, Received};
use crate::store::group_entries::{self, Placement};
use crate::store::group_tasks::{self, Vetted};
use crate::store::{now, removal};
use crate::{body, naming};

const MAX_TASKS: i64 = 12;
/// The limit on the JSON of the project that members get.
const MAX_PROJECT_BYTES: usize = 1 << 20;
/// The most entries that one name may have in one group.
const MAX_ENTRIES: i64 = 300;

pub(super) async fn add(
    State(service): Shared,
    caller: Caller,
    Path(id): Path<i64>,
    Extension(upload): Incoming,
) -> Result<(StatusCode, Json<Group>)> {
    Access::of_owner(&mut *service.database.read().await?, &caller, id).await?;
    let sent = upload.receive(caller.name_id()).await?;
    let task =
        run_blocking(take_turn(&service.unpackers).await?, move || vet(&sent.json(MAX_SENT_BYTES)?)).await?;

    let mut db = service.database.write().await?;
    let Access { group, .. } = Access::of_owner(&mut db, &caller, id).await?;
    if group_tasks::count(&mut db, id).await? >= MAX_TASKS {
        return Err(Error::invalid(format!("a group has at most {MAX_TASKS} tasks")));
    }
    check_quota(&mut db, &service.settings, group.owner_id, task.bytes()).await?;
    group_tasks::add(&mut db, &group, &task).await?;
    Ok((StatusCode::CREATED, commit_and_view(db, &caller, id).await?))
}

fn vet(task: &NewGroupTask) -> Result<Vetted> {
    let NewGroupTask { project, cases } = task;
    project.validate().map_err(Error::invalid)?;
    let listed = CATALOG.task(&project.setup.task).map_err(Error::invalid)?;
    let title = match (project.setup.own_task.as_deref(), cases) {
        _ if listed.takes_any_program() => {
            return Err(Error::invalid(format!("{} has no reference", listed.id)));
        }
        (Some(own), Some(cases)) if listed.is_own => vet_own(project, own, cases)?,
        (None, None) if !listed.is_own => {
            CATALOG.problem(&project.setup).map_err(Error::invalid)?.task.title.to_owned()
        }
        _ => {
            return Err(Error::invalid(
                "a person's own task needs its description and its `cases`, and no other has them",
            ));
        }
    };
    let json = serde_json::to_string(project).expect("a project is plain data");
    if json.len() > MAX_PROJECT_BYTES {
        return Err(Error::too_large("the task, without its cases,", MAX_PROJECT_BYTES));
    }
    let checking = body::pack(&serde_json::to_vec(task).expect("a task is plain data"));
    Ok(Vetted { title, project: json, checking })
}

/// Gives its title. It makes no `Task` of the description, since one of those is never freed.
fn vet_own(project: &Project, own: &OwnTask, cases: &str) -> Result<String> {
    own.validate().map_err(Error::invalid)?;
    let file = project.task_file().ok_or_else(|| Error::invalid("the task's file is missing"))?;
    if CATALOG.own_task_id(file).ok().as_ref() != Some(&project.setup.task) {
        return Err(Error::invalid("the task's id is not that of its file"));
    }
    let count = Cases::parse(cases, own).map_err(Error::invalid)?.count();
    let values = u64::from(count) * own.arrays().map(Argument::value_count).sum::<u64>();
    check_secret_values(values)
        .map_err(|message| Error::new(StatusCode::PAYLOAD_TOO_LARGE, "too-large", message))?;
    naming::title(if own.title.is_empty() { &own.file } else { &own.title }).map_err(Error::invalid)
}

pub(super) async fn remove(
    State(service): Shared,
    caller: Caller,
    Path((id, number)): Path<(i64, i64)>,
) -> Result<Json<Group>> {
    let mut db = service.database.write().await?;
    let Access { group, .. } = Access::of_owner(&mut db, &caller, id).await?;
    group_tasks::project(&mut db, id, number).await?.ok_or_else(|| no_task(number))?;
    removal::remove_task(&mut db, &group, number).await?;
    commit_and_view(db, &caller, id).await
}

fn no_task(number: i64) -> Error {
    Error::not_found(format!("the group has no task {number}"))
}

/// Fails unless the caller may submit to a task at this moment, by the server's clock. It gives the task's id.
async fn admit(db: &mut AnyConnection, caller: &Caller, id: i64, number: i64) -> Result<(Placement, String)> {
    let (access, now) = (Access::of(db, caller, id).await?, now() as u64);
    if access.is_before_start(now) {
        return Err(Error::forbidden("not-started", "this group has not started yet"));
    } else if access.ends_at().is_some_and(|end| now >= end) {
        return Err(Error::forbidden("time-is-up", "your time in this group has ended"));
    } else if group_entries::count(db, id, access.name_id).await? >= MAX_ENTRIES {
        return Err(Error::invalid(format!(
            "a name has at most {MAX_ENTRIES} entries in a group; delete some"
        )));
    }
    let project = group_tasks::project(db, id, number).await?.ok_or_else(|| no_task(number))?;
    Ok((Placement { group_id: id, task: number, owner_id: access.group.owner_id }, project.setup.task))
}

/// The time that counts is when all of the submission has arrived.
pub(super) async fn submit(
    State(service): Shared,
    caller: Caller,
    Path((id, number)): Path<(i64, i64)>,
    Extension(upload): Incoming,
) -> Result<(StatusCode, Json<Entry>)> {
    let (_, task_id) = admit(&mut *service.database.read().await?, &caller, id, number).await?;
    let sender = caller.owner()?.clone();
    let name_id = sender.id;
    service.limiters.submissions.admit(Sender::Name(name_id))?;
    let sent = upload.receive(Some(name_id)).await?;
    let (title, packed) = run_blocking(take_turn(&service.unpackers).await?, move || {
        let submission = sent.read(MAX_SUBMISSION_BYTES, submit::parse)?;
        if submission.publish {
            return Err(Error::invalid("an entry of a group cannot be published"));
        } else if !submission.task.trim().eq_ignore_ascii_case(&task_id) {
            return Err(Error::invalid(format!(
                "the group's task {number} is `{task_id}`, and this is for another"
            )));
        }
        Ok((submit::vet_sender(&submission, &sender)?, sent.packed()))
    })
    .await?;

    let mut db = service.database.write().await?;
    let (placement, task_id) = admit(&mut db, &caller, id, number).await?;
    check_room(&mut db, &service.settings, name_id, packed.bytes().len()).await?;
    let received = Received {
        name_id,
        board: &format!("{task_id}.group-{id}.task-{number}"),
        is_heavy: CATALOG.task(&task_id).is_ok_and(|task| task.machine.is_slow_to_check),
        title: &title,
        is_published: false,
        body: packed.bytes(),
    };
    let entry = entries::add(&mut db, received).await?;
    group_entries::add(&mut db, entry, name_id, placement).await?;
    submit::acknowledge(&service, db, entry).await
}
