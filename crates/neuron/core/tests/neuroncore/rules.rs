//! Instructions that no chip has are refused.

use serde_json::{Value, json};

use crate::Builder;

#[test]
fn a_matmul_takes_floats_of_one_width() {
    let refusal = |[sums, stationary, moving]: [&str; 3]| {
        let mut program = Builder::default();
        let [sums, stationary, moving] = [("psum", sums), ("sbuf", stationary), ("sbuf", moving)]
            .map(|(memory, dtype)| program.tensor(memory, dtype, [128, 128]));
        program.op(json!({ "op": "matmul" }), &[&sums, &stationary, &moving]).refusal()
    };
    for types in [["float32"; 3], ["float16"; 3], ["float32", "float16", "bfloat16"]] {
        assert_eq!(refusal(types), None, "{types:?}");
    }
    for whole in ["int8", "int16", "int32", "uint8", "uint16", "uint32"] {
        for types in [["float32", whole, whole], ["float32", "float16", whole], [whole, "float16", "float16"]]
        {
            assert_eq!(refusal(types).as_deref(), Some("wrong-type"), "{types:?}");
        }
    }
    assert_eq!(refusal(["float32", "bfloat16", "float32"]).as_deref(), Some("wrong-type"));
}

#[test]
fn a_mask_does_not_let_a_view_cross_partitions() {
    let refusal = |offset, shape: [u32; 2], mask: Value| {
        let mut program = Builder::default();
        let tile = program.tensor("sbuf", "float32", [128, 100]);
        let view = tile.pattern(offset, &shape, &[100, 1]);
        program.op(json!({ "op": "fill", "value": 1, "mask": mask }), &[&view]).refusal()
    };
    for mask in [json!([]), json!([[0, 0, 0]]), json!([[150, -1, -1]])] {
        assert_eq!(refusal(0, [1, 12_800], mask.clone()).as_deref(), Some("out-of-bounds"), "{mask}");
        assert_eq!(refusal(50, [64, 100], mask.clone()).as_deref(), Some("out-of-bounds"), "{mask}");
    }
    // A view may pass either end of its partitions where the mask leaves those elements out.
    assert_eq!(refusal(-1, [128, 100], json!([[-1, -1, 1]])), None);
    assert_eq!(refusal(0, [128, 200], json!([[99, -1, -1]])), None);
    assert_eq!(refusal(-500, [128, 200], json!([[-1, 0, 0]])), None);
}

#[test]
fn the_scalar_engine_only_scales_and_biases() {
    let refusal = |functions: &[&str], engine: &str| {
        let mut program = Builder::default();
        let tile = program.tensor("sbuf", "float32", [128, 100]);
        let steps = Vec::from_iter(functions.iter().map(|function| json!([function, 2, false])));
        let form = json!({ "op": "tensor_scalar", "steps": steps, "engine": engine });
        program.op(form, &[&tile, &tile]).refusal()
    };
    assert_eq!(refusal(&["multiply", "add"], "scalar"), None);
    for functions in [&["maximum"][..], &["divide"], &["less"], &["add", "multiply"]] {
        assert_eq!(refusal(functions, "scalar").as_deref(), Some("wrong-engine"), "{functions:?}");
        assert_eq!(refusal(functions, "vector"), None, "{functions:?}");
    }
}

#[test]
fn an_instruction_walks_four_free_axes_and_a_matmul_writes_one_bank() {
    let fill = |shape: &[u32], strides: &[i64]| {
        let mut program = Builder::default();
        let view = program.tensor("sbuf", "float32", [128, 32]).pattern(0, shape, strides);
        program.op(json!({ "op": "fill", "value": 1 }), &[&view]).refusal()
    };
    assert_eq!(fill(&[128, 2, 2, 2, 2, 2], &[32, 1, 2, 4, 16, 8]), None);
    assert_eq!(fill(&[128, 2, 2, 2, 2, 2], &[32, 1, 2, 4, 8, 16]).as_deref(), Some("size-limit"));

    let multiply = |first| {
        let mut program = Builder::default();
        let tile = program.direct("sbuf", "float32", [128, 128], 0);
        let sums = program.direct("psum", "float32", [128, 1024], 2048).columns(first, 128, 1);
        program.op(json!({ "op": "matmul" }), &[&sums, &tile, &tile]).refusal()
    };
    assert_eq!([multiply(384), multiply(512)], [None, None]);
    assert_eq!(multiply(385).as_deref(), Some("size-limit"));
}
