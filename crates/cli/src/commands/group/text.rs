//! A group, in words for a terminal.

use cyclelab_formats::api::{
    Group, GroupList, GroupTask, INVITATION_PREFIX, Invitation, Member, Roster, State,
};
use cyclelab_run::report::Columns;
use cyclelab_source::words::count;

use super::settings::local_time;

fn on_new_lines(rules: &[String]) -> String {
    rules.iter().map(|rule| format!("\n{rule}")).collect()
}

fn heading(task: &GroupTask) -> String {
    let changes = String::from_iter(task.changes().iter().map(|change| format!(", {change}")));
    format!("\n\nTask {}: {} ({}{changes})", task.number, task.title, task.project.setup.task)
}

pub fn invitation(Invitation { owner, settings, notice, .. }: &Invitation) -> String {
    let rules = on_new_lines(&settings.rules(local_time));
    format!("{owner} invites you to “{}”.{rules}\n{notice}", settings.title)
}

pub fn group(group: &Group, server: &str) -> String {
    let Group { id, owner, settings, .. } = group;
    let members = count(group.members, "member");
    let rules = on_new_lines(&group.rules(local_time));
    let mut text = format!("Group {id}: “{}”, by {owner}, with {members}.{rules}", settings.title);
    if let Some(end) = group.ends_at {
        let verb = if group.now < end { "ends" } else { "ended" };
        text += &format!("\nYour time {verb} at {}.", local_time(end));
    }
    match &group.invitation {
        Some(code) => text += &format!("\nInvitation: {server}{INVITATION_PREFIX}{code}"),
        None if group.is_owner => text += "\nIts invitation is withdrawn.",
        None => {}
    }
    for task in &group.tasks {
        let mut table = Columns::default();
        for standing in &task.board {
            let rank = standing.rank.map_or("–".to_owned(), |rank| rank.to_string());
            table.add_with_remark(&rank, [task.score(standing.cycles)], &standing.name);
        }
        text += &format!("{}{table}", heading(task));
    }
    text
}

pub fn list(GroupList { groups }: &GroupList) -> String {
    let line = |group: &Group| {
        let part = if group.is_owner { "yours".to_owned() } else { format!("by {}", group.owner) };
        format!("{}  {} ({part}, {})", group.id, group.settings.title, count(group.members, "member"))
    };
    if groups.is_empty() {
        "You are in no group.".to_owned()
    } else {
        Vec::from_iter(groups.iter().map(line)).join("\n")
    }
}

/// For each task, each member's best and then their entries in order.
pub fn roster(group: &Group, Roster { members }: &Roster) -> String {
    let mut text =
        format!("Group {}: “{}”, with {}.", group.id, group.settings.title, count(members.len(), "member"));
    for task in &group.tasks {
        text += &heading(task);
        text.extend(members.iter().map(|member| member_entries(task, member)));
    }
    text
}

fn member_entries(task: &GroupTask, member: &Member) -> String {
    let best = member.best(task.number).and_then(|best| best.cycles);
    let mut text =
        format!("\n  {}: {}", member.name, best.map_or("no score".to_owned(), |best| task.score(best)));
    for entry in member.entries_for(task.number) {
        let result = match entry.cycles {
            Some(cycles) => task.score(cycles),
            None if entry.state == State::Refused => "refused".to_owned(),
            None => "waiting".to_owned(),
        };
        text += &format!("\n    entry {}, {}: {result}", entry.id, local_time(entry.submitted_at));
        if !entry.same_as.is_empty() {
            text += &format!("; the same program as {}", entry.same_as.join(", "));
        }
    }
    text
}
