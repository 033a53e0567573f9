//! The report, for a terminal.

use cyclelab_roofline::{Report, Scenario, Table, Term, Working};
use cyclelab_run::report::Columns;
use cyclelab_source::words::{count, grouped};

pub fn report(scenario: &Scenario, report: &Report, explains: bool) -> String {
    let Scenario { model, chip, chips, batch, context, weights, activations, kv, .. } = scenario;
    let [weights, activations, kv] = [weights, activations, kv].map(|dtype| dtype.name());
    let split = if scenario.tensor_chips() < *chips {
        format!(" ({})", scenario.describe_split())
    } else {
        String::new()
    };
    let mut parts = vec![format!(
        "{} on {chips} × {}{split}: batch {batch}, {context} tokens; {weights} weights, {activations} activations, {kv} cache.\nEvery time is modelled.",
        model.name, chip.name
    )];
    let layers: String =
        model.describe_parts().map(|(layers, part)| format!("\n  {layers:>4} × {part}")).collect();
    parts.push(format!("{}, {} wide{layers}", count(model.layers, "layer"), grouped(model.width)));
    parts.extend(report.cautions.iter().map(|caution| format!("note: {caution}")));
    let mut told = Vec::new();
    for (title, terms) in &report.figures {
        let lines = terms.iter().map(|term| {
            let untold =
                Vec::from_iter(term.steps().into_iter().filter(|step| explains && !told.contains(step)));
            let workings = String::from_iter(untold.iter().filter_map(working));
            told.extend(untold);
            format!("  {:<40} {}{workings}", term.name(), term.text())
        });
        parts.push(format!("{title}\n{}", Vec::from_iter(lines).join("\n")));
    }
    parts.push(format!("The best batch: {}", report.serving.why_best()));
    parts.extend(
        report.operations.iter().map(|(phase, operations)| table(&Table::of_operations(*phase, operations))),
    );
    parts.extend([&report.precisions, &report.parallelism].into_iter().chain(&report.splits).map(table));
    parts.join("\n\n")
}

fn working(term: &Term) -> Option<String> {
    let Working { formula, values, .. } = term.working()?;
    Some(format!("\n      {} = {formula}\n        = {values} = {}", term.symbol(), term.text()))
}

fn table(table: &Table) -> String {
    let mut columns = Columns::under(&table.columns);
    for row in &table.rows {
        let cells = row.cells.iter().map(|cell| cell.as_ref().map_or("–".to_owned(), Term::text));
        columns.add_with_remark(&row.title, cells, &row.remark);
    }
    format!("{}{columns}", table.title)
}
