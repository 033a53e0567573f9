//! The arguments that a person types for a kernel, under the task that takes any.

use cyclelab_machine::{Argument, Problem, SetupError};
use cyclelab_neuron::DType;
use cyclelab_source::words::excerpt;
use serde::Serialize;

use crate::case::Input;
use crate::own_task;
use crate::settings::INPUTS;

const MAX_ELEMENTS: u64 = i32::MAX as u64;

/// One argument. A bare whole number is both an array and a value, and the kernel's driver finds which is meant.
#[derive(Serialize)]
pub(crate) struct Given {
    /// The parameter that it is for, if it is written `NAME=…`.
    name: Option<String>,
    pub array: Option<Input>,
    /// Python's text of a number, a tuple or the like.
    value: Option<String>,
}

impl Given {
    /// The arguments of a problem that has been checked.
    pub fn all_of(problem: &Problem) -> Vec<Self> {
        let Some(own) = problem.own_task() else {
            return Self::parse_all(problem).expect("the setup is checked");
        };
        let given = |input: &Argument| Self {
            name: None,
            array: input.constant.is_none().then(|| own_task::array(input)),
            value: input.constant.clone(),
        };
        own.inputs.iter().map(given).collect()
    }

    pub fn parse_all(problem: &Problem) -> Result<Vec<Self>, SetupError> {
        (1..).zip(problem.setup.list(&INPUTS)).map(|(number, typed)| Self::parse(number, typed)).collect()
    }

    /// Reads an argument such as `8192x4096:bf16`, `1e-5` or `eps=1e-5`. An array with no type is fp32.
    fn parse(number: u32, typed: &str) -> Result<Self, SetupError> {
        let is_name = |name: &str| name.trim().chars().all(|c| c.is_alphanumeric() || c == '_');
        let (name, text) = match typed.split_once('=') {
            Some((name, text)) if is_name(name) => (Some(name.trim().to_owned()), text),
            _ => (None, typed),
        };
        let text = text.trim();
        let is_number = text.replace('_', "").parse::<f64>().is_ok();
        let is_array = match is_number {
            true => name.is_none() && text.replace('_', "").parse::<i32>().is_ok_and(|length| length > 0),
            false => {
                text.is_empty()
                    || text.starts_with(|c: char| c.is_ascii_digit())
                    || (text.contains(':') && !text.contains(['{', '"', '\'']))
            }
        };
        let array = is_array.then(|| array(&format!("input {number}"), text)).transpose();
        let array =
            array.map_err(|cause| SetupError(format!("`{}` is not an input; {cause}", excerpt(typed))))?;
        Ok(Self { name, array, value: (is_number || !is_array).then(|| text.to_owned()) })
    }
}

fn array(name: &str, text: &str) -> Result<Input, String> {
    let (sizes, dtype) = text.split_once(':').unwrap_or((text, "fp32"));
    let size = |size: &str| size.trim().replace('_', "").parse().ok().filter(|&size: &u32| size > 0);
    let shape: Option<Vec<_>> = sizes.split(['x', 'X', '×', '*']).map(size).collect();
    let shape = shape.ok_or("write it like `8192x4096:bf16`")?;
    let dtype = DType::parse(dtype)
        .ok_or_else(|| format!("the types are {}", DType::NAMES.map(|(_, name)| name).join(", ")))?;
    if shape.iter().fold(1, |count: u64, &size| count.saturating_mul(size.into())) > MAX_ELEMENTS {
        return Err("the limit is 2^31 elements".to_owned());
    }
    Ok(Input::new(name, &shape, dtype))
}
