//! Expert and pipeline parallelism, the network, and prices, against examples that were worked by hand.

use cyclelab_roofline::{DType, Report, Scenario, Serving, Term, read_price};

/// An H100's memory bandwidth, link and share of the network, in bytes a second.
const BANDWIDTH: f64 = 3350e9;
const LINK: f64 = 450e9;
const NETWORK: f64 = 50e9;
const DEEPSEEK_PARAMETERS: f64 = 671_026_404_352.0;
/// 58 layers of 256 experts, each of three matrices of 7,168 by 2,048.
const DEEPSEEK_ROUTED: f64 = 58.0 * 256.0 * 3.0 * 7168.0 * 2048.0;

fn serve(scenario: &Scenario) -> Serving {
    scenario.validate().unwrap();
    Serving::of(scenario)
}

fn cautions(scenario: &Scenario) -> String {
    Report::new(scenario).unwrap().cautions.join("\n")
}

#[track_caller]
fn assert_near(term: &Term, expected: f64) {
    assert!((term.value / expected - 1.0).abs() < 1e-9, "{} is {}, not {expected}", term.name(), term.value);
}

fn deepseek(chips: u32, expert_groups: u32) -> Scenario {
    Scenario { chips, expert_groups, batch: 1024, weights: DType::Fp8, ..Scenario::of("DeepSeek V3", "H100") }
}

#[test]
fn expert_groups_share_the_experts_and_copy_the_rest() {
    let serving = serve(&deepseek(32, 32));
    let weights = DEEPSEEK_ROUTED / 32.0 + (DEEPSEEK_PARAMETERS - DEEPSEEK_ROUTED);
    let (cache, live) = (32.0 * 4096.0 * 70_272.0, 32.0 * 2.0 * 2.0 * (7168.0 + 18_432.0));
    assert_near(&serving.bytes_on_a_chip, weights + cache + live);
    assert_near(&serving.decode_step, (weights + cache) / BANDWIDTH);
    // Each chip has 32 tokens and sends each to 8 experts, of which 24 in 32 are on other nodes.
    let sent = 32.0 * 8.0 * 7168.0 * 2.0;
    assert_near(&serving.all_to_alls.unwrap(), 2.0 * 58.0 * (sent * 0.75 / NETWORK + 5e-6));
    assert_eq!(serving.all_reduces, None);

    let in_a_node = serve(&deepseek(8, 8)).all_to_alls.unwrap();
    assert_near(&in_a_node, 2.0 * 58.0 * (4.0 * sent * 0.875 / LINK + 1e-6));
}

#[test]
fn tensor_parallelism_copies_a_latent_cache_and_says_so() {
    let scenario = deepseek(8, 1);
    let cache = 1024.0 * 4096.0 * 70_272.0;
    let serving = serve(&scenario);
    assert_near(&serving.kv_bytes, cache);
    assert_near(&serving.decode_step, (DEEPSEEK_PARAMETERS / 8.0 + cache) / BANDWIDTH);
    assert!(cautions(&scenario).contains("whole copy") && !cautions(&deepseek(8, 8)).contains("whole copy"));
}

/// The time between one microbatch's tokens once a pipeline has settled, found by passing each of them through
/// the stages in turn. A stage works on one at a time.
fn simulated_step(stages: usize, microbatches: usize, stage_time: f64) -> f64 {
    let (mut stage_free, mut ready) = (vec![0.0_f64; stages], vec![0.0; microbatches]);
    let mut step = 0.0;
    for _ in 0..20 {
        for ready in &mut ready {
            let began = *ready;
            for free in &mut stage_free {
                *free = free.max(*ready) + stage_time;
                *ready = *free;
            }
            step = *ready - began;
        }
    }
    step
}

#[test]
fn a_pipeline_shares_the_memory_but_a_token_still_waits_for_every_layer() {
    let (weights, cache_each) = (2.0 * 70_553_706_496.0, 4096.0 * 327_680.0);
    for (batch, microbatches) in [(32, 4), (4, 4), (2, 2), (1, 1)] {
        let scenario = Scenario { chips: 4, stages: 4, batch, ..Scenario::of("Llama 3 70B", "H100") };
        let serving = serve(&scenario);
        let sequences = f64::from(batch) / microbatches as f64;
        let stage_time = (weights + sequences * cache_each) / 4.0 / BANDWIDTH;
        assert_near(&serving.decode_step, simulated_step(4, microbatches, stage_time));
        assert_near(&serving.stage_sends.unwrap(), 3.0 * (sequences * 8192.0 * 2.0 / LINK + 1e-6));
        assert_eq!(cautions(&scenario).contains("keep every chip busy"), batch < 4);
    }
}

#[test]
fn what_leaves_a_node_takes_the_network() {
    let scenario = Scenario { chips: 16, batch: 64, ..Scenario::of("Llama 3 70B", "H100") };
    let bytes = 64.0 * 8192.0 * 2.0;
    let within = |bytes: f64| 1.75 * bytes / LINK + 14e-6;
    let all_reduces = serve(&scenario).all_reduces.unwrap();
    assert_near(&all_reduces, 160.0 * (within(bytes) + bytes / 8.0 / NETWORK + 10e-6));

    // With a stage in each node, only one send of half the batch crosses.
    let staged = serve(&Scenario { stages: 2, ..scenario.clone() });
    assert_near(&staged.all_reduces.unwrap(), 160.0 * within(bytes / 2.0));
    assert_near(&staged.stage_sends.unwrap(), bytes / 2.0 / 8.0 / NETWORK + 5e-6);

    let rack = serve(&Scenario { chips: 16, batch: 64, ..Scenario::of("Llama 3 70B", "GB200") });
    assert_near(&rack.all_reduces.unwrap(), 160.0 * (1.875 * bytes / 900e9 + 30e-6));
}

#[test]
fn a_split_that_cannot_be_made_says_why() {
    let dense = Scenario { chips: 8, ..Scenario::default() };
    for (scenario, cause) in [
        (Scenario { expert_groups: 2, ..dense.clone() }, "this one is dense"),
        (Scenario { stages: 3, ..dense.clone() }, "8 chips cannot be divided into 3 pipeline stages"),
        (Scenario { stages: 0, ..dense.clone() }, "the number of stages must be from 1"),
        (Scenario { chips: 64, stages: 64, ..dense.clone() }, "32 layers cannot fill 64"),
        (deepseek(512, 512), "256 experts cannot fill 512"),
    ] {
        let error = scenario.validate().unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
    let split = Scenario { stages: 2, ..deepseek(16, 8) };
    let degrees = |it: Scenario| [it.tensor_chips(), it.expert_groups, it.stages];
    assert_eq!([split.with_chips(4), split.with_model(dense.model)].map(degrees), [[2, 1, 2], [8, 1, 2]]);
}

#[test]
fn a_million_tokens_cost_the_chips_time() {
    let report =
        Report::new(&Scenario { chips: 2, batch: 32, price: Some(3.6), ..Scenario::default() }).unwrap();
    // Two chips at $3.60 an hour are a fifth of a cent a second.
    let costs = report.costs.unwrap();
    assert_near(&costs.output.unwrap(), 0.002 * report.serving.step.value * 1e6 / 32.0);
    assert_near(&costs.input, 0.002 * report.prefill.value * 1e6 / (32.0 * 4096.0));
    assert!(Report::new(&Scenario::default()).unwrap().costs.is_none());
    assert_eq!(["2.5", "$2.50/h", "20 / 8", "2,5"].map(read_price), [const { Ok(2.5) }; 4]);
    assert!(read_price("3 GB").is_err());
}
