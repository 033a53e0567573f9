//! The shared leaderboards: one for each scored setting of a task, and a stricter one where it has indices.

use cyclelab_source::words::excerpt;

use crate::{Problem, SetupError};

/// A leaderboard: a task with one scored setting of its parameters.
#[derive(Clone)]
pub struct Board {
    /// The board's unique name, such as `conv2d.trn1.fp16.pool-2`. Servers store it, so it must never change.
    pub id: String,
    /// The board's name among its task's boards, such as "trn1, fp16, pool 2". It is empty if there is only
    /// one.
    pub title: String,
    /// A problem whose runs are scored on this board.
    pub problem: Problem,
    /// Whether this is the stricter board, on which the final indices must be right as well as the values.
    pub needs_indices: bool,
}

impl Board {
    /// The boards that a program for `problem` can enter: the usual one, then any that also grades indices.
    /// Fails if its task or its settings have no board.
    pub fn entered_by(problem: &Problem) -> Result<Vec<Self>, SetupError> {
        let (task, unscored_reasons) = (problem.task, problem.unscored_reasons());
        if task.takes_any_program() {
            return Err(SetupError(format!(
                "{} has no reference to check against, and so no leaderboard",
                task.id
            )));
        } else if !task.is_ranked {
            return Err(SetupError("a task of your own has a board only in a group".to_owned()));
        } else if !unscored_reasons.is_empty() {
            return Err(SetupError(format!(
                "{} has no leaderboard for {}",
                task.id,
                unscored_reasons.join(", ")
            )));
        }
        let board = |extra: Option<&str>, needs_indices| {
            let parts: Vec<_> = problem.board().into_iter().chain(extra.map(str::to_owned)).collect();
            // The usual board of a task with indices has the task's own id.
            let named = parts.iter().filter(|_| extra.is_none() || needs_indices);
            let id = named
                .fold(task.id.to_owned(), |id, part| id + "." + &part.replace(' ', "-").replace(',', ""));
            Self { id, title: parts.join(", "), problem: problem.clone(), needs_indices }
        };
        Ok(match task.has_indices {
            true => vec![board(Some("values only"), false), board(Some("with indices"), true)],
            false => vec![board(None, false)],
        })
    }

    /// The first of [`Self::entered_by`]: the board for `problem` that grades only the values.
    pub fn usual(problem: &Problem) -> Result<Self, SetupError> {
        Self::entered_by(problem).map(|mut boards| boards.swap_remove(0))
    }

    /// The id of the task that a board's id belongs to.
    pub fn task_of(id: &str) -> &str {
        id.split('.').next().unwrap_or(id)
    }

    /// Finds a board among `boards` by its id, in any letter case.
    pub fn among<'a>(boards: &'a [Self], id: &str) -> Result<&'a Self, SetupError> {
        let found = boards.iter().find(|board| board.id.eq_ignore_ascii_case(id));
        found.ok_or_else(|| SetupError(format!("there is no board `{}`", excerpt(id))))
    }
}
