//! A scenario's figures, plots and tables.

use cyclelab_roofline::plots::{Sweep, roofline};
use cyclelab_roofline::{Phase, Report, Row, Scenario, Table, Term};
use cyclelab_ui as ui;
use cyclelab_ui::chart::chart;
use yew::prelude::*;

use super::on_screen::OnScreen;
use crate::working::{Opener, use_opener};

const MARKED_OPERATIONS: usize = 5;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub scenario: Scenario,
}

fn table(table: &Table, opener: &Opener, beside_title: Html) -> Html {
    let row = |row: &Row| {
        let cell = |cell: &Option<Term>| html! { <td>{cell.as_ref().map_or("–".into(), |term| opener.figure(term))}</td> };
        html! {
            <tr class={row.is_marked.then_some("marked")}>
                <th scope="row">{&row.title}{" "}if !row.remark.is_empty() { <span class="tag">{&row.remark}</span> }</th>
                {for row.cells.iter().map(cell)}
            </tr>
        }
    };
    html! {
        <OnScreen><section class="comparison" aria-label={table.title}>
            <div class="controls"><h2>{table.title}</h2><span class="spacer" />{beside_title}</div>
            <div class="scrolls" tabindex="0">{ui::table(&table.columns, table.rows.iter().map(row).collect())}</div>
        </section></OnScreen>
    }
}

#[component]
pub fn Results(Props { scenario }: &Props) -> Html {
    let ((opener, dialog), phase) = (use_opener(), use_state(|| Phase::Decode));
    let report = match Report::new(scenario) {
        Ok(report) => report,
        Err(cause) => return ui::failure(&cause),
    };
    let (shown, operations) =
        report.operations.iter().find(|(own, _)| *own == *phase).unwrap_or(&report.operations[0]);
    let phase_button = |(own, _): &(Phase, _)| {
        let (own, phase) = (*own, phase.setter());
        html! { <button aria-pressed={(own == *shown).to_string()} onclick={move |_| phase.set(own)}>{if own == Phase::Decode { "Decode" } else { "Prefill" }}</button> }
    };
    let phases = html! { if report.operations.len() > 1 { <div class="switch" role="group" aria-label="Phase">{for report.operations.iter().map(phase_button)}</div> } };
    let ranked = (1..=MARKED_OPERATIONS).zip(operations);
    let slowest = Vec::from_iter(ranked.map(|(rank, (name, cost))| (rank.to_string(), *name, cost)));
    let group = |(title, terms): &(&str, Vec<Term>)| {
        let has_best = terms.contains(&report.serving.best_batch);
        html! { <div>{ui::heading(title)}{opener.list(terms)}{has_best.then(|| ui::note(report.serving.why_best()))}</div> }
    };
    let (sweep, mut roofline) = (Sweep::new(scenario), roofline(&report.symbols.roof(), &slowest));
    roofline.title += ", numbered as below";
    html! {
        <section aria-label="Results">
            <p class="muted">{"Every time here is modelled, at the chip’s peak rates. Click any figure for its working. "}<a href="#/reference/calculator">{"The model, and its sources"}</a></p>
            <OnScreen><div class="groups">
                {for report.figures.iter().map(group)}
                <div role="status">{for report.cautions.iter().map(|caution| html! { <p class="strip warning"><span>{ui::prose(caution)}</span></p> })}</div>
            </div></OnScreen>
            <OnScreen><div class="charts">{for [sweep.throughput(), sweep.latency(), sweep.memory(), roofline].map(chart)}</div></OnScreen>
            {table(&Table::of_operations(*shown, operations), &opener, phases)}
            {table(&report.precisions, &opener, html! {})}
            {table(&report.parallelism, &opener, html! {})}
            {report.splits.as_ref().map(|splits| table(splits, &opener, html! {}))}
            {dialog}
        </section>
    }
}
