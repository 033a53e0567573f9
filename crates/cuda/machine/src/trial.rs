//! One run of a program, on one set of inputs.

use std::rc::Rc;

use cyclelab_cuda::{Argument, Contents, Coverage, Options, Run};
use cyclelab_cuda_lang::Program;
use cyclelab_machine::Problem;

use crate::build::timed_call;
use crate::call::Call;
use crate::compare::Output;
use crate::inputs::Input;
use crate::own_task;
use crate::reference::Reference;
use crate::settings::{LAUNCH, chip};
use crate::workload::Workload;

/// A call of `solve`, with the values of its inputs.
pub(crate) struct Trial<'a> {
    problem: &'a Problem,
    pub call: Call,
    values: Values,
}

#[derive(Clone, Copy)]
enum Values {
    /// A built-in task's inputs, made from a seed.
    Seeded(Workload, u64),
    /// The case of a person's own task that has this index.
    Case(u32),
}

impl<'a> Trial<'a> {
    /// The trial that a program is timed on. There is none if it runs from `main`.
    pub fn scored(problem: &'a Problem) -> Option<Self> {
        match Workload::of(problem) {
            Some(workload) => Some(Self::seeded(problem, workload, problem.input_seed(0))),
            None => Self::case(problem, 0),
        }
    }

    pub fn seeded(problem: &'a Problem, workload: Workload, seed: u64) -> Self {
        Self { problem, call: workload.call(), values: Values::Seeded(workload, seed) }
    }

    /// One of the cases of a person's own task.
    pub fn case(problem: &'a Problem, index: u32) -> Option<Self> {
        Some(Self { problem, call: timed_call(problem)?, values: Values::Case(index) })
    }

    pub fn run(&self, program: &Program, coverage: Coverage) -> Run {
        let arrays = self.call.arrays().enumerate().map(|(position, array)| Argument::Array {
            name: array.name.clone(),
            length: array.length(),
            contents: if position < self.call.inputs.len() { self.input(position) } else { Contents::Zeros },
        });
        let numbers = self.call.numbers.iter().map(|number| Argument::Integer(number.bits.cast_signed()));
        // A person's own run keeps to a server's rules, so that it gets the same verdict.
        let options = Options {
            arguments: arrays.chain(numbers).collect(),
            is_judged: true,
            ..options(self.problem, coverage)
        };
        cyclelab_cuda::run(program, &options)
    }

    fn input(&self, position: usize) -> Contents {
        match (self.values, self.problem.cases.clone()) {
            (Values::Seeded(workload, seed), _) => {
                let input = Input::new(workload, seed, position);
                Contents::Generated(Rc::new(move |index| input.get(index).to_bits()))
            }
            (Values::Case(case), Some(cases)) => Contents::Generated(Rc::new(move |index| {
                cases.get(case)[position].get(index).copied().unwrap_or_default()
            })),
            // Until its file has been run, a task has no values, and a program can only be timed.
            (Values::Case(_), None) => Contents::Zeros,
        }
    }

    /// The outputs that `run` left, each with its reference.
    pub fn outputs<'b>(&'b self, run: &'b Run) -> impl Iterator<Item = Output<'b>> {
        let arrays = self.call.arrays().zip(&run.arrays).enumerate().skip(self.call.inputs.len());
        arrays.map(|(position, (array, words))| {
            let reference = match self.values {
                Values::Seeded(workload, seed) => Reference::of(workload, seed),
                Values::Case(case) => {
                    let own = self.problem.own_task().zip(self.problem.cases.as_deref());
                    let (own, cases) = own.expect("only a task with cases has values to check");
                    own_task::reference(own, array.element, &cases.get(case)[position])
                }
            };
            Output { array, words, reference }
        })
    }
}

/// The options for a run of `problem` that has no arguments, and is not judged.
pub(crate) fn options(problem: &Problem, coverage: Coverage) -> Options {
    let profiled_launch = problem.setup.number(&LAUNCH) as usize;
    Options { chip: chip(problem), arguments: Vec::new(), coverage, profiled_launch, is_judged: false }
}
