//! The bar beneath the workbench, and the keys, that choose a layout and fold or maximise its panes.

mod arrangement;

pub use arrangement::{Arrangement, Layout, Pane};
use cyclelab_platform::preferences::Scope;
use cyclelab_profiler::{self as profiler, Inspection, Panel};
use cyclelab_ui::commands::Commands;
use cyclelab_ui::use_listener;
use wasm_bindgen::JsCast;
use web_sys::HtmlElement;
use yew::prelude::*;

const PREFERENCE: &str = "layout";

/// The pane that has the keyboard's focus, or else the editor.
fn focused_pane() -> Pane {
    let has_focus = |pane: &Pane| {
        matches!(
            gloo::utils::document().query_selector(&format!(".{}-pane:focus-within", pane.name())),
            Ok(Some(_))
        )
    };
    Pane::ALL.into_iter().find(has_focus).unwrap_or(Pane::Editor)
}

/// Moves the focus to the button that brings a pane back, since a hidden element cannot keep it.
fn focus_toggle(pane: Pane) {
    let button = gloo::utils::document().query_selector(&format!("[data-toggles={}]", pane.name()));
    _ = button.ok().flatten().map(|button| button.unchecked_into::<HtmlElement>().focus());
}

/// Gives the arrangement, and the callback that changes it. The keys work only while `is_shown`.
#[hook]
pub fn use_arrangement(view: &Inspection, is_shown: bool) -> (Arrangement, Callback<Arrangement>) {
    let state =
        use_state(|| Arrangement::from_preference(&Scope::Browser.get(PREFERENCE).unwrap_or_default()));
    let current = *state;
    let dispatcher = view.dispatcher();
    let set = Callback::from(move |new: Arrangement| {
        if new.layout == Layout::Debugging && current.layout != new.layout {
            dispatcher.dispatch(profiler::Action::Open(Panel::Debugger));
        }
        Scope::Browser.set(PREFERENCE, &new.to_preference());
        state.set(new);
    });

    let unfold = set.clone();
    use_effect_with(view.requests_to_show, move |&requests| {
        if requests > 0 && !current.shows(Pane::Details) {
            unfold.emit(current.with(Pane::Timeline, true).with(Pane::Details, true));
        }
    });

    let change = set.clone();
    let on_key = move |event: KeyboardEvent| {
        if !(is_shown && event.alt_key() && event.shift_key()) || event.ctrl_key() || event.meta_key() {
            return;
        }
        // With Alt held, a key's character differs between systems, but its code does not.
        change.emit(match event.code().as_str() {
            "KeyZ" => current.toggle_maximised(current.maximised.unwrap_or_else(focused_pane)),
            "KeyH" => {
                let pane = focused_pane();
                focus_toggle(pane);
                current.with(pane, false)
            }
            "Digit1" => Arrangement::of(Layout::Overview),
            "Digit2" => Arrangement::of(Layout::Writing),
            "Digit3" => Arrangement::of(Layout::Profiling),
            "Digit4" => Arrangement::of(Layout::Debugging),
            _ => return,
        });
        event.prevent_default();
    };
    use_listener("keydown", Callback::from(on_key));
    (current, set)
}

/// The buttons that choose a layout and fold each pane. It registers their commands, and those that maximise.
pub fn controls(commands: &Commands, current: Arrangement, set: &Callback<Arrangement>) -> Html {
    let command = |title: String, new: Arrangement| commands.add(&title, set.reform(move |_| new));
    let layout_button = |(digit, layout): (u8, Layout)| {
        let onclick = command(format!("{} layout", layout.name()), Arrangement::of(layout));
        html! { <button aria-pressed={(layout == current.layout).to_string()} title={format!("Alt+Shift+{digit}")} {onclick}>{layout.name()}</button> }
    };
    let pane_button = |pane: Pane| {
        let (name, is_shown) = (pane.name(), current.shows(pane));
        let verb = if current.maximised == Some(pane) { "Restore" } else { "Maximise" };
        command(format!("{verb} the {name} pane"), current.toggle_maximised(pane));
        let onclick = command(
            format!("{} the {name} pane", if is_shown { "Fold" } else { "Unfold" }),
            current.with(pane, !is_shown),
        );
        let title = "Alt+Shift+H folds the pane that has the focus, and Alt+Shift+Z maximises it";
        html! { <button data-toggles={name} aria-label={format!("{name} pane")} aria-pressed={is_shown.to_string()} {title} {onclick}>{name}</button> }
    };
    html! {
        <>
            <span>{"Layout"}</span>
            <div class="switch" role="group" aria-label="Layout">{for (1..).zip(Layout::ALL).map(layout_button)}</div>
            <span>{"Show"}</span>
            <div class="switch" role="group" aria-label="Panes">{for Pane::ALL.map(pane_button)}</div>
        </>
    }
}
