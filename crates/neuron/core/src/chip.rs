//! Every constant of the model. Times are nanoseconds, and engine costs are cycles of their own clock.
//!
//! [D] is documented by AWS or seen in a published profile, [F] is fitted to the manual's calibration
//! table, and [A] is assumed.

use serde::{Deserialize, Serialize};

use crate::DType;

/// The number of partitions in SBUF and in PSUM, and so the limit on a tile's first axis.
pub(crate) const PARTITIONS: u32 = 128;
/// A compute engine's operands start at a multiple of this many partitions. [D]
pub(crate) const QUADRANT: u32 = 32;
/// The most strided axes that a compute engine can walk in each partition. [D]
pub(crate) const MAX_FREE_AXES: usize = 4;
const PSUM_BANKS: u32 = 8;
pub(crate) const PSUM_BANK_BYTES: u32 = 2048;
/// The size of each partition of PSUM.
pub(crate) const PSUM_BYTES: u32 = PSUM_BANKS * PSUM_BANK_BYTES;
/// The float32 values in a bank of each partition, and so the columns of a full matmul.
pub(crate) const BANK_COLUMNS: u32 = PSUM_BANK_BYTES / 4;
/// The most cores that one kernel runs on.
pub(crate) const MAX_CORES: usize = 2;
pub(crate) const DMA_ENGINES: usize = 16;

/// From the end of an instruction's work until others may use its result. [F]
pub(crate) const RESULT_CYCLES: f64 = 200.0;
/// The shortest instruction on the Vector and Scalar engines, as one that needs its result sees it. It is also
/// the cap on loading a stationary tile. [D]
pub(crate) const MIN_CYCLES: u32 = 64;
/// The least time before those engines can start another instruction, if that is independent. [A]
pub(crate) const MIN_ISSUE_CYCLES: u32 = 32;
/// The fixed cycles added to a matmul with 16-bit inputs. [F]
pub(crate) const MATMUL_CYCLES: u32 = 16;
/// The passes that a float32 matmul takes. [D]
pub(crate) const FLOAT32_PASSES: u32 = 4;
/// The further cycles that a float32 matmul takes for each stationary column. [F]
pub(crate) const FLOAT32_COLUMN_CYCLES: u32 = 2;
/// The first generation whose Tensor engine can take two rows of 8-bit floats in each partition. [D]
pub(crate) const DOUBLE_ROW_GENERATION: u8 = 3;
/// The fixed cycles added to each instruction on the GpSimd engine.
pub(crate) const GPSIMD_CYCLES: u32 = 150;
/// The least cycles of a copy whose address comes from a tile. [D]
pub(crate) const INDIRECT_COPY_CYCLES: f64 = 600.0;
/// The cycles that a reciprocal takes for each element of a partition. [D]
pub(crate) const RECIPROCAL_CYCLES: f64 = 8.0;
/// The cycles for each element of a reciprocal as the old package's compiler builds it. [F]
pub(crate) const OLD_RECIPROCAL_CYCLES: f64 = 3.0;
/// The side of the blocks that the Vector engine transposes. [D]
pub(crate) const VECTOR_TRANSPOSE: u32 = 32;
/// An innermost stride of more bytes than this doubles an instruction's time. [D for trn1]
pub(crate) const FAST_STRIDE_BYTES: u64 = 16;

/// The fixed nanoseconds that a transfer pays for each contiguous run of elements. [F]
pub(crate) const RUN_NS: f64 = 5.0;
/// The rate of a transposing transfer within SBUF, over that of one from HBM. [D for trn2]
pub(crate) const TRANSPOSING_IN_SBUF: f64 = 0.5 / 0.9;
/// The nanoseconds from a transfer's last byte until other steps may use its data. [D]
pub(crate) const TRANSFER_RESULT_NS: f64 = 300.0;

/// How long a throttled Tensor engine runs at half its rate. [D]
pub(crate) const THROTTLED_NS: f64 = 3000.0;
/// The idle time after which the Tensor engine is throttled again. [D]
pub(crate) const IDLE_SPELL_NS: f64 = 1500.0;

/// The most copies of a tile that the compiler rotates through. [A]
pub(crate) const MAX_COPIES: u32 = 8;
/// A compute engine's window: it takes the oldest ready instruction among its next this many. [A]
pub(crate) const LOOK_AHEAD: usize = 32;

