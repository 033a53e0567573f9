//! Where the time goes, as measured here and as modelled on a chip; and whether optimising the graph pays.

use cyclelab_lab::{Comparison, Profile, advise, launch_note, top_five};
use cyclelab_lab_worker::Topic;
use cyclelab_practice_page::working;
use cyclelab_profiler::{Colouring, Inspection, Movement, Profiler, Recording};
use cyclelab_roofline::Chip;
use cyclelab_roofline::Unit::Seconds;
use cyclelab_source::words::percent;
use cyclelab_ui::chart::chart;
use cyclelab_ui::{self as ui, Shared, use_answer, use_store};
use yew::prelude::*;

use super::{Props, job_button, scrolling};
use crate::jobs;
use crate::seen::Seen;
use crate::state::{Action, Lab, use_lab};

#[component]
pub(super) fn ProfileTab(Props { seen }: &Props) -> Html {
    let (lab, by_model) = (use_lab(), use_state_eq(|| false));
    let profile =
        lab.profile.as_ref().filter(|(about, _)| *about == seen.about).map(|(_, profile)| profile.clone());
    let comparison =
        lab.comparison.as_ref().filter(|(about, _)| *about == seen.about).map(|(_, comparison)| comparison);
    let (about, can_run) = (seen.about.clone(), seen.sight.problems.is_empty());
    let measure = jobs::on(&lab, "Profiling", move |lab| async move {
        let (profile, _) = about.ask(Topic::Profile, lab.on(Action::Progress)).await?;
        lab.dispatch(Action::SetProfile(about, Shared::new(profile)));
        Ok(())
    });
    let about = seen.about.clone();
    let compare = jobs::on(&lab, "Comparing", move |lab| async move {
        let (comparison, _) = about.ask(Topic::Compare, lab.on(Action::Progress)).await?;
        lab.dispatch(Action::SetComparison(about, comparison));
        Ok(())
    });
    let chips = Chip::names().map(|name| (name.to_owned(), format!("Modelled on {name}"))).collect();
    let on_chip = lab
        .on(|name: String| Chip::find(&name).map_or_else(|cause| Action::Fail(Some(cause)), Action::SetChip));
    let order = |title: &str, is_modelled| {
        let setter = by_model.setter();
        html! { <button aria-pressed={(*by_model == is_modelled).to_string()} onclick={move |_| setter.set(is_modelled)}>{title}</button> }
    };
    let uncosted = seen.sight.outline.uncosted();
    let modelled = match seen.sight.outline.modelled_seconds(&lab.chip).iter().sum() {
        seconds if uncosted.is_none() => Seconds.text(seconds),
        0.0 => "an unknown time".to_owned(),
        seconds => format!("at least {}", Seconds.text(seconds)),
    };
    let totals = match &profile {
        Some(profile) => format!(
            "Measured in this tab, the operations take {} when each runs alone, and {} as one graph. Modelled on {}, they take {modelled}.",
            Seconds.text(profile.seconds.iter().sum()),
            Seconds.text(profile.whole),
            lab.chip.name
        ),
        None => format!(
            "Modelled on {}, a run takes {modelled}.{}",
            lab.chip.name,
            if can_run { " Measure it to see each operation's real time in this tab." } else { "" }
        ),
    };
    html! {
        <div class="sheet">
            <div class="controls heading">
                <h1>{"Where the time goes"}</h1><span class="spacer" />
                {ui::select("Chip", chips, &lab.chip.name, on_chip)}
                if can_run { {job_button(&lab, "Measure", "primary", measure)} }
            </div>
            <p class="muted">{totals}{" "}{launch_note(&seen.sight.outline, &lab.chip)}</p>
            {uncosted.map(|note| ui::note(&note))}
            if let Some(profile) = profile.clone() { <Timeline seen={seen.clone()} {profile} /> }
            <div class="controls heading">
                <h2>{"The five slowest"}</h2><span class="spacer" />
                if profile.is_some() { <div class="switch" role="group" aria-label="Order">{order("As measured", false)}{order("As modelled", true)}</div> }
            </div>
            {slowest(&lab, seen, profile.as_deref(), *by_model)}
            <div class="controls heading">
                <h2>{"As loaded, or optimised?"}</h2><span class="spacer" />
                if can_run { {job_button(&lab, "Compare", "", compare)} }
            </div>
            {ui::note("The engine can run the graph as it stands, or first fold, fuse and pack what it can. That costs time once, to save some on every run.")}
            {comparison.map(compared)}
        </div>
    }
}

