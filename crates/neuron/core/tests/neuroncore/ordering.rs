//! Steps that use the same bytes keep their order, through whichever tiles they reach them.

use cyclelab_neuron::{Descriptors, Schedule, Target, check_schedule};
use fastrand::Rng;
use serde_json::json;

use crate::{Builder, TRN1, TRN2, View};

/// Few partitions keep the random kernels quick, and 16 still reach two DMA engines.
const ROWS: u32 = 16;

#[test]
fn a_read_of_an_aliasing_tile_erases_no_dependence() {
    let time = |has_decoys: bool| {
        let mut program = Builder::default();
        let [a, b, out] = [(); 3].map(|()| program.tensor("hbm", "float32", [128, 2000]));
        let [x, y, total, pad, alias, sink] =
            [(0, 2000), (8000, 2000), (16_000, 2000), (24_000, 40), (0, 6040), (30_000, 2)]
                .map(|(address, width)| program.direct("sbuf", "float32", [128, width], address));
        program.op(json!({ "op": "dma" }), &[&x, &a]).op(json!({ "op": "dma" }), &[&y, &b]);
        if has_decoys {
            for column in 0..9 {
                program.op(json!({ "op": "fill", "value": 0 }), &[&pad.columns(2 * column, 1, 1)]);
            }
            program.op(json!({ "op": "copy", "engine": "scalar" }), &[&sink, &alias.columns(0, 2, 6039)]);
        }
        program.op(json!({ "op": "tensor_tensor", "function": "add" }), &[&total, &x, &y]);
        program.op(json!({ "op": "dma" }), &[&out, &total]).nanoseconds(TRN1)
    };
    assert!(time(true) >= time(false));
}

#[test]
fn a_store_does_not_overtake_one_that_it_overwrites() {
    let time = |second_row| {
        let mut program = Builder::default();
        let out = program.tensor("hbm", "float32", [16, 10_000]);
        let tile = program.tensor("sbuf", "float32", [16, 10_000]);
        program.op(json!({ "op": "dma" }), &[&out.rows(0, 8), &tile.rows(0, 8)]);
        program.op(json!({ "op": "dma" }), &[&out.rows(second_row, 8), &tile.rows(8, 8)]).nanoseconds(TRN1)
    };
    // Each takes 8 times 40,000 bytes at 17 a nanosecond, on a DMA engine of its own.
    assert!(time(0) > time(8) + 18_000.0);
}

struct Kernel {
    random: Rng,
    program: Builder,
    tiles: Vec<View>,
    sums: Vec<View>,
    tensors: Vec<View>,
}

impl Kernel {
    /// Its tiles either lie on top of one another, or are placed for it and overflow SBUF.
    fn random(seed: u64, is_direct: bool) -> Builder {
        let mut program = Builder::default();
        let tensors = Vec::from_iter((0..2).map(|_| program.tensor("hbm", "float32", [ROWS, 30_000])));
        let mut kernel =
            Self { random: Rng::with_seed(seed), program, tiles: Vec::new(), sums: Vec::new(), tensors };
        for _ in 0..8 {
            let tile = kernel.new_tile(is_direct);
            kernel.tiles.push(tile);
        }
        for _ in 0..3 {
            kernel.sums.push(match is_direct {
                true => kernel.program.direct("psum", "float32", [ROWS, 256], 1024 * kernel.random.u32(..2)),
                false => kernel.program.tensor("psum", "float32", [ROWS, 256]),
            });
        }
        for _ in 0..120 {
            if kernel.random.u32(..12) == 0 {
                let slot = kernel.random.usize(..kernel.tiles.len());
                kernel.tiles[slot] = kernel.new_tile(is_direct);
            }
            kernel.add_operation(is_direct);
        }
        kernel.program
    }

    fn new_tile(&mut self, is_direct: bool) -> View {
        if !is_direct {
            return self.program.tensor("sbuf", "float32", [ROWS, self.random.u32(256..16_000)]);
        }
        let dtype = ["float32", "bfloat16", "uint8"][self.random.usize(..3)];
        self.program.direct("sbuf", dtype, [ROWS, self.random.u32(256..1500)], 4 * self.random.u32(..2000))
    }

    /// Views of one shape, each at its own place and stride in one of `wholes`.
    fn views<const N: usize>(&mut self, wholes: [&View; N]) -> [View; N] {
        let narrowest = wholes.iter().map(|whole| whole.shape[1]).min().unwrap();
        let (rows, count) = match self.random.u32(..4) {
            0 => (ROWS, narrowest),
            1 => (ROWS, self.random.u32(1..narrowest)),
            2 => (ROWS, self.random.u32(1..8)),
            _ => (self.random.u32(1..=ROWS), self.random.u32(1..40)),
        };
        wholes.map(|whole| {
            let step = if self.random.bool() { 1 } else { self.random.u32(1..=whole.shape[1] / count) };
            // Most start near the first column, so that they meet.
            let room = whole.shape[1] - 1 - (count - 1) * step;
            let latest = if self.random.bool() { room } else { room.min(8) };
            whole.columns(self.random.u32(..=latest), count, step).rows(self.random.u32(..=ROWS - rows), rows)
        })
    }

