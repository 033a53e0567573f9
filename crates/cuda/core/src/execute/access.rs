//! Loads, stores and atomics: their values, their counts, and what is noted for the checks.

use cyclelab_cuda_lang::{Address, Atomic, Fallible, Scalar, Space};

use super::Executor;
use super::pattern::{Lanes, Route};
use super::races::{Apart, Clock, Touch};
use super::warp::{Warp, each_lane, lanes_of, mask_where};
use crate::kernel::{Access, FIRST_LOCAL, Instruction, Op};
use crate::launch::WARP_SIZE;
use crate::memory::{PAGE_BYTES, Page, SECTOR_BYTES};

/// Two accesses to one word that nothing orders, of which one or both write.
pub(super) struct Conflict {
    pub earlier: Touch,
    pub now: Touch,
    pub apart: Apart,
    pub offset: u32,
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
        let pattern = lanes.pattern(route, bytes, matches!(instruction.op, Op::Atomic(..)));
        self.tally.add_access(warp.at, pattern);
        self.gpu.work +=
            u64::from(2 + lanes.mask.count_ones() * bytes.div_ceil(8) / 3 + u32::from(pattern.sectors) / 2);
        if let Some(recorder) = &mut self.recorder {
            recorder.add_access(warp, instruction, &lanes, pattern);
        }
        match route {
            Route::Global if matches!(instruction.op, Op::Atomic(..)) => {
                self.contention.add(&lanes, access.scalar, self.block)
            }
            Route::Local => (0..WARP_SIZE).for_each(|lane| {
                lanes.offsets[lane] =
                    lanes.offsets[lane].wrapping_add(warp.thread(lane) * size.next_multiple_of(16))
            }),
            _ => {}
        }
        // Naming the usual size lets the loop over the lanes be compiled for it.
        let unwritten = match access.scalar.size() {
            4 if !matches!(instruction.op, Op::Atomic(..)) => {
                self.move_values(warp, instruction, Scalar::U32, route, &lanes)
            }
            _ => self.move_values(warp, instruction, access.scalar, route, &lanes),
        };
        if let Some(lane) = unwritten {
            self.report_unwritten(warp, &lanes, lane, route);
        }
        if !self.conflicts.is_empty() {
            self.report_races(lanes.allocation, route);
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

    /// Moves each lane's values, and notes any conflicts. It gives a lane that read what nothing has written.
    #[inline(always)]
    fn move_values(
        &mut self,
        warp: &mut Warp,
        instruction: &Instruction,
        scalar: Scalar,
        route: Route,
        lanes: &Lanes,
    ) -> Option<usize> {
        let is_shared = route == Route::Shared;
        let is_watched =
            self.is_checking && (is_shared || route == Route::Global && self.may_write(lanes.allocation));
        let horizon = if is_shared || self.has_fence { self.clock.block_start } else { 1 };
        let clock = Clock { horizon, last_warp_sync: warp.synced_at, ..self.clock };
        let (bytes, size) = (instruction.bytes() as usize, scalar.size() as usize);
        let (is_read, is_write) =
            (!matches!(instruction.op, Op::Store(_)), !matches!(instruction.op, Op::Load(_)));
        let (memory, code) = (&mut self.gpu.memory, &self.launch.kernel.code);
        let allocation = &mut memory.allocations[lanes.allocation as usize];
        let needs_writing = is_read && !allocation.is_initialised;
        let (mut unwritten, mut has_changed) = (None, false);
        for lane in lanes_of(lanes.mask) {
            let offset = lanes.offsets[lane];
            let (page, at) = (
                allocation.words.page(offset as usize, &mut memory.page_count),
                offset as usize % PAGE_BYTES,
            );
            let sector = at / SECTOR_BYTES as usize;
            if page.touched[0] | page.touched[1] == 0 {
                self.touched_pages.push((lanes.allocation, offset));
            }
            page.touched[sector / 64] |= 1 << (sector % 64);
            if needs_writing && !(page.is_written(at) && page.is_written(at + bytes - 1)) {
                unwritten = unwritten.or(Some(lane));
            }
            let is_changed = match instruction.op {
                Op::Store(_) => {
                    let values = instruction.inputs[1..].iter().enumerate();
                    values.fold(false, |any, (part, &input)| {
                        any | put(page, at + part * size, scalar, warp.get(input, lane))
                    })
                }
                Op::Atomic(atomic, _) => {
                    let old = scalar.held(page.read(at));
                    let operand = |at: usize| warp.get(instruction.inputs[at], lane);
                    let new = updated(atomic, scalar, old, operand);
                    warp.set(instruction.outputs[0], lane, old);
                    put(page, at, scalar, new)
                }
                _ => {
                    for (part, &output) in instruction.outputs.iter().enumerate() {
                        warp.set(output, lane, scalar.held(page.read(at + part * size)));
                    }
                    false
                }
            };
            has_changed |= is_changed;
            if !is_watched {
                continue;
            }
            let thread = warp.thread(lane);
            let now = Touch::new(clock.now, warp.at, thread, ((1 << bytes.min(4)) - 1) << (at % 4));
            for shadow in self.shadows.at(page, at).iter_mut().take(bytes.div_ceil(4)) {
                if is_read && is_shared && shadow.write.time < clock.block_start {
                    unwritten = unwritten.or(Some(lane));
                }
                let mut note = |earlier: Touch, apart| {
                    if earlier.shares_a_byte(now)
                        && self.conflicts.last().is_none_or(|last| {
                            (last.earlier.instruction(), last.apart) != (earlier.instruction(), apart)
                        })
                    {
                        self.conflicts.push(Conflict { earlier, now, apart, offset });
                    }
                };
                // Threads that write the same value leave the same value, in any order.
                if let Some(apart) = clock.apart(shadow.write, thread).filter(|_| is_read || is_changed) {
                    note(shadow.write, apart);
                }
                match (clock.apart(shadow.read, thread), is_write) {
                    (Some(apart), true) => note(shadow.read, apart),
                    // A read that nothing has ordered yet is kept, since a later write may race with it.
                    (None, false) => shadow.read = now,
                    _ => {}
                }
                // An atomic leaves a plain store on record, as other threads' atomics may still race with that.
                let keeps_store = is_read && is_write && {
                    let is_store = matches!(code[shadow.write.instruction()].op, Op::Store(_));
                    is_store && shadow.write.time >= if is_shared { clock.last_barrier } else { 1 }
                };
                if is_write && !keeps_store {
                    shadow.write = now;
                }
            }
        }
        memory.version += u64::from(has_changed && route == Route::Global);
        unwritten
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
