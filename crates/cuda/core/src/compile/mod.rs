//! Does to a kernel what any compiler would.
//!
//! It walks the kernel's statements with what is known of each variable. That inlines every call, unrolls loops,
//! keeps small arrays in registers, folds constants into addresses, fuses multiply-adds, and hoists what a loop
//! does not change. Passes over the instructions then drop what is unused, join neighbouring loads of shared
//! memory, move loads early, reduce the strength of addresses, join the halves of a `half2`, and count the
//! registers.

mod control;
mod expressions;
mod liveness;
mod loops;
mod pairs;
mod predicate;
mod provenance;
mod registers;
mod schedule;
mod strength;
mod values;
mod variables;
mod vectorise;

use std::collections::BTreeSet;

use cyclelab_cuda_lang::{Address, Error, Fallible, FunctionId, Program, Site, Space};
use cyclelab_source::words::grouped;
use cyclelab_source::{Origin, OriginId, SourceMap};
use rustc_hash::{FxHashMap, FxHashSet};

use self::control::OpenLabel;
use self::values::{Definition, Value};
use self::variables::{Cell, Change, Object};
use crate::kernel::{Instruction, Kernel, Local, Op, Register, Registers, Uniform};

/// The most instructions that a kernel may have once it is compiled.
const MAX_INSTRUCTIONS: usize = 1 << 17;
/// The most expressions that compiling one kernel may go through, counting each turn that is unrolled.
const MAX_EFFORT: u64 = 12_000_000;
const TOO_LARGE_HINT: &str = "Put `#pragma unroll 1` before an outer loop.";

/// A variable, by its function and its slot.
type Variable = (FunctionId, u32);

struct Compiler<'a> {
    program: &'a Program,
    /// The variables that must lie in local memory.
    locals: &'a [Variable],
    /// The variables that have turned out to need that too.
    misfits: BTreeSet<Variable>,
    /// The instructions so far: those outside any loop, and then those of each loop that is open.
    levels: Vec<Level>,
    definitions: Vec<Definition>,
    uniforms: FxHashMap<(Uniform, bool), Register>,
    /// The results that can be used again, and their keys in the order in which they were made.
    available: FxHashMap<Computation, Registers>,
    made: Vec<Computation>,
    /// A number that changes whenever memory may have.
    memory_version: u32,
    objects: Vec<Object>,
    /// What each variable is known to hold. Any other must be read from its own register.
    known: FxHashMap<Cell, Value>,
    changes: Vec<Change>,
    labels: Vec<OpenLabel>,
    label_count: u32,
    is_reachable: bool,
    frames: Vec<Frame>,
    source_map: SourceMap,
    origins: FxHashMap<(Site, OriginId), OriginId>,
    sites: Vec<Site>,
    /// The origins of the calls that pass a struct, such as a `half2`, to one of the runtime's functions.
    pair_calls: FxHashSet<OriginId>,
    effort: u64,
    depth: u32,
}

/// An operation on its inputs, with how many outputs it has and the version of memory that it read.
type Computation = (Op, Registers, usize, u32);

#[derive(Default)]
struct Level {
    code: Vec<Instruction>,
    /// The variables that the loop changes.
    changed: FxHashSet<Cell>,
}

/// A function that is being inlined.
struct Frame {
    function: FunctionId,
    /// The object that is its first slot. The others follow.
    first_object: usize,
    /// How many labels were open when it was called.
    outer_labels: usize,
    call: OriginId,
}

pub(crate) fn compile(program: &Program, kernel: FunctionId) -> Fallible<Kernel> {
    let mut locals = Vec::new();
    loop {
        let mut compiler = Compiler::new(program, &locals);
        let function = &program.functions[kernel];
        let arguments = function.parameters.iter().enumerate();
        let arguments = Vec::from_iter(
            arguments.map(|(at, it)| compiler.uniform(Uniform::Argument(at), it.scalar.is_wide()).into()),
        );
        compiler.inline(kernel, arguments, Site::default())?;
        let mut code = std::mem::take(&mut compiler.levels[0].code);
        liveness::remove_dead_code(&mut code, &compiler.definitions);
        // A variable whose address is still needed cannot be a register, and the kernel is compiled again.
        let escaped =
            Vec::from_iter(compiler.constants_in(&code).filter_map(|bits| compiler.object_at(bits)));
        compiler.misfits.extend(escaped.into_iter().filter_map(|object| compiler.objects[object].variable));
        if compiler.misfits.is_empty() {
            return compiler.finish(code, kernel);
        }
        let misfits = compiler.misfits;
        locals.extend(misfits);
    }
}

