//! Reads the traces that `torch.profiler` writes, and says where a run's time went and why.
//!
//! A [`Profile`] is one trace: the host's calls, the devices' activities, and the work that both add up to.
//! Its [`Report`] sets that work against a chip's roofline, and a [`Comparison`] sets two reports side by side.

#![warn(missing_docs)]

mod args;
mod chips;
mod compare;
mod cost;
mod findings;
mod inputs;
mod intervals;
mod kernels;
mod nesting;
mod notes;
mod operators;
mod profile;
mod reading;
mod report;
mod roofs;
mod rows;
mod run;
mod split;
mod steps;
mod tables;
mod timeline;
mod unpack;
mod verdict;
mod work;

pub use chips::{chip_names, find_chip};
pub use compare::{Assumptions, Change, Comparison, parse_compile_time};
pub use findings::{Cause, Finding};
pub use profile::Profile;
pub use report::{Kernel, Operator, Report, Workload};
pub use roofs::{Bound, Roofline, Roofs};
pub use split::Split;
pub use steps::Steps;
pub use tables::{Cell, Row, Table};
pub use timeline::{Subject, Timeline};
pub use verdict::share;
