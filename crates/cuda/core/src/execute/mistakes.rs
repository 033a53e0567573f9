//! Says what is wrong with an access, with its threads and both of its lines.

use cyclelab_cuda_lang::{Address, Atomic, Binary, Error, Space};
use cyclelab_source::words::{count, grouped};

use super::Executor;
use super::pattern::{Lanes, Route};
use super::races::{Apart, Conflict, Touch};
use super::warp::{Warp, lanes_of};
use crate::findings::{RACE, UNWRITTEN};
use crate::kernel::{Instruction, Op};
use crate::memory::outside;

fn verb(instruction: &Instruction) -> &'static str {
    match instruction.op {
        Op::Store(_) => "writes",
        Op::Atomic(..) => "atomically updates",
        _ => "reads",
    }
}

/// Whether two accesses that nothing orders are a usual way for threads to talk, and no mistake.
fn are_meant_to_meet(first: Op, second: Op, apart: Apart) -> bool {
    match (first, second) {
        (Op::Atomic(..), Op::Atomic(..)) => true,
        // Code often looks before it swaps, or before it takes a maximum. A sum is of no use until it is complete.
        (Op::Atomic(atomic, _), Op::Load(load)) | (Op::Load(load), Op::Atomic(atomic, _)) => {
            load.is_volatile || !matches!(atomic, Atomic::Combine(Binary::Add | Binary::Sub))
        }
        _ => {
            let is_volatile = |op: Op| op.access().is_some_and(|access| access.is_volatile);
            is_volatile(second) && (is_volatile(first) || apart == Apart::Lanes)
        }
    }
}

/// Writes the element of an array that an instruction reaches at `offset`, as `tile[33]`.
pub(crate) fn element(name: &str, instruction: &Instruction, offset: u32) -> String {
    let size = instruction.op.access().map_or(1, |access| access.scalar.size());
    format!("{name}[{}]", offset as i32 / size as i32)
}

