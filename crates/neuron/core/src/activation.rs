//! The activation functions. They go through `libm`, which gives the same bits on every machine.

use std::f32::consts::{FRAC_1_SQRT_2, FRAC_2_SQRT_PI};

use libm::{erff, expf, tanhf};
use serde::Deserialize;

use crate::arithmetic::Values;

/// A function of one value, which the Scalar engine applies.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ActivationFunction {
    Copy,
    Exp,
    Log,
    Sqrt,
    Rsqrt,
    Square,
    Abs,
    Relu,
    Tanh,
    Sigmoid,
    Silu,
    Gelu,
    Reciprocal,
    Sign,
    Sin,
    Cos,
    Tan,
    Arctan,
    Erf,
    ErfDx,
    SiluDx,
    GeluDx,
    GeluApprxTanh,
    GeluApprxSigmoid,
    GeluApprxSigmoidDx,
    Mish,
    Softplus,
    Ceil,
    Floor,
    Trunc,
}

/// The slope that makes a sigmoid close to the normal distribution's.
const GELU_SLOPE: f32 = 1.702;
const SQRT_2_OVER_PI: f32 = FRAC_2_SQRT_PI * FRAC_1_SQRT_2;

fn sigmoid(x: f32) -> f32 {
    (1.0 + expf(-x)).recip()
}

fn silu_dx(x: f32) -> f32 {
    sigmoid(x) * (1.0 + x * (1.0 - sigmoid(x)))
}

fn softplus(x: f32) -> f32 {
    x.max(0.0) + libm::log1pf(expf(-x.abs()))
}

impl Values {
    pub fn activate(self, function: ActivationFunction) -> Self {
        use ActivationFunction as F;
        let apply: fn(f32) -> f32 = match function {
            F::Copy => return self,
            F::Exp => expf,
            F::Log => libm::logf,
            F::Sqrt => f32::sqrt,
            F::Rsqrt => |x| x.sqrt().recip(),
            F::Square => |x| x * x,
            F::Abs => f32::abs,
            F::Relu => |x| if x < 0.0 { 0.0 } else { x },
            F::Tanh => tanhf,
            F::Sigmoid => sigmoid,
            F::Silu => |x| x / (1.0 + expf(-x)),
            F::Gelu => |x| 0.5 * x * (1.0 + erff(x * FRAC_1_SQRT_2)),
            F::Reciprocal => f32::recip,
            F::Sign => |x| if x == 0.0 { 0.0 } else { x.signum() },
            F::Sin => libm::sinf,
            F::Cos => libm::cosf,
            F::Tan => libm::tanf,
            F::Arctan => libm::atanf,
            F::Erf => erff,
            F::ErfDx => |x| FRAC_2_SQRT_PI * expf(-x * x),
            F::SiluDx => silu_dx,
            F::GeluDx => |x| 0.5 * (1.0 + erff(x * FRAC_1_SQRT_2) + x * SQRT_2_OVER_PI * expf(-0.5 * x * x)),
            F::GeluApprxTanh => |x| 0.5 * x * (1.0 + tanhf(SQRT_2_OVER_PI * (x + 0.044_715 * x * x * x))),
            F::GeluApprxSigmoid => |x| x * sigmoid(GELU_SLOPE * x),
            F::GeluApprxSigmoidDx => |x| silu_dx(GELU_SLOPE * x),
            F::Mish => |x| x * tanhf(softplus(x)),
            F::Softplus => softplus,
            F::Ceil => f32::ceil,
            F::Floor => f32::floor,
            F::Trunc => f32::trunc,
        };
        Self::Float(self.into_floats().into_iter().map(apply).collect())
    }
}
