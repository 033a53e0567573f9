//! The profile's tables: the counts of each line, the occupancy, and the run's launches.

use std::collections::BTreeMap;

use cyclelab_source::words::{byte_size, count, grouped};
use cyclelab_trace::{Column, SpanId, Table, TableRow};

use super::Profile;
use super::timeline::Timeline;
use crate::execute::Counts;
use crate::kernel::Op;

/// The most rows of the table of launches.
const MAX_LAUNCH_ROWS: usize = 200;

fn table(id: &str, title: &str, note: String, columns: &[[&str; 3]], rows: Vec<TableRow>) -> Table {
    let column =
        |&[id, title, help]: &[&str; 3]| Column { id: id.into(), title: title.into(), help: help.into() };
    Table { id: id.into(), title: title.into(), note, columns: columns.iter().map(column).collect(), rows }
}

/// One line of the kernel.
#[derive(Default)]
struct Line {
    /// The indices of its instructions that have run, and that cost anything.
    instructions: Vec<usize>,
    /// The costliest of its accesses in the trace, with that cost.
    example: Option<(u64, SpanId)>,
}

pub(super) fn lines(profile: &Profile, timeline: &Timeline) -> Table {
    let (model, share_run) = (&profile.model, profile.model.share_run());
    let (kernel, costs, counts) = (&model.launch.kernel, &model.launch.costs, &model.execution.counts);
    let key = |instruction: usize| (kernel.site_of(instruction).file, kernel.site_of(instruction).line);
    let mut lines = BTreeMap::<_, Line>::new();
    for at in (0..counts.len()).filter(|&at| counts[at].runs > 0 && costs[at].slots > 0) {
        lines.entry(key(at)).or_default().instructions.push(at);
    }
    for (span, issue) in timeline.instructions() {
        if let Some(access) = issue.access(model)
            && let Some(line) = lines.get_mut(&key(issue.step.instruction as usize))
            && line.example.is_none_or(|(load, _)| access.pattern.load() > load)
        {
            line.example = Some((access.pattern.load(), span));
        }
    }
    let row = |Line { instructions, example }| {
        let sum =
            |figure: fn(&Counts) -> u64| instructions.iter().map(|&at| figure(&counts[at])).sum::<u64>();
        let has = |is_wanted: fn(Op) -> bool| instructions.iter().any(|&at| is_wanted(kernel.code[at].op));
        let whole = |figure: u64, applies: bool| applies.then_some((figure as f64 / share_run).round());
        let sectors = sum(|it| it.sectors);
        let figures = vec![
            whole(instructions.iter().map(|&at| counts[at].runs * u64::from(costs[at].slots)).sum(), true),
            Some((10.0 * sum(|it| it.active_lanes) as f64 / sum(|it| it.runs) as f64).round() / 10.0),
            whole(sectors, sectors > 0),
            whole(sum(|it| it.needed_sectors), sectors > 0),
            whole(sum(|it| it.bank_conflicts), sum(|it| it.shared_accesses) > 0),
            whole(sum(|it| it.divergent_branches), has(|op| matches!(op, Op::Leave { .. }))),
            whole(sum(|it| it.atomic_collisions), has(|op| matches!(op, Op::Atomic(..)))),
        ];
        let place = profile.line_of(instructions[0]);
        TableRow { label: String::new(), place, example: example.map(|(_, span)| span), figures }
    };
    let blocks = count(model.launch.grid.count(), "block");
    let note = if share_run == 1.0 {
        format!("Counted by running the launch's {blocks}. Instructions are those of the modelled compiler.")
    } else {
        let run = grouped(model.execution.blocks_run);
        format!("Counted in {run} of the launch's {blocks}, and scaled to them all.")
    };
    let columns = [
        [
            "instructions",
            "Instructions",
            "The machine instructions that warps issued, as the modelled compiler has them.",
        ],
        ["active_lanes", "Active lanes", "How many of a warp's 32 lanes took part, on average."],
        ["sectors", "Sectors", "The 32-byte sectors of global memory that warps asked for."],
        ["sectors_needed", "Needed", "The fewest sectors that would hold the same bytes."],
        [
            "bank_conflicts",
            "Bank conflicts",
            "The extra passes over shared memory, when lanes want different rows of one bank.",
        ],
        ["divergent_branches", "Divergent branches", "The times that a warp's lanes went different ways."],
        [
            "atomic_collisions",
            "Atomic collisions",
            "The lanes that had to wait for another lane of their warp at the same address.",
        ],
    ];
    table("lines", "Counts for each line", note, &columns, lines.into_values().map(row).collect())
}

