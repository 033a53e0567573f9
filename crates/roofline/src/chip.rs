//! Accelerators. `docs/calculator.md` gives the source of each figure.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::DType;

/// An accelerator, by the figures that limit it: its peak rates, its memory and its links to other chips.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Chip {
    /// The name that is shown, such as `H100`.
    pub name: String,
    /// The peak in dense operations a second, for each type that the chip can multiply in.
    pub peaks: BTreeMap<DType, f64>,
    /// The size of the chip's memory, in bytes.
    pub memory: f64,
    /// The memory's bandwidth, in bytes a second.
    pub bandwidth: f64,
    /// The bandwidth to another chip, one way, in bytes a second. `None` if no link is known.
    pub link: Option<f64>,
    /// Whether each chip of a node has a link of its own to every other, with no switch between them.
    #[serde(default)]
    pub is_mesh: bool,
    /// How many chips the links can join, if that is known: a node of GPUs, or a pod of TPUs.
    #[serde(default)]
    pub node_size: Option<u32>,
    /// One chip's share of the network between nodes, one way, in bytes a second. `None` if it is not known.
    #[serde(default)]
    pub network: Option<f64>,
}

/// One of the library's chips, in the units that its sources print.
struct Listing {
    name: &'static str,
    /// The peak for each of [`PEAK_TYPES`] in TOP/s, or 0 where it has none.
    peaks: [f64; 6],
    /// The memory in MiB, as its driver reports it. A datasheet's "80 GB" is nearer 80 GiB.
    memory: u32,
    /// The memory's bandwidth in GB/s.
    bandwidth: f64,
    /// The link in GB/s.
    link: f64,
    is_mesh: bool,
    node_size: u32,
    /// Each chip's share of the network between nodes in GB/s, or 0 where none is known.
    network: f64,
}

const PEAK_TYPES: [DType; 6] = [DType::Fp32, DType::Bf16, DType::Fp16, DType::Fp8, DType::Int8, DType::Fp4];

