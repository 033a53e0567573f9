//! What the product knows of the VLIW core without running it.

use cyclelab_machine::{
    EngineWords, Floor, Layout, Likelihood, Machine, MachineInfo, OperationWords, OwnTaskSupport, Problem,
    Recognition, SetupError, Task, Vocabulary,
};
use cyclelab_python::Driver;
use cyclelab_source::File;
use cyclelab_source::Language::{self, BundleText, Literal, Python};
use cyclelab_vliw::{Engine, Op};

use crate::info::INFO;
use crate::settings::config;
use crate::tasks::{TASKS, floor, instance};
use crate::{own_task, python};

/// The VLIW SIMD core of Anthropic's original performance take-home.
pub struct Vliw;

impl Machine for Vliw {
    fn info(&self) -> &'static MachineInfo {
        &INFO
    }

    fn tasks(&self) -> &'static [&'static Task] {
        TASKS
    }

    fn own_tasks(&self) -> Option<&'static OwnTaskSupport> {
        Some(&own_task::SUPPORT)
    }

    fn check(&self, problem: &Problem) -> Result<(), SetupError> {
        let arguments = || problem.own_task().into_iter().flat_map(|own| &own.inputs);
        if arguments().any(|input| input.constant.is_some()) {
            return Err(SetupError("each input of a task for the VLIW core must be an array".to_owned()));
        }
        config(problem).validate().map_err(SetupError)
    }

    fn recognise(&self, file: &File, open: &'static Task) -> Option<Recognition> {
        let text = file.text().map_or("", |text| text);
        let likelihood = match file.language() {
            Python if text.contains("class KernelBuilder") => Likelihood::Certain,
            Python if !text.contains("KernelBuilder") => return None,
            Language::Cuda => return None,
            Python | BundleText | Literal => Likelihood::Possible,
        };
        Some(Recognition { task: if open.is_for(&INFO) { open } else { TASKS[0] }, likelihood })
    }

    fn python_driver(&self, problem: &Problem) -> Option<Driver> {
        Some(python::driver(problem))
    }

    fn layout(&self, problem: &Problem) -> Option<Layout> {
        Some(Layout::Memory(problem.own_task().map_or_else(|| instance(problem, 0).layout, own_task::layout)))
    }

    fn floor(&self, problem: &Problem) -> Option<Floor> {
        Some(floor(problem))
    }

    fn vocabulary(&self) -> Option<Vocabulary> {
        let operation = |op: Op| OperationWords {
            name: op.name(),
            signature: op.signature(),
            effect: op.spec().effect,
            help: op.spec().help,
        };
        let engine = |engine: Engine| EngineWords {
            name: engine.name(),
            operations: engine.ops().map(operation).collect(),
        };
        Some(Vocabulary { engines: Engine::ALL.map(engine).into(), keywords: &cyclelab_vliw_asm::KEYWORDS })
    }

    fn suits_quick_simulator(&self, file: &File) -> bool {
        // A comment that says "pack" only costs a larger download.
        file.language() == BundleText
            && !file.bytes().windows(4).any(|word| word.eq_ignore_ascii_case(b"pack"))
    }
}