impl<'a> Compiler<'a> {
    fn new(program: &'a Program, locals: &'a [Variable]) -> Self {
        let mut source_map = SourceMap::default();
        source_map.files = program.files[1..].to_vec();
        Self {
            program,
            locals,
            misfits: BTreeSet::new(),
            levels: vec![Level::default()],
            definitions: Vec::new(),
            uniforms: FxHashMap::default(),
            available: FxHashMap::default(),
            made: Vec::new(),
            memory_version: 1,
            objects: Vec::new(),
            known: FxHashMap::default(),
            changes: Vec::new(),
            labels: Vec::new(),
            label_count: 0,
            is_reachable: true,
            frames: Vec::new(),
            source_map,
            origins: FxHashMap::default(),
            sites: vec![Site::default()],
            pair_calls: FxHashSet::default(),
            effort: 0,
            depth: 0,
        }
    }

    /// The number of the loops that are open.
    fn level(&self) -> usize {
        self.levels.len() - 1
    }

    /// The object that is a slot of the function that is being inlined.
    fn object_in(&self, slot: u32) -> usize {
        self.frames.last().map_or(0, |frame| frame.first_object) + slot as usize
    }

    /// The origin of what is written at `site`, in the function that is being inlined.
    fn origin(&mut self, site: Site) -> OriginId {
        let caller = self.frames.last().map_or(OriginId::UNKNOWN, |frame| frame.call);
        if site.is_in_runtime() {
            return caller;
        }
        *self.origins.entry((site, caller)).or_insert_with(|| {
            self.sites.push(site);
            let columns = Some((site.column.into(), u32::from(site.column) + u32::from(site.length)));
            let origin = Origin { file: site.file - 1, line: site.line, columns, caller, region: None };
            self.source_map.add(origin)
        })
    }

    /// `site` if it is a person's, and otherwise the call that led into the runtime.
    fn blamed(&mut self, site: Site) -> Site {
        let origin = self.origin(site);
        self.sites[origin.index()]
    }

    /// Takes a step that may lead back to itself.
    fn nested<T>(&mut self, site: Site, step: impl FnOnce(&mut Self) -> Fallible<T>) -> Fallible<T> {
        const DEEPEST: u32 = 400;
        self.effort += 1;
        if self.effort > MAX_EFFORT || self.depth > DEEPEST {
            let message = "with its calls inlined and its loops unrolled, this kernel is too large";
            return Err(Error::new(Error::LIMIT, message, self.blamed(site)).hint(TOO_LARGE_HINT));
        }
        self.depth += 1;
        let result = step(self);
        self.depth -= 1;
        result
    }

    /// Each constant that `code` has, as an operand or in an address.
    fn constants_in(&self, code: &[Instruction]) -> impl Iterator<Item = u64> {
        code.iter().flat_map(|instruction| {
            let wide = instruction.inputs.iter().filter(|input| input.is_wide());
            let operands = wide.filter_map(|&input| self.constant_of(input));
            operands.chain(instruction.op.access().map(|access| access.offset))
        })
    }

    /// The index among the program's globals of the `__shared__` variable that a pointer points into.
    fn shared_at(&self, pointer: u64) -> Option<usize> {
        let index = Address::of(pointer).allocation.checked_sub(Address::FIRST_GLOBAL)? as usize;
        (self.program.globals.get(index)?.space == Space::Shared).then_some(index)
    }

    fn finish(self, mut code: Vec<Instruction>, kernel: FunctionId) -> Fallible<Kernel> {
        let function = &self.program.functions[kernel];
        if code.len() > MAX_INSTRUCTIONS {
            let [size, limit] = [code.len(), MAX_INSTRUCTIONS].map(grouped);
            let message = format!("this kernel compiles to {size} instructions; the limit is {limit}");
            return Err(Error::new(Error::LIMIT, message, function.site).hint(TOO_LARGE_HINT));
        }
        let provenances = provenance::Provenances::find(&self, &code, function);
        vectorise::join_shared_loads(&self, &mut code, &provenances);
        schedule::move_loads_early(&mut code, &provenances);
        let live_words = liveness::remove_dead_code(&mut code, &self.definitions);
        let shared = BTreeSet::from_iter(self.constants_in(&code).filter_map(|bits| self.shared_at(bits)));
        strength::mark_reduced(&mut code, &self.definitions);
        pairs::mark_second_halves(&mut code, &self.pair_calls);
        predicate::batch_loads(&mut code, &provenances);
        let written = provenances.written(&code);
        let allocated = registers::allocate(&mut code, &self.definitions);
        let local = |&(function, slot): &Variable| {
            let slot = &self.program.functions[function].slots[slot as usize];
            Local { name: slot.name.clone(), site: slot.site, size: slot.size }
        };
        Ok(Kernel {
            name: function.name.clone(),
            site: function.site,
            code,
            uniforms: allocated.uniforms,
            register_counts: allocated.counts,
            registers_needed: live_words + registers::RESERVED,
            launch_bounds: function.launch_bounds,
            label_count: allocated.labels.len(),
            // The kernel's own body is the first label to be opened.
            exit_label: allocated.labels.get(&0).copied(),
            shared: Vec::from_iter(shared),
            locals: self.locals.iter().map(local).collect(),
            written,
            source_map: self.source_map,
            sites: self.sites,
        })
    }
}
