//! The profiler's answers on the library's kernels, held to what follows from each kernel's mathematics.

use std::time::Duration;

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_formats::{Draft, Project, Provenance, RunRecord};
use cyclelab_machine::Measurement;
use cyclelab_python::Request;
use cyclelab_python::local::Interpreter;
use cyclelab_run::goals::meets_goal;
use cyclelab_run::{InProcess, Job, history};
use cyclelab_source::{Diagnostic, File, Language};
use cyclelab_trace::{Axis, ChartKind, DependenceKind, Element, Hierarchy, Inspector, SpanId, Window};
use serde_json::{Value, json};

use crate::tile::{edited, line_of};
use crate::{Folder, assert_mentions};

type Knobs<'a> = &'a [(&'a str, &'a str)];

fn library(task: &str, kernel: &str, knobs: Knobs) -> Project {
    Project::from_library(SIMULATORS, task, kernel, knobs).unwrap()
}

fn measure(project: &Project) -> Box<dyn Measurement> {
    try_measure(project).unwrap()
}

fn try_measure(project: &Project) -> Result<Box<dyn Measurement>, Vec<Diagnostic>> {
    let problem = CATALOG.problem(&project.setup).unwrap();
    let python = (project.language() == Language::Python).then(|| {
        let driver = CATALOG.machine_of(problem.task).python_driver(&problem).unwrap();
        let python = Interpreter { program: "python3", timeout: Duration::from_secs(100) };
        python.run(Request::new(driver, &project.files, &project.env), None, |_| {}, |_| Vec::new()).unwrap()
    });
    InProcess::new(SIMULATORS).take(&Job { cases: None, project: project.clone(), python })
}

fn profile(task: &str, kernel: &str, knobs: Knobs) -> Box<dyn Inspector> {
    measure(&library(task, kernel, knobs)).into_inspector()
}

fn spans_named(inspector: &dyn Inspector, name: &str) -> Vec<SpanId> {
    let trace = inspector.trace();
    trace.span_ids().filter(|&span| trace.kind(span).name == name).collect()
}

fn number(inspector: &mut dyn Inspector, span: SpanId, operand: usize, (row, column): (u32, u32)) -> f64 {
    let tile = inspector.tile_values(Element { span, operand, row, column }).unwrap();
    tile.numbers[(row - tile.corner.0) as usize][(column - tile.corner.1) as usize].0.parse().unwrap()
}

#[test]
fn a_tiles_values_follow_from_its_sources_at_any_instruction_in_any_order() {
    for kernel in ["streamed", "direct"] {
        let inspector = &mut *profile("vector-add", kernel, &[("FREE_DIM", "250")]);
        for span in spans_named(inspector, "tensor_tensor").into_iter().rev() {
            let [sum, a, b] = [0, 1, 2].map(|operand| number(inspector, span, operand, (77, 249)));
            assert!((sum - a - b).abs() < 2e-3 && a != b, "{kernel}: {sum}, {a}, {b}");
            let [before, after] = inspector.neighbours(span).map(Option::unwrap);
            assert_eq!(
                [number(inspector, before, 1, (77, 249)), number(inspector, after, 0, (77, 249))],
                [b, sum]
            );
        }
    }

    let inspector = &mut *profile("matmul", "one-tile", &[("m", "128"), ("k", "256"), ("n", "512")]);
    let mut sum = 0.0;
    for span in spans_named(inspector, "matmul") {
        sum += (0..128)
            .map(|k| number(inspector, span, 1, (k, 3)) * number(inspector, span, 2, (k, 500)))
            .sum::<f64>();
        assert!((number(inspector, span, 0, (3, 500)) - sum).abs() < 0.01);
    }
    assert!(sum > 40.0);
}

#[test]
fn an_element_is_followed_back_to_the_inputs_that_its_formula_names() {
    let convolution = [("height", "8"), ("width", "8"), ("pool", "2")];
    let cases: [(&str, &str, Knobs, &[&str]); 4] = [
        ("vector-add", "streamed", &[], &["a[2002]", "b[2002]"]),
        ("transpose", "starter", &[], &["a[2, 1]"]),
        (
            "matmul",
            "hoisted",
            &[("m", "128"), ("k", "256"), ("n", "512")],
            &["lhsT[0:256, 1]", "rhs[0:256, 2]"],
        ),
        ("conv2d", "wide", &convolution, &["X[0, 0:256, 0:4, 4:8]", "W[1, 0:256, 0:3, 0:3]", "bias[1]"]),
    ];
    for (task, kernel, knobs, inputs) in cases {
        let inspector = &mut *profile(task, kernel, knobs);
        let span = spans_named(inspector, "store")[0];
        let mut lineage = inspector.lineage(Element { span, operand: 0, row: 1, column: 2 }).unwrap();
        lineage.inputs.sort_by_key(|found| inputs.iter().position(|input| input == found));
        assert_eq!(lineage.inputs, inputs);
        assert!(lineage.unwritten.is_empty());
    }
}

