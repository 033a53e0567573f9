//! Follows each tile's contents from place to place, in program order.

use super::{Violation, require};
use crate::chip::PSUM_BYTES;
use crate::lifetimes::{LifeId, NEVER};
use crate::program::{Memory, Program, View};
use crate::schedule::{Residency, ResidencyId, Schedule, StepId};

/// Where a tile's present contents are.
#[derive(Clone, Copy, Default)]
struct Contents {
    /// The residency that holds the contents. It is `None` until the tile is first written.
    on_chip: Option<ResidencyId>,
    /// The life whose spill holds the contents, if any does. Each life has a place in HBM to spill to.
    spilled_to: Option<LifeId>,
}

#[derive(Clone, Copy, PartialEq)]
enum Claim {
    NotYet,
    Held,
    Overwritten,
}

struct Placement<'a> {
    program: &'a Program,
    schedule: &'a Schedule,
    /// For each byte of a partition, in each core's SBUF and then its PSUM, the last residency to take it.
    owners: Vec<[Vec<ResidencyId>; 2]>,
    /// For each residency, whether it holds its bytes.
    claims: Vec<Claim>,
    /// For each tensor, where its contents are.
    contents: Vec<Contents>,
}

pub(super) fn check(program: &Program, schedule: &Schedule) -> Result<(), Violation> {
    let sizes = [schedule.target.chip.sbuf_bytes, PSUM_BYTES];
    let mut placement = Placement {
        program,
        schedule,
        owners: vec![sizes.map(|size| vec![NEVER; size as usize]); schedule.cores],
        claims: vec![Claim::NotYet; schedule.residencies.len()],
        contents: vec![Contents::default(); program.tensors.len()],
    };
    for (id, step) in (0..).zip(&schedule.steps) {
        if let Some(residency) = step.spill {
            placement.spill(id, residency, step.is_save)?;
            continue;
        }
        for view in program.uses(step.op).filter(|view| view.site.is_on_chip()) {
            placement.operand(id, &view)?;
        }
    }
    Ok(())
}

impl Placement<'_> {
    fn spill(&mut self, step: StepId, id: ResidencyId, is_save: bool) -> Result<(), Violation> {
        self.claim(step, id)?;
        let residency = &self.schedule.residencies[id as usize];
        let contents = &mut self.contents[residency.tensor as usize];
        if is_save {
            contents.spilled_to = Some(residency.life);
            return require(contents.on_chip.is_none_or(|home| home == id), step, "spills an outdated tile");
        }
        contents.on_chip = Some(id);
        require(contents.spilled_to == Some(residency.life), step, "reloads an outdated tile")
    }

    fn operand(&mut self, step: StepId, view: &View) -> Result<(), Violation> {
        let id = self.schedule.residency_ids[view.operand];
        let Contents { on_chip, spilled_to } = self.contents[view.tensor as usize];
        let Some(residency) = self.schedule.residencies.get(id as usize) else {
            // Only a transfer can read a tile's spill in its place.
            let is_readable =
                self.schedule.step(step).is_transfer() && (spilled_to.is_some() || on_chip.is_none());
            return require(is_readable && !view.is_written, step, "uses a tile that is not on the chip");
        };
        require(residency.tensor == view.tensor, step, "uses another tile's place")?;
        self.claim(step, id)?;
        if let Some(address) = view.site.address {
            let is_there = matches!(&residency.extents[..], [extent] if extent.start == address);
            return require(is_there, step, "uses a tile away from the address that the kernel gave it");
        }
        if view.is_written {
            self.contents[view.tensor as usize] = Contents { on_chip: Some(id), spilled_to: None };
        }
        let replaces_all = view.is_whole() && !view.is_read;
        let is_here = replaces_all || on_chip.is_none_or(|home| home == id);
        require(is_here, step, "uses a tile whose contents are elsewhere")
    }

    /// Checks that a residency holds its bytes. It takes them when it is first used, and nothing else may
    /// take them until its last use.
    fn claim(&mut self, step: StepId, id: ResidencyId) -> Result<(), Violation> {
        let (program, residencies) = (self.program, &self.schedule.residencies);
        let residency = &residencies[id as usize];
        let site = program.site(residency.tensor);
        if self.claims[id as usize] == Claim::NotYet {
            self.claims[id as usize] = Claim::Held;
            let owners = &mut self.owners[usize::from(site.core)][usize::from(site.memory == Memory::Psum)];
            let size: u64 = residency.extents.iter().map(|extent| extent.len() as u64).sum();
            let fits = residency.extents.iter().all(|extent| extent.end as usize <= owners.len());
            require(fits && size >= site.partition_bytes(), step, "uses a tile that does not fit its place")?;
            for extent in &residency.extents {
                let taken = &mut owners[extent.start as usize..extent.end as usize];
                for bytes in taken.chunk_by_mut(ResidencyId::eq) {
                    // Tiles that the kernel placed itself may share bytes.
                    let may_share =
                        |other: &Residency| site.address.and(program.site(other.tensor).address).is_some();
                    if residencies.get(bytes[0] as usize).is_some_and(|earlier| !may_share(earlier)) {
                        self.claims[bytes[0] as usize] = Claim::Overwritten;
                    }
                    bytes.fill(id);
                }
            }
        }
        require(self.claims[id as usize] == Claim::Held, step, "uses bytes that another tile has taken")
    }
}
