//! The manual's pages on the machines, the tasks and the tools. `web/js/manual.js` renders them.

use yew::prelude::*;

use crate::browser::fetch_text;
use crate::ui::{self, use_answer};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub page: AttrValue,
}

#[component]
pub fn Reference(props: &Props) -> Html {
    let pages = || include_str!("../../../manual.txt").lines().filter_map(|line| line.split_once(' '));
    let shown = pages().find(|page| props.page == page.0).or(pages().next()).unwrap_or_default().0;
    let html = use_answer(shown, |id| async move { Some(fetch_text(&format!("manual/{id}.html")).await) });
    let link = |(id, title): (&str, &str)| html! { <a href={format!("#/reference/{id}")} aria-current={(id == shown).then_some("page")}>{title}</a> };
    // The markup is the project's own manual, rendered when the site was built.
    let article = html.as_deref().map(|html| match html {
        Some(html) => Html::from_html_unchecked(html.clone().into()),
        None => ui::note("This page could not be loaded. Check the connection, and reload."),
    });
    html! {
        <main class="page reference">
            <nav aria-label="Reference">{for pages().map(link)}</nav>
            <article key={shown} tabindex="0">{article}</article>
        </main>
    }
}
