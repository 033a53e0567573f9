//! The values of a profiled kernel's tiles, which are computed only when they are asked for.

use cyclelab_trace::{Element, TileValues};

use crate::program::{OpId, Program};
use crate::values::{check_limits, operand_values};

/// The most values of one operand that are laid out to be shown.
const MAX_SHOWN: u32 = 1 << 24;

/// The cells of each input, as [`crate::execute`] takes them.
type Cells = Vec<Vec<f32>>;

/// The inputs that a profile's values are computed on.
pub struct Inputs {
    /// Which inputs they are, in a sentence.
    pub description: String,
    /// Makes the cells of each of [`Program::inputs`]. It is called at most once.
    pub make: Box<dyn Fn(&Program) -> Cells>,
}

pub(super) struct Tiles {
    inputs: Inputs,
    cells: Option<Cells>,
    /// The last op that was asked about, with the values of each of its operands.
    last: Option<(OpId, Vec<Vec<f64>>)>,
}

impl Tiles {
    pub fn new(inputs: Inputs) -> Self {
        Self { inputs, cells: None, last: None }
    }

    pub fn values(&mut self, program: &Program, op: OpId, element: Element) -> Result<TileValues, String> {
        let view = program.views(op).nth(element.operand).ok_or("the instruction has no such operand")?;
        if program.views(op).any(|view| view.count() > MAX_SHOWN) {
            return Err("an operand of this instruction is too large to show".to_owned());
        } else if self.cells.is_none() {
            check_limits(program).map_err(|error| error.message)?;
        }
        let cells = self.cells.get_or_insert_with(|| (self.inputs.make)(program));
        self.last.take_if(|(last, _)| *last != op);
        let (_, values) = self.last.get_or_insert_with(|| (op, operand_values(program, cells, op)));
        Ok(TileValues::new(&values[element.operand], view.width(), element, self.inputs.description.clone()))
    }
}
