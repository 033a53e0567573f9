//! Compares an output with its reference, and shows where they differ.

use cyclelab_cuda::Words;
use cyclelab_machine::Picture;
use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;

use crate::call::{Array, Element};
use crate::reference::Reference;

const MAX_PICTURE_ROWS: usize = 32;
const MAX_PICTURE_COLUMNS: usize = 64;

/// What a run left in one of its outputs, with what it should have left.
pub(crate) struct Output<'a> {
    pub array: &'a Array,
    pub words: &'a Words,
    pub reference: Reference<'a>,
}

/// How an [`Output`] is wrong.
pub(crate) struct Difference {
    pub error: Diagnostic,
    pub picture: Option<Picture>,
}

impl Output<'_> {
    pub fn is_right(&self, index: usize) -> bool {
        self.reference.tolerance.allows(self.found(index), (self.reference.value)(index))
    }

    fn found(&self, index: usize) -> f64 {
        self.array.element.value(self.words.get(index))
    }

    /// Compares every value.
    pub fn compare_all(&self) -> Option<Box<Difference>> {
        let length = self.array.length();
        let first = (0..length).find(|&index| !self.is_right(index))?;
        if length == 1 {
            return Some(Box::new(Difference { error: self.error("", first), picture: None }));
        }
        let is_wrong = Vec::from_iter((0..length).map(|index| index >= first && !self.is_right(index)));
        let count = is_wrong.iter().filter(|&&is_wrong| is_wrong).count();
        let verb = if count == 1 { "is" } else { "are" };
        let summary = format!("{} of {} values {verb} wrong: ", grouped(count), grouped(length));
        Some(Box::new(Difference { error: self.error(&summary, first), picture: Some(self.draw(&is_wrong)) }))
    }

    /// Compares the values at some indices.
    pub fn compare_some(&self, mut indices: impl Iterator<Item = usize>) -> Option<Box<Difference>> {
        let first = indices.find(|&index| !self.is_right(index))?;
        Some(Box::new(Difference { error: self.error("", first), picture: None }))
    }

    /// The error for the wrong value at `index`. Its message starts with `summary`.
    fn error(&self, summary: &str, index: usize) -> Diagnostic {
        let mut subscripts = String::new();
        let mut rest = index;
        for &size in self.array.shape.iter().rev() {
            subscripts.insert_str(0, &format!("[{}]", rest % size as usize));
            rest /= size as usize;
        }
        let [found, expected] =
            [self.found(index), (self.reference.value)(index)].map(|value| match self.array.element {
                Element::Float => format!("{:?}", value as f32),
                Element::Int | Element::Unsigned => value.to_string(),
            });
        let message = format!("{summary}`{}{subscripts}` is {found}, not {expected}", self.array.name);
        let error = Diagnostic::error("wrong-result", message);
        if !self.words.is_written(index) {
            error.hint(
                "Nothing writes it. Does the grid cover the whole output, and does each loop reach its end?",
            )
        } else if !self.found(index).is_finite() {
            error.hint("Look for an overflow, such as `expf` of a number above 88, or for a division by 0.")
        } else {
            error
        }
    }

    /// Draws where the wrong values lie. A vector is folded into rows.
    fn draw(&self, is_wrong: &[bool]) -> Picture {
        let name = &self.array.name;
        let (title, width) = match self.array.shape[..] {
            [_, .., width] => {
                (format!("`{name}`, with its rows down and its columns across"), width as usize)
            }
            _ => {
                let width = is_wrong.len().div_ceil(8).max(is_wrong.len().min(MAX_PICTURE_COLUMNS));
                (format!("`{name}`, in rows of {}", grouped(width)), width)
            }
        };
        let height = is_wrong.len().div_ceil(width);
        let (rows, columns) = (height.min(MAX_PICTURE_ROWS), width.min(MAX_PICTURE_COLUMNS));
        let mut counts = vec![(0u64, 0u64); rows * columns];
        for (index, &is_wrong) in is_wrong.iter().enumerate() {
            let (wrong, all) =
                &mut counts[index / width * rows / height * columns + index % width * columns / width];
            *wrong += u64::from(is_wrong);
            *all += 1;
        }
        let shade =
            |(wrong, all): (u64, u64)| (wrong * u64::from(Picture::ALL_WRONG)).div_ceil(all.max(1)) as u8;
        Picture { title: title.replace('`', ""), columns, cells: counts.into_iter().map(shade).collect() }
    }
}
