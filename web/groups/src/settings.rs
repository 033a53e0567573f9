//! The form for a group's title, times and boards.

use cyclelab_formats::api::{Group, GroupSettings};
use cyclelab_leaderboard::server::{Method, use_async_action, use_remote};
use cyclelab_ui as ui;
use js_sys::Date;
use web_sys::HtmlInputElement;
use yew::prelude::*;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// What the fields hold at first.
    pub settings: GroupSettings,
    pub method: Method,
    pub path: AttrValue,
    /// The title of the form's button.
    pub action: &'static str,
    pub on_saved: Callback<Group>,
}

/// A time as a `datetime-local` field holds it, which is in the person's own time zone.
fn field_text(milliseconds: u64) -> String {
    let date = Date::new(&(milliseconds as f64).into());
    let (year, month, day) = (date.get_full_year(), date.get_month() + 1, date.get_date());
    format!("{year:04}-{month:02}-{day:02}T{:02}:{:02}", date.get_hours(), date.get_minutes())
}

/// Reads a `datetime-local` field. A time that was left as it was shown keeps its seconds.
fn field_time(text: &str, before: Option<u64>) -> Option<u64> {
    let unchanged = before.filter(|&before| field_text(before) == text);
    unchanged.or_else(|| Some(Date::parse(text)).filter(|time| time.is_finite()).map(|time| time as u64))
}

#[component]
pub fn SettingsForm(props: &Props) -> Html {
    let (remote, action) = (use_remote(), use_async_action(()));
    // The browser keeps what is typed until the form is sent, so no render disturbs a half-typed date.
    let fields = use_memo((), |()| [(); 5].map(|()| NodeRef::default()));
    let inputs = {
        let fields = fields.clone();
        move || fields.each_ref().map(|field| field.cast::<HtmlInputElement>().expect("the form is shown"))
    };
    use_effect_with(props.settings.clone(), {
        let inputs = inputs.clone();
        move |settings| {
            let [title, start, deadline, minutes, hides_boards] = inputs();
            title.set_value(&settings.title);
            start.set_value(&settings.starts_at.map(field_text).unwrap_or_default());
            deadline.set_value(&settings.deadline.map(field_text).unwrap_or_default());
            minutes.set_value(&settings.minutes.map(|minutes| minutes.to_string()).unwrap_or_default());
            hides_boards.set_checked(settings.hides_boards);
        }
    });
    let before = props.settings.clone();
    let subject = (remote.api, props.method.clone(), props.path.clone(), props.on_saved.clone());
    let onsubmit = action.on(subject, move |(api, method, path, on_saved)| {
        let [title, start, deadline, minutes, hides_boards] = inputs();
        let settings = GroupSettings {
            title: title.value(),
            starts_at: field_time(&start.value(), before.starts_at),
            deadline: field_time(&deadline.value(), before.deadline),
            minutes: Some(minutes.value_as_number()).filter(|it| it.is_finite()).map(|it| it as u32),
            hides_boards: hides_boards.checked(),
        };
        async move {
            on_saved.emit(api.send(method, &path, &settings).await?);
            Ok(())
        }
    });
    let [title, start, deadline, minutes, hides_boards] = (*fields).clone();
    html! {
        <form class="group-form" {onsubmit}>
            <div class="fields whole"><label><span>{"Title"}</span><input ref={title} required=true maxlength="80" autocomplete="off" /></label></div>
            <div class="fields">
                <label><span>{"Start"}</span><input ref={start} type="datetime-local" max="9999-12-31T23:59" /></label>
                <label><span>{"Deadline"}</span><input ref={deadline} type="datetime-local" max="9999-12-31T23:59" /></label>
                <label><span>{"Minutes for each member"}</span><input ref={minutes} type="number" min="1" placeholder="No limit" /></label>
            </div>
            {ui::note("All three are optional. Times are in your time zone, and hold by the server’s clock.")}
            <div class="controls"><label><input ref={hides_boards} type="checkbox" />{"Hide the boards until the deadline"}</label></div>
            <p><button class="primary" disabled={action.is_busy()}>{props.action}</button></p>
            {action.failure()}
        </form>
    }
}