#[test]
fn a_wrong_index_is_followed_to_the_load_that_has_it() {
    let folder = edited("vector-add", "streamed", "b[:, chunk]", "b[:, 0:1000]");
    let lineage = &folder.json("run k.py", 1)["lineage"];
    assert_eq!(lineage["inputs"], json!(["a[1000]", "b[0]"]));
    let load =
        lineage["steps"].as_array().unwrap().iter().find(|step| step["read"] == json!(["b[0]"])).unwrap();
    assert!(line_of(&folder, load).contains("0:1000"));
}

#[test]
fn an_unwritten_tile_is_named_among_those_that_share_a_memory() {
    let folder = edited("vector-add", "direct", "b_tiles[i] = nl.load(b[i])", "pass");
    let lineage = &folder.json("run k.py", 1)["lineage"];
    assert_eq!((&lineage["inputs"], &lineage["unwritten"]), (&json!(["a[0]"]), &json!(["b_tiles"])));
}

#[test]
fn tensors_engines_and_memory_add_up_to_the_kernels_own_sizes() {
    let inspector = &mut *profile("matmul", "hoisted", &[("m", "512"), ("k", "256"), ("n", "1024")]);
    let tensors = inspector.tensors();
    let uses =
        Vec::from_iter(tensors.iter().map(|it| (&*it.name, it.spans.len(), it.loaded_bytes / it.bytes)));
    assert_eq!(uses, [("lhsT", 8, 1), ("rhs", 16, 4), ("out", 8, 0)]);

    let duration = inspector.trace().duration;
    let parts = inspector.breakdown(0..duration).unwrap().parts;
    // An fp32 matmul takes four passes of 128 by 128 multiply-adds, at 2.8 GHz.
    assert!((parts[0].1 - 4.0 * 512.0 * 256.0 * 1024.0 / (128.0 * 128.0) / 2.8).abs() < 1.0);
    assert!((parts.iter().map(|part| part.1).sum::<f64>() - f64::from(duration)).abs() < 1.0);

    let engines = inspector.charts(ChartKind::TransferEngines).remove(0);
    assert_eq!((engines.axis.size(), engines.blocks.len()), (16, 16 * 32));
    for chart in inspector.charts(ChartKind::Memory) {
        let view = chart.view(Window { start: 0.0, end: duration.into(), pixels: 300 });
        assert!(matches!(chart.axis, Axis::Addresses { .. }));
        assert!(view.cells.len() <= 300 * 128 && !view.chart.blocks.is_empty());
        let clash = |a: &std::ops::Range<u32>, b| cyclelab_trace::overlap(a, b) > 0;
        for (at, block) in chart.blocks.iter().enumerate() {
            for other in &chart.blocks[..at] {
                assert!(!clash(&block.time, &other.time) || !clash(&block.extent, &other.extent));
            }
        }
    }
}

#[test]
fn what_if_gives_the_time_of_the_kernel_without_that_line() {
    let cases = [
        ("vector-add", "streamed", "tensor_tensor", "nl.add(a_tile, b_tile)", "b_tile"),
        ("vliw-add", "starter", "store", "store store sums, sum", ""),
    ];
    for (task, kernel, operation, old, new) in cases {
        let mut project = library(task, kernel, &[]);
        let inspector = &mut *measure(&project).into_inspector();
        let retimed = inspector.retime_without(&spans_named(inspector, operation)).unwrap().ticks;
        let text = project.entry().text().unwrap().replace(old, new);
        project.files[0] = File::from_text(&project.entry().name, text);
        let without = measure(&project).into_inspector().trace().duration;
        assert!(
            retimed.abs_diff(without.into()) <= 1 && without < inspector.trace().duration,
            "{task}: {retimed}, {without}"
        );
    }
}

#[test]
fn a_wait_for_a_buffer_is_a_dependence_of_its_own_kind() {
    let inspector = &mut *profile("vector-add", "direct", &[("SLOTS", "1")]);
    let (third_load, add) = (spans_named(inspector, "load")[2], spans_named(inspector, "tensor_tensor")[0]);
    // Its data then queues behind the store, which waited for the same add.
    let store = spans_named(inspector, "store")[0];
    assert_eq!(
        inspector.blockers(third_load),
        [(add, DependenceKind::Reuse), (store, DependenceKind::Resource)]
    );
}

