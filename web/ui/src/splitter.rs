//! A handle that resizes the pane on one side of it, by setting a CSS variable that the layout reads.

use cyclelab_platform::preferences::Scope;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

const SMALLEST_PANE: f64 = 140.0;
const KEY_STEP: f64 = 24.0;

#[derive(Clone, Copy, Properties, PartialEq)]
pub struct Props {
    /// The name of the pane. Its size goes in `--NAME-size`.
    pub pane: &'static str,
    /// Whether the pane comes after the handle, rather than before it.
    #[prop_or_default]
    pub is_before: bool,
    /// Whether the panes lie one above the other.
    #[prop_or_default]
    pub is_stacked: bool,
    /// The layout of the page, each of which remembers its own sizes. The usual one has no name.
    #[prop_or_default]
    pub layout: &'static str,
}

impl Props {
    fn preference(self) -> String {
        [self.layout, self.pane].concat()
    }

    fn apply(self, size: &str) {
        let root: HtmlElement = gloo::utils::document_element().unchecked_into();
        _ = root.style().set_property(&format!("--{}-size", self.pane), size);
    }

    /// Where an element starts and ends, in the direction that the handle moves.
    fn extent(self, element: &Element) -> (f64, f64) {
        let area = element.get_bounding_client_rect();
        if self.is_stacked { (area.top(), area.bottom()) } else { (area.left(), area.right()) }
    }

    /// Tells a screen reader how far across the window the handle is.
    fn announce(self, handle: &Element) {
        let share = self.extent(handle).0 / self.extent(&gloo::utils::document_element()).1;
        _ = handle.set_attribute("aria-valuenow", &((100.0 * share) as u32).to_string());
    }

    /// Moves the handle to where `position` says, given where it is.
    fn drag(self, handle: &Element, position: impl Fn(f64) -> f64) {
        let pane =
            if self.is_before { handle.next_element_sibling() } else { handle.previous_element_sibling() };
        let Some((start, end)) = pane.map(|pane| self.extent(&pane)) else { return };
        let size = if self.is_before { end - position(start) } else { position(end) - start };
        let size = format!("{}px", size.max(SMALLEST_PANE) as u32);
        self.apply(&size);
        self.announce(handle);
        Scope::Browser.set(&self.preference(), &size);
    }
}

#[component]
pub fn Splitter(props: &Props) -> Html {
    let props = *props;
    use_memo(props.layout, |_| props.apply(&Scope::Browser.get(&props.preference()).unwrap_or_default()));
    let handle = use_node_ref();
    use_effect_with(handle.clone(), move |handle| {
        handle.cast().into_iter().for_each(|handle| props.announce(&handle));
    });
    let onpointerdown = |event: PointerEvent| {
        _ = event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id());
    };
    let onpointermove = move |event: PointerEvent| {
        let handle: Element = event.target_unchecked_into();
        if handle.has_pointer_capture(event.pointer_id()) {
            props
                .drag(&handle, |_| if props.is_stacked { event.client_y() } else { event.client_x() }.into());
        }
    };
    let onkeydown = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => props.drag(&event.target_unchecked_into(), |edge| edge - KEY_STEP),
        "ArrowRight" | "ArrowDown" => props.drag(&event.target_unchecked_into(), |edge| edge + KEY_STEP),
        _ => {}
    };
    html! {
        <div ref={handle} class="splitter" data-resizes={props.pane} role="separator" tabindex="0" aria-label={format!("Resize the {} pane", props.pane)}
            aria-orientation={if props.is_stacked { "horizontal" } else { "vertical" }} {onpointerdown} {onpointermove} {onkeydown} />
    }
}
