//! What an instruction's cost can depend on, with the sums that several instructions share.

use super::Operands;
use crate::chip::{GPSIMD_CYCLES, OLD_RECIPROCAL_CYCLES, RECIPROCAL_CYCLES};
use crate::program::{Memory, Package, View};
use crate::{Chip, DType, Engine};

/// One operation, as the timing model sees it.
pub(crate) struct Timing<'a> {
    pub chip: &'a Chip,
    pub package: Package,
    pub engine: Engine,
    pub operands: Operands<'a>,
    /// For each tensor, whether the Tensor engine puts float32 in it, whatever type it declares.
    pub holds_float32: &'a [bool],
    /// The fewest cycles for which it keeps Vector or Scalar busy.
    pub least_cycles: u32,
}

impl Timing<'_> {
    /// The operand whose elements stream through the engine: the first source, or else the result.
    pub fn input(&self) -> &View<'_> {
        self.operands.sources.first().unwrap_or(&self.operands.results[0])
    }

    /// The cycles at `per_element` for each element of a partition of the input, on Vector or Scalar.
    pub fn streaming(&self, per_element: f64) -> f64 {
        if self.engine == Engine::GpSimd {
            return self.on_gpsimd(self.input().width());
        }
        (f64::from(self.input().width()) * per_element).max(self.least_cycles.into())
    }

    /// The cycles on GpSimd of `steps` that take one each, such as an element of each partition.
    pub fn on_gpsimd(&self, steps: u32) -> f64 {
        f64::from(GPSIMD_CYCLES) + f64::from(steps)
    }

    /// The cycles for each element of reading two whole tiles. In SBUF they take turns at one port of a narrow
    /// Vector engine.
    pub fn per_pair(&self, tiles: [&View; 2]) -> f64 {
        let shares_a_port =
            !self.chip.has_wide_vector && tiles.iter().all(|view| view.site.memory == Memory::Sbuf);
        if shares_a_port { 2.0 } else { self.per_wide_element() }
    }

    /// The cycles for each element of simple arithmetic, in any type.
    pub fn per_wide_element(&self) -> f64 {
        let is_doubled = self.engine == Engine::Vector || self.all_hold(self.tiles(), DType::is_16_bit_float);
        if self.chip.has_doubled_engines && is_doubled { 0.5 } else { 1.0 }
    }

    /// The cycles for each element of a reciprocal. No engine divides, so a division by a whole tile pays this too.
    pub fn per_reciprocal(&self) -> f64 {
        if self.package == Package::Old { OLD_RECIPROCAL_CYCLES } else { RECIPROCAL_CYCLES }
    }

    /// The cycles of another instruction over the result, for a conversion or a scale that this one cannot do.
    pub fn second_pass(&self) -> f64 {
        self.operands.results[0].width().max(self.least_cycles).into()
    }

    /// Whether the type that the engine finds in each of `views` passes `is_wanted`. A directly allocated tile
    /// in PSUM counts as float32, since any other tile may have written its bytes.
    pub fn all_hold<'v>(
        &self,
        views: impl IntoIterator<Item = &'v View<'v>>,
        is_wanted: fn(DType) -> bool,
    ) -> bool {
        views.into_iter().all(|View { site, tensor, dtype, .. }| {
            let is_wide = site.memory == Memory::Psum
                && (site.address.is_some() || self.holds_float32[*tensor as usize]);
            is_wanted(if is_wide { DType::Float32 } else { *dtype })
        })
    }

    /// The result and the input, which are the only whole tiles of most instructions.
    pub fn tiles(&self) -> [&View<'_>; 2] {
        [&self.operands.results[0], self.input()]
    }

    /// The cycles for each element of an instruction that a wide Vector engine runs faster on 16-bit tiles: twice
    /// as fast if they are contiguous, and twice again if they are in SBUF.
    pub fn per_narrow_element(&self) -> f64 {
        let tiles = self.tiles();
        if !self.chip.has_wide_vector
            || self.engine != Engine::Vector
            || !self.all_hold(tiles, DType::is_16_bit_float)
        {
            return self.per_wide_element();
        }
        let is_contiguous = tiles.iter().all(|view| view.has_unit_stride());
        let is_in_sbuf = tiles.iter().all(|view| view.site.memory == Memory::Sbuf);
        f64::recip(((1 + u8::from(is_contiguous)) * (1 + u8::from(is_in_sbuf))).into())
            .min(self.per_wide_element())
    }
}
