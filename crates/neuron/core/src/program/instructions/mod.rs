//! The instruction table: every instruction that the NeuronCore has, with its rules, its cost and its meaning.
//!
//! An instruction is a row of the table below, and a struct that holds its settings and implements
//! [`Instruction`]. Reading, validating, timing, computing and describing a program all follow from those two.

mod arithmetic;
mod evaluation;
mod mapping;
mod moves;
mod tensor_engine;
#[cfg(test)]
mod tests;
mod timing;

pub(crate) use evaluation::{Evaluation, Storage};
pub(crate) use mapping::Mapping;
use serde::Deserialize;
pub(crate) use timing::Timing;

use self::Reach::{Anywhere, HbmOrSbuf, OnChip, OnChipOrToHbm};
use self::Work::{Arithmetic, Matmul, Moves};
use super::View;
use super::rule::Broken;
use crate::Engine::{self, GpSimd, Scalar, Tensor, Vector};

macro_rules! instructions {
    ($($(#[$attribute:meta])* $op:literal => $module:ident::$variant:ident, $name:literal, $results:literal,
       $engines:expr, $reach:expr, $work:expr, [$($flag:ident),*], $help:literal;)*) => {
        /// An instruction with its settings. In a program's JSON, the field `op` says which it is.
        #[derive(Debug, Deserialize)]
        #[serde(tag = "op")]
        pub(crate) enum Operation {
            $($(#[$attribute])* #[serde(rename = $op)] $variant($module::$variant),)*
        }

        impl Operation {
            pub fn instruction(&self) -> &dyn Instruction {
                match self { $($(#[$attribute])* Self::$variant(settings) => settings,)* }
            }

            pub fn row(&self) -> &'static Row {
                match self { $($(#[$attribute])* Self::$variant(_) => &$module::$variant::ROW,)* }
            }
        }

        $($(#[$attribute])* impl $module::$variant {
            const ROW: Row = Row {
                op: $op,
                name: $name,
                results: $results,
                engines: &$engines,
                reach: $reach,
                work: $work,
                has: Features { $($flag: true,)* ..Features::NONE },
                help: $help,
            };
        })*

        /// Every row of the table.
        static ROWS: &[&Row] = &[$($(#[$attribute])* &$module::$variant::ROW,)*];
    };
}

instructions! {
//  op                 settings and behaviour    name       results  engines                   reach          work        features, then help
    "dma"           => moves::Dma,               "dma_copy",      1, [],                       HbmOrSbuf,     Moves,      [masks],
        "Each partition's contiguous runs move at a fixed rate, after a fixed cost for the trigger and for each run.";
    "copy"          => moves::Copy,              "copy",          1, [Vector, Scalar, GpSimd], OnChip,        Moves,      [masks, carries_unwritten],
        "It takes about a cycle for each element of a partition, and converts to the type of its result.";
    "fill"          => moves::Fill,              "memset",        1, [Vector, GpSimd],         OnChipOrToHbm, Moves,      [masks, carries_unwritten],
        "It takes about a cycle for each element of a partition.";
    "print"         => moves::Print,             "device_print",  0, [],                       Anywhere,      Moves,      [masks, carries_unwritten],
        "It takes no time on the chip.";
    "matmul"        => tensor_engine::Matmul,    "matmul",        1, [Tensor],                 OnChip,        Matmul,     [sums_in_a_bank],
        "It reads SBUF and writes PSUM, and takes a cycle for each moving column, or four in fp32. The stationary tile is at most 128 by 128, and the moving one 128 by 512.";
    "transpose"     => tensor_engine::Transpose, "transpose",     1, [Tensor, Vector],         OnChip,        Moves,      [carries_unwritten],
        "It turns a tile of at most 128 by 128, and on the Tensor engine leaves it in PSUM.";
    "broadcast"     => tensor_engine::Broadcast, "broadcast",     1, [Tensor],                 OnChip,        Moves,      [carries_unwritten, sums_in_a_bank],
        "It is a matmul with a column of ones, and costs as much.";
    "tensor_tensor" => arithmetic::TensorTensor, "tensor_tensor", 1, [Vector],                 OnChip,        Arithmetic, [masks, carries_unwritten],
        "It takes one or two cycles for each element of a partition. At most one input may be in PSUM.";
    "tensor_scalar" => arithmetic::TensorScalar, "tensor_scalar", 1, [Vector, Scalar],         OnChip,        Arithmetic, [masks, carries_unwritten],
        "It takes about a cycle for each element of a partition. A scalar may differ for each partition.";
    "activation"    => arithmetic::Activation,   "activation",    1, [Scalar, Vector],         OnChip,        Arithmetic, [masks, carries_unwritten],
        "It takes a cycle for each element of a partition, and scales and adds a bias at no further cost.";
    "reduce"        => arithmetic::Reduce,       "tensor_reduce", 1, [Vector],                 OnChip,        Arithmetic, [],
        "It reduces along the free axes only, at about a cycle for each element of a partition.";
    #[cfg(test)]
    "sort_pair"     => tests::SortPair,          "sort_pair",     2, [Vector],                 OnChip,        Arithmetic, [carries_unwritten],
        "";
}

/// Says what the instruction that a program's JSON calls `op` is, where it runs and what it costs.
pub fn instruction_help(op: &str) -> Option<String> {
    let Row { name, engines, help, .. } = ROWS.iter().find(|row| row.op == op)?;
    let engines = Vec::from_iter(engines.iter().map(|engine| engine.name())).join(" or ");
    let place = if engines.is_empty() { engines } else { format!(", on the {engines} engine") };
    Some(format!("The instruction is {name}{place}. {help}"))
}

/// The facts of an instruction that do not depend on its settings.
pub(crate) struct Row {
    /// What a program's JSON calls it.
    pub op: &'static str,
    /// What messages and the profiler call it.
    pub name: &'static str,
    /// How many of its operands it writes. They come before those that it reads.
    pub results: usize,
    /// The compute engines that can run it.
    pub engines: &'static [Engine],
    pub reach: Reach,
    pub work: Work,
    pub has: Features,
    /// What it costs and what limits it, for the editor to show.
    pub help: &'static str,
}

/// The memories that an instruction's operands may lie in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Reach {
    OnChip,
    /// Its result may also be in HBM, and a transfer then writes it.
    OnChipOrToHbm,
    HbmOrSbuf,
    Anywhere,
}

/// How the roofline and the limits count an instruction's work.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Work {
    /// It only moves or makes values.
    Moves,
    /// It does one operation for each element of its first source.
    Arithmetic,
    /// It multiplies a stationary tile by a moving one.
    Matmul,
}

/// What an instruction may or may not have.
pub(crate) struct Features {
    /// Its results' elements pair up with its sources', so that a mask can leave some out.
    pub masks: bool,
    /// It may read an element that nothing has written, because that spoils only the matching element of its
    /// result. One that mixes elements, such as a sum, or that moves them off the chip, may not.
    pub carries_unwritten: bool,
    /// It leaves float32 in a single bank of PSUM, whatever type its result declares.
    pub sums_in_a_bank: bool,
}

impl Features {
    const NONE: Self = Self { masks: false, carries_unwritten: false, sums_in_a_bank: false };
}

/// What carries out an instruction.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Unit {
    Engine(Engine),
    /// Whichever of the Vector and Scalar engines has been given less work so far.
    VectorOrScalar,
    /// The DMA engines. Its time follows from its bytes, and not from [`Instruction::cycles`].
    Dma,
    /// Nothing on the chip, so it takes no time.
    Host,
}

/// The operands of one operation.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a> {
    pub results: &'a [View<'a>],
    pub sources: &'a [View<'a>],
}

impl<'a> Operands<'a> {
    pub fn new(operation: &Operation, views: &'a [View<'a>]) -> Self {
        let (results, sources) = views.split_at(operation.row().results);
        Self { results, sources }
    }

    pub fn all(self) -> impl Iterator<Item = &'a View<'a>> + Clone {
        self.results.iter().chain(self.sources)
    }

    /// Whether all have the same partitions, and as many elements in each.
    pub fn are_alike(self) -> bool {
        let mut sizes = self.all().map(View::size);
        sizes.next().is_none_or(|first| sizes.all(|size| size == first))
    }
}

/// The behaviour of an instruction. Its shapes, its engine, its cost and its meaning have no defaults.
pub(crate) trait Instruction {
    /// How many operands it reads. The error says what is wrong with its settings.
    fn source_count(&self) -> Result<usize, &'static str>;

    /// What carries it out, which for some instructions the kernel can choose.
    fn unit(&self) -> Unit;

    /// Whether its operands' shapes go together. It may fail instead, to name a rule of its own that is broken.
    fn fits(&self, operands: Operands) -> Result<bool, Broken>;

    /// How long it keeps a compute engine busy, in cycles of that engine's clock.
    fn cycles(&self, timing: &Timing) -> f64;

    /// Computes its results from its sources.
    fn compute(&self, evaluation: &mut Evaluation);

    /// Which elements of the source at this index make each element of a result.
    fn mapping(&self, source: usize) -> Mapping;

    /// Refuses element types that it does not take. Most instructions convert to float32, and so take them all.
    fn check_types(&self, _operands: Operands) -> Result<(), Broken> {
        Ok(())
    }

    /// Whether it adds to what its result holds, and so reads that too.
    fn accumulates(&self) -> bool {
        false
    }

    /// The function that it applies, for the profiler to show, if that is one of its settings.
    fn function(&self) -> Option<String> {
        None
    }
}

/// A constant operand. JSON has no infinity, so a string such as `"-inf"` is read as a number too.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(try_from = "serde_json::Value")]
pub(crate) struct Number(pub f64);

impl TryFrom<serde_json::Value> for Number {
    type Error = &'static str;

    fn try_from(value: serde_json::Value) -> Result<Self, Self::Error> {
        value.as_f64().or_else(|| value.as_str()?.parse().ok()).map(Self).ok_or("expected a number")
    }
}
