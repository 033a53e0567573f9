//! Points this browser at another server.

use cyclelab_formats::api::server_address;
use yew::prelude::*;

use crate::remote::{Status, use_remote};
use crate::ui::{self, Field};

#[component]
pub fn ServerChoice() -> Html {
    let (remote, mistake) = (use_remote(), use_state(|| None::<String>));
    let (choose, tell) = (remote.choose.clone(), mistake.setter());
    let on_commit = move |typed: String| {
        let address = Some(typed.trim()).filter(|typed| !typed.is_empty()).map(server_address).transpose();
        tell.set(address.map(|address| choose.emit(address)).err());
    };
    html! {
        <details class="server-choice">
            <summary>{"Server"}<span class="muted">{if remote.status == Status::Absent { "none" } else { &remote.api.address }}</span></summary>
            <Field class="fill" label="Server address" placeholder="https://lab.example.org" value={remote.chosen.unwrap_or_default()} {on_commit} />
            {mistake.as_deref().map(ui::failure)}
            {ui::note("Leave it empty for this site’s own. A name and its token belong to one server, and are sent to no other.")}
        </details>
    }
}
