//! Asks the worker what a version looks like.

use cyclelab_lab_worker::{Sight, Topic};
use cyclelab_ui::{Shared, use_answer, use_last};
use yew::prelude::*;

use crate::engine::About;
use crate::state::use_lab;

/// A version as its worker sees it.
#[derive(Clone, PartialEq)]
pub struct Seen {
    pub about: About,
    pub sight: Shared<Sight>,
}

/// `None` until there is an answer. That for the last sizes stands in while new ones are worked out.
#[hook]
pub fn use_seen(about: Option<About>) -> Option<Result<Seen, String>> {
    let version = about.as_ref().map(|about| about.subject.version.clone());
    let lab = use_lab();
    let answer = use_answer((about, lab.restarts), |(about, _)| async move {
        let about = about?;
        Some(about.view(Topic::Look).await?.map(|sight| Seen { about, sight: Shared::new(sight) }))
    });
    let last = use_last(answer.as_deref().cloned().and_then(Result::ok));
    let stand_in = last.filter(|seen| Some(&seen.about.subject.version) == version.as_ref());
    answer.as_deref().cloned().or(stand_in.map(Ok))
}
