//! `cyclelab model`, and the drills that run real kernels.

use std::collections::BTreeSet;

use cyclelab_practice::{Answer, DrillId, TEMPLATES, Topic};
use serde_json::json;

use crate::{Folder, assert_mentions};

const LLAMA: &str = r#"{"model_type": "llama", "hidden_size": 4096, "intermediate_size": 14336, "num_hidden_layers": 32,
  "num_attention_heads": 32, "num_key_value_heads": 8, "vocab_size": 128256}"#;

#[test]
fn a_config_and_plain_numbers_give_the_worked_example() {
    let folder = Folder::new();
    folder.write("llama/config.json", LLAMA);
    let flags =
        "--flops 312e12 --bandwidth 2039e9 --memory 80e9 --batch 32 --context 4096 --weights bf16 --kv BF16";
    let answer = folder.json(&format!("model llama/config.json {flags}"), 0);
    let exact = ["parameters", "weight_bytes", "kv_bytes_per_token", "kv_bytes", "max_batch"]
        .map(|field| &answer[field]);
    assert_eq!(json!(exact), json!([8_030_261_248u64, 16_060_522_496u64, 131_072, 17_179_869_184u64, 119]));
    let figure = |field: &str| answer[field].as_f64().unwrap();
    assert_eq!(format!("{:.1}", figure("critical_batch")), "153.0");
    assert_eq!(format!("{:.2}", 1e3 * figure("decode_step_seconds")), "16.30");
    assert_eq!(answer["operations"]["decode"][0]["name"], "Attention");
    assert_eq!(answer["operations"]["prefill"][0]["bound"], "compute");
    // Nothing is assumed of a chip that is typed in: it has no link, and no peak for another type.
    assert!(answer["tensor_parallel"][1]["all_reduce_seconds"].is_null());
    assert_eq!(answer["precisions"].as_array().unwrap().len(), 4);

    // The peak that is given is never rescaled.
    let narrow = folder.json(&format!("model llama {} --activations int8", flags.replace("bf16", "int4")), 0);
    assert_eq!(narrow["critical_batch"].as_f64(), Some(figure("critical_batch") / 4.0));
}

#[test]
fn a_link_gives_the_same_report_and_explain_shows_the_working() {
    let folder = Folder::new();
    let line = "model qwen2.5-32b --chip a100-80 --chips 4 --batch 64 --context 2048 --latency 20ms";
    let link = folder.run(&format!("{line} --share http://localhost/")).stdout;
    assert_eq!(folder.json(&format!("model {}", link.trim()), 0), folder.json(line, 0));
    let text = folder.run(&format!("{line} --explain")).stdout;
    assert_mentions(
        &text,
        &["Every time is modelled", "12.25 ms", "= 2 × 64 × 8 × 128 × 2 bytes = 262.1 kB", "memory-bound"],
    );
}

#[test]
fn max_batch_leaves_out_activations_but_what_is_said_to_fit_does_not() {
    let answer = Folder::new().json("model llama-3-8b --memory 80e9 --context 128 --batch 3811", 0);
    // The weights leave 63,939,477,504 bytes. A sequence caches 16,777,216, and has 73,728 more that are live.
    for figures in [&answer, &answer["tensor_parallel"][0], &answer["precisions"][1]] {
        assert_eq!(json!([figures["max_batch"], figures["max_batch_with_activations"]]), json!([3811, 3794]));
    }
    assert_eq!(
        answer["cautions"],
        json!(["This batch does not fit in memory: the largest that does is 3,794."])
    );
}

#[test]
fn a_link_that_is_typed_in_holds_for_any_number_of_chips() {
    let folder = Folder::new();
    let all_reduces =
        |flags: &str| folder.json(&format!("model gpt2 --chips 4 {flags}"), 0)["all_reduce_seconds"].clone();
    assert_eq!(all_reduces("--chip mi300x"), all_reduces("--chip h100 --link 192e9"));
    assert_eq!(all_reduces("--chip mi300x --link 450e9"), all_reduces("--chip h100"));
}

#[test]
fn an_old_link_keeps_its_figures_and_says_that_they_have_been_corrected() {
    let folder = Folder::new();
    let link = include_str!("../../../roofline/tests/frozen/scenario-v1-mi300x.txt").trim();
    let old = folder.json(&format!("model {link}"), 0);
    assert_eq!(json!([old["scenario"]["chip"]["link"], old["max_batch"]]), json!([448e9, 171]));
    let cautions = old["cautions"].to_string();
    assert!(cautions.contains("corrected since") && cautions.contains("only 8,192 positions"), "{cautions}");
    assert_eq!(
        folder.json(&format!("model {link} --chip mi300x"), 0),
        folder.json("model llama-3-8b --chip mi300x --chips 2 --context 16384", 0)
    );
}

