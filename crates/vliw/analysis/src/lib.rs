//! Why a VLIW run is slow, and why it is wrong.
//!
//! Everything here rests on `replay`, which reruns a program and reports the words that each lane of
//! each operation reads and writes. Little is kept between questions: running again is cheaper.

#![warn(missing_docs)]

mod advice;
mod assumptions;
mod bounds;
mod compare;
mod diagnose;
mod gaps;
mod lint;
mod liveness;
mod profile;
mod record;
mod reference;
mod replay;
mod rewind;
mod storage;
mod usage;

pub use assumptions::{has_assumptions, run_assuming};
pub use compare::check_compares;
pub use diagnose::diagnose;
pub use lint::lint;
pub use profile::Profile;
pub use reference::{Reference, Stage};
pub use replay::Run;
pub use usage::{engine_use, line_use, visits};
