//! Runs a launch's blocks by warps, for their values, their exact counts and their mistakes.

mod access;
mod block;
mod cache;
mod grid;
mod mistakes;
mod pattern;
mod phases;
mod races;
mod record;
mod segment;
mod tally;
mod together;
mod warp;

use std::array::from_fn;

use cyclelab_cuda_lang::{Address, Error, Fallible, Scalar, Site, Space};
use cyclelab_source::words::{grouped, megabytes};
use rustc_hash::FxHashMap;

pub use self::grid::Coverage;
use self::grid::UsedAllocation;
pub(crate) use self::grid::{Execution, row_length};
pub(crate) use self::mistakes::element;
pub(crate) use self::pattern::{LINE_BYTES, Route};
pub(crate) use self::phases::Amounts;
use self::races::{Clock, MAX_WATCHED_SECTORS, Shadows};
use self::record::Recorder;
pub(crate) use self::record::{Footprint, Stream};
pub(crate) use self::segment::{RecordedAccess, Segment, Step};
use self::tally::Contention;
pub(crate) use self::tally::Counts;
pub(crate) use self::warp::lanes_of;
use self::warp::{Warp, mask_where};
use crate::findings::Findings;
use crate::kernel::{Op, Provenance, Uniform};
use crate::launch::Launch;
use crate::memory::{Allocation, Contents, Memory, SECTOR_BYTES};
use crate::print::Output;

/// The work up to which every block is run, and that at which a run is stopped. A unit of work is one simple
/// instruction of one warp, and others count by how long they take to simulate.
const FULL_WORK: u64 = 300_000_000;
const MAX_WORK: u64 = 400_000_000;

/// All that lasts from one launch to the next.
#[derive(Default)]
pub(crate) struct Gpu {
    pub memory: Memory,
    pub shadows: Shadows,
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
        Err(Error::new(Error::TOO_LONG, message, site).hint(hint))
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
    /// An allocation and an offset in each page that the launch has used.
    touched_pages: Vec<(u32, usize)>,
    /// What each of the kernel's instructions has done.
    counts: Vec<Counts>,
    contention: Contention,
    recorder: Recorder<'a>,
    /// The arguments of the next `printf`, each with its value in every lane.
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
            touched_pages: Vec::new(),
            counts: vec![Counts::default(); kernel.code.len()],
            contention: Contention::default(),
            recorder: Recorder::new(launch),
            print_arguments: Vec::new(),
        }
    }

    fn may_write(&self, allocation: u32) -> bool {
        self.written.as_ref().is_none_or(|written| written.contains(&allocation))
    }

    fn finish(self) -> Execution {
        let mut used = FxHashMap::<u32, UsedAllocation>::default();
        for &(number, _) in &self.touched_pages {
            let size = self.gpu.memory.get(number).words.size() as u64;
            used.entry(number).or_insert_with(|| UsedAllocation {
                name: self.name_of(number).to_owned(),
                size,
                touched_bytes: 0,
            });
        }
        let Self { launch, gpu, counts, recorder, .. } = self;
        for (number, offset) in self.touched_pages {
            let allocation = &mut gpu.memory.allocations[number as usize];
            let page = allocation.words.page(offset, &mut gpu.memory.page_count);
            let sectors = page.end_launch();
            if matches!(allocation.space, Space::Device | Space::Managed) {
                used.entry(number).and_modify(|used| used.touched_bytes += u64::from(sectors * SECTOR_BYTES));
            }
        }
        self.locals.into_iter().for_each(|local| gpu.memory.free(local));
        if gpu.shadows.has_overflowed && gpu.findings.is_new("unchecked-races", true, [launch.site; 2]) {
            let watched = megabytes(MAX_WATCHED_SECTORS as u64 * u64::from(SECTOR_BYTES));
            let message = format!("races are looked for only in the first {watched} that this launch uses");
            gpu.findings.add(Error::new("unchecked-races", message, launch.site), true);
        }
        gpu.shadows.clear();
        let blocks_run = self.block_starts.len() as u64;
        gpu.has_skipped_blocks |= blocks_run < launch.grid.count();
        let contended_updates = self.contention.busiest(launch.grid.count() as f64 / blocks_run as f64);
        let Recorder { recorded, phases, missed_sectors, .. } = recorder;
        Execution { recorded, blocks_run, counts, phases, missed_sectors, contended_updates, used }
    }
}

fn new_warp(launch: &Launch, arguments: &[KernelArgument], number: usize) -> Warp {
    let kernel = &launch.kernel;
    let mut warp = Warp {
        number,
        waiting: vec![(0, 0); kernel.label_count],
        narrow: vec![[0; _]; kernel.register_counts[0]],
        wide: vec![[0; _]; kernel.register_counts[1]],
        ..Warp::default()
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
