//! Makes a double click count once. The first click often changes the page, so the second would land on
//! whatever has been put under the pointer: "Make private" in place of "Publish".

use gloo::events::EventListenerPhase;
use web_sys::Element;
use yew::prelude::*;

fn is_repeat(click: &MouseEvent) -> bool {
    click.detail() > 1
}

/// Wraps the handler of one button, so that it passes over all but the first click of a series.
pub fn first_click(on_click: Callback<MouseEvent>) -> Callback<MouseEvent> {
    Callback::from(
        move |click| if is_repeat(&click) { click.prevent_default() } else { on_click.emit(click) },
    )
}

/// Drops all but the first click of a series on every element that the CSS selector `controls` picks, while
/// the component is mounted. Leave out the controls that people do press quickly, such as those that zoom.
#[hook]
pub fn use_single_clicks(controls: &'static str) {
    let on_click = move |click: MouseEvent| {
        let control = click.target_dyn_into::<Element>().and_then(|it| it.closest(controls).ok()?);
        if control.is_some() && is_repeat(&click) {
            click.prevent_default();
            click.stop_propagation();
        }
    };
    crate::use_listener_in(EventListenerPhase::Capture, "click", on_click.into());
}
