//! `cyclelab group`: makes, joins and follows a group on a server.

mod entries;
mod settings;
mod tasks;
mod text;

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cyclelab_client::Client;
use cyclelab_formats::api::{Group, GroupList, GroupSettings, Invitation, Roster, split_invitation};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;

use self::settings::SettingFlags;
use crate::account::Account;
use crate::{Status, output};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Make a group, and print its invitation link
    Create {
        title: String,
        #[command(flatten)]
        settings: SettingFlags,
        #[command(flatten)]
        caller: Caller,
    },
    /// Change a group's title, times or boards
    Change {
        #[command(flatten)]
        target: Target,
        /// A new title
        #[arg(long)]
        title: Option<String>,
        #[command(flatten)]
        settings: SettingFlags,
    },
    /// Set a task to a group: a built-in one, or a task's own Python file
    Add(tasks::AddArgs),
    /// Replace a group's invitation link with a new one
    Invite {
        #[command(flatten)]
        target: Target,
        /// Only withdraw the link that there is
        #[arg(long)]
        withdraw: bool,
    },
    /// Join a group by its invitation link
    Join(JoinArgs),
    /// List the groups that you own or have joined
    List(Caller),
    /// Show a group's times, tasks and boards
    Show(Target),
    /// Write one of a group's tasks and its starter to files
    Get(tasks::GetArgs),
    /// For the owner: list each member's entries, their best, and who sent equal programs
    Roster {
        #[command(flatten)]
        target: Target,
        /// Write a spreadsheet, with a line for each member and task
        #[arg(long, value_name = "FILE", conflicts_with = "json")]
        csv: Option<PathBuf>,
    },
    /// For the owner: print a link that opens an entry in the workbench
    Open(entries::OpenArgs),
    /// For the owner: print one member's entries for a task, each as its difference from the one before
    Diff(entries::DiffArgs),
    /// For the owner: remove a task, a member or the whole group, with all that was submitted for it
    Remove(RemoveArgs),
}

#[derive(clap::Args)]
pub struct Caller {
    /// Your name on the server. `create` claims it on first use [default: the one kept here]
    #[arg(long)]
    name: Option<String>,
    /// Print the server's answer, as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    account: Account,
}

#[derive(clap::Args)]
pub struct Target {
    /// The group's id, as `cyclelab group list` prints it
    #[arg(value_name = "GROUP")]
    id: u64,
    #[command(flatten)]
    caller: Caller,
}

#[derive(clap::Args)]
pub struct JoinArgs {
    link: String,
    /// Your name in the group. It is claimed on first use
    #[arg(long)]
    name: String,
    /// Join, knowing that the owner will see what you submit. Without it, the invitation is only shown
    #[arg(long)]
    yes: bool,
    /// The name's token, from another browser or machine
    #[arg(long, value_name = "TOKEN")]
    token: Option<String>,
    /// Print the server's answer, as one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(clap::Args)]
#[command(group = clap::ArgGroup::new("what").required(true))]
pub struct RemoveArgs {
    #[command(flatten)]
    target: Target,
    /// The task with this number
    #[arg(long, value_name = "N", group = "what")]
    task: Option<u32>,
    /// The member with this name
    #[arg(long, value_name = "NAME", group = "what")]
    member: Option<String>,
    /// The whole group
    #[arg(long, group = "what")]
    all: bool,
}

impl Caller {
    fn client(&self) -> Result<Client> {
        self.account.client(self.name.as_deref())
    }

    fn print(&self, answer: &impl Serialize, text: impl FnOnce() -> String) {
        output::answer(self.json, answer, text);
    }
}

impl Target {
    fn path(&self, rest: &str) -> String {
        format!("groups/{}{rest}", self.id)
    }

    /// Gets the group, with its roster.
    fn roster(&self, client: &Client) -> Result<(Roster, Group)> {
        Ok((client.get(&self.path("/roster"))?, client.get(&self.path(""))?))
    }

    /// Makes a request whose answer is the group, and prints that.
    fn show(&self, request: impl FnOnce(&Client) -> cyclelab_client::Result<Group>) -> Result<()> {
        let client = self.caller.client()?;
        let group = request(&client)?;
        self.caller.print(&group, || text::group(&group, client.address()));
        Ok(())
    }
}

pub fn run(command: &Command) -> Result<Status> {
    match command {
        Command::Create { title, settings, caller } => {
            let settings =
                settings.applied_to(GroupSettings { title: title.clone(), ..GroupSettings::default() });
            let client = match &caller.name {
                Some(name) => caller.account.sign_in(name)?,
                None => caller.client()?,
            };
            let group: Group = client.send("POST", "groups", &settings)?;
            caller.print(&group, || text::group(&group, client.address()));
        }
        Command::Change { target, title, settings } => target.show(|client| {
            let mut changed = settings.applied_to(client.get::<Group>(&target.path(""))?.settings);
            changed.title = title.clone().unwrap_or(changed.title);
            client.send("PUT", &target.path(""), &changed)
        })?,
        Command::Add(args) => tasks::add(args)?,
        Command::Invite { target, withdraw } => {
            let method = if *withdraw { "DELETE" } else { "POST" };
            target.show(|client| client.call(method, &target.path("/invitation"), &[], &[]))?;
        }
        Command::Join(args) => join(args)?,
        Command::List(caller) => {
            let list: GroupList = caller.client()?.get("groups")?;
            caller.print(&list, || text::list(&list));
        }
        Command::Show(target) => target.show(|client| client.get(&target.path("")))?,
        Command::Get(args) => tasks::get(args)?,
        Command::Roster { target, csv: Some(path) } => {
            output::write(Some(path), target.caller.client()?.download(&target.path("/roster.csv"))?)?;
        }
        Command::Roster { target, csv: None } => {
            let (roster, group) = target.roster(&target.caller.client()?)?;
            target.caller.print(&roster, || text::roster(&group, &roster));
        }
        Command::Open(args) => entries::open(args)?,
        Command::Diff(args) => entries::diff(args)?,
        Command::Remove(args) => remove(args)?,
    }
    Ok(Status::Good)
}

fn join(args: &JoinArgs) -> Result<()> {
    let (server, code) = split_invitation(&args.link).context("that is not an invitation link")?;
    let (account, path) = (Account::invited(server, code, args.token.clone()), format!("invitations/{code}"));
    let invitation: Invitation = account.anonymous()?.get(&path)?;
    output::tell(&text::invitation(&invitation));
    ensure!(args.yes, "you have not joined; to join, add --yes");
    let client = account.sign_in(&args.name)?;
    let group: Group = client.call("POST", &path, &[], &[])?;
    output::answer(args.json, &group, || text::group(&group, client.address()));
    Ok(())
}

fn remove(RemoveArgs { target, task, member, .. }: &RemoveArgs) -> Result<()> {
    let path = match (task, member) {
        (Some(number), _) => {
            return target
                .show(|client| client.call("DELETE", &target.path(&format!("/tasks/{number}")), &[], &[]));
        }
        (_, Some(name)) => {
            target.path(&format!("/roster?name={}", utf8_percent_encode(name, NON_ALPHANUMERIC)))
        }
        (None, None) => target.path(""),
    };
    target.caller.client()?.delete(&path)?;
    target.caller.print(&serde_json::json!({ "removed": true }), || "It is removed.".to_owned());
    Ok(())
}