/// One generation of Trainium: all of the model's sizes, clocks and rates that differ between chips. No code
/// asks which chip it has, only what the chip has.
#[derive(Debug, PartialEq)]
pub struct Chip {
    /// The name that people choose the chip by. It is part of each board's id, so it must never change.
    pub name: &'static str,
    /// The version of its NeuronCore, which says what instructions it has.
    pub generation: u8,
    /// The most columns of a matmul's moving operand, for sums in float32. [D]
    pub max_moving_columns: u32,
    /// Whether the model has been compared with times from the real chip.
    pub is_calibrated: bool,
    /// Whether the Tensor engine starts at half its rate after an idle spell. [D]
    pub is_throttled: bool,
    /// Whether Vector does all that it can at twice the rate of a wide one, and Scalar does so on 16-bit tiles. [D]
    pub has_doubled_engines: bool,
    /// The size of each partition of SBUF.
    pub sbuf_bytes: u32,
    /// How many bytes of each SBUF partition direct allocation may use.
    pub direct_bytes: u32,
    /// The Tensor engine's clock, whose cycles a score counts.
    pub tensor_ghz: f64,
    /// The Vector engine's clock.
    pub vector_ghz: f64,
    /// The clock of the Scalar and GpSimd engines.
    pub scalar_ghz: f64,
    /// The peak rate of each one of the DMA engines. [D]
    pub dma_bytes_per_ns: f64,
    /// The share of `dma_bytes_per_ns` that a transposing load reaches, from 0 to 1. [A for trn1]
    pub transposing_share: f64,
    /// The HBM bandwidth that the profile's utilisation figures refer to. No modelled time depends on it. [F]
    pub hbm_bytes_per_ns: f64,
    /// How many passes the Tensor engine takes over a float32 transpose. [A]
    pub float32_transpose: u32,
    /// Whether Vector shares a port to SBUF with GpSimd, and one to PSUM with Scalar. [D]
    pub has_shared_ports: bool,
    /// Whether Vector reads two tiles at full speed, and 16-bit ones faster still. [D; F for float32]
    pub has_wide_vector: bool,
    /// Whether the chip can make DMA descriptors as the kernel runs. [D]
    pub has_dynamic_descriptors: bool,
    /// Whether a kernel may give a tensor in HBM an initial value. [D]
    pub can_fill_hbm: bool,
}

/// Every chip that is modelled. The first is the default.
pub const CHIPS: &[&Chip] = &[&TRN1, &TRN2, &TRN3];

/// The first Trainium, with NeuronCore-v2.
pub const TRN1: Chip = Chip {
    name: "trn1",
    generation: 2,
    max_moving_columns: 512,
    is_calibrated: true,
    is_throttled: false,
    has_doubled_engines: false,
    sbuf_bytes: 192 << 10,
    direct_bytes: 176 << 10,
    tensor_ghz: 2.8,
    vector_ghz: 1.12,
    scalar_ghz: 1.4,
    dma_bytes_per_ns: 17.0,
    transposing_share: 0.25,
    hbm_bytes_per_ns: 410.0,
    float32_transpose: 4,
    has_shared_ports: true,
    has_wide_vector: false,
    has_dynamic_descriptors: false,
    can_fill_hbm: true,
};

/// Trainium2, with NeuronCore-v3.
pub const TRN2: Chip = Chip {
    name: "trn2",
    generation: 3,
    max_moving_columns: 512,
    is_calibrated: true,
    is_throttled: true,
    has_doubled_engines: false,
    sbuf_bytes: 224 << 10,
    direct_bytes: 224 << 10,
    tensor_ghz: 2.4,
    vector_ghz: 0.96,
    scalar_ghz: 1.2,
    dma_bytes_per_ns: 23.0,
    transposing_share: 0.9,
    hbm_bytes_per_ns: 716.0,
    float32_transpose: 2,
    has_shared_ports: false,
    has_wide_vector: true,
    has_dynamic_descriptors: true,
    can_fill_hbm: false,
};

/// Trainium3, with NeuronCore-v4. No time from one has been published, so what is not documented is as on trn2.
const TRN3: Chip = Chip {
    name: "trn3",
    generation: 4,
    max_moving_columns: 4096,
    is_calibrated: false,
    has_doubled_engines: true,
    sbuf_bytes: 256 << 10,
    direct_bytes: 256 << 10,
    vector_ghz: 1.2,
    dma_bytes_per_ns: 33.0,
    hbm_bytes_per_ns: 1160.0,
    ..TRN2
};

impl Chip {
    /// The first chip whose NeuronCore has at least the version `generation`.
    pub(crate) fn first_with(generation: u8) -> Option<&'static Self> {
        CHIPS.iter().copied().find(|chip| chip.generation >= generation)
    }
}

/// The fixed costs of launching a kernel and of triggering its transfers, in nanoseconds.
#[derive(Debug, PartialEq)]
pub(crate) struct Launch {
    /// The time before the first instruction. [F]
    pub prologue: f64,
    /// The time after the last instruction. [F]
    pub epilogue: f64,
    /// The time from a trigger to the transfer's first byte. [D]
    pub latency: f64,
    /// The time from a transfer's trigger to the next trigger, in four cases: as a rule; if it moves at most
    /// 4 bytes a partition; if it has one partition; if both hold. [F]
    pub gaps: [f64; 4],
    /// Whether one descriptor generator triggers the transfers of all queues. [F]
    pub shares_generator: bool,
}

const STATIC: Launch = Launch {
    prologue: 11_000.0,
    epilogue: 4500.0,
    latency: 300.0,
    gaps: [180.0, 400.0, 180.0, 600.0],
    shares_generator: false,
};

