//! What lies at a point of the timeline.

use std::ops::Range;

use cyclelab_source::words::{percent, rounded};
use cyclelab_trace::SpanId;

use super::layout::{Row, RowKind};
use super::state::State;
use super::{bands, chart};
use crate::view::Selection;
use crate::{Action, Recording};

fn group_at(state: &State, y: f64) -> Option<String> {
    let row = state.layout.row_at(y)?;
    let trace = &state.scene.runs()[row.run].trace;
    let group = match row.kind {
        RowKind::Band(group) => group,
        RowKind::Track(track) | RowKind::Unused { first: track, .. } => {
            trace.tracks[usize::from(track)].group
        }
        _ => return None,
    };
    Some(trace.groups[usize::from(group)].clone())
}

/// Zoomed out, a pixel covers many spans, and a highlighted one is the likeliest to be meant.
fn span_at(state: &State, row: Row, track: u16, x: f64) -> Option<SpanId> {
    let (start, end) = (state.time_at(x), state.time_at(x + 1.0));
    let highlight = state.scene.highlight_of(&row).map(|highlight| &highlight.index);
    let mut indices = highlight.into_iter().chain([&state.scene.runs()[row.run].index]);
    indices.find_map(|index| index.spans(track, start, end).first().copied())
}

/// Carries out a click among the rows: it folds or unfolds a group, or gives what to select.
pub fn click(state: &mut State, x: f64, y: f64) -> Option<Action> {
    let row = state.layout.row_at(y);
    if let Some(RowKind::Unused { .. }) = row.map(|row| row.kind) {
        state.showing_unused.insert(group_at(state, y)?);
        return None;
    } else if x < state.layout.gutter {
        let group = group_at(state, y)?;
        state.showing_unused.remove(&group);
        state.toggle(&group);
        return None;
    }
    let Some(row) = row.filter(|row| row.run == 0) else { return Some(Action::Select(None)) };
    let time = state.time_at(x) as u32;
    Some(Action::Select(match row.kind {
        RowKind::Track(track) => {
            let gap = (time < state.scene.recording.trace.duration).then_some(Selection::Gap { track, time });
            span_at(state, row, track, x).map(Selection::Span).or(gap)
        }
        RowKind::Chart(index) => {
            chart::block_at(state, &row, &state.charts[index], x, y).map(|block| Selection::Span(block.span))
        }
        RowKind::Phases => bands::phase_at(state, x).map(|phase| Selection::Range(phase.time.clone())),
        RowKind::Advice => bands::advice_at(state, &row, x, y).first().and_then(|advice| {
            let stretch =
                advice.stretches.iter().rfind(|stretch| stretch.start <= time).or(advice.stretches.first());
            stretch.cloned().map(Selection::Range)
        }),
        _ => None,
    }))
}

/// What is one step from the selection, in time and in tracks, with the time that it covers.
pub fn neighbour(state: &State, (ticks, tracks): (i32, i16)) -> Option<(Selection, Range<u32>)> {
    let Recording { trace, index, .. } = &*state.scene.recording;
    let (track, time) = match state.scene.view.selection {
        Some(Selection::Span(id)) => {
            (trace.span(id).track, if ticks > 0 { trace.span(id).end() - 1 } else { trace.span(id).start })
        }
        Some(Selection::Gap { track, time }) => (track, time),
        _ => (0, state.viewport.start as u32),
    };
    let track = track.checked_add_signed(tracks).filter(|&track| usize::from(track) < trace.tracks.len())?;
    let time = time.checked_add_signed(ticks).filter(|&time| time < trace.duration)?;
    Some(match index.spans(track, time.into(), f64::from(time) + 1.0).first() {
        Some(&id) => (Selection::Span(id), trace.span(id).start..trace.span(id).end()),
        None => (Selection::Gap { track, time }, time..time + 1),
    })
}

fn describe(state: &State, x: f64, y: f64) -> Option<String> {
    let row = state.layout.row_at(y).filter(|_| x >= state.layout.gutter)?;
    let run = state.scene.runs()[row.run];
    let (trace, time) = (&run.trace, state.time_at(x) as u32);
    let moment = trace.timebase.moment(time);
    (time < trace.duration).then_some(())?;
    Some(match row.kind {
        RowKind::Title | RowKind::ChartTitle(_) => return None,
        RowKind::Unused { .. } => "Nothing ever runs here\nClick to unfold".to_owned(),
        RowKind::Counter(counter) => {
            let (title, unit) = trace.counters[counter].title_and_unit();
            format!("{title}: {} {unit}\n{moment}", rounded(trace.counters[counter].value_at(time).into(), 1))
        }
        RowKind::Phases => {
            let phase = bands::phase_at(state, x)?;
            let length = trace.timebase.length(phase.time.len() as f64);
            format!("{}, {length}\n{}", phase.name, phase.description.replace('`', ""))
        }
        RowKind::Advice => {
            let advice = bands::advice_at(state, &row, x, y);
            let titles = Vec::from_iter(advice.iter().map(|it| it.teaser.as_deref().unwrap_or(&it.title)));
            (!titles.is_empty()).then(|| format!("Advice here\n{}", titles.join("\n")))?
        }
        RowKind::Chart(index) => {
            let view = &state.charts[index];
            chart::describe(state, view, chart::block_at(state, &row, view, x, y)?)
        }
        RowKind::Band(group) => {
            let tracks = trace.tracks_of(group);
            let index = run.work.as_ref().unwrap_or(&run.index);
            let is_busy = |&track: &u16| !index.spans(track, time.into(), f64::from(time) + 1.0).is_empty();
            let busy = tracks.clone().filter(is_busy).count();
            let capacity = if run.work.is_some() { busy.max(1) } else { tracks.len() };
            let share = percent(busy as u64, capacity as u64);
            format!("{} {share} busy\n{moment}", trace.groups[usize::from(group)])
        }
        RowKind::Track(track) => {
            let name = &trace.tracks[usize::from(track)].name;
            let Some(id) = span_at(state, row, track, x) else {
                let offer = if run.features.has_machine { ": click to see why" } else { "" };
                return Some(format!("Empty{offer}\n{name}, {moment}"));
            };
            let label = state.labels.get(&id).filter(|_| row.run == 0).unwrap_or(&trace.kind(id).name);
            let place = trace.places(id).first().map(|place| {
                format!("\nline {}: {}", place.line, run.source_line(place).unwrap_or_default())
            });
            let start = trace.timebase.moment(trace.span(id).start);
            let length = trace.timebase.length(trace.span(id).duration.into());
            format!("{label}\n{name}, {start}, for {length}{}", place.unwrap_or_default())
        }
    })
}

pub fn show_tooltip(state: &State, x: f64, y: f64) {
    let (tooltip, text) = (&state.tooltip, describe(state, x, y));
    tooltip.set_hidden(text.is_none());
    tooltip.set_text_content(text.as_deref());
    let beside = |at: f64, size: i32, room: f64| if at + 14.0 + f64::from(size) > room { (at - 10.0 - f64::from(size)).max(0.0) } else { at + 14.0 } as i32;
    let left = beside(x, tooltip.offset_width(), state.layout.width);
    let top = beside(y, tooltip.offset_height(), state.layout.height);
    _ = tooltip.style().set_property("translate", &format!("{left}px {top}px"));
}
