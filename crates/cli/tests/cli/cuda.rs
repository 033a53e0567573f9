//! CUDA programs on the command line: their headers, flags, tables and links.

use cyclelab_formats::link;
use serde_json::{Value, json};

use crate::Folder;

const STRIDED: &str = include_str!("../kernels/cuda/strided.cu");
const COPY: &str = include_str!("../kernels/cuda/parts/copy.cuh");

fn strided() -> Folder {
    let folder = Folder::new();
    folder.write("app/strided.cu", STRIDED).write("app/parts/copy.cuh", COPY);
    folder
}

/// The sectors that the load of the copy asks for, and those that it needs.
fn sectors(report: &Value) -> Value {
    let rows = report["tables"]["lines"].as_array().unwrap();
    let load = rows.iter().find(|row| row["file"] == "parts/copy.cuh" && row["line"] == 5).unwrap();
    json!([load["sectors"], load["sectors_needed"]])
}

#[test]
fn a_cuda_file_runs_from_main_with_its_headers_and_any_launch_is_profiled() {
    let folder = strided();
    for call in ["app/strided.cu", "app/strided.cu --task custom", "app --task cuda-custom"] {
        let report = folder.json(&format!("run {call}"), 0);
        assert_eq!(report["task"], "cuda-custom");
        assert!(report["microseconds"].as_f64().unwrap() > 0.0);
        // 4,096 words fill 512 sectors, but at a stride of 8 each word has a sector to itself.
        assert_eq!(sectors(&report), json!([4096, 512]));
    }
    assert_eq!(sectors(&folder.json("run app --launch 1", 0)), json!([512, 512]));

    let ran = folder.run("run app/strided.cu");
    assert!(ran.stderr.contains("copied 4096 words"), "{}", ran.stderr);
    let row = ran.stdout.lines().find(|line| line.contains("float word = from[i * stride];")).unwrap();
    assert!(row.contains("parts/copy.cuh:5") && row.contains("4,096"), "{row}");
    assert_eq!(ran.stdout.lines().filter(|line| line.ends_with(" global load")).count(), 1, "{}", ran.stdout);
}

#[test]
fn a_cuda_task_is_recognised_and_takes_a_chip_and_timing_only() {
    let folder = Folder::new();
    assert!(folder.run("tasks").stdout.contains("cuda-vector-add"));
    assert_eq!(folder.run("new cuda-vector-add --kernel coalesced --out add.cu").status, 0);
    let usual = folder.json("run add.cu", 0);
    assert_eq!(json!([usual["task"], usual["outcome"]]), json!(["cuda-vector-add", "correct"]));

    let other = folder.json("run add.cu --chip t4 --set n=2000000 --timing-only", 0);
    assert_eq!(json!([other["outcome"], other["score"]]), json!(["unchecked", null]));
    // It moves twice the bytes, over a bus that is nearly five times as slow.
    assert!(other["microseconds"].as_f64().unwrap() > 5.0 * usual["microseconds"].as_f64().unwrap());
    assert!(folder.run("run add.cu --set n=2000000 --timing-only").stdout.contains("Timed, not checked"));

    assert!(folder.json("run add.cu --chip trn2", 2)["error"].as_str().unwrap().contains("a100"));
    assert!(folder.run("run add.cu --task vliw-add").stdout.contains("add.cu is CUDA"));
}

#[test]
fn a_cuda_race_is_told_at_both_its_lines() {
    let folder = Folder::new();
    folder.write("race.cu", include_str!("../kernels/cuda/race.cu"));
    let race = &folder.json("run race.cu", 1)["diagnostics"][0];
    let mut lines = [&race["line"], &race["other"]["line"]].map(Value::as_u64);
    lines.sort_unstable();
    assert_eq!(lines, [Some(6), Some(7)]);
    let text = folder.run("run race.cu").stdout;
    assert!(
        text.contains("race.cu:6") && text.contains("race.cu:7") && !text.contains("called from"),
        "{text}"
    );
}

#[test]
fn a_cuda_header_is_no_program_and_none_is_read_from_outside_the_folder() {
    let folder = strided();
    assert!(folder.json("run app/parts/copy.cuh", 2)["error"].as_str().unwrap().contains("is a header"));

    folder.write("private.h", "int secret;");
    let mut paths = vec!["../private.h".to_owned(), folder.0.path().join("private.h").display().to_string()];
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("../private.h", folder.0.path().join("app/linked.h")).unwrap();
        paths.push("linked.h".to_owned());
    }
    for path in paths {
        folder.write("app/nosy.cu", format!("#include \"{path}\"\nint main() {{ return secret; }}"));
        assert_eq!(folder.json("run app/nosy.cu", 1)["diagnostics"][0]["code"], "missing-header", "{path}");
        assert_eq!(link::decode(folder.run("share app/nosy.cu").stdout.trim()).unwrap().files.len(), 1);
    }
}

#[test]
fn a_cuda_program_is_shared_converted_and_swept() {
    let folder = strided();
    let link = folder.run("share app/strided.cu --launch 1 --chip h100").stdout;
    let report = folder.json(&format!("run {link}"), 0);
    assert_eq!(sectors(&report), json!([512, 512]));
    assert_eq!(report["cycles"], folder.json("run app --launch 1 --chip h100", 0)["cycles"]);

    assert_eq!(folder.run("convert app/strided.cu --out whole.cu").status, 0);
    assert_eq!(folder.json("run whole.cu", 0)["cycles"], folder.json("run app", 0)["cycles"]);

    let swept = folder.json("sweep app/strided.cu --set THREADS=32,1024", 0);
    let cycles = |threads| folder.json(&format!("run app --set THREADS={threads}"), 0)["cycles"].clone();
    assert_ne!(cycles(32), cycles(1024));
    assert_eq!([&swept["points"][0]["cycles"], &swept["points"][1]["cycles"]], [&cycles(32), &cycles(1024)]);
}
