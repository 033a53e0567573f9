//! Layers that depart from the plain transformer's: experts, latent attention and windows.

use cyclelab_roofline::{Attention, Part, Scenario, Serving, Symbols, Term, Unit};

use super::{count, serve, setting, symbols};
use crate::dice::Dice;
use crate::{Drill, Step};

/// Each has one kind of expert layer, whose experts are gated MLPs with no biases.
const EXPERT_MODELS: [&str; 6] =
    ["Qwen3 30B-A3B", "Qwen3 235B-A22B", "DeepSeek V3", "Kimi K2", "GLM-4.5-Air", "MiniMax M2"];
const LARGE_CHIPS: [&str; 4] = ["H200", "B200", "B300", "GB200"];

/// The number of layers with experts, and the parameters of all the routed experts.
fn routed_experts(scenario: &Scenario, symbols: &Symbols) -> Option<[Term; 2]> {
    let (layers, experts) = scenario.model.parts.iter().find_map(|it| match it.part {
        Part::Experts(experts) => Some((it.layers, experts)),
        _ => None,
    })?;
    let layers = match layers == scenario.model.layers {
        true => symbols.layers.clone(),
        false => count("L_E", "layers with experts", layers),
    };
    let width = count("F_E", "width of an expert", experts.expert.width);
    let routed = 3.0 * &layers * &symbols.experts * &symbols.width * width;
    let routed = routed.named("P_routed", "parameters of the routed experts", Unit::Count);
    Some([layers, routed])
}

pub(crate) fn experts_used(dice: &mut Dice) -> Option<Drill> {
    let usual = dice.version.scenario(dice.pick(&EXPERT_MODELS), "H200");
    let scenario = Scenario { batch: dice.pick(&[16, 24, 32, 48, 64]), ..usual };
    let symbols = symbols(&scenario);
    let Symbols { parameters, experts, active_experts, batch, weight_size, .. } = &symbols;
    let [_, routed] = routed_experts(&scenario, &symbols)?;
    let rest = (parameters - &routed).named("P_rest", "parameters outside the routed experts", Unit::Count);
    let active = &rest + &routed * active_experts / experts;
    let active = active.named("P_active", "parameters that each token uses", Unit::Count);
    let used = experts * (1.0 - (1.0 - active_experts / experts).pow(batch));
    let used = used.named("E_used", "experts that a step uses, on average", Unit::Count);
    let read = (&rest + &routed * &used / experts) * weight_size;
    let read = read.named("read", "weights that are read", Unit::Bytes);
    // The step must use clearly fewer experts than there are, and clearly fewer than its tokens pick.
    let picks = batch.value * active_experts.value;
    (used.value < 0.82 * experts.value.min(picks)).then_some(())?;
    let steps = vec![
        Step::number("How many parameters are in the routed experts?", &routed)
            .slip(routed.value * 2.0 / 3.0, "A gated MLP has three matrices: gate, up and down."),
        Step::estimate("How many of the model's parameters does one token use?", &active).slip(
            parameters.value * active_experts.value / experts.value,
            "Only the routed experts are shared out. Every token uses the rest.",
        ),
        Step::number("How many of a layer's experts does a decode step use, on average?", &used)
            .slip(picks, "That counts an expert again for each token that picks it.")
            .slip(experts.value, "That is all of them. Each token misses an expert with chance 1 − k / E."),
        Step::number("So how many bytes of weights does the step read?", &read)
            .slip(active.value * weight_size.value, "That is one token's. Each token picks its own experts.")
            .lesson(
                "A few dozen tokens already read most of the model, though each multiplies by little of it.",
            ),
    ];
    let story = format!(
        "{} decodes a batch in bf16. Its experts are gated MLPs, and its router picks among them evenly.",
        scenario.model.name
    );
    Some(Drill::new(story, &[], steps))
}

pub(crate) fn expert_parallel(dice: &mut Dice) -> Option<Drill> {
    let usual = dice.version.scenario(dice.pick(&EXPERT_MODELS), dice.pick(&LARGE_CHIPS));
    let chips = dice.pick(&[4, 8]);
    let scenario =
        Scenario { chips, expert_groups: chips, batch: dice.pick(&[256, 512, 1024]), context: 512, ..usual };
    let (symbols, _) = serve(&scenario)?;
    let Symbols {
        parameters, chips, batch, width, active_experts, weight_size, activation_size, link, ..
    } = &symbols;
    let [layers, routed] = routed_experts(&scenario, &symbols)?;
    let held = (&routed / chips + parameters - &routed) * weight_size;
    let held = held.named("held", "weights on each chip", Unit::Bytes);
    let sent = activation_size * batch / chips * active_experts * width;
    let sent = sent.named("X_e", "tokens that each chip dispatches", Unit::Bytes);
    let time = 2.0 * &layers * (chips - 1.0) / chips * &sent / link.as_ref()?;
    let time = time.named("t_experts", "all-to-alls", Unit::Seconds);
    let steps = vec![
        Step::number("How many bytes of weights does each chip hold?", &held).slip(
            parameters.value * weight_size.value / chips.value,
            "Only the routed experts are shared out. Each chip has a copy of the rest.",
        ),
        Step::choice(
            "What passes between the chips in a layer with experts?",
            &["Nothing", "One all-reduce", "Two all-to-alls", "The experts' weights"],
            2,
        )
        .lesson("One takes each token to its experts, and the other brings the results back."),
        Step::number(
            "How many bytes of tokens does each chip dispatch in one such layer, to itself too?",
            &sent,
        )
        .slip(sent.value / active_experts.value, "Each token goes to each of its k experts.")
        .slip(sent.value * chips.value, "That is the whole batch's. Each chip has its share of the tokens."),
        Step::estimate("How long do a step's all-to-alls take? Leave out the latency of hops.", &time)
            .slip(time.value / 2.0, "A factor of 2: the results must come back.")
            .lesson("It grows with the batch and with k, but not with the number of experts."),
    ];
    let story = " It uses expert parallelism alone: each chip has its share of the routed experts, which are gated MLPs, and of the sequences.";
    Some(Drill::new(setting(&scenario) + story, &[], steps))
}

