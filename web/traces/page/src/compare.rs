//! The tab that sets two traces side by side.

use cyclelab_roofline::Unit::Seconds;
use cyclelab_torch_trace::{Assumptions, Comparison, parse_compile_time};
use cyclelab_ui::{self as ui, Field, Shared};
use yew::prelude::*;

use crate::state::{Action, Page};
use crate::table::Figures;

/// What the tab needs.
#[derive(Properties, PartialEq)]
pub struct Props {
    /// The page's store.
    pub page: Page,
    /// Opens the file picker.
    pub pick: Callback<MouseEvent>,
}

/// The trace on show against the one that was shown before it.
#[component]
pub fn Compare(Props { page, pick }: &Props) -> Html {
    let complaint = use_state_eq(|| None::<String>);
    let pair = page.other().zip(page.shown());
    let reports = pair.map(|(other, shown)| (other.report.clone(), shown.report.clone()));
    let compared = use_memo((reports, page.assumptions), |(reports, assumptions)| {
        let comparison =
            reports.as_ref().map(|(other, shown)| Comparison::new(other, shown, *assumptions))?;
        Some((Shared::new(comparison.table()), comparison))
    });
    let (Some((other, shown)), Some((table, comparison))) = (pair, &*compared) else {
        return html! {
            <div class="empty">
                <p>{ui::prose("Open a second trace of the same model, such as one under `torch.compile`, to compare them by operator.")}</p>
                <p>{ui::button("Open another trace…", "", pick.clone())}</p>
            </div>
        };
    };

    let (before, after) = if comparison.is_swapped { (shown, other) } else { (other, shown) };
    let others =
        page.traces.iter().filter(|it| it.name != shown.name).map(|it| (it.name.clone(), it.name.clone()));
    let commit = |read: fn(&str, Assumptions) -> Result<Assumptions, String>| {
        let (page, complaint) = (page.clone(), complaint.setter());
        Callback::from(move |typed: String| {
            let read = read(typed.trim(), page.assumptions);
            complaint.set(read.as_ref().err().cloned());
            read.into_iter().for_each(|assumptions| page.dispatch(Action::Assume(assumptions)));
        })
    };
    let Assumptions { calls, compile_time } = page.assumptions;
    let recorded = comparison.compile_time.map_or("unknown".to_owned(), |time| Seconds.text(time));
    let caption = format!("One call of the model. Before is {}, and after is {}.", before.name, after.name)
        .replace('`', "'");
    html! {
        <>
            <p class="conclusion">{comparison.conclusion()}</p>
            <div class="controls assumptions">
                <label><span class="muted">{"Against"}</span>{ui::select("Against", others.collect(), &other.name, page.on(Action::CompareWith))}</label>
                <label>
                    <span class="muted">{"Compiling took"}</span>
                    <Field class="short" label="Compiling took" value={compile_time.map(|time| Seconds.text(time)).unwrap_or_default()} placeholder={recorded} on_commit={commit(with_compile_time)} />
                </label>
                if before.report.steps.is_none() || after.report.steps.is_none() {
                    <label>
                        <span class="muted">{"Calls in a trace"}</span>
                        <Field class="short" label="Calls in a trace" value={calls.map(|calls| calls.to_string()).unwrap_or_default()} placeholder="1" on_commit={commit(with_calls)} />
                    </label>
                }
            </div>
            {complaint.as_deref().map(ui::failure)}
            {for comparison.notes.iter().map(|note| ui::note(note))}
            <Figures trace={shown.clone()} table={table.clone()} {caption} sorted_by={table.columns.len() - 1} />
        </>
    }
}

fn with_compile_time(typed: &str, assumptions: Assumptions) -> Result<Assumptions, String> {
    let compile_time = (!typed.is_empty()).then(|| parse_compile_time(typed)).transpose()?;
    Ok(Assumptions { compile_time, ..assumptions })
}

fn with_calls(typed: &str, assumptions: Assumptions) -> Result<Assumptions, String> {
    let read =
        || typed.parse().ok().filter(|&calls| calls > 0).ok_or("the calls must be a whole number, from 1 up");
    Ok(Assumptions { calls: (!typed.is_empty()).then(read).transpose()?, ..assumptions })
}
