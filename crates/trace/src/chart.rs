//! Charts that share the timeline's axis of time: a flame chart, a map of a memory, or an engine's parts.

use std::ops::Range;

use cyclelab_source::Place;
use serde::{Deserialize, Serialize};

use crate::{SpanId, Window};

/// The most rows of cells that a view of a memory has.
const ADDRESS_ROWS: u32 = 128;

/// What a [`Chart`] shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ChartKind {
    /// The functions, loops and regions that are at work, each beneath the one that holds it.
    Flame,
    /// What lies at each address of the working memories.
    Memory,
    /// The transfers that each DMA engine carries out.
    TransferEngines,
}

/// Blocks that each cover a stretch of time, and some rows or addresses.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Chart {
    /// What the chart shows, such as `SBUF`.
    pub title: String,
    /// What runs down the chart.
    pub axis: Axis,
    /// The things that the blocks stand for. Each has a colour of its own.
    pub items: Vec<Item>,
    /// The blocks. Where two overlap, the earlier in this list is shown.
    pub blocks: Vec<Block>,
}

/// The vertical axis of a [`Chart`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Axis {
    /// A row for each of these labels.
    Rows(Vec<String>),
    /// Addresses from 0 up to the highest that is used.
    Addresses {
        /// The address just past the highest that is used.
        end: u32,
        /// What an address counts, in the singular, such as `byte`.
        unit: String,
    },
}

/// Something that has blocks in a [`Chart`], such as a tile or a loop.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Item {
    /// What the program calls it.
    pub name: String,
    /// The line that makes it, if one does.
    pub place: Option<Place>,
}

/// A rectangle of a [`Chart`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Block {
    /// The ticks that it covers.
    pub time: Range<u32>,
    /// The rows or the addresses that it covers.
    pub extent: Range<u32>,
    /// What it stands for, as an index into [`Chart::items`].
    pub item: u32,
    /// The operation that begins it.
    pub span: SpanId,
}

/// The part of a chart that a window of time shows, in a size that follows the window's pixels.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ChartView {
    /// The chart, with only the blocks that have a cell.
    pub chart: Chart,
    /// The time that is shown. It has a column of cells for each pixel.
    pub window: Window,
    /// How many rows of cells there are.
    pub rows: u32,
    /// For each cell, row by row, the index of its block.
    pub cells: Vec<Option<u32>>,
}

impl Axis {
    /// How many rows or addresses the axis has. It is at least 1.
    pub fn size(&self) -> u32 {
        match self {
            Self::Rows(labels) => labels.len().max(1) as u32,
            Self::Addresses { end, .. } => (*end).max(1),
        }
    }
}

impl Chart {
    /// Makes a map of a memory, whose axis ends at the highest address of any block.
    pub fn of_memory(title: String, unit: &str, items: Vec<Item>, blocks: Vec<Block>) -> Self {
        let end = blocks.iter().map(|block| block.extent.end).max().unwrap_or(0);
        Self { title, axis: Axis::Addresses { end, unit: unit.to_owned() }, items, blocks }
    }

    /// Reduces the chart to a grid of cells for `window`. A block gets at least one cell, unless others have
    /// taken it.
    pub fn view(&self, window: Window) -> ChartView {
        let size = self.axis.size();
        let rows = if let Axis::Rows(_) = self.axis { size } else { size.min(ADDRESS_ROWS) };
        let covered = |start: f64, end: f64, count: usize| {
            let first = (start as usize).min(count - 1);
            first..(end as usize).clamp(first + 1, count)
        };
        let column = |time: u32| (f64::from(time) - window.start) / window.ticks_per_pixel();
        let row = |address: u32| f64::from(address) * f64::from(rows) / f64::from(size);
        let is_visible = |block: &&Block| {
            window.pixels > 0
                && f64::from(block.time.end) > window.start
                && f64::from(block.time.start) < window.end
        };

        let mut cells = vec![None; rows as usize * window.pixels];
        let mut blocks = Vec::new();
        for block in self.blocks.iter().filter(is_visible) {
            let columns = covered(column(block.time.start), column(block.time.end), window.pixels);
            let mut is_shown = false;
            for row in covered(row(block.extent.start), row(block.extent.end), rows as usize) {
                for cell in
                    cells[row * window.pixels..][columns.clone()].iter_mut().filter(|cell| cell.is_none())
                {
                    *cell = Some(blocks.len() as u32);
                    is_shown = true;
                }
            }
            blocks.extend(is_shown.then(|| block.clone()));
        }
        let chart =
            Self { title: self.title.clone(), axis: self.axis.clone(), items: self.items.clone(), blocks };
        ChartView { chart, window, rows, cells }
    }
}

impl ChartView {
    /// The block that is shown in a row of cells at a time, if there is one.
    pub fn block_at(&self, row: u32, time: f64) -> Option<&Block> {
        let column = (time - self.window.start) / self.window.ticks_per_pixel();
        if !(0.0..self.window.pixels as f64).contains(&column) {
            return None;
        }
        let index = (*self.cells.get(row as usize * self.window.pixels + column as usize)?)?;
        self.chart.blocks.get(index as usize)
    }
}
