//! A primer: three points, and a figure to play with. Moving its slider, or going on to a drill, counts as reading it.

use cyclelab_practice::{JournalEvent, Topic};
use cyclelab_ui as ui;
use cyclelab_ui::chart::chart;
use yew::prelude::*;

use super::open_drill;
use super::slider::Slider;
use crate::journal_store::use_journal_store;
use crate::working::use_opener;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub topic: AttrValue,
}

#[component]
pub fn Primers(props: &Props) -> Html {
    let topic = Topic::find(&props.topic).unwrap_or(Topic::ALL[0]);
    let link = |own: Topic| html! { <a href={format!("#/practice/primers/{}", own.id())} aria-current={(own == topic).then_some("page")}>{own.title()}</a> };
    html! {
        <div class="primers">
            <nav aria-label="Primers">{for Topic::ALL.map(link)}</nav>
            <div><Primer key={topic.id()} {topic} /></div>
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct PrimerProps {
    topic: Topic,
}

#[component]
fn Primer(&PrimerProps { topic }: &PrimerProps) -> Html {
    let (primer, journal_store, (opener, dialog)) = (topic.primer(), use_journal_store(), use_opener());
    let ([least, first, most], journal) = (primer.range, journal_store.journal.clone());
    let value = use_state(|| first);
    let mistake = use_state_eq(|| None::<String>);
    let (tell, forget) = (mistake.setter(), mistake.setter());
    let (plot, figures) = (primer.figure)(*value);
    let mark_read = Callback::from(move |()| {
        if !journal_store.journal.has_read(topic) {
            journal_store.record(JournalEvent::Read { topic: topic.id().to_owned() });
        }
    });
    let (setter, on_move) = (value.setter(), mark_read.clone());
    let on_change = move |moved: u32| {
        setter.set(moved.clamp(least, most));
        on_move.emit(());
    };
    let to_drill = open_drill(move |seed| journal.next_drill(topic, seed)).reform(move |event| {
        mark_read.emit(());
        event
    });
    html! {
        <article>
            <h1>{topic.title()}</h1>
            <ul class="points">{for primer.points.map(|point| html! { <li>{ui::prose(point)}</li> })}</ul>
            <div class="live">
                {chart(plot)}
                <div oninput={move |_| forget.set(None)}>
                    {ui::note(primer.caption)}
                    <Slider label={primer.slider} value={*value} {least} {most} {on_change} on_mistake={move |cause| tell.set(Some(cause))} />
                    <div>{mistake.as_deref().map(ui::failure)}</div>
                    {opener.list(&figures)}
                </div>
            </div>
            {ui::button("Try a drill", "primary", to_drill)}
            {dialog}
        </article>
    }
}
