//! The module of the Traces page. It is loaded on the first visit, and then stays mounted behind the other
//! pages, with its traces open.

use std::cell::RefCell;

use cyclelab_platform::theme::Theme;
use cyclelab_traces_page::{Props, Traces};
use cyclelab_ui::Shared;
use js_sys::Promise;
use wasm_bindgen::prelude::*;
use yew::AppHandle;

thread_local! {
    static PROPS: RefCell<Props> = const { RefCell::new(Props { theme: Theme { is_dark: false }, dropped: None }) };
    static APP: RefCell<Option<AppHandle<Traces>>> = const { RefCell::new(None) };
}

fn main() {}

fn render() -> bool {
    let props = PROPS.with_borrow(Props::clone);
    APP.with_borrow_mut(|app| match app {
        Some(app) => app.update(props),
        None => {
            let root = gloo::utils::document().get_element_by_id("traces").expect("index.html has it");
            *app = Some(yew::Renderer::with_root_and_props(root, props).render());
        }
    });
    true
}

/// Draws the page in the site's theme.
#[wasm_bindgen]
pub fn show(is_dark: bool) -> bool {
    PROPS.with_borrow_mut(|props| props.theme = Theme { is_dark });
    render()
}

/// Opens the files of a drop or a picker.
#[wasm_bindgen]
pub fn bring(files: Promise) -> bool {
    PROPS.with_borrow_mut(|props| props.dropped = Some(Shared::new(files)));
    render()
}
