//! The working half of a machine: it builds, runs and explains programs.

use std::any::Any;
use std::rc::Rc;

use cyclelab_python::Output;
use cyclelab_source::words::grouped;
use cyclelab_source::{Diagnostic, File, Language};
use cyclelab_trace::{Diagnosis, Inspector};
use serde::{Deserialize, Serialize};

use crate::{LineUse, Machine, Problem, PythonName, SetupError, Stopwatch, ToolError, Verdict};

/// Builds and runs the programs of one [`Machine`]. Only [`Self::measure`] is required; the rest are tools
/// that a machine may lack.
pub trait Simulator: Sync {
    /// The machine that this simulates.
    fn machine(&self) -> &'static dyn Machine;

    /// Builds a program and finds its cycles. The error has the diagnostics of a source that does not build.
    fn measure(
        &self,
        problem: &Problem,
        source: Source,
        inputs: Inputs,
        stopwatch: &mut Stopwatch,
    ) -> Result<Box<dyn Measurement>, Vec<Diagnostic>>;

    /// Fails as [`Self::measure`] does, on a source that does not build. A machine whose programs can take long
    /// to run should stop short of running it.
    fn check_builds(&self, problem: &Problem, source: Source) -> Result<(), Vec<Diagnostic>> {
        self.measure(problem, source, Inputs::Usual, &mut Stopwatch::default()).map(drop)
    }

    /// Builds a program and writes it in the machine's [`Form`](crate::Form) for `language`. `keeps_names`
    /// asks for the names of its storage too, where the form can do without them.
    fn convert(
        &self,
        problem: &Problem,
        _source: Source,
        _language: Language,
        _keeps_names: bool,
    ) -> Result<Written, ToolError> {
        Err(lacks(problem, "has no other forms for a program"))
    }

    /// Reschedules a program to take fewer cycles.
    fn pack(&self, problem: &Problem, _source: Source, _request: PackRequest) -> Result<Packed, ToolError> {
        Err(lacks(problem, "has no bundles to pack"))
    }

    /// Runs a program on the words of `memory`, in place of the task's inputs.
    fn execute(&self, problem: &Problem, _source: Source, _memory: Vec<u32>) -> Result<Execution, ToolError> {
        Err(lacks(problem, "cannot run a program on a given memory"))
    }

    /// The constants of a file in the machine's own language, each with its value as it is written.
    fn constants<'a>(&self, _file: &'a File) -> Vec<(&'a str, &'a str)> {
        Vec::new()
    }

    /// The text of `file` with one of its [`Self::constants`] changed. It is `None` if there is no such
    /// constant.
    fn with_constant(&self, _file: &File, _name: &str, _value: &str) -> Option<String> {
        None
    }

    /// Bytes that are the same for two programs that differ only in their comments, names or layout. A server
    /// recognises the library's kernels by them, so they must not change between releases.
    fn canonical_form(&self, _problem: &Problem, _file: &File) -> Option<Vec<u8>> {
        None
    }

    /// The names of the package that its Python programs import, if the editor should offer them.
    fn python_names(&self) -> Vec<PythonName> {
        Vec::new()
    }

    /// Runs a task's reference on the inputs that its programs are checked on, for a host with time to spare
    /// before it has a program. It gives `None` if that would save little, or would take too long.
    fn work_out_answers(&self, _problem: &Problem) -> Option<Answers> {
        None
    }

    /// Answers a Python script that calls a kernel on its own arrays. The messages are the machine's own.
    fn answer_script(&self, _request: &[u8]) -> Vec<u8> {
        Vec::new()
    }
}

fn lacks(problem: &Problem, what: &str) -> ToolError {
    let task = problem.task;
    SetupError(format!("{} runs on the {}, which {what}", task.id, task.machine.name)).into()
}

/// A program whose cycles are known, kept so that the slower questions about it need not build it again.
pub trait Measurement {
    /// What is known of the program so far.
    fn verdict(&self) -> &Verdict;

    /// What the program printed as it was measured. It is empty if [`Self::check_values`] will print it again.
    fn printed(&self) -> String {
        String::new()
    }

    /// Whether the verdict waits for [`Self::check_values`], because timing the program computed no values.
    fn has_values_to_check(&self) -> bool {
        false
    }

