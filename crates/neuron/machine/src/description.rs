//! What the product knows of the NeuronCore without running it.

use cyclelab_machine::{
    Floor, Layout, Likelihood, Machine, MachineInfo, OwnTaskSupport, Problem, Rates, Recognition, Setup,
    SetupError, Task, Tensor, checks_itself,
};
use cyclelab_neuron::{CHIPS, Descriptors, FORMAT_KEY, TRN2};
use cyclelab_python::Driver;
use cyclelab_source::{File, Language};

use crate::case::Input;
use crate::floor::floor;
use crate::given::Given;
use crate::info::INFO;
use crate::settings::{ARGUMENTS, CHIP, INPUTS, target};
use crate::tasks::{CUSTOM, TASKS, cases, functions, guessable};
use crate::{own_task, python};

/// One modelled NeuronCore of a Trainium chip.
pub struct NeuronCore;

impl Machine for NeuronCore {
    fn info(&self) -> &'static MachineInfo {
        &INFO
    }

    fn tasks(&self) -> &'static [&'static Task] {
        TASKS
    }

    fn own_tasks(&self) -> Option<&'static OwnTaskSupport> {
        Some(&own_task::SUPPORT)
    }

    fn has_given_inputs(&self, setup: &Setup) -> bool {
        !setup.list(&INPUTS).is_empty() || !setup.list(&ARGUMENTS).is_empty()
    }

    fn check(&self, problem: &Problem) -> Result<(), SetupError> {
        let Problem { task, setup, .. } = problem;
        problem.own_task().map_or(Ok(()), own_task::check_types)?;
        Given::parse_all(problem)?;

        let target = target(problem);
        let broken = if target.descriptors == Descriptors::Dynamic && !target.chip.has_dynamic_descriptors {
            let able = CHIPS.iter().filter(|chip| chip.has_dynamic_descriptors).map(|chip| chip.name);
            format!("has dynamic DMA descriptors only on {}", Vec::from_iter(able).join(" and "))
        } else if self.has_given_inputs(setup) && *task != CUSTOM {
            format!("has inputs of its own; to give others, use the task `{}`", CUSTOM.id)
        } else {
            return Ok(());
        };
        Err(SetupError(format!("{} {broken}", task.id)))
    }

    fn recognise(&self, file: &File, open: &'static Task) -> Option<Recognition> {
        let text = file.text().filter(|_| is_tile_source(file))?;
        let own_open = Some(open).filter(|open| open.is_for(&INFO));
        let defines = |task: &&Task| functions(task).iter().any(|name| text.contains(&format!("def {name}")));
        let defined = match own_open {
            Some(open) if open.is_own => Some(open),
            _ if checks_itself(file) => Some(CUSTOM),
            _ => own_open.into_iter().chain(guessable(text.contains("neuronxcc"))).find(defines),
        };
        Some(match defined {
            Some(task) => Recognition { task, likelihood: Likelihood::Certain },
            None => Recognition { task: own_open.unwrap_or(CUSTOM), likelihood: Likelihood::Likely },
        })
    }

    fn likely_parameters(&self, files: &[File]) -> Vec<(&'static str, &'static str)> {
        let of_course = files.iter().any(is_of_the_trn2_course).then_some(TRN2.name);
        let chip = files.iter().find_map(named_chip).or(of_course);
        Vec::from_iter(chip.map(|chip| (CHIP.name, chip)))
    }

    fn usual_function(&self, task: &Task, file: &File) -> Option<&'static str> {
        let text = file.text()?;
        functions(task).iter().copied().find(|name| text.contains(&format!("def {name}(")))
    }

    fn python_driver(&self, problem: &Problem) -> Option<Driver> {
        Some(python::driver(problem))
    }

    fn layout(&self, problem: &Problem) -> Option<Layout> {
        let case = cases(problem).into_iter().next()?;
        let tensor = |it: Input| Tensor { name: it.name, shape: it.shape, element_type: it.dtype.name() };
        let own_outputs = problem.own_task().into_iter().flat_map(|own| &own.outputs).map(own_task::array);
        let arrays = case.inputs.into_iter().chain(case.output).chain(own_outputs);
        Some(Layout::Tensors(arrays.map(tensor).collect()))
    }

    fn floor(&self, problem: &Problem) -> Option<Floor> {
        Some(floor(problem))
    }

    fn rates(&self, problem: &Problem) -> Option<Rates> {
        let target = target(problem);
        Some(Rates {
            gigahertz: target.chip.tensor_ghz,
            launch_nanoseconds: target.launch_nanoseconds(),
            flops_per_nanosecond: target.peak_flops_per_ns(),
            bytes_per_nanosecond: target.peak_bytes_per_ns(),
        })
    }
}

/// Whether a file is an NKI kernel, or the tile program of one.
pub(crate) fn is_tile_source(file: &File) -> bool {
    file.text().is_some_and(|text| match file.language() {
        Language::Python => text.lines().any(|line| {
            line.trim_start().starts_with(['i', 'f']) && line.contains("import") && line.contains("nki")
        }),
        Language::Cuda => false,
        Language::BundleText | Language::Literal => text.contains(&format!("\"{FORMAT_KEY}\"")),
    })
}

/// The chip that a file asks the real compiler for, if it names one.
fn named_chip(file: &File) -> Option<&'static str> {
    let asks =
        |line: &&str| line.contains("platform_target=") || line.contains("NEURON_PLATFORM_TARGET_OVERRIDE");
    let line = file.text().filter(|_| file.has_extension("py"))?.lines().find(asks)?;
    CHIPS.iter().map(|chip| chip.name).find(|name| line.contains(name))
}

/// Whether a file has a mark of the course's 2025 edition, which runs on Trainium2: the decorator of its
/// convolution, or the transpose that it added to the vector adds.
fn is_of_the_trn2_course(file: &File) -> bool {
    file.text().filter(|_| file.has_extension("py")).is_some_and(|text| {
        text.contains("skip_middle_end_transformations")
            || (text.contains("def vector_add_stream") && text.contains("def matrix_transpose"))
    })
}
