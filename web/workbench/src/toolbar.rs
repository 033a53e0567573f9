//! The bars above the editor: the language, the files, and what can be done with the program.

use cyclelab_platform::worker::call_once;
use cyclelab_source::Language;
use cyclelab_ui as ui;
use cyclelab_worker::calls;
use yew::prelude::*;

use crate::file_menu::{FileMenu, save_shown};
use crate::progress::Phase;
use crate::state::{Action, Bench, Overlay, Saving, attempt, use_bench_context};
use crate::transfer;

/// Files past these go in a list.
const MAX_TABS: usize = 4;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub on_stop: Callback<MouseEvent>,
}

#[component]
pub fn Toolbar(props: &Props) -> Html {
    let bench = use_bench_context();
    let show = bench.on(Action::ShowOverlay);
    let (task, language, phase) = (bench.task(), bench.project().language(), &bench.progress.phase);
    let machine = task.machine;
    let commands = ui::use_commands("Program");
    let language_button = |&other: &Language| {
        let title = if other == Language::Python { "Python" } else { "Bundle text" };
        let is_possible = other == language
            || task.starter(other).file().language() == other
            || bench.latest_draft(task, other).is_some();
        let onclick = is_possible.then(|| commands.add(title, bench.click(Action::OpenTask(task, other))));
        html! { <button aria-pressed={(other == language).to_string()} disabled={!is_possible} title={(!is_possible).then_some("This task has no starter in that language")} {onclick}>{title}</button> }
    };
    let opener = |is_enabled, title, help: &'static str, overlay| {
        html! { <span title={help}>{commands.button_if(is_enabled, title, "", show.reform(move |_| Some(overlay)))}</span> }
    };
    html! {
        <>
            <div class="bar editor-bar">
                if machine.languages.len() > 1 {
                    <span class="muted wide-only">{"Write in"}</span>
                    <div class="switch" role="group" aria-label="Language">{for machine.languages.iter().map(language_button)}</div>
                }
                <span class="muted save-state">{match bench.saving { Saving::Pending => "Saving", Saving::Saved => "Saved", Saving::Failed(_) => "" }}</span>
                <span class="spacer" />
                <FileMenu />
                if machine.has_packer { {opener(*phase == Phase::Done, "Pack", "Let the packer put these operations in as few bundles as it can", Overlay::Pack)} }
                {opener(!matches!(phase, Phase::Running | Phase::Untrusted), "Sweep", "Run it for many values of its constants", Overlay::Sweep)}
                {opener(true, "Share", "Make a link that holds this program", Overlay::Share)}
                {commands.button_if(bench.progress.can_stop(), "Stop", "stop", props.on_stop.clone())}
                <button class="primary" title="Run (Ctrl+Enter)" onclick={commands.add("Run", bench.click(Action::Run))}>{"Run"}</button>
            </div>
            if language != Language::BundleText || bench.project().files.len() > 1 { {file_tabs(&bench)} }
            if let Saving::Failed(cause) = &bench.saving {
                <div class="strip warning" role="alert">
                    <span>{"This draft is not saved: "}{cause}{"."}</span>
                    <span class="controls">{ui::button("Download it", "", save_shown(&bench))}{ui::button("Export everything", "", transfer::export(&bench))}</span>
                </div>
            }
            if *phase == Phase::Untrusted {
                <div class="strip warning" role="status">{"This draft has Python that came from outside this browser. It will not run until you press Run."}</div>
            }
        </>
    }
}

/// Makes the file at `index` the one that runs.
fn run_file(bench: &Bench, index: usize) {
    attempt(bench, async move |bench| {
        let chosen = call_once(calls::choose_entry(bench.project().clone(), index)).await;
        chosen.map(|project| bench.dispatch(Action::SwitchEntry(bench.revision, project)))
    });
}

pub fn file_tabs(bench: &Bench) -> Html {
    let files = &bench.project().files;
    let has_tab = |index: &usize| *index == 0 || files.len() <= MAX_TABS || Some(*index) == bench.shown_file;
    let tab =
        |title: &str, shown| ui::tab(title, shown == bench.shown_file, bench.click(Action::ShowFile(shown)));
    let all_files = files.iter().enumerate().map(|(index, file)| (index.to_string(), file.name.clone()));
    let on_choose = bench.on(|index: String| Action::ShowFile(index.parse().ok()));
    let other_program = bench.shown_file.filter(|&index| {
        let is_program = files[index].has_extension("py") || files[index].has_extension("cu");
        index > 0 && is_program && Some(&files[index]) != bench.project().task_file()
    });
    let has_bundles = bench.project().language() != Language::BundleText
        && bench.task().machine.form(Language::BundleText).is_some();

    html! {
        <>
            <div class="file-bar">
                <div class="tabs file-tabs" role="tablist">
                    {for (0..files.len()).filter(has_tab).map(|index| tab(&files[index].name, Some(index)))}
                    if has_bundles { {tab("Generated bundles", None)} }
                </div>
                if files.len() > MAX_TABS {
                    {ui::select("All files", all_files.collect(), &bench.shown_file.unwrap_or(0).to_string(), on_choose)}
                }
            </div>
            if let Some(index) = other_program {
                <div class="strip running-file">
                    <span>{"The file that runs is "}<code>{&files[0].name}</code>{"."}</span>
                    {ui::button("Run this file instead", "", bench.handler(move |bench, _| run_file(bench, index)))}
                </div>
            }
        </>
    }
}
