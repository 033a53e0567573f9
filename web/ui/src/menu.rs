//! A button that drops a list of actions. Any click, or Escape, closes it.

use web_sys::Node;
use yew::prelude::*;

use super::use_listener;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub title: AttrValue,
    pub children: Html,
}

#[component]
pub fn Menu(props: &Props) -> Html {
    let (is_open, button) = (use_state_eq(|| false), use_node_ref());
    let is_shown = *is_open;
    let on_click = {
        let (is_open, button) = (is_open.clone(), button.clone());
        move |event: MouseEvent| is_open.set(!*is_open && event.target_dyn_into::<Node>() == button.get())
    };
    let on_key = move |event: KeyboardEvent| is_open.set(*is_open && event.key() != "Escape");
    use_listener("click", Callback::from(on_click));
    use_listener("keydown", Callback::from(on_key));
    html! {
        <div class="menu">
            <button ref={button} aria-expanded={is_shown.to_string()}>{&props.title}</button>
            <div class="menu-items" hidden={!is_shown}>{props.children.clone()}</div>
        </div>
    }
}
