//! The instructions of the Tensor engine, which reads SBUF and writes PSUM.

use serde::Deserialize;

use super::{Evaluation, Instruction, Mapping, Operands, Timing, Unit};
use crate::arithmetic::Values;
use crate::chip::{FLOAT32_MATMUL, MATMUL_CYCLES, MAX_MOVING_COLUMNS, MIN_CYCLES, VECTOR_TRANSPOSE};
use crate::program::rule::{Broken, require, require_type};
use crate::{DType, Engine, Matrix, PARTITIONS, multiply};

/// The cycles of one pass: the moving tile's columns, unless loading the stationary tile takes longer.
fn pass_cycles(moving_columns: u32, stationary_columns: u32) -> u32 {
    moving_columns.max(stationary_columns.min(MIN_CYCLES))
}

fn product_cycles(timing: &Timing) -> f64 {
    let (stationary_columns, moving_columns) = timing.operands.results[0].size();
    let pass = pass_cycles(moving_columns, stationary_columns);
    let (passes, per_column) = FLOAT32_MATMUL;
    let is_one_pass = timing.input().dtype.is_16_bit_float();
    f64::from(if is_one_pass {
        pass + MATMUL_CYCLES
    } else {
        passes * pass + per_column * stationary_columns
    })
}

/// A matrix multiply, whose sources are the stationary tile and then the moving one.
#[derive(Debug, Deserialize)]
pub(crate) struct Matmul {
    #[serde(default)]
    accumulates: bool,
}

impl Instruction for Matmul {
    fn source_count(&self) -> Result<usize, &'static str> {
        Ok(2)
    }

    fn unit(&self) -> Unit {
        Unit::Engine(Engine::Tensor)
    }

    fn fits(&self, Operands { results, sources }: Operands) -> Result<bool, Broken> {
        let (stationary, moving) = (&sources[0], &sources[1]);
        let shapes = || format!("stationary is {} and moving is {}", stationary.shape(), moving.shape());
        require(stationary.partitions() == moving.partitions(), || {
            let hint = "Both have the contracted axis K first. `nl.matmul(x, y)` takes x as (M, K).";
            ("partition-mismatch", format!("the operands differ in K: {}", shapes()), hint)
        })?;
        require(stationary.width() <= PARTITIONS && moving.width() <= MAX_MOVING_COLUMNS, || {
            let message = format!("{}; the limits are M {PARTITIONS} and N {MAX_MOVING_COLUMNS}", shapes());
            ("size-limit", message, "Cut the free axes into tiles, and loop over them.")
        })?;
        Ok(results[0].size() == (stationary.width(), moving.width()))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        product_cycles(timing)
    }

    fn mapping(&self, source: usize) -> Mapping {
        if source == 0 { Mapping::ColumnOfRow } else { Mapping::SameColumn }
    }

    fn compute(&self, Evaluation { storage, operands, .. }: &mut Evaluation) {
        let result = &operands.results[0];
        let mut sums =
            if self.accumulates { storage.take_sums(result) } else { vec![0.0; result.count() as usize] };
        let [stationary, moving] = [0, 1].map(|index| storage.floats(&operands.sources[index]));
        let stationary = Matrix::row_major(&stationary, result.partitions() as usize).transposed();
        multiply(&mut sums, stationary, Matrix::row_major(&moving, result.width() as usize));
        // PSUM keeps the sums in float32, so they are not rounded.
        storage.write(result, Values::Float(sums));
    }

    fn check_types(&self, Operands { results, sources }: Operands) -> Result<(), Broken> {
        for source in sources {
            let hint = "Convert it first, as in `nl.load(…, dtype=nl.bfloat16)`.";
            require_type(
                source,
                DType::is_float,
                "the Tensor engine multiplies only fp32, fp16 and bf16",
                hint,
            )?;
        }
        let hint = "Make it with `dtype=nl.float32`, and convert the sums as you copy them out.";
        require_type(&results[0], DType::is_float, "a matmul's sums are fp32", hint)?;
        let (first, second) = (sources[0].dtype, sources[1].dtype);
        require(first.bytes() == second.bytes(), || {
            let (first, second) = (first.name(), second.name());
            let message =
                format!("stationary is {first} and moving is {second}, but if one is fp32, both must be");
            ("wrong-type", message, "Convert one of them, or use `nl.matmul`, which widens the other.")
        })
    }

    fn accumulates(&self) -> bool {
        self.accumulates
    }
}

/// Swaps a tile's partition axis with its free axis. The Vector engine can do it too, in small blocks.
#[derive(Debug, Deserialize)]
pub(crate) struct Transpose {
    engine: Option<Engine>,
}

impl Instruction for Transpose {
    fn source_count(&self) -> Result<usize, &'static str> {
        Ok(1)
    }

    fn unit(&self) -> Unit {
        Unit::Engine(self.engine.unwrap_or(Engine::Tensor))
    }

    fn fits(&self, Operands { results, sources }: Operands) -> Result<bool, Broken> {
        let source = &sources[0];
        require(source.width() <= PARTITIONS, || {
            let message = format!("this transposes {}; the limit is (128, 128)", source.shape());
            ("size-limit", message, "Transpose it one 128 by 128 tile at a time.")
        })?;
        Ok(results[0].size() == (source.width(), source.partitions()))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let input = timing.input();
        if timing.engine == Engine::Tensor {
            let passes = if input.dtype.bytes() == 4 { timing.chip.float32_transpose } else { 1 };
            return (passes * pass_cycles(input.partitions(), input.width())).into();
        }
        let blocks = input.partitions().div_ceil(VECTOR_TRANSPOSE) * input.width().div_ceil(VECTOR_TRANSPOSE);
        let converts = input.dtype != timing.operands.results[0].dtype;
        f64::from(blocks * MIN_CYCLES) + if converts { timing.second_pass() } else { 0.0 }
    }

    fn mapping(&self, _: usize) -> Mapping {
        Mapping::Transposed
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let result = &evaluation.operands.results[0];
        let (rows, columns) = (result.partitions() as usize, result.width() as usize);
        let order = (0..rows).flat_map(|row| (0..columns).map(move |column| column * rows + row));
        let values = evaluation.next_source().arranged(order);
        evaluation.write(0, values);
    }
}

/// Copies one partition to many, as a product with a column of ones.
#[derive(Debug, Deserialize)]
pub(crate) struct Broadcast {}

impl Instruction for Broadcast {
    fn source_count(&self) -> Result<usize, &'static str> {
        Ok(1)
    }

    fn unit(&self) -> Unit {
        Unit::Engine(Engine::Tensor)
    }

    fn fits(&self, Operands { results, sources }: Operands) -> Result<bool, Broken> {
        let width = results[0].width();
        Ok(sources[0].size() == (1, width) && width <= MAX_MOVING_COLUMNS)
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        product_cycles(timing)
    }

    fn mapping(&self, _: usize) -> Mapping {
        Mapping::Broadcast
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let width = evaluation.operands.results[0].width() as usize;
        let order = (0..evaluation.count()).map(|index| index % width);
        let values = evaluation.next_source().arranged(order);
        evaluation.write(0, values);
    }
}
