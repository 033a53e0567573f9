//! The simulator.
//!
//! A bundle's slots all read the state from before it. Rather than buffer every write, `lower` turns
//! each bundle, once, into instructions that give the same result when run one after another. `execute`
//! then runs whole stretches between branches as one flat slice, with no work at bundle boundaries.

mod executable;
mod execute;
mod fault;
mod lanes;
mod lockstep;
mod lower;
mod precheck;
mod processor;

pub use executable::Executable;
pub use fault::{Cause, Fault};
pub use lockstep::Lockstep;
pub use processor::{Checkpoint, Core, Observer, Processor, Step, Stop};
