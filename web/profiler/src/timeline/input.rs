//! Pointer, wheel and keyboard input on the timeline.

use cyclelab_trace::SpanId;
use gloo::events::{EventListener, EventListenerOptions};
use wasm_bindgen::prelude::*;
use web_sys::{Element, EventTarget, KeyboardEvent, MouseEvent, PointerEvent, ResizeObserver, WheelEvent};

use super::gesture::{Drag, Gesture};
use super::hit;
use super::layout::{HEADER_HEIGHT, MINIMAP_HEIGHT};
use super::stage::Stage;
use super::state::State;
use crate::Action;
use crate::view::{Movement, Selection};

/// A press that moves less than this many pixels is a click.
const CLICK_SLACK: f64 = 4.0;

pub struct Listeners {
    _events: Vec<EventListener>,
    resizes: Option<(ResizeObserver, Closure<dyn FnMut()>)>,
}

impl Drop for Listeners {
    fn drop(&mut self) {
        self.resizes.iter().for_each(|(observer, _)| observer.disconnect());
    }
}

/// A handler may give an action, which is dispatched once the stage is no longer borrowed.
fn on<E: JsCast + 'static>(
    stage: &Stage,
    target: &EventTarget,
    name: &'static str,
    handle: fn(&mut State, &E) -> Option<Action>,
) -> EventListener {
    let stage = stage.clone();
    let options = EventListenerOptions::enable_prevent_default();
    EventListener::new_with_options(target, name, options, move |event| {
        if !is_typing(event)
            && let Some(action) = stage.change(|state| handle(state, event.unchecked_ref()))
        {
            stage.read(|state| state.scene.view.dispatcher()).dispatch(action);
        }
    })
}

fn is_typing(event: &web_sys::Event) -> bool {
    let target = event.target().and_then(|target| target.dyn_into::<Element>().ok());
    target.is_some_and(|target| {
        matches!(target.closest("input, select, textarea, dialog, .cm-editor"), Ok(Some(_)))
    })
}

pub fn listen(stage: &Stage) -> Listeners {
    let canvas = stage.read(|state| state.canvas.clone());
    let events = vec![
        on(stage, &canvas, "pointerdown", press),
        on(stage, &canvas, "pointermove", move_pointer),
        on(stage, &canvas, "pointerup", release),
        on(stage, &canvas, "pointercancel", leave),
        on(stage, &canvas, "pointerleave", leave),
        on(stage, &canvas, "wheel", wheel),
        on(stage, &canvas, "dblclick", double_click),
        on(stage, &canvas, "contextmenu", add_marker),
        on(stage, &gloo::utils::window(), "keydown", key),
    ];
    let stage = stage.clone();
    let redraw = Closure::new(move || stage.change(|_| ()));
    let observer = ResizeObserver::new(redraw.as_ref().unchecked_ref())
        .ok()
        .inspect(|observer| observer.observe(&canvas));
    Listeners { _events: events, resizes: observer.map(|observer| (observer, redraw)) }
}

fn position(event: &MouseEvent) -> (f64, f64) {
    (event.offset_x().into(), event.offset_y().into())
}

fn press(state: &mut State, event: &PointerEvent) -> Option<Action> {
    if event.button() == 0 {
        _ = state.canvas.set_pointer_capture(event.pointer_id());
        let (x, y) = position(event);
        let (time, is_pinch) = (state.time_at(x), !state.gesture.pointers.is_empty());
        let drag = match y {
            _ if is_pinch => Drag::Pan,
            ..MINIMAP_HEIGHT => Drag::Minimap,
            _ if y < HEADER_HEIGHT || event.shift_key() => Drag::Select(time, time),
            _ => Drag::Pan,
        };
        state.gesture =
            Gesture { pressed_at: (x, y), has_moved: is_pinch, drag, ..std::mem::take(&mut state.gesture) };
        state.gesture.pointers.push((event.pointer_id(), (x, y)));
    }
    None
}

fn move_pointer(state: &mut State, event: &PointerEvent) -> Option<Action> {
    let (x, y) = position(event);
    state.gesture.hover = Some(x);
    let Some(index) = state.gesture.pointers.iter().position(|pointer| pointer.0 == event.pointer_id())
    else {
        hit::show_tooltip(state, x, y);
        return None;
    };
    let (time, gesture, layout) = (state.time_at(x), &mut state.gesture, &mut state.layout);
    gesture.has_moved |= (x - gesture.pressed_at.0).hypot(y - gesture.pressed_at.1) > CLICK_SLACK;
    if !gesture.has_moved {
        return None;
    }
    state.tooltip.set_hidden(true);
    let (old_x, old_y) = std::mem::replace(&mut gesture.pointers[index].1, (x, y));
    let other_finger =
        gesture.pointers.iter().find(|pointer| pointer.0 != event.pointer_id()).map(|pointer| pointer.1.0);
    match (&mut gesture.drag, other_finger) {
        (_, Some(anchor)) => {
            let spread = |x: f64| (x - anchor).abs().max(16.0);
            state.viewport = state.viewport.zoomed(spread(old_x) / spread(x), layout.share(anchor));
        }
        (Drag::Pan, _) => {
            state.viewport = state.viewport.panned((old_x - x) / layout.plot_width());
            layout.scroll += old_y - y;
        }
        (Drag::Minimap, _) => state.viewport = state.viewport.centred(layout.share(x) * state.viewport.total),
        (Drag::Select(_, to), _) => *to = time,
    }
    None
}

