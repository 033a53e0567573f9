//! Replays recorded warps on one multiprocessor, one instruction at a time.
//!
//! Each of four schedulers issues from whichever of its warps is ready first. An access then queues for the
//! load/store unit, and for this multiprocessor's share of L2 and of DRAM.

use crate::chip::{L1_LATENCY, SCHEDULERS};
use crate::costs::{Cost, Unit};
use crate::execute::{Route, Segment, Step};
use crate::kernel::{Instruction, Op};
use crate::launch::Launch;

/// The cycles from the end of an access's last wavefront to its value, in shared memory.
const SHARED_LATENCY: f64 = 22.0;
/// How many cycles of work may wait for the load/store unit, and for L2 or DRAM, before warps have to.
const LOAD_STORE_QUEUE: f64 = 32.0;
const MEMORY_QUEUE: f64 = 1200.0;
/// For how many cycles a multiprocessor can save up its share of L2 and of DRAM. Multiprocessors drift out of step,
/// so one that has been computing can then load in a burst.
const BURST: f64 = 1500.0;
/// The cycles from the last warp's coming to a barrier until they all go on.
const BARRIER_LATENCY: f64 = 16.0;
/// The cycles from one block's end until the next can start in its place.
const BLOCK_LATENCY: f64 = 150.0;

/// Why a warp is not issuing. The reasons are those of Nsight Compute.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Stall {
    #[default]
    Wait,
    LongScoreboard,
    ShortScoreboard,
    Barrier,
    Branch,
    MathPipe,
    MemoryQueue,
    NotSelected,
}

/// What one step asks of the hardware. Advice changes these, to see what a change to the kernel would gain.
#[derive(Clone, Copy)]
pub(crate) struct Demand {
    pub cost: Cost,
    /// Where it goes, if it is an access.
    pub route: Option<Route>,
    /// The cycles that it takes of the load/store unit, and of this multiprocessor's shares of L2 and DRAM.
    pub load_store_cycles: f64,
    pub l2_cycles: f64,
    pub dram_cycles: f64,
    /// The chance that it has to wait for DRAM.
    pub dram_chance: f64,
    /// Whether its value is there at once, though it still uses its bandwidth.
    pub is_prefetched: bool,
}

/// One instruction's issue, for the profiler.
pub(crate) struct Issue {
    pub warp: usize,
    /// Which of the recorded blocks it is in, and its step.
    pub block: usize,
    pub step: Step,
    /// When its warp could first have issued it, were it not for the stalls.
    pub earliest: f64,
    /// The stalls before it, each with the time at which it ended. The last ends at the issue.
    pub stalls: [(Stall, f64); 3],
    pub end: f64,
    /// When its result is there.
    pub done: f64,
    /// The earlier issues whose results it uses.
    pub producers: Vec<u32>,
}

/// How long a replay took, and for how many cycles each part was busy.
#[derive(Clone, Copy, Default)]
pub(crate) struct Replayed {
    pub cycles: f64,
    /// These two are the means over the schedulers.
    pub issue: f64,
    pub units: [f64; Unit::COUNT],
    pub l2: f64,
    pub dram: f64,
}

/// When a register's value is there, and what a warp that waits for it is said to wait for.
#[derive(Clone, Copy, Default)]
struct Pending {
    time: f64,
    stall: Stall,
    producer: Option<u32>,
}

#[derive(Clone, Default)]
struct WarpState {
    /// Its next step, and what that asks for.
    next: usize,
    demand: Option<Demand>,
    /// When it could go on after its last step, and when its operands are there too.
    free: f64,
    ready: Pending,
    is_at_barrier: bool,
    /// The batch of loads that it is in, and when it started the first of them.
    batch: Option<(u32, f64)>,
    registers: Vec<Pending>,
}

impl WarpState {
    /// How much earlier than `time` a compiler would have started an instruction, along with the rest of its batch.
    fn head_start(&mut self, instruction: &Instruction, time: f64) -> f64 {
        match (instruction.batch, self.batch) {
            (Some(batch), Some((open, started))) if batch == open => return time - started,
            (Some(batch), _) => self.batch = Some((batch, time)),
            (None, _) if matches!(instruction.op, Op::Repeat(_)) => self.batch = None,
            (None, _) => {}
        }
        0.0
    }
}

