//! The slow half of judging a kernel: computing its values, and comparing them with the reference's.

use cyclelab_machine::{Outcome, Problem, Verdict};
use cyclelab_neuron::{
    Array, CORRUPTING_WARNINGS, Inputs, Program, Schedule, check_limits, check_schedule, execute, tuple,
};
use cyclelab_source::Diagnostic;
use cyclelab_source::words::count;

use crate::case::{Case, Input, Sign};
use crate::grade::{Failure, grade};
use crate::settings::target;
use crate::tasks::{cases, reference};
use crate::time::{Timed, on_case};
use crate::trial::{Trial, Trials, input_number};
use crate::{Depth, own_task};

/// The work that a server spends on one entry's inputs, in FLOPs or the equivalent: about a second.
const JUDGING_WORK: f64 = 2e10;
/// The work of making, moving and comparing a byte: it takes about as long as this many FLOPs of a matmul.
const BYTE_WORK: f64 = 64.0;
const MIN_JUDGED_INPUTS: u32 = 2;

struct Checker<'a> {
    problem: &'a Problem,
    on_work: &'a mut dyn FnMut(f64),
    /// How many inputs of each sign a case is tried on.
    rounds: u32,
    ready: &'a Trials,
    /// What `device_print` printed in the first run. It is `None` until then.
    printed: Option<String>,
    passed: u32,
    notes: Vec<Diagnostic>,
}

/// Whether a timed kernel has values to check. It has none after a failure, at [`Depth::Timing`], or if it was
/// a script, which has computed its own.
pub(crate) fn has_values(Timed { problem, verdict, .. }: &Timed) -> bool {
    verdict.outcome == Outcome::Unchecked && Depth::of(problem) != Depth::Timing && !cases(problem).is_empty()
}

/// Computes a kernel's values on each case, compares them with the reference's, and updates its verdict. It
/// gives what `device_print` printed in the first run. Any trial that is not `ready` is made here. `on_progress` is told the share that is done.
pub(crate) fn verify(timed: &mut Timed, ready: &Trials, on_progress: &mut dyn FnMut(f64)) -> String {
    let mut cases = cases(&timed.problem);
    if let [case] = &mut cases[..]
        && case.output.is_none()
        && timed.problem.cases.is_none()
    {
        *case = Case::of_program(&timed.programs[0]);
    }
    verify_cases(timed, &cases, 1, ready, on_progress)
}

/// Like [`verify`], for a stranger's entry: on `wanted` inputs of the timed shape, or on fewer if the task is a
/// heavy one. A correct entry's schedule is then checked, by code that did not make it.
pub(crate) fn judge(timed: &mut Timed, wanted: u32) -> String {
    let case = cases(&timed.problem).swap_remove(0);
    let bytes: u64 = case.inputs.iter().chain(&case.output).map(Input::bytes).sum();
    let affordable = (JUDGING_WORK / (case.flops + BYTE_WORK * bytes as f64)) as u32;
    let rounds = affordable.clamp(MIN_JUDGED_INPUTS, wanted).div_ceil(case.signs.len() as u32);
    let printed = verify_cases(timed, &[case], rounds, &Trials::new(), &mut |_| {});
    // Any other entry is refused already, and may be too large to follow byte by byte.
    if timed.verdict.is_correct()
        && let Err(error) = check_schedule(&timed.programs[0], &timed.schedule)
    {
        timed.verdict = Verdict::own_fault(*error);
    }
    printed
}

fn verify_cases(
    timed: &mut Timed,
    cases: &[Case],
    rounds: u32,
    ready: &Trials,
    on_progress: &mut dyn FnMut(f64),
) -> String {
    let verdict = &mut timed.verdict;
    let work = |(program, case): (&Program, &Case)| {
        let trials = timed.problem.cases.as_ref().map_or(rounds * case.signs.len() as u32, |own| own.count());
        Ok((check_limits(program)? + if ready.is_empty() { case.flops } else { 0.0 }) * f64::from(trials))
    };
    let works: Result<Vec<f64>, Box<Diagnostic>> = timed.programs.iter().zip(cases).map(work).collect();
    let works = match works {
        Ok(works) => works,
        Err(error) => {
            verdict.outcome = Outcome::Fault;
            verdict.diagnostics.insert(0, *error);
            return String::new();
        }
    };
    // The quickest goes first, since a mistake shows in most of them.
    let mut order: Vec<_> = (0..works.len()).collect();
    order.sort_by(|&a, &b| works[a].total_cmp(&works[b]));
    let (total, mut done) = (works.iter().sum::<f64>(), 0.0);
    let on_work = &mut |work| {
        done += work;
        on_progress((done / total).min(1.0));
    };
    let problem = &timed.problem;
    let mut checker =
        Checker { problem, on_work, rounds, ready, printed: None, passed: 0, notes: Vec::new() };
    let checked = order.into_iter().try_for_each(|index| {
        checker.check(&timed.programs[index], &cases[index], index).map_err(|mut failure| {
            let error = failure.diagnostics.pop_if(|_| cases.len() > 1);
            failure.diagnostics.extend(error.map(|error| on_case(&cases[index], error)));
            failure
        })
    });

    verdict.inputs_passed = checker.passed;
    verdict.diagnostics.extend(checker.notes);
    match checked {
        Ok(()) if checker.passed > 0 => verdict.outcome = Outcome::Correct,
        Ok(()) => {}
        Err(Failure { outcome, diagnostics, evidence }) => {
            verdict.outcome = outcome;
            verdict.evidence = evidence;
            let is_told = |known: &Diagnostic| {
                diagnostics.iter().any(|new| new.code == known.code && new.places == known.places)
            };
            verdict.diagnostics.retain(|known| !is_told(known));
            verdict.diagnostics.splice(..0, diagnostics);
            // A warning that explains a wrong result says more than the result does.
            let rank = |it: &Diagnostic| {
                CORRUPTING_WARNINGS.iter().position(|&code| code == it.code && outcome == Outcome::Wrong)
            };
            verdict.diagnostics.sort_by_key(|it| rank(it).unwrap_or(usize::MAX));
        }
    }
    checker.printed.unwrap_or_default()
}

