//! Moves through a run in either direction, and shows the machine's storage there.

use cyclelab_trace::{SpanId, State};
use cyclelab_ui::{self as ui, Field, use_answer};
use cyclelab_worker::calls;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use super::words::{Words, word};
use crate::{Action, Inspection, RecordingProps, use_inspection, use_question};

#[component]
pub(crate) fn Debugger(props: &RecordingProps) -> Html {
    let (view, recording) = (use_inspection(), &props.recording);
    let (space, is_hex, picked) = (use_state_eq(|| 0), use_state_eq(|| false), use_state_eq(|| None::<u32>));
    // The states on either side are fetched ahead, so that a step shows in the very next frame.
    use_answer((recording.clone(), view.cursor), |(recording, time)| async move {
        recording.state(time).await?;
        spawn_local(async move {
            recording.state(time.saturating_sub(1)).await;
            recording.state(time + 1).await;
        });
        Some(())
    });
    // After a jump, the last state stays up for the moment that the next takes to come.
    let last = ui::use_last(recording.known_state(view.cursor));
    let sought = view.sought.clone().zip(last.clone());
    let (set_space, set_picked) = (space.setter(), picked.setter());
    use_effect_with((view.sought.clone(), sought.is_some()), move |_| {
        if let Some((space, address)) = sought.and_then(|(sentence, state)| state.first_word_named(&sentence))
        {
            set_space.set(space);
            set_picked.set(Some(address));
        }
    });
    let word = picked.map(|address| (*space, address, view.cursor));
    let writers =
        use_question(recording, word, |id, (space, address, time)| calls::writers(id, space, address, time));
    let Some(state) = last else { return html! {} };

    let shown = (*space).min(state.spaces.len() - 1);
    let space_tab = |(index, name): (usize, &String)| {
        let (space, picked) = (space.clone(), picked.clone());
        let open = move |_| {
            space.set(index);
            picked.set(None);
        };
        ui::tab(name, index == shown, open.into())
    };
    let writer = |title: &str, none: &str, found: &Option<(SpanId, String)>, ticks_on: u32| {
        let link = found.as_ref().map(|(span, label)| {
            let start = recording.trace.span(*span).start;
            let title = format!("{label} in {}", recording.trace.timebase.moment(start));
            ui::button(&title, "link", view.click(Action::SetCursor(start + ticks_on)))
        });
        html! { <><dt>{title}</dt><dd>{link.unwrap_or_else(|| none.into())}</dd></> }
    };

    let setter = picked.setter();
    let on_pick = move |address| setter.set(Some(address));
    html! {
        <div class="debugger">
            {controls(&view, &state)}
            {watches(&view, &state, *is_hex)}
            <div class="controls">
                <div class="tabs" role="tablist">{for state.spaces.iter().map(|space| &space.name).enumerate().map(space_tab)}</div>
                <span class="spacer" />
                <label><input type="checkbox" checked={*is_hex} onchange={ui::sets(&is_hex, !*is_hex)} />{"hex"}</label>
            </div>
            <Words key={shown} state={state.clone()} space={shown} is_hex={*is_hex} picked={*picked} sought={view.sought.clone()} {on_pick} />
            if let Some(name) = picked.map(|address| state.spaces[shown].name_word(address)) {
                <dl class="facts picked-word">
                    <dt>{"word"}</dt>
                    <dd><code>{&name}</code>{" "}{ui::button("Watch", "link", view.click(Action::Watch(name.clone())))}</dd>
                    if let Some([last, next]) = writers.as_deref() {
                        {writer("last written by", "nothing yet", last, 0)}
                        {writer("next written by", "nothing more", next, 1)}
                    }
                </dl>
            } else {
                {ui::note("Click a word to see who last wrote it. Click a line number for a breakpoint.")}
            }
        </div>
    }
}

fn controls(view: &Inspection, state: &State) -> Html {
    let cursor = view.cursor;
    let go_to = view.on(move |typed: String| {
        Action::SetCursor(typed.replace([',', '_', ' '], "").parse().unwrap_or(cursor))
    });
    html! {
        <div class="controls">
            {ui::sign_button("«", "Run back to a breakpoint or pause", view.click(Action::Continue { is_forward: false }))}
            {ui::sign_button("‹", "Step back (,)", view.click(Action::Step(-1)))}
            {ui::sign_button("›", "Step forward (.)", view.click(Action::Step(1)))}
            {ui::sign_button("»", "Run to a breakpoint or pause", view.click(Action::Continue { is_forward: true }))}
            <label>{"Before cycle"}<Field class="short" label="Before cycle" value={cursor.to_string()} on_commit={go_to} /></label>
            <span class="muted position" data-time={state.time.to_string()}>{&state.position}</span>
        </div>
    }
}

fn watches(view: &Inspection, state: &State, is_hex: bool) -> Html {
    const MAX_WORDS: usize = 16;
    let watch = |(index, text): (usize, &String)| {
        let values = match state.locate(text) {
            Some((space, addresses)) => addresses
                .take(MAX_WORDS)
                .map(|address| word(&state.spaces[space], address, is_hex, None))
                .collect(),
            None => html! { <span class="muted">{"no such word"}</span> },
        };
        html! {
            <div class="watch">
                <code>{text}</code><div class="values">{values}</div>
                {ui::sign_button("×", "Remove the watch", view.click(Action::Unwatch(index)))}
            </div>
        }
    };
    html! {
        <div>
            {for view.watches.iter().enumerate().map(watch)}
            <Field class="fill" label="Add a watch" value="" placeholder="Watch a name, such as val, x[3] or memory[7]" on_commit={view.on(Action::Watch)} />
        </div>
    }
}
