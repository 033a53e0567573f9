//! Claims a name, takes one's token, or shows the token to be taken elsewhere.

use cyclelab_formats::api::{self, Claim, EntryList, Identity};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::{Api, Remote, use_errand, use_remote};
use crate::copy_field::CopyField;
use crate::ui;

async fn identify(remote: &Remote, typed: String, is_token: bool) -> Result<Identity, String> {
    if !is_token {
        return Ok(remote.api.send("POST", "names", &Claim { name: typed }).await?);
    }
    let token = api::token(&typed)?.to_owned();
    let EntryList { name, .. } =
        Api { token: Some(token.clone()), ..remote.api.clone() }.get("entries").await?;
    Ok(Identity { name, token })
}

#[component]
pub fn Account() -> Html {
    let (remote, errand, input) = (use_remote(), use_errand(), use_node_ref());
    let (has_token, is_token_shown) = (use_state(|| false), use_state(|| false));
    let toggle = |flag: &UseStateHandle<bool>| {
        let flag = flag.clone();
        Callback::from(move |_| flag.set(!*flag))
    };
    if let Some((name, token)) = remote.name.as_ref().zip(remote.api.token.clone()) {
        let (question, set_identity) = (
            format!("Forget “{name}” in this browser? Only its token can get it back."),
            remote.set_identity.clone(),
        );
        let forget = move |_| _ = ui::confirm(&question).then(|| set_identity.emit(None));
        return html! {
            <div class="account">
                <div class="controls">
                    <span class="words">{"You are "}<strong><bdi>{name}</bdi></strong></span>
                    {ui::button(if *is_token_shown { "Hide the token" } else { "Show the token" }, "link", toggle(&is_token_shown))}
                    {ui::button("Forget", "link", forget.into())}
                </div>
                if *is_token_shown {
                    <CopyField label="Your token" text={token} />
                    {ui::note("Keep this secret, and keep a copy: it is the only proof that the name is yours. Paste it into another browser, or give it to `cyclelab submit --token`.")}
                }
            </div>
        };
    }

    let is_token = *has_token;
    let onsubmit = errand.on(
        (remote, input.clone(), is_token_shown.setter()),
        move |(remote, input, show_token)| async move {
            let typed = input.cast::<HtmlInputElement>().map(|input| input.value()).unwrap_or_default();
            remote.set_identity.emit(Some(identify(&remote, typed, is_token).await?));
            show_token.set(!is_token);
            Ok(())
        },
    );
    let (label, action, other) = match is_token {
        true => ("Token", "Use it", "Claim a new name"),
        false => ("Name", "Claim it", "I have a token"),
    };
    html! {
        <div class="account">
            <form class="controls" {onsubmit}>
                <input key={label} ref={input} class="fill" aria-label={label} required=true autocomplete="off" spellcheck="false"
                    placeholder={if is_token { "cyclelab_…" } else { "A name for the board" }} />
                <button key="action" disabled={errand.is_busy()}>{action}</button>
            </form>
            <p class="muted">{"A name needs no e-mail: a secret token proves that it is yours. "}{ui::button(other, "link", toggle(&has_token))}</p>
            {errand.failure()}
        </div>
    }
}
