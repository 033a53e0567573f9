use cyclelab_trace::chrome::{self, Imported};
use cyclelab_trace::{Inspector, Timebase};

/// Shaped like the original simulator's file: named rows, empty `init` events, and a last comma.
const ORIGINAL: &str = include_str!("../../../tests/data/original-style-trace.json");

fn import(text: &str) -> Result<Imported, String> {
    chrome::import("t.json", text.into()).map_err(|error| error.to_string())
}

fn rows(imported: &Imported) -> Vec<String> {
    let trace = imported.trace();
    let row = |(id, span): (u32, &cyclelab_trace::Span)| {
        format!(
            "{} {}..{} {}",
            trace.tracks[usize::from(span.track)].name,
            span.start,
            span.end(),
            imported.label(id)
        )
    };
    (0..).zip(&trace.spans).map(row).collect()
}

#[test]
fn the_original_simulators_trace_opens_by_engine_and_in_cycles() {
    let imported = import(ORIGINAL).unwrap();
    assert_eq!(imported.trace().groups, ["alu", "load", "Core 0 Scratch"]);
    assert_eq!((imported.trace().timebase, &imported.trace().notice), (Timebase::Cycles, &None));
    assert_eq!(
        rows(&imported),
        ["load-0 0..1 ('const', 'x', 21)", "x-1 0..1 21", "alu-0 1..2 ('+', 'x', 'x', 'x')", "x-1 1..2 42"]
    );
    assert_eq!(imported.search("CONST"), [0]);
}

#[test]
fn a_file_cut_anywhere_opens_up_to_the_cut() {
    let whole = rows(&import(ORIGINAL).unwrap());
    for cut in 0..ORIGINAL.trim_end().len() {
        match import(&ORIGINAL[..cut]) {
            Ok(imported) => {
                assert!(imported.trace().notice.as_ref().unwrap().contains("cut off"));
                assert!(rows(&imported).iter().all(|row| whole.contains(row)));
            }
            Err(_) => assert!(!ORIGINAL[..cut].contains("21)\" } }"), "cut at {cut}"),
        }
    }
}

#[test]
fn nested_slices_stack_and_an_export_is_json_that_imports_the_same() {
    let text = r#"{"traceEvents": [
        {"ph": "B", "name": "outer \"x\"", "pid": 1, "tid": "main", "ts": 100},
        {"ph": "X", "name": "inner", "pid": 1, "tid": "main", "ts": 100.5, "dur": 1},
        {"ph": "C", "name": "queue", "pid": 1, "ts": 101, "args": {"depth": 3}},
        {"ph": "i", "name": "look", "ts": 102},
        {"ph": "E", "pid": 1, "tid": "main", "ts": 103}]}"#;
    let imported = import(text).unwrap();
    assert_eq!(rows(&imported), ["thread main 0..3000 outer \"x\"", "thread main · 1 500..1500 inner"]);
    assert_eq!(imported.trace().counters[0].samples, [(1000, 3.0)]);
    let exported = chrome::export(&imported);
    serde_json::from_str::<serde_json::Value>(&exported).unwrap();
    assert_eq!(import(&exported).unwrap().trace(), imported.trace());
}

#[test]
fn bad_traces_are_refused_with_the_cause() {
    let overlapping = format!("[{}]", r#"{"ph":"X","ts":0,"dur":1},"#.repeat(4097));
    let cases = [
        ("hello", "t.json:1: expected a list of trace events, found `hello`"),
        (
            "[{\"ph\": \"X\", \"ts\": 0, \"dur\": 1},\n{\"ph\": \"X\", \"ts\": NaN}]",
            "t.json:2: this event needs a number for `ts`",
        ),
        ("[{\"alu\": []}]", "t.json has no events to show"),
        (&overlapping, "t.json: this trace needs more than 4,096 rows, which is the limit"),
    ];
    for (text, message) in cases {
        assert_eq!(import(text).err().as_deref(), Some(message));
    }
    assert!(chrome::check_size("t.json", 256 << 20).is_ok());
    assert_eq!(
        chrome::check_size("t.json", (256 << 20) + 1).unwrap_err().message,
        "t.json is 257 MB; the limit for a trace is 256 MB"
    );
}

#[test]
fn the_first_version_of_an_export_opens_whole() {
    let imported = import(include_str!("frozen/trace-v1.json")).unwrap();
    let trace = imported.trace();
    assert_eq!((trace.timebase, trace.duration, &trace.notice), (Timebase::Cycles, 4, &None));
    assert_eq!((trace.tracks.len(), trace.counters.len(), trace.moments.len()), (23, 2, 1));
    assert_eq!(
        rows(&imported),
        [
            "load 0 0..1 load const 0, 4",
            "load 1 0..1 load const 1, 7",
            "alu 0 1..2 alu + 3, 0, 1",
            "load 0 1..2 load load 2, 0",
            "flow 0 2..3 flow pause",
            "store 0 3..4 store store 0, 3",
        ]
    );
}
