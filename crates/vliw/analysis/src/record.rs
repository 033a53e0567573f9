//! Records a run as a trace: one track for each slot, one span for each operation.

use cyclelab_source::words::grouped;
use cyclelab_trace::{Counter, Kind, MAX_SPANS, Moment, Span, SpanId, Trace, Track, WordUse};
use cyclelab_vliw::{Config, Engine, Op};

use crate::liveness::Liveness;
use crate::replay::{Effects, Run};

const MAX_PAUSES: usize = 1000;

pub(crate) struct Recording {
    pub trace: Trace,
    /// The slot that each span ran.
    pub slots: Vec<u32>,
    /// How each word of the first core's scratch was used.
    pub scratch_use: Vec<WordUse>,
}

/// The trace's group for one engine of one core. Groups go core by core, and within a core engine by engine.
pub(crate) fn group_of(core: u32, engine: Engine) -> u16 {
    core as u16 * Engine::COSTED.len() as u16 + engine as u16
}

pub(crate) fn core_and_engine(group: u16) -> (u32, Engine) {
    let engines = Engine::COSTED.len();
    (u32::from(group) / engines as u32, Engine::COSTED[usize::from(group) % engines])
}

pub(crate) fn record(run: &Run) -> Recording {
    let mut trace = Trace { source_map: run.program().source_map.clone(), ..empty_trace(run.config()) };
    let first_tracks: Vec<_> =
        (0..trace.groups.len() as u16).map(|group| trace.tracks_of(group).start).collect();
    let mut slots = Vec::new();
    let mut writers = vec![None::<SpanId>; run.location_count()];
    let mut liveness = Liveness::new(run);
    let mut traffic = Counter { name: "memory words moved".to_owned(), samples: Vec::new() };

    let ending = run.replay(|effects| {
        for operation in &effects.operations {
            let group = group_of(effects.core, operation.slot.engine());
            trace.spans.push(Span {
                start: effects.cycle,
                duration: 1,
                track: first_tracks[usize::from(group)] + operation.position as u16,
                kind: effects.core as u16 * costed_ops().len() as u16 + operation.slot.op as u16,
                origin: run.program().origin(operation.id),
            });
            let producers = effects.reads(operation).filter_map(|location| writers[location as usize]);
            trace.dependences.push(producers);
            slots.push(operation.id);
            if operation.slot.op == Op::Pause && trace.moments.len() < MAX_PAUSES {
                trace.moments.push(Moment { time: effects.cycle, label: "pause".to_owned() });
            }
        }
        for operation in &effects.operations {
            effects.writes(operation).for_each(|location| writers[location as usize] = Some(operation.span));
        }
        liveness.add(effects);
        add_traffic(&mut traffic, effects);
    });

    trace.duration = ending.cycles;
    if let Err(fault) = &ending.stop {
        trace.moments.push(Moment { time: fault.cycle as u32, label: fault.cause.name().to_owned() });
    }
    if ending.is_truncated {
        let (limit, cycle) = (grouped(MAX_SPANS), grouped(ending.cycles));
        trace.notice = Some(format!("Recording stopped at cycle {cycle}: a trace holds {limit} entries."));
    }
    let (live, scratch_use) = liveness.finish();
    trace.counters = vec![live, traffic];
    trace.shrink_to_fit();
    slots.shrink_to_fit();
    Recording { trace, slots, scratch_use }
}

/// Every operation but the debug ones. Those come last in the table, so these keep their numbers.
fn costed_ops() -> &'static [Op] {
    &Op::ALL[..Op::Comment as usize]
}

fn empty_trace(config: &Config) -> Trace {
    let mut trace = Trace::default();
    for core in 0..config.cores {
        for engine in Engine::COSTED {
            let group = group_of(core, engine);
            trace.groups.push(if core == 0 { engine.to_string() } else { format!("core {core} {engine}") });
            let track = |slot| Track { name: format!("{engine} {slot}"), group };
            trace.tracks.extend((0..config.slot_limit(engine)).map(track));
        }
        let kind = |op: &Op| Kind { name: op.name().to_owned(), group: group_of(core, op.engine()) };
        trace.kinds.extend(costed_ops().iter().map(kind));
    }
    trace
}

fn add_traffic(traffic: &mut Counter, effects: &Effects) {
    let accesses = effects.operations.iter().filter_map(|operation| operation.slot.memory());
    let words: u32 = accesses.map(|access| u32::from(access.words)).sum();
    if words > 0 {
        // An earlier core may have moved words in this cycle, and closed it.
        let is_closed = traffic.samples.pop_if(|last| last.0 > effects.cycle).is_some();
        let earlier = traffic.samples.last().filter(|_| is_closed).map_or(0.0, |last| last.1);
        traffic.set(effects.cycle, earlier + words as f32);
        traffic.set(effects.cycle + 1, 0.0);
    }
}
