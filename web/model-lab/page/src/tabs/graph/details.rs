//! The pane beside the graph: the selected operation, or else the whole model.

use cyclelab_graph::{Family, Operation, Outline, Port};
use cyclelab_roofline::Unit::{Bytes, Flops, FlopsPerByte};
use cyclelab_source::words::grouped;
use cyclelab_ui as ui;
use yew::prelude::*;

use super::canvas::family_class;
use super::{Action, Viewing, select};
use crate::state::Lab;

fn facts(facts: impl IntoIterator<Item = (impl Into<Html>, String)>) -> Html {
    html! { <dl class="facts">{for facts.into_iter().map(|(name, value)| html! { <><dt>{name.into()}</dt><dd>{value}</dd></> })}</dl> }
}

fn ports(title: &str, ports: &[Port], link: impl Fn(&Port) -> Option<Callback<MouseEvent>>) -> Html {
    let port = |port: &Port| {
        html! {
            <li>
                {link(port).map_or_else(|| html! { <span>{&port.name}</span> }, |go| ui::button(&port.name, "link", go))}
                <code class="muted">{&port.element}{" "}{&port.shape}{if port.is_constant { ", constant" } else { "" }}</code>
            </li>
        }
    };
    html! { if !ports.is_empty() { {ui::heading(title)}<ul class="ports">{for ports.iter().take(64).map(port)}</ul> } }
}

fn sizes(outline: &Outline) -> Html {
    let assumed = outline.dims.iter().filter(|dim| dim.is_assumed());
    let assumed = Vec::from_iter(assumed.map(|dim| format!("`{}` is {}", dim.name, dim.size)));
    html! { if !assumed.is_empty() { {ui::note(&format!("Costs assume that {}. Bind other sizes at the top.", assumed.join(" and ")))} } }
}

pub(super) fn details(lab: &Lab, view: &Viewing, outline: &Outline) -> Html {
    match view.selected.and_then(|at| outline.operations.get(at)) {
        Some(operation) => selected(lab, view, outline, operation),
        None => whole(lab, outline),
    }
}

fn whole(lab: &Lab, outline: &Outline) -> Html {
    let totals = [
        ("Parameters", grouped(outline.parameters)),
        ("Weights", Bytes.text(outline.weight_bytes as f64)),
        ("A run", outline.flops_text()),
        ("Of that, products", Flops.text(outline.product_flops() as f64)),
        (if outline.is_fx { "Calls" } else { "Operations" }, grouped(outline.operations.len())),
        (if outline.is_fx { "ONNX opset" } else { "Opset" }, outline.opset.to_string()),
    ];
    let ranges = Vec::from_iter(
        outline.dims.iter().filter_map(|dim| Some((dim.name.clone(), dim.range?.to_string()))),
    );
    let is_there = |family: &Family| {
        !family_class(*family).is_empty() && outline.operations.iter().any(|it| it.family == *family)
    };
    let key = |family: Family| html! { <span><span class={classes!("swatch", family_class(family))} />{family.name()}</span> };
    html! {
        <>
            <h2>{"The whole model"}</h2>
            {facts(totals)}
            {sizes(outline)}
            {outline.uncosted().map(|note| ui::note(&note))}
            if !ranges.is_empty() { {ui::heading("Dynamic sizes")}{facts(ranges)} }
            {ports("Inputs", &outline.inputs, |_| None)}
            {ports("Outputs", &outline.outputs, |_| None)}
            {ui::heading("Reading it")}
            {ui::note("Select an operation to see what it does and costs. A stacked box is a folded block: select it to open it.")}
            if lab.current().is_some_and(|kept| kept.version.outcome.is_some()) { {ui::note("`+` marks what the last step added, and `~` what it changed.")} }
            <div class="legend">{for Family::ALL.into_iter().filter(is_there).map(key)}</div>
        </>
    }
}

fn selected(lab: &Lab, view: &Viewing, outline: &Outline, operation: &Operation) -> Html {
    let mut figures = vec![("Parameters", grouped(operation.parameters))];
    if let Some(cost) = operation.cost {
        let [flops, bytes, bound, time] = cost.cells(&lab.chip);
        let modelled =
            if cost.bytes == 0 { bound } else { format!("{time} on {}, {bound}-bound", lab.chip.name) };
        figures.extend([
            ("Arithmetic", flops),
            ("Moves", bytes),
            ("Intensity", FlopsPerByte.text(cost.intensity())),
            ("Modelled", modelled),
        ]);
    }
    let call = operation.call.as_ref();
    if operation.parts.len() > usize::from(call.is_none()) {
        figures.push((if call.is_some() { "As ONNX" } else { "In the file" }, operation.parts.join(", ")));
    }
    let module = call.and_then(|call| call.module.as_ref());
    figures.extend(module.map(|module| ("Module", format!("{} ({})", module.path, module.class))));
    let neighbour = |side: fn(&Operation) -> &Vec<Port>| {
        move |port: &Port| {
            let has_port = |it: &Operation| side(it).iter().any(|other| other.name == port.name);
            let at = outline.operations.iter().position(|it| !it.is_constant && has_port(it))?;
            Some(view.click(select(outline, at)))
        }
    };
    html! {
        <>
            <div class="controls"><h2>{&operation.op}</h2><span class="spacer" />{ui::sign_button("×", "Show the whole model", view.click(Action::Select(None, Vec::new())))}</div>
            <code class="muted">{&operation.name}</code>
            <p>{operation.explanation()}</p>
            {facts(figures)}
            {operation.why_uncosted().map_or_else(|| sizes(outline), ui::note)}
            if let Some(source) = call.and_then(|call| call.source.as_ref()) {
                {ui::heading("Source")}
                <ul class="ports"><li><span>{source.to_string()}</span><code class="muted">{&source.code}</code></li></ul>
            }
            {ports("Inputs", &operation.inputs, neighbour(|it| &it.outputs))}
            {ports("Outputs", &operation.outputs, neighbour(|it| &it.inputs))}
            if !operation.attributes.is_empty() { {ui::heading(if call.is_some() { "Arguments" } else { "Attributes" })}{facts(operation.attributes.clone())} }
        </>
    }
}
