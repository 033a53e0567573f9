//! Runs a launch's blocks by warps, for their values, their exact counts and their mistakes.
//!
//! Blocks run one at a time. Within one, the warps take turns: each runs to its next barrier, or to the end of a
//! turn of a loop.

mod access;
mod grid;
mod mistakes;
mod pattern;
mod races;
mod record;
mod tally;
mod together;
mod warp;

use std::array::from_fn;

use cyclelab_cuda_lang::{Address, Error, Fallible, Scalar, Site, Space};
use cyclelab_source::words::{grouped, megabytes};
use rustc_hash::FxHashMap;

use self::access::Conflict;
use self::grid::UsedAllocation;
pub(crate) use self::grid::{Execution, row_length};
pub(crate) use self::mistakes::element;
pub(crate) use self::pattern::{LINE_BYTES, Route};
use self::races::{Clock, MAX_WATCHED_SECTORS, Shadows};
use self::record::Recorder;
pub(crate) use self::record::{Footprint, RecordedAccess, RecordedBlock, Step, Stream};
use self::tally::Contention;
pub(crate) use self::tally::{Counts, Tally};
pub(crate) use self::warp::lanes_of;
use self::warp::{Status, Warp, mask_where};
use crate::Coverage;
use crate::findings::Findings;
use crate::kernel::{Instruction, Op, Provenance, Uniform};
use crate::launch::Launch;
use crate::memory::{Allocation, Contents, Memory, SECTOR_BYTES};
use crate::print::{self, Output};

/// The work up to which every block is run, and that at which a run is stopped. A unit of work is one simple
/// instruction of one warp, and others count by how long they take to simulate.
const FULL_WORK: u64 = 400_000_000;
const MAX_WORK: u64 = 600_000_000;
/// The code of the error that stops a run at a limit on its length.
pub(crate) const TOO_LONG: &str = "cycle-limit";

/// All that lasts from one launch to the next.
pub(crate) struct Gpu {
    pub memory: Memory,
    pub findings: Findings,
    pub output: Output,
    /// The work that simulating has taken so far.
    pub work: u64,
    pub is_judged: bool,
    /// Whether some launch's blocks were left out, so that the values in memory are not to be trusted.
    pub has_skipped_blocks: bool,
}

impl Gpu {
    pub fn check_work(&self, site: Site) -> Fallible {
        if self.work <= MAX_WORK {
            return Ok(());
        }
        let message =
            format!("the program is still running after the work of {} instructions", grouped(MAX_WORK));
        let hint =
            "Check that its loops end. If they do, share the work among more blocks, or make it smaller.";
        Err(Error::new(TOO_LONG, message, site).hint(hint))
    }
}

/// One argument of a kernel. Only a pointer has a name.
pub(crate) struct KernelArgument<'a> {
    pub name: &'a str,
    pub bits: u64,
}

pub(crate) struct Executor<'a> {
    launch: &'a Launch,
    arguments: &'a [KernelArgument<'a>],
    gpu: &'a mut Gpu,
    warps: Vec<Warp>,
    /// The block that is running.
    block: u64,
    /// The allocation that holds each of the kernel's local arrays, for all threads of a block.
    locals: Vec<u32>,
    /// The allocations of the `extern __shared__` arrays, which all stand for the first.
    dynamic_shared: Vec<u32>,
    /// The allocations of global memory that the kernel may write. With `None` it may write any.
    written: Option<Vec<u32>>,
    /// A fence may order the accesses of different blocks, so a kernel that has one is not checked for those races.
    has_fence: bool,
    /// Whether races, and reads of unwritten shared memory, are being looked for.
    is_checking: bool,
    clock: Clock,
    /// When each block started, with its number.
    block_starts: Vec<(u32, u64)>,
    shadows: Shadows,
    conflicts: Vec<Conflict>,
    /// An allocation and an offset in each page that the launch has used.
    touched_pages: Vec<(u32, u32)>,
    /// The counts that the running block adds to, and the other set: one is the sample's, and one the rest's.
    tally: Tally,
    other_tally: Tally,
    contention: Contention,
    recorder: Option<Recorder>,
    /// The registers that the next `printf` takes, by the values that they had in each lane.
    print_arguments: Vec<(Scalar, [u64; 32])>,
}