const DYNAMIC: Launch = Launch {
    prologue: 7000.0,
    epilogue: 3500.0,
    latency: 1300.0,
    gaps: [600.0, 600.0, 490.0, 490.0],
    shares_generator: true,
};

/// When the DMA descriptors, which describe each transfer, are made. The modelled fixed costs depend on it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Descriptors {
    /// The compiler makes them in advance.
    #[default]
    Static,
    /// The chip makes them as the kernel runs.
    Dynamic,
}

/// The hardware that a program's time is modelled for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Target {
    /// The generation of the chip, which sets its sizes, clocks and rates.
    #[serde(with = "by_name")]
    pub chip: &'static Chip,
    /// When DMA descriptors are made, which sets the costs of the launch and of each trigger.
    pub descriptors: Descriptors,
}

/// A kind of execution unit in the NeuronCore. The variants are in the order of the profiler's rows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Engine {
    /// The 16 DMA engines together, which carry out transfers.
    Dma,
    /// The engine that triggers transfers.
    Sync,
    /// The systolic array, which does matmuls, transposes and broadcasts, from SBUF to PSUM.
    Tensor,
    /// The engine for arithmetic between tiles and for reductions. It also copies, fills and transposes.
    Vector,
    /// The engine for activation functions. It also copies, scales and adds a bias.
    Scalar,
    /// The general-purpose SIMD engine, which makes indices, gathers and works across partitions. It cannot
    /// reach PSUM.
    GpSimd,
}

impl Engine {
    /// Every engine, in order, so that `engine as usize` is an index into it.
    pub const ALL: [Self; 6] =
        [Self::Dma, Self::Sync, Self::Tensor, Self::Vector, Self::Scalar, Self::GpSimd];

    /// The engine's name in lower case, as programs and profiles spell it.
    pub fn name(self) -> &'static str {
        ["dma", "sync", "tensor", "vector", "scalar", "gpsimd"][self as usize]
    }
}

impl Default for Target {
    fn default() -> Self {
        Self { chip: CHIPS[0], descriptors: Descriptors::default() }
    }
}

impl Descriptors {
    pub(crate) fn launch(self) -> &'static Launch {
        match self {
            Self::Static => &STATIC,
            Self::Dynamic => &DYNAMIC,
        }
    }
}

impl Target {
    pub(crate) fn launch(self) -> &'static Launch {
        self.descriptors.launch()
    }

    /// The clock of a compute engine. Sync and the DMA engines have none in the model, which times them in
    /// nanoseconds, so they are given the Scalar engine's.
    pub(crate) fn ghz(self, engine: Engine) -> f64 {
        match engine {
            Engine::Tensor => self.chip.tensor_ghz,
            Engine::Vector => self.chip.vector_ghz,
            Engine::Scalar | Engine::GpSimd | Engine::Sync | Engine::Dma => self.chip.scalar_ghz,
        }
    }

    /// Converts a modelled time to the nearest cycle of the Tensor engine's clock, which is the unit of
    /// scores.
    pub fn cycles(self, nanoseconds: f64) -> u64 {
        (nanoseconds * self.chip.tensor_ghz).round() as u64
    }

    /// Two lower bounds on the modelled time: for matmuls of `flops` in `dtype` at the Tensor engine's peak, and for
    /// moving `bytes` at the DMA engines' peak. Each includes the launch's fixed time.
    pub fn least_nanoseconds(self, flops: f64, dtype: DType, bytes: f64) -> [f64; 2] {
        let passes = match dtype {
            DType::Float32 => f64::from(FLOAT32_PASSES),
            _ if dtype.float8().is_some() && self.chip.generation >= DOUBLE_ROW_GENERATION => 0.5,
            _ => 1.0,
        };
        let times = [flops * passes / self.peak_flops_per_ns(), bytes / self.peak_bytes_per_ns()];
        times.map(|time| time + self.launch_nanoseconds())
    }

    /// The fixed time before a kernel's first instruction and after its last.
    pub fn launch_nanoseconds(self) -> f64 {
        self.launch().prologue + self.launch().epilogue
    }

    /// The peak rate of all the DMA engines together.
    pub fn peak_bytes_per_ns(self) -> f64 {
        DMA_ENGINES as f64 * self.chip.dma_bytes_per_ns
    }

    /// The Tensor engine's peak rate with 16-bit inputs.
    pub fn peak_flops_per_ns(self) -> f64 {
        2.0 * f64::from(PARTITIONS * PARTITIONS) * self.chip.tensor_ghz
    }
}

/// Writes and reads a chip as its name.
mod by_name {
    use serde::de::Error;
    use serde::{Deserialize, Deserializer, Serializer};

    use super::{CHIPS, Chip};

    pub fn serialize<S: Serializer>(chip: &Chip, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(chip.name)
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(deserializer: D) -> Result<&'static Chip, D::Error> {
        let name = String::deserialize(deserializer)?;
        let chip = CHIPS.iter().find(|chip| chip.name == name);
        chip.copied().ok_or_else(|| Error::custom(format!("there is no chip `{name}`")))
    }
}
