//! The modelled NeuronCore as one of the product's machines. [`NeuronCore`] describes it. [`NeuronSimulator`]
//! models a kernel's time on one shape, and then checks its values on several.

#![warn(missing_docs)]

mod canonical;
mod case;
mod compare;
mod description;
mod floor;
mod given;
mod grade;
mod info;
mod names;
mod own_task;
mod python;
mod settings;
mod simulator;
mod tasks;
mod time;
mod trial;
mod verify;

pub use description::NeuronCore;
pub use settings::Depth;
pub use simulator::NeuronSimulator;
