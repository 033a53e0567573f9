//! Advice on how a kernel uses memory.

use cyclelab_source::words::{byte_size, count, grouped, rounded};

use super::{Adviser, Applies, is_global_load, thin};
use crate::Chip;
use crate::costs::{Cost, Unit};
use crate::execute::{RecordedAccess, Route, lanes_of};
use crate::kernel::Op;
use crate::memory::SECTOR_BYTES;
use crate::timing::{Change, WhatIf};

impl Adviser<'_> {
    pub(super) fn on_access_patterns(&mut self) {
        let (model, chip) = (&self.profile.model, self.profile.model.launch.chip);
        let ideal_cycles =
            |access: &RecordedAccess| chip.load_store_cycles(access.pattern.ideal_wavefronts.into());
        let make_ideal: Change = &|_, access, demand| {
            demand.load_store_cycles = access.map_or(demand.load_store_cycles, ideal_cycles);
        };

        let is_scattered: Applies = &|_, counts, _| 2 * counts.sectors > 3 * counts.needed_sectors;
        let (asked, needed) =
            (self.sum(is_scattered, |it| it.sectors), self.sum(is_scattered, |it| it.needed_sectors));
        let needed_bytes = model.total(|_, it| it.needed_sectors) * f64::from(SECTOR_BYTES);
        let used_share = (needed_bytes / model.traffic.bytes.max(1.0)).min(1.0);
        let text = format!(
            "These accesses ask for {} of 32 bytes, where {} would hold their data. Let neighbouring threads take neighbouring \
             elements, so that `threadIdx.x` moves along a row. If the order has to change, as in a transpose, pass a tile through shared memory.",
            count(asked, "sector"),
            grouped(needed)
        );
        let words = ["uncoalesced", "Coalesce the global accesses", &text];
        self.try_change(words, is_scattered, &|_, access, demand| {
            let Some(access) = access else { return };
            demand.load_store_cycles = ideal_cycles(access);
            demand.l2_cycles *= f64::from(access.pattern.needed_sectors)
                / f64::from(access.pattern.sectors.max(2 * access.pattern.wavefronts));
            demand.dram_cycles *= used_share;
        });

        let has_conflicts: Applies = &|_, counts, _| counts.bank_conflicts > counts.atomic_collisions;
        let text = format!(
            "Lanes ask for different rows of one bank, which takes {}. Pad each row of the array by one element, or let \
             neighbouring threads take neighbouring words.",
            count(self.sum(has_conflicts, |it| it.bank_conflicts), "extra wavefront")
        );
        let words = ["bank-conflicts", "Remove the bank conflicts", &text];
        self.try_change(words, has_conflicts, make_ideal);

        let text = "Each of these moves one number in a lane. Move four at once as a `float4`, from an address that is a \
                    multiple of 16, and there are a quarter as many instructions.";
        let is_narrow: Applies = &|it, counts, _| {
            it.bytes() <= 4 && counts.sectors + counts.shared_accesses > 0 && !matches!(it.op, Op::Atomic(..))
        };
        let words = ["narrow-accesses", "Use wider loads and stores", text];
        self.try_change(words, is_narrow, &|_, access, demand| {
            demand.cost.issue_cycles /= 4.0;
            let wavefronts = access.map_or(0, |access| u32::from(access.pattern.wavefronts));
            demand.load_store_cycles = (wavefronts * chip.wavefront_cycles).into();
        });

        let text = "Atomic updates of one address are done in turn. Add up within the warp with shuffles, or within the \
                    block in shared memory, and make one update for all.";
        let uncontended = WhatIf { has_contention: false, ..WhatIf::NOTHING };
        let words = ["atomic-contention", "Make fewer atomic updates", text];
        self.try_with(uncontended, words, &|it, _, _| matches!(it.op, Op::Atomic(..)), make_ideal);
    }

    pub(super) fn on_reuse(&mut self) {
        let (model, launch) = (&self.profile.model, &self.profile.model.launch);
        let loaded = self.sum(&is_global_load, |it| it.needed_sectors) * u64::from(SECTOR_BYTES);
        let traffic = model.traffic;
        if loaded as f64 > 1.4 * traffic.distinct_bytes {
            let remedy = match launch.shared_bytes() {
                0 => "Load a tile once into shared memory or into registers, and use it from there.",
                _ => "A larger tile would use each value more often for one load.",
            };
            let text = format!(
                "These loads ask for {}, from data of about {}. {remedy}",
                byte_size(loaded),
                byte_size(traffic.distinct_bytes as u64)
            );
            // A tile is taken to be used for eight times as much work as now.
            let kept = (traffic.distinct_bytes / loaded as f64).max(1.0 / 8.0);
            let dram_kept = kept.max(traffic.distinct_bytes / traffic.bytes.max(1.0)).min(1.0);
            let words = ["reloads", "Load each value fewer times", &text];
            self.try_change(words, &is_global_load, &|_, _, demand| {
                thin(demand, 0.5);
                demand.l2_cycles *= kept;
                demand.dram_cycles *= dram_kept;
                demand.dram_chance *= kept;
            });
        }

        let text = "All lanes of a warp load the same value here, from a small array. From \
                    `__constant__` memory it would need no load at all.";
        let is_broadcast: Applies =
            &|it, counts, cost| is_global_load(it, counts, cost) && counts.sectors == counts.runs;
        let words = ["broadcast", "Put small tables in constant memory", text];
        self.try_change(words, is_broadcast, &|_, access, demand| {
            let Some(lanes) = access.map(|access| &access.lanes) else { return };
            let first = lanes.offsets[lanes.mask.trailing_zeros() as usize];
            if model.execution.used[&lanes.allocation].size <= Chip::CONSTANT_BYTES
                && lanes_of(lanes.mask).all(|lane| lanes.offsets[lane] == first)
            {
                demand.cost = Cost::FREE;
            }
        });

        let is_shared_load: Applies =
            &|it, counts, _| counts.shared_accesses > 0 && matches!(it.op, Op::Load(_));
        let (loads, products) =
            (self.sum(is_shared_load, |it| it.runs), self.sum(&|_, _, cost| cost.flops == 2, |it| it.runs));
        if (products / 8..2 * products).contains(&loads) {
            let text = format!(
                "The kernel makes {} loads from shared memory for each multiply-add. Let each thread compute several outputs, \
                 so that a value in a register serves them all.",
                rounded(loads as f64 / products as f64, 2)
            );
            let words = ["register-tiling", "Compute more outputs in each thread", &text];
            self.try_change(words, is_shared_load, &|_, _, demand| thin(demand, 0.25));
        }

        let text = "An array that is indexed by a value which the compiler cannot know lies in local memory, not in \
                    registers. Give its loops constant bounds, and unroll them.";
        let is_local: Applies = &|it, counts, _| {
            !launch.kernel.locals.is_empty() && it.bytes() > 0 && counts.sectors + counts.shared_accesses == 0
        };
        let words = ["local-memory", "Keep small arrays in registers", text];
        self.try_change(words, is_local, &|_, _, demand| {
            if demand.route == Some(Route::Local) {
                demand.cost = Cost::FREE;
            }
        });
        if launch.spilled_registers() > 0 {
            let text = format!(
                "An estimated {} do not fit, and go through local memory. Give each thread a smaller tile.",
                count(launch.spilled_registers(), "register")
            );
            let words = ["spills", "Use fewer registers", &text];
            self.try_change(words, &|_, _, cost| cost.unit == Unit::Float, &|_, _, demand| {
                demand.load_store_cycles = 0.0;
            });
        }
    }
}
