//! What one multiprocessor pays for memory in a launch, and so what each step asks of it.

use super::multiprocessor::Demand;
use crate::costs::{Cost, Unit};
use crate::execute::{RecordedAccess, Route, Step};
use crate::kernel::Op;
use crate::launch::Launch;
use crate::memory::SECTOR_BYTES;

/// The most bytes that one multiprocessor takes from L2 in a cycle.
const L2_PORT_BYTES: f64 = 64.0;

#[derive(Clone, Copy)]
pub(super) struct Rates {
    l2_sector_cycles: f64,
    /// The cycles for a sector that a block misses in its share of L2, on average.
    pub dram_sector_cycles: f64,
    /// The share of those misses that reach DRAM, because no other block or launch has fetched them.
    pub dram_share: f64,
    /// The cycles of the load/store unit that spilled registers add to each float instruction, on average.
    spill_cycles: f64,
}

impl Rates {
    pub fn new(launch: &Launch, dram_share: f64) -> Self {
        // The multiprocessors that have work share the bandwidth.
        let sharers = launch.grid.count() as f64 / launch.blocks_per_multiprocessor() as f64;
        let (chip, sector_bytes) = (launch.chip, f64::from(SECTOR_BYTES));
        let spilled = f64::from(launch.spilled_registers()) / f64::from(launch.kernel.registers_needed);
        Self {
            l2_sector_cycles: sector_bytes / (chip.l2_bytes_per_cycle / sharers).min(L2_PORT_BYTES),
            dram_sector_cycles: chip.dram_cycles(sector_bytes * sharers) * dram_share,
            dram_share,
            spill_cycles: spilled * f64::from(chip.access_cycles),
        }
    }

    /// The time that an access takes of the multiprocessor's own port to L2, over that of its share of L2.
    pub fn port_share(&self) -> f64 {
        f64::from(SECTOR_BYTES) / L2_PORT_BYTES / self.l2_sector_cycles
    }

    #[inline]
    pub fn demand(&self, launch: &Launch, step: Step, access: Option<&RecordedAccess>) -> Demand {
        let (chip, cost) = (launch.chip, launch.costs[step.instruction as usize]);
        let load_store_cycles = match cost.unit {
            Unit::LoadStore => chip.access_cycles.into(),
            Unit::Float => self.spill_cycles,
            _ => 0.0,
        };
        let mut demand = Demand {
            cost,
            route: None,
            load_store_cycles,
            l2_cycles: 0.0,
            dram_cycles: 0.0,
            dram_chance: 0.0,
            is_prefetched: false,
        };
        let Some(&RecordedAccess { pattern, l2_sectors, dram_sectors, .. }) = access else { return demand };
        // An atomic on shared memory reads and then writes, and a constant that all lanes share is just an operand.
        let is_atomic = matches!(launch.kernel.code[step.instruction as usize].op, Op::Atomic(..));
        let passes = u32::from(pattern.wavefronts) << u32::from(is_atomic && pattern.route == Route::Shared);
        if pattern.route == Route::Constant && passes == 1 {
            demand.cost = Cost::FREE;
        }
        demand.route = Some(pattern.route);
        demand.load_store_cycles = chip.load_store_cycles(passes);
        demand.l2_cycles = f64::from(l2_sectors) * self.l2_sector_cycles;
        demand.dram_cycles = f64::from(dram_sectors) * self.dram_sector_cycles;
        demand.dram_chance = if dram_sectors > 0 { self.dram_share } else { 0.0 };
        demand
    }
}
