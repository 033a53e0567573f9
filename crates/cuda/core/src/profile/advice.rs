//! Advice. Each piece is worth what the launch gains when it is timed again as if the advice had been taken.

use cyclelab_source::words::{byte_size, count, grouped, percent, rounded};
use cyclelab_trace::Advice;

use super::Profile;
use super::timeline::Timeline;
use crate::execute::{Counts, RecordedAccess, Route, Step, lanes_of};
use crate::kernel::{Instruction, Op};
use crate::launch::WARP_SIZE;
use crate::memory::SECTOR_BYTES;
use crate::timing::{Change, Cost, Demand, Unit, WhatIf};

/// The least share of a launch's time that advice must save to be given.
const LEAST_GAIN: f64 = 0.02;
/// The warps that a multiprocessor needs to hide most latency.
const ENOUGH_WARPS: u32 = 32;
/// The size of constant memory.
const CONSTANT_BYTES: u64 = 64 << 10;

/// Says whether a piece of advice is about an instruction.
type Applies<'a> = &'a dyn Fn(&Instruction, &Counts, &Cost) -> bool;

struct Adviser<'a> {
    profile: &'a Profile,
    timeline: &'a Timeline,
    given: Vec<Advice>,
}

pub(super) fn advice(profile: &Profile, timeline: &Timeline) -> Vec<Advice> {
    let mut adviser = Adviser { profile, timeline, given: Vec::new() };
    adviser.on_access_patterns();
    adviser.on_reuse();
    adviser.on_waiting();
    adviser.on_arithmetic();
    adviser.on_the_grid();
    adviser.given.sort_by_key(|advice| std::cmp::Reverse(advice.ticks));
    adviser.given
}

/// Makes a step take only `share` of its scheduler and its unit, as if it were one of fewer.
fn thin(demand: &mut Demand, share: f64) {
    demand.cost.issue_cycles *= share;
    demand.cost.unit_cycles *= share;
    demand.load_store_cycles *= share;
}

fn is_global_load(instruction: &Instruction, counts: &Counts, _: &Cost) -> bool {
    counts.sectors > 0 && matches!(instruction.op, Op::Load(_))
}

