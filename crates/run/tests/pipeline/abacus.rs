//! A toy machine with one register. Each line of a program is `add`, which adds the input to the register, or
//! `double`. It is also the least that a new machine has to write.

use cyclelab_machine::{
    Control, Inputs, Kernel, Machine, MachineInfo, Measurement, Outcome, Problem, Section, Setting,
    Simulator, Source, Stopwatch, Task, Verdict,
};
use cyclelab_python::Driver;
use cyclelab_source::{Diagnostic, Language, OriginId, Place};
use cyclelab_trace::{Inspector, Kind, Operand, Span, SpanId, Trace, Track};

pub struct Abacus;

/// How many cycles each instruction takes.
pub const LATENCY: Setting = Setting {
    name: "latency",
    label: "latency",
    section: Section::Hardware,
    control: Control::Number { default: 1 },
};
const INSTRUCTIONS: [&str; 2] = ["add", "double"];

static INFO: MachineInfo = MachineInfo {
    settings: &[LATENCY],
    finds_lines_separately: true,
    ..MachineInfo::new("abacus", "abacus", &[Language::BundleText])
};
static TRIPLE: Task = Task {
    kernels: &[Kernel { name: "starter", file_name: "triple.txt", text: "add\nadd\nadd" }],
    ..Task::new(&INFO, "triple", "Triple", "Leave three times the input in the register.")
};
static TASKS: &[&Task] = &[&TRIPLE];

impl Machine for Abacus {
    fn info(&self) -> &'static MachineInfo {
        &INFO
    }

    fn tasks(&self) -> &'static [&'static Task] {
        TASKS
    }

    fn python_driver(&self, _: &Problem) -> Option<Driver> {
        Some(Driver::new("abacus_driver", &()))
    }
}

impl Simulator for Abacus {
    fn machine(&self) -> &'static dyn Machine {
        &Self
    }

    fn measure(
        &self,
        problem: &Problem,
        source: Source,
        _: Inputs,
        _: &mut Stopwatch,
    ) -> Result<Box<dyn Measurement>, Vec<Diagnostic>> {
        let text = source.python.map(|output| &output.program).or(source.file.text()).unwrap();
        let latency = problem.setup.number(&LATENCY);
        let mut trace = Trace {
            groups: vec!["beads".to_owned()],
            tracks: vec![Track { name: "rod".to_owned(), group: 0 }],
            kinds: INSTRUCTIONS.map(|name| Kind { name: name.to_owned(), group: 0 }).into(),
            ..Trace::default()
        };
        for (number, line) in (1..).zip(text.lines()) {
            let Some(kind) = INSTRUCTIONS.iter().position(|&name| name == line) else {
                let error = Diagnostic::error("syntax", format!("there is no `{line}`"));
                return Err(vec![error.at([Place::line(&source.file.name, number)])]);
            };
            let start = trace.duration;
            trace.spans.push(Span {
                start,
                duration: latency,
                track: 0,
                kind: kind as u16,
                origin: OriginId::UNKNOWN,
            });
            trace.duration += latency;
        }
        let verdict = Verdict {
            cycles: Some(trace.duration.into()),
            unscored_reasons: problem.unscored_reasons(),
            ..Verdict::new(Outcome::Unchecked, Vec::new())
        };
        Ok(Box::new(Run { trace, verdict, input: problem.input_seed(0) % 1000 + 1 }))
    }
}

struct Run {
    trace: Trace,
    verdict: Verdict,
    input: u64,
}

impl Measurement for Run {
    fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    fn has_values_to_check(&self) -> bool {
        self.verdict.outcome == Outcome::Unchecked
    }

    fn check_values(&mut self, _: &mut dyn FnMut(f64)) -> String {
        let step = |register, span: &Span| register + if span.kind == 0 { self.input } else { register };
        let register = self.trace.spans.iter().fold(0, step);
        self.verdict.outcome = if register == 3 * self.input { Outcome::Correct } else { Outcome::Wrong };
        String::new()
    }

    fn into_inspector(self: Box<Self>) -> Box<dyn Inspector> {
        self
    }
}

impl Inspector for Run {
    fn trace(&self) -> &Trace {
        &self.trace
    }

    fn label(&self, span: SpanId) -> String {
        self.trace.kind(span).name.clone()
    }

    fn describe(&mut self, _: SpanId) -> (Vec<(String, String)>, Vec<Operand>) {
        Default::default()
    }
}
