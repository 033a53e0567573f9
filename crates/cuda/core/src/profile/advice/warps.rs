//! Advice on what warps wait for, and on what they compute.

use cyclelab_source::words::{count, percent};

use super::{Adviser, Applies, is_global_load, thin};
use crate::costs::{Cost, Unit};
use crate::kernel::Op;
use crate::launch::WARP_SIZE;
use crate::timing::Change;

impl Adviser<'_> {
    pub(super) fn on_waiting(&mut self) {
        let launch = &self.profile.model.launch;
        let is_barrier: Applies = &|it, _, _| it.op == Op::Barrier;
        let barriers = self.sum(is_barrier, |it| it.runs) / (launch.grid.count() * u64::from(launch.warps()));
        if barriers > 1 {
            let text = format!(
                "Each warp waits at {}. Within one warp, shuffles pass values with no barrier. Or do more work between barriers.",
                count(barriers, "barrier")
            );
            self.try_change(["barriers", "Wait at fewer barriers", &text], is_barrier, &|_, _, demand| {
                demand.cost = Cost::FREE;
            });
        }

        let (code, global_loads) = (&launch.kernel.code, self.picked(&is_global_load));
        let goes_by_tiles = code.iter().enumerate().any(|(end, last)| {
            let body = last.target as usize..end;
            matches!(last.op, Op::Repeat(_))
                && global_loads[body.clone()].contains(&true)
                && code[body].iter().any(|it| it.op == Op::Barrier)
        });
        let words = if goes_by_tiles {
            [
                "prefetch",
                "Load the next tile while this one is used",
                "Warps wait for each tile before they work on it. Start the loads of the next tile first, into registers or a second buffer.",
            ]
        } else {
            [
                "latency",
                "Keep more loads in flight",
                "Warps wait for a few loads, and then have little to do. Give each thread several elements, and load them all before using any.",
            ]
        };
        self.try_change(words, &is_global_load, &|_, _, demand| demand.is_prefetched = true);

        let is_divergent: Applies =
            &|_, counts, cost| cost.slots > 0 && 4 * counts.active_lanes < 3 * WARP_SIZE as u64 * counts.runs;
        if launch.block.count() >= WARP_SIZE as u64 {
            let runs = self.sum(is_divergent, |it| it.runs);
            let text = format!(
                "Only {} of the lanes take part in these instructions, and a warp takes as long for one lane as for all. \
                 Give the work to neighbouring threads, so that whole warps are busy or idle.",
                percent(self.sum(is_divergent, |it| it.active_lanes), WARP_SIZE as u64 * runs)
            );
            let words = ["divergence", "Keep a warp's lanes together", &text];
            self.try_change(words, is_divergent, &|step, _, demand| {
                thin(demand, f64::from(step.active.count_ones()) / WARP_SIZE as f64);
            });
        }
    }

    pub(super) fn on_arithmetic(&mut self) {
        let simplify: Change = &|_, _, demand| {
            demand.cost = Cost { issue_cycles: 1.0, unit_cycles: 2.0, latency: 4.0, ..demand.cost };
        };
        let text = "These instructions work on doubles, for which the chip has fewer lanes. A literal such as `0.5` is a double, \
                    and makes the whole sum one: write `0.5f`.";
        let words = ["float64", "Compute in float32", text];
        self.try_change(words, &|_, _, cost| cost.unit == Unit::Double, simplify);
        let text = "A division, a remainder or an exact function takes many instructions. Multiply by a reciprocal, count in \
                    powers of two that the compiler knows, or use a fast form such as `__expf`.";
        let words = ["slow-arithmetic", "Use cheaper arithmetic", text];
        self.try_change(
            words,
            &|it, _, cost| cost.slots >= 8 && cost.unit != Unit::Double && it.op.is_pure(),
            simplify,
        );
    }
}