pub(crate) fn latent_cache(dice: &mut Dice) -> Option<Drill> {
    let usual = dice.version.scenario(dice.pick(&["DeepSeek V3", "Kimi K2"]), "H200");
    let batch = dice.pick(&[16, 32, 64, 128]);
    let scenario = Scenario { batch, context: dice.pick(&[8192, 32_768, 131_072]), ..usual };
    let latent = scenario.model.parts.iter().find_map(|it| match it.part {
        Part::LatentAttention(latent) => Some(latent),
        _ => None,
    })?;
    let symbols = symbols(&scenario);
    let Symbols { layers, heads, kv_size, .. } = &symbols;
    let Serving { kv_bytes_per_token: cached, kv_bytes, .. } = &Serving::new(&symbols);
    let head_values = latent.key_size + latent.rotary_size + latent.value_size;
    let head_values = count("H_kv", "values in a head's key and value together", head_values);
    let expanded = layers * heads * head_values * kv_size;
    let expanded = expanded.named("kv_heads", "cache for one token, by head", Unit::Bytes);
    let chips = count("n", "chips", dice.pick(&[4, 8]));
    let steps = vec![
        Step::number("How large is its cache for one token?", cached)
            .slip(2.0 * cached.value, "A factor of 2: one latent stands for both the keys and the values.")
            .slip(heads.value * cached.value, "The heads share the latent, and the rotary key too.")
            .slip(cached.value / layers.value, "That is one layer's."),
        Step::number("How large would that be if each head's key and value were cached?", &expanded)
            .lesson(format!("The latent is {} smaller.", Unit::Ratio.text(expanded.value / cached.value))),
        Step::number("How large is the latent cache for the whole batch, at full length?", kv_bytes)
            .slip(kv_bytes.value / symbols.batch.value, "That is one sequence's."),
        Step::choice(
            "Tensor parallelism splits the heads over `n` chips. How much of that cache does each chip need?",
            &["One part in n", "All of it", "None: one chip keeps it"],
            1,
        )
        .lesson("Every head reads the same latent. So such models are served with each chip taking its own sequences."),
    ];
    let story = format!(
        "{} has latent attention. Each layer caches one latent and one rotary key for a token, in bf16, and makes every head's key and value from them.",
        scenario.model.name
    );
    Some(Drill::new(story, &[&chips], steps))
}

pub(crate) fn window_cache(dice: &mut Dice) -> Option<Drill> {
    let model = dice.pick(&["Gemma 2 9B", "Gemma 3 27B", "gpt-oss 20B", "gpt-oss 120B", "Llama 4 Scout"]);
    let usual = dice.version.scenario(model, "H100");
    let scenario = Scenario { context: dice.pick(&[8192, 16_384, 32_768, 65_536, 131_072]), ..usual };
    let is_local = |(_, attention): &(u32, Attention)| attention.reach.tokens().is_some();
    let (local_layers, attention) = scenario.model.attentions().find(is_local)?;
    let window = attention.reach.tokens()?;
    (window < scenario.context && !scenario.is_past_positions()).then_some(())?;
    let symbols = symbols(&scenario);
    let Symbols { layers, heads, kv_heads, head_size, kv_size, context, .. } = &symbols;
    let local_layers = &count("L_S", "local layers", local_layers);
    let window = &count("S", "most tokens that a local layer keeps", window);
    let entry =
        (2.0 * kv_heads * head_size * kv_size).named("kv", "cache for one token in one layer", Unit::Bytes);
    let local = (local_layers * window * &entry).named("KV_local", "cache of the local layers", Unit::Bytes);
    let whole = &local + (layers - local_layers) * context * &entry;
    let whole = whole.named("KV", "cache of the sequence", Unit::Bytes);
    let unwindowed = layers * context * &entry;
    let limit = Unit::Ratio.text(layers.value / (layers.value - local_layers.value));
    let saving = (&unwindowed / &whole).named("gain", "saving", Unit::Ratio);
    let steps = vec![
        Step::number("How large is the cache for one token in one layer?", &entry).slip(
            entry.value * heads.value / kv_heads.value,
            "That uses the query heads. Only the key-value heads are cached.",
        ),
        Step::number("How much do all the local layers keep of one sequence?", &local)
            .slip(local.value * context.value / window.value, "A local layer keeps only S tokens."),
        Step::number("How large is the whole sequence's cache?", &whole)
            .slip(unwindowed.value, "That keeps every token in every layer.")
            .slip(layers.value * window.value * entry.value, "The other layers keep every token."),
        Step::number("How many times larger would it be if every layer kept every token?", &saving).lesson(
            format!(
                "However long the sequence, that stays under {limit}: the full layers' cache goes on growing."
            ),
        ),
    ];
    let story = format!(
        "{model} keeps its KV cache in bf16. Its local layers attend to a window or chunk of recent tokens, and the rest to every token."
    );
    Some(Drill::new(story, &[heads], steps))
}
