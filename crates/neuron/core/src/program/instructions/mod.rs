//! The instruction table: every instruction that the NeuronCore has, with its rules, its cost and its meaning.
//!
//! An instruction is a row of the table below, and a struct that holds its settings and implements
//! [`Instruction`]. Reading, validating, timing, computing and describing a program all follow from those two.

mod across_partitions;
mod arithmetic;
mod evaluation;
mod fused;
mod mapping;
mod microscaling;
mod moves;
mod random;
mod searches;
mod selects;
mod statistics;
mod tensor_engine;
mod timing;
mod transfers;

pub(crate) use evaluation::{Evaluation, Reduction, Storage};
pub(crate) use mapping::Mapping;
use serde::Deserialize;
pub(crate) use timing::Timing;

use self::Reach::{Anywhere, HbmOrSbuf, OnChip, OnChipOrToHbm};
use self::Work::{Arithmetic, Matmul, Moves};
pub(crate) use self::tensor_engine::ArrayTile;
pub(crate) use self::transfers::DescriptorMode;
use super::View;
use super::rule::Broken;
use crate::Chip;
use crate::Engine::{self, GpSimd, Scalar, Tensor, Vector};
use crate::arithmetic::Number;

macro_rules! instructions {
    ($($op:literal => $module:ident::$variant:ident, $name:literal, $since:literal, $results:literal,
       [$($source:ident),*], $engines:expr, $reach:expr, $work:expr, [$($flag:ident),*], $help:literal;)*) => {
        /// An instruction with its settings. In a program's JSON, the field `op` says which it is.
        #[derive(Debug, Deserialize)]
        #[serde(tag = "op")]
        pub(crate) enum Operation {
            $(#[serde(rename = $op)] $variant($module::$variant),)*
        }

        impl Operation {
            pub fn instruction(&self) -> &dyn Instruction {
                match self { $(Self::$variant(settings) => settings,)* }
            }

            pub fn row(&self) -> &'static Row {
                match self { $(Self::$variant(_) => &$module::$variant::ROW,)* }
            }
        }

        $(impl $module::$variant {
            const ROW: Row = Row {
                op: $op,
                name: $name,
                since: $since,
                results: $results,
                sources: &[$(Mapping::$source),*],
                engines: &$engines,
                reach: $reach,
                work: $work,
                has: Features { $($flag: true,)* ..Features::NONE },
                help: $help,
            };
        })*

        /// Every row of the table.
        static ROWS: &[&Row] = &[$(&$module::$variant::ROW,)*];
    };
}

