//! One call of a tile kernel: its arguments' shapes, and the values to try in them.

use cyclelab_neuron::{Array, DType, Program, tuple};
use rand_pcg::Pcg64Mcg;
use rand_pcg::rand_core::{Rng, SeedableRng};
use serde::Serialize;

/// One call of a tile kernel: the shapes and types of its arguments and of its result.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Case {
    /// The array arguments, in order.
    pub inputs: Vec<Input>,
    /// The keyword arguments, each a name and its value, such as `pool_size`.
    pub keywords: Vec<(&'static str, u32)>,
    /// The shape and type of the result. It is `None` if the task does not know what the kernel computes.
    pub output: Option<Input>,
    #[serde(skip)]
    pub(crate) signs: &'static [Sign],
    /// The FLOPs of the matmuls that the case needs.
    #[serde(skip)]
    pub(crate) flops: f64,
    /// Whether the task's reference fills in some inputs from others.
    #[serde(skip)]
    pub(crate) has_derived_inputs: bool,
}

/// The name, shape and type of an array that a tile kernel takes or returns.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Input {
    /// What messages call the array, such as `lhsT`.
    pub name: String,
    /// The size of each axis, in elements.
    pub shape: Vec<u32>,
    /// The type of the elements.
    pub dtype: DType,
    /// For a bias: how many products make each sum that it is added to.
    #[serde(skip)]
    pub(crate) biased_terms: Option<u32>,
    /// The largest magnitude of its random values, if they are floats.
    #[serde(skip)]
    pub(crate) scale: f32,
    /// Whether even the best kernel has to move it, so that its bytes count towards the floor.
    #[serde(skip)]
    pub(crate) is_needed: bool,
    /// Whether a signed trial gives it negative values too. Integers of unknown use may be indices, and get none.
    #[serde(skip)]
    pub(crate) may_be_negative: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sign {
    /// Random values from 0 to 1, as in the course.
    Positive,
    /// Random values from -1 to 1.
    Signed,
}

impl Sign {
    pub(crate) fn inputs(self) -> &'static str {
        match self {
            Self::Positive => "inputs from 0 to 1",
            Self::Signed => "inputs from -1 to 1",
        }
    }
}

impl Case {
    /// A case that needs no matmul, and whose result has the shape `output` and the first input's type.
    pub(crate) fn new(inputs: Vec<Input>, output: &[u32]) -> Self {
        let output = Input::new("result", output, inputs[0].dtype);
        Self { output: Some(output), signs: &[Sign::Positive, Sign::Signed], ..Self::of_inputs(inputs) }
    }

    /// A call of which only the inputs are known. They are signed.
    pub(crate) fn of_inputs(inputs: Vec<Input>) -> Self {
        let (keywords, signs) = (Vec::new(), &[Sign::Signed]);
        Self { inputs, keywords, output: None, signs, flops: 0.0, has_derived_inputs: false }
    }

    /// The call that a program was recorded for, where nothing is known of its result.
    pub(crate) fn of_program(program: &Program) -> Self {
        let inputs = program.inputs().map(|site| Input {
            may_be_negative: site.dtype.is_float(),
            ..Input::new(&site.name, &site.shape, site.dtype)
        });
        Self::of_inputs(inputs.collect())
    }

    /// Says how many FLOPs of matmuls the case needs, which its floor and its MFU follow from.
    pub(crate) fn with_matmul_flops(self, flops: f64) -> Self {
        Self { flops, ..self }
    }

    /// Says that the reference fills in some inputs from others. Such a case is tried on signed values only.
    pub(crate) fn with_derived_inputs(self) -> Self {
        Self { signs: &[Sign::Signed], has_derived_inputs: true, ..self }
    }

    pub(crate) fn title(&self) -> String {
        let inputs =
            self.inputs.iter().take(2).map(|input| format!("`{}` {}", input.name, tuple(&input.shape)));
        Vec::from_iter(inputs).join(" and ")
    }

    pub(crate) fn arrays(&self, sign: Sign, seed: u64) -> Vec<Array> {
        let mut random = Pcg64Mcg::seed_from_u64(seed);
        self.inputs.iter().map(|input| input.array(sign, &mut random)).collect()
    }
}

impl Input {
    pub(crate) fn new(name: &str, shape: &[u32], dtype: DType) -> Self {
        Self {
            name: name.to_owned(),
            shape: shape.to_vec(),
            dtype,
            biased_terms: None,
            scale: 1.0,
            is_needed: true,
            may_be_negative: true,
        }
    }

    pub(crate) fn bytes(&self) -> u64 {
        self.elements() * u64::from(self.dtype.bytes())
    }

    pub(crate) fn elements(&self) -> u64 {
        self.shape.iter().copied().map(u64::from).product()
    }

    fn array(&self, sign: Sign, random: &mut Pcg64Mcg) -> Array {
        // A bias is as large as its sums, so that no tolerance can hide that it was left out.
        let scale = match (self.biased_terms.map(|terms| terms as f32), sign) {
            _ if !self.dtype.is_float() => 100.0,
            (Some(terms), Sign::Signed) => terms.sqrt(),
            (Some(terms), Sign::Positive) if self.dtype != DType::Float32 => terms / 4.0,
            _ => self.scale,
        };
        let is_signed = sign == Sign::Signed && self.may_be_negative;
        let (least, span) = if is_signed { (-scale, 2.0 * scale) } else { (0.0, scale) };
        let value = |_| least + span * (random.next_u32() >> 8) as f32 / (1 << 24) as f32;
        Array::from_floats(self.shape.clone(), self.dtype, (0..self.elements()).map(value).collect())
    }
}
