//! Owns the timeline's state, and draws it on the frame after each change.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use cyclelab_trace::{ChartKind, SpanId, Window};
use cyclelab_ui::Shared;
use cyclelab_worker::calls;
use gloo::render::{AnimationFrame, request_animation_frame};
use wasm_bindgen_futures::spawn_local;
use web_sys::{HtmlCanvasElement, HtmlElement};

use super::gesture::Gesture;
use super::layout::Layout;
use super::paint::Painter;
use super::palette::Palette;
use super::state::{Scene, State};
use super::viewport::Viewport;
use crate::Recording;

const MAX_LABELS: usize = 20_000;

struct Inner {
    state: State,
    painter: Painter,
    frame: Option<AnimationFrame>,
}

#[derive(Clone)]
pub struct Stage(Rc<RefCell<Inner>>);

impl Stage {
    pub fn new(canvas: HtmlCanvasElement, tooltip: HtmlElement, scene: Scene) -> Option<Self> {
        let painter = Painter::new(&canvas)?;
        let state = State {
            canvas,
            tooltip,
            viewport: Viewport::whole(scene.duration()),
            scene,
            palette: Palette::from_styles(),
            layout: Layout::default(),
            gesture: Gesture::default(),
            toggled: HashSet::new(),
            labels: HashMap::new(),
            is_fetching_labels: false,
            showing_unused: HashSet::new(),
            charts: Vec::new(),
            chart_window: None,
            is_fetching_charts: false,
            trail: Vec::new(),
        };
        let stage = Self(Rc::new(RefCell::new(Inner { state, painter, frame: None })));
        stage.change(|state| state.scene.view.movement.clone().inspect(|movement| state.carry_out(movement)));
        Some(stage)
    }

    pub fn show(&self, scene: Scene) {
        self.change(|state| {
            let old = std::mem::replace(&mut state.scene, scene.clone());
            state.viewport = state.viewport.resized(scene.duration());
            if old.theme != scene.theme {
                state.palette = Palette::from_styles();
            }
            if old.recording != scene.recording {
                state.labels.clear();
                state.trail.clear();
            }
            if old.recording != scene.recording || old.chart() != scene.chart() {
                (state.charts, state.chart_window) = (Vec::new(), None);
            }
            if let Some(movement) =
                scene.view.movement.as_ref().filter(|_| old.view.movement != scene.view.movement)
            {
                state.carry_out(movement);
            }
            // Rows must always match the scene, since an event may come before the next frame.
            state.lay_out();
        });
    }

    pub fn read<T>(&self, read: impl FnOnce(&State) -> T) -> T {
        read(&self.0.borrow().state)
    }

    /// Changes the state, and draws it on the next frame.
    pub fn change<T>(&self, change: impl FnOnce(&mut State) -> T) -> T {
        let mut inner = self.0.borrow_mut();
        let stage = Rc::downgrade(&self.0);
        inner.frame.get_or_insert_with(|| {
            request_animation_frame(move |_| _ = stage.upgrade().map(|stage| Self(stage).draw()))
        });
        change(&mut inner.state)
    }

    fn draw(&self) {
        let Inner { state, painter, frame } = &mut *self.0.borrow_mut();
        *frame = None;
        state.lay_out();
        let unlabelled = painter.paint(state);
        if !unlabelled.is_empty() && !std::mem::replace(&mut state.is_fetching_labels, true) {
            spawn_local(self.clone().fetch_labels(state.scene.recording.clone(), unlabelled));
        }
        let window = state.window();
        if let Some(kind) =
            state.scene.chart().filter(|_| state.chart_window != Some(window) && !state.is_fetching_charts)
        {
            (state.chart_window, state.is_fetching_charts) = (Some(window), true);
            spawn_local(self.clone().fetch_charts(state.scene.recording.clone(), kind, window));
        }
    }

    async fn fetch_charts(self, recording: Shared<Recording>, kind: ChartKind, window: Window) {
        let charts = recording.ask(|id| calls::charts(id, kind, window)).await.unwrap_or_default();
        self.change(|state| {
            state.is_fetching_charts = false;
            if state.scene.recording == recording && state.scene.chart() == Some(kind) {
                state.charts = charts;
                state.lay_out();
            }
        });
    }

    async fn fetch_labels(self, recording: Shared<Recording>, spans: Vec<SpanId>) {
        let labels = recording.ask(|id| calls::labels(id, spans.clone())).await.unwrap_or_default();
        self.change(|state| {
            state.is_fetching_labels = false;
            if state.labels.len() > MAX_LABELS {
                state.labels.clear();
            }
            if state.scene.recording == recording {
                // With no answer, a span keeps its short label and is not asked about again.
                let mut labels = labels.into_iter();
                for span in spans {
                    let label = labels.next().unwrap_or_else(|| recording.trace.kind(span).name.clone());
                    state.labels.insert(span, label);
                }
            }
        });
    }
}
