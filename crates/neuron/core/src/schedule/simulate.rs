//! Simulates the engines' queues. The step that can start soonest goes next, so time never has to go back.

use std::ops::Range;

use super::cost::{Cost, LOCKS};
use super::graph::Graph;
use super::{Queue, Step, StepId, Wait};
use crate::chip::{
    DMA_ENGINES, IDLE_SPELL_NS, LOOK_AHEAD, MAX_CORES, MIN_CYCLES, RESULT_CYCLES, THROTTLED_NS,
    TRANSFER_RESULT_NS,
};

use crate::{Engine, Target};

/// A modelled time at which something becomes possible, and why not sooner.
type Moment = (f64, Wait);

fn later(first: Moment, second: Moment) -> Moment {
    if second.0 > first.0 { second } else { first }
}

/// The index of each lock whose bit is set.
fn each_lock(locks: u8) -> impl Iterator<Item = usize> {
    (0..LOCKS).filter(move |lock| locks >> lock & 1 == 1)
}

/// For each node, the nodes that wait for it. The lowest bit of each entry says whether it waits for data.
struct Waiters {
    starts: Vec<u32>,
    nodes: Vec<u32>,
}

struct Lane {
    /// The queue's steps that are not in the window yet.
    ahead: std::vec::IntoIter<StepId>,
    window: Vec<StepId>,
    free: Moment,
    /// The earliest start of any step in the window, and that step's index there.
    next: Option<(Moment, usize)>,
    is_outdated: bool,
}

struct Simulation<'a> {
    steps: &'a mut [Step],
    target: Target,
    waiters: Waiters,
    /// For each node, how many of those that it waits for have yet to start.
    unmet: Vec<u32>,
    /// For each node, when those that have started allow it to.
    ready: Vec<Moment>,
    /// A lane for each queue of each core.
    lanes: Vec<Lane>,
    locks: [[Moment; LOCKS]; MAX_CORES],
    /// For each DMA engine, when it is free, and the transfer that has it until then.
    dma_engines: [(f64, Option<StepId>); MAX_CORES * DMA_ENGINES],
    /// For each core, when its Tensor engine was last at work, and when it reaches its full rate.
    tensor_engines: [(f64, f64); MAX_CORES],
    /// When the last byte of any store so far arrives, and which store that is.
    last_store: (f64, Option<StepId>),
    shares: Option<&'a mut Vec<Share>>,
}

/// The rules that a simulation keeps. Relaxing one shows what it costs a kernel.
#[derive(Clone, Copy)]
pub(crate) struct Rules {
    /// How many of its next instructions a compute engine chooses from.
    pub look_ahead: usize,
    /// Whether a step waits for the earlier users of the bytes that it writes.
    pub waits_for_reuse: bool,
}

impl Rules {
    /// The rules of the modelled chip.
    pub const REAL: Self = Self { look_ahead: LOOK_AHEAD, waits_for_reuse: true };
}

/// One DMA engine's part in a transfer.
pub(crate) struct Share {
    pub step: StepId,
    pub engine: usize,
    pub time: Range<f64>,
}

