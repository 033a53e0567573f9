//! The pages besides the workbench.

mod leaderboard;
pub mod practice;
pub mod reference;
mod short_link;
mod tasks;

use yew::prelude::*;

use crate::route::Route;

pub fn page(route: &Route) -> Html {
    match route.clone() {
        Route::Tasks => html! { <tasks::Tasks /> },
        Route::Leaderboard(board) => html! { <leaderboard::Leaderboard {board} /> },
        Route::Practice(path) => html! { <practice::Practice {path} /> },
        Route::Reference(page) => html! { <reference::Reference {page} /> },
        Route::ShortLink(id) => html! { <short_link::ShortLink {id} /> },
        Route::Workbench | Route::Lab(_) | Route::Link(_) | Route::Watch => html! {},
    }
}