pub(super) fn occupancy(profile: &Profile) -> Table {
    let launch = &profile.model.launch;
    let occupancy = launch.occupancy();
    let row = |label: String, blocks: u32| TableRow {
        label,
        place: None,
        example: None,
        figures: vec![Some(blocks.into()), Some((blocks * launch.warps()).into())],
    };
    let mut rows = vec![
        row(format!("Threads: {} a block", grouped(launch.block.count())), occupancy.by_warps),
        row(format!("Registers: an estimated {} a thread", launch.registers()), occupancy.by_registers),
    ];
    if launch.shared_bytes() > 0 {
        let label = format!("Shared memory: {} a block", byte_size(launch.shared_bytes()));
        rows.push(row(label, occupancy.by_shared_memory));
    }
    rows.push(row("The chip's limit on blocks".to_owned(), occupancy.by_blocks));
    let note = format!(
        "A multiprocessor has room for {} at once, which is {} of its {}. The busiest runs {} in all.",
        count(occupancy.blocks(), "block"),
        occupancy.blocks() * launch.warps(),
        count(launch.chip.max_warps, "warp"),
        count(launch.blocks_per_multiprocessor(), "block"),
    );
    let columns = [
        ["blocks", "Blocks", "The blocks that would fit a multiprocessor, if only this ran out."],
        ["warps", "Warps", "The warps of those blocks."],
    ];
    table("occupancy", "Occupancy", note, &columns, rows)
}

pub(super) fn launches(profile: &Profile) -> Table {
    let (gigahertz, mut first) = (profile.model.launch.chip.gigahertz, 1);
    let repeats = profile
        .launches
        .chunk_by(|a, b| (a.site, a.shape, &a.kernel.name) == (b.site, b.shape, &b.kernel.name));
    let rows = repeats.map(|repeats| {
        let (launch, cycles) = (&repeats[0], repeats.iter().map(|it| it.cycles).sum::<f64>());
        let label =
            format!("{}<<<{}, {}>>>", launch.kernel.name, launch.shape[0].text(), launch.shape[1].text());
        let microseconds = (cycles / repeats.len() as f64 / gigahertz).round() / 1000.0;
        let figures = vec![Some(first as f64), Some(repeats.len() as f64), Some(microseconds)];
        first += repeats.len();
        TableRow { label, place: profile.line_at(launch.site), example: None, figures }
    });
    let mut rows = Vec::from_iter(rows.take(MAX_LAUNCH_ROWS + 1));
    let [number, all] = [profile.number, profile.launches.len()].map(grouped);
    let mut note = format!("Launch {number} of {all} is profiled. Pick another by its number.");
    if rows.len() > MAX_LAUNCH_ROWS {
        rows.truncate(MAX_LAUNCH_ROWS);
        note += &format!(" Only the first {MAX_LAUNCH_ROWS} rows are listed.");
    }
    let columns = [
        ["launch", "Launch", "The number of the launch, or of the first of its repeats."],
        ["repeats", "Repeats", "How many times in a row the line launched the kernel."],
        ["microseconds", "Modelled µs", "The modelled time of one launch, on average."],
    ];
    table("launches", "Launches", note, &columns, rows)
}
