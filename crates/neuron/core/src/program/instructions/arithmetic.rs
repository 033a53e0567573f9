//! The arithmetic of the Vector and Scalar engines.

use serde::Deserialize;

use super::{Evaluation, Instruction, Number, Operands, Timing, Unit};
use crate::activation::ActivationFunction;
use crate::arithmetic::Function::{self, Add, Divide, Maximum, Multiply, Subtract};
use crate::arithmetic::Values;
use crate::program::rule::{Broken, COPY_FIRST, require_type, wrong_memory};
use crate::program::{Memory, View};
use crate::{DType, Engine};

/// Whether the operands are alike, and each source after the first has one value for each partition.
pub(super) fn fits_with_columns(operands: Operands) -> bool {
    operands.are_alike() && operands.sources[1..].iter().all(|column| column.pattern.free.reach == (0, 0))
}

/// Refuses two whole tiles that are both in PSUM, since Vector has one port there.
pub(super) fn check_one_in_psum(tiles: [&View; 2]) -> Result<(), Broken> {
    if tiles.iter().any(|view| view.site.memory != Memory::Psum) {
        return Ok(());
    }
    wrong_memory(tiles[1], "so is the other input, and at most one may be", COPY_FIRST)
}

/// Refuses floats for a function of bits.
fn check_bits(function: Function, operands: Operands) -> Result<(), Broken> {
    let (rule, hint) = ("bitwise operators take integers", "Read its bits with `.view(nl.uint32)`.");
    let mut views = operands.all().filter(|_| function.is_bitwise());
    views.try_for_each(|view| require_type(view, |dtype| !dtype.is_float(), rule, hint))
}

fn is_bf16(dtype: DType) -> bool {
    dtype == DType::BFloat16
}

/// Combines the matching elements of two tiles.
#[derive(Debug, Deserialize)]
pub(crate) struct TensorTensor {
    function: Function,
    engine: Option<Engine>,
}

impl Instruction for TensorTensor {
    fn chosen_unit(&self) -> Option<Unit> {
        self.engine.or((self.function == Function::Power).then_some(Engine::GpSimd)).map(Unit::Engine)
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        check_one_in_psum([&operands.sources[0], &operands.sources[1]])?;
        Ok(operands.are_alike())
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let operands = timing.operands;
        // Two tiles need not take turns at a port if two elements fit in each read.
        let reads_pairs = matches!(self.function, Add | Subtract | Multiply)
            && timing.all_hold(operands.all(), is_bf16)
            && operands.all().all(|view| view.has_unit_stride());
        let reading = if reads_pairs {
            timing.per_wide_element()
        } else {
            timing.per_pair([&operands.sources[0], &operands.sources[1]])
        };
        timing.streaming(reading + if self.function == Divide { timing.per_reciprocal() } else { 0.0 })
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let values = evaluation.next_source().combine(self.function, evaluation.next_source());
        evaluation.write(values);
    }

    fn check_types(&self, operands: Operands) -> Result<(), Broken> {
        check_bits(self.function, operands)
    }

    fn function(&self) -> Option<String> {
        Some(format!("{:?}", self.function))
    }
}

/// One or two steps, each of which combines a tile with a scalar.
#[derive(Debug, Deserialize)]
pub(crate) struct TensorScalar {
    steps: Vec<Step>,
    engine: Option<Engine>,
}

/// In JSON, a step is a list of its three fields.
#[derive(Debug, Deserialize)]
pub(super) struct Step {
    pub function: Function,
    /// If it is `None`, the next source has a scalar for each partition.
    scalar: Option<Number>,
    is_scalar_first: bool,
}

impl Step {
    /// How many sources it reads.
    pub fn source_count(&self) -> usize {
        self.scalar.is_none().into()
    }

    pub fn apply(&self, values: Values, evaluation: &mut Evaluation) -> Values {
        let scalar = evaluation.number_or_source(self.scalar);
        let (left, right) = if self.is_scalar_first { (scalar, values) } else { (values, scalar) };
        left.combine(self.function, right)
    }
}

impl TensorScalar {
    /// Whether the Scalar engine can run it: a multiply, an add, or both in that order.
    fn is_scale_and_bias(&self) -> bool {
        match &self.steps[..] {
            [only] => matches!(only.function, Add | Multiply),
            steps => steps.iter().map(|step| step.function).eq([Multiply, Add]),
        }
    }
}

