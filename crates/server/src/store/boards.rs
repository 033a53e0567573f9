//! Reads the boards. No query here grows with a board, but only with one of its bands.

use cyclelab_formats::api::{Bar, Place, Record, Standing};
use sqlx::{query_as, query_scalar};

use super::bands::{self, Bands};
use super::{Connection, Result, records};
use crate::checker::Finding;

pub struct Page {
    pub total: u64,
    pub standings: Vec<Standing>,
    pub own: Option<Standing>,
    pub records: Vec<Record>,
    pub spread: Vec<Bar>,
}

type Row = (i64, i64, String, String, i64, i64, String);

/// The [`Row`] of each standing that a query picks, in order.
macro_rules! described {
    ($picked:literal) => {
        concat!(
            "SELECT entry, cycles, name, title, submitted_at, is_published, finding FROM (",
            $picked,
            ") AS picked JOIN entries ON entries.id = entry JOIN names ON names.id = name_id ORDER BY cycles, entry"
        )
    };
}

fn standing(rank: u64, (entry, cycles, name, title, time, is_published, finding): Row) -> Result<Standing> {
    let Finding { checker, engines, library_kernel, .. } = Finding::from_json(&finding)?;
    let (entry, cycles, submitted_at) = (entry as u64, cycles as u64, time as u64);
    Ok(Standing {
        rank,
        entry,
        name,
        title,
        cycles,
        submitted_at,
        published: is_published != 0,
        checker,
        engines,
        library_kernel,
    })
}

pub async fn page(
    db: &mut Connection,
    board: &str,
    offset: u64,
    limit: u32,
    name_id: Option<i64>,
) -> Result<Page> {
    let bands = Bands::load(db, board).await?;
    let mut standings = Vec::new();
    if let Some((lowest, skipped)) = bands.locate(offset) {
        let sql = described!(
            "SELECT entry, cycles FROM standings WHERE board = $1 AND cycles >= $2 ORDER BY cycles, entry LIMIT $3 OFFSET $4"
        );
        let select = query_as(sql).bind(board).bind(lowest).bind(i64::from(limit)).bind(skipped);
        let rows = select.fetch_all(&mut *db).await?;
        standings = (offset + 1..).zip(rows).map(|(rank, row)| standing(rank, row)).collect::<Result<_>>()?;
    }
    let own = match name_id {
        Some(name_id) => standing_of(db, board, &bands, name_id).await?,
        None => None,
    };
    let records = records::latest(db, board).await?;
    Ok(Page { total: bands.total(), standings, own, records, spread: bands.0 })
}

/// Where a name stands on each board that `entry`, one of its own, has a score on.
pub(super) async fn places(db: &mut Connection, entry: i64, name_id: i64) -> Result<Vec<Place>> {
    let sql = "SELECT board FROM scores WHERE entry = $1 ORDER BY board";
    let boards: Vec<String> = query_scalar(sql).bind(entry).fetch_all(&mut *db).await?;
    let mut places = Vec::new();
    for board in boards {
        let bands = Bands::load(db, &board).await?;
        let own = standing_of(db, &board, &bands, name_id).await?;
        places.extend(own.map(|own| Place { board, rank: own.rank, of: bands.total(), best: own.cycles }));
    }
    Ok(places)
}

async fn standing_of(
    db: &mut Connection,
    board: &str,
    bands: &Bands,
    name_id: i64,
) -> Result<Option<Standing>> {
    let sql = described!("SELECT entry, cycles FROM standings WHERE board = $1 AND name_id = $2");
    let row: Option<Row> = query_as(sql).bind(board).bind(name_id).fetch_optional(&mut *db).await?;
    let Some(row) = row else { return Ok(None) };
    let (entry, cycles) = (row.0, row.1);
    let sql = "SELECT (SELECT COUNT(*) FROM standings WHERE board = $1 AND cycles >= $2 AND cycles < $3)
                    + (SELECT COUNT(*) FROM standings WHERE board = $1 AND cycles = $3 AND entry < $4)";
    let select = query_scalar(sql).bind(board).bind(bands::lowest(cycles)).bind(cycles).bind(entry);
    let ahead: i64 = select.fetch_one(db).await?;
    standing(bands.before(cycles) + ahead as u64 + 1, row).map(Some)
}
