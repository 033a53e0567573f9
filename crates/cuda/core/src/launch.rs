//! One launch of a kernel: its shape, whether the chip would take it, and how many of its blocks fit at once.

use std::rc::Rc;

use cyclelab_cuda_lang::{Error, Fallible, Site};
use cyclelab_source::words::{count, grouped};

use crate::Chip;
use crate::costs::Cost;
use crate::kernel::Kernel;

pub(crate) const WARP_SIZE: usize = 32;
const MAX_THREADS: u64 = 1024;
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65_535, 65_535];
const MAX_LOCAL_BYTES: u64 = 512 << 10;
const MAX_REGISTERS: u32 = 255;
/// The registers that only hold loads made early. A compiler that is short of registers gives these up first.
const SPARE_REGISTERS: u32 = 24;

/// The size of a grid or of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dimensions(pub [u32; 3]);

impl Dimensions {
    pub fn count(self) -> u64 {
        self.0.iter().fold(1, |product, &size| product.saturating_mul(size.into()))
    }

    /// The coordinates of the thread or block that has this number.
    pub fn coordinates(self, number: u64) -> [u32; 3] {
        let [x, y, _] = self.0.map(u64::from);
        [number % x, number / x % y, number / x / y].map(|coordinate| coordinate as u32)
    }

    /// The number of dimensions that are in use.
    fn rank(self) -> usize {
        self.0.iter().rposition(|&size| size != 1).map_or(1, |last| last + 1)
    }

    /// Writes the coordinates of a thread or block: `7`, or `(3, 1)`.
    pub fn name_of(self, number: u64) -> String {
        let text =
            self.coordinates(number).map(|coordinate| coordinate.to_string())[..self.rank()].join(", ");
        if self.rank() == 1 { text } else { format!("({text})") }
    }

    /// Writes the size: `256`, or `32 × 8`.
    pub fn text(self) -> String {
        self.0.map(grouped)[..self.rank()].join(" × ")
    }
}

#[derive(Clone)]
pub(crate) struct Launch {
    pub chip: &'static Chip,
    pub kernel: Rc<Kernel>,
    /// What each of the kernel's instructions costs on the chip.
    pub costs: Rc<[Cost]>,
    pub site: Site,
    pub grid: Dimensions,
    pub block: Dimensions,
    pub static_shared_bytes: u64,
    pub dynamic_shared_bytes: u64,
}

/// How many of a launch's blocks one multiprocessor has room for, by each thing that may run out.
#[derive(Clone, Copy)]
pub(crate) struct Occupancy {
    pub by_warps: u32,
    pub by_registers: u32,
    pub by_shared_memory: u32,
    pub by_blocks: u32,
}

impl Occupancy {
    pub fn blocks(self) -> u32 {
        self.by_warps.min(self.by_registers).min(self.by_shared_memory).min(self.by_blocks)
    }
}

impl Launch {
    /// The warps of one block.
    pub fn warps(&self) -> u32 {
        self.block.count().div_ceil(WARP_SIZE as u64) as u32
    }

    pub fn shared_bytes(&self) -> u64 {
        self.static_shared_bytes.saturating_add(self.dynamic_shared_bytes)
    }

    /// The most registers that each thread can have, if this many warps are to fit a multiprocessor.
    fn registers_for(warps: u32) -> u32 {
        (Chip::REGISTERS / WARP_SIZE as u32 / warps.max(1).next_multiple_of(4) / 8 * 8)
            .clamp(16, MAX_REGISTERS)
    }

    /// An estimate of the registers that a compiler would give each thread.
    pub fn registers(&self) -> u32 {
        let promised = |(threads, blocks): (u32, u32)| {
            threads.div_ceil(WARP_SIZE as u32).saturating_mul(blocks).min(self.chip.max_warps)
        };
        let warps = self.kernel.launch_bounds.map_or(0, promised).max(self.warps());
        let needed = self.kernel.registers_needed.clamp(16, Self::registers_for(warps));
        // A compiler moves fewer loads early, if that makes room for another block.
        let fewest = self.kernel.registers_needed - SPARE_REGISTERS.min(self.kernel.registers_needed / 5);
        let blocks = |registers| self.occupancy_with(registers).blocks();
        (fewest.clamp(16, needed)..=needed).max_by_key(|&registers| blocks(registers)).unwrap_or(needed)
    }

    /// An estimate of the registers' worth of values that each thread has to keep in local memory.
    pub fn spilled_registers(&self) -> u32 {
        self.kernel.registers_needed.saturating_sub(self.registers() + SPARE_REGISTERS)
    }

