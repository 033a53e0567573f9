//! What a step reads and computes for each kind of part, against examples that were worked by hand.

use cyclelab_roofline::{DType, Model, Phase, Report, Scenario, Serving, Symbols};

fn serve(model: &str, context: u32) -> Serving {
    Serving::of(&Scenario { context, ..Scenario::of(model, "H100") })
}

#[test]
fn the_library_has_the_sizes_that_its_models_are_known_by() {
    // The parameters, and those that a token uses, in billions.
    for (model, known) in [
        ("Qwen3 30B-A3B", [30.5, 3.3]),
        ("Qwen3 235B-A22B", [235.0, 22.0]),
        ("DeepSeek V3", [671.0, 37.0]),
        ("Kimi K2", [1030.0, 32.6]),
        ("Llama 4 Scout", [109.0, 17.0]),
        ("Nemotron-H 8B", [8.1, 8.1]),
    ] {
        let Symbols { parameters, active_parameters, .. } = Symbols::new(&Scenario::of(model, "H100"));
        for (term, known) in [parameters, active_parameters].iter().zip(known) {
            assert!((term.value / 1e9 / known - 1.0).abs() < 0.02, "{model}: {}", term.text());
        }
    }
}

#[test]
fn sparse_attention_keeps_every_token_but_reads_only_its_picks_and_the_indexers_keys() {
    let serving = serve("DeepSeek V3.2", 100_000);
    assert_eq!(serving.kv_bytes.value, 61.0 * 100_000.0 * (576.0 + 128.0) * 2.0);
    assert_eq!(serving.cache_traffic.unwrap().value, 61.0 * (2048.0 * 576.0 + 100_000.0 * 128.0) * 2.0);
}

#[test]
fn latent_attention_decodes_on_the_latent_and_prefills_on_the_heads() {
    let pairs = 61.0 * 128.0 * 4096.0;
    let symbols = Symbols::new(&Scenario::of("DeepSeek V3", "H100"));
    let flops =
        |phase| symbols.operations(phase).iter().find(|it| it.0 == "Attention").unwrap().1.flops.value;
    assert_eq!(flops(Phase::Decode), 2.0 * pairs * (576.0 + 512.0));
    assert_eq!(flops(Phase::Prefill), 2.0 * pairs * 4096.0 * (192.0 + 128.0));
}

#[test]
fn a_state_does_not_grow_and_each_step_reads_and_writes_it() {
    // 36 layers have 32 heads of 128 by 128 in fp32, and the last 4 inputs of 8,192 channels in bf16.
    let state = 36.0 * (32.0 * 128.0 * 128.0 * 4.0 + 4.0 * 8192.0 * 2.0);
    for context in [16, 100_000] {
        let serving = serve("Qwen3-Next 80B-A3B", context);
        let cache = f64::from(context) * 12.0 * 2.0 * 2.0 * 256.0 * 2.0;
        assert_eq!([serving.state_bytes.unwrap().value, serving.kv_bytes.value], [state, cache]);
        assert_eq!(serving.cache_traffic.unwrap().value, cache + 2.0 * state);
    }
}

#[test]
fn one_token_reads_just_the_active_parameters() {
    let scenario = Scenario::of("Qwen3 30B-A3B", "H100");
    let Report { symbols, serving, .. } = Report::new(&scenario).unwrap();
    let bytes = 2.0 * symbols.active_parameters.value + serving.kv_bytes.value;
    assert!((serving.routed_decode_step.unwrap().value * 3350e9 / bytes - 1.0).abs() < 1e-9);
}

/// The operations and the count of parameters are summed apart, so each checks the other.
#[test]
fn the_matmuls_of_a_step_multiply_by_each_active_weight_once() {
    const UNWEIGHTED: [&str; 7] = [
        "Embedding",
        "Norms",
        "Residual adds",
        "Attention",
        "Indexer's scores",
        "Linear attention",
        "Mamba's scan",
    ];
    for name in Model::names() {
        let scenario = Scenario::of(name, "H100");
        let Model { vocabulary, width, is_tied, is_decoder, .. } = scenario.model;
        let symbols = Symbols::new(&scenario);
        let operations = symbols.operations(Phase::Decode);
        let flops: f64 =
            operations.iter().filter(|it| !UNWEIGHTED.contains(&it.0)).map(|it| it.1.flops.value).sum();
        let looked_up = if is_tied && is_decoder { 0.0 } else { f64::from(vocabulary) * f64::from(width) };
        let share = flops / 2.0 / (symbols.active_parameters.value - looked_up);
        assert!((0.985..=1.0).contains(&share), "{name}: {share}");
    }
}

#[test]
fn a_checkpoint_whose_experts_alone_are_quantised_keeps_the_rest_wide() {
    let routed = 36.0 * 128.0 * (3.0 * 2880.0 * 2880.0 + 3.0 * 2880.0);
    let scenario = Scenario::of("gpt-oss 120B", "H100");
    assert_eq!(scenario.weights, DType::Fp4);
    let weights = Serving::of(&scenario).weight_bytes;
    assert_eq!(weights.value, 0.5 * routed + 2.0 * (116_829_156_672.0 - routed));
    let narrowed = Serving::of(&Scenario { weights: DType::Fp8, ..scenario });
    assert_eq!(narrowed.weight_bytes.value, 116_829_156_672.0);
}

#[test]
fn fp4_runs_at_its_own_peak_where_a_chip_has_one() {
    let on = |chip| Report::new(&Scenario { activations: DType::Fp4, ..Scenario::of("Llama 3 8B", chip) });
    assert_eq!(on("B200").unwrap().ridge.value, 9000e12 / 8000e9);
    assert!(on("H100").err().unwrap().contains("no peak for fp4"));
}
