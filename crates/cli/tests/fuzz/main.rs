//! Every parser of ours, on seeded mutations of good input, with all that then uses what it read.
//! Each must refuse some and accept some, and none may panic. `CYCLELAB_FUZZ=100` runs 100 times as many.

mod mutate;

use std::sync::Arc;

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::{export, link};
use cyclelab_machine::{Inputs, Setup, Stopwatch};
use cyclelab_roofline::{Chip, Model, Report, Scenario, Unit};
use cyclelab_source::File;
use cyclelab_source::literal::Reader;
use cyclelab_trace::{ChartKind, Element, Hierarchy, Inspector, SpanIndex, Summary, Window, chrome};
use cyclelab_vliw_analysis::Profile;
use cyclelab_vliw_machine::{build_unpacked, check, config};

use self::mutate::fuzz;

macro_rules! sample {
    ($path:literal) => {
        include_str!(concat!("../../../", $path))
    };
}

fn inspect(inspector: &mut dyn Inspector, files: &[File]) {
    let trace = inspector.trace().clone();
    Summary::new(&trace, 0..u32::MAX);
    SpanIndex::new(&trace, trace.span_ids());
    inspector.insights();
    trace.span_ids().take(3).for_each(|span| _ = inspector.detail(span));
    (0..trace.tracks.len().min(3))
        .for_each(|track| _ = inspector.explain_gap(track as u16, trace.duration / 2));
    inspector.state(trace.duration / 2);
    for span in trace.span_ids().rev().take(2) {
        let element = Element { span, operand: 0, row: 1, column: 1 };
        _ = (inspector.tile_values(element), inspector.lineage(element));
    }
    inspector.tensors();
    inspector.retime_without(&Vec::from_iter(trace.span_ids().step_by(2)));
    let hierarchy = Hierarchy::new(&trace, files);
    hierarchy.phases(&trace);
    for chart in inspector.charts(ChartKind::Memory).into_iter().chain([hierarchy.flame_chart(&trace)]) {
        chart.view(Window { start: 0.0, end: f64::from(trace.duration) + 1.0, pixels: 9 });
    }
}

/// Builds it, and if it is small, checks and profiles it.
fn run_vliw(name: &str, text: &str) -> bool {
    let problem = CATALOG.problem(&Setup { cycle_limit: 300, ..Setup::new("vliw-add") }).unwrap();
    let stopwatch = &mut Stopwatch::default();
    let Ok(built) = build_unpacked(&problem, (&File::from_text(name, text)).into(), stopwatch) else {
        return false;
    };
    let program = &built.program;
    if program.slots().len() + (program.bundle_count() as usize) < 3000 {
        cyclelab_vliw_asm::print(program, &config(&problem));
        let checked = check(&problem, built, Inputs::Usual, stopwatch);
        checked.diagnose();
        inspect(&mut Profile::new(checked.run), &[File::from_text(name, text)]);
    }
    true
}

#[test]
fn bundle_text() {
    let kernels = CATALOG.tasks().filter(|task| task.id == "vliw-add").flat_map(|task| task.kernels);
    let mut samples = Vec::from_iter(
        kernels.filter(|kernel| kernel.file_name.ends_with(".vliw")).map(|kernel| kernel.text),
    );
    samples.extend([
        sample!("vliw/asm/tests/files/expressions.vliw"),
        sample!("vliw/asm/tests/files/labels.vliw"),
        sample!("vliw/asm/tests/files/side-by-side.vliw"),
    ]);
    fuzz(&samples, 600, |text| run_vliw("k.vliw", text));
}

#[test]
fn literals_and_the_programs_in_them() {
    let samples = [
        r#"{"instrs": [{"load": [["const", 0, 5], ["vload", 8, 0]], "flow": [["cond_jump_rel", 0, -1]]}, {"alu": [["//", 1, 0, 2]], "debug": [["compare", 1, [0, "x"]]]}], "scratch_map": {"8": ["v", 8]}}"#,
        "[{'valu': [('vbroadcast', 0x10, 1), ('<<', 24, 16, 16),], 'store': [('vstore', 0, 24)]}, defaultdict(<class 'list'>, {'flow': [('halt',)]}), {'debug': [('comment', '\\u00e9\\n', 1.5e3, None, True)]}]",
    ];
    fuzz(&samples, 1500, |text| {
        if let Ok(json) = Reader::new(text).json() {
            assert_eq!(Reader::new(&json).json().ok().as_ref(), Some(&json));
        }
        run_vliw("k.json", text)
    });
}

