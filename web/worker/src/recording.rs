//! A worker's side of the questions about the run that it has recorded.

use std::ops::Range;

use cyclelab_source::{File, SharedSort};
use cyclelab_trace::{
    Chart, ChartKind, ChartView, Detail, Diagnosis, Element, Gap, Hierarchy, Insights, Inspector, Lineage,
    Moment, Node, Retimed, SpanId, State, Summary, TensorUse, TileValues, Window, chrome,
};

use crate::{Recorded, Removal, Review, Session};

/// A recorded run, with the slower answers about it that have been worked out so far.
pub(crate) struct Recording {
    /// The id that the page gave it.
    id: u32,
    inspector: Box<dyn Inspector>,
    /// The source of the run. An imported trace has none.
    files: Vec<File>,
    hierarchy: Option<Hierarchy>,
    insights: Option<Insights>,
    /// The charts of the kind that was last asked for.
    charts: Option<(ChartKind, Vec<Chart>)>,
}

impl Recording {
    fn hierarchy(&mut self) -> (&Hierarchy, &dyn Inspector) {
        let inspector = &*self.inspector;
        (self.hierarchy.get_or_insert_with(|| Hierarchy::new(inspector.trace(), &self.files)), inspector)
    }

    fn insights(&mut self) -> Insights {
        let insights = self.insights.take().unwrap_or_else(|| {
            let (hierarchy, inspector) = self.hierarchy();
            let phases = hierarchy.phases(inspector.trace());
            Insights { phases, ..self.inspector.insights() }
        });
        self.insights.insert(insights).clone()
    }

    /// The spans that were written on a line of Python that has `text` in its code. A machine knows a tensor by
    /// one name, but the source may have others for it.
    fn search_python(&self, text: &str) -> Vec<SpanId> {
        let mut places = Vec::new();
        for file in self.files.iter().filter(|file| file.has_extension("py")) {
            let lines = (1..).zip(file.text().into_iter().flat_map(|text| text.lines()));
            let found =
                lines.filter(|(_, line)| line.split('#').next().is_some_and(|code| code.contains(text)));
            places.extend(found.map(|(line, _)| cyclelab_source::Place::line(&file.name, line)));
        }
        self.inspector.trace().spans_from(&places).collect()
    }
}

impl Session {
    /// Keeps a recording as `id` in place of the last, and gives the part that crosses to the page.
    pub fn keep(
        &mut self,
        id: u32,
        inspector: Box<dyn Inspector>,
        files: Vec<File>,
        diagnosis: Diagnosis,
    ) -> Recorded {
        let recording = Recording { id, inspector, files, hierarchy: None, insights: None, charts: None };
        let inspector = &self.recording.insert(recording).inspector;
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
        let recording = self.recording(id)?;
        let known = recording.charts.take().filter(|(known, _)| *known == kind);
        let charts = known.map(|(_, charts)| charts).unwrap_or_else(|| match kind {
            ChartKind::Flame => {
                let (hierarchy, inspector) = recording.hierarchy();
                vec![hierarchy.flame_chart(inspector.trace())]
            }
            ChartKind::Memory | ChartKind::TransferEngines => recording.inspector.charts(kind),
        });
        Some(recording.charts.insert((kind, charts)).1.iter().map(|chart| chart.view(window)).collect())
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
