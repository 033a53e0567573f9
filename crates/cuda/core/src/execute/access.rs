//! Loads, stores and atomics: their bounds, their counts and their values.

use cyclelab_cuda_lang::{Address, Atomic, Fallible, Scalar, Space};

use super::Executor;
use super::pattern::{Lanes, Route};
use super::warp::{Mask, Warp, each_lane, lanes_of, mask_where};
use crate::kernel::{Access, FIRST_LOCAL, Instruction, Op};
use crate::memory::{PAGE_BYTES, Page};

/// The lanes of an access that changed memory, and those that read what nothing has written.
struct Moved {
    changed: Mask,
    unwritten: Mask,
}

impl Executor<'_> {
    pub(super) fn access(&mut self, warp: &mut Warp, instruction: &Instruction, access: Access) -> Fallible {
        let bases = &warp.wide[instruction.inputs[0].number()];
        let address = |lane: usize| Address::of(bases[lane].wrapping_add(access.offset));
        let allocations = each_lane(|lane| address(lane).allocation);
        let offsets = each_lane(|lane| address(lane).offset as u32);
        let mut rest = warp.active;
        // Nearly always, all lanes are in one allocation.
        while let Some(first) = lanes_of(rest).next() {
            let allocation = allocations[first];
            let mask = rest & mask_where(|lane| allocations[lane] == allocation);
            rest &= !mask;
            self.access_allocation(warp, instruction, access, Lanes { allocation, mask, offsets })?;
        }
        Ok(())
    }

    fn access_allocation(
        &mut self,
        warp: &mut Warp,
        instruction: &Instruction,
        access: Access,
        mut lanes: Lanes,
    ) -> Fallible {
        let (route, size) = self.resolve(warp, instruction, &mut lanes)?;
        let bytes = instruction.bytes();
        let is_bad = |offset: u32| (offset & (bytes - 1) != 0) | (offset >= size.saturating_sub(bytes - 1));
        if lanes.offsets.iter().fold(false, |any, &offset| any | is_bad(offset))
            && let Some(lane) = lanes_of(lanes.mask).find(|&lane| is_bad(lanes.offsets[lane]))
        {
            return Err(self.bad_address(warp, &lanes, lane, size));
        }
        let is_atomic = matches!(instruction.op, Op::Atomic(..));
        let pattern = lanes.pattern(route, bytes, is_atomic);
        self.counts[warp.at].add_access(pattern);
        self.gpu.work +=
            u64::from(2 + lanes.mask.count_ones() * bytes.div_ceil(8) / 3 + u32::from(pattern.sectors) / 2);
        self.recorder.add_access(warp, instruction, &lanes, pattern);
        if self.recorder.is_sampling() {
            self.gpu.work += u64::from(pattern.sectors) / 2;
        }
        if is_atomic && route == Route::Global {
            self.contention.add(&lanes, access.scalar, self.block);
            self.gpu.work += u64::from(lanes.mask.count_ones());
        } else if route == Route::Local {
            // Each thread's copy of the array follows the last thread's.
            let stride = size.next_multiple_of(16);
            lanes.offsets = each_lane(|lane| lanes.offsets[lane].wrapping_add(warp.thread(lane) * stride));
        }
        // Naming the usual size lets the loop over the lanes be compiled for it.
        let Moved { changed, mut unwritten } = match access.scalar.size() {
            4 if !is_atomic => self.move_values(warp, instruction, Scalar::U32, &lanes),
            _ => self.move_values(warp, instruction, access.scalar, &lanes),
        };
        self.gpu.memory.version += u64::from(changed != 0 && route == Route::Global);
        if self.is_checking
            && (route == Route::Shared || route == Route::Global && self.may_write(lanes.allocation))
        {
            unwritten |= self.watch(warp, instruction, route, &lanes, changed);
        }
        if let Some(lane) = lanes_of(unwritten).next() {
            self.report_unwritten(warp, &lanes, lane, route);
        }
        self.gpu.memory.check_limit(self.launch.site)
    }

    /// Finds the allocation that the lanes really reach, and gives its route and its size for one thread.
    fn resolve(&self, warp: &Warp, instruction: &Instruction, lanes: &mut Lanes) -> Fallible<(Route, u32)> {
        if let Some(index) = lanes.allocation.checked_sub(FIRST_LOCAL).map(|index| index as usize)
            && let Some(&allocation) = self.locals.get(index)
        {
            lanes.allocation = allocation;
            return Ok((Route::Local, self.launch.kernel.locals[index].size));
        }
        if self.dynamic_shared.contains(&lanes.allocation) {
            lanes.allocation = self.dynamic_shared[0];
        }
        let allocation = self.gpu.memory.allocations.get(lanes.allocation as usize).filter(|it| !it.is_freed);
        let route = allocation.and_then(|allocation| match allocation.space {
            Space::Device | Space::Managed => Some(Route::Global),
            Space::Shared => Some(Route::Shared),
            Space::Constant | Space::Literal => {
                matches!(instruction.op, Op::Load(_)).then_some(Route::Constant)
            }
            Space::Host => None,
        });
        route.zip(allocation.map(|it| it.words.size() as u32)).ok_or_else(|| self.bad_pointer(warp, lanes))
    }

    #[inline(always)]
    fn move_values(
        &mut self,
        warp: &mut Warp,
        instruction: &Instruction,
        scalar: Scalar,
        lanes: &Lanes,
    ) -> Moved {
        let (bytes, size) = (instruction.bytes() as usize, scalar.size() as usize);
        let memory = &mut self.gpu.memory;
        let allocation = &mut memory.allocations[lanes.allocation as usize];
        let needs_writing = !allocation.is_initialised && !matches!(instruction.op, Op::Store(_));
        let mut moved = Moved { changed: 0, unwritten: 0 };
        for lane in lanes_of(lanes.mask) {
            let offset = lanes.offsets[lane] as usize;
            let (page, at) = (allocation.words.page(offset, &mut memory.page_count), offset % PAGE_BYTES);
            if page.touch(at) {
                self.touched_pages.push((lanes.allocation, offset));
            }
            if needs_writing && !(page.is_written(at) && page.is_written(at + bytes - 1)) {
                moved.unwritten |= 1 << lane;
            }
            match instruction.op {
                Op::Store(_) => {
                    for (part, &input) in instruction.inputs[1..].iter().enumerate() {
                        moved.changed |=
                            Mask::from(put(page, at + part * size, scalar, warp.get(input, lane))) << lane;
                    }
                }
                Op::Atomic(atomic, _) => {
                    let old = scalar.held(page.read(at));
                    let new =
                        updated(atomic, scalar, old, |operand| warp.get(instruction.inputs[operand], lane));
                    warp.set(instruction.outputs[0], lane, old);
                    moved.changed |= Mask::from(put(page, at, scalar, new)) << lane;
                }
                _ => {
                    for (part, &output) in instruction.outputs.iter().enumerate() {
                        warp.set(output, lane, scalar.held(page.read(at + part * size)));
                    }
                }
            }
        }
        moved
    }
}

/// Writes a number, and says whether that changed anything.
#[inline(always)]
fn put(page: &mut Page, at: usize, scalar: Scalar, bits: u64) -> bool {
    let is_changed = scalar.held(page.read(at)) != scalar.held(bits) || !page.is_written(at);
    page.write(at, &bits.to_le_bytes()[..scalar.size() as usize]);
    is_changed
}

/// What an atomic operation stores. `operand` gives its operands, counted from 1.
fn updated(atomic: Atomic, scalar: Scalar, old: u64, operand: impl Fn(usize) -> u64) -> u64 {
    match atomic {
        Atomic::Combine(op) => op.apply(scalar, old, operand(1)),
        Atomic::Exchange => operand(1),
        Atomic::CompareAndSwap if old == operand(1) => operand(2),
        Atomic::CompareAndSwap => old,
        Atomic::Increment if old >= operand(1) => 0,
        Atomic::Increment => old + 1,
    }
}