impl Checker<'_> {
    fn check(&mut self, program: &Program, case: &Case, index: usize) -> Result<(), Failure> {
        if index > 0 {
            Schedule::new(program, target(self.problem))?;
        }
        if let Some(cases) = &self.problem.cases {
            for index in 0..cases.count() {
                own_task::check(self.problem, program, index, self.on_work, &mut self.printed)?;
                self.passed += 1;
            }
            return Ok(());
        }
        for (round, &sign) in
            (0..self.rounds).flat_map(|round| case.signs.iter().map(move |sign| (round, sign)))
        {
            let number = input_number(index as u32 * self.rounds + round, sign);
            // With nothing to compare with, the inputs are those that a run-time loop was unrolled for.
            let number = if case.output.is_none() { 0 } else { number };
            let Trial { arrays, expected } = match self.ready.get(&number) {
                Some(trial) => trial.clone(),
                None => Trial::new(self.problem, case, sign, number, self.on_work),
            };
            let computed = execute(program, input_cells(program, arrays), self.on_work)?;
            self.printed.get_or_insert(computed.printed);
            match expected.zip(case.output.as_ref()) {
                Some((expected, wanted)) => grade(program, sign, computed.outputs, wanted, &expected)?,
                None => self.notes.extend(computed.outputs.into_iter().map(summarise)),
            }
            self.passed += u32::from(case.output.is_some());
        }
        Ok(())
    }
}

/// The cells of a program's inputs. If it takes its result as one more argument, that starts unwritten.
fn input_cells(program: &Program, arrays: Vec<Array>) -> Vec<Vec<f32>> {
    let result = program.inputs().nth(arrays.len());
    let result = result.map(|site| vec![f32::NAN; site.shape.iter().product::<u32>() as usize]);
    arrays.into_iter().map(|array| array.cells).chain(result).collect()
}

/// The cells of the random inputs that a kernel with typed arguments is run on.
pub(crate) fn random_inputs(program: &Program, seed: u64) -> Vec<Vec<f32>> {
    input_cells(program, Case::of_program(program).arrays(Sign::Signed, seed))
}

/// The inputs on which the profiler shows values: the first that the timed case is checked on.
pub(crate) fn first_inputs(problem: Problem) -> Inputs {
    if let Some((own, cases)) = problem.own_task().cloned().zip(problem.cases.clone()) {
        let description = "The values are for the first input that the kernel is checked on.".to_owned();
        return Inputs { description, make: Box::new(move |_| own_task::input_cells(&own, &cases, 0)) };
    }
    let Some(case) = cases(&problem).into_iter().next() else {
        let make = move |program: &Program| random_inputs(program, problem.input_seed(0));
        let description =
            "The inputs are random values from −1 to 1, not the script's own arrays.".to_owned();
        return Inputs { description, make: Box::new(make) };
    };
    let sign = case.signs[0];
    let description =
        format!("The values are for the first {} that the kernel is checked on.", sign.inputs());
    let make = move |program: &Program| {
        if case.output.is_none() {
            return random_inputs(program, problem.input_seed(0));
        }
        let mut arrays = case.arrays(sign, problem.input_seed(input_number(0, sign)));
        if let Some(reference) = reference(problem.task).filter(|_| case.has_derived_inputs) {
            reference(&case, &mut arrays, &mut |_| {});
        }
        input_cells(program, arrays)
    };
    Inputs { description, make: Box::new(make) }
}

/// Gives the range and mean of an output that has no reference to be compared with.
fn summarise(output: Array) -> Diagnostic {
    let what = format!("the result is {} {}", tuple(&output.shape), output.dtype.name());
    let (finite, others): (Vec<_>, Vec<_>) =
        output.into_floats().into_iter().partition(|value| value.is_finite());
    let (least, most) =
        finite.iter().fold((f32::NAN, f32::NAN), |(least, most), &it| (least.min(it), most.max(it)));
    let mean = finite.iter().map(|&value| f64::from(value)).sum::<f64>() / finite.len() as f64;
    let message = format!("{what}: from {least} to {most}, with a mean of {}", mean as f32);
    if others.is_empty() {
        return Diagnostic::note("result", message);
    }
    let others = count(others.len(), "value");
    Diagnostic::warning("not-finite", format!("{message}, apart from {others} unwritten, NaN or infinite"))
}
