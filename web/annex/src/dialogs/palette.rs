//! The command palette. Besides places, it lists the workbench's own buttons, wherever an element has
//! `data-commands`, so that it offers exactly what can be pressed now.

use cyclelab_kit::bridge::Request;
use cyclelab_practice::Exercise;
use cyclelab_tasks::TASKS;
use gloo::timers::callback::Timeout;
use wasm_bindgen::JsCast;
use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use crate::host::{Host, use_host};
use crate::pages::{practice, reference};
use crate::route::{go_to, go_to_workbench};
use crate::ui;

struct Command {
    group: String,
    title: String,
    effect: Effect,
}

enum Effect {
    Go(String),
    Press(HtmlElement),
    Focus(HtmlElement),
    OpenTask(&'static str),
}

fn elements(selector: &str) -> impl Iterator<Item = HtmlElement> {
    let list = gloo::utils::document().query_selector_all(selector).ok();
    (0..).map_while(move |at| list.as_ref()?.get(at)?.dyn_into().ok())
}

fn commands() -> Vec<Command> {
    let command = |group: &str, title: &str, effect| Command {
        group: group.to_owned(),
        title: title.to_owned(),
        effect,
    };
    let text = |element: &Element| {
        element.get_attribute("aria-label").or(element.text_content()).unwrap_or_default()
    };
    let mut all = vec![command("Help", "Keyboard shortcuts", Effect::Go("/reference/keyboard".to_owned()))];
    all.extend(elements(".top-bar nav a").map(|link| {
        command("Go to", &text(&link), Effect::Go(link.get_attribute("href").unwrap_or_default()))
    }));
    for button in elements("#app [data-commands] button:enabled:not([aria-expanded])") {
        let group = button
            .closest("[data-commands]")
            .ok()
            .flatten()
            .and_then(|group| group.get_attribute("data-commands"));
        all.push(command(&group.unwrap_or_default(), &text(&button), Effect::Press(button)));
    }
    for (title, selector) in [("The editor", "#app .cm-content"), ("The timeline", "#app .timeline canvas")] {
        all.extend(elements(selector).map(|element| command("Focus", title, Effect::Focus(element))));
    }
    all.extend(
        elements("#app .drafts button.name")
            .map(|draft| command("Open draft", &text(&draft), Effect::Press(draft))),
    );
    all.extend(
        TASKS.map(|task| command(&format!("Task {}", task.id), task.title, Effect::OpenTask(task.id))),
    );
    all.extend(
        practice::SECTIONS
            .map(|(id, title)| command("Practice", title, Effect::Go(format!("/practice/{id}")))),
    );
    all.extend(
        Exercise::ALL
            .map(|it| command("Model lab", it.title(), Effect::Go(format!("/lab/exercises/{}", it.id())))),
    );
    all.extend(
        reference::pages()
            .map(|(id, title)| command("Reference", title, Effect::Go(format!("/reference/{id}")))),
    );
    all
}

fn carry_out(host: &Host, effect: &Effect) {
    host.requests.emit(if let Effect::OpenTask(id) = effect {
        Request::OpenTask((*id).to_owned())
    } else {
        Request::CloseDialog
    });
    match effect {
        Effect::Go(path) => go_to(path),
        Effect::Press(element) | Effect::Focus(element) => {
            if element.closest(".workbench").ok().flatten().is_some() {
                go_to_workbench();
            }
            // Once this dialog has closed, and the workbench shows.
            let (element, is_press) = (element.clone(), matches!(effect, Effect::Press(_)));
            Timeout::new(50, move || if is_press { element.click() } else { _ = element.focus() }).forget();
        }
        Effect::OpenTask(_) => {}
    }
}

#[component]
pub fn Palette() -> Html {
    let (host, all, input) = (use_host(), use_memo((), |()| commands()), use_node_ref());
    let (typed, chosen) = (use_state(String::new), use_state(|| 0));
    // The dialog opens after its children's effects.
    use_effect_with(input.clone(), |input| {
        let input = input.clone();
        wasm_bindgen_futures::spawn_local(async move {
            _ = input.cast::<HtmlElement>().map(|input| input.focus());
        });
    });
    use_effect_with(*chosen, |_| {
        elements(".palette [aria-selected=true]").for_each(|option| option.scroll_into_view_with_bool(false));
    });

    let is_match = |command: &Command| {
        let whole = format!("{} {}", command.group, command.title).to_lowercase();
        typed.split_whitespace().all(|word| whole.contains(word))
    };
    let mut found = Vec::from_iter((0..all.len()).filter(|&at| is_match(&all[at])));
    found.sort_by_key(|&at| !all[at].title.to_lowercase().starts_with(typed.trim()));
    let commands = all.clone();
    let run = Callback::from(move |at: usize| carry_out(&host, &commands[at].effect));
    let (choose, enter, here, count, picked) =
        (chosen.setter(), run.clone(), *chosen, found.len().max(1), found.get(*chosen).copied());
    let onkeydown = move |event: KeyboardEvent| {
        match event.key().as_str() {
            "ArrowDown" => choose.set((here + 1) % count),
            "ArrowUp" => choose.set((here + count - 1) % count),
            "Enter" => picked.into_iter().for_each(|at| enter.emit(at)),
            _ => return,
        }
        event.prevent_default();
    };
    let oninput = move |event: InputEvent| {
        typed.set(ui::typed(&event).to_lowercase());
        chosen.set(0);
    };
    let option = |(place, &at): (usize, &usize)| {
        html! {
            <li id={format!("command-{place}")} role="option" aria-selected={(place == here).to_string()} onclick={run.reform(move |_| at)}>
                {&all[at].title}<span class="muted">{&all[at].group}</span>
            </li>
        }
    };
    html! {
        <div class="palette">
            <input ref={input} class="fill" role="combobox" aria-label="Command" aria-expanded="true" aria-controls="commands" aria-activedescendant={picked.map(|_| format!("command-{here}"))}
                placeholder="Type a command, a task or a page" autocomplete="off" spellcheck="false" {oninput} {onkeydown} />
            <ul id="commands" role="listbox" aria-label="Commands" tabindex="0">{for found.iter().enumerate().map(option)}</ul>
            if found.is_empty() { {ui::note("Nothing matches. Try fewer letters.")} }
        </div>
    }
}
