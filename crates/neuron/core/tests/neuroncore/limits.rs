//! Small programs that ask for a vast amount of work meet a limit, or cost by their length alone.

use cyclelab_neuron::{Profile, Program, Schedule, check_limits, lint, output_lineage};
use cyclelab_trace::Inspector;
use serde_json::json;

use crate::{Builder, TRN1};

fn fill() -> serde_json::Value {
    json!({ "op": "fill", "value": 0 })
}

fn codes(program: &Program) -> Vec<String> {
    lint(program).into_iter().map(|warning| warning.code).collect()
}

#[test]
fn loops_nest_64_deep_and_must_be_opened() {
    let with_marks = |marks: &[&str]| {
        let mut program = Builder::default();
        program.ops.extend(marks.iter().map(|mark| json!(mark)));
        program.build().err().map(|error| error.message).unwrap_or_default()
    };
    assert_eq!(with_marks(&[["for"; 64], ["end"; 64]].concat().repeat(2)), "");
    assert!(with_marks(&["for"; 65]).contains("loops nest more than 64 deep"));
    assert!(with_marks(&["for", "end", "next"]).contains(r#""next" has no "for""#));
}

#[test]
fn a_form_with_endless_steps_or_a_site_with_an_endless_name_is_refused() {
    let mut program = Builder::default();
    let tile = program.tensor("sbuf", "float32", [1, 1]);
    let mut named = program.json();
    named["sites"][0]["name"] = json!("x".repeat(5000));
    let error = Program::from_json("k.json", &named.to_string()).err().unwrap();
    assert!(error.message.contains("4,096 bytes"));
    program.op(json!({ "op": "tensor_scalar", "steps": vec![json!(["add", 1, false]); 3] }), &[&tile, &tile]);
    assert!(program.build().err().unwrap().message.contains("1 or 2 steps"));
}

#[test]
fn elements_are_followed_only_so_far() {
    let mut program = Builder::default();
    let tile = program.direct("sbuf", "uint8", [128, 16_384], 0);
    let stretched = tile.pattern(0, &[100, 20_000_000], &[16_384, 0]);
    program.op(json!({ "op": "print", "prefix": "" }), &[&stretched]);
    // To check the bounds of each of these element by element would take 2 million visits.
    for _ in 0..50_000 {
        program.op(json!({ "op": "fill", "value": 0, "mask": [[0, -1, 1]] }), &[&tile]);
    }
    let program = program.build().unwrap();
    Schedule::new(&program, TRN1).unwrap();
    assert_eq!(codes(&program), ["not-followed"]);
}

#[test]
fn many_partly_written_tensors_take_bounded_memory() {
    // A stamp for each of their elements would take 64 GB.
    let mut program = Builder::default();
    let tensors = Vec::from_iter((0..1000).map(|_| program.tensor("hbm", "uint8", [4096, 4096])));
    for tensor in tensors.iter().chain(&tensors) {
        program.op(fill(), &[&tensor.rows(0, 1)]);
    }
    assert_eq!(codes(&program.build().unwrap()), ["not-followed"]);
}

#[test]
fn many_direct_tiles_are_searched_for_overlaps_quickly() {
    let mut program = Builder::default();
    let tiles = Vec::from_iter((0..30_000).map(|address| program.direct("sbuf", "uint8", [1, 1], address)));
    let intruder = program.direct("sbuf", "uint8", [1, 1], 12_345);
    for tile in tiles.iter().chain([&intruder]) {
        program.op(fill(), &[tile]);
    }
    for tile in &tiles {
        program.op(json!({ "op": "copy" }), &[tile, tile]);
    }
    let warnings = lint(&program.build().unwrap());
    assert!(matches!(&warnings[..], [only] if only.message.contains("bytes 12345 to 12345")), "{warnings:?}");
}

#[test]
fn a_tile_in_thousands_of_pieces_meets_the_limit() {
    let mut program = Builder::default();
    let tiles = Vec::from_iter((0..8192).map(|_| program.tensor("sbuf", "uint8", [1, 24])));
    let print = || json!({ "op": "print", "prefix": "" });
    // These fill SBUF, and then every other one ends.
    for tile in tiles.iter().chain(tiles.iter().step_by(2)) {
        program.op(print(), &[tile]);
    }
    let large = program.tensor("sbuf", "uint8", [1, 4096 * 24]);
    for tile in std::iter::repeat_n(&large, 20_000).chain(tiles.iter().skip(1).step_by(2)) {
        program.op(print(), &[tile]);
    }
    assert_eq!(Schedule::new(&program.build().unwrap(), TRN1).err().unwrap().code, "limit");
}

#[test]
fn values_are_refused_for_stretched_results_and_for_vast_tensors_that_are_barely_used() {
    let mut stretched = Builder::default().json();
    stretched["results"][0] = json!({ "tensor": 0, "offset": 0, "shape": [i32::MAX], "strides": [0] });
    let mut barely_used = Builder::default();
    for _ in 0..1000 {
        let tensor = barely_used.tensor("hbm", "uint8", [1 << 14, 1 << 13]);
        barely_used.op(fill(), &[&tensor.rows(0, 1)]);
    }
    for program in [stretched, barely_used.json()] {
        let program = Program::from_json("k.json", &program.to_string()).unwrap();
        assert_eq!(check_limits(&program).unwrap_err().code, "limit");
    }
}

#[test]
fn transfers_that_each_last_most_of_the_run_add_up_to_their_bytes() {
    // The first DMA engine has a backlog, so each later transfer starts early on the second and ends late.
    let mut program = Builder::default();
    let [out, tile] = ["hbm", "sbuf"].map(|memory| program.tensor(memory, "float32", [16, 40_000]));
    let input = program.tensor("hbm", "float32", [16, 1]);
    for _ in 0..200 {
        program.op(json!({ "op": "dma" }), &[&out.rows(0, 8), &tile.rows(0, 8)]);
    }
    for _ in 0..2000 {
        let small = program.tensor("sbuf", "float32", [16, 1]);
        program.op(json!({ "op": "dma" }), &[&small, &input]);
    }
    let program = program.build().unwrap();
    let schedule = Schedule::new(&program, TRN1).unwrap();
    let profile = Profile::new(program, schedule);
    let rate = profile.trace().counters.iter().find(|it| it.name.starts_with("DMA throughput")).unwrap();
    let bytes: f64 =
        rate.samples.windows(2).map(|it| f64::from(it[0].1) * f64::from(it[1].0 - it[0].0)).sum();
    assert!((bytes / (200.0 * 8.0 * 160_000.0 + 2000.0 * 64.0) - 1.0).abs() < 1e-5, "{bytes}");
    assert_eq!(rate.samples.last().unwrap().1, 0.0);
}

#[test]
fn a_lineage_stops_at_a_copy_whose_partitions_share_their_indices() {
    let mut program = Builder::default();
    let [out, tile, data] = ["hbm", "sbuf", "sbuf"].map(|memory| program.tensor(memory, "float32", [16, 32]));
    let indices = program.tensor("sbuf", "uint16", [16, 2]);
    program.op(json!({ "op": "copy" }), &[&tile, &data.pattern(0, &[16, 32], &[32, 0]), &indices]);
    let mut json = program.op(json!({ "op": "dma" }), &[&out, &tile]).json();
    json["forms"][0]["operands"][1]["index"] = json!({ "stride": 1, "size": 32, "is_shared": true });
    json["results"][0] = json!({ "tensor": out.tensor, "offset": 0, "shape": [16, 32], "strides": [32, 1] });
    let program = Program::from_json("k.json", &json.to_string()).unwrap();
    assert!(output_lineage(&program, &program.outputs[0], 500).is_cut_short);
}
