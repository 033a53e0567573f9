//! Which rows there are, and where. All lengths are CSS pixels.

use cyclelab_trace::{Axis, ChartView, Trace};

pub const MINIMAP_HEIGHT: f64 = 18.0;
/// Where the rows begin, below the minimap and the ruler.
pub const HEADER_HEIGHT: f64 = 38.0;
/// The width of a character in the canvas's type.
pub const CHARACTER: f64 = 5.75;
const GROUP_GAP: f64 = 4.0;
/// The height of a row that holds one line of text.
pub const TEXT_HEIGHT: f64 = 13.0;
const BAND_HEIGHT: f64 = 16.0;
const COUNTER_HEIGHT: f64 = TEXT_HEIGHT + 19.0;
/// A map of a memory has this height, and a share of any that is left over.
const MIN_MEMORY_HEIGHT: f64 = 56.0;
/// The gutter has room for at least this many characters, which the figures on an axis need.
const MIN_GUTTER_CHARACTERS: f64 = 11.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RowKind {
    /// The name of a run, when there are two.
    Title,
    Track(u16),
    /// A folded group.
    Band(u16),
    /// Neighbouring tracks in which nothing ever runs.
    Unused {
        first: u16,
        last: u16,
    },
    Counter(usize),
    /// The ramp-up, steady state and drain of the main loops.
    Phases,
    /// The stretches that each piece of advice applies to.
    Advice,
    ChartTitle(usize),
    Chart(usize),
}

#[derive(Clone, Copy, Debug)]
pub struct Row {
    /// 0 for the run on show, and 1 for the one that it is compared with.
    pub run: usize,
    pub kind: RowKind,
    /// From the top of the canvas, so it changes with scrolling.
    pub top: f64,
    pub height: f64,
}

impl Row {
    pub fn middle(&self) -> f64 {
        self.top + self.height / 2.0
    }
}

#[derive(Default)]
pub struct Layout {
    pub rows: Vec<Row>,
    pub width: f64,
    pub height: f64,
    /// The width of the column of group names, and of that with the track names.
    pub group_column: f64,
    pub gutter: f64,
    pub scroll: f64,
    pub most_scroll: f64,
}

/// A track's name without its group's, which stands beside it.
pub fn short_name(trace: &Trace, track: u16) -> &str {
    let track = &trace.tracks[usize::from(track)];
    let group = trace.groups[usize::from(track.group)].rsplit(' ').next().unwrap_or_default();
    track.name.strip_prefix(group).and_then(|rest| rest.strip_prefix([' ', '-'])).unwrap_or(&track.name)
}

impl Layout {
    /// Places the rows of `sections`, each of which is a run's index and some rows that stand close together.
    /// Tracks stretch or shrink, within reason, so that everything fits.
    pub fn new(
        traces: &[&Trace],
        sections: &[(usize, Vec<RowKind>)],
        charts: &[ChartView],
        (width, height): (f64, f64),
        scroll: f64,
    ) -> Self {
        // Each row with the gap above it.
        let mut kinds = Vec::new();
        for (run, rows) in sections {
            let gaps = std::iter::once(GROUP_GAP).chain(std::iter::repeat(0.0));
            kinds.extend(rows.iter().zip(gaps).map(|(&kind, gap)| (*run, kind, gap)));
        }
        let is_memory = |chart: &ChartView| matches!(chart.chart.axis, Axis::Addresses { .. });
        let height_of = |kind, track_height, memory_height| match kind {
            RowKind::Track(_) => track_height,
            RowKind::Title | RowKind::Band(_) => BAND_HEIGHT,
            RowKind::Unused { .. } | RowKind::Phases | RowKind::Advice | RowKind::ChartTitle(_) => {
                TEXT_HEIGHT
            }
            RowKind::Counter(_) => COUNTER_HEIGHT,
            RowKind::Chart(chart) if is_memory(&charts[chart]) => memory_height,
            RowKind::Chart(chart) => f64::from(charts[chart].rows) * track_height,
        };
        let total = |track_height, memory_height| {
            let rows = kinds.iter().map(|&(_, kind, gap)| gap + height_of(kind, track_height, memory_height));
            HEADER_HEIGHT + GROUP_GAP + rows.sum::<f64>()
        };
        let memories = charts.iter().filter(|chart| is_memory(chart)).count() as f64;
        let fixed = total(0.0, MIN_MEMORY_HEIGHT);
        let tallest = if memories > 0.0 { 11.0 } else { 20.0 };
        let track_height = ((height - fixed) / (total(1.0, MIN_MEMORY_HEIGHT) - fixed).max(1.0))
            .floor()
            .clamp(11.0, tallest);
        let memory_height =
            ((height - total(track_height, 0.0)) / memories.max(1.0)).floor().max(MIN_MEMORY_HEIGHT);
        let most_scroll = (total(track_height, memory_height) - height).max(0.0);
        let scroll = scroll.clamp(0.0, most_scroll);

        let mut bottom = HEADER_HEIGHT - scroll.round();
        let place = |&(run, kind, gap): &(usize, RowKind, f64)| {
            let row =
                Row { run, kind, top: bottom + gap, height: height_of(kind, track_height, memory_height) };
            bottom = row.top + row.height;
            row
        };
        let rows: Vec<_> = kinds.iter().map(place).collect();
        let column = |longest: Option<usize>| {
            (longest.unwrap_or(0).min(14) as f64 * CHARACTER).min(width / 6.0).ceil()
        };
        let group_column =
            22.0 + column(traces.iter().flat_map(|trace| &trace.groups).map(String::len).max());
        let names = rows.iter().filter_map(|row| match row.kind {
            RowKind::Track(track) => Some(short_name(traces[row.run], track).len()),
            _ => None,
        });
        let gutter = group_column + 8.0 + column(names.max().max(Some(2)));
        let gutter = gutter.max((MIN_GUTTER_CHARACTERS * CHARACTER + 8.0).ceil());
        Self { gutter, rows, width, height, group_column, scroll, most_scroll }
    }

    pub fn plot_width(&self) -> f64 {
        (self.width - self.gutter).floor().max(1.0)
    }

    /// How far across the plot `x` is, from 0 to 1.
    pub fn share(&self, x: f64) -> f64 {
        ((x - self.gutter) / self.plot_width()).clamp(0.0, 1.0)
    }

    pub fn visible_rows(&self) -> impl Iterator<Item = &Row> {
        self.rows.iter().filter(|row| row.top + row.height > HEADER_HEIGHT && row.top < self.height)
    }

    pub fn row_at(&self, y: f64) -> Option<Row> {
        self.visible_rows()
            .find(|row| y >= HEADER_HEIGHT && (row.top..row.top + row.height).contains(&y))
            .copied()
    }

    /// The row of the run on show that a track is drawn in.
    pub fn row_of(&self, trace: &Trace, track: u16) -> Option<&Row> {
        let band = RowKind::Band(trace.tracks[usize::from(track)].group);
        let has_track = |kind| match kind {
            RowKind::Unused { first, last } => (first..=last).contains(&track),
            _ => kind == RowKind::Track(track) || kind == band,
        };
        self.rows.iter().find(|row| row.run == 0 && has_track(row.kind))
    }
}
