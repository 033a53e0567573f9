//! "Does my runtime make sense?" Each drill shows code and a modelled time, and asks for an estimate, a
//! verdict, the cause and the remedy.

mod code;
mod script;
pub(crate) mod scripts;
pub(crate) mod tile;

use cyclelab_roofline::{Cost, Unit};

use crate::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Cause {
    Unfused,
    Copies,
    Loop,
    Materialised,
    Reloads,
}

impl Cause {
    fn symptom(self) -> &'static str {
        match self {
            Self::Unfused => {
                "Kernels are not compiled or fused: each passes a tensor of the input's size through memory"
            }
            Self::Copies => "Data is copied between host and device",
            Self::Loop => "A loop is not vectorised: each turn does too little to cover its own fixed cost",
            Self::Materialised => "An intermediate far larger than the inputs and the result is materialised",
            Self::Reloads => "The same inputs are loaded again and again",
        }
    }

    fn remedy(self) -> &'static str {
        match self {
            Self::Unfused => "Compile it, so that the run of same-sized kernels becomes one",
            Self::Copies => "Keep the data on the device",
            Self::Loop => "Work on far more of the tensor in each operation",
            Self::Materialised => "Use the large intermediate a tile at a time, and never store it",
            Self::Reloads => "Keep blocks on the chip, and use each many times",
        }
    }
}

const NOTHING_WRONG: &str = "Nothing is wrong";
const SAVINGS: [&str; 2] = [
    "Memory limits it: cut the bytes, by downcasting or quantising",
    "Compute limits it: cut the FLOPs, by a smaller batch, pruning or distillation",
];

/// The steps after the estimate. `cause` is one of `causes`, or `None` if nothing is wrong; `why` says where the time goes.
fn diagnosis(causes: &[Cause], cause: Option<Cause>, bound: &Cost, why: String) -> Vec<Step> {
    let found = causes.iter().position(|&it| Some(it) == cause);
    let symptoms = Vec::from_iter(causes.iter().map(|cause| cause.symptom()).chain([NOTHING_WRONG]));
    let verdicts = ["Yes: it is within twice the bound", "No: it is far slower than it should be"];
    let answer = found.unwrap_or(causes.len());
    let mut steps = vec![
        Step::choice("Does the observed time make sense?", &verdicts, found.is_some().into()),
        Step::choice("What is the main cause, if anything is wrong?", &symptoms, answer).lesson(why),
    ];
    // In another order than the symptoms, so that the place of one does not give away the other. A compiler can fuse away some large intermediates too, so there it is not offered as a wrong choice.
    let remedies = Vec::from_iter(
        causes.iter().rev().filter(|&&it| it != Cause::Unfused || cause != Some(Cause::Materialised)),
    );
    let right = remedies.iter().position(|&&it| Some(it) == cause);
    let options = Vec::from_iter(remedies.iter().map(|it| it.remedy()));
    steps.extend(right.map(|right| Step::choice("What do you do about it?", &options, right)));
    let question = if found.is_some() {
        "Once it is at its bound, what limits it, and what do you try?"
    } else {
        "What limits it, and what do you try?"
    };
    let [math, memory] = [&bound.math_time, &bound.memory_time].map(|time| Unit::Seconds.text(time.value));
    let lesson = match bound.is_compute_bound() {
        true => format!(
            "The arithmetic takes {math}, and the memory traffic {memory}. A type with a higher peak would help too."
        ),
        false => format!("The memory traffic takes {memory}, and the arithmetic hides behind it."),
    };
    steps.push(Step::choice(question, &SAVINGS, bound.is_compute_bound().into()).lesson(lesson));
    steps
}
