//! People's own tasks in CUDA. `solve` is given the task's input arrays, its outputs, the inputs that are plain
//! numbers, and then its parameters, each in their order.

use cyclelab_machine::{Argument, OwnTask, OwnTaskSupport, SetupError};
use cyclelab_source::File;
use cyclelab_source::words::{excerpt, grouped};

use crate::call::{Array, Call, Element, Number};
use crate::reference::{Reference, Tolerance};
use crate::settings::CHIP;

/// How far a float may be from the right one, as a share of its size, if the task does not say.
const USUAL_TOLERANCE: f64 = 1e-4;

pub(crate) static SUPPORT: OwnTaskSupport = OwnTaskSupport {
    machine_word: "cuda",
    driver: "cyclelab_cuda_driver.task",
    parameters: &[CHIP],
    template: include_str!("task.py.in"),
    starter,
};

/// Refuses a task that has an argument which `solve` cannot be given.
pub(crate) fn check_types(own: &OwnTask) -> Result<(), SetupError> {
    if let Some(Argument { name, dtype, .. }) = own.arrays().find(|it| array(it).is_none()) {
        let types = Element::ALL.map(Element::dtype).join(", ");
        return Err(SetupError(format!(
            "`{name}` is {}, but the types of a CUDA task are {types}",
            excerpt(dtype)
        )));
    }
    match own.inputs.iter().find(|input| input.constant.is_some() && number(input).is_none()) {
        Some(Argument { name, .. }) => {
            Err(SetupError(format!("`{name}` must be an array, an `int` or a `float`")))
        }
        None => Ok(()),
    }
}

fn array(argument: &Argument) -> Option<Array> {
    let element = Element::ALL.into_iter().find(|element| element.dtype() == argument.dtype)?;
    let array = Array { name: argument.name.clone(), shape: argument.shape.clone(), element };
    argument.constant.is_none().then_some(array)
}

/// Reads an input that is a plain number, from Python's text of it.
fn number(input: &Argument) -> Option<Number> {
    let (element, bits) = match input.constant.as_deref()? {
        "False" => (Element::Int, 0),
        "True" => (Element::Int, 1),
        text if text.contains(['.', 'e', 'f']) => (Element::Float, text.parse::<f32>().ok()?.to_bits()),
        text => (Element::Int, text.parse::<i32>().ok()?.cast_unsigned()),
    };
    Some(Number { name: input.name.clone(), element, bits })
}

/// The call of `solve` for a task. `size` gives the value of each of its parameters.
pub(crate) fn call(own: &OwnTask, size: impl Fn(&str) -> u32) -> Call {
    let sizes = own.parameters.iter().map(|(name, _)| Number::size(name, size(name)));
    Call {
        inputs: own.inputs.iter().filter_map(array).collect(),
        outputs: own.outputs.iter().filter_map(array).collect(),
        numbers: own.inputs.iter().filter_map(number).chain(sizes).collect(),
    }
}

/// The reference for an output whose right values are `words`. Whole numbers must be exact.
pub(crate) fn reference<'a>(own: &OwnTask, element: Element, words: &'a [u32]) -> Reference<'a> {
    let tolerance = match element {
        Element::Float => {
            let finite = words.iter().map(|&bits| element.value(bits)).filter(|value| value.is_finite());
            let typical = (finite.map(|value| value * value).sum::<f64>() / words.len() as f64).sqrt();
            Tolerance::scaled(own.tolerance.map_or(USUAL_TOLERANCE, |figure| figure.0), typical)
        }
        Element::Int | Element::Unsigned => Tolerance::EXACT,
    };
    Reference::new(tolerance, move |index| element.value(words[index]))
}

fn starter(own: &OwnTask) -> File {
    let call = call(own, |_| 0);
    let about = |array: &Array| {
        let shape = Vec::from_iter(array.shape.iter().copied().map(grouped)).join(" by ");
        format!("// `{}` points to {shape} values in the GPU's memory.\n", array.name)
    };
    let text = format!(
        "__global__ void kernel() {{\n}}\n\n{}{} {{\n    kernel<<<1, 32>>>();\n}}\n",
        String::from_iter(call.arrays().map(about)),
        call.signature()
    );
    File::from_text("kernel.cu", text)
}
