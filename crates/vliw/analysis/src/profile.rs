//! A recorded VLIW run, as the viewer sees it.

use cyclelab_source::words::grouped;
use cyclelab_trace::{
    Area, Chart, ChartKind, DependenceKind, Features, Gap, Insights, Inspector, Operand, Retimed, Space,
    SpanId, State, StorageMap, TensorUse, Trace,
};
use cyclelab_vliw::{Access, ScratchName};

use crate::record::{Recording, core_and_engine, record};
use crate::replay::{Effects, Location, Operation, Run};
use crate::rewind::Rewinder;
use crate::{advice, bounds, gaps, storage};

/// A recorded VLIW run. As an [`Inspector`], it gives the trace and answers the viewer's questions about it.
pub struct Profile {
    run: Run,
    recording: Recording,
    rewinder: Rewinder,
}

impl Profile {
    /// Runs the program and records it, until it ends, faults, reaches its cycle limit or fills the trace.
    pub fn new(run: Run) -> Self {
        let recording = record(&run);
        Self { rewinder: Rewinder::new(&run, recording.trace.duration), recording, run }
    }

    /// The location of `address` in one of the viewer's spaces. Spaces are numbered like locations: each
    /// core's scratch, then memory.
    fn location(&self, space: usize, address: u32) -> Location {
        space as u32 * self.run.config().scratch_words + address
    }
}

impl Inspector for Profile {
    fn trace(&self) -> &Trace {
        &self.recording.trace
    }

    fn features(&self) -> Features {
        Features {
            has_machine: true,
            has_tensors: true,
            can_retime: true,
            has_state: true,
            charts: vec![ChartKind::Memory],
            ..Features::default()
        }
    }

    fn label(&self, span: SpanId) -> String {
        self.run.program().describe(self.recording.slots[span as usize])
    }

    fn describe(&mut self, span: SpanId) -> (Vec<(String, String)>, Vec<Operand>) {
        let (run, trace) = (&self.run, &self.recording.trace);
        let cycle = trace.span(span).start;
        let mut described = (Vec::new(), Vec::new());
        self.rewinder.replay(run, trace, cycle..cycle + 1, |effects| {
            if let Some(operation) = effects.operations.iter().find(|operation| operation.span == span) {
                let bundle = ("bundle".to_owned(), grouped(effects.bundle));
                let effect = ("effect".to_owned(), operation.slot.op.spec().effect.to_owned());
                described = (vec![bundle, effect], operands(run, effects, operation));
            }
        });
        described
    }

    /// Finds the spans whose bundle text contains `text` in any letter case, or that use the scratch that it
    /// names. A slot in a loop is looked at once, not once for each time that it ran.
    fn search(&self, text: &str) -> Vec<SpanId> {
        let program = self.run.program();
        let named = program.names.locate(text).unwrap_or_default();
        let is_named =
            |access: Access| access.start < named.end.into() && access.addresses().end > named.start.into();
        // `x+4` must not find `x+40`, so one word of an array is found only by its address.
        let spelling = (named.is_empty() || !text.contains(['[', '+'])).then(|| text.to_lowercase());
        let mut matches = vec![None; program.slots().len()];
        let mut is_match = |slot: u32| {
            *matches[slot as usize].get_or_insert_with(|| {
                let is_spelled = |text: &String| program.describe(slot).to_lowercase().contains(text);
                spelling.as_ref().is_some_and(is_spelled)
                    || (!named.is_empty() && program.as_written(slot).accesses().any(is_named))
            })
        };
        self.trace().span_ids().filter(|&span| is_match(self.recording.slots[span as usize])).collect()
    }

    fn explain_gap(&mut self, track: u16, time: u32) -> Option<Gap> {
        let (core, engine) = core_and_engine(self.trace().tracks.get(usize::from(track))?.group);
        (time < self.trace().duration).then(|| gaps::explain(&self.run, &self.recording, core, engine, time))
    }

    fn state(&mut self, time: u32) -> Option<State> {
        let (run, trace) = (&self.run, &self.recording.trace);
        let mut time = time.min(trace.duration);
        // A faulted bundle leaves no state behind it, so the one before it stands.
        if time == trace.duration && time > 0 && self.rewinder.at(time - 1).run(time.into()).is_err() {
            time -= 1;
        }
        let mut written = Vec::new();
        self.rewinder.replay(run, trace, time.saturating_sub(1)..time, |it| written.extend(it.all_writes()));
        let names = &run.program().names;
        let machine = self.rewinder.at(time);
        let space = |name: String, areas, aliases, words: &[u32], base: Location| {
            let own = written.iter().filter_map(|location| location.checked_sub(base));
            let written = own.filter(|&at| (at as usize) < words.len()).collect();
            Space { name, areas, aliases, words: words.to_vec(), written }
        };
        let scratches = machine.cores().iter().map(|core| {
            let (id, base) = (core.id(), core.id() * run.config().scratch_words);
            let name = if id == 0 { "scratch".to_owned() } else { format!("core {id} scratch") };
            space(name, areas(names.all()), areas(&names.aliases), core.scratch(), base)
        });
        let memory =
            space("memory".to_owned(), run.layout.clone(), Vec::new(), machine.memory(), run.memory_base());
        let next = machine.cores()[0].next_bundle(run.program().bundle_count());
        let position = next.map_or("finished".to_owned(), |bundle| format!("bundle {}", grouped(bundle)));
        Some(State { time, spaces: scratches.chain([memory]).collect(), position })
    }

