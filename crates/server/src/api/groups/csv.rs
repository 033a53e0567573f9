//! A group's results as a spreadsheet: a line for each member and task.

use cyclelab_catalog::CATALOG;
use cyclelab_formats::api::{Group, Roster};
use cyclelab_formats::as_spreadsheet_text as as_text;
use jiff::Timestamp;

/// It tells a spreadsheet that the file is UTF-8.
const BYTE_ORDER_MARK: &str = "\u{FEFF}";
const COLUMNS: [&str; 10] = [
    "name",
    "joined_at",
    "task",
    "title",
    "rank",
    "best_cycles",
    "is_modelled",
    "best_at",
    "entries",
    "same_as",
];

fn time(milliseconds: u64) -> String {
    Timestamp::from_second((milliseconds / 1000) as i64).unwrap_or_default().to_string()
}

pub(super) fn write(group: &Group, roster: &Roster) -> csv::Result<Vec<u8>> {
    let mut writer = csv::WriterBuilder::new()
        .quote_style(csv::QuoteStyle::NonNumeric)
        .from_writer(Vec::from(BYTE_ORDER_MARK));
    writer.write_record(COLUMNS)?;
    for member in &roster.members {
        for task in &group.tasks {
            let standing = task.board.iter().find(|standing| standing.name == member.name);
            let is_modelled = CATALOG.task(&task.project.setup.task).is_ok_and(|task| task.is_modelled());
            writer.write_record([
                as_text(&member.name),
                time(member.joined_at),
                task.number.to_string(),
                as_text(&task.title),
                standing.and_then(|it| it.rank).map(|rank| rank.to_string()).unwrap_or_default(),
                standing.map(|it| it.cycles.to_string()).unwrap_or_default(),
                is_modelled.to_string(),
                standing.map(|it| time(it.submitted_at)).unwrap_or_default(),
                member.entries_for(task.number).count().to_string(),
                as_text(&member.same_as(task.number).join(", ")),
            ])?;
        }
    }
    writer.into_inner().map_err(|error| error.into_error().into())
}