impl Adviser<'_> {
    /// The instructions that have run, and that `applies` picks.
    fn picked(&self, applies: Applies) -> Vec<bool> {
        let model = &self.profile.timed.model;
        let all =
            model.launch.kernel.code.iter().zip(&model.execution.all.counts).zip(model.launch.costs.iter());
        all.map(|((instruction, counts), cost)| counts.runs > 0 && applies(instruction, counts, cost))
            .collect()
    }

    /// The sum of a figure over the instructions that `applies` picks, for the whole grid.
    fn sum(&self, applies: Applies, figure: fn(&Counts) -> u64) -> u64 {
        let counts = self.profile.timed.model.execution.all.counts.iter().zip(self.picked(applies));
        (counts.filter(|(_, is_picked)| *is_picked).map(|(counts, _)| figure(counts)).sum::<u64>() as f64
            / self.profile.timed.share_run())
        .round() as u64
    }

    /// Gives advice that is worth what `change` gains, when it is made to the instructions that `applies` picks.
    fn try_change(&mut self, words: [&str; 3], applies: Applies, change: Change) {
        self.try_with(WhatIf::NOTHING, words, applies, change);
    }

    fn try_with(&mut self, what_if: WhatIf, words: [&str; 3], applies: Applies, change: Change) {
        let picked = self.picked(applies);
        if picked.contains(&true) {
            let change = |step: Step, access: Option<&RecordedAccess>, demand: &mut Demand| {
                if picked[step.instruction as usize] {
                    change(step, access, demand);
                }
            };
            self.give(
                words,
                self.profile.timed.model.timing(WhatIf { change: &change, ..what_if }).cycles,
                &picked,
            );
        }
    }

    /// Gives advice that would bring the launch down to `cycles`. With no instruction `picked`, it is about the launch.
    fn give(&mut self, [code, title, explanation]: [&str; 3], cycles: f64, picked: &[bool]) {
        let (model, gain) = (&self.profile.timed.model, self.profile.cycles() - cycles);
        if gain < LEAST_GAIN * self.profile.cycles() {
            return;
        }
        let load = |&at: &usize| {
            (model.execution.all.counts[at].load(&model.launch.costs[at]), std::cmp::Reverse(at))
        };
        let costliest = (0..picked.len()).filter(|&at| picked[at]).max_by_key(load);
        let spans = self
            .timeline
            .instructions()
            .filter(|(_, issue)| picked.get(issue.step.instruction as usize) == Some(&true));
        let spans = Vec::from_iter(spans.map(|(span, _)| span));
        let trace = &self.timeline.trace;
        self.given.push(Advice {
            code: code.to_owned(),
            teaser: None,
            title: title.to_owned(),
            explanation: explanation.to_owned(),
            ticks: gain as u64,
            place: costliest.map_or(self.profile.line_at(model.launch.site), |at| self.profile.line_of(at)),
            stretches: if spans.is_empty() {
                std::iter::once(0..trace.duration).collect()
            } else {
                trace.stretches(&spans)
            },
            spans,
        });
    }

    fn on_access_patterns(&mut self) {
        let (timed, chip) = (&self.profile.timed, self.profile.timed.model.launch.chip);
        let ideal_cycles = |access: &RecordedAccess| {
            f64::from(
                chip.access_cycles.max(u32::from(access.pattern.ideal_wavefronts) * chip.wavefront_cycles),
            )
        };

        let is_scattered: Applies = &|_, counts, _| 2 * counts.sectors > 3 * counts.needed_sectors;
        let (asked, needed) =
            (self.sum(is_scattered, |it| it.sectors), self.sum(is_scattered, |it| it.needed_sectors));
        let used_share = (timed.total(|it| it.needed_sectors) * f64::from(SECTOR_BYTES)
            / timed.model.traffic.bytes.max(1.0))
        .min(1.0);
        let text = format!(
            "These accesses ask for {} of 32 bytes, where {} would hold their data. Let neighbouring threads take neighbouring \
             elements, so that `threadIdx.x` moves along a row. If the order has to change, as in a transpose, pass a tile through shared memory.",
            count(asked, "sector"),
            grouped(needed)
        );
        self.try_change(
            ["uncoalesced", "Coalesce the global accesses", &text],
            is_scattered,
            &|_, access, demand| {
                let Some(access) = access else { return };
                demand.load_store_cycles = ideal_cycles(access);
                demand.l2_cycles *= f64::from(access.pattern.needed_sectors)
                    / f64::from(access.pattern.sectors.max(2 * access.pattern.wavefronts));
                demand.dram_cycles *= used_share;
            },
        );

        let has_conflicts: Applies = &|_, counts, _| counts.bank_conflicts > counts.atomic_collisions;
        let text = format!(
            "Lanes ask for different rows of one bank, which takes {}. Pad each row of the array by one element, or let \
             neighbouring threads take neighbouring words.",
            count(self.sum(has_conflicts, |it| it.bank_conflicts), "extra wavefront")
        );
        self.try_change(
            ["bank-conflicts", "Remove the bank conflicts", &text],
            has_conflicts,
            &|_, access, demand| {
                demand.load_store_cycles = access.map_or(demand.load_store_cycles, ideal_cycles);
            },
        );

        let text = "Each of these moves one number in a lane. Move four at once as a `float4`, from an address that is a \
                    multiple of 16, and there are a quarter as many instructions.";
        let is_narrow: Applies = &|it, counts, _| {
            it.bytes() <= 4 && counts.sectors + counts.shared_accesses > 0 && !matches!(it.op, Op::Atomic(..))
        };
        self.try_change(
            ["narrow-accesses", "Use wider loads and stores", text],
            is_narrow,
            &|_, access, demand| {
                demand.cost.issue_cycles /= 4.0;
                demand.load_store_cycles = access.map_or(0.0, |access| {
                    (u32::from(access.pattern.wavefronts) * chip.wavefront_cycles).into()
                });
            },
        );

        let text = "Atomic updates of one address are done in turn. Add up within the warp with shuffles, or within the \
                    block in shared memory, and make one update for all.";
        let uncontended = WhatIf { has_contention: false, ..WhatIf::NOTHING };
        self.try_with(
            uncontended,
            ["atomic-contention", "Make fewer atomic updates", text],
            &|it, _, _| matches!(it.op, Op::Atomic(..)),
            &|_, access, demand| {
                demand.load_store_cycles = access.map_or(demand.load_store_cycles, ideal_cycles);
            },
        );
    }

    fn on_reuse(&mut self) {
        let (timed, launch) = (&self.profile.timed, &self.profile.timed.model.launch);
        let loaded = self.sum(&is_global_load, |it| it.needed_sectors) * u64::from(SECTOR_BYTES);
        let traffic = timed.model.traffic;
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
            self.try_change(
                ["reloads", "Load each value fewer times", &text],
                &is_global_load,
                &|_, _, demand| {
                    thin(demand, 0.5);
                    demand.l2_cycles *= kept;
                    demand.dram_cycles *= dram_kept;
                    demand.dram_chance *= kept;
                },
            );
        }

        let text = "All lanes of a warp load the same value here, from a small array. From \
                    `__constant__` memory it would need no load at all.";
        let is_broadcast: Applies =
            &|it, counts, cost| is_global_load(it, counts, cost) && counts.sectors == counts.runs;
        self.try_change(
            ["broadcast", "Put small tables in constant memory", text],
            is_broadcast,
            &|_, access, demand| {
                let Some(lanes) = access.map(|access| &access.lanes) else { return };
                let first = lanes.offsets[lanes.mask.trailing_zeros() as usize];
                if timed.model.execution.used[&lanes.allocation].size <= CONSTANT_BYTES
                    && lanes_of(lanes.mask).all(|lane| lanes.offsets[lane] == first)
                {
                    demand.cost = Cost::FREE;
                }
            },
        );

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
            self.try_change(
                ["register-tiling", "Compute more outputs in each thread", &text],
                is_shared_load,
                &|_, _, demand| thin(demand, 0.25),
            );
        }

        let text = "An array that is indexed by a value which the compiler cannot know lies in local memory, not in \
                    registers. Give its loops constant bounds, and unroll them.";
        let is_local: Applies = &|it, counts, _| {
            !launch.kernel.locals.is_empty() && it.bytes() > 0 && counts.sectors + counts.shared_accesses == 0
        };
        self.try_change(
            ["local-memory", "Keep small arrays in registers", text],
            is_local,
            &|_, _, demand| {
                if demand.route == Some(Route::Local) {
                    demand.cost = Cost::FREE;
                }
            },
        );
        if launch.spilled_registers() > 0 {
            let text = format!(
                "An estimated {} do not fit, and go through local memory. Give each thread a smaller tile.",
                count(launch.spilled_registers(), "register")
            );
            self.try_change(
                ["spills", "Use fewer registers", &text],
                &|_, _, cost| cost.unit == Unit::Float,
                &|_, _, demand| demand.load_store_cycles = 0.0,
            );
        }
    }

    fn on_waiting(&mut self) {
        let launch = &self.profile.timed.model.launch;
        let is_barrier: Applies = &|it, _, _| it.op == Op::Barrier;
        let barriers = self.sum(is_barrier, |it| it.runs) / (launch.grid.count() * u64::from(launch.warps()));
        if barriers > 1 {
            let text = format!(
                "Each warp waits at {}. Within one warp, shuffles pass values with no barrier. Or do more work between barriers.",
                count(barriers, "barrier")
            );
            self.try_change(["barriers", "Wait at fewer barriers", &text], is_barrier, &|_, _, demand| {
                demand.cost = Cost::FREE
            });
        }

        let (code, global_loads) = (&launch.kernel.code, self.picked(&is_global_load));
        let mut loops = code
            .iter()
            .enumerate()
            .filter(|(_, it)| matches!(it.op, Op::Repeat(_)))
            .map(|(end, it)| it.target as usize..end);
        let goes_by_tiles = loops.any(|body| {
            global_loads[body.clone()].contains(&true) && code[body].iter().any(|it| it.op == Op::Barrier)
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
            let text = format!(
                "Only {} of the lanes take part in these instructions, and a warp takes as long for one lane as for all. \
                 Give the work to neighbouring threads, so that whole warps are busy or idle.",
                percent(
                    self.sum(is_divergent, |it| it.active_lanes),
                    WARP_SIZE as u64 * self.sum(is_divergent, |it| it.runs)
                )
            );
            self.try_change(
                ["divergence", "Keep a warp's lanes together", &text],
                is_divergent,
                &|step, _, demand| {
                    thin(demand, f64::from(step.active.count_ones()) / WARP_SIZE as f64);
                },
            );
        }
    }

    fn on_arithmetic(&mut self) {
        let simplify: Change = &|_, _, demand| {
            demand.cost = Cost { issue_cycles: 1.0, unit_cycles: 2.0, latency: 4.0, ..demand.cost };
        };
        let text = "These instructions work on doubles, for which the chip has fewer lanes. A literal such as `0.5` is a double, \
                    and makes the whole sum one: write `0.5f`.";
        self.try_change(
            ["float64", "Compute in float32", text],
            &|_, _, cost| cost.unit == Unit::Double,
            simplify,
        );
        let text = "A division, a remainder or an exact function takes many instructions. Multiply by a reciprocal, count in \
                    powers of two that the compiler knows, or use a fast form such as `__expf`.";
        self.try_change(
            ["slow-arithmetic", "Use cheaper arithmetic", text],
            &|it, _, cost| cost.slots >= 8 && cost.unit != Unit::Double && it.op.is_pure(),
            simplify,
        );
    }

    fn on_the_grid(&mut self) {
        let (timed, launch) = (&self.profile.timed, &self.profile.timed.model.launch);
        let (chip, occupancy, busy) = (launch.chip, launch.occupancy(), timed.timing.busy);
        let multiprocessors = u64::from(chip.multiprocessors);
        // The launch's time if its multiprocessors took only this share of theirs.
        let shortened = |share: f64| {
            chip.launch_cycles() + (busy.cycles * share).max(busy.dram).max(timed.timing.atomic_cycles)
        };

        let (threads, room) = (
            launch.grid.count() * launch.block.count(),
            multiprocessors * u64::from(ENOUGH_WARPS) * WARP_SIZE as u64,
        );
        let fill = launch.grid.count() as f64 / (launch.blocks_per_multiprocessor() * multiprocessors) as f64;
        if 2 * threads < room {
            let text = format!(
                "The launch has {} in {}. The {} has {multiprocessors} multiprocessors, and each needs about 1,000 threads to hide latency.",
                count(threads, "thread"),
                count(launch.grid.count(), "block"),
                chip.name
            );
            let busiest_unit = busy.units.into_iter().fold(busy.issue, f64::max) * fill / busy.cycles;
            self.give(
                ["small-grid", "Launch more threads", &text],
                shortened(busiest_unit.max(threads as f64 / room as f64)),
                &[],
            );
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
            self.give(
                ["occupancy", "Fit more warps on a multiprocessor", &text],
                timed.model.timing(what_if).cycles,
                &[],
            );
        }

        if self.profile.launches.len() > 1 && chip.launch_cycles() > busy.cycles {
            let text = "The launch itself takes longer than its blocks do. Join this kernel to the one before it, or give it more to do.";
            self.give(["launch-bound", "Launch fewer kernels", text], busy.cycles, &[]);
        }
    }
}
