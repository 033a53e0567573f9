//! The timeline's state between frames.

use std::collections::{HashMap, HashSet};

use cyclelab_platform::theme::Theme;
use cyclelab_trace::{ChartKind, ChartView, Detail, Insights, SpanId, Trace, Window};
use cyclelab_ui::Shared;
use web_sys::{HtmlCanvasElement, HtmlElement};

use super::gesture::Gesture;
use super::layout::{Layout, Row, RowKind};
use super::palette::Palette;
use super::viewport::Viewport;
use crate::view::{Highlight, Movement};
use crate::{Inspection, Panel, Recording};

/// A group with more tracks than this starts folded.
const MAX_OPEN_TRACKS: usize = 48;
/// Above a chart, every group starts folded if there are more tracks than this in all.
const MAX_TRACKS_ABOVE_CHART: usize = 12;

/// What Yew says there is to show.
#[derive(Clone, PartialEq)]
pub struct Scene {
    pub recording: Shared<Recording>,
    pub view: Inspection,
    pub insights: Option<Shared<Insights>>,
    pub detail: Option<Shared<Detail>>,
    pub theme: Option<Theme>,
}

impl Scene {
    /// The run on show, then the one that it is compared with.
    pub fn runs(&self) -> Vec<&Recording> {
        let other = self.view.other.as_deref().filter(|_| self.view.panel == Panel::Compare);
        std::iter::once(&*self.recording).chain(other).collect()
    }

    /// The highlight that applies to a row. Only the run on show has one.
    pub fn highlight_of(&self, row: &Row) -> Option<&Highlight> {
        self.view.highlight.as_deref().filter(|_| row.run == 0)
    }

    /// Two runs leave no room for a chart.
    pub fn chart(&self) -> Option<ChartKind> {
        self.view.shown_chart().filter(|_| self.runs().len() == 1)
    }

    pub fn duration(&self) -> u32 {
        self.runs().iter().map(|run| run.trace.duration).max().unwrap_or(0)
    }
}

pub struct State {
    pub canvas: HtmlCanvasElement,
    pub tooltip: HtmlElement,
    pub scene: Scene,
    pub palette: Palette,
    pub viewport: Viewport,
    pub layout: Layout,
    pub gesture: Gesture,
    /// Groups that the person has folded or unfolded, by name.
    pub toggled: HashSet<String>,
    /// The full labels of spans that have been wide enough to show them.
    pub labels: HashMap<SpanId, String>,
    pub is_fetching_labels: bool,
    /// The groups whose rows are shown even where they are never used, by name.
    pub showing_unused: HashSet<String>,
    /// The latest views of the chosen charts. They are stretched to fit until those of the present window come.
    pub charts: Vec<ChartView>,
    /// The window that the charts were last asked for.
    pub chart_window: Option<Window>,
    pub is_fetching_charts: bool,
    /// Each step back that the person has taken along dependences, as where it began and then where it led.
    pub trail: Vec<SpanId>,
}

impl State {
    pub fn is_folded(&self, trace: &Trace, group: u16) -> bool {
        let starts_folded = self.scene.runs().len() > 1
            || trace.tracks_of(group).len() > MAX_OPEN_TRACKS
            || (self.scene.chart().is_some() && trace.tracks.len() > MAX_TRACKS_ABOVE_CHART);
        starts_folded != self.toggled.contains(&trace.groups[usize::from(group)])
    }

    pub fn toggle(&mut self, group: &str) {
        if !self.toggled.remove(group) {
            self.toggled.insert(group.to_owned());
        }
    }

    /// Where a time is on the canvas.
    pub fn x(&self, time: f64) -> f64 {
        self.layout.gutter + (time - self.viewport.start) / self.viewport.length * self.layout.plot_width()
    }

    pub fn time_at(&self, x: f64) -> f64 {
        self.viewport.time_at(self.layout.share(x))
    }

