//! Fetches what a short link stands for, and hands it to the app.

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_formats::api::LongLink;
use cyclelab_ui::{self as ui, use_answer};
use yew::prelude::*;

use crate::server::{Api, site_server};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub id: AttrValue,
}

#[component]
pub fn ShortLink(props: &Props) -> Html {
    let workbench = use_workbench();
    let attempt = use_state(|| 0);
    let failure = use_answer((props.id.clone(), *attempt), |(id, _): (AttrValue, u32)| async move {
        let found = Api::anonymous(&site_server()).get(&format!("links/{id}")).await;
        found.map(|LongLink { link }| workbench.requests.emit(Request::OpenLink(link))).err()
    });

    let body = match failure {
        None => ui::note("Opening the link…"),
        Some(error) => html! {
            <>
                {ui::failure(&error.message)}
                if !error.is_final { <p>{ui::button("Try again", "", ui::sets(&attempt, *attempt + 1))}</p> }
                <a href="#/">{"Go to the workbench"}</a>
            </>
        },
    };
    html! { <main class="page empty">{body}</main> }
}
