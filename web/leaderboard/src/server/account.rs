//! Claims a name, takes one's token, or shows the token to be taken elsewhere.

use cyclelab_formats::api::{self, EntryList, Identity};
use cyclelab_ui::{self as ui, CopyField};
use yew::prelude::*;

use super::claim::claim;
use super::{Api, Remote, use_async_action, use_remote};

async fn identify(
    remote: &Remote,
    typed: String,
    is_token: bool,
    invitation: Option<&str>,
) -> Result<Identity, String> {
    if !is_token {
        return claim(&remote.api.address, typed, invitation).await;
    }
    let token = api::token(&typed)?.to_owned();
    let EntryList { name, .. } =
        Api { token: Some(token.clone()), ..remote.api.clone() }.get("entries").await?;
    Ok(Identity { name, token })
}

#[derive(Properties, PartialEq)]
pub struct Props {
    /// The code of the invitation that the person has come by, if any.
    #[prop_or_default]
    pub invitation: Option<AttrValue>,
}

#[component]
pub fn Account(Props { invitation }: &Props) -> Html {
    let remote = use_remote();
    let is_token_shown = use_state(|| false);
    let Some((name, token)) = remote.name.as_ref().zip(remote.api.token.clone()) else {
        return html! { <SignIn {invitation} on_done={Callback::from(move |is_new| is_token_shown.set(is_new))} /> };
    };
    let question = format!("Forget “{name}” in this browser? Only its token can get it back.");
    let set_identity = remote.set_identity.clone();
    let forget = move |_| _ = ui::confirm(&question).then(|| set_identity.emit(None));
    let is_shown = *is_token_shown;
    let toggle = ui::sets(&is_token_shown, !is_shown);
    html! {
        <div class="account">
            <div class="controls">
                <span class="words">{"You are "}<strong><bdi>{name}</bdi></strong></span>
                {ui::button(if is_shown { "Hide the token" } else { "Show the token" }, "link", toggle)}
                {ui::button("Forget", "link", forget.into())}
            </div>
            if is_shown {
                <CopyField label="Your token" text={token} />
                {ui::note("Keep this secret, and keep a copy: it is the only proof that the name is yours. Paste it into another browser, or give it to `cyclelab submit --token`.")}
            }
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct SignInProps {
    invitation: Option<AttrValue>,
    /// Hears whether the name is a new one, whose token the person has not seen.
    on_done: Callback<bool>,
}

#[component]
fn SignIn(props: &SignInProps) -> Html {
    let remote = use_remote();
    let has_token = use_state(|| false);
    let typed = use_state(String::new);
    let is_token = *has_token;
    let sign_in = use_async_action(((*typed).clone(), is_token));

    let onsubmit = sign_in.on(
        (remote, (*typed).clone(), props.on_done.clone(), props.invitation.clone()),
        move |(remote, typed, on_done, invitation)| async move {
            remote.set_identity.emit(Some(identify(&remote, typed, is_token, invitation.as_deref()).await?));
            on_done.emit(!is_token);
            Ok(())
        },
    );
    let set_typed = typed.setter();
    let oninput = move |event: InputEvent| set_typed.set(ui::typed(&event));
    let set_typed = typed.setter();
    let switch = Callback::from(move |_| {
        has_token.set(!is_token);
        set_typed.set(String::new());
    });
    let (label, action, other) = match is_token {
        true => ("Token", "Use it", "Claim a new name"),
        false => ("Name", "Claim it", "I have a token"),
    };
    html! {
        <div class="account">
            <form class="controls" {onsubmit}>
                <input class="fill" aria-label={label} value={(*typed).clone()} {oninput} required=true autocomplete="off" spellcheck="false"
                    placeholder={if is_token { "cyclelab_…" } else { "A name for the board" }} />
                <button disabled={sign_in.is_busy()}>{action}</button>
            </form>
            <p class="muted">{"A name needs no e-mail: a secret token proves that it is yours. "}{ui::button(other, "link", switch)}</p>
            {sign_in.failure()}
        </div>
    }
}
