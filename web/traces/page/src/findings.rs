//! The first tab: the five slowest operators, the causes that were found, and the roofline.

use cyclelab_profiler::Inspection;
use cyclelab_roofline::Unit::Seconds;
use cyclelab_source::words::count;
use cyclelab_torch_trace::{Finding, Subject, Workload, share};
use cyclelab_ui as ui;
use yew::prelude::*;

use crate::pointing::show_button;
use crate::state::OpenTrace;

/// The findings of a trace.
pub fn findings(view: &Inspection, trace: &OpenTrace) -> Html {
    let report = &trace.report;
    let total = report.work_time();
    html! {
        <div class="findings">
            <section aria-label="The five slowest">
                <h2>{"The five slowest"}</h2>
                <ol>{for (1..).zip(report.slowest()).map(|(rank, it)| slow_operator(view, trace, rank, it, total))}</ol>
                if report.workloads.is_empty() { {ui::note("No operator or kernel in this trace takes any time.")} }
                {report.roofline_plot().map(ui::chart::chart)}
            </section>
            <section aria-label="Causes">
                <h2>{"Causes"}</h2>
                <ul>{for report.findings.iter().map(|it| cause(view, trace, it))}</ul>
                {ui::note(if report.findings.is_empty() {
                    "None of the usual causes involves as much as 1% of the operators’ time."
                } else {
                    "Each has the measured time that it involves. They can overlap, and a cure saves only a part."
                })}
            </section>
        </div>
    }
}

/// `total` is the time of all the operators.
fn slow_operator(view: &Inspection, trace: &OpenTrace, rank: usize, workload: &Workload, total: f64) -> Html {
    let mut facts = vec![count(workload.calls, "call")];
    facts.extend((!workload.shapes.is_empty()).then(|| workload.shapes.clone()));
    facts.extend(
        workload
            .roofline
            .map(|it| format!("modelled {}, {}-bound", Seconds.text(it.modelled_time), it.bound.name())),
    );
    html! {
        <li>
            <div class="finding-head">
                <span class="rank">{rank}</span>
                <div>
                    {show_button(view, trace, &workload.name, Subject::Workload(workload.name.clone()))}
                    {for workload.causes.iter().map(|cause| html! { <span class="tag warning">{cause.title()}</span> })}
                </div>
                <span class="time">{Seconds.text(workload.time)}<span class="muted">{share(workload.time, total)}</span></span>
            </div>
            <p>{ui::prose(&workload.verdict)}</p>
            <p class="muted">{facts.join(" · ")}</p>
        </li>
    }
}

fn cause(view: &Inspection, trace: &OpenTrace, finding: &Finding) -> Html {
    html! {
        <li>
            <div class="finding-head">
                {show_button(view, trace, finding.cause.title(), Subject::Cause(finding.cause))}
                <span class="time">{Seconds.text(finding.seconds)}</span>
            </div>
            <p>{ui::prose(&finding.observation)}</p>
            {ui::note(&finding.advice)}
        </li>
    }
}
