//! The constants that a program starts with, in bundle text or in Python.

use cyclelab_machine::Problem;

use crate::{config, own_task};

/// A constant in capitals for each parameter, for `CORES`, and in a person's own task, for each array's address.
pub(crate) fn constants(problem: &Problem) -> Vec<(String, u32)> {
    let sizes = problem.parameters().map(|(parameter, size)| (parameter.name, size));
    let sizes =
        sizes.chain([("cores", config(problem).cores)]).map(|(name, size)| (name.to_uppercase(), size));
    sizes.chain(own_task::addresses(problem)).collect()
}
