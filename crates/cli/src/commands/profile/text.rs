//! What `cyclelab profile` prints for a person.

use cyclelab_roofline::Unit::Seconds;
use cyclelab_source::words::{count, excerpt};
use cyclelab_torch_trace::{Report, Table, share};

use super::Compared;
use crate::columns;

pub fn report(report: &Report, rows: usize) -> String {
    let mut parts = vec![report.headline() + &notes(&report.notes)];
    for split in &report.splits {
        let row = |(title, time): (&str, f64)| {
            (vec![title.to_owned(), Seconds.text(time), share(time, report.duration)], "")
        };
        parts.push(split.processor.clone() + &columns::table(&split.parts().map(row)));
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

/// The first `most` rows of a table under a title. It is `None` if there are none to print.
fn table(title: &str, table: &Table, most: usize) -> Option<String> {
    let mut lines = vec![(Vec::from_iter(table.columns.iter().map(|&title| title.to_owned())), "")];
    for row in table.rows.iter().take(most) {
        let figures = row.cells.iter().map(|cell| cell.text.clone());
        lines.push((std::iter::once(excerpt(&row.name)).chain(figures).collect(), ""));
    }
    let left_out = table.rows.len().saturating_sub(most);
    let more = if left_out > 0 { format!("\n  and {}", count(left_out, "more row")) } else { String::new() };
    (lines.len() > 1).then(|| format!("{title}{}{more}", columns::table(&lines)))
}