#[test]
fn a_link_holds_a_configs_window_its_quantisation_and_its_notes() {
    let folder = Folder::new();
    let config =
        LLAMA.replace(r#""llama","#, r#""mistral", "quantization_config": {"quant_method": "awq"},"#);
    folder.write("config.json", config);
    let link = include_str!("../../../roofline/tests/frozen/scenario-v1-window.txt").trim();
    let linked = folder.json(&format!("model {link}"), 0);
    assert_eq!(json!([linked["weight_bytes"], linked["kv_bytes"]]), json!([4_015_130_624u64, 536_870_912]));
    assert!(linked["cautions"].to_string().contains("no `sliding_window`"));
    assert_eq!(linked["kv_bytes"], folder.json("model config.json --context 32768", 0)["kv_bytes"]);
    assert_eq!(folder.json("model config.json --weights bf16", 0)["weight_bytes"], json!(16_060_522_496u64));
}

#[test]
fn a_bad_call_names_its_cause() {
    let folder = Folder::new();
    folder
        .write("short.json", LLAMA.replace("vocab_size", "words"))
        .write("other.json", LLAMA.replace("llama", "t5"));
    let cases = [
        ("short.json", "short.json: `vocab_size` is missing"),
        ("other.json", "`t5` is not known"),
        ("nothing.json", "there is no file nothing.json"),
        ("gpt2 --chip t4 --activations bf16", "no peak for bf16"),
        ("gpt2 --chips 2 --expert-parallel 2", "this one is dense"),
        ("gpt2 --pipeline-parallel 2", "1 chip cannot be divided into 2 pipeline stages"),
        ("gpt2 --batch 0", "the batch must be from 1"),
        ("gpt2 --bandwidth 0", "the bandwidth must be from"),
        ("gpt2 --memory 3ms", "a time, where a size is wanted"),
    ];
    for (arguments, cause) in cases {
        folder.assert_refuses(&format!("model {arguments}"), cause);
    }
}

#[test]
fn a_tile_drills_verdict_is_what_its_kernel_gives_on_the_machine() {
    let (folder, mut seen) = (Folder::new(), BTreeSet::new());
    let templates = TEMPLATES.iter().filter(|it| it.topic == Topic::Kernels);
    for id in templates.flat_map(|template| (0..200).map(move |seed| DrillId::new(template, seed))) {
        let drill = id.generate();
        let (kernel, bound) = (drill.kernel.unwrap(), drill.steps[0].solution().unwrap().value);
        let settings = String::from_iter(
            kernel.setup.parameters.iter().map(|(name, value)| format!(" --set {name}={value}")),
        );
        let line = format!("run {} --task {} --timing-only{settings}", kernel.file.name, kernel.setup.task);
        if seen.insert(line.clone()) {
            let run = folder.write(&kernel.file.name, kernel.file.bytes()).json(&line, 0);
            let slowness = run["microseconds"].as_f64().unwrap() / 1e6 / bound;
            let makes_sense = matches!(drill.steps[1].answer, Answer::Choice { right: 0, .. });
            let agrees = if makes_sense { (1.0..1.6).contains(&slowness) } else { slowness > 3.0 };
            assert!(agrees, "{line}: {slowness}");
        }
    }
    assert_eq!(seen.len(), 2 * 4 + 2 * 8);
}

#[test]
fn a_split_a_price_and_a_name_reach_the_report_and_a_link_of_version_2() {
    let folder = Folder::new();
    let line = "model deepseek-v3.2 --chip h200 --chips 32 --expert-parallel 8 --pipeline-parallel 2 --batch 512 \
        --weights fp8 --network 25e9 --price $3/h --name Mine";
    let answer = folder.json(line, 0);
    let figure = |field: &str| answer[field].as_f64().unwrap();
    let parts = ["decode_step_seconds", "all_reduce_seconds", "all_to_all_seconds", "stage_send_seconds"];
    assert!((parts.map(figure).iter().sum::<f64>() / figure("step_seconds") - 1.0).abs() < 1e-12);
    let cost = 32.0 * 3.0 / 3600.0 * 1e6 / figure("tokens_per_second");
    assert!((figure("cost_per_million_output_tokens") / cost - 1.0).abs() < 1e-12);
    assert!(
        folder.run(line).stdout.starts_with("Mine on 32 × H200, changed (2 tensor × 8 expert × 2 pipeline)")
    );

    let link = include_str!("../../../roofline/tests/frozen/scenario-v2.txt").trim();
    assert_eq!(folder.json(&format!("model {link}"), 0), answer);
}

#[test]
fn the_scenario_gives_a_models_main_sizes_beside_its_parts() {
    let model = &Folder::new().json("model mixtral-8x7b", 0)["scenario"]["model"];
    let fields =
        ["family", "heads", "kv_heads", "head_size", "mlp_width", "experts", "active_experts", "window"];
    assert_eq!(json!(fields.map(|field| &model[field])), json!(["mixtral", 32, 8, 128, 14_336, 8, 2, null]));
    assert_eq!(model["parts"][2]["part"]["experts"]["count"], 8);
}
