//! What `run --json` prints. Scripts depend on these names.

use cyclelab_machine::{Outcome, Stage};
use cyclelab_source::Diagnostic;
use cyclelab_trace::{Insights, Timebase};
use serde_json::{Map, Value, json};

use super::{Report, tables};

impl Report {
    /// The report as one JSON object.
    pub fn to_json(&self) -> Value {
        let Self { problem, verdict, suspects, profile, stopwatch } = self;
        let seconds = |stage| stopwatch.total(stage).as_secs_f64();
        let none = Insights::default();
        let Insights { bounds, advice, metrics, roofline, tables, .. } =
            profile.as_ref().map_or(&none, |(_, insights)| insights);
        let [beaten, next] = problem.milestones_around(verdict.score());
        let cycles =
            |ticks: u64| match profile.as_ref().map(|(summary, _)| summary.timebase).zip(problem.rates) {
                Some((Timebase::Modelled(each), rates)) => {
                    (ticks as f64 * each * rates.gigahertz).round() as u64
                }
                _ => ticks,
            };
        let engines = verdict
            .engines
            .iter()
            .map(|engine| (engine.name.clone(), json!({ "busy": engine.busy, "capacity": engine.capacity })));
        let diagnostics = verdict.diagnostics.iter().map(|diagnostic| {
        let Diagnostic { severity, code, message, hint, bundle, cycle, .. } = diagnostic;
        let (file, line) = diagnostic.place().map(|place| (&place.file, place.line)).unzip();
        let mut all = json!({ "severity": severity, "code": code, "message": message, "hint": hint, "file": file, "line": line, "bundle": bundle, "cycle": cycle });
        if let Some(other) = &diagnostic.other_place {
            all["other"] = json!({ "file": other.file, "line": other.line });
        }
        all
    });
        let advice = advice.iter().map(|advice| {
        let (file, line) = advice.place.as_ref().map(|place| (&place.file, place.line)).unzip();
        json!({ "code": advice.code, "where": advice.teaser, "title": advice.title, "explanation": advice.explanation, "cycles": cycles(advice.ticks), "file": file, "line": line })
    });
        let mut all = json!({
            "task": problem.task.id,
            "correct": (verdict.outcome != Outcome::Unchecked).then(|| verdict.is_correct()),
            "outcome": verdict.outcome,
            "indices_correct": verdict.are_indices_right,
            "cycles": verdict.cycles,
            "score": verdict.score(),
            "unscored": verdict.unscored_reasons,
            "milestone_beaten": beaten.map(|milestone| milestone.cycles),
            "milestone_next": next.map(|milestone| milestone.cycles),
            "mismatches": Vec::from_iter(verdict.mismatches()),
            "engines": Map::from_iter(engines),
            "lower_bound": bounds.first().map(|bound| cycles(bound.ticks)),
            "floor": problem.floor.as_ref().map(|floor| floor.cycles),
            "bounds": Value::from_iter(bounds.iter().map(|bound| json!({ "name": bound.name, "cycles": cycles(bound.ticks) }))),
            "advice": Value::from_iter(advice),
            "diagnostics": Value::from_iter(diagnostics),
            "suspects": Value::from_iter(suspects.iter().map(|suspect| suspect.bundle)),
            "seconds": { "build": seconds(Stage::Build), "load": seconds(Stage::Load), "simulate": verdict.cycles.map(|_| seconds(Stage::Simulate)) },
        });
        if problem.task.is_modelled() {
            all["board"] = json!(problem.board());
            all["microseconds"] = json!(verdict.modelled.map(|modelled| modelled.nanoseconds / 1000.0));
            all["mfu"] = json!(verdict.modelled.map(|modelled| modelled.mfu));
            all["metrics"] = metrics.iter().map(|metric| (&metric.name, metric.value)).collect();
            all["tables"] = tables.iter().map(|table| (&table.id, tables::to_json(table))).collect();
            all["roofline"] = json!(roofline);
            all["lineage"] = json!(verdict.lineage().map(|lineage| {
                let steps = lineage.steps.iter().map(|step| {
                    let (file, line) = step.place.as_ref().map(|place| (&place.file, place.line)).unzip();
                    json!({ "operation": step.operation, "written": step.written, "read": step.read, "file": file, "line": line })
                });
                json!({ "element": lineage.element, "steps": Value::from_iter(steps), "inputs": lineage.inputs, "unwritten": lineage.unwritten, "cut_short": lineage.is_cut_short })
            }));
        }
        all
    }
}
