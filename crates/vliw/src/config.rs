//! The machine's dimensions. Only the default machine is scored.

use cyclelab_source::words::{count, grouped};
use serde::{Deserialize, Serialize};

use crate::Engine;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Config {
    /// Slots per bundle, in the order of [`Engine::COSTED`].
    pub slots: [u32; 5],
    pub scratch_words: u32,
    pub cores: u32,
}

impl Default for Config {
    fn default() -> Self {
        Self { slots: [12, 6, 2, 2, 1], scratch_words: 1536, cores: 1 }
    }
}

impl Config {
    /// With these, a slot's place in its bundle fits a byte and a scratch address fits two.
    pub const LARGEST: Self = Self { slots: [48; 5], scratch_words: 32_768, cores: 16 };

    pub fn slot_limit(&self, engine: Engine) -> u32 {
        self.slots.get(engine as usize).copied().unwrap_or(u32::MAX)
    }

    /// The word that a scratch operand names, if any. Negative addresses count from the end.
    pub fn word(&self, address: i64) -> Option<u32> {
        let size = i64::from(self.scratch_words);
        let word = if address < 0 { address + size } else { address };
        (0..size).contains(&word).then_some(word as u32)
    }

    /// Each dimension with the name that people set it by.
    pub fn dimensions(mut self) -> Vec<(&'static str, u32)> {
        self.dimensions_mut().map(|(name, value)| (name, *value)).collect()
    }

    pub fn dimensions_mut(&mut self) -> impl Iterator<Item = (&'static str, &mut u32)> {
        let slots = Engine::COSTED.map(Engine::name).into_iter().zip(&mut self.slots);
        slots.chain([("scratch", &mut self.scratch_words), ("cores", &mut self.cores)])
    }

    pub fn validate(&self) -> Result<(), String> {
        for ((name, value), (_, most)) in self.dimensions().into_iter().zip(Self::LARGEST.dimensions()) {
            if !(1..=most).contains(&value) {
                return Err(format!(
                    "the machine's `{name}` is {value}; it must be from 1 to {}",
                    grouped(most)
                ));
            }
        }
        Ok(())
    }

    /// The nearest machine that can be simulated.
    pub(crate) fn clamped(mut self) -> Self {
        for ((_, value), (_, most)) in self.dimensions_mut().zip(Self::LARGEST.dimensions()) {
            *value = (*value).clamp(1, most);
        }
        self
    }

    /// Says how a bundle with `used` slots on `engine` breaks the limit, if it does.
    pub fn overfull(&self, engine: Engine, used: u32) -> Option<String> {
        let limit = self.slot_limit(engine);
        (used > limit).then(|| format!("{}; the machine has {limit}", count(used, &format!("{engine} slot"))))
    }
}
