//! The GPUs that are modelled. The manual's page on CUDA says where each figure is from.

/// The warp schedulers of one multiprocessor.
pub(crate) const SCHEDULERS: usize = 4;
/// The cycles from the end of an access's last wavefront to its value, when that is in L1.
pub(crate) const L1_LATENCY: f64 = 32.0;

/// One GPU. No code asks which it is, only what it has.
#[derive(Clone, Debug, PartialEq)]
pub struct Chip {
    /// The name that commands and boards use.
    pub name: &'static str,
    /// The name that `cudaGetDeviceProperties` gives.
    pub title: &'static str,
    /// Its compute capability, as `__CUDA_ARCH__` has it: 860 for 8.6.
    pub architecture: u32,
    /// The number of its streaming multiprocessors.
    pub multiprocessors: u32,
    /// The clock of its multiprocessors.
    pub gigahertz: f64,
    /// The most warps that one multiprocessor holds.
    pub max_warps: u32,
    /// The most blocks that one multiprocessor holds.
    pub max_blocks: u32,
    /// The shared memory of one multiprocessor, in bytes.
    pub shared_bytes: u32,
    /// The bytes of shared memory that the system takes for each block.
    pub reserved_shared_bytes: u32,
    /// The bytes that one multiprocessor's L1 cache and its shared memory have between them.
    pub l1_bytes: u32,
    /// The size of the L2 cache, in bytes.
    pub l2_bytes: u32,
    /// The size of its memory, in GiB.
    pub memory_gibibytes: u32,
    /// The width of its memory's bus, in bits.
    pub bus_bits: u32,
    /// Its memory's peak bandwidth, in GB/s.
    pub dram_bandwidth: f64,
    /// The bytes that L2 gives in a cycle, to all multiprocessors together.
    pub l2_bytes_per_cycle: f64,
    /// What a copy to or from the host reaches, in GB/s.
    pub host_bandwidth: f64,
    /// The float32 multiply-adds of one multiprocessor in a cycle.
    pub fp32_lanes: u32,
    /// The float64 multiply-adds of one multiprocessor in a cycle.
    pub fp64_lanes: u32,
    /// The fewest cycles that the load/store unit takes for one warp's access.
    pub access_cycles: u32,
    /// The cycles that it takes for each wavefront, which is one pass over the 32 banks.
    pub wavefront_cycles: u32,
    /// The eighths of a cycle for which a float32 instruction holds its scheduler. Above 8, it stands for
    /// conflicts between the banks of registers and for a clock that drops under load.
    pub fp32_issue_eighths: u32,
    /// The cycles from a load to its value, from L2 and from DRAM.
    pub latencies: [u32; 2],
}

const RTX_3090: Chip = Chip {
    name: "rtx-3090",
    title: "NVIDIA GeForce RTX 3090",
    architecture: 860,
    multiprocessors: 82,
    gigahertz: 1.695,
    max_warps: 48,
    max_blocks: 16,
    shared_bytes: 100 << 10,
    reserved_shared_bytes: 1 << 10,
    l1_bytes: 128 << 10,
    l2_bytes: 6 << 20,
    memory_gibibytes: 24,
    bus_bits: 384,
    dram_bandwidth: 936.0,
    l2_bytes_per_cycle: 1300.0,
    host_bandwidth: 24.0,
    fp32_lanes: 128,
    fp64_lanes: 2,
    access_cycles: 2,
    wavefront_cycles: 1,
    fp32_issue_eighths: 11,
    latencies: [230, 500],
};

