//! The run that a worker has recorded.

use cyclelab_source::File;
use cyclelab_trace::{Chart, ChartKind, Hierarchy, Insights, Inspector, SpanId};

/// A recorded run, with the slower answers about it that have been worked out so far.
pub(crate) struct Recording {
    /// The id that the page gave it.
    pub id: u32,
    pub inspector: Box<dyn Inspector>,
    /// The source of the run. An imported trace has none.
    files: Vec<File>,
    hierarchy: Option<Hierarchy>,
    insights: Option<Insights>,
    /// The charts of the kind that was last asked for.
    charts: Option<(ChartKind, Vec<Chart>)>,
}

impl Recording {
    pub fn new(id: u32, inspector: Box<dyn Inspector>, files: Vec<File>) -> Self {
        Self { id, inspector, files, hierarchy: None, insights: None, charts: None }
    }

    pub fn charts(&mut self, kind: ChartKind) -> &[Chart] {
        let known = self.charts.take().filter(|(known, _)| *known == kind);
        let charts = known.map(|(_, charts)| charts).unwrap_or_else(|| match kind {
            ChartKind::Flame => {
                let (hierarchy, inspector) = self.hierarchy();
                vec![hierarchy.flame_chart(inspector.trace())]
            }
            ChartKind::Memory | ChartKind::TransferEngines => self.inspector.charts(kind),
        });
        &self.charts.insert((kind, charts)).1
    }

    pub fn hierarchy(&mut self) -> (&Hierarchy, &dyn Inspector) {
        let inspector = &*self.inspector;
        (self.hierarchy.get_or_insert_with(|| Hierarchy::new(inspector.trace(), &self.files)), inspector)
    }

    pub fn insights(&mut self) -> Insights {
        let insights = self.insights.take().unwrap_or_else(|| {
            let (hierarchy, inspector) = self.hierarchy();
            let phases = hierarchy.phases(inspector.trace());
            Insights { phases, ..self.inspector.insights() }
        });
        self.insights.insert(insights).clone()
    }

    /// The spans that were written on a line of Python that has `text` in its code. A machine knows a tensor by
    /// one name, but the source may have others for it.
    pub fn search_python(&self, text: &str) -> Vec<SpanId> {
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
