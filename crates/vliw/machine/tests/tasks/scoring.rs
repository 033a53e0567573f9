use cyclelab_machine::{Outcome, Setup, Value, Verdict};
use cyclelab_source::{File, Language};
use cyclelab_trace::Inspector;
use cyclelab_vliw_analysis::Profile;
use cyclelab_vliw_machine::instance;

use crate::{VLIW, build_and_check, problem, with_sizes};

fn check(setup: &Setup, file: &File) -> Verdict {
    let problem = VLIW.problem(setup).unwrap();
    let checked = build_and_check(&problem, file).unwrap();
    Verdict { diagnostics: checked.diagnose().diagnostics, ..checked.verdict }
}

fn sized(task: &str, [height, batch, rounds]: [u32; 3]) -> Setup {
    with_sizes(task, &[("height", height), ("batch", batch), ("rounds", rounds)])
}

fn starter_with(addition: &str) -> File {
    File::from_text("k.vliw", VLIW.default_task().kernels[0].text.to_owned() + addition)
}

#[test]
fn every_library_kernel_is_right_at_every_size_with_no_false_alarm() {
    let mut scores = Vec::new();
    for task in VLIW.tasks() {
        for kernel in task.kernels.iter().filter(|kernel| kernel.file().language() == Language::BundleText) {
            let verdict = check(&Setup::new(task.id), &kernel.file());
            assert_eq!(verdict.diagnostics, [], "{}", kernel.name);
            scores.push(format!("{} {} {}", task.id, kernel.name, verdict.score().unwrap()));
            let one = |name, size| with_sizes(task.id, &[(name, size)]);
            let others = match (task.id, kernel.name) {
                ("vliw-add", _) => vec![one("n", 8), one("n", 40)],
                ("conv-int", _) => vec![one("size", 4), one("size", 10)],
                ("trie-walk", "selects" | "balanced") => vec![sized(task.id, [3, 40, 8])],
                ("tree-walk" | "trie-walk", _) => {
                    [[0, 8, 1], [2, 16, 7], [3, 40, 4]].map(|sizes| sized(task.id, sizes)).into()
                }
                _ => Vec::new(),
            };
            for setup in others {
                let verdict = check(&setup, &kernel.file());
                assert_eq!(verdict.outcome, Outcome::Correct, "{} {setup:?}", kernel.name);
                assert_eq!(verdict.score(), None, "{} {setup:?}", kernel.name);
            }
        }
        assert!(scores.contains(&format!("{} starter {}", task.id, task.baseline.unwrap())));
    }
}

#[test]
fn each_ladder_ends_near_its_own_bound_and_past_every_goal() {
    for (task, is_near_floor, least_speed_up) in
        [("vliw-add", true, 1.0), ("conv-int", true, 1.0), ("trie-walk", false, 100.0)]
    {
        let problem = problem(task);
        let top = problem.task.kernel(problem.task.guide().lessons.last().unwrap().kernel).unwrap();
        let checked = build_and_check(&problem, &top.file()).unwrap();
        let (score, floor) = (checked.verdict.score().unwrap(), problem.floor.as_ref().unwrap().cycles);
        let insights = Profile::new(checked.run).insights();
        assert!(floor <= score && score * 100 <= insights.bounds[0].ticks * 105, "{task}");
        assert!(!is_near_floor || score * 100 <= floor * 125, "{task}");
        assert!(problem.task.speed_up(score).unwrap() >= least_speed_up, "{task}");
        assert!(problem.milestones_around(Some(score))[1].is_none(), "{task}");
        assert!(insights.advice.iter().all(|it| it.code != "unused" && it.code != "reload"), "{task}");
    }
}

#[test]
fn a_wrong_kernel_has_suspects_in_the_tasks_that_do_not_walk() {
    for (task, kernel, old, new) in [
        ("vliw-add", "pipelined", "valu + sum", "valu ^ sum"),
        ("conv-int", "resident", "best, sum\n", "sum, best\n"),
    ] {
        let text = VLIW.task(task).unwrap().kernel(kernel).unwrap().text.replace(old, new);
        let checked = build_and_check(&problem(task), &File::from_text("k.vliw", text)).unwrap();
        assert_eq!(checked.verdict.outcome, Outcome::Wrong, "{task}");
        assert!(!checked.diagnose().suspects.is_empty(), "{task}");
    }
}

#[test]
fn inputs_have_the_published_shape_and_never_change() {
    let instance = |task| instance(&problem(task), 0);
    let tree = instance("tree-walk");
    assert_eq!((tree.memory.len(), &tree.memory[..7]), (2566, &[16, 2047, 256, 10, 7, 2054, 2310][..]));
    assert!(tree.memory.iter().all(|&word| word < 1 << 30));
    assert_eq!(tree.expected[2310], 3_830_517_907);
    assert!(instance("trie-walk").layout[1].words > 1536);
}

#[test]
fn a_kernel_that_is_right_on_some_inputs_only_is_wrong_and_has_no_score() {
    let first = instance(&problem("tree-walk"), 0).memory[7];
    let spoil = format!(
        "load const t1, {first}\nload load t2, tree\nalu == t1, t1, t2\nflow cond_jump t1, end\nstore store values, t1\nend:"
    );
    let verdict = check(&Setup::new("tree-walk"), &starter_with(&spoil));
    assert_eq!((verdict.outcome, verdict.cycles, verdict.score()), (Outcome::Wrong, Some(147_739), None));
    assert_eq!(verdict.diagnostics.last().unwrap().message, "1 of 256 values wrong on input 2 of 8");
}

#[test]
fn indices_are_reported_apart_from_the_score() {
    let verdict = check(&Setup::new("tree-walk"), &starter_with("store store indices, constant"));
    assert_eq!((verdict.score(), verdict.are_indices_right), (Some(147_735), Some(false)));
}

#[test]
fn a_milestone_must_be_beaten_strictly() {
    let problem = problem("tree-walk");
    let around = |cycles| problem.milestones_around(Some(cycles)).map(|it| Some(it?.cycles));
    assert_eq!(around(18_532), [None, Some(18_532)]);
    assert_eq!(around(18_531), [Some(18_532), Some(2164)]);
    assert_eq!(around(1362), [Some(1363), Some(1230)]);
}

#[test]
fn another_machine_is_unscored_and_a_bad_setup_is_refused() {
    let mut setup = sized("tree-walk", [10, 256, 16]);
    setup.settings.insert("scratch".to_owned(), Value::Number(2048));
    let verdict = check(&setup, &starter_with(""));
    assert_eq!((verdict.outcome, verdict.score()), (Outcome::Correct, None));
    assert_eq!(verdict.unscored_reasons, ["scratch 2,048"]);
    setup.settings.insert("cores".to_owned(), Value::Number(0));
    assert_eq!(VLIW.problem(&setup).err().unwrap().0, "the machine's `cores` is 0; it must be from 1 to 16");
    assert_eq!(
        VLIW.problem(&sized("tree-walk", [17, 1, 1])).err().unwrap().0,
        "`height` is `17`; it must be a whole number from 0 to 16"
    );
}
