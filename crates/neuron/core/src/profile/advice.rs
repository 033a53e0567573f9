//! Advice on making a kernel faster. Only steps on the critical path count, since no other would help.

use cyclelab_source::words::count;
use cyclelab_trace::Advice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::timeline::Timeline;
use super::{Totals, overlap};
use crate::chip::{BANK_COLUMNS, FLOAT32_COLUMN_CYCLES, FLOAT32_PASSES, MATMUL_CYCLES, MIN_CYCLES, RUN_NS};
use crate::program::{Memory, OpId, Operation, Program, Role, Site, View};
use crate::schedule::{Queue, Schedule, Step, StepId, Wait};
use crate::{DType, Engine, PARTITIONS};

/// Advice worth less than this share of the run is left out.
const MIN_SHARE: f64 = 0.02;
/// The most inputs that get advice on reloading, which takes a pass over the critical path for each.
const MAX_INPUTS: usize = 64;

/// A step on the critical path, and how much further it takes the path than the step before it.
struct Link<'a> {
    step: &'a Step,
    gain: f64,
    next: Option<&'a Step>,
}

/// What is worked out of a run once, for each kind of advice to use.
pub(super) struct Adviser<'a> {
    pub program: &'a Program,
    pub schedule: &'a Schedule,
    pub timeline: &'a Timeline,
    pub totals: &'a Totals,
    pub path: &'a [StepId],
}

/// A kind of advice: its code, its title, its explanation, and the nanoseconds that it would save of one link.
type Rule<'a> = (&'a str, &'a str, &'a str, &'a dyn Fn(&Link) -> f64);

fn when(is_so: bool, saving: f64) -> f64 {
    if is_so { saving } else { 0.0 }
}

