//! What the program printed.

use web_sys::Element;
use yew::prelude::*;

use crate::state::use_bench_context;

#[component]
pub fn Console() -> Html {
    let (bench, output) = (use_bench_context(), use_node_ref());
    let text = &bench.progress.console;
    use_effect_with((output.clone(), text.len()), |(output, _)| {
        _ = output.cast::<Element>().map(|output| output.set_scroll_top(output.scroll_height()));
    });
    html! {
        if !text.is_empty() {
            <details class="console" open=true>
                <summary>{"Console"}</summary>
                <pre ref={output} role="log" aria-label="Console" tabindex="0">{text}</pre>
            </details>
        }
    }
}