fn release(state: &mut State, event: &PointerEvent) -> Option<Action> {
    let index = state.gesture.pointers.iter().position(|pointer| pointer.0 == event.pointer_id())?;
    state.gesture.pointers.remove(index);
    let (range, (x, y)) = (state.gesture.range(), position(event));
    state.gesture.drag = Drag::Pan;
    if state.gesture.has_moved {
        return range
            .filter(|range| !range.is_empty())
            .map(|range| Action::Select(Some(Selection::Range(range))));
    }
    match y {
        ..MINIMAP_HEIGHT => {
            state.viewport = state.viewport.centred(state.layout.share(x) * state.viewport.total);
        }
        ..HEADER_HEIGHT => return Some(Action::SetCursor(state.time_at(x) as u32)),
        _ => return hit::click(state, x, y),
    }
    None
}

fn leave(state: &mut State, event: &PointerEvent) -> Option<Action> {
    state.gesture.pointers.retain(|pointer| pointer.0 != event.pointer_id());
    state.gesture.hover = None;
    state.tooltip.set_hidden(true);
    None
}

fn wheel(state: &mut State, event: &WheelEvent) -> Option<Action> {
    event.prevent_default();
    state.tooltip.set_hidden(true);
    let unit = if event.delta_mode() == WheelEvent::DOM_DELTA_PIXEL { 1.0 } else { 24.0 };
    let (dx, dy, (x, _)) = (event.delta_x() * unit, event.delta_y() * unit, position(event));
    if x < state.layout.gutter {
        state.layout.scroll += dy;
    } else if dx.abs() > dy.abs() || event.shift_key() {
        state.viewport = state.viewport.panned((dx + dy) / state.layout.plot_width());
    } else {
        // A pinch on a trackpad arrives as small steps of the wheel with Ctrl held.
        let speed = if event.ctrl_key() { 0.01 } else { 0.004 };
        state.viewport = state.viewport.zoomed((dy * speed).clamp(-1.0, 1.0).exp(), state.layout.share(x));
    }
    None
}

fn double_click(state: &mut State, event: &MouseEvent) -> Option<Action> {
    let (x, _) = position(event);
    let time = state.time_at(x) as u32;
    (x >= state.layout.gutter).then(|| Action::Move(Movement::Reveal(time..time + 1)))
}

fn add_marker(state: &mut State, event: &MouseEvent) -> Option<Action> {
    event.prevent_default();
    Some(Action::AddMarker(state.time_at(position(event).0).round() as u32))
}

fn key(state: &mut State, event: &KeyboardEvent) -> Option<Action> {
    if event.ctrl_key() || event.meta_key() || event.alt_key() || state.canvas.client_width() == 0 {
        return None;
    }
    let (viewport, share) = (state.viewport, state.gesture.hover.map_or(0.5, |x| state.layout.share(x)));
    let has_focus = event.target().as_ref() == Some(state.canvas.as_ref());
    match event.key().to_ascii_lowercase().as_str() {
        "w" => state.viewport = viewport.zoomed(0.7, share),
        "s" => state.viewport = viewport.zoomed(1.0 / 0.7, share),
        "a" => state.viewport = viewport.panned(-0.12),
        "d" => state.viewport = viewport.panned(0.12),
        "f" => {
            return Some(Action::Move(match &state.scene.view.selection {
                Some(Selection::Range(range)) => Movement::Fit(range.clone()),
                _ => Movement::Fit(0..u32::MAX),
            }));
        }
        "m" => return Some(Action::AddMarker(viewport.time_at(share).round() as u32)),
        "," => return step(state, false),
        "." => return step(state, true),
        "[" => return walk_back(state).map(Action::GoTo),
        "]" => return walk_on(state).map(Action::GoTo),
        "escape" if state.scene.view.selection.is_none() => return Some(Action::ClearHighlight),
        "escape" => return Some(Action::Select(None)),
        arrow if has_focus && arrow.starts_with("arrow") => {
            event.prevent_default();
            let step = match arrow {
                "arrowleft" => (-1, 0),
                "arrowright" => (1, 0),
                "arrowup" => (0, -1),
                _ => (0, 1),
            };
            let (selection, time) = hit::neighbour(state, step)?;
            state.viewport = viewport.revealing(&time, state.layout.plot_width());
            return Some(Action::Select(Some(selection)));
        }
        _ => {}
    }
    None
}

/// Steps by a cycle, or on a machine of tiles, by an instruction.
fn step(state: &State, is_forward: bool) -> Option<Action> {
    if !state.scene.recording.features.has_tiles {
        return Some(Action::Step(if is_forward { 1 } else { -1 }));
    }
    match state.scene.view.selected_span() {
        Some(_) => state.scene.detail.as_ref()?.neighbours[usize::from(is_forward)].map(Action::ShowValues),
        None => {
            Some(Action::ShowValues(state.scene.recording.trace.first_span_from(state.scene.view.cursor)))
        }
    }
}

/// The last to end of all that the selected operation had to follow.
fn walk_back(state: &mut State) -> Option<SpanId> {
    let (detail, trace) = (state.scene.detail.as_ref()?, &state.scene.recording.trace);
    let earlier = detail.blockers.iter().map(|(_, link)| link).chain(&detail.producers);
    let latest = earlier.map(|(span, _)| *span).max_by_key(|&span| trace.span(span).end())?;
    state.trail.extend([detail.span, latest]);
    Some(latest)
}

/// Retraces the last step back, if that led here. Otherwise it gives the first user of the selection's result.
fn walk_on(state: &mut State) -> Option<SpanId> {
    let detail = state.scene.detail.as_ref()?;
    if state.trail.pop() != Some(detail.span) {
        state.trail.clear();
    }
    state.trail.pop().or(detail.consumers.first().map(|(span, _)| *span))
}
