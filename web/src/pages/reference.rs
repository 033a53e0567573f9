//! The manual's pages on the machine, the tasks and the tools.

use yew::prelude::*;

struct Page {
    id: &'static str,
    title: &'static str,
    html: &'static str,
}

const PAGES: &[Page] = &include!(concat!(env!("OUT_DIR"), "/pages.rs"));

#[derive(Properties, PartialEq)]
pub struct Props {
    pub page: AttrValue,
}

#[component]
pub fn Reference(props: &Props) -> Html {
    let shown = PAGES.iter().find(|page| props.page == page.id).unwrap_or(&PAGES[0]);
    let link = |page: &Page| {
        html! {
            <a href={format!("#/reference/{}", page.id)} aria-current={(page.id == shown.id).then_some("page")}>{page.title}</a>
        }
    };
    html! {
        <main class="page reference">
            <nav aria-label="Reference">{for PAGES.iter().map(link)}</nav>
            // The markup is the project's own manual, rendered when the site was built.
            <article key={shown.id} tabindex="0">{Html::from_html_unchecked(shown.html.into())}</article>
        </main>
    }
}
