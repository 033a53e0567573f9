//! The Pack button's dialog. Closing it ends the search.

use cyclelab_source::File;
use cyclelab_source::words::{count, grouped};
use cyclelab_worker::calls;
use yew::prelude::*;

use super::file_menu::open_as_draft;
use super::use_bench_context;
use crate::browser::worker::Worker;
use crate::ui::{self, Dialog, use_answer};

#[derive(Properties, PartialEq)]
pub struct Props {
    pub on_close: Callback<()>,
}

#[component]
pub fn Pack(props: &Props) -> Html {
    let (bench, worker) = (use_bench_context(), use_memo((), |()| Worker::default()));
    use_effect_with((*worker).clone(), |worker| {
        let worker = worker.clone();
        move || worker.stop()
    });
    let job = bench.progress.job.clone().filter(|job| job.project == *bench.project());
    let packed = use_answer(job, |job| async move {
        Some(
            async {
                worker.call(calls::pack((*job.ok_or("run the program first".to_owned())?).clone())).await?
            }
            .await,
        )
    });
    let body = match packed.as_deref() {
        None => ui::note("Searching for a tighter schedule. This takes a few seconds…"),
        Some(Err(cause)) => html! { <p role="alert">{ui::prose(&ui::sentence(cause))}</p> },
        Some(Ok((_, [Some(before), Some(after)]))) if after >= before => {
            ui::note(&format!("No schedule beats its {}.", count(*before, "cycle")))
        }
        Some(Ok((text, [before, after]))) => {
            let file = File::from_text("packed.vliw", text.as_str());
            html! {
                <>
                    if let Some((before, after)) = before.zip(*after) {
                        <p role="status">{"From "}{grouped(before)}{" to "}<strong>{count(after, "cycle")}</strong>{"."}</p>
                    }
                    {ui::note("It has the same operations, and a checker has proved that they compute the same. Your draft stays as it is.")}
                    {ui::button("Open it as a draft", "primary", Callback::from(move |_| open_as_draft(&bench, file.clone())))}
                </>
            }
        }
    };
    html! { <Dialog title="Pack" on_close={&props.on_close}>{body}</Dialog> }
}