    /// The time on screen, with a pixel for each of the plot's.
    pub fn window(&self) -> Window {
        Window {
            start: self.viewport.start,
            end: self.viewport.end(),
            pixels: self.layout.plot_width() as usize,
        }
    }

    /// The rows of a group. Neighbouring tracks that are never used share one.
    fn group_rows(&self, run: &Recording, group: u16) -> Vec<RowKind> {
        if self.is_folded(&run.trace, group) {
            return vec![RowKind::Band(group)];
        }
        let shows_unused = self.showing_unused.contains(&run.trace.groups[usize::from(group)]);
        let mut rows = Vec::new();
        for track in run.trace.tracks_of(group) {
            match rows.last_mut() {
                _ if shows_unused || !run.index.spans(track, 0.0, f64::INFINITY).is_empty() => {
                    rows.push(RowKind::Track(track));
                }
                Some(RowKind::Unused { last, .. }) => *last = track,
                _ => rows.push(RowKind::Unused { first: track, last: track }),
            }
        }
        rows
    }

    pub fn lay_out(&mut self) {
        let runs = self.scene.runs();
        // Each is a run's index and some of its rows, which stand close together.
        let mut sections = Vec::new();
        for (index, run) in runs.iter().enumerate() {
            if runs.len() > 1 {
                sections.push((index, vec![RowKind::Title]));
            } else if run.features.has_machine {
                // A sample has only some turns of each loop, and so no phases.
                let phases = run.trace.whole_duration.is_none().then_some(RowKind::Phases);
                sections.push((index, phases.into_iter().chain([RowKind::Advice]).collect()));
            }
            sections
                .extend((0..run.trace.groups.len() as u16).map(|group| (index, self.group_rows(run, group))));
        }
        if self.scene.chart().is_some() {
            let rows = |chart| vec![RowKind::ChartTitle(chart), RowKind::Chart(chart)];
            sections.extend((0..self.charts.len()).map(|chart| (0, rows(chart))));
        } else if let [only] = runs[..] {
            sections
                .extend((0..only.trace.counters.len()).map(|counter| (0, vec![RowKind::Counter(counter)])));
        }
        let traces = Vec::from_iter(runs.iter().map(|run| &run.trace));
        let size = (self.canvas.client_width().into(), self.canvas.client_height().into());
        self.layout = Layout::new(&traces, &sections, &self.charts, size, self.layout.scroll);
    }

    pub fn carry_out(&mut self, movement: &Movement) {
        let (viewport, scene) = (self.viewport, self.scene.clone());
        let trace = &scene.recording.trace;
        match movement {
            Movement::Fit(range) => {
                self.viewport = viewport.showing(range.start.into(), (range.end - range.start).into());
            }
            Movement::Reveal(range) => {
                self.viewport = viewport.revealing(range, self.layout.plot_width().max(300.0));
            }
            Movement::Zoom(factor) => {
                let share_of = |span| (f64::from(trace.span(span).start) - viewport.start) / viewport.length;
                let share =
                    scene.view.selected_span().map(share_of).filter(|share| (0.0..=1.0).contains(share));
                self.viewport = viewport.zoomed(*factor, share.unwrap_or(0.5));
            }
            Movement::ToHighlight => {
                let spans = scene.view.highlight.as_ref().map_or(&[][..], |highlight| &highlight.spans);
                let next = spans
                    .get(spans.partition_point(|&span| f64::from(trace.span(span).end()) <= viewport.start))
                    .or(spans.last());
                let start = next
                    .map(|&span| f64::from(trace.span(span).start))
                    .filter(|start| !(viewport.start - 1.0..viewport.end()).contains(start));
                self.viewport = start.map_or(viewport, |start| viewport.centred(start));
            }
            Movement::ToggleGroups => {
                let groups = 0..trace.groups.len() as u16;
                let open = Vec::from_iter(groups.clone().filter(|&group| !self.is_folded(trace, group)));
                for group in groups.filter(|group| open.is_empty() || open.contains(group)) {
                    self.toggle(&trace.groups[usize::from(group)]);
                }
            }
        }
    }
}
