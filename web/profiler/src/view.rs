//! What the profiler is showing, and everything that can change it.

use std::collections::HashMap;
use std::ops::Range;

use cyclelab_source::{Place, SharedSort};
use cyclelab_trace::{ChartKind, Moment, SpanId, SpanIndex, Trace};
use cyclelab_ui::{Model, Shared, Store};

use super::recording::index_work;
use super::{Origin, Recording};

pub type Inspection = Store<View>;

#[derive(Clone, Default)]
pub struct View {
    /// The key of the draft that all of this is about. Only the panel, the colouring, the chart and the
    /// imported traces outlast a change of it.
    pub owner: String,
    pub recording: Option<Shared<Recording>>,
    /// Another run, drawn beneath on the same time axis.
    pub other: Option<Shared<Recording>>,
    /// The traces that have been opened from files, the latest last.
    pub imported: Vec<Shared<Recording>>,
    pub panel: Panel,
    /// The chart that is drawn beneath the engines, in place of the counters.
    pub chart: Option<ChartKind>,
    /// Counts up whenever the person asks to see something here, so that a folded profiler can unfold.
    pub requests_to_show: u32,
    pub colouring: Colouring,
    pub selection: Option<Selection>,
    pub highlight: Option<Shared<Highlight>>,
    /// The markers on the owner's own trace, and those on any other trace that is shown in its place.
    pub owners_markers: Vec<Moment>,
    visitors_markers: Vec<Moment>,
    /// The debugger's time.
    pub cursor: u32,
    /// A sentence whose first word of storage the debugger should go to, once each time that it is set.
    pub sought: Option<Shared<String>>,
    pub breakpoints: Vec<Place>,
    pub watches: Vec<String>,
    /// For the timeline to carry out, once each time that it is set.
    pub movement: Option<Shared<Movement>>,
    /// For the editor to show, once each time that it is set.
    pub places: Shared<Vec<Place>>,
    /// The breakpoints and watches of earlier owners, by their keys, for when they come back.
    set_aside: HashMap<String, (Vec<Place>, Vec<String>)>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Panel {
    #[default]
    WhySlow,
    /// The machine's own tables.
    Counts,
    Summary,
    Tree,
    Tensors,
    WhatIf,
    Selection,
    Table,
    /// The machine's words, or on a machine of tiles, their values.
    Debugger,
    Compare,
}

impl Panel {
    /// Every panel, in the order of the tabs.
    pub const ALL: [Self; 10] = [
        Self::WhySlow,
        Self::Counts,
        Self::Summary,
        Self::Tree,
        Self::Tensors,
        Self::WhatIf,
        Self::Selection,
        Self::Table,
        Self::Debugger,
        Self::Compare,
    ];
}

/// How many imported traces are kept to compare with. Each holds a worker, and may be large.
const MAX_IMPORTED: usize = 3;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Colouring {
    #[default]
    Engine,
    Operation,
    Line,
    Region,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Selection {
    Span(SpanId),
    Gap { track: u16, time: u32 },
    Range(Range<u32>),
}

/// Spans that stay bright while the rest are dimmed.
pub struct Highlight {
    pub label: String,
    pub spans: Vec<SpanId>,
    pub index: SpanIndex,
    /// The index of those that are not stalls, if the trace has stalls.
    pub work: Option<SpanIndex>,
    /// Whether each leads to the next.
    pub is_path: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Movement {
    /// Zoom to exactly this.
    Fit(Range<u32>),
    /// Bring this into view, large enough to see.
    Reveal(Range<u32>),
    /// Pan, if need be, until a highlighted span is in view.
    ToHighlight,
    Zoom(f64),
    ToggleGroups,
}

#[derive(Clone)]
pub enum Action {
    /// Start afresh for the draft with this key, which has these markers.
    SetOwner(String, Vec<Moment>),
    /// An action that was asked for under this owner. It is dropped if there is another by now.
    ForOwner(String, Box<Action>),
    Show(Option<Shared<Recording>>),
    CompareWith(Option<Shared<Recording>>),
    /// Show a trace from a file, and keep it to compare with.
    Import(Shared<Recording>),
    Open(Panel),
    Chart(Option<ChartKind>),
    Colour(Colouring),
    /// Something already in view was picked.
    Select(Option<Selection>),
    /// Select a range and go to it.
    ShowRange(Range<u32>),
    /// Select a span and go to it.
    GoTo(SpanId),
    /// Go to the next highlighted span, or the one before.
    NextHighlighted {
        is_forward: bool,
    },
    Highlight {
        label: String,
        spans: Vec<SpanId>,
        is_path: bool,
    },
    HighlightLine(Place),
    ClearHighlight,
    /// Show these lines in the editor, and this time on the timeline.
    Point(Vec<Place>, Option<u32>),
    Move(Movement),
    AddMarker(u32),
    RenameMarker(usize, String),
    RemoveMarker(usize),
    /// Add those of these markers that the owner lacks.
    AdoptMarkers(Vec<Moment>),
    SetCursor(u32),
    /// Debug at this time, and go to the word that this sentence names.
    DebugAt(u32, String),
    /// Show the values at this span.
    ShowValues(SpanId),
    Step(i32),
    /// Run to the next breakpoint or pause.
    Continue {
        is_forward: bool,
    },
    SetBreakpoints(String, Vec<u32>),
    Watch(String),
    Unwatch(usize),
}

impl Model for View {
    type Action = Action;

    fn apply(&mut self, action: Action) {
        let recording = self.recording.clone();
        let empty = Trace::default();
        let trace = recording.as_ref().map_or(&empty, |recording| &recording.trace);
        self.requests_to_show += u32::from(action.is_request_to_show());
        match action {
            Action::SetOwner(owner, markers) => self.set_owner(owner, markers),
            Action::ForOwner(owner, action) if owner == self.owner => self.apply(*action),
            Action::ForOwner(..) => {}
            Action::Show(shown) => {
                // Python's lines come in a second recording of the same run, which should disturb nothing.
                let is_same_run = recording.as_ref().zip(shown.as_ref()).is_some_and(|(old, new)| {
                    old.project.is_some()
                        && old.project == new.project
                        && old.trace.spans.len() == new.trace.spans.len()
                });
                if !is_same_run {
                    (self.selection, self.highlight, self.movement, self.places) =
                        (None, None, None, Shared::default());
                    self.visitors_markers.clear();
                }
                self.cursor = self.cursor.min(shown.as_ref().map_or(0, |shown| shown.trace.duration));
                self.recording = shown;
            }
            Action::CompareWith(other) => self.other = other,
            Action::Import(imported) => {
                self.imported.retain(|known| known.name != imported.name);
                self.imported.drain(..self.imported.len().saturating_sub(MAX_IMPORTED - 1));
                self.imported.push(imported.clone());
                // With Compare open, the person is looking for something to set beside their run.
                if self.panel == Panel::Compare && recording.is_some() {
                    self.other = Some(imported);
                } else {
                    self.apply(Action::Show(Some(imported)));
                    self.panel = Panel::Summary;
                }
            }
            Action::Open(panel) => self.panel = panel,
            Action::Chart(chart) => self.chart = chart,
            Action::Colour(colouring) => self.colouring = colouring,
            Action::Select(selection) => self.select(trace, selection),
            Action::ShowRange(range) => {
                let range = range.start..range.end.min(trace.duration);
                if !range.is_empty() {
                    self.select(trace, Some(Selection::Range(range.clone())));
                    self.go(Movement::Fit(range));
                }
            }
            Action::GoTo(span) => {
                let Some(found) = trace.spans.get(span as usize) else { return };
                self.select(trace, Some(Selection::Span(span)));
                self.go(Movement::Reveal(found.start..found.end()));
            }
            Action::NextHighlighted { is_forward } => {
                let Some(spans) = self.highlight.as_ref().map(|highlight| &highlight.spans) else { return };
                let selected = self.selected_span();
                let next = if is_forward {
                    spans.iter().find(|&&span| Some(span) > selected).or(spans.first())
                } else {
                    spans.iter().rfind(|&&span| Some(span) < selected).or(spans.last())
                };
                next.copied().into_iter().for_each(|span| self.apply(Action::GoTo(span)));
            }
            Action::Highlight { label, spans, is_path } => self.highlight(trace, label, spans, is_path),
            Action::HighlightLine(place) => {
                let spans: Vec<_> = trace.spans_from(std::slice::from_ref(&place)).collect();
                self.highlight = None;
                if self.is_of_editor() && !spans.is_empty() {
                    self.highlight(trace, format!("line {}", place.line), spans, false);
                }
            }
            Action::ClearHighlight => self.highlight = None,
            Action::Point(places, time) => {
                self.places = Shared::new(places);
                if let Some(time) = time.filter(|&time| self.is_of_editor() && time <= trace.duration) {
                    self.cursor = time;
                    self.go(Movement::Reveal(time..time + 1));
                }
            }
            Action::Move(movement) => self.go(movement),
            Action::AddMarker(time) => {
                let markers = self.markers_mut();
                markers.push(Moment { time, label: format!("marker {}", markers.len() + 1) });
                markers.shared_sort_by_key(|marker| marker.time);
                (self.panel, self.selection) = (Panel::Selection, None);
            }
            Action::RenameMarker(index, name) => {
                if let Some(marker) = self.markers_mut().get_mut(index) {
                    marker.label = name;
                }
            }
            // A double click can ask twice for the last one to go.
            Action::RemoveMarker(index) if index < self.markers().len() => {
                _ = self.markers_mut().remove(index);
            }
            Action::RemoveMarker(_) => {}
            Action::AdoptMarkers(mut markers) => {
                markers.retain(|marker| !self.owners_markers.contains(marker));
                self.owners_markers.extend(markers);
                self.owners_markers.shared_sort_by_key(|marker| marker.time);
            }
            Action::SetCursor(time) => self.set_cursor(trace, time),
            Action::DebugAt(time, sentence) => {
                self.set_cursor(trace, time);
                self.sought = Some(Shared::new(sentence));
            }
            Action::ShowValues(span) => {
                self.panel = Panel::Debugger;
                self.apply(Action::GoTo(span));
            }
            Action::Step(ticks) => self.set_cursor(trace, self.cursor.saturating_add_signed(ticks)),
            Action::Continue { is_forward } => {
                let breaks = trace.spans_from(&self.breakpoints).map(|span| trace.span(span).start);
                let stops =
                    breaks.chain(trace.moments.iter().map(|moment| moment.time)).chain([0, trace.duration]);
                let next = if is_forward {
                    stops.filter(|&time| time > self.cursor).min()
                } else {
                    stops.filter(|&time| time < self.cursor).max()
                };
                self.set_cursor(trace, next.unwrap_or(self.cursor));
            }
            Action::SetBreakpoints(file, lines) => {
                self.breakpoints.retain(|place| place.file != file);
                self.breakpoints.extend(lines.into_iter().map(|line| Place::line(&file, line)));
            }
            Action::Watch(watch) if watch.trim().is_empty() || self.watches.contains(&watch) => {}
            Action::Watch(watch) => self.watches.push(watch),
            Action::Unwatch(index) if index < self.watches.len() => _ = self.watches.remove(index),
            Action::Unwatch(_) => {}
        }
    }
}

impl Action {
    /// Highlights some spans that form no path.
    pub fn highlight(label: &str, spans: Vec<SpanId>) -> Self {
        Self::Highlight { label: label.to_owned(), spans, is_path: false }
    }

    fn is_request_to_show(&self) -> bool {
        matches!(
            self,
            Self::Import(_)
                | Self::Open(_)
                | Self::ShowRange(_)
                | Self::GoTo(_)
                | Self::Highlight { .. }
                | Self::DebugAt(..)
        )
    }
}

impl View {
    pub fn selected_span(&self) -> Option<SpanId> {
        if let Some(Selection::Span(span)) = self.selection { Some(span) } else { None }
    }

    /// The chart to draw, if one is chosen that the recording has.
    pub fn shown_chart(&self) -> Option<ChartKind> {
        let charts = &self.recording.as_ref()?.features.charts;
        self.chart.filter(|kind| *kind == ChartKind::Flame || charts.contains(kind))
    }

    pub fn is_of_editor(&self) -> bool {
        self.recording.as_ref().is_some_and(|recording| recording.origin == Origin::Editor)
    }

    /// Wraps an action that will be ready only later, so that it cannot reach another draft.
    pub fn for_owner(&self, action: Action) -> Action {
        Action::ForOwner(self.owner.clone(), action.into())
    }

    /// The markers on the trace that is shown.
    pub fn markers(&self) -> &[Moment] {
        if self.is_of_editor() { &self.owners_markers } else { &self.visitors_markers }
    }

    fn markers_mut(&mut self) -> &mut Vec<Moment> {
        if self.is_of_editor() { &mut self.owners_markers } else { &mut self.visitors_markers }
    }

    fn set_owner(&mut self, owner: String, mut owners_markers: Vec<Moment>) {
        let old = std::mem::take(self);
        let Self { mut set_aside, panel, colouring, chart, imported, requests_to_show, .. } = old;
        *self = Self { panel, colouring, chart, imported, requests_to_show, ..Self::default() };
        set_aside.insert(old.owner, (old.breakpoints, old.watches));
        (self.breakpoints, self.watches) = set_aside.remove(&owner).unwrap_or_default();
        owners_markers.shared_sort_by_key(|marker| marker.time);
        (self.owner, self.owners_markers, self.set_aside) = (owner, owners_markers, set_aside);
    }

    fn highlight(&mut self, trace: &Trace, label: String, mut spans: Vec<SpanId>, is_path: bool) {
        // An answer may arrive after the recording that it is about has gone.
        spans.retain(|span| trace.span_ids().contains(span));
        let index = SpanIndex::new(trace, spans.iter().copied());
        let work = index_work(trace, &mut spans.iter().copied());
        self.highlight = Some(Shared::new(Highlight { label, spans, index, work, is_path }));
        self.go(Movement::ToHighlight);
    }

    fn go(&mut self, movement: Movement) {
        self.movement = Some(Shared::new(movement));
    }

    fn show_places(&mut self, trace: &Trace, spans: impl Iterator<Item = SpanId>) {
        self.places =
            Shared::new(spans.filter(|_| self.is_of_editor()).flat_map(|span| trace.places(span)).collect());
    }

    fn select(&mut self, trace: &Trace, selection: Option<Selection>) {
        let span = if let Some(Selection::Span(span)) = selection { Some(span) } else { None };
        self.show_places(trace, span.into_iter());
        match span {
            // In the debugger, picking an operation means "take me there".
            Some(span) if self.panel == Panel::Debugger => self.cursor = trace.span(span).start,
            _ if selection.is_some() => self.panel = Panel::Selection,
            _ => {}
        }
        self.selection = selection;
    }

    fn set_cursor(&mut self, trace: &Trace, time: u32) {
        (self.cursor, self.panel, self.selection) = (time.min(trace.duration), Panel::Debugger, None);
        self.sought = None;
        self.show_places(trace, trace.first_span_from(self.cursor)..trace.first_span_from(self.cursor + 1));
        self.go(Movement::Reveal(self.cursor..self.cursor + 1));
    }
}
