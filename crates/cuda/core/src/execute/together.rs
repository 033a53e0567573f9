//! What threads do together: barriers, shuffles and votes, and the checks that all of them take part.

use cyclelab_cuda_lang::{Error, Shuffle, Vote};
use cyclelab_source::words::{count, grouped};

use super::Executor;
use super::warp::{Mask, Status, Warp, lanes_of};
use crate::kernel::{Instruction, Op};
use crate::launch::WARP_SIZE;

const BARRIER: &str = "divergent-barrier";

impl Executor<'_> {
    /// Lets the warps that wait at a barrier go on, once every warp waits or is done. It says whether any waited.
    pub(super) fn release_barrier(&mut self, warps: &mut [Warp]) -> bool {
        let Some(first) = warps.iter().find(|warp| warp.status == Status::AtBarrier) else {
            return false;
        };
        self.check_barrier(warps, first);
        let code = &self.launch.kernel.code;
        let holding = |warp: &Warp| {
            code[warp.at].inputs.first().map_or(0, |&input| warp.lanes_where(input).count_ones())
        };
        let total: u32 = warps.iter().filter(|warp| warp.status == Status::AtBarrier).map(holding).sum();
        for warp in warps.iter_mut().filter(|warp| warp.status == Status::AtBarrier) {
            code[warp.at].outputs.iter().for_each(|&output| warp.fill(output, total.into()));
            (warp.status, warp.at) = (Status::Running, warp.at + 1);
        }
        self.clock.now += 1;
        self.clock.last_barrier = self.clock.now;
        true
    }

    /// Checks that every thread waits where `first` does.
    fn check_barrier(&mut self, warps: &[Warp], first: &Warp) {
        let kernel = &*self.launch.kernel;
        let site = kernel.site_of(first.at);
        let absent = |warp: &Warp| {
            warp.threads
                & !if warp.status == Status::AtBarrier && warp.at == first.at { warp.active } else { 0 }
        };
        let strays = warps.iter().map(|warp| (warp, absent(warp) & !warp.returned));
        let Some((warp, lanes)) =
            strays.chain(warps.iter().map(|warp| (warp, absent(warp)))).find(|&(_, lanes)| lanes != 0)
        else {
            return;
        };
        let lane = lanes.trailing_zeros() as usize;
        let has_returned = warp.returned >> lane & 1 == 1;
        let (what, other) = match warp.left_at(lane) {
            _ if has_returned => {
                ("returns", kernel.exit_label.map_or(warp.last_left, |label| warp.waiting[label as usize].1))
            }
            Some(left_at) => ("takes another branch", left_at),
            None if warp.status == Status::AtBarrier => ("waits at a barrier", warp.at),
            None => ("takes another branch", warp.last_left),
        };
        let other = kernel.site_of(other);
        if !self.gpu.findings.is_new(BARRIER, has_returned, [site, other]) {
            return;
        }
        let arrived = self.launch.block.count()
            - warps.iter().map(|warp| u64::from(absent(warp).count_ones())).sum::<u64>();
        let message = format!(
            "only {} of the block's {} reach this barrier: {} waits here, and thread {} {what} on line {}",
            grouped(arrived),
            count(self.launch.block.count(), "thread"),
            self.who(first.thread(first.active.trailing_zeros() as usize)),
            self.launch.block.name_of(warp.thread(lane).into()),
            grouped(other.line),
        );
        let hint = if has_returned {
            "Today's GPUs do not wait for threads that have returned, but those threads load nothing for the rest."
        } else {
            "Every thread of a block must reach the same `__syncthreads()`. Move it out of the branch."
        };
        self.gpu.findings.add(Error::new(BARRIER, message, site).and(other).hint(hint), has_returned);
    }

    /// Runs a shuffle, a vote or `__syncwarp`, each of which makes a warp's lanes wait for one another.
    pub(super) fn cooperate(&mut self, warp: &mut Warp, instruction: &Instruction) {
        let Instruction { op, inputs, outputs, .. } = instruction;
        let named = *warp.narrow(inputs[0]);
        let mut results = [0; WARP_SIZE];
        let votes = if let Op::Vote(_) = op { warp.lanes_where(inputs[1]) } else { 0 };
        for lane in lanes_of(warp.active) {
            results[lane] = match *op {
                Op::Shuffle(shuffle) => {
                    let (operand, width) = (warp.narrow(inputs[2])[lane], warp.narrow(inputs[3])[lane]);
                    let source = source_lane(shuffle, lane as u32, operand, width);
                    if warp.active >> source & 1 == 1 { warp.get(inputs[1], source as usize) } else { 0 }
                }
                Op::Vote(Vote::Ballot) => (votes & named[lane]).into(),
                Op::Vote(Vote::All) => (warp.active & named[lane] & !votes == 0).into(),
                _ => warp.active.into(),
            };
        }
        for &output in outputs.iter() {
            lanes_of(warp.active).for_each(|lane| warp.set(output, lane, results[lane]));
        }
        self.gpu.work += 4;
        self.clock.now += 1;
        warp.synced_at = self.clock.now;
        // Lanes may meet at a `__syncwarp` from different branches, but a value can only come from a lane that is here.
        let missing =
            named[warp.active.trailing_zeros() as usize] & warp.threads & !warp.returned & !warp.active;
        if missing != 0 && *op != Op::WarpBarrier {
            self.report_missing_lanes(warp, missing);
        }
    }

    #[cold]
    fn report_missing_lanes(&mut self, warp: &Warp, missing: Mask) {
        const CODE: &str = "divergent-mask";
        let (kernel, lane) = (&self.launch.kernel, missing.trailing_zeros() as usize);
        let left_at = warp.left_at(lane).unwrap_or(warp.last_left);
        let sites = [warp.at, left_at].map(|at| kernel.site_of(at));
        if self.gpu.findings.is_new(CODE, true, sites) {
            let message = format!(
                "the mask names {}, which takes another branch on line {}",
                self.who(warp.thread(lane)),
                grouped(sites[1].line)
            );
            let hint = "On a GPU its value is undefined, and here it is 0. Let every lane of the mask make the call.";
            self.gpu.findings.add(Error::new(CODE, message, sites[0]).and(sites[1]).hint(hint), true);
        }
    }
}

/// The lane that `lane` reads in a shuffle, when the warp is split into groups of `width` lanes.
fn source_lane(shuffle: Shuffle, lane: u32, operand: u32, width: u32) -> u32 {
    let within = width.wrapping_sub(1) % WARP_SIZE as u32;
    let (first, last, operand) = (lane & !within, lane | within, operand % WARP_SIZE as u32);
    let source = match shuffle {
        Shuffle::Index => Some(first | operand & within),
        Shuffle::Up => lane.checked_sub(operand).filter(|&source| source >= first),
        Shuffle::Down => Some(lane + operand),
        Shuffle::Xor => Some(lane ^ operand),
    };
    source.filter(|&source| source <= last).unwrap_or(lane)
}
