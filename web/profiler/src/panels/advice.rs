//! A ranked list of advice.

use cyclelab_trace::{Advice, Timebase, Unfolded};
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
        let kept = owner.clone();
        let show = view.handler(move |view, _| {
            let advice = &list(&kept)[index];
            let label = if advice.teaser.is_some() { "advice" } else { &advice.code };
            view.dispatch(Action::highlight(label, advice.spans.clone()));
            view.dispatch(Action::Point(Vec::from_iter(advice.place.clone()), None));
        });
        let Advice { code, teaser, title, explanation, ticks, spans, .. } = advice;
        let show = (!spans.is_empty()).then_some(show);
        html! { <Item key={format!("{code} {}", same_before(list(owner), index))} teaser={teaser.clone()} title={title.clone()} explanation={explanation.clone()} saving={timebase.length(*ticks as f64)} {is_brief} {show} /> }
    };
    html! { <ol class="advice">{for list(owner).iter().enumerate().map(item)}</ol> }
}

/// How many pieces of advice before the one at `index` are of its kind.
fn same_before(all: &[Advice], index: usize) -> usize {
    all[..index].iter().filter(|other| other.code == all[index].code).count()
}

#[derive(Properties, PartialEq)]
struct ItemProps {
    teaser: Option<String>,
    title: String,
    explanation: String,
    saving: String,
    is_brief: bool,
    /// Lights its operations, if it has any.
    show: Option<Callback<MouseEvent>>,
}

#[component]
fn Item(ItemProps { teaser, title, explanation, saving, is_brief, show }: &ItemProps) -> Html {
    let asked = use_state(|| Unfolded::Where);
    let unfolded = if teaser.is_some() { *asked } else { Unfolded::How };
    let show = show.clone().map(|show| ui::button("Show them", "link", show));
    let ask = |question, next| ui::button(question, "link", ui::sets(&asked, next));
    let more = match unfolded {
        Unfolded::Where => ask("What is there?", Unfolded::What),
        Unfolded::What => ask("How?", Unfolded::How),
        Unfolded::How => ui::prose(explanation),
    };
    let heading = teaser.as_ref().filter(|_| unfolded == Unfolded::Where).unwrap_or(title);
    html! {
        <li>
            <div>
                <strong>{heading}{" "}{show.clone().filter(|_| *is_brief)}</strong>
                <span title="An estimate. The savings overlap, so they do not add up.">{"saves ≈ "}{saving}</span>
            </div>
            if !is_brief { <p class="muted">{more}{if unfolded == Unfolded::How { " " } else { " · " }}{show}</p> }
        </li>
    }
}
