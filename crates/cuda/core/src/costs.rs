//! What each instruction costs: the machine instructions that it stands for, their unit, and their latency.

use cyclelab_cuda_lang::{Binary, Scalar, Unary};

use crate::Chip;
use crate::kernel::{Instruction, Kernel, Op, Uniform};

/// The part of a multiprocessor that runs an instruction. Each scheduler has its own of all but the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Unit {
    Float,
    Integer,
    Double,
    Special,
    Branch,
    LoadStore,
}

impl Unit {
    pub const COUNT: usize = 6;
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cost {
    /// Its name in the profiler, after the chip's own instruction.
    pub name: &'static str,
    pub unit: Unit,
    /// The machine instructions that it stands for. With none, a compiler would have done away with it.
    pub slots: u8,
    /// The cycles for which it holds its scheduler, and its unit.
    pub issue_cycles: f64,
    pub unit_cycles: f64,
    /// The cycles from its start to its result. That of an access is worked out when it is run.
    pub latency: f64,
    /// Its floating-point operations in each lane.
    pub flops: u8,
}

/// The cycles from one simple instruction to the next that needs its result.
const LATENCY: f64 = 4.0;

impl Cost {
    pub const FREE: Self = Self {
        name: "",
        unit: Unit::Branch,
        slots: 0,
        issue_cycles: 0.0,
        unit_cycles: 0.0,
        latency: 0.0,
        flops: 0,
    };

