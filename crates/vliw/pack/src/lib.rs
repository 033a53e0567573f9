//! The packer: the same work in fewer bundles.
//!
//! 1. `blocks` cuts the program where it branches, and puts each block's slots in one order.
//! 2. `ranges` bounds every address, so that loads and stores which cannot meet are free to pass.
//! 3. `search` looks for the order in which `schedule` does best. `rename` and `place` move values to other words,
//!    and `engines` gives operations to other engines. What they decide is a `plan`.
//! 4. `emit` writes the program that the plan describes, and `obstacles` says what kept it from being shorter.
//! 5. `check`, which shares nothing with those, proves that the result computes what the input did.

#![warn(missing_docs)]

mod blocks;
mod check;
mod emit;
mod engines;
mod interval;
mod items;
mod obstacles;
mod place;
mod plan;
mod ranges;
mod rename;
mod schedule;
mod search;
mod temporaries;
mod webs;

use cyclelab_source::Diagnostic;
use cyclelab_vliw::{Config, PackRegion, Program};

use self::blocks::Layout;
use self::check::Claim;
pub use self::obstacles::Obstacle;
pub use self::plan::Plan;
use self::plan::{BlockPlan, Placement};
use self::ranges::Ranges;
use self::search::Search;

/// The usual budget for [`Options::steps`], which takes a few seconds.
pub const DEFAULT_STEPS: u64 = 40_000_000;

/// What [`pack`] may assume and change, and how hard it searches.
#[derive(Clone, Copy)]
pub struct Options<'a> {
    /// The machine to pack for. One with several cores is refused.
    pub config: Config,
    /// The start of memory, by address: `Some` for a word that is the same for every input, else `None`.
    pub memory: &'a [Option<u32>],
    /// The parts that may be packed, in order. The scratch words that the program uses then end as they would
    /// have. With `None`, every bundle may be packed, and only memory and the trace buffer must end the same.
    pub regions: Option<&'a [PackRegion]>,
    /// Whether operations may go to other engines everywhere, and not only where the program asks for that.
    pub chooses_engines: bool,
    /// The budget for the random search that follows list scheduling, shared among the blocks by size. A step
    /// is the placing of one operation, and 0 skips the search.
    pub steps: u64,
    /// The seed for the random search. The same program and options always give the same result.
    pub seed: u64,
}

impl<'a> Options<'a> {
    /// Packs the whole program, with no search.
    pub fn new(config: Config, memory: &'a [Option<u32>]) -> Self {
        Self { config, memory, regions: None, chooses_engines: false, steps: 0, seed: 0 }
    }
}

/// What [`pack`] made of a program.
pub struct Packed {
    /// The packed program, which has no temporaries left.
    pub program: Program,
    /// What it takes to make that program again, with [`follow`].
    pub plan: Plan,
    /// What kept its blocks from being shorter.
    pub obstacles: Vec<Obstacle>,
}

/// Why a program cannot be packed, as an error at the place that causes it.
pub type Refusal = Box<Diagnostic>;

fn refusal(message: impl Into<String>) -> Diagnostic {
    Diagnostic::error("not-packed", message)
}

/// Reschedules a program's operations into fewer bundles, and proves that the result does the same. No block
/// without temporaries gets longer, so no run does.
///
/// It fails for several cores, a jump to a negative index, a `jump_indirect` with no [`Options::regions`],
/// temporaries that are misused or do not fit, or a proof that fails.
pub fn pack(program: &Program, options: Options) -> Result<Packed, Refusal> {
    let layout = Layout::new(program, options)?;
    let (mut ranges, mut plan, mut obstacles) =
        (Ranges::new(program, &layout, options), Plan::default(), Vec::new());
    let movable_slots: usize =
        layout.blocks.iter().filter_map(|block| block.order.as_ref()).map(Vec::len).sum();
    for (index, block) in layout.blocks.iter().enumerate() {
        let addresses = ranges.follow(block);
        let Some(order) = &block.order else {
            plan.blocks.push(None);
            continue;
        };
        let steps = options.steps / movable_slots.max(1) as u64 * order.len() as u64;
        let is_live_after = &layout.live_after(block);
        let search = Search { program, config: &options.config, is_live_after, addresses: &addresses };
        let movable =
            (options.chooses_engines || block.chooses_engines).then(|| layout.movable(program, block));
        let found = search.best(engines::as_written(program, order), movable, steps, options.seed)?;
        obstacles.extend(obstacles::find(&search, &found, index as u32));
        let is_kept = block.has_temporaries || found.schedule.length < block.cycles(program);
        plan.blocks.push(is_kept.then(|| found.into_plan()));
    }
    let (program, starts) = prove(program, &layout, &plan, options)?;
    obstacles.iter_mut().for_each(|obstacle| obstacle.bundle = starts[obstacle.bundle as usize]);
    Ok(Packed { program, plan, obstacles })
}

/// Makes the program that [`pack`] made when it gave `plan`, with no search. The plan is not trusted: it fails
/// unless the result is proved to do what `program` does.
pub fn follow(program: &Program, plan: &Plan, options: Options) -> Result<Program, Refusal> {
    prove(program, &Layout::new(program, options)?, plan, options).map(|(program, _)| program)
}

/// Gives the program that a plan describes, with the first bundle of each block, once the checker has passed it.
fn prove(
    program: &Program,
    layout: &Layout,
    plan: &Plan,
    options: Options,
) -> Result<(Program, Vec<u32>), Refusal> {
    let (packed, starts) =
        emit::program(program, layout, plan).ok_or_else(|| refusal("it has other operations"))?;
    let blocks = layout.blocks.iter().map(|block| block.bundles.start).zip(starts.iter().copied()).collect();
    let claim = Claim { programs: [program, &packed], blocks, keeps_scratch: options.regions.is_some() };
    match claim.prove(&options.config, options.memory) {
        Ok(()) => Ok((packed, starts)),
        Err(cause) => Err(refusal(format!("the packer could not prove its result, since {cause}")).into()),
    }
}

/// The same program with a bundle for each slot, which is how the packer is measured against other
/// schedulers. A bundle whose slots cannot run one at a time, such as a swap, stays whole.
///
/// It fails for several cores, a `jump_indirect` or a jump to a negative index.
pub fn one_to_a_bundle(program: &Program, config: &Config) -> Result<Program, Refusal> {
    let layout = Layout::new(program, Options::new(*config, &[]))?;
    let spread = |order: &Vec<u32>| {
        let word = |&id: &u32| program.slot(id).write().map_or(0, |access| access.start as u32);
        let placements = (1..).zip(order).map(|(cycle, id)| Placement { cycle, word: word(id) }).collect();
        BlockPlan { choices: None, placements }
    };
    let plan = Plan { blocks: layout.blocks.iter().map(|block| block.order.as_ref().map(spread)).collect() };
    Ok(emit::program(program, &layout, &plan).expect("the plan was made for this program").0)
}
