//! The calls that the runtime's header builds `cudaMalloc`, `cudaMemcpy`, `printf` and the rest on.

use std::rc::Rc;

use cyclelab_cuda_lang::{Address, Builtin, Error, Fallible, HostCall, Scalar, Site, Space, Stack};
use cyclelab_source::words::{count, grouped};

use super::Host;
use crate::memory::{Allocation, Contents, text_of};
use crate::{Chip, print};

/// The most bytes in one allocation, and the most allocations in one run.
const MAX_ALLOCATION_BYTES: u64 = (1 << 31) - 1;
const MAX_ALLOCATIONS: usize = 1 << 20;
/// What a copy to or from the host takes beyond the time of its bytes.
const COPY_NANOSECONDS: f64 = 8000.0;
/// The bytes that a copy or a fill moves at a time.
const CHUNK_BYTES: u64 = 1 << 16;
/// The kinds of memory, and the directions of `cudaMemcpyKind`, in the order in which the header numbers them.
const SPACES: [Space; 3] = [Space::Host, Space::Device, Space::Managed];
const DIRECTIONS: [&str; 4] = ["HostToHost", "HostToDevice", "DeviceToHost", "DeviceToDevice"];

impl Host<'_> {
    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[(Scalar, u64)],
        stack: &mut Stack,
        site: Site,
    ) -> Fallible<u64> {
        let argument = |at: usize| arguments.get(at).map_or(0, |argument| argument.1);
        match builtin {
            Builtin::Fma => {
                let scalar = arguments[0].0;
                let [a, b, c] = [0, 1, 2].map(|at| arguments[at].0.to_float(argument(at)));
                let in_float = || f64::from((a as f32).mul_add(b as f32, c as f32));
                return Ok(scalar.of_float(if scalar == Scalar::F32 { in_float() } else { a.mul_add(b, c) }));
            }
            Builtin::Print => {
                let text = print::format(arguments, |pointer| self.string(pointer, stack), site)?;
                self.gpu.output.add(&text);
                self.gpu.work += 64;
            }
            Builtin::Host(HostCall::Format) => {
                let text = print::format(&arguments[2..], |pointer| self.string(pointer, stack), site)?;
                self.gpu.work += 64;
                self.write_string(argument(0), argument(1), &text, stack, site)?;
                return self.gpu.check_work(site).map(|()| text.len() as u64);
            }
            Builtin::Host(HostCall::Occupancy) => {
                return self.resident_blocks(argument(0) as usize, argument(1) as u32, argument(2), site);
            }
            Builtin::Host(HostCall::UsedMemory) => {
                let allocations = &self.gpu.memory.allocations;
                let on_gpu =
                    allocations.iter().filter(|it| matches!(it.space, Space::Device | Space::Managed));
                let bytes = on_gpu.map(|it| it.words.size() as u64).sum();
                self.gpu.work += allocations.len() as u64 / 4;
                return self.gpu.check_work(site).map(|()| bytes);
            }
            Builtin::Fail => {
                let condition = self.string(argument(0), stack).unwrap_or_default();
                return Err(Error::new("assertion", format!("`assert({condition})` fails"), site));
            }
            Builtin::Host(HostCall::Allocate) => {
                return self.allocate(argument(0), SPACES[argument(1) as usize % SPACES.len()], site);
            }
            Builtin::Host(HostCall::Release) => {
                self.release(argument(0), SPACES[argument(1) as usize % SPACES.len()], site)?;
            }
            Builtin::Host(HostCall::Copy) => {
                self.copy([argument(0), argument(1)], argument(2), argument(3) as i32, stack, site)?;
            }
            Builtin::Host(HostCall::Fill) => {
                self.fill(argument(0), argument(1) as u8, argument(2), argument(3) != 0, stack, site)?;
            }
            Builtin::Host(HostCall::Clock) => {
                let cycles = self.summary.launch_cycles + self.summary.copy_cycles;
                return Ok((cycles / self.options.chip.gigahertz / 1e9).to_bits());
            }
            Builtin::Host(HostCall::AllowSharedMemory) => {
                self.launches.allowed_bytes.insert(argument(0) as usize, argument(1));
            }
            Builtin::Host(HostCall::Property) => {
                return Ok(property(self.options.chip, argument(0) as usize));
            }
            Builtin::Host(HostCall::Exit) => {
                self.exit_status = Some(argument(0) as i32);
                return Err(Error::new("exit", "the program calls `exit`", site));
            }
            _ => return Err(wrong_side("only a kernel has threads, barriers, shuffles and atomics", site)),
        }
        self.gpu.check_work(site).map(|()| 0)
    }

    fn string(&mut self, pointer: u64, stack: &Stack) -> Option<String> {
        match Address::of(pointer) {
            Address { allocation: Address::STACK, offset } => {
                stack.get(usize::try_from(offset).ok()?..).map(text_of)
            }
            _ => self.gpu.memory.string(pointer),
        }
    }

    /// Writes as much of `text` as fits in `room` bytes, with a zero after it.
    fn write_string(
        &mut self,
        pointer: u64,
        room: u64,
        text: &str,
        stack: &mut Stack,
        site: Site,
    ) -> Fallible {
        let Some(letters) = room.checked_sub(1) else { return Ok(()) };
        let bytes = [&text.as_bytes()[..letters.min(text.len() as u64) as usize], &[0]].concat();
        let length = bytes.len() as u64;
        if is_gpu_only(self.space_of(pointer, length, "prints", stack, site)?) {
            return Err(wrong_side("host code cannot print to the GPU's memory", site));
        }
        self.write_chunks(pointer, length, stack, site, |_, start, chunk, _| {
            chunk.copy_from_slice(&bytes[start as usize..][..chunk.len()]);
        })
    }

    fn allocate(&mut self, size: u64, space: Space, site: Site) -> Fallible<u64> {
        let Chip { name, memory_gibibytes, .. } = *self.options.chip;
        let limit = |message: String| Err(Error::new(Error::LIMIT, message, site));
        if size > MAX_ALLOCATION_BYTES {
            let asked = count(size, "byte");
            return limit(format!("this asks for {asked}, and one allocation must be under 2 GiB"));
        } else if self.allocated_bytes + size > u64::from(memory_gibibytes) << 30 {
            return limit(format!(
                "with this, the program has allocated more than the {name}'s {memory_gibibytes} GiB"
            ));
        } else if self.gpu.memory.allocations.len() >= MAX_ALLOCATIONS {
            return limit(format!("the program makes more than {} allocations", grouped(MAX_ALLOCATIONS)));
        } else if space == Space::Managed && self.options.is_judged {
            let message = "a task cannot use managed or pinned memory, whose traffic is not modelled";
            return Err(Error::new(Error::UNSUPPORTED, message, site).hint("Use `cudaMalloc`."));
        }
        self.allocated_bytes += size;
        self.gpu.work += size >> 14;
        self.gpu.check_work(site)?;
        let allocation = Allocation {
            is_initialised: space != Space::Device,
            ..Allocation::new("", site, space, size as usize)
        };
        Ok(Address::start_of(self.gpu.memory.add(allocation)))
    }

    fn release(&mut self, pointer: u64, space: Space, site: Site) -> Fallible {
        if pointer == 0 {
            return Ok(());
        }
        let address = Address::of(pointer);
        let mistake = |message: &str| Error::new("bad-free", message, site);
        let is_start = address.offset == 0 && address.allocation > Address::STACK;
        let allocation = match self.gpu.memory.allocations.get(address.allocation as usize) {
            Some(it) if it.is_freed => return Err(mistake("this memory has been freed already").and(it.site)),
            Some(it) if is_start && it.name.is_empty() && SPACES.contains(&it.space) => it,
            _ => return Err(mistake("this pointer is not one that the program got by allocating")),
        };
        if (allocation.space == Space::Host) != (space == Space::Host) {
            let message = "`free` is for memory from `malloc`, and `cudaFree` for memory from `cudaMalloc`";
            return Err(mistake(message).and(allocation.site));
        }
        self.allocated_bytes -= allocation.words.size() as u64;
        self.gpu.memory.free(address.allocation);
        self.gpu.memory.version += 1;
        Ok(())
    }

    /// The memory that has all `length` bytes at a pointer.
    pub(super) fn space_of(
        &self,
        pointer: u64,
        length: u64,
        verb: &str,
        stack: &Stack,
        site: Site,
    ) -> Fallible<Space> {
        let address = Address::of(pointer);
        let is_on_stack = u64::try_from(address.offset)
            .is_ok_and(|start| start.saturating_add(length) <= stack.len() as u64);
        if address.allocation == Address::STACK && is_on_stack {
            return Ok(Space::Host);
        }
        self.locate(address, length, verb, site).map(|allocation| allocation.space)
    }

    /// Reads bytes that [`Self::space_of`] has found.
    pub(super) fn read_anywhere(&mut self, pointer: u64, bytes: &mut [u8], stack: &Stack) {
        match Address::of(pointer) {
            Address { allocation: Address::STACK, offset } => {
                bytes.copy_from_slice(&stack[offset as usize..][..bytes.len()]);
            }
            Address { allocation, offset } => self.gpu.memory.read(allocation, offset as usize, bytes),
        }
    }

    /// Writes `length` bytes that [`Self::space_of`] has found. `make` is given each chunk's offset, to fill it in.
    fn write_chunks(
        &mut self,
        pointer: u64,
        length: u64,
        stack: &mut Stack,
        site: Site,
        mut make: impl FnMut(&mut Self, u64, &mut [u8], &Stack),
    ) -> Fallible {
        let mut room = vec![0; length.min(CHUNK_BYTES) as usize];
        self.gpu.work += length / 64;
        for start in (0..length).step_by(CHUNK_BYTES as usize) {
            let chunk = &mut room[..(length - start).min(CHUNK_BYTES) as usize];
            make(self, start, chunk, stack);
            match Address::of(pointer + start) {
                Address { allocation: Address::STACK, offset } => {
                    stack[offset as usize..][..chunk.len()].copy_from_slice(chunk);
                }
                Address { allocation, offset } => self.gpu.memory.write(allocation, offset as usize, chunk),
            }
            self.gpu.memory.check_limit(site)?;
        }
        Ok(())
    }

    /// `direction` is a `cudaMemcpyKind`, or is negative for `memcpy`.
    fn copy(
        &mut self,
        [to, from]: [u64; 2],
        length: u64,
        direction: i32,
        stack: &mut Stack,
        site: Site,
    ) -> Fallible {
        if length == 0 {
            return Ok(());
        }
        let spaces = [
            self.space_of(from, length, "copies", stack, site)?,
            self.space_of(to, length, "copies to", stack, site)?,
        ];
        let [is_from_gpu, is_to_gpu] = spaces.map(is_gpu_only);
        let real = DIRECTIONS[2 * usize::from(is_from_gpu) + usize::from(is_to_gpu)];
        if direction < 0 && (is_from_gpu || is_to_gpu) {
            return Err(wrong_side("`memcpy` cannot reach the GPU's memory", site).hint("Use `cudaMemcpy`."));
        } else if let Some(&given) = DIRECTIONS.get(direction as usize)
            && given != real
            && !spaces.contains(&Space::Managed)
        {
            let message = format!(
                "this copy is given `cudaMemcpy{given}`, but its pointers make it `cudaMemcpy{real}`"
            );
            return Err(wrong_side(message, site).hint("The destination comes first, and then the source."));
        }
        let chip = self.options.chip;
        self.summary.copy_cycles += match (is_from_gpu, is_to_gpu) {
            (false, false) => 0.0,
            (true, true) => chip.launch_cycles() + chip.dram_cycles(2.0 * length as f64),
            _ => (COPY_NANOSECONDS + length as f64 / chip.host_bandwidth) * chip.gigahertz,
        };
        self.write_chunks(to, length, stack, site, |host, start, chunk, stack| {
            host.read_anywhere(from + start, chunk, stack);
        })
    }

    fn fill(
        &mut self,
        pointer: u64,
        byte: u8,
        length: u64,
        is_cuda: bool,
        stack: &mut Stack,
        site: Site,
    ) -> Fallible {
        if length == 0 {
            return Ok(());
        }
        let space = self.space_of(pointer, length, "fills", stack, site)?;
        if is_gpu_only(space) != is_cuda && space != Space::Managed {
            return Err(wrong_side(
                "`memset` is for the host's memory, and `cudaMemset` for the GPU's",
                site,
            ));
        }
        let (chip, allocation) = (self.options.chip, Address::of(pointer).allocation);
        if is_cuda {
            self.summary.copy_cycles += chip.launch_cycles() + chip.dram_cycles(length as f64);
        }
        let memory = &mut self.gpu.memory;
        // Filling the whole of a large allocation makes no pages, as a sample will use few of them.
        if memory.get(allocation).words.size() as u64 == length && memory.get(allocation).name.is_empty() {
            let contents = Contents::Generated(Rc::new(move |_| u32::from_le_bytes([byte; 4])));
            memory.replace(allocation, length as usize, contents);
            memory.allocations[allocation as usize].is_initialised = true;
            memory.version += 1;
            self.gpu.work += length >> 12;
            return Ok(());
        }
        self.write_chunks(pointer, length, stack, site, |_, _, chunk, _| chunk.fill(byte))
    }
}

/// The error for something that only the host, or only the GPU, may do or reach.
fn wrong_side(message: impl Into<String>, site: Site) -> Box<Error> {
    Error::new("wrong-side", message, site)
}

fn is_gpu_only(space: Space) -> bool {
    matches!(space, Space::Device | Space::Constant | Space::Shared)
}

/// The properties that `cudaGetDeviceProperties` gives, in the header's order, and then the letters of the chip's name.
fn property(chip: &Chip, number: usize) -> u64 {
    let memory_kilohertz = chip.dram_bandwidth * 1e6 * 8.0 / 2.0 / f64::from(chip.bus_bits);
    let properties = [
        chip.multiprocessors,
        chip.architecture / 100,
        chip.architecture / 10 % 10,
        32 * chip.max_warps,
        chip.max_blocks,
        chip.shared_bytes,
        chip.max_block_shared_bytes(),
        chip.l2_bytes,
        (chip.gigahertz * 1e6).round() as u32,
        memory_kilohertz.round() as u32,
        chip.bus_bits,
    ];
    let rest = [u64::from(chip.memory_gibibytes) << 30].into_iter().chain(chip.title.bytes().map(u64::from));
    properties.into_iter().map(u64::from).chain(rest).nth(number).unwrap_or(0)
}