instructions! {
//  op => settings and behaviour, name, first NeuronCore version, results, sources, engines, reach, work, features; then help
    "dma" => transfers::Dma, "dma_copy", 2, 1, [Elementwise], [], HbmOrSbuf, Moves, [masks, indexes],
        "Each partition's contiguous runs move at a fixed rate, after a fixed cost for the trigger and for each run.";
    "dma_transpose" => transfers::DmaTranspose, "dma_transpose", 2, 1, [Any], [], HbmOrSbuf, Moves, [indexes],
        "It is a transfer at 90% of the rate from HBM, or 25% on trn1, and at half that within SBUF.";
    "dma_compute" => transfers::DmaCompute, "dma_compute", 2, 1, [Elementwise], [], HbmOrSbuf, Moves, [masks, indexes],
        "It moves each of its sources as a transfer would, at half the rate before trn3.";
    "copy" => moves::Copy, "copy", 2, 1, [Elementwise], [Vector, Scalar, GpSimd], OnChip, Moves, [masks, carries_unwritten, indexes],
        "It takes about a cycle for each element of a partition, and converts to the type of its result.";
    "fill" => moves::Fill, "memset", 2, 1, [], [Vector, GpSimd], OnChipOrToHbm, Moves, [masks, carries_unwritten],
        "It takes about a cycle for each element of a partition.";
    "print" => moves::Print, "device_print", 2, 0, [Elementwise], [], Anywhere, Moves, [masks, carries_unwritten],
        "It takes no time on the chip.";
    "barrier" => moves::Barrier, "core_barrier", 3, 1, [], [GpSimd], Anywhere, Moves, [carries_unwritten, merges, crosses_partitions],
        "It waits for both cores' writes to its tensor, and then takes 150 cycles.";
    "matmul" => tensor_engine::Matmul, "matmul", 2, 1, [ColumnOfRow, SameColumn], [Tensor], OnChip, Matmul, [sums_in_a_bank],
        "It reads SBUF and writes PSUM, and takes a cycle for each moving column, or four in fp32. The stationary tile is at most 128 by 128, and the moving one 128 by 512, or by 4,096 on trn3.";
    "matmul_mx" => microscaling::MatmulMx, "matmul_mx", 4, 1, [ColumnOfRow, SameColumn, ColumnOfRow, SameColumn], [Tensor], OnChip, Matmul, [sums_in_a_bank, crosses_partitions],
        "It costs what a bf16 matmul does, with four values in each element.";
    "transpose" => tensor_engine::Transpose, "transpose", 2, 1, [Transposed], [Tensor, Vector], OnChip, Moves, [carries_unwritten],
        "It turns a tile of at most 128 by 128, and on the Tensor engine leaves it in PSUM.";
    "broadcast" => tensor_engine::Broadcast, "broadcast", 2, 1, [Broadcast], [Tensor], OnChip, Moves, [carries_unwritten, sums_in_a_bank],
        "It is a matmul with a column of ones, and costs as much.";
    "tensor_tensor" => arithmetic::TensorTensor, "tensor_tensor", 2, 1, [Elementwise, Elementwise], [Vector, GpSimd], OnChip, Arithmetic, [masks, carries_unwritten],
        "It takes one or two cycles for each element of a partition. At most one input may be in PSUM.";
    "tensor_scalar" => arithmetic::TensorScalar, "tensor_scalar", 2, 1, [Elementwise], [Vector, Scalar, GpSimd], OnChip, Arithmetic, [masks, carries_unwritten, reduces],
        "It takes about a cycle for each element of a partition. A scalar may differ for each partition.";
    "activation" => arithmetic::Activation, "activation", 2, 1, [Elementwise], [Scalar, Vector], OnChip, Arithmetic, [masks, carries_unwritten, reduces],
        "It takes a cycle for each element of a partition, and scales, adds a bias and sums at no further cost.";
    "reduce" => arithmetic::Reduce, "tensor_reduce", 2, 1, [Reduced], [Vector], OnChip, Arithmetic, [],
        "It reduces along the free axes only, at about a cycle for each element of a partition.";
    "activate2" => fused::Activate2, "activate2", 4, 1, [Elementwise], [Scalar], OnChip, Arithmetic, [carries_unwritten, reduces, assumed_cost],
        "It is taken to cost what an activation does.";
    "exponential" => fused::Exponential, "exponential", 4, 1, [Elementwise], [Vector], OnChip, Arithmetic, [carries_unwritten, reduces],
        "It takes a quarter of a cycle for each element of a partition.";
    "scalar_tensor_tensor" => fused::ScalarTensorTensor, "scalar_tensor_tensor", 2, 1, [Elementwise, Elementwise], [Vector], OnChip, Arithmetic, [masks, carries_unwritten],
        "It costs what tensor_tensor does.";
    "scan" => fused::Scan, "tensor_tensor_scan", 2, 1, [SameRow, SameRow], [Vector], OnChip, Arithmetic, [],
        "It takes two cycles for each element of a partition.";
    "cumulative" => fused::Cumulative, "tensor_scalar_cumulative", 2, 1, [SameRow], [Vector], OnChip, Arithmetic, [assumed_cost],
        "It is taken to need a cycle for each element of a partition.";
    "iota" => selects::Iota, "iota", 2, 1, [], [GpSimd], OnChip, Moves, [],
        "It takes 150 cycles, and one for each element of a partition.";
    "affine_select" => selects::AffineSelect, "affine_select", 2, 1, [Elementwise], [GpSimd], OnChip, Arithmetic, [carries_unwritten],
        "It takes 150 cycles, and one for each element of a partition.";
    "range_select" => selects::RangeSelect, "range_select", 3, 1, [Elementwise, Elementwise, Elementwise], [Vector], OnChip, Arithmetic, [carries_unwritten, reduces],
        "It takes a cycle for each element of a partition.";
    "select" => selects::Select, "select_reduce", 2, 1, [Elementwise, Elementwise], [Vector], OnChip, Arithmetic, [masks, carries_unwritten, reduces],
        "It takes two cycles for each element of a partition, or one if an input is in PSUM.";
    "copy_predicated" => selects::CopyPredicated, "tensor_copy_predicated", 2, 1, [Elementwise], [Vector], OnChip, Moves, [masks, carries_unwritten, merges],
        "It takes two cycles for each element of a partition, or one if an input is in PSUM.";
    "bn_stats" => statistics::Statistics, "bn_stats", 2, 1, [SameRow], [Vector], OnChip, Arithmetic, [],
        "It takes a cycle for each element of a partition, of which there are at most 512.";
    "bn_aggr" => statistics::Aggregate, "bn_aggr", 2, 1, [SameRow], [Vector], OnChip, Arithmetic, [],
        "It takes 13 cycles for each three elements of a partition.";
    "max8" => searches::Max8, "max8", 2, 1, [SameRow], [Vector], OnChip, Arithmetic, [],
        "It takes a cycle for each element of a partition.";
    "find_index8" => searches::FindIndex8, "find_index8", 2, 1, [SameRow, SameRow], [Vector], OnChip, Arithmetic, [],
        "It takes a cycle for each element of a partition.";
    "match_replace8" => searches::MatchReplace8, "match_replace8", 2, 2, [SameRow, SameRow], [Vector], OnChip, Arithmetic, [],
        "It takes a cycle for each element of a partition.";
    "gather" => searches::Gather, "n_gather", 2, 1, [SameRow, Elementwise], [GpSimd], OnChip, Moves, [carries_unwritten],
        "It takes 150 cycles for each 512 indices of a partition, and one for each index.";
    "sequence_bounds" => searches::SequenceBounds, "sequence_bounds", 2, 1, [SameRow], [GpSimd], OnChip, Arithmetic, [assumed_cost],
        "It is taken to need 150 cycles, and one for each element that it writes.";
    "partition_reduce" => across_partitions::PartitionReduce, "tensor_partition_reduce", 2, 1, [SameColumn], [GpSimd], OnChip, Arithmetic, [crosses_partitions, assumed_cost],
        "It is taken to need 150 cycles, and for each column one for each 16 partitions.";
    "shuffle" => across_partitions::Shuffle, "stream_shuffle", 2, 1, [SameColumn], [Vector], OnChip, Moves, [carries_unwritten, merges],
        "It takes a cycle for each element of a partition.";
    "local_gather" => across_partitions::LocalGather, "local_gather", 2, 1, [SameRow, Any], [GpSimd], OnChip, Moves, [carries_unwritten, assumed_cost],
        "It takes 150 cycles, and is taken to need one more for each element that it writes to a partition.";
    "nonzero" => across_partitions::Nonzero, "nonzero_with_count", 3, 1, [SameRow], [GpSimd], OnChip, Arithmetic, [carries_unwritten, merges, assumed_cost],
        "It is taken to need 150 cycles, and one for each element of a partition.";
    "topk" => across_partitions::TopK, "topk", 2, 2, [Any], [GpSimd], OnChip, Arithmetic, [],
        "It takes four cycles for each element that it searches, and one for each that it finds.";
    "quantize_mx" => microscaling::QuantizeMx, "quantize_mx", 4, 2, [Any], [Vector], OnChip, Arithmetic, [merges, crosses_partitions],
        "It takes a quarter of a cycle for each element of a partition.";
    "random" => random::Random, "rng", 2, 1, [Any], [Vector, GpSimd], OnChip, Moves, [crosses_partitions, assumed_cost],
        "It is taken to need a cycle for each element of a partition. Its numbers are not the chip's own.";
    "dropout" => random::Dropout, "dropout", 2, 1, [Elementwise, Any], [Vector], OnChip, Arithmetic, [carries_unwritten, crosses_partitions],
        "It takes a cycle for each element of a partition. What it drops is not what the chip would.";
}

