use std::path::PathBuf;
use std::time::Instant;

use anyhow::Result;
use cyclelab_source::Diagnostic;
use cyclelab_tasks::{Checked, Outcome, Task, Verdict};
use cyclelab_trace::{Insights, Inspector, Summary, chrome};
use cyclelab_vliw::{Executable, Machine};
use cyclelab_vliw_analysis::{Profile, Suspect};
use serde_json::{Map, Value, json};

use crate::builder::Builder;
use crate::input::{Input, Loaded};
use crate::{Status, output, report};

#[derive(clap::Args)]
pub struct Args {
    #[command(flatten)]
    input: Input,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    /// Write the trace in Chrome's format, which Perfetto opens
    #[arg(long, value_name = "OUT.json")]
    trace: Option<PathBuf>,
    #[command(flatten)]
    builder: Builder,
}

struct Findings {
    verdict: Verdict,
    suspects: Vec<Suspect>,
    /// For a run that finished.
    profile: Option<(Summary, Insights)>,
    simulate_seconds: Option<f64>,
}

pub fn run(args: &Args) -> Result<Status> {
    args.trace.iter().try_for_each(|trace| args.input.keep_source_from(trace))?;
    let loaded = args.input.load()?;
    let Loaded { project, problem, .. } = &loaded;
    let mut timed = args.builder.build(&loaded)?;
    let (build, mut load, diagnostics) =
        (timed.build, timed.load, std::mem::take(&mut timed.built.diagnostics));
    let findings = match timed.built.program.take() {
        Some(program) => {
            let started = Instant::now();
            let executable = Executable::new(program, problem.machine);
            load += started.elapsed();
            let checked = problem.check_decoded(executable, diagnostics);
            let are_lines_useful = !args.json || !checked.verdict.is_correct() || args.trace.is_some();
            let with_lines = args.builder.with_lines(&loaded, &timed, are_lines_useful);
            examine(
                &with_lines
                    .and_then(|built| Some(problem.check(built.program?, built.diagnostics)))
                    .unwrap_or(checked),
                args,
            )?
        }
        None => {
            let verdict = Verdict::new(Outcome::NotBuilt, diagnostics);
            Findings { verdict, suspects: Vec::new(), profile: None, simulate_seconds: None }
        }
    };

    let Findings { verdict, suspects, profile, simulate_seconds } = &findings;
    if args.json {
        let seconds =
            json!({ "build": build.as_secs_f64(), "load": load.as_secs_f64(), "simulate": simulate_seconds });
        output::print_json(&as_json(problem.task, &findings, seconds));
    } else {
        let mut sections = vec![
            report::verdict(problem.task, verdict),
            report::diagnostics(project, &verdict.diagnostics),
            report::suspects(suspects),
        ];
        if let Some((summary, insights)) = profile.as_ref().filter(|_| verdict.is_correct()) {
            sections.extend(report::profile(project, verdict, summary, insights));
        }
        sections.retain(|section| !section.is_empty());
        output::print(&sections.join("\n\n"));
    }
    Ok(if verdict.is_correct() { Status::Good } else { Status::Bad })
}

fn examine(checked: &Checked, args: &Args) -> Result<Findings> {
    let diagnosis = checked.diagnose();
    let verdict = Verdict { diagnostics: diagnosis.diagnostics, ..checked.verdict.clone() };
    let mut findings =
        Findings { verdict, suspects: diagnosis.suspects, profile: None, simulate_seconds: None };
    let has_finished = findings.verdict.cycles.is_some();
    if !has_finished && args.trace.is_none() {
        return Ok(findings);
    }
    let mut profile = Profile::new(checked.run.clone());
    findings
        .verdict
        .diagnostics
        .extend(profile.trace().notice.iter().map(|notice| Diagnostic::note("limit", notice)));
    if let Some(path) = &args.trace {
        output::write(Some(path), &chrome::export(&profile))?;
    }
    if has_finished {
        let mut machine = Machine::new(&checked.run.executable, checked.run.memory.clone());
        let started = Instant::now();
        _ = machine.run(checked.run.cycle_limit);
        findings.simulate_seconds = Some(started.elapsed().as_secs_f64());
        findings.profile = Some((Summary::new(profile.trace(), 0..u32::MAX), profile.insights()));
    }
    Ok(findings)
}

fn as_json(task: &Task, findings: &Findings, seconds: Value) -> Value {
    let Findings { verdict, suspects, profile, .. } = findings;
    let none = Insights::default();
    let Insights { bounds, advice, .. } = profile.as_ref().map_or(&none, |(_, insights)| insights);
    let (beaten, next) = verdict.score().map_or((None, None), |score| task.milestones_around(score));
    let engines = verdict
        .engines
        .iter()
        .map(|engine| (engine.name.clone(), json!({ "busy": engine.busy, "capacity": engine.capacity })));
    let diagnostics = verdict.diagnostics.iter().map(|diagnostic| {
        let Diagnostic { severity, code, message, hint, bundle, cycle, .. } = diagnostic;
        let (file, line) = diagnostic.place().map(|place| (&place.file, place.line)).unzip();
        json!({ "severity": severity, "code": code, "message": message, "hint": hint, "file": file, "line": line, "bundle": bundle, "cycle": cycle })
    });
    let advice = advice.iter().map(|advice| {
        let (file, line) = advice.place.as_ref().map(|place| (&place.file, place.line)).unzip();
        json!({ "code": advice.code, "title": advice.title, "explanation": advice.explanation, "cycles": advice.ticks, "file": file, "line": line })
    });
    json!({
        "task": task.id,
        "correct": verdict.is_correct(),
        "outcome": verdict.outcome,
        "indices_correct": verdict.are_indices_right,
        "cycles": verdict.cycles,
        "score": verdict.score(),
        "unscored": verdict.departures,
        "milestone_beaten": beaten.map(|milestone| milestone.cycles),
        "milestone_next": next.map(|milestone| milestone.cycles),
        "mismatches": verdict.mismatches,
        "engines": Map::from_iter(engines),
        "lower_bound": bounds.first().map(|bound| bound.ticks),
        "bounds": Value::from_iter(bounds.iter().map(|bound| json!({ "name": bound.name, "cycles": bound.ticks }))),
        "advice": Value::from_iter(advice),
        "diagnostics": Value::from_iter(diagnostics),
        "suspects": Value::from_iter(suspects.iter().map(|suspect| suspect.bundle)),
        "seconds": seconds,
    })
}
