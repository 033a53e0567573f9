//! The VLIW core's side of the [`Simulator`] trait.

use cyclelab_machine::{
    Execution, Inputs, LineUse, Machine, Measurement, PackRequest, Packed, Problem, Register, SetupError,
    Simulator, Source, Stage, Stopwatch, ToolError, Verdict, Written,
};
use cyclelab_source::{Diagnostic, File, Language, Severity};
use cyclelab_trace::{Diagnosis, Inspector};
use cyclelab_vliw::{Executable, Processor, Program, Stop, json};
use cyclelab_vliw_analysis::{Profile, line_use, run_assuming};

use crate::build::assemble;
use crate::check::out_of_cycles;
use crate::{Built, Checked, Vliw, build, build_unpacked, check, config, pack, packing, python};

/// The VLIW core's simulator, with all of its tools.
pub struct VliwSimulator;

/// The part of [`VliwSimulator`] that a first visit downloads. It reads only bundle text, and cannot pack
/// or find the cause of a wrong result.
pub struct QuickVliwSimulator;

struct VliwMeasurement {
    checked: Checked,
    /// This is a pointer so that the quick simulator, which never names the fault finder, leaves its code out.
    diagnose: fn(&Checked) -> Diagnosis,
}

impl Measurement for VliwMeasurement {
    fn verdict(&self) -> &Verdict {
        &self.checked.verdict
    }

    fn line_use(&self) -> Vec<LineUse> {
        line_use(&self.checked.run.executable)
    }

    fn diagnose(&self) -> Diagnosis {
        (self.diagnose)(&self.checked)
    }

    fn into_inspector(self: Box<Self>) -> Box<dyn Inspector> {
        Box::new(Profile::new(self.checked.run))
    }
}

impl Simulator for QuickVliwSimulator {
    fn machine(&self) -> &'static dyn Machine {
        &Vliw
    }

    fn measure(
        &self,
        problem: &Problem,
        source: Source,
        inputs: Inputs,
        stopwatch: &mut Stopwatch,
    ) -> Result<Box<dyn Measurement>, Vec<Diagnostic>> {
        let built = stopwatch.time(Stage::Build, || assemble(problem, source.file))?;
        let checked = check(problem, built, inputs, stopwatch);
        Ok(Box::new(VliwMeasurement { checked, diagnose: Checked::review }))
    }
}

