//! The NeuronCore's side of the [`Simulator`] trait.

use std::rc::Rc;

use cyclelab_machine::{
    Answers, Inputs, Machine, Measurement, Problem, PythonName, Simulator, Source, Stopwatch, ToolError,
    Verdict, Written,
};
use cyclelab_neuron::Profile;
use cyclelab_source::{Diagnostic, File, Language};
use cyclelab_trace::Inspector;

use crate::time::{Timed, time};
use crate::trial::{self, Trials};
use crate::{NeuronCore, canonical, names, python, verify};

/// Models the time of NeuronCore kernels, and computes their values.
pub struct NeuronSimulator;

impl Simulator for NeuronSimulator {
    fn machine(&self) -> &'static dyn Machine {
        &NeuronCore
    }

    fn measure(
        &self,
        problem: &Problem,
        source: Source,
        inputs: Inputs,
        stopwatch: &mut Stopwatch,
    ) -> Result<Box<dyn Measurement>, Vec<Diagnostic>> {
        let timed = time(problem, source, stopwatch)?;
        let has_values_to_check = verify::has_values(&timed);
        Ok(Box::new(NeuronMeasurement { timed, inputs, ready: Rc::default(), has_values_to_check }))
    }

    fn convert(&self, problem: &Problem, source: Source, _: Language, _: bool) -> Result<Written, ToolError> {
        time(problem, source, &mut Stopwatch::default()).map_err(ToolError::NotBuilt)?;
        let text = source.python.map(python::timed_program).or(source.file.text().map(|text| &**text));
        Ok(Written { text: text.unwrap_or_default().to_owned(), warnings: Vec::new() })
    }

    fn canonical_form(&self, _: &Problem, file: &File) -> Option<Vec<u8>> {
        canonical::canonical_form(file.text()?)
    }

    fn python_names(&self) -> Vec<PythonName> {
        names::all()
    }

    fn work_out_answers(&self, problem: &Problem) -> Option<Answers> {
        Some(Rc::new(trial::work_out_all(problem)?))
    }

    fn answer_script(&self, request: &[u8]) -> Vec<u8> {
        cyclelab_neuron::host::answer(request, verify::random_inputs)
    }
}

struct NeuronMeasurement {
    timed: Timed,
    inputs: Inputs,
    ready: Rc<Trials>,
    has_values_to_check: bool,
}

impl Measurement for NeuronMeasurement {
    fn verdict(&self) -> &Verdict {
        &self.timed.verdict
    }

    fn has_values_to_check(&self) -> bool {
        self.has_values_to_check
    }

    fn use_answers(&mut self, answers: Answers) {
        self.ready = answers.downcast().unwrap_or_default();
    }

    fn check_values(&mut self, on_progress: &mut dyn FnMut(f64)) -> String {
        match self.inputs {
            _ if !std::mem::take(&mut self.has_values_to_check) => String::new(),
            Inputs::Usual => verify::verify(&mut self.timed, &self.ready, on_progress),
            Inputs::Judged(count) => verify::judge(&mut self.timed, count),
        }
    }

    fn into_inspector(self: Box<Self>) -> Box<dyn Inspector> {
        let Timed { mut programs, schedule, problem, .. } = self.timed;
        Box::new(Profile::new(programs.swap_remove(0), schedule).with_inputs(verify::first_inputs(problem)))
    }
}