/// Room for one block.
#[derive(Clone, Default)]
struct Slot {
    /// Which of the recorded blocks is in it, and how many blocks started before that did.
    block: usize,
    age: usize,
    /// The warps that have steps left, and those of them that wait at a barrier.
    live: usize,
    waiting: usize,
}

#[derive(Clone, Copy, Default)]
struct Scheduler {
    free: f64,
    units: [f64; Unit::COUNT],
    last_warp: usize,
    /// A time before which it cannot issue.
    next: f64,
}

pub(super) struct Multiprocessor<'a, F> {
    launch: &'a Launch,
    recorded: &'a [&'a Segment],
    demand_of: F,
    /// The time that an access takes of this multiprocessor's own port to L2, over that of its share of L2.
    port_share: f64,
    log: Option<&'a mut Vec<Issue>>,
    warps: Vec<WarpState>,
    slots: Vec<Slot>,
    schedulers: [Scheduler; SCHEDULERS],
    /// How many blocks it is to run, and how many it has started.
    block_count: usize,
    started: usize,
    /// When each of these is next free.
    dispatcher: f64,
    load_store: f64,
    port: f64,
    l2: f64,
    dram: f64,
    /// The chances of waiting for DRAM that have added up since an access last did.
    dram_debt: f64,
    /// The share of its DRAM bandwidth that it has lately used, and the time at which that was so.
    dram_use: (f64, f64),
    busy: Replayed,
}

