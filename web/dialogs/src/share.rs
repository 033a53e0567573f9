//! Makes a link, a short one if there is a server to keep it, a frame for another site, and a picture.

use cyclelab_bridge::{Request, use_workbench};
use cyclelab_formats::api::{LongLink, ShortLink};
use cyclelab_formats::link::Annotations;
use cyclelab_formats::{Project, link};
use cyclelab_leaderboard::server::{Api, Method, Status, site_for, use_async_action, use_server};
use cyclelab_platform::route::base_url;
use cyclelab_platform::worker::call_once;
use cyclelab_source::words::{count, grouped};
use cyclelab_ui::{self as ui, CopyField, use_answer, use_single_clicks};
use cyclelab_worker::calls;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    pub project: Project,
    pub annotations: Annotations,
}

#[component]
pub fn Share(props: &Props) -> Html {
    let (workbench, is_reminded, wants_range) = (use_workbench(), use_state(|| false), use_state(|| true));
    use_single_clicks("dialog :is(button, a)");
    if workbench.task().is_confidential && !*is_reminded {
        return html! {
            <>
                <p>{"This task’s authors ask that solutions are not published, so that it stays of use to the next person. A link holds all your source: please send it only privately."}</p>
                {ui::button("Make a private link", "primary", ui::sets(&is_reminded, true))}
            </>
        };
    }

    let Annotations { range, markers } = &props.annotations;
    html! {
        <>
            if !markers.is_empty() { {ui::note(&format!("The link has your {}.", count(markers.len(), "marker")))} }
            if let Some(range) = range {
                {match workbench.task().is_modelled() {
                    true => ui::checkbox("Open at the selected range", &wants_range),
                    false => ui::checkbox(&format!("Open at the selected range, cycles {} to {}", grouped(range.start), grouped(range.end)), &wants_range),
                }}
            }
            <Link project={props.project.clone()} annotations={Annotations { range: range.clone().filter(|_| *wants_range), markers: markers.clone() }} />
            <Picture />
        </>
    }
}

#[component]
fn Picture() -> Html {
    let (group, title) = cyclelab_profiler::SAVE_PICTURE;
    let save = use_workbench().on(Request::RunCommand { group: group.to_owned(), title: title.to_owned() });
    let timeline = gloo::utils::document().query_selector(".workbench .timeline canvas").ok().flatten();
    html! {
        <>
            {ui::heading("A picture")}
            if timeline.is_some_and(|timeline| timeline.client_width() > 0) {
                <div class="controls">{ui::button(title, "", save)}<span class="muted">{"It is saved as it is now zoomed and coloured."}</span></div>
            } else {
                {ui::note("While the timeline is in view, it can be saved here as a PNG file.")}
            }
        </>
    }
}

/// The HTML that puts a link's program in another site's page.
fn frame(fragment: &str) -> Html {
    let site = base_url();
    let folder = site.rsplit_once('/').map_or(&*site, |(folder, _)| folder);
    let snippet = format!(
        r#"<iframe src="{folder}/embed.html{fragment}" title="cyclelab" loading="lazy" style="width: 100%; height: 560px; border: 1px solid #8886"></iframe>"#
    );
    html! {
        <>
            {ui::heading("In your own page")}
            <CopyField label="HTML for a frame" text={snippet} />
            {ui::note("Readers get the editor, the verdict and the timeline, and can change the program and run it.")}
        </>
    }
}

#[component]
fn Link(props: &Props) -> Html {
    let (remote, is_confidential) = (use_server(()), use_workbench().task().is_confidential);
    let action = use_async_action(props.annotations.clone());
    let shortened = use_state(|| None::<(String, String)>);
    let fragment =
        use_answer((props.project.clone(), props.annotations.clone()), |(project, annotations)| async move {
            Some(call_once(calls::encode_link(project, annotations)).await)
        });
    let fragment = match fragment.as_deref() {
        None => return ui::note("Making the link…"),
        Some(Err(cause)) => return ui::failure(cause),
        Some(Ok(fragment)) => fragment,
    };
    // A frame publishes its program, which this task's authors ask against.
    let frame = (!is_confidential).then(|| frame(fragment));
    if let Some((_, short)) = shortened.as_ref().filter(|(long, _)| long == fragment) {
        let note = "The server keeps this version of your files, for anyone who has the link. It never changes, and opens as a new draft.";
        return html! { <><CopyField label="Link" text={short.clone()} />{ui::note(note)}{frame}</> };
    }

    let shorten = action.on(
        (remote.api.address.clone(), fragment.clone(), shortened.setter()),
        async |(server, link, setter): (String, String, UseStateSetter<_>)| {
            let ShortLink { id } =
                Api::anonymous(&server).send(Method::POST, "links", &LongLink { link: link.clone() }).await?;

            setter.set(Some((link, format!("{}{}{id}", site_for(&server), link::SHORT_PREFIX))));
            Ok(())
        },
    );
    let link = base_url() + fragment;
    let note = format!(
        "The link's {} characters hold the task, its settings and every file; nothing is uploaded. It opens as a new draft.",
        grouped(link.len())
    );
    html! {
        <>
            <CopyField label="Link" text={link} />
            {ui::note(&note)}
            if matches!(remote.status, Status::Up | Status::Down(_)) { <p><button disabled={action.is_busy()} onclick={shorten}>{"Upload it for a short link"}</button></p> }
            {action.failure()}
            {frame}
        </>
    }
}
