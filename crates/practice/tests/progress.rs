//! What follows from a journal.

use std::collections::BTreeSet;

use cyclelab_catalog::{CATALOG, SIMULATORS};
use cyclelab_machine::{Inputs, Kernel, Setup, Stopwatch};
use cyclelab_practice::{
    CHECKLIST, DrillId, Goal, Journal, JournalEntry, JournalEvent, ONE_WEEK, TEMPLATES, TWO_WEEKS, Topic,
    interview,
};

const JOURNAL: &str = include_str!("frozen/journal-v1.jsonl");
const HOUR: u64 = 3_600_000;

/// The journal's line for an answer to one `step` of a drill that has so many `steps`.
fn answer(at: u64, drill: &str, [step, steps]: [usize; 2], typed: &str, is_right: bool) -> String {
    let event = JournalEvent::Answered { drill: drill.into(), step, steps, typed: typed.into(), is_right };
    JournalEntry::new(at, event).to_line()
}

fn finish(drill: DrillId, at: u64, is_right: bool) -> String {
    answer(at, &drill.to_string(), [0, 1], "", is_right)
}

#[test]
fn a_journal_of_version_1_opens_whole_and_a_late_answer_is_not_in_its_report() {
    let late = answer(6000, "1/ridge-point/7", [0, 3], "1", true);
    let journal = Journal::read(&format!("{late}{JOURNAL}{{\"version\":2}}\n{JOURNAL}"));
    let [session] = &journal.sessions()[..] else { panic!("it has one session") };
    assert_eq!(session.deadline, 2000 + HOUR);
    assert_eq!(session.ending, Some((5000, vec![(2500, 36_869), (4500, 1539)])));
    assert_eq!(journal.report(session), [(Topic::Roofline, 0, 3), (Topic::Memory, 1, 2)]);
    assert_eq!(journal.attempt(session.drills[0]).unwrap().answers[&0], ("128 KiB".into(), true));
    let runs = vec![(4000, 7), (1, 1), (3000, 9), (3500, 9), (5001, 2)];
    assert_eq!(session.improvements(runs), [(2500, 36_869), (3000, 9), (4000, 7)]);

    let is_met = journal.goal_checker(|task| (task.id == "vliw-add").then_some(1539));
    let goals = [Goal::Primer(Topic::Memory), Goal::Interview, Goal::Kernel("vliw-add", 2000)];
    assert!(goals.into_iter().all(&is_met));
    let unmet =
        [Goal::Primer(Topic::Kernels), Goal::Drill("kv-cache"), Goal::Sprint, Goal::Kernel("vliw-add", 1539)];
    assert!(!unmet.into_iter().any(is_met));
}

#[test]
fn a_weak_topic_comes_back_sooner_and_a_strong_one_gets_harder() {
    let (mut text, mut counts) = (String::new(), [0; 8]);
    for turn in 0..60 {
        let (journal, now) = (Journal::read(&text), u64::from(turn) * 6 * HOUR);
        let topic = journal.next_topic();
        text += &finish(journal.next_drill(topic, turn), now, topic != Topic::Batching);
        counts[topic as usize] += 1;
    }
    let weak = counts[Topic::Batching as usize];
    assert!(counts.iter().filter(|&&count| count > 0 && 3 * count < weak).count() == 7, "{counts:?}");
    let templates = Vec::from_iter(Journal::read(&text).attempts().iter().map(|it| it.drill.template));
    let hardest = |topic| templates.iter().filter(|it| it.topic == topic).map(|it| it.level).max();
    assert_eq!([hardest(Topic::Batching), hardest(Topic::Precision)], [Some(1), Some(3)]);
}

#[test]
fn a_second_answer_does_not_replace_the_first() {
    let drill = "1/kv-cache/1".parse().unwrap();
    let journal = Journal::read(&(finish(drill, 1, false) + &finish(drill, 2, true)));
    assert!(!journal.attempt(drill).unwrap().is_passed());
}

#[test]
fn a_right_answer_that_was_once_misread_is_marked_again() {
    let mark = |typed: &str| {
        let drill = "1/one-sequence/0";
        let journal = Journal::read(&answer(1, drill, [2, 3], typed, false));
        journal.attempt(drill.parse().unwrap()).unwrap().right()
    };
    assert_eq!([mark("215 t/s"), mark("129 t/s")], [1, 0]);
}