/// Fills in each step's modelled times, and gives the whole kernel's, in nanoseconds. If there is a list of
/// `shares`, it fills that too.
pub(super) fn run(
    steps: &mut [Step],
    graph: &Graph,
    target: Target,
    rules: Rules,
    shares: Option<&mut Vec<Share>>,
) -> f64 {
    let (waiters, unmet) = invert(graph, steps.len(), rules);
    let launch = (target.launch().prologue, Wait::Launch);
    let mut queues = vec![Vec::new(); MAX_CORES * Queue::ALL.len()];
    (0..).zip(steps.iter()).for_each(|(id, step)| queues[step.cost.lane()].push(id));
    while queues.pop_if(|queue| queue.is_empty()).is_some() {}
    let lanes = Vec::from_iter(queues.into_iter().zip(Queue::ALL.iter().cycle()).map(|(own, queue)| {
        let mut ahead = own.into_iter();
        let window =
            ahead.by_ref().take(if queue.engine() == Engine::Dma { 1 } else { rules.look_ahead }).collect();
        Lane { ahead, window, free: launch, next: None, is_outdated: true }
    }));
    let (ready, dma_engines) = (vec![launch; unmet.len()], [(0.0, None); MAX_CORES * DMA_ENGINES]);
    let mut simulation = Simulation {
        steps,
        target,
        waiters,
        unmet,
        ready,
        lanes,
        locks: [[launch; LOCKS]; MAX_CORES],
        tensor_engines: [(0.0, 0.0); MAX_CORES],
        dma_engines,
        last_store: (0.0, None),
        shares,
    };
    let mut settled = Vec::new();
    while let Some((step, start)) = simulation.take_next() {
        simulation.start(step, start);
        simulation.release(step, &mut settled);
    }
    steps.iter().map(|step| step.done).fold(launch.0, f64::max) + target.launch().epilogue
}

fn invert(graph: &Graph, step_count: usize, rules: Rules) -> (Waiters, Vec<u32>) {
    let for_each_edge = |visit: &mut dyn FnMut(usize, usize, bool)| {
        for step in 0..step_count {
            for edge in
                graph.edges(step as StepId).iter().filter(|edge| edge.is_data || rules.waits_for_reuse)
            {
                visit(edge.from.index(step_count), step, edge.is_data);
            }
        }
        for (join, parts) in graph.joins.iter().enumerate() {
            parts.iter().for_each(|part| visit(part.index(step_count), step_count + join, true));
        }
    };
    let node_count = step_count + graph.joins.len();
    let (mut starts, mut unmet) = (vec![0; node_count + 1], vec![0; node_count]);
    for_each_edge(&mut |from, to, _| (starts[from], unmet[to]) = (starts[from] + 1, unmet[to] + 1));
    (0..node_count).for_each(|node| starts[node + 1] += starts[node]);
    let mut nodes = vec![0; starts[node_count] as usize];
    for_each_edge(&mut |from, to, is_data| {
        starts[from] -= 1;
        nodes[starts[from] as usize] = (to as u32) << 1 | u32::from(is_data);
    });
    (Waiters { starts, nodes }, unmet)
}

