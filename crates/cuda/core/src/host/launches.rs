//! Takes a launch through compiling, running and timing, and keeps what the profile needs.

use std::rc::Rc;

use cyclelab_cuda_lang::{Address, Error, Fallible, FunctionId, Site, Space, Stack};
use cyclelab_source::words::grouped;
use rustc_hash::FxHashMap;

use super::Host;
use crate::compile::compile;
use crate::costs::{Cost, costs};
use crate::execute::{Executor, KernelArgument};
use crate::kernel::Kernel;
use crate::launch::{Dimensions, Launch};
use crate::memory::Allocation;
use crate::profile::{LaunchSummary, Profile};
use crate::timing::{self, Model, WarmAllocations};

const MAX_LAUNCHES: usize = 100_000;
/// The work that any launch takes, and that each replayed step does, in the units of [`Gpu::work`](crate::execute::Gpu).
const LAUNCH_WORK: u64 = 2000;
const REPLAY_WORK: u64 = 8;

/// All that makes two launches the same, but for what is in memory.
#[derive(PartialEq, Eq)]
struct Call {
    kernel: FunctionId,
    shape: [Dimensions; 2],
    dynamic_shared_bytes: u64,
    /// The bytes of each argument.
    arguments: Vec<Vec<u8>>,
}

#[derive(Default)]
pub(super) struct Launches {
    kernels: FxHashMap<FunctionId, (Rc<Kernel>, Rc<[Cost]>)>,
    /// The dynamic shared memory that each kernel has been allowed, in bytes.
    pub allowed_bytes: FxHashMap<FunctionId, u64>,
    warm: WarmAllocations,
    last: Option<Last>,
    summaries: Vec<LaunchSummary>,
    /// The launch to profile, with its number from 1.
    profiled: Option<(usize, Rc<Model>)>,
}

struct Last {
    call: Call,
    model: Rc<Model>,
    /// The version of memory after it.
    version: u64,
    /// Whether it was a repeat that changed and printed nothing, so that any further repeat would be just the same.
    is_settled: bool,
}

impl Launches {
    pub fn into_profile(self, files: &[String]) -> Option<Profile> {
        let (number, model) = self.profiled?;
        Some(Profile { model, number, launches: self.summaries, files: files.to_vec() })
    }
}

