//! The manual's pages on the machines, the tasks and the tools. `web/js/build/manual.js` renders them.

use cyclelab_platform::{fetch_text, site_url};
use cyclelab_ui::{self as ui, use_answer};
use yew::prelude::*;

use crate::search::{Passage, search};

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The id of a page, perhaps followed by a slash and the id of one of its sections.
    pub page: AttrValue,
}

/// Each one's id and title.
pub fn pages() -> impl Iterator<Item = (&'static str, &'static str)> {
    include_str!("../manual.txt").lines().filter_map(|line| line.split_once(' '))
}

#[component]
pub fn Reference(props: &Props) -> Html {
    let (page, section) = props.page.split_once('/').unwrap_or((&props.page, ""));
    let shown = pages().find(|known| page == known.0).or(pages().next()).unwrap_or_default().0;
    let query = use_state_eq(String::new);
    let is_searching = !query.trim().is_empty();
    let type_query = query.setter();
    let oninput = move |event: InputEvent| type_query.set(ui::typed(&event));
    let on_leave = ui::sets(&query, String::new());
    let link = |(id, title): (&str, &str)| {
        html! { <a href={format!("#/reference/{id}")} aria-current={(id == shown && !is_searching).then_some("page")} onclick={&on_leave}>{title}</a> }
    };
    html! {
        <main class="page reference">
            <nav aria-label="Reference">
                <input type="search" placeholder="Search" aria-label="Search the reference" value={(*query).clone()} {oninput} />
                {for pages().map(link)}
            </nav>
            if is_searching {
                <Results query={(*query).clone()} {on_leave} />
            } else {
                <Article key={shown} page={format!("{shown}/{section}")} />
            }
        </main>
    }
}

#[derive(Properties, PartialEq)]
struct ResultsProps {
    query: String,
    on_leave: Callback<MouseEvent>,
}

#[component]
fn Results(props: &ResultsProps) -> Html {
    let index = use_answer((), |()| async { Some(fetch_text(&site_url("manual/index.txt")).await) });
    let result = |Passage { path, heading, text }| {
        html! { <li><a href={format!("#/reference/{path}")} onclick={&props.on_leave}>{heading}</a><p>{ui::prose(text)}</p></li> }
    };
    let body = match index.as_deref().map(|index| index.as_ref().map(|index| search(index, &props.query))) {
        Some(Some(found)) if found.is_empty() => {
            ui::note("Nothing in the reference has all of those words. Try fewer.")
        }
        Some(Some(found)) => html! { <ul class="results">{for found.into_iter().map(result)}</ul> },
        Some(None) => ui::note("The index could not be loaded. Check the connection, and reload."),
        None => html! { <p class="muted late">{"Loading…"}</p> },
    };
    html! { <article tabindex="0"><h1>{"Search results"}</h1>{body}</article> }
}

#[component]
pub fn Shortcuts() -> Html {
    html! { <div class="shortcuts"><Article page="keyboard" /></div> }
}

#[component]
fn Article(props: &Props) -> Html {
    let (page, section) = props.page.split_once('/').unwrap_or((&props.page, ""));
    let html = use_answer(page.to_owned(), |id| async move {
        Some(fetch_text(&site_url(&format!("manual/{id}.html"))).await)
    });
    use_effect_with((html.is_some(), format!("section-{section}")), |(_, id)| {
        _ = gloo::utils::document().get_element_by_id(id).map(|heading| heading.scroll_into_view());
    });
    // The markup is the project's own manual, rendered when the site was built.
    let article = match html.as_deref() {
        Some(Some(html)) => Html::from_html_unchecked(html.clone().into()),
        Some(None) => ui::note("This page could not be loaded. Check the connection, and reload."),
        None => html! { <p class="muted late">{"Loading…"}</p> },
    };
    html! { <article tabindex="0">{article}</article> }
}
