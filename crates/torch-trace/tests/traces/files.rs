//! Files as they really come: gzipped, cut off, saved on Windows, damaged or too large.

use std::io::Write;
use std::rc::Rc;

use cyclelab_torch_trace::{Assumptions, Comparison, Profile, Report, Timeline};
use cyclelab_trace::Inspector;
use flate2::Compression;
use flate2::read::GzDecoder;
use flate2::write::GzEncoder;

use crate::gpu_run::GpuRun;
use crate::{microseconds, operator, report_in, samples};

fn open(bytes: impl Into<Vec<u8>>) -> Result<Report, String> {
    Profile::open("t.json", bytes.into())
        .map(|profile| profile.report(None))
        .map_err(|error| error.to_string())
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn sample_text(name: &str) -> String {
    let file = std::fs::File::open(samples().join(format!("{name}.json.gz"))).unwrap();
    std::io::read_to_string(GzDecoder::new(file)).unwrap()
}

#[test]
fn the_way_that_a_file_was_saved_changes_nothing() {
    let text = sample_text("fused");
    let (start, end) = text.as_bytes().split_at(1000);
    let forms = [
        text.clone().into_bytes(),
        format!("\u{FEFF}{}", text.replace('\n', "\r\n")).into_bytes(),
        text.replace("\n    }", ",\n    }").into_bytes(),
        "\u{FEFF}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect(),
        [gzip(start), gzip(end)].concat(),
    ];
    for form in forms {
        assert_eq!(open(form), Ok(report_in(&samples(), "fused")));
    }
}

#[test]
fn ids_that_a_tool_rewrote_as_floats_still_tie_kernels_to_launches() {
    let mut run = GpuRun::on_a100();
    let text = run.call("aten::relu", "float", &[&[64]], "kernel", 5.0).text();
    let rewritten = text.replace("\"correlation\": 1", "\"correlation\": 1.0");
    assert_ne!(rewritten, text);
    assert_eq!(open(rewritten), Ok(run.report()));
}

#[test]
fn a_file_that_is_cut_off_opens_as_far_as_it_goes_and_says_so() {
    let text = sample_text("eager").into_bytes();
    for whole in [gzip(&text), text] {
        let report = open(&whole[..whole.len() / 2]).unwrap();
        assert!(report.notes[0].contains("cut off"));
        assert!((1..9).contains(&operator(&report, "aten::mm").calls));
    }
}

#[test]
fn what_is_not_a_trace_is_refused_with_the_cause() {
    let mut damaged = gzip(sample_text("fused").as_bytes());
    let checksum = damaged.len() - 8;
    damaged[checksum] ^= 1;
    // Members of a megabyte each, which would unpack to 8 GB.
    let bomb = gzip(&[b' '; 1 << 20]).repeat(8192);
    let cases = [
        (damaged, "t.json is a damaged gzip file"),
        (bomb, "t.json unpacks to more than 256 MB"),
        (b"PK\x03\x04\0\0".to_vec(), "t.json is not a trace"),
        (gzip(br#"{"nodes": []}"#), "t.json has no events to show"),
        (gzip(b"[\n{\"ph\": \"X\", \"ts\": 1}]"), "t.json:2: this event needs a number for `dur`"),
    ];
    for (bytes, message) in cases {
        let error = open(bytes).unwrap_err();
        assert!(error.starts_with(message), "{error}");
    }
}

#[test]
fn any_chrome_trace_has_its_self_times() {
    let report = open(
        r#"[{"ph": "B", "name": "outer", "ts": 0}, {"ph": "X", "name": "inner", "ts": 2, "dur": 3}, {"ph": "E", "ts": 10}]"#,
    )
    .unwrap();
    assert_eq!(microseconds(operator(&report, "outer").self_time), 7.0);
    assert!(report.notes[0].contains("only times"));
}

#[test]
fn allocations_become_a_counter() {
    let profile = Profile::open("t.json", sample_text("training").into_bytes()).unwrap();
    let timeline = Timeline::new(Rc::new(profile));
    let [counter] = &timeline.trace().counters[..] else { panic!("there is one") };
    assert_eq!(counter.title_and_unit(), ("Host memory allocated", "MB"));
    assert!(counter.samples.len() > 100 && timeline.trace().moments.len() < 5);
}

/// Puts odd values in place of a trace's own. It must open with times that add up, or be refused by name.
#[test]
fn odd_values_never_panic() {
    const ODD: [&str; 10] = ["0", "-7", "1e19", "1e308", "NaN", "null", "[]", "[[0, -1]]", "\"x\"", "{}"];
    let mut run = GpuRun::on_a100();
    run.step(0, |run| {
        run.call("aten::bmm", "float", &[&[2, 8, 4], &[2, 4, 8]], "sgemm", 30.0)
            .call("aten::_softmax", "float", &[&[2, 8, 8]], "Memcpy DtoH", 5.0)
            .item()
            .call("aten::bmm", "float", &[&[2, 8, 8], &[2, 8, 4]], "ncclKernel", 30.0);
    });
    let texts = [run.text(), sample_text("training")[..60_000].to_owned()];
    let rounds = std::env::var("CYCLELAB_FUZZ").map_or(1, |factor| factor.parse().unwrap());
    for seed in 0..300 * rounds {
        let mut random = fastrand::Rng::with_seed(seed);
        let change = |line: &str| {
            let value =
                line.find(|it: char| it.is_ascii_digit()).filter(|_| !line.ends_with(['"', '[', '{']));
            match value
                .filter(|&at| line[..at].matches('"').count().is_multiple_of(2) && random.u8(..60) == 0)
            {
                Some(at) => format!("{}{},", &line[..at], ODD[random.usize(..ODD.len())]),
                None => line.to_owned(),
            }
        };
        let text = Vec::from_iter(texts[usize::from(seed % 10 == 0)].lines().map(change)).join("\n");
        let profile = match Profile::open("t.json", text.into_bytes()) {
            Ok(profile) => profile,
            Err(error) => {
                assert!(error.to_string().starts_with("t.json"), "seed {seed}: {error}");
                continue;
            }
        };
        let report = profile.report(None);
        let parts: f64 = report.splits[0].parts().iter().map(|(_, time)| time).sum();
        assert!((parts - report.duration).abs() <= 1e-9 * report.duration, "seed {seed}");
        assert_eq!(report.roofline_table().rows.len(), report.workloads.len());
        assert_eq!(Comparison::new(&report, &report, Assumptions::default()).calls_to_repay, None);
        let mut timeline = Timeline::new(Rc::new(profile));
        timeline.trace().span_ids().for_each(|span| assert_eq!(timeline.detail(span).span, span));
    }
}
