//! The modelled time of a program: what the compiler would make of it, and when each step would run.
//!
//! 1. `rotation` decides how many copies of each tile there are to take turns.
//! 2. `allocate` gives each tile its bytes, in program order, and spills when they run out.
//! 3. `cost` picks each operation's engine, and says how long it keeps it busy. `loop_rewrites` makes some cheaper.
//! 4. `dependences` orders the steps that touch the same bytes.
//! 5. `simulate` runs the engines' queues against one another.
//!
//! [`crate::check_schedule`] checks the result, and shares none of this code.

mod allocate;
mod caveats;
mod cost;
mod coverage;
mod dependences;
mod free_list;
mod graph;
mod loop_rewrites;
mod pool;
mod rotation;
mod simulate;
#[cfg(test)]
mod tests;
mod transfer;

use std::ops::Range;

pub(crate) use allocate::{Residency, ResidencyId};
use cyclelab_source::Diagnostic;
use cyclelab_source::words::{count, grouped, megabytes};

use self::allocate::{Allocator, Spill};
use self::cost::{Cost, Costs};
use self::coverage::Coverage;
use self::dependences::{Access, Dependences};
use self::graph::Graph;
use self::loop_rewrites::Rewrite;
pub(crate) use self::simulate::{Rules, Share};
use crate::lifetimes::{Lifetimes, NEVER};
use crate::lint::lint_with;
use crate::program::instructions::Unit;
use crate::program::{Memory, OpId, Program, Site, View};
use crate::{Engine, Target};

/// The limit on the dependences of all steps and the pieces of their tiles, together. A kernel of the most
/// operations has a few of each for every operation.
const MAX_WORK: usize = 1 << 26;

pub(crate) type StepId = u32;

/// The modelled run of a program: where each tile lies, and when each instruction and transfer runs.
pub struct Schedule {
    /// The hardware that the run is modelled for.
    pub target: Target,
    /// The modelled time of the whole kernel, with the launch's fixed time before and after it.
    pub nanoseconds: f64,
    /// How many cores the kernel runs on.
    pub cores: usize,
    /// Every instruction and transfer, spills included, in program order.
    pub(crate) steps: Vec<Step>,
    pub(crate) residencies: Vec<Residency>,
    /// For each operand of the program, the residency of its tile, or `NEVER` if it is not on the chip.
    pub(crate) residency_ids: Vec<ResidencyId>,
    pub(crate) graph: Graph,
    /// For each site, how many of its tiles there is room for at once.
    pub(crate) copies: Vec<u32>,
    lifetimes: Lifetimes,
}

/// One instruction or transfer of a schedule. Its times are modelled, in nanoseconds from the launch.
#[derive(Clone, Default)]
pub(crate) struct Step {
    /// The op that the step carries out. For a spill, it is the op that made the spill necessary.
    pub op: OpId,
    pub spill: Option<ResidencyId>,
    /// Whether it is a spill that takes its tile away, and not one that brings it back.
    pub is_save: bool,
    pub cost: Cost,
    /// Whether it stores among bytes that an earlier store wrote, so that its data must not overtake.
    overlaps_store: bool,
    /// When the step is issued. For a transfer, that is its trigger.
    pub start: f64,
    /// When the engine is at work, or for a transfer, when the data is moving.
    pub work: Range<f64>,
    /// When other steps may use its result.
    pub done: f64,
    pub wait: Wait,
    /// The transfer that its data had to queue behind.
    pub behind: Option<StepId>,
}

/// The last thing that a step waited for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Default)]
pub(crate) enum Wait {
    #[default]
    Launch,
    /// It waited for the step before it in its queue.
    Queue(StepId),
    Data(StepId),
    /// It waited for a step that still needed the bytes that it writes.
    Reuse(StepId),
    /// It waited for a step of another queue, which held a memory port or the descriptor generator.
    Lock(StepId),
}

/// A line of steps on one core: each compute engine has one, and transfers have four.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Queue {
    #[default]
    Loads,
    Stores,
    Reloads,
    Saves,
    Tensor,
    Vector,
    Scalar,
    GpSimd,
}

impl Queue {
    pub const ALL: [Self; 8] = [
        Self::Loads,
        Self::Stores,
        Self::Reloads,
        Self::Saves,
        Self::Tensor,
        Self::Vector,
        Self::Scalar,
        Self::GpSimd,
    ];

    pub fn engine(self) -> Engine {
        match self {
            Self::Tensor => Engine::Tensor,
            Self::Vector => Engine::Vector,
            Self::Scalar => Engine::Scalar,
            Self::GpSimd => Engine::GpSimd,
            Self::Loads | Self::Stores | Self::Reloads | Self::Saves => Engine::Dma,
        }
    }

