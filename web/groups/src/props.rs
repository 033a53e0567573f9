//! What every part of a group's page is given, and how a part changes the group.

use cyclelab_formats::api::Group;
use cyclelab_leaderboard::server::{Api, AsyncAction, Method};
use cyclelab_ui::{self as ui, Shared};
use yew::prelude::*;

/// What the parts of a group's page are given.
#[derive(Clone, Properties, PartialEq)]
pub struct GroupProps {
    pub group: Shared<Group>,
    /// Fetches the group afresh.
    pub refresh: Callback<()>,
}

impl GroupProps {
    pub fn path(&self, rest: &str) -> String {
        format!("groups/{}{rest}", self.group.id)
    }

    /// A click's handler that changes the group, if the person says yes to `question` or there is none.
    pub fn request(
        &self,
        action: &AsyncAction,
        api: &Api,
        method: Method,
        rest: &str,
        question: Option<String>,
    ) -> Callback<MouseEvent> {
        action.on(
            (api.clone(), method, self.path(rest), question, self.refresh.clone()),
            |(api, method, path, question, refresh)| async move {
                if question.as_deref().is_none_or(ui::confirm) {
                    api.call::<Option<Group>>(method, &path, None).await?;
                    refresh.emit(());
                }
                Ok(())
            },
        )
    }
}