fn slowest(lab: &Lab, seen: &Seen, profile: Option<&Profile>, by_model: bool) -> Html {
    let (outline, modelled) = (&seen.sight.outline, seen.sight.outline.modelled_seconds(&lab.chip));
    let ranked = profile.filter(|_| !by_model).map_or(&modelled, |profile| &profile.seconds);
    let (total, picoseconds) = (ranked.iter().sum::<f64>(), |seconds: f64| (seconds * 1e12) as u64);
    let mut last_advice = String::new();
    let row = |at: usize| {
        let operation = &outline.operations[at];
        let advice = advise(operation, &lab.chip);
        let is_repeated = std::mem::replace(&mut last_advice, advice.clone()) == advice;
        let advice = if is_repeated { "Likewise.".to_owned() } else { advice };
        let [flops, bytes, bound, time] = operation.cost_cells(&lab.chip);
        let measured = profile.map_or("–".to_owned(), |profile| Seconds.text(profile.seconds[at]));
        let title = html! { <><strong>{&operation.op}</strong>{" "}<code>{&operation.name}</code><p class="muted">{advice}</p></> };
        let share = percent(picoseconds(ranked[at]), picoseconds(total));
        ui::row(title, [share, measured, time, flops, bytes, bound].map(Html::from))
    };
    let columns =
        ["Operation, and what would help", "Share", "Measured", "Modelled", "FLOPs", "Bytes", "Bound"];
    html! { <div class="slowest">{scrolling("The five slowest", ui::table(&columns, top_five(ranked).into_iter().map(row).collect()))}</div> }
}

pub fn timings(comparison: &Comparison) -> Html {
    let rows = comparison.rows().map(|(title, it)| {
        ui::row(title.into(), [it.preparation, it.run].map(|time| Seconds.text(time).into()))
    });
    ui::table(&["Measured", "Preparation", "A run"], rows.into_iter().collect())
}

fn compared(comparison: &Comparison) -> Html {
    html! {
        <div class="halves">
            <div>{timings(comparison)}<p class="strong">{comparison.conclusion()}</p>{comparison.break_even().map(|runs| working::lines(&runs))}</div>
            {chart(comparison.plot())}
        </div>
    }
}

#[derive(Properties, PartialEq)]
struct TimelineProps {
    seen: Seen,
    profile: Shared<Profile>,
}

#[component]
fn Timeline(TimelineProps { seen, profile }: &TimelineProps) -> Html {
    let (view, sight): (Inspection, _) = (use_store(), seen.sight.clone());
    let lab = use_lab();
    let recording = use_answer((profile.clone(), lab.chip.clone()), |(profile, chip)| async move {
        let trace = profile.trace(&sight.outline, &chip).into_bytes();
        Some(Recording::import("Timeline".to_owned(), trace).await.map(Shared::new))
    });
    let dispatcher = view.dispatcher();
    use_effect_with(recording.clone(), move |recording| {
        if let Some(Ok(recording)) = recording.as_deref() {
            dispatcher.dispatch(cyclelab_profiler::Action::Show(Some(recording.clone())));
            dispatcher.dispatch(cyclelab_profiler::Action::Colour(Colouring::Operation));
        }
    });
    let placeholder = match recording.as_deref() {
        Some(Err(cause)) => ui::sentence(cause),
        _ => "Drawing the trace…".to_owned(),
    };
    // A chip is often thousands of times faster than a tab, and its row is then a sliver.
    let last_modelled =
        view.recording.as_ref().and_then(|it| it.trace.spans.iter().rfind(|span| span.track == 1));
    let zoom = last_modelled.map(|span| {
        let fit = cyclelab_profiler::Action::Move(Movement::Fit(0..span.end()));
        ui::button("Zoom to the modelled run", "link", view.click(fit))
    });
    html! {
        <ContextProvider<Inspection> context={view}>
            <section class="profiler boxed" aria-label="Profiler"><Profiler run_picker={None::<Html>} {placeholder} is_stale=false /></section>
            <p>{zoom}</p>
        </ContextProvider<Inspection>>
    }
}
