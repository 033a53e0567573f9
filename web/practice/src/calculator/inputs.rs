//! The controls for a scenario.

use cyclelab_platform::files::chosen_files;
use cyclelab_roofline::{Chip, DType, Model, Scenario, Unit, read_price, read_quantity};
use cyclelab_source::words::{count, grouped};
use cyclelab_ui::{self as ui, Field};
use js_sys::Promise;
use web_sys::HtmlElement;
use yew::prelude::*;

use crate::slider::Slider;

/// The numbers of chips that are offered: powers of two, and the sizes of nodes that are not.
const CHIP_COUNTS: [u32; 12] = [1, 2, 4, 8, 12, 16, 32, 64, 72, 128, 144, 256];

#[derive(Properties, PartialEq)]
pub struct Props {
    pub scenario: Scenario,
    pub on_change: Callback<Result<Scenario, String>>,
    pub on_files: Callback<Promise>,
}

fn labelled(label: &str, control: Html) -> Html {
    html! { <label><span>{label}</span>{control}</label> }
}

/// `chosen` is added if it is not among the names.
fn choice(label: &'static str, names: Vec<&str>, chosen: &str, on_choose: Callback<String>) -> Html {
    let own = Some(chosen).filter(|chosen| !names.contains(chosen));
    let options = own.into_iter().chain(names).map(|name| (name.to_owned(), name.to_owned()));
    labelled(label, ui::select(label, options.collect(), chosen, on_choose))
}

impl Props {
    /// A handler that edits a copy of the scenario.
    fn edit<T: 'static>(
        &self,
        edit: impl Fn(&mut Scenario, T) -> Result<(), String> + 'static,
    ) -> Callback<T> {
        let scenario = self.scenario.clone();
        self.on_change.reform(move |value| {
            let mut edited = scenario.clone();
            edit(&mut edited, value).map(|()| edited)
        })
    }

    fn set<T: 'static>(&self, set: impl Fn(&mut Scenario, T) + 'static) -> Callback<T> {
        self.edit(move |scenario, value| {
            set(scenario, value);
            Ok(())
        })
    }

    /// An empty field gives `None`.
    fn quantity(
        &self,
        label: &'static str,
        value: Option<f64>,
        unit: Unit,
        set: fn(&mut Scenario, Option<f64>) -> Option<()>,
    ) -> Html {
        let on_commit = self.edit(move |scenario, typed: String| {
            let value = match typed.trim() {
                "" => Ok(None),
                typed if unit == Unit::Dollars => read_price(typed).map(Some),
                typed => read_quantity(typed, unit).map(Some),
            };
            let value = value.map_err(|cause| format!("{label} stays as it was: {cause}"))?;
            set(scenario, value).ok_or_else(|| format!("{label} needs {}", unit.noun()))
        });
        labelled(
            label,
            html! { <Field {label} value={value.map(|value| unit.text(value)).unwrap_or_default()} placeholder="not known" {on_commit} /> },
        )
    }

    fn number(
        &self,
        label: &'static str,
        offered: Vec<u32>,
        chosen: u32,
        set: fn(&mut Scenario, u32),
    ) -> Html {
        let names = Vec::from_iter(offered.iter().map(u32::to_string));
        let on_choose = self.set(move |scenario, name: String| set(scenario, name.parse().unwrap_or(1)));
        choice(label, names.iter().map(String::as_str).collect(), &chosen.to_string(), on_choose)
    }

    /// The choices of how the chips share the model. Tensor parallelism takes what the other two leave.
    fn split(&self) -> Html {
        let Scenario { model, chips, stages, expert_groups, .. } = &self.scenario;
        let divisors = |whole: u32, most: u32| {
            Vec::from_iter((1..=whole.min(most)).filter(|&it| whole.is_multiple_of(it)))
        };
        let experts = model.experts().map(|experts| {
            let offered = divisors(chips / stages, experts.count);
            self.number("Expert groups", offered, *expert_groups, |it, groups| it.expert_groups = groups)
        });
        html! {
            <div class="fields">
                {self.number("Pipeline stages", divisors(chips / expert_groups, model.layers), *stages, |it, stages| it.stages = stages)}
                {experts}
                {labelled("Tensor split", html! { <output>{count(self.scenario.tensor_chips(), "chip")}</output> })}
            </div>
        }
    }

    fn dtype(&self, label: &'static str, chosen: DType, set: fn(&mut Scenario, DType)) -> Html {
        let on_choose =
            self.edit(move |scenario, name: String| name.parse().map(|dtype| set(scenario, dtype)));
        choice(label, DType::ALL.map(DType::name).into(), chosen.name(), on_choose)
    }
}

fn changed(scenario: &mut Scenario) -> &mut Chip {
    scenario.chip.mark_changed();
    &mut scenario.chip
}

/// What the model's layers are made of, a part to a line.
fn parts(model: &Model) -> Html {
    let line = |(layers, part): (u32, String)| html! { <li><span>{layers}{" ×"}</span>{" "}<span>{part}</span></li> };
    html! { <ul class="parts" aria-label="Parts of the layers">{for model.describe_parts().map(line)}</ul> }
}

fn set_node_size(scenario: &mut Scenario, chips: Option<f64>) -> Option<()> {
    chips
        .is_none_or(|chips| chips.fract() == 0.0)
        .then(|| changed(scenario).node_size = chips.map(|it| it as u32))
}

