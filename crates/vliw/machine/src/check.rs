//! Runs a program on several inputs and compares its outputs with the reference's.

use cyclelab_machine::{Evidence, Inputs, Mismatch, Outcome, Problem, Stage, Stopwatch, Verdict};
use cyclelab_source::Diagnostic;
use cyclelab_source::words::grouped;
use cyclelab_trace::{Area, Diagnosis};
use cyclelab_vliw::{Executable, Lockstep, Processor, Stop, limits};
use cyclelab_vliw_analysis::{
    Reference, Run, check_compares, diagnose, engine_use, has_assumptions, lint, run_assuming,
};

use crate::python::MACHINE_LIMITS;
use crate::tasks::bare_instance;
use crate::{Built, Instance, config, instance};

/// How many inputs a program is run on for its author.
const USUAL_INPUTS: u32 = 8;
/// How many other inputs the profiler compares a run with, to see what is the same for all.
const INPUTS_COMPARED: usize = 3;
const MISMATCHES_SHOWN: usize = 4;
const TRACE_WORDS_SHOWN: usize = 64;

/// A verdict, with the run that shows it best: the first to fail, or else the slowest.
pub struct Checked {
    /// What the check found, over all of the inputs tried.
    pub verdict: Verdict,
    /// The program with the input that failed or was slowest, ready to be run again for a profile.
    pub run: Run,
    reference: Reference,
    /// How many of the verdict's diagnostics, from the first, are slips in the source that may explain a failure.
    slip_count: usize,
}

/// Runs a program on one input after another until one fails, and lints it.
pub fn check(problem: &Problem, built: Built, inputs: Inputs, stopwatch: &mut Stopwatch) -> Checked {
    let executable = stopwatch.time(Stage::Load, || Executable::new(built.program, config(problem)));
    let count = match (&problem.cases, inputs) {
        (Some(cases), _) => cases.count(),
        (None, Inputs::Usual) => USUAL_INPUTS,
        (None, Inputs::Judged(count)) => count,
    };
    let (mut verdict, mut shown) = check_input(problem, &executable, 0, count, stopwatch);
    let (mut are_indices_right, mut other_memories) = (verdict.are_indices_right, Vec::new());
    let mut lockstep =
        (verdict.is_correct() && !has_assumptions(executable.program())).then(|| Lockstep::new(&executable));
    'inputs: for batch in Vec::from_iter(1..count).chunks(Lockstep::INPUTS) {
        if !verdict.is_correct() {
            break;
        }
        let instances = Vec::from_iter(batch.iter().map(|&index| bare_instance(problem, index)));
        let compared = instances.iter().take(INPUTS_COMPARED - other_memories.len());
        other_memories.extend(compared.map(|it| it.memory.clone()));
        if let Some(indices) =
            lockstep.as_mut().and_then(|machines| passes_together(machines, &instances, verdict.cycles?))
        {
            are_indices_right = are_indices_right.min(indices);
            continue;
        }
        lockstep = None;
        for &index in batch {
            let (next, instance) = check_input(problem, &executable, index, count, &mut Stopwatch::default());
            are_indices_right = are_indices_right.min(next.are_indices_right);
            if !next.is_correct() || next.cycles > verdict.cycles {
                verdict = Verdict { cycles: next.cycles.and(next.cycles.max(verdict.cycles)), ..next };
                shown = instance;
            }
            if !verdict.is_correct() {
                break 'inputs;
            }
        }
    }

    let Instance { memory, layout, fixed_words, reference, .. } = shown;
    let cycle_limit = problem.setup.cycle_limit;
    if verdict.cycles.is_some() {
        verdict.engines = engine_use(&executable, &memory, cycle_limit);
    }
    verdict.are_indices_right = are_indices_right;
    verdict.inputs_passed = if verdict.is_correct() { count } else { 0 };
    verdict.unscored_reasons = problem.unscored_reasons();
    verdict.diagnostics.extend(built.warnings.into_iter().chain(lint(executable.program())));
    let slips = if verdict.is_correct() { Vec::new() } else { built.slips };
    let slip_count = slips.len();
    verdict.diagnostics.splice(..0, slips);
    let run = Run { executable, memory, other_memories, layout, fixed_words, cycle_limit };
    Checked { verdict, run, reference, slip_count }
}

/// Runs inputs in lockstep. If all are right within `cycles`, it gives whether their indices are too. Anything else is
/// left for them to show one at a time.
fn passes_together(machines: &mut Lockstep, instances: &[Instance], cycles: u64) -> Option<Option<bool>> {
    let instances: [_; Lockstep::INPUTS] = std::array::from_fn(|input| &instances[input % instances.len()]);
    machines.run(instances.map(|instance| &instance.memory[..]), cycles)?;
    let is_right = |area: &Area| {
        area.addresses()
            .all(|address| machines.word(address) == instances.map(|it| it.expected[address as usize]))
    };
    is_right(&instances[0].values).then(|| instances[0].indices.as_ref().map(is_right))
}

