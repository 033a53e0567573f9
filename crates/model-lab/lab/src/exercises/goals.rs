//! What a person's pass or pipeline must reach, and whether it has.

use cyclelab_graph::{Operation, Outline};
use cyclelab_practice::Exercise;
use cyclelab_source::words::count;

use crate::library::DIGITS;
use crate::{Figures, Quality};

/// A condition that a person's pass or pipeline must meet.
pub struct Goal {
    /// The condition, as the page words it.
    pub text: &'static str,
    /// What was measured, and whether it is enough. `None` until there is a result.
    pub finding: Option<(String, bool)>,
}

/// What a pass or a pipeline made of the sheet's model.
#[derive(Clone, Copy)]
pub struct Attempt<'a> {
    /// The figures of the exercise's model as it was opened.
    pub original: &'a Figures,
    /// The figures of the result.
    pub figures: &'a Figures,
    /// The operations of the result.
    pub outline: &'a Outline,
    /// Whether the result gives the same outputs as the original.
    pub keeps_function: bool,
}

impl Attempt<'_> {
    /// How many operations are chiefly this ONNX operator.
    fn count_of(self, op: &str) -> usize {
        self.outline.operations.iter().filter(|it| it.main_op() == op).count()
    }

    fn shrinks(self, times: f64) -> (String, bool) {
        let ratio = self.original.weight_bytes as f64 / self.figures.weight_bytes.max(1) as f64;
        (format!("{ratio:.2} times"), ratio >= times)
    }

    fn loses_under(self, points: f64) -> (String, bool) {
        let is_on_digits = |figures: &Figures| figures.samples.ends_with(DIGITS);
        match (self.original.quality, self.figures.quality) {
            (Quality::Accuracy(before), Quality::Accuracy(after))
                if is_on_digits(self.original) && is_on_digits(self.figures) =>
            {
                (format!("{before:.2}% to {after:.2}%"), before - after < points)
            }
            _ => ("not measured on the digits".to_owned(), false),
        }
    }
}

/// An exercise's goals, each with how `attempt` stands against it. An exercise that only asks questions has
/// none.
pub fn goals(exercise: Exercise, attempt: Option<Attempt>) -> Vec<Goal> {
    let goal = |text, check: fn(Attempt) -> (String, bool)| Goal { text, finding: attempt.map(check) };
    let accurate = || goal("Accuracy falls by under 1 point", |it| it.loses_under(1.0));
    match exercise {
        Exercise::Gelu => vec![
            goal("No ReLU is left", |it| {
                let left = it.count_of("Relu");
                (format!("{left} left"), left == 0)
            }),
            goal("Each of the six convolutions leads to a GELU", |it| {
                let gelus = it.count_of("Gelu");
                (count(gelus, "GELU"), gelus == 6 && it.count_of("Conv") == 6)
            }),
        ],
        Exercise::Pass => vec![
            goal("Each batch norm is gone, with nothing in its place", |it| {
                let others = ["Conv", "Relu", "Add", "GlobalAveragePool", "Flatten", "Gemm"];
                let is_left = |it: &&Operation| !it.is_constant && !others.contains(&it.main_op());
                let left = it.outline.operations.iter().filter(is_left).count();
                (format!("{left} left"), left == 0)
            }),
            goal("The function is kept", |it| {
                (if it.keeps_function { "kept" } else { "changed" }.to_owned(), it.keeps_function)
            }),
        ],
        Exercise::Quantise => {
            vec![goal("The weights are at least 3.5 times smaller", |it| it.shrinks(3.5)), accurate()]
        }
        Exercise::Prune => vec![
            goal("There are at least 20% fewer FLOPs", |it| {
                let saved = 100.0 * (1.0 - it.figures.flops as f64 / it.original.flops as f64);
                (format!("{saved:.1}% fewer"), saved >= 20.0)
            }),
            goal("Accuracy falls by under 5 points, with no refit", |it| it.loses_under(5.0)),
        ],
        Exercise::Pipeline => {
            vec![goal("The weights are at least 7 times smaller", |it| it.shrinks(7.0)), accurate()]
        }
        Exercise::Open | Exercise::See | Exercise::Profile | Exercise::Compare => Vec::new(),
    }
}