#[component]
pub fn Inputs(props: &Props) -> Html {
    let (Scenario { model, chip, .. }, scenario, picker) = (&props.scenario, &props.scenario, use_node_ref());
    // On a phone these would come between the sliders and their results.
    let is_wide = use_memo((), |()| gloo::utils::body().client_width() > 860);
    let on_model = props.edit(|it, name: String| Model::find(&name).map(|model| *it = it.with_model(model)));
    let on_chip = props.edit(|it, name: String| Chip::find(&name).map(|chip| *it = it.with_chip(chip)));
    let on_activations = props.edit(|it, name: String| name.parse().map(|dtype| it.activations = dtype));
    let pick = {
        let picker = picker.clone();
        Callback::from(move |_| _ = picker.cast::<HtmlElement>().map(|picker| picker.click()))
    };
    let peak = |dtype: DType, label, set| {
        props.quantity(label, chip.peaks.get(&dtype).copied(), Unit::FlopsPerSecond, set)
    };
    fn set_peak(scenario: &mut Scenario, dtypes: &[DType], peak: Option<f64>) -> Option<()> {
        let peaks = &mut changed(scenario).peaks;
        peaks.retain(|dtype, _| !dtypes.contains(dtype));
        peaks.extend(peak.iter().flat_map(|&peak| dtypes.iter().map(move |&dtype| (dtype, peak))));
        Some(())
    }
    let half = chip.half_type();
    // Under its own name, an old link's chip would keep the library's from being chosen.
    let chip_name = if chip.is_outdated() { format!("{}, as linked", chip.name) } else { chip.name.clone() };
    // Likewise a model that has been given the name of one of the library's.
    let is_namesake = Model::find(&model.name).is_ok_and(|listed| listed != *model);
    let model_name = if is_namesake { format!("{}, your own", model.name) } else { model.name.clone() };
    let on_name = props.edit(|it, name: String| {
        it.model.rename(&name).map_err(|cause| format!("Name stays as it was: {cause}"))
    });
    html! {
        <>
            <div class="fields pairs">
                {choice("Model", Model::names().collect(), &model_name, on_model)}
                {labelled("Name", html! { <Field label="Name" value={model.name.clone()} on_commit={on_name} /> })}
            </div>
            <p class="muted">
                {ui::button("Open a config.json", "link", pick)}{", or drop one here."}
            </p>
            <div class="shape">
                <span>{format!("{}, {} wide", count(model.layers, "layer"), grouped(model.width))}</span>
                {parts(model)}
            </div>
            <input ref={picker} type="file" hidden=true aria-label="Open a config.json" onchange={props.on_files.reform(|event: Event| chosen_files(&event.target_unchecked_into()))} />
            <div class="fields hardware">
                {choice("Chip", Chip::names().collect(), &chip_name, on_chip)}
                {props.number("Chips", CHIP_COUNTS.into(), scenario.chips, |it, chips| *it = it.with_chips(chips))}
                {props.quantity("Price a chip-hour", scenario.price, Unit::Dollars, |it, price| { it.price = price; Some(()) })}
            </div>
            if scenario.chips > 1 { {props.split()} }
            <Slider label="Batch" value={scenario.batch} least=1 most=4096 on_change={props.set(|it, batch| it.batch = batch)} on_mistake={props.on_change.reform(Err)} />
            <Slider label="Context" value={scenario.context} least=16 most=1_048_576 on_change={props.set(|it, context| it.context = context)} on_mistake={props.on_change.reform(Err)} />
            <div class="fields">
                {props.dtype("Weights", scenario.weights, |it, dtype| it.weights = dtype)}
                {choice("Activations", chip.peaks.keys().map(|dtype| dtype.name()).collect(), scenario.activations.name(), on_activations)}
                {props.dtype("KV cache", scenario.kv, |it, dtype| it.kv = dtype)}
            </div>
            <div class="fields">
                {props.quantity("Latency limit", Some(scenario.latency_limit), Unit::Seconds, |it, value| value.map(|value| it.latency_limit = value))}
                {props.quantity("Compile time", Some(scenario.compile_time), Unit::Seconds, |it, value| value.map(|value| it.compile_time = value))}
                {props.quantity("Eager step", scenario.eager_step, Unit::Seconds, |it, value| { it.eager_step = value; Some(()) })}
            </div>
            <div class="controls"><label>
                <input type="checkbox" checked={scenario.stores_scores} onchange={props.set(|it, _| it.stores_scores = !it.stores_scores)} />
                {"Attention stores its scores"}
            </label></div>
            <details open={*is_wide}><summary>{"The chip’s figures"}<span class="muted">{"or type in your own"}</span></summary>
            <div class="fields pairs">
                {props.quantity("Memory", Some(chip.memory), Unit::Bytes, |it, value| value.map(|value| changed(it).memory = value))}
                {props.quantity("Bandwidth", Some(chip.bandwidth), Unit::BytesPerSecond, |it, value| value.map(|value| changed(it).bandwidth = value))}
                {peak(half, "16-bit peak", |it, peak| set_peak(it, &[DType::Bf16, DType::Fp16], peak))}
                {peak(DType::Fp32, "fp32 peak", |it, peak| set_peak(it, &[DType::Fp32], peak))}
                {peak(DType::Fp8, "fp8 peak", |it, peak| set_peak(it, &[DType::Fp8], peak))}
                {peak(DType::Int8, "int8 peak", |it, peak| set_peak(it, &[DType::Int8], peak))}
                {peak(DType::Fp4, "fp4 peak", |it, peak| set_peak(it, &[DType::Fp4], peak))}
                {props.quantity("Link, one way", chip.link_among(scenario.chips), Unit::BytesPerSecond, |it, link| { changed(it).set_link(link); Some(()) })}
                {props.quantity("Chips in a node", chip.node_size.map(f64::from), Unit::Count, set_node_size)}
                {props.quantity("Network, each chip", chip.network, Unit::BytesPerSecond, |it, network| { changed(it).network = network; Some(()) })}
            </div></details>
        </>
    }
}
