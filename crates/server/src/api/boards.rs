//! The boards, which anyone may read.

use axum::Json;
use axum::extract::State;
use cyclelab_formats::api::{BoardList, BoardPage, BoardSummary, Milestone};
use cyclelab_machine::Board;
use serde::Deserialize;

use super::extract::{Path, Query};
use super::{Error, Result, Shared};
use crate::store::boards::{self, Page};
use crate::store::names;

const DEFAULT_PAGE_SIZE: u32 = 25;
const MAX_PAGE_SIZE: u32 = 100;

#[derive(Deserialize)]
pub(super) struct Paging {
    #[serde(default)]
    offset: u64,
    limit: Option<u32>,
    name: Option<String>,
}

fn summary(board: &Board) -> BoardSummary {
    BoardSummary {
        id: board.id.clone(),
        task: board.problem.setup.task.clone(),
        title: board.title.clone(),
        parameters: board.problem.setup.parameters.clone(),
        needs_indices: board.needs_indices,
        modelled: board.problem.task.is_modelled(),
    }
}

pub(super) async fn list(State(service): Shared) -> Json<BoardList> {
    Json(BoardList { boards: service.boards.iter().map(summary).collect() })
}

pub(super) async fn page(
    State(service): Shared,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<BoardPage>> {
    let board = Board::among(&service.boards, &id).map_err(Error::not_found)?;
    let limit = paging.limit.unwrap_or(DEFAULT_PAGE_SIZE);
    if limit > MAX_PAGE_SIZE {
        return Err(Error::invalid(format!("`limit` is at most {MAX_PAGE_SIZE}")));
    }
    let mut db = service.database.read().await?;
    let name_id = match &paging.name {
        Some(name) => names::find(&mut db, name).await?,
        None => None,
    };
    let Page { total, standings, own, records, spread } =
        boards::page(&mut db, &board.id, paging.offset, limit, name_id).await?;
    let milestones = board.problem.milestones().into_iter();
    let milestones =
        milestones.map(|it| Milestone { cycles: it.cycles, label: it.label.to_owned() }).collect();
    Ok(Json(BoardPage { board: summary(board), total, standings, own, records, spread, milestones }))
}
