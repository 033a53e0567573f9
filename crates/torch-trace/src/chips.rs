//! The device that a trace names, and the chip that it is taken for.

use std::collections::BTreeMap;

use cyclelab_roofline::{Chip, DType};
use cyclelab_trace::chrome::Events;

use crate::args::{for_each_entry, items, number, plain};

const GIB: f64 = (1 << 30) as f64;
/// Words in a device's name that mark a model with other figures than its family's.
const VARIANTS: [&str; 4] = ["pcie", "nvl", "laptop", "mig"];

/// A GPU that traces often name and the calculator lacks. `docs/torch-traces.md` gives the source.
struct Listing {
    name: &'static str,
    /// The peaks for fp32, bf16, fp16 and int8 in TOP/s, or 0 where it has none.
    peaks: [f64; 4],
    /// The memory's bandwidth in GB/s.
    bandwidth: f64,
}

const OTHER_GPUS: [Listing; 4] = [
    Listing { name: "V100", peaks: [15.7, 0.0, 125.0, 0.0], bandwidth: 900.0 },
    Listing { name: "V100 PCIe", peaks: [14.1, 0.0, 112.0, 0.0], bandwidth: 900.0 },
    Listing { name: "A10", peaks: [31.2, 125.0, 125.0, 250.0], bandwidth: 600.0 },
    Listing { name: "A100 80 PCIe", peaks: [19.5, 312.0, 312.0, 624.0], bandwidth: 1935.0 },
];

/// The names of the chips that a trace can be set against: the calculator's, and a few more GPUs.
pub fn chip_names() -> Vec<&'static str> {
    let others = OTHER_GPUS.iter().map(|gpu| gpu.name).filter(|name| Chip::find(name).is_err());
    Chip::names().chain(others).collect()
}

/// Looks up one of [`chip_names`], ignoring letter case and punctuation. The error lists the names.
pub fn find_chip(name: &str) -> Result<Chip, String> {
    let other = OTHER_GPUS.iter().find(|gpu| words(gpu.name).concat() == words(name).concat());
    Chip::find(name).or_else(|_| {
        let gpu = other.ok_or_else(|| format!("the chips are {}", chip_names().join(", ")))?;
        let peaks = [DType::Fp32, DType::Bf16, DType::Fp16, DType::Int8].into_iter().zip(gpu.peaks);
        let peaks =
            BTreeMap::from_iter(peaks.filter(|&(_, peak)| peak > 0.0).map(|(it, peak)| (it, peak * 1e12)));
        // Only these figures bear on a roofline, so the rest may be any GPU's.
        Ok(Chip { name: gpu.name.to_owned(), peaks, bandwidth: gpu.bandwidth * 1e9, ..Chip::find("T4")? })
    })
}

fn words(name: &str) -> Vec<String> {
    name.split(|it: char| !it.is_ascii_alphanumeric()).map(str::to_ascii_lowercase).collect()
}

/// A device that has activities in a trace.
pub(crate) struct Device {
    /// What the timeline calls it, such as `GPU 0`.
    pub label: String,
    /// Its name in the trace's `deviceProperties`, if it is there.
    pub name: Option<String>,
    /// The size of its memory in bytes, or 0 if that is not known.
    memory: f64,
}

impl Device {
    /// What to call the device whose events have this `pid`.
    pub fn label(process: &str) -> String {
        format!("GPU {}", process.trim_end_matches(".0"))
    }

    /// Finds the device whose events have this `pid`. If none has that id, it is taken to be like the first.
    pub fn read(events: &Events, text: &str, process: &str) -> Self {
        let listed = events.properties.iter().find(|(key, _)| key.eq_ignore_ascii_case("deviceProperties"));
        let mut device = Self { label: Self::label(process), name: None, memory: 0.0 };
        for properties in listed.map(|&(_, offset)| items(&text[offset as usize..])).unwrap_or_default() {
            let mut is_own = false;
            let mut name = None;
            let mut memory = 0.0;
            for_each_entry(properties, Some(0), |key, value| match &*key.to_ascii_lowercase() {
                "id" => is_own = plain(value) == process,
                "name" => name = Some(plain(value)),
                "totalglobalmem" => memory = number(value).unwrap_or(0.0),
                _ => {}
            });
            if is_own || device.name.is_none() {
                device = Self { name, memory, ..device };
            }
        }
        device
    }

    /// The chip with the longest name whose every word is in the device's name, or is its memory in GiB.
    pub fn chip(&self) -> Option<Chip> {
        let own = words(self.name.as_ref()?);
        let is_own = |word: &String| {
            let is_memory =
                word.parse::<f64>().is_ok_and(|size| (self.memory / GIB / size - 1.0).abs() < 0.1);
            is_memory || own.contains(word) || own.contains(&format!("{word}gb"))
        };
        let fitting = chip_names().into_iter().filter(|name| words(name).iter().all(is_own));
        find_chip(fitting.max_by_key(|name| name.len())?).ok()
    }

    /// Whether the device's name marks it as another model of `chip`'s family, with other figures.
    pub fn differs_from(&self, chip: &Chip) -> bool {
        let own = words(self.name.as_deref().unwrap_or_default());
        let is_unmatched = |word: &String| VARIANTS.contains(&&**word) && !words(&chip.name).contains(word);
        own.iter().any(is_unmatched)
    }
}
