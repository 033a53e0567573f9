//! A link must go on opening the drill that it was made for.

use cyclelab_practice::{Answer, Drill, DrillId, Step};

/// How many seeds of each template a digest covers.
const DIGESTED_SEEDS: u32 = 200;

fn generate(id: &str) -> Drill {
    id.parse::<DrillId>().unwrap().generate()
}

fn answers(drill: &Drill) -> String {
    let answer = |step: &Step| match &step.answer {
        Answer::Number { solution, .. } => solution.text(),
        Answer::Choice { right, .. } => format!("choice {right}"),
    };
    Vec::from_iter(drill.steps.iter().map(answer)).join("; ")
}

/// The FNV-1a hash of all that the page shows of a template's first seeds.
fn digest(template: &str) -> String {
    let mut shown = String::new();
    for drill in (0..DIGESTED_SEEDS).map(|seed| generate(&format!("{template}/{seed}"))) {
        let code = drill.code.as_ref().filter(|_| drill.kernel.is_none());
        shown += &format!("{}{code:?}{}", drill.story, answers(&drill));
        let workings = drill.steps.iter().filter_map(Step::solution).flat_map(|solution| solution.steps());
        for term in drill.facts.iter().chain(&drill.observed).cloned().chain(workings) {
            shown += &format!("{}{}{:?}", term.symbol(), term.text(), term.working().map(|it| it.formula));
        }
        shown.extend(drill.steps.iter().map(|step| step.question.clone() + &step.lesson));
    }
    let hash = shown.bytes().fold(0xcbf2_9ce4_8422_2325, |hash: u64, byte| {
        (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
    });
    format!("{hash:016x}")
}

/// Each line of the samples, as an id and what is frozen of it.
fn lines(samples: [&str; 3]) -> impl Iterator<Item = (&str, &str)> {
    samples.into_iter().flat_map(str::lines).map(|line| line.split_once(' ').unwrap())
}

#[test]
fn links_of_every_version_have_the_same_answers() {
    for (id, frozen) in lines([
        include_str!("frozen/drills-v1.txt"),
        include_str!("frozen/drills-v2.txt"),
        include_str!("frozen/drills-v2-layers.txt"),
    ]) {
        assert_eq!(answers(&generate(&format!("{id})."))), frozen, "{id}");
        assert_eq!(id.parse::<DrillId>().unwrap().to_string(), id);
    }
}

#[test]
fn many_seeds_of_every_version_show_the_same_story_facts_and_working() {
    for (template, frozen) in lines([
        include_str!("frozen/digests-v1.txt"),
        include_str!("frozen/digests-v2.txt"),
        include_str!("frozen/digests-v2-layers.txt"),
    ]) {
        assert_eq!(digest(template), frozen, "{template}");
    }
}

#[test]
fn a_link_that_cannot_be_opened_says_why() {
    for (id, cause) in [
        ("3/kv-cache/1", "newer cyclelab"),
        ("1/kv-cache", "cut off"),
        ("1/kv-cache/x", "not a drill's seed"),
    ] {
        assert!(id.parse::<DrillId>().err().unwrap().contains(cause));
    }
}
