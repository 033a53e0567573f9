//! Nothing in a config that changes the figures is passed over: it is followed, or a caution names it.

use cyclelab_roofline::DType::{Bf16, Fp4, Fp8, Int4, Int8};
use cyclelab_roofline::{Chip, Model, Phase, Report, Scenario};

/// The sizes of a model with 32 layers and 64 heads, which each cache 512 bytes a token in bf16.
const SIZES: &str = r#""hidden_size": 8192, "intermediate_size": 256, "num_hidden_layers": 32,
  "num_attention_heads": 64, "vocab_size": 1000, "max_position_embeddings": 32768"#;

fn read(text: &str) -> Result<Scenario, String> {
    Ok(Scenario::new(Model::from_config("config.json", text.into())?, Chip::find("H100")?))
}

fn config(model_type: &str, fields: &str) -> Result<Scenario, String> {
    let own = match model_type {
        "mixtral" => r#""num_local_experts": 1, "num_experts_per_tok": 1,"#,
        "bert" => r#""type_vocab_size": 2,"#,
        _ => "",
    };
    read(&format!(r#"{{"model_type": "{model_type}", {SIZES}, {own} {fields}}}"#))
}

fn kv_heads(scenario: &Scenario) -> u32 {
    scenario.model.attentions().next().unwrap().1.kv_heads
}

fn cautions(scenario: &Scenario) -> String {
    Report::new(scenario).unwrap().cautions.join("\n")
}

#[test]
fn published_models_have_their_known_sizes() {
    let cases = [
        (include_str!("configs/qwen3-32b-fp8.json"), 32_762_123_264.0, 1.0, 262_144.0, "`fp8`"),
        (include_str!("configs/qwen3-32b-awq.json"), 32_762_123_264.0, 0.5, 262_144.0, "`awq`"),
        (include_str!("configs/mistral-7b-v0.1.json"), 7_241_732_096.0, 2.0, 131_072.0, "last 4,096 tokens"),
        (include_str!("configs/mistral-no-kv-heads.json"), 7_241_732_096.0, 2.0, 131_072.0, "so it is 8"),
        (include_str!("configs/qwen3-0.6b-no-head-dim.json"), 596_049_920.0, 2.0, 114_688.0, "so it is 128"),
    ];
    for (text, parameters, weight_size, cached, caution) in cases {
        let scenario = Scenario { context: 32_768, ..read(text).unwrap() };
        let Report { symbols, serving, .. } = Report::new(&scenario).unwrap();
        assert_eq!(
            [symbols.parameters.value, serving.weight_bytes.value, serving.kv_bytes_per_token.value],
            [parameters, parameters * weight_size, cached]
        );
        assert!(cautions(&scenario).contains(caution), "{}", cautions(&scenario));
    }
}

#[test]
fn each_family_has_its_own_default_heads_and_a_null_is_not_a_default() {
    for (model_type, missing) in [("llama", 64), ("mistral", 8), ("mixtral", 8), ("qwen2", 32), ("qwen3", 32)]
    {
        assert_eq!(kv_heads(&config(model_type, "").unwrap()), missing, "{model_type}");
        assert_eq!(kv_heads(&config(model_type, r#""num_key_value_heads": null"#).unwrap()), 64);
    }
    let uneven = config("qwen2", r#""num_attention_heads": 16"#).unwrap();
    assert!(kv_heads(&uneven) == 16 && cautions(&uneven).contains("cannot share the default of 32"));
}

#[test]
fn each_family_takes_its_window_as_transformers_does() {
    let alternating = format!(r#""layer_types": {:?}"#, ["sliding_attention", "full_attention"].repeat(16));
    let cases = [
        ("mistral", "", Some((4096, 32))),
        ("mistral", r#""sliding_window": null"#, None),
        ("mistral", &alternating, Some((4096, 16))),
        ("mixtral", "", None),
        ("mixtral", r#""sliding_window": 512"#, Some((512, 32))),
        ("qwen2", r#""sliding_window": 512, "max_window_layers": 2"#, None),
        ("qwen2", r#""use_sliding_window": true"#, Some((4096, 4))),
        ("qwen2", r#""use_sliding_window": true, "max_window_layers": 70"#, None),
        (
            "qwen3",
            r#""use_sliding_window": true, "sliding_window": 512, "max_window_layers": 0"#,
            Some((512, 32)),
        ),
    ];
    for (model_type, fields, window) in cases {
        let model = config(model_type, fields).unwrap().model;
        let found = model.attentions().find_map(|(layers, it)| Some((it.reach.tokens()?, layers)));
        assert_eq!(found, window, "{model_type}: {fields}");
    }
    let error = config("mistral", r#""layer_types": ["full_attention"]"#).unwrap_err();
    assert!(error.contains("`layer_types` lists 1 layer, but there are 32"), "{error}");
}

#[test]
fn past_its_window_a_layer_costs_what_it_does_at_the_window() {
    let usual = Scenario { batch: 4, ..read(include_str!("configs/mistral-7b-v0.1.json")).unwrap() };
    let figures = |context, stores_scores| {
        let Report { serving, symbols, .. } =
            Report::new(&Scenario { context, stores_scores, ..usual.clone() }).unwrap();
        let decode = symbols.pass_time(Phase::Decode);
        [serving.kv_bytes, serving.step, serving.largest_batch, serving.batch_within_limit, decode]
            .map(|it| it.value)
    };
    assert_eq!(figures(32_768, false), figures(4096, false));
    assert_eq!(figures(32_768, true), figures(4096, true));
    assert_eq!([figures(32_768, false)[0], figures(1024, false)[0]], [2_147_483_648.0, 536_870_912.0]);

    let mixed = config("qwen2", r#""use_sliding_window": true, "max_window_layers": 21"#).unwrap();
    let cache = Report::new(&Scenario { context: 10_001, ..mixed }).unwrap().serving.kv_bytes.value;
    assert_eq!(cache, (21.0 * 10_001.0 + 11.0 * 4096.0) * 32.0 * 512.0);
}

#[test]
fn each_scheme_of_quantising_sets_the_types_or_says_that_it_cannot() {
    let cases = [
        (r#""quant_method": "gptq", "bits": 8"#, [Int8, Bf16], "taken as int8"),
        (r#""quant_method": "gptq", "bits": 3"#, [Bf16, Bf16], "no one size"),
        (
            r#""quant_method": "bitsandbytes", "load_in_8bit": false, "load_in_4bit": true"#,
            [Int4, Bf16],
            "int4",
        ),
        (r#""load_in_8bit": true"#, [Int8, Bf16], "int8"),
        (r#""quant_method": "fbgemm_fp8""#, [Fp8, Bf16], "adds 16.38 MB"),
        (r#""quant_method": "mxfp4""#, [Fp4, Bf16], "`mxfp4`"),
        (r#""quant_method": "quanto", "weights": "float8""#, [Fp8, Bf16], "fp8"),
        (
            r#""quant_method": "hqq", "quant_config": {"weight_quant_params": {"nbits": 4}}"#,
            [Int4, Bf16],
            "int4",
        ),
        (r#""quant_algo": "W4A16_AWQ", "kv_cache_quant_algo": "FP8""#, [Int4, Fp8], "int4"),
        (
            r#""config_groups": {"group_0": {"weights": {"num_bits": 8, "type": "float"}}},
               "kv_cache_scheme": {"num_bits": 8, "type": "int"}"#,
            [Fp8, Int8],
            "taken as fp8",
        ),
        (
            r#""config_groups": {"a": {"weights": {"num_bits": 8}}, "b": {"weights": {"num_bits": 4}}}"#,
            [Bf16, Bf16],
            "no one size",
        ),
        (r#""quant_method": "aqlm""#, [Bf16, Bf16], "`aqlm`, to no one size"),
    ];
    for (scheme, types, caution) in cases {
        let scenario = config("llama", &format!(r#""quantization_config": {{{scheme}}}"#)).unwrap();
        assert_eq!([scenario.weights, scenario.kv], types, "{scheme}");
        assert!(cautions(&scenario).contains(caution), "{scheme}: {}", cautions(&scenario));
        let widened = cautions(&Scenario { kv: Bf16, ..scenario });
        assert_eq!(widened.contains("quantises its KV cache"), types[1] != Bf16, "{scheme}");
    }
}

#[test]
fn a_quantised_models_types_come_and_go_with_it() {
    let model = config("llama", r#""quantization": {"group_size": 64, "bits": 4}"#).unwrap().model;
    let quantised = Scenario::default().with_model(model);
    assert_eq!(quantised.weights, Int4);
    assert_eq!(quantised.with_model(Scenario::default().model), Scenario::default());
    let widened = cautions(&Scenario { weights: Bf16, ..quantised });
    assert!(widened.contains("but the figures take its weights to be bf16"));
}

#[test]
fn scaled_rotary_positions_reach_further() {
    for (scaling, positions) in [
        (r#""rope_scaling": null"#, 32_768),
        (r#""rope_scaling": {"type": "linear", "factor": 2.0}"#, 65_536),
        (
            r#""rope_parameters": {"rope_type": "yarn", "factor": 8, "original_max_position_embeddings": 16384}"#,
            131_072,
        ),
        (r#""rope_scaling": {"rope_type": "llama3", "factor": 8.0}"#, 32_768),
    ] {
        let usual = config("llama", scaling).unwrap();
        assert_eq!(cautions(&Scenario { context: positions, chips: 8, ..usual.clone() }), "");
        assert!(cautions(&Scenario { context: positions + 1, ..usual }).contains("positions"), "{scaling}");
    }
}

#[test]
fn what_is_not_modelled_is_named_and_what_changes_nothing_is_not() {
    for (model_type, field, named) in [
        ("llama", r#""sliding_window": 512"#, "`sliding_window`"),
        ("llama", r#""num_local_experts": 8"#, "`num_local_experts`"),
        ("llama", r#""layer_types": ["linear_attention"]"#, "`linear_attention`"),
        ("llama", r#""torch_dtype": "float32""#, "`float32`"),
        (
            "llama",
            r#""architectures": ["LlamaForSequenceClassification"]"#,
            "`LlamaForSequenceClassification`",
        ),
        ("llama", r#""auto_map": {"AutoModel": "mine.Model"}"#, "`auto_map`"),
        ("llama", r#""use_cache": false"#, "`use_cache`"),
        ("mistral", r#""attention_bias": true"#, "`attention_bias`"),
        ("bert", r#""pruned_heads": {"0": [1]}"#, "`pruned_heads`"),
        ("bert", r#""position_embedding_type": "relative_key""#, "`relative_key`"),
        ("bert", r#""is_decoder": true"#, "`is_decoder`"),
        ("bert", r#""architectures": ["BertForMaskedLM"]"#, "no task's head"),
    ] {
        assert!(cautions(&config(model_type, field).unwrap()).contains(named), "{field}");
    }
    let ordinary = r#""architectures": ["Qwen2ForCausalLM"], "num_key_value_heads": 8, "sliding_window": 131072,
        "use_sliding_window": false, "max_window_layers": 28, "torch_dtype": "bfloat16", "use_cache": true,
        "mlp_bias": false, "pruned_heads": {}, "quantization_config": null"#;
    assert_eq!(cautions(&config("qwen2", ordinary).unwrap()), "");
}

#[test]
fn a_nested_config_takes_its_defaults_and_says_what_it_leaves_out() {
    let scenario = read(
        r#"{"model_type": "gemma3", "architectures": ["Gemma3ForConditionalGeneration"], "vision_config": {"depth": 27},
            "quantization_config": {"quant_method": "fp8"},
            "text_config": {"hidden_size": 2560, "intermediate_size": 10240, "num_hidden_layers": 34}}"#,
    )
    .unwrap();
    assert_eq!((scenario.model.family.as_str(), scenario.weights), ("gemma3_text", Fp8));
    let notes = scenario.model.notes;
    assert!(notes[0].contains("`num_attention_heads` is 8") && notes[0].contains("`vocab_size` is 262,208"));
    assert_eq!(notes[1..], ["The figures are for the text model alone, and leave out `vision_config`."]);
}

#[test]
fn a_size_that_no_family_reads_is_named_and_a_constant_is_not() {
    let notes = |model_type, fields| config(model_type, fields).unwrap().model.notes.join("\n");
    for (model_type, field, named) in [
        ("deepseek_v3", r#""num_nextn_predict_layers": 1"#, "`num_nextn_predict_layers`"),
        ("kimi_linear", r#""linear_attn_config": {"use_full_rank_gate": true}"#, "`use_full_rank_gate`"),
        ("deepseek_v3", r#""moe_layer_freq": 2"#, "`moe_layer_freq`"),
        ("qwen3_moe", r#""num_experts": 64, "num_local_experts": 32"#, "sets `num_experts`"),
        ("qwen3_moe", r#""zero_expert_num": 4, "adapter_rank": 8"#, "`adapter_rank` and `zero_expert_num`"),
        ("llama", r#""quantization_config": {"quant_method": "fp8", "ignore": ["lm_head"]}"#, "`ignore`"),
    ] {
        assert!(notes(model_type, field).contains(named), "{}", notes(model_type, field));
    }
    let constants =
        r#""attention_dropout": 0.1, "hidden_act": "silu", "layer_norm_eps": 1e-5, "attn_scale": 2"#;
    assert_eq!(notes("llama", constants), "");
}

#[test]
fn a_layout_that_cannot_be_followed_names_its_key() {
    for (model_type, field, cause) in [
        ("nemotron_h", r#""hybrid_override_pattern": "M-X""#, "`hybrid_override_pattern` has `X`"),
        ("nemotron_h", "", "`hybrid_override_pattern` are missing"),
        ("deepseek_v4", r#""compress_ratios": [4]"#, "`compress_ratios` lists 1 layer, but there are 32"),
        (
            "qwen3_moe",
            r#""mlp_only_layers": [1, "x"]"#,
            "each item of `mlp_only_layers` must be a whole number",
        ),
        ("qwen3_moe", r#""num_experts": 4"#, "use 8 experts, but there are 4"),
        ("gemma4_text", r#""num_kv_shared_layers": 32"#, "leaves none of 32 layers with a cache"),
        ("gemma2", r#""num_hidden_layers": 100000000"#, "from 1 to 10,000 layers"),
        ("gemma3", r#""text_config": {"head_dim": 0}"#, "in `text_config`, `head_dim` must be"),
        ("qwen3_mo", "", "The nearest is `qwen3_moe`"),
    ] {
        let error = config(model_type, field).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}
