//! A plot, drawn at the width that it is given, so that its text stays one size on any screen.

use cyclelab_plot::{Mark, Plot, Scale};
use cyclelab_source::words::grouped;
use cyclelab_trace::Timebase;
use js_sys::Date;
use web_sys::Element;
use yew::prelude::*;

use crate::use_listener;

const HEIGHT: f64 = 190.0;
const TOP: f64 = 14.0;
const BOTTOM: f64 = HEIGHT - 22.0;
const RIGHT: f64 = 8.0;
const LETTER_WIDTH: f64 = 6.6;
const LINE_HEIGHT: f64 = 13.0;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub plot: Plot,
}

/// A number of cycles as it is plotted: as it is, or if it is modelled, in microseconds.
pub fn plotted(timebase: Timebase, cycles: u64) -> f64 {
    timebase.nanoseconds().map_or(cycles as f64, |each| cycles as f64 * each / 1000.0)
}

/// The unit of [`plotted`].
pub fn plotted_unit(timebase: Timebase) -> &'static str {
    if timebase == Timebase::Cycles { "cycles" } else { "µs" }
}

pub fn whole_number(value: f64) -> String {
    grouped(value as u64)
}

/// In the person's own time zone.
pub fn date_and_time(milliseconds: f64) -> String {
    const MONTHS: [&str; 12] =
        ["Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec"];
    let date = Date::new(&milliseconds.into());
    let year = Some(date.get_full_year()).filter(|&year| year != Date::new_0().get_full_year());
    let (month, year) =
        (MONTHS[date.get_month() as usize % 12], year.map(|year| format!(" {year}")).unwrap_or_default());
    format!("{} {month}{year}, {:02}:{:02}", date.get_date(), date.get_hours(), date.get_minutes())
}

fn pixels(value: f64) -> String {
    (value.round() as i32).to_string()
}

fn text(x: f64, y: f64, anchor: &'static str, text: &str) -> Html {
    html! { <text x={pixels(x)} y={pixels(y)} text-anchor={anchor}>{text}</text> }
}

fn line(class: &'static str, (x1, y1): (f64, f64), (x2, y2): (f64, f64), title: &str) -> Html {
    html! { <line {class} x1={pixels(x1)} y1={pixels(y1)} x2={pixels(x2)} y2={pixels(y2)}>if !title.is_empty() { <title>{title}</title> }</line> }
}

pub fn chart(plot: Plot) -> Html {
    html! { <Chart {plot} /> }
}

/// A chart of scores, on a logarithmic scale, against the dates of the runs.
pub fn chart_over_time(title: String, marks: Vec<Mark>) -> Html {
    chart(Plot::fitted(
        title,
        marks,
        |times| Scale::time(times, date_and_time),
        |scores| Scale::log(scores, whole_number),
    ))
}

#[component]
fn Chart(Props { plot }: &Props) -> Html {
    let (figure, width) = (use_node_ref(), use_state_eq(|| 480));
    let measure = {
        let (figure, width) = (figure.clone(), width.clone());
        Callback::from(move |()| {
            figure.cast::<Element>().into_iter().for_each(|it| width.set(it.client_width().max(240)));
        })
    };
    use_listener("resize", measure.reform(|_: Event| ()));
    // A dialog has no width until it has been opened, which is after its children's effects.
    use_effect_with((), move |()| wasm_bindgen_futures::spawn_local(async move { measure.emit(()) }));
    let series = plot
        .marks
        .iter()
        .filter_map(|mark| if let Mark::Series { label, .. } = mark { Some(label) } else { None });
    let key = |(index, label): (usize, &String)| html! { <span><svg class={format!("series-{index}")} viewBox="0 0 22 4"><polyline points="0,2 22,2" /></svg>{label}</span> };
    html! {
        <figure class="chart" ref={figure}>
            <figcaption>{&plot.title}</figcaption>
            <svg class="plot" role="img" aria-label={plot.title.clone()} viewBox={format!("0 0 {} {}", *width, pixels(HEIGHT))}>
                {draw(plot, f64::from(*width) - RIGHT)}
            </svg>
            <div class="legend">{for series.enumerate().map(key)}</div>
        </figure>
    }
}