    /// Hands over what [`Simulator::work_out_answers`] gave for the same problem, to make checking quicker.
    fn use_answers(&mut self, _answers: Answers) {}

    /// Computes the program's values and settles the verdict. It gives what the program printed, and tells
    /// `on_progress` the share that is done, from 0 to 1.
    fn check_values(&mut self, _on_progress: &mut dyn FnMut(f64)) -> String {
        String::new()
    }

    /// How full each line of source makes the machine, for the editor's gutter.
    fn line_use(&self) -> Vec<LineUse> {
        Vec::new()
    }

    /// Looks for the cause of a failure, which may take far longer than the verdict did.
    fn diagnose(&self) -> Diagnosis {
        Diagnosis::default()
    }

    /// Records the run that the verdict is about, for the profiler.
    fn into_inspector(self: Box<Self>) -> Box<dyn Inspector>;
}

/// A problem's inputs with their right results, in a form that only its own machine reads.
pub type Answers = Rc<dyn Any>;

/// What a program is built from.
#[derive(Clone, Copy)]
pub struct Source<'a> {
    /// The file that runs.
    pub file: &'a File,
    /// What running the file made, if it is Python.
    pub python: Option<&'a Output>,
    /// What a search by [`Simulator::pack`] found for it, if that has been kept.
    pub schedule: Option<&'a File>,
    /// The project's other files, which the one that runs may include.
    pub others: &'a [File],
}

impl<'a> From<&'a File> for Source<'a> {
    fn from(file: &'a File) -> Self {
        Self { file, python: None, schedule: None, others: &[] }
    }
}

/// How thoroughly a program is checked.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Inputs {
    /// The few inputs that give its author a quick answer.
    #[default]
    Usual,
    /// Up to this many inputs, for a stranger's entry on a shared board.
    Judged(u32),
}

/// A program that has been written in another form.
pub struct Written {
    /// The program's text.
    pub text: String,
    /// The warnings from building it.
    pub warnings: Vec<Diagnostic>,
}

/// What a person asks of [`Simulator::pack`].
#[derive(Clone, Copy, Default)]
pub struct PackRequest {
    /// The limit on the search, or `None` for the usual effort.
    pub steps: Option<u64>,
    /// Whether operations may go to other engines.
    pub chooses_engines: bool,
    /// The form in which to write out the packed program, if it is wanted.
    pub language: Option<Language>,
}

/// What [`Simulator::pack`] made of a program.
#[derive(Serialize, Deserialize)]
pub struct Packed {
    /// The packed program in the form that was asked for, or the original one if that is no slower.
    pub text: String,
    /// The text to keep beside the source as its [`Source::schedule`], if the packed program is faster.
    pub schedule: Option<String>,
    /// The warnings from building the program.
    pub warnings: Vec<Diagnostic>,
    /// Why the program had to stay as it was, if it did.
    pub refusal: Option<String>,
    /// What kept the packer from doing better, the costliest first.
    pub obstacles: Vec<Diagnostic>,
    /// The verdict on the original program.
    pub before: Verdict,
    /// The verdict on the packed program.
    pub after: Verdict,
}

impl Packed {
    /// A sentence on how near the result is to what its busiest engine needs.
    pub fn limit(&self) -> Option<String> {
        let (engine, cycles) = self.after.busiest_engine().zip(self.after.cycles)?;
        let bound = grouped((engine.busy * cycles).div_ceil(engine.capacity.max(1)));
        Some(format!(
            "Its `{}` operations alone need {bound}. To go below that takes fewer of them.",
            engine.name
        ))
    }
}

/// The state in which [`Simulator::execute`] leaves the machine.
pub struct Execution {
    /// How many cycles the run took.
    pub cycles: u64,
    /// The words of memory.
    pub memory: Vec<u32>,
    /// The first core's registers that are not 0.
    pub registers: Vec<Register>,
    /// The words that the program wrote to the first core's trace buffer.
    pub traced: Vec<u32>,
}

/// One word of a core's working storage.
pub struct Register {
    /// The word's address.
    pub address: u32,
    /// What the program calls the word.
    pub name: String,
    /// The word's value.
    pub value: u32,
}
