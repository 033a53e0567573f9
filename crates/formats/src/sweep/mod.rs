//! A sweep: which settings of some knobs to try next, and what has come of those tried. Its host runs them.

mod trial;
mod values;

use cyclelab_source::words::grouped;
pub use trial::Trial;
pub use values::sweep_values;

use crate::{Knob, KnobKind, as_spreadsheet_text};

/// The most points that one sweep tries.
pub const MAX_POINTS: usize = 1000;
/// The most knobs that one sweep turns.
pub const MAX_KNOBS: usize = 8;

/// A knob, with the values to try for it.
#[derive(Clone, Debug, PartialEq)]
pub struct Axis {
    /// The knob, with its present value.
    pub knob: Knob,
    /// There is at least one.
    pub values: Vec<String>,
}

/// For each axis, the index of one of its values.
pub type Point = Vec<usize>;

/// A whole grid of points, or a search of it within a budget.
pub struct Sweep {
    /// The knobs that it turns.
    pub axes: Vec<Axis>,
    /// How many points it tries in all.
    pub total: usize,
    /// How many the grid has.
    grid: u64,
    begun: Vec<Point>,
    /// The points that have been tried, in the grid's order.
    pub trials: Vec<(Point, Trial)>,
    /// The program with its present values, once that has been tried.
    pub present: Option<Trial>,
    /// Whether the program has a saved schedule. That fits no other point, so every trial is run without it.
    pub leaves_out_schedule: bool,
}

impl Sweep {
    /// With a `budget` that is less than the grid, it searches. It fails past the limits, or on a repeated knob.
    pub fn new(axes: Vec<Axis>, budget: Option<usize>) -> Result<Self, String> {
        let grid = axes.iter().fold(1_u64, |points, axis| points.saturating_mul(axis.values.len() as u64));
        let total = budget.map_or(grid, |budget| grid.min(budget as u64));
        let is_repeat = |(index, axis): &(usize, &Axis)| {
            axes[..*index].iter().any(|other| other.knob.name == axis.knob.name)
        };
        if let Some((_, axis)) = axes.iter().enumerate().find(is_repeat) {
            return Err(format!("`{}` is there twice", axis.knob.name));
        } else if !(1..=MAX_KNOBS).contains(&axes.len()) {
            return Err(format!("a sweep turns from 1 to {MAX_KNOBS} knobs"));
        } else if !(1..=MAX_POINTS as u64).contains(&total) {
            return Err(format!(
                "that is {} points; give a budget of 1 to {}, and it will search them",
                grouped(total),
                grouped(MAX_POINTS)
            ));
        }
        Ok(Self {
            axes,
            total: total as usize,
            grid,
            begun: Vec::new(),
            trials: Vec::new(),
            present: None,
            leaves_out_schedule: false,
        })
    }

    /// The point that has this number in the grid's order, in which the last knob changes fastest.
    fn numbered(&self, mut number: u64) -> Point {
        let mut point = vec![0; self.axes.len()];
        for (index, axis) in point.iter_mut().zip(&self.axes).rev() {
            (*index, number) =
                ((number % axis.values.len() as u64) as usize, number / axis.values.len() as u64);
        }
        point
    }

    /// Hands out the next point to try. Several may be under way at once.
    ///
    /// A search starts at the present values. It turns one knob of the best point so far, by ever larger steps, and
    /// when none of those is left, it jumps elsewhere in the grid.
    pub fn next_point(&mut self) -> Option<Point> {
        let count = self.begun.len();
        let point = if count == self.total {
            return None;
        } else if self.total as u64 == self.grid {
            self.numbered(count as u64)
        } else {
            let present = |axis: &Axis| {
                axis.values
                    .iter()
                    .position(|value| *value == axis.knob.value)
                    .unwrap_or(axis.values.len() / 2)
            };
            let centre = self
                .best()
                .map_or_else(|| self.axes.iter().map(present).collect(), |(point, _)| point.clone());
            let longest = self.axes.iter().map(|axis| axis.values.len() as isize).max().unwrap_or(0);
            let steps = (0..longest).filter(|step| step.count_ones() <= 1).flat_map(|step| [step, -step]);
            let turned = steps.flat_map(|step| (0..centre.len()).map(move |axis| (axis, step))).filter_map(
                |(axis, step)| {
                    let mut point = centre.clone();
                    point[axis] = point[axis]
                        .checked_add_signed(step)
                        .filter(|&index| index < self.axes[axis].values.len())?;
                    Some(point)
                },
            );
            let jump = (count as u64).wrapping_mul(0x9E37_79B9_7F4A_7C15) % self.grid;
            let elsewhere = (jump..self.grid).chain(0..jump).map(|number| self.numbered(number));
            turned.chain(elsewhere).find(|point| !self.begun.contains(point))?
        };
        self.begun.push(point.clone());
        Some(point)
    }