impl<'a> Executor<'a> {
    /// `dynamic_shared` has the allocations of the kernel's `extern __shared__` arrays.
    pub fn new(
        launch: &'a Launch,
        arguments: &'a [KernelArgument],
        dynamic_shared: Vec<u32>,
        gpu: &'a mut Gpu,
    ) -> Self {
        let kernel = &launch.kernel;
        if let Some(&first) = dynamic_shared.first() {
            gpu.memory.replace(first, launch.dynamic_shared_bytes as usize, Contents::Zeros);
        }
        let locals = Vec::from_iter(kernel.locals.iter().map(|local| {
            let size = local.size.next_multiple_of(16) as usize * launch.block.count() as usize;
            gpu.memory.add(Allocation {
                is_initialised: false,
                ..Allocation::new(&local.name, local.site, Space::Host, size)
            })
        }));
        let written =
            arguments.iter().enumerate().filter(|&(at, _)| kernel.written.meets(Provenance::of_argument(at)));
        let written = written.map(|(_, argument)| Address::of(argument.bits).allocation);
        Self {
            launch,
            arguments,
            gpu,
            warps: (0..launch.warps() as usize).map(|number| new_warp(launch, arguments, number)).collect(),
            block: 0,
            locals,
            dynamic_shared,
            written: (!kernel.written.meets(Provenance::VARIABLES)).then(|| written.collect()),
            has_fence: kernel.code.iter().any(|instruction| instruction.op == Op::Fence),
            is_checking: true,
            clock: Clock::default(),
            block_starts: Vec::new(),
            shadows: Shadows::default(),
            conflicts: Vec::new(),
            touched_pages: Vec::new(),
            tally: Tally::new(kernel.code.len()),
            other_tally: Tally::new(kernel.code.len()),
            contention: Contention::default(),
            recorder: None,
            print_arguments: Vec::new(),
        }
    }

    fn may_write(&self, allocation: u32) -> bool {
        self.written.as_ref().is_none_or(|written| written.contains(&allocation))
    }

    /// Runs a block of the sample.
    fn run_recorded(&mut self, block: u64, coverage: Coverage) -> Fallible<RecordedBlock> {
        self.recorder = Some(Recorder::new(self.launch, block));
        std::mem::swap(&mut self.tally, &mut self.other_tally);
        self.run_rounds(block, coverage != Coverage::Sample)?;
        std::mem::swap(&mut self.tally, &mut self.other_tally);
        Ok(self.recorder.take().map(|recorder| recorder.finish(self.launch)).unwrap_or_default())
    }

    fn run_block(&mut self, block: u64) -> Fallible {
        self.run_rounds(block, true)
    }

    /// Runs a block to its end. Unless `checks_every_turn`, races are looked for only in the turns that are recorded.
    fn run_rounds(&mut self, block: u64, checks_every_turn: bool) -> Fallible {
        let (mut warps, load) = (std::mem::take(&mut self.warps), self.tally.load);
        let now = self.clock.now + 1;
        (self.block, self.is_checking) = (block, true);
        self.clock = Clock { now, block_start: now, last_barrier: now, ..Clock::default() };
        self.block_starts.push((now, block));
        self.gpu.work += 4 + warps.len() as u64;
        for warp in &mut warps {
            (warp.status, warp.at, warp.active, warp.returned) = (Status::Running, 0, warp.threads, 0);
        }
        loop {
            for warp in warps.iter_mut().filter(|warp| warp.status == Status::Running) {
                self.run_warp(warp)?;
            }
            let running = warps.iter().find(|warp| warp.status == Status::Running);
            self.gpu
                .check_work(running.map_or(self.launch.site, |warp| self.launch.kernel.site_of(warp.at)))?;
            if running.is_none() && !self.release_barrier(&mut warps) {
                break;
            }
            if let Some(recorder) = &mut self.recorder {
                recorder.end_round();
                self.is_checking = checks_every_turn || !recorder.block.is_cut_short;
            }
        }
        self.warps = warps;
        self.tally.blocks += 1;
        self.tally.heaviest_block = self.tally.heaviest_block.max(self.tally.load - load);
        Ok(())
    }