impl Instruction for TensorScalar {
    fn further_sources(&self) -> Result<usize, &'static str> {
        if !(1..=2).contains(&self.steps.len()) {
            return Err("must have 1 or 2 steps");
        }
        Ok(self.steps.iter().map(Step::source_count).sum())
    }

    fn chosen_unit(&self) -> Option<Unit> {
        self.engine.map(Unit::Engine).or(self.is_scale_and_bias().then_some(Unit::VectorOrScalar))
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        if self.engine == Some(Engine::Scalar) && !self.is_scale_and_bias() {
            let message =
                "on the scalar engine, `tensor_scalar` can only multiply, add, or multiply and then add";
            return Err(("wrong-engine", message.to_owned(), "Leave `engine=` out."));
        }
        Ok(fits_with_columns(operands))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let divisions = self.steps.iter().filter(|step| step.function == Divide && step.is_scalar_first);
        timing.streaming(timing.per_narrow_element() + timing.per_reciprocal() * divisions.count() as f64)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let values =
            self.steps.iter().fold(evaluation.next_source(), |values, step| step.apply(values, evaluation));
        evaluation.write(values);
    }

    fn check_types(&self, operands: Operands) -> Result<(), Broken> {
        check_bits(self.steps[0].function, operands)
    }

    fn function(&self) -> Option<String> {
        Some(Vec::from_iter(self.steps.iter().map(|step| format!("{:?}", step.function))).join(", then "))
    }
}

/// Computes `function(x * scale + bias)`. A `scale` or `bias` of `None` is taken from the next source.
#[derive(Debug, Deserialize)]
pub(crate) struct Activation {
    function: ActivationFunction,
    scale: Option<Number>,
    bias: Option<Number>,
    engine: Option<Engine>,
}

impl Activation {
    /// Whether it is Vector's slow reciprocal, and not the Scalar engine's approximation.
    fn is_exact_reciprocal(&self) -> bool {
        self.function == ActivationFunction::Reciprocal && self.engine != Some(Engine::Scalar)
    }
}

impl Instruction for Activation {
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(usize::from(self.scale.is_none()) + usize::from(self.bias.is_none()))
    }

    fn chosen_unit(&self) -> Option<Unit> {
        self.is_exact_reciprocal().then_some(Unit::Engine(Engine::Vector))
    }

    fn fits(&self, operands: Operands) -> Result<bool, Broken> {
        Ok(fits_with_columns(operands))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let each =
            if self.is_exact_reciprocal() { timing.per_reciprocal() } else { timing.per_wide_element() };
        timing.streaming(each)
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let data = Values::Float(evaluation.next_source().into_floats());
        let scaled = data.combine(Multiply, evaluation.number_or_source(self.scale));
        let biased = scaled.combine(Add, evaluation.number_or_source(self.bias));
        evaluation.write(biased.activate(self.function));
    }

    fn check_types(&self, operands: Operands) -> Result<(), Broken> {
        let (scales, biases) = operands.sources[1..].split_at(usize::from(self.scale.is_none()));
        let hint = "Convert it first, with `nl.copy(…, dtype=nl.float32)`.";
        for scale in scales {
            require_type(scale, |dtype| dtype == DType::Float32, "an activation's scale must be fp32", hint)?;
        }
        for bias in biases {
            require_type(bias, DType::is_float, "an activation's bias must be a float", hint)?;
        }
        Ok(())
    }

    fn function(&self) -> Option<String> {
        Some(format!("{:?}", self.function))
    }
}

/// Reduces the source's last axes, as many as leave the result's elements, and multiplies by `scale`.
#[derive(Debug, Deserialize)]
pub(crate) struct Reduce {
    function: Function,
    scale: f32,
}

impl Instruction for Reduce {
    fn fits(&self, Operands { results, sources, .. }: Operands) -> Result<bool, Broken> {
        let (result, source) = (&results[0], &sources[0]);
        Ok(self.function != Divide
            && source.partitions() == result.partitions()
            && source.width().is_multiple_of(result.width()))
    }

    fn cycles(&self, timing: &Timing) -> f64 {
        let reads_pairs = matches!(self.function, Add | Maximum) && timing.all_hold(timing.tiles(), is_bf16);
        let scaling = if self.scale.abs() == 1.0 { 0.0 } else { timing.second_pass() };
        timing.streaming(if reads_pairs { 0.5 } else { timing.per_wide_element() }) + scaling
    }

    fn compute(&self, evaluation: &mut Evaluation) {
        let values = evaluation.next_source().reduce(self.function, evaluation.count(), self.scale);
        evaluation.write(values);
    }

    fn function(&self) -> Option<String> {
        Some(format!("{:?}", self.function))
    }
}
