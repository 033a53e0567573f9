//! A host with no GPU, on which the tests run programs: plain memory, and a small `printf`.

use cyclelab_cuda_lang::{
    Address, Builtin, Environment, Error, Fallible, FunctionId, HostCall, Interpreter, Program, Scalar, Site,
    Stack,
};

/// The most bytes that a program may allocate, counting those that it frees.
const MAX_ALLOCATED: usize = 1 << 29;

struct Host {
    /// The bytes of each allocation, by its number. One that has been freed has none.
    allocations: Vec<Vec<u8>>,
    allocated: usize,
    printed: String,
}

/// Runs a program for at most `limit` calls and turns of loops, and gives what it printed with its exit
/// status.
pub fn run(program: &Program, limit: u64) -> (String, Fallible<i32>) {
    let mut host = Host { allocations: vec![Vec::new(); 2], allocated: 0, printed: String::new() };
    for global in &program.globals {
        let mut bytes = vec![0; (global.size as usize).min(MAX_ALLOCATED / program.globals.len())];
        bytes[..global.bytes.len()].copy_from_slice(&global.bytes);
        host.allocations.push(bytes);
    }
    let mut interpreter = Interpreter::new(program, &mut host, limit);
    let status =
        interpreter.call(program.initialiser, &[]).and_then(|_| interpreter.call(program.entry, &[]));
    (host.printed, status.map(|status| status as i32))
}

impl Host {
    /// The bytes from an address to the end of its allocation, which must number at least `length`.
    fn from<'a>(
        &'a mut self,
        at: Address,
        length: usize,
        stack: &'a mut [u8],
        site: Site,
    ) -> Fallible<&'a mut [u8]> {
        let all = match at.allocation {
            Address::STACK => Some(stack),
            number => self.allocations.get_mut(number as usize).map(|bytes| &mut bytes[..]),
        };
        let rest = all.and_then(|all| all.get_mut(at.offset as usize..)).filter(|rest| rest.len() >= length);
        rest.ok_or_else(|| Error::new("out-of-bounds", "this is out of bounds", site))
    }

    fn text(&mut self, pointer: u64, stack: &mut Stack, site: Site) -> Fallible<String> {
        let bytes = self.from(Address::of(pointer), 1, stack, site)?;
        Ok(String::from_utf8_lossy(bytes.split(|&byte| byte == 0).next().unwrap_or_default()).into())
    }

    fn format(&mut self, arguments: &[(Scalar, u64)], stack: &mut Stack, site: Site) -> Fallible<String> {
        let mut printed = String::new();
        let format = self.text(arguments[0].1, stack, site)?;
        let (mut rest, mut values) = (&format[..], arguments[1..].iter().copied());
        while let Some((before, after)) = rest.split_once('%') {
            printed.push_str(before);
            let Some(end) = after.find(|letter| "%csduxfgep".contains(letter)) else { break };
            let (options, letter) = (after[..end].trim_end_matches(['l', 'z']), &after[end..=end]);
            rest = &after[end + 1..];
            let mut next = || values.next().unwrap_or((Scalar::I32, 0));
            let (width, precision) = options
                .trim_start_matches('-')
                .split_once('.')
                .unwrap_or((options.trim_start_matches('-'), "6"));
            let [width, precision] = [width, precision]
                .map(|it| usize::from(if it == "*" { next().1 as u8 } else { it.parse().unwrap_or(0) }));
            let (scalar, bits) = if letter == "%" { (Scalar::I8, b'%'.into()) } else { next() };
            let number = scalar.to_float(bits);
            let text = match letter {
                "%" | "c" => char::from(bits as u8).to_string(),
                "s" => self.text(bits, stack, site)?,
                "d" => scalar.to_integer(bits).to_string(),
                "u" => bits.to_string(),
                "x" | "p" => format!("{bits:x}"),
                "f" => format!("{number:.precision$}"),
                // This serves for `%g` so long as the number needs no exponent.
                _ => format!("{number:.*e}", precision.max(1) - 1).parse().unwrap_or(number).to_string(),
            };
            printed +=
                &if options.starts_with('-') { format!("{text:width$}") } else { format!("{text:>width$}") };
        }
        Ok(printed + rest)
    }
}

impl Environment for Host {
    fn read(&mut self, address: Address, bytes: &mut [u8], site: Site) -> Fallible {
        bytes.copy_from_slice(&self.from(address, bytes.len(), &mut [], site)?[..bytes.len()]);
        Ok(())
    }

    fn write(&mut self, address: Address, bytes: &[u8], site: Site) -> Fallible {
        self.from(address, bytes.len(), &mut [], site)?[..bytes.len()].copy_from_slice(bytes);
        Ok(())
    }

    fn call(
        &mut self,
        builtin: Builtin,
        arguments: &[(Scalar, u64)],
        stack: &mut Stack,
        site: Site,
    ) -> Fallible<u64> {
        let argument = |at: usize| arguments[at].1;
        match builtin {
            Builtin::Print => {
                let text = self.format(arguments, stack, site)?;
                self.printed += &text;
            }
            Builtin::Host(HostCall::Format) => {
                let text = self.format(&arguments[2..], stack, site)?;
                if let Some(room) = (argument(1) as usize).checked_sub(1) {
                    let bytes = [&text.as_bytes()[..room.min(text.len())], &[0]].concat();
                    self.from(Address::of(argument(0)), bytes.len(), stack, site)?[..bytes.len()]
                        .copy_from_slice(&bytes);
                }
                return Ok(text.len() as u64);
            }
            Builtin::Fail => return Err(Error::new("assertion", self.text(argument(0), stack, site)?, site)),
            Builtin::Fma => {
                let [a, b, c] = [0, 1, 2].map(|at| arguments[0].0.to_float(argument(at)));
                return Ok(arguments[0].0.of_float(a.mul_add(b, c)));
            }
            Builtin::Host(HostCall::Allocate) => {
                self.allocated = self.allocated.saturating_add(argument(0) as usize);
                if self.allocated > MAX_ALLOCATED {
                    return Err(Error::new("out-of-memory", "the host has no more memory", site));
                }
                self.allocations.push(vec![0; argument(0) as usize]);
                return Ok(Address::start_of(self.allocations.len() as u32 - 1));
            }
            Builtin::Host(HostCall::Release) => {
                self.allocations.get_mut(Address::of(argument(0)).allocation as usize).map(std::mem::take);
            }
            Builtin::Host(HostCall::Copy | HostCall::Fill) if argument(2) == 0 => {}
            Builtin::Host(HostCall::Copy) => {
                let length = argument(2) as usize;
                let bytes = self.from(Address::of(argument(1)), length, stack, site)?[..length].to_vec();
                self.from(Address::of(argument(0)), length, stack, site)?[..length].copy_from_slice(&bytes);
            }
            Builtin::Host(HostCall::Fill) => {
                let length = argument(2) as usize;
                self.from(Address::of(argument(0)), length, stack, site)?[..length].fill(argument(1) as u8);
            }
            Builtin::Host(HostCall::Exit) => return Err(Error::new("exit", argument(0).to_string(), site)),
            Builtin::Host(
                HostCall::Clock
                | HostCall::Property
                | HostCall::Occupancy
                | HostCall::UsedMemory
                | HostCall::AllowSharedMemory,
            ) => {}
            _ => return Err(Error::new("wrong-side", "the host has no threads", site)),
        }
        Ok(0)
    }

    /// A launch does nothing here. The simulator's own tests run kernels.
    fn launch(&mut self, _: FunctionId, _: [u64; 3], _: &[u64], _: &mut Stack, _: Site) -> Fallible {
        Ok(())
    }
}
