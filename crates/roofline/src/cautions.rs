//! Where a scenario's figures need care.

use cyclelab_source::words::{count, grouped};

use crate::Unit::{Bytes, BytesPerSecond};
use crate::{Part, Quantisation, Reach, Scenario, Serving};

pub(crate) fn cautions(scenario: &Scenario, serving: &Serving) -> Vec<String> {
    let cautions = [
        memory(scenario, serving),
        positions(scenario),
        node_size(scenario),
        no_link(scenario),
        uneven_heads(scenario),
        copied_cache(scenario),
        uneven_split(scenario),
        idle_chips(scenario),
        unused_experts(scenario),
        outdated_chip(scenario),
        window(scenario, serving),
        quantised_weights(scenario),
        quantised_kv(scenario),
    ];
    cautions.into_iter().flatten().chain(scenario.model.notes.iter().cloned()).collect()
}

fn memory(scenario: &Scenario, serving: &Serving) -> Option<String> {
    match serving.largest_batch.value as u64 {
        0 => Some(
            "This does not fit in memory. Use more chips, narrower types or a shorter context.".to_owned(),
        ),
        largest if u64::from(scenario.batch) > largest => {
            Some(format!("This batch does not fit in memory: the largest that does is {}.", grouped(largest)))
        }
        _ => None,
    }
}

fn positions(scenario: &Scenario) -> Option<String> {
    let positions = count(scenario.model.max_context().filter(|_| scenario.is_past_positions())?, "position");
    Some(format!("This model has only {positions}, and the context is {} tokens.", grouped(scenario.context)))
}

fn node_size(Scenario { chip, chips, .. }: &Scenario) -> Option<String> {
    let node_size = chip.node_size.filter(|node_size| chips > node_size)?;
    let node_size = grouped(node_size);
    Some(match chip.network.map(|network| BytesPerSecond.text(network)) {
        Some(network) => format!(
            "A node or pod has {node_size} of these chips. What passes between nodes takes the network, at {network} a chip."
        ),
        None => format!(
            "A node or pod has only {node_size} of these chips. Between nodes, all-reduces cross a network that is usually far slower than the link, and is not modelled."
        ),
    })
}

fn no_link(scenario @ Scenario { chip, chips, .. }: &Scenario) -> Option<String> {
    let missing = if scenario.tensor_chips() == *chips { "the all-reduces are" } else { "communication is" };
    (*chips > 1 && chip.link.is_none()).then(|| format!("The chip has no link, so {missing} left out."))
}

fn uneven_heads(scenario: &Scenario) -> Option<String> {
    let chips = scenario.tensor_chips();
    let (_, attention) = scenario.model.attentions().find(|(_, it)| !it.kv_heads.is_multiple_of(chips))?;
    Some(format!(
        "Attention and the KV cache split by head, and {chips} chips cannot share {} evenly. The figures take them to.",
        count(attention.kv_heads, "key-value head")
    ))
}

fn copied_cache(scenario: &Scenario) -> Option<String> {
    let chips = Some(scenario.tensor_chips()).filter(|&chips| chips > 1)?;
    let shared = scenario.model.parts.iter().rev().find_map(|it| match it.part {
        Part::LatentAttention(_) | Part::CompressedAttention(_) => Some("one cache"),
        Part::Indexer(_) => Some("the indexer's keys"),
        _ => None,
    })?;
    Some(format!(
        "All the heads share {shared}, so each of {chips} tensor-parallel chips holds and reads a whole copy. Expert and pipeline parallelism make no copies."
    ))
}

fn uneven_split(Scenario { model, chips, stages, expert_groups, .. }: &Scenario) -> Option<String> {
    let experts = model.experts().filter(|it| *expert_groups > 1 && !it.count.is_multiple_of(chips / stages));
    let uneven = [
        (!model.layers.is_multiple_of(*stages))
            .then(|| format!("{stages} stages cannot share {} evenly.", count(model.layers, "layer"))),
        experts
            .map(|it| format!("{} chips cannot share {} evenly.", chips / stages, count(it.count, "expert"))),
    ];
    let uneven = Vec::from_iter(uneven.into_iter().flatten());
    (!uneven.is_empty()).then(|| uneven.join(" ") + " The figures take them to.")
}