    /// A chain of `slots` instructions, of which `on_unit` run on `unit` and the rest on whatever is free.
    fn new(chip: &Chip, name: &'static str, unit: Unit, slots: u8, on_unit: u8) -> Self {
        // A warp has 32 lanes, and a scheduler a quarter of its multiprocessor's.
        let (cycles_each, latency) = match unit {
            Unit::Float => (128.0 / f64::from(chip.fp32_lanes), LATENCY),
            Unit::Integer => (2.0, LATENCY),
            Unit::Double => (128.0 / f64::from(chip.fp64_lanes), 2.0 * LATENCY),
            Unit::Special => (8.0, 18.0),
            Unit::Branch | Unit::LoadStore => (0.0, 2.0 * LATENCY),
        };
        let unit_cycles = cycles_each * f64::from(on_unit);
        let issue_cycles = f64::from(slots)
            * if unit == Unit::Float { f64::from(chip.fp32_issue_eighths) / 8.0 } else { 1.0 };
        let latency = (latency + LATENCY * f64::from(slots - 1)).max(unit_cycles);
        Self { name, unit, slots, issue_cycles, unit_cycles, latency, flops: 0 }
    }
}

/// The cost of each of a kernel's instructions.
pub(crate) fn costs(chip: &Chip, kernel: &Kernel) -> Vec<Cost> {
    let cost = |instruction: &Instruction| {
        let made = machine_instructions(instruction.op, constant_divisor(kernel, instruction));
        let Some((name, unit, slots, on_unit)) = made.filter(|_| !instruction.is_reduced) else {
            return Cost::FREE;
        };
        let cost =
            if instruction.is_second_half { Cost::FREE } else { Cost::new(chip, name, unit, slots, on_unit) };
        Cost { flops: flops(instruction.op), ..cost }
    };
    kernel.code.iter().map(cost).collect()
}

/// The divisor of an instruction that divides by a constant.
fn constant_divisor(kernel: &Kernel, instruction: &Instruction) -> Option<u64> {
    let Op::Binary(Binary::Div | Binary::Rem, _) = instruction.op else { return None };
    let (_, uniform) = kernel.uniforms.iter().find(|(register, _)| *register == instruction.inputs[1])?;
    if let Uniform::Constant(bits) = *uniform { Some(bits) } else { None }
}

fn flops(op: Op) -> u8 {
    match op {
        Op::MultiplyAdd(scalar) if scalar.is_float() => 2,
        Op::Binary(op, scalar) => (scalar.is_float() && !op.is_comparison()).into(),
        Op::Unary(op, scalar) => (scalar.is_float() && !matches!(op, Unary::Negate | Unary::Abs)).into(),
        Op::Atomic(_, access) => access.scalar.is_float().into(),
        _ => 0,
    }
}

/// The name, unit, slots and slots on that unit of what a compiler would make of an operation, if it makes anything.
/// `divisor` is that of a division by a constant.
fn machine_instructions(op: Op, divisor: Option<u64>) -> Option<(&'static str, Unit, u8, u8)> {
    use Unit::{Branch, Double, Float, Integer, LoadStore, Special};
    Some(match op {
        Op::Get
        | Op::Set
        | Op::Start(_)
        | Op::End(_)
        | Op::Leave { when: None, .. }
        | Op::PrintArgument(_) => return None,
        // These become a flag on the instruction that uses them.
        Op::Unary(Unary::Negate | Unary::Abs, scalar) if scalar.is_float() => return None,
        Op::Convert(from, to) if from.converts_freely_to(to) => return None,
        Op::Unary(op, scalar) if scalar.is_float() => function(op, scalar),
        Op::Binary(op, scalar) if scalar.is_float() => float_operation(op, scalar, divisor),
        Op::Binary(Binary::Div | Binary::Rem, scalar) => {
            let slots = divisor.map_or(20, |divisor| {
                if divisor.is_power_of_two() { 1 + u8::from(scalar.is_signed()) } else { 4 }
            });
            let slots = if scalar.is_wide() { 3 * slots } else { slots };
            let name = if divisor.is_some() { "integer arithmetic" } else { "integer division" };
            (name, Integer, slots, slots.div_ceil(2))
        }
        Op::MultiplyAdd(Scalar::F64) => ("float64 arithmetic", Double, 1, 1),
        Op::MultiplyAdd(scalar) if scalar.is_float() => ("multiply-add", Float, 1, 1),
        // An integer multiplication runs on the float32 unit.
        Op::MultiplyAdd(scalar) | Op::Binary(Binary::Mul, scalar) => {
            ("integer arithmetic", Float, 1 + 2 * u8::from(scalar.is_wide()), 1)
        }
        Op::Binary(op, _) if op.is_comparison() => ("comparison", Integer, 1, 1),
        Op::Unary(_, scalar) | Op::Binary(_, scalar) => {
            ("integer arithmetic", Integer, 1 + u8::from(scalar.is_wide()), 1)
        }
        Op::Convert(from, to) if from == Scalar::F64 || to == Scalar::F64 => {
            ("float64 arithmetic", Double, 1, 1)
        }
        Op::Convert(Scalar::BF16 | Scalar::F16, Scalar::F32) => ("conversion", Float, 1, 1),
        Op::Convert(from, to) if (from.is_float() || to.is_float()) && from != Scalar::Bool => {
            ("conversion", Special, 1, 1)
        }
        Op::Convert(..) | Op::Select(_) => ("integer arithmetic", Integer, 1, 1),
        Op::Index(_) => ("address", Integer, 1, 1),
        Op::Coordinate(_) => ("thread index", Special, 1, 0),
        Op::Load(_) => ("load", LoadStore, 1, 1),
        Op::Store(_) => ("store", LoadStore, 1, 1),
        Op::Atomic(..) => ("atomic", LoadStore, 1, 1),
        Op::Shuffle(_) => ("shuffle", LoadStore, 1, 1),
        Op::Vote(_) | Op::WarpBarrier => ("vote", Integer, 1, 1),
        Op::Barrier => ("barrier", Branch, 1, 1),
        Op::Fence => ("fence", Branch, 60, 1),
        Op::Print | Op::Fail => ("printf", Branch, 200, 1),
        Op::Repeat(_) | Op::Leave { .. } => ("branch", Branch, 1, 1),
    })
}

fn float_operation(op: Binary, scalar: Scalar, divisor: Option<u64>) -> (&'static str, Unit, u8, u8) {
    // A power of two has an exact reciprocal.
    let is_exact = divisor.is_some_and(|bits| scalar.to_float(bits).to_bits() << 12 == 0);
    let (slots, special) = match op {
        Binary::Div if !is_exact => (9, 1),
        Binary::FastDiv => (2, 1),
        Binary::Rem | Binary::Atan2 => (30, 1),
        Binary::Pow => (50, 2),
        _ => (1, 0),
    };
    match (scalar, special) {
        (Scalar::F64, _) => ("float64 arithmetic", Unit::Double, slots, slots),
        (_, 1..) => ("division", Unit::Special, slots, special),
        _ if op.is_comparison() || matches!(op, Binary::Min | Binary::Max) => {
            ("comparison", Unit::Integer, 1, 1)
        }
        _ => ("float arithmetic", Unit::Float, 1, 1),
    }
}

/// A function such as `expf` is an estimate by the special unit, which the exact forms go on to refine.
fn function(op: Unary, scalar: Scalar) -> (&'static str, Unit, u8, u8) {
    let (slots, special) = match op {
        Unary::Floor | Unary::Ceil | Unary::Trunc | Unary::Rint | Unary::Round => (1, 1),
        Unary::FastExp | Unary::FastLog | Unary::FastSin | Unary::FastCos | Unary::Rsqrt | Unary::Exp2 => {
            (2, 1)
        }
        Unary::Exp | Unary::Sqrt => (8, 1),
        Unary::Tanh => (14, 2),
        _ => (22, 1),
    };
    if scalar == Scalar::F64 {
        ("float64 arithmetic", Unit::Double, 2 * slots, 2 * slots)
    } else {
        ("function", Unit::Special, slots, special)
    }
}