    /// The queue's name, as Neuron Explorer shows it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Loads => "qSyncIO0",
            Self::Stores => "qGpSimdIO0",
            Self::Reloads => "qSyncSpillReload0",
            Self::Saves => "qGpSimdSpillSave0",
            Self::Tensor => "TensorE",
            Self::Vector => "VectorE",
            Self::Scalar => "ScalarE",
            Self::GpSimd => "GpSimdE",
        }
    }

    pub fn is_for_spills(self) -> bool {
        matches!(self, Self::Saves | Self::Reloads)
    }
}

impl Wait {
    pub fn step(self) -> Option<StepId> {
        match self {
            Self::Launch => None,
            Self::Queue(step) | Self::Data(step) | Self::Reuse(step) | Self::Lock(step) => Some(step),
        }
    }
}

impl Step {
    /// How long its engine is at work, or its data is moving.
    pub fn duration(&self) -> f64 {
        self.work.end - self.work.start
    }

    /// When a transfer is being triggered.
    pub fn trigger(&self) -> Range<f64> {
        self.start..self.start + self.cost.busy
    }

    /// Whether the compiler has moved its op out of a loop, so that nothing runs here.
    pub fn is_hoisted(&self) -> bool {
        self.cost.is_free()
    }

    pub fn is_transfer(&self) -> bool {
        self.cost.queue.engine() == Engine::Dma
    }
}

impl Schedule {
    /// Allocates a program's tiles and models its run on `target`. No values are computed.
    ///
    /// Fails if the chip lacks an instruction, if tiles overflow a memory in a way that spilling cannot mend, or if
    /// the program has too many dependences.
    pub fn new(program: &Program, target: Target) -> Result<Self, Box<Diagnostic>> {
        program.check_on(target.chip)?;
        let lifetimes = Lifetimes::new(program);
        let mut allocator = Allocator::new(program, &lifetimes, target)?;
        let mut costs = Costs::new(program, target);
        let mut coverage = Coverage::new(&lifetimes);
        let mut dependences = Dependences::new();
        let rewrites = loop_rewrites::find(program);
        let mut requested_order = program.order.iter().peekable();
        let mut steps = Vec::with_capacity(program.operation_count());
        let (mut views, mut accesses, mut pieces) = (Vec::<View>::new(), Vec::new(), 0);
        for op in program.op_ids() {
            let placed = allocator.place(op)?;
            for &Spill { residency, is_save } in &placed.spills {
                let tile = &allocator.residencies[residency as usize];
                let site = program.site(tile.tensor);
                let cost = costs.spill(site, is_save);
                steps.push(Step { op, spill: Some(residency), is_save, cost, ..Step::default() });
                accesses.clear();
                accesses.extend(Access::of_spill(tile, site, is_save));
                pieces += tile.extents.len();
                dependences.add(&accesses);
            }
            views.clear();
            views.extend(program.views(op));
            let tiles = views.iter().filter_map(|view| allocator.residency_of(view));
            pieces += tiles.map(|tile| tile.extents.len()).sum::<usize>();
            if pieces + dependences.graph.size() > MAX_WORK {
                let limit = grouped(MAX_WORK);
                let message = format!(
                    "the kernel has over {limit} dependences and pieces of tiles, which is the limit"
                );
                return Err(program.error(op, "limit", message, "Work on fewer, larger tiles."));
            }
            if program.form(op).operation.unit() != Unit::Host {
                accesses.clear();
                // A tensor in HBM that is only read orders nothing.
                let ordering =
                    views.iter().filter(|view| view.site.is_on_chip() || program.is_written(view.tensor));
                for view in ordering {
                    let (life, tile) = (lifetimes.of(view), allocator.residency_of(view));
                    Access::of_view(view, life, tile, coverage.touch(view, op), &mut accesses);
                }
                let cost = match rewrites[op as usize] {
                    Rewrite::Hoisted => costs.hoisted(op),
                    rewrite => costs.of(op, &views, placed.is_through_hbm, rewrite == Rewrite::Merged),
                };
                while let Some(&(_, earlier)) = requested_order.next_if(|pair| pair.0 <= op) {
                    // An op's own step is its last, since its spills come before it.
                    let after = steps.partition_point(|step: &Step| step.op <= earlier);
                    after.checked_sub(1).into_iter().for_each(|step| dependences.wait_for(step as StepId));
                }
                steps.push(Step { op, cost, overlaps_store: dependences.add(&accesses), ..Step::default() });
            }
            allocator.finish(op);
        }
        let graph = dependences.graph;
        let nanoseconds = simulate::run(&mut steps, &graph, target, Rules::REAL, None);
        let (residencies, residency_ids, copies) = allocator.into_parts();
        let cores = program.core_count();
        Ok(Self { target, nanoseconds, cores, steps, residencies, residency_ids, graph, copies, lifetimes })
    }