    fn add_operation(&mut self, is_direct: bool) {
        let mut pick = |views: &[View]| views[self.random.usize(..views.len())].clone();
        let [a, b, c] = [(); 3].map(|()| pick(&self.tiles));
        let [tensor, other] = [(); 2].map(|()| pick(&self.tensors));
        let sum = pick(&self.sums);
        let engine = ["vector", "scalar", "gpsimd"][self.random.usize(..3)];
        let (mut form, views) = match self.random.u32(..11) {
            0 | 1 => (json!({ "op": "dma" }), self.views([&a, &tensor]).to_vec()),
            2 => (json!({ "op": "dma" }), self.views([&tensor, &a]).to_vec()),
            3 => (json!({ "op": "dma" }), self.views([&tensor, &other]).to_vec()),
            4 => (json!({ "op": "tensor_tensor", "function": "add" }), self.views([&a, &b, &c]).to_vec()),
            5 | 6 => (json!({ "op": "copy", "engine": engine }), self.views([&a, &b]).to_vec()),
            7 => (json!({ "op": "copy" }), self.views([&a, &sum]).to_vec()),
            8 => (json!({ "op": "print", "prefix": "" }), self.views([&a]).to_vec()),
            9 => return self.add_matmul(&sum, is_direct),
            _ => return self.add_stripes(&a, &b),
        };
        if views[0].shape[1] < 40 && self.random.u32(..4) == 0 {
            form["mask"] = json!([[self.random.i32(-2..20), -1, self.random.i32(-1..=1)]]);
        }
        self.program.op(form, &Vec::from_iter(&views));
    }

    fn add_matmul(&mut self, sum: &View, is_direct: bool) {
        let tile = match is_direct {
            true => self.program.direct("sbuf", "float32", [ROWS, 256], 4 * self.random.u32(..2000)),
            false => self.tiles[self.random.usize(..self.tiles.len())].clone(),
        };
        let count = self.random.u32(1..=256);
        let sum = sum.columns(self.random.u32(..=256 - count), count, 1);
        let form = json!({ "op": "matmul", "accumulates": self.random.bool() });
        self.program.op(form, &[&sum, &tile.columns(0, ROWS, 1), &tile.columns(0, count, 1)]);
    }

    /// Many narrow writes, and then one read across all of them.
    fn add_stripes(&mut self, tile: &View, sink: &View) {
        for column in 0..self.random.u32(5..20) {
            self.program.op(json!({ "op": "fill", "value": 0 }), &[&tile.columns(3 * column, 1, 1)]);
        }
        let ends = tile.columns(0, 2, tile.shape[1] - 1);
        self.program.op(json!({ "op": "copy", "engine": "scalar" }), &[&sink.columns(100, 2, 1), &ends]);
    }
}

#[test]
fn every_schedule_of_a_random_kernel_passes_the_checker() {
    let mut spilling = 0;
    for seed in 0..240 {
        let target = [TRN1, TRN2, Target { chip: &cyclelab_neuron::TRN2, descriptors: Descriptors::Dynamic }]
            [seed as usize % 3];
        let program = Kernel::random(seed, seed % 8 != 0).build().unwrap();
        let schedule = Schedule::new(&program, target).unwrap();
        assert_eq!(check_schedule(&program, &schedule), Ok(()), "seed {seed}");
        spilling += usize::from(schedule.spill_warnings(&program).next().is_some());
    }
    assert!(spilling > 10, "only {spilling} kernels spill");
}

#[test]
fn a_copy_through_hbm_passes_the_checker() {
    let mut program = Builder::default();
    let [out, first, second] =
        ["hbm", "sbuf", "sbuf"].map(|memory| program.tensor(memory, "float32", [ROWS, 30_000]));
    for _ in 0..2 {
        program.op(json!({ "op": "dma" }), &[&first.columns(0, 20_000, 1), &out.columns(0, 20_000, 1)]);
        program.op(json!({ "op": "copy" }), &[&second, &first]).op(json!({ "op": "dma" }), &[&out, &second]);
    }
    // Twice over, 8 partitions are loaded, saved, read back and stored, one step after another.
    assert!(program.nanoseconds(TRN1) > 2.0 * 8.0 * (80_000.0 + 3.0 * 120_000.0) / 17.0);
}