#[test]
fn a_loops_phases_and_the_tree_follow_its_source() {
    let phases = |kernel| {
        let project = library("vliw-add", kernel, &[("n", "64")]);
        let inspector = measure(&project).into_inspector();
        let hierarchy = Hierarchy::new(inspector.trace(), &project.files);
        let main_loop = hierarchy.nodes.iter().find(|node| node.is_loop).unwrap().cost.ticks.round() as u32;
        (
            main_loop,
            Vec::from_iter(hierarchy.phases(inspector.trace()).into_iter().map(|it| (it.name, it.time))),
        )
    };
    let named = |phases: &[(&str, std::ops::Range<u32>)]| {
        Vec::from_iter(phases.iter().map(|(name, time)| (name.to_string(), time.clone())))
    };
    // Five cycles of set-up, and then 64 turns of nine.
    assert_eq!(phases("starter"), (576, named(&[("ramp-up", 0..5), ("steady state", 5..581)])));
    // One of set-up, and then eight turns that start a cycle apart and take three each.
    assert_eq!(
        phases("pipelined"),
        (10, named(&[("ramp-up", 0..4), ("steady state", 4..8), ("drain", 8..11)]))
    );
}

#[test]
fn advice_describes_the_kernel_and_its_saving_is_real() {
    let folder = Folder::new();
    folder.write("k.py", include_str!("../kernels/advice.py"));
    let inputs = "--input 1024x1024:bf16 --input 1024x1024:bf16 --timing-only";
    let run = |function: &str| folder.json(&format!("run k.py --function {function} {inputs}"), 0);
    let advice = |run: &Value, code: &str| {
        run["advice"].as_array().unwrap().iter().find(|it| it["code"] == code).cloned()
    };
    let cycles = |it: &Value| it["cycles"].as_f64().unwrap();

    let (plain, overlapped) = (run("attention"), run("overlapped_attention"));
    let share = (cycles(&plain) - cycles(&overlapped)) / cycles(&advice(&plain, "overlap-turns").unwrap());
    assert!((0.7..=1.0).contains(&share), "{share}");
    assert_eq!(advice(&overlapped, "overlap-turns"), None);

    assert!(advice(&plain, "transposes").is_some() && !plain["advice"].to_string().contains("transpose_x"));
    assert!(advice(&run("implicit_transposes"), "transposes").unwrap().to_string().contains("transpose_x"));
    let has_copies = ["copies", "casts", "changed_copies"].map(|name| advice(&run(name), "copies").is_some());
    assert_eq!(has_copies, [true, false, false]);
    assert_eq!(advice(&run("stored_transposes"), "transposes"), None);
    assert_eq!(advice(&run("one_small_tile"), "small-transfers"), None);

    // The launch takes 15.5 µs, at 2.8 GHz.
    assert!(plain["bounds"].as_array().unwrap().contains(&json!({ "name": "launch", "cycles": 43_400 })));
    let quiet = folder.run(&format!("run k.py --function casts {inputs}"));
    assert_mentions(&quiet.stdout, &["The limit is the scalar engine"]);
}

