//! The Pack button's dialog. Closing it ends the search.

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_platform::worker::Worker;
use cyclelab_run::Job;
use cyclelab_source::File;
use cyclelab_source::words::{count, grouped};
use cyclelab_ui::{self as ui, use_answer};
use cyclelab_worker::{PackedText, calls};
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub job: Option<Job>,
}

#[component]
pub fn Pack(props: &Props) -> Html {
    let (workbench, worker) = (use_workbench(), use_memo((), |()| Worker::default()));
    use_effect_with((*worker).clone(), |worker| {
        let worker = worker.clone();
        move || worker.stop()
    });
    let packed = use_answer(props.job.clone(), |job| async move {
        Some(async { worker.call(calls::pack(job.ok_or("run the program first".to_owned())?)).await? }.await)
    });
    match packed.as_deref() {
        None => ui::note("Searching for a tighter schedule. This takes a few seconds…"),
        Some(Err(cause)) => ui::failure(cause),
        Some(Ok(PackedText { before: Some(before), after: Some(after), .. })) if after >= before => {
            ui::note(&format!("No schedule beats its {}.", count(*before, "cycle")))
        }
        Some(Ok(PackedText { text, before, after })) => {
            let name = format!("packed.{}", workbench.task().machine.info().languages[0].extension());
            let project = workbench.project_of(File::from_text(&name, text.as_str()));
            html! {
                <>
                    if let Some((before, after)) = before.zip(*after) {
                        <p role="status">{"From "}{grouped(before)}{" to "}<strong>{count(after, "cycle")}</strong>{"."}</p>
                    }
                    {ui::note("It has the same operations, and a checker has proved that they compute the same. Your draft stays as it is.")}
                    {ui::button("Open it as a draft", "primary", workbench.on(Request::OpenPacked(name, project.into())))}
                </>
            }
        }
    }
}