/// Says what the instruction that a program's JSON calls `op` is, where it runs and what it costs.
pub fn instruction_help(op: &str) -> Option<String> {
    let row = ROWS.iter().find(|row| row.op == op)?;
    let place = match row.engines {
        [] => String::new(),
        _ => format!(", on the {} engine", row.engine_names()),
    };
    Some(format!("The instruction is {}{place}. {}", row.name, row.help))
}

/// For each instruction: what a program's JSON calls it, and then its name, engines, first chip and cost, in words.
pub fn instruction_reference() -> impl Iterator<Item = (&'static str, [String; 4])> {
    ROWS.iter().map(|row| {
        let chip = Chip::first_with(row.since).map_or("", |chip| chip.name);
        let engines = if row.reach == HbmOrSbuf { "DMA".to_owned() } else { row.engine_names() };
        (row.op, [row.name.to_owned(), engines, chip.to_owned(), row.help.to_owned()])
    })
}

impl Operation {
    /// What carries it out.
    pub fn unit(&self) -> Unit {
        self.instruction().chosen_unit().unwrap_or_else(|| match self.row() {
            Row { engines: [usual, ..], .. } => Unit::Engine(*usual),
            Row { reach: HbmOrSbuf, .. } => Unit::Dma,
            Row { reach: Anywhere, .. } => Unit::Host,
            Row { reach: OnChip | OnChipOrToHbm, op, .. } => {
                unreachable!("the row of `{op}` needs an engine")
            }
        })
    }

