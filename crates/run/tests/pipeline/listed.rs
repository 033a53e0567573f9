//! What a machine gets just by being listed.

use cyclelab_formats::{Project, link};
use cyclelab_machine::{Outcome, Setup, Stopwatch, Value};
use cyclelab_run::report::{Report, headline};
use cyclelab_run::{Goal, InProcess, judge, run};
use cyclelab_trace::{Inspector, chrome};

use crate::abacus::LATENCY;
use crate::{CATALOG, SIMULATORS, project};

fn report(project: &Project) -> (Report, Option<Box<dyn Inspector>>) {
    let mut host = InProcess::new(SIMULATORS);
    let verdict = pollster::block_on(run(&mut host, CATALOG, project.clone(), Goal::Verdict)).unwrap();
    Report::new(
        &CATALOG.problem(&project.setup).unwrap(),
        verdict,
        host.take_last(),
        Stopwatch::default(),
        false,
    )
}

#[test]
fn a_listed_machine_gets_verdicts() {
    for (text, outcome, score) in [
        ("add\ndouble\nadd", Outcome::Correct, Some(3)),
        ("add\ndouble", Outcome::Wrong, None),
        ("add\nhalve", Outcome::NotBuilt, None),
    ] {
        let verdict = report(&project("k.txt", text)).0.verdict;
        assert_eq!((verdict.outcome, verdict.score()), (outcome, score), "{text}");
    }
}

#[test]
fn a_listed_machine_gets_a_trace_that_exports() {
    let exported = chrome::export(&*report(&project("k.txt", "add\ndouble\nadd")).1.unwrap());
    let imported = chrome::import("trace.json", exported.into()).unwrap();
    let kinds = imported.trace().span_ids().map(|span| imported.trace().kind(span).name.as_str());
    assert_eq!(Vec::from_iter(kinds), ["add", "double", "add"]);
}

#[test]
fn a_listed_machine_gets_a_report_for_people_and_for_scripts() {
    let right = project("k.txt", "add\ndouble\nadd");
    let (report_of_right, problem) = (report(&right).0, CATALOG.problem(&right.setup).unwrap());
    assert_eq!(headline(&problem, &report_of_right.verdict), "triple: Correct, 3 cycles");
    assert!(report_of_right.sections(&right, cyclelab_trace::Unfolded::How)[0].contains("2  beads add"));
    assert_eq!(report_of_right.to_json()["score"], 3);

    let broken = project("k.txt", "add\nhalve");
    assert_eq!(
        report(&broken).0.sections(&broken, cyclelab_trace::Unfolded::How),
        ["error[syntax]: there is no `halve`\n --> k.txt:2:1\n  |\n2 | halve\n  | ^^^^^"]
    );
}

#[test]
fn a_listed_machine_gets_a_board_and_a_judge() {
    assert_eq!(Vec::from_iter(CATALOG.boards().into_iter().map(|board| board.id)), ["triple"]);
    let mut setup = CATALOG.board("Triple").unwrap().problem.setup;
    // An entry cannot bring hardware of its own.
    setup.set(&LATENCY, Value::Number(0));
    let score = |program| judge(CATALOG, SIMULATORS, &setup, program, 7).score();
    assert_eq!([score("add\nadd\nadd"), score("add")], [Some(3), None]);
}

#[test]
fn a_listed_machines_setting_is_unscored_and_survives_a_link() {
    let mut slow = project("k.txt", "add\nadd\nadd");
    slow.setup.set(&LATENCY, Value::Number(2));
    assert_eq!(link::decode(&link::encode(&slow).unwrap()).unwrap(), slow);
    let verdict = report(&slow).0.verdict;
    assert_eq!(
        (verdict.cycles, verdict.score(), verdict.unscored_reasons),
        (Some(6), None, vec!["latency 2".to_owned()])
    );
}

#[test]
fn a_setting_of_another_machine_or_kind_is_refused_by_name() {
    for (name, value, refusal) in [
        ("cores", Value::Number(2), "triple runs on the abacus, which has no setting `cores`"),
        (
            "latency",
            Value::Text("2".to_owned()),
            "triple runs on the abacus, which cannot take that value for `latency`",
        ),
    ] {
        let setup = Setup { settings: [(name.to_owned(), value)].into(), ..Setup::new("triple") };
        assert_eq!(CATALOG.problem(&setup).err().unwrap().0, refusal);
    }
}