    /// Runs a warp to a barrier, to the end of a loop's turn, or to the end of the kernel.
    fn run_warp(&mut self, warp: &mut Warp) -> Fallible {
        let launch = self.launch;
        while let Some(instruction) = launch.kernel.code.get(warp.at) {
            match instruction.op {
                Op::End(label) => warp.active |= std::mem::take(&mut warp.waiting[label as usize].0),
                Op::Start(_) => {}
                _ => self.count(warp, instruction),
            }
            match instruction.op {
                Op::Start(_) | Op::End(_) | Op::Fence => {}
                Op::Repeat(_) => {
                    warp.at = instruction.target as usize;
                    return Ok(());
                }
                Op::Barrier => {
                    warp.status = Status::AtBarrier;
                    return Ok(());
                }
                Op::Leave { label, when } => self.leave(warp, instruction, label, when),
                Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => {
                    self.access(warp, instruction, access)?
                }
                Op::Shuffle(_) | Op::Vote(_) | Op::WarpBarrier => self.cooperate(warp, instruction),
                Op::PrintArgument(_) | Op::Print | Op::Fail => self.print(warp, instruction)?,
                Op::Coordinate(axis @ ..3) => {
                    warp.narrow[instruction.outputs[0].number()] = warp.coordinates[usize::from(axis)]
                }
                Op::Coordinate(axis) => warp.fill(
                    instruction.outputs[0],
                    launch.grid.coordinates(self.block)[usize::from(axis) - 3].into(),
                ),
                _ => {
                    if warp.compute(instruction) {
                        self.gpu.work += u64::from(warp.active.count_ones() / 3);
                    }
                }
            }
            warp.at = if warp.active == 0 { instruction.target as usize } else { warp.at + 1 };
        }
        warp.status = Status::Done;
        Ok(())
    }

    #[inline]
    fn count(&mut self, warp: &Warp, instruction: &Instruction) {
        let counts = &mut self.tally.counts[warp.at];
        counts.runs += 1;
        counts.active_lanes += u64::from(warp.active.count_ones());
        self.tally.load += u64::from(self.launch.costs[warp.at].slots);
        self.gpu.work += 1;
        // An access is recorded once it is known where its lanes fall.
        if let Some(recorder) = self.recorder.as_mut().filter(|_| instruction.op.access().is_none()) {
            recorder.add(warp);
        }
    }

    fn leave(&mut self, warp: &mut Warp, instruction: &Instruction, label: u32, when: Option<bool>) {
        let leaving = match when {
            None => warp.active,
            Some(true) => warp.lanes_where(instruction.inputs[0]),
            Some(false) => warp.active & !warp.lanes_where(instruction.inputs[0]),
        };
        if leaving == 0 {
            return;
        }
        self.tally.counts[warp.at].divergent_branches += u64::from(leaving != warp.active);
        let waiting = &mut warp.waiting[label as usize];
        *waiting = (waiting.0 | leaving, warp.at);
        warp.last_left = warp.at;
        warp.active &= !leaving;
        if self.launch.kernel.exit_label == Some(label) {
            warp.returned |= leaving;
        }
    }

