//! A plot, drawn at the width that it is given, so that its text stays one size on any screen.

mod scale;

use cyclelab_source::words::grouped;
use js_sys::Date;
pub use scale::Scale;
use web_sys::Element;
use yew::prelude::*;

use crate::ui::use_listener;

const HEIGHT: f64 = 190.0;
const TOP: f64 = 10.0;
const BOTTOM: f64 = HEIGHT - 22.0;
const RIGHT: f64 = 8.0;
const LETTER_WIDTH: f64 = 6.6;
const LINE_HEIGHT: f64 = 13.0;

/// Each `title` is what a pointer is told.
#[derive(Clone, PartialEq)]
pub enum Mark {
    Line(Vec<(f64, f64)>),
    Dot {
        at: (f64, f64),
        title: String,
        class: &'static str,
    },
    Bar {
        across: (f64, f64),
        height: f64,
        title: String,
    },
    /// A line across the plot, at a value of `y`.
    Level {
        y: f64,
        label: String,
        title: String,
    },
    /// A line down it, at a value of `x`.
    Rule {
        x: f64,
        label: String,
        title: String,
        class: &'static str,
    },
}

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: AttrValue,
    pub x: Scale,
    pub y: Scale,
    pub marks: Vec<Mark>,
    /// Whether `x` is a time, which has no round values, and so is ticked at its ends.
    #[prop_or_default]
    pub is_over_time: bool,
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

fn line(class: Classes, (x1, y1): (f64, f64), (x2, y2): (f64, f64), title: &str) -> Html {
    html! { <line {class} x1={pixels(x1)} y1={pixels(y1)} x2={pixels(x2)} y2={pixels(y2)}>if !title.is_empty() { <title>{title}</title> }</line> }
}

#[component]
pub fn Chart(props: &Props) -> Html {
    let (figure, width) = (use_node_ref(), use_state_eq(|| 480));
    let measure = {
        let (figure, width) = (figure.clone(), width.clone());
        move || figure.cast::<Element>().into_iter().for_each(|it| width.set(it.client_width().max(240)))
    };
    use_listener(
        "resize",
        Callback::from({
            let measure = measure.clone();
            move |_: Event| measure()
        }),
    );
    // A dialog has no width until it has been opened, which is after its children's effects.
    use_effect(move || wasm_bindgen_futures::spawn_local(async move { measure() }));
    html! {
        <figure class="chart" ref={figure}>
            <figcaption>{&props.title}</figcaption>
            <svg class="plot" role="img" aria-label={&props.title} viewBox={format!("0 0 {} {}", *width, pixels(HEIGHT))}>
                {draw(props, f64::from(*width) - RIGHT)}
            </svg>
        </figure>
    }
}

fn draw(props: &Props, right: f64) -> Html {
    let levels = Vec::from_iter(props.y.ticks(5).into_iter().map(|tick| (tick, (props.y.text)(tick))));
    let left =
        10.0 + LETTER_WIDTH * levels.iter().map(|(_, text)| text.chars().count()).max().unwrap_or(0) as f64;
    let x = |value| left + (right - left) * props.x.share(value);
    let y = |value| BOTTOM - (BOTTOM - TOP) * props.y.share(value);
    let anchor = |at: f64| {
        if at < left + 24.0 {
            "start"
        } else if at > right - 24.0 {
            "end"
        } else {
            "middle"
        }
    };
    let across = |class, at, title: &str| line(class, (left, y(at)), (right, y(at)), title);
    let columns = if props.is_over_time {
        props.x.ends()
    } else {
        props.x.ticks(((right - left) / 80.0).max(3.0) as usize)
    };

    // A label that would overlap an earlier one is left to its line's title.
    let mut labelled = Vec::<f64>::new();
    let mut has_room = |at: f64| {
        labelled.iter().all(|other| (other - at).abs() >= LINE_HEIGHT).then(|| labelled.push(at)).is_some()
    };
    let marks = props.marks.iter().map(|mark| match mark {
        Mark::Line(points) => {
            let points = Vec::from_iter(points.iter().map(|it| format!("{},{}", pixels(x(it.0)), pixels(y(it.1)))));
            html! { <polyline points={points.join(" ")} /> }
        }
        Mark::Dot { at, title, class } => html! { <circle class={*class} cx={pixels(x(at.0))} cy={pixels(y(at.1))} r="3.5"><title>{title}</title></circle> },
        Mark::Bar { across: (from, to), height, title } => {
            let (top, width) = (y(*height).min(BOTTOM - 2.0), (x(*to).round() - x(*from).round() - 1.0).max(2.0));
            html! { <rect x={pixels(x(*from))} y={pixels(top)} width={pixels(width)} height={pixels(BOTTOM - top.round())}><title>{title}</title></rect> }
        }
        Mark::Level { y: at, label, title } => html! {
            <>{across(classes!("rule"), *at, title)}{has_room(y(*at)).then(|| text(left + 4.0, y(*at) - 3.0, "start", label))}</>
        },
        Mark::Rule { x: at, label, title, class } => {
            let (side, anchor) = if x(*at) > (left + right) / 2.0 { (-5.0, "end") } else { (5.0, "start") };
            html! { <g class={*class}>{line(classes!("rule"), (x(*at), TOP), (x(*at), BOTTOM), title)}{text(x(*at) + side, TOP + 9.0, anchor, label)}</g> }
        }
    });
    let marks: Html = marks.collect();
    html! {
        <>
            {for levels.iter().map(|(tick, label)| html! { <>{across(classes!("grid"), *tick, "")}{text(left - 6.0, y(*tick) + 4.0, "end", label)}</> })}
            {line(classes!("grid"), (left, BOTTOM), (right, BOTTOM), "")}
            {for columns.into_iter().map(|tick| text(x(tick), HEIGHT - 5.0, anchor(x(tick)), &(props.x.text)(tick)))}
            {marks}
        </>
    }
}
