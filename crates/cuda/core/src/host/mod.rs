//! Runs a program's host code, and is all that lies outside it: its memory, the runtime's calls, and the GPU.

mod calls;
mod launches;

use cyclelab_cuda_lang::{
    Address, Builtin, Environment, Error, Fallible, FunctionId, Interpreter, Program, Scalar, Site, Space,
    Stack,
};
use cyclelab_source::words::count;

use self::launches::Launches;
use crate::execute::Gpu;
use crate::findings::Findings;
use crate::memory::{Allocation, Contents, Memory, Words, check_globals, outside};
use crate::{Argument, Ending, Options, Run, Summary};

/// The most turns of loops and calls that host code may take.
const MAX_HOST_STEPS: u64 = 200_000_000;

struct Host<'a> {
    program: &'a Program,
    options: &'a Options,
    gpu: Gpu,
    launches: Launches,
    summary: Summary,
    /// The bytes that are allocated and not yet freed.
    allocated_bytes: u64,
    /// Whether the globals are being given their first values, which is when host code may write the GPU's own.
    is_initialising: bool,
    /// The status that the program gave to `exit`.
    exit_status: Option<i32>,
}

/// Runs a program from its entry point.
pub fn run(program: &Program, options: &Options) -> Run {
    if let Err(error) = check_globals(program) {
        let findings = Findings::default().finish(Some(error));
        return Run {
            ending: Ending::Fault,
            findings,
            printed: String::new(),
            summary: Summary::default(),
            arrays: Vec::new(),
            profile: None,
        };
    }
    let mut host = Host {
        program,
        options,
        gpu: Gpu { memory: Memory::new(program), is_judged: options.is_judged, ..Gpu::default() },
        launches: Launches::default(),
        summary: Summary { share_run: 1.0, ..Summary::default() },
        allocated_bytes: 0,
        is_initialising: true,
        exit_status: None,
    };
    let arguments = Vec::from_iter(options.arguments.iter().map(|argument| host.place(argument)));
    let result =
        Interpreter::new(program, &mut host, MAX_HOST_STEPS).call(program.initialiser, &[]).and_then(|_| {
            host.is_initialising = false;
            Interpreter::new(program, &mut host, MAX_HOST_STEPS).call(program.entry, &arguments)
        });

    let Host { mut gpu, launches, summary, exit_status, .. } = host;
    let is_host_only_checking =
        gpu.has_skipped_blocks && !options.is_judged && gpu.check_work(Site::default()).is_ok();
    let (ending, fatal) = match (result, exit_status) {
        // A large launch has its time already, and host code that goes on to check its values would only fail.
        (Err(error), None) if error.code == Error::TOO_LONG && is_host_only_checking => {
            gpu.findings.add(error, true);
            (Ending::Sampled, None)
        }
        (Err(error), None) if error.code == Error::TOO_LONG => (Ending::Unfinished, Some(error)),
        // A program's own check is bound to fail if some of its values were not computed.
        (Err(error), None) if !(gpu.has_skipped_blocks && error.code == "assertion") => {
            (Ending::Fault, Some(error))
        }
        _ if gpu.has_skipped_blocks => (Ending::Sampled, None),
        (result, status) => (Ending::Complete(status.unwrap_or(result.unwrap_or(0) as i32)), None),
    };
    let arrays =
        arguments.iter().zip(&options.arguments).filter(|(_, it)| matches!(it, Argument::Array { .. }));
    let take = |(&pointer, _)| gpu.memory.replace(Address::of(pointer).allocation, 0, Contents::Zeros);
    let arrays = arrays.map(take).collect();
    let profile = launches.into_profile(&program.files);
    Run { ending, findings: gpu.findings.finish(fatal), printed: gpu.output.text, summary, arrays, profile }
}

impl Host<'_> {
    /// The bits that stand for an argument of the entry point.
    fn place(&mut self, argument: &Argument) -> u64 {
        match argument {
            Argument::Integer(value) => (*value as u32).into(),
            Argument::Array { name, length, contents } => {
                let words = Words::new(4 * length, contents.clone());
                let allocation =
                    Allocation { words, ..Allocation::new(name, Site::default(), Space::Device, 0) };
                Address::start_of(self.gpu.memory.add(allocation))
            }
        }
    }

    /// The allocation that has all `length` bytes at an address. `verb` says what is being done to them.
    #[inline]
    fn locate(&self, address: Address, length: u64, verb: &str, site: Site) -> Fallible<&Allocation> {
        let allocation = self.gpu.memory.allocations.get(address.allocation as usize);
        let end = u64::try_from(address.offset).ok().and_then(|start| start.checked_add(length));
        let holds = |allocation: &&Allocation| end.is_some_and(|end| end <= allocation.words.size() as u64);
        allocation.filter(holds).ok_or_else(|| out_of_bounds(allocation, address, length, verb, site))
    }

    /// Checks that host code itself may reach the bytes at an address.
    #[inline]
    fn check_reach(&self, address: Address, length: usize, verb: &str, site: Site) -> Fallible {
        let allocation = self.locate(address, length as u64, verb, site)?;
        if matches!(allocation.space, Space::Host | Space::Managed | Space::Literal) {
            return Ok(());
        }
        let message = format!("host code {verb} {}, which is in the GPU's memory", allocation.title());
        let error = Error::new("wrong-side", message, site);
        Err(error.and(allocation.site).hint("Copy it with `cudaMemcpy`, or use it in a kernel."))
    }
}

#[cold]
fn out_of_bounds(
    allocation: Option<&Allocation>,
    address: Address,
    length: u64,
    verb: &str,
    site: Site,
) -> Box<Error> {
    let place = match allocation {
        _ if address.allocation == 0 => "through a null pointer".to_owned(),
        _ if address.allocation == Address::STACK => "outside its own variables".to_owned(),
        None => "at an address that is in no allocation".to_owned(),
        Some(allocation) if allocation.is_freed => "of memory that has been freed".to_owned(),
        Some(allocation) => outside(&allocation.title(), allocation.words.size(), address.offset),
    };
    Error::new("out-of-bounds", format!("host code {verb} {} {place}", count(length, "byte")), site)
        .and(allocation.map(|it| it.site).unwrap_or_default())
}

impl Environment for Host<'_> {
    #[inline]
    fn read(&mut self, address: Address, bytes: &mut [u8], site: Site) -> Fallible {
        self.check_reach(address, bytes.len(), "reads", site)?;
        self.gpu.memory.read(address.allocation, address.offset as usize, bytes);
        self.gpu.memory.check_limit(site)
    }

    #[inline]
    fn write(&mut self, address: Address, bytes: &[u8], site: Site) -> Fallible {
        if self.is_initialising {
            self.locate(address, bytes.len() as u64, "writes", site)?;
        } else {
            self.check_reach(address, bytes.len(), "writes", site)?;
        }
        self.gpu.memory.write(address.allocation, address.offset as usize, bytes);
        self.gpu.memory.check_limit(site)
    }

    fn call(
        &mut self,
        builtin: Builtin,
        arguments: &[(Scalar, u64)],
        stack: &mut Stack,
        site: Site,
    ) -> Fallible<u64> {
        self.call_builtin(builtin, arguments, stack, site)
    }

    fn launch(
        &mut self,
        kernel: FunctionId,
        configuration: [u64; 3],
        arguments: &[u64],
        stack: &mut Stack,
        site: Site,
    ) -> Fallible {
        self.launch_kernel(kernel, configuration, arguments, stack, site)
    }
}
