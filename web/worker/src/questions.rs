//! A worker's side of the questions about the run that it has recorded.

use std::ops::Range;

use cyclelab_source::{File, SharedSort};
use cyclelab_trace::{
    ChartKind, ChartView, Detail, Diagnosis, Element, Gap, Insights, Inspector, Lineage, Moment, Node,
    Retimed, SpanId, State, Summary, TensorUse, TileValues, Window, chrome,
};

use crate::recording::Recording;
use crate::{Recorded, Removal, Review, Session};

impl Session {
    /// Keeps a recording as `id` in place of the last, and gives the part that crosses to the page.
    pub fn keep(
        &mut self,
        id: u32,
        inspector: Box<dyn Inspector>,
        files: Vec<File>,
        diagnosis: Diagnosis,
    ) -> Recorded {
        let inspector = &self.recording.insert(Recording::new(id, inspector, files)).inspector;
        let trace = inspector.trace();
        Recorded {
            trace: trace.without_dependences(),
            summary: Summary::new(trace, 0..u32::MAX),
            diagnosis,
            features: inspector.features(),
        }
    }

    fn recording(&mut self, id: u32) -> Option<&mut Recording> {
        self.recording.as_mut().filter(|recording| recording.id == id)
    }

    fn inspector(&mut self, id: u32) -> Option<&mut (dyn Inspector + 'static)> {
        Some(&mut *self.recording(id)?.inspector)
    }

    pub(crate) fn export(&mut self, id: u32, markers: Vec<Moment>) -> Option<String> {
        Some(chrome::export_with_markers(self.inspector(id)?, &markers))
    }

    pub(crate) fn review(&mut self, id: u32, range: Range<u32>) -> Option<Review> {
        let recording = self.recording(id)?;
        let all = recording.insights().advice;
        let trace = recording.inspector.trace();
        let mut advice =
            Vec::from_iter(all.iter().map(|it| it.within(trace, &range)).filter(|it| it.ticks > 0));
        advice.shared_sort_by_key(|advice| std::cmp::Reverse(advice.ticks));
        let summary = Summary::new(trace, range);
        let breakdown = recording.inspector.breakdown(summary.range.clone());
        Some(Review { summary, advice, breakdown })
    }

    pub(crate) fn insights(&mut self, id: u32) -> Option<Insights> {
        Some(self.recording(id)?.insights())
    }

    pub(crate) fn tensors(&mut self, id: u32) -> Option<Vec<TensorUse>> {
        Some(self.inspector(id)?.tensors())
    }

    pub(crate) fn tree(&mut self, id: u32) -> Option<Vec<Node>> {
        Some(self.recording(id)?.hierarchy().0.nodes.clone())
    }

    pub(crate) fn spans_in(&mut self, id: u32, node: u32) -> Option<Vec<SpanId>> {
        Some(self.recording(id)?.hierarchy().0.spans_in(node))
    }

    pub(crate) fn charts(&mut self, id: u32, kind: ChartKind, window: Window) -> Option<Vec<ChartView>> {
        Some(self.recording(id)?.charts(kind).iter().map(|chart| chart.view(window)).collect())
    }

    pub(crate) fn retime_without(&mut self, id: u32, removal: Removal) -> Option<Retimed> {
        let inspector = self.inspector(id)?;
        let trace = inspector.trace();
        let spans = match removal {
            Removal::Group(group) => {
                trace.span_ids().filter(|&span| trace.kind(span).group == group).collect()
            }
            Removal::Line(place) => trace.spans_from(&[place]).collect(),
            Removal::Spans(spans) => spans,
        };
        inspector.retime_without(&spans)
    }

    pub(crate) fn tile_values(&mut self, id: u32, element: Element) -> Option<Result<TileValues, String>> {
        Some(self.inspector(id)?.tile_values(element))
    }

    pub(crate) fn lineage(&mut self, id: u32, element: Element) -> Option<Lineage> {
        self.inspector(id)?.lineage(element)
    }

    pub(crate) fn detail(&mut self, id: u32, span: SpanId) -> Option<Detail> {
        Some(self.inspector(id)?.detail(span))
    }

    pub(crate) fn labels(&mut self, id: u32, spans: Vec<SpanId>) -> Option<Vec<String>> {
        let inspector = self.inspector(id)?;
        Some(spans.into_iter().map(|span| inspector.label(span)).collect())
    }

    pub(crate) fn search(&mut self, id: u32, text: String) -> Option<Vec<SpanId>> {
        let recording = self.recording(id)?;
        let found = recording.inspector.search(&text);
        Some(if found.is_empty() { recording.search_python(&text) } else { found })
    }

    pub(crate) fn explain_gap(&mut self, id: u32, track: u16, time: u32) -> Option<Gap> {
        self.inspector(id)?.explain_gap(track, time)
    }

    pub(crate) fn state(&mut self, id: u32, time: u32) -> Option<State> {
        self.inspector(id)?.state(time)
    }

    pub(crate) fn writers(
        &mut self,
        id: u32,
        space: usize,
        address: u32,
        time: u32,
    ) -> Option<[Option<(SpanId, String)>; 2]> {
        let inspector = self.inspector(id)?;
        let writers =
            [inspector.last_writer(space, address, time), inspector.next_writer(space, address, time)];
        Some(writers.map(|span| span.map(|span| (span, inspector.label(span)))))
    }
}
