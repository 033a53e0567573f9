//! The VLIW SIMD machine: its instruction set, programs and their JSON form, and a simulator that is
//! exact to the cycle.
//!
//! ```
//! use cyclelab_vliw::{Config, Executable, Processor, json};
//!
//! let program = json::read("add.json", r#"[{"load": [["const", 0, 21]]}, {"alu": [["+", 1, 0, 0]]}]"#)?;
//! let executable = Executable::new(program, Config::default());
//! let mut machine = Processor::new(&executable, vec![]);
//! machine.run(1_000).expect("no fault");
//! assert_eq!((machine.cycle(), machine.cores()[0].scratch()[1]), (2, 42));
//! # Ok::<(), Box<cyclelab_source::Diagnostic>>(())
//! ```

#![warn(missing_docs)]

mod config;
mod isa;
pub mod json;
pub mod limits;
mod names;
mod program;
#[cfg(feature = "random")]
pub mod random;
mod sim;
mod slot;

pub use config::Config;
pub use isa::{Engine, Op, Operand, Role, Spec, VLEN};
pub use names::{FIRST_TEMPORARY, ScratchName, ScratchNames};
pub use program::{BundleKind, Malformed, PackRegion, Program};
pub use sim::{Cause, Checkpoint, Core, Executable, Fault, Lockstep, Observer, Processor, Step, Stop};
pub use slot::{Access, MemoryAccess, Slot};
