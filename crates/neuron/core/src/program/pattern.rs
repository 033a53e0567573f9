//! A shape with strides: which elements a view has, and in what order.

use std::ops::Range;

use serde::Deserialize;

const MAX_AXES: usize = 16;
pub(super) const MAX_ELEMENTS: u64 = i32::MAX as u64;

#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
#[serde(try_from = "Axes")]
pub(crate) struct Pattern {
    pub shape: Vec<u32>,
    pub strides: Vec<i64>,
    pub whole: Walk,
    /// The walk without the first axis: the elements of one partition.
    pub free: Walk,
    /// Where the elements that take part lie. It is `None` if a mask leaves them all out.
    pub footprint: Option<Footprint>,
}

/// Bounds on some of a pattern's elements. Positions count from that of the pattern's first element.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Footprint {
    /// The range of the elements' indices along the first axis.
    pub rows: Range<u32>,
    /// The elements' lowest and highest positions.
    pub whole: (i64, i64),
    /// The elements' lowest and highest positions, with the first axis left out.
    pub free: (i64, i64),
}

#[derive(Deserialize)]
struct Axes {
    shape: Vec<u32>,
    strides: Vec<i32>,
}

/// A pattern's axes, simplified for iteration: those of size 1 dropped, and those that continue one another
/// merged.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Walk {
    outer: Vec<(u32, i64)>,
    /// The size and stride of the innermost axis.
    pub run: (u32, i64),
    pub count: u32,
    /// The lowest and highest positions, relative to the first element's.
    pub reach: (i64, i64),
}

pub(super) fn element_count(shape: &[u32]) -> Result<u32, String> {
    let count = shape.iter().fold(1u64, |count, &size| count.saturating_mul(size.max(1).into()));
    if count > MAX_ELEMENTS || shape.len() > MAX_AXES {
        let shape = super::tuple(shape);
        return Err(format!("the shape {shape} is past the limit of 2^31 elements and {MAX_AXES} axes"));
    }
    Ok(shape.iter().product())
}

impl TryFrom<Axes> for Pattern {
    type Error = String;

    fn try_from(Axes { shape, strides }: Axes) -> Result<Self, String> {
        element_count(&shape)?;
        if shape.len() != strides.len() {
            return Err("a shape needs one stride for each axis".to_owned());
        }
        Ok(Self::new(shape, strides.into_iter().map(i64::from).collect()))
    }
}

impl Pattern {
    fn new(shape: Vec<u32>, strides: Vec<i64>) -> Self {
        let axes = || shape.iter().copied().zip(strides.iter().copied());
        let (whole, free) = (Walk::new(axes()), Walk::new(axes().skip(1)));
        let rows = 0..shape.first().copied().unwrap_or(1);
        let footprint = Some(Footprint { rows, whole: whole.reach, free: free.reach });
        Self { shape, strides, whole, free, footprint }
    }

    pub fn row_major(shape: &[u32]) -> Self {
        let stride = |axis: usize| shape[axis + 1..].iter().product::<u32>().into();
        Self::new(shape.to_vec(), (0..shape.len()).map(stride).collect())
    }

    /// The same elements, with the first axis and the last changing places.
    pub fn with_ends_swapped(mut self) -> Self {
        if let Some(last) = self.shape.len().checked_sub(1) {
            self.shape.swap(0, last);
            self.strides.swap(0, last);
        }
        Self::new(self.shape, self.strides)
    }

    pub fn partitions(&self) -> u32 {
        self.shape.first().copied().unwrap_or(1)
    }

    /// The stride of the first axis.
    pub fn pitch(&self) -> i64 {
        self.strides.first().copied().unwrap_or(0)
    }

    /// Whether some axis repeats its elements, by a stride of 0.
    pub fn is_stretched(&self) -> bool {
        self.shape.iter().zip(&self.strides).any(|(&size, &stride)| size > 1 && stride == 0)
    }

    /// The position of the element at `index` in row-major order, relative to the first element's.
    pub fn position(&self, mut index: u64) -> i64 {
        let along = |(&size, stride): (&u32, &i64)| {
            let at = index % u64::from(size);
            index /= u64::from(size);
            at as i64 * stride
        };
        self.shape.iter().zip(&self.strides).rev().map(along).sum()
    }
}

impl Walk {
    pub fn new(axes: impl Iterator<Item = (u32, i64)>) -> Self {
        let mut outer = Vec::<(u32, i64)>::new();
        for (size, stride) in axes.filter(|&(size, _)| size != 1) {
            match outer.last_mut() {
                Some(last) if last.1 == stride * i64::from(size) => *last = (last.0 * size, stride),
                _ => outer.push((size, stride)),
            }
        }
        let moves = || outer.iter().map(|&(size, stride)| i64::from(size.saturating_sub(1)) * stride);
        let reach = (moves().map(|by| by.min(0)).sum(), moves().map(|by| by.max(0)).sum());
        let count = outer.iter().map(|axis| axis.0).product();
        Self { run: outer.pop().unwrap_or((1, 1)), outer, count, reach }
    }

    pub fn is_contiguous(&self) -> bool {
        self.outer.is_empty() && self.run.1 == 1
    }

    pub fn axis_count(&self) -> usize {
        self.outer.len() + 1
    }

    /// The length of each contiguous run of elements: 1 if the innermost axis is strided.
    pub fn adjacent(&self) -> u32 {
        if self.run.1 == 1 { self.run.0 } else { 1 }
    }

    /// Visits the position at which each run starts.
    pub fn for_each_run(&self, offset: i64, visit: &mut impl FnMut(i64)) {
        fn descend(axes: &[(u32, i64)], offset: i64, visit: &mut impl FnMut(i64)) {
            match axes {
                [] => visit(offset),
                &[(size, stride)] => (0..size).for_each(|at| visit(offset + i64::from(at) * stride)),
                [(size, stride), inner @ ..] => {
                    (0..*size).for_each(|at| descend(inner, offset + i64::from(at) * stride, visit));
                }
            }
        }
        descend(&self.outer, offset, visit);
    }

    pub fn for_each(&self, offset: i64, mut visit: impl FnMut(i64)) {
        let (size, stride) = self.run;
        self.for_each_run(offset, &mut |start| {
            (0..size).for_each(|at| visit(start + i64::from(at) * stride));
        });
    }
}
