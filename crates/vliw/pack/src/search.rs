//! Looks for the order of a block's operations that schedules best.

use std::cmp::min_by_key;

use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;
use cyclelab_vliw::{Config, Program};
use rand_pcg::Pcg32;
use rand_pcg::rand_core::{Rng, SeedableRng};

use crate::engines::{Choice, Operations};

use crate::items::{self, Addresses, Item, Operation, cycles_by_operation};
use crate::plan::{BlockPlan, Placement};
use crate::schedule::{self, Pass, Schedule, engine_bound};
use crate::{Refusal, place, rename};

/// How often a schedule is packed from its end and from its start again, as long as that gains.
const MAX_ROUNDS: usize = 4;
/// What one try of the random search costs on average, in passes over the block.
const PASSES_IN_TRY: u64 = 5;
/// The fewest steps that a pass is charged. Setting one up costs about this much, which counts in a program
/// of many small blocks.
const MIN_STEPS_IN_PASS: usize = 256;
/// How many tries in a row may bring no gain before a block's search ends, as it is then unlikely to improve.
const MAX_TRIES_WITHOUT_GAIN: u32 = 2000;
/// A block with more operations is lifted only if it has temporaries, since lifting takes memory for each value.
const MAX_LIFTED_OPERATIONS: usize = 500_000;

/// What is known of the block that is being packed.
pub struct Search<'a> {
    pub program: &'a Program,
    pub config: &'a Config,
    pub is_live_after: &'a [bool],
    pub addresses: &'a Addresses,
}

/// The best schedule of one list of operations.
pub struct Found {
    pub operations: Vec<Operation>,
    /// The engines that were chosen, if any were.
    choices: Option<Vec<Choice>>,
    pub schedule: Schedule,
    /// The best schedule if scratch had no end, unless that was not looked for.
    pub lifted: Option<Schedule>,
}

impl Found {
    /// The id of the program's slot that an item stands for.
    pub fn slot_id(&self, item: &Item) -> u32 {
        self.operations[item.operation as usize].id
    }

    pub fn into_plan(self) -> BlockPlan {
        let mut placements = vec![Placement::default(); self.operations.len()];
        for item in self.schedule.items {
            placements[item.operation as usize] =
                Placement { cycle: item.cycle, word: item.scratch[0].start() as u32 };
        }
        BlockPlan { choices: self.choices, placements }
    }
}

fn shortest(schedules: impl IntoIterator<Item = Schedule>) -> Option<Schedule> {
    schedules.into_iter().min_by_key(|schedule| schedule.length)
}

