//! Compares a tensor with the reference's, and shows where they differ.

use std::fmt::Display;

use cyclelab_machine::Picture;
use cyclelab_neuron::DType;
use cyclelab_source::words::grouped;

use crate::case::Sign;

const MAX_ROWS: usize = 32;
const MAX_COLUMNS: usize = 64;

#[derive(Clone, Copy)]
pub(crate) struct Tolerance {
    relative: f32,
    absolute: f32,
}

impl Tolerance {
    pub const EXACT: Self = Self { relative: 0.0, absolute: 0.0 };

    /// The tolerance for a result: the course's own for positive fp32. Elsewhere sums cancel, so a small
    /// value may be off by as much as a typical one.
    pub fn new(dtype: DType, sign: Sign, expected: &[f32]) -> Self {
        let relative = match (dtype, sign) {
            (DType::Float32, Sign::Positive) => return Self { relative: 1e-5, absolute: 1e-8 },
            (DType::Float16, _) => 1e-2,
            (DType::BFloat16, _) => 5e-2,
            _ => 1e-4,
        };
        Self::relative(relative, expected)
    }

    /// Allows an error of `relative` times the sum of a value's own size and a typical one's.
    pub fn relative(relative: f32, expected: &[f32]) -> Self {
        let finite = expected.iter().filter(|value| value.is_finite());
        let squares: f64 = finite.map(|&value| f64::from(value).powi(2)).sum();
        Self { relative, absolute: relative * (squares / expected.len() as f64).sqrt() as f32 }
    }

    fn allows(self, found: f64, expected: f64) -> bool {
        let most = f64::from(self.absolute) + f64::from(self.relative) * expected.abs();
        found == expected || (expected.is_finite() && (found - expected).abs() <= most)
    }
}

pub(super) struct Mismatch {
    /// The index of the first wrong value, in row-major order.
    pub first: usize,
    pub description: String,
    pub pictures: Vec<Picture>,
}

pub(super) fn compare<T: Copy + Display + Into<f64>>(
    found: &[T],
    expected: &[T],
    shape: &[u32],
    tolerance: Tolerance,
) -> Option<Mismatch> {
    let is_wrong = || {
        found.iter().zip(expected).map(|(&found, &expected)| !tolerance.allows(found.into(), expected.into()))
    };
    let first = is_wrong().position(|is_wrong| is_wrong)?;
    let (is_wrong, sizes) =
        (Vec::from_iter(is_wrong()), Vec::from_iter(shape.iter().map(|&size| size as usize)));
    let strides = Vec::from_iter((0..sizes.len()).map(|axis| sizes[axis + 1..].iter().product::<usize>()));
    let wrong = || (0..is_wrong.len()).filter(|&index| is_wrong[index]);
    let along = |axis: usize| {
        let indices = wrong().map(|index| index / strides[axis] % sizes[axis]);
        match indices.fold((usize::MAX, 0), |(least, most), at| (least.min(at), most.max(at))) {
            (0, most) if most + 1 == sizes[axis] => ":".to_owned(),
            (least, most) if least == most => least.to_string(),
            (least, most) => format!("{least}:{}", most + 1),
        }
    };
    let region = Vec::from_iter((0..sizes.len()).map(along));
    let is_all = region.iter().all(|axis| axis == ":");
    let within = if is_all { String::new() } else { format!(", all within `[{}]`", region.join(", ")) };
    let index = (0..sizes.len()).map(|axis| (first / strides[axis] % sizes[axis]).to_string());
    let index = Vec::from_iter(index).join(", ");
    let (count, total, found, expected) =
        (grouped(wrong().count()), grouped(is_wrong.len()), found[first], expected[first]);
    let description = format!(
        "{count} of {total} values are wrong{within}. The first, `[{index}]`, is {found}, not {expected}"
    );

    let pictures = if let [size] = sizes[..] {
        let columns = size.div_ceil(MAX_ROWS / 4).max(size.min(MAX_COLUMNS));
        let title = format!("In rows of {}", grouped(columns));
        vec![draw(title, &is_wrong, (columns, size.div_ceil(columns)), (1, columns))]
    } else {
        let axis = |axis: usize| (strides[axis], sizes[axis]);
        let picture = |down: usize| {
            let title = format!("Axis {down} down, axis {} across", down + 1);
            draw(title, &is_wrong, axis(down), axis(down + 1))
        };
        (0..sizes.len().saturating_sub(1)).rev().take(2).map(picture).collect()
    };
    Some(Mismatch { first, description, pictures })
}

/// Draws the wrong values over two axes, each given as a stride and a size. A cell adds up all that lies
/// along the other axes.
fn draw(title: String, is_wrong: &[bool], down: (usize, usize), across: (usize, usize)) -> Picture {
    let (rows, columns) = (down.1.min(MAX_ROWS), across.1.min(MAX_COLUMNS));
    let mut counts = vec![(0u64, 0u64); rows * columns];
    for (index, &is_wrong) in is_wrong.iter().enumerate() {
        let cell = |(stride, size): (usize, usize), cells: usize| index / stride % size * cells / size;
        let (wrong, all) = &mut counts[cell(down, rows) * columns + cell(across, columns)];
        (*wrong, *all) = (*wrong + u64::from(is_wrong), *all + 1);
    }
    let shade = |(wrong, all): (u64, u64)| (wrong * u64::from(Picture::ALL_WRONG)).div_ceil(all.max(1)) as u8;
    Picture { title, columns, cells: counts.into_iter().map(shade).collect() }
}
