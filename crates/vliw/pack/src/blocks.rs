//! Cuts a program into blocks that are entered only at the top and left only at the bottom.

use std::ops::Range;

use cyclelab_vliw::{BundleKind, Config, Engine, Op, PackRegion, Program, Role, Slot};

use crate::engines::Operations;
use crate::{Options, Refusal, refusal, temporaries};

/// A run of bundles that is scheduled, or left alone, as a whole.
pub struct Block {
    pub bundles: Range<u32>,
    /// The ids of its slots, in an order that has the same effect when they run one at a time. `None` if the
    /// block must stay as it is.
    pub order: Option<Vec<u32>>,
    /// Whether anything but the block before leads to it.
    pub is_target: bool,
    /// Whether its author lets its operations go to other engines.
    pub chooses_engines: bool,
    pub has_temporaries: bool,
}

/// A program's blocks, with what is needed to tell which scratch words are live between them.
pub struct Layout {
    pub blocks: Vec<Block>,
    /// Whether every block must keep its bundle indices, because a `jump_indirect` may go anywhere.
    pub keeps_indices: bool,
    /// For each scratch word, the start of the last block to read it before writing it.
    last_needed: Vec<Option<u32>>,
    /// The lowest target of a backward jump.
    loops_from: u32,
    /// A word that the program never names, and that is therefore 0 when it starts.
    unnamed_word: Option<u32>,
}

/// For a direct jump in `bundle`: the index of the operand that says where it goes, and the bundle that is.
pub fn target(slot: &Slot, bundle: u32) -> Option<(usize, i64)> {
    let to = |(index, operand): (usize, &cyclelab_vliw::Operand)| match operand.role {
        Role::Target => Some((index, slot.operand(index))),
        Role::Distance => Some((index, i64::from(bundle) + 1 + slot.operand(index))),
        _ => None,
    };
    slot.op.is_branch().then(|| slot.op.spec().operands.iter().enumerate().find_map(to))?
}

impl Block {
    pub fn cycles(&self, program: &Program) -> u32 {
        self.bundles.clone().filter(|&bundle| program.kind(bundle) != BundleKind::Free).count() as u32
    }
}

impl Layout {
    pub fn new(program: &Program, Options { config, regions, .. }: Options) -> Result<Self, Refusal> {
        let (count, keeps_indices) =
            (program.bundle_count(), program.slots().iter().any(|slot| slot.op == Op::JumpIndirect));
        if config.cores > 1 {
            return Err(refusal("several cores can depend on one another's timing").into());
        } else if keeps_indices && regions.is_none() {
            return Err(refusal("a `jump_indirect` may land on any bundle; put `pack { … }` around the parts that it cannot enter").into());
        }
        let (mut is_target, mut loops_from) =
            (vec![false; count as usize + 1], if keeps_indices { 0 } else { count });
        for bundle in 0..count {
            for (_, to) in program.bundle(bundle).iter().filter_map(|slot| target(slot, bundle)) {
                let to = u32::try_from(to.min(count.into()))
                    .map_err(|_| refusal(format!("bundle {bundle} jumps to a negative index")))?;
                is_target[to as usize] = true;
                loops_from = if to <= bundle { loops_from.min(to) } else { loops_from };
            }
        }

        let (mut blocks, mut is_open) = (Vec::<Block>::new(), false);
        for bundle in 0..count {
            let region = regions.map(|regions| region_at(regions, bundle));
            let order = in_order(program, bundle, &config).filter(|_| region != Some(None));
            let is_start = is_target[bundle as usize]
                || region.flatten().is_some_and(|region| region.bundles.start == bundle);
            match (blocks.last_mut().filter(|_| is_open && !is_start), order) {
                (Some(Block { bundles, order: Some(slots), .. }), Some(order)) => {
                    bundles.end += 1;
                    slots.extend(order);
                }
                (Some(Block { bundles, order: None, .. }), None) => bundles.end += 1,
                (_, order) => blocks.push(Block {
                    bundles: bundle..bundle + 1,
                    order,
                    is_target: keeps_indices || is_target[bundle as usize],
                    chooses_engines: false,
                    has_temporaries: false,
                }),
            }
            is_open = program.bundle(bundle).iter().all(|slot| !slot.op.is_branch());
        }
        for block in &mut blocks {
            let asks =
                |bundle| region_at(&program.to_pack, bundle).is_some_and(|region| region.chooses_engines);
            block.chooses_engines = block.bundles.clone().any(asks);
            block.has_temporaries =
                temporaries::check(program, block.bundles.clone(), block.order.is_some())?;
        }
        let mut is_named = vec![false; config.scratch_words as usize];
        let words = program.slots().iter().flat_map(Slot::accesses).flat_map(|access| access.addresses());
        words.filter_map(|word| config.word(word)).for_each(|word| is_named[word as usize] = true);
        let mut last_needed = last_needed(program, &blocks, &config, keeps_indices);
        if regions.is_some() {
            // Whatever the program names is there to be looked at when it ends.
            for (needed, &is_named) in last_needed.iter_mut().zip(&is_named) {
                *needed = if is_named { Some(count) } else { *needed };
            }
        }
        let unnamed_word = is_named.iter().rposition(|is_named| !is_named).map(|word| word as u32);
        Ok(Self { blocks, keeps_indices, last_needed, loops_from, unnamed_word })
    }

