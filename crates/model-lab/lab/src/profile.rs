//! The measured time of each operation, and its trace beside the modelled one.

use cyclelab_graph::{Family, Index, Model, Operation, Outline};
use cyclelab_roofline::{Chip, Unit};
use cyclelab_trace::{Inspector, Kind, Operand, Span, SpanId, Timebase, Trace, Track, chrome};
use serde::{Deserialize, Serialize};

use crate::Lab;
use crate::dialect::{self, Purpose};
use crate::engine::{Engine, Mode};
use crate::walk::Walk;

/// How long each operation is repeated for, in seconds.
const REPEATED_FOR: f64 = 0.002;

/// The measured times of a model's operations.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Profile {
    /// The seconds of each of the outline's operations, run alone. One that touches no element has 0.
    pub seconds: Vec<f64>,
    /// The seconds of the whole graph, optimised and run in one go.
    pub whole: f64,
}

impl Lab {
    /// Times each operation of `model` alone, and then the whole graph.
    pub fn profile(&self, model: &Model) -> Result<Profile, String> {
        let (index, operations) = (Index::new(model), Outline::new(model, &self.bindings).operations);
        let (mut walk, mut seconds) = (Walk::new(model, vec![self.timed.clone()]), Vec::new());
        for (number, operation) in (1..).zip(&operations) {
            self.host.tell(&format!("Timing operation {number} of {}", operations.len()));
            let piece =
                walk.run(model, &index, operation.nodes.clone()).map_err(|cause| self.with_sizes(cause))?;
            let piece = piece.filter(|_| operation.family != Family::Free);
            let time = |piece: Model| {
                let translated =
                    dialect::translate(&piece, &walk.shapes.within(&piece.graph), Purpose::Timing);
                let engine = Engine::load(&piece, translated.write(), Mode::Optimised)?;
                // The lesser of two, since a pause of the whole tab may fall in either.
                let round = || self.host.time(REPEATED_FOR, || engine.run(&walk.batches[0]));
                Ok::<_, String>(round()?.min(round()?))
            };
            seconds.push(piece.map_or(Ok(0.0), time)?);
        }
        self.host.tell("Timing the whole graph");
        Ok(Profile { seconds, whole: self.time_a_run(model)? })
    }
}

/// The indices of the five greatest times that are not 0.
pub fn top_five(seconds: &[f64]) -> Vec<usize> {
    let mut order = Vec::from_iter((0..seconds.len()).filter(|&at| seconds[at] > 0.0));
    order.sort_by(|&a, &b| seconds[b].total_cmp(&seconds[a]));
    order.truncate(5);
    order
}

struct Timeline {
    trace: Trace,
    labels: Vec<String>,
}

impl Profile {
    /// The profile as a trace in Chrome's format, with a track of measured times and one of times modelled on
    /// `chip`.
    pub fn trace(&self, outline: &Outline, chip: &Chip) -> String {
        let rows = [
            ("measured".to_owned(), &self.seconds),
            (format!("modelled {}", chip.name), &outline.modelled_seconds(chip)),
        ];
        let longest = rows.iter().map(|(_, seconds)| seconds.iter().sum()).fold(0.0, f64::max);
        let tick = (longest / 1e9).max(1e-9);
        let mut trace = Trace { timebase: Timebase::Nanoseconds(tick * 1e9), ..Trace::default() };
        let mut spans = Vec::new();
        for (group, (name, seconds)) in (0..).zip(rows) {
            let mut start = 0;
            for (operation, &seconds) in
                outline.operations.iter().zip(seconds).filter(|(_, seconds)| **seconds > 0.0)
            {
                let kind = Kind { name: operation.op.clone(), group };
                let known = trace.kinds.iter().position(|known| *known == kind).unwrap_or(trace.kinds.len());
                trace.kinds.extend((known == trace.kinds.len()).then_some(kind));
                let duration = ((seconds / tick).round() as u32).max(1);
                let span =
                    Span { start, duration, track: group, kind: known as u16, origin: Default::default() };
                start = span.end();
                spans.push((span, label(operation, chip)));
            }
            trace.duration = trace.duration.max(start);
            trace.tracks.push(Track { name: name.clone(), group });
            trace.groups.push(name);
        }
        spans.sort_by_key(|(span, _)| span.start);
        let labels;
        (trace.spans, labels) = spans.into_iter().unzip();
        chrome::export(&Timeline { trace, labels })
    }
}

fn label(Operation { op, name, cost, .. }: &Operation, chip: &Chip) -> String {
    let cost = cost.map(|cost| {
        let (flops, bytes) = (Unit::Flops.text(cost.flops as f64), Unit::Bytes.text(cost.bytes as f64));
        format!(": {flops}, {bytes}, {}-bound on {}", cost.bound(chip).name(), chip.name)
    });
    format!("{op} {name}{}", cost.unwrap_or_default())
}

impl Inspector for Timeline {
    fn trace(&self) -> &Trace {
        &self.trace
    }

    fn label(&self, span: SpanId) -> String {
        self.labels[span as usize].clone()
    }

    fn describe(&mut self, _: SpanId) -> (Vec<(String, String)>, Vec<Operand>) {
        Default::default()
    }
}