    /// The knobs as a point sets them.
    pub fn knobs_at(&self, point: &Point) -> Vec<Knob> {
        self.axes
            .iter()
            .zip(point)
            .map(|(axis, &index)| Knob { value: axis.values[index].clone(), ..axis.knob.clone() })
            .collect()
    }

    /// A point in words, such as `A = 1, B = 4`.
    pub fn describe(&self, point: &Point) -> String {
        Vec::from_iter(self.knobs_at(point).iter().map(|knob| format!("{} = {}", knob.name, knob.value)))
            .join(", ")
    }

    /// Keeps what came of a point.
    pub fn record(&mut self, point: Point, trial: Trial) {
        self.trials.insert(self.trials.partition_point(|(other, _)| *other < point), (point, trial));
    }

    /// The fastest point whose run did not fail. A tie goes to the first.
    pub fn best(&self) -> Option<&(Point, Trial)> {
        self.trials.iter().filter(|(_, trial)| trial.cycles.is_some()).min_by_key(|(_, trial)| trial.time())
    }

    /// Whether the program as it stands is known to be as fast as every point that has been tried.
    pub fn is_present_best(&self) -> bool {
        let present = self.present.as_ref().and_then(Trial::time);
        present.is_some() && self.best().is_none_or(|(_, best)| present <= best.time())
    }

    /// What the sweep has found so far, with any reason to read it with care.
    pub fn conclusion(&self) -> String {
        let mut text = self.finding();
        if let Some(axis) = self.axes.iter().find(|axis| axis.knob.kind == KnobKind::Parameter) {
            text += &format!(
                " Each value of {} is another problem, so compare points that share one.",
                axis.knob.name
            );
        }
        if self.leaves_out_schedule {
            text += " All were run without the saved schedule, so pack the one that you choose again.";
        }
        text
    }

    fn finding(&self) -> String {
        let present = self.present.as_ref().filter(|trial| trial.cycles.is_some()).map(Trial::result);
        match (self.best(), present) {
            (None, _) => "No point gave a correct run.".to_owned(),
            (_, Some(present)) if self.is_present_best() => {
                format!("The present program is already the best of these, at {present}.")
            }
            (Some((point, best)), present) => {
                let against = present.map(|present| format!(", against {present} now")).unwrap_or_default();
                format!("The best is {}, at {}{against}.", self.describe(point), best.result())
            }
        }
    }

    /// A line for each point that has been tried.
    pub fn to_csv(&self) -> String {
        let text = |words: &str| format!("\"{}\"", as_spreadsheet_text(words).replace('"', "\"\""));
        let names = self.axes.iter().map(|axis| text(&axis.knob.name));
        let mut lines =
            vec![Vec::from_iter(names.chain(["outcome,cycles,modelled_microseconds".to_owned()])).join(",")];
        for (point, trial) in &self.trials {
            let value = |knob: Knob| {
                if knob.value.parse::<f64>().is_ok_and(f64::is_finite) {
                    knob.value
                } else {
                    text(&knob.value)
                }
            };
            let figures = [
                trial.cycles.map(|it| it.to_string()),
                trial.modelled_microseconds().map(|it| format!("{it:.3}")),
            ];
            let cells = self.knobs_at(point).into_iter().map(value).chain([text(&trial.outcome)]);
            lines.push(Vec::from_iter(cells.chain(figures.map(Option::unwrap_or_default))).join(","));
        }
        lines.join("\n") + "\n"
    }
}

#[test]
fn a_search_finds_the_bottom_of_a_bowl_within_its_budget() {
    let axis = |name: &str| Axis {
        knob: Knob::unset_variable(name.to_owned()),
        values: sweep_values("0..40").unwrap(),
    };
    assert!(Sweep::new(vec![axis("A"), axis("B")], None).is_err_and(|cause| cause.contains("1,600 points")));
    let mut sweep = Sweep::new(vec![axis("A"), axis("B")], Some(80)).unwrap();
    while let Some(point) = sweep.next_point() {
        let cycles = 100 + point[0].abs_diff(13).pow(2) + 3 * point[1].abs_diff(29);
        sweep.record(point, Trial { cycles: Some(cycles as u64), ..Trial::failed("Correct", String::new()) });
    }
    assert_eq!(
        (sweep.trials.len(), &*sweep.conclusion()),
        (80, "The best is A = 13, B = 29, at 100 cycles.")
    );
    assert!(sweep.trials.is_sorted_by(|a, b| a.0 < b.0));
}