    /// Runs a part of a `printf`, or a failed `assert`.
    #[cold]
    fn print(&mut self, warp: &Warp, instruction: &Instruction) -> Fallible {
        let site = self.launch.kernel.site_of(warp.at);
        if let Op::PrintArgument(scalar) = instruction.op {
            self.print_arguments.push((scalar, from_fn(|lane| warp.get(instruction.inputs[0], lane))));
            return Ok(());
        }
        for lane in lanes_of(warp.active) {
            if instruction.op == Op::Fail {
                let condition =
                    self.gpu.memory.string(warp.get(instruction.inputs[0], lane)).unwrap_or_default();
                return Err(Error::new(
                    "assertion",
                    format!("`assert({condition})` fails in {}", self.who(warp.thread(lane))),
                    site,
                ));
            }
            let arguments =
                Vec::from_iter(self.print_arguments.iter().map(|(scalar, values)| (*scalar, values[lane])));
            let text = print::format(&arguments, |pointer| self.gpu.memory.string(pointer), site)?;
            self.gpu.output.add(&text);
            self.gpu.work += 64;
        }
        self.print_arguments.clear();
        Ok(())
    }

    fn finish(self, recorded: Vec<RecordedBlock>) -> Execution {
        let mut used = FxHashMap::<u32, UsedAllocation>::default();
        for &(number, _) in &self.touched_pages {
            let size = self.gpu.memory.get(number).words.size() as u64;
            used.entry(number).or_insert_with(|| UsedAllocation {
                name: self.name_of(number).to_owned(),
                size,
                touched_bytes: 0,
            });
        }
        let Self { launch, gpu, tally: mut all, other_tally: sample, .. } = self;
        for (number, offset) in self.touched_pages {
            let allocation = &mut gpu.memory.allocations[number as usize];
            let page = allocation.words.page(offset as usize, &mut gpu.memory.page_count);
            let sectors: u32 = std::mem::take(&mut page.touched).into_iter().map(u64::count_ones).sum();
            page.shadows.fill(0);
            if matches!(allocation.space, Space::Device | Space::Managed) {
                used.entry(number).and_modify(|used| used.touched_bytes += u64::from(sectors * SECTOR_BYTES));
            }
        }
        self.locals.into_iter().for_each(|local| gpu.memory.free(local));
        if self.shadows.has_overflowed && gpu.findings.is_new("unchecked-races", true, [launch.site; 2]) {
            let watched = megabytes(MAX_WATCHED_SECTORS as u64 * u64::from(SECTOR_BYTES));
            let message = format!("races are looked for only in the first {watched} that this launch uses");
            gpu.findings.add(Error::new("unchecked-races", message, launch.site), true);
        }
        all.add(&sample);
        gpu.has_skipped_blocks |= all.blocks < launch.grid.count();
        let contended_updates = self.contention.busiest(launch.grid.count() as f64 / all.blocks as f64);
        Execution { recorded, sample, all, contended_updates, used }
    }
}

fn new_warp(launch: &Launch, arguments: &[KernelArgument], number: usize) -> Warp {
    let kernel = &launch.kernel;
    let mut warp = Warp {
        number,
        status: Status::Done,
        at: 0,
        threads: 0,
        active: 0,
        returned: 0,
        waiting: vec![(0, 0); kernel.label_count],
        last_left: 0,
        synced_at: 0,
        coordinates: Default::default(),
        narrow: vec![[0; _]; kernel.register_counts[0]],
        wide: vec![[0; _]; kernel.register_counts[1]],
    };
    warp.threads = mask_where(|lane| u64::from(warp.thread(lane)) < launch.block.count());
    warp.coordinates =
        from_fn(|axis| from_fn(|lane| launch.block.coordinates(warp.thread(lane).into())[axis]));
    for &(register, uniform) in &kernel.uniforms {
        let bits = match uniform {
            Uniform::Constant(bits) => bits,
            Uniform::Argument(at) => arguments[at].bits,
            Uniform::Dimension(number) => {
                [launch.block, launch.grid][usize::from(number / 3)].0[usize::from(number % 3)].into()
            }
        };
        warp.fill(register, bits);
    }
    warp
}