    fn last_writer(&mut self, space: usize, address: u32, time: u32) -> Option<SpanId> {
        let (location, trace) = (self.location(space, address), &self.recording.trace);
        self.rewinder.last_writer(&self.run, trace, location, time.min(trace.duration))
    }

    fn next_writer(&mut self, space: usize, address: u32, time: u32) -> Option<SpanId> {
        let location = self.location(space, address);
        self.rewinder.next_writer(&self.run, &self.recording.trace, location, time)
    }

    fn insights(&mut self) -> Insights {
        let (chain, critical_path) = self.trace().critical_path();
        let bounds = bounds::bounds(&self.run, self.trace(), chain);
        Insights {
            gaps: gaps::totals(&self.run, self.trace()),
            advice: advice::advise(&self.run, &self.recording, bounds[0].ticks),
            storage: Some(StorageMap {
                name: "scratch".to_owned(),
                areas: areas(self.run.program().names.all()),
                words: self.recording.scratch_use.clone(),
            }),
            bounds,
            critical_path,
            ..Insights::default()
        }
    }

    fn tensors(&mut self) -> Vec<TensorUse> {
        storage::memory_use(&self.run)
    }

    fn charts(&mut self, kind: ChartKind) -> Vec<Chart> {
        Vec::from_iter((kind == ChartKind::Memory).then(|| storage::scratch_chart(&self.run)))
    }

    fn retime_without(&mut self, spans: &[SpanId]) -> Option<Retimed> {
        let trace = self.trace();
        let cycle = |span: SpanId| trace.span(span).start;
        let is_emptied = |removed: &&[SpanId]| {
            let cycle = cycle(removed[0]);
            removed.len() as u32 == trace.first_span_from(cycle + 1) - trace.first_span_from(cycle)
        };
        let emptied = spans.chunk_by(|&a, &b| cycle(a) == cycle(b)).filter(is_emptied).count() as u64;
        let method = "A bundle that would be left empty is dropped. The rest stay as they are, so packing them again may gain more.";
        Some(Retimed { ticks: u64::from(trace.duration) - emptied, method: method.to_owned() })
    }

    /// The last operation of the cycles just before to use a word that `span` overwrites.
    fn blockers(&mut self, span: SpanId) -> Vec<(SpanId, DependenceKind)> {
        const LOOK_BACK: u32 = 2048;
        let (run, trace) = (&self.run, &self.recording.trace);
        let cycle = trace.span(span).start;
        let mut last_users = vec![None; run.location_count()];
        let mut blocker = None;
        self.rewinder.replay(run, trace, cycle.saturating_sub(LOOK_BACK)..cycle + 1, |effects| {
            for operation in &effects.operations {
                if operation.span == span {
                    blocker =
                        effects.writes(operation).filter_map(|location| last_users[location as usize]).max();
                } else if effects.cycle < cycle {
                    let used = effects.reads(operation).chain(effects.writes(operation));
                    used.for_each(|location| last_users[location as usize] = Some(operation.span));
                }
            }
        });
        blocker.take_if(|blocker| trace.dependences.producers(span).contains(blocker));
        Vec::from_iter(blocker.map(|blocker| (blocker, DependenceKind::Reuse)))
    }
}

fn areas(names: &[ScratchName]) -> Vec<Area> {
    names.iter().map(|name| Area { name: name.name.clone(), start: name.start, words: name.words }).collect()
}

fn operands(run: &Run, effects: &Effects, operation: &Operation) -> Vec<Operand> {
    let (slot, lanes) = (operation.slot, effects.lanes(operation));
    let scratch_name = |access: Access| {
        let written = run.program().as_written(operation.id).access(access.operand).unwrap_or(access);
        let name = run.program().names.describe(written.start).replace('`', "");
        if written.start == access.start { name } else { format!("{name}, in word {}", access.start) }
    };
    let memory_name = || {
        let address = lanes[0].reads().first().map_or(0, |pointer| pointer.value);
        let name = Area::name_word(&run.layout, address).map(|name| format!(" ({name})")).unwrap_or_default();
        format!("memory word {address}{name}")
    };
    let read = |index: usize, name, words: u8| {
        let reads = lanes.iter().take(words.into()).filter_map(|lane| lane.reads().get(index));
        Operand { name, is_written: false, values: reads.map(|read| read.value).collect() }
    };
    let scratch_reads =
        slot.reads().enumerate().map(|(at, access)| read(at, scratch_name(access), access.words));
    let mut operands = Vec::from_iter(scratch_reads);
    let written = match slot.memory() {
        Some(access) if access.is_store => Some(memory_name()),
        loaded => {
            operands.extend(loaded.map(|access| read(1, memory_name(), access.words)));
            slot.write().map(scratch_name)
        }
    };
    let values = lanes.iter().filter(|_| !effects.is_faulted).map(|lane| lane.value).collect();
    operands.extend(written.map(|name| Operand { name, is_written: true, values }));
    operands
}