impl Adviser<'_> {
    /// All of the advice that is worth giving, the most valuable first.
    pub fn all(&self) -> Vec<Advice> {
        let by_retiming =
            overlap::advise(self.program, self.schedule, self.timeline, self.path, self.least_saving());
        let mut found = [self.on_reloads(), self.on_links()].concat();
        found.retain(|advice| {
            advice.code != "no-overlap" || by_retiming.iter().all(|other| other.ticks < advice.ticks)
        });
        found.extend(by_retiming);
        found.sort_by_key(|advice| std::cmp::Reverse(advice.ticks));
        found
    }

    fn least_saving(&self) -> f64 {
        MIN_SHARE * self.schedule.nanoseconds
    }

    /// Adds up what a rule saves along the critical path, and gives its advice if that is enough.
    fn advise(&self, (code, title, explanation, saving): Rule) -> Option<Advice> {
        let Self { program, schedule, timeline, totals, path } = *self;
        let step_at = |at: usize| path.get(at).map(|&step| schedule.step(step));
        let (mut steps, mut total, mut by_origin) = (Vec::new(), 0.0, FxHashMap::<_, f64>::default());
        for (at, &id) in path.iter().enumerate() {
            let (step, before) = (schedule.step(id), at.checked_sub(1).and_then(step_at));
            let gain = step.done - before.map_or(schedule.target.launch().prologue, |before| before.done);
            let saved = saving(&Link { step, gain: gain.max(0.0), next: step_at(at + 1) });
            if saved > 0.0 {
                steps.push(id);
                total += saved;
                *by_origin.entry(program.origin(step.op)).or_default() += saved;
            }
        }
        // However much these steps gain, the engines that have no part in them still need their time.
        let is_spared = |engine: &Engine| {
            let engine = if *engine == Engine::Sync { Engine::Dma } else { *engine };
            steps.iter().all(|&step| schedule.step(step).cost.queue.engine() != engine)
        };
        let others = Engine::ALL.into_iter().filter(is_spared).map(|engine| totals.least[engine as usize]);
        let most = schedule.nanoseconds - schedule.target.launch_nanoseconds() - others.fold(0.0, f64::max);
        let saved = Some(most.min(total)).filter(|&saved| saved > self.least_saving())?;
        let (worst, _) =
            by_origin.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.index().cmp(&b.0.index())))?;
        let explanation =
            format!("{} on the critical path. {explanation}", count(steps.len(), "instruction"));
        Some(timeline.advice([code, title, &explanation], saved, &steps, program.source_map.places(worst)))
    }

    /// Advice for each input that is loaded more than twice over.
    fn on_reloads(&self) -> Vec<Advice> {
        let source = |step: &Step| {
            let loaded = (step.cost.queue == Queue::Loads).then(|| self.program.input(step.op));
            loaded.filter(|view| view.site.role == Role::Input)
        };
        let mut loaded = FxHashMap::<u32, u64>::default();
        for view in self.schedule.steps.iter().filter_map(source) {
            *loaded.entry(view.tensor).or_default() += u64::from(view.count());
        }
        let advise = |(tensor, site): (u32, &Site)| {
            let times =
                Some(*loaded.get(&tensor)? as f64 / f64::from(site.elements)).filter(|&it| it > 2.0)?;
            let name = &site.name;
            let explanation = format!(
                "`{name}` is loaded {times:.1} times over. Load a block once, and do all that needs it."
            );
            let saving = |it: &Link| {
                when(source(it.step).is_some_and(|view| view.tensor == tensor), it.gain * (1.0 - 1.0 / times))
            };
            self.advise(("reloaded", &format!("Keep more of {name} on the chip"), &explanation, &saving))
        };
        (0..).zip(self.program.inputs()).take(MAX_INPUTS).filter_map(advise).collect()
    }

    /// The advice that each link of the critical path is tested for.
    fn on_links(&self) -> Vec<Advice> {
        let Self { program, schedule, totals, .. } = *self;
        let least_transfers = program.inputs().count() + program.outputs.len();
        let has_spare_transfers = totals.counts[Engine::Dma as usize] > least_transfers as u64;
        let transposes = transposes_for_matmuls(program);
        let turned = FxHashSet::from_iter(transposes.iter().map(|&op| program.view(op, 0).tensor));
        let (transposes_title, why_transposes) = transposes_advice(program, &transposes);
        let mut last_writes = vec![0; program.tensors.len()];
        for op in program.op_ids() {
            program.results(op).for_each(|result| last_writes[result.tensor as usize] = op);
        }

        #[rustfmt::skip]
        let rules: [Rule; 12] = [
            ("small-transfers", "Make fewer, larger transfers",
             "Triggering these takes longer than moving their data.",
             &|&Link { step, gain, .. }| {
                when(has_spare_transfers && step.is_transfer(), (step.cost.busy - step.duration()).min(gain))
            }),
            ("short-runs", "Transfer longer contiguous runs",
             "Each run costs a fixed time, however short it is.",
             &|&Link { step: Step { cost, .. }, gain, .. }| {
                let further_runs = cost.partition_runs.saturating_sub(1);
                when(further_runs > 0, gain * f64::from(further_runs) * RUN_NS / cost.partition_ns)
            }),
            ("few-partitions", "Use all 128 partitions",
             "Partitions work side by side, so 128 take no longer than one.",
             &|&Link { step, gain, .. }| {
                let used = program.views(step.op).map(|view| view.partitions()).max().unwrap_or(1);
                let unused = PARTITIONS.saturating_sub(used);
                when(step.spill.is_none(), gain * f64::from(unused) / f64::from(PARTITIONS))
            }),
            ("transposes", transposes_title, why_transposes,
             &|&Link { step, gain, .. }| {
                // The copy that takes a transposed tile out of PSUM would go with the transpose.
                let is_part = match program.form(step.op).operation {
                    Operation::Transpose(_) => transposes.binary_search(&step.op).is_ok(),
                    Operation::Copy(_) => turned.contains(&program.input(step.op).tensor),
                    _ => false,
                };
                when(is_part && step.spill.is_none(), gain)
            }),
            ("narrow-matmuls", "Give each matmul more columns",
             "Each pays to load its stationary tile, and can take up to 512 columns.",
             &|it| self.saving_of_full_columns(it.step)),
            ("short-instructions", "Work on wider tiles",
             "An instruction takes at least 32 cycles, however few elements it has, and its result at least 64.",
             &|&Link { step, gain, .. }| {
                let width = program.views(step.op).map(|view| view.width()).max().unwrap_or(1);
                let wasted = (1.0 - f64::from(width) / schedule.busy_cycles(step)).max(0.0);
                let is_elementwise = matches!(step.cost.queue, Queue::Vector | Queue::Scalar);
                when(is_elementwise && width < MIN_CYCLES, gain * wasted)
            }),
            ("copies", "Use slices in place of copies",
             "A slice of a tile is free as an operand, even a strided one.",
             &|&Link { step, gain, .. }| {
                when(step.spill.is_none() && is_needless_copy(program, step.op, &last_writes), gain)
            }),
            ("strides", "Keep the innermost axis contiguous",
             "A stride of more than 16 bytes halves an engine's speed.",
             &|it| when(it.step.cost.is_strided, it.step.cost.busy / 2.0)),
            ("spills", "Keep less in SBUF at once",
             "These move tiles to HBM and back, because SBUF is full.",
             &|it| when(it.step.cost.queue.is_for_spills(), it.gain)),
            ("psum-spills", "Keep fewer sums in PSUM at once",
             "These copy tiles to SBUF and back, because all eight banks are in use.",
             &|it| when(it.step.spill.is_some() && !it.step.is_transfer(), it.gain)),
            ("throttled", "Keep the Tensor engine busy",
             "After an idle spell of 1.5 µs, it runs at half its rate for 3 µs.",
             &|&Link { step, .. }| {
                when(step.cost.queue == Queue::Tensor, (step.duration() - step.cost.busy).floor())
            }),
            ("no-overlap", "Overlap transfers with compute",
             "An engine waits for each of these. With smaller tiles, one can move while another is worked on.",
             &|&Link { step, gain, next }| {
                let is_awaited = next.is_some_and(|next| {
                    matches!(next.wait, Wait::Data(_)) && next.is_transfer() != step.is_transfer()
                });
                let is_held_up = matches!(step.wait, Wait::Reuse(_));
                when(is_awaited && (is_held_up || !step.is_transfer()), gain)
            }),
        ];
        rules.into_iter().filter_map(|rule| self.advise(rule)).collect()
    }

    /// The nanoseconds that a matmul would save if it shared its fixed cycles among a whole bank's columns.
    fn saving_of_full_columns(&self, step: &Step) -> f64 {
        let program = self.program;
        if step.cost.queue != Queue::Tensor
            || !matches!(program.form(step.op).operation, Operation::Matmul(_))
        {
            return 0.0;
        }
        let (rows, columns) = program.view(step.op, 0).size();
        let (passes, fixed) = match program.input(step.op).dtype {
            DType::Float32 => (FLOAT32_PASSES, FLOAT32_COLUMN_CYCLES * rows),
            _ => (1, MATMUL_CYCLES),
        };
        let at_best = f64::from(columns) * (f64::from(passes) + f64::from(fixed) / f64::from(BANK_COLUMNS));
        step.cost.busy - at_best / self.schedule.target.chip.tensor_ghz
    }
}

