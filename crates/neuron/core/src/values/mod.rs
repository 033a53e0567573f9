//! Computes a program's values, in program order, with the hardware's rounding.

mod bytes;
mod indirect;
mod memory;
mod print;
mod replay;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::{grouped, megabytes};

use self::memory::Memories;
pub(crate) use self::replay::operand_values;
use crate::DType;
use crate::arithmetic::Values;
use crate::program::instructions::Work;
use crate::program::{OpId, Program};

const MAX_BYTES: u64 = 1280 << 20;
const MAX_FLOPS: f64 = 1e12;
/// The work of one element of any operation but a matmul: it takes about as long to compute here as this many
/// FLOPs of a matmul.
const ELEMENT_WORK: f64 = 16.0;
const MAX_ELEMENTS: f64 = MAX_FLOPS / ELEMENT_WORK;

/// A tensor's values, as given to a kernel or returned by one.
#[derive(Clone, Debug, PartialEq)]
pub struct Array {
    /// The size of each axis, in elements.
    pub shape: Vec<u32>,
    /// The element type, which says how to read `cells`.
    pub dtype: DType,
    /// The elements in row-major order. Each is a float's value, or an integer's 32 bits stored as an `f32`.
    pub cells: Vec<f32>,
}

/// The values that [`execute`] gives for a program.
pub struct Computed {
    /// An array for each of [`Program::outputs`], in the same order.
    pub outputs: Vec<Array>,
    /// The text from the kernel's `device_print` calls, cut short if it is very long.
    pub printed: String,
}

impl Array {
    /// Makes an array from row-major `values`, rounding them to `dtype`. An integer type clamps to its range.
    pub fn from_floats(shape: Vec<u32>, dtype: DType, values: Vec<f32>) -> Self {
        Self { shape, dtype, cells: Values::Float(values).rounded(dtype).into_cells() }
    }

    /// The elements as numbers in row-major order. Each integer is exact.
    pub fn into_doubles(self) -> Vec<f64> {
        Values::from_cells(self.cells, self.dtype).into_doubles()
    }

    /// The elements as numbers in row-major order, with integers converted to the nearest float.
    pub fn into_floats(self) -> Vec<f32> {
        Values::from_cells(self.cells, self.dtype).into_floats()
    }
}

/// An op's size, as the FLOPs of a matmul and the elements of any other op's largest operand. One is 0.
fn size(program: &Program, op: OpId) -> (f64, f64) {
    match program.form(op).operation.row().work {
        Work::Matmul => (program.flops(op) as f64, 0.0),
        Work::Moves | Work::Arithmetic => {
            (0.0, program.views(op).map(|view| view.count()).max().unwrap_or(0).into())
        }
    }
}

fn over_limit(message: String) -> Box<Diagnostic> {
    Diagnostic::error("limit", message).hint("Ask for the timing alone, or use a smaller size.").into()
}

/// Refuses a program whose values would take too long or too much memory to compute. Otherwise gives the work
/// of computing them, in FLOPs of a matmul or the equivalent.
pub fn check_limits(program: &Program) -> Result<f64, Box<Diagnostic>> {
    let (flops, elements) =
        program.op_ids().map(|op| size(program, op)).fold((0.0, 0.0), |a, b| (a.0 + b.0, a.1 + b.1));
    if flops + elements > MAX_FLOPS {
        let gigaflops = grouped(((flops + elements) / 1e9) as u64);
        let message = format!("the kernel does {gigaflops} GFLOP; the limit for computing values is 1,000");
        return Err(over_limit(message));
    }
    // Each tensor is filled once, however little of it is used.
    let made: f64 = program.tensor_ids().map(|tensor| f64::from(program.site(tensor).elements)).sum();
    if elements.max(made) > MAX_ELEMENTS {
        let (count, limit) = (grouped(elements.max(made) as u64), grouped(MAX_ELEMENTS as u64));
        return Err(over_limit(format!(
            "the kernel makes {count} values apart from its matmuls; the limit for computing values is {limit}"
        )));
    }
    let bytes = memory::peak_bytes(program);
    if bytes > MAX_BYTES {
        let (bytes, most) = (megabytes(bytes), megabytes(MAX_BYTES));
        return Err(over_limit(format!(
            "the kernel's tensors take {bytes} at 4 bytes a value; the limit for computing values is {most}"
        )));
    }
    Ok(flops + ELEMENT_WORK * elements)
}

/// Computes a program's outputs. `inputs` are the cells of each of [`Program::inputs`], as in
/// [`Array::cells`].
///
/// `on_work` is called after each operation with its part of the work that [`check_limits`] gives. Fails if
/// the program is over those limits, if the inputs differ from its own in number or size, or if an index is out of bounds.
pub fn execute(
    program: &Program,
    inputs: Vec<Vec<f32>>,
    on_work: &mut dyn FnMut(f64),
) -> Result<Computed, Box<Diagnostic>> {
    check_limits(program)?;
    if !program.inputs().map(|site| site.elements as usize).eq(inputs.iter().map(Vec::len)) {
        let message = "the arrays do not match the program's inputs";
        return Err(Diagnostic::error("malformed-program", message).into());
    }
    let (mut memories, mut views) = (Memories::new(program, program.op_ids(), inputs), Vec::new());
    for op in program.op_ids() {
        views.clear();
        views.extend(program.views(op));
        memories.compute(op, &views);
        if let Some(message) = memories.fault {
            let hint = "Check the tile of indices. In a transfer, `oob_mode=nisa.oob_mode.skip` leaves such elements out.";
            return Err(program.error(op, "out-of-bounds", message, hint));
        }
        memories.finish(op, &views);
        let (flops, elements) = size(program, op);
        on_work(flops + ELEMENT_WORK * elements);
    }
    Ok(Computed { printed: std::mem::take(&mut memories.printed), outputs: memories.into_outputs() })
}
