//! No label, flag or way of writing an operation makes it cheaper than the work that it does.

use cyclelab_neuron::{Engine, Schedule, Target, Totals};
use serde_json::{Value, json};

use crate::{Builder, TRN1, TRN2, View};

/// How many cycles the Vector engine works for.
fn vector_cycles(program: &Builder, target: Target) -> f64 {
    let program = program.build().unwrap();
    let totals = Totals::new(&program, &Schedule::new(&program, target).unwrap());
    (totals.active[Engine::Vector as usize] * target.chip.vector_ghz).round()
}

/// The time of a load of 256,000 values, from the given view of HBM.
fn load(form: Value, shape: &[u32], strides: &[i64]) -> f64 {
    let mut program = Builder::default();
    let source = program.tensor("hbm", "float32", [1024, 2000]).pattern(0, shape, strides);
    let tile = program.tensor("sbuf", "float32", [128, shape[1..].iter().product()]).rows(0, shape[0]);
    program.op(form, &[&tile, &source]).nanoseconds(TRN2)
}

#[test]
fn only_its_strides_make_a_load_a_transposing_one() {
    let time = |shape: &[u32], strides: &[i64]| {
        let [plain, flagged] =
            [false, true].map(|flag| load(json!({ "op": "dma", "transposes": flag }), shape, strides));
        assert_eq!(plain, flagged, "{shape:?}");
        plain
    };
    // The launch, the first byte, the result, and 8 partitions on each DMA engine.
    let with_partitions = |each: f64| 15_500.0 + 300.0 + 300.0 + 8.0 * each;
    let is_near = |found: f64, expected: f64| (found - expected).abs() < 10.0;
    assert!(is_near(time(&[128, 2000], &[2000, 1]), with_partitions(5.0 + 8000.0 / 23.0)));
    assert!(is_near(time(&[128, 2000], &[1, 128]), with_partitions(5.0 + 8000.0 / (0.9 * 23.0))));
    let gather = with_partitions(2000.0 * 5.0 + 8000.0 / 23.0);
    assert!(is_near(time(&[128, 40, 50], &[2000, 1, 40]), gather));
    assert!(is_near(time(&[128, 2000], &[2, 256]), gather));
    // Two partitions take 2,000 runs of two elements.
    assert!(time(&[2, 2000], &[1, 128]) > 15_500.0 + 2000.0 * 5.0);
}

#[test]
fn a_mask_that_breaks_up_a_transfer_pays_for_each_run() {
    let store = |mask: Value| {
        let mut program = Builder::default();
        let [out, tile] = ["hbm", "sbuf"].map(|memory| {
            program.tensor(memory, "float32", [128, 2000]).pattern(0, &[128, 1000, 2], &[2000, 2, 1])
        });
        program.op(json!({ "op": "dma", "mask": mask }), &[&out, &tile]).nanoseconds(TRN1)
    };
    assert!(store(json!([[0, 0, 0, -1]])) > store(json!([])) + 8.0 * 990.0 * 5.0);
}

#[test]
fn a_copy_within_hbm_pays_for_its_wider_side_and_for_each_row() {
    let copy = |dtype, view: fn(&View) -> View| {
        let mut program = Builder::default();
        let [out, source] = [dtype, "float32"].map(|dtype| view(&program.tensor("hbm", dtype, [128, 2048])));
        program.op(json!({ "op": "dma" }), &[&out, &source]).nanoseconds(TRN1)
    };
    assert_eq!(copy("bfloat16", View::clone), copy("float32", View::clone));
    assert_eq!(
        copy("float32", |it| it.pattern(0, &[1, 128, 512], &[1, 2048, 1])),
        copy("float32", |it| it.columns(0, 512, 1))
    );
}

#[test]
fn only_16_bit_floats_take_the_fast_modes() {
    let copy = || json!({ "op": "copy", "engine": "vector" });
    let within_sbuf = |dtype| {
        let mut program = Builder::default();
        let [target, source] = [(); 2].map(|()| program.tensor("sbuf", dtype, [128, 512]));
        vector_cycles(program.op(copy(), &[&target, &source]), TRN2)
    };
    assert_eq!(["bfloat16", "int16"].map(within_sbuf), [128.0, 512.0]);

    // A matmul's sums are float32, whatever their tile says. A transpose keeps its type.
    let out_of_psum = |operation: &str| {
        let mut program = Builder::default();
        let [sums, tile] = ["psum", "sbuf"].map(|memory| program.tensor(memory, "bfloat16", [128, 128]));
        let operands = [&sums, &tile, &tile];
        program.op(json!({ "op": operation }), &operands[..if operation == "matmul" { 3 } else { 2 }]);
        vector_cycles(program.op(copy(), &[&tile, &sums]), TRN2)
    };
    assert_eq!(["transpose", "matmul"].map(out_of_psum), [64.0, 128.0]);
}

#[test]
fn work_that_takes_a_second_instruction_is_paid_for() {
    let cycles = |form: Value, dtype, [rows, columns]: [u32; 2], sources: usize| {
        let mut program = Builder::default();
        let target = program.tensor("sbuf", dtype, [rows, columns]);
        let source = program.tensor("sbuf", "float32", [rows, columns]);
        vector_cycles(program.op(form, &[&target, &source, &source][..=sources]), TRN1)
    };
    let reduce = |scale| {
        cycles(json!({ "op": "reduce", "function": "add", "scale": scale }), "float32", [128, 500], 1)
    };
    assert_eq!([1.0, -1.0, 0.3].map(reduce), [500.0, 500.0, 1000.0]);
    let transpose = |dtype| cycles(json!({ "op": "transpose", "engine": "vector" }), dtype, [32, 32], 1);
    assert_eq!(["float32", "float16"].map(transpose), [64.0, 96.0]);
    let combine =
        |function| cycles(json!({ "op": "tensor_tensor", "function": function }), "float32", [128, 500], 2);
    assert_eq!(["multiply", "divide"].map(combine), [1000.0, 2500.0]);
    let divide = |is_divisor| {
        let form = json!({ "op": "tensor_scalar", "steps": [["divide", 3, is_divisor]] });
        cycles(form, "float32", [128, 500], 1)
    };
    assert_eq!([false, true].map(divide), [500.0, 2000.0]);
}

#[test]
fn a_shift_across_partitions_pays_for_a_transfer() {
    let shift = |(to, from, count)| {
        let mut program = Builder::default();
        let [target, source] =
            [to, from].map(|first| program.tensor("sbuf", "float32", [128, 500]).rows(first, count));
        program.op(json!({ "op": "copy", "engine": "vector" }), &[&target, &source]);
        vector_cycles(&program, TRN1)
    };
    assert_eq!([(0, 64, 64), (96, 32, 32), (5, 5, 100)].map(shift), [500.0; 3]);
    for cycles in [(0, 1, 127), (32, 0, 64), (0, 16, 16)].map(shift) {
        assert!(cycles > 500.0 + 1.12 * (600.0 + 8.0 * 2000.0 / 17.0), "{cycles}");
    }
}
