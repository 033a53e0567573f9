//! Runs one block. Its warps take turns: each runs to its next barrier, or to the end of a turn of a loop.

use cyclelab_cuda_lang::{Error, Fallible};

use super::Executor;
use super::grid::Coverage;
use super::races::Clock;
use super::warp::{Status, Warp, each_lane, lanes_of};
use crate::costs::Unit;
use crate::kernel::{Instruction, Op};
use crate::print;

impl Executor<'_> {
    /// Runs a block to its end. If only a sample is run, races are looked for only in the block's first segment.
    pub(super) fn run_block(&mut self, block: u64, coverage: Coverage) -> Fallible {
        let mut warps = std::mem::take(&mut self.warps);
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
            if self.recorder.end_round(&warps) && coverage == Coverage::Sample {
                self.is_checking = false;
            }
        }
        self.warps = warps;
        self.recorder.end_block();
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
                    self.access(warp, instruction, access)?;
                }
                Op::Shuffle(_) | Op::Vote(_) | Op::WarpBarrier => self.cooperate(warp, instruction),
                Op::PrintArgument(_) | Op::Print | Op::Fail => self.print(warp, instruction)?,
                Op::Coordinate(axis @ ..3) => {
                    warp.narrow[instruction.outputs[0].number()] = warp.coordinates[usize::from(axis)];
                }
                Op::Coordinate(axis) => warp.fill(
                    instruction.outputs[0],
                    launch.grid.coordinates(self.block)[usize::from(axis) - 3].into(),
                ),
                _ => {
                    if warp.compute(instruction) {
                        let is_function =
                            launch.costs[warp.at].unit == Unit::Special || launch.costs[warp.at].slots > 20;
                        self.gpu.work +=
                            u64::from(warp.active.count_ones()) * if is_function { 4 } else { 1 } / 3;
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
        let counts = &mut self.counts[warp.at];
        counts.runs += 1;
        counts.active_lanes += u64::from(warp.active.count_ones());
        self.gpu.work += 1;
        // An access is recorded once it is known where its lanes fall.
        if instruction.op.access().is_none() {
            self.recorder.add(warp);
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
        self.counts[warp.at].divergent_branches += u64::from(leaving != warp.active);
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
            self.print_arguments.push((scalar, each_lane(|lane| warp.get(instruction.inputs[0], lane))));
            return Ok(());
        }
        for lane in lanes_of(warp.active) {
            if instruction.op == Op::Fail {
                let condition =
                    self.gpu.memory.string(warp.get(instruction.inputs[0], lane)).unwrap_or_default();
                let message = format!("`assert({condition})` fails in {}", self.who(warp.thread(lane)));
                return Err(Error::new("assertion", message, site));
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
}
