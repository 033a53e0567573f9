//! The instructions of the Tensor engine, which reads SBUF and writes PSUM.

use std::borrow::Cow;

use serde::Deserialize;

use super::{Evaluation, Instruction, Operands, Storage, Timing, Unit};
use crate::arithmetic::Values;
use crate::chip::{
    BANK_COLUMNS, DOUBLE_ROW_GENERATION, FLOAT32_COLUMN_CYCLES, FLOAT32_PASSES, MATMUL_CYCLES, MIN_CYCLES,
    PSUM_BANK_BYTES, VECTOR_TRANSPOSE,
};
use crate::program::View;
use crate::program::rule::{Broken, require_generation, require_type};
use crate::{Chip, DType, Engine, Matrix, PARTITIONS, multiply};

const CUT_INTO_TILES: &str = "Cut the free axes into tiles, and loop over them.";

/// The cycles of one pass: the moving tile's columns, unless loading the stationary tile takes longer.
fn pass_cycles(moving_columns: u32, stationary_columns: u32) -> u32 {
    moving_columns.max(stationary_columns.min(MIN_CYCLES))
}

pub(super) fn product_cycles(timing: &Timing) -> f64 {
    let (stationary_columns, moving_columns) = timing.operands.results[0].size();
    let pass = pass_cycles(moving_columns, stationary_columns);

    let is_one_pass = timing.operands.sources.iter().all(|source| source.dtype != DType::Float32);
    f64::from(match is_one_pass {
        true => pass + MATMUL_CYCLES,
        false => FLOAT32_PASSES * pass + FLOAT32_COLUMN_CYCLES * stationary_columns,
    })
}

/// Checks the shapes of a product whose operands have `depth` elements of each partition along K.
pub(super) fn fits_product(Operands { results, sources, .. }: Operands, depth: u32) -> Result<bool, Broken> {
    let (stationary, moving) = (&sources[0], &sources[1]);
    let shapes = || format!("stationary is {} and moving is {}", stationary.shape(), moving.shape());
    if stationary.partitions() != moving.partitions() {
        let hint = "Both have the contracted axis K first. `nl.matmul(x, y)` takes x as (M, K).";
        return Err(("partition-mismatch", format!("the operands differ in K: {}", shapes()), hint));
    } else if stationary.width() > depth * PARTITIONS {
        return Err(("size-limit", format!("{}; the limit on M is {PARTITIONS}", shapes()), CUT_INTO_TILES));
    }
    Ok((depth * results[0].partitions(), depth * results[0].width()) == (stationary.width(), moving.width()))
}

/// Checks that the chip can write a product's sums where they are to go.
pub(super) fn check_sums(chip: &Chip, sums: &View) -> Result<(), Broken> {
    let size = sums.site.element_bytes();
    let most = chip.max_moving_columns * if chip.generation >= 4 { 4 / size } else { 1 };
    if sums.width() > most {
        let message = format!("the product is {}; on {} the limit on N is {most}", sums.shape(), chip.name);
        return Err(("size-limit", message, CUT_INTO_TILES));
    }
    // The compiler lays out an automatic tile so that each matmul's part lies in a bank.
    let Some(address) = sums.site.address.filter(|_| most <= BANK_COLUMNS) else { return Ok(()) };
    let bank = |byte: u64| (u64::from(address) + byte) / u64::from(PSUM_BANK_BYTES);
    if bank(sums.extent().start * u64::from(size)) == bank(sums.extent().end * u64::from(size) - 1) {
        return Ok(());
    }
    let message = format!("this part of `{}` crosses banks of PSUM, but a matmul writes one", sums.site.name);
    let hint = "A bank holds 512 values of each partition. Start each matmul's part in its own.";
    Err(("size-limit", message, hint))
}

/// Writes the product of two row-major matrices that both have K first, or adds it to what the result holds.
pub(super) fn write_product(
    storage: &mut dyn Storage,
    result: &View,
    accumulates: bool,
    factors: impl FnOnce(&dyn Storage) -> [Cow<[f32]>; 2],
) {
    let mut sums = if accumulates { storage.take_sums(result) } else { vec![0.0; result.count() as usize] };
    let [stationary, moving] = factors(storage);
    let stationary = Matrix::row_major(&stationary, result.partitions() as usize).transposed();
    multiply(&mut sums, stationary, Matrix::row_major(&moving, result.width() as usize));
    if !result.site.is_widened() {
        result.dtype.round_floats(&mut sums);
    }
    storage.write(result, Values::Float(sums));
}

