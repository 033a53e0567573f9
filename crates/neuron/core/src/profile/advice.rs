//! Advice on making a kernel faster. Only steps on the critical path count, since no other would help.

use cyclelab_source::words::count;
use cyclelab_trace::Advice;
use rustc_hash::{FxHashMap, FxHashSet};

use super::timeline::Timeline;
use super::{Totals, overlap};
use crate::chip::{BANK_COLUMNS, FLOAT32_MATMUL, MATMUL_CYCLES, MIN_CYCLES, RUN_NS};
use crate::program::{Memory, OpId, Operation, Program, Role};
use crate::schedule::{Queue, Schedule, Step, StepId, Wait};
use crate::{DType, Engine, PARTITIONS};

/// Advice worth less than this share of the run is left out.
pub(super) const MIN_SHARE: f64 = 0.02;
/// The most inputs that get advice on reloading, which takes a pass over the critical path for each.
const MAX_INPUTS: usize = 64;

/// A step on the critical path, and how much further it takes the path than the step before it.
struct Link<'a> {
    step: &'a Step,
    gain: f64,
    next: Option<&'a Step>,
}

pub(super) fn all(
    program: &Program,
    schedule: &Schedule,
    timeline: &Timeline,
    totals: &Totals,
    path: &[StepId],
) -> Vec<Advice> {
    let step_at = |at: usize| path.get(at).map(|&step| schedule.step(step));
    let link = |at: usize| {
        let (step, before) = (schedule.step(path[at]), at.checked_sub(1).and_then(step_at));
        let gain = step.done - before.map_or(schedule.target.launch().prologue, |before| before.done);
        Link { step, gain: gain.max(0.0), next: step_at(at + 1) }
    };
    let mut found = Vec::new();
    let mut advise = |code: &str, title: &str, explanation: &str, saving: &dyn Fn(&Link) -> f64| {
        let savings: Vec<_> =
            (0..path.len()).map(|at| (path[at], saving(&link(at)))).filter(|it| it.1 > 0.0).collect();
        let (total, mut by_origin) =
            (savings.iter().map(|it| it.1).sum::<f64>(), FxHashMap::<_, f64>::default());
        savings.iter().for_each(|&(step, saving)| {
            *by_origin.entry(program.origin(schedule.step(step).op)).or_default() += saving;
        });
        // However much these steps gain, the engines that have no part in them still need their time.
        let is_spared = |engine: &Engine| {
            let engine = if *engine == Engine::Sync { Engine::Dma } else { *engine };
            savings.iter().all(|&(step, _)| schedule.step(step).cost.queue.engine() != engine)
        };
        let others = Engine::ALL
            .into_iter()
            .filter(is_spared)
            .map(|engine| totals.least[engine as usize])
            .fold(0.0, f64::max);
        let total = total.min(schedule.nanoseconds - schedule.target.launch_nanoseconds() - others);
        let worst =
            by_origin.into_iter().max_by(|a, b| a.1.total_cmp(&b.1).then(a.0.index().cmp(&b.0.index())));
        let mut spans: Vec<_> = savings.iter().filter_map(|it| timeline.span_of(it.0)).collect();
        spans.sort_unstable();
        found.extend((total > MIN_SHARE * schedule.nanoseconds).then(|| Advice {
            teaser: None,
            code: code.to_owned(),
            title: title.to_owned(),
            explanation: format!(
                "{} on the critical path. {explanation}",
                count(savings.len(), "instruction")
            ),
            ticks: timeline.ticks(total).into(),
            place: worst.and_then(|(origin, _)| program.source_map.places(origin).into_iter().next()),
            stretches: timeline.trace.stretches(&spans),
            spans,
        }));
    };
    let operation = |step: &Step| &program.form(step.op).operation;
    let when = |is_so: bool, saving: f64| if is_so { saving } else { 0.0 };

    let mut loaded = FxHashMap::<u32, u64>::default();
    let source = |step: &Step| {
        (step.cost.queue == Queue::Loads)
            .then(|| program.input(step.op))
            .filter(|it| it.site.role == Role::Input)
    };
    schedule
        .steps
        .iter()
        .filter_map(source)
        .for_each(|view| *loaded.entry(view.tensor).or_default() += u64::from(view.count()));
    for (tensor, site) in (0..).zip(program.inputs()).take(MAX_INPUTS) {
        let times = loaded.get(&tensor).map_or(0.0, |&elements| elements as f64 / f64::from(site.elements));
        if times > 2.0 {
            let title = format!("Keep more of {} on the chip", site.name);
            let explanation = format!(
                "`{}` is loaded {times:.1} times over. Load a block once, and do all that needs it.",
                site.name
            );
            advise("reloaded", &title, &explanation, &|it| {
                when(source(it.step).is_some_and(|view| view.tensor == tensor), it.gain * (1.0 - 1.0 / times))
            });
        }
    }
    let least_transfers = program.inputs().count() + program.outputs.len();
    let has_spare_transfers = totals.counts[Engine::Dma as usize] > least_transfers as u64;
    advise(
        "small-transfers",
        "Make fewer, larger transfers",
        "Triggering these takes longer than moving their data.",
        &|it| {
            when(
                has_spare_transfers && it.step.is_transfer(),
                (it.step.cost.busy - (it.step.work.end - it.step.work.start)).min(it.gain),
            )
        },
    );
    advise(
        "short-runs",
        "Transfer longer contiguous runs",
        "Each run costs a fixed time, however short it is.",
        &|it| {
            let cost = &it.step.cost;
            when(
                cost.partition_runs > 1,
                it.gain * f64::from(cost.partition_runs.max(1) - 1) * RUN_NS / cost.partition_ns,
            )
        },
    );
    advise(
        "few-partitions",
        "Use all 128 partitions",
        "Partitions work side by side, so 128 take no longer than one.",
        &|it| {
            let used =
                program.views(it.step.op).map(|view| view.partitions()).max().unwrap_or(1).min(PARTITIONS);
            when(it.step.spill.is_none(), it.gain * f64::from(PARTITIONS - used) / f64::from(PARTITIONS))
        },
    );
    let transposes = transposes_for_matmuls(program);
    let turned = FxHashSet::from_iter(transposes.iter().map(|&op| program.view(op, 0).tensor));
    let (title, explanation) = transposes_advice(program, &transposes);
    advise("transposes", title, explanation, &|it| {
        // The copy that takes a transposed tile out of PSUM would go with the transpose.
        let is_part = match operation(it.step) {
            Operation::Transpose(_) => transposes.binary_search(&it.step.op).is_ok(),
            Operation::Copy(_) => turned.contains(&program.input(it.step.op).tensor),
            _ => false,
        };
        when(is_part && it.step.spill.is_none(), it.gain)
    });
    advise(
        "narrow-matmuls",
        "Give each matmul more columns",
        "Each pays to load its stationary tile, and can take up to 512 columns.",
        &|it| {
            if it.step.cost.queue != Queue::Tensor || !matches!(operation(it.step), Operation::Matmul(_)) {
                return 0.0;
            }
            let (sums, is_wide) =
                (program.view(it.step.op, 0), program.input(it.step.op).dtype == DType::Float32);
            let (passes, fixed) = if is_wide {
                (FLOAT32_MATMUL.0, FLOAT32_MATMUL.1 * sums.partitions())
            } else {
                (1, MATMUL_CYCLES)
            };
            let at_best =
                f64::from(sums.width()) * (f64::from(passes) + f64::from(fixed) / f64::from(BANK_COLUMNS));
            it.step.cost.busy - at_best / schedule.target.chip.tensor_ghz
        },
    );
    advise(
        "short-instructions",
        "Work on wider tiles",
        "An instruction takes at least 32 cycles, however few elements it has, and its result at least 64.",
        &|it| {
            let width = program.views(it.step.op).map(|view| view.width()).max().unwrap_or(1);
            let cycles = it.step.cost.busy * schedule.target.ghz(it.step.cost.queue.engine());
            let is_elementwise = matches!(it.step.cost.queue, Queue::Vector | Queue::Scalar);
            when(is_elementwise && width < MIN_CYCLES, it.gain * (1.0 - f64::from(width) / cycles).max(0.0))
        },
    );
    let mut last_writes = vec![0; program.tensors.len()];
    for op in program.op_ids() {
        program.results(op).for_each(|result| last_writes[result.tensor as usize] = op);
    }
    advise(
        "copies",
        "Use slices in place of copies",
        "A slice of a tile is free as an operand, even a strided one.",
        &|it| when(it.step.spill.is_none() && is_needless_copy(program, it.step.op, &last_writes), it.gain),
    );
    advise(
        "strides",
        "Keep the innermost axis contiguous",
        "A stride of more than 16 bytes halves an engine's speed.",
        &|it| when(it.step.cost.is_strided, it.step.cost.busy / 2.0),
    );
    advise(
        "spills",
        "Keep less in SBUF at once",
        "These move tiles to HBM and back, because SBUF is full.",
        &|it| when(matches!(it.step.cost.queue, Queue::Saves | Queue::Reloads), it.gain),
    );
    advise(
        "psum-spills",
        "Keep fewer sums in PSUM at once",
        "These copy tiles to SBUF and back, because all eight banks are in use.",
        &|it| when(it.step.spill.is_some() && !it.step.is_transfer(), it.gain),
    );
    advise(
        "throttled",
        "Keep the Tensor engine busy",
        "After an idle spell of 1.5 µs, it runs at half its rate for 3 µs.",
        &|it| {
            when(
                it.step.cost.queue == Queue::Tensor,
                (it.step.work.end - it.step.work.start - it.step.cost.busy).floor(),
            )
        },
    );
    advise(
        "no-overlap",
        "Overlap transfers with compute",
        "An engine waits for each of these. With smaller tiles, one can move while another is worked on.",
        &|it| {
            let is_awaited = it.next.is_some_and(|next| {
                matches!(next.wait, Wait::Data(_)) && next.is_transfer() != it.step.is_transfer()
            });
            let is_held_up = matches!(it.step.wait, Wait::Reuse(_)) && it.step.is_transfer();
            when(is_awaited && (is_held_up || !it.step.is_transfer()), it.gain)
        },
    );
    let by_retiming = overlap::advise(program, schedule, timeline, path);
    found.retain(|advice| {
        advice.code != "no-overlap" || by_retiming.iter().all(|other| other.ticks < advice.ticks)
    });
    found.extend(by_retiming);
    found.sort_by_key(|advice| std::cmp::Reverse(advice.ticks));
    found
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
    [target, source]
        .iter()
        .all(|view| view.site.memory == Memory::Sbuf && view.dtype == program.form(op).dtype)
        && [target, source].iter().all(|view| last_writes[view.tensor as usize] <= op)
        && target.is_whole()
        && target.site.address.is_none()
        && source.site.role != Role::Accumulator
        && !source.is_indirect
        && source.first_partition() == 0
        && source
            .pattern
            .shape
            .iter()
            .zip(&source.pattern.strides)
            .all(|(&size, &stride)| size == 1 || stride != 0)
}
