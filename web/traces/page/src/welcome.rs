//! What the page shows until a trace is open: how to record one.

use cyclelab_ui as ui;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::opening::open_examples;
use crate::state::Page;

const RECIPE: &str = r#"from torch.profiler import profile, schedule

steps = schedule(wait=0, warmup=2, active=3, repeat=1)
with profile(schedule=steps, record_shapes=True) as profiler:
    for _ in range(5):
        model(batch)
        profiler.step()
profiler.export_chrome_trace("trace.json.gz")"#;

/// The invitation to open a trace. `pick` opens the file picker.
pub fn welcome(page: &Page, pick: &Callback<MouseEvent>) -> Html {
    let dispatcher = page.dispatcher();
    let try_examples = Callback::from(move |_| spawn_local(open_examples(dispatcher.clone())));
    html! {
        <div class="traces-welcome">
            <h1>{"Does my runtime make sense?"}</h1>
            <p>{ui::prose("Drop a `torch.profiler` trace here, as `.json` or `.json.gz`. You get its timeline, each operator against its roofline, and the five slowest with their causes. Drop two to compare them. The files never leave this tab.")}</p>
            <div class="controls">
                {ui::button("Open a trace…", "primary", pick.clone())}
                <button onclick={try_examples} disabled={!page.reading.is_empty()}>{"Try an example"}</button>
            </div>
            <h2>{"To record one"}</h2>
            <pre tabindex="0">{RECIPE}</pre>
            <p><a href="#/reference/torch-traces">{"How the figures are worked out"}</a></p>
        </div>
    }
}
