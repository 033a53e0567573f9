//! A drill, and how an answer to it is marked.

use cyclelab_machine::Setup;
use cyclelab_roofline::{Term, readings};
use cyclelab_source::File;

use crate::slips::{TOLERANCE, common_slip, is_near};

const ESTIMATE_TOLERANCE: f64 = 0.25;

/// A problem to practise on: a situation, its facts, and the questions about it in order.
pub struct Drill {
    /// The situation, in a few sentences. Text in backquotes is code.
    pub story: String,
    /// The Python that the questions are about, if there is any.
    pub code: Option<String>,
    /// The modelled time that is to be judged, unless that comes from running `kernel`.
    pub observed: Option<Term>,
    /// The kernel that is run to get the time to judge, if the drill has one.
    pub kernel: Option<Kernel>,
    /// The given quantities: all that the answers rest on, and a few more.
    pub facts: Vec<Term>,
    /// The questions, in the order in which they are asked.
    pub steps: Vec<Step>,
}

/// A real NeuronCore kernel that a drill asks about.
#[derive(Clone, PartialEq)]
pub struct Kernel {
    /// The task and sizes that the kernel is run with.
    pub setup: Setup,
    /// The kernel's source.
    pub file: File,
}

/// One question, with its answer.
pub struct Step {
    /// A text that no other question has, so that an unsent answer can be kept for this one.
    pub id: String,
    /// The question as it is asked. Text in backquotes is code.
    pub question: String,
    /// The right answer.
    pub answer: Answer,
    /// What to learn from the question, which is told once it is answered. It may be empty.
    pub lesson: String,
    /// The terms whose symbols an answer may use: the drill's facts, and the working of its earlier steps.
    pub symbols: Vec<Term>,
}

/// The right answer to a [`Step`].
pub enum Answer {
    /// A quantity, which the person types.
    Number {
        /// The right value, with its working.
        solution: Term,
        /// How far a right answer may be from the solution, as a share of it.
        tolerance: f64,
        /// The value that each known mistake gives, with a sentence that names the mistake.
        slips: Vec<(f64, String)>,
    },
    /// One of a list of options, which the person picks.
    Choice {
        /// The options, in the order in which they are shown.
        options: Vec<&'static str>,
        /// The index of the right option.
        right: usize,
    },
}

/// What marking an answer found.
#[derive(Debug, PartialEq, Eq)]
pub struct Marking {
    /// Whether the answer is right, or near enough.
    pub is_right: bool,
    /// The likely mistake, if it is a known one.
    pub slip: Option<String>,
}

impl Drill {
    /// Its facts are `extras`, then the givens of every solution.
    pub(crate) fn new(story: impl Into<String>, extras: &[&Term], steps: Vec<Step>) -> Self {
        let terms = steps.iter().filter_map(Step::solution).flat_map(Term::steps);
        let givens = terms.filter(|term| term.working().is_none());
        let mut facts = Vec::new();
        for fact in extras.iter().map(|&term| term.clone()).chain(givens) {
            if !fact.symbol().is_empty() && !facts.contains(&fact) {
                facts.push(fact);
            }
        }
        Self { story: story.into(), code: None, observed: None, kernel: None, facts, steps }
    }

    /// The drill as an interview asks it. No working is shown there, so an answer may use only the facts.
    pub fn without_workings(mut self) -> Self {
        self.steps.iter_mut().for_each(|step| step.symbols.truncate(self.facts.len()));
        self
    }
}

impl Step {
    fn new(question: String, answer: Answer) -> Self {
        Self { id: question.clone(), question, answer, lesson: String::new(), symbols: Vec::new() }
    }

    /// A question whose answer is a quantity, within a tenth of `solution`.
    pub fn number(question: impl Into<String>, solution: &Term) -> Self {
        let answer = Answer::Number { solution: solution.clone(), tolerance: TOLERANCE, slips: Vec::new() };
        Self::new(question.into(), answer)
    }

    pub(crate) fn estimate(question: impl Into<String>, solution: &Term) -> Self {
        let answer =
            Answer::Number { solution: solution.clone(), tolerance: ESTIMATE_TOLERANCE, slips: Vec::new() };
        Self::new(question.into(), answer)
    }

    /// A question whose answer is the one of `options` at the index `right`.
    pub fn choice(question: impl Into<String>, options: &[&'static str], right: usize) -> Self {
        Self::new(question.into(), Answer::Choice { options: options.into(), right })
    }

    /// Adds what is told once the question is answered.
    pub fn lesson(self, lesson: impl Into<String>) -> Self {
        Self { lesson: lesson.into(), ..self }
    }

    /// Adds a known mistake, which gives `value`. It is left out if that is too near the solution to tell, or
    /// too near another mistake's value.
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

    /// The right value with its working, or `None` for a choice.
    pub fn solution(&self) -> Option<&Term> {
        if let Answer::Number { solution, .. } = &self.answer { Some(solution) } else { None }
    }

    /// The value that a typed quantity is marked as: a reading of it that is right, or else its likeliest.
    pub fn marked_value(&self, typed: &str) -> Result<f64, String> {
        let Answer::Number { solution, tolerance, .. } = &self.answer else {
            return Err("this question takes a choice, not a quantity".to_owned());
        };
        let values = readings(typed, solution.unit(), &self.symbols)?;
        let right = values.iter().copied().find(|&value| is_near(value, solution.value, *tolerance));
        Ok(right.unwrap_or(values[0]))
    }

    /// Marks an answer, which is a quantity or the index of a choice. It fails if a quantity cannot be read.
    pub fn mark(&self, typed: &str) -> Result<Marking, String> {
        let (solution, tolerance, slips) = match &self.answer {
            Answer::Choice { right, .. } => {
                return Ok(Marking { is_right: typed.parse() == Ok(*right), slip: None });
            }
            Answer::Number { solution, tolerance, slips } => (solution, *tolerance, slips),
        };
        let value = self.marked_value(typed)?;
        let is_right = is_near(value, solution.value, tolerance);
        let known = slips.iter().find(|slip| is_near(value, slip.0, TOLERANCE)).map(|slip| slip.1.clone());
        Ok(Marking { is_right, slip: known.or_else(|| common_slip(value, solution)).filter(|_| !is_right) })
    }
}