/// A part of the Tensor engine's array. Matmuls in different parts run side by side.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub(crate) struct ArrayTile {
    /// Its first row and its first column.
    pub position: [u32; 2],
    /// Its rows and its columns.
    pub size: [u32; 2],
}

/// A matrix multiply, whose sources are the stationary tile and then the moving one.
#[derive(Debug, Deserialize)]
pub(crate) struct Matmul {
    #[serde(default)]
    accumulates: bool,
    /// Whether each partition holds two rows of 8-bit floats, one after the other.
    #[serde(default)]
    pub double_row: bool,
    pub array_tile: Option<ArrayTile>,
}

impl Instruction for Matmul {
    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        let used = [operands.sources[0].partitions(), operands.results[0].partitions()];
        let holds = |tile: &ArrayTile, axis: usize| {
            let (start, size) = (tile.position[axis], tile.size[axis]);
            [32, 64, 128].contains(&size)
                && start.is_multiple_of(size)
                && start < PARTITIONS
                && used[axis] <= size
        };
        if self.array_tile.is_some_and(|tile| !holds(&tile, 0) || !holds(&tile, 1)) {
            let shape = operands.sources[0].shape();
            let message = format!("`tile_size` and `tile_position` do not hold a stationary tile of {shape}");
            let hint = "Each size is 32, 64 or 128, and each position a multiple of its size.";
            return Err(("size-limit", message, hint));
        }
        fits_product(operands, 1 + u32::from(self.double_row))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        product_cycles(timing)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let Evaluation { storage, operands, .. } = evaluation;
        write_product(*storage, &operands.results[0], self.accumulates, |storage| {
            [0, 1].map(|index| storage.floats(&operands.sources[index]))
        });
    }

    fn check_types(&self, Operands { results, sources, .. }: Operands) -> Result<(), Broken> {
        let hint = "Convert it first, as in `nl.load(…, dtype=nl.bfloat16)`.";
        for source in sources {
            require_type(source, DType::is_float, "the Tensor engine multiplies only floats", hint)?;
            if self.double_row {
                let rule = "`double_row` takes 8-bit floats";
                require_type(source, |dtype| dtype.float8().is_some(), rule, "Convert it first.")?;
            }
        }
        let hint = "Make it with `dtype=nl.float32`, and convert the sums as you copy them out.";
        require_type(&results[0], DType::is_float, "a matmul's sums are fp32", hint)?;
        let (first, second) = (sources[0].dtype, sources[1].dtype);
        if (first.bytes() == 4) == (second.bytes() == 4) {
            return Ok(());
        }
        let (first, second) = (first.name(), second.name());
        let message =
            format!("stationary is {first} and moving is {second}, but if one is fp32, both must be");
        Err(("wrong-type", message, "Convert one of them, or use `nl.matmul`, which widens the other."))
    }

    fn check_on(&self, chip: &Chip, operands: Operands) -> Result<(), Broken> {
        if self.double_row {
            require_generation(chip, DOUBLE_ROW_GENERATION, "`double_row`")?;
        }
        let is_quartered = self.array_tile.is_some_and(|tile| tile.size.contains(&32));
        require_generation(chip, 2 + u8::from(is_quartered), "a `tile_size` of 32")?;
        check_sums(chip, &operands.results[0])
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
    fn chosen_unit(&self) -> Option<Unit> {
        self.engine.map(Unit::Engine)
    }

    fn fits(&self, Operands { results, sources, .. }: Operands) -> Result<bool, Broken> {
        let source = &sources[0];
        if source.width() > PARTITIONS {
            let message = format!("this transposes {}; the limit is (128, 128)", source.shape());
            return Err(("size-limit", message, "Transpose it one 128 by 128 tile at a time."));
        }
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

    fn compute(&self, evaluation: &mut Evaluation) {
        let result = &evaluation.operands.results[0];
        let (rows, columns) = (result.partitions() as usize, result.width() as usize);
        let order = (0..rows).flat_map(|row| (0..columns).map(move |column| column * rows + row));
        let values = evaluation.next_source().arranged(order);
        evaluation.write(values);
    }
}

/// Copies one partition to many, as a product with a column of ones.
#[derive(Debug, Deserialize)]
pub(crate) struct Broadcast {}

impl Instruction for Broadcast {
    fn fits(&self, Operands { results, sources, .. }: Operands) -> Result<bool, Broken> {
        let width = results[0].width();
        Ok(sources[0].size() == (1, width) && width <= BANK_COLUMNS)
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        product_cycles(timing)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let width = evaluation.operands.results[0].width() as usize;
        let order = (0..evaluation.count()).map(|index| index % width);
        let values = evaluation.next_source().arranged(order);
        evaluation.write(values);
    }
}
