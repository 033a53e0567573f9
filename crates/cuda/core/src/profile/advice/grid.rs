//! Advice on the shape of a launch.

use cyclelab_source::words::{byte_size, count, rounded};

use super::Adviser;
use crate::launch::WARP_SIZE;
use crate::timing::WhatIf;

/// The warps that a multiprocessor needs to hide most latency.
const ENOUGH_WARPS: u32 = 32;

impl Adviser<'_> {
    pub(super) fn on_the_grid(&mut self) {
        let (model, launch) = (&self.profile.model, &self.profile.model.launch);
        let (chip, occupancy, busy) = (launch.chip, launch.occupancy(), model.timing.busy);
        let multiprocessors = u64::from(chip.multiprocessors);
        // The launch's time if its multiprocessors took only this share of theirs.
        let shortened =
            |share: f64| chip.launch_cycles() + (busy.cycles * share).max(model.timing.memory_cycles);

        let threads = launch.grid.count() * launch.block.count();
        let room = multiprocessors * u64::from(ENOUGH_WARPS) * WARP_SIZE as u64;
        let fill = launch.grid.count() as f64 / (launch.blocks_per_multiprocessor() * multiprocessors) as f64;
        if 2 * threads < room {
            let text = format!(
                "The launch has {} in {}. The {} has {multiprocessors} multiprocessors, and each needs about 1,000 threads to hide latency.",
                count(threads, "thread"),
                count(launch.grid.count(), "block"),
                chip.name
            );
            let busiest_unit = busy.units.into_iter().fold(busy.issue, f64::max) * fill / busy.cycles;
            let words = ["small-grid", "Launch more threads", &text];
            self.give(words, shortened(busiest_unit.max(threads as f64 / room as f64)), &[]);
        } else {
            let text = format!(
                "The busiest multiprocessor runs {}, and the average one {}. Use smaller blocks, or a grid that is a multiple of {multiprocessors}.",
                count(launch.blocks_per_multiprocessor(), "block"),
                rounded(launch.grid.count() as f64 / multiprocessors as f64, 1)
            );
            self.give(["tail", "Share the blocks out evenly", &text], shortened(fill), &[]);
        }

        let wanted = launch.blocks_per_multiprocessor().min(occupancy.by_warps.into()) as u32;
        if wanted > occupancy.blocks() {
            let cause = match occupancy.blocks() {
                blocks if blocks == occupancy.by_blocks => {
                    "Its blocks are too small: give each at least 128 threads.".to_owned()
                }
                blocks if blocks == occupancy.by_shared_memory => format!(
                    "Each block's {} of shared memory is the limit.",
                    byte_size(launch.shared_bytes())
                ),
                _ => format!("Each thread's estimated {} registers are the limit.", launch.registers()),
            };
            let text = format!(
                "A multiprocessor holds {} of its {}, so there is less to run while some wait. {cause}",
                occupancy.blocks() * launch.warps(),
                count(chip.max_warps, "warp")
            );
            let what_if =
                WhatIf { resident_blocks: Some(wanted.min(2 * occupancy.blocks())), ..WhatIf::NOTHING };
            let words = ["occupancy", "Fit more warps on a multiprocessor", &text];
            self.give(words, model.timing_with(what_if).cycles, &[]);
        }

        if self.profile.launches.len() > 1 && chip.launch_cycles() > busy.cycles {
            let text = "The launch itself takes longer than its blocks do. Join this kernel to the one before it, or give it more to do.";
            self.give(["launch-bound", "Launch fewer kernels", text], busy.cycles, &[]);
        }
    }
}
