//! A map of the machine's working storage: one cell for each word, darker the longer it was live.

use cyclelab_source::words::{count, grouped, percent};
use cyclelab_trace::{Area, Insights, WordUse};
use cyclelab_ui::{self as ui, Shared};
use web_sys::Element;
use yew::prelude::*;

const COLUMNS: usize = 64;
const SHADES: u64 = 4;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub insights: Shared<Insights>,
    pub duration: u32,
}

#[component]
pub fn StorageMapView(props: &Props) -> Html {
    let hovered = use_state_eq(|| None::<usize>);
    let Some(map) = &props.insights.storage else { return html! {} };
    let is_used = |word: &WordUse| word.reads + word.writes > 0;
    let shade = |word: &WordUse| {
        let live = u64::from(word.live_ticks) * SHADES / (u64::from(props.duration) + 1);
        Some(if is_used(word) { 1 + live.min(SHADES - 1) as u8 } else { 0 })
    };
    let hover = hovered.setter();
    let onpointermove = move |event: PointerEvent| {
        let Ok(Some(svg)) = event.target_unchecked_into::<Element>().closest("svg") else { return };
        let bounds = svg.get_bounding_client_rect();
        let cell = |at: i32, edge: f64| ((f64::from(at) - edge) / bounds.width() * COLUMNS as f64) as usize;
        hover.set(Some(
            cell(event.client_y(), bounds.top()) * COLUMNS + cell(event.client_x(), bounds.left()),
        ));
    };
    let used = map.words.iter().filter(|word| is_used(word)).count();
    let used = format!("{} of {} words used", grouped(used), grouped(map.words.len()));
    let caption = hovered.and_then(|address| {
        let word = map.words.get(address)?;
        let name =
            Area::name_word(&map.areas, address as u32).map_or(String::new(), |name| format!(" `{name}`"));
        let (writes, reads) = (count(word.writes, "write"), count(word.reads, "read"));
        let live = percent(word.live_ticks.into(), props.duration.into());
        Some(format!("Word {address}{name}: {writes}, {reads}, live for {live} of the run."))
    });
    html! {
        <>
            {ui::heading(&format!("Map of {}: {used}", map.name))}
            <div class="storage-map" {onpointermove}>{ui::cell_map(&used, COLUMNS, 0.9, map.words.iter().map(shade), "shade")}</div>
            {ui::note(caption.as_deref().unwrap_or("The stronger the colour, the longer the word held a value still to be read."))}
        </>
    }
}
