//! `cyclelab profile`, on traces that PyTorch recorded.

use serde_json::{Value, json};

use crate::{Folder, assert_fields, assert_mentions};

pub const EAGER: &[u8] = include_bytes!("../../../torch-trace/samples/eager.json.gz");
pub const COMPILED: &[u8] = include_bytes!("../../../torch-trace/samples/compiled.json.gz");
const EAGER_BY_PYTORCH: &str = include_str!("../../../torch-trace/samples/eager.expected.json");

fn folder() -> Folder {
    let folder = Folder::new();
    folder.write("EAGER.JSON.GZ", EAGER).write("compiled.json.gz", COMPILED);
    folder
}

#[test]
fn each_operator_has_seven_fields_and_pytorchs_own_times() {
    let profile = folder().json("profile EAGER.JSON.GZ", 0);
    let expected: Value = serde_json::from_str(EAGER_BY_PYTORCH).unwrap();
    let operators = profile["operators"].as_array().unwrap();
    assert_eq!(operators.len(), expected["calls_self_total"].as_object().unwrap().len());
    for operator in operators {
        let fields = Vec::from_iter(operator.as_object().unwrap().keys());
        assert_eq!(
            fields,
            ["name", "calls", "self_microseconds", "total_microseconds", "flops", "bytes", "bound"]
        );
        let row = json!([operator["calls"], operator["self_microseconds"], operator["total_microseconds"]]);
        assert_eq!(row, expected["calls_self_total"][operator["name"].as_str().unwrap()]);
    }
    let product = operators.iter().find(|operator| operator["name"] == "aten::bmm").unwrap();
    assert_fields(product, json!({ "flops": 6 * 2 * 8 * 256 * 256 * 16, "bound": "compute" }));
    assert_eq!(profile["slowest"].as_array().unwrap().len(), 5);
}

#[test]
fn the_text_names_the_five_slowest_and_their_causes() {
    let printed = folder().run("profile EAGER.JSON.GZ --chip h100 --rows 3").stdout;
    let parts = [
        "The five slowest",
        "  5. aten::",
        "Cause: Unfused elementwise chains.",
        "On the H100 its modelled time would be",
        "against the H100’s",
        "Modelled",
    ];
    assert_mentions(&printed, &parts);
}

#[test]
fn two_traces_compare_with_the_calls_that_repay_compiling() {
    let comparison = &folder()
        .json("profile compiled.json.gz --compare EAGER.JSON.GZ --compile-time 1min", 0)["comparison"];
    assert_eq!(comparison["files"], json!(["EAGER.JSON.GZ", "compiled.json.gz"]));
    let [before, after] = [0, 1].map(|side| comparison["call_microseconds"][side].as_f64().unwrap());
    assert_eq!(comparison["calls_to_repay"], (60e6 / (before - after)).ceil() as u64);
    let fused_away =
        comparison["operators"].as_array().unwrap().iter().find(|it| it["name"] == "aten::exp").unwrap();
    assert_eq!(fused_away["calls"], json!([1.0, 0.0]));
}

#[test]
fn bad_calls_say_what_is_wrong() {
    let folder = folder();
    folder.write("bad.json", "{\"traceEvents\": [\n{\"ph\": \"X\", \"ts\": oops}]}");
    let cases = [
        ("bad.json", "bad.json:2: expected a value, found `oops`"),
        ("missing.json", "cannot read missing.json"),
        ("compiled.json.gz --chip h1000", "the chips are A100 40"),
        ("compiled.json.gz --compile-time 30", "--compare"),
    ];
    for (arguments, message) in cases {
        folder.assert_refuses(&format!("profile {arguments}"), message);
    }
}