impl Simulation<'_> {
    fn take_next(&mut self) -> Option<(StepId, Moment)> {
        for lane in self.lanes.iter_mut().filter(|lane| lane.is_outdated) {
            (lane.next, lane.is_outdated) = (None, false);
            for (place, &step) in lane.window.iter().enumerate().filter(|it| self.unmet[*it.1 as usize] == 0)
            {
                let Cost { locks, core, keeps_order, .. } = self.steps[step as usize].cost;
                let is_ordered = |&earlier: &StepId| self.steps[earlier as usize].cost.keeps_order;
                if keeps_order && lane.window[..place].iter().any(is_ordered) {
                    continue;
                }
                let held = each_lock(locks).map(|lock| self.locks[usize::from(core)][lock]);
                let start = held.fold(later(lane.free, self.ready[step as usize]), later);
                if lane.next.is_none_or(|(best, _)| start.0 < best.0) {
                    lane.next = Some((start, place));
                }
                if start.0 <= lane.free.0 {
                    break;
                }
            }
        }
        let candidates = self.lanes.iter_mut().filter_map(|lane| Some((lane.next?, lane)));
        let ((start, place), lane) = candidates.min_by(|((a, i), first), ((b, j), second)| {
            a.0.total_cmp(&b.0).then(first.window[*i].cmp(&second.window[*j]))
        })?;
        let step = lane.window.remove(place);
        lane.window.extend(lane.ahead.next());
        lane.is_outdated = true;
        Some((step, start))
    }

    fn start(&mut self, id: StepId, (start, wait): Moment) {
        let step = &mut self.steps[id as usize];
        let (mut free, engine, core) =
            (start + step.cost.busy, step.cost.queue.engine(), usize::from(step.cost.core));
        if engine == Engine::Tensor && self.target.chip.is_throttled {
            let (last_work, full_rate) = &mut self.tensor_engines[core];
            if start - *last_work > IDLE_SPELL_NS {
                *full_rate = start + THROTTLED_NS;
            }
            // Until then, half of the time is lost.
            free += ((*full_rate - start) / 2.0).clamp(0.0, step.cost.busy);
            *last_work = free;
        }
        (step.start, step.wait) = (start, wait);
        self.lanes[step.cost.lane()].free = (free, Wait::Queue(id));
        for lock in each_lock(step.cost.locks) {
            self.locks[core][lock] = (free, Wait::Lock(id));
            self.lanes.iter_mut().for_each(|lane| lane.is_outdated |= lane.next.is_some());
        }
        if step.cost.is_free() {
            (step.work, step.done) = (start..start, start);
            return;
        } else if engine != Engine::Dma {
            let least = if matches!(engine, Engine::Vector | Engine::Scalar) { MIN_CYCLES } else { 0 };
            let ghz = self.target.ghz(engine);
            let end = free.max(start + f64::from(least) / ghz);
            (step.work, step.done) = (start..free, end + RESULT_CYCLES / ghz);
            return;
        }
        let arrival = start + step.cost.descriptors.launch().latency;
        step.work = f64::INFINITY..arrival;
        for (engine, nanoseconds) in step.cost.shares() {
            let own = self.dma_engines[engine];
            let (free, last) =
                if step.overlaps_store && self.last_store.0 > own.0 { self.last_store } else { own };
            let (first_byte, behind) = if free > arrival { (free, last) } else { (arrival, None) };
            let last_byte = first_byte + nanoseconds;
            if last_byte > step.work.end {
                (step.work.end, step.behind) = (last_byte, behind);
            }
            if first_byte < step.work.start {
                step.work.start = first_byte;
            }
            self.dma_engines[engine] = (last_byte, Some(id));
            if let Some(shares) = &mut self.shares {
                shares.push(Share { step: id, engine, time: first_byte..last_byte });
            }
        }
        step.done = step.work.end + TRANSFER_RESULT_NS;
        if step.cost.queue == Queue::Stores && step.work.end > self.last_store.0 {
            self.last_store = (step.work.end, Some(id));
        }
    }

    /// Tells the nodes that wait for a step when it will be done. `settled` is only room to work in.
    fn release(&mut self, id: StepId, settled: &mut Vec<(usize, f64, StepId)>) {
        let steps = &*self.steps;
        let is_tensor = |node: usize| steps.get(node).is_some_and(|step| step.cost.queue == Queue::Tensor);
        settled.push((id as usize, steps[id as usize].done, id));
        while let Some((node, done, cause)) = settled.pop() {
            let Waiters { starts, nodes } = &self.waiters;
            for &entry in &nodes[starts[node] as usize..starts[node + 1] as usize] {
                let waiter = entry as usize >> 1;
                let wait = if entry & 1 == 1 { Wait::Data(cause) } else { Wait::Reuse(cause) };
                // Matmuls into one bank keep their order, but follow one another with no pause.
                let time = if is_tensor(node) && is_tensor(waiter) { steps[node].work.end } else { done };
                self.ready[waiter] = later(self.ready[waiter], (time, wait));
                self.unmet[waiter] -= 1;
                match (self.unmet[waiter], steps.get(waiter), self.ready[waiter]) {
                    (0, Some(step), _) => self.lanes[step.cost.lane()].is_outdated = true,
                    (0, None, (time, wait)) => settled.push((waiter, time, wait.step().unwrap_or(cause))),
                    _ => {}
                }
            }
        }
    }
}
