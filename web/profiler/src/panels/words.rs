//! One address space as rows of named words. Only the rows in view are rendered.

use std::ops::Range;

use cyclelab_source::SharedSort;
use cyclelab_trace::{Space, State};
use cyclelab_ui::Shared;
use web_sys::Element;
use yew::prelude::*;

const WORDS_PER_ROW: u32 = 4;
/// As in the style sheet.
const ROW_HEIGHT: usize = 20;
const RENDERED_ROWS: usize = 40;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub state: Shared<State>,
    pub space: usize,
    pub is_hex: bool,
    pub picked: Option<u32>,
    /// When this or `picked` changes, the picked word is scrolled into view.
    pub sought: Option<Shared<String>>,
    pub on_pick: Callback<u32>,
}

/// Each row's addresses. A name always starts a row.
fn rows(space: &Space) -> Vec<Range<u32>> {
    let size = space.words.len() as u32;
    let edges = space.areas.iter().flat_map(|area| [area.start, area.addresses().end]);
    let mut edges = Vec::from_iter(edges.chain([0, size]).filter(|&edge| edge <= size));
    edges.shared_sort_by(Ord::cmp);
    let split = |edge: &[u32]| {
        let end = edge[1];
        (edge[0]..end).step_by(WORDS_PER_ROW as usize).map(move |start| start..end.min(start + WORDS_PER_ROW))
    };
    edges.windows(2).flat_map(split).collect()
}

/// With `pick`, a button that says whether it is the picked word.
pub fn word(space: &Space, address: u32, is_hex: bool, pick: Option<(bool, Callback<MouseEvent>)>) -> Html {
    let value = space.words[address as usize];
    let text = if is_hex { format!("{value:08X}") } else { value.to_string() };
    let is_written = space.written.contains(&address);
    let class = classes!("word", is_written.then_some("written"), (value == 0).then_some("muted"));
    match pick {
        Some((is_picked, onclick)) => {
            html! { <button {class} aria-pressed={is_picked.to_string()} {onclick}>{text}</button> }
        }
        None => html! { <span {class}>{text}</span> },
    }
}

#[component]
pub fn Words(props: &Props) -> Html {
    let first = use_state_eq(|| 0);
    let space = &props.state.spaces[props.space];
    let rows = rows(space);
    let list = use_node_ref();
    let picked_row = props.picked.and_then(|word| rows.iter().position(|row| row.contains(&word)));
    let picked_top = picked_row.map(|row| (row * ROW_HEIGHT) as i32);
    use_effect_with((list.clone(), props.picked, props.sought.clone()), move |(list, ..)| {
        if let Some((list, top)) = list.cast::<Element>().zip(picked_top)
            && !(0..list.client_height() - ROW_HEIGHT as i32).contains(&(top - list.scroll_top()))
        {
            list.set_scroll_top(top - list.client_height() / 3);
        }
    });
    let row = |(index, addresses): (usize, &Range<u32>)| {
        let cell = |address| {
            let pick = (props.picked == Some(address), props.on_pick.reform(move |_| address));
            word(space, address, props.is_hex, Some(pick))
        };
        html! {
            <div class="word-row" style={format!("top:{}px", index * ROW_HEIGHT)}>
                <span title={format!("address {}", addresses.start)}>{space.name_word(addresses.start)}</span>
                {for addresses.clone().map(cell)}
            </div>
        }
    };
    let set_first = first.setter();
    let onscroll = move |event: Event| {
        let top = event.target_unchecked_into::<Element>().scroll_top() as usize;
        set_first.set((top / ROW_HEIGHT).saturating_sub(4));
    };
    html! {
        <div ref={list} class="words" {onscroll}>
            <div style={format!("height:{}px", rows.len() * ROW_HEIGHT)}>{for rows.iter().enumerate().skip(*first).take(RENDERED_ROWS).map(row)}</div>
        </div>
    }
}
