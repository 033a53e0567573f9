//! A tile's values at one instruction, as a heat map with numbers, and where one of them came from.

use cyclelab_source::words::grouped;
use cyclelab_trace::{Element, TileValues};
use cyclelab_ui::{self as ui, use_answer, use_last};
use cyclelab_worker::calls;
use web_sys::Element as DomElement;
use yew::prelude::*;

use super::{line_link, lineage_view, waiting};
use crate::{Action, RecordingProps, use_inspection, use_question};

#[component]
pub(crate) fn Values(RecordingProps { recording, .. }: &RecordingProps) -> Html {
    let (view, trace) = (use_inspection(), &recording.trace);
    let last_span = trace.span_ids().end.saturating_sub(1);
    let span = view.selected_span().unwrap_or(trace.first_span_from(view.cursor).min(last_span));
    // The row and the column stay while the person steps, so that one element can be watched.
    let chosen = use_state(|| Element { span, operand: 0, row: 0, column: 0 });
    let element = Element { span, operand: if chosen.span == span { chosen.operand } else { 0 }, ..*chosen };
    let fresh = use_answer((recording.clone(), element), |(recording, element)| async move {
        recording.trace.spans.get(element.span as usize)?;
        let detail = recording.ask(|id| calls::detail(id, element.span)).await?;
        // After an edit, the instruction at this place may have fewer operands.
        let element =
            Element { operand: element.operand.min(detail.operands.len().saturating_sub(1)), ..element };
        let tile = match detail.operands.is_empty() {
            true => Err("a spill moves a tile, and changes none of its values".to_owned()),
            false => recording.ask(|id| calls::tile_values(id, element)).await?,
        };
        let (rows, columns) = tile.as_ref().map_or((1, 1), |tile| tile.size);
        let (row, column) = (element.row.min(rows - 1), element.column.min(columns - 1));
        Some((Element { row, column, ..element }, detail, tile))
    });
    let is_current = fresh.is_some();
    let answer = use_last(fresh);
    let followed = use_state(|| None);
    let shown = answer.as_ref().filter(|_| is_current).map(|answer| answer.0);
    let lineage = use_question(recording, followed.filter(|&it| Some(it) == shown), calls::lineage);
    let Some((element, detail, tile)) = answer.as_deref().filter(|answer| answer.0.span <= last_span) else {
        return waiting();
    };

    let element = *element;
    let choose = Callback::from(move |element| chosen.set(element));
    let step = |sign, name, to: Option<u32>| {
        ui::sign_button(sign, name, view.click(Action::ShowValues(to.unwrap_or(element.span))))
    };
    let operands = detail.operands.iter().enumerate().map(|(index, operand)| {
        let verb = if operand.is_written { "writes" } else { "reads" };
        (index.to_string(), format!("{verb} {}", operand.name))
    });
    let on_operand =
        choose.reform(move |index: String| Element { operand: index.parse().unwrap_or(0), ..element });
    html! {
        <div class={classes!("tile-values", (!is_current).then_some("stale"))} data-span={element.span.to_string()}>
            <div class="controls">
                {step("‹", "The instruction before (,)", detail.neighbours[0])}
                {step("›", "The next instruction (.)", detail.neighbours[1])}
                {trace.places(element.span).first().map(|place| line_link(&view, recording, place))}
            </div>
            if !detail.operands.is_empty() { {ui::select("Operand", operands.collect(), &element.operand.to_string(), on_operand)} }
            {match tile {
                Err(cause) => ui::note(&ui::sentence(cause)),
                Ok(tile) => html! {
                    <>
                        {heat_map(tile, element, &choose)}
                        {numbers(tile, element, &choose)}
                        {match lineage {
                            Some(lineage) => lineage_view(&view, &lineage),
                            None => html! { <p>{ui::button(&format!("Where did [{}, {}] come from?", element.row, element.column), "link", ui::sets(&followed, Some(element)))}</p> },
                        }}
                        {ui::note(&tile.inputs)}
                    </>
                },
            }}
        </div>
    }
}

fn heat_map(tile: &TileValues, element: Element, choose: &Callback<Element>) -> Html {
    let (rows, columns) = tile.size;
    let onclick = choose.reform(move |event: MouseEvent| {
        let bounds = event.target_unchecked_into::<DomElement>().get_bounding_client_rect();
        let row = (f64::from(event.offset_y()) / bounds.height() * f64::from(rows)) as u32;
        let column = (f64::from(event.offset_x()) / bounds.width() * f64::from(columns)) as u32;
        Element { row, column, ..element }
    });
    let percent = |at: u32, size: u32| (100 * u64::from(at) + 50) / u64::from(size);
    let focus = format!("left:{}%;top:{}%", percent(element.column, columns), percent(element.row, rows));
    let has_gaps = tile.heat.contains(&TileValues::NOT_FINITE);
    html! {
        <figure>
            <div class="heat-map" {onclick}>
                {ui::cell_map("A heat map of the values", tile.heat_columns as usize, 1.0, tile.heat.iter().copied().map(Some), "heat")}
                <i style={focus} />
            </div>
            <figcaption class="controls muted">
                {format!("{} partitions down, {} across", grouped(rows), grouped(columns))}
                if has_gaps { <span class="bad">{"■ unwritten or NaN"}</span> }
                <span class="spacer" />
                {&tile.extremes.0}<i class="heat-scale" />{&tile.extremes.1}
            </figcaption>
        </figure>
    }
}

fn numbers(tile: &TileValues, element: Element, choose: &Callback<Element>) -> Html {
    let row = |(row, cells): (u32, &Vec<(String, u8)>)| {
        let cell = |(column, (text, shade)): (u32, &(String, u8))| {
            let own = Element { row, column, ..element };
            html! { <button class={format!("word heat-{shade}")} aria-pressed={(own == element).to_string()} onclick={choose.reform(move |_| own)}>{text}</button> }
        };
        ui::row(row.to_string().into(), (tile.corner.1..).zip(cells).map(cell))
    };
    let width = tile.numbers.first().map_or(0, Vec::len);
    let columns = Vec::from_iter((tile.corner.1..).take(width).map(|column| column.to_string()));
    let head = Vec::from_iter(std::iter::once("row").chain(columns.iter().map(String::as_str)));
    ui::table(&head, (tile.corner.0..).zip(&tile.numbers).map(row).collect())
}