#[rustfmt::skip]
const CHIPS: [Listing; 24] = [
    Listing { name: "A100 40",     peaks: [19.5, 312.0, 312.0, 0.0, 624.0, 0.0],             memory: 40_960,  bandwidth: 1555.0, link: 300.0,  is_mesh: false, node_size: 8,    network: 6.25 },
    Listing { name: "A100 80",     peaks: [19.5, 312.0, 312.0, 0.0, 624.0, 0.0],             memory: 81_920,  bandwidth: 2039.0, link: 300.0,  is_mesh: false, node_size: 8,    network: 6.25 },
    Listing { name: "H100",        peaks: [67.0, 989.0, 989.0, 1979.0, 1979.0, 0.0],         memory: 81_559,  bandwidth: 3350.0, link: 450.0,  is_mesh: false, node_size: 8,    network: 50.0 },
    Listing { name: "H100 PCIe",   peaks: [51.0, 756.0, 756.0, 1513.0, 1513.0, 0.0],         memory: 81_559,  bandwidth: 2000.0, link: 63.0,   is_mesh: false, node_size: 8,    network: 0.0 },
    Listing { name: "H200",        peaks: [67.0, 989.0, 989.0, 1979.0, 1979.0, 0.0],         memory: 143_771, bandwidth: 4800.0, link: 450.0,  is_mesh: false, node_size: 8,    network: 50.0 },
    Listing { name: "B200",        peaks: [80.0, 2250.0, 2250.0, 4500.0, 4500.0, 9000.0],    memory: 183_359, bandwidth: 8000.0, link: 900.0,  is_mesh: false, node_size: 8,    network: 50.0 },
    Listing { name: "B300",        peaks: [80.0, 2250.0, 2250.0, 4500.0, 0.0, 12_600.0],     memory: 275_040, bandwidth: 8000.0, link: 900.0,  is_mesh: false, node_size: 8,    network: 100.0 },
    Listing { name: "GB200",       peaks: [80.0, 2500.0, 2500.0, 5000.0, 5000.0, 10_000.0],  memory: 189_471, bandwidth: 8000.0, link: 900.0,  is_mesh: false, node_size: 72,   network: 50.0 },
    Listing { name: "L4",          peaks: [30.3, 121.0, 121.0, 242.0, 242.0, 0.0],           memory: 23_034,  bandwidth: 300.0,  link: 31.0,   is_mesh: false, node_size: 8,    network: 0.0 },
    Listing { name: "L40S",        peaks: [91.6, 362.0, 362.0, 733.0, 733.0, 0.0],           memory: 46_068,  bandwidth: 864.0,  link: 31.0,   is_mesh: false, node_size: 8,    network: 0.0 },
    Listing { name: "T4",          peaks: [8.1, 0.0, 65.0, 0.0, 130.0, 0.0],                 memory: 15_360,  bandwidth: 320.0,  link: 16.0,   is_mesh: false, node_size: 8,    network: 0.0 },
    Listing { name: "RTX 4090",    peaks: [82.6, 165.0, 165.0, 330.0, 661.0, 0.0],           memory: 24_564,  bandwidth: 1008.0, link: 31.0,   is_mesh: false, node_size: 8,    network: 0.0 },
    Listing { name: "MI300X",      peaks: [163.0, 1307.0, 1307.0, 2610.0, 2600.0, 0.0],      memory: 196_592, bandwidth: 5300.0, link: 64.0,   is_mesh: true,  node_size: 8,    network: 50.0 },
    Listing { name: "MI325X",      peaks: [163.4, 1300.0, 1300.0, 2610.0, 2600.0, 0.0],      memory: 262_144, bandwidth: 6000.0, link: 64.0,   is_mesh: true,  node_size: 8,    network: 50.0 },
    Listing { name: "MI355X",      peaks: [157.3, 2500.0, 2500.0, 5000.0, 5000.0, 10_100.0], memory: 294_912, bandwidth: 8000.0, link: 76.5,   is_mesh: true,  node_size: 8,    network: 50.0 },
    Listing { name: "TPU v4",      peaks: [0.0, 275.0, 0.0, 0.0, 275.0, 0.0],                memory: 32_768,  bandwidth: 1200.0, link: 45.0,   is_mesh: false, node_size: 4096, network: 0.0 },
    Listing { name: "TPU v5e",     peaks: [0.0, 197.0, 0.0, 0.0, 394.0, 0.0],                memory: 16_384,  bandwidth: 810.0,  link: 45.0,   is_mesh: false, node_size: 256,  network: 0.0 },
    Listing { name: "TPU v5p",     peaks: [0.0, 459.0, 0.0, 0.0, 918.0, 0.0],                memory: 98_304,  bandwidth: 2800.0, link: 90.0,   is_mesh: false, node_size: 8960, network: 6.25 },
    Listing { name: "TPU v6e",     peaks: [0.0, 920.0, 0.0, 0.0, 1840.0, 0.0],               memory: 32_768,  bandwidth: 1600.0, link: 90.0,   is_mesh: false, node_size: 256,  network: 12.5 },
    Listing { name: "TPU v7",      peaks: [0.0, 2307.0, 0.0, 4614.0, 0.0, 0.0],              memory: 196_608, bandwidth: 7380.0, link: 100.0,  is_mesh: false, node_size: 9216, network: 12.5 },
    Listing { name: "Trainium1",   peaks: [47.5, 190.0, 190.0, 190.0, 380.0, 0.0],           memory: 32_768,  bandwidth: 820.0,  link: 192.0,  is_mesh: false, node_size: 16,   network: 6.25 },
    Listing { name: "Trainium2",   peaks: [181.0, 667.0, 667.0, 1299.0, 0.0, 0.0],           memory: 98_304,  bandwidth: 2900.0, link: 640.0,  is_mesh: false, node_size: 16,   network: 25.0 },
    Listing { name: "Trainium3",   peaks: [183.0, 671.0, 671.0, 2517.0, 0.0, 2517.0],        memory: 147_456, bandwidth: 4900.0, link: 1280.0, is_mesh: false, node_size: 144,  network: 25.0 },
    Listing { name: "Inferentia2", peaks: [47.5, 190.0, 190.0, 190.0, 380.0, 0.0],           memory: 32_768,  bandwidth: 820.0,  link: 96.0,   is_mesh: false, node_size: 12,   network: 0.0 },
];