fn idle_chips(Scenario { batch, stages, expert_groups, .. }: &Scenario) -> Option<String> {
    let lanes = stages * expert_groups;
    (*batch < lanes).then(|| {
        format!("This split needs a batch of {} to keep every chip busy. A smaller one is taken to be no quicker.", grouped(lanes))
    })
}

fn unused_experts(Scenario { model, batch, stages, .. }: &Scenario) -> Option<String> {
    let experts = model.experts()?;
    let routed = u64::from(batch / stages).max(1) * u64::from(experts.active);
    (experts.count > 1 && routed < 2 * u64::from(experts.count)).then(|| {
        "The decode step reads every expert. So small a batch uses only some: the table of operations counts those."
            .to_owned()
    })
}

fn outdated_chip(Scenario { chip, .. }: &Scenario) -> Option<String> {
    chip.is_outdated().then(|| {
        format!(
            "These are the figures that the link was made with, and the {}'s memory or link has been corrected since. Choose the chip again for the present ones.",
            chip.name
        )
    })
}

fn window(Scenario { model, batch, context, .. }: &Scenario, serving: &Serving) -> Option<String> {
    let is_short =
        |reach| matches!(reach, Reach::Sliding(tokens) | Reach::Chunked(tokens) if *context > tokens);
    let short = || model.attentions().filter(|(_, it)| is_short(it.reach));
    let reach = short().next()?.1.reach;
    let layers: u64 = short().map(|(layers, _)| u64::from(layers)).sum();
    let keeps = match reach {
        Reach::Chunked(_) => "Chunked attention keeps at most",
        _ => "A sliding window keeps only the last",
    };
    let whole = f64::from(*batch) * f64::from(*context) * serving.kv_bytes_per_token.value;
    Some(format!(
        "{keeps} {} in {layers} of {}. A server that cached the whole context would need {}.",
        count(reach.tokens()?, "token"),
        count(model.layers, "layer"),
        Bytes.text(whole)
    ))
}

fn quantised_weights(scenario @ Scenario { model, weights, activations, .. }: &Scenario) -> Option<String> {
    let Quantisation { method, weights: stored, .. } = model.quantisation.as_ref()?;
    let chosen = weights.name();
    let consequence = match stored {
        None => format!(", to no one size that is modelled. The figures take its weights to be {chosen}."),
        Some(stored) if stored.bytes() != weights.bytes() => {
            format!(" to the size of {}, but the figures take its weights to be {chosen}.", stored.name())
        }
        Some(_) if let Some(others) = scenario.weights_outside_experts() => format!(
            ", so its routed experts are taken as {chosen} and its other weights as {}, with {} activations. Its scales are left out.",
            others.name(),
            activations.name()
        ),
        Some(_) => {
            let tables = if model.is_tied { 1.0 } else { 2.0 };
            let table_values = tables * f64::from(model.vocabulary) * f64::from(model.width);
            format!(
                ", so every weight is taken as {chosen}, with {} activations. Its scales are left out, and keeping the embeddings and head in 16 bits, as is usual, adds {}.",
                activations.name(),
                Bytes.text(table_values * (2.0 - weights.bytes()))
            )
        }
    };
    Some(format!("The checkpoint is quantised by `{method}`{consequence}"))
}

fn quantised_kv(Scenario { model, kv, .. }: &Scenario) -> Option<String> {
    let stored = model.quantised_kv().filter(|stored| stored.bytes() != kv.bytes())?.name();
    Some(format!(
        "The checkpoint quantises its KV cache to {stored}, but the figures take it to be {}.",
        kv.name()
    ))
}
