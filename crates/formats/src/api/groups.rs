//! Groups: a class, a study circle or an interview, with tasks and boards of its own.

use cyclelab_catalog::CATALOG;
use cyclelab_machine::{Setup, Value};
use cyclelab_source::File;
use cyclelab_source::words::{count, grouped, megabytes};
use cyclelab_trace::Timebase;
use serde::{Deserialize, Serialize};

use super::State;
use crate::Project;

/// How the fragment of an invitation link starts. The invitation's code follows it.
pub const INVITATION_PREFIX: &str = "#/groups/join/";
/// What a person must be told before they join a group.
pub const JOINING_NOTICE: &str =
    "The group's owner will see all that you submit to it: each program, its source and when it was sent.";
/// The most values that the secret cases of one task may have, at 4 bytes each: 8 MB.
pub const MAX_SECRET_VALUES: u64 = 1 << 21;
/// The most secret cases that a task gets.
pub const SECRET_CASES: u32 = 16;

/// What a group's owner chooses. It is the body of `POST /groups` and of `PUT /groups/ID`.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct GroupSettings {
    /// The group's name.
    pub title: String,
    /// When members first see the tasks, and can submit.
    pub starts_at: Option<u64>,
    /// When submitting ends for everyone.
    pub deadline: Option<u64>,
    /// How long each member has, from when they join or from the start, whichever is later.
    pub minutes: Option<u32>,
    /// Whether members see only their own line of each board until the deadline.
    pub hides_boards: bool,
}

impl GroupSettings {
    /// The group's rules, a sentence each. `time` writes a moment for the reader.
    pub fn rules(&self, time: impl Fn(u64) -> String) -> Vec<String> {
        let sentences = [
            self.starts_at.map(|at| format!("It starts at {}.", time(at))),
            self.deadline.map(|at| format!("Its deadline is {}.", time(at))),
            self.minutes.map(|minutes| {
                format!("Each member has {}, from joining or from the start.", count(minutes, "minute"))
            }),
            self.hides_boards
                .then(|| "Until the deadline, members see only their own line of each board.".to_owned()),
        ];
        sentences.into_iter().flatten().collect()
    }

    /// When the time of a member who joined at `joined_at` ends, if it ever does.
    pub fn ends_at(&self, joined_at: u64) -> Option<u64> {
        let begun = joined_at.max(self.starts_at.unwrap_or(0));
        let own = self.minutes.map(|minutes| begun.saturating_add(60_000 * u64::from(minutes)));
        own.into_iter().chain(self.deadline).min()
    }
}

/// A group, as its owner or one of its members sees it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Group {
    /// The group's id on its server.
    pub id: u64,
    /// The name that made the group.
    pub owner: String,
    /// What the owner has chosen.
    pub settings: GroupSettings,
    /// Whether the caller is the owner.
    pub is_owner: bool,
    /// The code of the invitation. Only the owner is told, and there is none once it has been withdrawn.
    pub invitation: Option<String>,
    /// The server's time, by which the start and the deadline hold.
    pub now: u64,
    /// When the caller's own time ends, if they are a member and it ever does.
    pub ends_at: Option<u64>,
    /// How many members the group has, not counting its owner.
    pub members: u64,
    /// Its tasks, in order. A member gets none before the start.
    pub tasks: Vec<GroupTask>,
}

impl Group {
    /// Its [`GroupSettings::rules`], and a sentence to say so if its deadline has passed.
    pub fn rules(&self, time: impl Fn(u64) -> String) -> Vec<String> {
        let has_passed = self.settings.deadline.is_some_and(|deadline| deadline <= self.now);
        let mut rules = self.settings.rules(time);
        rules.extend(has_passed.then(|| "The deadline has passed, so members cannot submit.".to_owned()));
        rules
    }

    /// Whether the caller may submit now.
    pub fn is_open(&self) -> bool {
        let has_started = self.settings.starts_at.is_none_or(|start| start <= self.now);
        self.is_owner || (has_started && self.ends_at.is_none_or(|end| self.now < end))
    }
}

/// One of a group's tasks, with its board.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupTask {
    /// Its number in the group, from 1.
    pub number: u32,
    /// The task's title.
    pub title: String,
    /// The task at the group's sizes and settings, with its starter, and its own file if it has one.
    pub project: Project,
    /// Whether the caller is shown only their own line of the board.
    pub is_board_hidden: bool,
    /// Each member's best, the best first. A list of groups leaves this empty.
    pub board: Vec<GroupStanding>,
}

impl GroupTask {
    /// Whether `project` is a program for this task, at its sizes and on its machine.
    pub fn takes(&self, project: &Project) -> bool {
        let projects = [&self.project, project];
        // The id of a person's own task comes from its file's name, which many tasks share.
        let [own_lines, other_lines] = projects.map(|project| {
            let text = project.task_file().and_then(File::text).map_or("", |text| text.trim());
            text.lines().map(str::trim_end)
        });
        let problems = projects.map(|project| CATALOG.problem(&project.setup));
        own_lines.eq(other_lines) && matches!(problems, [Ok(own), Ok(other)] if own.is_same_as(&other))
    }

    /// What a cycle of its scores stands for.
    pub fn timebase(&self) -> Timebase {
        CATALOG.problem(&self.project.setup).map_or(Timebase::Cycles, |problem| problem.timebase())
    }

