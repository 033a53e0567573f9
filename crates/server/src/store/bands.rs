//! Counts a board's names in narrow bands of cycles. A rank or a deep page then costs a scan of one band,
//! not of the board, and the spread of scores needs no scan at all.

use cyclelab_formats::api::Bar;
use sqlx::{query, query_as};

use super::{Connection, Result};

/// Each doubling of the cycles has 16 bands. They are stored, so changing this takes a migration.
const SIGNIFICANT_BITS: u32 = 5;

/// A board's bands, the fewest cycles first.
pub(super) struct Bands(pub Vec<Bar>);

fn width(cycles: i64) -> i64 {
    1 << (cycles.max(1).ilog2() + 1).saturating_sub(SIGNIFICANT_BITS)
}

/// The start of the band that `cycles` lies in.
pub(super) fn lowest(cycles: i64) -> i64 {
    cycles - cycles % width(cycles)
}

pub(super) async fn count(db: &mut Connection, board: &str, cycles: i64, change: i64) -> Result<()> {
    let sql = "INSERT INTO bands (board, lowest, names) VALUES ($1, $2, $3)
               ON CONFLICT (board, lowest) DO UPDATE SET names = bands.names + $3";
    query(sql).bind(board).bind(lowest(cycles)).bind(change).execute(db).await.map(drop)
}

impl Bands {
    pub async fn load(db: &mut Connection, board: &str) -> Result<Self> {
        let sql = "SELECT lowest, names FROM bands WHERE board = $1 AND names > 0 ORDER BY lowest";
        let bar = |(from, names): (i64, i64)| Bar {
            from: from as u64,
            to: (from + width(from)) as u64,
            names: names as u64,
        };
        Ok(Self(query_as(sql).bind(board).fetch_all(db).await?.into_iter().map(bar).collect()))
    }

    pub fn total(&self) -> u64 {
        self.0.iter().map(|band| band.names).sum()
    }

    /// How many names are in the bands before that of `cycles`.
    pub fn before(&self, cycles: i64) -> u64 {
        self.0.iter().take_while(|band| band.to <= cycles as u64).map(|band| band.names).sum()
    }

    /// The start of the band that has the standing at `offset`, and how far into the band that is.
    pub fn locate(&self, mut offset: u64) -> Option<(i64, i64)> {
        for band in &self.0 {
            match offset.checked_sub(band.names) {
                Some(rest) => offset = rest,
                None => return Some((band.from as i64, offset as i64)),
            }
        }
        None
    }
}
