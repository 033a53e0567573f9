//! The right result of each built-in task, worked out plainly in float64.

use crate::inputs::Input;
use crate::workload::{FILTER_SIDE, Workload};

/// How far a value may be from the right one.
#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    relative: f64,
    absolute: f64,
}

impl Tolerance {
    pub const EXACT: Self = Self { relative: 0.0, absolute: 0.0 };

    /// Allows an error of `relative` times the sum of a value's own size and a `typical` one's.
    pub fn scaled(relative: f64, typical: f64) -> Self {
        Self { relative, absolute: relative * typical }
    }

    pub fn allows(self, found: f64, expected: f64) -> bool {
        let most = self.absolute + self.relative * expected.abs();
        found == expected || (expected.is_finite() && (found - expected).abs() <= most)
    }
}

/// The right values of an output, and how far a program's may be from them.
pub(crate) struct Reference<'a> {
    /// Gives the value at an index, in row-major order.
    pub value: Box<dyn Fn(usize) -> f64 + 'a>,
    pub tolerance: Tolerance,
}

impl<'a> Reference<'a> {
    pub fn new(tolerance: Tolerance, value: impl Fn(usize) -> f64 + 'a) -> Self {
        Self { value: Box::new(value), tolerance }
    }

    /// The reference for the inputs that `seed` gives.
    pub fn of(workload: Workload, seed: u64) -> Self {
        let [first, second] = [0, 1].map(|position| {
            let input = Input::new(workload, seed, position);
            move |index: usize| f64::from(input.get(index))
        });
        match workload {
            Workload::VectorAdd { .. } => {
                Self::new(Tolerance::scaled(1e-6, 1.0), move |index| first(index) + second(index))
            }
            Workload::Reduce { n } => {
                let sum: f64 = (0..n as usize).map(first).sum();
                Self::new(Tolerance::EXACT, move |_| sum)
            }
            Workload::Transpose { rows, columns } => {
                let (rows, columns) = (rows as usize, columns as usize);
                Self::new(Tolerance::EXACT, move |index| first(index % rows * columns + index / rows))
            }
            Workload::Matmul { n, k, .. } => {
                let (n, k) = (n as usize, k as usize);
                Self::new(dot_product_tolerance(k), move |index| {
                    let (row, column) = (index / n, index % n);
                    (0..k).map(|step| first(row * k + step) * second(step * n + column)).sum()
                })
            }
            Workload::Softmax { rows, columns } => softmax(first, rows as usize, columns as usize),
            Workload::Conv2d { height, width } => conv2d(first, second, height as usize, width as usize),
        }
    }
}

/// The tolerance for a sum of products of numbers from -1 to 1, each of which is typically a third.
fn dot_product_tolerance(terms: usize) -> Tolerance {
    Tolerance::scaled(1e-4, (terms as f64).sqrt() / 3.0)
}

fn softmax<'a>(input: impl Fn(usize) -> f64 + Copy + 'a, rows: usize, columns: usize) -> Reference<'a> {
    let log_sums = Vec::from_iter((0..rows).map(|row| {
        let values = || (row * columns..(row + 1) * columns).map(input);
        let maximum = values().fold(f64::NEG_INFINITY, f64::max);
        maximum + values().map(|value| (value - maximum).exp()).sum::<f64>().ln()
    }));
    Reference::new(Tolerance::scaled(1e-4, 1e-6), move |index| {
        (input(index) - log_sums[index / columns]).exp()
    })
}

/// A cross-correlation, with zeros around the image.
fn conv2d<'a>(
    image: impl Fn(usize) -> f64,
    filter: impl Fn(usize) -> f64,
    height: usize,
    width: usize,
) -> Reference<'a> {
    const SIDE: usize = FILTER_SIDE as usize;
    let stride = width + SIDE - 1;
    let mut padded = vec![0.0; (height + SIDE - 1) * stride];
    for index in 0..height * width {
        padded[(index / width + SIDE / 2) * stride + index % width + SIDE / 2] = image(index);
    }
    let filter = Vec::from_iter((0..SIDE * SIDE).map(filter));
    Reference::new(dot_product_tolerance(SIDE * SIDE), move |index| {
        let corner = index / width * stride + index % width;
        let mut sum = 0.0;
        for (row, weights) in filter.chunks(SIDE).enumerate() {
            let pixels = &padded[corner + row * stride..];
            sum += weights.iter().zip(pixels).map(|(weight, pixel)| weight * pixel).sum::<f64>();
        }
        sum
    })
}