#[test]
fn every_goal_leads_to_an_exercise_and_two_weeks_have_every_drill() {
    for goal in ONE_WEEK.iter().chain(&TWO_WEEKS).chain(&CHECKLIST).flat_map(|group| group.1) {
        match *goal {
            Goal::Drill(_) => assert!(goal.template().is_some(), "{goal:?}"),
            Goal::Kernel(task, _) | Goal::NearFloor(task, _) => {
                let milestones = CATALOG.problem(&Setup::new(task)).unwrap().milestones();
                assert!(milestones.iter().any(|it| Some(it.cycles) == goal.cycle_limit()), "{goal:?}");
            }
            _ => {}
        }
    }
    let is_planned = |goal| TWO_WEEKS.iter().any(|day| day.1.contains(&goal));
    assert!(TEMPLATES.iter().all(|template| is_planned(Goal::Drill(template.id))));
}

#[test]
fn a_goal_near_the_floor_is_met_only_under_twice_the_floor() {
    let goal = Goal::NearFloor("cuda-reduce", 100);
    let floor = CATALOG.problem(&Setup::new("cuda-reduce")).unwrap().floor.unwrap().cycles;
    let is_met = |best| Journal::read("").goal_checker(move |_| best)(goal);
    assert_eq!([None, Some(2 * floor), Some(2 * floor - 1)].map(is_met), [false, false, true]);
}

#[test]
fn each_goal_near_a_floor_is_missed_by_the_starter_and_met_by_a_library_kernel() {
    for goal in ONE_WEEK.iter().chain(&TWO_WEEKS).chain(&CHECKLIST).flat_map(|group| group.1) {
        let Goal::NearFloor(task, _) = *goal else { continue };
        let (problem, simulator) = SIMULATORS.for_setup(&Setup::new(task)).unwrap();
        let meets = |kernel: &Kernel| {
            let file = &kernel.file();
            let measured = simulator.measure(&problem, file.into(), Inputs::Usual, &mut Stopwatch::default());
            measured.unwrap().verdict().cycles.is_some_and(|cycles| Some(cycles) < goal.cycle_limit())
        };
        let kernels = problem.task.kernels;
        assert!(!meets(&kernels[0]) && kernels.iter().rev().any(meets), "{goal:?}");
    }
}

#[test]
fn interviews_set_kernels_for_every_machine() {
    let machine =
        |seed| Journal::read(&JournalEntry::new(0, interview(seed)).to_line()).sessions()[0].task.machine;
    let set = BTreeSet::from_iter((0..50).map(|seed| machine(seed).id));
    assert_eq!(set, CATALOG.machines().map(|machine| machine.info().id).collect());
}

#[test]
fn an_interview_mixes_both_kinds_of_drill_with_a_kernel() {
    for seed in 0..50 {
        let journal = Journal::read(&JournalEntry::new(0, interview(seed)).to_line());
        let session = &journal.sessions()[0];
        assert!(journal.has_running_session(HOUR - 1) && !journal.has_running_session(HOUR));
        assert!(session.is_running(HOUR - 1) && !session.is_running(HOUR) && session.task.is_ranked);
        assert_eq!((session.drills.len(), journal.report(session).len()), (5, 4));
    }
}

#[test]
fn each_primers_figure_moves_with_its_slider() {
    for primer in Topic::ALL.map(Topic::primer) {
        let [least, _, most] = primer.range.map(primer.figure);
        assert!(least.0 != most.0 && least.1 != most.1, "{}", primer.caption);
        assert!(least.1.iter().chain(&most.1).all(|term| term.value.is_finite() && term.working().is_some()));
    }
}

#[test]
fn a_tab_that_knows_of_no_runs_wipes_no_score_and_no_mark_shows_before_the_end() {
    let early = JournalEntry::new(4900, JournalEvent::Ended { began: 2000, scores: Vec::new() }).to_line();
    let sessions = Journal::read(&(early + JOURNAL)).sessions();
    assert_eq!(sessions[0].ending, Some((4900, vec![(2500, 36_869), (4500, 1539)])));
    let finished = |text: &str| Journal::read(text).standings()[Topic::Memory as usize].finished;
    assert_eq!([finished(JOURNAL), finished(&JOURNAL.replace("ended", "other"))], [1, 0]);
}
