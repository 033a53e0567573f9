//! The calculator: a scenario on one side, and all that follows from it on the other.

mod inputs;
mod on_screen;
mod results;

use cyclelab_formats::link::{SCENARIO_PREFIX, decode_scenario, encode_scenario};
use cyclelab_platform::files::{Picked, dropped_files};
use cyclelab_platform::preferences::Scope;
use cyclelab_platform::route::{self, base_url};
use cyclelab_roofline::{Model, Scenario};
use cyclelab_ui::{self as ui, CopyField, Dialog, use_listener};
use gloo::timers::callback::Timeout;
use js_sys::Promise;
use wasm_bindgen_futures::spawn_local;
use yew::prelude::*;

use self::inputs::Inputs;
use self::results::Results;

/// The tab keeps its scenario as a link, once a slider has come to rest.
const KEY: &str = "calculator";
const REST_MS: u32 = 200;

#[derive(Properties, PartialEq)]
pub struct Props {
    /// What follows the prefix, if a link is being opened.
    pub link: AttrValue,
}

async fn read_config(files: Promise) -> Result<Model, String> {
    let files = Picked::list(files).await?;
    let is_config = |file: &&Picked| {
        file.path.rsplit('/').next().is_some_and(|name| name.eq_ignore_ascii_case("config.json"))
    };
    let outermost = files.iter().filter(is_config).min_by_key(|file| file.path.len());
    let file = outermost.or(files.first()).ok_or("there is no file there")?;
    Model::check_config_size(&file.path, file.size())?;
    Model::from_config_text(&file.path, &file.read_text().await?)
}

/// Stores the scenario when it rests, and at once if the calculator or the page is left before that.
#[hook]
fn use_keeping(scenario: &Scenario) {
    let latest = use_mut_ref(|| scenario.clone());
    latest.replace(scenario.clone());
    let keep = Callback::from(move |()| Scope::Tab.set(KEY, &encode_scenario(&latest.borrow())));
    use_listener("pagehide", keep.reform(|_: Event| ()));
    let on_leaving = keep.clone();
    use_effect_with((), move |()| move || on_leaving.emit(()));
    use_effect_with(scenario.clone(), move |_| {
        let resting = Timeout::new(REST_MS, move || keep.emit(()));
        move || drop(resting)
    });
}

#[component]
pub fn Calculator(props: &Props) -> Html {
    let scenario =
        use_state(|| Scope::Tab.get(KEY).and_then(|link| decode_scenario(&link).ok()).unwrap_or_default());
    let (mistake, is_sharing) = (use_state_eq(|| None::<String>), use_state(|| false));
    // A change that cannot be used leaves the last good scenario standing.
    let (set, tell) = (scenario.setter(), mistake.setter());
    let on_change = Callback::from(move |changed: Result<Scenario, String>| {
        tell.set(changed.and_then(|changed| changed.validate().map(|()| set.set(changed))).err());
    });
    use_effect_with(props.link.clone(), {
        let on_change = on_change.clone();
        move |link| {
            if !link.is_empty() {
                on_change.emit(
                    decode_scenario(&format!("{SCENARIO_PREFIX}{link}")).map_err(|error| error.to_string()),
                );
                route::replace(SCENARIO_PREFIX);
            }
        }
    });
    use_keeping(&scenario);

    let (current, change) = ((*scenario).clone(), on_change.clone());
    let on_files = Callback::from(move |files| {
        let (current, change) = (current.clone(), change.clone());
        spawn_local(
            async move { change.emit(read_config(files).await.map(|model| current.with_model(model))) },
        );
    });
    // The workbench takes every other drop on the window.
    let claim = |event: &DragEvent| {
        event.prevent_default();
        event.stop_propagation();
    };
    let dropped = on_files.clone();
    let ondrop = move |event: DragEvent| {
        claim(&event);
        event.data_transfer().into_iter().for_each(|transfer| dropped.emit(dropped_files(&transfer)));
    };
    let share = {
        let is_sharing = is_sharing.setter();
        Callback::from(move |is_on| is_sharing.set(is_on))
    };
    // A refused field has gone back to its old value, so the message goes as soon as the person edits anything.
    let forget = mistake.setter();
    html! {
        <div class="calculator" ondragover={move |event| claim(&event)} {ondrop}>
            <section aria-label="Scenario" oninput={move |_| forget.set(None)}>
                <div class="controls"><h1>{"Calculator"}</h1><span class="spacer" />{ui::button("Share", "", share.reform(|_| true))}</div>
                <div class="mistake">{mistake.as_deref().map(ui::failure)}</div>
                <Inputs scenario={(*scenario).clone()} {on_change} {on_files} />
            </section>
            <Results scenario={(*scenario).clone()} />
            if *is_sharing {
                <Dialog title="Share" on_close={share.reform(|()| false)}>
                    <CopyField label="Link" text={base_url() + &encode_scenario(&scenario)} />
                    {ui::note("It holds the model, the chip and every setting. `cyclelab model` takes it too.")}
                </Dialog>
            }
        </div>
    }
}