fn draw(plot: &Plot, right: f64) -> Html {
    let rows = Vec::from_iter(plot.y.ticks(5).into_iter().map(|tick| (tick, (plot.y.text)(tick))));
    let left =
        10.0 + LETTER_WIDTH * rows.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0) as f64;
    let x = |value| left + (right - left) * plot.x.share(value);
    let y = |value| BOTTOM - (BOTTOM - TOP) * plot.y.share(value);
    let anchor = |at: f64| {
        if at < left + 24.0 {
            "start"
        } else if at > right - 32.0 {
            "end"
        } else {
            "middle"
        }
    };
    let across = |class, at, title: &str| line(class, (left, y(at)), (right, y(at)), title);
    let path = |points: &[(f64, f64)]| {
        Vec::from_iter(points.iter().map(|it| format!("{:.1},{:.1}", x(it.0), y(it.1)))).join(" ")
    };

    // A label that would be struck through, or lie on another, is left to its mark's title.
    let levels = Vec::from_iter(
        plot.marks
            .iter()
            .filter_map(|mark| if let Mark::Level { y: at, .. } = mark { Some(y(*at)) } else { None }),
    );
    let has_room_above = |at: f64| levels.iter().all(|&other| other >= at || at - other > LINE_HEIGHT);
    let (mut series, mut labelled) = (0.., Vec::<(f64, f64)>::new());
    let mut place = |(x, y): (f64, f64)| {
        let is_free = |y: &f64| {
            labelled
                .iter()
                .all(|it| (it.0 - x).abs() > 1.5 * LETTER_WIDTH || (it.1 - y).abs() > LINE_HEIGHT - 2.0)
        };
        let y = [-8.0, 16.0, 28.0, 40.0, 52.0].map(|shift| y + shift).into_iter().find(is_free)?;
        labelled.push((x, y));
        Some(y)
    };
    let marks = plot.marks.iter().map(|mark| match mark {
        Mark::Line(points) => html! { <polyline points={path(points)} /> },
        Mark::Series { points, .. } => html! { <g class={format!("series-{}", series.next().unwrap_or(0))}><polyline points={path(points)} /></g> },
        Mark::Dot { at, label, title } => {
            let (x, y) = (x(at.0), y(at.1));
            let label = (!label.is_empty()).then(|| place((x, y))).flatten().map(|y| text(x, y, "middle", label));
            html! { <g class="dot"><circle cx={pixels(x)} cy={pixels(y)} r="3.5"><title>{title}</title></circle>{label}</g> }
        }
        Mark::Bar { across: (from, to), height, title } => {
            let (top, width) = (y(*height).min(BOTTOM - 2.0), (x(*to).round() - x(*from).round() - 1.0).max(2.0));
            html! { <rect x={pixels(x(*from))} y={pixels(top)} width={pixels(width)} height={pixels(BOTTOM - top.round())}><title>{title}</title></rect> }
        }
        Mark::Level { y: at, label, title } => html! {
            <>{across("rule", *at, title)}{has_room_above(y(*at)).then(|| text(left + 12.0, y(*at) - 3.0, "start", label))}</>
        },
        Mark::Rule { x: at, label, title, is_strong } => {
            let (side, anchor) = if x(*at) > (left + right) / 2.0 { (-5.0, "end") } else { (5.0, "start") };
            let height = if *is_strong { TOP + 9.0 } else { BOTTOM - 5.0 };
            html! { <g class={is_strong.then_some("own")}>{line("rule", (x(*at), TOP), (x(*at), BOTTOM), title)}{text(x(*at) + side, height, anchor, label)}</g> }
        }
    });
    let marks: Html = marks.collect();
    let columns = plot.x.ticks(((right - left) / 80.0).max(3.0) as usize);
    html! {
        <>
            {for rows.iter().map(|(tick, label)| html! { <>{across("grid", *tick, "")}{text(left - 6.0, y(*tick) + 4.0, "end", label)}</> })}
            {line("grid", (left, BOTTOM), (right, BOTTOM), "")}
            {for columns.into_iter().map(|tick| text(x(tick), HEIGHT - 5.0, anchor(x(tick)), &(plot.x.text)(tick)))}
            {marks}
        </>
    }
}
