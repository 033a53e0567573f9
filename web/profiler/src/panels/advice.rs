//! A ranked list of advice.

use cyclelab_trace::{Advice, Timebase};
use cyclelab_ui::{self as ui, Shared};
use yew::prelude::*;

use crate::{Action, Inspection};

/// Lists the advice that `list` finds in `owner`, which may be too large to copy. With `is_brief` it leaves the
/// explanations out.
pub fn advice_list<T: 'static>(
    view: &Inspection,
    timebase: Timebase,
    owner: &Shared<T>,
    list: fn(&T) -> &[Advice],
    is_brief: bool,
) -> Html {
    let item = |(index, advice): (usize, &Advice)| {
        let (view, owner) = (view.dispatcher(), owner.clone());
        let show = move |_| {
            let advice = &list(&owner)[index];
            view.dispatch(Action::highlight(&advice.code, advice.spans.clone()));
            view.dispatch(Action::Point(Vec::from_iter(advice.place.clone()), None));
        };
        advice_item(advice, timebase, is_brief, show.into())
    };
    html! { <ol class="advice">{for list(owner).iter().enumerate().map(item)}</ol> }
}

fn advice_item(advice: &Advice, timebase: Timebase, is_brief: bool, show: Callback<MouseEvent>) -> Html {
    let show = (!advice.spans.is_empty()).then(|| ui::button("Show them", "link", show));
    html! {
        <li>
            <div>
                <strong>{&advice.title}{" "}{show.clone().filter(|_| is_brief)}</strong>
                <span title="An estimate. The savings overlap, so they do not add up.">{"saves ≈ "}{timebase.length(advice.ticks as f64)}</span>
            </div>
            if !is_brief { <p class="muted">{ui::prose(&advice.explanation)}{" "}{show}</p> }
        </li>
    }
}