impl Search<'_> {
    /// Schedules the operations as they are `written`, and on other engines if they are `movable`. It then spends
    /// `steps` on the best of those.
    pub fn best(
        &self,
        written: Vec<Operation>,
        movable: Option<Operations>,
        steps: u64,
        seed: u64,
    ) -> Result<Found, Refusal> {
        let mut best = self.first_schedule(written, None);
        for (choices, cycles) in movable.iter().flat_map(|movable| self.engine_choices(movable)) {
            let (operations, sources): (Vec<_>, Vec<_>) =
                movable.iter().flat_map(|it| it.chosen(&choices)).unzip();
            let cycles = Vec::from_iter(sources.into_iter().map(|index| cycles[index]));
            if let Ok(found) = self.first_schedule(operations, Some(&cycles))
                && !best.as_ref().is_ok_and(|best| best.schedule.length <= found.schedule.length)
            {
                best = Ok(Found { choices: Some(choices), ..found });
            }
        }
        let mut best = best?;
        let tries = steps / best.operations.len().max(MIN_STEPS_IN_PASS) as u64 / PASSES_IN_TRY;
        self.improve(&mut best, tries, &mut Pcg32::seed_from_u64(seed));
        Ok(best)
    }

    pub fn items(&self, operations: &[Operation]) -> Vec<Item> {
        items::items(operations, self.addresses, self.config)
    }

    pub fn lift(&self, items: Vec<Item>) -> Vec<Item> {
        place::lift(items, self.config, self.is_live_after)
    }

    /// Chooses engines twice: with the operations in their written order, and in the order of a good schedule.
    fn engine_choices(&self, movable: &Operations) -> [(Vec<Choice>, Vec<u32>); 2] {
        let written = self.lift(self.items(&movable.list));
        let scheduled = self.listed(self.forward(written.clone())).items;
        [written, scheduled].map(|items| movable.choose(items, self.config))
    }

    /// The best that list scheduling gives. `cycles` suggests an order for the operations, in place of their own.
    fn first_schedule(&self, operations: Vec<Operation>, cycles: Option<&[u32]>) -> Result<Found, Refusal> {
        let (items, mut schedules) = (self.items(&operations), Vec::new());
        let has_temporaries = items::scratch_words(&items, self.config) > self.is_live_after.len();
        if !has_temporaries {
            // The written order comes first: if it is a schedule laid end to end, that alone does as well as it.
            let renamed = rename::run(items.clone(), self.config, self.is_live_after);
            let starts = [Some(self.forward(items.clone())), renamed];
            schedules.extend(starts.into_iter().flatten().map(|start| self.listed(start)));
        }
        let bound = engine_bound(&items, self.config);
        let is_done = items.len() > MAX_LIFTED_OPERATIONS
            || schedules.iter().any(|schedule| schedule.length <= bound + bound / 100);
        if is_done && let Some(schedule) = shortest(schedules.drain(..)) {
            return Ok(Found { operations, choices: None, schedule, lifted: None });
        }

        let written = self.lift(items);
        let plain = self.forward(match cycles {
            Some(cycles) => self.ordered(written.clone(), |item| cycles[item.operation as usize]),
            None => written.clone(),
        });
        let lifted = self.listed(plain.clone());
        let settled = self.settled(&lifted).or_else(|| self.settled(&plain));
        match settled.map_or_else(|| self.settled_with_less_overlap(&plain, written), Ok) {
            Ok(schedule) => schedules.push(schedule),
            Err(item) if schedules.is_empty() => {
                return Err(self.out_of_scratch(&operations[item.operation as usize]).into());
            }
            Err(_) => {}
        }
        let schedule = shortest(schedules).expect("there is one, or an error");
        Ok(Found { operations, choices: None, schedule, lifted: Some(lifted) })
    }

    fn out_of_scratch(&self, operation: &Operation) -> Diagnostic {
        let (slot, size) = (self.program.describe(operation.id), grouped(self.config.scratch_words));
        let message =
            format!("out of scratch: the values that are live at `{slot}` do not fit in {size} words");
        Diagnostic::error("out-of-scratch", message)
            .hint("Finish some work before more is begun, so that fewer values wait to be read.")
            .at(self.program.places(operation.id))
    }

    /// A lifted schedule with its values placed in scratch, if they fit.
    fn settled(&self, lifted: &Schedule) -> Option<Schedule> {
        let sunk = place::sink(lifted.items.clone(), self.config);
        let placed = place::settle(sunk, self.config, self.is_live_after, true).ok()?;
        Some(self.tightened(self.forward(placed.items)))
    }

    /// Lets operations run less and less far ahead of their written order, until their values fit.
    fn settled_with_less_overlap(&self, plain: &Schedule, written: Vec<Item>) -> Result<Schedule, Item> {
        let cycles = cycles_by_operation(&place::sink(plain.items.clone(), self.config));
        // This is the cycle by which each operation, and all those that are written before it, have run.
        let fronts = Vec::from_iter(cycles.iter().scan(0, |front, &cycle| {
            *front = cycle.max(*front);
            Some(*front)
        }));
        let mut lead = fronts.iter().zip(&cycles).map(|(front, cycle)| front - cycle).max().unwrap_or(0);
        loop {
            lead = lead * 3 / 4;
            let key = |item: &Item| {
                cycles[item.operation as usize].max(fronts[item.operation as usize].saturating_sub(lead))
            };
            let order = if lead > 0 { self.ordered(written.clone(), key) } else { written.clone() };
            match place::settle(order, self.config, self.is_live_after, false) {
                Err(_) if lead > 0 => {}
                placed => return placed.map(|placed| self.listed(placed)),
            }
        }
    }

    /// Sorts the items by `key`, as far as their dependences allow.
    fn ordered(&self, items: Vec<Item>, key: impl Fn(&Item) -> u32) -> Vec<Item> {
        schedule::run::<false>(items, self.config, |pass, item| {
            pass.pin(item, pass.ready(item).max(key(item)));
        })
    }

    pub fn forward(&self, items: Vec<Item>) -> Schedule {
        schedule::run(items, self.config, Pass::<false>::place).into()
    }

    /// The better of `start` and of its operations by critical path, once each has been tightened.
    pub fn listed(&self, start: Schedule) -> Schedule {
        let latest = schedule::run(start.items.clone(), self.config, Pass::<true>::pin_when_ready);
        min_by_key(self.tightened(start), self.tightened(self.forward(latest)), |schedule| schedule.length)
    }

    /// Schedules backward and then forward. Packing from the end looks ahead: what then comes first is what
    /// cannot wait.
    fn squeezed(&self, items: Vec<Item>) -> Schedule {
        self.forward(schedule::run(items, self.config, Pass::<true>::place))
    }

    fn tightened(&self, mut schedule: Schedule) -> Schedule {
        for _ in 0..MAX_ROUNDS {
            let next = self.squeezed(schedule.items.clone());
            if next.length >= schedule.length {
                break;
            }
            schedule = next;
        }
        schedule
    }

    /// The random search. While scratch has room to spare, half of it is done on the lifted schedule.
    fn improve(&self, found: &mut Found, mut tries: u64, random: &mut Pcg32) {
        if let Some(lifted) =
            found.lifted.as_mut().filter(|lifted| tries > 0 && self.settled(lifted).is_some())
        {
            tries /= 2;
            let mut settled = None;
            *lifted = self.descend(lifted.clone(), tries, |best| {
                let tried = self.squeezed(self.forward(self.shaken(best, random)).items);
                if tried.length < best.length && tried.length < found.schedule.length {
                    settled = shortest(settled.take().into_iter().chain(self.settled(&tried)));
                }
                tried
            });
            if let Some(settled) = settled.filter(|settled| settled.length < found.schedule.length) {
                found.schedule = settled;
            }
        }
        found.schedule = self.descend(found.schedule.clone(), tries, |best| {
            let shaken = self.shaken(best, random);
            let renames = below(random, 3) == 0;
            let renamed =
                renames.then(|| rename::run(shaken.clone(), self.config, self.is_live_after)).flatten();
            self.squeezed(renamed.unwrap_or_else(|| self.forward(shaken)).items)
        });
    }

    fn descend(
        &self,
        mut best: Schedule,
        tries: u64,
        mut neighbour: impl FnMut(&Schedule) -> Schedule,
    ) -> Schedule {
        let (bound, mut stale) = (engine_bound(&best.items, self.config), 0);
        for _ in 0..tries {
            if stale == MAX_TRIES_WITHOUT_GAIN || best.length == bound {
                break;
            }
            let tried = neighbour(&best);
            stale = if tried.length < best.length { 0 } else { stale + 1 };
            // Equals are taken too, since the way down often begins on level ground.
            if tried.length <= best.length {
                best = tried;
            }
        }
        best
    }

    /// Holds some operations back, with all that needs them, and gives the order that results.
    fn shaken(&self, schedule: &Schedule, random: &mut Pcg32) -> Vec<Item> {
        let (delay, rarity) = (2 << below(random, 5), 1 << below(random, 10));
        let reach = 1 + (schedule.length >> below(random, 5));
        let from = below(random, schedule.length + reach).saturating_sub(reach);
        schedule::run::<false>(schedule.items.clone(), self.config, |pass, item| {
            let is_held = (from..from + reach).contains(&item.cycle) && below(random, rarity) == 0;
            let cycle = 2 * item.cycle + if is_held { below(random, 2 * delay) } else { 0 };
            pass.pin(item, pass.ready(item).max(cycle));
        })
    }
}

fn below(random: &mut Pcg32, bound: u32) -> u32 {
    ((u64::from(random.next_u32()) * u64::from(bound)) >> 32) as u32
}
