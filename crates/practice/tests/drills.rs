//! What must hold of every drill, over many seeds.

use std::collections::BTreeSet;

use cyclelab_practice::{Answer, Drill, DrillId, Marking, Step, TEMPLATES, Topic};
use cyclelab_roofline::{Term, Unit, read_quantity, readings};

const SEEDS: u32 = 150;

fn drills(seeds: u32) -> impl Iterator<Item = (DrillId, Drill)> {
    TEMPLATES
        .iter()
        .flat_map(move |template| (0..seeds).map(move |seed| DrillId::new(template, seed)))
        .map(|id| (id, id.generate()))
}

fn drill(id: &str) -> Drill {
    id.parse::<DrillId>().unwrap().generate()
}

fn chosen(step: &Step) -> Option<&'static str> {
    if let Answer::Choice { options, right } = &step.answer { Some(options[*right]) } else { None }
}

#[test]
fn a_drills_own_solution_is_accepted_and_nothing_wrong_is() {
    for (id, drill) in drills(SEEDS) {
        for step in &drill.steps {
            let mark =
                |typed: &str| step.mark(typed).unwrap_or_else(|cause| panic!("{id}: {typed}: {cause}"));
            match &step.answer {
                Answer::Choice { options, right } => {
                    assert_eq!(BTreeSet::from_iter(options).len(), options.len(), "{id}");
                    (0..options.len()).for_each(|index| {
                        assert_eq!(mark(&index.to_string()).is_right, index == *right, "{id}");
                    });
                }
                Answer::Number { solution, tolerance, slips } => {
                    assert!(solution.value.is_finite() && solution.value > 0.0, "{id}");
                    assert_eq!(mark(&solution.text()), Marking { is_right: true, slip: None }, "{id}");
                    for (off, is_right) in [(0.98, true), (-0.98, true), (1.02, false), (-1.02, false)] {
                        let value = solution.value * (1.0 + off * tolerance);
                        assert_eq!(mark(&format!("{value:e}")).is_right, is_right, "{id}");
                    }
                    for (value, name) in slips {
                        let marking = mark(&format!("{value:e}"));
                        assert_eq!(marking, Marking { is_right: false, slip: Some(name.clone()) }, "{id}");
                    }
                }
            }
        }
    }
}

/// The working is read back as an answer, by a parser that shares nothing with the code that wrote it.
#[test]
fn each_line_of_working_comes_to_its_result_from_the_facts_shown() {
    for (id, drill) in drills(20) {
        let symbols = BTreeSet::from_iter(drill.facts.iter().map(Term::symbol));
        assert_eq!(symbols.len(), drill.facts.len(), "{id}");
        for term in drill.steps.iter().filter_map(Step::solution).flat_map(|solution| solution.steps()) {
            match term.working() {
                None => assert!(drill.facts.contains(&term), "{id}: {}", term.name()),
                // The four figures that are shown may round to the other side.
                Some(working) if ["floor(", "ceil("].iter().any(|it| working.values.contains(it)) => {}
                Some(working) => {
                    let value = read_quantity(&format!("({}) * 1", working.values), Unit::Ratio).unwrap();
                    let is_near = (value / term.value - 1.0).abs() < 0.005;
                    assert!(is_near, "{id}: {} is not {}", working.values, term.text());
                }
            }
        }
    }
}

#[test]
fn common_slips_are_named() {
    let matmul = drill("1/matmul-time/1");
    let (step, bytes) = (&matmul.steps[1], matmul.steps[1].solution().unwrap().value);
    for (typed, slip) in [
        (format!("{bytes} * 2"), "factor of 2"),
        (format!("{bytes} bits"), "bits for bytes"),
        (format!("{}", bytes / 1e6), "a prefix is lost"),
    ] {
        assert!(step.mark(&typed).unwrap().slip.unwrap().contains(slip), "{typed}");
    }
    assert_eq!(step.mark(&format!("{bytes} * 37")).unwrap(), Marking { is_right: false, slip: None });
    let ridge = drill("1/ridge-point/1");
    let [other_peak, bandwidth] = [1, 2].map(|index| ridge.facts[index].text());
    let marking = ridge.steps[0].mark(&format!("{other_peak} / {bandwidth}")).unwrap();
    assert!(marking.slip.unwrap().contains("wrong peak"));
}

/// The fault is read off the code by its text alone, and must be the one that the timing found.
#[test]
fn the_code_shown_has_the_fault_that_the_answer_names() {
    let mut seen = BTreeSet::new();
    for (id, drill) in drills(SEEDS).filter(|(id, _)| id.template.topic == Topic::Diagnosis) {
        let (code, cause) = (drill.code.as_ref().unwrap(), chosen(&drill.steps[2]).unwrap());
        let slowness = drill.observed.as_ref().unwrap().value / drill.steps[0].solution().unwrap().value;
        let fits = if cause.starts_with("Nothing") { (1.0..2.0).contains(&slowness) } else { slowness > 3.0 };
        assert!(fits, "{id}");
        assert_eq!(chosen(&drill.steps[1]).unwrap().starts_with("Yes"), slowness < 2.0, "{id}");
        let has = |text| code.contains(text);
        let expected = match () {
            () if has("for i in") => "A loop",
            () if has(".cpu()") => "Data is copied",
            () if has("@torch.compile") || has("scaled_dot_product") || has(" @ w") || has("z = x + y") => {
                "Nothing"
            }
            () if has("[:, None]") || has(".mT") => "An intermediate",
            () => "Kernels are not",
        };
        assert!(cause.starts_with(expected), "{id}: {cause}\n{code}");
        let saving = drill.steps.iter().filter_map(chosen).find(|it| it.contains("limits it"));
        seen.extend([(id.template.id, expected), ("any", expected), ("saving", saving.unwrap())]);
    }
    let kinds = |id: &str| seen.iter().filter(|it| it.0 == id).count();
    assert_eq!([kinds("any"), kinds("saving")], [5, 2]);
    let mut diagnoses = TEMPLATES.iter().filter(|it| it.topic == Topic::Diagnosis);
    assert!(diagnoses.all(|it| kinds(it.id) > 1), "{seen:?}");
}

