//! The page's controls, hooks and small helpers. They know nothing of the product.

pub mod chart;
mod clicks;
pub mod commands;
mod copy_field;
mod dialog;
mod field;
mod figures;
mod hooks;
mod menu;
mod select;
mod splitter;
mod store;
mod text;

use std::ops::Deref;
use std::rc::Rc;

pub use clicks::{first_click, use_single_clicks};
pub use commands::use_commands;
pub use copy_field::CopyField;
pub use dialog::Dialog;
pub use field::Field;
pub use figures::{GROUP_COLOURS, cell_map, change, decimal, engine_class, engine_table, meter, time_change};
pub use hooks::{use_answer, use_last, use_latest, use_listener, use_listener_in, use_timeout};
pub use menu::Menu;
pub use select::{Select, select};
pub use splitter::Splitter;
pub use store::{Dispatcher, Model, Store, use_store};
pub use text::{ago, prose, sentence, typed};
use yew::prelude::*;

/// A shared value that equals only itself, so that large ones cost nothing to compare as props.
pub struct Shared<T>(Rc<T>);

impl<T> Shared<T> {
    pub fn new(value: T) -> Self {
        Self(Rc::new(value))
    }
}

impl<T: Default> Default for Shared<T> {
    fn default() -> Self {
        Self::new(T::default())
    }
}

impl<T> Clone for Shared<T> {
    fn clone(&self) -> Self {
        Self(self.0.clone())
    }
}

impl<T> PartialEq for Shared<T> {
    fn eq(&self, other: &Self) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl<T> Deref for Shared<T> {
    type Target = T;

    fn deref(&self) -> &T {
        &self.0
    }
}

pub fn tab(title: &str, is_selected: bool, onclick: Callback<MouseEvent>) -> Html {
    html! { <button role="tab" aria-selected={is_selected.to_string()} {onclick}>{title}</button> }
}

pub fn button(title: &str, class: &'static str, onclick: Callback<MouseEvent>) -> Html {
    html! { <button {class} {onclick}>{title}</button> }
}

/// An event handler that sets `state` to `value`.
pub fn sets<T: Clone + 'static, E>(state: &UseStateHandle<T>, value: T) -> Callback<E> {
    let state = state.setter();
    Callback::from(move |_| state.set(value.clone()))
}

/// A button that turns to a page of a list. It is disabled if there is no such page.
pub fn page_button<T: Clone + 'static>(title: &str, page: &UseStateHandle<T>, to: Option<T>) -> Html {
    html! { <button disabled={to.is_none()} onclick={to.map(|to| sets(page, to))}>{title}</button> }
}

/// A checkbox on a line of its own, which shows and changes `state`.
pub fn checkbox(label: &str, state: &UseStateHandle<bool>) -> Html {
    html! { <div class="controls"><label><input type="checkbox" checked={**state} onchange={sets(state, !**state)} />{label}</label></div> }
}

/// A button that shows only a sign, and so needs its name given.
pub fn sign_button(sign: &'static str, name: impl Into<AttrValue>, onclick: Callback<MouseEvent>) -> Html {
    let name = name.into();
    html! { <button class="quiet sign" aria-label={&name} title={name} {onclick}>{sign}</button> }
}

pub fn note(text: &str) -> Html {
    html! { <p class="muted">{prose(text)}</p> }
}

/// What went wrong, for a screen reader to announce.
pub fn failure(cause: &str) -> Html {
    html! { <p class="bad" role="alert">{prose(&sentence(cause))}</p> }
}

pub fn confirm(question: &str) -> bool {
    gloo::utils::window().confirm_with_message(question) == Ok(true)
}

pub fn heading(text: &str) -> Html {
    html! { <h3>{text}</h3> }
}

/// A row of a table of figures: a label, then cells that align right.
pub fn row(label: Html, cells: impl IntoIterator<Item = Html>) -> Html {
    fn build(label: Html, cells: Vec<Html>) -> Html {
        html! { <tr><th scope="row">{label}</th>{for cells.into_iter().map(|cell| html! { <td>{cell}</td> })}</tr> }
    }
    build(label, cells.into_iter().collect())
}

/// `columns` may be empty, for a table that needs no head.
pub fn table(columns: &[&str], rows: Html) -> Html {
    html! {
        <table class="figures">
            if !columns.is_empty() {
                <thead><tr>{for columns.iter().map(|&column| html! { <th scope="col">{column}</th> })}</tr></thead>
            }
            <tbody>{rows}</tbody>
        </table>
    }
}
