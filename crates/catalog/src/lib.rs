//! The list of machines. No other crate of the product names one, except for the worker that runs it.

#![warn(missing_docs)]

/// Defines `CATALOG` and `SIMULATORS` from a list of machines, each with its simulator. They are two lists so that
/// a module which only describes the machines does not carry their simulators.
#[macro_export]
macro_rules! machines {
    ($($machine:path => $simulator:path,)*) => {
        /// Every machine, with its tasks and boards.
        pub static CATALOG: cyclelab_machine::Catalog = cyclelab_machine::Catalog(&[$(&$machine),*]);
        /// The simulator of every machine in [`CATALOG`].
        pub static SIMULATORS: cyclelab_machine::Simulators = cyclelab_machine::Simulators(&[$(&$simulator),*]);
    };
}

machines! {
    cyclelab_vliw_machine::Vliw => cyclelab_vliw_machine::VliwSimulator,
    cyclelab_neuron_machine::NeuronCore => cyclelab_neuron_machine::NeuronSimulator,
    cyclelab_cuda_machine::Cuda => cyclelab_cuda_machine::CudaSimulator,
}