/// The transposes whose results reach a matmul, directly or through copies, in order.
fn transposes_for_matmuls(program: &Program) -> Vec<OpId> {
    let (mut feeds_matmul, mut transposes) = (vec![false; program.tensors.len()], Vec::new());
    for op in program.op_ids().rev() {
        let is_wanted = program.results(op).any(|result| feeds_matmul[result.tensor as usize]);
        match program.form(op).operation {
            Operation::Transpose(_) if is_wanted => transposes.push(op),
            Operation::Copy(_) if is_wanted => feeds_matmul[program.input(op).tensor as usize] = true,
            Operation::Matmul(_) => {
                program.sources(op).for_each(|source| feeds_matmul[source.tensor as usize] = true);
            }
            _ => {}
        }
    }
    transposes.reverse();
    transposes
}

/// The title and the explanation for a kernel's transposes, by why most of them are there.
fn transposes_advice(program: &Program, transposes: &[OpId]) -> (&'static str, &'static str) {
    let is_matmul = |op: &OpId| matches!(program.form(*op).operation, Operation::Matmul(_));
    let matmul_calls = FxHashSet::from_iter(program.op_ids().filter(is_matmul).map(|op| program.origin(op)));
    let mut turned = FxHashSet::default();
    let (all, mut implicit, mut repeated) = (transposes.len(), 0, 0);
    for &op in transposes {
        let source = program.input(op);
        implicit += usize::from(matmul_calls.contains(&program.origin(op)));
        repeated += usize::from(!turned.insert((source.tensor, source.offset)));
    }
    if 2 * implicit > all {
        (
            "Give the matmul its left operand transposed",
            "Without `transpose_x=True`, a matmul of (M, K) by (K, N) transposes on every call.",
        )
    } else if 2 * repeated > all {
        (
            "Transpose once, outside the loop",
            "Most of these turn a part of a tile that was turned before. If its values are the same, keep the result.",
        )
    } else {
        (
            "Transpose less",
            "Load or compute each tile in the layout that its matmul needs. Swapping a matmul's operands transposes its result.",
        )
    }
}

/// Whether an op copies a tile within SBUF to a new one, with no cast, mask, broadcast or change of partitions,
/// and neither is written again, so that its readers could read the source. `last_writes` has an op for each tensor.
fn is_needless_copy(program: &Program, op: OpId, last_writes: &[OpId]) -> bool {
    if !matches!(program.form(op).operation, Operation::Copy(_)) {
        return false;
    }
    let (target, source) = (program.view(op, 0), program.input(op));
    let is_settled = |view: View| {
        view.site.memory == Memory::Sbuf
            && view.dtype == program.form(op).dtype
            && last_writes[view.tensor as usize] <= op
    };
    is_settled(target)
        && is_settled(source)
        && target.is_whole()
        && target.site.address.is_none()
        && source.site.role != Role::Accumulator
        && !source.is_indirect
        && source.first_partition() == 0
        && !source.pattern.is_stretched()
}
