//! What `cyclelab profile` prints for a person.

use cyclelab_roofline::Unit::Seconds;
use cyclelab_run::report::Columns;
use cyclelab_source::words::{count, excerpt};
use cyclelab_torch_trace::{Report, Table, share};

use super::Compared;

pub fn report(report: &Report, rows: usize) -> String {
    let mut parts = vec![report.headline() + &notes(&report.notes)];
    for split in &report.splits {
        let mut columns = Columns::default();
        for (title, time) in split.parts() {
            columns.add(title, [Seconds.text(time), share(time, report.duration)]);
        }
        parts.push(format!("{}{columns}", split.processor));
    }

    let mut slowest = "The five slowest".to_owned();
    for (rank, workload) in (1..).zip(report.slowest()) {
        let shapes =
            if workload.shapes.is_empty() { String::new() } else { format!(" ({})", workload.shapes) };
        let time = format!("{} in {}", Seconds.text(workload.time), count(workload.calls, "call"));
        slowest +=
            &format!("\n  {rank}. {}{shapes}: {time}\n     {}", excerpt(&workload.name), workload.verdict);
        slowest.extend(workload.causes.iter().map(|cause| format!("\n     Cause: {}.", cause.title())));
    }
    parts.extend((!report.workloads.is_empty()).then_some(slowest));
    parts.extend(report.findings.iter().map(|finding| {
        let time = Seconds.text(finding.seconds);
        format!("{}: {time}\n  {}\n  {}", finding.cause.title(), finding.observation, finding.advice)
    }));

    let against = report.roofs.as_ref().map(|roofs| format!(", against {}", roofs.title()));
    parts.extend(table(&format!("Operators{}", against.unwrap_or_default()), &report.roofline_table(), rows));
    parts.extend(table("On the host, as key_averages() has it", &report.host_table(), rows));
    parts.extend(table("On the device", &report.kernel_table(), rows));
    parts.join("\n\n")
}

pub fn comparison(Compared { comparison, before, after }: &Compared, rows: usize) -> String {
    let head =
        format!("Before: {}\nAfter: {}\n{}", before.display(), after.display(), comparison.conclusion());
    let mut parts = vec![head + &notes(&comparison.notes)];
    parts.extend(table("In one call of the model", &comparison.table(), rows));
    parts.join("\n\n")
}

fn notes(notes: &[String]) -> String {
    notes.iter().map(|note| format!("\nnote: {note}")).collect()
}

/// The first `max_rows` rows of a table under a title. It is `None` if there are none to print.
fn table(title: &str, table: &Table, max_rows: usize) -> Option<String> {
    let mut columns = Columns::under(&table.columns);
    for row in table.rows.iter().take(max_rows) {
        columns.add(&excerpt(&row.name), row.cells.iter().map(|cell| &cell.text));
    }
    let left_out = table.rows.len().saturating_sub(max_rows);
    let more = if left_out > 0 { format!("\n  and {}", count(left_out, "more row")) } else { String::new() };
    (left_out < table.rows.len()).then(|| format!("{title}{columns}{more}"))
}
