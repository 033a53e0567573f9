//! A task's guided path. Each step opens a library kernel, with some knobs set, as a draft.

use cyclelab_formats::Project;
use cyclelab_tasks::Lesson;
use cyclelab_worker::calls;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use crate::browser::worker::Worker;
use crate::ui;
use crate::workbench::{Action, Bench, use_bench_context};

async fn open(bench: Bench, index: usize) {
    let (task, name) = (bench.task(), bench.task().lessons[index].title.to_owned());
    let begun = bench.drafts.iter().find(|draft| draft.name == name && draft.project.setup.task == task.id);
    bench.dispatch(match begun {
        Some(draft) => Action::OpenDraft(draft.id.clone()),
        None => {
            let project: Result<Project, String> =
                async { Worker::default().call(calls::lesson(task.id.to_owned(), index)).await? }.await;
            project.map_or_else(
                |cause| Action::Tell(Some(cause)),
                |project| Action::Create { name, project, is_trusted: true },
            )
        }
    });
}

#[component]
pub fn Lessons() -> Html {
    let bench = use_bench_context();
    let lessons = bench.task().lessons;
    let lesson = |(index, lesson): (usize, &Lesson)| {
        let (is_open, bench) = (bench.draft().name == lesson.title, bench.clone());
        html! {
            <li aria-current={is_open.then_some("step")}>
                {ui::button(lesson.title, "link", Callback::from(move |_| spawn_local(open(bench.clone(), index))))}
                if is_open { <p>{ui::prose(lesson.text)}</p> }
            </li>
        }
    };
    html! {
        if !lessons.is_empty() {
            {ui::heading("Guided path")}
            <ol class="lessons">{for lessons.iter().enumerate().map(lesson)}</ol>
        }
    }
}