impl Host<'_> {
    pub(super) fn launch_kernel(
        &mut self,
        kernel: FunctionId,
        configuration: [u64; 3],
        arguments: &[u64],
        stack: &Stack,
        site: Site,
    ) -> Fallible {
        if self.summary.launches == MAX_LAUNCHES {
            let message = format!("the program makes more than {} launches", grouped(MAX_LAUNCHES));
            return Err(Error::new(Error::TOO_LONG, message, site));
        }
        let call = self.read_call(kernel, configuration, arguments, stack, site)?;
        let last = self.launches.last.take().filter(|last| last.call == call);
        let (version, printed) = (self.gpu.memory.version, self.gpu.output.calls);
        // Once values are not to be trusted, a program that only times its kernel again and again loses nothing.
        let is_only_timed = self.gpu.has_skipped_blocks && !self.options.is_judged;
        let (model, is_settled) = match last {
            Some(last) if last.is_settled && last.version == version || is_only_timed => {
                (last.model, last.is_settled)
            }
            _ => {
                let model = Rc::new(self.execute(&call, arguments, site)?);
                let is_unchanged = (version, printed) == (self.gpu.memory.version, self.gpu.output.calls);
                (model, last.is_some() && is_unchanged)
            }
        };
        let cycles = model.timing.cycles;
        self.summary.launches += 1;
        self.summary.launch_cycles += cycles;
        self.summary.flops += model.flops();
        self.summary.share_run = self.summary.share_run.min(model.share_run());
        self.launches.summaries.push(LaunchSummary {
            kernel: model.launch.kernel.clone(),
            site,
            shape: call.shape,
            cycles,
        });
        if [0, self.summary.launches].contains(&self.options.profiled_launch) {
            self.launches.profiled = Some((self.summary.launches, model.clone()));
        }
        self.launches.last = Some(Last { call, model, version: self.gpu.memory.version, is_settled });
        self.gpu.check_work(site)
    }

    fn read_call(
        &mut self,
        kernel: FunctionId,
        [grid, block, dynamic_shared_bytes]: [u64; 3],
        arguments: &[u64],
        stack: &Stack,
        site: Site,
    ) -> Fallible<Call> {
        let parameters = &self.program.functions[kernel].parameters;
        let mut bytes_at = |pointer: u64, length: u32| -> Fallible<Vec<u8>> {
            self.space_of(pointer, length.into(), "passes", stack, site)?;
            let mut bytes = vec![0; length as usize];
            self.read_anywhere(pointer, &mut bytes, stack);
            Ok(bytes)
        };
        let dimensions = |bytes: Vec<u8>| {
            Dimensions(std::array::from_fn(|axis| u32::from_le_bytes(bytes.as_chunks().0[axis])))
        };
        let shape = [dimensions(bytes_at(grid, 12)?), dimensions(bytes_at(block, 12)?)];
        let arguments =
            parameters.iter().zip(arguments).map(|(parameter, &bits)| match parameter.struct_size {
                Some(size) => bytes_at(bits, size),
                None => Ok(bits.to_le_bytes().to_vec()),
            });
        Ok(Call { kernel, shape, dynamic_shared_bytes, arguments: arguments.collect::<Fallible<_>>()? })
    }

    fn compiled(&mut self, function: FunctionId) -> Fallible<(Rc<Kernel>, Rc<[Cost]>)> {
        if let Some(known) = self.launches.kernels.get(&function) {
            return Ok(known.clone());
        }
        let kernel = compile(self.program, function)?;
        self.gpu.work += 200 * kernel.code.len() as u64;
        let costs = costs(self.options.chip, &kernel).into();
        Ok(self.launches.kernels.entry(function).or_insert((Rc::new(kernel), costs)).clone())
    }

    /// A launch that the chip may yet refuse.
    fn launch_of(
        &mut self,
        function: FunctionId,
        [grid, block]: [Dimensions; 2],
        dynamic_shared_bytes: u64,
        site: Site,
    ) -> Fallible<Launch> {
        let (kernel, costs) = self.compiled(function)?;
        let shared = kernel.shared.iter().map(|&index| &self.program.globals[index]);
        let static_shared_bytes = shared
            .fold(0, |end: u64, it| end.next_multiple_of(it.alignment.max(1).into()) + u64::from(it.size));
        let chip = self.options.chip;
        Ok(Launch { chip, kernel, costs, site, grid, block, static_shared_bytes, dynamic_shared_bytes })
    }

    /// How many blocks of a kernel one multiprocessor can hold. It is 0 if the chip would refuse them.
    pub(super) fn resident_blocks(
        &mut self,
        kernel: FunctionId,
        threads: u32,
        dynamic_shared_bytes: u64,
        site: Site,
    ) -> Fallible<u64> {
        if !self.program.functions.get(kernel).is_some_and(|function| function.is_kernel) {
            return Err(Error::new("bad-launch", "only a `__global__` function has an occupancy", site));
        }
        let shape = [Dimensions([1; 3]), Dimensions([threads, 1, 1])];
        let launch = self.launch_of(kernel, shape, dynamic_shared_bytes, site)?;
        let is_allowed = launch.check(self.launches.allowed_bytes.get(&kernel).copied()).is_ok();
        self.gpu.work += 64;
        self.gpu.check_work(site)?;
        Ok(if is_allowed { launch.occupancy().blocks().into() } else { 0 })
    }

    fn execute(&mut self, call: &Call, arguments: &[u64], site: Site) -> Fallible<Model> {
        let program = self.program;
        let launch = self.launch_of(call.kernel, call.shape, call.dynamic_shared_bytes, site)?;
        launch.check(self.launches.allowed_bytes.get(&call.kernel).copied())?;
        let dynamic = launch.kernel.shared.iter().filter(|&&index| program.globals[index].size == 0);
        let dynamic = dynamic.map(|&index| Address::of(Address::of_global(index)).allocation).collect();

        // A struct that is passed by value goes to the GPU's constant memory.
        let (mut copies, mut given) = (Vec::new(), Vec::new());
        let parameters = &program.functions[call.kernel].parameters;
        for ((parameter, &bits), bytes) in parameters.iter().zip(arguments).zip(&call.arguments) {
            let copy = parameter.struct_size.map(|_| {
                let allocation =
                    Allocation::new(&parameter.name, launch.kernel.site, Space::Constant, bytes.len());
                self.gpu.memory.add_holding(allocation, bytes)
            });
            copies.extend(copy);
            given.push(KernelArgument {
                name: if parameter.is_pointer { &parameter.name } else { "" },
                bits: copy.map_or(bits, Address::start_of),
            });
        }
        let execution =
            Executor::new(&launch, &given, dynamic, &mut self.gpu).run_grid(self.options.coverage)?;
        copies.into_iter().for_each(|copy| self.gpu.memory.free(copy));

        let traffic = timing::traffic(&launch, &execution, &mut self.launches.warm);
        let model = Model::new(launch, execution, traffic);
        self.gpu.work += LAUNCH_WORK + REPLAY_WORK * model.timing.replayed_steps as u64;
        Ok(model)
    }
}