/// The error for a program that is still running at a problem's cycle limit.
pub(crate) fn out_of_cycles(problem: &Problem) -> Diagnostic {
    let limit = grouped(problem.setup.cycle_limit);
    Diagnostic::error("cycle-limit", format!("still running after {limit} cycles, which is the limit"))
}

/// Runs input number `index`, of `count`.
fn check_input(
    problem: &Problem,
    executable: &Executable,
    index: u32,
    count: u32,
    stopwatch: &mut Stopwatch,
) -> (Verdict, Instance) {
    let instance = instance(problem, index);
    let mut processor = Processor::new(executable, instance.memory.clone());
    let (stop, broken) = stopwatch
        .time(Stage::Simulate, || run_assuming(&mut processor, executable, problem.setup.cycle_limit));
    let mut verdict = match stop {
        _ if let Some(error) = broken => Verdict::new(Outcome::Fault, vec![error]),
        Ok(Stop::Finished) => grade(&processor, &instance, index, count),
        Ok(Stop::OutOfCycles) => Verdict::new(Outcome::Unfinished, vec![out_of_cycles(problem)]),
        Err(fault) => Verdict::new(Outcome::Fault, vec![fault.diagnostic(executable)]),
    };
    let traced = processor.cores()[0].trace_buffer();
    if !traced.is_empty() {
        verdict.evidence.push(Evidence::Traced(traced.iter().take(TRACE_WORDS_SHOWN).copied().collect()));
    }
    if traced.len() == limits::TRACE_BUFFER_WORDS {
        let message = format!("the trace buffer is full: it keeps the first {} words", grouped(traced.len()));
        verdict.diagnostics.push(Diagnostic::note("limit", message));
    }
    (verdict, instance)
}

fn grade(processor: &Processor, instance: &Instance, input: u32, inputs: u32) -> Verdict {
    let found = |address: u32| processor.memory()[address as usize];
    let expected = |address: u32| instance.expected[address as usize];
    let is_wrong = |&address: &u32| found(address) != expected(address);
    let mismatch = |address: u32| {
        // What is graded may span several arrays.
        let array = instance.layout.iter().find(|it| it.addresses().contains(&address));
        let array = array.unwrap_or(&instance.values);
        let name = format!("{}[{}]", array.name, address - array.start);
        Evidence::Mismatch(Mismatch { name, found: found(address), expected: expected(address) })
    };
    let wrong = Vec::from_iter(instance.values.addresses().filter(is_wrong));
    let mut verdict =
        Verdict::new(if wrong.is_empty() { Outcome::Correct } else { Outcome::Wrong }, Vec::new());
    if !wrong.is_empty() {
        let (count, total) = (grouped(wrong.len()), grouped(instance.values.words));
        let message = format!("{count} of {total} values wrong on input {} of {inputs}", input + 1);
        verdict.diagnostics.push(Diagnostic::error("wrong-result", message));
    }
    verdict.cycles = Some(processor.cycle());
    verdict.are_indices_right = instance.indices.as_ref().map(|it| !it.addresses().any(|at| is_wrong(&at)));
    verdict.evidence = wrong.into_iter().take(MISMATCHES_SHOWN).map(mismatch).collect();
    verdict
}

impl Checked {
    /// Searches for the cause of a failure, which is the slower half of checking. The diagnostics that it
    /// gives replace the verdict's, with the likeliest cause first.
    pub fn diagnose(&self) -> Diagnosis {
        if self.verdict.is_correct() {
            self.review()
        } else {
            self.arrange(diagnose(&self.run, &self.reference))
        }
    }

    /// Like [`Self::diagnose`], but without the search for a fault, which a correct run does not need.
    pub fn review(&self) -> Diagnosis {
        self.arrange(Diagnosis::default())
    }

    fn arrange(&self, mut diagnosis: Diagnosis) -> Diagnosis {
        let causes = &diagnosis.diagnostics[..];
        let compares = &check_compares(&self.run, &self.reference)[..];
        let (slips, own) = self.verdict.diagnostics.split_at(self.slip_count);
        // A fault is its own best description; "the result is wrong" is the least useful thing to say.
        let parts = if self.verdict.outcome == Outcome::Wrong {
            [slips, causes, compares, own]
        } else {
            [slips, own, causes, compares]
        };
        diagnosis.diagnostics = parts.concat();
        if let Some(cause) =
            diagnosis.diagnostics.iter().position(|diagnostic| diagnostic.code == MACHINE_LIMITS)
        {
            diagnosis.diagnostics[..=cause].rotate_right(1);
        }
        diagnosis
    }
}
