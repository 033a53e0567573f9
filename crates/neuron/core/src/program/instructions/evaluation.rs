//! How an instruction reads its sources and writes its results.

use std::borrow::Cow;

use serde::Deserialize;

use super::Operands;
use crate::DType;
use crate::arithmetic::{Function, Number, Values};
use crate::program::View;

/// The memories that hold a program's values while they are computed.
pub(crate) trait Storage {
    fn read(&self, view: &View) -> Values;
    /// Like [`Self::read`], as floats, and with no copy where that can be avoided.
    fn floats(&self, view: &View) -> Cow<'_, [f32]>;
    /// Like [`Self::floats`], for a view that a matmul is about to add to and write back.
    fn take_sums(&mut self, view: &View) -> Vec<f32>;
    /// Writes values that have the view's type already.
    fn write(&mut self, view: &View, values: Values);
    /// Shows a view's values to the person.
    fn print(&mut self, prefix: &str, view: &View);
    /// Ends the run after this operation, which has used an index that is out of bounds.
    fn fail(&mut self, message: String);
}

/// A running reduction in an engine's accumulator, which has a value for each partition.
#[derive(Clone, Copy, Debug, Deserialize)]
pub(crate) struct Reduction {
    pub function: Function,
    /// Whether it goes on from what the accumulator holds.
    pub continues: bool,
}

/// One operation, as its values are computed.
pub(crate) struct Evaluation<'a> {
    pub storage: &'a mut dyn Storage,
    pub operands: Operands<'a>,
    /// The type that the first result is rounded to, before it is converted to its tensor's.
    pub dtype: DType,
    pub reduction: Option<Reduction>,
}

impl Evaluation<'_> {
    /// How many elements the first result has, apart from any that a mask leaves out.
    pub fn count(&self) -> usize {
        let result = &self.operands.results[0];
        result.selected.map_or(result.count() as usize, |selected| selected.iter().filter(|&&it| it).count())
    }

    /// The values of the first source that has not been read yet.
    pub fn next_source(&mut self) -> Values {
        let source = self.operands.sources.split_off_first().expect("a valid op has each of its sources");
        self.storage.read(source)
    }

    /// A constant for each element of the result, or with `None`, the next source.
    pub fn number_or_source(&mut self, number: Option<Number>) -> Values {
        match number {
            Some(Number(number)) => Values::number(number, self.count()),
            None => self.next_source(),
        }
    }

    /// Like [`Self::number_or_source`], as floats.
    pub fn floats(&mut self, number: Option<Number>) -> Vec<f32> {
        self.number_or_source(number).into_floats()
    }

    /// The floats of the next source, and how many of them each partition has.
    pub fn next_rows(&mut self) -> (Vec<f32>, usize) {
        let width = self.operands.sources[0].width() as usize;
        (self.floats(None), width)
    }

    /// Rounds `values` as the hardware does, and writes them to the first result.
    pub fn write(&mut self, values: Values) {
        let result = &self.operands.results[0];
        if let Some((Reduction { function, continues }, total)) = self.reduction.zip(self.operands.total) {
            let own =
                Values::Float(values.clone().into_floats()).reduce(function, total.count() as usize, 1.0);
            let sums = if continues { self.storage.read(total).combine(function, own) } else { own };
            self.storage.write(total, sums.rounded(total.dtype));
        }
        let rounded = values.rounded(self.dtype);
        let converted = if self.dtype == result.dtype { rounded } else { rounded.rounded(result.dtype) };
        self.storage.write(result, converted);
    }

    /// Writes the places of the values that a search has found, which are its second result.
    pub fn write_places(&mut self, places: Vec<i64>) {
        let result = &self.operands.results[1];
        self.storage.write(result, Values::Integer(places).rounded(result.dtype));
    }
}
