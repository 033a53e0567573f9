//! People's own tasks on the NeuronCore: the task's inputs are the kernel's arguments, and its outputs are the
//! kernel's results, both in order.

mod check;

pub(crate) use check::{check, input_cells};
use cyclelab_machine::{Argument, OwnTask, OwnTaskSupport, SetupError};
use cyclelab_neuron::{DType, tuple};
use cyclelab_source::File;
use cyclelab_source::words::excerpt;

use crate::case::{Case, Input};
use crate::settings::{CHIP, DMA};

pub(crate) static SUPPORT: OwnTaskSupport = OwnTaskSupport {
    machine_word: "neuron",
    driver: "cyclelab_nki_driver.task",
    parameters: &[CHIP, DMA],
    template: include_str!("task.py.in"),
    starter,
};

/// Refuses a description, such as one from a link, that names a type which there is not.
pub(crate) fn check_types(own: &OwnTask) -> Result<(), SetupError> {
    match own.arrays().find(|array| DType::parse(&array.dtype).is_none()) {
        Some(array) => Err(SetupError(format!("there is no type `{}`", excerpt(&array.dtype)))),
        None => Ok(()),
    }
}

/// One of the arrays of a problem's own task, whose types have been checked.
pub(crate) fn array(argument: &Argument) -> Input {
    Input::new(&argument.name, &argument.shape, DType::parse(&argument.dtype).expect("the setup is checked"))
}

/// The call that a kernel is recorded for. Its results are compared by [`check`].
pub(crate) fn case(own: &OwnTask) -> Case {
    let inputs = own.inputs.iter().filter(|input| input.constant.is_none()).map(array);
    Case::of_inputs(inputs.collect())
}

fn starter(own: &OwnTask) -> File {
    let names =
        |arguments: &[Argument]| Vec::from_iter(arguments.iter().map(|it| it.name.as_str())).join(", ");
    let about = |input: &Argument| match &input.constant {
        Some(value) => format!("    # {} is {value}.\n", input.name),
        None => format!("    # {} is {} {}.\n", input.name, tuple(&input.shape), input.dtype),
    };
    let result = |Argument { name, shape, dtype, .. }: &Argument| {
        format!("    {name} = nl.zeros({}, dtype=nl.{dtype}, buffer=nl.shared_hbm)\n", tuple(shape))
    };
    let text = format!(
        "import nki\nimport nki.isa as nisa\nimport nki.language as nl\n\n\n@nki.jit\ndef kernel({}):\n{}{}    return {}\n",
        names(&own.inputs),
        String::from_iter(own.inputs.iter().map(about)),
        String::from_iter(own.outputs.iter().map(result)),
        names(&own.outputs),
    );
    File::from_text("kernel.py", text)
}