    /// All that there is to warn of in the program that it was made from: its lints, its spills, and any weak part
    /// of the model that its time leans on.
    pub fn warnings(&self, program: &Program) -> Vec<Diagnostic> {
        let mut warnings = lint_with(program, &self.lifetimes);
        warnings.extend(self.spill_warnings(program).chain(self.caveats(program)));
        warnings
    }

    /// For SBUF and for PSUM, a warning at the first operation that spills a tile from it, with the totals.
    pub fn spill_warnings(&self, program: &Program) -> impl Iterator<Item = Diagnostic> {
        let warning = move |(from, to): (Memory, Memory)| {
            let saves = self.steps.iter().filter(|step| step.is_save);
            let tiles = saves.filter_map(|step| Some((step.op, program.site(self.spilled(step)?.tensor))));
            let saved = Vec::from_iter(tiles.filter(|(_, site)| site.memory == from));
            let &(op, Site { name, .. }) = saved.first()?;
            let bytes = megabytes(saved.iter().map(|(_, site)| site.bytes()).sum());
            let (from, to, spills) = (from.name(), to.name(), count(saved.len(), "tile"));
            let message =
                format!("{from} is full here, so `{name}` is spilled to {to}: {spills} and {bytes} in all");
            let hint = "Keep fewer tiles alive at once, or make them smaller.";
            Some(Diagnostic::warning("spill", message).hint(hint).at(program.places(op)))
        };
        [(Memory::Sbuf, Memory::Hbm), (Memory::Psum, Memory::Sbuf)].into_iter().filter_map(warning)
    }

    /// The kernel's modelled time under other rules, and with the steps in `free` costing nothing. Tiles and
    /// engines stay as they were chosen.
    pub(crate) fn retime(&self, rules: Rules, free: impl IntoIterator<Item = StepId>) -> f64 {
        let mut steps = self.steps.clone();
        free.into_iter().for_each(|step| steps[step as usize].cost.make_free());
        simulate::run(&mut steps, &self.graph, self.target, rules, None)
    }

    /// When each DMA engine works on each transfer. There are up to 16 for each, so a schedule does not keep them.
    pub(crate) fn transfer_shares(&self) -> Vec<Share> {
        let mut shares = Vec::new();
        simulate::run(&mut self.steps.clone(), &self.graph, self.target, Rules::REAL, Some(&mut shares));
        shares
    }

    pub(crate) fn step(&self, step: StepId) -> &Step {
        &self.steps[step as usize]
    }

    /// The place that a spill takes its tile from, or brings it to. Any other step has none.
    pub(crate) fn spilled(&self, step: &Step) -> Option<&Residency> {
        Some(&self.residencies[step.spill? as usize])
    }

    /// Where an operand's tile lies, if it is on the chip.
    pub(crate) fn residency_of(&self, view: &View) -> Option<&Residency> {
        self.residencies.get(self.residency_ids[view.operand] as usize)
    }

    /// How long a step keeps its compute engine busy, in cycles of that engine's clock.
    pub(crate) fn busy_cycles(&self, step: &Step) -> f64 {
        step.cost.busy * self.target.ghz(step.cost.queue.engine())
    }

    /// For each residency, the modelled time from the first write to it until its last use is done, and the step of
    /// that write.
    pub(crate) fn residency_times(&self, program: &Program) -> Vec<(Range<f64>, StepId)> {
        let mut times = vec![(f64::INFINITY..0.0, NEVER); self.residencies.len()];
        for (id, step) in (0..).zip(&self.steps) {
            let views = program.views(step.op).filter(|_| step.spill.is_none());
            for residency in views.map(|view| self.residency_ids[view.operand]).chain(step.spill) {
                if let Some((time, first_step)) = times.get_mut(residency as usize) {
                    *time = time.start.min(step.start)..time.end.max(step.done);
                    *first_step = id.min(*first_step);
                }
            }
        }
        times
    }

    /// The critical path: the steps that each waited for the one before, from the launch to the last to
    /// finish.
    pub(crate) fn critical_path(&self) -> Vec<StepId> {
        let last =
            (0..self.steps.len() as StepId).max_by(|&a, &b| self.step(a).done.total_cmp(&self.step(b).done));
        let before = |&step: &StepId| self.step(step).behind.or(self.step(step).wait.step());
        let mut path: Vec<_> = std::iter::successors(last, before).collect();
        path.reverse();
        path
    }
}
