//! A drill, and how an answer to it is marked.

use std::fmt;
use std::str::FromStr;

use cyclelab_roofline::{Term, Unit, read_quantity};
use cyclelab_source::File;
use cyclelab_source::words::excerpt;
use cyclelab_tasks::Setup;

use crate::dice::Dice;
use crate::{TEMPLATES, Template};

/// Of the generators. A change to what any seed gives needs a new one, beside the old.
const VERSION: u32 = 1;
const TOLERANCE: f64 = 0.10;
const ESTIMATE_TOLERANCE: f64 = 0.25;

/// It reads as `1/TEMPLATE/SEED`, which is how links and journals hold it.
#[derive(Clone, Copy, PartialEq)]
pub struct DrillId {
    pub template: &'static Template,
    pub seed: u32,
}

pub struct Drill {
    /// Text in backquotes is code.
    pub story: String,
    pub code: Option<String>,
    /// The modelled time that is to be judged, unless that comes from running `kernel`.
    pub observed: Option<Term>,
    pub kernel: Option<Kernel>,
    /// All that the answers rest on, and a few more.
    pub facts: Vec<Term>,
    pub steps: Vec<Step>,
}

/// A real kernel for the tile machine.
#[derive(Clone, PartialEq)]
pub struct Kernel {
    pub setup: Setup,
    pub file: File,
}

pub struct Step {
    pub question: String,
    pub answer: Answer,
    /// What to take from it, told once it is answered.
    pub lesson: String,
}

pub enum Answer {
    Number {
        solution: Term,
        /// As a share of the solution.
        tolerance: f64,
        /// What particular mistakes give, each with its name.
        slips: Vec<(f64, String)>,
    },
    Choice {
        options: Vec<&'static str>,
        right: usize,
    },
}

#[derive(Debug, PartialEq, Eq)]
pub struct Marking {
    pub is_right: bool,
    /// The likely mistake, if it is a known one.
    pub slip: Option<String>,
}

impl DrillId {
    pub fn generate(self) -> Drill {
        // A generator turns down a draw that would make a poor question, and is given the next.
        let dice = &mut Dice::new(self.seed);
        std::iter::repeat_with(|| (self.template.generate)(dice))
            .flatten()
            .next()
            .expect("the draws never end")
    }
}

impl fmt::Display for DrillId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{VERSION}/{}/{}", self.template.id, self.seed)
    }
}

impl FromStr for DrillId {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        // Punctuation may follow a link.
        let parts = Vec::from_iter(text.trim_end_matches(|c: char| !c.is_alphanumeric()).split('/'));
        let [version, id, seed] = parts[..] else { return Err("this link to a drill is cut off".to_owned()) };
        let template = TEMPLATES
            .iter()
            .find(|template| template.id.eq_ignore_ascii_case(id))
            .filter(|_| version == VERSION.to_string());
        Ok(Self {
            template: template.ok_or_else(|| {
                format!("there is no drill `{}` here; it may be from a newer cyclelab", excerpt(id))
            })?,
            seed: seed.parse().map_err(|_| format!("`{}` is not a drill's seed", excerpt(seed)))?,
        })
    }
}

impl Drill {
    /// Its facts are `extras`, then the givens of every solution.
    pub(crate) fn new(story: impl Into<String>, extras: &[&Term], steps: Vec<Step>) -> Self {
        let givens = steps
            .iter()
            .filter_map(Step::solution)
            .flat_map(Term::steps)
            .filter(|term| term.working().is_none());
        let mut facts = Vec::new();
        for fact in extras.iter().map(|&term| term.clone()).chain(givens) {
            if !fact.symbol().is_empty() && !facts.contains(&fact) {
                facts.push(fact);
            }
        }
        Self { story: story.into(), code: None, observed: None, kernel: None, facts, steps }
    }
}

impl Step {
    pub fn number(question: impl Into<String>, solution: &Term) -> Self {
        let answer = Answer::Number { solution: solution.clone(), tolerance: TOLERANCE, slips: Vec::new() };
        Self { question: question.into(), answer, lesson: String::new() }
    }

    pub(crate) fn estimate(question: impl Into<String>, solution: &Term) -> Self {
        let answer =
            Answer::Number { solution: solution.clone(), tolerance: ESTIMATE_TOLERANCE, slips: Vec::new() };
        Self { answer, ..Self::number(question, solution) }
    }

    pub fn choice(question: impl Into<String>, options: &[&'static str], right: usize) -> Self {
        Self {
            question: question.into(),
            answer: Answer::Choice { options: options.into(), right },
            lesson: String::new(),
        }
    }

    pub fn lesson(self, lesson: impl Into<String>) -> Self {
        Self { lesson: lesson.into(), ..self }
    }

    /// A mistake that changes the answer too little to tell is passed over, and so is one that a known mistake mimics.
    pub fn slip(mut self, value: f64, name: impl Into<String>) -> Self {
        if let Answer::Number { solution, tolerance, slips } = &mut self.answer
            && value > 0.0
            && !is_near(value, solution.value, 1.5 * *tolerance)
            && slips.iter().all(|known| !is_near(value, known.0, TOLERANCE))
        {
            slips.push((value, name.into()));
        }
        self
    }

    pub fn solution(&self) -> Option<&Term> {
        if let Answer::Number { solution, .. } = &self.answer { Some(solution) } else { None }
    }

    /// `typed` is a quantity, or the index of a choice. What cannot be read is not marked at all.
    pub fn mark(&self, typed: &str) -> Result<Marking, String> {
        let (solution, tolerance, slips) = match &self.answer {
            Answer::Choice { right, .. } => {
                return Ok(Marking { is_right: typed.parse() == Ok(*right), slip: None });
            }
            Answer::Number { solution, tolerance, slips } => (solution, *tolerance, slips),
        };
        let value = read_quantity(typed, solution.unit())?;
        let is_right = is_near(value, solution.value, tolerance);
        let known = slips.iter().find(|slip| is_near(value, slip.0, TOLERANCE)).map(|slip| slip.1.clone());
        Ok(Marking {
            is_right,
            slip: known
                .or_else(|| common_slip(value / solution.value, solution.unit()))
                .filter(|_| !is_right),
        })
    }
}

fn is_near(value: f64, wanted: f64, tolerance: f64) -> bool {
    (value - wanted).abs() <= tolerance * wanted.abs() * (1.0 + 1e-9)
}

fn common_slip(ratio: f64, unit: Unit) -> Option<String> {
    let is_off_by =
        |factor: f64| is_near(ratio, factor, TOLERANCE) || is_near(1.0 / ratio, factor, TOLERANCE);
    let direction = if ratio > 1.0 { "large" } else { "small" };
    let thousands = (1..=5).find(|&power| is_off_by(1000f64.powi(power)));
    Some(match thousands {
        Some(power) => format!(
            "Too {direction} by a factor of 1e{}: a prefix is lost. A bare number is taken in bytes, seconds or FLOPs.",
            3 * power
        ),
        None if is_off_by(8.0) && unit != Unit::Flops => {
            format!("Too {direction} by a factor of 8: bits for bytes?")
        }
        None if is_off_by(2.0) => format!(
            "Too {direction} by a factor of 2. A multiply-add is 2 FLOPs, a 16-bit value is 2 bytes, and a cache has both K and V."
        ),
        None => return None,
    })
}
