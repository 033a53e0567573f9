//! Slot use: by engine over a run, and by source line in a program.

use cyclelab_machine::LineUse;
use cyclelab_trace::GroupUse;
use cyclelab_vliw::{Config, Engine, Executable, Observer, Processor, Step};

/// The slots that an engine has in one cycle, on all cores together.
pub(crate) fn slots_of(config: &Config, engine: Engine) -> u32 {
    config.slot_limit(engine) * config.cores
}

/// How often each bundle ran.
struct Visits(Vec<u64>);

impl Observer for Visits {
    fn watches_free_bundles(&self) -> bool {
        false
    }

    fn before(&mut self, step: Step) {
        self.0[step.bundle as usize] += 1;
    }
}

/// Runs a program on `memory`, and gives how often each bundle ran, with the cycles that the run took.
pub fn visits(executable: &Executable, memory: &[u32], cycle_limit: u64) -> (Vec<u64>, u64) {
    let mut visits = Visits(vec![0; executable.program().bundle_count() as usize]);
    let mut machine = Processor::new(executable, memory.to_vec());
    _ = machine.run_observed(cycle_limit, &mut visits);
    (visits.0, machine.cycle())
}

/// Runs a program on `memory`, and gives each engine's slots used and slots available, in the order of
/// [`Engine::COSTED`]. It records nothing but counts, so it covers a run of any length, up to its end, a
/// fault or `cycle_limit`.
pub fn engine_use(executable: &Executable, memory: &[u32], cycle_limit: u64) -> Vec<GroupUse> {
    let (program, config) = (executable.program(), executable.config());
    let (visits, cycles) = visits(executable, memory, cycle_limit);
    let mut busy = [0; Engine::COSTED.len()];
    for (bundle, visits) in (0..).zip(visits).filter(|&(_, visits)| visits > 0) {
        program.costed_slots(bundle).for_each(|(_, slot)| busy[slot.engine() as usize] += visits);
    }
    let used = |engine: Engine| GroupUse {
        name: engine.to_string(),
        busy: busy[engine as usize],
        capacity: cycles * u64::from(slots_of(config, engine)),
    };
    Engine::COSTED.map(used).into()
}

/// The slot use of each source line that makes a costed slot, by file and then line, with no run needed. A
/// line that calls a macro counts as having the macro's slots.
pub fn line_use(executable: &Executable) -> Vec<LineUse> {
    let program = executable.program();
    type Slots = [u8; 5];
    let keep_fuller = |kept: &mut Slots, slots: Slots| {
        let total = |slots: &Slots| slots.iter().map(|&used| u32::from(used)).sum::<u32>();
        if total(&slots) > total(kept) {
            *kept = slots;
        }
    };
    let map = &program.source_map;
    let mut by_origin = vec![Slots::default(); map.id_count()];
    for bundle in 0..program.bundle_count() {
        let mut slots = Slots::default();
        for (_, slot) in program.costed_slots(bundle) {
            slots[slot.engine() as usize] = slots[slot.engine() as usize].saturating_add(1);
        }
        for (id, _) in program.costed_slots(bundle) {
            keep_fuller(&mut by_origin[program.origin(id).index()], slots);
        }
    }
    let mut by_line = std::collections::BTreeMap::<_, Slots>::new();
    for (id, slots) in map.ids().zip(by_origin).filter(|(_, slots)| *slots != Slots::default()) {
        map.chain(id)
            .for_each(|origin| keep_fuller(by_line.entry((origin.file, origin.line)).or_default(), slots));
    }
    let line_use = |((file, line), slots): ((u16, u32), Slots)| LineUse {
        file: map.files[usize::from(file)].clone(),
        line,
        used: slots.map(u32::from).into(),
        limits: executable.config().slots.into(),
    };
    by_line.into_iter().map(line_use).collect()
}