    /// The shared memory that a multiprocessor sets aside for each block, in bytes.
    pub fn shared_room(&self) -> u32 {
        (self.shared_bytes() as u32 + self.chip.reserved_shared_bytes).next_multiple_of(128)
    }

    pub fn occupancy(&self) -> Occupancy {
        self.occupancy_with(self.registers())
    }

    fn occupancy_with(&self, registers: u32) -> Occupancy {
        // Each of the four schedulers has its own quarter of the registers, given out eight to a thread at a time.
        let warps_by_registers = Chip::REGISTERS / 4 / (registers.next_multiple_of(8) * WARP_SIZE as u32) * 4;
        let chip = self.chip;
        Occupancy {
            by_warps: chip.max_warps / self.warps(),
            by_registers: warps_by_registers / self.warps(),
            by_shared_memory: chip.shared_bytes.checked_div(self.shared_room()).unwrap_or(chip.max_blocks),
            by_blocks: chip.max_blocks,
        }
    }

    /// The blocks that the busiest multiprocessor runs, from first to last.
    pub fn blocks_per_multiprocessor(&self) -> u64 {
        self.grid.count().div_ceil(self.chip.multiprocessors.into())
    }

    /// The blocks that the busiest multiprocessor holds at once.
    pub fn resident_blocks(&self) -> u32 {
        self.blocks_per_multiprocessor().min(self.occupancy().blocks().into()) as u32
    }

    /// The blocks that the whole chip holds at once.
    pub fn wave_blocks(&self) -> u64 {
        self.grid.count().min((self.resident_blocks() * self.chip.multiprocessors).into())
    }

    /// Fails if the chip would refuse the launch. `allowed_bytes` is the dynamic shared memory that the program
    /// has asked for with `cudaFuncSetAttribute`.
    pub fn check(&self, allowed_bytes: Option<u64>) -> Fallible {
        let Self { chip, kernel, .. } = self;
        let refusal = |reason: String| {
            let message =
                format!("the {} would refuse this launch of `{}`: {reason}", chip.name, kernel.name);
            Error::new("bad-launch", message, self.site).and(kernel.site)
        };
        let excess =
            |what: String, limit: u64| refusal(format!("{what}, and the limit is {}", grouped(limit)));
        for (what, sizes, limits) in [("grid", self.grid, MAX_GRID), ("block", self.block, MAX_BLOCK)] {
            for ((axis, size), limit) in ['x', 'y', 'z'].into_iter().zip(sizes.0).zip(limits) {
                if !(1..=limit).contains(&size) {
                    let [size, limit] = [size, limit].map(grouped);
                    return Err(refusal(format!(
                        "its {what} is {size} in {axis}, and must be from 1 to {limit}"
                    )));
                }
            }
        }
        let threads = count(self.block.count(), "thread");
        if self.block.count() > MAX_THREADS {
            return Err(excess(format!("its block has {threads}"), MAX_THREADS));
        } else if let Some((bound, _)) = kernel.launch_bounds
            && self.block.count() > bound.into()
        {
            let reason =
                format!("its block has {threads}, and its `__launch_bounds__` allow {}", grouped(bound));
            return Err(refusal(reason));
        }
        let local_bytes: u64 = kernel.locals.iter().map(|local| u64::from(local.size)).sum();
        if local_bytes > MAX_LOCAL_BYTES {
            let what = format!("each thread has {} of arrays", count(local_bytes, "byte"));
            return Err(excess(what, MAX_LOCAL_BYTES));
        }
        let usual = u64::from(Chip::USUAL_SHARED_BYTES);
        let limit = allowed_bytes
            .filter(|_| self.static_shared_bytes <= usual)
            .map_or(usual, |bytes| self.static_shared_bytes + bytes);
        let limit = limit.min(chip.max_block_shared_bytes().into());
        if self.shared_bytes() > limit {
            let what = format!("its block has {} of shared memory", count(self.shared_bytes(), "byte"));
            return Err(excess(what, limit).hint(format!(
                "Past 48 KiB, shared memory must be dynamic, and be asked for with `cudaFuncSetAttribute`. This chip has {} for a block.",
                count(chip.max_block_shared_bytes(), "byte")
            )));
        }
        // The registers are an estimate, so only a launch that is well over is refused.
        let needed = kernel.registers_needed.saturating_sub(SPARE_REGISTERS).min(MAX_REGISTERS);
        let room = Self::registers_for(self.warps());
        if kernel.launch_bounds.is_none() && 4 * needed > 5 * room {
            let reason = format!(
                "each thread needs an estimated {needed} registers, and a block of {threads} leaves it {room}"
            );
            let hint = "Use fewer threads, or add `__launch_bounds__` so that the compiler spills.";
            return Err(refusal(reason).hint(hint));
        }
        Ok(())
    }
}
