//! The dialog that makes a link.

use cyclelab_source::words::grouped;
use cyclelab_worker::calls;
use wasm_bindgen_futures::{JsFuture, spawn_local};
use web_sys::HtmlInputElement;
use yew::prelude::*;

use super::use_bench_context;
use crate::browser::worker::Worker;
use crate::route::base_url;
use crate::ui::{self, Dialog, use_answer};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub on_close: Callback<()>,
}

#[component]
pub fn Share(props: &Props) -> Html {
    let (bench, copy_title) = (use_bench_context(), use_state(|| "Copy"));
    let link = use_answer(bench.project().clone(), |project| async move {
        let fragment = async { Worker::default().call(calls::encode_link(project)).await? }.await;
        Some(fragment.map(|fragment| base_url() + &fragment))
    });
    let body = match link.as_deref() {
        None => ui::note("Making the link…"),
        Some(Err(cause)) => html! { <p class="bad" role="alert">{ui::sentence(cause)}</p> },
        Some(Ok(link)) => {
            let (text, title) = (link.clone(), copy_title.setter());
            let copy = move |_| {
                let (clipboard, text, title) =
                    (gloo::utils::window().navigator().clipboard(), text.clone(), title.clone());
                // Pages that are not served securely have no clipboard at all.
                spawn_local(async move {
                    let is_copied = !clipboard.is_undefined()
                        && JsFuture::from(clipboard.write_text(&text)).await.is_ok();
                    title.set(if is_copied { "Copied" } else { "Select it and copy" });
                });
            };
            let select = |event: FocusEvent| event.target_unchecked_into::<HtmlInputElement>().select();
            html! {
                <>
                    <div class="controls">
                        <input class="fill" readonly=true aria-label="Link" value={link.clone()} onfocus={select} />
                        {ui::button(*copy_title, "primary", copy.into())}
                    </div>
                    {ui::note(&format!(
                        "The link's {} characters hold the task, its settings and every file; nothing is uploaded. It opens as a new draft.",
                        grouped(link.len())
                    ))}
                </>
            }
        }
    };
    html! {
        <Dialog title="Share" on_close={&props.on_close}>
            {body}
            if bench.task().is_confidential {
                <p>{"This task's authors ask that solutions are not published, so please send the link privately."}</p>
            }
        </Dialog>
    }
}
