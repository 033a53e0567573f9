//! The flags for a group's times and boards.

use cyclelab_formats::api::GroupSettings;
use jiff::Timestamp;
use jiff::civil::DateTime;
use jiff::tz::TimeZone;

/// What a flag sets a time or a limit to: a value, or with the word `none`, nothing.
#[derive(Clone, Copy)]
struct OrNone<T>(Option<T>);

#[derive(clap::Args)]
pub struct SettingFlags {
    /// When members first see the tasks: `2027-01-15 09:00` in your time zone, a time with an offset, or `none`
    #[arg(long, value_name = "TIME", value_parser = time)]
    start: Option<OrNone<u64>>,
    /// When submitting ends for everyone, or `none`
    #[arg(long, value_name = "TIME", value_parser = time)]
    deadline: Option<OrNone<u64>>,
    /// How long each member has, from when they join or from the start, or `none`
    #[arg(long, value_name = "N", value_parser = minutes)]
    minutes: Option<OrNone<u32>>,
    /// Show members only their own line of each board until the deadline
    #[arg(long)]
    hide_boards: bool,
    /// Show members the whole of each board
    #[arg(long, conflicts_with = "hide_boards")]
    show_boards: bool,
}

impl SettingFlags {
    pub fn applied_to(&self, settings: GroupSettings) -> GroupSettings {
        GroupSettings {
            starts_at: self.start.map_or(settings.starts_at, |it| it.0),
            deadline: self.deadline.map_or(settings.deadline, |it| it.0),
            minutes: self.minutes.map_or(settings.minutes, |it| it.0),
            hides_boards: (settings.hides_boards || self.hide_boards) && !self.show_boards,
            ..settings
        }
    }
}

fn time(typed: &str) -> Result<OrNone<u64>, &'static str> {
    if typed.eq_ignore_ascii_case("none") {
        return Ok(OrNone(None));
    }
    let local = || typed.parse::<DateTime>()?.to_zoned(TimeZone::system()).map(|zoned| zoned.timestamp());
    let time = typed.parse::<Timestamp>().or_else(|_| local());
    let time = time.ok().and_then(|time| time.as_millisecond().try_into().ok());
    time.map(|time| OrNone(Some(time))).ok_or("write it like `2027-01-15 09:00` or `2027-01-15T09:00Z`")
}

fn minutes(typed: &str) -> Result<OrNone<u32>, &'static str> {
    if typed.eq_ignore_ascii_case("none") {
        return Ok(OrNone(None));
    }
    typed.parse().map(|minutes| OrNone(Some(minutes))).map_err(|_| "write a whole number, or `none`")
}

/// A time in milliseconds since 1970, as it reads in this computer's time zone.
pub fn local_time(milliseconds: u64) -> String {
    let time = Timestamp::from_millisecond(milliseconds as i64).unwrap_or(Timestamp::MAX);
    time.to_zoned(TimeZone::system()).strftime("%Y-%m-%d %H:%M %Z").to_string()
}
