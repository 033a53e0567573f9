//! The modelled GPU as one of the product's machines. [`Cuda`] describes it. [`CudaSimulator`] models a
//! program's time from a sample of its blocks, and runs the rest of them to check its values.

#![warn(missing_docs)]

mod audit;
mod build;
mod call;
mod canonical;
mod compare;
mod constants;
mod description;
mod headers;
mod info;
mod inputs;
mod library;
mod own_task;
mod recognise;
mod reference;
mod report;
mod scan;
mod settings;
mod simulator;
mod tasks;
mod trial;
mod verify;
mod workload;

pub use description::Cuda;
pub use simulator::CudaSimulator;
