//! The record over time and the spread of scores, with the milestones drawn in.

use cyclelab_formats::api::{Bar, BoardPage, Milestone};
use cyclelab_source::words::{count, grouped};
use yew::prelude::*;

use crate::browser::now;
use crate::chart::{Chart, Mark, Scale, date_and_time, whole_number};

/// The server's bands are joined into about this many bars.
const BARS: f64 = 32.0;

fn milestone_title(milestone: &Milestone) -> String {
    format!("{}: {}", grouped(milestone.cycles), milestone.label)
}

fn cycles_scale(page: &BoardPage, cycles: impl Iterator<Item = u64>) -> Scale {
    Scale::log(
        cycles.chain(page.milestones.iter().map(|it| it.cycles)).map(|cycles| cycles as f64),
        whole_number,
    )
}

fn unit(page: &BoardPage) -> &'static str {
    if page.board.modelled { "modelled cycles" } else { "cycles" }
}

pub fn records(page: &BoardPage) -> Html {
    let times = Vec::from_iter(page.records.iter().map(|record| record.submitted_at as f64));
    let end = times.iter().copied().fold(now() as f64, f64::max);
    // Each record stands until the next.
    let until = times.iter().skip(1).copied().chain([end]);
    let steps = page
        .records
        .iter()
        .zip(until)
        .flat_map(|(it, until)| [it.submitted_at as f64, until].map(|time| (time, it.cycles as f64)));
    let levels = page.milestones.iter().map(|it| Mark::Level {
        y: it.cycles as f64,
        label: grouped(it.cycles),
        title: milestone_title(it),
    });
    let dots = page.records.iter().map(|it| Mark::Dot {
        at: (it.submitted_at as f64, it.cycles as f64),
        title: format!("{}: {}, {}", it.name, grouped(it.cycles), date_and_time(it.submitted_at as f64)),
        class: "",
    });
    let marks = Vec::from_iter(levels.chain([Mark::Line(steps.collect())]).chain(dots));
    let (x, y) = (
        Scale::linear(times.iter().copied().chain([end]), date_and_time),
        cycles_scale(page, page.records.iter().map(|it| it.cycles)),
    );
    html! { <Chart title={format!("The record over time, in {}", unit(page))} {x} {y} {marks} is_over_time=true /> }
}

pub fn spread(page: &BoardPage) -> Html {
    let x = cycles_scale(page, page.spread.iter().flat_map(|band| [band.from, band.to]));
    let bar_of = |band: &Bar| (x.share(band.from as f64) * BARS).floor();
    let joined = |bands: &[Bar]| Bar {
        to: bands[bands.len() - 1].to,
        names: bands.iter().map(|it| it.names).sum(),
        ..bands[0]
    };
    let bars = Vec::from_iter(page.spread.chunk_by(|a, b| bar_of(a) == bar_of(b)).map(joined));
    let rules = page.milestones.iter().map(|it| Mark::Rule {
        x: it.cycles as f64,
        label: String::new(),
        title: milestone_title(it),
        class: "",
    });
    let own = page.own.as_ref().map(|own| Mark::Rule {
        x: own.cycles as f64,
        label: format!("You: {} of {}", grouped(own.rank), grouped(page.total)),
        title: grouped(own.cycles),
        class: "own",
    });
    let drawn = bars.iter().map(|bar| Mark::Bar {
        across: (x.value(bar_of(bar) / BARS), x.value((bar_of(bar) + 1.0) / BARS).max(bar.to as f64)),
        height: bar.names as f64,
        title: format!("{} from {} to {}", count(bar.names, "name"), grouped(bar.from), grouped(bar.to - 1)),
    });
    let marks = Vec::from_iter(rules.chain(drawn).chain(own));
    // The room above the tallest is for the label.
    let y = Scale::linear(bars.iter().map(|bar| bar.names as f64 * 1.15).chain([0.0]), whole_number);
    html! { <Chart title={format!("Names by their best, in {}", unit(page))} {x} {y} {marks} /> }
}