#[test]
fn every_template_varies_and_every_topic_and_level_has_some() {
    for template in &TEMPLATES {
        let looks = (0..40)
            .map(|seed| DrillId::new(template, seed).generate())
            .map(|it| format!("{:?}{:?}", it.facts, it.code));
        assert!(BTreeSet::from_iter(looks).len() >= 8, "{}", template.id);
    }
    assert!(BTreeSet::from_iter(TEMPLATES.iter().map(|template| template.id)).len() >= 20);
    assert!((1..=3).all(|level| TEMPLATES.iter().filter(|it| it.level == level).count() >= 5));
    assert!(Topic::ALL.into_iter().all(|topic| TEMPLATES.iter().any(|it| it.topic == topic)));
}

/// The formula of each solution is typed as it is shown, with the drill's own symbols for its values.
#[test]
fn a_solutions_formula_is_a_right_answer_once_its_symbols_have_been_shown() {
    let mut tried = 0;
    for (id, drill) in drills(10) {
        for step in &drill.steps {
            let Some((solution, working)) = step.solution().and_then(|it| Some((it, it.working()?))) else {
                continue;
            };
            let is_shown =
                |part: &Term| step.symbols.iter().find(|it| it.symbol() == part.symbol()) == Some(part);
            if working.parts.iter().all(is_shown) {
                let likeliest =
                    readings(&working.formula, solution.unit(), &step.symbols).map(|values| values[0]);
                let is_right =
                    likeliest.as_ref().is_ok_and(|value| (value / solution.value - 1.0).abs() < 1e-9);
                assert!(is_right, "{id}: {} is {likeliest:?}", working.formula);
                tried += 1;
            }
        }
    }
    assert!(tried > 300, "{tried}");
}

#[test]
fn no_symbol_gives_away_what_has_not_been_shown() {
    let drill = drill("2/kv-cache/1");
    assert!(drill.steps[0].mark("kv").is_err() && drill.steps[1].mark("KV").is_err());
    assert!(drill.steps[1].mark("B*T*kv").unwrap().is_right);
    assert!(drill.without_workings().steps[1].mark("B*T*kv").is_err());
}

#[test]
fn an_answer_is_right_if_any_way_to_read_it_is() {
    let step = |value, unit| Step::number("How much?", &Term::given("z", "it", value, unit));
    for (typed, value, unit) in [
        ("2B * 2048 * 4096", 16_777_216.0, Unit::Bytes),
        ("2B * 2", 4e9, Unit::Bytes),
        ("8B * 1e8", 8e8, Unit::Bytes),
        ("8e9 * 4b", 4e9, Unit::Bytes),
        ("2 * 4B / 989T", 8.089e-6, Unit::Seconds),
        ("4.8m", 0.0048, Unit::Seconds),
    ] {
        assert!(step(value, unit).mark(typed).unwrap().is_right, "{typed}");
        assert!(!step(3.0 * value, unit).mark(typed).unwrap().is_right, "{typed}");
    }
}

#[test]
fn a_slip_is_suggested_only_where_it_could_be_made() {
    for (id, drill) in drills(5) {
        for (step, solution) in drill.steps.iter().filter_map(|step| Some((step, step.solution()?))) {
            let slip = |factor: f64| {
                step.mark(&format!("{:e}", factor * solution.value)).unwrap().slip.unwrap_or_default()
            };
            if matches!(solution.unit(), Unit::Count | Unit::Ratio | Unit::Flops) {
                assert!(!slip(8.0).contains("bits") && !slip(0.125).contains("bits"), "{id}");
            }
        }
    }
    let all_reduces = &drill("1/tensor-parallel/0").steps[2];
    assert_eq!(all_reduces.mark("144").unwrap().slip.unwrap(), "Too large by a factor of 2.");
}

#[test]
fn new_drills_have_the_chips_real_figures_and_a_context_that_the_model_allows() {
    let mut seen = BTreeSet::new();
    for (id, drill) in drills(40) {
        let cases = [
            ("on the H100", "R", 85.5e9..85.6e9),
            ("2 of the MI300X", "link", 64e9..65e9),
            ("8 of the MI300X", "link", 448e9..449e9),
            ("Llama 2", "T", 1.0..4097.0),
        ];
        for (story, symbol, range) in cases {
            if let Some(fact) =
                drill.facts.iter().find(|fact| fact.symbol() == symbol && drill.story.contains(story))
            {
                assert!(range.contains(&fact.value), "{id}: {}", fact.text());
                seen.insert(story);
            }
        }
    }
    assert_eq!(seen.len(), 4, "{seen:?}");
}
