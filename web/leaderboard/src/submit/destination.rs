//! Where a program can be entered: the shared board, and those of the person's groups that have its task.

use cyclelab_catalog::CATALOG;
use cyclelab_formats::Project;
use cyclelab_formats::api::{Group, GroupList};
use cyclelab_machine::Board;

#[derive(Clone, PartialEq)]
pub enum Destination {
    SharedBoard,
    Group {
        id: u64,
        title: String,
        owner: String,
        /// The route that takes entries for the task.
        path: String,
    },
}

impl Destination {
    /// The open groups that take `project`, the newest first, and then the shared board if it does.
    pub fn all(project: &Project, GroupList { groups }: &GroupList) -> Vec<Self> {
        let of_group = |group: &Group| {
            let path = group.tasks.iter().find(|task| task.takes(project))?.entries_path(group.id);
            Some(Self::Group {
                id: group.id,
                title: group.settings.title.clone(),
                owner: group.owner.clone(),
                path,
            })
        };
        let has_board = CATALOG.problem(&project.setup).and_then(|problem| Board::usual(&problem)).is_ok();
        let open = groups.iter().filter(|group| group.is_open());
        open.filter_map(of_group).chain(has_board.then_some(Self::SharedBoard)).collect()
    }

    /// The route to post an entry to, which is also different for each destination.
    pub fn path(&self) -> &str {
        match self {
            Self::SharedBoard => "entries",
            Self::Group { path, .. } => path,
        }
    }

    pub fn title(&self) -> String {
        match self {
            Self::SharedBoard => "To the shared leaderboard".to_owned(),
            Self::Group { title, .. } => format!("To the group “{title}”"),
        }
    }
}
