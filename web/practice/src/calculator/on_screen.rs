//! Holds back changes to what is off the screen until they pause, so that a slider's frame pays only
//! for the layout of what can be seen.

use std::cell::Cell;

use gloo::events::{EventListener, EventListenerOptions};
use gloo::timers::callback::Timeout;
use gloo::utils::{document_element, window};
use web_sys::Element;
use yew::prelude::*;

const PAUSE_MS: u32 = 80;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub children: Html,
}

fn is_off_screen(element: &NodeRef) -> bool {
    let place = element.cast::<Element>().map(|element| element.get_bounding_client_rect());
    place.is_some_and(|it| it.bottom() < 0.0 || it.top() > document_element().client_height().into())
}

#[component]
pub fn OnScreen(props: &Props) -> Html {
    let (element, redraw) = (use_node_ref(), use_force_update());
    let (shown, timer) = (use_mut_ref(|| None::<Html>), use_mut_ref(|| None));
    // Its place is noted as an input begins: to ask for it during a render would force a layout.
    let is_away = use_memo((), |()| Cell::new(false));
    use_memo((), |()| {
        let (element, is_away) = (element.clone(), is_away.clone());
        EventListener::new_with_options(
            &window(),
            "input",
            EventListenerOptions::run_in_capture_phase(),
            move |_| is_away.set(is_off_screen(&element)),
        )
    });
    let held = shown.take().filter(|_| is_away.take());
    let outdated = shown.clone();
    timer.replace(held.is_some().then(|| {
        Timeout::new(PAUSE_MS, move || {
            outdated.take();
            redraw.force_update();
        })
    }));
    let children = held.unwrap_or_else(|| props.children.clone());
    shown.replace(Some(children.clone()));
    html! { <div ref={element}>{children}</div> }
}