impl<'a, F: Fn(&Segment, Step) -> Demand> Multiprocessor<'a, F> {
    pub fn new(
        launch: &'a Launch,
        recorded: &'a [&'a Segment],
        resident: usize,
        port_share: f64,
        demand_of: F,
        log: Option<&'a mut Vec<Issue>>,
    ) -> Self {
        let registers =
            vec![Pending::default(); 2 * launch.kernel.register_counts.into_iter().max().unwrap_or(0)];
        let idle = WarpState { registers, ..WarpState::default() };
        Self {
            launch,
            recorded,
            demand_of,
            port_share,
            log,
            warps: vec![idle; resident * launch.warps() as usize],
            slots: vec![Slot::default(); resident],
            schedulers: Default::default(),
            block_count: 0,
            started: 0,
            dispatcher: 0.0,
            load_store: 0.0,
            port: 0.0,
            l2: 0.0,
            dram: 0.0,
            dram_debt: 0.5,
            dram_use: (0.0, 0.0),
            busy: Replayed::default(),
        }
    }

    /// Runs this many blocks, taking the recorded ones in turn.
    pub fn run(mut self, block_count: usize) -> Replayed {
        self.block_count = block_count;
        (0..self.slots.len()).for_each(|slot| self.start_block(slot, 0.0));
        loop {
            let scheduler = (1..SCHEDULERS).fold(0, |best, it| {
                if self.schedulers[it].next < self.schedulers[best].next { it } else { best }
            });
            if self.schedulers[scheduler].next == f64::INFINITY {
                break;
            }
            match self.pick(scheduler) {
                Some((warp, time)) if time <= self.schedulers[scheduler].next => self.issue(warp, time),
                picked => self.schedulers[scheduler].next = picked.map_or(f64::INFINITY, |(_, time)| time),
            }
        }
        self.busy.cycles = self.busy.cycles.max(self.port).max(self.load_store).max(self.l2).max(self.dram);
        self.busy
    }

    fn warps_of(&self, slot: usize) -> std::ops::Range<usize> {
        let count = self.launch.warps() as usize;
        slot * count..(slot + 1) * count
    }

    /// Starts the next block in a slot that is free at `time`, if any is left.
    fn start_block(&mut self, slot: usize, time: f64) {
        while self.slots[slot].live == 0 && self.started < self.block_count {
            // The whole chip starts about one block in each cycle.
            let start = time.max(self.dispatcher);
            self.dispatcher = start + f64::from(self.launch.chip.multiprocessors);
            self.busy.cycles = self.busy.cycles.max(start);
            self.slots[slot] =
                Slot { block: self.started % self.recorded.len(), age: self.started, live: 0, waiting: 0 };
            self.started += 1;
            for warp in self.warps_of(slot) {
                let state = &mut self.warps[warp];
                (state.next, state.free, state.batch) = (0, start, None);
                state.registers.fill(Pending::default());
                self.slots[slot].live +=
                    usize::from(self.advance(warp, Pending { time: start, ..Pending::default() }));
            }
        }
    }

    fn step_of(&self, warp: usize) -> Option<(usize, Step)> {
        let count = self.launch.warps() as usize;
        let block = self.slots[warp / count].block;
        Some((block, *self.recorded[block].warps[warp % count].get(self.warps[warp].next)?))
    }

    /// Takes a warp to its next step that costs anything, which cannot issue before `earliest`. It says whether
    /// there is one.
    fn advance(&mut self, warp: usize, earliest: Pending) -> bool {
        self.warps[warp].demand = None;
        while let Some((block, step)) = self.step_of(warp) {
            let Instruction { inputs, outputs, .. } = &self.launch.kernel.code[step.instruction as usize];
            let (demand, state) = ((self.demand_of)(self.recorded[block], step), &mut self.warps[warp]);
            let later = |a: Pending, b: Pending| if b.time > a.time { b } else { a };
            let operands =
                inputs.iter().map(|input| state.registers[input.index()]).fold(Pending::default(), later);
            if demand.cost.slots > 0 {
                (state.demand, state.ready) = (Some(demand), later(earliest, operands));
                let scheduler = &mut self.schedulers[warp % SCHEDULERS];
                scheduler.next = scheduler.next.min(state.ready.time).max(scheduler.free);
                return true;
            }
            outputs.iter().for_each(|output| state.registers[output.index()] = operands);
            state.next += 1;
        }
        false
    }

    /// When the unit that a step needs has room for it.
    #[inline]
    fn unit_free(&self, scheduler: usize, demand: &Demand) -> f64 {
        match demand.cost.unit {
            Unit::LoadStore if demand.l2_cycles > 0.0 => {
                (self.load_store - LOAD_STORE_QUEUE).max(self.l2.max(self.dram) - MEMORY_QUEUE)
            }
            Unit::LoadStore => self.load_store - LOAD_STORE_QUEUE,
            unit => self.schedulers[scheduler].units[unit as usize],
        }
    }

    /// The warp of a scheduler that can issue first, and when. A tie goes to the warp that issued last, and then to
    /// the oldest.
    fn pick(&self, scheduler: usize) -> Option<(usize, f64)> {
        let Scheduler { free, last_warp, .. } = self.schedulers[scheduler];
        let start = |warp: usize| {
            let state = self.warps.get(warp).filter(|state| !state.is_at_barrier)?;
            Some((warp, free.max(state.ready.time).max(self.unit_free(scheduler, state.demand.as_ref()?))))
        };
        if let Some(last) =
            start(last_warp).filter(|&(warp, time)| warp % SCHEDULERS == scheduler && time == free)
        {
            return Some(last);
        }
        let age = |warp: usize| self.slots[warp / self.launch.warps() as usize].age;
        let candidates = (scheduler..self.warps.len()).step_by(SCHEDULERS).filter_map(start);
        candidates.reduce(
            |best, it| if it.1 < best.1 || it.1 == best.1 && age(it.0) < age(best.0) { it } else { best },
        )
    }

    fn issue(&mut self, warp: usize, time: f64) {
        let (Some((block, step)), Some(demand)) = (self.step_of(warp), self.warps[warp].demand) else {
            return;
        };
        let (instruction, cost) = (&self.launch.kernel.code[step.instruction as usize], demand.cost);
        let (end, unit_free) = (time + cost.issue_cycles, self.unit_free(warp % SCHEDULERS, &demand));
        let head_start = self.warps[warp].head_start(instruction, time);
        let (done, stall) = self.result_of(&demand, time, head_start);
        let producer = self.log.as_mut().map(|log| {
            let state = &self.warps[warp];
            // A unit that was full until just now has been why the warp waited, whichever warps took its room.
            let can_fill = cost.unit == Unit::LoadStore || cost.unit_cycles > cost.issue_cycles;
            let unit_free = if can_fill && unit_free > time - 2.0 { time } else { 0.0 };
            let queue = if cost.unit == Unit::LoadStore { Stall::MemoryQueue } else { Stall::MathPipe };
            let stalls = [
                (state.ready.stall, state.ready.time),
                (queue, unit_free.max(state.ready.time)),
                (Stall::NotSelected, time),
            ];
            let operands = instruction.inputs.iter().map(|input| state.registers[input.index()]);
            let producers = operands.filter_map(|operand| operand.producer).collect();
            log.push(Issue { warp, block, step, earliest: state.free, stalls, end, done, producers });
            log.len() as u32 - 1
        });
        let scheduler = &mut self.schedulers[warp % SCHEDULERS];
        (scheduler.free, scheduler.next, scheduler.last_warp) = (end, end, warp);
        scheduler.units[cost.unit as usize] = time + cost.unit_cycles;
        self.busy.issue += cost.issue_cycles / SCHEDULERS as f64;
        self.busy.units[cost.unit as usize] += cost.unit_cycles / SCHEDULERS as f64;
        self.busy.cycles = self.busy.cycles.max(end);

        let state = &mut self.warps[warp];
        for output in instruction.outputs.iter() {
            state.registers[output.index()] = Pending { time: done, stall, producer };
        }
        (state.free, state.next) = (end, state.next + 1);
        let earliest = match instruction.op {
            Op::Repeat(_) => Pending { time: end.max(done), stall: Stall::Branch, producer: None },
            _ => Pending { time: end, ..Pending::default() },
        };
        let slot = warp / self.launch.warps() as usize;
        if !self.advance(warp, earliest) {
            self.slots[slot].live -= 1;
        } else if instruction.op == Op::Barrier {
            self.warps[warp].is_at_barrier = true;
            self.slots[slot].waiting += 1;
        }
        match self.slots[slot] {
            Slot { live: 0, .. } => self.start_block(slot, end + BLOCK_LATENCY),
            Slot { live, waiting, .. } if live == waiting => self.release(slot, end + BARRIER_LATENCY),
            _ => {}
        }
    }

    fn release(&mut self, slot: usize, time: f64) {
        self.slots[slot].waiting = 0;
        for warp in self.warps_of(slot) {
            if std::mem::take(&mut self.warps[warp].is_at_barrier) {
                self.advance(warp, Pending { time, stall: Stall::Barrier, producer: None });
            }
        }
    }

    /// Queues a step's use of memory, and gives when its result is there, with what waiting for that is called.
    fn result_of(&mut self, demand: &Demand, time: f64, head_start: f64) -> (f64, Stall) {
        if demand.load_store_cycles > 0.0 {
            self.load_store = self.load_store.max(time) + demand.load_store_cycles;
            self.busy.units[Unit::LoadStore as usize] += demand.load_store_cycles;
        }
        match (demand.cost.unit, demand.route) {
            (Unit::LoadStore, Some(Route::Global | Route::Local)) => {
                let fetched = self.fetch(demand, head_start);
                (if demand.is_prefetched { self.load_store } else { fetched }, Stall::LongScoreboard)
            }
            (Unit::LoadStore, _) => (self.load_store.max(time) + SHARED_LATENCY, Stall::ShortScoreboard),
            (Unit::Special, _) => (time + demand.cost.latency, Stall::ShortScoreboard),
            _ => (time + demand.cost.latency, Stall::Wait),
        }
    }

    /// When the value of a global access is there, once it has left the load/store unit. A head start hides
    /// latency, but makes no queue shorter.
    fn fetch(&mut self, demand: &Demand, head_start: f64) -> f64 {
        let [l2_latency, dram_latency] = self.launch.chip.latencies.map(f64::from);
        if demand.l2_cycles == 0.0 {
            return self.load_store + (L1_LATENCY - head_start).max(0.0);
        }
        self.port = self.port.max(self.load_store) + demand.l2_cycles * self.port_share;
        self.l2 = self.l2.max(self.load_store - BURST) + demand.l2_cycles;
        self.dram = self.dram.max(self.load_store - BURST) + demand.dram_cycles;
        self.busy.l2 += demand.l2_cycles;
        self.busy.dram += demand.dram_cycles;
        let kept = (1.0 - (self.load_store - self.dram_use.1) / BURST).max(0.0);
        self.dram_use = (self.dram_use.0 * kept + demand.dram_cycles / BURST, self.load_store);
        self.dram_debt += demand.dram_chance;
        if self.dram_debt < 1.0 {
            return self.port.max(self.l2) + (l2_latency - head_start).max(0.0);
        }
        self.dram_debt -= 1.0;
        // Requests queue inside DRAM well before it is full, up to doubling its latency.
        let queueing = dram_latency * self.dram_use.0.min(1.0) * self.dram_use.0.min(1.0);
        let (sent, queued) = (self.port.max(self.l2), self.dram);
        ((sent + queueing).max(queued) + dram_latency - head_start).max(sent).max(queued)
    }
}
