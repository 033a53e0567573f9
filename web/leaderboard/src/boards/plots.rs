//! The record over time and the spread of scores, with the milestones drawn in.

use cyclelab_formats::api::{Bar, BoardPage, Milestone};
use cyclelab_platform::now;
use cyclelab_plot::{Mark, Plot, Scale};
use cyclelab_source::words::{count, grouped};
use cyclelab_trace::Timebase;
use cyclelab_ui::chart::{chart, chart_over_time, date_and_time, plotted, whole_number};
use yew::prelude::*;

/// The server's bands are joined into about this many bars.
const BARS: f64 = 32.0;

fn milestone_title(milestone: &Milestone, timebase: Timebase) -> String {
    format!("{}: {}", timebase.amount(milestone.cycles as f64), milestone.label)
}

fn unit(page: &BoardPage) -> &'static str {
    if page.board.modelled { "modelled µs" } else { "cycles" }
}

pub fn records(page: &BoardPage, timebase: Timebase) -> Html {
    let times = Vec::from_iter(page.records.iter().map(|record| record.submitted_at as f64));
    let end = times.iter().copied().fold(now() as f64, f64::max);
    // Each record stands until the next.
    let until = times.iter().skip(1).copied().chain([end]);
    let steps = page.records.iter().zip(until).flat_map(|(it, until)| {
        [it.submitted_at as f64, until].map(|time| (time, plotted(timebase, it.cycles)))
    });
    let levels = page.milestones.iter().map(|it| Mark::Level {
        y: plotted(timebase, it.cycles),
        label: timebase.amount(it.cycles as f64),
        title: milestone_title(it, timebase),
    });
    let dots = page.records.iter().map(|it| {
        let at = (it.submitted_at as f64, plotted(timebase, it.cycles));
        Mark::dot(at, format!("{}: {}, {}", it.name, timebase.amount(it.cycles as f64), date_and_time(at.0)))
    });
    let marks = levels.chain([Mark::Line(steps.collect())]).chain(dots);
    chart_over_time(format!("The record over time, in {}", unit(page)), marks.collect())
}

pub fn spread(page: &BoardPage, timebase: Timebase) -> Html {
    let edges = page.spread.iter().flat_map(|band| [band.from, band.to]);
    let cycles = edges.chain(page.milestones.iter().map(|it| it.cycles));
    let x = Scale::log(cycles.map(|cycles| plotted(timebase, cycles)), whole_number);
    let bar_of = |band: &Bar| (x.share(plotted(timebase, band.from)) * BARS).floor();
    let joined = |bands: &[Bar]| Bar {
        to: bands[bands.len() - 1].to,
        names: bands.iter().map(|it| it.names).sum(),
        ..bands[0]
    };
    let bars = Vec::from_iter(page.spread.chunk_by(|a, b| bar_of(a) == bar_of(b)).map(joined));
    let rules = page.milestones.iter().map(|it| Mark::Rule {
        x: plotted(timebase, it.cycles),
        label: String::new(),
        title: milestone_title(it, timebase),
        is_strong: false,
    });
    let own = page.own.as_ref().map(|own| Mark::Rule {
        x: plotted(timebase, own.cycles),
        label: format!("You: {} of {}", grouped(own.rank), grouped(page.total)),
        title: timebase.amount(own.cycles as f64),
        is_strong: true,
    });
    let drawn = bars.iter().map(|bar| Mark::Bar {
        across: (x.value(bar_of(bar) / BARS), x.value((bar_of(bar) + 1.0) / BARS)),
        height: bar.names as f64,
        title: format!(
            "{} from {} to {}",
            count(bar.names, "entrant"),
            timebase.amount(bar.from as f64),
            timebase.amount((bar.to - 1) as f64)
        ),
    });
    let marks = Vec::from_iter(rules.chain(drawn).chain(own));
    let y = Scale::from_zero(bars.iter().map(|bar| bar.names as f64), whole_number);
    chart(Plot { title: format!("How many entrants have each best score, in {}", unit(page)), x, y, marks })
}