#[test]
fn links() {
    fuzz(
        &[sample!("formats/tests/frozen/link-v1-range.txt"), sample!("formats/tests/frozen/scenario-v1.txt")],
        1000,
        |text| {
            link::split_short(text);
            link::decode_annotated(text).is_ok() || link::decode_scenario(text).is_ok()
        },
    );
}

/// A checksum stops nearly every change to a link, so these change what is inside it.
#[test]
fn what_links_hold() {
    let project = link::decode(sample!("formats/tests/frozen/link-v1.txt")).unwrap();
    let scenario = link::decode_scenario(sample!("formats/tests/frozen/scenario-v1.txt")).unwrap();
    fuzz(
        &[serde_json::to_string(&project).unwrap(), serde_json::to_string(&scenario).unwrap()],
        1500,
        |text| {
            let project = cyclelab_formats::Project::from_json(text).map(|project| {
                (project.knobs(SIMULATORS), CATALOG.problem(&project.setup).map(|it| it.board()))
            });
            let scenario = serde_json::from_str::<Scenario>(text)
                .ok()
                .filter(|it| it.validate().is_ok())
                .map(|it| Report::new(&it));
            project.is_ok() || scenario.is_some()
        },
    );
}

#[test]
fn tile_programs() {
    // A hundredth of the size, so that its values are quick to compute.
    let small = include_str!("../kernels/tile-program-v1.json")
        .replace("256000", "2560")
        .replace("1000", "10")
        .replace("2000", "20");
    let setup =
        Setup { parameters: [("n".to_owned(), "2560".to_owned())].into(), ..Setup::new("vector-add") };
    let (problem, simulator) = SIMULATORS.for_setup(&setup).unwrap();
    fuzz(&[small], 3000, |text| {
        let file = File::from_text("k.json", text);
        let Ok(mut timed) =
            simulator.measure(&problem, (&file).into(), Inputs::Usual, &mut Stopwatch::default())
        else {
            return false;
        };
        timed.check_values(&mut |_| {});
        inspect(&mut *timed.into_inspector(), &[]);
        true
    });
}

#[test]
fn traces() {
    fuzz(
        &[sample!("trace/tests/frozen/trace-v1.json"), sample!("../tests/data/original-style-trace.json")],
        2000,
        |text| {
            let Ok(mut imported) = chrome::import("t.json", Arc::from(text)) else { return false };
            inspect(&mut imported, &[]);
            chrome::export(&imported);
            true
        },
    );
}

#[test]
fn typed_answers() {
    let samples = [
        "2*70e9/3.35e12",
        "max(4.8e-3, 2 ms) = 1,5 s",
        "(16 GiB + 70B * 2B) / 2 TB/s",
        "2^17 x 8 Gbit",
        "1..9 by 2",
        "1, 2, 4",
    ];
    fuzz(&samples, 6000, |text| {
        let read = [Unit::Seconds, Unit::Bytes, Unit::Count]
            .map(|unit| cyclelab_roofline::read_quantity(text, unit).map(|value| unit.text(value)));
        _ = (
            cyclelab_formats::sweep::sweep_values(text),
            text.parse::<cyclelab_lab::Step>(),
            text.parse::<cyclelab_practice::DrillId>(),
        );
        read.iter().any(Result::is_ok)
    });
}

#[test]
fn configs_and_exports() {
    let config = r#"{"model_type": "mixtral", "hidden_size": 64, "intermediate_size": 256, "num_hidden_layers": 2, "num_attention_heads": 8, "num_key_value_heads": 2, "vocab_size": 999, "num_local_experts": 8, "num_experts_per_tok": 2, "tie_word_embeddings": false}"#;
    fuzz(&[config, sample!("formats/tests/frozen/export-v1.json")], 1500, |text| {
        let report = Model::from_config("config.json", text.into())
            .map(|model| Report::new(&Scenario::new(model, Chip::find("T4").unwrap())));
        report.is_ok() || export::read("work.json", text.into()).is_ok()
    });
}