const MIB: f64 = 1_048_576.0;
/// What follows the name of a library's chip once any of its figures has been changed.
const CHANGED: &str = ", changed";

/// For comparing names: `a100-80` is `A100 80`.
pub(crate) fn plain(name: &str) -> String {
    name.to_ascii_lowercase().replace(|c: char| !c.is_ascii_alphanumeric(), "")
}

impl Chip {
    /// The name of a chip that is made from a person's own figures, and is not in the library.
    pub const CUSTOM: &str = "custom chip";

    /// Adds `, changed` to the name of a library's chip, so that its figures are not taken for the real
    /// chip's. Any other name is left as it is.
    pub fn mark_changed(&mut self) {
        if Self::names().any(|name| name == self.name) {
            self.name += CHANGED;
        }
    }

    /// The chip's 16-bit type: bf16 if it has a peak for that, and otherwise fp16.
    pub fn half_type(&self) -> DType {
        if self.peaks.contains_key(&DType::Bf16) { DType::Bf16 } else { DType::Fp16 }
    }

    /// The names of the chips in the library.
    pub fn names() -> impl Iterator<Item = &'static str> {
        CHIPS.iter().map(|chip| chip.name)
    }

    /// Looks a chip up in the library, ignoring letter case, spaces and punctuation. The error lists the
    /// names.
    pub fn find(name: &str) -> Result<Self, String> {
        let listing = CHIPS
            .iter()
            .find(|chip| plain(chip.name) == plain(name))
            .ok_or_else(|| format!("the chips are {}", Vec::from_iter(Self::names()).join(", ")))?;
        let peaks = PEAK_TYPES.into_iter().zip(listing.peaks).filter(|&(_, peak)| peak > 0.0);
        Ok(Self {
            name: listing.name.to_owned(),
            peaks: peaks.map(|(dtype, peak)| (dtype, (peak * 1e12).round())).collect(),
            memory: f64::from(listing.memory) * MIB,
            bandwidth: listing.bandwidth * 1e9,
            link: Some(listing.link * 1e9),
            is_mesh: listing.is_mesh,
            node_size: Some(listing.node_size),
            network: (listing.network > 0.0).then_some(listing.network * 1e9),
        })
    }

    /// The bytes a second at which each of `chips` can send to the others. In a mesh, it has one link for
    /// each of them in its node. `None` if the chip has no link.
    pub fn link_among(&self, chips: u32) -> Option<f64> {
        let peers = chips.min(self.node_size.unwrap_or(chips)).saturating_sub(1).max(1);
        self.link.map(|link| if self.is_mesh { link * f64::from(peers) } else { link })
    }

    /// Sets the link's bandwidth in bytes a second. It then holds as given for any number of chips, so the
    /// chip is no longer a mesh.
    pub fn set_link(&mut self, link: Option<f64>) {
        self.link = link;
        self.is_mesh = false;
    }

    /// Whether this has the name of a library's chip, but a memory or link that the library has corrected
    /// since.
    pub fn is_outdated(&self) -> bool {
        Self::find(&self.name).is_ok_and(|listed| listed.memory != self.memory || listed.link != self.link)
    }

    /// Fills in from the library what a link of version 1 lacks: the size of a node, and the network. The
    /// network is left out if `chips` would cross it, since that would change the link's figures.
    pub(crate) fn completed(self, chips: u32) -> Self {
        let Ok(listed) = Self::find(self.name.trim_end_matches(CHANGED)) else { return self };
        let node_size = self.node_size.or(listed.node_size);
        Self { node_size, network: listed.network.filter(|_| Some(chips) <= node_size), ..self }
    }
}