    /// A score in words, with its unit.
    pub fn score(&self, cycles: u64) -> String {
        let timebase = self.timebase();
        timebase.length(cycles as f64) + if timebase == Timebase::Cycles { "" } else { ", modelled" }
    }

    /// Its parameters and settings that are not the task's usual ones, each as `NAME=VALUE`.
    pub fn changes(&self) -> Vec<String> {
        let Setup { parameters, settings, .. } = &self.project.setup;
        let dimensions = settings.iter().filter_map(|(name, value)| match value {
            Value::Number(number) => Some(format!("{name}={number}")),
            Value::Text(_) | Value::List(_) => None,
        });
        parameters.iter().map(|(name, value)| format!("{name}={value}")).chain(dimensions).collect()
    }

    /// The route that takes its entries, in the group `group`.
    pub fn entries_path(&self, group: u64) -> String {
        format!("groups/{group}/tasks/{}/entries", self.number)
    }
}

/// A member's best entry for one task.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupStanding {
    /// Its place on the board, from 1. It is `None` while the board is hidden.
    pub rank: Option<u64>,
    /// The member's name.
    pub name: String,
    /// The entry's score.
    pub cycles: u64,
    /// When the entry was received.
    pub submitted_at: u64,
}

/// The answer to `GET /groups`: those that the caller owns or has joined, the newest first.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GroupList {
    /// The groups.
    pub groups: Vec<Group>,
}

/// The body of `POST /groups/ID/tasks`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct NewGroupTask {
    /// What members get, as [`GroupTask::project`].
    pub project: Project,
    /// For a person's own task, the JSON of its secret cases. Nobody is ever given them back.
    #[serde(default)]
    pub cases: Option<String>,
}

impl NewGroupTask {
    /// Refuses a task of which even one case is over [`MAX_SECRET_VALUES`].
    pub fn check_size(&self) -> Result<(), String> {
        let arrays = self.project.setup.own_task.iter().flat_map(|own| own.arrays());
        check_secret_values(arrays.map(|array| array.value_count()).sum())
    }
}

/// Refuses secret cases that have over [`MAX_SECRET_VALUES`] in all.
pub fn check_secret_values(values: u64) -> Result<(), String> {
    if values <= MAX_SECRET_VALUES {
        return Ok(());
    }
    let (most, bytes) = (grouped(MAX_SECRET_VALUES), megabytes(4 * MAX_SECRET_VALUES));
    Err(format!("the secret cases have {} values; the limit is {most}, or {bytes}", grouped(values)))
}

/// The answer to `GET /invitations/CODE`: what a person may know before they join.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Invitation {
    /// The group's id.
    pub group: u64,
    /// The name that made the group.
    pub owner: String,
    /// What the owner has chosen.
    pub settings: GroupSettings,
    /// [`JOINING_NOTICE`], for a client to show.
    pub notice: String,
}

/// The answer to `GET /groups/ID/roster`, which only the owner gets.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Roster {
    /// The members, in the order in which they joined.
    pub members: Vec<Member>,
}

/// A member of a group, with all that they have submitted to it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Member {
    /// The member's name.
    pub name: String,
    /// When they joined.
    pub joined_at: u64,
    /// Their entries, the oldest first.
    pub entries: Vec<MemberEntry>,
}

/// One entry in a [`Roster`]. `GET /entries/ID` and `/entries/ID/source` give the owner the rest.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MemberEntry {
    /// The entry's id.
    pub id: u64,
    /// The number of its task.
    pub task: u32,
    /// When it was received.
    pub submitted_at: u64,
    /// Whether it is waiting, or which verdict it has.
    pub state: State,
    /// Its score, if it was accepted.
    pub cycles: Option<u64>,
    /// The first few other members who sent the same program, but for its names, comments and layout.
    pub same_as: Vec<String>,
}

impl Member {
    /// Their entries for one task, the oldest first.
    pub fn entries_for(&self, task: u32) -> impl Iterator<Item = &MemberEntry> {
        self.entries.iter().filter(move |entry| entry.task == task)
    }

    /// Their best entry for one task: the earliest of those with the fewest cycles.
    pub fn best(&self, task: u32) -> Option<&MemberEntry> {
        self.entries_for(task).filter(|entry| entry.cycles.is_some()).min_by_key(|entry| entry.cycles)
    }

    /// The other members who sent the same program as any of their entries for one task, each once.
    pub fn same_as(&self, task: u32) -> Vec<&str> {
        let names = self.entries_for(task).flat_map(|entry| &entry.same_as).map(String::as_str);
        Vec::from_iter(std::collections::BTreeSet::from_iter(names))
    }
}

/// Splits an invitation link into its server's address and its code.
pub fn split_invitation(link: &str) -> Option<(&str, &str)> {
    let (site, code) = link.trim().split_once(INVITATION_PREFIX)?;
    Some((site, code.split(|c: char| !c.is_ascii_alphanumeric()).next()?))
}

#[test]
fn own_tasks_with_one_name_are_told_apart_by_their_text() {
    let project = |text: &str| {
        let task_file = File::from_text("task.py", format!("MACHINE = \"vliw\"\n{text}"));
        Project::for_own_task(task_file, vec![File::from_text("k.vliw", "idle")]).unwrap()
    };
    let (title, board) = Default::default();
    let task =
        GroupTask { number: 1, title, project: project("FACTOR = 3\n"), is_board_hidden: false, board };
    assert!(task.takes(&project("FACTOR = 3 \r\n\r\n")));
    assert!(!task.takes(&project("FACTOR = 5\n")));
}