    /// A block's operations, ready to be given to other engines.
    pub fn movable(&self, program: &Program, block: &Block) -> Operations {
        let zero = self.unnamed_word.filter(|_| block.bundles.start == 0 && !block.is_target);
        Operations::movable(program, block.order.as_deref().unwrap_or_default(), zero)
    }

    /// For each scratch word, whether a block that may come after `block` might read it.
    pub fn live_after(&self, block: &Block) -> Vec<bool> {
        let next = if self.loops_from < block.bundles.end { self.loops_from } else { block.bundles.end };
        self.last_needed.iter().map(|&start| start >= Some(next)).collect()
    }
}

fn region_at(regions: &[PackRegion], bundle: u32) -> Option<&PackRegion> {
    let index = regions.partition_point(|it| it.bundles.end <= bundle);
    regions.get(index).filter(|it| it.bundles.start <= bundle)
}

fn last_needed(
    program: &Program,
    blocks: &[Block],
    config: &Config,
    is_entered_anywhere: bool,
) -> Vec<Option<u32>> {
    let [mut needed, mut written] = [(); 2].map(|()| vec![None; config.scratch_words as usize]);
    let words = |access: cyclelab_vliw::Access| {
        access.addresses().filter_map(|word| config.word(word)).map(|word| word as usize)
    };
    for block in blocks {
        let (start, trusts_writes) =
            (Some(block.bundles.start), block.order.is_some() || !is_entered_anywhere);
        for slots in block.bundles.clone().map(|bundle| program.bundle(bundle)) {
            for word in slots.iter().flat_map(Slot::reads).flat_map(words) {
                needed[word] = if written[word] == start { needed[word] } else { start };
            }
            if trusts_writes {
                slots.iter().filter_map(Slot::write).flat_map(words).for_each(|word| written[word] = start);
            }
        }
    }
    needed
}

/// A bundle's slots, with each reader before the writer of what it reads and any branch last. There is
/// no such order for a swap, and none is sought for a bundle that may fault or that writes a word twice.
fn in_order(program: &Program, bundle: u32, config: &Config) -> Option<Vec<u32>> {
    let mut left: Vec<_> =
        program.slot_ids(bundle).filter(|&id| program.slot(id).op != Op::Comment).collect();
    let mut accesses = program.bundle(bundle).iter().flat_map(Slot::accesses);
    let is_in_scratch =
        |word| (0..config.scratch_words.into()).contains(&word) || program.names.is_temporary(word);
    let is_plain = program.malformed(bundle).is_none()
        && accesses.all(|access| is_in_scratch(access.start) && is_in_scratch(access.addresses().end - 1))
        && program
            .engine_lists(bundle)
            .all(|slots| slots.len() as u32 <= config.slot_limit(slots[0].engine()));
    let must_follow = |later: u32, earlier: u32| {
        let (own, other) = (program.slot(later), program.slot(earlier));
        let meets = |a: Range<i64>, b: Range<i64>| a.start < b.end && b.start < a.end;
        let overwrites = own
            .write()
            .is_some_and(|it| other.accesses().any(|used| meets(used.addresses(), it.addresses())));
        let is_in_memory_order =
            other.memory().is_some_and(|it| !it.is_store || earlier < later) && own.engine() == Engine::Store;
        later != earlier && (overwrites || is_in_memory_order || own.op.is_branch())
    };
    let mut order = Vec::with_capacity(left.len());
    while is_plain
        && let Some(next) = left.iter().position(|&id| left.iter().all(|&other| !must_follow(id, other)))
    {
        order.push(left.remove(next));
    }
    (is_plain && left.is_empty()).then_some(order)
}