impl Executor<'_> {
    /// What the kernel calls an allocation.
    pub(super) fn name_of(&self, allocation: u32) -> &str {
        let pointers =
            self.arguments.iter().filter(|argument| Address::of(argument.bits).allocation == allocation);
        let mut names =
            pointers.map(|argument| argument.name).chain([self.gpu.memory.get(allocation).name.as_str()]);
        names.find(|name| !name.is_empty()).unwrap_or("memory")
    }

    /// Names a thread of the block that is running.
    pub(super) fn who(&self, thread: u32) -> String {
        self.thread_in(thread, self.block)
    }

    fn thread_in(&self, thread: u32, block: u64) -> String {
        let launch = self.launch;
        format!("thread {} of block {}", launch.block.name_of(thread.into()), launch.grid.name_of(block))
    }

    /// The error for lanes whose pointer is into no memory that they may use.
    #[cold]
    pub(super) fn bad_pointer(&self, warp: &Warp, lanes: &Lanes) -> Box<Error> {
        let kernel = &self.launch.kernel;
        let who = self.who(warp.thread(lanes_of(lanes.mask).next().unwrap_or(0)));
        let error = |code, what: &str| {
            Error::new(code, format!("{who} {} {what}", verb(&kernel.code[warp.at])), kernel.site_of(warp.at))
        };
        let Some(allocation) = self.gpu.memory.allocations.get(lanes.allocation as usize) else {
            return error("out-of-bounds", "an address that is in no allocation")
                .hint("Its index is far out of range, or its pointer was never set.");
        };
        let name = self.name_of(lanes.allocation);
        match allocation.space {
            _ if lanes.allocation == 0 => {
                error("out-of-bounds", "through a null pointer").and(self.launch.site)
            }
            _ if allocation.is_freed => {
                error("out-of-bounds", &format!("`{name}`, which has been freed")).and(allocation.site)
            }
            Space::Host => error("wrong-side", &format!("`{name}`, which is in the host's memory"))
                .and(allocation.site.or(self.launch.site))
                .hint("A kernel needs memory from `cudaMalloc`, filled by `cudaMemcpy`."),
            _ => error("read-only", &format!("`{name}`, which a kernel can only read")).and(allocation.site),
        }
    }

    /// The error for a lane that is misaligned, or outside the `size` bytes of its allocation.
    #[cold]
    pub(super) fn bad_address(&self, warp: &Warp, lanes: &Lanes, lane: usize, size: u32) -> Box<Error> {
        let (instruction, site) = (&self.launch.kernel.code[warp.at], self.launch.kernel.site_of(warp.at));
        let (offset, bytes, name) =
            (lanes.offsets[lane], instruction.bytes(), self.name_of(lanes.allocation));
        let start = format!("{} {}", self.who(warp.thread(lane)), verb(instruction));
        let is_dynamic = self.dynamic_shared.contains(&lanes.allocation);
        let error = if offset.is_multiple_of(bytes) {
            let place = outside(&format!("`{name}`"), size as usize, offset as i32);
            let hint = if is_dynamic {
                "The third number between `<<<` and `>>>` is the size of dynamic shared memory, in bytes."
            } else {
                "Check the index, and that threads past the end do nothing."
            };
            let message = format!("{start} `{}`: {place}", element(name, instruction, offset));
            Error::new("out-of-bounds", message, site).hint(hint)
        } else {
            let message = format!(
                "{start} {} at byte {} of `{name}`, which is not a multiple of {bytes}",
                count(bytes, "byte"),
                offset as i32
            );
            Error::new("misaligned", message, site)
                .hint(format!("An access of {bytes} bytes must start at a multiple of {bytes}."))
        };
        error.and(if is_dynamic { self.launch.site } else { self.gpu.memory.get(lanes.allocation).site })
    }

    #[cold]
    pub(super) fn report_unwritten(&mut self, warp: &Warp, lanes: &Lanes, lane: usize, route: Route) {
        let (site, made) = (self.launch.kernel.site_of(warp.at), self.gpu.memory.get(lanes.allocation).site);
        let is_warning = !self.gpu.is_judged;
        // Blocks that were left out may be the ones that write it.
        if route == Route::Global && self.gpu.has_skipped_blocks
            || !self.gpu.findings.is_new(UNWRITTEN, is_warning, [site; 2])
        {
            return;
        }
        let name = self.name_of(lanes.allocation);
        let what = if route == Route::Local {
            format!("a part of `{name}`")
        } else {
            format!("`{}`", element(name, &self.launch.kernel.code[warp.at], lanes.offsets[lane]))
        };
        let message = format!("{} reads {what}, which nothing has written", self.who(warp.thread(lane)));
        let hint =
            "On a GPU it holds whatever was there before. Here that is 0, or what an earlier block left.";
        self.gpu.findings.add(Error::new(UNWRITTEN, message, site).and(made).hint(hint), is_warning);
    }

    /// Reports a conflict, if it is a race.
    pub(super) fn report_race(&mut self, conflict: Conflict, allocation: u32, route: Route) {
        let kernel = &*self.launch.kernel;
        let Conflict { earlier, now, apart, offset } = conflict;
        let [first, second] = [earlier, now].map(|touch| &kernel.code[touch.instruction()]);
        let is_one_store = earlier.instruction() == now.instruction() && matches!(first.op, Op::Store(_));
        if !is_one_store && are_meant_to_meet(first.op, second.op, apart) {
            return;
        }
        let is_warning = apart == Apart::Lanes && !is_one_store;
        let sites = [now, earlier].map(|touch| kernel.site_of(touch.instruction()));
        if !self.gpu.findings.is_new(RACE, is_warning, sites) {
            return;
        }
        let message = format!(
            "a race on {} memory: {} {} `{}` on line {}, and {} {} it on line {}",
            if route == Route::Shared { "shared" } else { "global" },
            self.who(now.thread()),
            verb(second),
            element(self.name_of(allocation), second, offset),
            grouped(sites[0].line),
            self.thread_in(earlier.thread(), self.block_of(earlier)),
            verb(first),
            grouped(sites[1].line),
        );
        let hint = match apart {
            _ if is_one_store => "Give each thread its own element, or use an atomic such as `atomicAdd`.",
            Apart::Lanes => {
                "The lanes of a warp need not run in step. Put `__syncwarp()` between the two accesses."
            }
            Apart::Warps => "Put `__syncthreads()` between the two accesses, or use an atomic.",
            Apart::Blocks => {
                "Blocks run in any order, and no barrier joins them. Use an atomic, or a second launch."
            }
        };
        self.gpu.findings.add(Error::new(RACE, message, sites[0]).and(sites[1]).hint(hint), is_warning);
    }

    fn block_of(&self, touch: Touch) -> u64 {
        self.block_starts[self.block_starts.partition_point(|&(time, _)| time <= touch.time) - 1].1
    }
}