#[test]
fn each_guided_goal_can_be_met_and_only_by_ones_own_kernel() {
    const SMALL: (&str, &str) = ("n", "25600");
    // For each step, a kernel that falls short of its goal, and one that meets it.
    let add: &[[(&str, Knobs); 2]] = &[
        [("starter", &[]), ("bundled", &[])],
        [("bundled", &[("n", "64")]), ("bundled", &[])],
        [("bundled", &[]), ("vectorised", &[])],
        [("vectorised", &[]), ("pipelined", &[])],
        [("pipelined", &[]), ("packed", &[])],
    ];
    let vector_add: &[[(&str, Knobs); 2]] = &[
        [("tiled", &[SMALL, ("ROW_CHUNK", "16")]), ("tiled", &[SMALL])],
        [("tiled", &[SMALL]), ("streamed", &[SMALL, ("FREE_DIM", "2")])],
        [("streamed", &[]), ("tiled", &[SMALL])],
        [("streamed", &[SMALL, ("FREE_DIM", "2")]), ("streamed", &[SMALL, ("FREE_DIM", "200")])],
        [("streamed", &[("FREE_DIM", "2000")]), ("streamed", &[])],
        [("streamed", &[]), ("streamed", &[("FREE_DIM", "500")])],
        [("direct", &[("SLOTS", "1")]), ("direct", &[("SLOTS", "2")])],
        [("direct", &[("SLOTS", "2")]), ("direct", &[("FREE_DIM", "500")])],
        [("misallocated", &[]), ("direct", &[])],
    ];
    for (task, steps) in [("vliw-add", add), ("vector-add", vector_add)] {
        let task = CATALOG.task(task).unwrap();
        assert_eq!(task.guide().lessons.len(), steps.len());
        for (lesson, kernels) in task.guide().lessons.iter().zip(steps) {
            let [short, mut enough] = kernels.map(|(kernel, knobs)| {
                let mut project = library(task.id, kernel, knobs);
                if kernel == lesson.kernel {
                    let entry = project.entry();
                    let mine = format!("{}\n# This copy is my own.\n", entry.text().unwrap());
                    project.files = vec![File::from_text(&entry.name, mine)];
                }
                let mut measurement = measure(&project);
                measurement.check_values(&mut |_| {});
                let verdict = measurement.verdict();
                let name = lesson.title.to_owned();
                let draft = Draft {
                    id: String::new(),
                    name,
                    saved_at: 0,
                    is_trusted: true,
                    project,
                    provenance: Provenance::Page,
                    markers: vec![],
                };
                history::record(&draft, verdict, String::new(), 0)
            });
            let are_met = [&short, &enough].map(|run| meets_goal(task, lesson, run));
            assert_eq!(are_met, [false, true], "{}", lesson.title);
            // One step opens with a kernel that is refused, and so has no figure to meet a goal with.
            let project = library(task.id, lesson.kernel, &lesson.knobs);
            if let Ok(mut own) = try_measure(&project) {
                own.check_values(&mut |_| {});
                let (outcome, cycles) = (own.verdict().outcome, own.verdict().cycles);
                let project = Some(project);
                let run = RunRecord { outcome, cycles, project, is_borrowed: true, ..enough.clone() };
                assert!(!meets_goal(task, lesson, &run), "{}", lesson.title);
            }
            (enough.is_borrowed, enough.draft_name) = (true, "Another draft".to_owned());
            assert!(!meets_goal(task, lesson, &enough));
        }
    }
}

#[test]
fn a_beginners_slip_is_named_first_but_only_in_a_wrong_program() {
    let cases = [
        ("starter", "alu + a, a, step", "alu + a, a, 1", "number-as-operand", 1),
        ("starter", "alu + sum, x, y", "alu + sum, x, 99", "number-as-operand", 1),
        ("starter", "alu - left, left, step", "alu - left, left, A", "number-as-operand", 1),
        ("starter", "alu + sum, x, y", "alu + sum, x, -1", "number-as-operand", 1),
        ("starter", "alu + sum, x, y", "alu + sum, x, 40 * 2", "number-as-operand", 1),
        ("vectorised", "x[8], y[8]", "x, y[8]", "short-vector", 1),
        ("starter", "alu + a, a, step", "alu + a, a, 3", "", 0),
    ];
    for (kernel, old, new, code, status) in cases {
        let text = library("vliw-add", kernel, &[]).entry().text().unwrap().replace(old, new);
        let result =
            Folder::new().write("k.vliw", text).json("run k.vliw --task vliw-add --max-cycles 50000", status);
        assert_eq!(result["diagnostics"][0]["code"].as_str().unwrap_or_default(), code, "{new}");
    }
}

#[test]
fn search_and_watches_know_the_sources_own_names() {
    let inspector = &mut *profile("tree-walk", "starter", &[("batch", "64"), ("rounds", "2")]);
    // `number[4]` is set once, and walker 4 uses it for two loads and two stores in each round.
    assert_eq!(["number[4]", "number+4", "tree"].map(|text| inspector.search(text).len()), [9, 9, 1 + 128]);
    let state = inspector.state(100).unwrap();
    let (space, addresses) = state.locate("indices").unwrap();
    assert_eq!(
        (&*state.spaces[space].name, state.spaces[space].words[addresses.start as usize]),
        ("scratch", 2054)
    );
}

#[test]
fn every_task_has_a_diagram_and_a_section_of_the_manual() {
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    for task in CATALOG.tasks() {
        let folder = |machine| {
            root.join(format!("crates/{machine}/machine/src/tasks/{}/diagram.svg", task.id.replace('-', "_")))
        };
        let paths = match task.id.strip_prefix("cuda-") {
            Some(name) => vec![root.join(format!("crates/cuda/machine/content/kernels/{name}/diagram.svg"))],
            None => ["vliw", "neuron"].map(folder).into(),
        };
        assert!(paths.iter().any(|path| path.exists()), "{}", task.id);
        let page =
            std::fs::read_to_string(root.join(format!("docs/{}.md", task.machine.statement_page))).unwrap();
        assert!(page.lines().any(|line| line == format!("## {}", task.id)), "{}", task.id);
    }
}