/// Every chip. The first is the default.
pub const CHIPS: [Chip; 5] = [
    Chip {
        name: "a100",
        title: "NVIDIA A100-SXM4-40GB",
        architecture: 800,
        multiprocessors: 108,
        gigahertz: 1.41,
        max_warps: 64,
        max_blocks: 32,
        shared_bytes: 164 << 10,
        l1_bytes: 192 << 10,
        l2_bytes: 40 << 20,
        memory_gibibytes: 40,
        bus_bits: 5120,
        dram_bandwidth: 1555.0,
        l2_bytes_per_cycle: 3200.0,
        fp32_lanes: 64,
        fp64_lanes: 32,
        access_cycles: 1,
        fp32_issue_eighths: 8,
        latencies: [220, 520],
        ..RTX_3090
    },
    Chip {
        name: "t4",
        title: "Tesla T4",
        architecture: 750,
        multiprocessors: 40,
        gigahertz: 1.59,
        max_warps: 32,
        shared_bytes: 64 << 10,
        reserved_shared_bytes: 0,
        l1_bytes: 96 << 10,
        l2_bytes: 4 << 20,
        memory_gibibytes: 16,
        bus_bits: 256,
        dram_bandwidth: 320.0,
        l2_bytes_per_cycle: 800.0,
        host_bandwidth: 12.0,
        fp32_lanes: 64,
        wavefront_cycles: 2,
        fp32_issue_eighths: 22,
        latencies: [190, 450],
        ..RTX_3090
    },
    RTX_3090,
    Chip {
        name: "rtx-a6000",
        title: "NVIDIA RTX A6000",
        multiprocessors: 84,
        gigahertz: 1.8,
        memory_gibibytes: 48,
        dram_bandwidth: 768.0,
        ..RTX_3090
    },
    Chip {
        name: "h100",
        title: "NVIDIA H100 80GB HBM3",
        architecture: 900,
        multiprocessors: 132,
        gigahertz: 1.98,
        max_warps: 64,
        max_blocks: 32,
        shared_bytes: 228 << 10,
        l1_bytes: 256 << 10,
        l2_bytes: 50 << 20,
        memory_gibibytes: 80,
        bus_bits: 5120,
        dram_bandwidth: 3350.0,
        l2_bytes_per_cycle: 3200.0,
        host_bandwidth: 50.0,
        fp64_lanes: 64,
        access_cycles: 1,
        fp32_issue_eighths: 10,
        latencies: [270, 620],
        ..RTX_3090
    },
];

impl Chip {
    /// The time that each launch takes beyond its blocks', when launches follow one another.
    pub const LAUNCH_NANOSECONDS: f64 = 2000.0;
    /// The share of DRAM's peak bandwidth that a stream of accesses reaches.
    pub const DRAM_EFFICIENCY: f64 = 0.88;
    /// The registers of one multiprocessor.
    pub const REGISTERS: u32 = 1 << 16;
    /// The size of constant memory, in bytes.
    pub const CONSTANT_BYTES: u64 = 64 << 10;
    /// The shared memory that a block may have without asking for more, in bytes.
    pub const USUAL_SHARED_BYTES: u32 = 48 << 10;

    /// Its peak rate in float32, in GFLOP/s.
    pub fn peak_gflops(&self) -> f64 {
        2.0 * f64::from(self.fp32_lanes * self.multiprocessors) * self.gigahertz
    }

    /// The most shared memory that one block can ask for, in bytes.
    pub fn max_block_shared_bytes(&self) -> u32 {
        self.shared_bytes - self.reserved_shared_bytes
    }

    /// The cycles that a stream of this many bytes to or from DRAM takes.
    pub fn dram_cycles(&self, bytes: f64) -> f64 {
        bytes / (Self::DRAM_EFFICIENCY * self.dram_bandwidth) * self.gigahertz
    }

    /// The cycles that the load/store unit takes for one warp's access of this many wavefronts.
    pub(crate) fn load_store_cycles(&self, wavefronts: u32) -> f64 {
        self.access_cycles.max(wavefronts * self.wavefront_cycles).into()
    }

    /// [`Self::LAUNCH_NANOSECONDS`] in cycles.
    pub fn launch_cycles(&self) -> f64 {
        Self::LAUNCH_NANOSECONDS * self.gigahertz
    }
}
