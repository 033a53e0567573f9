//! A table whose columns are buttons that sort it.

use yew::prelude::*;

/// `sorted` is the index of the column that `rows` are sorted by: the first ascending, and any other descending.
pub fn sortable_table(columns: &[&str], sorted: &UseStateHandle<usize>, rows: Html) -> Html {
    let head = |(index, title): (usize, &&str)| {
        let order = (index == **sorted).then_some(if index == 0 { "ascending" } else { "descending" });

        html! { <th scope="col" aria-sort={order}>{cyclelab_ui::button(title, "link", cyclelab_ui::sets(sorted, index))}</th> }
    };
    html! {
        <div class="with-lines"><table class="figures sortable">
            <thead><tr>{for columns.iter().enumerate().map(head)}</tr></thead>
            <tbody>{rows}</tbody>
        </table></div>
    }
}
