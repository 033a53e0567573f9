//! The questions that a viewer may ask of a machine, and the shapes of the answers.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use crate::{
    Breakdown, Chart, ChartKind, Element, Gap, Insights, LaneMap, Lineage, Retimed, SpanId, State, TensorUse,
    TileValues, Trace,
};

/// A recorded run, which a viewer can ask about. Only the trace and the spans' descriptions are required,
/// since an imported file has nothing more. By default, a question that needs a machine has no answer.
pub trait Inspector {
    /// The run's trace.
    fn trace(&self) -> &Trace;

    /// Which of the optional questions the inspector can answer.
    fn features(&self) -> Features {
        Features::default()
    }

    /// Describes a span in one line, with its operands by name.
    fn label(&self, span: SpanId) -> String;

    /// The facts of a span, as names and values, and its operands. The rest of a [`Detail`] comes from the
    /// trace.
    fn describe(&mut self, span: SpanId) -> (Vec<(String, String)>, Vec<Operand>);

    /// The spans whose label contains `text`, in any letter case, in ascending order.
    fn search(&self, text: &str) -> Vec<SpanId> {
        let text = text.to_lowercase();
        self.trace().span_ids().filter(|&span| self.label(span).to_lowercase().contains(&text)).collect()
    }

    /// Why nothing runs on `track` at `time`. `None` if the inspector cannot say.
    fn explain_gap(&mut self, _track: u16, _time: u32) -> Option<Gap> {
        None
    }

    /// The machine's storage as it is when `time` begins. `None` if the inspector does not keep values.
    fn state(&mut self, _time: u32) -> Option<State> {
        None
    }

    /// The last span to write the word at `address` before `time`, if one is known. `space` is an index into
    /// [`State::spaces`].
    fn last_writer(&mut self, _space: usize, _address: u32, _time: u32) -> Option<SpanId> {
        None
    }

    /// The first span to write the word at `address` at `time` or later, if one is known. `space` is an index
    /// into [`State::spaces`].
    fn next_writer(&mut self, _space: usize, _address: u32, _time: u32) -> Option<SpanId> {
        None
    }

    /// What the machine can say about the whole run. By default it is empty.
    fn insights(&mut self) -> Insights {
        Insights::default()
    }

    /// Where the time of the machine's main engine went in `range`, if it has one that did any work.
    fn breakdown(&self, _range: Range<u32>) -> Option<Breakdown> {
        None
    }

    /// How each tensor, or each named part of memory, was moved.
    fn tensors(&mut self) -> Vec<TensorUse> {
        Vec::new()
    }

    /// The charts of one of the kinds that [`Self::features`] lists.
    fn charts(&mut self, _kind: ChartKind) -> Vec<Chart> {
        Vec::new()
    }

    /// Times the run again as if `spans`, which are in ascending order, cost nothing.
    fn retime_without(&mut self, _spans: &[SpanId]) -> Option<Retimed> {
        None
    }

    /// The earlier spans that a span could not pass, though it does not use their results.
    fn blockers(&mut self, _span: SpanId) -> Vec<(SpanId, DependenceKind)> {
        Vec::new()
    }

    /// The spans before and after one in the program's own order, for stepping through its values.
    fn neighbours(&self, _span: SpanId) -> [Option<SpanId>; 2] {
        [None; 2]
    }

    /// The values of the operand that `element` is in: a source's before its operation, and a result's after
    /// it. The error says why there are none.
    fn tile_values(&mut self, _element: Element) -> Result<TileValues, String> {
        Err("this trace has no values".to_owned())
    }

    /// Where the lanes of a span that is an access to memory fall.
    fn lanes(&self, _span: SpanId) -> Option<LaneMap> {
        None
    }

    /// Follows an element back to the inputs that fed it.
    fn lineage(&mut self, _element: Element) -> Option<Lineage> {
        None
    }

    /// All that a viewer shows of a selected span: its description, and its neighbours in the dependences.
    fn detail(&mut self, span: SpanId) -> Detail {
        const MAX_LINKS: usize = 64;
        let (facts, operands) = self.describe(span);
        let blockers = self.blockers(span);
        let dependences = &self.trace().dependences;
        let labelled = |span| (span, self.label(span));
        Detail {
            span,
            label: self.label(span),
            facts,
            operands,
            producers: dependences.producers(span).iter().copied().map(labelled).collect(),
            consumers: dependences.consumers(span).take(MAX_LINKS).map(labelled).collect(),
            consumer_count: dependences.consumers(span).count() as u32,
            blockers: blockers.into_iter().map(|(span, kind)| (kind, labelled(span))).collect(),
            neighbours: self.neighbours(span),
            lanes: self.lanes(span),
        }
    }
}

/// All that a viewer shows of one span.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Detail {
    /// The span that is described.
    pub span: SpanId,
    /// The span in one line, from [`Inspector::label`].
    pub label: String,
    /// Facts about the span, each a name and a value.
    pub facts: Vec<(String, String)>,
    /// What the span reads and writes.
    pub operands: Vec<Operand>,
    /// The spans whose results it uses, each with its label.
    pub producers: Vec<(SpanId, String)>,
    /// The first few of the spans that use its result, each with its label.
    pub consumers: Vec<(SpanId, String)>,
    /// How many spans use its result, including any that `consumers` leaves out.
    pub consumer_count: u32,
    /// The spans of [`Inspector::blockers`], each with its label.
    pub blockers: Vec<(DependenceKind, (SpanId, String))>,
    /// The spans of [`Inspector::neighbours`].
    pub neighbours: [Option<SpanId>; 2],
    /// The picture of [`Inspector::lanes`].
    pub lanes: Option<LaneMap>,
}

/// Why one operation has to follow another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum DependenceKind {
    /// It uses the other's result.
    Data,
    /// It overwrites storage that the other uses.
    Reuse,
    /// It needs an engine, a queue or a port that the other holds.
    Resource,
}

/// The optional questions that an [`Inspector`] can answer, so that a viewer offers only those.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Features {
    /// Whether a machine stands behind the trace, to give its insights.
    pub has_machine: bool,
    /// Whether it gives [`Inspector::tensors`].
    pub has_tensors: bool,
    /// Whether it can time the run again, by [`Inspector::retime_without`].
    pub can_retime: bool,
    /// The name of the real hardware's profiler, whose names [`Insights::metrics`] take. Empty if there is none.
    pub profiler: String,
    /// Whether it gives the [`Inspector::state`] at any time.
    pub has_state: bool,
    /// Whether it gives [`Inspector::tile_values`] and their [`Inspector::lineage`].
    pub has_tiles: bool,
    /// Whether the trace's regions are the tensors that transfers move, and not labels in the source.
    pub are_regions_tensors: bool,
    /// Whether the links of a [`Detail`] join host calls to the work that they launch, and not results to uses.
    pub are_links_launches: bool,
    /// The kinds of [`Inspector::charts`] that it has. Any trace has a flame chart besides.
    pub charts: Vec<ChartKind>,
}

/// A place in storage that a span reads or writes.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Operand {
    /// The operand as a person would name it.
    pub name: String,
    /// Whether the span writes it, rather than reads it.
    pub is_written: bool,
    /// The words that were read or written, one for each lane. Empty if they are not known.
    pub values: Vec<u32>,
}