impl Simulator for VliwSimulator {
    fn machine(&self) -> &'static dyn Machine {
        &Vliw
    }

    fn measure(
        &self,
        problem: &Problem,
        source: Source,
        inputs: Inputs,
        stopwatch: &mut Stopwatch,
    ) -> Result<Box<dyn Measurement>, Vec<Diagnostic>> {
        let checked = check(problem, build(problem, source, stopwatch)?, inputs, stopwatch);
        Ok(Box::new(VliwMeasurement { checked, diagnose: Checked::diagnose }))
    }

    fn check_builds(&self, problem: &Problem, source: Source) -> Result<(), Vec<Diagnostic>> {
        build(problem, source, &mut Stopwatch::default()).map(drop)
    }

    fn convert(
        &self,
        problem: &Problem,
        source: Source,
        language: Language,
        keeps_names: bool,
    ) -> Result<Written, ToolError> {
        let Built { program, warnings, .. } = build_for_tool(problem, source)?;
        Ok(Written { text: write(problem, &program, language, keeps_names)?, warnings })
    }

    fn pack(&self, problem: &Problem, source: Source, request: PackRequest) -> Result<Packed, ToolError> {
        let Built { program, mut warnings, .. } = build_for_tool(problem, source)?;
        // What the packer said of the program as it was built is said afresh below.
        warnings.retain(|warning| warning.severity != Severity::Note);
        let written =
            build_unpacked(problem, source, &mut Stopwatch::default()).map_err(ToolError::NotBuilt)?.program;
        let verdict = |program: &Program| {
            check(problem, program.clone().into(), Inputs::Usual, &mut Stopwatch::default()).verdict
        };
        let before = verdict(&program);
        let mut result = Packed {
            text: String::new(),
            warnings,
            schedule: None,
            refusal: None,
            obstacles: Vec::new(),
            after: before.clone(),
            before,
        };
        let mut best = program;
        match pack(problem, &written, request) {
            Ok(packed) => {
                let after = verdict(&packed.program);
                result.obstacles = packing::explain(problem, &packed.program, packed.obstacles);
                if after.cycles.zip(result.before.cycles).is_none_or(|(after, before)| after < before) {
                    (best, result.after, result.schedule) =
                        (packed.program, after, Some(packed.plan.to_text()));
                }
            }
            Err(refusal) => result.refusal = Some(refusal.message),
        }
        if let Some(language) = request.language {
            result.text = write(problem, &best, language, false)?;
        }
        Ok(result)
    }

    fn execute(&self, problem: &Problem, source: Source, memory: Vec<u32>) -> Result<Execution, ToolError> {
        let executable = Executable::new(build_for_tool(problem, source)?.program, config(problem));
        let mut processor = Processor::new(&executable, memory);
        let fault = |name, error: Diagnostic| Err(ToolError::Fault { name, error: error.into() });
        let (stop, broken) = run_assuming(&mut processor, &executable, problem.setup.cycle_limit);
        match stop {
            _ if let Some(error) = broken => return fault("false assumption", error),
            Ok(Stop::Finished) => {}
            Ok(Stop::OutOfCycles) => return fault("cycle limit", out_of_cycles(problem)),
            Err(stop) => return fault(stop.cause.name(), stop.diagnostic(&executable)),
        }
        let core = &processor.cores()[0];
        let names = &executable.program().names;
        let register = |(address, &value): (u32, &u32)| {
            (value != 0).then(|| Register { address, name: names.operand(address.into()), value })
        };
        Ok(Execution {
            cycles: processor.cycle(),
            memory: processor.memory().to_vec(),
            registers: (0..).zip(core.scratch()).filter_map(register).collect(),
            traced: core.trace_buffer().to_vec(),
        })
    }

    fn constants<'a>(&self, file: &'a File) -> Vec<(&'a str, &'a str)> {
        let text = file.text().filter(|_| file.language() == Language::BundleText);
        text.map(|text| cyclelab_vliw_asm::constants(text)).unwrap_or_default()
    }

    fn with_constant(&self, file: &File, name: &str, value: &str) -> Option<String> {
        cyclelab_vliw_asm::set_constant(file.text()?, name, value)
    }

    fn canonical_form(&self, problem: &Problem, file: &File) -> Option<Vec<u8>> {
        let program = build_for_tool(problem, file.into()).ok()?.program;
        let mut lines = String::new();
        for bundle in 0..program.bundle_count() {
            let slots =
                program.costed_slots(bundle).map(|(_, slot)| format!("{:?} {:?};", slot.op, slot.args));
            let mut slots = Vec::from_iter(slots);
            slots.sort();
            if !slots.is_empty() {
                lines += &(slots.concat() + "\n");
            }
        }
        Some(lines.into_bytes())
    }
}

fn build_for_tool(problem: &Problem, source: Source) -> Result<Built, ToolError> {
    build(problem, source, &mut Stopwatch::default()).map_err(ToolError::NotBuilt)
}

fn write(
    problem: &Problem,
    program: &Program,
    language: Language,
    keeps_names: bool,
) -> Result<String, SetupError> {
    Ok(match language {
        Language::BundleText => cyclelab_vliw_asm::print(program, &config(problem)),
        Language::Literal if keeps_names => json::write(program),
        Language::Literal => json::write_bundles(program),
        Language::Python => python::export(program, problem),
        Language::Cuda => {
            return Err(SetupError("a program of the VLIW core has no form in CUDA".to_owned()));
        }
    })
}
