//! The module that every visit loads. In the page it draws the frame and the workbench, and in a worker it runs
//! bundle text. The two have much code in common, so one module is a smaller download than two would be.

use cyclelab_machine::Simulators;
use cyclelab_vliw_machine::QuickVliwSimulator;
use cyclelab_worker::calls::RUNS;

fn main() -> Result<(), wasm_bindgen::JsValue> {
    let Some(document) = web_sys::window().and_then(|window| window.document()) else {
        return cyclelab_worker::serve::<RUNS>(Simulators(&[&QuickVliwSimulator]));
    };
    let root = document.get_element_by_id("app").expect("index.html has it");
    if cyclelab_platform::is_embedded() {
        yew::Renderer::<cyclelab_workbench::Embed>::with_root(root).render();
    } else {
        yew::Renderer::<cyclelab_workbench::App>::with_root(root).render();
    }
    Ok(())
}