    /// Which elements of the source at this index make each element of a result.
    pub fn mapping(&self, source: usize) -> Mapping {
        let listed = self.row().sources;
        match self {
            Self::Matmul(matmul) if matmul.double_row => Mapping::Any,
            _ => listed.get(source).or(listed.last()).copied().unwrap_or(Mapping::Any),
        }
    }
}

impl Row {
    fn engine_names(&self) -> String {
        Vec::from_iter(self.engines.iter().map(|engine| engine.name())).join(" or ")
    }
}

/// The facts of an instruction that do not depend on its settings.
pub(crate) struct Row {
    /// What a program's JSON calls it.
    pub op: &'static str,
    /// What messages and the profiler call it.
    pub name: &'static str,
    /// The first version of the NeuronCore that has it.
    pub since: u8,
    /// How many of its operands it writes. They come before those that it reads.
    pub results: usize,
    /// For each source that it always has, which of its elements make each element of a result. Any further
    /// sources do as the last of these does.
    pub sources: &'static [Mapping],
    /// The compute engines that can run it, the usual one first.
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
    /// It can reduce each partition of its result into the engine's accumulator, at no further cost.
    pub reduces: bool,
    /// It may leave some elements of its results as they were.
    pub merges: bool,
    /// Its operands may have indirect addresses.
    pub indexes: bool,
    /// It moves values between partitions, so its operands need not start at the same one.
    pub crosses_partitions: bool,
    /// AWS has not published its cost.
    pub assumed_cost: bool,
}

impl Features {
    const NONE: Self = Self {
        masks: false,
        carries_unwritten: false,
        sums_in_a_bank: false,
        reduces: false,
        merges: false,
        indexes: false,
        crosses_partitions: false,
        assumed_cost: false,
    };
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

impl Unit {
    /// Whether it is one of the compute engines.
    pub fn is_engine(self) -> bool {
        matches!(self, Self::Engine(_) | Self::VectorOrScalar)
    }
}

/// The operands of one operation.
#[derive(Clone, Copy)]
pub(crate) struct Operands<'a> {
    pub results: &'a [View<'a>],
    /// The accumulator that a reduction of the first result goes to, if there is one.
    pub total: Option<&'a View<'a>>,
    /// What it reads, apart from tiles of indices.
    pub sources: &'a [View<'a>],
}

impl<'a> Operands<'a> {
    /// Whether all have the same partitions, and each has these elements in one: the results, and then the sources.
    pub fn have_widths(self, widths: &[u32]) -> bool {
        self.all().map(View::size).eq(widths.iter().map(|&width| (self.results[0].partitions(), width)))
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

/// The behaviour of an instruction. Its shapes, its cost and its meaning have no defaults.
pub(crate) trait Instruction {
    /// Whether its operands' shapes go together. It may fail instead, to name a rule of its own that is broken.
    fn fits(&self, operands: Operands) -> Result<bool, Broken>;

    /// How long it keeps a compute engine busy, in cycles of that engine's clock.
    fn cycles(&self, timing: &Timing) -> f64;

    /// Computes its results from its sources.
    fn compute(&self, evaluation: &mut Evaluation);

    /// How many sources its settings add to those of its row, such as a column in place of a constant. The error
    /// says what is wrong with its settings.
    fn further_sources(&self) -> Result<usize, &'static str> {
        Ok(0)
    }

    /// What its settings choose to carry it out, in place of the usual engine of its row.
    fn chosen_unit(&self) -> Option<Unit> {
        None
    }

    /// Refuses element types that it does not take. Most instructions convert to float32, and so take them all.
    fn check_types(&self, _operands: Operands) -> Result<(), Broken> {
        Ok(())
    }

    /// Refuses what one chip cannot do, though another can. It is asked only of transfers and of the Tensor engine.
    /// It may look at the first operand, and at no other.
    fn check_on(&self, _chip: &Chip, _operands: Operands) -> Result<(), Broken> {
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
