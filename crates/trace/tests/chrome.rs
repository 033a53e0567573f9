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

#[test]
fn async_events_keep_their_own_rows_and_ends() {
    // Both processes use id 1, the second's events are out of order, and id 7 ends in another process.
    let text = r#"[
        {"ph": "b", "cat": "net", "id": 1, "name": "send", "pid": 1, "ts": 0},
        {"ph": "e", "cat": "net", "id": 1, "name": "send", "pid": 2, "ts": 9},
        {"ph": "b", "cat": "net", "id": 1, "name": "send", "pid": 2, "ts": 1},
        {"ph": "b", "cat": "net", "id": "0x2", "name": "wait", "pid": 1, "ts": 2},
        {"ph": "e", "cat": "net", "id": 1, "name": "send", "pid": 1, "ts": 4},
        {"ph": "e", "cat": "net", "id": "0x2", "pid": 1, "ts": 6},
        {"ph": "S", "id": 7, "name": "old", "pid": 1, "ts": 3},
        {"ph": "F", "id": 7, "name": "old", "pid": 2, "ts": 5},
        {"ph": "e", "cat": "net", "id": 8, "pid": 1, "ts": 6},
        {"ph": "P", "name": "sample", "pid": 1, "ts": 6}]"#;
    let imported = import(text).unwrap();
    assert_eq!(
        rows(&imported),
        [
            "async net 0..4000 send",
            "async net 1000..9000 send",
            "async net · 1 2000..6000 wait",
            "async 3000..5000 old"
        ]
    );
    assert_eq!(
        imported.trace().notice.as_deref(),
        Some("Not shown: 1 event with no beginning. Not shown: 1 event of an unknown type.")
    );
}

#[test]
fn counters_of_one_name_in_two_processes_stay_apart() {
    let text = r#"[
        {"ph": "M", "name": "process_name", "pid": 1, "args": {"name": "python"}},
        {"ph": "C", "name": "memory", "pid": 1, "ts": 0, "args": {"value": 3}},
        {"ph": "C", "name": "memory", "pid": 2, "ts": 0, "args": {"value": 50}},
        {"ph": "C", "name": "queue", "id": 4, "pid": 2, "ts": 1, "args": {"value": 1}}]"#;
    let imported = import(text).unwrap();
    let counters = Vec::from_iter(imported.trace().counters.iter().map(|it| (&*it.name, it.value_at(1000))));
    assert_eq!(counters, [("process 2: memory", 50.0), ("python (1): memory", 3.0), ("queue 4", 1.0)]);
}

#[test]
fn times_since_1970_keep_their_nanoseconds() {
    let text = r#"[
        {"ph": "X", "name": "a", "tid": 1, "ts": 1712195495505580.001, "dur": 0.01},
        {"ph": "X", "name": "b", "tid": 1, "ts": 1712195495505580.013, "dur": 0.005}]"#;
    assert_eq!(rows(&import(text).unwrap()), ["thread 1 0..10 a", "thread 1 12..17 b"]);
}
